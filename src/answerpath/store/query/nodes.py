"""From numbers to what people read: a node's term and names, and a row's fact."""

import json
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from answerpath.core.plan import Edge
from answerpath.core.records import Role
from answerpath.core.terms import Fact, Kind, Term
from answerpath.language.names import is_iri, local_name, name_from_id
from answerpath.store.catalog import Source
from answerpath.store.index.arrays import Ints, firsts, spans
from answerpath.store.index.values import term_bytes
from answerpath.store.query.adjacency import Adjacency
from answerpath.store.query.memo import Memo

_KINDS = list(Kind)
_ITEMS_KEPT = 50_000


class NodeTable:
    def __init__(self, adjacency: Adjacency, sources: Sequence[Source]) -> None:
        self._adjacency = adjacency
        self._segments = adjacency.segments
        self._node_ends = [segment.node_end for segment in self._segments]
        self._row_ends = [segment.row_end for segment in self._segments]
        self._labelled = [window for window in adjacency.windows if "label_rows" in window.segment.arrays]
        self._source_names = {source.id: source.name for source in sources}
        self._relation_names: dict[str, str] = {}
        self._named: Memo[int, tuple[Term, str]] = Memo(_ITEMS_KEPT)
        self._facts: Memo[int, Fact] = Memo(_ITEMS_KEPT)
        self._naming_edges = [
            Edge(relation) for relation, role in adjacency.roles.items() if role in (Role.LABEL, Role.ALIAS)
        ]

    def find(self, term: Term) -> int | None:
        key = term_bytes(term)
        for window in self._adjacency.windows:
            if (own := window.segment.find(key)) is not None:
                node = window.segment.shared_node(own)
                return node if window.whole or self._adjacency.holds(node) else None
        return None

    def find_all(self, terms: Sequence[Term]) -> Ints:
        """The set of those that the graph has."""
        return np.array(sorted({node for term in terms if (node := self.find(term)) is not None}), np.int32)

    def term(self, node: int) -> Term:
        segment = self._segments[bisect_right(self._node_ends, node)]
        own = node - segment.node_start
        kind = segment.items["kinds"][own]
        return Term(segment.keys.text(own, 2 if kind else 0), _KINDS[kind])

    def name(self, node: int) -> str:
        return self.named(node)[1]

    def named(self, node: int) -> tuple[Term, str]:
        """A node's term and the name to show."""
        known = self._named.get(node)
        if known is None:
            term = self.term(node)
            label = None if term.kind else self.label(node)
            known = self._named.keep(node, (term, _text(term if label is None else self.term(label[1]))))
        return known

    def label(self, node: int) -> tuple[int, int] | None:
        """The row and the object of a node's best label."""
        best = min(self._labels(node), default=None) if self._labelled else None
        return best[1:] if best else None

    def aliases(self, node: int) -> tuple[str, ...]:
        """All of a node's labels and aliases but the one shown."""
        start = np.array([node], np.int32)
        objects = (
            end
            for edge in self._naming_edges
            for end in self._adjacency.in_role(edge.relation).hops(start, edge).targets.tolist()
        )
        shown = self.name(node)
        return tuple(
            name for name in dict.fromkeys(_text(self.term(end)) for end in objects) if name != shown
        )

    def relation_name(self, relation: str) -> str:
        name = self._relation_names.get(relation)
        if name is None:
            # A bare word is shown as the source wrote it, even if an entity has the same id.
            node = self.find(Term(relation)) if is_iri(relation) else None
            labelled = node is not None and self.label(node)
            name = self.name(node) if node is not None and labelled else local_name(relation)
            self._relation_names[relation] = name
        return name

    def column(self, nodes: Ints, name: str) -> NDArray[Any]:
        """The `kinds`, `magnitudes` or `precisions` of nodes."""
        if not self._segments:
            return np.empty(0, np.int8)
        column: NDArray[Any] = self._segments[0].arrays[name].take(nodes, mode="clip")
        for segment in self._segments[1:]:
            later = (nodes >= segment.node_start).nonzero()[0]
            column[later] = segment.arrays[name].take(nodes[later] - segment.node_start, mode="clip")
        return column

    def terms(self, nodes: Ints) -> list[Term]:
        return list(
            map(Term, self.keys(nodes), map(_KINDS.__getitem__, self.column(nodes, "kinds").tolist()))
        )

    def names(self, nodes: Ints) -> list[str]:
        """As `name`, for many at once."""
        nodes = self._best_labels(nodes)
        keys, kinds = self.keys(nodes), self.column(nodes, "kinds").tolist()
        return [
            key if kind or ":" not in key else name_from_id(key)
            for key, kind in zip(keys, kinds, strict=True)
        ]

    def keys(self, nodes: Ints) -> list[str]:
        keys = np.empty(len(nodes), np.object_)
        for segment in self._segments:
            inside = ((nodes >= segment.node_start) & (nodes < segment.node_end)).nonzero()[0]
            own = nodes[inside] - segment.node_start
            keys[inside] = segment.keys.texts(own, 2 * (segment.arrays["kinds"].take(own) > 0))
        texts: list[str] = keys.tolist()
        return texts

    def fact(self, row: int) -> Fact:
        row &= 0xFFFFFFFF  # as `stated_rows`
        return self._facts.get(row) or self._facts.keep(row, self._read_fact(row))

    def _read_fact(self, row: int) -> Fact:
        segment = self._segments[bisect_right(self._row_ends, row)]
        block = segment.block(row := row - segment.row_start)
        own, items = row - block.start, block.items
        subject, subject_name = self.named(segment.shared_node(items["subject"][own]))
        end, end_name = self.named(segment.shared_node(items["object"][own]))
        line = items["line"][own] if "line" in items else -1
        stated = items["qualifiers"][own] if "qualifiers" in items else -1
        locator = items["locator"][own] if "locator" in items else -1
        return Fact(
            subject_name,
            self.relation_name(segment.lanes[items["relation"][own]][0]),
            end_name,
            subject.key,
            None if end.kind else end.key,
            self._qualifiers(segment.note("qualifiers", stated)) if stated >= 0 else {},
            self._source_names[segment.source_ids[bisect_right(segment.items["source_starts"], row) - 1]],
            line if line >= 0 else None,
            segment.note("locator", locator) if locator >= 0 else None,
        )

    def _qualifiers(self, stated: str) -> dict[str, str]:
        shown = {}
        for name, (key, kind) in json.loads(stated).items():
            node = None if kind else self.find(Term(key))
            shown[name] = key if node is None else self.name(node)
        return shown

    def _best_labels(self, nodes: Ints) -> Ints:
        """The object of each node's best label, or else the node."""
        best, ranks = nodes.copy(), np.full(len(nodes), np.iinfo(np.int8).max)
        for window in self._labelled:
            segment, arrays = window.segment, window.segment.arrays
            own, positions = segment.own_nodes(nodes)
            starts = arrays["label_starts"].take(own)
            lengths = arrays["label_starts"].take(own + 1) - starts
            owners = (np.arange(len(own)) if positions is None else positions).repeat(lengths)
            entries = spans(starts, lengths)
            chosen = window.shown(arrays["label_rows"][entries]) & (
                arrays["label_ranks"][entries] < ranks[owners]
            )
            owners, entries = owners[chosen], entries[chosen]
            owners, entries = owners[first := firsts(owners)], entries[first]
            ranks[owners] = arrays["label_ranks"][entries]
            best[owners] = segment.shared_nodes(segment.field("object", arrays["label_rows"][entries]))
        return best

    def _labels(self, node: int) -> Iterator[tuple[int, int, int]]:
        """The rank, row and object of the best label in each segment."""
        for window in self._labelled:
            segment, items = window.segment, window.segment.items
            if (own := segment.own_node(node)) is not None:
                for entry in range(items["label_starts"][own], items["label_starts"][own + 1]):
                    if window.shows(row := items["label_rows"][entry]):
                        end = segment.shared_node(segment.object_of(row))
                        yield items["label_ranks"][entry], row + segment.row_start, end
                        break


def _text(term: Term) -> str:
    return term.key if term.kind else name_from_id(term.key)
