import textwrap

import pytest

from tests.sources.documents.pdf.drawing import content, drawn, lines, rows, sections, text_of

STORIES = [
    "The swing bridge was rebuilt over the summer by a firm from the coast, whose crews worked through the "
    "night so that the morning ferries could keep to their timetable as before.",
    "A second crossing for cyclists is planned further up the river, where the banks are closer together and "
    "the current is weak enough for the piers to stand on the gravel.",
    "The council will vote on it in the spring, after a survey of the river bed has been made and the "
    "fishing clubs of both banks have been heard at an open meeting.",
]


def flat(text):
    return " ".join(text.split())


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("painted", ["across", "down", "backwards", "out of step"])
def test_columns_are_read_one_after_another_and_are_no_table(count, painted):
    columns = [textwrap.wrap(story, 32) for story in STORIES[:count]]
    placed = [(at, n, text) for n, column in enumerate(columns) for at, text in enumerate(column)]
    orders = {"down": placed, "backwards": sorted(placed, key=lambda one: -one[1])}

    def draw(canvas):
        lines(canvas, ["News from the harbour and from all of the towns and villages up the river"], y=730)
        for at, n, text in orders.get(painted, sorted(placed)):
            canvas.drawString(50 + 170 * n, 700 - 12 * at - 5 * n * (painted == "out of step"), text)
        lines(
            canvas, ["Printed by the harbour office, which takes letters from its readers every week."], y=580
        )

    document, tables = content(drawn(draw))
    assert document.text.split("\n\n")[1:-1] == STORIES[:count]
    assert tables == []


def test_a_sentence_runs_on_into_the_next_column():
    wrapped = textwrap.wrap(STORIES[0], 32)
    assert text_of(lambda c: (lines(c, wrapped[:3]), lines(c, wrapped[3:], x=300))) == STORIES[0]


def test_two_stories_in_columns_stay_under_their_own_headings():
    def draw(canvas):
        for y, heading, story in [(700, "Bridge", STORIES[0]), (630, "Crossing", STORIES[1])]:
            wrapped = textwrap.wrap(story, 32)
            canvas.setFont("Helvetica-Bold", 12)
            lines(canvas, [heading], y=y + 18)
            canvas.setFont("Helvetica", 10)
            lines(canvas, wrapped[:3], y=y)
            lines(canvas, wrapped[3:], x=300, y=y)

    assert text_of(draw).split("\n\n") == ["Bridge", STORIES[0], "Crossing", STORIES[1]]


def test_addresses_side_by_side_are_read_one_by_one():
    blocks = [["Quill Works", "Mill Lane", "Tarn", "Norway"], ["Oru Bakery", "High Street", "Holm", "Sweden"]]
    text = text_of(lambda c: (lines(c, blocks[0]), lines(c, blocks[1], x=300)))
    assert text.split("\n\n") == ["\n".join(block) for block in blocks]


def test_a_heading_does_not_run_into_its_paragraph():
    def draw(canvas):
        canvas.setFont("Helvetica-Bold", 10)
        lines(canvas, ["4.2 Notice that is given by the tenant or the owner"], y=712)
        canvas.setFont("Helvetica", 10)
        lines(canvas, ["Either side may end the lease by a letter to", "Orlby Estates."])

    heading, body = text_of(draw).split("\n\n")
    assert (heading[:10], body) == (
        "4.2 Notice",
        "Either side may end the lease by a letter to Orlby Estates.",
    )


