"""Headings and units as people read them. `page/wording.js` does the same for the page."""

import re

from answerpath.core.answer import Answer

_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")  # not within pH or kWh


def with_unit(value: str, unit: str | None) -> str:
    return value if not (unit and value) else value + unit if unit == "%" else f"{value} {unit}"


def headings(answer: Answer) -> list[str]:
    """`unit_price` as `unit price`. The last gets the answers' unit, unless it ends with that."""
    words = list(map(_in_words, answer.columns))
    if words and answer.unit and not _ends_with(words[-1], answer.unit):
        words[-1] += f" ({answer.unit})"
    return words


def _ends_with(heading: str, unit: str) -> bool:
    """A symbol of three letters may stand for the word that it begins: `min` for `minutes`."""
    last, unit = re.split(r"[\s(\[]", heading.lower().rstrip(")]"))[-1], unit.lower()
    return last == unit or (len(unit) >= 3 and last.startswith(unit))


def _in_words(name: str) -> str:
    if " " in name:
        return name
    if "_" in name:
        return name.replace("_", " ").strip() or name
    first, *rest = _HUMP.split(name)
    return " ".join([first, *(word if word.isupper() else word.lower() for word in rest)])
