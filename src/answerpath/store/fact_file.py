"""A source's facts on disk: compressed arrays, then a table of contents that says how they make batches.

A batch's column is left out if it is null throughout. Else the contents give its values and, if it is coded
(see `core.columns`), its codes. Each of those is a count upwards, one number or string repeated, or the place
of an Arrow IPC stream. What a table's columns share, such as the ids of its rows, is written once.

In format 1 the whole file is Arrow IPC, with plain batches.
"""

import json
import struct
from collections.abc import Hashable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa

from answerpath.core import columns
from answerpath.core.errors import InputError
from answerpath.core.records import FACT_COLUMNS
from answerpath.core.terms import Kind
from answerpath.store.index.series import step_of

BATCH_ROWS = 1 << 18
_SHORT = 64  # batches of this many would fit in one

_ALWAYS = pa.schema({**FACT_COLUMNS, "unlinked": "string"}.items())
# Like `unlinked`, these are kept for readers, which link sources to each other.
_TYPES = {field.name: field.type for field in _ALWAYS} | {
    f"read_{name}": _ALWAYS.field(name).type for name in ("subject", "object", "kind")
}
_MAGIC, _FORMAT_1_MAGIC = b"APFACTS2", b"ARROW1"
_FOOTER = struct.Struct("<Q")  # where the table of contents starts
_WRITING = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
_READING = pa.ipc.IpcReadOptions(use_threads=False)
_Piece = list[Any]  # how an array is kept: a word, and what goes with it


def write_batches(path: Path, batches: Iterable[pa.RecordBatch], name: str) -> int:
    """Return the number of rows. `name` is the source's."""
    contents = []
    with path.open("wb") as file:
        file.write(_MAGIC)
        pieces = _PieceWriter(file)
        for batch in _evened(_checked(batch, name) for batch in batches):
            contents.append((batch.num_rows, pieces.put_batch(batch)))
        start = file.tell()
        file.write(json.dumps(contents).encode() + _FOOTER.pack(start))
    return sum(rows for rows, _ in contents)


def read_batches(path: Path) -> Iterator[pa.RecordBatch]:
    """The batches as they were kept, each with every column of `FACT_COLUMNS` and with `unlinked`."""
    with path.open("rb") as file:
        if file.read(len(_MAGIC)).startswith(_FORMAT_1_MAGIC):
            with pa.ipc.open_file(file, options=_READING) as reader:
                yield from map(reader.get_batch, range(reader.num_record_batches))
            return
        end = file.seek(-_FOOTER.size, 2)
        start = file.seek(*_FOOTER.unpack(file.read()))
        pieces = _PieceReader(file)
        for rows, stored in json.loads(file.read(end - start)):
            yield pieces.batch(rows, stored)


