"""What is kept of a remote graph's schema."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

from answerpath.core.graph import Relation, Schema, Type
from answerpath.core.plan import Edge, Path
from answerpath.core.records import Role
from answerpath.language.names import local_name, name_from_id

ZONED = "^.*T.*[-+]([0-9][1-9]|[1-9][0-9]|00:[1-9]).*$"
"""The text of a time in a zone other than UTC."""


@dataclass(frozen=True, slots=True)
class Property:
    """A property graph's key, the label that all its holders share (if any), and its values' `Kind`s."""

    key: str
    holder: str
    kinds: list[int]


@dataclass(frozen=True, slots=True)
class Entailment:
    """A stated relation whose facts, perhaps turned round, are another's too, and the triples that say so."""

    relation: str
    inverse: bool
    declarations: list[list[str]]


@dataclass(frozen=True)
class Survey:
    """`facts`, `roles`, `qualifiers`, `properties` and `entailments` are by relation id."""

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
    entailments: dict[str, list[Entailment]] = field(default_factory=dict)
    only_entailed: list[str] = field(default_factory=list)  # relations with no stated fact
    zoned: list[str] = field(default_factory=list)  # relations and qualifiers that have `ZONED` times

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Survey:
        fields = json.loads(text)
        properties = {key: Property(**one) for key, one in fields.pop("properties").items()}
        kept = fields.pop("entailments", {})
        entailments = {key: [Entailment(**one) for one in some] for key, some in kept.items()}
        return cls(**fields, properties=properties, entailments=entailments)

    def ways(self, relation: str) -> list[Edge]:
        """The stated edges whose facts are a relation's. The first is its own."""
        entailed = self.entailments.get(relation, ())
        return [Edge(relation), *(Edge(one.relation, one.inverse) for one in entailed)]

    def may_be_zoned(self, path: Path) -> bool:
        """Whether a path may end at a time that is not as it is written when put in UTC, as times compare."""
        if not path:
            return bool(self.zoned)
        names = (
            [path[-1].qualifier]
            if path[-1].qualifier
            else [way.relation for way in self.ways(path[-1].relation)]
        )
        return any(name in self.zoned for name in names)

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
        return Schema(relations, types, entailed=frozenset(self.only_entailed))

    @cached_property
    def _below(self) -> dict[str, list[str]]:
        below: dict[str, list[str]] = {}
        for one in self.sizes:
            for parent in self.above([one]):
                below.setdefault(parent, []).append(one)
        return below
