"""Facts from a server, in the shape that the local store's executor and prover read."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from answerpath.core.plan import Edge
from answerpath.core.records import Role
from answerpath.core.terms import Fact, Term
from answerpath.store.index.arrays import Ints
from answerpath.store.query.adjacency import Adjacency, Hops
from answerpath.store.query.compare import Measures
from answerpath.store.query.nodes import NodeTable
from answerpath.store.remote.requests import ResultSets
from answerpath.store.remote.survey import Survey


class Statement(NamedTuple):
    """`way` is 0 for a stated fact, and else its place among the relation's `Survey.ways`."""

    subject: Term
    relation: str
    object: Term
    qualifiers: tuple[tuple[str, Term], ...] = ()
    way: int = 0


def statement(edge: Edge, row: tuple[Any, ...]) -> Statement:
    """A row of `Triples`, from subject to object."""
    start, end, *rest = row
    return (
        Statement(end, edge.relation, start, *rest)
        if edge.inverse
        else Statement(start, edge.relation, end, *rest)
    )


def as_stated(fact: Statement, survey: Survey) -> Statement:
    """The stated fact that entails this one, or itself."""
    return statement(survey.ways(fact.relation)[fact.way], (fact.subject, fact.object, fact.qualifiers))


def to_fact(stated: Statement, reply: ResultSets, survey: Survey, source: str) -> Fact:
    subject, relation, end, qualifiers, _ = as_stated(stated, survey)
    shown: dict[str, str] = {}
    for name, value in qualifiers:
        shown[name] = f"{shown[name]}, {value.key}" if name in shown else value.key
    subject_name, end_name = (survey.labels.get(t.key) if not t.kind else None for t in (subject, end))
    names = subject_name or reply.name(subject), survey.relation_name(relation), end_name or reply.name(end)
    return Fact(*names, subject.key, None if end.kind else end.key, shown, source)


class Facts(Adjacency):
    """Nodes and rows are numbered as they come."""

    def __init__(self, survey: Survey) -> None:
        super().__init__([], [])
        self.survey = survey
        self.roles = {relation: Role(role) for relation, role in survey.roles.items()}
        self.terms: list[Term] = []
        self.numbers: dict[Term, int] = {}
        self.statements: list[Statement] = []
        self._rows: dict[Statement, int] = {}
        self._walkable: set[int] = set()
        self._out: dict[Edge, dict[int, list[tuple[int, int]]]] = {}

    def number(self, term: Term) -> int:
        if (node := self.numbers.setdefault(term, len(self.terms))) == len(self.terms):
            self.terms.append(term)
            self.node_count = max(self.node_count, len(self.terms))
        return node

    def numbered(self, terms: Iterable[Term]) -> Ints:
        """The set of these terms. New ones are numbered in their own order."""
        return np.sort(np.array(list(map(self.number, sorted(set(terms)))), np.int32))

    def row(self, stated: Statement) -> int:
        """A row by which to cite a fact. Only `add` lets it be walked."""
        if (row := self._rows.setdefault(stated, len(self.statements))) == len(self.statements):
            self.statements.append(stated)
        return row

    def add(self, statements: Iterable[Statement]) -> None:
        for stated in sorted(set(statements)):
            if (row := self.row(stated)) in self._walkable:
                continue
            self._walkable.add(row)
            subject, relation, end, qualifiers, _ = stated
            for inverse, here, there in ((False, subject, end), (True, end, subject)):
                for qualifier, target in (("", there), *qualifiers):
                    along = self._out.setdefault(Edge(relation, inverse, qualifier), {})
                    along.setdefault(self.number(here), []).append((self.number(target), row))

    def hops(self, nodes: Ints, edge: Edge) -> Hops:
        along = self._out.get(edge, {})
        found = [(at, *hop) for at, node in enumerate(nodes.tolist()) for hop in along.get(node, ())]
        return Hops(*np.array(found, np.int32).reshape(-1, 3).T)

    def step(self, nodes: Ints, edge: Edge) -> Ints:
        return np.unique(self.hops(nodes, edge).targets)

    def fan(self, nodes: Ints, edge: Edge) -> Ints:
        return np.bincount(self.hops(nodes, edge).origins, minlength=len(nodes))

    def heads(self, edge: Edge) -> Ints:
        """Among the facts that are here."""
        return np.array(sorted(self._out.get(edge, ())), np.int32)

    def cited(self, rows: Iterable[int]) -> list[int]:
        facts = [self.statements[row] for row in rows]
        entailments = (self.survey.entailments[fact.relation][fact.way - 1] for fact in facts if fact.way)
        declared = (Statement(Term(s), r, Term(o)) for one in entailments for s, r, o in one.declarations)
        return list(
            dict.fromkeys(map(self.row, [*(as_stated(fact, self.survey) for fact in facts), *declared]))
        )

    def row_column(self, rows: Ints, name: str) -> Ints:
        if name == "variant":  # no two rows are the same fact
            return rows
        ends = (getattr(self.statements[row], name) for row in rows.tolist())
        return np.array(list(map(self.number, ends)), np.int32)


class FactNodes(NodeTable):
    """`reply` has the labels, and `source` is the name that facts are cited by."""

    def __init__(self, facts: Facts, reply: ResultSets, survey: Survey, source: str) -> None:
        super().__init__(facts, [])
        self._held, self._reply, self._survey, self._source = facts, reply, survey, source

    def find(self, term: Term) -> int | None:
        return self._held.numbers.get(term)

    def term(self, node: int) -> Term:
        return self._held.terms[node]

    def terms(self, nodes: Ints) -> list[Term]:
        return list(map(self.term, nodes.tolist()))

    def named(self, node: int) -> tuple[Term, str]:
        return self.term(node), self._reply.name(self.term(node))

    def names(self, nodes: Ints) -> list[str]:
        return list(map(self.name, nodes.tolist()))

    def label(self, node: int) -> tuple[int, int] | None:
        for relation in self._survey.naming:
            hops = self._held.hops(np.array([node]), Edge(relation))
            for end, row in zip(hops.targets.tolist(), hops.rows.tolist(), strict=True):
                if self.term(end).key == self.name(node):
                    return row, end
        return None

    def relation_name(self, relation: str) -> str:
        return self._survey.relation_name(relation)

    def column(self, nodes: Ints, name: str) -> NDArray[Any]:
        column: NDArray[Any] = getattr(Measures.of_terms(self.terms(nodes)), name)
        return column

    def fact(self, row: int) -> Fact:
        return to_fact(self._held.statements[row], self._reply, self._survey, self._source)
