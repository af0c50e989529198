"""Conditions against a number, a date, or the two ends of a period."""

import operator
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any

from answerpath.core.plan import Between, Call, Column, Comparison, Constant, forms
from answerpath.core.terms import Kind, Term
from answerpath.language.dates import ENGLISH_MONTHS, find_dates, read_date
from answerpath.language.numbers import read_seconds
from answerpath.language.periods import WEEKDAYS, Period, Season, period_of, read_season
from answerpath.planner.tables.amounts import number, written
from answerpath.planner.tables.operands import Operand, Resolved

_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt, "<=": operator.le, "=": operator.eq, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
_CLOCK = re.compile(r"(?:[01]\d|2[0-3]):[0-5]\d")
_HOUR = 3600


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


def seconds_for(text: str, cells: Iterable[str]) -> Decimal | None:
    """The words as `seconds` reads the cells. `2:20` is hours and minutes if no cell is under an hour."""
    cells = [cell for cell in cells if read_seconds(cell) is not None]
    bound, (value, unit, _) = read_seconds(text), written(text) or (0, None, "")
    on_clock = all(_CLOCK.fullmatch(cell) for cell in cells)  # which is read as minutes and seconds
    if bound is None:
        is_time = unit and unit.dimension == "time" and not on_clock
        return Decimal(value) * unit.factor.numerator / unit.factor.denominator if unit and is_time else None
    if text[-1].isalpha():
        return bound / 60 if on_clock else bound
    in_hours = text.count(":") == 1 and all((read_seconds(cell) or 0) >= _HOUR for cell in cells)
    return bound * 60 if in_hours and not all(re.fullmatch(r"\d+:[\d.]+", cell) for cell in cells) else bound


def days_of_year(sign: Comparison, cells: Mapping[Term, str], period: Period) -> tuple[Term, ...] | None:
    """The cells that pass, if they are days with no year, in an order that does not run past December."""
    read = {term: _day_of_year(cell) for term, cell in cells.items()}
    days = {term: day for term, day in read.items() if day}
    months = {month for month, _ in days.values()}
    if 2 * len(days) <= len(cells) or (sign != "=" and {1, 12} <= months and len(months) < 12):
        return None
    first, last = ((day.month, day.day) for day in (period.first, period.last))
    bound = first if sign in ("<", ">=") else last
    return tuple(
        t for t, d in days.items() if (first <= d <= last if sign == "=" else _TESTS[sign](d, bound))
    )


def _day_of_year(cell: str) -> tuple[int, int] | None:
    found = None if re.search(r"\d{4}", cell) else next(iter(find_dates(f"{cell} 2000")), None)  # a leap year
    day = period_of(found[-1]).first if found and len(found[-1]) >= len("2000-01-01") else None
    return (day.month, day.day) if day else None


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
