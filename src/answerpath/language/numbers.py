"""Numbers as people write them."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import NamedTuple

from answerpath.core.terms import number_key
from answerpath.language.names import fold
from answerpath.language.units import CURRENCY

_COUNTING = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety"
)
NUMBER_WORDS = dict(zip(_COUNTING.split(), [*range(20), *range(20, 100, 10)], strict=True))
GROUP_WORDS = {"dozen": 12, "duo": 2, "trio": 3, "quartet": 4}
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_OTHER_WORDS = {word: place for place, word in enumerate(_ORDINALS.split(), 1)}
_OTHER_WORDS |= {"no": 0, "none": 0, "a": 1, "an": 1, "single": 1, "once": 1, "twice": 2, "thrice": 3}
_OTHER_WORDS |= {
    "both": 2,
    "runner": 2,
    "couple": 2,
    "double": 2,
    "triple": 3,
    "hundred": 100,
    "thousand": 1000,
}
SCALES = {"k": 10**3, "thousand": 10**3, "m": 10**6, "mn": 10**6, "million": 10**6, "b": 10**9, "bn": 10**9}
SCALES |= {"billion": 10**9, "t": 10**12, "tn": 10**12, "trillion": 10**12}
_SPOKEN_SCALES = SCALES | {"dozen": 12, "hundred": 100, "mio": 10**6}  # in a cell, `2 dozen` stays text

_UNIT = rf"(?:{CURRENCY}|%)"
_NUMERAL = re.compile(
    rf"(?P<sign>[-+]?)(?P<before>{_UNIT})? ?(?P<late>-?)(?P<body>[0-9.,][0-9.,' ]*?)"
    rf"(?P<power>[eE][-+]?[0-9]{{1,3}})? ?(?P<after>{_UNIT})?(?P<last>-?)"
)
_PLAIN = str.maketrans("\u00a0\u202f\u2009’−–٫٬．，", "   '--.,.,")
_LONGEST = 60
_TIME = re.compile(r"(?P<digits>\d{1,3}(?::[0-5]\d){0,2}(?:\.\d+)?)(?![\d:])(?: ?(?P<half>[apAP])\.?[mM]\b)?")
_SCALED = re.compile(rf"(?P<amount>.*\d) ?(?P<scale>{'|'.join(SCALES)})", re.IGNORECASE)
_IN_TEXT = (  # compiled when first used
    rf"(?<![\w.])(?:(?P<sign>-?)(?:(?P<currency>{CURRENCY})(?:(?<=\w) )?(?P<late>-?))?"
    r"(?P<digits>(?:[1-9]\d{0,2}(?:[ ']\d{3}(?![\da-z]|-\d))+|\d+|\.\d+)(?:[.,]\d+)*(?:[eE][-+]?\d{1,3}\b)?)"
    rf"|(?i:(?P<word>{'|'.join(NUMBER_WORDS | GROUP_WORDS)}"
    r"|an?(?= (?:dozen|hundred|thousand|\w+illion)\b)))\b)"
    rf"(?: ?(?P<scale>(?i:{'|'.join(scale for scale in _SPOKEN_SCALES if scale not in 'mbt')})"
    r"|(?(currency)[mbtMBT]|(?!)))\b)?"
)


def _body(decimal: str, group: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}([{group} '])\d{{3}}(?:\1\d{{3}})*|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}"
    return re.compile(rf"(?:0|[1-9]\d*|{grouped})(?:[{decimal}]\d+)?|[{decimal}]\d+")


_WITH_POINT, _WITH_COMMA = _body(".", ","), _body(",", ".")


class Numeral(NamedTuple):
    """A number's key if its decimal mark is a point, and if it is a comma; None where that cannot be."""

    point: str | None
    comma: str | None
    unit: str = ""


class Amount(NamedTuple):
    """A number at `text[start:end]`. It is not `alone` if it is part of something else: `F-16`, `1.2.3`."""

    start: int
    end: int
    value: Decimal
    currency: str
    alone: bool


def ascii_digits(text: str) -> str:
    """The text with the digits of any script, and typographic spaces and signs, as ASCII."""
    if text.isascii():
        return text
    return re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), text.translate(_PLAIN))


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
    return Numeral(point, comma, found["after"] or found["before"] or "")


def _scaled(amount: str, scale: str) -> Numeral | None:
    """`2.5 million`, or `$3B`. With no currency, one letter may be a unit or part of a code."""
    numeral = read_numeral(amount)
    if numeral is None or (len(scale) == 1 and not numeral.unit):
        return None
    point, comma = (key and number_key(Decimal(key) * SCALES[scale]) for key in numeral[:2])
    return Numeral(point, comma, numeral.unit)


