"""How terms are kept: the bytes that identify them, and the magnitudes that order numbers and dates.

A date's magnitude reads as the digits YYYYMMDDhhmmss, with zeros for what is unknown. Dividing by a unit and
rounding down gives the date at that precision.
"""

import math
import re
from contextlib import suppress
from datetime import UTC, datetime

from answerpath.core.terms import Kind, Term

YEAR = 1e10
UNITS = (YEAR, 1e8, 1e6, 1e4, 1e2, 2.0**-6)  # by precision; seconds keep as much of a fraction as a float can
VALUE_MARK = b"\xff"  # in no UTF-8 text, so no entity's id starts with it
_DATE = re.compile(
    r"([-+]?\d+)(?:-(\d\d)(?:-(\d\d)(?:[T ](\d\d)(?::(\d\d)(?::(\d\d(?:\.\d+)?))?)?)?)?)?(Z|[-+]\d\d:?\d\d)?"
)


def term_bytes(term: Term) -> bytes:
    key = term.key.encode(errors="surrogatepass")
    return VALUE_MARK + bytes([term.kind]) + key if term.kind else key


def date_key(magnitude: float, precision: int) -> str:
    """The date that has this magnitude, to this precision."""
    year, *parts = (int(magnitude // unit) for unit in (*UNITS[:-1], 1)[: precision + 1])
    rest = "".join(f"{mark}{part % 100:02d}" for mark, part in zip("--T::", parts, strict=False))
    return f"{'-' * (year < 0)}{abs(year):04d}{rest}"


def measure(key: str, kind: int) -> tuple[float, int]:
    """A number's or date's magnitude, else NaN; and a date's precision, as a position in `UNITS`."""
    if kind == Kind.NUMBER:
        with suppress(ValueError):
            return float(key), 0
    elif kind == Kind.DATE and (match := _DATE.fullmatch(key)):
        parts = [float(part) for part in match.groups()[:6] if part is not None]
        if match[7] and len(parts) > 3:
            with suppress(ValueError, OverflowError):
                moment = datetime.fromisoformat(key).astimezone(UTC)
                parts[:5] = moment.timetuple()[: min(5, len(parts))]
        return sum(part * YEAR / 100**place for place, part in enumerate(parts)), len(parts) - 1
    return math.nan, 0
