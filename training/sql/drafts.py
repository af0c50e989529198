"""Sketches in the making, and the tables that they can leave unnamed."""

from dataclasses import dataclass, field
from functools import cache, reduce
from itertools import combinations

from answerpath.planner.network.sketch import Item, Node, Part
from training.sql.resolve import AGGREGATES

MOST_BRIDGES = 3  # unnamed tables on the way between the named ones

Edges = frozenset[frozenset[str]]


def node(operator: str, *arguments: Part) -> Node:
    return Node(operator, arguments)


def joined(operator: str, conditions: list[Node]) -> Node:
    return reduce(lambda right, left: node(operator, left, right), reversed(conditions))


def tables_in(*parts: Part) -> set[str]:
    """The tables that the parts name, outside their subqueries."""
    found = {it.table for it in parts if isinstance(it, Item)}
    return found.union(*(tables_in(*it.arguments) for it in parts if isinstance(it, Node)))


def is_aggregated(*parts: Part) -> bool:
    return any(
        isinstance(it, Node) and (it.operator in AGGREGATES or is_aggregated(*it.arguments)) for it in parts
    )


@cache
def _bridges(named: frozenset[str], edges: Edges) -> set[str]:
    """The tables that every shortest way of joining the named ones goes through."""

    def connected(tables: frozenset[str]) -> bool:
        reached = sorted(tables)[:1]
        for table in reached:
            reached += [it for it in tables if it not in reached and frozenset((table, it)) in edges]
        return len(reached) == len(tables)

    others = frozenset().union(*edges) - named
    for size in range(MOST_BRIDGES + 1):
        if ways := [set(it) for it in combinations(others, size) if connected(named.union(it))]:
            return set.intersection(*ways)
    return set()


@dataclass
class Draft:
    """A sketch before its `with` clauses are known."""

    shown: list[Part]
    tables: set[str]  # those that a row must have a partner in
    edges: Edges
    parents: set[str] = field(default_factory=set)  # joined too, which matters only to an exclusion
    where: list[Node] = field(default_factory=list)
    sieves: list[Node] = field(default_factory=list)  # also, never, without, and operations on sets
    rest: list[Node] = field(default_factory=list)  # groups, order and slices

    @property
    def plain(self) -> bool:
        return not self.rest and not is_aggregated(*self.shown, *self.where)

    def unnamed(self) -> list[str]:
        """The tables that need `with`."""
        named = tables_in(*self.shown, *self.where, *self.rest)
        needed = self.tables - named
        for table in sorted(needed):
            if table in _bridges(frozenset((named | needed) - {table}), self.edges):
                needed.remove(table)
        return sorted(needed)

    def exclusion(self) -> Node | None:
        """The clause that leaves out what this shows."""
        unnamed = self.unnamed()
        if not (unnamed or self.where):
            unnamed = sorted(self.parents - tables_in(*self.shown))
        if self.plain and not self.sieves:
            if self.where and not unnamed:
                return node("never", joined("and", self.where))
            if not self.where and len(unnamed) == 1:
                return node("without", Item(unnamed[0]))
        return None
