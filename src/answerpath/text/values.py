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
    r"|(?<![\d,.$€£])(?P<alone>1\d{3}|20\d\d|\d{1,4}(?= ?(?:BCE?|AD|CE)\b))(?![,.]\d))"
    r"(?:s|(?P<era> ?BCE?))?\b"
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
_UNITS = {
    "length": {
        **{"mm|millimet(?:re|er)s?": 0.001, "cm|centimet(?:re|er)s?": 0.01, "m|met(?:re|er)s?": 1},
        **{
            "km|kilomet(?:re|er)s?": 1000,
            "inch(?:es)?": 0.0254,
            "ft|foot|feet": 0.3048,
            "mi|miles?": 1609.344,
        },
    },
    "area": {
        "km2|km²|square kilomet(?:re|er)s?": 1,
        "sq mi|square miles?": 2.58999,
        "ha|hectares?": 0.01,
        "acres?": 0.004047,
    },
    "mass": {"g|grams?": 0.001, "kg|kilo(?:gram)?s?": 1, "t|tonnes?|tons?": 1000, "lbs?|pounds?": 0.453592},
    "time": {
        **{
            "seconds?": 1 / 86400,
            "min|minutes?": 1 / 1440,
            "h|hours?": 1 / 24,
            "(?:working |business )?days?": 1,
        },
        **{"weeks?": 7, "months?": 30.44, "years?": 365.25},
    },
}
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
    if re.search(r"[$€£]$", text[: number.start()]):
        return Quantity(amount * (1e6 if re.match(r"m\b", text[number.end() :], re.I) else 1))
    for dimension, units in _UNITS.items():
        for unit, size in units.items():
            if re.match(rf"(?:{unit})(?![\w²])", text[number.end() :], re.I):
                return Quantity(amount * size, dimension)
    return Quantity(amount)