def find_numbers(text: str) -> Iterator[Amount]:
    """The numbers in running text, in digits or words. `1,234` has a point for its decimal mark.

    Brackets and a dash after the digits are punctuation here, not an accountant's minus.
    """
    text = ascii_digits(re.sub(r"(?<=\S)–", "~", text))  # in `1180–1227` the dash is no minus
    for found in re.finditer(_IN_TEXT, text):
        (start, end), digits, scale = found.span(), found["digits"], found["scale"]
        if not digits:
            value = Decimal((NUMBER_WORDS | GROUP_WORDS).get(fold(found["word"]), 1))
        elif numeral := read_numeral(digits):
            value = Decimal(numeral.point or numeral.comma or 0)
        else:  # `007`, `1.2.3`, `4,1999`: as much as can be read
            head = re.findall(r"\d*\.?\d+", digits[:_LONGEST])[0]
            value = Decimal(head)
            end, scale = (end, scale) if head == digits else (found.start("digits") + len(head), None)
        if found["sign"] or found["late"]:
            value = -value
        elif digits:
            start = found.start("digits")
        joined = digits and (
            text[start - 1 : start] in ("-", ",") or re.match(r"[.,]\d", text[end : end + 2])
        )
        value *= _SPOKEN_SCALES.get(fold(scale), 1) if scale else 1
        yield Amount(start, end, value, found["currency"] or "", not joined)


def read_amount(text: str) -> Amount | None:
    """The one number in a few words that are known to hold one: `top five`, `twenty-one`, `2nd`, `twice`."""
    if re.fullmatch(r"-?\d+(?:\.\d+)?[eE][+-]?\d{1,2}", text):
        return Amount(0, len(text), Decimal(text), "", True)
    text = re.sub(r"(?i)(?<=[a-z]{2}ty)-(?=[a-z])", " ", text)
    text = re.sub(r"(?i)(?<=teen)th\b|(?<=ty )(?:" + _ORDINALS.replace(" ", "|") + r")\b", _counting, text)
    if not (found := list(find_numbers(text.replace("tieth", "ty   ")))):
        words = [word for word in re.finditer(r"\w+", text) if word[0].lower() in (*_OTHER_WORDS, "half")]
        word = next(
            (word for word in words if word[0].lower() not in ("a", "an")), words[0] if words else None
        )
        return word and Amount(*word.span(), Decimal(_OTHER_WORDS.get(word[0].lower(), "0.5")), "", True)
    first, *others = found
    for later in others:  # `two hundred and fifty`
        spoken = text[later.start].isalpha() and text[first.end : later.start].strip() in ("", "and")
        if not spoken or first.value % 10:
            return None
        scale = _SPOKEN_SCALES.get(fold(text[later.start : later.end]).split()[-1], 1)
        value = later.value + first.value * (scale if first.value < scale else 1)
        first = first._replace(end=later.end, value=value)
    if scaled := re.match(r" (thousand|million|billion)\b", text[first.end :], re.IGNORECASE):
        first = first._replace(end=first.end + scaled.end(), value=first.value * SCALES[scaled[1].lower()])
    return first


def _counting(ordinal: re.Match[str]) -> str:
    """An ordinal, or its ending, as the counting word, in no less room."""
    place = _OTHER_WORDS.get(ordinal[0].lower())
    return (_COUNTING.split()[place] if place else "").ljust(len(ordinal[0]))


def read_count(text: str) -> int | None:
    """The same, if it is a whole number that is not negative."""
    amount = read_amount(text)
    return int(amount.value) if amount and amount.value >= 0 and amount.value == int(amount.value) else None


def read_seconds(text: str) -> Decimal | None:
    """The time that a text starts with: `6:47.5` and `2:08:15` on a stopwatch, `7:30 pm` since midnight."""
    if not (found := _TIME.match(text.strip())):
        return None
    parts = [Decimal(part) for part in found["digits"].split(":")]
    if half := found["half"]:
        parts = [parts[0] % 12 + 12 * (half.lower() == "p"), *parts[1:], Decimal(0), Decimal(0)][:3]
    elif len(parts) == 1:
        return None
    return sum((part * 60**place for place, part in enumerate(reversed(parts))), Decimal(0))


def rewrite_numbers(text: str, write: Callable[[Decimal], str] = number_key) -> str:
    """The text with each number in digits in one spelling. Codes (`007`, `20kg`) and words stay."""
    for start, end, value, _, alone in reversed(list(find_numbers(text))):
        said = text[start:end]
        if alone and re.match(r"(?!0\d).*\d", said) and not text[end : end + 1].isalnum():
            text = text[:start] + write(value) + text[end:]
    return text
