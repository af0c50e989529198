import pytest

from answerpath.core.encoding import as_utf8, decode
from answerpath.core.errors import InputError

ROWS = "id,name,price\r\n" + "".join(f"{n},Widget,3\r\n" for n in range(9000))


@pytest.mark.parametrize("start", ["", ROWS, ROWS.replace("\r\n", " ")], ids=["short", "late", "one line"])
@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        *((encoding, "Zoë 東京") for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32")),
        *(("cp1252", name) for name in ("Café Zoë", "Peña", "Straße", "£5", "it’s", "Ærø")),
        ("cp1251", "Санкт-Петербург"),
        ("shift_jis", "東京都のまち"),
    ],
)
def test_text_is_read_as_it_was_saved(start, encoding, name):
    text = f"{start}BMW,{name},4\r\n"
    assert decode(text.encode(encoding), "a.csv") == text


@pytest.mark.parametrize(
    ("label", "encoding", "word"),
    [("ISO-8859-1", "cp1252", "“Heat”"), ("iso-8859-2", "iso8859-2", "Łódź"), ("koi8-r", "utf-8", "Омск")],
)
def test_a_declared_charset_holds_unless_the_page_is_utf8(label, encoding, word):
    page = f'<html>\n<meta charset="{label}">\n<p>{word}</p>'
    assert decode(page.encode(encoding), "a.html") == page


def test_a_late_block_settles_the_encoding_and_the_account_names_it():
    warnings, account = [], {}
    assert b"".join(as_utf8([b"a\n", b"caf\xe9\n"], "a", None, warnings, account)).decode() == "a\ncafé\n"
    assert account == {"encoding": "cp1252"}
    assert "--encoding" in warnings[0]


def test_a_named_encoding_overrides_all_but_a_byte_order_mark():
    assert decode(b"caf\xe9", "a", "cp1251") == "cafй"
    assert decode("café".encode("utf-8-sig"), "a", "cp1251") == "café"


def test_a_stray_nul_is_a_space_and_a_damaged_line_is_named():
    assert decode(b"caf\xe9\0noir\n", "a") == "café noir\n"
    with pytest.raises(InputError, match=r"a, line 3.*--encoding"):
        decode("é\nb\n".encode() + b"caf\xe9\n", "a")
