"""Groups whose keys and aggregates a server worked out. Only members that a proof shows are fetched."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from answerpath.core.plan import (
    Aggregation,
    Column,
    Each,
    Expression,
    Group,
    Operator,
    Plan,
    Tally,
    Top,
    Where,
    tally,
)
from answerpath.core.terms import Kind, Term
from answerpath.store.index.arrays import NOTHING, Ints, distinct, joined
from answerpath.store.query.execute import Executor
from answerpath.store.query.rows.frames import Binding, Frame, Groups, Route, route_of
from answerpath.store.query.rows.links import Domain
from answerpath.store.query.rows.steps import grouped
from answerpath.store.query.rows.values import Cells, Values
from answerpath.store.remote.formulas import Formula, either, every
from answerpath.store.remote.mirror.fetching import FetchedFacts
from answerpath.store.remote.pushdown.aggregates import Compiled, Key, is_term
from answerpath.store.remote.pushdown.operands import require
from answerpath.store.remote.requests import Holds, Members, first

SIZE = Aggregation("count")
_ZERO = Term("0", Kind.NUMBER)
_GROUPS_AT_ONCE = 200


def aggregates_in(part: Operator, keys: Sequence[Expression]) -> Iterator[Aggregation]:
    """Those of a step or a column on groups, which must read their members in no other way."""
    require(not isinstance(part, Each | Group))
    if part in keys or isinstance(part, Plan):
        return
    match part:
        case Aggregation():
            yield part
        case Top():
            yield from aggregates_in(part.key, keys)
        case Where(path, Tally(of=of)):
            yield tally(path, of)
        case Where(path) | Column(path, None):
            starts = [key.path for key in keys if isinstance(key, Column) and key.path]
            require(not path or any(path[: len(start)] == start for start in starts))
        case _:
            require(not isinstance(part, Column))
            for inner in part.parts():
                yield from aggregates_in(inner, keys)


class ServerGroups:
    """`members` is the plan that was grouped. A proof shows up to `shown` members of a group."""

    def __init__(
        self,
        executor: Executor,
        facts: FetchedFacts,
        members: Plan,
        keys: Sequence[Expression],
        compiled: Mapping[Aggregation, Compiled],
        shown: int | None,
    ) -> None:
        self._executor, self._facts, self._members = executor, facts, members
        self._keys, self._compiled, self._shown = keys, compiled, shown
        reply = facts.ask([one.request for one in compiled.values()])
        self._values = {aggregation: one.read(reply) for aggregation, one in compiled.items()}
        self._groups = (
            sorted(self._values[SIZE], key=lambda key: [(t is None, t) for t in key]) if keys else [()]
        )
        facts.labelled.update(term for key in self._groups for term in key if term)
        self._sampled: set[int] = set()
        self._sample = NOTHING

    def frame(self) -> Frame:
        keys: dict[Expression, Cells] = {}
        bound: dict[Route, Binding] = {}
        for place, (key, operand) in enumerate(zip(self._keys, self._compiled[SIZE].keys, strict=True)):
            terms = [group[place] for group in self._groups]
            if isinstance(key, Column):
                domain = Domain(self._facts.numbered(filter(None, terms)), self._executor.nodes)
                nodes = [self._facts.number(term) if term else np.iinfo(np.int32).max for term in terms]
                places = domain.nodes.searchsorted(nodes)
                cells = Cells(domain.values, places, len(terms))
                bound |= {route_of(key.path): Binding(domain, None, places)} if key.path else {}
            else:
                cells = Cells.of(Values.of_terms(terms))
            keys[key] = cells.with_values(replace(cells.values, units=(operand.unit,)))
        aggregates: dict[Expression, Cells] = {one: self._cells(one) for one in self._compiled}
        size, inside = len(self._groups), self._executor.frame_of(self._members, NOTHING)
        groups = _Sampled(keys, inside, NOTHING, None, np.zeros(size, np.intp), aggregates)
        groups.source = self
        return Frame(self._members, size, bound, groups=groups, ids=np.arange(size))

    def sample(self, ids: Ints) -> tuple[Frame, Ints, Ints | None]:
        """Rows that show what these groups' aggregates took in, their groups, and their members."""
        new = sorted(set(ids.tolist()) - self._sampled)
        self._sampled.update(new)
        requests = [request for one in self._compiled for request in self._witnesses(one, new)]
        reply = self._facts.ask(requests)
        found = [self._facts.numbered(term for (term,) in reply.rows[one]) for one in requests]
        self._sample = distinct(joined([self._sample, *found]))
        frame = self._executor.frame_of(self._members, self._sample)
        local = grouped(self._executor.evaluator, frame, self._keys).groups
        assert local is not None
        terms = [cells.named(self._executor.nodes)[0] for cells in local.keys.values()]
        places = {key: place for place, key in enumerate(self._groups)}
        ours = [places.get(key, -1) for key in (zip(*terms, strict=True) if terms else [()])]
        owners = np.array(ours, np.intp)[local.owners]
        kept = np.flatnonzero(owners >= 0)
        return local.inside.take(kept), owners[kept], None if local.origins is None else local.origins[kept]

    def _cells(self, aggregation: Aggregation) -> Cells:
        none = _ZERO if aggregation.function in ("count", "sum") else None
        values = Values.of_terms([self._values[aggregation].get(key, none) for key in self._groups])
        unit = None if aggregation.function == "count" else self._compiled[aggregation].value.unit
        return Cells.of(replace(values, units=(unit,)))

    def _witnesses(self, aggregation: Aggregation, ids: list[int]) -> Iterator[Members]:
        """Small groups come whole and together. A large one gives some members for each aggregate."""
        compiled, values, small = self._compiled[aggregation], self._values[aggregation], []

        def passing(test: Formula) -> Plan:
            rows = compiled.request.rows
            return compiled.request.plan.then(Holds((), rows=rows._replace(test=every([rows.test, test]))))

        for key in (key for place in ids if (key := self._groups[place]) in values):
            if self._is_small(key):
                small += [compiled.in_group(key)] * (aggregation == SIZE)
                continue
            tests = [compiled.in_group(key)]
            if aggregation.function in ("minimum", "maximum"):
                tests.append(is_term(compiled.value, values[key]))
            yield Members(first(passing(every(tests)), self._shown))
        for at in range(0, len(small), _GROUPS_AT_ONCE):
            yield Members(passing(either(small[at : at + _GROUPS_AT_ONCE])))

    def _is_small(self, key: Key) -> bool:
        return self._shown is None or int(self._values[SIZE][key].key) <= self._shown


class _Sampled(Groups):
    """Only a prover reads the members, and it asks for `rows_of` first."""

    source: ServerGroups

    def rows_of(self, ids: Ints) -> tuple[Ints, Ints]:
        inside, owners, origins = self.source.sample(ids)
        sizes = np.bincount(owners, minlength=len(self.sizes))
        vars(self).update(inside=inside, owners=owners, origins=origins, sizes=sizes)
        return super().rows_of(ids)
