"""One segment as the allowed sources show it, and the tracks that an edge takes through it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from answerpath.store.index.arrays import Flags, Ints, distinct, high, locate, low, pack, spans
from answerpath.store.index.blocks import Way
from answerpath.store.index.segment import Segment


class Hops(NamedTuple):
    """Single facts walked: where each began among the nodes given, what it led to, and its row."""

    origins: Ints
    targets: Ints
    rows: Ints


class Window:
    """A segment, as far as the allowed sources show it."""

    def __init__(self, segment: Segment, source_ids: Collection[str]) -> None:
        self.segment = segment
        self._allowed = [source in source_ids for source in segment.source_ids]
        self.whole = all(self._allowed)
        shown = [[count for source, count in counts if self._allowed[source]] for counts in segment.counts]
        self.facts = [sum(counts) for counts in shown]  # by lane
        # Whether each of the segment's edges has both shown and hidden facts, so that rows must be checked.
        self.mixed = np.repeat(
            [0 < len(some) < len(every) for some, every in zip(shown, segment.counts, strict=True)], 2
        )
        self.edge_numbers = np.zeros(len(self.mixed), np.int32)  # from 1, in `Adjacency.edges`; 0 if hidden
        self.in_degree = [False] * len(self.mixed)
        self._ways: dict[int, list[Way]] = {}  # those that are shown, by edge
        for way in segment.ways:
            if self._allowed[way.source]:
                self._ways.setdefault(way.edge, []).append(way)

    def shows(self, row: int) -> bool:
        return self.whole or self._allowed[bisect_right(self.segment.items["source_starts"], row) - 1]

    def shown(self, rows: Ints) -> Flags:
        sources = self.segment.arrays["source_starts"].searchsorted(rows, "right") - 1
        return np.array(self._allowed).take(sources)

    def contributions(self) -> Iterator[range]:
        """Each allowed source's rows, as the segment numbers them."""
        starts = self.segment.items["source_starts"]
        return (
            range(starts[source], starts[source + 1]) for source in np.flatnonzero(self._allowed).tolist()
        )

    def tracks(self, edge: int) -> list[Track]:
        """In the order of their first facts, so that the earliest source is the one cited."""
        ways = self._ways.get(edge, ())
        tracks: list[Track] = [_ColumnTrack(self.segment, way) for way in ways]
        if self._has_loose(edge):
            loose = _LooseTrack(self, edge)
            first = loose.first_row() if ways else 0
            tracks.insert(sum(way.row_start < first for way in ways), loose)
        return tracks

    def _has_loose(self, edge: int) -> bool:
        starts = self.segment.items["edge_starts"]
        return edge + 1 < len(starts) and bool(starts[edge] < starts[edge + 1])

    def shown_sizes(self, groups: Ints) -> Ints:
        """How many facts of each group are shown."""
        group_starts = self.segment.arrays["group_starts"]
        starts = group_starts.take(groups)
        lengths = group_starts.take(groups + 1) - starts
        shown = self.shown(self.segment.arrays["rows"].take(spans(starts, lengths)))
        return np.bincount(np.arange(len(groups)).repeat(lengths)[shown], minlength=len(groups))

    def edges_out(self, nodes: Ints) -> tuple[Ints, Ints]:
        """Each pair of a position among the nodes and the number of an edge that leads out of it."""
        arrays = self.segment.arrays
        own, positions = self.segment.own_nodes(nodes)
        starts = arrays["node_starts"].take(own)
        lengths = arrays["node_starts"].take(own + 1) - starts
        entries = spans(starts, lengths)
        edges = arrays["node_edges"].take(entries)
        numbers = self.edge_numbers.take(edges)
        if not self.whole:
            doubtful = np.flatnonzero(self.mixed.take(edges))
            numbers[doubtful[self.shown_sizes(arrays["node_groups"].take(entries[doubtful])) == 0]] = 0
        positions = np.arange(len(own)) if positions is None else positions
        if not self._ways:
            return positions.repeat(lengths), numbers
        starts = arrays["way_starts"].take(own)
        more = arrays["way_starts"].take(own + 1) - starts
        ways = arrays["node_ways"].take(spans(starts, more))
        members, in_columns = positions.repeat(more), self._way_numbers.take(ways)
        if len(numbers):
            members, numbers = np.append(positions.repeat(lengths), members), np.append(numbers, in_columns)
        else:
            numbers = in_columns
        several = self._has_several_tracks
        if not several.any() or not (twice := several.take(numbers)).any():
            return members, numbers
        packed = distinct(pack(members[twice], numbers[twice]))
        return np.append(members[~twice], high(packed)), np.append(numbers[~twice], low(packed))

    @cached_property
    def _way_numbers(self) -> Ints:
        ways = self.segment.ways
        return np.array([self.edge_numbers[way.edge] * self._allowed[way.source] for way in ways], np.int32)

    @cached_property
    def _has_several_tracks(self) -> Flags:
        """By an edge's number: whether one node may have it twice."""
        flags = np.zeros(self.edge_numbers.max() + 1, np.bool_)
        for edge, ways in self._ways.items():
            flags[self.edge_numbers[edge]] = len(ways) + self._has_loose(edge) > 1
        return flags

    def sizes_at(self, node: int) -> Iterator[tuple[int, int]]:
        """Each of the segment's edges that leads out of a node, with its number of shown facts."""
        own, items = self.segment.own_node(node), self.segment.items
        if own is None:
            return
        starts = items["group_starts"]
        entries = slice(items["node_starts"][own], items["node_starts"][own + 1])
        for group, edge in zip(items["node_groups"][entries], items["node_edges"][entries], strict=True):
            if self.whole or (self.facts[edge >> 1] and not self.mixed[edge]):
                yield edge, starts[group + 1] - starts[group]
            elif self.mixed[edge]:
                yield (
                    edge,
                    int(self.shown(self.segment.arrays["rows"][starts[group] : starts[group + 1]]).sum()),
                )
        if self._ways:
            for number in items["node_ways"][items["way_starts"][own] : items["way_starts"][own + 1]]:
                if self._allowed[(way := self.segment.ways[number]).source]:
                    yield way.edge, way.size_at(own)


