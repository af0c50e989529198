import io

import docx
import pytest
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.pdfgen.canvas import Canvas

from answerpath.core.errors import InputError
from answerpath.sources.documents import read_binary_document, read_text_document


def locators(document):
    return [(document.text[offset:].splitlines()[0], locator) for offset, locator in document.marks]


def pdf(*pages, **options):
    """A page of None is a picture."""
    file = io.BytesIO()
    canvas = Canvas(file, **options)
    for text in pages:
        if text is None:
            canvas.addLiteral("q 90 0 0 90 9 9 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q")
        else:
            canvas.drawString(72, 720, text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def test_markdown_is_kept_as_written_with_heading_paths():
    text = "# Pumps\r\n\r\nIntro.\r\n\r\n## Care\r\n\r\n```\r\n# not a heading\r\n```\r\n"
    text += "\r\nSeals\r\n-----\r\nOil them."
    document, _ = read_text_document(text, "markdown", "a.md")
    assert (document.text, document.title) == (text, "Pumps")
    assert locators(document) == [
        ("# Pumps", "Pumps"),
        ("## Care", "Pumps > Care"),
        ("Seals", "Pumps > Seals"),
    ]


@pytest.mark.parametrize(
    ("text", "title"),
    [("---\ntitle: 'Mill Oru'\n---\nIt grinds rye.", "Mill Oru"), ("It makes ink.", "Quill Works")],
)
def test_title_comes_from_front_matter_else_the_file_name(text, title):
    assert read_text_document(text, "markdown", "notes/Quill_Works.md").document.title == title


def test_form_feeds_in_plain_text_are_pages():
    document, _ = read_text_document("one\ftwo", "text", "a.txt")
    assert locators(document) == [("one", "page 1"), ("two", "page 2")]


def test_html_gives_what_a_reader_sees_in_order():
    page = """<title>Site</title><nav>Home</nav><script>x()</script><h1>Mills &amp; more</h1>
    <p>Mill <b>Oru</b>
    grinds rye.<span hidden>secret</span></p><ol start=3><li>Oru<li>Aldo</ol>
    <table><tr><th>Mill<th>Town<tr><td>Oru<td rowspan=2>Tarn<tr><td>Aldo</table></body></html><p>Late."""
    document, _ = read_text_document(page, "html", "a.html")
    assert document.title == "Mills & more"
    assert document.text == (
        "Mills & more\n\nMill Oru grinds rye.\n\n3. Oru\n4. Aldo\n\n"
        "| Mill | Town |\n| Oru | Tarn |\n| Aldo | Tarn |\n\nLate."
    )


def test_pdf_pages_are_locators_and_a_scanned_page_is_reported():
    warnings = []
    document, _ = read_binary_document(
        pdf("First page.", None, "Mill Oru grinds rye."), "pdf", "a.pdf", warnings
    )
    assert locators(document) == [("First page.", "page 1"), ("Mill Oru grinds rye.", "page 3")]
    assert ["scanned page 2" in warning for warning in warnings] == [True]


@pytest.mark.parametrize(
    ("data", "format", "cause"),
    [
        (pdf(None), "pdf", "scanned"),
        (pdf("Secret.", encrypt=StandardEncryption("password")), "pdf", "encrypted"),
        (pdf("Cut short.")[:200], "pdf", "damaged"),
        (b"\xd0\xcf\x11\xe0 old", "docx", "encrypted or in the old format"),
        (b"PK not a zip", "docx", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(data, format, cause):
    with pytest.raises(InputError, match=f"^a.{format}: .*{cause}"):
        read_binary_document(data, format, f"a.{format}", [])


def test_word_keeps_headings_lists_and_tables_in_order():
    written = docx.Document()
    written.add_heading("Mills", 1)
    written.add_paragraph("Oru", "List Number")
    written.add_paragraph("Aldo", "List Number")
    table = written.add_table(2, 2)
    for index, text in enumerate(["Mill", "Town", "Oru", "Tarn"]):
        table.cell(*divmod(index, 2)).text = text
    written.add_heading("Care", 2)
    written.add_paragraph("Oil the ").add_run("gears.").bold = True
    written.save(file := io.BytesIO())
    document, _ = read_binary_document(file.getvalue(), "docx", "a.docx", [])
    assert (
        document.text
        == "Mills\n\n1. Oru\n2. Aldo\n\n| Mill | Town |\n| Oru | Tarn |\n\nCare\n\nOil the gears."
    )
    assert locators(document) == [("Mills", "Mills"), ("Care", "Mills > Care")]
