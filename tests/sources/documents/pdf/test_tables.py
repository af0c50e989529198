import random
import subprocess
import sys
from pathlib import Path

import pytest
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import PageBreak, Paragraph, Spacer, Table

from answerpath import Workspace
from tests.sources.documents.pdf.drawing import cells, content, drawn, flowed, lines, rows, sections

STYLES = getSampleStyleSheet()
ALL, HEAD = ((0, 0), (-1, -1)), ((0, 0), (-1, 0))
LOOKS = {
    "grid": [("GRID", *ALL, 0.5, "black")],
    "inner rules": [("INNERGRID", *ALL, 0.5, "black")],
    "rules between rows": [("LINEBELOW", *ALL, 0.5, "black")],
    "rules between columns": [
        ("LINEBEFORE", *ALL, 0.5, "black"),
        ("BOX", *ALL, 0.5, "black"),
        ("LINEBELOW", *HEAD, 1, "black"),
    ],
    "a frame": [("BOX", *ALL, 0.5, "black"), ("LINEBELOW", *HEAD, 1, "black")],
    "a boxed header": [("GRID", *HEAD, 0.5, "black")],
    "a boxed body": [("GRID", (0, 1), (-1, -1), 0.5, "black")],
    "shades": [("ROWBACKGROUNDS", *ALL, ["lightgrey", None]), ("FONT", *HEAD, "Helvetica-Bold")],
    "nothing": [],
}
REMARK = "kept back for sale at the spring fair in town by order of our own buyer"
BOATS = [
    ["Boat", "Home port", "Length (m)", "Fee"],
    ["Silver Tern", "Orlby", "12", "650"],
    ["Gull", "", "9.5", "1,200"],
    ["Petrel", "Wexby", "", "80"],
    ["Skua", "Holm", "21", ""],
]


def prose(text):
    return Paragraph(text, STYLES["Normal"])


def random_table(random, length):
    names = ["Alder", "Birch", "Cedar", "Dock", "Elm", "Fir", "Gorse", "Hazel"]
    kinds = {
        "Count": lambda: str(random.randrange(2000)),
        "Price (EUR)": lambda: f"{random.uniform(0, 5000):,.2f}",
        "Sent": lambda: f"2024-0{random.randint(1, 9)}-{random.randint(10, 28)}",
        "Yard": lambda: random.choice(names),
        "Remark": lambda: " ".join(random.sample(REMARK.split(), random.randint(1, 9))).capitalize(),
    }
    header = random.sample(sorted(kinds), random.randint(2, 4))
    body = [
        [
            f"{random.choice(names)} {n}",
            *(kinds[name]() * (n < 2 or random.random() > 0.15) for name in header),
        ]
        for n in range(length)
    ]
    return [["Lot", *header], *(row for row in body if any(row[1:]))]


def printed(table, look, random):
    """With the alignment, the padding and the repeating of its header left to chance."""
    padding = random.choice([1, 3, 6])
    style = [*LOOKS[look], ("VALIGN", *ALL, random.choice(["TOP", "MIDDLE", "BOTTOM"]))]
    style += [("TOPPADDING", *ALL, padding), ("BOTTOMPADDING", *ALL, padding)]
    for at, name in enumerate(table[0]):
        if name != "Remark":
            style.append(
                ("ALIGN", (at, random.randint(0, 1)), (at, -1), random.choice(["LEFT", "RIGHT", "CENTER"]))
            )
    body = [
        [prose(cell) if name == "Remark" else cell for name, cell in zip(table[0], row, strict=True)]
        for row in table[1:]
    ]
    widths = [110 if name == "Remark" else 80 for name in table[0]]
    before = prose(
        "The yard lists its lots below, as they stood on the last day of the month, with their prices."
    )
    drawing = Table([table[0], *body], widths, style=style, repeatRows=random.randint(0, 1))
    return flowed(
        before, Spacer(1, random.choice([12, 400])), drawing, Spacer(1, 8), prose("Ask at the office.")
    )


@pytest.mark.parametrize("look", LOOKS)
def test_blank_cells_stay_blank_however_the_table_is_drawn(look):
    assert cells(flowed(prose("Boats that are in port today."), Table(BOATS, style=LOOKS[look]))) == [BOATS]


