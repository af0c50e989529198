"""Dates as people write them."""

import re
from collections.abc import Callable, Iterator
from datetime import date
from functools import cache
from typing import NamedTuple

from answerpath.language.names import fold
from answerpath.language.numbers import ascii_digits

# English, German, French, Spanish, Italian, Portuguese and Dutch, folded.
_MONTH_NAMES = (
    "january januar janner janvier enero gennaio janeiro januari",
    "february februar fevrier febrero febbraio fevereiro februari",
    "march marz mrz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
_MONTHS = {
    spelling: str(month)
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for spelling in (name, name[:3], name[:4])
    if spelling != "jui"
}
ENGLISH_MONTHS = tuple(names.split()[0] for names in _MONTH_NAMES)
# In running text, these are months wherever they stand. The rest are words and names too (`came out 2019`,
# `Rio de Janeiro 2016`), and need a day before them or `de` after.
_PLAIN_MONTHS = {name[:cut] for name in ENGLISH_MONTHS for cut in (3, None)} | {"sept"}
_PLAIN_MONTHS |= set(" ".join(_MONTH_NAMES).split()) - {"janeiro", "mars", "marco", "mayo", "mai", "mei"}
_PLAIN_MONTHS -= {"julio", "augustus", "avril", "mrt"}
_CENTURY_PIVOT = 69  # as in POSIX: 68 is 2068, and 69 is 1969
_LONGEST = 60

_CLOCK = (
    r"(?:T|,? +(?:at )?)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?(?:([AaPp])\.?[Mm]\.?)?"
    r" ?(?:Z|UTC|GMT)?(?:[-+]\d\d(?::?\d\d)?)?"
)
_TIME = re.compile(rf"{_CLOCK}$")
_WEEKDAY = re.compile(r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +", re.IGNORECASE)
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年년] ?(\d{1,2}) ?[-/.月월] ?(\d{1,2})[日일.]?")
_YEAR_MONTH = re.compile(r"([12]\d{3})(?:[-/](\d\d)|年(\d{1,2})月)")
_YEAR_LAST = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d\d)")
_MONTH = r"(?P<month>[^\W\d_]{3,10})\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|er|\.)?"
_NAMED = (
    re.compile(rf"{_DAY}[-/ ]?(?:of |de )?{_MONTH},?[-/ ]?(?:de )?(?P<year>\d{{4}}|\d\d)"),
    re.compile(rf"{_MONTH}[-/ ]{_DAY}(?:, ?|[-/ ])(?P<year>\d{{4}}|\d\d)"),
    re.compile(rf"(?P<year>\d{{4}})[-/ ]{_MONTH}[-/ ]{_DAY}"),
    re.compile(rf"{_MONTH},?[- ](?:de )?(?P<year>\d{{4}})(?P<day>)"),
)


class Dated(NamedTuple):
    """A date's key if the day comes first, and if the month does; None where that cannot be."""

    dmy: str | None
    mdy: str | None
    short_year: bool = False


class DateSpan(NamedTuple):
    """A date at `text[start:end]`, with its key: `2021-03`, `2021-03-15` or `2021-03-15T20:30:00`."""

    start: int
    end: int
    key: str


def is_month(word: str) -> bool:
    return fold(word) in _MONTHS


def read_date(text: str) -> Dated | None:
    """None for anything but a date. A time is kept as written, to the second, without its zone."""
    if not 6 <= len(text) <= _LONGEST:
        return None
    text, time = ascii_digits(text), ""
    if clock := _TIME.search(text):
        hour, minute, second = int(clock[1]), int(clock[2]), int(clock[3] or 0)
        if clock[4]:
            hour = hour % 12 + (12 if clock[4] in "Pp" else 0)
        if hour > 23 or minute > 59 or second > 59:
            return None
        text, time = text[: clock.start()], f"T{hour:02}:{minute:02}:{second:02}"
    if weekday := _WEEKDAY.match(text):
        text = text[weekday.end() :]
    if found := _YEAR_LAST.fullmatch(text):
        first, _, other, year = found.groups()
        dmy, mdy = _key(year, other, first, time), _key(year, first, other, time)
        return Dated(dmy, mdy, len(year) == 2) if dmy or mdy else None
    if found := _YEAR_FIRST.fullmatch(text):
        year, month, day = found.groups()
    elif found := _YEAR_MONTH.fullmatch(text):
        year, month, day = found[1], found[2] or found[3], ""
    elif found := next(filter(None, (pattern.fullmatch(text) for pattern in _NAMED)), None):
        year, month, day = found["year"], _MONTHS.get(fold(found["month"]), "0"), found["day"]
    else:
        return None
    key = _key(year, month, day, time)
    return Dated(key, key, len(year) == 2) if key else None


