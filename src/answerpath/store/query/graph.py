"""A workspace's facts as a `core.graph.Graph`."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from heapq import nsmallest
from typing import Literal

import numpy as np

from answerpath.core.answer import EVIDENCE_LIMIT
from answerpath.core.graph import Frontier, Match, Profile, Relation, Result, Schema, Type
from answerpath.core.plan import Edge, Plan
from answerpath.core.records import Role
from answerpath.core.terms import Fact, Kind, Term
from answerpath.runtime.budget import one_run
from answerpath.store.catalog import Source
from answerpath.store.index.arrays import Ints
from answerpath.store.index.segment import Segment
from answerpath.store.query.adjacency import Adjacency, Hops
from answerpath.store.query.classes import Classes
from answerpath.store.query.execute import Executor
from answerpath.store.query.lookup import Lookup
from answerpath.store.query.memo import Memo
from answerpath.store.query.nodes import NodeTable
from answerpath.store.query.ontology import with_entailments, with_subclasses
from answerpath.store.query.results import result_of
from answerpath.store.query.today import as_of_today

PROFILE_WHOLE = 20_000
"""Up to this many targets all count, so the profile is the same in any store and for any order of facts."""
_SAMPLE = 512
PROFILE_EXAMPLES = 5
_RUN = 16
_FRONTIER_WEIGHT_KEPT = 1_000_000  # edges and types listed


class StoredGraph:
    """Opening it reads no fact but an ontology's declarations: every part is worked out when first needed."""

    def __init__(self, segments: Sequence[Segment], sources: Sequence[Source]) -> None:
        self._stated = Adjacency(segments, sources)
        self._nodes = NodeTable(self._stated, sources)
        self._adjacency = with_entailments(self._stated, self._nodes)
        subtyping = (relation for relation, role in self._stated.roles.items() if role == Role.SUBTYPE)
        self._subclassing = {relation for relation in subtyping if self._stated.facts_of(relation)}
        self._classes = Classes(self._adjacency, self._nodes)
        self._lookup = Lookup(self._stated, self._nodes)
        self._executor = Executor(self._adjacency, self._nodes, self._classes)
        parts = [part for source in sources for part in source.reading.get("parts", ())]
        self._empty_types = tuple(Type(it["type"], it["type"]) for it in parts if it["shape"] == "empty")
        declared = (part for part in parts if part["shape"] == "empty" or "references" in part)
        self._columns = {name for part in declared for name in part.get("headings") or part["columns"]}
        self._keys: dict[str, tuple[str, ...]] = {}
        for key in (key for part in parts for key in part.get("references", ()) if len(key["keys"]) == 1):
            self._keys[key["relation"]] = (*self._keys.get(key["relation"], ()), *key["keys"])
        self._profiles: dict[Edge, Profile] = {}
        self._frontiers: Memo[Plan, Frontier] = Memo(_FRONTIER_WEIGHT_KEPT)

    def schema(self) -> Schema:
        return self._schema

    def profiles(self, edges: Sequence[Edge]) -> list[Profile]:
        for edge in edges:
            if edge not in self._profiles:
                self._profiles[edge] = self._profile(edge)
        return [self._profiles[edge] for edge in edges]

    def lookup(
        self, phrases: Sequence[str], how: Literal["exact", "part", "near"] = "exact", limit: int = 20
    ) -> list[list[Match]]:
        return self._lookup.find(phrases, how, limit)

    def explore(self, plans: Sequence[Plan]) -> list[Frontier]:
        return [self._frontiers.get(plan) or self._explore(plan) for plan in map(as_of_today, plans)]

    def run(self, plans: Sequence[Plan], evidence: int | None = EVIDENCE_LIMIT) -> list[Result]:
        return [
            result_of(self._executor, with_subclasses(plan, self._subclassing), evidence) for plan in plans
        ]

    def facts(self, terms: Sequence[Term], limit: int = 50) -> list[list[Fact]]:
        return [self._facts(self._nodes.find_all([term]), limit) for term in terms]

    def count_facts(self) -> dict[str, int]:
        return self._stated.count_facts()

    @cached_property
    def _schema(self) -> Schema:
        counts, nodes = self._adjacency.fact_counts, self._nodes
        qualifiers: dict[str, list[str]] = {relation: [] for relation, _ in counts}
        for relation, qualifier in counts:
            if qualifier:
                qualifiers[relation].append(qualifier)
        relations = {}
        for relation, names in qualifiers.items():
            name, node = nodes.relation_name(relation), nodes.find(Term(relation))
            stated = (
                () if node is None else (*[nodes.name(node)] * bool(nodes.label(node)), *nodes.aliases(node))
            )
            aliases = tuple(alias for alias in stated if alias != name)
            role = self._adjacency.roles.get(relation, Role.PLAIN)
            relations[relation] = Relation(
                relation, name, aliases, role, self._adjacency.facts_of(relation), tuple(sorted(names))
            )
        entailed = frozenset(relation for relation in relations if not self._stated.facts_of(relation))
        empty = tuple(sorted(self._columns - relations.keys()))
        return Schema(relations, self._classes.types(), self._empty_types, entailed, empty, self._keys)

    def _profile(self, edge: Edge) -> Profile:
        adjacency = self._adjacency
        if edge.qualifier:
            targets, fans = np.unique_counts(adjacency.hops(adjacency.heads(edge), edge).targets)
            size, every = len(targets), [targets]
            sample, fans = targets[_sample(size)], fans[_sample(size)]
        else:
            most, rest = adjacency.heads_in_two(edge.reversed())
            size, every = len(most) + len(rest), [most, rest]
            chosen = _sample(size)
            sample = np.append(
                most[chosen[chosen < len(most)]], rest[chosen[chosen >= len(most)] - len(most)]
            )
            fans = adjacency.fan(sample, edge.reversed())
        reached = self._frontier(sample)
        blank = np.array([key.startswith("_:") for key in self._nodes.keys(sample)], np.bool_)
        best = fans >= np.sort(fans)[-PROFILE_EXAMPLES:].min(initial=np.iinfo(np.int64).max)
        return Profile(
            kind=reached.kind,
            sources=sum(map(len, adjacency.heads_in_two(edge))),
            targets=size,
            facts=adjacency.facts_of(edge.relation, edge.qualifier),
            blank=float(blank.mean()) if len(blank) else 0.0,
            types=reached.types,
            onward=reached.edges,
            examples=best_examples(zip(self._nodes.names(sample[best]), fans[best].tolist(), strict=True)),
            kinds=frozenset(
                Kind(kind)
                for nodes in every
                for kind in np.bincount(self._nodes.column(nodes, "kinds")).nonzero()[0].tolist()
            ),
        )

    def _explore(self, plan: Plan) -> Frontier:
        whole = with_subclasses(plan, self._subclassing)
        with one_run():
            frontier = self._frontier(self._executor.reached(whole.start, whole.steps).nodes)
        return self._frontiers.keep(plan, frontier, 20 + len(frontier.edges) + len(frontier.types))

    def _frontier(self, nodes: Ints) -> Frontier:
        size = len(nodes)
        if not size:
            return Frontier(0, {}, {})
        return Frontier(
            size,
            {edge: count / size for edge, count in self._adjacency.edge_counts(nodes).items()},
            {type_id: count / size for type_id, count in self._classes.counts(nodes).items()},
            Kind(int(np.bincount(self._nodes.column(nodes, "kinds")).argmax())),
        )

    def _facts(self, node: Ints, limit: int) -> list[Fact]:
        ranked = []
        for edge in self._stated.edge_counts(node):
            if not edge.qualifier:
                hops = Hops(*(column[: 4 * limit] for column in self._stated.hops(node, edge)))
                rows = hops.rows[~self._stated.repeated(hops)][:limit].tolist()
                ranked += [(turn, edge.inverse, row) for turn, row in enumerate(rows)]
        # Each relation has its turn before any has a second, so that a hub's one big relation hides no other.
        chosen = sorted(sorted(ranked)[:limit], key=lambda item: item[1])
        return list(map(self._nodes.fact, dict.fromkeys(row for _, _, row in chosen)))


def best_examples(fans: Iterable[tuple[str, int]]) -> tuple[str, ...]:
    """Of names with their numbers of facts: the best connected, and of equals the first in the alphabet."""
    named = ((-fan, name) for name, fan in fans if not name.startswith("_:"))
    return tuple(name for _, name in nsmallest(PROFILE_EXAMPLES, named))


def _sample(size: int) -> Ints:
    """Positions in evenly spread runs: the same every time, and on few pages of a large index."""
    if size <= PROFILE_WHOLE:
        return np.arange(size)
    runs = _SAMPLE // _RUN
    return (np.arange(runs) * size // runs).repeat(_RUN) + np.tile(np.arange(_RUN), runs)