@pytest.mark.parametrize("look", LOOKS)
def test_random_tables_come_back_cell_for_cell(look):
    for seed in range(4):
        chance = random.Random(f"{look} {seed}")
        table = random_table(chance, chance.choice([5, 25]))
        (found,) = cells(printed(table, look, chance))
        assert [found[0], *(row for row in found if row != table[0])] == table, seed


@pytest.mark.parametrize("look", ["grid", "rules between rows", "nothing"])
@pytest.mark.parametrize("repeated", [0, 1])
@pytest.mark.parametrize("on_first_page", [1, 3])
def test_a_table_goes_on_over_the_page(look, repeated, on_first_page):
    space = Spacer(1, 680 - 18 * (on_first_page + 1))
    document, (table,) = content(flowed(space, Table(BOATS, style=LOOKS[look], repeatRows=repeated)))
    assert table.rows == BOATS[: on_first_page + 1] + BOATS[:repeated] + BOATS[on_first_page + 1 :]
    assert table.pages == [1] * (on_first_page + 1) + [2] * (4 - on_first_page + repeated)
    last = sections(document)[-1][1].splitlines()
    assert (last[0], last[-1]) == ("| Boat | Home port | Length (m) | Fee |", "| Skua | Holm | 21 |  |")


@pytest.mark.parametrize("look", ["grid", "nothing"])
@pytest.mark.parametrize("between", [PageBreak(), Spacer(1, 20), prose("Crews")])
def test_another_table_is_not_taken_for_the_rest_of_the_first(look, between):
    crews = [["Skipper", "Town", "Age", "Trips"], ["Ann", "Tarn", "41", "7"], ["Bo", "Holm", "35", "12"]]
    first, second = (Table(table, [80] * 4, style=LOOKS[look]) for table in (BOATS, crews))
    assert cells(flowed(Spacer(1, 450), first, between, second)) == [BOATS, crews]


@pytest.mark.parametrize("look", ["grid", "nothing"])
def test_a_heading_over_several_columns_stands_in_each(look):
    table = [
        ["", "2023", "", "2024", ""],
        ["Port", "In", "Out", "In", "Out"],
        ["Orlby", "10", "12", "14", "9"],
        ["Holm", "3", "", "5", "6"],
    ]
    style = [
        *LOOKS[look],
        ("SPAN", (1, 0), (2, 0)),
        ("SPAN", (3, 0), (4, 0)),
        ("ALIGN", (1, 0), (-1, -1), "CENTER"),
    ]
    (found,) = content(flowed(Table(table, [60] * 5, style=style))).tables
    assert found.rows == [["", "2023", "2023", "2024", "2024"], *table[1:]]
    assert (found.merged, found.doubt) == ({(0, 2), (0, 4)}, "")


def test_a_cell_merged_down_stands_in_each_row():
    table = [["Port", "Boat", "Fee"], ["Orlby", "Tern", "40"], ["", "Gull", "55"], ["Holm", "Skua", "7"]]
    (found,) = content(flowed(Table(table, style=[*LOOKS["grid"], ("SPAN", (0, 1), (0, 2))]))).tables
    assert ([row[0] for row in found.rows], found.merged) == (["Port", "Orlby", "Orlby", "Holm"], {(2, 0)})


def test_a_label_across_an_unruled_table_does_not_end_it():
    label = "Boats that came in after the storm had passed"
    table = [*BOATS[:3], [label], *BOATS[3:]]
    assert cells(drawn(lambda c: rows(c, table))) == [[*BOATS[:3], [label] * 4, *BOATS[3:]]]


def test_a_table_that_is_painted_column_by_column():
    def draw(canvas):
        for x, column in zip((72, 190, 310, 430), zip(*BOATS, strict=True), strict=True):
            lines(canvas, column, x=x, step=16)

    assert cells(drawn(draw)) == [BOATS]


def test_a_table_that_is_typed_with_spaces():
    def draw(canvas):
        canvas.setFont("Courier", 10)
        lines(canvas, ["".join(cell.ljust(14) for cell in row) for row in BOATS])

    assert cells(drawn(draw)) == [BOATS]


def test_a_currency_sign_at_the_left_of_its_cell_goes_with_the_amount():
    table = [["Boat", "Fee"], ["Tern", "$", "650"], ["Gull", "$", "1,200"]]
    assert cells(drawn(lambda c: rows(c, table, xs=(72, 190, 230)))) == [
        [["Boat", "Fee"], ["Tern", "$650"], ["Gull", "$1,200"]]
    ]


