"""An edge from every node of a set, as arrays that go by position. A table's link is one of its columns."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from answerpath.core.plan import Edge, Plan
from answerpath.language.units import Unit
from answerpath.runtime.budget import check_memory
from answerpath.store.index.arrays import Flags, Ints, distinct, firsts, locate, pack, spans, starts_of
from answerpath.store.query import walks
from answerpath.store.query.adjacency import Hops, stated_rows
from answerpath.store.query.memo import Memo
from answerpath.store.query.nodes import NodeTable
from answerpath.store.query.rows.units import unit_named
from answerpath.store.query.rows.values import Values
from answerpath.store.query.sets import UNIT, SetExecutor

_FACTS_KEPT = 12_000_000
_ENTRY_WEIGHT = 200
_FACT_BYTES = 64


class Hop(NamedTuple):
    """An edge, perhaps only into another plan's set. One with a qualifier starts at its relation's fact."""

    edge: Edge
    among: Plan | None = None


@dataclass(frozen=True, eq=False)
class Domain:
    """A set, whose nodes go by their positions. The position after the last stands for none.

    Links from a domain that has a `key` are remembered.
    """

    nodes: Ints
    table: NodeTable
    key: Hashable | None = None

    def __len__(self) -> int:
        return len(self.nodes)

    @cached_property
    def values(self) -> Values:
        return Values.of_nodes(self.table, self.nodes)


@dataclass(frozen=True, eq=False)
class Link:
    """Each fact has a slot, with its place in `target` and its row. The last slot holds no fact.

    With no `starts`, no position has two facts, and each position is its own slot.
    """

    source: Domain
    target: Domain
    codes: Ints
    rows: Ints
    starts: Ints | None
    units: tuple[Unit | None, ...] = (None,)
    unit_codes: Ints | None = None

    @cached_property
    def origins(self) -> Ints:
        """The position that each slot but the last starts at."""
        if self.starts is None:
            return np.arange(len(self.codes) - 1)
        return np.arange(len(self.starts) - 1).repeat(np.diff(self.starts))

    @cached_property
    def values(self) -> Values:
        """By place in `target`, or by slot if the facts have several units."""
        if self.unit_codes is None:
            return (
                self.target.values if self.units == (None,) else replace(self.target.values, units=self.units)
            )
        return replace(self.target.values.take(self.codes), units=self.units, unit_codes=self.unit_codes)

    def leading_to(self, passes: Flags) -> Flags:
        """From flags on the target's positions to flags on the source's."""
        if self.starts is None:
            return passes.take(self.codes)
        flags = np.zeros(len(self.starts) - 1, np.bool_)
        flags[self.origins[passes.take(self.codes[:-1])]] = True
        return flags


class Links:
    def __init__(self, sets: SetExecutor) -> None:
        self._sets, self._adjacency = sets, sets.adjacency
        self._kept: Memo[tuple[Hashable, Hop], Link] = Memo(_FACTS_KEPT)

    def known(self, domain: Domain, hop: Hop) -> bool:
        return self._kept.get((domain.key, hop)) is not None

    def along(self, domain: Domain, hop: Hop) -> Link:
        if link := self._kept.get((domain.key, hop)):
            return link
        hops = self._hops(domain, hop.edge)
        packed = np.sort(pack(hops.origins, hops.targets))
        if not firsts(packed).all():
            hops = _some(hops, ~self._adjacency.repeated(hops))
        return self._linked(domain, len(domain), hops, hop, domain.key)

    def qualifying(self, link: Link, hop: Hop) -> Link:
        """From the slots of a relation's link to a property of their facts."""
        hops = self._at_slots(link.source, link.origins, link.rows[:-1], hop.edge)
        return self._linked(link.source, len(link.codes) - 1, hops, hop, None)

    def _hops(self, domain: Domain, edge: Edge) -> Hops:
        check_memory(len(domain) * _FACT_BYTES)
        hops = walks.hops_from(self._adjacency, domain.nodes, edge.untyped())
        if edge.type and not edge.qualifier:
            hops = _some(hops, self._sets.classes.are(hops.targets, edge.type))
        return hops

    def _at_slots(self, domain: Domain, origins: Ints, rows: Ints, edge: Edge) -> Hops:
        """The hops along a qualified edge, starting at the slots that hold their facts."""
        hops, held = self._hops(domain, edge), np.flatnonzero(rows >= 0)
        keys = pack(origins[held], stated_rows(rows[held]))
        order = keys.argsort()
        places, found = locate(keys[order], pack(hops.origins, stated_rows(hops.rows)))
        return Hops(held[order[places[found]]], hops.targets[found], hops.rows[found])

    def _linked(self, source: Domain, size: int, hops: Hops, hop: Hop, key: Hashable | None) -> Link:
        if hop.among:
            hops, key = _some(hops, locate(self._sets.members(hop.among), hops.targets)[1]), None
        if (np.diff(hops.origins) < 0).any():
            hops = _some(hops, hops.origins.argsort(kind="stable"))
        nodes = distinct(hops.targets, self._adjacency.node_count).astype(np.int32)
        target = Domain(nodes, source.table, key and (key, hop))
        single = firsts(hops.origins).all()
        slots = hops.origins if single else np.arange(len(hops.origins))
        codes = np.full((size if single else len(slots)) + 1, len(nodes), np.intp)
        rows = np.full(len(codes), -1, np.int64)
        codes[slots], rows[slots] = nodes.searchsorted(hops.targets), hops.rows
        starts = None if single else starts_of(np.bincount(hops.origins, minlength=size + 1))
        link = self._with_units(Link(source, target, codes, rows, starts), hop.edge)
        return self._kept.keep((key, hop), link, len(codes) + _ENTRY_WEIGHT) if key else link

    def _with_units(self, link: Link, edge: Edge) -> Link:
        """A fact's own `unit` comes before the one that its relation's name ends with."""
        units = self._sets.units(edge)
        if edge.qualifier or not self._sets.states_units(edge):
            return replace(link, units=units[:1] or (None,))
        stated = self._at_slots(
            link.source, link.origins, link.rows[:-1], Edge(edge.relation, qualifier=UNIT)
        )
        nodes, places = np.unique(stated.targets, return_inverse=True)
        spelt = (self._sets.heading_unit(edge), *map(unit_named, self._sets.nodes.names(nodes)))
        codes = np.zeros(len(link.codes), np.intp)
        codes[stated.origins] = np.array([spelt.index(unit) for unit in spelt])[places + 1]
        used = np.unique(codes[link.target.values.numbers.kinds[link.codes] >= 0])
        if len(used) > 1:
            return replace(link, units=spelt, unit_codes=codes)
        return replace(link, units=(spelt[used[0]] if len(used) else None,))


def fanned(link: Link, positions: Ints, row_bytes: int) -> tuple[Ints, Ints]:
    """For a link with `starts`: each position's slots, or else the last, and where each began."""
    assert link.starts is not None
    starts = link.starts.take(positions)
    lengths = link.starts.take(positions + 1) - starts
    starts = np.where(lengths > 0, starts, len(link.codes) - 1)
    lengths = np.maximum(lengths, 1).astype(np.int64)
    check_memory(int(lengths.sum()) * row_bytes)
    return spans(starts.astype(np.int64), lengths), np.arange(len(positions)).repeat(lengths)


def _some(hops: Hops, chosen: Flags | Ints) -> Hops:
    return Hops(*(column[chosen] for column in hops))
