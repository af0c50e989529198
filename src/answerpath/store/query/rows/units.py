"""Bringing numbers to one unit. Units of different dimensions, currencies among them, are refused."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from answerpath.core.plan.kinds import KindError, unlike_units
from answerpath.language.units import Unit, read_unit
from answerpath.store.index.arrays import Floats, Ints
from answerpath.store.query.rows.values import UNKNOWN, Values


def unit_named(text: str) -> Unit:
    """A unit that is not known converts to no other."""
    return read_unit(text) or Unit(text, text, Fraction(1))


def in_units_of(values: Values, model: Values, verb: str, texts: tuple[str, str]) -> Values:
    """`values` in the unit of the value that each pairs with in `model`. `texts` name the model and them.

    A number with no unit is taken to have the other's, unless the other side has several.
    """
    if values.unit_codes is None and model.unit_codes is None:
        own, wanted = values.unit, model.unit
        if own is None or wanted is None or own == wanted:
            return values
        return _converted(values, _times(values, _factor(own, wanted, verb, texts)), model)
    size = max(len(values), len(model))
    both = ~np.isnan(values.numbers.magnitudes) & ~np.isnan(model.numbers.magnitudes)
    pairs = np.broadcast_to(_codes(values) * len(model.units) + _codes(model), size)
    used = [divmod(pair, len(model.units)) for pair in np.unique(pairs[both]).tolist()]
    for side, other, place, text in ((values, model, 1, texts[0]), (model, values, 0, texts[1])):
        found = sorted({unit.symbol for pair in used if (unit := other.units[pair[place]])})
        if side.units == (None,) and len(found) > 1:
            raise KindError(f"{text} is in several units ({', '.join(found)}), so give the number one too")
    values = values.take(np.zeros(size, np.intp)) if len(values) < size else values
    magnitudes = values.magnitudes.copy()
    for ours, theirs in used:
        own, wanted = values.units[ours], model.units[theirs]
        if own and wanted and own != wanted:
            rows = both & (pairs == ours * len(model.units) + theirs)
            magnitudes[rows] = _times(values, _factor(own, wanted, verb, texts))[rows]
    return _converted(values, magnitudes, values if model.units == (None,) else model)


def harmonised(values: Values, text: str, owners: Ints | None = None) -> Values:
    """Each number in the commonest unit of its dimension.

    Those with the same owner must share a dimension, and with no `owners` all must.
    """
    if values.unit_codes is None:
        return values
    known = ~np.isnan(values.numbers.magnitudes)
    counts = np.bincount(values.unit_codes[known], minlength=len(values.units))
    usual: dict[str, int] = {}
    chosen = np.zeros(len(values.units), np.intp)
    for code in np.argsort(-counts, kind="stable").tolist():
        unit = values.units[code]
        chosen[code] = usual.setdefault(unit.dimension if unit else "", code)
    stated = {unit for unit, count in zip(values.units, counts, strict=True) if unit and count}
    if len(stated) == 1:  # bare numbers are taken to be in it too
        chosen[:] = values.units.index(stated.pop())
    codes = chosen[values.unit_codes]
    holders = np.zeros(known.sum(), np.intp) if owners is None else owners[known]
    last = np.zeros(holders.max(initial=0) + 1, np.intp)
    last[holders] = codes[known]
    if len(clash := np.flatnonzero(last[holders] != codes[known])):
        pair = sorted(
            _symbol(values.units[code]) for code in (codes[known][clash[0]], last[holders[clash[0]]])
        )
        raise KindError(
            f"{text} is partly in {pair[0]} and partly in {pair[1]}, and no fixed rate converts one to the "
            "other; filter or group by its @unit"
        )
    model = replace(values, unit_codes=codes)
    converted = in_units_of(values, model, "combine", (text, text))
    if len(used := np.unique(codes[known])) > 1:
        return converted
    return replace(converted, units=(values.units[used[0]] if len(used) else None,), unit_codes=None)


def _symbol(unit: Unit | None) -> str:
    return unit.symbol if unit else "no unit"


def _codes(values: Values) -> Ints:
    return np.zeros(1, np.intp) if values.unit_codes is None else values.unit_codes


def _factor(own: Unit, wanted: Unit, verb: str, texts: tuple[str, str]) -> Fraction:
    if own.dimension != wanted.dimension:
        raise unlike_units(verb, (texts[0], wanted.symbol), (texts[1], own.symbol))
    return own.factor / wanted.factor


def _times(values: Values, factor: Fraction) -> Floats:
    """By one division of whole numbers, so that 1.1 kg is exactly 1100 g."""
    scaled = values.whole * float(factor.numerator) / float(factor.denominator * 10 ** (values.scale or 0))
    return np.where(np.isnan(values.numbers.magnitudes), values.magnitudes, scaled)


def _converted(values: Values, magnitudes: Floats, model: Values) -> Values:
    changed = (magnitudes != values.magnitudes) & ~np.isnan(magnitudes)
    codes = None if model.unit_codes is None else np.broadcast_to(model.unit_codes, magnitudes.shape)
    return replace(
        values,
        magnitudes=magnitudes,
        nodes=None if values.nodes is None else np.where(changed, -1, values.nodes),
        terms=None if values.terms is None else np.where(changed, None, values.terms),  # type: ignore[call-overload]
        units=model.units,
        unit_codes=codes,
        places=UNKNOWN,
        distinct=False,
    )
