"""The shortest path between two sets, searched from both ends."""

from typing import NamedTuple

import numpy as np

from answerpath.core.plan import Connection, Edge, Plan
from answerpath.core.records import Role
from answerpath.core.terms import Kind
from answerpath.runtime.budget import check_memory
from answerpath.store.index.arrays import NOTHING, Ints, joined, locate
from answerpath.store.query import walks
from answerpath.store.query.sets import SetExecutor

_HOP_BYTES = 64


class Chain(NamedTuple):
    """The nodes from one end to the other, and the row of the fact between each two."""

    nodes: Ints
    rows: list[int]


class _Level(NamedTuple):
    """The nodes first reached at some distance, each with the node and the fact by which it was."""

    nodes: Ints
    parents: Ints
    rows: Ints


def shortest_path(executor: SetExecutor, plan: Plan, connection: Connection) -> Chain | None:
    ends = executor.reached(plan.start, plan.steps).nodes, executor.members(connection.to)
    sides = [[_Level(nodes, NOTHING, NOTHING)] for nodes in ends]
    while all(len(levels[-1].nodes) for levels in sides):
        forward, backward = (levels[-1].nodes for levels in sides)
        if len(met := forward[locate(backward, forward)[1]]):
            (there, rows), (back, later) = (_way_back(levels, int(met[0])) for levels in sides)
            return Chain(np.array(there[::-1] + back[1:], np.int32), rows[::-1] + later)
        side = int(len(backward) < len(forward))
        sides[side].append(_next_level(executor, sides[side], connection, backwards=bool(side)))
    return None


def walked_edges(
    edges: list[Edge], roles: dict[str, Role], connection: Connection, backwards: bool
) -> list[Edge]:
    """Those of the edges out of a level that a connection may take."""
    if not connection.via:
        plain = (e for e in edges if not e.qualifier and roles.get(e.relation, Role.PLAIN) is Role.PLAIN)
        return [edge for edge in plain if not connection.directed or edge.inverse == backwards]
    via = [Edge(edge.relation, edge.inverse != backwards) for edge in connection.via]
    return via if connection.directed else [*via, *(edge.reversed() for edge in via)]


def _next_level(
    executor: SetExecutor, levels: list[_Level], connection: Connection, backwards: bool
) -> _Level:
    adjacency, nodes = executor.adjacency, levels[-1].nodes
    found, size = [], 0
    for edge in walked_edges(sorted(adjacency.edge_counts(nodes)), adjacency.roles, connection, backwards):
        found.append(walks.hops_from(adjacency, nodes, edge))
        check_memory((size := size + len(found[-1].rows)) * _HOP_BYTES)
    origins, targets, rows = (joined([hops[part] for hops in found]) for part in range(3))
    targets, first = np.unique(targets, return_index=True)
    new = executor.nodes.column(targets, "kinds") == Kind.ENTITY if not connection.via else targets >= 0
    # In a search that goes either way, only the last two levels can come again.
    for level in levels if connection.directed else levels[-2:]:
        new &= ~locate(level.nodes, targets)[1]
    return _Level(targets[new], nodes[origins[first[new]]], rows[first[new]])


def _way_back(levels: list[_Level], node: int) -> tuple[list[int], list[int]]:
    nodes, rows = [node], []
    for level in levels[:0:-1]:
        place = level.nodes.searchsorted(nodes[-1])
        nodes.append(int(level.parents[place]))
        rows.append(int(level.rows[place]))
    return nodes, rows
