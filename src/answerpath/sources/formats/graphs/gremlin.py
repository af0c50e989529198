"""Gremlin's CSV files, as Amazon Neptune loads and exports them: `~id`, `~label`, `~from` and `~to`."""

import re
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from answerpath.sources.formats.graphs.import_files import NUMBERS, STRINGS, Field, data_rows, read_rows
from answerpath.sources.reading import Reading
from answerpath.sources.tables.grid import LIST_MARK, Chunk, Grid

_SYSTEM = {"~id": "ID", "~label": "LABEL", "~from": "START_ID", "~to": "END_ID"}
_TYPES = "|".join([*NUMBERS, *STRINGS, "BOOLEAN", "BOOL", "DATETIME", "DATE"])
_PROPERTY = re.compile(rf"(.*?)(?:(?<!\\):\s*({_TYPES})(?:\((?:single|set)\))?(\[\])?)?", re.I | re.S)


def _field(header: str, *, of_edges: bool) -> Field:
    if header.startswith("~"):
        type = _SYSTEM.get(header.lower().partition(":")[0], "IGNORE")  # exports add `~fromLabels`
        return Field(
            "", "TYPE" if of_edges and type == "LABEL" else type, listed=type == "LABEL" and not of_edges
        )
    found = _PROPERTY.fullmatch(header)
    assert found is not None  # all but the name is optional
    return Field(found[1].replace("\\:", ":"), (found[2] or "").upper(), listed=bool(found[3]))


def _split(cells: pa.Array) -> pa.Array:
    """At each semicolon that has no backslash before it."""
    return pc.replace_substring(pc.replace_substring(cells, ";", LIST_MARK), "\\" + LIST_MARK, ";")


def read_gremlin(grid: Grid, reading: Reading) -> Iterator[pa.RecordBatch]:
    of_edges = not {"~from", "~to"}.isdisjoint(map(str.lower, grid.header))
    fields = [_field(header, of_edges=of_edges) for header in grid.header]
    types = {field.type for field in fields}
    for name in ("~from", "~to") if of_edges else ("~id",):
        if _SYSTEM[name] not in types:
            kind = "edges" if of_edges else "vertices"
            raise reading.error(f"Gremlin's {kind} need a column {name}; add it, or use --read-as table")
    rows = data_rows(grid)
    columns = [
        _split(cells) if field.listed else cells for field, cells in zip(fields, rows.columns, strict=True)
    ]
    return read_rows(grid, Chunk(columns, rows.lines), fields, reading)
