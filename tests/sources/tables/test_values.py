import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import array

from answerpath.language.dates import read_date
from answerpath.language.numbers import read_numeral
from answerpath.sources.options import DEFAULTS
from answerpath.sources.reading import Reading
from answerpath.sources.tables.values import type_cells


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("1,299.50", "1299.5"),
        ("1.299,50", "1299.5"),
        ("1\u202f299", "1299"),
        ("1'299.5", "1299.5"),
        ("12,34,567", "1234567"),
        ("€ 5", "5"),
        ("(3)", "-3"),
        ("−2.5e3", "-2500"),
        ("١٢", "12"),
        ("12%", "12"),
    ],
)
def test_numbers_as_people_write_them(text, key):
    numeral = read_numeral(text)
    assert (numeral.point or numeral.comma) == key


@pytest.mark.parametrize("text", ["007", "12E3", "+44 207 946 000", "1.2.3", "1995-", "3 apples"])
def test_codes_are_not_numbers(text):
    assert read_numeral(text) is None


@pytest.mark.parametrize(
    "text", ["2021/3/15", "15.03.2021", "3/15/2021", "Mon, March 15th, 2021", "15 mars 2021", "2021年3月15日"]
)
def test_dates_as_people_write_them(text):
    date = read_date(text)
    assert (date.dmy or date.mdy) == "2021-03-15"


NUMBERS = st.lists(
    st.decimals(-(10**6), 10**6, places=2).map(str) | st.integers(-99, 900).map(str), min_size=1
)
DAYS = st.dates().filter(lambda day: 1000 <= day.year < 3000)
TIMES = st.sampled_from(["", " 00:00:00", "T20:30:05", "T20:30:05.25Z"])
DATES = st.lists(st.tuples(DAYS.map(str), TIMES).map("".join), min_size=1)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(NUMBERS | DATES)
def test_a_clean_column_is_typed_as_it_would_be_with_a_gap_in_it(cells):
    """Only the clean one can take the vectorised way."""
    clean, gapped = (
        type_cells(array(c), "x", Reading("a", "a", "a", DEFAULTS)) for c in (cells, [*cells, "n/a"])
    )
    assert (clean.kind, clean.keys) == (gapped.kind, gapped.keys[:-1])