def find_dates(text: str) -> list[DateSpan]:
    """The dates in running text, in order. As in a cell, `01/02/2024` is left unread."""
    text, written = ascii_digits(text), text
    if not re.search(r"\d\d", text):
        return []
    found = [match for match in _candidates(text) if _is_meant(match, written)]
    dates, reached = [], 0
    for match in sorted(found, key=lambda match: (match.start(), -match.end())):
        if match.start() >= reached:
            reached = match.start() + len(match[0].rstrip(" ."))
            said = text[match.start() : reached]
            dated = read_date(re.sub(r"(?<= )\d{3}$", r"0\g<0>", said))
            if dated and len(keys := {key for key in (dated.dmy, dated.mdy) if key}) == 1:
                dates.append(DateSpan(match.start(), reached, keys.pop().removesuffix("T00:00:00")))
    return dates


def rewrite_dates(text: str, write: Callable[[str], str] = str) -> str:
    """The text with each date as its key, or as what `write` makes of its key."""
    for start, end, key in reversed(find_dates(text)):
        text = text[:start] + write(key) + text[end:]
    return text


def _candidates(text: str) -> Iterator[re.Match[str]]:
    """They may overlap: in `28 and 29 June 2014`, `28 and 29` has the shape of a date too."""
    for pattern in _in_text():
        start = 0
        while match := pattern.search(text, start):
            yield match
            start = match.start() + 1


@cache
def _in_text() -> list[re.Pattern[str]]:
    """The patterns for a cell, between word boundaries. History also has years of three digits."""
    named = (
        one.pattern.replace(r"(?P<year>\d{4}", r"(?P<year>\d{4}|(?<= )\d{3}(?![.,]\d)") for one in _NAMED
    )
    bare = (rf"(?<!\d[-/.]){one.pattern}(?![-/.]\d)" for one in (_YEAR_MONTH, _YEAR_LAST))
    return [
        re.compile(rf"(?<![0-9A-Za-zÀ-ɏ])(?:{pattern})(?:{_CLOCK})?(?![0-9A-Za-zÀ-ɏ])")
        for pattern in (_YEAR_FIRST.pattern, *bare, *named)
    ]


def _is_meant(match: re.Match[str], written: str) -> bool:
    """What is a date in a cell of dates may be something else among words."""
    said, parts = written[match.start() : match.end()], match.groupdict()
    if not parts:  # a range of years, a version, a score, or a list of numbers
        return not re.fullmatch(
            r"\d{4}–\d\d\W*|(?!\d\d.\d\d.\d\d)\d\d?[-–.]\d+[-–.]\d\d\W*|.*\. .* \d\d\W*", said
        )
    month, year = fold(parts["month"]), parts["year"]
    if month not in _MONTHS or (len(year) == 3 and not parts["month"][0].isupper()):
        return False
    if len(year) == 2 and " " in written[match.start() : match.end("year")] and said != written:
        return False  # `on 5 May 12 people left`
    return month in _PLAIN_MONTHS or " de " in said or said == written or said[0].isdigit()


def _key(year: str, month: str, day: str, time: str) -> str | None:
    number = int(year)
    if len(year) == 2:
        number += 2000 if number < _CENTURY_PIVOT else 1900
    try:
        key = date(number, int(month), int(day or 1)).isoformat()
    except ValueError:
        return None
    return key + time if day else key[:7]