def plain_batches(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        for start in range(0, batch.num_rows, BATCH_ROWS):
            yield columns.plain_batch(batch.slice(start, BATCH_ROWS))


def _checked(batch: pa.RecordBatch, name: str) -> pa.RecordBatch:
    """The batch with its columns of their stored types, and with a kind for each fact."""
    given = dict(zip(batch.schema.names, batch.columns, strict=True))
    for required in ("subject", "relation", "object"):
        if required not in given or given[required].null_count:
            raise InputError(f"a fact has no {required}. Every fact needs all three parts.", path=name)
    kept = {field: _cast(given[field], type_) for field, type_ in _TYPES.items() if field in given}
    if "kind" not in kept:
        kept["kind"] = columns.to_arrow(np.zeros(batch.num_rows, np.int8))
    elif kept["kind"].null_count:
        kept["kind"] = kept["kind"].fill_null(int(Kind.ENTITY))
    if np.from_dlpack(kept["kind"]).view(np.uint8).max() > max(Kind):
        raise InputError("a fact's object is of an unknown kind.", path=name)
    return pa.RecordBatch.from_arrays(list(kept.values()), list(kept))


def _cast(column: pa.Array, type_: pa.DataType) -> pa.Array:
    if columns.is_coded(column):
        values = column.dictionary
        if values.type == type_ != pa.int8() and not values.null_count:
            return column
        column = columns.plain(column)
    return column if column.type == type_ else column.cast(type_)


def _evened(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """A table's columns whole. Of the other batches, long ones are cut and short ones are joined."""
    short: list[pa.RecordBatch] = []
    waiting = 0
    for batch in batches:
        is_column = columns.is_table_column(batch)
        is_short = not is_column and batch.num_rows * _SHORT < BATCH_ROWS
        if short and (not is_short or waiting + batch.num_rows > BATCH_ROWS):
            yield _joined(short)
            short, waiting = [], 0
        if is_short:
            short.append(batch)
            waiting += batch.num_rows
        else:
            yield from [batch] if is_column else plain_batches([batch])
    if short:
        yield _joined(short)


def _joined(batches: list[pa.RecordBatch]) -> pa.RecordBatch:
    every = [dict(zip(batch.schema.names, batch.columns, strict=True)) for batch in batches]
    names = [name for name in _TYPES if any(name in given for given in every)]
    joined = [
        pa.concat_arrays(
            columns.plain(given[name]) if name in given else pa.nulls(len(given["kind"]), _TYPES[name])
            for given in every
        )
        for name in names
    ]
    return pa.RecordBatch.from_arrays(joined, names)


class _PieceWriter:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._earlier: dict[Hashable, tuple[pa.Array, _Piece]] = {}  # the arrays of the batch before
        self._current: dict[Hashable, tuple[pa.Array, _Piece]] = {}

    def put_batch(self, batch: pa.RecordBatch) -> dict[str, list[_Piece]]:
        stored = {}
        for name, column in zip(batch.schema.names, batch.columns, strict=True):
            if column.null_count == len(column):
                continue
            if not columns.is_coded(column):
                stored[name] = [self._shared(column)]
            else:
                values = column.dictionary
                stored[name] = [self._shared(values), self._shared(column.indices, below=len(values))]
        self._earlier, self._current = self._current, {}
        return stored

    def _shared(self, array: pa.Array, below: int | None = None) -> _Piece:
        key = columns.address(array)
        self._current[key] = (
            self._current.get(key) or self._earlier.get(key) or (array, self._put(array, below))
        )
        return self._current[key][1]

    def _put(self, array: pa.Array, below: int | None) -> _Piece:
        if below is not None:
            narrowest = next(type_ for type_ in (np.int8, np.int16, np.int32) if below <= np.iinfo(type_).max)
            array = array.cast(pa.from_numpy_dtype(narrowest), safe=False)
        if pa.types.is_integer(array.type) and not array.null_count:
            numbers = np.from_dlpack(array)
            if (step := step_of(numbers)) is not None:
                return ["count", numbers.dtype.str, int(numbers[0]), step, len(numbers)]
        elif len(array) == 1 and not array.null_count:
            return ["text", array[0].as_py()]
        start, stream = self._file.tell(), pa.BufferOutputStream()
        batch = pa.RecordBatch.from_arrays([array], [""])
        with pa.ipc.new_stream(stream, batch.schema, options=_WRITING) as writer:
            writer.write_batch(batch)
        return ["stream", start, self._file.write(stream.getvalue())]


class _PieceReader:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._earlier: dict[tuple[Any, ...], pa.Array] = {}

    def batch(self, rows: int, stored: dict[str, list[_Piece]]) -> pa.RecordBatch:
        wanted = {tuple(piece) for pieces in stored.values() for piece in pieces}
        arrays = self._earlier = {
            piece: self._earlier[piece] if piece in self._earlier else self._read(*piece) for piece in wanted
        }
        given = {field.name: _nulls(rows, field.type) for field in _ALWAYS}
        for name, pieces in stored.items():
            values, *codes = (arrays[tuple(piece)] for piece in pieces)
            given[name] = columns.coded(codes[0], values) if codes else values
        return pa.RecordBatch.from_arrays(list(given.values()), list(given))

    def _read(self, form: str, *details: Any) -> pa.Array:
        if form == "count":
            dtype, first, step, size = details
            numbers = np.arange(first, first + size, dtype=dtype) if step else np.full(size, first, dtype)
            return columns.to_arrow(numbers)
        if form == "text":
            content = details[0].encode()
            ends = np.array([0, len(content)], np.int32)
            return pa.Array.from_buffers(pa.string(), 1, [None, pa.py_buffer(ends), pa.py_buffer(content)])
        self._file.seek(details[0])
        return pa.ipc.open_stream(self._file.read(details[1]), options=_READING).read_next_batch()[0]


def _nulls(rows: int, type_: pa.DataType) -> pa.Array:
    zeros = _zeros(rows.bit_length())
    return pa.Array.from_buffers(type_, rows, [zeros] * type_.num_buffers, null_count=rows)


@lru_cache(maxsize=4)
def _zeros(bits: int) -> pa.Buffer:
    """Enough for any buffer of a null column. Until it is read, the system spends no memory on it."""
    return pa.py_buffer(np.zeros(1 << bits, np.int64))
