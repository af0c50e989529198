"""Running any plan: its steps on sets go to `sets`, and those on expressions, with its end, to `rows`."""

from dataclasses import replace

import numpy as np

from answerpath.core.errors import InputError
from answerpath.core.plan import (
    Aggregate,
    Aggregation,
    Among,
    Column,
    Connection,
    Count,
    Distinct,
    Exists,
    Expression,
    Filter,
    Follow,
    Nodes,
    Plan,
    Start,
    Step,
    Summary,
    Table,
    Unite,
    Where,
)
from answerpath.core.terms import Kind, Term
from answerpath.store.index.arrays import Ints, distinct, joined
from answerpath.store.query.adjacency import Adjacency
from answerpath.store.query.classes import Classes
from answerpath.store.query.connections import shortest_path
from answerpath.store.query.memo import Memo
from answerpath.store.query.nodes import NodeTable
from answerpath.store.query.rows.aggregates import aggregated
from answerpath.store.query.rows.evaluate import Evaluator
from answerpath.store.query.rows.frames import Binding, Frame
from answerpath.store.query.rows.links import Domain
from answerpath.store.query.rows.ordering import encoded, first_of_each
from answerpath.store.query.rows.steps import apply_steps, grouped
from answerpath.store.query.rows.tables import Block, overlap, tabulated, without_repeats
from answerpath.store.query.rows.values import MISSING, Cells, Values
from answerpath.store.query.sets import Reached, SetExecutor, is_aimed, last_move

_MEMBERS_KEPT = 8_000_000
_ENTRY_WEIGHT = 500


class Executor(SetExecutor):
    def __init__(self, adjacency: Adjacency, nodes: NodeTable, classes: Classes) -> None:
        super().__init__(adjacency, nodes, classes)
        self.evaluator = Evaluator(self)
        self._domains: Memo[Plan, Domain] = Memo(_MEMBERS_KEPT)
        self._answers: Memo[Plan, Values] = Memo(_MEMBERS_KEPT)

    def forget_results(self) -> None:
        """Keep only the columns, and the sets that they start from. For timing."""
        self._sets.clear()
        self._answers.clear()

    def frame(self, start: Start, steps: tuple[Step, ...]) -> Frame:
        """The members after these steps, none of which is a table."""
        base = Plan(start, steps[: last_move(steps)])  # whose links outlast any one filter
        frame, listed = self.frame_of(base), self.reached(base.start, base.steps).ranking
        if listed is not None:
            rows = self.reached(base.start, base.steps).nodes.searchsorted(listed)
            frame = replace(frame.take(rows), ranks=np.arange(len(rows)))
        return apply_steps(self.evaluator, frame, steps[len(base.steps) :])

    def frame_of(self, plan: Plan, nodes: Ints | None = None) -> Frame:
        """A row for each member of a plan that ends with a move, or for each of these members of any."""
        if nodes is not None:
            domain = Domain(distinct(nodes), self.nodes)
            return Frame(plan, len(nodes), {(): Binding(domain, None, domain.nodes.searchsorted(nodes))})
        if (kept := self._domains.get(plan)) is None:
            kept = Domain(self.reached(plan.start, plan.steps).nodes, self.nodes, plan)
            self._domains.keep(plan, kept, len(kept) + _ENTRY_WEIGHT)
        return Frame(plan, len(kept), {(): Binding(kept)})

    def blocks(self, plan: Plan) -> list[Block]:
        """What a plan gives as rows, before any count. A set is one column, and groups are their keys."""
        if isinstance(plan.end, Aggregate | Summary):
            self._check_held(plan)
            members, summary = by_facts(plan)
            whole = grouped(self.evaluator, self.frame(members.start, members.steps), ())
            return [tabulated(self.evaluator, whole, summary.columns)]
        steps = (*plan.steps, plan.end) if isinstance(plan.end, Table) else plan.steps
        place = next((at for at, step in enumerate(steps) if isinstance(step, Table)), len(steps))
        frame = self.frame(plan.start, steps[:place])
        columns: tuple[Expression, ...] = tuple(frame.groups.keys) if frame.groups else (Column(()),)
        if place < len(steps) and isinstance(table := steps[place], Table):
            columns = table.columns
        blocks = [tabulated(self.evaluator, frame, columns)]
        for step in steps[place + 1 :]:
            match step:
                case Distinct():
                    blocks = without_repeats(blocks, self.nodes)
                case Unite(other):
                    blocks = without_repeats([*blocks, *self.blocks(other)], self.nodes)
                case Where(_, Among(other), negate):
                    blocks = overlap(blocks, self.blocks(other), self.nodes, not negate)
        return blocks

    def terms(self, plan: Plan) -> list[Term]:
        match plan.end:
            case Count():
                return [Term(str(self.size(plan)), Kind.NUMBER)]
            case Exists():
                return [Term("true" if self.size(plan) else "false", Kind.BOOLEAN)]
            case Connection() as end:
                if (path := shortest_path(self, plan, end)) is None:
                    return []
                return (
                    [Term(str(len(path.rows)), Kind.NUMBER)] if end.length else self.nodes.terms(path.nodes)
                )
            case None if not self.has_rows(plan):
                return self.nodes.terms(self.reached(plan.start, plan.steps).ordered)
        values = self.answers(plan)
        return [term for term in values.named(np.arange(len(values)), self.nodes)[0] if term]

    def size(self, plan: Plan) -> int:
        """How many members, groups or rows there are before a plan's end."""
        if not self.has_rows(plan):
            return len(self.reached(plan.start, plan.steps).nodes)
        if any(isinstance(step, Table) for step in plan.steps):
            return sum(block.frame.size for block in self.blocks(Plan(plan.start, plan.steps)))
        return self.frame(plan.start, plan.steps).size

    def members(self, plan: Plan) -> Ints:
        if plan.end is None:
            return self.reached(plan.start, plan.steps).nodes
        return distinct(self._held(self.answers(plan)))

    def answers(self, plan: Plan) -> Values:
        if (known := self._answers.get(plan)) is None:
            known = self._last_column(plan)
            self._answers.keep(plan, known, len(known) + _ENTRY_WEIGHT)
        return known

    def _last_column(self, plan: Plan) -> Values:
        if isinstance(plan.end, Count | Exists | Connection):
            return Values.of_terms(self.terms(plan), self.nodes)
        if (written := self.written(plan)) is not None:
            return written
        if plan.end is None and not self.has_rows(plan):
            place = last_move(plan.steps) - 1
            step = plan.steps[place] if place >= 0 else None
            if isinstance(step, Follow) and step.path and not step.repeat and self.units(step.path[-1]):
                before = Plan(plan.start, plan.steps[:place]).then(Follow(step.path[:-1]))
                plan = before.ending(Table((Column(step.path[-1:], plan),)))  # the facts hold the units
        first, *others = (_different(block.cells[-1]) for block in self.blocks(plan))
        for other in others:
            first = _different(Cells.of(first.joined(other)))
        return first

    def written(self, plan: Plan) -> Values | None:
        """A list of values, or an aggregate of one, means the same whether or not the graph holds them."""
        if plan.steps or not isinstance(plan.start, Nodes) or not all(t.kind for t in plan.start.terms):
            return None
        terms = list(dict.fromkeys(plan.start.terms))
        values = Values.of_terms(terms, self.nodes)
        match plan.end.general() if isinstance(plan.end, Aggregate) else plan.end:
            case None:
                return values
            case Summary((Aggregation(function, Column((), None), None),), ()) if terms:
                owners = np.zeros(len(terms), np.intp)
                return _different(aggregated(function, Cells.of(values), owners, 1, self.nodes, "the set"))
        return None

    def _check_held(self, plan: Plan) -> None:
        """Refuse to summarise a list of values without those that the graph lacks."""
        if isinstance(plan.start, Nodes) and not last_move(plan.steps):
            measured = (term for term in plan.start.terms if term.kind in (Kind.NUMBER, Kind.DATE))
            if absent := next((term for term in measured if self.nodes.find(term) is None), None):
                raise InputError(
                    f"the graph has no value {absent.key} to start from; calculate(...) works with any number"
                )

    def _through_rows(self, start: Start, steps: tuple[Step, ...]) -> Reached:
        if self.has_rows(Plan(start, steps)):
            nodes = self._held(self.answers(Plan(start, steps)))
            return Reached(distinct(nodes), nodes)
        frame = self.frame(start, steps)
        nodes = frame.bound[()].nodes()
        return Reached(nodes) if frame.ranks is None else Reached(np.sort(nodes), nodes)

    def _held(self, values: Values) -> Ints:
        """The nodes among some different values, in their order."""
        nodes = np.full(len(values), -1, np.int32) if values.nodes is None else values.nodes.astype(np.int32)
        computed = np.flatnonzero(nodes < 0)
        found = (self.nodes.find(term) if term else None for term in values.named(computed, self.nodes)[0])
        nodes[computed] = [-1 if node is None else node for node in found]
        nodes = nodes[nodes >= 0]
        return joined([nodes[first_of_each(nodes)]])


