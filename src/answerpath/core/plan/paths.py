"""Edges, and the paths that they make."""

from __future__ import annotations

from dataclasses import dataclass

from answerpath.core.plan.spelling import print_name


@dataclass(frozen=True, slots=True, order=True)
class Edge:
    """A relation in one direction: subject to object, or object to subject if `inverse`.

    With a `qualifier`, the edge leads from the same end to that property of the fact, not to its other end.
    With a `type`, only facts whose other end is of that type count: several tables may share a heading.
    """

    relation: str
    inverse: bool = False
    qualifier: str = ""
    type: str = ""

    def reversed(self) -> Edge:
        return Edge(self.relation, not self.inverse, self.qualifier)

    def untyped(self) -> Edge:
        return Edge(self.relation, self.inverse, self.qualifier) if self.type else self

    def text(self) -> str:
        type_ = f"[{print_name(self.type)}]" if self.type else ""
        qualifier = f"@{print_name(self.qualifier)}" if self.qualifier else ""
        return f"{'^' if self.inverse else ''}{print_name(self.relation)}{type_}{qualifier}"

    def words(self) -> str:
        relation = f"“{self.relation}”{' backwards' if self.inverse else ''}"
        relation = f"{self.type} (by “{self.relation}”)" if self.type else relation
        return f"“{self.qualifier}” of {relation}" if self.qualifier else relation


@dataclass(frozen=True, slots=True, order=True)
class EdgeToDates(Edge):
    """For plain words, in which a date is earlier or later and not less or more."""


@dataclass(frozen=True, slots=True, order=True)
class EdgeToRows(Edge):
    """For plain words: `relation` is a noun for what the edge reaches, such as "customer" or "orders"."""

    def words(self) -> str:
        return self.relation


Path = tuple[Edge, ...]
"""Edges walked in turn. The empty path leads from a node to itself."""


def print_path(path: Path) -> str:
    return "/".join(edge.text() for edge in path) or "self"


def say_path(path: Path) -> str:
    said = ""
    for edge in path[:-1]:
        words = edge.words()
        possessive = "’ " if words.endswith("s") else "’s "
        said += words + (possessive if isinstance(edge, EdgeToRows) and words[-1] != ")" else " then ")
    return said + path[-1].words() if path else "value"


def is_typed(path: Path) -> bool:
    return any(edge.type for edge in path)
