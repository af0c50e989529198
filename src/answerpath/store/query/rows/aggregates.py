"""One value for each group of cells."""

from dataclasses import replace
from decimal import Decimal, localcontext

import numpy as np

from answerpath.core.plan.kinds import KindError
from answerpath.core.terms import Kind, Term, number_key
from answerpath.store.index.arrays import Ints, starts_of
from answerpath.store.query.nodes import NodeTable
from answerpath.store.query.rows.ordering import sort_keys
from answerpath.store.query.rows.units import harmonised
from answerpath.store.query.rows.values import EXACT, Cells, Values

_SUM_DIGITS = 2100  # the exponent of a written number has at most three digits
_FLOAT_DIGITS = 15


def aggregated(function: str, cells: Cells, owners: Ints, count: int, table: NodeTable, text: str) -> Cells:
    """`owners` is each cell's group, of `count`. `text` names the cells in an error."""
    if function == "count":
        return Cells.of(
            Values(np.bincount(owners[cells.present()], minlength=count).astype(np.float64), places=0)
        )
    if function in ("minimum", "maximum"):
        keys = sort_keys(cells, table, text, function == "maximum", owners)
        least, chosen = np.full(count, np.inf), np.full(count, -1)
        np.minimum.at(least, owners, keys)
        rows = np.flatnonzero((keys == least.take(owners)) & (keys < np.inf))[::-1]
        chosen[owners[rows]] = rows
        return cells.pick(chosen)
    if cells.values.unit_codes is not None:
        cells = Cells(harmonised(cells.dense(), text, owners), None, cells.size)
    values = cells.values
    if values.has_names or values.has_dates:
        kinds = set(np.unique(cells.spread(values.kinds)).tolist()) & set(Kind)
        if function == "median" and Kind.DATE in kinds:
            return cells.pick(
                _middles(
                    sort_keys(cells, table, text), ~np.isnan(cells.spread(values.magnitudes)), owners, count
                )[0]
            )
        if kinds and Kind.NUMBER not in kinds:
            raise KindError(
                f"{function} needs numbers, but {text} holds {'dates' if Kind.DATE in kinds else 'text'}"
            )
    result = (
        _median(cells, owners, count)
        if function == "median"
        else _total(function, cells, owners, count, table)
    )
    if values.unit_codes is None:
        return Cells.of(replace(result, units=values.units))
    known, codes = ~np.isnan(values.numbers.magnitudes), np.zeros(count, np.intp)
    codes[owners[known]] = values.unit_codes[known]
    return Cells.of(replace(result, units=values.units, unit_codes=codes))


def _total(function: str, cells: Cells, owners: Ints, count: int, table: NodeTable) -> Values:
    values = cells.values
    exact = values.scale is not None and values.largest * 10**values.scale * cells.size < EXACT
    if not exact and values.stated_kinds is not None and (count == 1 or values.largest >= EXACT):
        return _in_decimals(function, cells, owners, count, table)
    weights, unit = cells.spread(values.whole), 10 ** (values.scale or 0)
    totals = np.array([weights.sum()]) if count == 1 else np.bincount(owners, weights, count)
    if function == "sum":
        return (
            Values(totals / unit, places=values.scale) if exact else Values(_to_float_digits(totals / unit))
        )
    counts = np.bincount(owners[cells.spread(~np.isnan(values.numbers.magnitudes))], minlength=count)
    averages = totals / np.where(counts > 0, counts * float(unit), np.nan)
    return Values(averages if exact else _to_float_digits(averages))


def _to_float_digits(numbers: Ints) -> Ints:
    """Without the digits that rounding in a long sum makes up."""
    return np.array([float(f"{number:.{_FLOAT_DIGITS}g}") for number in numbers.tolist()], np.float64)


def _in_decimals(function: str, cells: Cells, owners: Ints, count: int, table: NodeTable) -> Values:
    known = cells.spread(cells.values.kinds == Kind.NUMBER)
    pairs, times = np.unique_counts(owners[known] * len(cells.values) + cells.entries()[known])
    groups, entries = np.divmod(pairs, len(cells.values))
    totals, counts = [Decimal(0)] * count, np.bincount(owners[known], minlength=count).tolist()
    with localcontext(prec=_SUM_DIGITS):
        names = cells.values.named(entries, table)[1]
        for group, name, repeats in zip(groups.tolist(), names, times.tolist(), strict=True):
            totals[group] += Decimal(name or 0) * repeats
        if function == "sum":
            return Values.of_terms([Term(number_key(total), Kind.NUMBER) for total in totals])
        return Values(np.array([float(t / n) if n else np.nan for t, n in zip(totals, counts, strict=True)]))


def _middles(keys: Ints, known: Ints, owners: Ints, count: int) -> tuple[Ints, Ints]:
    """The rows of each group's two middle keys, which may be one, or -1."""
    rows = np.flatnonzero(known)
    rows = np.append(rows[np.lexsort((keys[rows], owners[rows]))], -1)
    sizes = np.bincount(owners[known], minlength=count)
    starts = starts_of(sizes)[:-1]
    low, high = (rows[np.where(sizes > 0, starts + place, -1)] for place in ((sizes - 1) // 2, sizes // 2))
    return low, high


def _median(cells: Cells, owners: Ints, count: int) -> Values:
    numbers, scale = cells.spread(cells.values.numbers.magnitudes), cells.values.scale
    low, high = (
        np.append(numbers, np.nan)[rows] for rows in _middles(numbers, ~np.isnan(numbers), owners, count)
    )
    return Values((low + high) / 2 if scale is None else ((low + high) / 2).round(scale + 1))
