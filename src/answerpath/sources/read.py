"""From a file to a source: choose the reader for its format. Each reader is imported when it is needed."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from answerpath.core.encoding import decode
from answerpath.core.records import SourceData
from answerpath.sources import decoding, documents, limits
from answerpath.sources.formats.detect import DELIMITER_OF, RDF_FORMATS, detect
from answerpath.sources.formats.wrong_file import wrong_file
from answerpath.sources.options import DEFAULTS, FORMATS, ReadOptions
from answerpath.sources.reading import Reading

if TYPE_CHECKING:
    import pyarrow as pa


def source_key(path: Path, options: ReadOptions = DEFAULTS) -> str:
    return options.name or os.path.realpath(path)


def read_file(path: str | os.PathLike[str], options: ReadOptions = DEFAULTS, name: str = "") -> SourceData:
    """The file as a source. Nothing is read until its facts are. `name` is the short name to show."""
    path = Path(path)
    stem = decoding.plain_name(path if path.suffix else options.name or path).stem
    reading = Reading(
        source_key(path, options), _legible(options.name or name or path.name), _legible(stem), options
    )
    return reading.finish(_facts(path, reading))


def _legible(name: str) -> str:
    """A file's name may hold bytes that are not text."""
    return name.encode(errors="surrogateescape").decode(errors="replace")


def _facts(path: Path, reading: Reading) -> Iterator[pa.RecordBatch]:
    options, suffix = reading.options, decoding.suffix_of(path)
    blocks = decoding.byte_blocks(path, options)
    first = next(blocks, b"")
    content = chain([first], blocks)
    format = options.format or detect(suffix, first)
    if not options.format and (cause := wrong_file(suffix, first, format)):
        raise reading.error(cause)
    if format in (None, "text") and not options.format and options.about_rows:
        format = "csv"
    if format is None:
        raise reading.error(f"its format is not known; name it with --format, one of: {', '.join(FORMATS)}")
    reading.account["format"] = format
    if format == "csv":
        from answerpath.sources.formats.delimited import read_delimited
        from answerpath.sources.formats.graphs.header_files import with_header_file
        from answerpath.sources.formats.grids import read_grids

        grids = read_delimited(content, reading, DELIMITER_OF.get(suffix, ""))
        yield from read_grids((with_header_file(grid, path, reading) for grid in grids), reading)
    elif format == "sqlite":
        from answerpath.sources.formats.sqlite.rows import read_sqlite

        yield from read_sqlite(path, content, reading)
    elif format == "jsonl":
        from answerpath.sources.formats.json_records import read_json_lines

        yield from read_json_lines(content, reading)
    elif format in RDF_FORMATS and format not in ("rdfxml", "jsonld"):
        from answerpath.sources.formats.graphs.rdf import read_rdf

        yield from read_rdf(content, format, reading)
    else:
        yield from _whole_file(_gathered(content, reading), format, path, reading)


def _gathered(content: Iterable[bytes], reading: Reading) -> bytes:
    data = bytearray()
    for block in content:
        data += block
        limits.check_size(len(data), None, reading.name, reading.options, whole=True)
    return bytes(data)


def _whole_file(data: bytes, format: str, path: Path, reading: Reading) -> Iterable[pa.RecordBatch]:
    if format in ("xlsx", "docx"):
        decoding.check_archive(data, reading.name, reading.options)
    if format in ("json", "jsonld"):
        return _json(data, format, reading)
    if format == "rdfxml":
        from answerpath.sources.formats.graphs.rdf import read_rdf
        from answerpath.sources.formats.markup import checked_xml

        return read_rdf([checked_xml(data, reading)], format, reading)
    if format == "graphml":
        from answerpath.sources.formats.graphs.graphml import read_graphml

        return read_graphml(data, reading)
    if format == "xlsx":
        from answerpath.sources.formats.grids import read_grids
        from answerpath.sources.formats.workbooks.sheets import read_workbook

        return read_grids(read_workbook(data, reading), reading)
    if format == "parquet":
        from answerpath.sources.formats.arrow import read_parquet
        from answerpath.sources.formats.grids import read_grids

        return read_grids(read_parquet(data, reading), reading)
    return _document(data, format, _legible(reading.options.name or str(path)), reading)


def _json(data: bytes, format: str, reading: Reading) -> Iterable[pa.RecordBatch]:
    from answerpath.sources.formats import json_records
    from answerpath.sources.formats.graphs import networks
    from answerpath.sources.formats.grids import read_grids
    from answerpath.sources.formats.markup import check_nesting

    data = b"".join(decoding.utf8_blocks([data], reading))
    check_nesting(data, reading)
    text = json_records.unwrapped(data.decode())
    data = text.encode()
    if not text.strip():
        return ()
    if format == "json" and json_records.is_json_lines(text):
        reading.account["format"] = "jsonl"
        return json_records.read_json_lines([data], reading)
    value = json_records.parse_json(text, reading)
    top = value[0] if isinstance(value, list) and value else value
    if format == "jsonld" or (isinstance(top, dict) and top.keys() & {"@context", "@graph", "@id"}):
        from answerpath.sources.formats.graphs.rdf import read_rdf

        reading.account["format"] = "jsonld"
        return read_rdf([data], "jsonld", reading)
    if networks.is_node_link(value):
        return networks.read_node_link(value, reading)
    return read_grids(json_records.json_grids(value, text, reading), reading)


def _document(data: bytes, format: str, id: str, reading: Reading) -> Iterable[pa.RecordBatch]:
    warnings = reading.source.warnings
    if format in documents.BINARY_SUFFIXES.values():
        content = documents.read_binary_document(data, format, id, warnings)
    else:
        text = decode(data, reading.name, reading.options.encoding, warnings)
        content = documents.read_text_document(text, format, id)
    reading.part("document")
    if content.document.text.strip():
        reading.documents.append([content.document])
    if not content.tables or reading.options.read_as == "documents":
        return ()
    from answerpath.sources.documents.facts import table_facts

    return table_facts(content, reading)
