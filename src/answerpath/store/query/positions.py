"""Where each row stands in its table: the order in which the sources gave a type its entities."""

from collections.abc import Iterator

import numpy as np

from answerpath.store.index.arrays import Floats, Ints
from answerpath.store.query.classes import Classes
from answerpath.store.query.memo import Memo

_MEMBERS_KEPT = 8_000_000


class Positions:
    def __init__(self, classes: Classes) -> None:
        self._classes = classes
        self._tables: Memo[int, tuple[Ints, Ints]] = Memo(_MEMBERS_KEPT)

    def of(self, nodes: Ints) -> Floats:
        """Counting from 1, among the entities of the first type that each was given; else NaN."""
        positions = np.full(len(nodes), np.nan)
        for chosen, places, _ in self._by_table(nodes):
            positions[chosen] = places + 1
        return positions

    def shifted(self, nodes: Ints, by: int) -> Ints:
        """The row that many places after each, or -1."""
        others = np.full(len(nodes), -1, np.int32)
        for chosen, places, sequence in self._by_table(nodes):
            inside = (places + by >= 0) & (places + by < len(sequence))
            others[chosen[inside]] = sequence[places[inside] + by]
        return others

    def _by_table(self, nodes: Ints) -> Iterator[tuple[Ints, Ints, Ints]]:
        """For each type: which of the nodes go by it, their places in it, and all its entities in order."""
        hops = self._classes.declarations(nodes)
        order = hops.rows.argsort()[::-1]
        types = np.full(len(nodes), -1, np.int32)
        types[hops.origins[order]] = hops.targets[order]
        for type_ in np.unique(types[types >= 0]).tolist():
            sequence, by_node = self._tables.get(type_) or self._table(type_)
            chosen = np.flatnonzero(types == type_)
            yield chosen, by_node[sequence.searchsorted(nodes[chosen], sorter=by_node)], sequence

    def _table(self, type_: int) -> tuple[Ints, Ints]:
        hops = self._classes.declarations_of(type_)
        stated = hops.targets[hops.rows.argsort()]
        sequence = stated[np.sort(np.unique(stated, return_index=True)[1])]
        return self._tables.keep(type_, (sequence, sequence.argsort()), len(sequence))
