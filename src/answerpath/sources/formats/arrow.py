"""Parquet files and Arrow tables as grids."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

import pyarrow as pa

from answerpath.sources import limits
from answerpath.sources.batches import BATCH_ROWS
from answerpath.sources.formats.json_records import grids_of
from answerpath.sources.reading import Reading
from answerpath.sources.tables.grid import Chunk, Grid, cell_text


def read_parquet(data: bytes, reading: Reading) -> Iterator[Grid]:
    from pyarrow import parquet

    def batches() -> Iterator[pa.RecordBatch]:
        size = 0
        try:
            for rows in parquet.ParquetFile(pa.BufferReader(data)).iter_batches(BATCH_ROWS):
                size += rows.nbytes
                limits.check_size(size, None, reading.name, reading.options, whole=False)
                yield rows
        except (pa.ArrowException, OSError) as error:
            raise reading.error(f"not a Parquet file, or a damaged one ({error}); export it again") from None

    return arrow_grids(batches(), reading)


def arrow_grids(batches: Iterator[pa.RecordBatch], reading: Reading) -> Iterator[Grid]:
    if (first := next(batches, None)) is None:
        return
    kept, names = _named_columns(first.schema)
    every: Iterable[pa.RecordBatch] = (r.select(kept).rename_columns(names) for r in chain([first], batches))
    if any(re.search("struct<|map<", str(field.type)) for field in first.schema):
        records = (row for rows in every for row in rows.to_pylist(maps_as_pydicts="lossy"))
        yield from grids_of(records, reading.stem, reading)
    elif names:
        chunks = (Chunk(list(map(_texts, rows.columns))) for rows in every if len(rows))
        yield Grid(reading.stem, names, chunks, decimal="point")


def _named_columns(schema: pa.Schema) -> tuple[list[int], list[str]]:
    """The columns to read. A data frame's index with no name only counts its rows, unless it is text."""
    found = {}
    for at, field in enumerate(schema):
        if not field.name.startswith("__index_level_"):
            found[at] = field.name
        elif "string" in str(field.type):
            found[at] = "id" if "name" in schema.names else "name"
    return list(found), list(found.values())


def _texts(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("s", column.type.tz), safe=False)  # its text ends with the zone
    if str(column.type).startswith(("string", "large_string", "int", "uint", "bool", "date32", "timestamp")):
        return column.cast(pa.string()).fill_null("")
    if str(column.type) == "float":  # by way of text, so that 0.1 does not become 0.10000000149
        column = column.cast(pa.string()).cast(pa.float64())
    return pa.array(map(cell_text, column.to_pylist()), pa.string())
