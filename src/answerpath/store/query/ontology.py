"""What a graph's declarations entail: subproperties, equivalent, inverse and symmetric ones, and subclasses.

Nothing entailed is stored. An entailed edge walks the stated facts of other relations, and each of its rows
carries the number of its derivation above its low 32 bits, from which evidence gets the declarations.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from enum import Enum
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from answerpath.core.plan import Among, Edge, Follow, Operator, Plan, Table, Unite, Where
from answerpath.core.records import Role
from answerpath.core.terms import Kind, Term
from answerpath.language.names import is_iri
from answerpath.store.index.arrays import Ints, distinct
from answerpath.store.query.adjacency import Adjacency, Hops, Track
from answerpath.store.query.nodes import NodeTable

RDFS, OWL = "http://www.w3.org/2000/01/rdf-schema#", "http://www.w3.org/2002/07/owl#"
_ROW_BITS = 32
_UNIVERSAL = (OWL + "topObjectProperty", OWL + "topDataProperty")  # they hold of everything, so say nothing


class Axiom(Enum):
    """Each is declared by the relation with this IRI, but for SYMMETRIC, which is a property's type."""

    SUBPROPERTY = RDFS + "subPropertyOf"
    EQUIVALENT = OWL + "equivalentProperty"
    INVERSE = OWL + "inverseOf"
    SYMMETRIC = OWL + "SymmetricProperty"


class Declaration(NamedTuple):
    """A symmetric property is both subject and object. `row` is whatever the caller knows the fact by."""

    subject: str
    axiom: Axiom
    object: str
    row: int


class Derivation(NamedTuple):
    """The stated edge whose facts are also a relation's, and the rows of the declarations that say so."""

    edge: Edge
    declarations: tuple[int, ...]


_BY_SPELLING = {
    spelling.lower(): axiom
    for axiom in Axiom
    for name in [axiom.value.partition("#")[2]]
    for spelling in (name, ("rdfs" if axiom is Axiom.SUBPROPERTY else "owl") + name)
}


@lru_cache(maxsize=10_000)
def axiom_of(identifier: str) -> Axiom | None:
    """By its IRI, or as a file without IRIs writes it: `owl:inverseOf`, `inverse_of`."""
    if is_iri(identifier):
        return next((axiom for axiom in Axiom if axiom.value == identifier), None)
    return _BY_SPELLING.get("".join(filter(str.isalpha, identifier)).lower())


def derivations(declarations: Iterable[Declaration], stated: Iterable[str]) -> dict[str, list[Derivation]]:
    """For each relation that gains facts from the stated ones: where from, by the fewest declarations."""
    implies: dict[str, list[tuple[str, bool, int]]] = {}
    for subject, axiom, other, row in declarations:
        turns = axiom in (Axiom.INVERSE, Axiom.SYMMETRIC)
        implies.setdefault(subject, []).append((other, turns, row))
        if axiom is not Axiom.SUBPROPERTY:
            implies.setdefault(other, []).append((subject, turns, row))
    found: dict[str, list[Derivation]] = {}
    for origin in filter(implies.__contains__, stated):
        ways: dict[tuple[str, bool], tuple[int, ...]] = {(origin, False): ()}
        queue = list(ways)
        for relation, turned in queue:
            for other, turns, row in implies.get(relation, ()):
                if (reached := (other, turned != turns)) not in ways:
                    ways[reached] = (*ways[relation, turned], row)
                    queue.append(reached)
        for (relation, turned), rows in ways.items():
            # A blank node is OWL's way to write "the inverse of p" inside another declaration.
            if rows and not relation.startswith("_:") and relation not in _UNIVERSAL:
                found.setdefault(relation, []).append(Derivation(Edge(origin, turned), rows))
    return {relation: sorted(ways, key=lambda way: len(way.declarations)) for relation, ways in found.items()}


def with_entailments(stated: Adjacency, nodes: NodeTable) -> Adjacency:
    """`stated` itself, if the allowed sources declare nothing about their relations."""
    relations = [relation for relation, qualifier in stated.fact_counts if not qualifier]
    found = derivations(_declarations(stated, nodes, relations), relations)
    return _Entailed(stated, found) if found else stated


def with_subclasses(plan: Plan, relations: Collection[str]) -> Plan:
    """With `where(subClassOf = X)`, for each of these relations, true of all that is anywhere below X."""

    def rewrite(part: Any) -> Any:
        match part := part.rewritten(rewrite) if isinstance(part, Operator) else part:
            case Where((*_, edge), Among(Plan(end=None) as goals)):
                rows = any(isinstance(step, Table) for step in goals.steps)
                if edge.relation in relations and not (edge.qualifier or rows):
                    between = goals.then(Follow((edge.reversed(),), repeat=True))
                    return replace(part, test=Among(goals.then(Unite(between))))
        return part

    return plan.rewritten(rewrite) if relations else plan


