"""Proofs: the facts by which a plan reached each answer, found by going back through its steps.

A proof is a list of rows: first the path from the start to the answer, then what each condition rested on.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from answerpath.core.answer import EVIDENCE_LIMIT
from answerpath.core.plan import (
    Aggregate,
    Among,
    Best,
    Compare,
    Contains,
    Edge,
    Exists,
    Filter,
    Follow,
    Having,
    Instances,
    Nodes,
    OfType,
    Order,
    Path,
    Plan,
    Shift,
    Slice,
    Step,
    Tally,
    Top,
    Unite,
    Where,
)
from answerpath.core.terms import Term
from answerpath.runtime.budget import check_memory, check_time
from answerpath.store.index.arrays import Flags, Floats, Ints, distinct, firsts, locate, pack
from answerpath.store.query import walks
from answerpath.store.query.adjacency import Hops, stated_rows
from answerpath.store.query.sets import SetExecutor, is_aimed, is_reversible

Rows = list[int]
Score = Callable[[Ints], Floats]

INSTEAD_SHOWN = 10
"""How many of the facts that hold instead are shown for a negation, and how many rivals in a comparison."""
_NODES_AT_ONCE = 64
_WAY_BYTES = 200  # the lists that hold one way, or one proof
_ROW_BYTES = 16


@dataclass(slots=True)
class _Proof:
    """Both parts grow at the front, as the steps are gone through from the last."""

    path: Rows = field(default_factory=list)
    conditions: Rows = field(default_factory=list)


class Prover(ABC):
    """`members` is how many members a count or an aggregate shows; None for all."""

    def __init__(self, executor: SetExecutor, members: int | None = EVIDENCE_LIMIT) -> None:
        self._executor, self._adjacency = executor, executor.adjacency
        self._members = members

    def of_members(self, plan: Plan, nodes: Ints) -> list[Rows]:
        """A proof for each of these nodes, which are in the plan's result."""
        if plan.end is not None:
            return for_each(self.of_value(plan), len(nodes))
        check_memory(len(nodes) * _WAY_BYTES)
        proofs = [_Proof() for _ in nodes]
        pending, first = proofs, self._before_rows(plan)
        for position in reversed(range(first, len(plan.steps))):
            if not pending:
                break
            check_time()
            step = plan.steps[position]
            before = Plan(plan.start, plan.steps[:position])
            if isinstance(step, Follow):
                nodes = self._back_through(step, self._executor.members(before), nodes, pending)
            elif isinstance(step, Shift):
                earlier = self._executor.positions.shifted(nodes, -1 if step.to == "next" else 1)
                for proof, *ends in zip(pending, *map(self._of_positions, (earlier, nodes)), strict=True):
                    proof.path[:0] = chained(ends)
                nodes = earlier
            elif isinstance(step, Unite):
                stays = locate(self._executor.members(before), nodes)[1]
                united = (proof for proof, stay in zip(pending, stays, strict=True) if not stay)
                for proof, rows in zip(united, self.of_members(step.plan, nodes[~stays]), strict=True):
                    proof.path[:0] = rows
                nodes, pending = (
                    nodes[stays],
                    [proof for proof, stay in zip(pending, stays, strict=True) if stay],
                )
            else:
                rivals = self._of_rivals(before, step)
                for proof, rows in zip(pending, self._of_kept(before, step, nodes), strict=True):
                    proof.conditions[:0] = rows + rivals
        if first and pending:
            for proof, rows in zip(
                pending, self.of_members(Plan(plan.start, plan.steps[:first]), nodes), strict=True
            ):
                proof.path[:0] = rows
        for proof, rows in zip(pending, [] if first else self._of_start(plan, nodes), strict=not first):
            proof.conditions[:0] = rows
        return [proof.path + proof.conditions for proof in proofs]

    def of_value(self, plan: Plan) -> Rows:
        """The proof of a count, an aggregate, or a yes or no."""
        open_plan, end = Plan(plan.start, plan.steps), plan.end
        members = self._executor.reached(plan.start, plan.steps).ordered
        if not len(members):
            return self._of_emptiness(open_plan)
        if not isinstance(end, Aggregate):
            return chained(
                self.of_members(open_plan, members[: 1 if isinstance(end, Exists) else self._members])
            )
        extreme = end.function in ("minimum", "maximum")
        score = partial(self._executor.keys, lowest=end.function == "minimum")
        best = walks.best_score(self._adjacency, members, end.path, score)
        order = np.argsort(-best, kind="stable") if extreme else np.arange(len(best))
        members = members[order[~np.isnan(best[order])]][: self._members]
        values = self.paths(members, end.path, 1 if extreme else self._members, score, every_fact=True)
        proofs = self.of_members(open_plan, members)
        return chained(proof + _rows(ways) for proof, ways in zip(proofs, values, strict=True))

    def paths(
        self, nodes: Ints, path: Path, limit: int | None, score: Score | None = None, every_fact: bool = False
    ) -> list[list[tuple[Rows, int]]]:
        """From each node, the rows and the end of one way to each of its best ends. NaN rules an end out.

        With `every_fact`, an end is given once for each fact that leads to it.
        """
        found: list[list[tuple[Rows, int]]] = [[] for _ in nodes]
        ways = 0
        for first in range(0, len(nodes), _NODES_AT_ONCE):
            ends = nodes[first : first + _NODES_AT_ONCE]
            origins, rows = np.arange(len(ends)), np.empty((len(ends), 0), np.int64)
            for place, edge in enumerate(path, 1):
                hops = walks.hops_from(self._adjacency, ends, edge, repeats=True)
                keys = pack(
                    origins[hops.origins],
                    stated_rows(hops.rows) if every_fact and place == len(path) else hops.targets,
                )
                order = keys.argsort(kind="stable")
                order = order[firsts(keys[order])]
                before = hops.origins[order]
                origins, ends = origins[before], hops.targets[order]
                rows = np.column_stack([rows[before], hops.rows[order]])
            order = np.arange(len(ends))
            if score:
                scores = score(ends)
                order = np.lexsort((-scores, origins))
                order = order[~np.isnan(scores[order])]
            if limit is not None:
                owners = origins[order]
                order = order[np.arange(len(order)) - owners.searchsorted(owners) < limit]
            check_memory((ways := ways + len(order)) * _WAY_BYTES)
            for origin, way, end in zip(
                origins[order].tolist(), rows[order].tolist(), ends[order].tolist(), strict=True
            ):
                found[first + origin].append((way, end))
        return found

    def counted(self, nodes: Ints, path: Path, of: Plan | None) -> list[Rows]:
        """The ways to what is counted from each node."""
        score = None if of is None else _scoring(partial(self._executor.passes, Among(of)))
        return [_rows(ways) for ways in self.paths(nodes, path, self._members, score)]

    @abstractmethod
    def _before_rows(self, plan: Plan) -> int:
        """How many steps there are up to the end of the last that work on groups or rows."""

    @abstractmethod
    def _of_general(self, before: Plan, step: Step, nodes: Ints) -> list[Rows]:
        """What a step on expressions rested on, for these members of the set before it."""

    def _of_kept(self, before: Plan, step: Step, nodes: Ints) -> list[Rows]:
        if isinstance(step, OfType | Where | Top) and self._executor.is_plain(Plan(before.start, (step,))):
            return self._of_condition(step, nodes)
        if isinstance(step, Slice):
            return self._of_positions(nodes)
        return self._of_general(before, step, nodes)

    def _of_positions(self, nodes: Ints) -> list[Rows]:
        """The facts that give the nodes a type, whose lines show where they stand."""
        hops = self._executor.classes.declarations(nodes)
        rows: list[Rows] = [[] for _ in nodes]
        for origin, row in zip(hops.origins.tolist(), hops.rows.tolist(), strict=True):
            rows[origin].append(row)
        return rows

    def _of_start(self, plan: Plan, nodes: Ints) -> list[Rows]:
        start, first = plan.start, plan.steps[0] if plan.steps else None
        if isinstance(start, Instances):
            return self._executor.classes.proofs(nodes, start.type)
        if isinstance(start, Having) and not _shows(first, start.edge):
            return [_rows(ways) for ways in self.paths(nodes, (start.edge,), 1)]
        return [[] for _ in nodes]

    def _back_through(self, step: Follow, before: Ints, nodes: Ints, proofs: Sequence[_Proof]) -> Ints:
        """Extend each proof back to a member of the set before the step, and return those members."""
        if is_aimed(step):
            hops = walks.hops_to(
                self._adjacency, before, step.path[0], self._executor.nodes.find_all(step.to)
            )
            return _extend(proofs, *_arrivals(hops, before, nodes))
        if not step.repeat:
            return self._back_along(step.path, before, nodes, proofs)
        levels = [before, *walks.levels(self._adjacency, before, step.path)]
        nodes, started = nodes.copy(), np.zeros(len(nodes), np.bool_)
        for depth in range(len(levels) - 1, 0, -1):
            check_time()
            started |= locate(levels[depth], nodes)[1]
            if len(active := started.nonzero()[0]):
                some = [proofs[position] for position in active.tolist()]
                nodes[active] = self._back_along(step.path, levels[depth - 1], nodes[active], some)
        return nodes

    def _back_along(self, path: Path, before: Ints, nodes: Ints, proofs: Sequence[_Proof]) -> Ints:
        layers = [before]
        for edge in path[:-1]:
            layers.append(self._adjacency.step(layers[-1], edge))
        for edge, layer in reversed(list(zip(path, layers, strict=False))):
            if edge.qualifier or len(layer) <= len(nodes):
                nodes = _extend(proofs, *_arrivals(self._adjacency.hops(layer, edge), layer, nodes))
            else:
                hops = self._adjacency.hops(nodes, edge.reversed())
                inside = locate(layer, hops.targets)[1].nonzero()[0][::-1]
                chosen = np.empty(len(nodes), np.intp)
                chosen[hops.origins[inside]] = inside  # the last written, so the first fact, stays
                nodes = _extend(proofs, hops.targets[chosen], hops.rows[chosen])
        return nodes

    def _of_condition(self, step: OfType | Where | Top, nodes: Ints) -> list[Rows]:
        executor = self._executor
        match step:
            case OfType(type_id):
                return executor.classes.proofs(nodes, type_id)
            case Top(path, by_count=True, of=of) | Where(path, Tally(of=of)):
                return self.counted(nodes, path, of)
            case Top(path, lowest):
                return [
                    _rows(ways) for ways in self.paths(nodes, path, 1, partial(executor.keys, lowest=lowest))
                ]
            case Where(negate=True):
                return self._instead(step, nodes)
        test = step.test
        assert not isinstance(test, Tally)
        score = _scoring(partial(executor.passes, test)) if test else None
        found = [ways[0] for ways in self.paths(nodes, step.path, 1, score)]
        ends = np.array([end for _, end in found], np.int32)
        if isinstance(test, Among):  # read from the other start, towards the answer
            proofs = self.of_members(test.plan, ends)
            return [proof + rows[::-1] for proof, (rows, _) in zip(proofs, found, strict=True)]
        if isinstance(test, Contains):
            labels = map(executor.nodes.label, ends.tolist())
            return [
                rows + list(label[:1] if label else ())
                for (rows, _), label in zip(found, labels, strict=True)
            ]
        bounds = for_each(self._of_bounds(test), len(found))
        return [rows + other for (rows, _), other in zip(found, bounds, strict=True)]

    def _of_bounds(self, test: object) -> Rows:
        """Where the values came from that a comparison was made with."""
        if not isinstance(test, Compare) or isinstance(test.value, Term):
            return []
        plan = test.value
        if plan.end is not None or self._executor.has_rows(plan):
            return self.of_value(plan)
        nodes = self._executor.members(plan)
        order = np.argsort(-self._executor.keys(nodes, lowest=">" in test.operator), kind="stable")
        return chained(self.of_members(plan, nodes[order[:INSTEAD_SHOWN]]))

    def _of_rivals(self, before: Plan, step: Step) -> Rows:
        """When named entities are compared, the losers' values decide it too."""
        if isinstance(step, Top | Best | Order) and isinstance(before.start, Nodes) and not before.steps:
            nodes = self._executor.members(before)
            return chained(self._of_kept(before, step, nodes)) if len(nodes) <= INSTEAD_SHOWN else []
        return []

    def _instead(self, step: Where, nodes: Ints) -> list[Rows]:
        """The facts that hold of nodes which fail a test."""
        bounds = for_each(self._of_bounds(step.test), len(nodes))
        found = self.paths(nodes, path_instead(step), INSTEAD_SHOWN)
        return [_rows(ways) + other for ways, other in zip(found, bounds, strict=True)]

    def _of_emptiness(self, plan: Plan) -> Rows:
        """What holds instead, at the step where the last members fell away."""
        executor, steps = self._executor, plan.steps
        sides = []
        for position in reversed(range(len(steps))):
            members = executor.reached(plan.start, steps[:position]).ordered[:INSTEAD_SHOWN]
            if len(members):
                before = Plan(plan.start, steps[:position])
                failures = self._of_failure(before, steps[position], members)
                sides.append(chained(map(list.__add__, self.of_members(before, members), failures)))
                break
        # "Did he direct it?" is best answered from the other side too: by who did.
        last, earlier = steps[-1] if steps else None, steps[-2] if len(steps) > 1 else None
        if (
            isinstance(last, Where)
            and isinstance(last.test, Among)
            and not last.negate
            and not last.test.plan.end
        ):
            path = last.path or (earlier.path if isinstance(earlier, Follow) else ())
            others = executor.members(last.test.plan)[:INSTEAD_SHOWN]
            proofs, found = (
                self.of_members(last.test.plan, others),
                self.paths(others, reverse(path), INSTEAD_SHOWN),
            )
            sides.append(chained(proof + _rows(ways) for proof, ways in zip(proofs, found, strict=True)))
        return chained(sorted(sides, key=len))

    def _of_failure(self, before: Plan, step: Step, nodes: Ints) -> list[Rows]:
        if self._executor.has_rows(before) or not isinstance(step, Where | Filter | OfType):
            return [[] for _ in nodes]
        if isinstance(step, Where):
            return self._of_kept(before, Where(step.path, step.test, not step.negate), nodes)
        return (
            self._of_positions(nodes) if isinstance(step, OfType) else self._of_general(before, step, nodes)
        )


