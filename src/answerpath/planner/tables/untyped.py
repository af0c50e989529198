"""A graph that declares no types, shown with one for each set of subjects with much the same relations."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, cast

from answerpath.core.answer import EVIDENCE_LIMIT
from answerpath.core.graph import Frontier, Graph, Match, Profile, Result, Schema, Type
from answerpath.core.plan import Among, Edge, Having, Instances, OfType, Plan, Unite, Where
from answerpath.core.plan.base import Operator
from answerpath.core.records import Role
from answerpath.core.terms import Fact, Term

_RELATIONS = 100  # the commonest, that are looked at
_ALIKE = 0.5  # the share of a relation's subjects that must have a type's relation to be of that type
_UNNAMED = "entity"


class WithTypes:
    """A `Graph`. Each type is what has some relation, and `plain` says so in a plan for the graph itself."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    @cached_property
    def _marks(self) -> dict[str, list[Edge]]:
        """By a type's id: its widest relation, and any other that some members have without that one.

        A message may show an id, so they differ only in spaces.
        """
        relations = (one for one in self._graph.schema().relations.values() if one.role is Role.PLAIN)
        edges = [Edge(one.id) for one in sorted(relations, key=lambda r: (-r.facts, r.id))[:_RELATIONS]]
        subjects = dict(zip(edges, self._graph.profiles([edge.reversed() for edge in edges]), strict=True))
        marks: dict[Edge, list[Edge]] = {}
        for edge in sorted(edges, key=lambda edge: -subjects[edge].targets):
            share, widest = max(
                ((subjects[edge].onward.get(mark, 0), mark) for mark in marks), default=(0, edge)
            )
            if share < 1:
                marks.setdefault(widest if share >= _ALIKE else edge, []).append(edge)
        return {_UNNAMED + " " * number: some for number, some in enumerate(marks.values())}

    @cached_property
    def _schema(self) -> Schema:
        """A type goes by the relation that leads to most of its members, as `department` does."""
        schema, types = self._graph.schema(), {}
        members = self._graph.profiles([some[0].reversed() for some in self._marks.values()])
        for id, profile in zip(self._marks, members, strict=True):
            leading = [
                (share, edge) for edge, share in profile.onward.items() if edge.inverse and share >= _ALIKE
            ]
            name = schema.relations[max(leading)[1].relation].name if leading else _UNNAMED
            types[id] = Type(id, name, size=profile.targets)
        return replace(schema, types=types)

    def plain(self, plan: Plan) -> Plan:
        def rewrite(part: Any) -> Any:
            match part:
                case Plan(Instances(type), steps, end):
                    members = self._members(type)
                    return rewrite(Plan(members.start, (*members.steps, *steps), end))
                case OfType(type):
                    return Where((), Among(self._members(type)))
                case Edge():
                    return part.untyped()
            return part.rewritten(rewrite) if isinstance(part, Operator) else part

        return cast(Plan, rewrite(plan))

    def _members(self, type: str) -> Plan:
        widest, *others = (Plan(Having(edge)) for edge in self._marks[type])
        return replace(widest, steps=tuple(map(Unite, others)))

    def _types(self, edges: Mapping[Edge, float]) -> dict[str, float]:
        return {
            id: share for id, some in self._marks.items() if (share := max(edges.get(e, 0) for e in some))
        }

    def schema(self) -> Schema:
        return self._schema

    def profiles(self, edges: Sequence[Edge]) -> list[Profile]:
        found = self._graph.profiles([edge.untyped() for edge in edges])
        return [replace(profile, types=self._types(profile.onward)) for profile in found]

    def lookup(
        self, phrases: Sequence[str], how: Literal["exact", "part", "near"] = "exact", limit: int = 20
    ) -> list[list[Match]]:
        return self._graph.lookup(phrases, how, limit)

    def explore(self, plans: Sequence[Plan]) -> list[Frontier]:
        found = self._graph.explore([*map(self.plain, plans)])
        return [replace(frontier, types=self._types(frontier.edges)) for frontier in found]

    def run(self, plans: Sequence[Plan], evidence: int | None = EVIDENCE_LIMIT) -> list[Result]:
        return self._graph.run([*map(self.plain, plans)], evidence)

    def facts(self, terms: Sequence[Term], limit: int = 50) -> list[list[Fact]]:
        return self._graph.facts(terms, limit)
