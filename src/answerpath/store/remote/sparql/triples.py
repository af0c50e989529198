"""Edges and types as SPARQL patterns."""

from answerpath.core.plan import Edge
from answerpath.core.records import Role
from answerpath.store.remote.sparql.terms import NOTHING, iri
from answerpath.store.remote.survey import Survey


def triple(start: str, edge: Edge, end: str, survey: Survey) -> str:
    subject, target = (end, start) if edge.inverse else (start, end)
    return f"{subject} {predicate(edge, survey)} {target} ."


def predicate(edge: Edge, survey: Survey) -> str:
    """From subject to object, along entailed facts too. A triple has no qualifiers."""
    return NOTHING if edge.qualifier else _either(survey.ways(edge.relation))


def type_predicate(survey: Survey) -> str:
    return _either([way for relation in survey.with_role(Role.TYPE) for way in survey.ways(relation)])


def typed(x: str, type_id: str, kind: str, survey: Survey) -> str:
    """That a node is of a type. `kind` is a spare variable."""
    kinds = ", ".join(map(iri, survey.below(type_id))) or NOTHING
    return f"{x} {type_predicate(survey)} {kind} . FILTER({kind} IN ({kinds}))"


def any_of(relations: list[str]) -> str:
    return _either(list(map(Edge, relations)))


def _either(edges: list[Edge]) -> str:
    paths = ["^" * edge.inverse + iri(edge.relation) for edge in edges] or [NOTHING]
    return f"({'|'.join(paths)})" if len(paths) > 1 else paths[0]
