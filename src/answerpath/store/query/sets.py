"""Running the steps that take a set to a set, all at once. A set is a sorted array of nodes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from answerpath.core.plan import (
    Aggregate,
    Among,
    Column,
    Compare,
    Compared,
    Condition,
    Constant,
    Contains,
    Count,
    Each,
    Edge,
    Follow,
    Group,
    Having,
    Instances,
    Matches,
    Missing,
    Nodes,
    Not,
    OfType,
    Path,
    Plan,
    Shift,
    Start,
    Step,
    Subplan,
    Table,
    Tally,
    Top,
    Unite,
    Where,
    Within,
    tally,
)
from answerpath.core.records import POSITION
from answerpath.core.terms import Kind, Term
from answerpath.language.units import Unit, unit_of_heading
from answerpath.runtime.budget import check_memory, check_time
from answerpath.store.index.arrays import NOTHING, Flags, Floats, Ints, distinct, joined, locate
from answerpath.store.query import walks
from answerpath.store.query.adjacency import Adjacency
from answerpath.store.query.classes import Classes
from answerpath.store.query.compare import OPERATORS, Measures, against_any, compare, exactly
from answerpath.store.query.memo import Memo
from answerpath.store.query.nodes import NodeTable
from answerpath.store.query.positions import Positions
from answerpath.store.query.rows.units import unit_named
from answerpath.store.query.rows.values import Values

_MEMBERS_KEPT = 8_000_000
_ENTRY_WEIGHT = 500  # what remembering a plan costs, in members
_NAME_BYTES = 100
UNIT = "unit"  # the property of a fact that gives its number's unit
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


class SetExecutor(ABC):
    """Remembers the sets of recent plans, so that a plan one step longer costs one step."""

    def __init__(self, adjacency: Adjacency, nodes: NodeTable, classes: Classes) -> None:
        self.adjacency, self.nodes, self.classes = adjacency, nodes, classes
        self._sets: Memo[tuple[Start, tuple[Step, ...]], Reached] = Memo(_MEMBERS_KEPT)
        self.positions = Positions(classes)
        self._units: dict[Edge, tuple[Unit, ...]] = {}

    def reached(self, start: Start, steps: tuple[Step, ...]) -> Reached:
        done = len(steps)
        while (known := self._sets.get((start, steps[:done]))) is None and done:
            done -= 1
        reached = known or self._kept(start, (), Reached(self._start(start)))
        general = not all(map(self._is_plain, steps[last_move(steps[:done]) : done]))
        for position in range(done, len(steps)):
            check_time()
            step, so_far = steps[position], steps[: position + 1]
            general = (general and last_move(so_far) <= position) or not self._is_plain(step)
            if not general:
                reached = self._kept(start, so_far, self._apply(start, reached, step))
            elif position + 1 == len(steps) or last_move(steps[: position + 2]) > position + 1:
                reached = self._kept(start, so_far, self._through_rows(start, so_far))
        return reached

    @abstractmethod
    def members(self, plan: Plan) -> Ints:
        """The nodes in a plan's result."""

    @abstractmethod
    def terms(self, plan: Plan) -> list[Term]:
        """A plan's answers."""

    @abstractmethod
    def answers(self, plan: Plan) -> Values:
        """The same, with their units."""

    @abstractmethod
    def _through_rows(self, start: Start, steps: tuple[Step, ...]) -> Reached:
        """The set after steps, some of which since the last move are not plain."""

    def examples(self, plan: Plan) -> Ints:
        """Members from which to tell what a set is like. A server's graph gives only some."""
        return self.reached(plan.start, plan.steps).nodes

    def among(self, plan: Plan | None) -> Ints | None:
        return None if plan is None else self.members(plan)

    def has_rows(self, plan: Plan) -> bool:
        """Whether what a plan's steps reach is groups or rows, and not just nodes."""
        return any(isinstance(step, Group | Each | Table) for step in plan.steps[last_move(plan.steps) :])

    def is_plain(self, plan: Plan) -> bool:
        """Whether the steps since the last move all take a set to a set."""
        return all(map(self._is_plain, plan.steps[last_move(plan.steps) :]))

    def _is_plain(self, step: Step) -> bool:
        match step:
            case Where():
                return not self._depends_on_units(step)
            case Top(path, by_count=by_count):
                return by_count or not path or len(self.units(path[-1])) < 2
        return isinstance(step, Follow | OfType | Unite | Shift)

    def needs_expressions(self, where: Where) -> bool:
        """Whether a test of the nodes that the path ends at cannot settle it."""
        return isinstance(where.test, Tally) or self._depends_on_units(where)

    def on_expressions(self, where: Where) -> Condition:
        """The same condition, less its `not`."""
        column = Column(where.path)
        match where.test:
            case Among(plan) | Compare("=", Plan() as plan) if not self._depends_on_units(where):
                return Within(column, plan)
            case Compare(operator, value):
                return Compared(
                    operator, column, Constant(value) if isinstance(value, Term) else Subplan(value)
                )
            case Contains(text):
                return Matches("contains", column, text)
            case Tally(operator, count, of):
                return Compared(operator, tally(where.path, of), Constant(Term(str(count), Kind.NUMBER)))
        return Not(Missing(column))

    def units(self, edge: Edge) -> tuple[Unit, ...]:
        """The units that an edge's facts state, or else the one that its name ends with."""
        if (units := self._units.get(edge)) is None:
            stated = Edge(edge.relation, qualifier=UNIT)
            nodes = (
                self.adjacency.step(self.adjacency.heads(stated), stated)
                if self.states_units(edge)
                else NOTHING
            )
            named = (
                list(map(unit_named, self.nodes.names(nodes))) if len(nodes) else [self.heading_unit(edge)]
            )
            units = self._units[edge] = tuple(dict.fromkeys(filter(None, named)))
        return units

    def states_units(self, edge: Edge) -> bool:
        return not (edge.inverse or edge.qualifier) and (edge.relation, UNIT) in self.adjacency.fact_counts

    def heading_unit(self, edge: Edge) -> Unit | None:
        if edge.inverse and not edge.qualifier:
            return None
        return unit_of_heading(edge.qualifier or self.nodes.relation_name(edge.relation))

    def _depends_on_units(self, where: Where) -> bool:
        if not (where.path and isinstance(test := where.test, Compare)):
            return False
        if isinstance(other := test.value, Term):
            return other.kind is Kind.NUMBER and len(self.units(where.path[-1])) > 1
        if not (units := self.units(where.path[-1])):
            return False
        moves = [step.path for step in other.steps if isinstance(step, Follow)]
        path = (other.end.path if isinstance(other.end, Aggregate) else ()) or (moves[-1] if moves else ())
        if other.end and not isinstance(other.end, Aggregate):
            return not isinstance(other.end, Count)
        return len({*units, *(self.units(path[-1]) if path else ())}) > 1

    def passes(self, test: Among | Compare | Contains, nodes: Ints) -> Flags:
        match test:
            case Among(plan):
                return locate(self.members(plan), nodes)[1]
            case Compare(_, value):
                return self.compared(nodes, test, [value] if isinstance(value, Term) else self.terms(value))
            case Contains(text):
                wanted = text.casefold()
                flags: Flags = self.nodes.column(nodes, "kinds") <= Kind.TEXT
                check_memory(int(flags.sum()) * _NAME_BYTES)
                flags[flags] = [wanted in name.casefold() for name in self.nodes.names(nodes[flags])]
                return flags

    def compared(self, nodes: Ints, test: Compare, bounds: Sequence[Term]) -> Flags:
        """What is neither number nor date can only be the same node as another, or not."""
        values = Measures.of_nodes(self.nodes, nodes)
        flags = compare(values, test.operator, Measures.of_terms(bounds))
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
        values = Measures.of_nodes(self.nodes, nodes)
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
        raise TypeError(start)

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
                return Reached(nodes, self._as_listed(reached.nodes, step, nodes))
            case OfType(type_id):
                return reached.keeping(self.classes.are(reached.nodes, type_id))
            case Where():
                return reached.keeping(self._where(reached.nodes, step) ^ step.negate)
            case Top():
                return self._top(reached.nodes, step)
            case Shift(to):
                nodes = self.positions.shifted(reached.nodes, 1 if to == "next" else -1)
                return Reached(distinct(nodes[nodes >= 0]))
        raise TypeError(step)

    def _as_listed(self, starts: Ints, step: Follow, nodes: Ints) -> Ints | None:
        """The members of one thing's list in their order, if each fact that leads to them has a position."""
        if len(starts) != 1 or len(step.path) != 1 or len(nodes) < 2:
            return None
        edge = step.path[0].untyped()
        if edge.inverse or edge.qualifier or (edge.relation, POSITION) not in self.adjacency.fact_counts:
            return None
        members, stated = (
            walks.hops_from(self.adjacency, starts, one)
            for one in (edge, Edge(edge.relation, qualifier=POSITION))
        )
        positions = dict(
            zip(stated.rows.tolist(), self.nodes.column(stated.targets, "magnitudes"), strict=True)
        )
        places = np.array([positions.get(row, np.nan) for row in members.rows.tolist()])
        if np.isnan(places).any():
            return None
        listed = np.array(list(dict.fromkeys(members.targets[places.argsort(kind="stable")])), nodes.dtype)
        return listed[locate(nodes, listed)[1]]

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
                return locate(walks.reach(self.adjacency, goals, (step.path[0].reversed(),)), nodes)[1]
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


def last_move(steps: tuple[Step, ...]) -> int:
    """How many steps there are up to the last that goes to other nodes. A union of rows is no such step."""
    move = 0
    for done, step in enumerate(steps, 1):
        if isinstance(step, Table):
            break
        if isinstance(step, Follow | Unite | Shift):
            move = done
    return move


def is_aimed(step: Follow) -> bool:
    """Whether `to` applies."""
    return bool(step.to and len(step.path) == 1 and step.path[0].qualifier)


def is_reversible(path: Path) -> bool:
    """A qualified edge cannot be walked back from the property's value."""
    return not any(edge.qualifier for edge in path)
