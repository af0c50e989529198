"""The data files: each source's facts and documents, and the examples, as they were given.

Facts are as `fact_file` says. Documents are JSON Lines followed by a table of offsets, so that one can be
read without the rest.
"""

from __future__ import annotations

import json
import math
import mmap
import struct
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from answerpath.core.columns import CodedFacts
from answerpath.core.errors import StoreError
from answerpath.core.examples import Example
from answerpath.core.records import Document, SourceData
from answerpath.store.catalog import Source
from answerpath.store.files import ALWAYS_READ_BYTES, Seal, is_intact
from answerpath.store.lazy import LazySequence

if TYPE_CHECKING:
    import pyarrow as pa

_PLACE = struct.Struct("<QQI")  # a document's offset, length and CRC-32


def write_facts(path: Path, batches: Iterable[pa.RecordBatch], name: str) -> int:
    """Return the number of rows. With none, no file is made."""
    filled = (batch for batch in batches if batch.num_rows)
    first = next(filled, None)
    if first is None:
        return 0
    from answerpath.store.fact_file import write_batches

    return write_batches(path, chain([first], filled), name)


def read_coded_facts(folder: Path, source: Source, *, checked: bool = False) -> Iterator[pa.RecordBatch]:
    if source.fact_file is None:
        return
    from answerpath.store.fact_file import read_batches

    try:
        if not checked:
            check_source(folder, source, read_up_to=math.inf)
        yield from read_batches(folder / source.fact_file.name)
    except OSError as error:
        raise StoreError(f"Cannot read the workspace {folder}: {error}.") from error


def read_facts(folder: Path, source: Source) -> Iterator[pa.RecordBatch]:
    if source.fact_file is not None:
        from answerpath.store.fact_file import plain_batches

        yield from plain_batches(read_coded_facts(folder, source))


@dataclass(frozen=True)
class _StoredFacts(CodedFacts):
    folder: Path
    source: Source
    holder: object  # whatever keeps the file on the disk

    def coded(self) -> Iterator[pa.RecordBatch]:
        yield from read_coded_facts(self.folder, self.source)

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        yield from read_facts(self.folder, self.source)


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


def read_source(folder: Path, source: Source, holder: object = None) -> SourceData:
    return SourceData(
        source.key,
        source.given_name,
        _StoredFacts(folder, source, holder),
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
