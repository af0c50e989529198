"""Numbers, dates and quoted text in a question."""

import datetime
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from answerpath.core.terms import Kind, Term, number_key
from answerpath.planner.words import NUMBER, TEXT, TIME

YEARS = range(1000, 2101)
"""Whole numbers that are taken for years."""

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty"
)
_TENS = "thirty forty fifty sixty seventy eighty ninety"
_NUMBER_WORDS = {word: value for value, word in enumerate(_SMALL.split())}
_NUMBER_WORDS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 3)}
_SCALES = {"dozen": 12, "hundred": 100, "k": 10**3, "thousand": 10**3, "million": 10**6, "mio": 10**6}
_SCALES |= {"bn": 10**9, "billion": 10**9, "trillion": 10**12}
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?"
_DATES = [
    re.compile(rf"(?<![\w-]){pattern}(?![\w-])", re.IGNORECASE)
    for pattern in (
        r"(?P<year>[0-9]{4})-(?P<month>[0-9]{2})(?:-(?P<day>[0-9]{2}))?",
        rf"(?:{_DAY} (?:of )?)?{_MONTH},? (?P<year>[0-9]{{4}})",
        rf"{_MONTH} {_DAY},? (?P<year>[0-9]{{4}})",
    )
]
_DECADE = re.compile(r"\b((?:1[0-9]|20)[0-9]0)['’]?s\b")
_AMOUNT = re.compile(
    r"(?:(?<![\w.,-])(?P<digits>-?(?:[0-9]{1,3}(?:,[0-9]{3})+|[0-9]{1,30})(?:\.[0-9]{1,30})?)"
    rf"|\b(?P<word>{'|'.join(_NUMBER_WORDS)}|an?(?= (?:{'|'.join(_SCALES)})\b))\b)"
    rf"(?: ?(?P<scale>{'|'.join(_SCALES)})\b)?(?:(?<=[0-9])(?!st|nd|rd|th)[a-z]{{1,3}}\b)?(?!\w|[.,][0-9])",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"\"([^\"]+)\"|“([^”]+)”|(?<!\w)['‘]([^'’]+)['’](?!\w)")
_CONTAINED = re.compile(
    r"\b(?:contain|includ|mention)(?:e|es|s|ing)? (?:the (?:word|text) )?(\w+)", re.IGNORECASE
)


@dataclass(frozen=True, slots=True)
class Literal:
    """A value at `question[start:end]`. A decade runs from `value` to `last`."""

    start: int
    end: int
    slot: str
    value: Term
    last: Term | None = None
    doubtful: bool = False  # it is more often an ordinary word


def literals(question: str) -> Iterator[Literal]:
    """Every way to read part of the question as a value. They may overlap."""
    for found in _QUOTED.finditer(question):
        group = found.lastindex or 0
        yield Literal(*found.span(group), TEXT, Term(found[group], Kind.TEXT))
    for found in _CONTAINED.finditer(question):
        yield Literal(*found.span(1), TEXT, Term(found[1], Kind.TEXT), doubtful=True)
    for found in _AMOUNT.finditer(question):
        yield _amount(found)
    for found in _DECADE.finditer(question):
        first = int(found[1])
        yield Literal(*found.span(), TIME, Term(str(first), Kind.NUMBER), Term(str(first + 9), Kind.NUMBER))
    for pattern in _DATES:
        for found in pattern.finditer(question):
            if date := _date(found):
                yield Literal(*found.span(), TIME, Term(date, Kind.DATE))


def _amount(found: re.Match[str]) -> Literal:
    word = (found["word"] or "").lower()
    value = Decimal(found["digits"].replace(",", "") if found["digits"] else _NUMBER_WORDS.get(word, 1))
    value *= _SCALES[found["scale"].lower()] if found["scale"] else 1
    slot = TIME if found.group().isdigit() and int(value) in YEARS else NUMBER
    return Literal(
        *found.span(), slot, Term(number_key(value), Kind.NUMBER), doubtful=found.group().lower() == "one"
    )


def _date(found: re.Match[str]) -> str | None:
    month = int(found["month"]) if found["month"].isdigit() else _MONTHS.index(found["month"][:3].lower()) + 1
    try:
        date = datetime.date(int(found["year"]), month, int(found["day"] or 1)).isoformat()
    except ValueError:
        return None
    return date if found["day"] else date[:7]
