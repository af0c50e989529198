"""Turning a stream of fact batches into columns of numbers. Only the distinct strings stay in memory."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from answerpath.core.terms import Kind, Term
from answerpath.store.index.arrays import NOTHING, Ints, joined, spans, starts_of
from answerpath.store.index.values import VALUE_MARK, term_bytes

WAITING_BYTES = 192 << 20
"""Text is encoded once this much has gathered. Each round hashes all the known strings again."""

PARTS_FROM_ROWS = 500_000
_PARTS, _THREADS = 16, 4

NOTES = ("locator", "language", "qualifiers")


def binary_array(strings: Sequence[bytes]) -> pa.Array:
    """As `pa.array`, which would import pandas to ask whether its argument is a series."""
    starts = np.zeros(len(strings) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, strings), np.int64, len(strings)), out=starts[1:])
    return from_parts(b"".join(strings), starts)


def from_parts(content: bytes | NDArray[np.uint8], starts: Ints) -> pa.Array:
    buffers = [None, pa.py_buffer(starts.astype(np.int64, copy=False)), pa.py_buffer(content)]
    return pa.Array.from_buffers(pa.large_binary(), len(starts) - 1, buffers)


def to_parts(strings: pa.Array) -> tuple[NDArray[np.uint8], Ints]:
    """The bytes of a large binary array, and where each string starts in them."""
    if not len(strings):
        return np.empty(0, np.uint8), np.zeros(1, np.int64)
    _, offsets, content = strings.buffers()
    starts = np.frombuffer(offsets, np.int64)[strings.offset : strings.offset + len(strings) + 1]
    return np.frombuffer(content, np.uint8)[starts[0] : starts[-1]], starts - starts[0]


def to_arrow(numbers: NDArray[Any]) -> pa.Array:
    buffers = [None, pa.py_buffer(np.ascontiguousarray(numbers))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(numbers.dtype), len(numbers), buffers)


def to_numbers(column: pa.Array, dtype: type[np.integer], missing: int) -> Ints:
    numbers = np.frombuffer(column.buffers()[1], dtype)[column.offset : column.offset + len(column)]
    if not column.null_count:
        return numbers
    valid = np.unpackbits(np.frombuffer(column.buffers()[0], np.uint8), bitorder="little")
    return np.where(valid[column.offset : column.offset + len(column)], numbers, dtype(missing))


class Dictionary:
    """Numbers strings in the order in which they first come."""

    def __init__(self) -> None:
        self.strings = binary_array([])

    def encode(self, columns: Sequence[pa.Array]) -> Ints:
        """The number of each string in the columns, end to end; -1 for a null."""
        numbers, self.strings = _numbered(self.strings, columns)
        return numbers

    def encode_in_parts(self, columns: Sequence[pa.Array]) -> Ints:
        """As `encode`, for very many distinct strings with no nulls, which are numbered in another order.

        Each part's hash table fits the processor's cache, and the parts share the cores.
        """
        known, parts = self.strings, [_parts_of(column) for column in columns]
        known_parts, every_part = _parts_of(known), np.concatenate(parts)

        def number(part: int) -> tuple[Ints, Ints, Ints, pa.Array]:
            old = np.flatnonzero(known_parts == part).astype(np.int32)
            own = [c.take(to_arrow(np.flatnonzero(p == part))) for c, p in zip(columns, parts, strict=True)]
            numbers, strings = _numbered(known.take(to_arrow(old)), own)
            return np.flatnonzero(every_part == part), numbers, old, strings.slice(len(old))

        result, pieces, count = np.empty(len(every_part), np.int32), [known], len(known)
        with ThreadPoolExecutor(min(pa.cpu_count(), _THREADS)) as pool:
            for positions, numbers, old, new in pool.map(number, range(_PARTS)):
                renumbered = np.append(old, np.arange(count, count + len(new), dtype=np.int32))
                result[positions] = renumbered[numbers]
                pieces.append(new)
                count += len(new)
        self.strings = pa.concat_arrays(pieces)
        return result


def _numbered(known: pa.Array, columns: Sequence[pa.Array]) -> tuple[Ints, pa.Array]:
    encoded = pc.dictionary_encode(pa.chunked_array([known, *columns], pa.large_binary()))
    chunks = encoded.slice(len(known)).chunks
    numbers = [to_numbers(chunk.indices, np.int32, -1) for chunk in chunks if len(chunk)]
    return joined(numbers), encoded.chunks[-1].dictionary if numbers else known


def _parts_of(strings: pa.Array) -> Ints:
    """From the last two bytes, where even ids with a long common prefix differ."""
    content, starts = to_parts(strings)
    if not len(content):
        return np.zeros(len(strings), np.uint8)
    ends = starts[1:]
    last, before = (content.take(ends - back, mode="clip") for back in (1, 2))
    parts: Ints = (last + before * np.uint8(11)) % np.uint8(_PARTS)
    parts[np.diff(starts) < 2] = 0
    return parts


@dataclass
class Qualifiers:
    """Every property of every fact: the fact's row, the property's name and its value's node."""

    names: list[str]
    rows: Ints
    name_numbers: Ints
    values: Ints


