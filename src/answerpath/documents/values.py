"""Dates and quantities as running text gives them, as numbers that can be compared."""

import re
from typing import NamedTuple

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?"
    r"|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\.?"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
DATE = re.compile(
    rf"\b(?:(?P<iso>\d{{4}}-\d\d-\d\d)|(?:(?P<day>{_DAY}) (?:of )?)?(?P<month>{_MONTH})"
    rf"(?: (?P<later>{_DAY})\b)?,? ?(?P<year>\d{{3,4}})"
    r"|(?<![\d,.$€£])(?P<alone>1\d{3}|20\d\d|(?<=\bAD )\d{1,4}|\d{1,4}(?= ?(?:BCE?|AD|CE)\b))"
    r"(?![,.]\d))(?:s|(?P<era> ?BCE?))?\b"
)
_LIFE = re.compile(r"\(([^()]*(?:\([^()]*\)[^()]*)*)\)")
_UNTIL = re.compile(r"[–—]|(?<!\d{4})(?<!-\d\d)-|-(?!\d\d\b)|\bdied\b|\bd\.|†| to ")

NUMBER_WORDS = {
    word: number
    for number, word in enumerate(
        """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
        sixteen seventeen eighteen nineteen twenty""".split()  # noqa: SIM905
    )
} | {"thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "dozen": 12, "duo": 2, "trio": 3, "quartet": 4}
_SCALES = {
    "hundred": 1e2,
    "thousand": 1e3,
    "k": 1e3,
    "million": 1e6,
    "billion": 1e9,
    "bn": 1e9,
    "trillion": 1e12,
}
_UNITS = {  # as patterns, each with its size in its dimension's base unit
    "mm|millimet(?:re|er)s?": (0.001, "length"),
    "cm|centimet(?:re|er)s?": (0.01, "length"),
    "m|met(?:re|er)s?": (1, "length"),
    "km|kilomet(?:re|er)s?": (1000, "length"),
    "inch(?:es)?": (0.0254, "length"),
    "ft|foot|feet": (0.3048, "length"),
    "mi|miles?": (1609.344, "length"),
    "km2|km²|square kilomet(?:re|er)s?": (1, "area"),
    "sq mi|square miles?": (2.58999, "area"),
    "ha|hectares?": (0.01, "area"),
    "acres?": (0.004047, "area"),
    "mg": (1e-6, "mass"),
    "g|grams?": (0.001, "mass"),
    "kg|kilo(?:gram)?s?": (1, "mass"),
    "t|tonnes?|tons?": (1000, "mass"),
    "lbs?|pounds?": (0.453592, "mass"),
    "ml": (0.001, "volume"),
    "l|lit(?:re|er)s?": (1, "volume"),
    "seconds?": (1 / 86400, "time"),
    "min|minutes?": (1 / 1440, "time"),
    "h|hours?": (1 / 24, "time"),
    "(?:working |business )?days?": (1, "time"),
    "weeks?": (7, "time"),
    "months?": (30.44, "time"),
    "years?": (365.25, "time"),
    **{f"{prefix}b": (1000**power, "data") for power, prefix in enumerate("kmgt", 1)},
}
_OTHER_UNIT = re.compile(r"(?:[A-Za-z]?[A-Z][A-Za-z]?|mph|kph|oz|psi|bar)\b")
_NUMBER = re.compile(
    rf"(?<![\w.])(?:([-−]?(?:\d{{1,3}}(?:,\d{{3}})+|\d+)(?:\.\d+)?)|({'|'.join(NUMBER_WORDS)})\b)"
    rf"(?: ?({'|'.join(_SCALES)})\b)?[ -]?",
    re.I,
)


class Quantity(NamedTuple):
    """An amount, in the base unit of its dimension if it has one."""

    amount: float
    dimension: str | None = None


def date_value(text: str) -> float | None:
    """The first date in a text as a year with a fraction. A bare year stands at its middle."""
    date = DATE.search(text)
    if date is None:
        return None
    if date["iso"]:
        year, month, day = map(int, date["iso"].split("-"))
    elif date["month"]:
        year, month = int(date["year"]), _MONTHS.index(date["month"][:3].lower()) + 1
        day = int((date["day"] or date["later"] or "15").rstrip("stndrh"))
    else:
        year, month, day = int(date["alone"]), 7, 1
    return (-year if date["era"] else year) + (month - 1) / 12 + (day - 1) / 372


def life_dates(text: str) -> tuple[re.Match[str] | None, re.Match[str] | None]:
    """The dates of birth and death that a biography gives in brackets after its subject's name."""
    for brackets in _LIFE.finditer(text, 0, 400):
        start, end = brackets.span(1)
        if first := DATE.search(text, start, end):
            if re.search(r"(?:\bdied|\bd\.|†|\? ?[–-])\W*(?:c\.|on|in)? ?$", text[start : first.start()]):
                return None, first
            until = _UNTIL.search(text, first.end(), end)
            death = DATE.search(text, until.end(), end) if until else None
            if death or first["month"] or re.search(r"\bborn\b|\bb\.", brackets[1]):
                return first, death
    return None, None


def quantity(text: str) -> Quantity | None:
    """The first amount in a text: "1.2 million", "three weeks", "5,895 m"."""
    number = _NUMBER.search(text)
    if number is None:
        return None
    digits, word, scale = number.groups()
    amount = float(digits.replace(",", "").replace("−", "-")) if digits else NUMBER_WORDS[word.casefold()]
    amount *= _SCALES[scale.casefold()] if scale else 1
    after = text[number.end() :]
    if currency := re.search(r"[$€£¥]$", text[: number.start()]):
        return Quantity(amount * (1e6 if re.match(r"m\b", after, re.I) else 1), currency[0])
    for unit, (size, dimension) in _UNITS.items():
        if re.match(rf"(?:{unit})(?![\w²/])", after, re.I):
            return Quantity(amount * size, dimension)
    other = _OTHER_UNIT.match(after)  # one that cannot be converted only compares with itself
    return Quantity(amount, other[0] if other else None)
