"""A segment: the index of some sources' facts, in one mapped file.

A *lane* is a relation, or one qualifier of a relation. Edge `2 * lane` walks it forwards and `2 * lane + 1`
backwards. A *group* is all that one edge leads to from one node, its *head*:

    edge_starts[edge]    -> groups, ordered by head       heads[group]
    group_starts[group]  -> targets[...] and rows[...], the fact behind each step
    node_starts[node]    -> node_groups[...] and node_edges[...], all that leads out of a node

That is for *loose* facts, whose fields are the arrays `fact_subject` and so on. A long column of a table is a
`blocks.Block` of its own, walked by a `blocks.Way` for each edge:

    way_starts[node]     -> node_ways[...], the ways that lead out of a node

A segment numbers its own nodes from 0. Across the index, a node goes by its *shared* number: its own in the
first segment that has it, plus the sizes of the segments before that one. Facts are numbered likewise.
"""

from __future__ import annotations

import zlib
from bisect import bisect_left, bisect_right
from enum import IntEnum
from pathlib import Path

import numpy as np

from answerpath.core.records import Role
from answerpath.store.index.arrays import Ints, Strings, hash_runs, locate, low, map_arrays, spans
from answerpath.store.index.blocks import Block, Way
from answerpath.store.index.serials import Serial

MENTIONS = ("", "\0")
"""The lane from a qualifier's value to the subject of its fact. It is never walked by a plan."""

NAMING_ROLES = (Role.LABEL, Role.ALIAS, Role.DESCRIPTION)


class NameOrigin(IntEnum):
    """Where a name comes from, when it is not a fact's row."""

    KEY = -1  # a text value, or an id that is not an IRI
    FROM_IRI = -2  # these two hold only while the entity has no label
    HUMPS = -3


class Segment:
    def __init__(self, path: Path, before: Segment | None) -> None:
        arrays, details = map_arrays(path)
        self.arrays = arrays
        self.items = {name: array.data for name, array in arrays.items()}  # far quicker for one item
        self.source_ids: list[str] = details["sources"]
        self.lanes = [(relation, qualifier) for relation, qualifier in details["lanes"]]
        self.counts: list[list[tuple[int, int]]] = details["counts"]  # by lane: (source, facts)
        self.keys = Strings(arrays, "keys")
        self.names = Strings(arrays, "names")
        self._notes = {name: Strings(arrays, name) for name in ("locator", "qualifiers")}
        self.node_start: int = before.node_end if before else 0
        self.node_end: int = self.node_start + len(arrays["kinds"])
        self.row_start: int = before.row_end if before else 0
        rows = int(arrays["source_starts"][-1])
        self.row_end: int = self.row_start + rows
        # A segment of layout 1 has loose facts and plain names only.
        self._blocks = [
            Block.of(it, arrays) for it in details.get("blocks", [{"start": 0, "loose": (0, rows)}])
        ]
        self.fields = {name for block in self._blocks for name in block.fields}
        self._block_starts = [block.start for block in self._blocks]
        self.ways = [Way(way, arrays) for way in details.get("ways", ())]
        self.serials: list[Serial] = []
        self._entry_ends = [len(arrays["name_nodes"])]
        for serial in details.get("serials", ()):
            self.serials.append(Serial(serial, arrays, self._entry_ends[-1]))
            self._entry_ends.append(self._entry_ends[-1] + self.serials[-1].numbers.size)
        self._first = before is None

    def find(self, key: bytes) -> int | None:
        """The node with these `term_bytes`."""
        table, checksum = self.items["key_table"], zlib.crc32(key)
        position = bisect_left(table, checksum << 32)
        while position < len(table) and table[position] >> 32 == checksum:
            if self.keys.raw(node := table[position] & 0xFFFFFFFF) == key:
                return node
            position += 1
        return None

    def block(self, row: int) -> Block:
        return self._blocks[bisect_right(self._block_starts, row) - 1]

    def object_of(self, row: int) -> int:
        block = self.block(row)
        node: int = block.items["object"][row - block.start]
        return node

    def field(self, name: str, rows: Ints) -> Ints:
        """The `subject`, `object` or `variant` of each row. It must be among `fields`."""
        if len(self._blocks) == 1:
            return self._blocks[0].fields[name].take(rows)
        values = np.zeros(len(rows), np.uint32 if name == "variant" else np.int32)
        owners = np.searchsorted(self._block_starts, rows, "right") - 1
        for owner in np.bincount(owners).nonzero()[0].tolist():
            if name in (block := self._blocks[owner]).fields:
                inside = owners == owner
                values[inside] = block.fields[name].take(rows[inside] - block.start)
        return values

    def note(self, name: str, number: int) -> str:
        """The `locator` or `qualifiers` that a row has by number."""
        return self._notes[name].text(number)

    def entry(self, entry: int) -> tuple[int, int]:
        """The node that has a name, and the row that gives it or else its `NameOrigin`."""
        if entry < self._entry_ends[0]:
            return self.items["name_nodes"][entry], self.items["name_origins"][entry]
        serial = self.serials[bisect_right(self._entry_ends, entry) - 1]
        return serial.nodes[entry - serial.first_entry], serial.origins[entry - serial.first_entry]

    def same_hash(self, checksums: Ints) -> tuple[Ints, Ints]:
        """Each position among the checksums, with each node whose key has that one."""
        starts, ends = hash_runs(self.arrays["key_table"], checksums)
        positions = np.arange(len(checksums)).repeat(ends - starts)
        return positions, low(self.arrays["key_table"])[spans(starts, ends - starts)]

    def shared_node(self, node: int) -> int:
        return node if self._first else self.items["shared"][node]

    def shared_nodes(self, nodes: Ints) -> Ints:
        return nodes if self._first else self.arrays["shared"].take(nodes)

    def own_node(self, shared: int) -> int | None:
        if self._first:
            return shared if shared < self.node_end else None
        ordered = self.items["shared_sorted"]
        position = bisect_left(ordered, shared)
        found = position < len(ordered) and ordered[position] == shared
        return self.items["shared_order"][position] if found else None

    def own_nodes(self, shared: Ints) -> tuple[Ints, Ints | None]:
        """Those of these nodes that the segment has, and their positions (None if it has them all)."""
        if self._first:
            if not len(shared) or shared.max() < self.node_end:
                return shared, None
            kept = (shared < self.node_end).nonzero()[0]
            return shared.take(kept), kept
        positions, found = locate(self.arrays["shared_sorted"], shared)
        kept = found.nonzero()[0]
        return self.arrays["shared_order"].take(positions[kept]), kept
