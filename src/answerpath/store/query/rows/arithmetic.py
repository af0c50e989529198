"""Arithmetic and functions on columns. Decimals stay exact while a float can hold all their digits."""

from dataclasses import replace

import numpy as np

from answerpath.core.plan import Arithmetic, Call, Convert
from answerpath.core.plan.kinds import KindError
from answerpath.language.numbers import find_numbers, read_seconds
from answerpath.store.index.arrays import Floats
from answerpath.store.query.nodes import NodeTable
from answerpath.store.query.rows import calendars
from answerpath.store.query.rows.units import harmonised, in_units_of, unit_named
from answerpath.store.query.rows.values import UNKNOWN, Cells, Values, aligned

_MOST_PLACES = 12
_ROUNDING = {"floor": np.floor, "ceiling": np.ceil, "absolute": np.abs}


def calculated(expression: Arithmetic, left: Cells, right: Cells) -> Cells:
    sign, texts = expression.sign, (expression.left.text(), expression.right.text())
    if sign in "+-" and (left.values.has_dates or right.values.has_dates):
        first, second, codes = aligned(left, right)
        if first.has_dates or second.has_dates:
            return Cells(_with_dates(sign, first, second, texts), codes, left.size)
    first, second, codes = aligned(*(side.with_values(side.values.numbers) for side in (left, right)))
    with np.errstate(all="ignore"):
        values = (
            _added(sign, first, second, texts) if sign in "+-" else _multiplied(sign, first, second, texts)
        )
    return Cells(values, codes, left.size)


def _with_dates(sign: str, left: Values, right: Values, texts: tuple[str, str]) -> Values:
    if sign == "-" and right.has_dates:
        return calendars.difference(left, right)
    (dates, _), (by, text) = sorted(
        zip((left, right), texts, strict=True), key=lambda side: not side[0].has_dates
    )
    return calendars.moved(dates, harmonised(by, text), 1 if sign == "+" else -1, text)


def _added(sign: str, left: Values, right: Values, texts: tuple[str, str]) -> Values:
    if _is_plainly(left, 1) and _is_share(right):  # `1 - discount`
        left = Values(np.array([100.0]), units=right.units)
    right = in_units_of(right, left, "add" if sign == "+" else "subtract", texts)
    places = None if left.scale is None or right.scale is None else max(left.scale, right.scale)
    total = left.magnitudes + right.magnitudes if sign == "+" else left.magnitudes - right.magnitudes
    return _numbers(total, places, right if left.units == (None,) else left)


def _multiplied(sign: str, left: Values, right: Values, texts: tuple[str, str]) -> Values:
    """A bare factor keeps the other's unit, and a percentage is such a factor. Two units make none."""
    if sign == "/" and _is_share(left) and _is_plainly(right, 100):
        return _as_factor(left)
    # Twice a percentage is one, and so is a total of them divided by their number.
    scaled = right.units == (None,) and (right.is_written or sign == "/") and not left.is_written
    doubled = sign == "*" and left.units == (None,) and left.is_written and not right.is_written
    left, right = left if scaled else _as_factor(left), right if doubled else _as_factor(right)
    model: Values | None = left if right.units == (None,) else right if left.units == (None,) else None
    if model is None or (sign == "/" and model is right):
        left, right, model = harmonised(left, texts[0]), harmonised(right, texts[1]), None
        if sign == "/" and left.unit and right.unit and left.unit.dimension == right.unit.dimension:
            right = in_units_of(right, left, "divide", texts)
    scales = None if left.scale is None or right.scale is None else (left.scale, right.scale)
    if sign == "*":
        return _numbers(left.magnitudes * right.magnitudes, scales and sum(scales), model)
    above, below = left.magnitudes, right.magnitudes
    if scales and max(scales):  # 0.3 / 0.1 is 3
        above, below = np.rint(above * 10 ** max(scales)), np.rint(below * 10 ** max(scales))
    return _numbers(np.where(below == 0, np.nan, above / below), UNKNOWN, model)


def _is_share(values: Values) -> bool:
    return values.unit is not None and values.unit.dimension == "share"


