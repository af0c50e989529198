"""A number in a question as a constant, in the unit and on the scale of what it is compared with."""

import re
from collections.abc import Iterable
from decimal import Decimal

from answerpath.core.plan import Arithmetic, Call, Constant, Convert
from answerpath.core.plan.expressions import Sign
from answerpath.core.terms import Kind, Term, number_key
from answerpath.language.names import fold
from answerpath.language.numbers import SCALES, read_amount
from answerpath.language.units import CURRENCY, Unit, leading_unit, read_unit
from answerpath.planner.tables.operands import Operand, Unresolved, units_told

_Steps = tuple[tuple[Sign, int], ...]
_TEMPERATURES: dict[tuple[str, str], _Steps] = {
    ("celsius", "fahrenheit"): (("*", 9), ("/", 5), ("+", 32)),
    ("fahrenheit", "celsius"): (("-", 32), ("*", 5), ("/", 9)),
}
_PHYSICAL = ("length", "area", "volume", "mass", "speed")  # not energy: people say calories for kcal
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
    measured = {one.dimension for one in ([own] if own else units_told(operand.heading))}
    is_unit = unit and (unit.dimension in measured or value >= SCALES["thousand"])
    if rest.lower() in SCALES and not is_unit:  # `2.5m`
        value, unit = value * SCALES[rest.lower()], None
    is_foreign = unit is None and re.fullmatch("[a-z]+s", rest) and rest[:-1] not in fold(operand.heading)
    if is_foreign and not measured.isdisjoint(_PHYSICAL):  # `15 gallons` is not 15 litres
        raise Unresolved(text, operand.heading, reason=f"“{rest}” is no known unit of {operand.heading}.")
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


def converted(operand: Operand, text: str) -> Operand:
    """In the unit that the words name."""
    unit, expression = read_unit(text.removeprefix("in ")), operand.expression
    known = [own] if (own := read_unit(operand.unit)) else units_told(operand.heading)
    steps = next(filter(None, (unit and _conversion(one, unit) for one in known)), None)
    if unit and operand.unit and (steps is None or (own and own.dimension == unit.dimension)):
        return Operand(Convert(expression, unit.symbol), "number", unit.symbol)
    if not steps:
        raise Unresolved(
            text, operand.heading, reason=f"There is no known way to put {operand.heading} in “{text}”."
        )
    expression = Call("number", (expression,)) if operand.unit else expression
    for sign, amount in steps:
        expression = expression if amount == 1 else Arithmetic(sign, expression, number(amount))
    return Operand(expression, "number", part=text)


def _conversion(old: Unit, new: Unit) -> _Steps | None:
    ratio = old.factor / new.factor
    if old.dimension == new.dimension:
        return ("*", ratio.numerator), ("/", ratio.denominator)
    return _TEMPERATURES.get((old.dimension, new.dimension))


def _without_unit(operand: Operand, text: str, value: Decimal, unit: Unit, cells: list[str]) -> Decimal:
    """Where no unit is declared, the heading or the cells may still tell it."""
    if unit.dimension == "share":
        sizes = [abs(found[0]) for cell in cells if (found := written(cell))]
        return value / 100 if sizes and max(sizes) <= 1 and any(size % 1 for size in sizes) else value
    if re.fullmatch(CURRENCY, unit.symbol):
        return value
    told = {*units_told(operand.heading), *(found[1] for cell in cells if (found := written(cell)))}
    alike = [other for other in told if other and other.dimension == unit.dimension]
    if len(alike) != 1:
        reason = f"The unit of {operand.heading} is not known, so it cannot be compared with “{text}”."
        raise Unresolved(text, operand.heading, reason=reason)
    ratio = unit.factor / alike[0].factor
    return value * ratio.numerator / ratio.denominator
