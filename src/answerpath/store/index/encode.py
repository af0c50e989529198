"""Turning a stream of fact batches into columns of numbers. Only the distinct strings stay in memory.

A long column of a table stays apart from the other, *loose* facts, and only its distinct cells are hashed.
"""

import json
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.core.columns import (
    address,
    is_coded,
    is_constant,
    is_table_column,
    plain,
    plain_batch,
    to_arrow,
)
from answerpath.core.terms import Kind, Term
from answerpath.store.index.arrays import NOTHING, Flags, Ints, spans, starts_of
from answerpath.store.index.node_keys import NodeKeys
from answerpath.store.index.series import as_index, repeated, step_of
from answerpath.store.index.strings import Dictionary, binary_array, to_numbers
from answerpath.store.index.values import VALUE_MARK, term_bytes

WAITING_BYTES = 192 << 20
"""Text is encoded once this much has gathered. Each round hashes all the known strings again."""

PARTS_FROM_ROWS = 500_000
COLUMNS_OF_RELATION = 8
"""A walk visits each column of its relation, so more than these are kept apart only if they are very long."""
VERY_LONG = 1 << 17
_COLUMN_SHARE = 4  # a fact in a column needs at most a quarter of the memory of a loose one

NOTES = ("locator", "language", "qualifiers")


@dataclass
class Facts:
    """One column, or all the loose facts. A field that none has is left out, and -1 is any other null."""

    start: int  # the row of the first
    fields: dict[str, Ints]
    rows: Ints | None = None  # if others lie between them
    kept: Flags | None = None  # if some say again what an earlier row of the same source said

    def __len__(self) -> int:
        return len(self.fields["relation"])

    def rows_at(self, positions: Ints) -> Ints:
        if self.rows is not None:
            return self.rows[positions]
        return positions + np.int32(self.start) if self.start else positions

    def before(self, rows: Ints) -> Ints:
        """How many of these facts come before each row."""
        if self.rows is not None:
            return self.rows.searchsorted(rows)
        counts: Ints = np.clip(rows - self.start, 0, len(self))
        return counts


@dataclass
class Qualifiers:
    """Properties: the position of the fact or text that has each, its name and its value's node."""

    names: list[str]
    owners: Ints
    name_numbers: Ints
    values: Ints

    def of(self, texts: Ints) -> "Qualifiers":
        """From the properties of each distinct text to those of the facts that have these texts."""
        counts = np.bincount(self.owners, minlength=texts.max() + 1)
        facts = np.flatnonzero(texts >= 0).astype(np.int32)
        positions = spans(starts_of(counts)[texts[facts]], counts[texts[facts]])
        owners = facts.repeat(counts[texts[facts]])
        return Qualifiers(self.names, owners, self.name_numbers[positions], self.values[positions])


@dataclass
class _Cells:
    """The distinct subjects or objects of some columns, waiting for their nodes."""

    values: pa.Array
    kinds: Ints
    uses: list[tuple[dict[str, Ints], str, Ints]] = field(default_factory=list)  # fields, side and codes

    def __post_init__(self) -> None:
        self.used = np.zeros(len(self.values), np.bool_)

    def keys(self) -> pa.Array:
        values, kinds = self.values, self.kinds
        if not self.used.all():
            values, kinds = values.take(to_arrow(np.flatnonzero(self.used))), kinds[self.used]
        return _marked(values.cast(pa.large_binary()), kinds)

    def fill(self, nodes: Ints) -> None:
        if len(nodes) < len(self.used):
            nodes = nodes[self.used.cumsum() - 1]
        for fields, side, codes in self.uses:
            fields[side] = _taken(nodes, codes)