def test_a_table_has_its_caption_and_its_heading():
    flowables = Paragraph("Fleet", STYLES["Heading1"]), prose("Table 2: Boats in port"), Table(BOATS)
    (table,) = content(flowed(*flowables)).tables
    assert (table.heading, table.caption) == ("Fleet", "Table 2: Boats in port")


def test_figures_one_above_another_in_a_cell_do_not_become_one():
    table = [["Boat", "Fee"], ["Tern", "12\n650"], ["Gull", "55"]]
    assert cells(flowed(Table(table, style=LOOKS["grid"])))[0][1] == ["Tern", "12; 650"]


def test_a_charts_grid_and_prose_in_boxes_are_no_tables():
    def chart(canvas):
        canvas.grid(range(100, 401, 50), range(400, 701, 50))
        rows(canvas, [["Rye"], ["", "Oats"], ["", "", "Spelt"]], xs=(110, 210, 310), y=670, step=100)

    story = "The bridge was rebuilt over the summer by crews that worked through the night. " * 4
    boxes = flowed(Table([[prose(story), prose(story)]] * 2, style=LOOKS["grid"]))
    assert content(drawn(chart)).tables == content(boxes).tables == []
    assert " ".join(content(boxes).document.text.split()) == (story * 4).strip()


def test_a_table_whose_columns_collide_stays_text_with_a_warning(tmp_path):
    def draw(canvas):
        rows(
            canvas, [["Boat", "Length", "Fee"], ["Tern", "12", "650"], ["Gull", "9", "40"]], xs=(72, 150, 200)
        )
        rows(canvas, [["Skua", "1,200,000,000.00"]], xs=(72, 150), y=652)

    path = tmp_path / "boats.pdf"
    path.write_bytes(drawn(draw))
    (source,) = Workspace(tmp_path / "db").add(path)
    assert source.facts == 0
    assert ["page 1, table 1 stays text" in text and "columns" in text for text in source.warnings] == [True]
    assert "Tern\t12\t650" in content(path.read_bytes()).document.text


SAMPLES = Path(__file__).parent / "samples"


@pytest.mark.parametrize("program", ["chromium", "chromium-untagged", "libreoffice"])
def test_a_web_page_as_real_programs_print_it(program):
    document, tables = content((SAMPLES / f"report-{program}.pdf").read_bytes())
    assert [(table.heading, table.doubt) for table in tables] == [
        ("Cranes", ""),
        ("Tugs", ""),
        ("Pilots", ""),
    ]
    assert [table.rows for table in tables] == [
        [
            ["Crane", "Quay", "Load (t)", "Load (t)"],
            ["Crane", "Quay", "Near", "Far"],
            ["Heron", "North", "40", "12"],
            ["Stork", "North", "", "9"],
            ["Ibis", "South basin by the old dry dock", "25²", "7"],
        ],
        [
            ["Tug", "Duty", "Crew", "Pull"],
            ["Bruno", "Tows the tankers in from the outer buoy", "6", "55"],
            ["Clara", "Stands by", "", "30"],
            ["Dorte Marie", "Breaks the ice in the inner basin each winter", "4", ""],
        ],
        [
            ["Pilot", "Station", "Trips"],
            ["Ansa Roe", "Skarv", "112"],
            ["Bo Linde", "", "87"],
            ["Cy Amundsen", "Holm", "140"],
        ],
    ]
    paragraphs = document.text.split("\n\n")
    assert paragraphs[1] == (
        "The marina has 240¹ berths and holds 10⁶ litres of H₂O. The fee is 45 euros a night. "
        "Dues are paid monthly."
    )
    story = (SAMPLES / "report.html").read_text().split('"margin-top: 0">')[1].split("</p>")[0]
    assert " ".join(story.split()) in paragraphs


def test_a_word_file_as_libreoffice_prints_it():
    document, (grain, flour, parts) = content((SAMPLES / "stock-libreoffice.pdf").read_bytes())
    assert [row[2] for row in grain.rows if row[0] != "Lot"] == [str(7 * n) * (n != 22) for n in range(1, 25)]
    assert [row[2] for row in flour.rows[1:]] == [str(11 * n) * (n != 13) for n in range(1, 17)]
    assert flour.rows[6] == ["F6", "Kept back for the bakery in the village", "66"]
    assert (set(grain.pages), set(flour.pages)) == ({1, 2}, {2, 3})
    assert parts.rows == [["Part", "Cost"], ["Axle", "900"], ["Paddles", "350"], ["Sluice", "120"]]
    assert "grains of 5 μm. Delivery takes four days." in document.text
    weeks = (
        f"In week {n} the miller dressed the stones and swept the loft before the carts came in."
        for n in range(1, 10)
    )
    assert " ".join(weeks) in document.text
    assert sections(document)[-1] == ("page 1", "Tarn Mills stock book\n\nValid for 30 days. Page 1")


