import io

import pypdfium2
import pytest
from PIL import Image
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.lib.utils import ImageReader
from reportlab.platypus import Paragraph

from answerpath.core.errors import InputError
from answerpath.sources.documents.pdf import read_pdf
from tests.sources.documents.pdf.drawing import cells, content, drawn, flowed, lines, rows, sections, text_of

SHOWN = "The ferry leaves at noon."
OTHER = "The ferry leaves at dawn."


def paragraph(markup):
    return content(flowed(Paragraph(markup, getSampleStyleSheet()["Normal"]))).document.text


def box(canvas, grey, y=595):
    canvas.saveState()
    canvas.setFillGray(grey)
    canvas.rect(60, y, 200, 20, stroke=0, fill=1)
    canvas.restoreState()


def write(canvas, grey=0, y=600, text=OTHER, mode=0):
    canvas.saveState()
    canvas.setFillGray(grey)
    canvas.drawString(72, y, text, mode=mode)
    canvas.restoreState()


def scan(canvas):
    canvas.drawImage(ImageReader(Image.new("L", (8, 8), 230)), 0, 0, 595, 842)


def clipped(canvas):
    path = canvas.beginPath()
    path.rect(300, 300, 50, 50)
    canvas.clipPath(path, stroke=0)
    write(canvas)


HIDDEN = {
    "white": lambda c: write(c, 1),
    "black on black": lambda c: (box(c, 0), write(c)),
    "blacked out": lambda c: (write(c), box(c, 0)),
    "whited out": lambda c: (write(c), box(c, 1)),
    "not painted": lambda c: write(c, mode=3),
    "transparent": lambda c: (c.setFillAlpha(0), write(c)),
    "off the page": lambda c: write(c, y=900),
    "tiny": lambda c: (c.setFont("Helvetica", 0.5), write(c)),
    "clipped": clipped,
    "struck out": lambda c: (write(c), c.line(72, 603, 72 + c.stringWidth(OTHER), 603)),
}
SEEN = {
    "white on black": lambda c: (box(c, 0), write(c, 1)),
    "grey": lambda c: write(c, 0.7),
    "under a highlighter": lambda c: (write(c), c.setFillAlpha(0.3), box(c, 0.5)),
    "underlined": lambda c: (write(c), c.line(72, 598, 72 + c.stringWidth(OTHER), 598)),
    "across a chart's line": lambda c: (write(c), c.line(20, 603, 500, 603)),
    "typed over a correction": lambda c: (write(c, text="It leaves at ten or so."), box(c, 1), write(c)),
    "painted twice for bold": lambda c: (write(c), c.translate(0.3, 0), write(c)),
}


@pytest.mark.parametrize("kind", HIDDEN)
def test_words_that_are_not_seen_are_left_out(kind):
    assert text_of(lambda c: (lines(c, [SHOWN]), HIDDEN[kind](c))) == SHOWN


@pytest.mark.parametrize("kind", SEEN)
def test_words_that_only_look_suspect_are_kept(kind):
    assert text_of(lambda c: (lines(c, [SHOWN]), SEEN[kind](c))) == f"{SHOWN}\n\n{OTHER}"


def test_a_box_hides_only_the_words_under_it():
    def draw(canvas):
        lines(canvas, ["The price is 4500 euros."])
        canvas.rect(71 + canvas.stringWidth("The price is "), 697, 25, 12, fill=1)

    assert text_of(draw).split() == ["The", "price", "is", "euros."]


def test_text_in_a_placed_form_is_judged_where_it_lands():
    def draw(canvas):
        canvas.beginForm("part")
        lines(canvas, [SHOWN], y=500)
        write(canvas, y=400)
        canvas.endForm()
        canvas.saveState()
        canvas.translate(0, 200)
        canvas.doForm("part")
        canvas.restoreState()
        box(canvas, 0)

    assert text_of(draw) == SHOWN


def by_hand(stream, page="", catalog="", *objects):
    parts = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</Properties<</L 5 0 R>>"
        f"/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>{page}>>",
        f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
        *objects,
    ]
    body = "".join(f"{number} 0 obj\n{part}\nendobj\n" for number, part in enumerate(parts, start=1))
    return f"%PDF-1.5\n{body}trailer<</Root 1 0 R>>".encode()


@pytest.mark.parametrize(("state", "expected"), [("OFF", SHOWN), ("ON", f"{SHOWN}\n\n{OTHER}")])
def test_a_layer_is_read_only_if_it_is_switched_on(state, expected):
    stream = f"BT/F 10 Tf 72 700 Td({SHOWN})Tj ET/OC/L BDC BT/F 10 Tf 72 600 Td({OTHER})Tj ET EMC"
    data = by_hand(stream, "", f"/OCProperties<</OCGs[5 0 R]/D<</{state}[5 0 R]>>>>", "<</Type/OCG/Name(L)>>")
    assert content(data).document.text == expected