def by_facts(plan: Plan) -> tuple[Plan, Summary]:
    """A plan's members and its summary.

    A set holds each value once, so an aggregate of the values that a step reached is taken over that step's
    facts: two prices of 5 make 10.
    """
    members = Plan(plan.start, plan.steps)
    summary = plan.end.general() if isinstance(plan.end, Aggregate) else plan.end
    assert isinstance(summary, Summary)
    place = last_move(plan.steps) - 1
    step, after = plan.steps[place] if place >= 0 else None, plan.steps[place + 1 :]
    own = [
        c for c in summary.columns if isinstance(c, Aggregation) and c == Aggregation(c.function, Column(()))
    ]
    if not (isinstance(step, Follow) and step.path and len(own) == len(summary.columns)):
        return members, summary
    if step.repeat or not all(isinstance(later, Where | Filter) for later in after):
        return members, summary
    if any(column.function == "count" for column in own):
        return members, summary
    edge, before = step.path[-1], Plan(plan.start, plan.steps[:place])
    before = before.then(Follow(step.path[:-1])) if step.path[:-1] else before
    where = Where((replace(edge, qualifier=""),), Among(Plan(Nodes(step.to)))) if is_aimed(step) else None
    column = Column((edge,), members if after or step.others else None)
    return before, replace(summary, columns=tuple(Aggregation(c.function, column, where) for c in own))


def _different(cells: Cells) -> Values:
    """Each value that is there once, in the order of the rows."""
    codes, values = encoded(cells)
    codes = codes[first_of_each(codes)]
    return values.take(codes[values.kinds[codes] != MISSING])
