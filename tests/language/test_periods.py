from datetime import date

import pytest

from answerpath.language.numbers import read_amount
from answerpath.language.periods import Season, read_period

WEDNESDAY = date(2024, 3, 13)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("last year", "2023", "2023"),
        ("this month", "2024-03", "2024-03"),
        ("last quarter", "2023-10", "2023-12"),
        ("last week", "2024-03-04", "2024-03-10"),
        ("in the last 30 days", "2024-02-13", "2024-03-13"),
        ("past two months", "2024-01-14", "2024-03-13"),
        ("yesterday", "2024-03-12", "2024-03-12"),
        ("3 days ago", "2024-03-10", "2024-03-10"),
        ("year to date", "2024-01-01", "2024-03-13"),
        ("Q1 2024", "2024-01", "2024-03"),
        ("the second half of last year", "2023-07", "2023-12"),
        ("last March", "2023-03", "2023-03"),
        ("last Friday", "2024-03-08", "2024-03-08"),
        ("the 1990s", "1990", "1999"),
        ("80's", "1980", "1989"),
        ("5th of May", "2024-05-05", "2024-05-05"),
        ("March 15, 2021", "2021-03-15", "2021-03-15"),
    ],
)
def test_periods(text, first, last):
    assert read_period(text, WEDNESDAY).keys() == (first, last)


def test_a_month_with_no_year_is_of_any_year():
    assert read_period("in March", WEDNESDAY) == Season("month", 3, 3)


@pytest.mark.parametrize("text", ["", "soon", "01/02/2024", "last 99999999 years", "0000", "Q5 2024", "2.5k"])
def test_what_is_no_period(text):
    assert read_period(text, WEDNESDAY) is None


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2.5k", 2500),
        ("top five", 5),
        ("second", 2),
        ("21st", 21),
        ("twenty-first", 21),
        ("fifteenth", 15),
        ("twentieth", 20),
        ("two hundred and fifty", 250),
        ("two hundred thousand", 200_000),
        ("$1,200", 1200),
        ("twice", 2),
        ("3 or 4", None),
        ("many", None),
    ],
)
def test_amounts(text, value):
    amount = read_amount(text)
    assert (amount and amount.value) == value