class FactEncoder:
    """Collects the rows of one segment."""

    def __init__(self) -> None:
        self.rows = 0
        self.nodes = Dictionary()
        self.dictionaries = {name: Dictionary() for name in ("relation", *NOTES)}
        names = ("subject", "object", *self.dictionaries)
        self._waiting: dict[str, list[pa.Array]] = {name: [] for name in names}
        self._waiting_bytes = 0
        self._encoded_rows = 0
        self._pieces: dict[str, list[tuple[int, Ints]]] = {name: [] for name in (*names, "line")}
        self._note_rows: dict[str, list[int]] = {name: [] for name in NOTES}

    @property
    def text_bytes(self) -> int:
        dictionaries = (self.nodes, *self.dictionaries.values())
        return sum(dictionary.strings.nbytes for dictionary in dictionaries)

    def add(self, batch: pa.RecordBatch) -> None:
        for name, waiting in self._waiting.items():
            if name in NOTES:
                if batch[name].null_count == batch.num_rows:
                    continue
                self._note_rows[name].append(self.rows)
            column = batch[name].cast(pa.large_binary())
            waiting.append(_marked(column, batch["kind"]) if name == "object" else column)
            self._waiting_bytes += column.nbytes
        if batch["line"].null_count < batch.num_rows:
            lines = to_numbers(batch["line"], np.int64, -1)
            lines = lines.astype(np.int32 if lines.max() < 2**31 else np.int64)
            self._pieces["line"].append((self.rows, lines))
        self.rows += batch.num_rows
        if self._waiting_bytes > WAITING_BYTES:
            self._encode_waiting()

    def finish(self) -> dict[str, Ints]:
        """The columns by name. One that is null throughout is left out; -1 stands for any other null."""
        self._encode_waiting()
        columns = {}
        for name, pieces in self._pieces.items():
            if pieces:
                column = np.full(self.rows, -1, np.result_type(*{piece.dtype for _, piece in pieces}))
                while pieces:
                    start, piece = pieces.pop()
                    column[start : start + len(piece)] = piece
                columns[name] = column
        pa.default_memory_pool().release_unused()
        return columns

    def qualifiers(self, column: Ints) -> Qualifiers:
        """Unpack the `qualifiers` column. Its values become nodes."""
        names: dict[str, int] = {}
        counts, numbers, values = [], [], []
        for text in self.dictionaries["qualifiers"].strings.to_pylist():
            properties = json.loads(text)
            counts.append(len(properties))
            for name, (key, kind) in properties.items():
                numbers.append(names.setdefault(name, len(names)))
                values.append(term_bytes(Term(key, Kind(kind))))
        nodes = self.nodes.encode([binary_array(values)]) if values else NOTHING
        rows = np.flatnonzero(column >= 0).astype(np.int32)
        lengths = np.array(counts, np.int32)
        positions = spans(starts_of(lengths)[column[rows]], lengths[column[rows]])
        name_numbers = np.array(numbers, np.int32)[positions]
        return Qualifiers(list(names), rows.repeat(lengths[column[rows]]), name_numbers, nodes[positions])

    def _encode_waiting(self) -> None:
        first, count, waiting = self._encoded_rows, self.rows - self._encoded_rows, self._waiting
        if not count:
            return
        encode = self.nodes.encode_in_parts if self.rows >= PARTS_FROM_ROWS else self.nodes.encode
        nodes = encode(waiting["subject"] + waiting["object"])
        self._pieces["subject"].append((first, nodes[:count]))
        self._pieces["object"].append((first, nodes[count:]))
        self._pieces["relation"].append((first, self.dictionaries["relation"].encode(waiting["relation"])))
        for name, rows in self._note_rows.items():
            if rows:
                numbers = self.dictionaries[name].encode(waiting[name])
                cuts = np.cumsum([len(column) for column in waiting[name][:-1]], dtype=np.int64)
                self._pieces[name].extend(zip(rows, np.split(numbers, cuts), strict=True))
                rows.clear()
        for columns in waiting.values():
            columns.clear()
        self._encoded_rows, self._waiting_bytes = self.rows, 0


def _marked(objects: pa.Array, kinds: pa.Array) -> pa.Array:
    """The objects as `term_bytes` gives them."""
    if not to_numbers(kinds, np.int8, 0).any():
        return objects
    marks = binary_array([VALUE_MARK + bytes([kind]) if kind else b"" for kind in Kind])
    return pc.binary_join_element_wise(marks.take(kinds), objects, marks[Kind.ENTITY])
