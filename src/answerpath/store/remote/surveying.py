"""Reading a server's ontology and types, and the names of its types and relations."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from answerpath.core.plan import Edge, Having, Nodes, Plan, Unite
from answerpath.core.records import Role
from answerpath.core.terms import Term
from answerpath.language.names import is_iri
from answerpath.store.query.ontology import Axiom, Declaration, axiom_of, derivations
from answerpath.store.remote.facts import statement
from answerpath.store.remote.requests import Request, Server, Size, Triples, Types
from answerpath.store.remote.survey import Entailment, Survey

_NAMED_AT_ONCE = 500


def with_entailments(server: Server, survey: Survey) -> Survey:
    """Add the facts that an ontology gives each relation. A property graph has no way to name a relation."""
    if survey.properties:
        return survey
    axioms = {
        Triples(Plan(Having(Edge(key))), Edge(key)): axiom_of(key) for key in survey.facts if axiom_of(key)
    }
    symmetric = Plan(Nodes((Term(Axiom.SYMMETRIC.value),)))
    axioms |= {Triples(symmetric, Edge(key, True)): Axiom.SYMMETRIC for key in survey.with_role(Role.TYPE)}
    triples: list[list[str]] = []
    declarations = []
    for request, rows in server.ask(survey, list(axioms), lambda _: ()).rows.items():
        assert isinstance(request, Triples)
        for stated in sorted({statement(request.edge, row) for row in rows}):
            axiom, subject, end = axioms[request], stated.subject.key, stated.object.key
            if axiom and not stated.object.kind:
                other = subject if axiom is Axiom.SYMMETRIC else end
                declarations.append(Declaration(subject, axiom, other, len(triples)))
                triples.append([subject, stated.relation, end])
    entailments = {
        relation: [
            Entailment(edge.relation, edge.inverse, [triples[row] for row in rows]) for edge, rows in ways
        ]
        for relation, ways in derivations(declarations, survey.facts).items()
    }
    survey, facts = replace(survey, entailments=entailments), dict(survey.facts)
    for relation in entailments:
        size = Size(Plan(Having(Edge(relation))), Edge(relation))
        facts[relation] = sum(count for (count,) in server.ask(survey, [size], lambda _: ()).rows[size])
    return replace(survey, facts=facts, only_entailed=sorted(facts.keys() - survey.facts.keys()))


def with_types(server: Server, survey: Survey) -> Survey:
    """Add the types, and the names of types and relations, to what `Server.survey` found."""

    def ask(requests: Sequence[Request]) -> list[tuple[Any, ...]]:
        return [row for rows in server.ask(survey, requests, lambda _: ()).rows.values() for row in rows]

    parents: dict[str, list[str]] = {}
    for edge in map(Edge, survey.with_role(Role.SUBTYPE)):
        for child, parent, *_ in ask([Triples(Plan(Having(edge)), edge)]):
            parents.setdefault(child.key, []).append(parent.key)
    survey = replace(survey, parents=parents)
    if typed := [Plan(Having(Edge(relation))) for relation in survey.with_role(Role.TYPE)]:
        counts = survey.count_types(ask([Types(Plan(typed[0].start, tuple(map(Unite, typed[1:]))))]))
        sizes = {key: size for key, size in sorted(counts.items()) if not key.startswith("_:")}
        survey = replace(survey, sizes=sizes, parents={key: parents[key] for key in counts if key in parents})
    terms = [Term(key) for key in (*survey.facts, *survey.sizes) if is_iri(key) and not survey.properties]
    labels: dict[str, str] = {}
    aliases: dict[str, list[str]] = {}
    for start in range(0, len(terms), _NAMED_AT_ONCE):
        some = Plan(Nodes(tuple(terms[start : start + _NAMED_AT_ONCE])))
        requests = [Triples(some, Edge(relation)) for relation in survey.with_role(Role.LABEL, Role.ALIAS)]
        reply = server.ask(survey, requests, lambda _: ())
        for term, text in sorted({row[:2] for rows in reply.rows.values() for row in rows}):
            if term in reply.labels:
                labels[term.key] = reply.name(term)
            if text.key != labels.get(term.key):
                aliases.setdefault(term.key, []).append(text.key)
    return replace(survey, labels=labels, aliases=aliases)
