"""Frames: rows in which each path that has been walked is bound to one fact, as in a left join.

Binding a path that fans out multiplies the rows. `back` then gives the earlier row of each, and is None
where the rows are the same.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from answerpath.core.plan import Column, Edge, Expression, Path, Plan, Step
from answerpath.core.plan.kinds import KindError
from answerpath.runtime.budget import check_memory
from answerpath.store.index.arrays import Flags, Ints, firsts, spans, starts_of
from answerpath.store.query.rows.links import Domain, Hop, Link, Links, fanned
from answerpath.store.query.rows.ordering import first_of_each
from answerpath.store.query.rows.values import Cells

Route = tuple[Hop, ...]
"""A path as it is bound. An edge with a qualifier is two hops: to the fact, and on to its property."""

_CELL_BYTES = 24  # a slot, a code, and what is worked out from them
_SPARSE = 64  # a link is made for just the nodes in use where they are fewer than this share of their domain


def route_of(path: Path, among: Plan | None = None) -> Route:
    edges: list[Edge] = []
    for edge in path:
        edges += [replace(edge, qualifier=""), edge] if edge.qualifier else [edge]
    return tuple(Hop(edge, among if place == len(edges) else None) for place, edge in enumerate(edges, 1))


def through(first: Ints | None, then: Ints | None) -> Ints | None:
    """Two steps back as one."""
    return then if first is None else first if then is None else first.take(then)


def any_of_each(flags: Flags, back: Ints | None, size: int) -> Flags:
    if back is None:
        return flags
    found = np.zeros(size, np.bool_)
    found[back[flags]] = True
    return found


@dataclass(frozen=True, eq=False)
class Binding:
    """Each row's slot in `link`, or with no link its position in `domain`. No `slots` is each in turn."""

    domain: Domain
    link: Link | None = None
    slots: Ints | None = None

    @cached_property
    def codes(self) -> Ints | None:
        """Each row's position in `domain`."""
        if self.link is None:
            return self.slots
        return self.link.codes[:-1] if self.slots is None else self.link.codes.take(self.slots)

    def positions(self) -> Ints:
        return np.arange(len(self.domain)) if self.codes is None else self.codes

    def nodes(self) -> Ints:
        """Each row's node, or -1."""
        return np.append(self.domain.nodes, np.int32(-1)).take(self.positions())

    def facts(self) -> Ints:
        """Each row's fact, or -1."""
        assert self.link is not None
        return self.link.rows[:-1] if self.slots is None else self.link.rows.take(self.slots)

    def cells(self) -> Cells:
        link, codes = self.link, self.positions()
        if link and link.unit_codes is not None:
            return Cells(link.values, np.arange(len(codes)) if self.slots is None else self.slots, len(codes))
        return Cells(link.values if link else self.domain.values, codes, len(codes))

    def spread(self, flags: Flags) -> Flags:
        """From flags on the domain's positions to flags on the rows."""
        return flags[:-1] if self.codes is None else flags.take(self.codes)

    def take(self, rows: Ints) -> Binding:
        return Binding(self.domain, self.link, rows if self.slots is None else self.slots.take(rows))

    def narrowed(self) -> Binding:
        """Over just the nodes in use, if they are few."""
        if self.codes is None or len(self.codes) * _SPARSE >= len(self.domain):
            return self
        used, slots = np.unique(self.codes, return_inverse=True)
        return Binding(
            Domain(self.domain.nodes[used[used < len(self.domain)]], self.domain.table), None, slots
        )


@dataclass(frozen=True, eq=False)
class Groups:
    """`owners` is the group of each row of `inside`, and `origins` its member, if any member has two rows."""

    keys: Mapping[Expression, Cells]
    inside: Frame
    owners: Ints
    origins: Ints | None
    sizes: Ints
    aggregates: dict[Expression, Cells] = field(default_factory=dict)

    def rows_of(self, ids: Ints) -> tuple[Ints, Ints]:
        """The rows of `inside` that these groups have, and the place among them of each row's group."""
        wanted = np.zeros(len(self.sizes), np.bool_)
        wanted[ids] = True
        rows = np.flatnonzero(wanted.take(self.owners))
        rows = rows[self.owners[rows].argsort(kind="stable")]
        lengths = self.sizes[ids]
        check_memory(int(lengths.sum()) * _CELL_BYTES * (len(self.inside.bound) + 2))
        return rows[spans(starts_of(self.sizes * wanted)[ids], lengths)], np.arange(len(ids)).repeat(lengths)


