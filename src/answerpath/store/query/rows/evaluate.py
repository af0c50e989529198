"""Working out expressions and conditions for the rows of a frame."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from answerpath.core.plan import (
    Aggregation,
    And,
    Arithmetic,
    Between,
    Call,
    Column,
    Compared,
    Condition,
    Constant,
    Convert,
    Expression,
    Matches,
    Missing,
    Not,
    Operator,
    Or,
    Path,
    Plan,
    Subplan,
    Tally,
    Where,
    Within,
)
from answerpath.core.plan.conditions import all_of
from answerpath.core.plan.kinds import KindError
from answerpath.core.plan.paths import is_typed
from answerpath.runtime.budget import check_time
from answerpath.store.index.arrays import Flags, Ints, locate
from answerpath.store.query import walks
from answerpath.store.query.rows import arithmetic
from answerpath.store.query.rows.aggregates import aggregated
from answerpath.store.query.rows.frames import Binder, Binding, Frame, Route, any_of_each, route_of, through
from answerpath.store.query.rows.links import Links
from answerpath.store.query.rows.ordering import compare, encoded, first_of_each
from answerpath.store.query.rows.units import unit_named
from answerpath.store.query.rows.values import Cells, Values
from answerpath.store.query.sets import SetExecutor

_MATCHES = {"starts with": str.startswith, "ends with": str.endswith, "contains": str.__contains__}


class Counted(NamedTuple):
    """The rows that an aggregate takes in, the row or group that each counts for, and its value."""

    frame: Frame
    owners: Ints
    cells: Cells


def free_routes(expression: Expression, frame: Frame) -> Iterator[Route]:
    """The paths that must be bound for an expression to have one value in each row.

    Aggregates and conditions bind their own.
    """
    if frame.groups and (expression in frame.groups.keys or expression == Column(())):
        return
    if isinstance(expression, Column):
        yield route_of(expression.path, expression.of)
    elif not isinstance(expression, Aggregation | Condition):
        yield from _operand_routes(expression, frame)


def _operand_routes(expression: Expression, frame: Frame) -> Iterator[Route]:
    for part in expression.parts():
        if isinstance(part, Expression):
            yield from free_routes(part, frame)


def paths_of(operator: Operator) -> list[Path]:
    """Every path from the member, in aggregates too. The empty one shows that the member itself matters."""
    match operator:
        case Column(path) | Where(path):
            return [path]
        case Call("position") | Aggregation(value=None):
            return [()]
        case Plan():
            return []
    return [path for part in operator.parts() for path in paths_of(part)]


def condition_routes(
    condition: Condition, frame: Frame, affirmed: bool = True
) -> Iterator[tuple[Route, bool]]:
    """The paths that a condition is about, and whether each is outside every `not`."""
    match condition:
        case And(parts) | Or(parts):
            for part in parts:
                yield from condition_routes(part, frame, affirmed)
        case Not(inner):
            yield from condition_routes(inner, frame, False)
        case Where(path, test, negate):
            if not isinstance(test, Tally):
                yield from ((route, affirmed and not negate) for route in free_routes(Column(path), frame))
        case _:
            affirmed &= not isinstance(condition, Missing)
            yield from ((route, affirmed) for route in _operand_routes(condition, frame))


def shared_hop(parts: Sequence[Condition], frame: Frame) -> tuple[Route, list[Condition]] | None:
    """The first route that is not bound and that several conditions go through, with those conditions."""
    uses: dict[Route, list[tuple[int, bool, bool]]] = {}
    for place, part in enumerate(parts):
        for route, affirmed in condition_routes(part, frame):
            if (done := frame.bound_part(route)) != route:
                hop = route[: 0 if done is None else len(done) + 1]
                uses.setdefault(hop, []).append((place, affirmed, len(route) > len(hop)))
    for hop, found in uses.items():
        places, affirmed_by, passed_by = zip(*found, strict=True)
        if len(set(places)) > 1 and any(affirmed_by) and any(passed_by):
            return hop, [parts[place] for place in dict.fromkeys(places)]
    return None


class Evaluator:
    def __init__(self, sets: SetExecutor) -> None:
        self.sets, self.table = sets, sets.nodes
        self.binder = Binder(Links(sets))

    def bind(self, frame: Frame, *expressions: Expression) -> tuple[Frame, Ints | None]:
        return self.binder.bind_all(frame, (r for part in expressions for r in free_routes(part, frame)))

    def cells(self, frame: Frame, expression: Expression) -> Cells:
        """Its value in each row. Its free routes must be bound."""
        check_time()
        if key := frame.key(expression):
            return key
        match expression:
            case Column((), Plan() as among):
                inside = locate(self.sets.members(among), frame.bound[()].nodes())[1]
                return frame.bound[()].cells().pick(np.where(inside, np.arange(frame.size), -1))
            case Column(path, among):
                return frame.bound[route_of(path, among)].cells()
            case Constant(term, unit):
                values = Values.of_terms([term], self.table)
                units = (unit_named(unit) if unit else None,)
                return Cells(replace(values, units=units, is_written=True), None, frame.size)
            case Subplan(plan):
                if len(values := self.sets.answers(plan)) > 1:
                    raise KindError(f"{expression.text()} must give one value, but it gives {len(values):,}")
                return Cells(values if len(values) else Values(np.array([np.nan])), None, frame.size)
            case Arithmetic(_, left, right):
                return arithmetic.calculated(expression, self.cells(frame, left), self.cells(frame, right))
            case Convert(value):
                return arithmetic.converted(expression, self.cells(frame, value))
            case Call("position"):
                return self.positions(frame)
            case Call(_, arguments):
                given = [self.cells(frame, argument) for argument in arguments]
                return arithmetic.called(expression, given, frame.size, self.table)
            case Aggregation():
                return self._aggregate(frame, expression)
        assert isinstance(expression, Condition)
        return Cells.of_flags(self.holds(frame, expression))

    def positions(self, frame: Frame) -> Cells:
        """Each row's place in its table. A group's is that of its first row."""
        if frame.groups:
            return self._aggregate(frame, Aggregation("minimum", Call("position")))
        return Cells.of(Values(self.sets.positions.of(frame.bound[()].nodes()), places=0))

    def holds(self, frame: Frame, condition: Condition) -> Flags:
        check_time()
        match condition:
            case Not(inner):
                return ~self.holds(frame, inner)
            case Or(parts):
                flags: Flags = np.logical_or.reduce([self.holds(frame, part) for part in parts])
                return flags
            case And(parts):
                return self._all_hold(frame, parts)
            case Where():
                general = self.general(frame, condition)
                return (
                    self.holds(frame, general) if general else self._leads(frame, condition)
                ) ^ condition.negate
        bound, back = self.bind_operands(frame, condition)
        flags = any_of_each(self.passes(bound, condition), back, frame.size)
        return ~flags if isinstance(condition, Missing) else flags

    def bind_operands(self, frame: Frame, condition: Condition) -> tuple[Frame, Ints | None]:
        return self.binder.bind_all(frame, (route for route, _ in condition_routes(condition, frame)))

    def general(self, frame: Frame, where: Where) -> Condition | None:
        """A `Where`, less its `not`, as a condition on expressions, if a test of nodes cannot settle it."""
        is_key = frame.groups is not None and not list(free_routes(Column(where.path), frame))
        return self.sets.on_expressions(where) if is_key or self.sets.needs_expressions(where) else None

    def passes(self, frame: Frame, condition: Condition) -> Flags:
        """A condition on bound operands, less any `not`. `Missing` passes where there is a value."""
        match condition:
            case Where(path):
                return self._nodes_pass(frame.bound[route_of(path)].narrowed(), condition)
            case Compared(operator, left, right):
                sides = self.cells(frame, left), self.cells(frame, right)
                return compare(sides[0], operator, sides[1], self.table, (left.text(), right.text()))
            case Between():
                low, high = (self.passes(frame, side) for side in condition.sides())
                return np.asarray(low & high)
            case Within(value, plan):
                ours, theirs = self.cells(frame, value).compact(), self.sets.answers(plan)
                codes = encoded(Cells.of(replace(ours.values.joined(theirs), unit_codes=None)))[0]
                inside = np.isin(codes[: len(ours.values)], codes[len(ours.values) :])
                return np.asarray(ours.spread(inside) & ours.present())
            case Matches(how, value, part):
                cells = self.cells(frame, value).compact()
                names, wanted = (
                    cells.values.named(np.arange(len(cells.values)), self.table)[1],
                    part.casefold(),
                )
                found = [name is not None and _MATCHES[how](name.casefold(), wanted) for name in names]
                return cells.spread(np.array(found, np.bool_))
        assert isinstance(condition, Missing)
        return self.cells(frame, condition.value).present()

    def counted(self, frame: Frame, aggregation: Aggregation, owners: Ints, origins: Ints | None) -> Counted:
        """What an aggregate takes in from these rows. `origins` is each row's member, if any has two rows."""
        value, where = aggregation.value or Column(()), aggregation.where
        members = aggregation.function == "count" and value == Column(()) and not aggregation.distinct
        routes = [] if members else list(free_routes(value, frame))
        others = [route for route, _ in condition_routes(where, frame)] if where else []
        frame, back = self.binder.bind_all(frame, routes, others)
        if where:
            kept = np.flatnonzero(self.holds(frame, where))
            repeats, frame, back = back is not None, frame.take(kept), through(back, kept)
        else:
            repeats = back is not None
        owners = owners if back is None else owners.take(back)
        cells = Cells(Values(np.ones(1)), None, frame.size) if members else self.cells(frame, value)
        if aggregation.distinct:
            kept = first_of_each(owners, encoded(cells)[0])
        elif repeats or origins is not None:
            facts = [frame.bound[route] for route in routes if route and frame.bound[route].link]
            keys = [
                encoded(cells)[0],
                *(() if aggregation.function == "count" else map(Binding.facts, facts)),
            ]
            rows = through(origins, back)
            assert rows is not None
            kept = first_of_each(owners, rows, *keys)
        else:
            return Counted(frame, owners, cells)
        return Counted(frame.take(kept), owners[kept], cells.take(kept))

    def afresh(self, frame: Frame, aggregation: Aggregation) -> Frame:
        """Rows of nodes with nothing bound but the pinned routes that an aggregate goes beyond."""
        routes = list(free_routes(aggregation.value or Column(()), frame))
        pinned = [p for p in frame.pinned if any(len(r) > len(p) and r[: len(p)] == p for r in routes)]
        bound = {r: b for r, b in frame.bound.items() if not r or any(p[: len(r)] == r for p in pinned)}
        return replace(frame, bound=bound)

    def _aggregate(self, frame: Frame, aggregation: Aggregation) -> Cells:
        groups, function = frame.groups, aggregation.function
        text = (aggregation.value or Column(())).text()
        if groups is None or frame.ids is None:
            rows = self.afresh(frame, aggregation)
            if alike := self.binder.alike(rows, paths_of(aggregation)):
                return self._aggregate(alike.frame, aggregation).take(alike.places)
            if (counts := self._tally(rows, aggregation)) is not None:
                return Cells.of(Values(counts.astype(np.float64), places=0))
            _, owners, cells = self.counted(rows, aggregation, np.arange(frame.size), None)
            return aggregated(function, cells, owners, frame.size, self.table, text)
        if aggregation not in groups.aggregates:
            if aggregation == Aggregation("count") and groups.origins is None:
                return Cells.of(Values(groups.sizes.take(frame.ids).astype(np.float64), places=0))
            if frame.size < np.count_nonzero(groups.sizes):  # groups that were left out may hold unlike units
                ids, places = np.unique(frame.ids, return_inverse=True)
                _, owners, cells = self.counted_in_groups(frame, aggregation, ids)
                return aggregated(function, cells, owners, len(ids), self.table, text).take(places)
            _, owners, cells = self.counted(groups.inside, aggregation, groups.owners, groups.origins)
            groups.aggregates[aggregation] = aggregated(
                function, cells, owners, len(groups.sizes), self.table, text
            )
        return groups.aggregates[aggregation].take(frame.ids)

    def _tally(self, rows: Frame, aggregation: Aggregation) -> Ints | None:
        """A count along a long path goes in bounded pieces, as two hubs on it would multiply."""
        match aggregation:
            case Aggregation("count", Column(path, among), None) if len(path) > 1 and len(rows.bound) == 1:
                if not is_typed(path):
                    nodes = rows.bound[()].nodes()
                    return walks.tally(self.sets.adjacency, nodes, path, self.sets.among(among))
        return None

    def counted_in_groups(self, frame: Frame, aggregation: Aggregation, ids: Ints) -> Counted:
        assert frame.groups is not None
        rows, owners = frame.groups.rows_of(ids)
        origins = None if frame.groups.origins is None else frame.groups.origins[rows]
        return self.counted(frame.groups.inside.take(rows), aggregation, owners, origins)

    def _all_hold(self, frame: Frame, parts: Sequence[Condition]) -> Flags:
        """Each part sees only the rows that passed so far. Parts that share no hop never multiply."""
        size, rows, waiting = frame.size, None, list(parts)
        while waiting:
            shared = shared_hop(waiting, frame)
            if shared and waiting[0] in shared[1]:
                flags = self._hold_together(frame, shared[0], all_of(shared[1]))
                waiting = [part for part in waiting if part not in shared[1]]
            else:
                flags = self.holds(frame, waiting.pop(0))
            kept = np.flatnonzero(flags)
            frame, rows = frame.take(kept) if waiting else frame, through(rows, kept)
        flags = np.zeros(size, np.bool_)
        flags[rows] = True
        return flags

    def _hold_together(self, frame: Frame, hop: Route, condition: Condition) -> Flags:
        if alike := self.binder.alike(frame, paths_of(condition)):
            return self.holds(alike.frame, condition).take(alike.places)
        bound, back = self.binder.bind(frame, hop)
        return any_of_each(self.holds(bound, condition), back, frame.size)

    def _leads(self, frame: Frame, where: Where) -> Flags:
        """The test is made once for each node that the path ends at, and its flags flow back."""
        route = route_of(where.path)
        done = frame.bound_part(route)
        if done is None or done == route or any(hop.edge.qualifier for hop in route[len(done) :]):
            bound, back = self.binder.bind(frame, route)
            return any_of_each(self.passes(bound, where), back, frame.size)
        start = self.binder.start(frame.bound[done], route[len(done)])
        links, domain = [], start.domain
        for hop in route[len(done) :]:
            links.append(self.binder.links.along(domain, hop))
            domain = links[-1].target
        flags = np.append(self._test(where, domain.nodes), False)
        for link in reversed(links):
            flags = link.leading_to(flags)
        return start.spread(flags)

    def _nodes_pass(self, binding: Binding, where: Where) -> Flags:
        return binding.spread(np.append(self._test(where, binding.domain.nodes), False))

    def _test(self, where: Where, nodes: Ints) -> Flags:
        assert not isinstance(where.test, Tally)
        return self.sets.passes(where.test, nodes) if where.test else np.ones(len(nodes), np.bool_)