class FactEncoder:
    """Collects the rows of one segment. After `finish`, they are in `loose` and `columns`."""

    def __init__(self) -> None:
        self.rows = 0
        self._nodes = Dictionary()  # of the loose facts
        self.dictionaries = {name: Dictionary() for name in ("relation", *NOTES)}
        self.loose = Facts(0, dict.fromkeys(("subject", "relation", "object"), NOTHING))
        self.columns: list[Facts] = []
        self.qualifiers = Qualifiers([], NOTHING, NOTHING, NOTHING)  # of each text in their dictionary
        self._ends: dict[str, list[pa.Array]] = {"subject": [], "object": []}
        self._cells: dict[str, dict[Hashable, _Cells]] = {side: {} for side in self._ends}
        # Each with the row among the loose facts at which it starts, or with its column and its codes.
        self._texts: dict[str, list[tuple[pa.Array, int | tuple[Facts, Ints]]]] = {
            name: [] for name in self.dictionaries
        }
        self._waiting_bytes = self._loose_rows = self._encoded_rows = 0
        self._pieces: dict[str, list[tuple[int, Ints]]] = {
            name: [] for name in (*self._ends, *self._texts, "line")
        }
        self._table_lines: tuple[pa.Array, Ints] | None = None
        self._columns_of: Counter[str] = Counter()

    @property
    def text_bytes(self) -> int:
        dictionaries = (self._nodes, *self.dictionaries.values())
        in_columns = sum(cells.values.nbytes for by_key in self._cells.values() for cells in by_key.values())
        return sum(dictionary.strings.nbytes for dictionary in dictionaries) + in_columns

    @property
    def load(self) -> int:
        """The loose facts that would need as much memory as these."""
        return self._loose_rows + (self.rows - self._loose_rows) // _COLUMN_SHARE

    def add(self, batch: pa.RecordBatch) -> None:
        relation = batch["relation"].dictionary[0].as_py() if is_table_column(batch) else None
        if relation is not None and (
            self._columns_of[relation] < COLUMNS_OF_RELATION or len(batch) >= VERY_LONG
        ):
            self._columns_of[relation] += 1
            self._add_column(batch)
        else:
            self._add_loose(plain_batch(batch))
        self.rows += batch.num_rows
        if self._waiting_bytes > WAITING_BYTES:
            self._encode_waiting()

    def finish(self) -> NodeKeys:
        self._encode_waiting()
        names: dict[str, int] = {}
        owners, numbers, values = [], [], []
        for owner, text in enumerate(self.dictionaries["qualifiers"].strings.to_pylist()):
            for name, (key, kind) in json.loads(text).items():
                owners.append(owner)
                numbers.append(names.setdefault(name, len(names)))
                values.append(term_bytes(Term(key, Kind(kind))))
        nodes = self._nodes.encode([binary_array(values)]) if values else NOTHING
        self.qualifiers = Qualifiers(
            list(names), np.array(owners, np.int32), np.array(numbers, np.int32), nodes
        )
        for name, pieces in self._pieces.items():
            if pieces:
                column = np.full(self._loose_rows, -1, np.result_type(*{piece.dtype for _, piece in pieces}))
                while pieces:
                    start, piece = pieces.pop()
                    column[start : start + len(piece)] = piece
                self.loose.fields[name] = column
        if self._loose_rows >= PARTS_FROM_ROWS:
            pa.default_memory_pool().release_unused()
        if not self.columns:
            return NodeKeys.of(self._nodes.strings)
        starts = np.array([0, *(column.start + len(column) for column in self.columns)])
        ends = np.array([*(column.start for column in self.columns), self.rows])
        self.loose.rows = spans(starts, ends - starts).astype(np.int32)
        return self._with_cells()

    def _with_cells(self) -> NodeKeys:
        """Number the nodes anew. The rows of tables come first, so that each table's count upwards."""
        subjects, objects = (list(self._cells.pop(side).values()) for side in self._ends)
        pieces = [*map(_Cells.keys, subjects), self._nodes.strings, *map(_Cells.keys, objects)]
        cuts, strings = np.cumsum(list(map(len, pieces[:-1]))), pa.concat_arrays(pieces)
        del pieces
        keys, numbers = NodeKeys.of(strings).merged()
        by_piece = np.split(numbers, cuts)
        loose = by_piece.pop(len(subjects))
        for cells, nodes in zip(subjects + objects, by_piece, strict=True):
            cells.fill(nodes)
        for side in self._ends:
            self.loose.fields[side] = loose[self.loose.fields[side]]
        self.qualifiers.values = loose[self.qualifiers.values]
        return keys

    def _add_loose(self, batch: pa.RecordBatch) -> None:
        subjects, objects = (batch[side].cast(pa.large_binary()) for side in self._ends)
        self._ends["subject"].append(subjects)
        self._ends["object"].append(_marked(objects, to_numbers(batch["kind"])))
        self._waiting_bytes += subjects.nbytes + objects.nbytes
        for name, waiting in self._texts.items():
            if batch[name].null_count < batch.num_rows:
                waiting.append((batch[name].cast(pa.large_binary()), self._loose_rows))
                self._waiting_bytes += waiting[-1][0].nbytes
        if batch["line"].null_count < batch.num_rows:
            self._pieces["line"].append((self._loose_rows, _lines(batch["line"])))
        self._loose_rows += batch.num_rows

    def _add_column(self, batch: pa.RecordBatch) -> None:
        column = Facts(self.rows, {})
        self.columns.append(column)
        self._add_end(column, "subject", batch["subject"], repeated(Kind.ENTITY, len(batch), np.int8))
        self._add_end(column, "object", batch["object"], to_numbers(batch["kind"]))
        for name, waiting in self._texts.items():
            if batch[name].null_count < batch.num_rows:
                values, codes = _parts(batch[name])
                waiting.append((values.cast(pa.large_binary()), (column, codes)))
                self._waiting_bytes += values.nbytes
        if (lines := batch["line"]).null_count < batch.num_rows:
            column.fields["line"] = self._column_lines(lines)

    def _column_lines(self, lines: pa.Array) -> Ints:
        """The same array for all the columns of a table that have a fact in every row."""
        if not is_coded(lines) or lines.null_count:
            return _lines(plain(lines))
        if self._table_lines is None or address(self._table_lines[0]) != address(lines.dictionary):
            self._table_lines = lines.dictionary, _lines(lines.dictionary)
        return _taken(self._table_lines[1], to_numbers(lines.indices))

    def _add_end(self, column: Facts, side: str, cells: pa.Array, kinds: Ints) -> None:
        values, codes = _parts(cells)
        if step_of(kinds) == 0:
            key, own_kinds = (address(values), int(kinds[0])), repeated(kinds[0], len(values), np.int8)
        else:
            key, own_kinds = (column.start, -1), np.zeros(len(values), np.int8)
            own_kinds[codes] = kinds
            if not np.array_equal(own_kinds[codes], kinds):  # one text stands for values of two kinds
                values, codes, own_kinds = plain(cells), np.arange(len(kinds), dtype=np.int32), kinds
        if key not in self._cells[side]:
            self._cells[side][key] = _Cells(values, own_kinds)
        self._cells[side][key].used[as_index(codes)] = True
        self._cells[side][key].uses.append((column.fields, side, codes))

    def _encode_waiting(self) -> None:
        if count := self._loose_rows - self._encoded_rows:
            many = self._loose_rows >= PARTS_FROM_ROWS
            encode = self._nodes.encode_in_parts if many else self._nodes.encode
            nodes = encode(self._ends["subject"] + self._ends["object"])
            for side, own in zip(self._ends, (nodes[:count], nodes[count:]), strict=True):
                self._pieces[side].append((self._encoded_rows, own))
                self._ends[side].clear()
        self._encoded_rows, self._waiting_bytes = self._loose_rows, 0
        for name, waiting in self._texts.items():
            if not waiting:
                continue
            numbers = self.dictionaries[name].encode([values for values, _ in waiting])
            cuts = np.cumsum([len(values) for values, _ in waiting[:-1]], dtype=np.int64)
            for (_, place), own in zip(waiting, np.split(numbers, cuts), strict=True):
                if isinstance(place, int):
                    self._pieces[name].append((place, own))
                else:
                    place[0].fields[name] = _taken(np.append(own, np.int32(-1)), place[1])
            waiting.clear()