def path_instead(step: Where) -> Path:
    """The path along which to show what holds of a node that fails a test."""
    if not step.path and isinstance(step.test, Among) and step.test.plan.steps:
        last = step.test.plan.steps[-1]
        return (
            reverse(last.path) if isinstance(last, Follow) else last.path if isinstance(last, Where) else ()
        )
    return step.path


def _shows(step: Step | None, edge: Edge) -> bool:
    """Whether a step's own proof always has a fact along this edge."""
    match step:
        case (
            Follow(path)
            | Top(path, by_count=False)
            | Where(path, None | Among() | Compare() | Contains(), False)
        ):
            return path[:1] == (edge,)
    return False


def _scoring(passes: Callable[[Ints], Flags]) -> Score:
    return lambda nodes: np.where(passes(nodes), 0.0, np.nan)


def reverse(path: Path) -> Path:
    return tuple(edge.reversed() for edge in reversed(path)) if is_reversible(path) else ()


def _rows(ways: Iterable[tuple[Rows, int]]) -> Rows:
    return chained(rows for rows, _ in ways)


def for_each(proof: Rows, count: int) -> list[Rows]:
    """One proof for many, each of which will hold a copy."""
    proof = list(dict.fromkeys(proof))
    check_memory(len(proof) * count * _ROW_BYTES)
    return [proof] * count


def chained(proofs: Iterable[Rows]) -> Rows:
    return [row for rows in proofs for row in rows]


def _arrivals(hops: Hops, layer: Ints, nodes: Ints) -> tuple[Ints, Ints]:
    """For each node, the start and row of the first hop out of the layer that arrives at it."""
    wanted = distinct(nodes)
    places, found = locate(wanted, hops.targets)
    arriving = found.nonzero()[0][::-1]
    chosen = np.empty(len(wanted), np.intp)
    chosen[places[arriving]] = arriving
    chosen = chosen[wanted.searchsorted(nodes)]
    return layer[hops.origins[chosen]], hops.rows[chosen]


def _extend(proofs: Sequence[_Proof], nodes: Ints, rows: Ints) -> Ints:
    for proof, row in zip(proofs, rows.tolist(), strict=True):
        proof.path.insert(0, row)
    return nodes
