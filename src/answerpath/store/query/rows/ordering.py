"""Telling values apart, putting them in order, and comparing two columns."""

from decimal import Decimal

import numpy as np

from answerpath.core.plan import Comparison
from answerpath.core.terms import Kind
from answerpath.store.index.arrays import Flags, Floats, Ints, firsts
from answerpath.store.index.values import UNITS, YEAR
from answerpath.store.query.compare import OPERATORS
from answerpath.store.query.nodes import NodeTable
from answerpath.store.query.rows.calendars import Dates
from answerpath.store.query.rows.units import harmonised, in_units_of
from answerpath.store.query.rows.values import EXACT, MISSING, Cells, Values, aligned


def runs(*keys: Ints | Floats) -> tuple[Ints, Flags]:
    """The order by these keys, the first weighing most, and where each run of equals begins in it."""
    order = np.lexsort(keys[::-1]) if len(keys) > 1 else keys[0].argsort(kind="stable")
    return order, np.logical_or.reduce([firsts(key[order]) for key in keys])


def first_of_each(*keys: Ints) -> Ints:
    """The first position of each different combination of keys, in their own order."""
    order, begins = runs(*keys)
    return np.sort(order[begins])


def places_within(owners: Ints) -> Ints:
    """How many earlier positions have the same owner."""
    order = owners.argsort(kind="stable")
    places = np.empty(len(owners), np.intp)
    places[order] = np.arange(len(owners)) - owners[order].searchsorted(owners[order])
    return places


def encoded(cells: Cells) -> tuple[Ints, Values]:
    """A code for each row that is the same for equal values, and the value of each code."""
    cells = cells.compact()
    values = cells.values
    if values.distinct:
        return cells.entries(), values
    measured = np.where(np.isnan(values.magnitudes), 0.0, values.magnitudes)
    keys = [values.kinds, measured]
    keys += [key for key in (values.precisions, values.unit_codes) if key is not None]
    keys[2:] = [key * (values.kinds != MISSING) for key in keys[2:]]
    if values.has_names or values.largest >= EXACT:
        keys.append(_identities(values) * (values.is_named | (np.abs(measured) >= EXACT)))
    order, begins = runs(*keys)
    codes = np.empty(len(values), np.intp)
    codes[order] = begins.cumsum() - 1
    return cells.spread(codes), values.take(order[begins])


def _identities(values: Values) -> Ints:
    """The node, or for a term that is none a negative number."""
    identities = np.full(len(values), -1) if values.nodes is None else values.nodes.astype(np.int64)
    if values.terms is not None:
        numbers: dict[object, int] = {None: 0}
        unheld = np.flatnonzero(identities < 0)
        identities[unheld] = [-1 - numbers.setdefault(term, len(numbers)) for term in values.terms[unheld]]
    return identities


def sort_keys(
    cells: Cells, table: NodeTable, text: str, descending: bool = False, owners: Ints | None = None
) -> Floats:
    """Keys by which numbers and dates come first, then names, and last, as infinity, what is missing.

    Only the values of one owner need to have like units.
    """
    cells = cells.compact()
    if cells.values.unit_codes is not None:
        cells = Cells(harmonised(cells.dense(), text, owners), None, cells.size)
    values = cells.values
    keys = values.magnitudes
    if values.has_dates:  # among dates, a number is a year
        keys = np.where(values.kinds == Kind.NUMBER, keys * YEAR, keys)
    if values.has_names or (values.stated_kinds is not None and values.largest >= EXACT):
        keys = _ranks(values, keys, table, descending)
    elif descending:
        keys = -keys
    return cells.spread(np.fmin(keys, np.inf))


