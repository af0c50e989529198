"""Stretches of time as people name them: `last month`, `Q1 2024`, `the 1990s`, `March`, `Mondays`."""

import calendar
import re
from datetime import date, timedelta
from typing import Literal, NamedTuple

from answerpath.language.dates import ENGLISH_MONTHS, read_date
from answerpath.language.names import fold
from answerpath.language.numbers import read_count

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

_MONTHS_IN = {"month": 1, "quarter": 3, "half": 6, "year": 12, "decade": 120}
_DAYS_IN = {"day": 1, "week": 7, "fortnight": 14}
_SPAN = "|".join(_MONTHS_IN | _DAYS_IN)
_STEPS = {"last": -1, "previous": -1, "prior": -1, "this": 0, "current": 0, "next": 1}
_DAYS = {"yesterday": -1, "today": 0, "now": 0, "tomorrow": 1}
_DAY_OF_MONTH = re.compile(r"\d\d?[a-z]{0,2} (?:of )?[a-z]+|[a-z]+\.? \d\d?[a-z]{0,2}", re.IGNORECASE)
_FILLER = re.compile(r"^(?:(?:in|on|during|over|within|for|of|the|(?:year|month)(?= (?!to )))\s+)+", re.I)


class Period(NamedTuple):
    """Whole days, both ends included. A `rolling` one is counted back from today."""

    first: date
    last: date
    rolling: bool = False

    def keys(self) -> tuple[str, str]:
        """Its ends, no more precisely than it takes: `2024` and `2024`, or `2024-01` and `2024-03`."""
        first, last = self.first.isoformat(), self.last.isoformat()
        if self.first.day != 1 or self.last.day != calendar.monthrange(self.last.year, self.last.month)[1]:
            return first, last
        cut = 4 if (self.first.month, self.last.month) == (1, 12) else 7
        return first[:cut], last[:cut]


class Season(NamedTuple):
    """What comes round again: the dates whose `part` is from `first` to `last`. Monday is 1."""

    part: Literal["quarter", "month", "weekday"]
    first: int
    last: int


def read_period(text: str, today: date) -> Period | Season | None:
    """None unless the whole text names one.

    A week starts on Monday, `last 30 days` includes today, and `1 March` is of this year.
    """
    text = _FILLER.sub("", text.strip())
    dated = read_date(text) or (read_date(f"{text} {today.year}") if _DAY_OF_MONTH.fullmatch(text) else None)
    if dated and len(keys := {key for key in dated[:2] if key}) == 1:
        return period_of(keys.pop())
    try:
        words = fold(text)
        return _relative(words, today) or _years(words, today) or _part_of_year(words, today)
    except (ValueError, OverflowError):  # before the year 1, after 9999, or a day that the month lacks
        return None


def period_of(key: str) -> Period:
    """The days of a date's key."""
    year, *rest = map(int, key[:10].split("-"))
    if len(rest) == 2:
        return Period(date(year, *rest), date(year, *rest))
    return _months(year * 12 + rest[0] - 1, 1) if rest else _months(year * 12, 12)


def read_season(words: str) -> Season | None:
    """A month, quarter, half-year or day of the week, with no year."""
    words = fold(words)
    for place, name in enumerate(ENGLISH_MONTHS, 1):
        if words in (name, name[:3], name[:4]):
            return Season("month", place, place)
    for place, name in enumerate(WEEKDAYS, 1):
        if words in (name, f"{name}s", name[:3], name[:4]):
            return Season("weekday", place, place)
    if words.removesuffix("s") in ("weekend", "weekday"):
        return Season("weekday", *((6, 7) if "end" in words else (1, 5)))
    if found := re.fullmatch(r"(q|h|quarter )(\d)|(\w+) (q|h)(?:uarter|alf)", words):
        halves = "h" in (found[1], found[4])
        if (place := read_count(found[2] or found[3]) or 0) in range(1, 3 if halves else 5):
            return Season("quarter", *((2 * place - 1, 2 * place) if halves else (place, place)))
    return None