@pytest.mark.parametrize(
    ("start", "end", "elsewhere", "expected"),
    [
        ("Hewlett-", "Packard", "", "Hewlett-Packard"),
        ("mainte-", "nance", "", "maintenance"),
        ("inspec-", "tion", "", "inspection"),
        ("well-", "trained", "", "well-trained"),
        ("F-", "16", "", "F-16"),
        ("1990-", "1995", "", "1990-1995"),
        ("state-of-", "play", "", "state-of-play"),
        ("pre-", "and", "", "pre- and"),
        ("co-", "operative", "The co-operative met.", "co-operative"),
        ("co-", "operative", "The cooperative met.", "cooperative"),
        ("Mac-", "Donald", "MacDonald met us.", "MacDonald"),
        ("river-", "bank", "A bank is by the river.", "river-bank"),
        ("in-", "spectors", "It is in town.", "inspectors"),
        ("GOVERN-", "MENT", "", "GOVERNMENT"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line_stays_if_it_is_the_words_own(start, end, elsewhere, expected):
    text = text_of(
        lambda c: lines(c, [f"They spoke at length about {start}", f"{end} that day.", "", elsewhere])
    )
    assert text.split("\n")[0] == f"They spoke at length about {expected} that day."


def page(number, body, foot="Valid for 30 days. Page {} of 3", y=700):
    def draw(canvas):
        lines(canvas, ["Orlby Estates, standard lease"], y=800)
        lines(canvas, [foot.format(number)], y=40)
        lines(canvas, body, y=y)

    return draw


def test_running_lines_stand_apart_and_a_sentence_crosses_the_page():
    data = drawn(
        page(1, ["Rent is due monthly.", "", "The notice period is"], y=110),
        page(2, ["ninety days.", "", "Pets are allowed."], y=760),
        page(3, ["Keys are returned on the last day."], y=760),
    )
    assert sections(content(data).document) == [
        ("page 1", "Rent is due monthly."),
        ("pages 1-2", "The notice period is ninety days."),
        ("page 2", "Pets are allowed."),
        ("page 3", "Keys are returned on the last day."),
        ("page 1", "Orlby Estates, standard lease\n\nValid for 30 days. Page 1 of 3"),
    ]


def test_a_word_is_joined_over_a_page_number_and_a_footnote():
    def first(canvas):
        page(1, ["The owner pays for all of the mainte-"], "{}", y=120)(canvas)
        canvas.setFont("Helvetica", 7)
        lines(canvas, ["* Except in winter."], y=90)

    found = sections(content(drawn(first, page(2, ["nance of the roof."], "{}", y=760))).document)
    assert found[:2] == [
        ("page 1", "* Except in winter."),
        ("pages 1-2", "The owner pays for all of the maintenance of the roof."),
    ]
    assert found[2:] == [("page 1", "Orlby Estates, standard lease")]


def test_what_differs_from_page_to_page_stays_on_its_page():
    def invoice(day, total):
        return lambda c: (
            lines(c, [f"Day {day}"], y=790),
            lines(c, ["Rope."]),
            lines(c, [f"Due: {total}"], y=50),
        )

    found = sections(content(drawn(invoice(1, 450), invoice(2, 90), invoice(3, 451))).document)
    assert [flat(text) for _, text in found] == [
        "Day 1 Rope. Due: 450",
        "Day 2 Rope. Due: 90",
        "Day 3 Rope. Due: 451",
    ]


def test_a_word_that_happens_to_open_several_pages_is_no_header():
    firsts = ["Note", "Rope.", "Note", "Tar.", "Note", "Oak.", "Pitch.", "Hemp."]
    pages = [lambda c, first=first: lines(c, [first, "", "It is sold here."], y=780) for first in firsts]
    assert [text.split()[0] for _, text in sections(content(drawn(*pages)).document)] == firsts


@pytest.mark.parametrize(
    "table",
    [
        [["1.", "Keep to five knots."], ["2.", "Report every spill."], ["3.", "Moor at marked berths."]],
        [["4.1", "The tenant pays."], ["4.2", "The owner repairs."], ["4.3", "Both sides sign."]],
        [["Name:", "Ann", "Age:", "41"], ["Town:", "Tarn", "Berth:", "7"], ["Boat:", "Tern", "Fee:", "90"]],
        [["1", "Scope", "3"], ["2", "Terms", "4"], ["2.1", "Rent", "4"], ["3", "Notice", "9"]],
        [["Weight", "12 kg"], ["Power", "650 W"], ["Colour", "red"]],
    ],
    ids=["list", "clauses", "form", "contents", "properties"],
)
def test_what_lines_up_but_is_no_table_is_read_across(table):
    document, tables = content(drawn(lambda c: rows(c, table)))
    assert tables == []
    assert list(map(flat, filter(None, document.text.splitlines()))) == [" ".join(row) for row in table]


def test_the_stretched_spaces_of_a_narrow_column_are_no_table():
    wrapped = ["Harbour dues fall", "yearly upon every", "vessel which moors", "within these walls."]

    def draw(canvas):
        for at, line in enumerate(wrapped):
            canvas.drawString(72, 700 - 12 * at, line, wordSpace=(110 - canvas.stringWidth(line)) / 2)

    document, tables = content(drawn(draw))
    assert (document.text, tables) == (" ".join(wrapped), [])


def test_a_heading_whose_letters_are_spaced_out_is_words():
    def draw(canvas):
        for at, letter in enumerate("WIDE BERTH"):
            canvas.setFont("Courier", 10)
            canvas.drawString(72 + 8.5 * at, 700, letter)

    assert text_of(draw) == "WIDE BERTH"


def test_text_that_never_ends_a_sentence_is_still_cited_by_its_pages():
    def endless(word):
        return lambda c: lines(c, [f"and so the {word} went on with more to come"] * 40)

    found = sections(content(drawn(*map(endless, ["tide", "wind", "rain"]))).document)
    assert [at for at, _ in found] == ["page 1", "pages 1-2", "page 2", "pages 2-3", "page 3"]
    assert " ".join(text for _, text in found).count("went on with more to come") == 120