def _declarations(stated: Adjacency, nodes: NodeTable, relations: Sequence[str]) -> Iterator[Declaration]:
    for relation in relations:
        if (axiom := axiom_of(relation)) and axiom is not Axiom.SYMMETRIC:
            hops = stated.hops(subjects := stated.heads(Edge(relation)), Edge(relation))
            ends = nodes.keys(subjects[hops.origins]), nodes.keys(hops.targets)
            for subject, other, row in zip(*ends, hops.rows.tolist(), strict=True):
                yield Declaration(subject, axiom, other, row)
    names = (Axiom.SYMMETRIC.value, "owl:SymmetricProperty", "SymmetricProperty")
    if len(
        symmetric := nodes.find_all([Term(name, kind) for name in names for kind in (Kind.ENTITY, Kind.TEXT)])
    ):
        for relation in (relation for relation in relations if stated.roles.get(relation) == Role.TYPE):
            hops = stated.hops(symmetric, Edge(relation, inverse=True))
            for subject, row in zip(nodes.keys(hops.targets), hops.rows.tolist(), strict=True):
                yield Declaration(subject, Axiom.SYMMETRIC, subject, row)


class _Entailed(Adjacency):
    """`fact_counts` has a fact once for each derivation, as it has one once for each source."""

    def __init__(self, stated: Adjacency, found: dict[str, list[Derivation]]) -> None:
        vars(self).update(vars(stated))
        self._stated, self._tracks, self.fact_counts = stated, {}, Counter(stated.fact_counts)
        self._derivations = [Derivation(Edge(""), ())]  # by number; a stated fact has 0
        self._ways: dict[Edge, list[tuple[Edge, int]]] = {}  # to the stated edges and their derivations
        self._feeds: dict[Edge, list[Edge]] = {}  # from a stated edge
        qualifiers: dict[str, list[str]] = {}
        for relation, qualifier in stated.fact_counts:
            qualifiers.setdefault(relation, []).append(qualifier)
        for relation, ways in found.items():
            for number, (origin, _) in enumerate(ways, len(self._derivations)):
                for qualifier in qualifiers[origin.relation]:
                    self.fact_counts[relation, qualifier] += stated.fact_counts[origin.relation, qualifier]
                    for inverse in (False, True):
                        edge = Edge(relation, inverse, qualifier)
                        walked = Edge(origin.relation, origin.inverse != inverse, qualifier)
                        self._ways.setdefault(edge, []).append((walked, number))
                        self._feeds.setdefault(walked, []).append(edge)
            self._derivations += ways
        self._turned = np.array([way.edge.inverse for way in self._derivations])

    def in_role(self, relation: str) -> Adjacency:
        own = self._stated.in_role(relation)
        return self if own is self._stated else own

    def hops(self, nodes: Ints, edge: Edge) -> Hops:
        hops = super().hops(nodes, edge)
        if not self._may_repeat(edge):
            return hops
        kept = ~self.repeated(hops)
        return Hops(*(column[kept] for column in hops))

    def fan(self, nodes: Ints, edge: Edge) -> Ints:
        if not self._may_repeat(edge):
            return super().fan(nodes, edge)
        different = distinct(nodes)  # so that a hub given many times is walked once
        counts = np.bincount(self.hops(different, edge).origins, minlength=len(different))
        return counts[different.searchsorted(nodes)]

    def facts_of(self, relation: str, qualifier: str = "") -> int:
        if not self._may_repeat(edge := Edge(relation, qualifier=qualifier)):
            return super().facts_of(relation, qualifier)
        return len(self.hops(self.heads(edge), edge).rows)

    def edge_counts(self, nodes: Ints) -> dict[Edge, int]:
        stated = self._stated.edge_counts(nodes)
        counts = dict(stated)
        for walked, count in stated.items():
            for edge in self._feeds.get(walked, ()):
                counts[edge] = -1 if edge in counts else count
        for edge in (edge for edge, count in counts.items() if count < 0):  # a member may have it two ways
            counts[edge] = int(np.count_nonzero(super().fan(nodes, edge)))
        return counts

    def row_column(self, rows: Ints, name: str) -> Ints:
        numbers, own = np.divmod(rows.astype(np.int64), 1 << _ROW_BITS)
        column = super().row_column(own, name)
        if name != "variant":
            turned = self._turned[numbers]
            column[turned] = super().row_column(own[turned], "object" if name == "subject" else "subject")
        return column

    def cited(self, rows: Iterable[int]) -> list[int]:
        parts = [divmod(row, 1 << _ROW_BITS) for row in rows]
        declarations = (row for number, _ in parts for row in self._derivations[number].declarations)
        return list(dict.fromkeys([*(row for _, row in parts), *declarations]))

    def _may_repeat(self, edge: Edge) -> bool:
        return not edge.qualifier and edge in self._ways and len(self._tracks_of(edge)) > 1

    def _tracks_of(self, edge: Edge) -> list[Track]:
        if edge not in self._ways:
            return self._stated._tracks_of(edge)
        if edge not in self._tracks:
            tracks = list(self._stated._tracks_of(edge))
            for walked, number in self._ways[edge]:
                for track in map(copy, self._stated._tracks_of(walked)):
                    track.row_start += number << _ROW_BITS
                    tracks.append(track)
            self._tracks[edge] = tracks
        return self._tracks[edge]
