"""Parts of dates, the time between two, and moving one. A time with a zone counts as its time in UTC."""

import numpy as np

from answerpath.core.plan.kinds import KindError
from answerpath.core.terms import Kind, Term
from answerpath.store.index.arrays import Flags, Floats, Ints
from answerpath.store.index.values import UNITS, YEAR
from answerpath.store.query.rows.units import unit_named
from answerpath.store.query.rows.values import Values

_YEARS, _MONTHS, _DAYS, _HOURS, _MINUTES, _SECONDS = range(6)  # precisions
_DAY = 86_400
_LATEST = 1e6  # years from 0
_THURSDAY = 3  # 1970-01-01, counting from Monday


class Dates:
    """The parts of some values. With `years`, a whole number counts as a year."""

    def __init__(self, values: Values, years: bool = False) -> None:
        is_date = values.kinds == Kind.DATE
        magnitudes = np.where(is_date, values.magnitudes, np.nan)
        if years:
            numbers = values.numbers.magnitudes
            magnitudes = np.where(numbers == np.floor(numbers), numbers * YEAR, magnitudes)
        self.known: Flags = np.abs(magnitudes) < _LATEST * YEAR
        self.magnitudes: Floats = np.where(self.known, magnitudes, 0.0)
        self.precisions: Ints = np.where(is_date, 0 if values.precisions is None else values.precisions, 0)

    def part(self, precision: int) -> Ints:
        whole: Ints = (self.magnitudes // UNITS[precision]).astype(np.int64)
        return whole % 100 if precision else whole

    def months(self) -> Ints:
        """Since January 1970."""
        return np.asarray((self.part(_YEARS) - 1970) * 12 + np.maximum(self.part(_MONTHS), 1) - 1)

    def days(self) -> Ints:
        """Since its first day."""
        return np.asarray(_first_days(self.months()) + np.maximum(self.part(_DAYS), 1) - 1)

    def seconds(self) -> Floats:
        """Since midnight."""
        return np.asarray(self.part(_HOURS) * 3600.0 + self.part(_MINUTES) * 60 + self.magnitudes % 100)

    def where_known(self, numbers: Ints | Floats, precision: int) -> Floats:
        return np.where(self.known & (self.precisions >= precision), numbers, np.nan)


def part_of(values: Values, part: str) -> Values:
    dates = Dates(values, years=part == "year")
    precise = {"year": _YEARS, "month": _MONTHS, "day": _DAYS, "hour": _HOURS, "minute": _MINUTES}
    if part in precise:
        return Values(dates.where_known(dates.part(precise[part]), precise[part]), places=0)
    quarters, weekdays = (dates.part(_MONTHS) + 2) // 3, (dates.days() + _THURSDAY) % 7
    monday = dates.days() - weekdays
    match part:
        case "quarter":
            return Values(dates.where_known(quarters, _MONTHS), places=0)
        case "weekday":
            return Values(dates.where_known(weekdays + 1, _DAYS), places=0)
        case "week":  # ISO 8601: a week belongs to the year of its Thursday
            thursday = (monday + _THURSDAY).astype("M8[D]")
            weeks = (thursday - thursday.astype("M8[Y]")).astype(np.int64) // 7 + 1
            return Values(dates.where_known(weeks, _DAYS), places=0)
        case "calendar_week":
            return Values.of_dates(dates.where_known(_magnitudes(monday), _DAYS), _DAYS)
        case "calendar_quarter":
            keys, codes = np.unique(
                dates.where_known(dates.part(_YEARS) * 10 + quarters, _MONTHS), return_inverse=True
            )
            names = [None if np.isnan(k) else Term(f"{k // 10:.0f}-Q{k % 10:.0f}", Kind.TEXT) for k in keys]
            return Values.of_terms(names).take(codes)
    precision = precise[part.removeprefix("calendar_")]
    cut = dates.magnitudes // UNITS[precision] * UNITS[precision]
    return Values.of_dates(dates.where_known(cut, precision), precision)


def whole_periods(start: Values, end: Values, months: int) -> Values:
    """How many whole periods of some months lie between two dates, as an age is counted."""
    first, last = Dates(start, months == 12), Dates(end, months == 12)
    precisions = np.minimum(first.precisions, last.precisions)
    passed = last.months() - first.months()
    passed = np.where(precisions == _YEARS, (last.part(_YEARS) - first.part(_YEARS)) * 12, passed)
    short = np.sign(last.part(_DAYS) - first.part(_DAYS)) * (precisions >= _DAYS)
    passed = passed + np.where(short * np.sign(passed) < 0, short, 0)
    known = first.known & last.known & ((precisions >= _MONTHS) | (months == 12))
    return Values(np.where(known, np.trunc(passed / months), np.nan), places=0)


def difference(left: Values, right: Values) -> Values:
    """In days, or in months or years where one date is known only to those."""
    end, start = Dates(left, years=True), Dates(right, years=True)
    precisions = np.minimum(end.precisions, start.precisions)
    seconds = (end.days() - start.days()) * _DAY + (end.seconds() - start.seconds()) * (precisions > _DAYS)
    spans = [end.part(_YEARS) - start.part(_YEARS), end.months() - start.months(), seconds / _DAY]
    codes, known = np.minimum(precisions, _DAYS), end.known & start.known
    magnitudes = np.where(known, np.choose(codes, spans), np.nan)
    units = tuple(map(unit_named, ("years", "months", "days")))
    if len(used := np.unique(codes[known])) > 1:
        return Values(magnitudes, units=units, unit_codes=codes)
    return Values(magnitudes, units=(units[used[0] if len(used) else _DAYS],))


def moved(values: Values, by: Values, sign: int, text: str) -> Values:
    """Months and years are the calendar's, and stop at a month's last day. A bare number is days."""
    dates, unit, amounts = Dates(values), by.unit or unit_named("days"), by.numbers.magnitudes * sign
    if unit.dimension != "time":
        raise KindError(f"a date moves by a time, such as 30 days, but {text} is in {unit.symbol}")
    known = dates.known & (np.abs(amounts * float(unit.factor)) < _LATEST * 365 * _DAY)
    amounts = np.where(known, amounts, 0)
    if unit.symbol in ("mo", "yr"):
        steps = np.rint(amounts * (12 if unit.symbol == "yr" else 1)).astype(np.int64)
        months, precisions = dates.months() + steps, dates.precisions
        days = np.minimum(_first_days(months) + np.maximum(dates.part(_DAYS), 1), _first_days(months + 1)) - 1
        seconds = dates.seconds()
        known &= (precisions >= _MONTHS) | (steps % 12 == 0)
    else:
        steps = np.rint(amounts * float(unit.factor))
        extra, seconds = np.divmod(dates.seconds() + steps, _DAY)
        days, known = dates.days() + extra.astype(np.int64), known & (dates.precisions >= _DAYS)
        precisions = np.where(steps % _DAY == 0, dates.precisions, _SECONDS)
    magnitudes = _magnitudes(days) + seconds // 3600 * 1e4 + seconds % 3600 // 60 * 100 + seconds % 60
    units = np.take(UNITS, precisions)
    return Values.of_dates(np.where(known, magnitudes // units * units, np.nan), precisions)


def _first_days(months: Ints) -> Ints:
    return months.astype("M8[M]").astype("M8[D]").astype(np.int64)


def _magnitudes(days: Ints) -> Floats:
    months = days.astype("M8[D]").astype("M8[M]").astype(np.int64)
    day = days - _first_days(months) + 1
    magnitudes: Floats = (
        (months // 12 + 1970) * YEAR + (months % 12 + 1) * UNITS[_MONTHS] + day * UNITS[_DAYS]
    )
    return magnitudes
