import io
from pathlib import Path

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from reportlab.pdfbase.rl_codecs import RL_Codecs

from answerpath.sources.documents import read_binary_document
from answerpath.sources.documents.symbols import UNKNOWN, as_drawn

SAVED = Path(__file__).parent / "saved"


def elements(xml):
    return list(parse_xml(f"<w:all {nsdecls('w', 'm')}>{xml}</w:all>"))


def read(body, numbering="", styles="", warnings=None):
    written = docx.Document()
    written.element.body[:0] = elements(body)
    written.part.numbering_part.element[:] = elements(numbering)
    written.styles.element.extend(elements(styles))
    return saved(written, warnings)


def saved(written, warnings=None):
    written.save(file := io.BytesIO())
    return read_binary_document(file.getvalue(), "docx", "a.docx", [] if warnings is None else warnings)


def run(text, settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def p(*parts, settings=""):
    runs = "".join(part if part.startswith("<") else run(part) for part in parts)
    return f"<w:p><w:pPr>{settings}</w:pPr>{runs}</w:p>"


def item(text, depth=0, id=1, more=""):
    return p(text, settings=f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{id}"/></w:numPr>{more}')


def level(depth, format, text, start=1, more=""):
    return (
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="{start}"/><w:numFmt w:val="{format}"/>{more}'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
    )


def lists(*levels, overrides=("",)):
    uses = (
        f'<w:num w:numId="{id}"><w:abstractNumId w:val="0"/>{override}</w:num>'
        for id, override in enumerate(overrides, 1)
    )
    return f'<w:abstractNum w:abstractNumId="0">{"".join(levels)}</w:abstractNum>{"".join(uses)}'


def field(code, *result, form=""):
    begin = f'<w:r><w:fldChar w:fldCharType="begin">{form}</w:fldChar></w:r>'
    code = code if code.startswith("<") else f"<w:r><w:instrText>{code}</w:instrText></w:r>"
    shown = "".join(f'<w:r><w:fldChar w:fldCharType="separate"/></w:r>{run(text)}' for text in result)
    return f'{begin}{code}{shown}<w:r><w:fldChar w:fldCharType="end"/></w:r>'


def table(*rows):
    def cell(text):
        return text if text.startswith(("<w:tc>", "<w:trPr>")) else f"<w:tc>{p(text)}</w:tc>"

    return "<w:tbl>" + "".join(f"<w:tr>{''.join(map(cell, row))}</w:tr>" for row in rows) + "</w:tbl>"


def lines(content):
    return [line for line in content.document.text.splitlines() if line]


UP, DOWN = '<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>'


def test_a_file_that_libreoffice_saved_reads_as_it_is_shown():
    warnings = []
    content = read_binary_document((SAVED / "lease.docx").read_bytes(), "docx", "lease.docx", warnings)
    assert [line for line in lines(content) if not line.startswith("|")] == [
        "Article 7 Premises",
        "The quay has 240¹ berths. Its tank holds 10⁶ litres of H₂O.",
        "The filter passes 5 μm. The dose is 2 1/2 tablets.",
        "7.1 Duties",
        "(a) Sweep the quay",
        "  i. in spring",
        "  ii. in autumn",
        "(b) Oil the crane",
        "Notice is ninety days, and is final.",
        "Tenant: Ida Brandt. Agent:",
        "Insured: ☒ Term: five years",
        "Article 8 Rent",
        "Table 1: Sheds",
        "¹ Counted in May.",
        "Osk Quay lease",
        "Valid for 30 days.",
    ]
    assert [locator for _, locator in content.document.marks] == [
        "Article 7 Premises",
        "Article 7 Premises > 7.1 Duties",
        "Article 8 Rent",
        "notes",
        "headers and footers",
    ]
    assert warnings == []


@pytest.mark.parametrize(
    ("parts", "shown"),
    [
        (["5 × 10", run("-", UP), run("3", UP), " m", run("2", UP)], "5 × 10⁻³ m²"),
        (
            ["In 1987", run("a", UP), ", the 1", run("st", UP), " CO", run("2", DOWN)],
            "In 1987[a], the 1st CO₂",
        ),
        (["45", run("3,4", UP), " or 46", run("7", '<w:position w:val="6"/>')], "45[3,4] or 46⁷"),
        (["A", run("x", "<w:vanish/>"), run("y", "<w:dstrike/>"), run("B", '<w:strike w:val="0"/>')], "AB"),
        (
            [
                run("W", '<w:rFonts w:ascii="Symbol"/>'),
                '<w:r><w:sym w:font="Wingdings" w:char="F0FC"/></w:r>',
            ],
            "Ω✓",
        ),
        ([f"<w:del>{run('old')}</w:del>", f"<w:ins>{run('new')}</w:ins>"], "new"),
        (["Due ", field(field("MERGEFIELD days", "0"), "at once")], "Due at once"),
        (
            [
                field(
                    "FORMCHECKBOX",
                    form='<w:ffData><w:checkBox><w:default w:val="0"/></w:checkBox></w:ffData>',
                )
            ],
            "☐",
        ),
        (["90", field(r'SYMBOL 176 \f "Symbol"')], "90°"),
        (
            [f"<w:r><w:ruby><w:rt>{run('kyō')}</w:rt><w:rubyBase>{run('京')}</w:rubyBase></w:ruby></w:r>"],
            "京",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_runs_read_as_they_are_shown(parts, shown):
    assert lines(read(p(*parts))) == [shown]


def test_an_equation_is_written_on_one_line():
    def m(**parts):
        inner = {k: v if v.startswith("<") else f"<m:r><m:t>{v}</m:t></m:r>" for k, v in parts.items()}
        return "".join(f"<m:{name}>{text}</m:{name}>" for name, text in inner.items())

    root = m(rad=m(e=m(sSup=m(e="x", sup="2")) + "<m:r><m:t>+1</m:t></m:r>"))
    assert lines(read(p(m(oMath=m(f=m(num=root, den="2a")))))) == ["(√(x²+1))/(2a)"]


def test_the_symbol_font_agrees_with_another_table_of_it():
    RL_Codecs.register()
    codes = [
        *range(0x21, 0x60),
        *range(0x61, 0x7F),
        *range(0xA1, 0xBD),
        *range(0xBF, 0xD2),
        *range(0xD5, 0xE1),
    ]
    same = str.maketrans("\u2206\u2126\u00b5", "ΔΩμ")  # signs that Unicode has twice
    assert as_drawn(bytes(codes).decode("latin-1"), "Symbol") == bytes(codes).decode("symbol").translate(same)


def test_a_sign_that_is_not_known_is_no_letter_and_is_reported():
    warnings = []
    assert lines(read(p(run("B", '<w:rFonts w:ascii="Webdings"/>')), warnings=warnings)) == [UNKNOWN]
    assert ["picture font" in warning for warning in warnings] == [True]


def test_a_style_hides_text_unless_the_run_shows_it():
    styles = (
        '<w:style w:styleId="Hid"><w:rPr><w:vanish/></w:rPr></w:style>'
        '<w:style w:styleId="Tip"><w:basedOn w:val="Hid"/></w:style>'
    )
    body = p("gone", run("Kept", '<w:vanish w:val="0"/>'), settings='<w:pStyle w:val="Tip"/>') + p(" too")
    assert lines(read(body, styles=styles)) == ["Kept too"]


def test_levels_count_restart_and_take_their_own_formats():
    numbering = lists(
        level(0, "upperRoman", "Part %1", start=4),
        level(1, "decimalZero", "%1.%2", more="<w:isLgl/>"),
        level(2, "lowerLetter", "%3)", start=26, more='<w:lvlRestart w:val="1"/>'),
    )
    body = "".join(item("x", depth) for depth in (0, 1, 2, 1, 2, 0, 2, 1))
    markers = [line.strip().removesuffix(" x") for line in lines(read(body, numbering))]
    assert markers == ["Part IV", "4.01", "z)", "4.02", "aa)", "Part V", "z)", "5.02"]


def test_lists_with_one_definition_count_on_unless_one_starts_anew():
    anew = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="20"/></w:lvlOverride>'
    numbering = lists(level(0, "ordinalText", "%1:"), overrides=("", "", anew))
    deleted = item(f"<w:del>{run('gone')}</w:del>", more="<w:rPr><w:del/></w:rPr>")
    body = item("a") + deleted + item("b", id=2) + item("c", id=3) + item("d", id=3)
    assert lines(read(body, numbering)) == ["First: a", "Second: b", "Twentieth: c", "Twenty-first: d"]


def test_a_heading_is_numbered_by_its_style():
    styles = (
        '<w:style w:styleId="Clause"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr>'
        '<w:outlineLvl w:val="1"/></w:pPr></w:style>'
    )
    numbering = lists(
        level(0, "decimal", "%1", 3), level(1, "decimal", "%1.%2", more='<w:pStyle w:val="Clause"/>')
    )
    content = read(p("Fees", settings='<w:pStyle w:val="Clause"/>') * 2, numbering, styles)
    assert [locator for _, locator in content.document.marks] == ["3.1 Fees", "3.2 Fees"]


def test_cells_keep_their_columns():
    late, gone = '<w:trPr><w:gridBefore w:val="1"/></w:trPr>', "<w:trPr><w:del/></w:trPr>"
    prompt = (
        f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{run('Enter')}</w:sdtContent></w:sdt>"
    )
    body = table(["Part", "Cost", "Price"], [late, "7", "9"], [gone, "Nut", "1", "2"], ["Pin", prompt], [])
    (found,) = read(body).tables
    assert found.rows[:3] == [["Part", "Cost", "Price"], ["", "7", "9"], ["Pin", "", ""]]


def test_a_table_that_lays_out_the_page_is_read_as_its_paragraphs():
    inner = table(["Part", "Cost"], ["Pin", "3"])
    content = read(table([f"<w:tc>{p('Left')}{p('Below')}</w:tc>", f"<w:tc>{inner}</w:tc>"]))
    assert lines(content) == ["Left", "Below", "| Part | Cost |", "| Pin | 3 |"]
    assert [found.rows for found in content.tables] == [[["Part", "Cost"], ["Pin", "3"]]]


def test_a_first_page_footer_that_is_turned_off_is_not_read():
    written = docx.Document()
    written.add_paragraph("Body.")
    written.sections[0].footer.paragraphs[0].text = "Shown"
    written.sections[0].first_page_footer.paragraphs[0].text = "Draft"
    assert lines(saved(written)) == ["Body.", "Shown"]
    written.sections[0].different_first_page_header_footer = True
    assert lines(saved(written)) == ["Body.", "Shown", "Draft"]


@pytest.mark.parametrize("above", [True, False])
def test_captions_go_with_the_tables_on_their_usual_side(above):
    cells = table(["Part", "Cost"], ["Pin", "3"])
    pairs = [(p("Table 1: Bought"), cells), (p("Table 2: Sold"), cells)]
    content = read("".join("".join(pair if above else pair[::-1]) for pair in pairs))
    assert [found.caption for found in content.tables] == ["Table 1: Bought", "Table 2: Sold"]
