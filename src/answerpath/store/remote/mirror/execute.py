"""Running any plan on a server's graph: its first steps there, and the rest here on what they leave."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from answerpath.core.plan import (
    Aggregate,
    Aggregation,
    Best,
    Column,
    Expression,
    Group,
    Nodes,
    Operator,
    Order,
    Path,
    Plan,
    Slice,
    Start,
    Step,
    Summary,
    Table,
)
from answerpath.core.terms import Kind
from answerpath.store.index.arrays import Ints
from answerpath.store.query.execute import Executor, by_facts
from answerpath.store.query.rows.frames import Frame
from answerpath.store.query.rows.steps import apply_steps
from answerpath.store.query.rows.tables import Block, tabulated
from answerpath.store.query.sets import Reached, last_move
from answerpath.store.remote.answers import answers_request
from answerpath.store.remote.mirror.fetching import FetchedClasses, FetchedFacts, FetchedNodes
from answerpath.store.remote.mirror.groups import SIZE, ServerGroups, aggregates_in
from answerpath.store.remote.pushdown.aggregates import compile_aggregate
from answerpath.store.remote.pushdown.operands import NotCompiledError, require
from answerpath.store.remote.pushdown.shapes import Shapes
from answerpath.store.remote.pushdown.steps import Pushdown
from answerpath.store.remote.requests import Ranks

_GROWTH = 8  # of the part of an order that is fetched, when ties have made it too short


class Mirror(Executor):
    """For one run. `shown` is how many members the proof of a count or an aggregate shows."""

    def __init__(self, facts: FetchedFacts, source: str, shown: int | None) -> None:
        nodes = FetchedNodes(facts, source)
        super().__init__(facts, nodes, FetchedClasses(facts, nodes))
        self.facts, self._shown = facts, shown
        self._pushdown = Pushdown(
            self,
            Shapes(facts.ask),
            facts.survey,
            facts.is_small,
            lambda plan: facts.kinds(plan).keys() == {Kind.ENTITY},
        )
        self._reached: dict[Plan, Reached] = {}
        self._frames: dict[Plan, Frame] = {}  # each as `blocks` last made it, for the columns in hand

    def on_server(self, plan: Plan) -> Plan | None:
        """The server's plan for the set before a plan's end, if it can take every step."""
        there = self._pushdown.longest(plan)
        return there if len(there.steps) == len(plan.steps) else None

    def some(self, plan: Plan, count: int | None) -> Ints:
        """So many of the members before a plan's end, the best first if they are ranked."""
        there = self.on_server(plan)
        if there is None or isinstance(answers_request(there), Ranks):
            return self.reached(plan.start, plan.steps).ordered[:count]
        return self.facts.some(there, count)

    def examples(self, plan: Plan) -> Ints:
        return self.some(plan, self.facts.small)

    def size(self, plan: Plan) -> int:
        there = self.on_server(plan)
        return self.facts.kinds(there).total() if there else super().size(plan)

    def reached(self, start: Start, steps: tuple[Step, ...]) -> Reached:
        if (plan := Plan(start, steps)) not in self._reached:
            if there := self.on_server(plan):
                nodes, ranks = self._fetched(there)
                self._reached[plan] = Reached(np.sort(nodes), None if ranks is None else nodes)
            elif last_move(steps) == len(steps):
                self._reached[plan] = self._apply(start, self.reached(start, steps[:-1]), steps[-1])
            else:
                self._reached[plan] = self._through_rows(start, steps)
        return self._reached[plan]

    def frame(self, start: Start, steps: tuple[Step, ...]) -> Frame:
        return self._frames.get(Plan(start, steps)) or self._frame(Plan(start, steps), ())

    def blocks(self, plan: Plan) -> list[Block]:
        if isinstance(plan.end, Aggregate | Summary):
            members, summary = by_facts(plan)
            with suppress(NotCompiledError):
                whole = self._grouped(members, self.on_server(members), (), summary.columns)
                return [tabulated(self.evaluator, whole, summary.columns)]
            columns = summary.columns
        else:
            parts = (*plan.steps, plan.end)
            place, table = next(
                ((at, part) for at, part in enumerate(parts) if isinstance(part, Table)),
                (len(plan.steps), Table(())),
            )
            members, columns = Plan(plan.start, plan.steps[:place]), table.columns
        frame = self._frames[members] = self._frame(members, columns)
        if frame.groups is None:
            self.facts.fetch_paths(frame.bound[()].nodes(), map(_path_shown, columns))
        return super().blocks(plan)

    def _check_held(self, plan: Plan) -> None:
        if isinstance(plan.start, Nodes) and any(term.kind for term in plan.start.terms):
            held = self.nodes.terms(self.reached(plan.start, ()).nodes)
            self.facts.absent.update(set(plan.start.terms).difference(held))
        super()._check_held(plan)

    def _frame(self, plan: Plan, columns: Sequence[Expression]) -> Frame:
        there = self._pushdown.longest(plan)
        if (done := len(there.steps)) < last_move(plan.steps):
            return super().frame(plan.start, plan.steps)
        base, rest = Plan(plan.start, plan.steps[:done]), plan.steps[done:]
        if rest and not self.facts.is_small(there):
            with suppress(NotCompiledError):
                match rest:
                    case (Group(keys) as step, *later):
                        groups = self._grouped(base, there, keys, (*later, *columns))
                        return apply_steps(self.evaluator, groups.after(step), later)
                    case (Order() as order, *later):
                        return self._head(base, there, order, later)
                there = self._pushdown.loosely(there, rest[0])
        return apply_steps(self.evaluator, self._frame_from(base, there), rest)

    def _grouped(
        self, members: Plan, there: Plan | None, keys: Sequence[Expression], later: Sequence[Operator]
    ) -> Frame:
        if there is None or self.facts.is_small(there):
            raise NotCompiledError
        keys = list(dict.fromkeys(keys))
        aggregates = dict.fromkeys([SIZE, *(one for part in later for one in aggregates_in(part, keys))])
        compiler = self._pushdown.compiler(there, [*keys, *aggregates])
        compiled = {one: compile_aggregate(compiler, there, keys, one) for one in aggregates}
        return ServerGroups(self, self.facts, members, keys, compiled, self._shown).frame()

    def _head(self, base: Plan, there: Plan, order: Order, later: Sequence[Step]) -> Frame:
        """Slices of the start of an order need only the best by its first key, with their ties."""
        slices = [step for step in later if isinstance(step, Slice) and step.part != "last"]
        cuts = [at for at, step in enumerate(slices, 1) if step.part != "skip"]
        require(cuts and list(later[: cuts[0]]) == slices[: cuts[0]])
        slices, key = slices[: cuts[0]], order.keys[0]
        count, needed = sum(step.n for step in slices), slices[-1].n if slices[-1].part == "first" else 1
        while count < self.facts.kinds(there).total():
            best = Best(key.value, not key.descending, count)
            head = self._frame_from(base, there.then(self._pushdown.step(there, best)))
            frame = apply_steps(self.evaluator, head, (order, *slices))
            if frame.size >= needed:
                return apply_steps(self.evaluator, frame, later[len(slices) :])
            require(head.size >= count)  # else the rest have no number or date to go by
            count = head.size * _GROWTH
        raise NotCompiledError

    def _frame_from(self, plan: Plan, there: Plan) -> Frame:
        nodes, ranks = self._fetched(there)
        return replace(self.frame_of(plan, nodes), ranks=ranks)

    def _fetched(self, there: Plan) -> tuple[Ints, Ints | None]:
        """The members, and if they are ranked their ranks, which are equal for ties."""
        if not isinstance(request := answers_request(there), Ranks):
            return self.facts.some(there, None), None
        if request not in self.facts.reply.rows:
            self.facts.make_room(self.facts.kinds(there).total())
        sign = 1 if request.top.lowest else -1
        rows = sorted({(sign * key, term) for term, key in self.facts.ask([request]).rows[request]})
        nodes = np.array([self.facts.number(term) for _, term in rows], np.int32)
        return nodes, np.unique(np.array([key for key, _ in rows], np.object_), return_inverse=True)[1]


def _path_shown(column: Expression) -> Path:
    value = column.value if isinstance(column, Aggregation) else column
    return value.path if isinstance(value, Column) else ()
