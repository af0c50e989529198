"""Columns of values. Each is kept as its different values and a code for each row, as far as it can be.

Functions and tests then cost as much as there are different values, whatever the number of rows.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from answerpath.core.terms import Kind, Term, number_key
from answerpath.language.units import Unit
from answerpath.runtime.budget import check_memory
from answerpath.store.index.arrays import Flags, Floats, Ints
from answerpath.store.index.values import date_key, measure
from answerpath.store.query.nodes import NodeTable

MISSING = -1
"""The kind of a value that is not there."""
EXACT = 2.0**53
"""Below this, a float holds every whole number."""
UNKNOWN = -1
"""A scale that has not been worked out."""
_MOST_PLACES = 8
_NAME_BYTES = 200  # a term and its text
_FILLS = {"magnitudes": np.nan, "stated_kinds": MISSING, "precisions": 0, "nodes": -1, "terms": None}
_YES_NO = {"true": "yes", "false": "no"}


@dataclass(frozen=True, eq=False)
class Values:
    """Each value is a node, a term that the graph may lack, or just a magnitude as `values.measure` gives it.

    With no `stated_kinds`, they are numbers, and NaN is missing. `unit_codes` says which of `units` each has,
    if there are several. `places` is the most decimal places that a number has, or None for no bound.
    """

    magnitudes: Floats
    stated_kinds: Ints | None = None
    precisions: Ints | None = None
    nodes: Ints | None = None
    terms: NDArray[np.object_] | None = None
    units: tuple[Unit | None, ...] = (None,)
    unit_codes: Ints | None = None
    places: int | None = UNKNOWN
    distinct: bool = False  # whether no two are equal
    is_written: bool = False  # whether this is a constant of the plan

    @classmethod
    def of_nodes(cls, table: NodeTable, nodes: Ints) -> Values:
        """Those of a set, and last a missing one."""
        magnitudes, kinds, precisions = (
            np.append(table.column(nodes, name), np.array(fill, dtype))
            for name, fill, dtype in (
                ("magnitudes", np.nan, np.float64),
                ("kinds", MISSING, np.int8),
                ("precisions", 0, np.int8),
            )
        )
        return cls(magnitudes, kinds, precisions, np.append(nodes, np.int32(-1)), distinct=True)

    @classmethod
    def of_terms(cls, terms: Sequence[Term | None], table: NodeTable | None = None) -> Values:
        """With a `table`, those that no float tells apart are known as its nodes, if it holds them."""
        measures = np.array([measure(t.key, t.kind) if t else (np.nan, 0) for t in terms]).reshape(-1, 2)
        found = (
            table.find(term) if table and term and not abs(magnitude) < EXACT else None
            for term, magnitude in zip(terms, measures[:, 0].tolist(), strict=True)
        )
        return cls(
            measures[:, 0],
            np.array([term.kind if term else MISSING for term in terms], np.int8),
            measures[:, 1].astype(np.int8),
            np.array([-1 if node is None else node for node in found], np.int32),
            np.fromiter(terms, np.object_, len(terms)),
        )

    @classmethod
    def of_dates(cls, magnitudes: Floats, precisions: Ints | int) -> Values:
        kinds = np.where(np.isnan(magnitudes), MISSING, Kind.DATE).astype(np.int8)
        return cls(magnitudes, kinds, np.broadcast_to(precisions, magnitudes.shape).astype(np.int8))

    def __len__(self) -> int:
        return len(self.magnitudes)

    @cached_property
    def kinds(self) -> Ints:
        if self.stated_kinds is not None:
            return self.stated_kinds
        return np.where(np.isnan(self.magnitudes), np.int8(MISSING), np.int8(Kind.NUMBER))

    @cached_property
    def is_named(self) -> Flags:
        """Which are there, and neither numbers nor dates."""
        flags: Flags = (self.kinds != MISSING) & np.isnan(self.magnitudes)
        return flags

    @cached_property
    def has_names(self) -> bool:
        return self.stated_kinds is not None and bool(self.is_named.any())

    @cached_property
    def has_dates(self) -> bool:
        return self.stated_kinds is not None and bool((self.stated_kinds == Kind.DATE).any())

    @cached_property
    def largest(self) -> float:
        """The size of the largest number."""
        numbers = self.magnitudes if self.stated_kinds is None else self.magnitudes[self.kinds == Kind.NUMBER]
        return float(max(np.fmax.reduce(numbers, initial=0.0), -np.fmin.reduce(numbers, initial=0.0)))

    @cached_property
    def numbers(self) -> Values:
        """With all but the numbers missing, and nothing kept that arithmetic does not need."""
        if self.stated_kinds is None:
            return self
        magnitudes = np.where(
            (self.kinds == Kind.NUMBER) & np.isfinite(self.magnitudes), self.magnitudes, np.nan
        )
        return replace(self, **dict.fromkeys(_FILLS) | {"magnitudes": magnitudes}, distinct=False)  # type: ignore[arg-type]

    @cached_property
    def scale(self) -> int | None:
        """`places`, worked out if need be. Numbers with a scale are added and multiplied exactly."""
        if self.places != UNKNOWN:
            return self.places
        if self.numbers is not self:
            return self.numbers.scale
        left = self.magnitudes[~np.isnan(self.magnitudes)]
        for places in range(_MOST_PLACES + 1):
            if self.largest * 10**places >= EXACT:
                break
            if not len(left := left[left.round(places) != left]):
                return places
        return None

    @cached_property
    def whole(self) -> Floats:
        """Each number in units of its last place, with 0 for the rest."""
        magnitudes = self.numbers.magnitudes
        scaled = np.rint(magnitudes * 10**self.scale) if self.scale else magnitudes.copy()
        scaled[np.isnan(scaled)] = 0
        return scaled

    @property
    def unit(self) -> Unit | None:
        """The one unit of all, if they have one."""
        return self.units[0] if self.unit_codes is None else None

    def take(self, positions: Ints) -> Values:
        arrays = {name: getattr(self, name) for name in (*_FILLS, "unit_codes")}
        taken = {name: array.take(positions) for name, array in arrays.items() if array is not None}
        larger = len(positions) > len(self)
        return replace(self, **taken, places=self.scale if larger else self.places, distinct=False)

    def joined(self, other: Values) -> Values:
        def column(values: Values, name: str) -> NDArray[Any]:
            array = values.kinds if name == "stated_kinds" else getattr(values, name)
            return np.full(len(values), _FILLS[name]) if array is None else array

        stated = [n for n in _FILLS if getattr(self, n) is not None or getattr(other, n) is not None]
        joined = {name: np.concatenate([column(self, name), column(other, name)]) for name in stated}
        stated_units = {self.units, other.units} - {(None,)}
        if len(stated_units) < 2 and self.unit_codes is None and other.unit_codes is None:
            return Values(**joined, units=next(iter(stated_units), (None,)))  # type: ignore[arg-type]
        codes = [
            np.zeros(len(side), np.intp) + (0 if side.unit_codes is None else side.unit_codes) + first
            for side, first in ((self, 0), (other, len(self.units)))
        ]
        return Values(**joined, units=self.units + other.units, unit_codes=np.concatenate(codes))  # type: ignore[arg-type]

    def named(self, positions: Ints, table: NodeTable) -> tuple[list[Term | None], list[str | None]]:
        """The term at each position, and the name to show."""
        check_memory(len(positions) * _NAME_BYTES)
        terms, names = np.full(len(positions), None), np.full(len(positions), None)
        nodes = np.full(len(positions), -1) if self.nodes is None else self.nodes[positions]
        if len(held := np.flatnonzero(nodes >= 0)):
            some = nodes[held].astype(np.int32)
            terms[held], names[held] = np.fromiter(table.terms(some), np.object_), table.names(some)
        for place in np.flatnonzero((nodes < 0) & (self.kinds[positions] != MISSING)).tolist():
            term = terms[place] = self._unheld(positions[place])
            names[place] = _YES_NO[term.key] if term.kind is Kind.BOOLEAN else term.key
        return terms.tolist(), names.tolist()

    def _unheld(self, position: int) -> Term:
        term: Term | None = None if self.terms is None else self.terms[position]
        if term:
            return term
        magnitude = float(self.magnitudes[position])
        if self.precisions is not None and self.kinds[position] == Kind.DATE:
            return Term(date_key(magnitude, int(self.precisions[position])), Kind.DATE)
        return Term(number_key(magnitude), Kind.NUMBER)


_TRUTHS = Values.of_terms([Term("false", Kind.BOOLEAN), Term("true", Kind.BOOLEAN)])
_NOTHING = Values(np.array([np.nan]))


@dataclass(frozen=True, eq=False)
class Cells:
    """A value for each of `size` rows. With no `codes`, `values` has one for each row, or one for all."""

    values: Values
    codes: Ints | None
    size: int

    @classmethod
    def of_flags(cls, flags: Flags) -> Cells:
        return cls(_TRUTHS, flags.astype(np.intp), len(flags))

    @classmethod
    def of(cls, values: Values) -> Cells:
        return cls(values, None, len(values))

    @property
    def is_constant(self) -> bool:
        return len(self.values) == 1

    def spread(self, array: NDArray[Any]) -> NDArray[Any]:
        """From something for each value to the same for each row."""
        if self.is_constant:
            return np.broadcast_to(array, self.size)
        return array if self.codes is None else array.take(self.codes)

    def entries(self) -> Ints:
        """The place of each row's value."""
        return self.spread(np.arange(len(self.values))) if self.codes is None else self.codes

    def present(self) -> Flags:
        return self.spread(self.values.kinds != MISSING)

    def with_values(self, values: Values) -> Cells:
        return Cells(values, self.codes, self.size)

    def take(self, positions: Ints) -> Cells:
        if self.is_constant:
            return Cells(self.values, None, len(positions))
        return Cells(
            self.values, positions if self.codes is None else self.codes.take(positions), len(positions)
        )

    def pick(self, positions: Ints) -> Cells:
        """As `take`, with a missing value for each position that is negative."""
        if (positions >= 0).all():
            return self.take(positions)
        chosen = self.take(positions[positions >= 0]).compact(always=True)
        codes = np.full(len(positions), len(chosen.values))
        codes[positions >= 0] = chosen.entries()
        return Cells(chosen.values.joined(_NOTHING), codes, len(positions))

    def compact(self, always: bool = False) -> Cells:
        """Without the values that no row has, where that is worth it."""
        if self.codes is None or not (always or self.size * 2 < len(self.values)):
            return self
        used, codes = np.unique(self.codes, return_inverse=True)
        return Cells(replace(self.values.take(used), distinct=self.values.distinct), codes, self.size)

    def dense(self) -> Values:
        return self.values if self.codes is None or self.is_constant else self.values.take(self.codes)

    def named(self, table: NodeTable) -> tuple[list[Term | None], list[str | None]]:
        """Each row's term, and the name to show."""
        cells = self.compact()
        terms, names = cells.values.named(np.arange(len(cells.values)), table)
        entries = cells.entries().tolist()
        return list(map(terms.__getitem__, entries)), list(map(names.__getitem__, entries))


def aligned(left: Cells, right: Cells) -> tuple[Values, Values, Ints | None]:
    """Both sides' values, to pair by position or by broadcasting, and each row's code among them."""
    for one, other in ((left, right), (right, left)):
        if other.is_constant and one.values.unit_codes is None and len(one.values) <= one.size:
            return left.values, right.values, one.codes
    return left.dense(), right.dense(), None
