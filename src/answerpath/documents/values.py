"""Dates and quantities as running text gives them, as numbers that can be compared."""

import re
from typing import NamedTuple

from answerpath.language.dates import find_dates
from answerpath.language.numbers import find_numbers
from answerpath.language.units import leading_unit, read_unit

_YEAR = re.compile(
    r"\b(?<![\d,.$€£])(1\d{3}|20\d\d|(?<=\bAD )\d{1,4}|\d{1,4}(?= ?(?:BCE?|AD|CE)\b))"
    r"(?![,.]\d)(?:s|( ?BCE?))?\b"
)
_ERA = re.compile(r" ?BCE?\b")
_YEARS = re.compile(r"\d\d(\d\d)[-/](\d\d)")
_LIFE = re.compile(r"\(([^()]*(?:\([^()]*\)[^()]*)*)\)")
_UNTIL = re.compile(r"[–—]|(?<!\d{4})(?<!-\d\d)-|-(?!\d\d\b)|\bdied\b|\bd\.|†| to ")
# A bound that names no unit ("over 500") is taken to be in these. Other units only compare with themselves.
_COMPARED_IN = {"length": "m", "area": "km²", "mass": "kg", "volume": "l", "time": "d", "data": "B"}
_OTHER_UNIT = re.compile(r"[A-Za-z]?[A-Z][A-Za-z]?\b")


class Moment(NamedTuple):
    """A date at `text[start:end]`, as a year with a fraction. A bare year stands at its middle."""

    start: int
    end: int
    year: float
    has_month: bool


class Quantity(NamedTuple):
    """An amount, in one unit for all of its dimension if it has one."""

    amount: float
    dimension: str | None = None


def first_date(text: str, start: int = 0, end: int | None = None) -> Moment | None:
    """The first date or year in `text[start:end]`."""
    bare = _YEAR.search(text, start, len(text) if end is None else end)
    for date in find_dates(text[start:end]):
        first, last = start + date.start, start + date.end
        if bare and bare.start() < first:
            break
        if (years := _YEARS.fullmatch(text, first, last)) and years[1] < years[2]:
            continue  # `2011-12` is a season
        year, month, day = map(int, [*date.key[:10].split("-"), "15"][:3])
        era = _ERA.match(text, last)
        value = (-year if era else year) + (month - 1) / 12 + (day - 1) / 372
        return Moment(first, era.end() if era else last, value, True)
    return Moment(*bare.span(), int(bare[1]) * (-1 if bare[2] else 1) + 0.5, False) if bare else None


def date_value(text: str) -> float | None:
    return date.year if (date := first_date(text)) else None


def life_dates(text: str) -> tuple[Moment | None, Moment | None]:
    """The dates of birth and death that a biography gives in brackets after its subject's name."""
    for brackets in _LIFE.finditer(text, 0, 400):
        start, end = brackets.span(1)
        if first := first_date(text, start, end):
            if re.search(r"(?:\bdied|\bd\.|†|\? ?[–-])\W*(?:c\.|on|in)? ?$", text[start : first.start]):
                return None, first
            until = _UNTIL.search(text, first.end, end)
            death = first_date(text, until.end(), end) if until else None
            if death or first.has_month or re.search(r"\bborn\b|\bb\.", brackets[1]):
                return first, death
    return None, None


def quantity(text: str) -> Quantity | None:
    """The first amount in a text: "1.2 million", "three weeks", "5,895 m"."""
    number = next(find_numbers(text), None)
    if number is None:
        return None
    amount, after = float(number.value), re.sub(r"^[\s-]", "", text[number.end :])
    unit = read_unit(number.currency) or (None if number.currency else leading_unit(after))
    if unit is None:
        other = _OTHER_UNIT.match(after)
        return Quantity(amount, number.currency or (other[0] if other else None))
    if common := read_unit(_COMPARED_IN.get(unit.dimension, "")):
        return Quantity(amount * float(unit.factor / common.factor), unit.dimension)
    return Quantity(amount, None if unit.symbol == "%" else unit.symbol)  # a reader often leaves `%` out
