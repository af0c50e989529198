"""What is kept of a remote graph's schema."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

from answerpath.core.graph import Relation, Schema, Type
from answerpath.core.names import is_iri, local_name, name_from_id
from answerpath.core.plan import Edge, Having, Nodes, Plan, Unite
from answerpath.core.records import Role
from answerpath.core.terms import Term
from answerpath.store.remote.requests import Facts, Request, Server, Types

_NAMED_AT_ONCE = 500


@dataclass(frozen=True, slots=True)
class Property:
    """A property graph's key, the label that all its holders share (if any), and its values' `Kind`s."""

    key: str
    holder: str
    kinds: list[int]


@dataclass(frozen=True)
class Survey:
    """`facts`, `roles`, `qualifiers` and `properties` are by relation id."""

    facts: dict[str, int]
    roles: dict[str, str]
    naming: list[str]  # the relations that give an entity the name to show
    qualifiers: dict[str, list[str]] = field(default_factory=dict)
    properties: dict[str, Property] = field(default_factory=dict)
    datatypes: list[str] = field(default_factory=list)
    languages: list[str] = field(default_factory=list)
    sizes: dict[str, int] = field(default_factory=dict)  # by type
    parents: dict[str, list[str]] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)  # of relations and types
    aliases: dict[str, list[str]] = field(default_factory=dict)

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Survey:
        fields = json.loads(text)
        properties = {key: Property(**one) for key, one in fields.pop("properties").items()}
        return cls(**fields, properties=properties)

    def with_role(self, *roles: Role) -> list[str]:
        return [relation for relation, role in self.roles.items() if role in roles]

    def above(self, types: Iterable[str]) -> list[str]:
        """These types and all their supertypes."""
        found = list(dict.fromkeys(types))
        for one in found:
            found += [parent for parent in self.parents.get(one, ()) if parent not in found]
        return found

    def below(self, type_id: str) -> list[str]:
        """A type and its subtypes, as far as they have instances."""
        return self._below.get(type_id, [])

    def count_types(self, rows: Iterable[tuple[Any, ...]]) -> Counter[str]:
        """From the rows of `Types`: how many members are of each type, supertypes included."""
        counts: Counter[str] = Counter()
        for types, count in rows:
            counts.update(dict.fromkeys(self.above(types), count))
        return counts

    def relation_name(self, relation: str) -> str:
        return self.labels.get(relation) or local_name(relation)

    @cached_property
    def schema(self) -> Schema:
        relations = {
            key: Relation(
                key,
                self.relation_name(key),
                tuple(self.aliases.get(key, ())),
                Role(self.roles.get(key, Role.PLAIN)),
                count,
                tuple(self.qualifiers.get(key, ())),
            )
            for key, count in self.facts.items()
        }
        types = {
            key: Type(
                key,
                self.labels.get(key) or name_from_id(key),
                tuple(self.aliases.get(key, ())),
                size,
                tuple(self.above([key])[1:]),
            )
            for key, size in self.sizes.items()
        }
        return Schema(relations, types)

    @cached_property
    def _below(self) -> dict[str, list[str]]:
        below: dict[str, list[str]] = {}
        for one in self.sizes:
            for parent in self.above([one]):
                below.setdefault(parent, []).append(one)
        return below


def with_types(server: Server, survey: Survey) -> Survey:
    """Add the types, and the names of types and relations, to what `Server.survey` found."""

    def ask(requests: Sequence[Request]) -> list[tuple[Any, ...]]:
        return [row for rows in server.ask(survey, requests, lambda _: ()).rows.values() for row in rows]

    parents: dict[str, list[str]] = {}
    for edge in map(Edge, survey.with_role(Role.SUBTYPE)):
        for child, parent, _ in ask([Facts(Plan(Having(edge)), edge)]):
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
        requests = [Facts(some, Edge(relation)) for relation in survey.with_role(Role.LABEL, Role.ALIAS)]
        reply = server.ask(survey, requests, lambda _: ())
        for term, text in sorted({row[:2] for rows in reply.rows.values() for row in rows}):
            if term in reply.labels:
                labels[term.key] = reply.name(term)
            if text.key != labels.get(term.key):
                aliases.setdefault(term.key, []).append(text.key)
    return replace(survey, labels=labels, aliases=aliases)
