from pathlib import Path

import pytest

from answerpath.sources.documents import read_text_document


def read(text, format="html"):
    return read_text_document(text, format, "a")


def lines(text):
    return [line.strip() for line in read(text).document.text.splitlines() if line]


@pytest.mark.parametrize(
    ("page", "shown"),
    [
        ("310<sup>4</sup> seats, 10<sup>&minus;6</sup> m, H<sub>2</sub>O", "310⁴ seats, 10⁻⁶ m, H₂O"),
        ("1987<sup><a>[2]</a></sup>, 3<sup>rd</sup>, Ink<sup>TM</sup>", "1987[2], 3rd, Ink™"),
        ("<style>.c{vertical-align:super}</style>240<span class=c>1</span>", "240¹"),
        ("Now <s>30</s><del>28</del><b style='text-decoration: line-through'>27</b>25", "Now 25"),
        ("A<i style='VISIBILITY:hidden'>x</i><dialog>y</dialog><i hidden=until-found>B</i>", "AB"),
        ("<style>p i{display:none} #k{display:inline}</style><p>A<i>x</i><i id=k>B</i>", "AB"),
        ("<style>i{display:none !important} a:-odd{display:none}</style>A<i style=display:inline>x</i>", "A"),
        ("<style>@media print{i{display:none}} body{display:none}</style>A<i>B</i>", "AB"),
        ("<img alt=Logo>Take 2<img alt=half> of <img class=math alt=x>", "Take 2[half] of x"),
        ("5 <font face=Symbol>m</font>m", "5 μm"),
        ("2<math><mfrac><mn>1</mn><mn>2</mn></mfrac><annotation>\\frac12</annotation></math>", "2 1/2"),
        ("<math><msup><mi>x</mi><mrow><mi>k</mi><mo>+</mo><mn>1</mn></mrow></msup></math>", "x^(k+1)"),
        ("Name:<input value=Ida><input type=hidden value=x><input type=password value=y>", "Name: Ida"),
        ("<input type=checkbox checked>A<input type=radio>B", "☒ A ☐ B"),
        ("Term:<select><option>one<option selected>five</select>", "Term: five"),
    ],
)
def test_a_page_reads_as_it_is_shown(page, shown):
    assert lines(page) == [shown]


def test_lists_have_the_numbers_that_are_shown():
    page = """<ol type=I start=4><li>a<li hidden>x<li><s>y</s><li>b<ol style="list-style: lower-alpha inside">
    <li>c<li value=28>d</ol><li>e</ol><ol reversed><li>f<li>g</ol>"""
    assert lines(page) == ["IV. a", "VI. b", "a. c", "ab. d", "VII. e", "2. f", "1. g"]


def test_counters_number_headings():
    page = """<style>body{counter-reset: part 6} h1{counter-increment: part; counter-reset: sub}
    h1::before{content: "Article " counter(part) " "}
    h2:before{counter-increment: sub; content: counter(part) "." counter(sub, upper-alpha)}</style>
    <h1>Rent</h1><h2>Due</h2><h2>Late</h2><h1>End</h1><h2>Keys</h2>"""
    assert lines(page) == ["Article 7 Rent", "7.A Due", "7.B Late", "Article 8 End", "8.A Keys"]


def test_the_footer_of_the_page_stands_apart_but_not_that_of_an_article():
    page = "<h1>Fees</h1><footer>Valid 30 days</footer><article>Text<footer>By Ida</footer></article>"
    document = read(page).document
    offset, locator = document.marks[-1]
    assert (document.text[offset:], locator) == ("Valid 30 days", "headers and footers")


def test_cells_keep_their_columns():
    page = """<table><tfoot><tr><td>Total<td>9</tfoot><thead><tr><th>Part<th>Cost<th>Bin</thead>
    <tbody><tr><td>Pin<td style="visibility:hidden">1<td rowspan=0>A<tr><td>Nut<tr><td><img alt=Bolt><td>9"""
    (table,) = read(page).tables
    assert table.rows == [
        ["Part", "Cost", "Bin"],
        ["Pin", "", "A"],
        ["Nut", "", "A"],
        ["Bolt", "9", "A"],
        ["Total", "9"],
    ]
    assert (table.header_rows, table.merged) == (1, {(2, 2), (3, 2)})


def test_a_page_that_libreoffice_saved_leaves_out_what_was_hidden_or_struck():
    shown = lines((Path(__file__).parent / "saved" / "lease.html").read_text("utf-8"))
    assert "The quay has 240¹ berths. Its tank holds 10⁶ litres of H₂O." in shown
    assert "Notice is ninety days, and is final." in shown
    assert shown[-2:] == ["Osk Quay lease", "Valid for 30 days."]


def test_markdown_loses_comments_and_struck_words_but_no_character_moves():
    text = "Leave is ~~30~~ 25 days.<!-- or 28 -->\r\n\r\n<!--\r\n# Old\r\n\r\nx\r\n-->\r\n"
    kept = "`~~code~~` and ~~ a gap ~~\r\n\r\n```\r\n<!-- code -->\r\n```\r\n"
    document = read(text + kept, "markdown").document
    assert document.text[: len(text)].split() == ["Leave", "is", "25", "days."]
    assert (document.text[len(text) :], document.marks) == (kept, ())


def test_markdown_tables_are_those_that_are_shown():
    text = """---
title: Kit
---
Use a <title> tag.

## Parts

Part | Cost
:--- | ---:
**[Pin](http://x)** | ~~4~~ 3<sup>1</sup>
A \\| B | List<int>

```
| a | b |
|---|---|
| 1 | 2 |
```

<table><tr><th>Bin<th>Size<tr><td>A<td>2</table>
"""
    first, second = read(text, "markdown").tables
    assert first.rows == [["Part", "Cost"], ["Pin", "3¹"], ["A | B", "List<int>"]]
    assert (first.heading, first.lines, second.rows[1]) == ("Parts", [8, 10, 11], ["A", "2"])
