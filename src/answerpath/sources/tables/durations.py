"""Lengths of time in cells, as amounts of one unit: `26:30` under Hours, `1:05:30`, `2 h 15 min`."""

import re
from decimal import Decimal

import pyarrow as pa

from answerpath.core.terms import number_key
from answerpath.sources.reading import Reading, shown
from answerpath.sources.vocabulary import words

_HOUR, _MINUTE = 3600, 60
_UNITS = {"h": _HOUR, "min": _MINUTE, "sec": 1}
_CLOCK = re.compile(r"(-?)(\d{1,9}):([0-5]\d)(?::([0-5]\d))?(?:[.,](\d{1,6}))?", re.ASCII)
_SPELT = re.compile(
    r"(-?)(?:(\d{1,9}) ?(?:h|hrs?|hours?))? ?(?:(\d{1,9}) ?(?:m|mins?|minutes?))? ?"
    r"(?:(\d{1,9}(?:\.\d{1,6})?) ?(?:s|secs?|seconds?))?",
    re.ASCII,
)
_HEADING = re.compile(
    r"\b(?:duration|elapsed|dauer|duree|duracion|durata|overtime|downtime|uptime|"
    r"time (?:spent|taken|worked|logged))\b"
)
_IN_HOURS = re.compile(r"\b(?:h|hh|hrs?|hours?|stunden|heures|horas)\b")
_IN_MINUTES = re.compile(r"\b(?:mins?|minutes|mm? ss)\b")
_TIME_OF_DAY = re.compile(r"\b(?:opening|closing|start|end|from|until|peak|rush|hour)\b")
_PROBE = 20


def spelt(seconds: Decimal) -> str:
    """A length of time as a cell that can be read in only one way."""
    whole, rest = divmod(abs(seconds), _MINUTE)
    hours, minutes = divmod(int(whole), 60)
    return f"{'-' * (seconds < 0)}{hours} h {minutes} min" + (f" {number_key(rest)} sec" if rest else "")


def seconds_in(cell: str, first: int | None) -> Decimal | None:
    """The cell's length of time. `first` is the seconds in the 1 of `1:30`; with None, no clock is read."""
    if first and (found := _CLOCK.fullmatch(cell)):
        sign, large, middle, small, fraction = found.groups()
        if small:
            total = Decimal(f"{small}.{fraction or 0}") + int(large) * _HOUR + int(middle) * _MINUTE
        else:
            unit = _MINUTE if fraction else first
            total = Decimal(f"{middle}.{fraction or 0}") * (unit // 60) + int(large) * unit
    elif (found := _SPELT.fullmatch(cell)) and sum(map(bool, found.groups()[1:])) > 1:
        sign, *parts = found.groups()
        total = sum(
            (Decimal(part or 0) * size for part, size in zip(parts, _UNITS.values(), strict=True)), Decimal(0)
        )
    else:
        return None
    return -total if sign else total


def as_measures(cells: pa.Array, heading: str, reading: Reading) -> pa.Array:
    """A column of durations as measures such as `9.5 h`, and any other as it is.

    A time on a clock is a duration only if the heading says so. The unit is the heading's, or else the
    largest that gives every value exactly.
    """
    probe = [cell for cell in cells[:_PROBE].to_pylist() if cell]
    if not any(seconds_in(cell, _HOUR) is not None for cell in probe):
        return cells
    name = words(heading)
    headed = "h" if _IN_HOURS.search(name) else "min" if _IN_MINUTES.search(name) else None
    lasts = bool(headed or _HEADING.search(name)) and not _TIME_OF_DAY.search(name)
    if not lasts and all(seconds_in(cell, None) is None for cell in probe):
        return cells
    encoded = cells.dictionary_encode()
    texts: list[str] = encoded.dictionary.to_pylist()
    first = _UNITS[headed] if headed else _HOUR
    clocks = [found for found in map(_CLOCK.fullmatch, texts) if found and not (found[4] or found[5])]
    if clocks and not headed:
        remedy = "end the heading with (h) or (min)"
        if any(found and found[4] for found in map(_CLOCK.fullmatch, texts)):
            first = _MINUTE  # as a stopwatch shows it: 59:10, then 1:02:30
        elif long := next((found[0] for found in clocks if int(found[2]) >= 60), None):
            reading.warn(
                f"in {shown(heading)}, {shown(long)} was read as hours and minutes; if not, {remedy}"
            )
        else:
            reading.warn(
                f"in {shown(heading)}, {shown(clocks[0][0])} can be hours and minutes or minutes and "
                f"seconds, and stays text; to make it a number, {remedy}"
            )
            return cells
    lengths = [seconds_in(text, first) for text in texts]
    known = [length for length in lengths if length is not None]
    unit = headed or next(
        (unit for unit, step in (("h", _HOUR // 4), ("min", _MINUTE)) if not any(n % step for n in known)),
        "sec",
    )
    written = [
        text if length is None else f"{number_key(Decimal(f'{length / _UNITS[unit]:.15g}'))} {unit}"
        for text, length in zip(texts, lengths, strict=True)
    ]
    return pa.array(written, pa.string()).take(encoded.indices)
