"""`Compare` as an expression, in either query language. Its meaning is that of `query.compare`."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from math import isfinite
from typing import Protocol

from answerpath.core.plan import Comparison
from answerpath.core.terms import Kind, Term
from answerpath.store.index.values import date_key, measure

_DATE = re.compile(r"(-?\d+)([-T:\d]*)")


class Value(Protocol):
    """Expressions about the value under test. A date is its `year` and the `rest`, such as `-12-15`."""

    either: str
    both: str
    unequal: str
    negation: str
    never: str
    number: str
    year: str

    def if_number(self, test: str, whole: bool = False) -> str: ...

    def if_date(self, test: str) -> str: ...

    def rest(self, operator: str, bound: str) -> str:
        """Compare the rest of the date with that of a bound, as far as both go."""

    def literal(self, number: Decimal) -> str: ...

    def same(self, term: Term) -> str: ...


def comparison(value: Value, operator: Comparison, bounds: Sequence[Term]) -> str:
    tests = [test for bound in _deciding(operator, bounds) for test in _tests(value, operator, bound)]
    while len(tests) > 1:  # balanced, because servers parse by recursion
        tests = [f"({value.either.join(tests[at : at + 8])})" for at in range(0, len(tests), 8)]
    return tests[0] if tests else value.never


def _deciding(operator: Comparison, bounds: Sequence[Term]) -> list[Term]:
    """But for `=`, a value that passes some bound passes the least or the greatest of its sort."""
    if operator == "=":
        return list(bounds)
    sorts: dict[tuple[Kind, int], list[Term]] = {}
    for bound in bounds:
        precision = "." in bound.key if bound.kind == Kind.NUMBER else measure(bound.key, bound.kind)[1]
        sorts.setdefault((bound.kind, precision), []).append(bound)
    ends = (pick(some, key=_magnitude) for some in sorts.values() for pick in (min, max))
    return list(dict.fromkeys(ends))


def _magnitude(term: Term) -> Decimal | float | str:
    if term.kind == Kind.NUMBER:
        return Decimal(term.key)
    return measure(term.key, term.kind)[0] if term.kind == Kind.DATE else term.key


def _tests(value: Value, operator: Comparison, bound: Term) -> Iterator[str]:
    sign = value.unequal if operator == "!=" else operator
    if bound.kind == Kind.NUMBER:
        number = value.literal(Decimal(bound.key))
        yield value.if_number(f"{value.number} {sign} {number}")
        if "." not in bound.key:
            yield value.if_date(f"{value.year} {sign} {number}")
    elif bound.kind == Kind.DATE:
        magnitude, precision = measure(bound.key, bound.kind)
        if isfinite(magnitude) and (parts := _DATE.match(date_key(magnitude, precision))):  # in UTC
            year, rest = int(parts[1]), value.rest(sign, parts[2])
            yield value.if_number(f"{value.number} {sign} {year}", whole=True)
            within = f"({value.year} = {year}{value.both}{rest})"
            beyond = f"{value.year} {sign.rstrip('=') if operator != '!=' else sign} {year}{value.either}"
            yield value.if_date(within if operator == "=" else f"({beyond}{within})")
    elif operator in ("=", "!="):
        yield f"({value.negation * (operator == '!=')}({value.same(bound)}))"