@pytest.mark.parametrize(
    "stream",
    [
        "N 0 0 N 0 0 cm N 0 0 N 0 0 cm BT/F 10 Tf 7 7 Td(x y)Tj ET 0 0 5 5 re B",
        "N 0 0 N 0 0 cm N 0 0 N 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI",
        "BT/F N Tf 72 600 Td(x y)Tj ET",
        "BT/F 10 Tf 0 0 0 0 9 9 Tm(x y)Tj ET",
    ],
)
def test_what_is_painted_at_an_impossible_size_does_not_stop_the_reading(stream):
    data = by_hand(f"BT/F 10 Tf 72 700 Td({SHOWN})Tj ET " + stream.replace("N", "9" * 38 + ".0"))
    assert content(data).document.text == SHOWN


def test_a_reviewer_strikes_out_and_types_on_the_page():
    notes = (
        "/Annots[<</Subtype/StrikeOut/Rect[105 697 119 709]/QuadPoints[105 709 119 709 105 697 119 697]>>"
        "<</Subtype/FreeText/Rect[120 597 200 611]/DA(/F 10 Tf)/Contents(Ann Roe)>>]"
    )
    stream = "BT/F 10 Tf 72 700 Td(Fee is: 30 45 euros)Tj 0 -100 Td(Signed by)Tj ET"
    assert content(by_hand(stream, notes)).document.text == "Fee is: 45 euros\n\nSigned by Ann Roe"


@pytest.mark.parametrize(
    "draw",
    [
        lambda c: (scan(c), write(c, mode=3)),
        lambda c: (write(c), scan(c)),
        lambda c: (scan(c), c.setFillAlpha(0), write(c)),
    ],
    ids=["unpainted over it", "under it", "transparent over it"],
)
def test_recognised_text_with_its_scan_is_read(draw):
    assert text_of(draw) == OTHER


def test_a_stamp_on_a_scan_does_not_hide_its_recognised_text():
    assert text_of(lambda c: (scan(c), write(c, mode=3), lines(c, ["Received"]))) == f"Received\n\n{OTHER}"


def test_a_file_whose_words_are_all_hidden_says_so():
    with pytest.raises(InputError, match="no text that can be seen"):
        read_pdf(drawn(lambda c: write(c, 1)), "a.pdf", [])


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("It has 240<super>1</super> berths.", "It has 240¹ berths."),
        ("It has 240<super>a</super>, or 10<super>-3</super>.", "It has 240[a], or 10⁻³."),
        ("In 1987<super>2,3</super> it shut.", "In 1987[2,3] it shut."),
        ("<super>4</super>12 boats sank.", "⁴12 boats sank."),
        ("The 21<super>st</super> has 5 m<super>2</super> of CO<sub>2</sub>.", "The 21st has 5 m² of CO₂."),
        ("It is 5 <font face=Symbol>μ</font>m <font face=Symbol>±</font> 1.", "It is 5 µm ± 1."),
        ("It costs <strike>30</strike>45 euros.", "It costs 45 euros."),
        ("It costs 4<font color=white>0</font>5 euros.", "It costs 4 5 euros."),
        ("It <b>costs</b> 4<i>5</i> <font size=8>euros</font>.", "It costs 45 euros."),
    ],
)
def test_raised_lowered_and_restyled_characters(markup, expected):
    assert paragraph(markup).replace("μ", "µ") == expected


def test_a_stacked_fraction_does_not_join_its_number():
    def draw(canvas):
        lines(canvas, ["Add 2"])
        canvas.setFont("Helvetica", 7)
        lines(canvas, ["1", "2"], x=99, y=704, step=7)
        canvas.setFont("Helvetica", 10)
        lines(canvas, ["cups."], x=107)

    assert text_of(draw) == "Add 2 1/2 cups."


def test_a_dropped_capital_is_part_of_its_word():
    def draw(canvas):
        canvas.setFont("Helvetica", 32)
        lines(canvas, ["H"], y=688)
        canvas.setFont("Helvetica", 10)
        lines(canvas, ["arbour dues are paid by the owner of", "each boat on the first day of"], x=96)
        lines(canvas, ["the month in which it arrives."], y=676)

    assert text_of(draw).startswith("Harbour dues are paid by the owner of each boat on the first day of the")


