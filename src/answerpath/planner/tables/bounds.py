"""Conditions against a number, a date, or the two ends of a period."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from typing import Any

from answerpath.core.plan import Between, Call, Column, Comparison, Constant, forms
from answerpath.core.terms import Kind, Term
from answerpath.language.dates import ENGLISH_MONTHS, find_dates, read_date
from answerpath.language.periods import WEEKDAYS, Period, Season, period_of, read_season
from answerpath.planner.tables.amounts import number, written
from answerpath.planner.tables.operands import Operand, Resolved

_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt, "<=": operator.le, "=": operator.eq, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip


def against(sign: Comparison, operand: Operand, bound: Constant, said: str = "") -> Resolved:
    among = (operand, (bound.term,)) if sign == "=" and isinstance(operand.expression, Column) else None
    said = said or f"{bound.term.key} {bound.unit or operand.unit}".strip()
    condition = forms.compared(sign, operand.expression, bound)
    return Resolved(
        condition, 1, said, sign, among if bound.term.kind is Kind.NUMBER and not bound.unit else None
    )


def ranged(sign: Comparison, operand: Operand, first: Constant, last: Constant, said: str = "") -> Resolved:
    if sign != "=" or first == last:
        return against(sign, operand, first if sign in ("<", ">=") else last, said)
    return Resolved(
        Between(operand.expression, first, last), 1, said or f"from {first.term.key} to {last.term.key}"
    )


def during(sign: Comparison, operand: Operand, period: Period | Season) -> Resolved:
    if isinstance(period, Season):
        names = {"month": ENGLISH_MONTHS, "weekday": WEEKDAYS, "quarter": ("q1", "q2", "q3", "q4")}[
            period.part
        ]
        said = " to ".join(dict.fromkeys(names[place - 1].title() for place in period[1:]))
        said = f"{'on a' if period.part == 'weekday' else 'in'} {said}" if sign == "=" else said
        said += "" if period.part == "weekday" else " of any year"
        part = Operand(Call(period.part, (operand.expression,)), "number")
        return ranged(sign, part, number(period.first), number(period.last), said)
    first, last = period.keys()
    if period.rolling and sign in (">", ">="):  # nothing is meant to lie after `the last 30 days`
        sign = "="
    said = f"{'on' if period.first == period.last else 'in'} {first}" if (sign, first) == ("=", last) else ""
    return ranged(sign, operand, Constant(Term(first, Kind.DATE)), Constant(Term(last, Kind.DATE)), said)


def seconds(text: str) -> Decimal | None:
    """A length of time as a stopwatch shows it: `6:47`, `1:02.50`, `2:08:15`."""
    if not re.fullmatch(r"\d{1,3}(?::[0-5]\d){1,2}(?:\.\d+)?", text := text.strip()):
        return None
    return sum(
        (Decimal(part) * 60**place for place, part in enumerate(reversed(text.split(":")))), Decimal(0)
    )


def timed(sign: Comparison, cells: Mapping[Term, str], text: str) -> tuple[Term, ...] | None:
    """The cells that pass, if they are mostly such times and the words are one, or minutes or seconds."""
    times = {term: time for term, cell in cells.items() if (time := seconds(cell)) is not None}
    bound, (value, unit, _) = seconds(text), written(text) or (0, None, "")
    if bound is None and unit and unit.symbol in ("s", "min"):
        bound = Decimal(value) * unit.factor.numerator
    if bound is None or 2 * len(times) <= len(cells):
        return None
    return tuple(term for term, time in times.items() if _TESTS[sign](time, bound))


def readings(sign: Comparison, cell: str, period: Period | Season) -> Iterator[bool]:
    """Whether a cell passes, for each way to read it."""
    dated = read_date(cell) or read_date(cell.split(" ")[0])
    keys = [key for key in dated[:2] if key] if dated else [key for *_, key in find_dates(cell)[:1]]
    if isinstance(period, Period):
        days = [period_of(key).first for key in keys or re.findall(r"\b[12]\d{3}\b", cell)[:1]]
        places, first, last = (
            [day.toordinal() for day in days],
            period.first.toordinal(),
            period.last.toordinal(),
        )
    else:
        months = [period_of(key).first.month for key in keys]
        months = (
            months or [s.first for word in cell.split() if (s := read_season(word)) and s.part == "month"][:1]
        )
        weekdays = [period_of(key).first.isoweekday() for key in keys if len(key) >= 10]
        places = {"month": months, "quarter": [(m + 2) // 3 for m in months], "weekday": weekdays}[
            period.part
        ]
        first, last = period.first, period.last
    for place in places:
        yield (
            first <= place <= last
            if sign == "="
            else _TESTS[sign](place, first if sign in ("<", ">=") else last)
        )
