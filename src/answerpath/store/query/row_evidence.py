"""Proofs for what `rows` works out: the facts behind a cell, both sides of a comparison, a group's members.

Each is found by working the expression out again for just the rows that need a proof.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from answerpath.core.plan import (
    Aggregate,
    Aggregation,
    Among,
    And,
    Best,
    Call,
    Column,
    Condition,
    Connection,
    Count,
    Each,
    Exists,
    Expression,
    Filter,
    Group,
    Missing,
    Not,
    Or,
    Order,
    Plan,
    Step,
    Subplan,
    Summary,
    Table,
    Top,
    Where,
    Within,
)
from answerpath.core.plan.conditions import all_of
from answerpath.runtime.budget import check_memory
from answerpath.store.index.arrays import Ints, locate
from answerpath.store.query.connections import shortest_path
from answerpath.store.query.evidence import INSTEAD_SHOWN, Prover, Rows, chained, for_each
from answerpath.store.query.execute import Executor, by_facts
from answerpath.store.query.rows.evaluate import paths_of, shared_hop
from answerpath.store.query.rows.frames import Frame, Route, route_of
from answerpath.store.query.rows.ordering import places_within, sort_keys
from answerpath.store.query.rows.tables import Block
from answerpath.store.query.sets import last_move

_PROOF_BYTES, _ROW_BYTES = 100, 40


class RowProver(Prover):
    """A `Prover` for every operator. Each method gives a list of facts for each row of its frame."""

    def __init__(self, executor: Executor, members: int | None) -> None:
        super().__init__(executor, members)
        self._rows, self._evaluator = executor, executor.evaluator
        self._of_plans: dict[Plan, Rows] = {}

    def of_block(self, block: Block) -> list[Rows]:
        """Why each row is there, and the facts behind its cells."""
        frame = block.frame
        return _together(frame, [self._of_rows(frame), *(self._of_cells(frame, c) for c in block.columns)])

    def of_members(self, plan: Plan, nodes: Ints) -> list[Rows]:
        if not (isinstance(plan.end, Table) or (plan.end is None and self._rows.has_rows(plan))):
            return super().of_members(plan, nodes)
        proofs: dict[int, Rows] = {}
        for block in self._rows.blocks(plan):
            cells = block.cells[-1]
            if cells.values.nodes is not None:
                held, first = np.unique(cells.spread(cells.values.nodes), return_index=True)
                wanted = np.isin(held, nodes)
                proofs = (
                    dict(zip(held[wanted].tolist(), self.of_block(block.take(first[wanted])), strict=True))
                    | proofs
                )
        return [proofs.get(node, []) for node in nodes.tolist()]

    def of_value(self, plan: Plan) -> Rows:
        if plan not in self._of_plans:
            self._of_plans[plan] = self._of_whole(plan)
        return self._of_plans[plan]

    def _of_whole(self, plan: Plan) -> Rows:
        members = Plan(plan.start, plan.steps)
        if plan.end and self._rows.written(plan) is not None:
            return []
        if isinstance(plan.end, Connection):
            path = shortest_path(self._rows, plan, plan.end)
            return path.rows if path else []
        if proof := self._of_plain_aggregate(plan):
            return proof
        if not (self._rows.has_rows(members) or isinstance(plan.end, Aggregate | Summary | Table)):
            return super().of_value(plan)
        most = 1 if isinstance(plan.end, Exists) else self._members
        blocks = self._rows.blocks(plan)
        proof = chained(
            chained(self.of_block(block.take(np.arange(block.frame.size)[:most]))) for block in blocks
        )
        if proof or not self._rows.size(members):
            return proof or self._of_emptiness(members)
        return self.of_value(members.ending(Count())) if isinstance(plan.end, Aggregate | Summary) else []

    def _of_plain_aggregate(self, plan: Plan) -> Rows:
        """Without making rows, where numbers in one unit or dates along a path decide it."""
        if isinstance(plan.end, Aggregate) and self._rows.is_plain(plan):
            before, summary = by_facts(plan)
            match summary.columns:
                case (Aggregation(_, Column(path, None), None),) if not self._rows.has_rows(before):
                    if not path or len(self._rows.units(path[-1])) < 2:
                        return super().of_value(before.ending(replace(plan.end, path=path)))
        return []

    def _of_general(self, before: Plan, step: Step, nodes: Ints) -> list[Rows]:
        return self._of_step(self._rows.frame_of(before, nodes), step)

    def _of_step(self, frame: Frame, step: Step) -> list[Rows]:
        match step:
            case Where():
                return self._of_test(frame, step)
            case Filter(condition):
                return self._of_test(frame, condition)
            case Best(key) | Top(key=key):
                return self._of_cells(frame, key)
            case Order(keys):
                return _together(frame, [self._of_cells(frame, key.value) for key in keys])
            case Each(path):
                return _along(frame, route_of(path))
        return [[] for _ in range(frame.size)]

    def _of_rows(self, frame: Frame) -> list[Rows]:
        """Why each member or group is there."""
        steps = frame.plan.steps
        if frame.groups is None:
            base = last_move(steps)
            cut = next((at for at in range(base, len(steps)) if isinstance(steps[at], Each)), len(steps))
            nodes, places = np.unique(frame.bound[()].nodes(), return_inverse=True)
            proofs = self.of_members(Plan(frame.plan.start, steps[:cut]), nodes) if len(nodes) else []
            own = [proofs[place] for place in places.tolist()]
        elif not frame.groups.keys:  # the whole set, whose aggregates show the members that they took in
            return [[] for _ in range(frame.size)]
        else:
            assert frame.ids is not None
            cut = len(frame.groups.inside.plan.steps) + 1
            rows, owners = frame.groups.rows_of(frame.ids)
            shown = places_within(owners) < 1
            own = _gathered(
                self._of_grouped(frame, frame.groups.inside.take(rows[shown])), owners[shown], frame.size
            )
        return _together(frame, [own, *(self._of_step(frame, step) for step in steps[cut:])])

    def _of_grouped(self, groups: Frame, inside: Frame) -> list[Rows]:
        """Why each of some rows is in its group."""
        keys = groups.groups.keys if groups.groups else ()
        return _together(inside, [self._of_rows(inside), *(self._of_cells(inside, key) for key in keys)])

    def _of_cells(self, frame: Frame, expression: Expression) -> list[Rows]:
        if frame.groups and (expression in frame.groups.keys or expression == Column(())):
            return _together(frame, [])
        match expression:
            case Condition():
                return self._of_test(frame, expression)
            case Aggregation():
                return self._of_aggregate(frame, expression)
            case Subplan(plan):
                return for_each(self._of_answers(plan), frame.size)
            case Call("position") if not frame.groups:
                return self._of_positions(frame.bound[()].nodes())
        bound, back = self._evaluator.bind(frame, expression)
        bound, back = self._few(bound, back, self._members)
        if isinstance(expression, Column):
            return _gathered(_along(bound, route_of(expression.path, expression.of)), back, frame.size)
        return _gathered(self._of_operands(bound, expression), back, frame.size)

    def _of_operands(self, frame: Frame, expression: Expression) -> list[Rows]:
        parts = [part for part in expression.parts() if isinstance(part, Expression)]
        return _together(frame, [self._of_cells(frame, part) for part in parts])

    def _of_answers(self, plan: Plan) -> Rows:
        if plan.end is not None or self._rows.has_rows(plan):
            return self.of_value(plan)
        return chained(self.of_members(plan, self._rows.members(plan)[:INSTEAD_SHOWN]))

    def _of_aggregate(self, frame: Frame, aggregation: Aggregation) -> list[Rows]:
        evaluator, value = self._evaluator, aggregation.value or Column(())
        if frame.ids is None:
            rows = evaluator.afresh(frame, aggregation)
            if alike := evaluator.binder.alike(rows, paths_of(aggregation)):
                shared = self._of_aggregate(alike.frame, aggregation)
                # The way to the shared node is each row's own.
                own = _along(evaluator.binder.bind(rows, alike.route)[0], alike.route)
                return _together(frame, [own, [shared[place] for place in alike.places.tolist()]])
            inside, owners, cells = evaluator.counted(rows, aggregation, np.arange(frame.size), None)
        else:
            inside, owners, cells = evaluator.counted_in_groups(frame, aggregation, frame.ids)
        order = np.flatnonzero(cells.present())
        if aggregation.function in ("minimum", "maximum"):
            keys = sort_keys(cells, evaluator.table, value.text(), aggregation.function == "maximum", owners)
            order = order[keys[order].argsort(kind="stable")]
        if self._members is not None:
            order = order[places_within(owners[order]) < self._members]
        inside = inside.take(order)
        parts = [self._of_grouped(frame, inside)] if frame.groups else []
        parts += [self._of_cells(inside, part) for part in (value, aggregation.where) if part]
        return _gathered(_together(inside, parts), owners[order], frame.size)

    def _of_test(self, frame: Frame, condition: Condition) -> list[Rows]:
        """What makes a condition hold in a row, or else what holds instead."""
        evaluator = self._evaluator
        match condition:
            case Not(inner):
                return self._of_test(frame, inner)
            case Or(parts):
                holds = [evaluator.holds(frame, part) for part in parts]
                none = ~np.logical_or.reduce(holds)
                shown = [np.flatnonzero(flags | none) for flags in holds]
                found = (
                    self._of_test(frame.take(rows), part) for rows, part in zip(shown, parts, strict=True)
                )
                return _together(
                    frame, [_gathered(f, r, frame.size) for f, r in zip(found, shown, strict=True)]
                )
            case And(parts):
                if not (shared := shared_hop(parts, frame)):
                    return _together(frame, [self._of_test(frame, part) for part in parts])
                bound, back = evaluator.binder.bind(frame, shared[0])
                bound, back = self._deciding(bound, back, evaluator.holds(bound, all_of(shared[1])))
                own = _gathered(self._of_test(bound, all_of(shared[1])), back, frame.size)
                rest = [part for part in parts if part not in shared[1]]
                return _together(frame, [own, self._of_test(frame, all_of(rest))]) if rest else own
            case Where() if general := evaluator.general(frame, condition):
                return self._of_test(frame, general)
        bound, back = evaluator.bind_operands(frame, condition)
        passes = evaluator.passes(bound, condition)
        bound, back = self._deciding(bound, back, passes ^ isinstance(condition, Missing))
        if isinstance(condition, Where):
            return _gathered(self._of_where(bound, condition), back, frame.size)
        other = [self._of_within(bound, condition)] if isinstance(condition, Within) else []
        return _gathered(_together(bound, [self._of_operands(bound, condition), *other]), back, frame.size)

    def _of_within(self, frame: Frame, within: Within) -> list[Rows]:
        """Why the other plan gives each row's value, or else what it gives."""
        terms = self._evaluator.cells(frame, within.value).named(self._rows.nodes)[0]
        nodes = self._rows.nodes.find_all([term for term in set(terms) if term])
        nodes = nodes[locate(self._rows.members(within.plan), nodes)[1]]
        own = dict(zip(self._rows.nodes.terms(nodes), self.of_members(within.plan, nodes), strict=True))
        instead = for_each(self._of_answers(within.plan), sum(term not in own for term in terms))
        return [own[term] if term in own else instead[0] for term in terms]

    def _of_where(self, frame: Frame, where: Where) -> list[Rows]:
        route = route_of(where.path)
        proofs = _together(frame, [_along(frame, route), for_each(self._of_bounds(where.test), frame.size)])
        if isinstance(where.test, Among):
            rows = np.flatnonzero(self._evaluator.passes(frame, where))
            others = self.of_members(where.test.plan, frame.bound[route].nodes()[rows]) if len(rows) else []
            return _together(frame, [proofs, _gathered(others, rows, frame.size)])
        return proofs

    def _deciding(self, frame: Frame, back: Ints | None, passes: Ints) -> tuple[Frame, Ints | None]:
        """For each earlier row, the first of its rows that passes, or else a few that do not."""
        if back is None:
            return frame, None
        passing = np.flatnonzero(passes)
        failing = np.flatnonzero(~np.isin(back, back[passing]))
        rows = np.append(
            passing[places_within(back[passing]) < 1], failing[places_within(back[failing]) < INSTEAD_SHOWN]
        )
        return frame.take(rows), back[rows]

    def _few(self, frame: Frame, back: Ints | None, most: int | None) -> tuple[Frame, Ints | None]:
        if back is None or most is None:
            return frame, back
        rows = np.flatnonzero(places_within(back) < most)
        return frame.take(rows), back[rows]

    def _before_rows(self, plan: Plan) -> int:
        last = max(
            (at for at, s in enumerate(plan.steps) if isinstance(s, Group | Each | Table)), default=None
        )
        if last is None:
            return 0
        moves = (at for at in range(last, len(plan.steps)) if last_move(plan.steps[: at + 1]) > last)
        return next(moves, len(plan.steps))


def _along(frame: Frame, route: Route) -> list[Rows]:
    bindings = (frame.bound.get(route[:end]) for end in range(1, len(route) + 1))
    facts = [binding.facts().tolist() for binding in bindings if binding and binding.link]
    if not facts:
        return _together(frame, [])
    return [[row for row in rows if row >= 0] for rows in zip(*facts, strict=True)]


def _together(frame: Frame, parts: Sequence[list[Rows]]) -> list[Rows]:
    check_memory(frame.size * _PROOF_BYTES + sum(sum(map(len, part)) for part in parts) * _ROW_BYTES)
    return [list(dict.fromkeys(chained(part[row] for part in parts))) for row in range(frame.size)]


def _gathered(proofs: list[Rows], owners: Ints | None, size: int) -> list[Rows]:
    if owners is None:
        return proofs
    gathered: list[Rows] = [[] for _ in range(size)]
    for owner, proof in zip(owners.tolist(), proofs, strict=True):
        gathered[owner] += proof
    return gathered
