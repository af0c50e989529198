"""Dates as people write them."""

import re
from datetime import date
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
_CENTURY_PIVOT = 69  # as in POSIX: 68 is 2068, and 69 is 1969
_LONGEST = 60

_TIME = re.compile(
    r"(?:T|,? +(?:at )?)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?(?:([AaPp])\.?[Mm]\.?)?"
    r" ?(?:Z|UTC|GMT)?(?:[-+]\d\d(?::?\d\d)?)?$"
)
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


def _key(year: str, month: str, day: str, time: str) -> str | None:
    number = int(year)
    if len(year) == 2:
        number += 2000 if number < _CENTURY_PIVOT else 1900
    try:
        key = date(number, int(month), int(day or 1)).isoformat()
    except ValueError:
        return None
    return key + time if day else key[:7]
