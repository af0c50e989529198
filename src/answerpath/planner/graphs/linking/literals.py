"""Numbers, dates and quoted text in a question."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from answerpath.core.terms import Kind, Term, number_key
from answerpath.language.dates import find_dates
from answerpath.language.numbers import GROUP_WORDS, find_numbers
from answerpath.language.units import leading_unit, read_unit
from answerpath.planner.words import NUMBER, TEXT, TIME

YEARS = range(1000, 2101)
"""Whole numbers that are taken for years."""

_DECADE = re.compile(r"\b((?:1[0-9]|20)[0-9]0)['’]?s\b")
_UNIT = re.compile(r"(?:(?<=\d)(?!st|nd|rd|th)[a-z]{1,3}[2²]?)?(?!\w)", re.IGNORECASE)  # as in `20kg`
_REST_OF_RANGE = re.compile(r" ?(?:and|to|[-–]) ?\d[\d.,]*")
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
    unit: str = ""


def literals(question: str) -> Iterator[Literal]:
    """Every way to read part of the question as a value. They may overlap."""
    for found in _QUOTED.finditer(question):
        group = found.lastindex or 0
        yield Literal(*found.span(group), TEXT, Term(found[group], Kind.TEXT))
    for found in _CONTAINED.finditer(question):
        yield Literal(*found.span(1), TEXT, Term(found[1], Kind.TEXT), doubtful=True)
    yield from _amounts(question)
    for found in _DECADE.finditer(question):
        first = int(found[1])
        yield Literal(*found.span(), TIME, Term(str(first), Kind.NUMBER), Term(str(first + 9), Kind.NUMBER))
    for start, end, key in find_dates(question):
        in_code = "-" in question[start - 1 : start] + question[end : end + 1]
        if not in_code and not key.startswith("0"):  # `in May 300 people`
            yield Literal(start, end, TIME, Term(key, Kind.DATE))


def _after(question: str, end: int) -> str:
    """What follows a number, or the range that it begins: `400 to 2000 g` is in grams at both ends."""
    return question[(rest.end() if (rest := _REST_OF_RANGE.match(question, end)) else end) :].lstrip()


def _amounts(question: str) -> Iterator[Literal]:
    for start, end, value, currency, alone in find_numbers(question):
        if alone and (unit := _UNIT.match(question, end)):
            said = question[start : unit.end()].lower()
            if said not in GROUP_WORDS:
                slot = TIME if said.isdigit() and int(value) in YEARS else NUMBER
                stated = read_unit(currency) if currency else leading_unit(_after(question, end))
                number = Term(number_key(value), Kind.NUMBER)
                yield Literal(
                    start, unit.end(), slot, number, None, said == "one", stated.symbol if stated else ""
                )
            if re.fullmatch(r"\d+ \d+", said):  # `the top 3 747 pilots`
                for part in re.compile(r"\d+").finditer(question, start, end):
                    yield Literal(*part.span(), NUMBER, Term(str(int(part[0])), Kind.NUMBER), doubtful=True)
