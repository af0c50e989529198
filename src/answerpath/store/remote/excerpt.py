"""What one query brought back, in the shape that the local store's prover and tables read."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from answerpath.core.plan import Edge, Plan, Start, Step, Table
from answerpath.core.records import Role
from answerpath.core.terms import Fact, Term
from answerpath.store.index.arrays import NOTHING, Ints
from answerpath.store.query.adjacency import Adjacency, Hops
from answerpath.store.query.classes import Classes
from answerpath.store.query.compare import Measures
from answerpath.store.query.execute import Executor
from answerpath.store.query.nodes import NodeTable
from answerpath.store.query.rows.values import Values
from answerpath.store.query.sets import Reached
from answerpath.store.remote.requests import ResultSets
from answerpath.store.remote.survey import Survey

Statement = tuple[Term, str, Term, tuple[tuple[str, Term], ...]]


def statement(edge: Edge, row: tuple[Any, ...]) -> Statement:
    """A row of `Triples`, in its stored direction."""
    start, end, qualifiers = row
    return (
        (end, edge.relation, start, qualifiers) if edge.inverse else (start, edge.relation, end, qualifiers)
    )


def to_fact(stated: Statement, reply: ResultSets, survey: Survey, source: str) -> Fact:
    subject, relation, end, qualifiers = stated
    shown: dict[str, str] = {}
    for name, value in qualifiers:
        shown[name] = f"{shown[name]}, {value.key}" if name in shown else value.key
    names = reply.name(subject), survey.relation_name(relation), reply.name(end)
    return Fact(*names, subject.key, None if end.kind else end.key, shown, source)


class _Facts(Adjacency):
    def __init__(self, statements: list[Statement], numbers: Mapping[Term, int], survey: Survey) -> None:
        super().__init__([], [])
        self.node_count = len(numbers)
        self.roles = {relation: Role(role) for relation, role in survey.roles.items()}
        self._ends = np.array([(numbers[s[0]], numbers[s[2]]) for s in statements], np.int32).reshape(-1, 2)
        self._out: dict[Edge, dict[int, list[tuple[int, int]]]] = {}
        for row, (subject, relation, end, qualifiers) in enumerate(statements):
            for inverse, here, there in ((False, subject, end), (True, end, subject)):
                for qualifier, target in (("", there), *qualifiers):
                    along = self._out.setdefault(Edge(relation, inverse, qualifier), {})
                    along.setdefault(numbers[here], []).append((numbers[target], row))

    def hops(self, nodes: Ints, edge: Edge) -> Hops:
        along = self._out.get(edge, {})
        found = [(at, *hop) for at, node in enumerate(nodes.tolist()) for hop in along.get(node, ())]
        return Hops(*np.array(found, np.int32).reshape(-1, 3).T)

    def step(self, nodes: Ints, edge: Edge) -> Ints:
        return np.unique(self.hops(nodes, edge).targets)

    def fan(self, nodes: Ints, edge: Edge) -> Ints:
        return np.bincount(self.hops(nodes, edge).origins, minlength=len(nodes))

    def heads(self, edge: Edge) -> Ints:
        return np.array(sorted(self._out.get(edge, ())), np.int32)

    def row_column(self, rows: Ints, name: str) -> Ints:
        return np.asarray(self._ends[rows, int(name == "object")])


class _Nodes(NodeTable):
    def __init__(
        self,
        statements: list[Statement],
        terms: Iterable[Term],
        reply: ResultSets,
        survey: Survey,
        source: str,
    ) -> None:
        held = (t for s in statements for t in (s[0], s[2], *(value for _, value in s[3])))
        self._terms = sorted({*terms, *held})
        self._numbers = {term: number for number, term in enumerate(self._terms)}
        self.facts = _Facts(statements, self._numbers, survey)
        super().__init__(self.facts, [])
        self._statements, self._reply, self._survey, self._source = statements, reply, survey, source

    def find(self, term: Term) -> int | None:
        return self._numbers.get(term)

    def term(self, node: int) -> Term:
        return self._terms[node]

    def terms(self, nodes: Ints) -> list[Term]:
        return list(map(self.term, nodes.tolist()))

    def named(self, node: int) -> tuple[Term, str]:
        return self._terms[node], self._reply.name(self._terms[node])

    def names(self, nodes: Ints) -> list[str]:
        return list(map(self.name, nodes.tolist()))

    def label(self, node: int) -> tuple[int, int] | None:
        for relation in self._survey.naming:
            hops = self.facts.hops(np.array([node]), Edge(relation))
            for end, row in zip(hops.targets.tolist(), hops.rows.tolist(), strict=True):
                if self._terms[end].key == self.name(node):
                    return row, end
        return None

    def relation_name(self, relation: str) -> str:
        return self._survey.relation_name(relation)

    def column(self, nodes: Ints, name: str) -> NDArray[Any]:
        column: NDArray[Any] = getattr(Measures.of_terms(self.terms(nodes)), name)
        return column

    def fact(self, row: int) -> Fact:
        return to_fact(self._statements[row], self._reply, self._survey, self._source)


class Fragment(Executor):
    """It runs no step. `results` are the server's answers to plans, in order, or those that matter."""

    def __init__(
        self,
        results: Mapping[Plan, Sequence[Term]],
        statements: Iterable[Statement],
        reply: ResultSets,
        survey: Survey,
        source: str,
    ) -> None:
        terms = (term for terms in results.values() for term in terms)
        nodes = _Nodes(sorted(set(statements)), terms, reply, survey, source)
        super().__init__(nodes.facts, nodes, Classes(nodes.facts, nodes))
        self._results = results

    def reached(self, start: Start, steps: tuple[Step, ...]) -> Reached:
        if not (terms := self._results.get(Plan(start, steps))):
            return Reached(NOTHING)
        ordered = np.array(list(map(self.nodes.find, terms)), np.int32)
        return Reached(np.sort(ordered), ordered)

    def terms(self, plan: Plan) -> list[Term]:
        return super().terms(plan) if isinstance(plan.end, Table) else list(self._results.get(plan, ()))

    def answers(self, plan: Plan) -> Values:
        if isinstance(plan.end, Table):
            return super().answers(plan)
        return Values.of_terms(self.terms(plan), self.nodes)

    def _base(self, steps: tuple[Step, ...]) -> int:
        return len(steps)