def test_a_sheet_with_no_rules_whose_numbers_touch_the_next_column():
    assert cells((SAMPLES / "orders-libreoffice.pdf").read_bytes()) == [
        [
            ["Order", "Units", "Region", "Price"],
            ["A-1", "12", "North", "4.5"],
            ["A-2", "", "South", "12.25"],
            ["A-3", "1300", "East", ""],
            ["A-4", "7", "West", "100"],
            ["A-5", "45", "North", "8"],
        ]
    ]


def test_a_skewed_scan_as_tesseract_recognises_it():
    document, (table,) = content((SAMPLES / "scan-tesseract.pdf").read_bytes())
    assert table.rows == [["Part", "Cost"], ["Axle", "900"], ["Paddles", "350"], ["Sluice", "120"]]
    assert "In week 5 the miller dressed the stones and swept the loft before the carts" in document.text


@pytest.mark.parametrize("repeated", [0, 1])
def test_a_row_that_the_page_cuts_is_one_row(repeated):
    header, first = ["Boat", "Remark", "Fee"], ["Tern", "Paid in cash", "40"]
    pages = (
        lambda c: rows(c, [header, first, ["Gull", "Laid up for the", "55"]], y=110),
        lambda c: rows(c, [*[header] * repeated, ["", "winter in the"], ["", "yard"], ["Skua", "Sold", "7"]]),
    )
    ((*_, gull, skua),) = ([row for row in table if row != header] for table in cells(drawn(*pages)))
    assert (gull, skua) == (["Gull", "Laid up for the winter in the yard", "55"], ["Skua", "Sold", "7"])


def test_a_table_whose_next_page_does_not_fit_is_not_totalled_in_part():
    pages = lambda c: rows(c, BOATS[:3], y=110), lambda c: rows(c, [BOATS[1]] * 2, xs=(72, 140, 250, 280))
    assert ["go on" in table.doubt for table in content(drawn(*pages)).tables] == [True]
    assert cells(drawn(*pages)) == []


def test_the_same_rows_under_the_same_header_on_the_next_page_are_another_table():
    later = [BOATS[0], *([name, "Tarn", "5", "6"] for name, *_ in BOATS[1:])]
    assert cells(drawn(lambda c: rows(c, BOATS, y=200), lambda c: rows(c, later))) == [BOATS, later]


def test_a_heading_with_a_rule_of_its_own_stands_over_the_columns_of_that_rule():
    def draw(canvas):
        rows(canvas, [["Boat", "Hull", "Mast", "Fee"], ["Tern", "12", "15", "40"], ["Gull", "9", "11", "55"]])
        canvas.drawString(240, 716, "Length")
        canvas.line(188, 712, 340, 712)

    assert cells(drawn(draw))[0][:2] == [["", "Length", "Length", ""], ["Boat", "Hull", "Mast", "Fee"]]


def test_the_library_for_tables_is_not_loaded_for_prose(tmp_path):
    path = tmp_path / "note.pdf"
    path.write_bytes(flowed(prose("The ferry leaves at <u>noon</u>.")))
    script = (
        "import sys; from answerpath.sources.documents.pdf import read_pdf\n"
        "for path in sys.argv[1:]:\n"
        "    read_pdf(open(path, 'rb').read(), path, []); print('pdfplumber' in sys.modules)"
    )
    command = [sys.executable, "-c", script, path, SAMPLES / "report-libreoffice.pdf"]
    assert subprocess.check_output(command, text=True).split() == ["False", "True"]


def test_a_cell_cites_its_page_and_row(tmp_path):
    workspace = Workspace(tmp_path / "db")
    workspace.add(SAMPLES / "stock-libreoffice.pdf")
    answer = workspace.query('from("F14") | follow(kilos)')
    (fact,) = answer.evidence[0].facts
    assert (answer.answers, fact.locator) == (["154"], "page 3, table 1, row 15")