def _months(start: int, count: int) -> Period:
    """`start` counts months from the year 0."""
    (year, month), (last_year, last_month) = divmod(start, 12), divmod(start + count - 1, 12)
    days = calendar.monthrange(last_year, last_month + 1)[1]
    return Period(date(year, month + 1, 1), date(last_year, last_month + 1, days))


def _moved(day: date, span: str, count: int) -> date:
    if span in _DAYS_IN:
        return day + timedelta(count * _DAYS_IN[span])
    month = _months(day.year * 12 + day.month - 1 + count * _MONTHS_IN[span], 1)
    return month.first.replace(day=min(day.day, month.last.day))


def _around(day: date, span: str) -> Period:
    """The calendar's week, month or year that a day is in."""
    if span in _DAYS_IN:
        first = day - timedelta(day.weekday() * (span != "day"))
        return Period(first, first + timedelta(_DAYS_IN[span] - 1))
    size = _MONTHS_IN[span]
    return _months((day.year * 12 + day.month - 1) // size * size, size)


def _relative(words: str, today: date) -> Period | None:
    if (plain := words.removesuffix("s")) in _DAYS:
        return _around(today + timedelta(_DAYS[plain]), "day")
    if found := re.fullmatch(rf"({'|'.join(_STEPS)}) ({_SPAN})s?", words):
        return _around(_moved(today, found[2], _STEPS[found[1]]), found[2])
    if found := re.fullmatch(
        rf"(?:this )?({_SPAN}) (?:to date|so far)|so far this ({_SPAN})|([ymq])td", words
    ):
        span = found[1] or found[2] or {"y": "year", "m": "month", "q": "quarter"}[found[3]]
        return Period(_around(today, span).first, today, True)
    if (found := re.fullmatch(rf"(.+) ({_SPAN})s? ago", words)) and (count := read_count(found[1])):
        day = _moved(today, found[2], -count)
        return _around(day, "year" if found[2] == "year" else "day")
    found = re.fullmatch(rf"(last|past|previous|recent|next|coming) (?:(.+) )?({_SPAN})s?", words)
    if found and (count := read_count(found[2] or "1")):
        if found[1] in ("next", "coming"):
            return Period(today, _moved(today, found[3], count))
        return Period(_moved(today, found[3], -count) + timedelta(1), today, True)
    return None


def _years(words: str, today: date) -> Period | None:
    if re.fullmatch(r"\d{4}", words):
        return period_of(words)
    if found := re.fullmatch(r"(\d\d)?(\d0)s", words):
        year = int(found[0][:-1]) if found[1] else today.year - (today.year - int(found[2])) % 100
        return _months(year * 12, 120)
    if (found := re.fullmatch(r"(.+) century", words)) and (count := read_count(found[1])):
        return _months((count - 1) * 1200, 1200)
    return None


def _part_of_year(words: str, today: date) -> Period | Season | None:
    if season := read_season(words):
        return season
    step, _, rest = words.partition(" ")
    if step in _STEPS and (season := read_season(rest)):
        if season.part == "weekday":
            monday = _around(today, "week").first
            days = [monday + timedelta(7 * week - 1) for week in (-1, 0, 1)]
            near = [Period(day + timedelta(season.first), day + timedelta(season.last)) for day in days]
        else:
            near = [_in_year(season, today.year + year) for year in (-1, 0, 1)]
        if _STEPS[step] < 0:
            return near[1] if near[1].last < today else near[0]
        return near[2] if _STEPS[step] and near[1].first <= today else near[1]
    year = rf"\d{{4}}|(?:{'|'.join(_STEPS)}) year"
    if found := re.fullmatch(rf"(.+?)(?: of| in)? ({year})|({year}) ?(.+)", words):
        season, said = read_season(found[1] or found[4]), found[2] or found[3]
        if season and season.part != "weekday":
            return _in_year(season, int(said) if said.isdigit() else today.year + _STEPS[said.split()[0]])
    return None


def _in_year(season: Season, year: int) -> Period:
    size = _MONTHS_IN[season.part]
    return _months(year * 12 + (season.first - 1) * size, (season.last - season.first + 1) * size)
