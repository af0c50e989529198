"""A gold query reduced to what locates its facts: triple patterns, their depth and their shape."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from answerpath.core.plan import Edge
from answerpath.core.terms import Term

Shape = Literal["chain", "transitive", "fan-out", "mixed"]
Form = Literal["select", "count", "ask", "computed"]

PatternEnd = str | Term
"""A variable's name, or a constant."""


@dataclass(frozen=True, slots=True)
class SequencePath:
    routes: tuple[Route, ...]


@dataclass(frozen=True, slots=True)
class AlternativePath:
    routes: tuple[Route, ...]


@dataclass(frozen=True, slots=True)
class Repeat:
    route: Route
    zero: bool  # it may be walked no times
    more: bool  # or more than once


@dataclass(frozen=True, slots=True)
class AnyEdge:
    inverse: bool = False
    but: frozenset[str] = frozenset()


Route = Edge | SequencePath | AlternativePath | Repeat | AnyEdge


def backwards(route: Route) -> Route:
    match route:
        case Edge():
            return route.reversed()
        case SequencePath(routes):
            return SequencePath(tuple(map(backwards, reversed(routes))))
        case AlternativePath(routes):
            return AlternativePath(tuple(map(backwards, routes)))
        case Repeat(inner, zero, more):
            return Repeat(backwards(inner), zero, more)
        case AnyEdge(inverse, but):
            return AnyEdge(not inverse, but)


def _repeats(route: Route) -> bool:
    if isinstance(route, Repeat):
        return route.more or _repeats(route.route)
    return isinstance(route, SequencePath | AlternativePath) and any(map(_repeats, route.routes))


@dataclass(frozen=True, slots=True)
class Pattern:
    subject: PatternEnd
    route: Route
    object: PatternEnd
    optional: bool = False


@dataclass(frozen=True, slots=True)
class GoldQuery:
    """`branches` are the sides of its unions, each a conjunction. `target` is the variable asked about.

    It is `exact` if the patterns say everything: no filter, negation, ranking or grouping was set aside.
    """

    branches: tuple[tuple[Pattern, ...], ...]
    target: str | None
    form: Form = "select"
    exact: bool = True

    @property
    def anchors(self) -> list[Term]:
        """The constants, in the order written."""
        ends = (end for branch in self.branches for p in branch for end in (p.subject, p.object))
        return list(dict.fromkeys(end for end in ends if isinstance(end, Term)))

    @property
    def predicates(self) -> int:
        return max(map(len, self.branches))

    @property
    def hops(self) -> int:
        """The most patterns that must be followed in turn: two conditions on the answer are one hop."""
        return max(self._depth(branch) for branch in self.branches)

    @property
    def shape(self) -> Shape:
        transitive = any(_repeats(pattern.route) for branch in self.branches for pattern in branch)
        if len(self.branches) == 1 and self._is_line(self.branches[0]):
            return "transitive" if transitive else "chain"
        return "mixed" if transitive else "fan-out"

    def _is_line(self, patterns: Sequence[Pattern]) -> bool:
        degrees = Counter(end for pattern in patterns for end in (pattern.subject, pattern.object))
        ends = [node for node, degree in degrees.items() if degree == 1]
        start = self.target if self.target in degrees else next(iter(ends), None)
        return start in ends and max(_distances(patterns, start).values()) == len(patterns)

    def _depth(self, patterns: Sequence[Pattern]) -> int:
        nodes = [end for pattern in patterns for end in (pattern.subject, pattern.object)]
        starts = [self.target] if self.target in nodes else nodes
        return max(1, *(max(_distances(patterns, start).values()) for start in starts))


def _distances(patterns: Sequence[Pattern], start: PatternEnd | None) -> dict[PatternEnd | None, int]:
    distances, queue = {start: 0}, [start]
    for node in queue:
        for pattern in patterns:
            for near, far in ((pattern.subject, pattern.object), (pattern.object, pattern.subject)):
                if near == node and far not in distances:
                    distances[far] = distances[node] + 1
                    queue.append(far)
    return distances


def path_query(start: Term, path: Sequence[Edge]) -> GoldQuery:
    """The query that walks a path from one node."""
    nodes: list[PatternEnd] = [start, *(f"hop{number}" for number in range(1, len(path) + 1))]
    patterns = tuple(Pattern(nodes[at], edge, nodes[at + 1]) for at, edge in enumerate(path))
    return GoldQuery((patterns,), f"hop{len(path)}")