def _ranks(values: Values, magnitudes: Floats, table: NodeTable, descending: bool) -> Floats:
    keys, sign = np.full(len(values), np.nan), -1 if descending else 1
    measured, named = np.flatnonzero(~np.isnan(magnitudes)), np.flatnonzero(values.is_named)
    keys[measured] = np.unique(magnitudes[measured], return_inverse=True)[1]
    if len(long := np.flatnonzero(np.abs(values.numbers.magnitudes) >= EXACT)):  # the last digits break ties
        keys[long] += np.unique(_decimals(values, long, table), return_inverse=True)[1] / len(long)
    keys[measured] *= sign
    keys[named] = sign * _alphabetical(values.named(named, table)[1]) + 2 * len(values)
    return keys


def _decimals(values: Values, positions: Ints, table: NodeTable) -> Ints:
    return np.array([Decimal(name or 0) for name in values.named(positions, table)[1]], np.object_)


def _alphabetical(names: list[str | None]) -> Ints:
    ordered = sorted(set(names), key=lambda name: _collated(name or ""))
    ranks = {name: rank for rank, name in enumerate(ordered)}
    return np.array([ranks[name] for name in names], np.intp)


def _collated(name: str) -> tuple[bool, int, str, str]:
    """Keys that are whole numbers come first, by size, so that order 9 is before order 10."""
    if name.isascii() and name.isdecimal():
        return False, len(name.lstrip("0")), name.lstrip("0"), name
    return True, 0, name.casefold(), name


def compare(
    left: Cells, operator: Comparison, right: Cells, table: NodeTable, texts: tuple[str, str]
) -> Flags:
    left, right = left.compact(), right.compact()
    flags = _compare_measures(left, operator, right, table, texts)
    if left.values.has_names and right.values.has_names:
        flags = flags | _compare_names(left, operator, right, table)
    return flags


def _compare_measures(
    left: Cells, operator: Comparison, right: Cells, table: NodeTable, texts: tuple[str, str]
) -> Flags:
    sides = left.values, right.values
    dated = any(side.has_dates for side in sides)
    long = all(side.stated_kinds is not None and side.largest >= EXACT for side in sides)
    if not (dated or long):
        left, right = (side.with_values(side.values.numbers) for side in (left, right))
    first, second, codes = aligned(left, right)
    second = in_units_of(second, first, "compare", texts)
    flags = _holds(first.numbers.magnitudes, operator, second.numbers.magnitudes)
    if long:
        rows = np.flatnonzero((first.magnitudes == second.magnitudes) & (first.kinds == Kind.NUMBER))
        exact = [_decimals(side, rows % len(side), table) for side in (first, second)]
        flags[rows] = OPERATORS[operator](*exact)
    if dated:
        one, other = Dates(first, years=True), Dates(second, years=True)
        units = np.take(UNITS, np.minimum(one.precisions, other.precisions))
        both = one.known & other.known & ((first.kinds == Kind.DATE) | (second.kinds == Kind.DATE))
        flags |= both & OPERATORS[operator](one.magnitudes // units, other.magnitudes // units)
    return np.broadcast_to(flags, left.size) if codes is None or len(flags) == 1 else flags.take(codes)


def _holds(left: Floats, operator: Comparison, right: Floats) -> Flags:
    flags: Flags = (left < right) | (left > right) if operator == "!=" else OPERATORS[operator](left, right)
    return flags


def _compare_names(left: Cells, operator: Comparison, right: Cells, table: NodeTable) -> Flags:
    """Two entities are equal only if they are the same one. Anything else goes by its name."""
    both = left.values.joined(right.values)
    named, cut = np.flatnonzero(both.is_named), len(left.values)

    def test(keys: Ints) -> Flags:
        spread = np.full(len(both), np.nan)
        spread[named] = keys
        return _holds(left.spread(spread[:cut]), operator, right.spread(spread[cut:]))

    def by_name() -> Flags:
        terms, names = both.named(named, table)
        return test(
            _alphabetical([t.key if t and t.kind else name for t, name in zip(terms, names, strict=True)])
        )

    if operator not in ("=", "!="):
        return by_name()
    same = test(_identities(both)[named])
    if len(np.unique(both.kinds[named])) == 1:
        return same
    return np.where(left.spread(left.values.kinds) == right.spread(right.values.kinds), same, by_name())
