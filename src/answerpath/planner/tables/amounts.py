"""A number in a question as a constant, in the unit and on the scale of what it is compared with."""

import re
from collections.abc import Iterable
from decimal import Decimal

from answerpath.core.plan import Constant
from answerpath.core.terms import Kind, Term, number_key
from answerpath.language.names import fold
from answerpath.language.numbers import SCALES, read_amount
from answerpath.language.units import CURRENCY, Unit, leading_unit, read_unit
from answerpath.planner.tables.operands import Operand, Unresolved

_ORDINAL = re.compile(r"(?:st|nd|rd|th)\b", re.IGNORECASE)


def number(value: int | Decimal, unit: str = "") -> Constant:
    return Constant(Term(number_key(value), Kind.NUMBER), unit)


def written(text: str) -> tuple[Decimal, Unit | None, str] | None:
    """A number, its unit, and the words after it."""
    if (amount := read_amount(text)) is None:
        return None
    rest = re.sub(r"^(?:an? |-)", "", text[amount.end :].strip())
    unit = None if _ORDINAL.match(rest) else read_unit(amount.currency or rest) or leading_unit(rest)
    return amount.value, unit, rest


def amount_for(operand: Operand, text: str, cells: Iterable[str] = ()) -> Constant | None:
    """None if the words hold no one number. `cells` are some of the operand's values, as they are shown."""
    if (found := written(text)) is None:
        return None
    value, unit, rest = found
    own, heading = read_unit(operand.unit), fold(operand.heading).split()
    if rest.lower() in SCALES and not (own and unit and own.dimension == unit.dimension):  # `2.5m`
        value, unit = value * SCALES[rest.lower()], None
    scale = next(
        (SCALES[word] for w in heading if len(word := w.removesuffix("s")) > 2 and word in SCALES), 1
    )
    if scale > 1 and re.search(r"[\d\s](?:[kmb]|bn|thousand|\w+illion)\b", text, re.IGNORECASE):
        value /= scale  # the column is `budget in billions`
    if (
        unit is None
        or unit == own
        or rest == operand.unit
        or (own and (own.symbol, unit.symbol) == ("£", "lb"))
    ):
        return number(value)
    if own and own.dimension == unit.dimension:
        return number(value, rest if read_unit(rest) else unit.symbol)
    if operand.unit:
        reason = f"“{text}” cannot be compared with {operand.heading}, which is in {operand.unit}."
        raise Unresolved(text, operand.heading, reason=reason)
    return number(_without_unit(operand, text, value, unit, list(cells)))


def _without_unit(operand: Operand, text: str, value: Decimal, unit: Unit, cells: list[str]) -> Decimal:
    """Where no unit is declared, the heading or the cells may still tell it."""
    if unit.dimension == "share":
        sizes = [abs(found[0]) for cell in cells if (found := written(cell))]
        return value / 100 if sizes and max(sizes) <= 1 and any(size % 1 for size in sizes) else value
    if re.fullmatch(CURRENCY, unit.symbol):
        return value
    heading = fold(operand.heading).split()
    told = {read_unit("years" if word == "age" else word) for word in heading if len(word) > 2}
    told |= {found[1] for cell in cells if (found := written(cell))}
    alike = [other for other in told if other and other.dimension == unit.dimension]
    if len(alike) != 1:
        reason = f"The unit of {operand.heading} is not known, so it cannot be compared with “{text}”."
        raise Unresolved(text, operand.heading, reason=reason)
    ratio = unit.factor / alike[0].factor
    return value * ratio.numerator / ratio.denominator
