"""Values as formulas, and the operations on them that a server does exactly as `query.rows` does.

A number goes as a whole count of its last decimal place, in a float, so that 0.1 + 0.2 is 0.3 on any server.
A date goes as its text. Whatever else is asked raises `NotCompiledError`.
"""

import re
from decimal import Decimal
from typing import NamedTuple

from answerpath.core.plan import Comparison
from answerpath.core.terms import Kind, Term
from answerpath.language.units import Unit
from answerpath.store.query.rows.values import EXACT
from answerpath.store.remote.formulas import TRUE, Formula, call, every, negated
from answerpath.store.remote.pushdown.shapes import MOST_PLACES, PLAIN_DATE, Shape

_MOST_WORKED_PLACES = 12
_PARTS = {"year": (0, 4), "month": (5, 2), "day": (8, 2)}  # where each is in a date's text
_PADDING = "-00-00T00:00:00"
_FOLDED = {"ß": "ss", "ς": "σ"}  # where folding case goes beyond lowering it


class NotCompiledError(Exception):
    """A server would not give our result, so the facts are fetched. This never reaches a caller."""


class Operand(NamedTuple):
    """`formula` has a value only where `known` holds. A number with no `places` is a plain float."""

    formula: Formula | str | float
    kind: Kind
    known: Formula = TRUE
    places: int | None = 0
    largest: float = 0.0  # as it is held
    unit: Unit | None = None


def require(condition: object) -> None:
    if not condition:
        raise NotCompiledError


def of_variable(variable: Formula, shape: Shape, known: Formula, unit: Unit | None) -> Operand:
    kind, places = shape.kind, shape.places
    if kind is None or (kind is Kind.DATE and places is None):
        raise NotCompiledError
    if kind is not Kind.NUMBER:
        return Operand(call("string", variable) if kind else variable, kind, known)
    number = call("float", variable)
    number = call("round", call("*", number, 10.0**places)) if places else number
    return _checked(Operand(number, kind, known, places, shape.largest * 10 ** (places or 0), unit))


def of_term(term: Term, unit: Unit | None = None) -> Operand:
    if term.kind is not Kind.NUMBER:
        require(term.kind is not Kind.DATE or re.match(PLAIN_DATE, term.key))
        require(term.kind or not term.key.startswith("_:"))
        return Operand(term.key, term.kind)
    places = len(term.key.partition(".")[2])
    bound = places if places <= MOST_PLACES else None
    number = float(Decimal(term.key).scaleb(bound or 0))
    return _checked(Operand(number, term.kind, TRUE, bound, abs(number), unit))


def calculated(sign: str, left: Operand, right: Operand) -> Operand:
    require(left.kind is right.kind is Kind.NUMBER)
    known, unit = every([left.known, right.known]), left.unit or right.unit
    if left.places is None or right.places is None:
        raise NotCompiledError
    require(not (unit and unit.dimension == "share"))  # a percentage is a factor, and 1 is the whole
    if sign in "*/":  # two units make a third
        require(not (left.unit and right.unit))
        require(sign == "*" or not right.unit)
    if sign == "*":
        product, places = call("*", left.formula, right.formula), left.places + right.places
        require(places <= _MOST_WORKED_PLACES)
        return _checked(Operand(product, Kind.NUMBER, known, places, left.largest * right.largest, unit))
    left, right = _aligned(left, right)
    if sign == "/":
        zero = call("=", right.formula, 0.0)
        quotient = call("/", left.formula, call("if", zero, 1.0, right.formula))
        return Operand(quotient, Kind.NUMBER, every([known, negated(zero)]), None, left.largest, unit)
    total = call(sign, left.formula, right.formula)
    return _checked(Operand(total, Kind.NUMBER, known, left.places, left.largest + right.largest, unit))


def called(function: str, value: Operand) -> Operand:
    if value.kind is Kind.NUMBER and function == "absolute":
        return value._replace(formula=call(function, value.formula))
    if value.kind is Kind.NUMBER and function in ("floor", "ceiling"):
        return value._replace(formula=call(function, _as_float(value)), places=0)
    part = function.removeprefix("calendar_")
    require(value.kind is Kind.DATE and part in _PARTS)
    start, length = _PARTS[part]
    known = every([value.known, call(">=", call("length", value.formula), float(start + length))])
    padded = call("concatenate", value.formula, _PADDING)
    if part != function:
        return Operand(call("slice", padded, 0, start + length), Kind.DATE, known)
    return Operand(call("parse", call("slice", padded, start, length)), Kind.NUMBER, known, 0, 10.0**length)


def compared(left: Operand, operator: Comparison, right: Operand) -> Formula:
    known = every([left.known, right.known])
    if {left.kind, right.kind} == {Kind.NUMBER, Kind.DATE}:  # a whole number is a year
        require(left.places == right.places == 0)
        left, right = (called("year", side) if side.kind is Kind.DATE else side for side in (left, right))
    require(left.kind is right.kind)
    one, other = left.formula, right.formula
    if left.kind is Kind.NUMBER:
        left, right = _aligned(left, right)
        one, other = left.formula, right.formula
    elif left.kind is Kind.DATE:  # at the coarser precision
        one, other = call("cut to", one, other), call("cut to", other, one)
    else:  # servers have alphabets of their own
        require(operator in ("=", "!="))
    if left.kind is Kind.ENTITY and (isinstance(one, str) or isinstance(other, str)):
        variable, key = (other, one) if isinstance(one, str) else (one, other)
        require(isinstance(variable, Formula))
        return every([known, call("passes", variable, operator, (Term(str(key)),))])
    test = negated(call("=", one, other)) if operator == "!=" else call(operator, one, other)
    return every([known, test])


def matching(how: str, text: Formula | str | float, part: str) -> Formula:
    folded = call("lower", text)
    for letter, plain in _FOLDED.items():
        folded = call("replace", folded, letter, plain)
    return call(how, folded, part.casefold())


def score(value: Operand) -> Formula:
    """A number by which numbers, or dates, are in order."""
    if value.kind is Kind.DATE:
        digits = call("concatenate", value.formula, "0" * 10)
        for mark in "-T:":
            digits = call("replace", digits, mark, "")
        return call("parse", call("slice", digits, 0, 14))
    require(value.kind is Kind.NUMBER)
    return call("+", value.formula, 0.0)


def _aligned(left: Operand, right: Operand) -> tuple[Operand, Operand]:
    require(not (left.unit and right.unit) or left.unit == right.unit)
    if left.places is None or right.places is None:
        left, right = (side._replace(formula=_as_float(side), places=None) for side in (left, right))
        return left, right
    places = max(left.places, right.places)
    return _scaled(left, places), _scaled(right, places)


def _scaled(value: Operand, places: int) -> Operand:
    factor = 10.0 ** (places - (value.places or 0))
    formula = value.formula if factor == 1 else call("*", value.formula, factor)
    return _checked(value._replace(formula=formula, places=places, largest=value.largest * factor))


def _as_float(value: Operand) -> Formula | str | float:
    return call("/", value.formula, 10.0**value.places) if value.places else value.formula


def _checked(value: Operand) -> Operand:
    require(value.largest < EXACT)
    return value