def _is_plainly(values: Values, number: int) -> bool:
    """Whether the plan has this number here, with no unit."""
    return values.is_written and values.units == (None,) and bool((values.magnitudes == number).all())


def _as_factor(values: Values) -> Values:
    """20 % is 0.2. Any other number stays as it is."""
    if not _is_share(values):
        return values
    return Values(values.magnitudes / 100, places=None if values.scale is None else values.scale + 2)


def _numbers(magnitudes: Floats, places: int | None, model: Values | None) -> Values:
    if places is not None and places > _MOST_PLACES:
        places = None
    if places is not None and places > 0:
        magnitudes.round(places, out=magnitudes)
    if places is None:
        magnitudes[np.isinf(magnitudes)] = np.nan
    if model is None:
        return Values(magnitudes, places=places)
    codes = None if model.unit_codes is None else np.broadcast_to(model.unit_codes, magnitudes.shape)
    return Values(magnitudes, units=model.units, unit_codes=codes, places=places)


def converted(expression: Convert, cells: Cells) -> Cells:
    values = cells.dense() if cells.values.unit_codes is not None else cells.values
    if values.units == (None,) and not np.isnan(values.numbers.magnitudes).all():
        raise KindError(
            f"{expression.value.text()} has no known unit, so it cannot be put in {expression.unit}"
        )
    model = Values(np.ones(1), units=(unit_named(expression.unit),))
    result = in_units_of(
        values.numbers, model, "convert between", ("the unit asked for", expression.value.text())
    )
    return Cells(result, cells.codes if values is cells.values else None, cells.size)


def called(call: Call, arguments: list[Cells], size: int, table: NodeTable) -> Cells:
    """Any function but `position`, which is of the member itself."""
    name = call.function
    if name == "today":
        return arguments[0]  # from `as_of_today`
    if name == "either":
        first, second = (argument.compact() for argument in arguments)
        codes = np.where(first.present(), first.entries(), second.entries() + len(first.values))
        return Cells(first.values.joined(second.values), codes, size)
    if len(arguments) == 2:
        left, right, entries = aligned(*arguments)
        if name == "round":
            return Cells(_rounded(left.numbers, np.rint(right.numbers.magnitudes)), entries, size)
        return Cells(
            calendars.whole_periods(left, right, 12 if name == "years_between" else 1), entries, size
        )
    cells = arguments[0].compact()
    return cells.with_values(_of_one(name, cells.values, table))


def _of_one(name: str, values: Values, table: NodeTable) -> Values:
    if name == "round":
        return _rounded(values.numbers, np.zeros(1))
    if name in _ROUNDING:
        return replace(values.numbers, magnitudes=_ROUNDING[name](values.numbers.magnitudes), distinct=False)
    if name not in ("length", "number", "seconds"):
        return calendars.part_of(values, name)
    _, names = values.named(np.arange(len(values)), table)
    if name == "length":
        return Values(np.array([np.nan if text is None else len(text) for text in names], np.float64))
    if name == "seconds":
        times = (read_seconds(text) if text else None for text in names)
        return Values(np.array([np.nan if time is None else float(time) for time in times], np.float64))
    # `T4` is a shared fourth place.
    found = (
        next(find_numbers(text.removeprefix("T") if text[1:].isdigit() else text), None) if text else None
        for text in names
    )
    magnitudes = np.array([float(one.value) if one else np.nan for one in found], np.float64)
    return Values(np.where(values.is_named, magnitudes, values.numbers.magnitudes))


def _rounded(values: Values, places: Floats) -> Values:
    """Halves go away from zero, as on paper: 2.5 is 3, and 1.005 to two places is 1.01."""
    with np.errstate(all="ignore"):
        up, down = 10.0 ** places.clip(0, 15), 10.0 ** (-places).clip(0, 300)
        scaled = np.abs(values.magnitudes) * up / down
        rounded = np.floor(np.where(scaled < 1e9, scaled.round(6), scaled) + 0.5) * down / up
    return _numbers(np.copysign(rounded, values.magnitudes), UNKNOWN, values)