@pytest.mark.parametrize("angle", [90, 180, 270])
@pytest.mark.parametrize("shown_upright", [True, False])
def test_a_turned_page_reads_as_an_upright_one(angle, shown_upright):
    table = [["Boat", "Berth", "Fee"], ["Tern", "", "40"], ["Gull", "B2", "55"]]

    def draw(canvas):
        canvas.translate(300, 420)
        canvas.rotate(angle)
        canvas.translate(-250, -600)
        lines(canvas, [SHOWN], y=750)
        write(canvas, 1)
        rows(canvas, table)
        canvas.grid([70, 188, 308, 400], [712, 696, 680, 664])

    pdf, file = pypdfium2.PdfDocument(drawn(draw)), io.BytesIO()
    pdf[0].set_rotation(angle * shown_upright)
    pdf.save(file)
    assert cells(file.getvalue()) == [table]
    assert content(file.getvalue()).document.text.split("\n\n|")[0] == SHOWN


@pytest.mark.parametrize("angle", [0, 45])
def test_a_watermark_stands_apart(angle):
    prose = [
        "The tenant gives notice in writing to the",
        "landlord, who answers within ten days of",
        "the letter.",
    ]

    def draw(canvas):
        lines(canvas, prose)
        canvas.translate(80, 680)
        canvas.rotate(angle)
        canvas.setFont("Helvetica", 50)
        canvas.setFillGray(0.8)
        canvas.drawString(0, 0, "DRAFT")

    assert sections(content(drawn(draw)).document) == [("page 1", " ".join(prose)), ("page 1", "DRAFT")]


@pytest.mark.parametrize(
    ("step", "turn"), [("10 0", "-130 -20"), ("0 -17", "-25 221")], ids=["across", "down"]
)
def test_japanese_keeps_its_order_and_gains_no_spaces(step, turn):
    texts = ["港の渡し船は毎日正午に北の", "桟橋から出ます。"]
    codes = {character: 65 + at for at, character in enumerate(dict.fromkeys("".join(texts)))}
    names = " ".join(f"<{code:02x}><{ord(character):04x}>" for character, code in codes.items())
    table = f"1 begincodespacerange<00><ff>endcodespacerange {len(codes)} beginbfchar {names} endbfchar"
    runs = ("".join(f"<{codes[character]:02x}>Tj {step} Td " for character in text) for text in texts)
    data = by_hand(
        f"BT/F 16.7 Tf 300 700 Td {f'{turn} Td '.join(runs)}ET",
        "",
        "",
        f"<</Length {len(table)}>>stream\n{table}\nendstream",
    )
    text = content(data.replace(b"/Helvetica", b"/Courier/ToUnicode 5 0 R")).document.text
    assert text.replace("\n", "") == "".join(texts)


def test_form_fields_stand_with_their_labels():
    def draw(canvas):
        form = canvas.acroForm
        rows(canvas, [["Owner: __________________", "", "Berth"], ["Port:"], ["Code:"], ["Notes:"]], step=30)
        form.textfield(name="a", value="Åsa Lind", x=110, y=695, width=100, height=16)
        form.textfield(name="b", value="12", x=345, y=695, width=60, height=16)
        form.choice(
            name="c", value="o", options=[("Orlby", "o"), ("Wexby", "w")], x=110, y=665, width=90, height=16
        )
        form.textfield(name="d", value="4711", fieldFlags="password", x=110, y=635, width=90, height=16)
        form.textfield(name="e", x=110, y=605, width=90, height=16)
        rows(canvas, [["Length", "Beam"]], y=560)
        form.textfield(name="f", value="14 m", x=72, y=540, width=90, height=16)
        form.textfield(name="g", value="4 m", x=190, y=540, width=90, height=16)
        rows(canvas, [["Power", "Water"]], xs=(90, 208), y=500)
        form.checkbox(name="h", checked=True, x=72, y=497, size=12)
        form.checkbox(name="i", x=190, y=497, size=12)
        form.textfield(name="j", value="unseen", annotationFlags="hidden", x=72, y=450, width=90, height=16)
        form.textfield(name="k", value="Tern", tooltip="Vessel", x=72, y=400, width=90, height=16)

    assert [part for line in text_of(draw).splitlines() for part in line.split("\t") if part] == [
        *("Owner: Åsa Lind", "Berth: 12", "Port: Orlby", "Code:", "Notes:"),
        *("Length: 14 m", "Beam: 4 m", "☒ Power", "☐ Water", "Vessel: Tern"),
    ]


def test_fields_fill_the_cells_of_a_table():
    def draw(canvas):
        rows(canvas, [["Item", "Count"], ["Rope"], ["Buoy"]])
        canvas.grid([70, 188, 300], [712, 696, 680, 664])
        canvas.acroForm.textfield(name="a", value="7", x=190, y=681, width=100, height=14)
        canvas.acroForm.textfield(name="b", x=190, y=665, width=100, height=14)

    assert cells(drawn(draw)) == [[["Item", "Count"], ["Rope", "7"], ["Buoy", ""]]]
