"""The data files: each source's facts and documents, and the examples, as they were given.

Facts are an Arrow IPC file. Documents are JSON Lines followed by a table of offsets, so that one can be read
without the rest.
"""

from __future__ import annotations

import json
import math
import mmap
import struct
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from answerpath.core.errors import InputError, StoreError
from answerpath.core.examples import Example
from answerpath.core.records import FACT_COLUMNS, Document, SourceData
from answerpath.core.terms import Kind
from answerpath.store.catalog import Source
from answerpath.store.files import ALWAYS_READ_BYTES, Seal, is_intact
from answerpath.store.lazy import LazySequence

if TYPE_CHECKING:
    import pyarrow as pa

STORED_COLUMNS = {**FACT_COLUMNS, "unlinked": "string"}  # kept for readers, which link sources to each other
BATCH_ROWS = 1 << 18
_PLACE = struct.Struct("<QQI")  # a document's offset, length and CRC-32


def write_facts(path: Path, batches: Iterable[pa.RecordBatch], name: str) -> int:
    """Return the number of rows. With none, no file is made."""
    filled = (batch for batch in batches if batch.num_rows)
    first = next(filled, None)
    if first is None:
        return 0
    import pyarrow as pa

    schema = pa.schema(STORED_COLUMNS.items())
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    rows = 0
    with path.open("wb") as file, pa.ipc.new_file(file, schema, options=options) as writer:
        for batch in chain([first], filled):
            for start in range(0, batch.num_rows, BATCH_ROWS):
                writer.write_batch(_completed(batch.slice(start, BATCH_ROWS), schema, name))
            rows += batch.num_rows
    return rows


def read_facts(folder: Path, source: Source, *, checked: bool = False) -> Iterator[pa.RecordBatch]:
    if source.fact_file is None:
        return
    import pyarrow as pa

    if not checked:
        check_source(folder, source, read_up_to=math.inf)
    options = pa.ipc.IpcReadOptions(use_threads=False)
    path = folder / source.fact_file.name
    with path.open("rb") as file, pa.ipc.open_file(file, options=options) as reader:
        for position in range(reader.num_record_batches):
            yield reader.get_batch(position)


def write_documents(path: Path, documents: Iterable[Document]) -> int:
    """Return the number of documents. With none, no file is made."""
    rest = iter(documents)
    first = next(rest, None)
    if first is None:
        return 0
    places = []
    with path.open("wb") as file:
        for document in chain([first], rest):
            line = json.dumps(asdict(document), ensure_ascii=False).encode(errors="surrogatepass") + b"\n"
            places.append(_PLACE.pack(file.tell(), len(line), zlib.crc32(line)))
            file.write(line)
        file.write(b"".join(places))
    return len(places)


def read_documents(folder: Path, source: Source) -> Sequence[Document]:
    if source.document_file is None:
        return ()
    if not is_intact(folder, source.document_file, read_up_to=0):
        raise damaged_source(folder, source, source.document_file)
    seal = source.document_file
    with (folder / seal.name).open("rb") as file:
        # A map holds a file descriptor, and a workspace may have thousands of small sources.
        small = seal.size <= ALWAYS_READ_BYTES // 16
        content = file.read() if small else mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    table = seal.size - source.documents * _PLACE.size

    def document(position: int) -> Document:
        start, length, checksum = _PLACE.unpack_from(content, table + position * _PLACE.size)
        line = content[start : start + length]
        if not line or zlib.crc32(line) != checksum:
            raise damaged_source(folder, source, seal)
        fields = json.loads(line)
        return Document(fields["id"], fields["text"], fields["title"], tuple(map(tuple, fields["marks"])))

    return LazySequence(range(source.documents), document)


def read_source(folder: Path, source: Source) -> SourceData:
    return SourceData(
        source.key,
        source.given_name,
        read_facts(folder, source),
        read_documents(folder, source),
        dict(source.roles),
        json.loads(json.dumps(source.reading)),
        list(source.warnings),
    )


def check_source(folder: Path, source: Source, read_up_to: float) -> None:
    for file in source.files:
        if not is_intact(folder, file, read_up_to):
            raise damaged_source(folder, source, file)


def damaged_source(folder: Path, source: Source, file: Seal) -> StoreError:
    return StoreError(
        f"The stored data of the source {source.name!r} is damaged or missing ({folder / file.name}). "
        "Add that source again, or remove it; the other sources are not affected."
    )


def read_sealed(folder: Path, file: Seal, what: str, remedy: str) -> bytes:
    if not is_intact(folder, file, read_up_to=math.inf):
        raise StoreError(f"The file of {what} is damaged or missing ({folder / file.name}). {remedy}")
    return (folder / file.name).read_bytes()


def encode_examples(examples: Iterable[Example]) -> bytes:
    return "".join(json.dumps(asdict(example)) + "\n" for example in examples).encode()


def read_examples(folder: Path, file: Seal | None) -> tuple[Example, ...]:
    if file is None:
        return ()
    lines = read_sealed(folder, file, "stored examples", "Remove all the examples, then learn them again.")
    records = map(json.loads, lines.splitlines())
    return tuple(Example(**{**record, "answers": tuple(record["answers"])}) for record in records)


def _completed(batch: pa.RecordBatch, schema: pa.Schema, name: str) -> pa.RecordBatch:
    """The batch with every column, each of its stored type."""
    import numpy as np
    import pyarrow as pa

    given = batch.schema.names
    for required in ("subject", "relation", "object"):
        if required not in given or batch[required].null_count:
            raise InputError(f"a fact has no {required}. Every fact needs all three parts.", path=name)
    columns = {}
    for field in schema:
        column = batch[field.name] if field.name in given else pa.nulls(batch.num_rows, field.type)
        columns[field.name] = column if column.type == field.type else column.cast(field.type)
    if "kind" not in given:
        zeros = pa.py_buffer(bytes(batch.num_rows))
        columns["kind"] = pa.Array.from_buffers(pa.int8(), batch.num_rows, [None, zeros])
    elif columns["kind"].null_count:
        columns["kind"] = columns["kind"].fill_null(int(Kind.ENTITY))
    if np.from_dlpack(columns["kind"]).view(np.uint8).max() > max(Kind):
        raise InputError("a fact's object is of an unknown kind.", path=name)
    return pa.RecordBatch.from_arrays(list(columns.values()), schema=schema)