class Track(ABC):
    """One edge through a segment's loose facts, or through one of its columns."""

    segment: Segment
    mixed: bool  # whether some of its facts are hidden
    row_start: int

    @abstractmethod
    def groups(self, nodes: Ints) -> tuple[Ints, Ints, Ints]:
        """The positions of the nodes that the edge leads out of, and their groups' starts and lengths."""

    @abstractmethod
    def targets(self, nodes: Ints) -> Ints: ...

    @abstractmethod
    def hops(self, nodes: Ints) -> Hops: ...

    @abstractmethod
    def heads(self) -> Ints: ...


class _LooseTrack(Track):
    def __init__(self, window: Window, edge: int) -> None:
        self.window, self.segment = window, window.segment
        self.mixed, self.row_start = bool(window.mixed[edge]), self.segment.row_start
        self._first, last = self.segment.items["edge_starts"][edge : edge + 2]
        self._heads = self.segment.arrays["heads"][self._first : last]
        self._starts = self.segment.arrays["group_starts"][self._first : last + 1]

    def first_row(self) -> int:
        return int(self.segment.arrays["rows"][self._starts[0] : self._starts[-1]].min())

    def groups(self, nodes: Ints) -> tuple[Ints, Ints, Ints]:
        own, positions = self.segment.own_nodes(nodes)
        groups, found = locate(self._heads, own)
        kept = found.nonzero()[0]
        groups = groups.take(kept)
        starts = self._starts.take(groups)
        return (
            kept if positions is None else positions.take(kept),
            starts,
            self._starts[1:].take(groups) - starts,
        )

    def targets(self, nodes: Ints) -> Ints:
        if self.mixed:
            return self.hops(nodes).targets
        _, starts, lengths = self.groups(nodes)
        return self.segment.shared_nodes(self.segment.arrays["targets"].take(spans(starts, lengths)))

    def hops(self, nodes: Ints) -> Hops:
        positions, starts, lengths = self.groups(nodes)
        steps, origins = spans(starts, lengths), positions.repeat(lengths)
        rows = self.segment.arrays["rows"].take(steps)
        if self.mixed:
            shown = self.window.shown(rows)
            steps, origins, rows = steps[shown], origins[shown], rows[shown]
        targets = self.segment.shared_nodes(self.segment.arrays["targets"].take(steps))
        return Hops(origins, targets, rows + np.int64(self.row_start) if self.row_start else rows)

    def heads(self) -> Ints:
        heads = self._heads
        if self.mixed:
            heads = heads[self.window.shown_sizes(np.arange(len(heads)) + self._first) > 0]
        return np.sort(self.segment.shared_nodes(heads)) if self.segment.node_start else heads


class _ColumnTrack(Track):
    """A column is of one source, so all its facts are shown."""

    def __init__(self, segment: Segment, way: Way) -> None:
        self.segment, self.mixed, self.row_start, self._way = segment, False, segment.row_start, way

    def groups(self, nodes: Ints) -> tuple[Ints, Ints, Ints]:
        positions, groups = self._located(nodes)
        starts = self._way.starts.take(groups)
        return positions, starts, self._way.starts.take(groups + 1) - starts

    def targets(self, nodes: Ints) -> Ints:
        return self.segment.shared_nodes(self._way.targets.take(self._facts(nodes)[1]))

    def hops(self, nodes: Ints) -> Hops:
        origins, facts = self._facts(nodes)
        rows = np.add(
            facts, self.row_start + self._way.row_start, dtype=np.int64 if self.row_start else np.int32
        )
        return Hops(origins, self.segment.shared_nodes(self._way.targets.take(facts)), rows)

    def heads(self) -> Ints:
        heads = self._way.every_head
        return np.sort(self.segment.shared_nodes(heads)) if self.segment.node_start else heads

    def _located(self, nodes: Ints) -> tuple[Ints, Ints]:
        own, positions = self.segment.own_nodes(nodes)
        kept, groups = self._way.heads.locate(own)
        return kept if positions is None else positions.take(kept), groups

    def _facts(self, nodes: Ints) -> tuple[Ints, Ints]:
        """For each step: where it began among the nodes, and its fact's position in the column."""
        if self._way.starts.is_count:
            origins, steps = self._located(nodes)
        else:
            positions, starts, lengths = self.groups(nodes)
            origins, steps = positions.repeat(lengths), spans(starts, lengths)
        return origins, steps if self._way.order.is_count else self._way.order.take(steps)