def _parts(cells: pa.Array) -> tuple[pa.Array, Ints]:
    """A column's values, and each cell's position among them or -1."""
    if is_constant(cells):
        return cells.dictionary, repeated(0, len(cells))
    cells = cells if is_coded(cells) else cells.dictionary_encode()
    return cells.dictionary, to_numbers(cells.indices)


def _taken(values: Ints, codes: Ints) -> Ints:
    """`values[codes]`, in no new memory where that can be."""
    step = step_of(codes)
    if step == 0:
        return repeated(values[codes[0]], len(codes), values.dtype)
    return values if step == 1 and len(codes) == len(values) and not codes[0] else values.take(codes)


def _lines(column: pa.Array) -> Ints:
    lines = to_numbers(column)
    return lines.astype(np.int32 if lines.max() < 2**31 else np.int64)


def _marked(objects: pa.Array, kinds: Ints) -> pa.Array:
    """The objects as `term_bytes` gives them."""
    if step_of(kinds) == 0:
        return pc.binary_replace_slice(objects, 0, 0, VALUE_MARK + bytes([kinds[0]])) if kinds[0] else objects
    marks = binary_array([VALUE_MARK + bytes([kind]) if kind else b"" for kind in Kind])
    return pc.binary_join_element_wise(marks.take(to_arrow(kinds)), objects, marks[Kind.ENTITY])
