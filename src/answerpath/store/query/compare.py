"""Comparing numbers and dates, many at a time."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from answerpath.core.plan import Comparison
from answerpath.core.terms import Kind, Term
from answerpath.store.index.arrays import Flags, Floats, Ints
from answerpath.store.index.values import UNITS, YEAR, measure
from answerpath.store.query.nodes import NodeTable

OPERATORS = {
    "<": np.less,
    "<=": np.less_equal,
    "=": np.equal,
    "!=": np.not_equal,
    ">=": np.greater_equal,
    ">": np.greater,
}


class Measures(NamedTuple):
    """Nodes as `values.measure` sees them. What is neither number nor date has the magnitude NaN."""

    kinds: Ints
    magnitudes: Floats
    precisions: Ints

    @classmethod
    def of_nodes(cls, table: NodeTable, nodes: Ints) -> "Measures":
        return cls(*(table.column(nodes, name) for name in cls._fields))

    @classmethod
    def of_terms(cls, terms: Sequence[Term]) -> "Measures":
        measures = np.array([measure(term.key, term.kind) for term in terms], np.float64).reshape(-1, 2)
        return cls(
            np.array([term.kind for term in terms], np.int8), measures[:, 0], measures[:, 1].astype(np.int8)
        )

    def rounded(self) -> Ints:
        """The positions of numbers too long for a float to tell from their neighbours, such as serials."""
        return np.flatnonzero((self.kinds == Kind.NUMBER) & (np.abs(self.magnitudes) >= 2**53))

    def keys(self) -> Floats:
        """Magnitudes on one scale: among dates, a number is a year."""
        if (self.kinds == Kind.DATE).any():
            return np.where(self.kinds == Kind.NUMBER, self.magnitudes * YEAR, self.magnitudes)
        return self.magnitudes


def compare(values: Measures, operator: Comparison, bounds: Measures) -> Flags:
    """Which values stand in this relation to at least one bound."""
    passed = np.zeros(len(values.kinds), np.bool_)
    for positions, left, right in _comparable(values, bounds):
        passed[positions] |= against_any(left, operator, right)
    return passed


def against_any(left: NDArray[Any], operator: Comparison, right: NDArray[Any]) -> Flags:
    if not (len(left) and len(right)):
        return np.zeros(len(left), np.bool_)
    flags: Flags
    if operator == "=":
        flags = np.isin(left, right)
    elif operator == "!=":
        flags = (left != right.min()) | (left != right.max())
    else:
        flags = OPERATORS[operator](left, right.max() if "<" in operator else right.min())
    return flags


def exactly(terms: Iterable[Term]) -> NDArray[np.object_]:
    """The numbers among these terms, with every digit."""
    return np.array([Decimal(term.key) for term in terms if term.kind == Kind.NUMBER], np.object_)


def _comparable(values: Measures, bounds: Measures) -> Iterator[tuple[Ints, Floats, Floats]]:
    """Some values' positions, and those values and some bounds on a common scale."""
    numbers, limits = (_measured(side, Kind.NUMBER) for side in (values, bounds))
    yield numbers, values.magnitudes[numbers], bounds.magnitudes[limits]
    if not ((values.kinds == Kind.DATE).any() or (bounds.kinds == Kind.DATE).any()):
        return
    later = list(_as_dates(bounds))
    for positions, dates, precision, is_date in _as_dates(values):
        for _, others, other_precision, other_is_date in later:
            if is_date or other_is_date:
                unit = UNITS[min(precision, other_precision)]
                yield positions, dates // unit, others // unit


def _measured(values: Measures, kind: Kind) -> Ints:
    return np.flatnonzero((values.kinds == kind) & ~np.isnan(values.magnitudes))


def _as_dates(values: Measures) -> Iterator[tuple[Ints, Floats, int, bool]]:
    """Positions and magnitudes for each precision, and whether they are dates, not numbers read as years."""
    numbers, dates = _measured(values, Kind.NUMBER), _measured(values, Kind.DATE)
    years = numbers[np.floor(values.magnitudes[numbers]) == values.magnitudes[numbers]]
    yield years, values.magnitudes[years] * YEAR, 0, False
    for precision in np.unique(values.precisions[dates]).tolist():
        positions = dates[values.precisions[dates] == precision]
        yield positions, values.magnitudes[positions], precision, True