@dataclass(frozen=True, eq=False)
class Frame:
    """The members of `plan`, a row for each at first. They are nodes, bound to the empty route, or groups.

    `pinned` are the routes that an aggregate goes on from. `ranks` never fall, and are equal for ties.
    """

    plan: Plan
    size: int
    bound: Mapping[Route, Binding]
    pinned: frozenset[Route] = frozenset()
    groups: Groups | None = None
    ids: Ints | None = None  # of each row's group
    ranks: Ints | None = None

    def take(self, rows: Ints) -> Frame:
        return replace(
            self,
            size=len(rows),
            bound={route: binding.take(rows) for route, binding in self.bound.items()},
            ids=None if self.ids is None else self.ids.take(rows),
            ranks=None if self.ranks is None else self.ranks.take(rows),
        )

    def keeping(self, flags: Flags) -> Frame:
        return self if flags.all() else self.take(np.flatnonzero(flags))

    def after(self, step: Step) -> Frame:
        return replace(self, plan=self.plan.then(step))

    def key(self, expression: Expression) -> Cells | None:
        """Each group's value of an expression, if it is one of their keys. `self` is the only one."""
        if self.groups is None or self.ids is None:
            return None
        keys = self.groups.keys
        if expression == Column(()) and expression not in keys:
            if len(keys) != 1:
                raise KindError(f"self stands for a group's key, but these groups have {len(keys)}; name one")
            expression = next(iter(keys))
        return keys[expression].take(self.ids) if expression in keys else None

    def bound_part(self, route: Route) -> Route | None:
        """The longest start of a route that is bound."""
        return next((route[:end] for end in range(len(route), -1, -1) if route[:end] in self.bound), None)


class Alike(NamedTuple):
    """A row for each node that `route` leads to, and for each earlier row the place of the one like it."""

    frame: Frame
    places: Ints
    route: Route


class Binder:
    def __init__(self, links: Links) -> None:
        self.links = links

    def bind_all(
        self, frame: Frame, routes: Iterable[Route], others: Iterable[Route] = ()
    ) -> tuple[Frame, Ints | None]:
        """Routes that start alike share what they start with, also with `others`, which are not bound."""
        routes, back = list(routes), None
        every = [*routes, *others]
        stops = dict.fromkeys(_common(route, other) for route in routes for other in every)
        for stop in sorted(filter(None, stops), key=len):
            frame, step = self.bind(frame, stop)
            back = through(back, step)
        return frame, back

    def bind(self, frame: Frame, route: Route) -> tuple[Frame, Ints | None]:
        """Of several ways to one node, one is kept. Of the ways that break off, one is kept if all do."""
        back = None
        if (done := frame.bound_part(route)) is None:
            frame, back = _opened(frame)
            if (done := frame.bound_part(route)) is None:
                raise KindError(
                    f"{route[0].edge.text()} is not a key of these groups; put it in an aggregate"
                )
        for end in range(len(done) + 1, len(route) + 1):
            frame, step = self._hop(frame, route[:end])
            merges = back is not None and end < len(route) and not route[end].edge.qualifier
            back = through(back, step)
            if merges and back is not None:
                kept = first_of_each(back, frame.bound[route[:end]].positions())
                frame, back = frame.take(kept), back[kept]
        if back is not None and len(route) > len(done) + 1:
            arrives = frame.bound[route].positions() < len(frame.bound[route].domain)
            stranded = ~any_of_each(arrives, back, int(back.max(initial=0)) + 1)[back] & firsts(back)
            kept = np.flatnonzero(arrives | stranded)
            frame, back = frame.take(kept), back[kept]
        return frame, back

    def alike(self, frame: Frame, paths: Sequence[Path]) -> Alike | None:
        """Where all these paths go through one node and fan out only beyond it, rows that share it are alike.

        Working with one of each spares a product, as of a country's orders with themselves.
        """
        if frame.groups or not any(edge.inverse for path in paths for edge in path[1:]):
            return None
        shared = reduce(_common, (route_of(path[:-1]) for path in paths))
        route: Route = ()
        for hop in shared:
            domain = self.start(frame.bound[route], hop).domain
            if hop.edge.qualifier or self.links.along(domain, hop).starts is not None:
                break
            frame, route = self.bind(frame, (*route, hop))[0], (*route, hop)
        if not route or any(r[: len(route)] == route != r for r in frame.bound):
            return None
        _, rows, places = np.unique(frame.bound[route].positions(), return_index=True, return_inverse=True)
        return Alike(frame.take(rows), places, route) if len(rows) < frame.size else None

    def start(self, binding: Binding, hop: Hop) -> Binding:
        """The binding from which a hop is best taken."""
        return binding if self.links.known(binding.domain, hop) else binding.narrowed()

    def _hop(self, frame: Frame, route: Route) -> tuple[Frame, Ints | None]:
        before, hop, back = frame.bound[route[:-1]], route[-1], None
        if hop.edge.qualifier:
            assert before.link is not None
            link, slots = self.links.qualifying(before.link, hop), before.slots
        else:
            before = self.start(before, hop)
            link, slots = self.links.along(before.domain, hop), before.codes
        if link.starts is not None:
            positions = np.arange(frame.size) if slots is None else slots
            slots, back = fanned(link, positions, _CELL_BYTES * (len(frame.bound) + 2))
            frame = frame.take(back)
        return replace(frame, bound={**frame.bound, route: Binding(link.target, link, slots)}), back


def _opened(frame: Frame) -> tuple[Frame, Ints]:
    """A row for each member of each group."""
    assert frame.groups is not None
    assert frame.ids is not None
    rows, back = frame.groups.rows_of(frame.ids)
    opened = frame.take(back)
    return replace(opened, bound={**opened.bound, **frame.groups.inside.take(rows).bound}), back


def _common(route: Route, other: Route) -> Route:
    differing = (place for place, pair in enumerate(zip(route, other, strict=False)) if pair[0] != pair[1])
    return route[: next(differing, len(other))]
