"""Running plans over whole sets at a time. A set is a sorted array of nodes."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal, localcontext
from functools import partial
from operator import mul

import numpy as np

from answerpath.core.plan import (
    Aggregate,
    Among,
    Compare,
    Contains,
    Count,
    Exists,
    Follow,
    Having,
    Instances,
    Nodes,
    OfType,
    Path,
    Plan,
    Start,
    Step,
    Table,
    Tally,
    Top,
    Unite,
    Where,
)
from answerpath.core.terms import Kind, Term, number_key
from answerpath.store.index.arrays import NOTHING, Flags, Floats, Ints, distinct, joined, locate
from answerpath.store.query import walks
from answerpath.store.query.adjacency import Adjacency
from answerpath.store.query.classes import Classes
from answerpath.store.query.compare import OPERATORS, Values, against_any, compare, exactly
from answerpath.store.query.memo import Memo
from answerpath.store.query.nodes import NodeTable

_MEMBERS_KEPT = 8_000_000
_ENTRY_WEIGHT = 500  # what remembering a plan costs, in members
_SUM_DIGITS = 200
_SCALES = (Kind.NUMBER, Kind.DATE)


@dataclass(frozen=True, slots=True)
class Reached:
    """A set, and its members best first if a ranking made it."""

    nodes: Ints
    ranking: Ints | None = None

    @property
    def ordered(self) -> Ints:
        return self.nodes if self.ranking is None else self.ranking

    def keeping(self, flags: Flags) -> "Reached":
        nodes = self.nodes[flags]
        return Reached(nodes, None if self.ranking is None else self.ranking[locate(nodes, self.ranking)[1]])


class Executor:
    """Remembers the sets of recent plans, so that a plan one step longer costs one step."""

    def __init__(self, adjacency: Adjacency, nodes: NodeTable, classes: Classes) -> None:
        self.adjacency, self.nodes, self.classes = adjacency, nodes, classes
        self._sets: Memo[tuple[Start, tuple[Step, ...]], Reached] = Memo(_MEMBERS_KEPT)

    def reached(self, start: Start, steps: tuple[Step, ...]) -> Reached:
        done = len(steps)
        while (known := self._sets.get((start, steps[:done]))) is None and done:
            done -= 1
        reached = known or self._kept(start, (), Reached(self._start(start)))
        for position in range(done, len(steps)):
            reached = self._kept(start, steps[: position + 1], self._apply(start, reached, steps[position]))
        return reached

    def members(self, plan: Plan) -> Ints:
        """The nodes in a plan's result."""
        if plan.end is None:
            return self.reached(plan.start, plan.steps).nodes
        return self.nodes.find_all(self.terms(plan))

    def among(self, plan: Plan | None) -> Ints | None:
        return None if plan is None else self.members(plan)

    def terms(self, plan: Plan) -> list[Term]:
        """A plan's answers."""
        nodes = self.reached(plan.start, plan.steps).ordered
        match plan.end:
            case Count():
                return [Term(str(len(nodes)), Kind.NUMBER)]
            case Exists():
                return [Term("true" if len(nodes) else "false", Kind.BOOLEAN)]
            case Aggregate() as end:
                return self._aggregate(nodes, end)
            case Table(columns):
                last = columns[-1]
                if last.count:
                    counts = walks.tally(self.adjacency, nodes, last.path, self.among(last.of))
                    return [Term(str(count), Kind.NUMBER) for count in dict.fromkeys(counts.tolist())]
                found = walks.pairs(self.adjacency, nodes, last.path, self.among(last.of))
                nodes = distinct(joined([ends for _, ends in found]))
        return self.nodes.terms(nodes)

    def passes(self, test: Among | Compare | Contains, nodes: Ints) -> Flags:
        match test:
            case Among(plan):
                return locate(self.members(plan), nodes)[1]
            case Compare(_, value):
                return self.compared(nodes, test, [value] if isinstance(value, Term) else self.terms(value))
            case Contains(text):
                wanted = text.casefold()
                flags: Flags = self.nodes.column(nodes, "kinds") <= Kind.TEXT
                flags[flags] = [wanted in name.casefold() for name in self.nodes.names(nodes[flags])]
                return flags

    def compared(self, nodes: Ints, test: Compare, bounds: Sequence[Term]) -> Flags:
        """What is neither number nor date can only be the same node as another, or not."""
        values = Values.of_nodes(self.nodes, nodes)
        flags = compare(values, test.operator, Values.of_terms(bounds))
        if len(long := values.rounded()):
            numbers = exactly(self.nodes.terms(nodes[long]))
            flags[long] = against_any(numbers, test.operator, exactly(bounds))
        others = {term for term in bounds if term.kind not in _SCALES}
        if others and test.operator in ("=", "!="):
            same = locate(self.nodes.find_all(list(others)), nodes)[1]
            flags |= same if test.operator == "=" else ~same | (len(others) > 1)
        return flags

    def keys(self, nodes: Ints, lowest: bool = False) -> Floats:
        """Scores by which the highest (or lowest) number or date comes first."""
        values = Values.of_nodes(self.nodes, nodes)
        keys = values.keys()
        if len(long := values.rounded()):  # use ranks, in which the last digits break ties
            ranks = np.unique(exactly(self.nodes.terms(nodes[long])), return_inverse=True)[1]
            known = ~np.isnan(keys)
            keys[known] = np.unique(keys[known], return_inverse=True)[1]
            keys[long] += ranks / len(long)
        return -keys if lowest else keys

    def _kept(self, start: Start, steps: tuple[Step, ...], reached: Reached) -> Reached:
        return self._sets.keep((start, steps), reached, len(reached.nodes) + _ENTRY_WEIGHT)

    def _start(self, start: Start) -> Ints:
        match start:
            case Nodes(terms):
                return self.nodes.find_all(terms)
            case Instances(type_id):
                return self.classes.instances(type_id)
            case Having(edge):
                return self.adjacency.heads(edge)

    def _apply(self, start: Start, reached: Reached, step: Step) -> Reached:
        if isinstance(step, Unite):
            return Reached(distinct(joined([reached.nodes, self.members(step.plan)])))
        if not len(reached.nodes):
            return reached
        match step:
            case Follow():
                nodes = self._follow(reached.nodes, step)
                if step.others and isinstance(start, Nodes):
                    nodes = nodes[~locate(self.reached(start, ()).nodes, nodes)[1]]
                return Reached(nodes)
            case OfType(type_id):
                return reached.keeping(self.classes.are(reached.nodes, type_id))
            case Where():
                return reached.keeping(self._where(reached.nodes, step) ^ step.negate)
            case Top():
                return self._top(reached.nodes, step)

    def _follow(self, nodes: Ints, step: Follow) -> Ints:
        if is_aimed(step):
            return distinct(
                walks.hops_to(self.adjacency, nodes, step.path[0], self.nodes.find_all(step.to)).targets
            )
        if step.repeat:
            return distinct(joined(list(walks.levels(self.adjacency, nodes, step.path))))
        return walks.reach(self.adjacency, nodes, step.path)

    def _where(self, nodes: Ints, step: Where) -> Flags:
        test = step.test
        if isinstance(test, Tally):
            counts = walks.tally(self.adjacency, nodes, step.path, self.among(test.of))
            flags: Flags = OPERATORS[test.operator](counts, test.count)
            return flags
        if isinstance(test, Among) and is_reversible(step.path):
            goals = self.members(test.plan)
            if len(goals) < len(nodes) and len(step.path) == 1:
                return locate(self.adjacency.step(goals, step.path[0].reversed()), nodes)[1]
        return walks.leading_to(
            self.adjacency, nodes, step.path, partial(self.passes, test) if test else None
        )

    def _top(self, nodes: Ints, step: Top) -> Reached:
        if step.by_count:
            counts = walks.tally(self.adjacency, nodes, step.path, self.among(step.of))
            scores = counts * (-1.0 if step.lowest else 1.0)
        else:
            scores = walks.best_score(
                self.adjacency, nodes, step.path, partial(self.keys, lowest=step.lowest)
            )
        known = scores[~np.isnan(scores)]
        if step.k < 1 or not len(known):
            return Reached(NOTHING)
        place = max(0, len(known) - step.k)
        kept = np.flatnonzero(scores >= np.partition(known, place)[place])
        return Reached(nodes[kept], nodes[kept[np.argsort(-scores[kept], kind="stable")]])

    def _aggregate(self, nodes: Ints, end: Aggregate) -> list[Term]:
        if end.function in ("minimum", "maximum"):
            ends = walks.reach(self.adjacency, nodes, end.path)
            keys = self.keys(ends, lowest=end.function == "minimum")
            return [] if np.isnan(keys).all() else [self.nodes.term(int(ends[np.nanargmax(keys)]))]
        total, count = Decimal(0), 0
        with localcontext(prec=_SUM_DIGITS):  # sums are exact: 0.1 and 0.2 make 0.3
            for _, ends in walks.pairs(self.adjacency, nodes, end.path):
                values = Values.of_nodes(self.nodes, ends)
                numbers = ends[(values.kinds == Kind.NUMBER) & np.isfinite(values.magnitudes)]
                count += len(numbers)
                numbers, times = np.unique_counts(numbers)
                total += sum(map(mul, exactly(self.nodes.terms(numbers)), times.tolist()))
            if end.function == "sum":
                return [Term(number_key(total), Kind.NUMBER)]
            return [Term(number_key(float(total / count)), Kind.NUMBER)] if count else []


def is_aimed(step: Follow) -> bool:
    """Whether `to` applies."""
    return bool(step.to and len(step.path) == 1 and step.path[0].qualifier)


def is_reversible(path: Path) -> bool:
    """A qualified edge cannot be walked back from the property's value."""
    return not any(edge.qualifier for edge in path)
