"""Types: which entities are of which, by the relations that have the roles TYPE and SUBTYPE."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from answerpath.core.graph import Type
from answerpath.core.plan import Edge
from answerpath.core.records import Role
from answerpath.core.terms import Kind, Term
from answerpath.store.index.arrays import (
    NOTHING,
    Flags,
    Ints,
    distinct,
    firsts,
    high,
    joined,
    locate,
    pack,
    spans,
    starts_of,
)
from answerpath.store.query.adjacency import Adjacency, Hops
from answerpath.store.query.nodes import NodeTable


class Classes:
    def __init__(self, adjacency: Adjacency, nodes: NodeTable) -> None:
        self._adjacency, self._nodes = adjacency, nodes
        self._type_edges, self._subtype_edges = (
            [Edge(relation) for relation, role in adjacency.roles.items() if role == wanted]
            for wanted in (Role.TYPE, Role.SUBTYPE)
        )

    def types(self) -> dict[str, Type]:
        """Every type that has an instance."""
        nodes, ancestry = self._nodes, self._ancestry
        types = {}
        for node, above in ancestry.items():
            term, name = nodes.named(node)
            parents = tuple(nodes.term(parent).key for parent in above if parent != node)
            types[term.key] = Type(
                term.key, name, nodes.aliases(node), len(self.instances(term.key)), parents
            )
        return types

    def instances(self, type_id: str) -> Ints:
        kinds = self._subtypes(type_id)
        sets = [self._facts(edge).step(kinds, edge.reversed()) for edge in self._type_edges]
        return sets[0] if len(sets) == 1 else distinct(joined(sets))

    def are(self, nodes: Ints, type_id: str) -> Flags:
        hops = self.declarations(nodes)
        flags = np.zeros(len(nodes), np.bool_)
        flags[hops.origins[locate(self._subtypes(type_id), hops.targets)[1]]] = True
        return flags

    def counts(self, nodes: Ints) -> dict[str, int]:
        """How many members of a set are of each type."""
        if not self._type_edges:
            return {}
        hops = self.declarations(nodes)
        origins, kinds = hops.origins, hops.targets
        if self._subtype_edges and len(kinds):
            ordered, starts, ancestors = self._ancestor_table
            positions = ordered.searchsorted(kinds)
            lengths = starts[positions + 1] - starts[positions]
            origins, kinds = origins.repeat(lengths), ancestors[spans(starts[positions], lengths)]
        kinds = high(distinct(pack(kinds, origins)))
        cuts = [*firsts(kinds).nonzero()[0].tolist(), len(kinds)]
        return {self._nodes.named(int(kinds[start]))[0].key: end - start for start, end in pairwise(cuts)}

    def declarations(self, nodes: Ints) -> Hops:
        """The facts that give the nodes a type."""
        return self._along(nodes, self._type_edges)

    def declarations_of(self, type_: int) -> Hops:
        """The facts that give this very type to anything."""
        return self._along(np.array([type_], np.int32), [edge.reversed() for edge in self._type_edges])

    def proofs(self, nodes: Ints, type_id: str) -> list[list[int]]:
        """For each instance, the rows that lead from it up to the type."""
        ancestry, hops = self._ancestry, self.declarations(nodes)
        goals = self._named(type_id).tolist()
        proofs: list[list[int]] = [[] for _ in nodes]
        for origin, kind, row in zip(*(column.tolist() for column in hops), strict=True):
            for goal in goals:
                chain = ancestry[kind].get(goal)
                if chain is not None and (not proofs[origin] or len(chain) + 1 < len(proofs[origin])):
                    proofs[origin] = [row, *chain]
        return proofs

    def _facts(self, edge: Edge) -> Adjacency:
        return self._adjacency.in_role(edge.relation)

    def _along(self, nodes: Ints, edges: list[Edge]) -> Hops:
        found = [self._facts(edge).hops(nodes, edge) for edge in edges]
        return Hops(*(joined([hops[part] for hops in found]) for part in range(3)))

    def _named(self, type_id: str) -> Ints:
        """A file may state a type as an entity or as a value."""
        return self._nodes.find_all([Term(type_id, kind) for kind in Kind])

    def _subtypes(self, type_id: str) -> Ints:
        return self._below.get(type_id, NOTHING)

    @cached_property
    def _ancestry(self) -> dict[int, dict[int, tuple[int, ...]]]:
        """For each type in use: itself and each supertype, with the rows of a shortest way up."""
        level = distinct(joined([self._facts(edge).heads(edge.reversed()) for edge in self._type_edges]))
        parents: dict[int, list[tuple[int, int]]] = {}
        while len(level):
            kinds, hops = level.tolist(), self._along(level, self._subtype_edges)
            parents.update((kind, []) for kind in kinds)
            for origin, parent, row in zip(*(column.tolist() for column in hops), strict=True):
                parents[kinds[origin]].append((parent, row))
            level = np.array(sorted(set(hops.targets.tolist()) - parents.keys()), np.int32)
        ancestry = {}
        for kind in sorted(parents):
            ways: dict[int, tuple[int, ...]] = {kind: ()}
            queue = [kind]
            for reached in queue:
                for parent, row in parents[reached]:
                    if parent not in ways:
                        ways[parent] = (*ways[reached], row)
                        queue.append(parent)
            ancestry[kind] = ways
        return ancestry

    @cached_property
    def _below(self) -> dict[str, Ints]:
        """By id: a type and all its subtypes."""
        below: dict[str, set[int]] = {}
        for kind, above in self._ancestry.items():
            for parent in above:
                below.setdefault(self._nodes.named(parent)[0].key, set()).add(kind)
        return {key: np.array(sorted(kinds), np.int32) for key, kinds in below.items()}

    @cached_property
    def _ancestor_table(self) -> tuple[Ints, Ints, Ints]:
        ancestry = self._ancestry
        lengths = np.array([len(above) for above in ancestry.values()])
        ancestors = np.array([parent for above in ancestry.values() for parent in above], np.int32)
        return np.array(list(ancestry), np.int32), starts_of(lengths), ancestors
