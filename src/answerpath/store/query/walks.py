"""Walking paths of several edges: to sets, to pairs of start and end, and back again."""

from collections.abc import Callable, Iterator

import numpy as np

from answerpath.core.plan import Edge, Path
from answerpath.runtime.budget import check_memory, check_time, current_limits
from answerpath.store.index.arrays import NOTHING, Flags, Floats, Ints, distinct, high, locate, low, pack
from answerpath.store.query.adjacency import Adjacency, Hops

_PAIRS_AT_ONCE = 4_000_000
_HOP_BYTES = 48  # a hop's three parts, and the arrays that find them


def check_hops(adjacency: Adjacency, nodes: Ints, edge: Edge, repeats: bool = False) -> None:
    """Call before walking an edge. The hops are counted only if they might pass the limit."""
    most = adjacency.fact_counts[edge.relation, edge.qualifier] * (len(nodes) if repeats else 1)
    if most * _HOP_BYTES > current_limits().memory_mb * 1e6:
        most = int(adjacency.fan(nodes, edge).sum())
    check_memory(most * _HOP_BYTES)


def hops_from(adjacency: Adjacency, nodes: Ints, edge: Edge, repeats: bool = False) -> Hops:
    """Within the budget. With `repeats`, a node may be given more than once."""
    check_hops(adjacency, nodes, edge, repeats)
    return adjacency.hops(nodes, edge)


def reach(adjacency: Adjacency, nodes: Ints, path: Path) -> Ints:
    for edge in path:
        check_hops(adjacency, nodes, edge)
        nodes = adjacency.step(nodes, edge)
    return nodes


def levels(adjacency: Adjacency, nodes: Ints, path: Path) -> Iterator[Ints]:
    """The nodes first reached by walking a path once, twice, and so on."""
    seen = np.zeros(adjacency.node_count, np.bool_)
    while True:
        check_time()
        nodes = reach(adjacency, nodes, path)
        nodes = nodes[~seen[nodes]]
        if not len(nodes):
            return
        seen[nodes] = True
        yield nodes


def hops_to(adjacency: Adjacency, nodes: Ints, edge: Edge, ends: Ints) -> Hops:
    """The hops along a qualified edge whose facts have their other end in a set."""
    hops = hops_from(adjacency, nodes, edge)
    kept = locate(ends, adjacency.row_column(hops.rows, "subject" if edge.inverse else "object"))[1]
    return Hops(*(column[kept] for column in hops))


def best_score(adjacency: Adjacency, nodes: Ints, path: Path, score: Callable[[Ints], Floats]) -> Floats:
    """For each node, the highest score among all that the path leads to; NaN if nothing has one.

    Scores flow back a layer at a time, so two hubs on the path never multiply.
    """
    if not path:
        return score(nodes)
    hops = hops_from(adjacency, nodes, path[0])
    ends = distinct(hops.targets, adjacency.node_count)
    scores = best_score(adjacency, ends, path[1:], score)
    best = np.full(len(nodes), np.nan)
    np.fmax.at(best, hops.origins, scores[ends.searchsorted(hops.targets)])
    return best


def leading_to(
    adjacency: Adjacency, nodes: Ints, path: Path, passes: Callable[[Ints], Flags] | None
) -> Flags:
    """The nodes from which the path leads to something that passes (to anything, with no test)."""
    if not path:
        return passes(nodes) if passes else np.ones(len(nodes), np.bool_)
    if len(path) == 1 and not passes:
        return adjacency.fan(nodes, path[0]) > 0
    hops = hops_from(adjacency, nodes, path[0])
    ends = distinct(hops.targets, adjacency.node_count)
    good = ends[leading_to(adjacency, ends, path[1:], passes)]
    flags = np.zeros(len(nodes), np.bool_)
    flags[hops.origins[locate(good, hops.targets)[1]]] = True
    return flags


def pairs(
    adjacency: Adjacency, nodes: Ints, path: Path, among: Ints | None = None
) -> Iterator[tuple[Ints, Ints]]:
    """Each distinct pair of a position among the nodes and an end of the path, in bounded pieces."""
    for origins, ends in _pairs(adjacency, np.arange(len(nodes)), nodes, path):
        kept = slice(None) if among is None else locate(among, ends)[1]
        yield origins[kept], ends[kept]


def tally(adjacency: Adjacency, nodes: Ints, path: Path, among: Ints | None) -> Ints:
    """How many nodes the path leads to from each."""
    counts = np.zeros(len(nodes), np.int64)
    for origins, _ in pairs(adjacency, nodes, path, among):
        counts += np.bincount(origins, minlength=len(nodes))
    return counts


def _piece() -> float:
    return min(_PAIRS_AT_ONCE, current_limits().memory_mb * 1e6 / _HOP_BYTES)


def _pairs(adjacency: Adjacency, origins: Ints, ends: Ints, path: Path) -> Iterator[tuple[Ints, Ints]]:
    check_time()
    if not path:
        yield origins, ends
    elif not len(ends):
        yield NOTHING, NOTHING
    elif origins[0] != origins[-1] and adjacency.fan(ends, path[0]).sum() > _piece():
        cut = origins.searchsorted((int(origins[0]) + int(origins[-1])) // 2, "right")
        yield from _pairs(adjacency, origins[:cut], ends[:cut], path)
        yield from _pairs(adjacency, origins[cut:], ends[cut:], path)
    else:
        hops = hops_from(adjacency, ends, path[0], repeats=True)
        packed = distinct(pack(origins[hops.origins], hops.targets))
        yield from _pairs(adjacency, high(packed), low(packed), path[1:])
