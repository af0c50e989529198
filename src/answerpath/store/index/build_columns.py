"""Writing the columns of a segment: their facts, and the ways through them that `blocks.Way` describes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from answerpath.store.index import arrays
from answerpath.store.index.arrays import ArrayWriter, Flags, Ints
from answerpath.store.index.encode import Facts, Qualifiers
from answerpath.store.index.segment import MENTIONS
from answerpath.store.index.series import Recipe, SeriesWriter, as_index, is_rising, repeated, step_of

Lane = tuple[str, str]


class _Groups(NamedTuple):
    """Facts by head: the heads, each one's number of facts, the number of all, and how that is stored."""

    heads: Ints | slice
    sizes: Ints | int
    total: int
    stored: dict[str, Recipe]


class ColumnWriter:
    """Adds to `lanes` those that only columns have, and to `counts` the columns' facts by lane and source."""

    def __init__(
        self, series: SeriesWriter, nodes: int, lanes: dict[Lane, int], counts: list[Counter[int]]
    ) -> None:
        self._series, self._nodes, self._lanes, self._counts = series, nodes, lanes, counts
        self.blocks: list[dict[str, Any]] = []
        self.ways: list[dict[str, Any]] = []
        self._heads: list[Ints | slice] = []  # by way
        self._by_subject: dict[int, tuple[Ints, _Groups]] = {}  # a table's full columns share theirs

    def put(
        self, column: Facts, source: int, relation: str, qualifiers: Qualifiers, degrees: Ints | None
    ) -> None:
        """`degrees` gains each node's number of facts."""
        subjects, objects = column.fields["subject"], column.fields["object"]
        if column.kept is not None:
            forwards = self._grouped(subjects, column.kept)
        else:
            if id(subjects) not in self._by_subject:
                self._by_subject[id(subjects)] = subjects, self._grouped(subjects, None)
            forwards = self._by_subject[id(subjects)][1]
        backwards = self._grouped(objects, column.kept)
        fields = {name: self._series.put(numbers) for name, numbers in column.fields.items()}
        self.blocks.append({"start": column.start, "fields": fields})

        def add(lane: Lane, *ways: tuple[_Groups, Ints]) -> None:
            number = self._lanes.setdefault(lane, len(self._lanes))
            self._counts += [Counter() for _ in range(len(self._counts), len(self._lanes))]
            if ways[0][0].total:
                self._counts[number][source] += ways[0][0].total
                for edge, (groups, targets) in enumerate(ways, 2 * number):
                    place = {"edge": edge, "source": source, "start": column.start}
                    self.ways.append({**place, **groups.stored, "targets": self._series.put(targets)})
                    self._heads.append(groups.heads)

        add((relation, ""), (forwards, objects), (backwards, subjects))
        for groups in () if degrees is None else (forwards, backwards):
            assert degrees is not None
            degrees[groups.heads] += groups.sizes
        for name, values in _properties(column, qualifiers):
            chosen = values >= 0 if column.kept is None else (values >= 0) & column.kept
            whole = chosen.all() and column.kept is None
            if name:
                by_subject = forwards if whole else self._grouped(subjects, chosen)
                by_object = backwards if whole else self._grouped(objects, chosen)
                add((relation, name), (by_subject, values), (by_object, values))
            add(MENTIONS, (self._grouped(values, None if whole else chosen), subjects))

    def finish(self, out: ArrayWriter) -> None:
        """Write the ways that lead out of each node."""
        if not self.ways:
            return
        dtype = np.min_scalar_type(len(self.ways))
        lengths = np.zeros(self._nodes, dtype)
        for heads in self._heads:
            lengths[heads] += 1
        starts = arrays.starts_of(lengths)
        out.put("way_starts", starts)
        ways, free = np.empty(starts[-1], dtype), starts[:-1].astype(np.intp)
        for way, heads in enumerate(self._heads):
            places = free[heads]
            ways[places] = way
            places += 1
            free[heads] = places
        out.put("node_ways", ways)

    def _grouped(self, heads: Ints, chosen: Flags | None) -> _Groups:
        put = self._series.put
        order = None if chosen is None else np.flatnonzero(chosen).astype(np.int32)
        heads = heads if order is None else heads[order]
        total, rising = len(heads), is_rising(heads)
        if not rising and (heads[1:] < heads[:-1]).any():
            packed = arrays.pack(heads, np.arange(total, dtype=np.int32) if order is None else order)
            packed.sort()
            heads, order = arrays.high(packed), arrays.low(packed)
        sizes: Ints | int = 1
        stored = {
            "starts": _count(total + 1),
            "order": _count(total) if order is None else put(order, once=True),
        }
        if not rising:
            starts = np.append(np.flatnonzero(arrays.firsts(heads)), total).astype(np.int32)
            heads, sizes, stored["starts"] = heads[starts[:-1]], np.diff(starts), put(starts, once=True)
        stored["heads"] = put(heads, searched=True)
        return _Groups(as_index(heads), sizes, total, stored)


def _count(size: int) -> Recipe:
    return size, 0, 1, None


def _properties(column: Facts, qualifiers: Qualifiers) -> Iterator[tuple[str, Ints]]:
    """Each property of a column's facts: its name, and each fact's value or -1."""
    if (texts := column.fields.get("qualifiers")) is None:
        return
    same = step_of(texts) == 0
    own = qualifiers.of(texts[:1] if same else texts)
    for number in np.unique(own.name_numbers).tolist():
        named = own.name_numbers == number
        values = np.full(1 if same else len(texts), -1, np.int32)
        values[own.owners[named]] = own.values[named]
        yield own.names[number], repeated(values[0], len(texts)) if same else values


def loose_blocks(loose: Facts, columns: Sequence[Facts]) -> list[dict[str, Any]]:
    """The stretches of loose facts that lie between the columns."""
    starts = np.array([0, *(column.start + len(column) for column in columns)])
    firsts = [*loose.before(starts).tolist(), len(loose)]
    return [
        {"start": start, "loose": (first, end - first)}
        for start, first, end in zip(starts.tolist(), firsts, firsts[1:], strict=False)
        if end > first
    ]
