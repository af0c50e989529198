"""What leads where, across the segments of an index, through the facts of the allowed sources alone.

Nodes and rows go by their shared numbers here. Only this module, `windows` and `nodes` know of segments.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from answerpath.core.plan import Edge
from answerpath.core.records import Role
from answerpath.store.catalog import Source
from answerpath.store.index.arrays import NOTHING, Flags, Ints, distinct, firsts, joined, locate, low, pack
from answerpath.store.index.segment import MENTIONS, NAMING_ROLES, Segment
from answerpath.store.query.windows import Hops as Hops
from answerpath.store.query.windows import Track as Track
from answerpath.store.query.windows import Window as Window


def stated_rows(rows: Ints) -> Ints:
    """The rows of hops in 32 bits, without what `ontology` keeps above them."""
    return rows.astype(np.uint32)


class Adjacency:
    def __init__(self, segments: Sequence[Segment], sources: Sequence[Source]) -> None:
        source_ids = {source.id for source in sources}
        self.segments, self._sources = segments, sources
        self._in_role: dict[str, Adjacency | None] = {}
        self.windows = [Window(s, source_ids) for s in segments if source_ids.intersection(s.source_ids)]
        self.node_count = segments[-1].node_end if segments else 0
        self.roles = {relation: role for source in sources for relation, role in source.roles.items()}
        self.fact_counts: Counter[tuple[str, str]] = Counter()  # by lane; once for each source that states it
        self._places: dict[Edge, list[tuple[Window, int]]] = {}
        self._tracks: dict[Edge, list[Track]] = {}
        numbers: dict[Edge, int] = {}
        for window in self.windows:
            for lane, (relation, qualifier) in enumerate(window.segment.lanes):
                if (relation, qualifier) == MENTIONS:
                    window.in_degree[2 * lane] = True
                elif window.facts[lane]:
                    self.fact_counts[relation, qualifier] += window.facts[lane]
                    counted = not qualifier and self.roles.get(relation, Role.PLAIN) not in NAMING_ROLES
                    for inverse in (False, True):
                        edge, own = Edge(relation, inverse, qualifier), 2 * lane + inverse
                        self._places.setdefault(edge, []).append((window, own))
                        window.edge_numbers[own] = numbers.setdefault(edge, len(numbers) + 1)
                        window.in_degree[own] = counted
        self.edges = list(numbers)

    def in_role(self, relation: str) -> "Adjacency":
        """Without the sources in which this relation is plain, as a database's column called `type` is."""
        if relation not in self._in_role:
            giving = [source for source in self._sources if relation in source.roles]
            own = Adjacency(self.segments, giving) if len(giving) < len(self._sources) else self
            same = own.fact_counts[relation, ""] == self.fact_counts[relation, ""]
            self._in_role[relation] = None if same else own
        return self._in_role[relation] or self

    def step(self, nodes: Ints, edge: Edge) -> Ints:
        """The set that an edge leads to."""
        return distinct(joined([track.targets(nodes) for track in self._tracks_of(edge)]), self.node_count)

    def hops(self, nodes: Ints, edge: Edge) -> Hops:
        """Every fact that an edge leads along from the nodes, which may be in any order and may repeat."""
        found = [track.hops(nodes) for track in self._tracks_of(edge)]
        if len(found) == 1:
            return found[0]
        return Hops(*map(joined, zip(*found, strict=True))) if found else Hops(NOTHING, NOTHING, NOTHING)

    def fan(self, nodes: Ints, edge: Edge) -> Ints:
        """How many hops each node has."""
        counts = np.zeros(len(nodes), np.int64)
        for track in self._tracks_of(edge):
            if track.mixed:
                counts += np.bincount(track.hops(nodes).origins, minlength=len(nodes))
            else:
                positions, _, lengths = track.groups(nodes)
                counts[positions] += lengths
        return counts

    def facts_of(self, relation: str, qualifier: str = "") -> int:
        return self.fact_counts[relation, qualifier]

    def cited(self, rows: Iterable[int]) -> list[int]:
        """The stated facts behind the rows of some hops, each once, and then any declarations."""
        return list(dict.fromkeys(rows))

    def heads(self, edge: Edge) -> Ints:
        """The set that an edge leads out of."""
        most, rest = self.heads_in_two(edge)
        return np.insert(most, most.searchsorted(rest), rest) if len(rest) else most

    def heads_in_two(self, edge: Edge) -> tuple[Ints, Ints]:
        """The same set as the largest segment's part, which is neither read nor copied, and the rest."""
        *others, most = sorted((track.heads() for track in self._tracks_of(edge)), key=len) or [NOTHING]
        rest = distinct(joined(others))
        return most, rest[~locate(most, rest)[1]]

    def edge_counts(self, nodes: Ints) -> dict[Edge, int]:
        """How many members of a set each edge leads out of."""
        if not self.windows:
            return {}
        first, *others = self.windows
        pairs = [pair for window in others if len((pair := window.edges_out(nodes))[0])]
        if pairs:  # a member that several segments know may have an edge in each
            later = np.zeros(len(nodes), np.bool_)
            later[joined([members for members, _ in pairs])] = True
            positions = later.nonzero()[0]
            members, numbers = first.edges_out(nodes[positions])
            packed = distinct(joined([pack(*pair) for pair in (*pairs, (positions[members], numbers))]))
            numbers = np.concatenate([low(packed), first.edges_out(nodes[~later])[1]])
        else:
            numbers = first.edges_out(nodes)[1]
        counts = np.bincount(numbers)[1:]
        present = counts.nonzero()[0]
        return dict(zip(map(self.edges.__getitem__, present.tolist()), counts[present].tolist(), strict=True))

    def degree(self, node: int) -> int:
        """The facts that hold a node, but for those that only name or describe something."""
        return sum(size for w in self.windows for edge, size in w.sizes_at(node) if w.in_degree[edge])

    def holds(self, node: int) -> bool:
        return any(size for window in self.windows for _, size in window.sizes_at(node))

    def row_column(self, rows: Ints, name: str) -> Ints:
        """The `subject`, `object` or `variant` of each row."""
        column = np.zeros(len(rows), np.uint32 if name == "variant" else np.int32)
        for segment in (segment for segment in self.segments if name in segment.fields):
            inside = (rows >= segment.row_start) & (rows < segment.row_end)
            values = segment.field(name, rows[inside] - segment.row_start)
            column[inside] = values if name == "variant" else segment.shared_nodes(values)
        return column

    def repeated(self, hops: Hops) -> Flags:
        """The hops along a fact that an earlier hop has too, from another source."""
        parts = (hops.origins, hops.targets, self.row_column(hops.rows, "variant"))
        order = np.lexsort(parts)
        repeats = np.empty(len(order), np.bool_)
        repeats[order] = ~np.any([firsts(part[order]) for part in parts], axis=0)
        return repeats

    def count_facts(self) -> dict[str, int]:
        """Each relation's distinct facts. The largest source is read only where another has its subjects."""
        counts = {
            relation: count for (relation, qualifier), count in self.fact_counts.items() if not qualifier
        }
        parts = [(rows, window.segment) for window in self.windows for rows in window.contributions()]
        parts.sort(key=lambda part: len(part[0]))
        subjects = [
            segment.shared_nodes(segment.field("subject", np.arange(rows.start, rows.stop)))
            for rows, segment in parts[:-1]
        ]
        suspects = distinct(joined(subjects), self.node_count)
        for relation in counts:
            if (
                sum(len(window.segment.counts[edge // 2]) for window, edge in self._places[Edge(relation)])
                > 1
            ):
                counts[relation] -= int(self.repeated(self.hops(suspects, Edge(relation))).sum())
        return counts

    def _tracks_of(self, edge: Edge) -> list[Track]:
        tracks = self._tracks.get(edge)
        if tracks is None:
            tracks = [track for window, own in self._places.get(edge, ()) for track in window.tracks(own)]
            if tracks:
                self._tracks[edge] = tracks
        return tracks
