import pytest

from answerpath.documents.nations import nations
from answerpath.documents.values import date_value, life_dates, quantity


def test_dates_compare_across_their_spellings():
    ordered = ["44 BC", "AD 14", "3 May 1795", "1795-05-04", "May 5th, 1795", "June 1795", "the 1800s"]
    values = [date_value(date) for date in ordered]
    assert values == sorted(set(values))
    assert date_value("1,795 people paid $1999") is None


@pytest.mark.parametrize(
    ("text", "dates"),
    [
        ("Ann (4 May 1931 – 2 June 2001) was", ["4 May 1931", "2 June 2001"]),
        ("Ann (1931-2001) was", ["1931", "2001"]),
        ("Ann (born March 9, 1958) is", ["March 9, 1958", None]),
        ("Ann (died 1331) was", [None, "1331"]),
        ("Heat (1995) is", [None, None]),
    ],
)
def test_life_dates(text, dates):
    assert [date and text[date.start : date.end] for date in life_dates(text)] == dates


@pytest.mark.parametrize(
    ("text", "amount", "dimension"),
    [
        ("1.2 million", 1.2e6, None),
        ("$3m", 3e6, "$"),
        ("40 MB", 4e7, "data"),
        ("9 kW", 9, "kW"),
        ("3 m", 3, "length"),
        ("1,000 feet", 304.8, "length"),
        ("three weeks", 21, "time"),
        ("-4", -4, None),
    ],
)
def test_quantities(text, amount, dimension):
    assert quantity(text) == (pytest.approx(amount), dimension)


def test_a_language_or_a_us_state_is_no_nation():
    assert nations("a French-language Belgian film set in New Mexico and Wales") == [
        "Belgium",
        "United Kingdom",
    ]
