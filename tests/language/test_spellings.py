"""A spelling understood in a cell is understood in a question, a passage, a citation and the lab."""

import pytest

from answerpath.core.terms import Fact
from answerpath.documents.values import date_value, quantity
from answerpath.grounding.citations import Matcher
from answerpath.lab.trials.scoring import answer_f1
from answerpath.language.dates import find_dates, read_date
from answerpath.language.numbers import find_numbers, read_numeral
from answerpath.planner.graphs.linking.readings import readings

DATES = dict.fromkeys(
    [
        *("2021-03-15", "2021/3/15", "2021.03.15", "2021年3月15日", "2021-Mar-15", "２０２１-０３-１５"),
        *(
            "15.03.2021",
            "15/3/2021",
            "3/15/2021",
            "15-03-2021",
            "3/15/21",
            "15.03.21",
            "15-Mar-21",
            "15MAR2021",
        ),
        *("15 March 2021", "15th of March, 2021", "March 15, 2021", "Mar. 15th 2021", "15 march 2021"),
        *("15 mars 2021", "15. März 2021", "15 de marzo de 2021", "15 maart 2021"),
    ],
    "2021-03-15",
)
DATES |= dict.fromkeys(["2021-03", "2021/03", "March 2021", "Mar-2021", "marzo de 2021"], "2021-03")
DATES |= dict.fromkeys(["2021-03-15T20:30:00Z", "March 15, 2021 at 8:30 PM"], "2021-03-15T20:30:00")
NUMBERS = {
    **dict.fromkeys(
        ["1299.5", "1,299.50", "1.299,50", "1 299,5", "1'299.50", "1.2995e3", "١٢٩٩٫٥"], "1299.5"
    ),
    **dict.fromkeys(
        ["2.5 million", "2,5 million", "2.5mn", "$2.5M", "25,00,000", "2\u202f500\u202f000"], "2500000"
    ),
    **dict.fromkeys(["3 billion", "3bn", "$3B", "€3 bn"], "3000000000"),
    **dict.fromkeys(["-42", "−42", "-$42", "$-42"], "-42"),
    **{"$40k": "40000", "2 tn": "2000000000000", ".5": "0.5", "12%": "12", "USD 75": "75", "75 €": "75"},
}
every_spelling = pytest.mark.parametrize(("spelling", "key"), (DATES | NUMBERS).items())


@every_spelling
def test_in_a_cell(spelling, key):
    assert key in (read_date if spelling in DATES else read_numeral)(spelling)[:2]


@every_spelling
def test_in_a_question(spelling, key):
    likeliest = readings(f"Which orders have {spelling}?", [])[0]
    assert [value.value.key for value in likeliest.values.values()] == [key]


@every_spelling
def test_in_a_passage(spelling, key):
    passage = f"The ledger gives {spelling}, and no more."
    if spelling in DATES:
        assert date_value(passage) == pytest.approx(2021 + 2 / 12 + 14 / 372, abs=1e-6)
    else:
        assert quantity(passage).amount == float(key)


@every_spelling
def test_in_a_citation(spelling, key):
    fact = Fact("Mill Oru", "record", key, "oru", None)
    other = Fact("Mill Oru", "record", "1999-01-02", "oru", None)
    (citation,) = Matcher([fact, other]).match([f"The record of Mill Oru is {spelling}."])
    assert citation.facts == (fact,)


@every_spelling
def test_in_the_lab(spelling, key):
    assert answer_f1([spelling.removeprefix("USD ")], [[key]]) == 1
    assert answer_f1([spelling], [["1999-01-02"]]) == 0


@pytest.mark.parametrize(
    "text",
    [
        "it came out 2019",
        "at Rio de Janeiro 2016",
        "on 5 May 12 people left",
        "version 1.13.10 is out",
        "on 01/02/2024",
        "on 31 February 2021",
        "the 2011–12 season",
    ],
)
def test_what_only_looks_like_a_date_among_words(text):
    assert find_dates(text) == []


def test_brackets_and_ranges_in_running_text_are_no_minus():
    assert [n.value for n in find_numbers("Heat (1995), pages 10-12, 5 m and a dozen")] == [
        1995,
        10,
        12,
        5,
        12,
    ]
