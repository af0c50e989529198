"""Numbers as people write them."""

import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple

from answerpath.core.terms import number_key

_UNIT = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪฿%]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|zł|kr\.?)"
_NUMERAL = re.compile(
    rf"(?P<sign>[-+]?)(?P<before>{_UNIT})? ?(?P<late>-?)(?P<body>[0-9.,][0-9.,' ]*?)"
    rf"(?P<power>[eE][-+]?[0-9]{{1,3}})? ?(?P<after>{_UNIT})?(?P<last>-?)"
)
_PLAIN = str.maketrans("\u00a0\u202f\u2009’−–٫٬．，", "   '--.,.,")
_LONGEST = 60
_POWERS = {"k": 3, "thousand": 3, "m": 6, "mn": 6, "million": 6, "b": 9, "bn": 9, "billion": 9}
_POWERS |= {"t": 12, "tn": 12, "trillion": 12}
_SCALED = re.compile(rf"(?P<amount>.*\d) ?(?P<scale>{'|'.join(_POWERS)})", re.IGNORECASE)


def _body(decimal: str, group: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}([{group} '])\d{{3}}(?:\1\d{{3}})*|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}"
    return re.compile(rf"(?:0|[1-9]\d*|{grouped})(?:[{decimal}]\d+)?|[{decimal}]\d+")


_WITH_POINT, _WITH_COMMA = _body(".", ","), _body(",", ".")


class Numeral(NamedTuple):
    """A number's key if its decimal mark is a point, and if it is a comma; None where that cannot be."""

    point: str | None
    comma: str | None
    unit: str = ""


def ascii_digits(text: str) -> str:
    """The text with the digits of any script, and typographic spaces and signs, as ASCII."""
    if text.isascii():
        return text
    return "".join(str(unicodedata.decimal(c, c)) for c in text.translate(_PLAIN))


def read_numeral(text: str) -> Numeral | None:
    """None for anything but a number. Codes (`007`, `12E3`) and telephone numbers are not numbers."""
    if len(text) > _LONGEST:
        return None
    text = ascii_digits(text)
    if text[-1:].isalpha() and (scaled := _SCALED.fullmatch(text)):
        return _scaled(scaled["amount"], scaled["scale"].lower())
    bracketed = text.startswith("(") and text.endswith(")")  # an accountant's minus
    found = _NUMERAL.fullmatch(text[1:-1] if bracketed else text)
    if found is None:
        return None
    body, power = found["body"], found["power"] or ""
    if body.isdigit() and (power[1:].isdigit() or (found["last"] and len(body) == 4)):
        return None  # a code, or an open range of years
    if found["sign"] == "+" and len(body) > 7 and body.replace(" ", "").isdigit():
        return None
    sign = "-" if bracketed or "-" in found["sign"] + found["late"] + found["last"] else ""
    point = comma = None
    if _WITH_POINT.fullmatch(body):
        point = number_key(sign + re.sub("[, ']", "", body) + power)
    if _WITH_COMMA.fullmatch(body):
        comma = number_key(sign + re.sub("[. ']", "", body).replace(",", ".") + power)
    if point is None and comma is None:
        return None
    return Numeral(point, comma, found["before"] or found["after"] or "")


def _scaled(amount: str, scale: str) -> Numeral | None:
    """`2.5 million`, or `$3B`. With no currency, one letter may be a unit or part of a code."""
    numeral = read_numeral(amount)
    if numeral is None or (len(scale) == 1 and not numeral.unit):
        return None
    point, comma = (key and number_key(Decimal(key).scaleb(_POWERS[scale])) for key in numeral[:2])
    return Numeral(point, comma, numeral.unit)
