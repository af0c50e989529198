"""Neo4j's CSV files: those for its import tool (`:ID`, `:START_ID`), and APOC's export (`_id`, `_start`)."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.sources.batches import flags
from answerpath.sources.formats.graphs.import_files import (
    NUMBERS,
    STRINGS,
    STRUCTURE,
    Field,
    data_rows,
    options_in,
    read_rows,
)
from answerpath.sources.reading import Reading
from answerpath.sources.tables.grid import LIST_MARK, Chunk, Grid, filled
from answerpath.sources.vocabulary import relation_for

_FIELD = re.compile(
    r"(?P<name>[^{]*?)(?:\s*:\s*(?P<type>[-+]?[\w ]+?)(?P<list>\[\])?\s*(?:\((?P<space>[^()]*)\))?)?"
    r"(?P<options>\{.*\})?",
    re.S,
)
_TYPED_END = re.compile(r"(?i)(:(?:START|END)_ID(?:\([^()]*\))?):\w+$")  # the type means nothing there
_WIDE = str.maketrans("（）", "()")
_APOC = {"_id": "ID", "_labels": "LABEL", "_start": "START_ID", "_end": "END_ID", "_type": "TYPE"}
_TIMES = ("DATE", "TIME", "LOCALTIME", "DATETIME", "LOCALDATETIME", "DURATION")
_CHANGES = ("ACTION", "-LABEL", "-PROPERTY")  # of an incremental import
_TYPES = (*STRUCTURE, *NUMBERS, *STRINGS, *_TIMES, *_CHANGES, "BOOLEAN", "BOOL", "POINT", "VECTOR")


def _field(header: str) -> Field:
    if header.partition(":")[0] in _APOC and not header.endswith(":ID"):
        return Field("", _APOC[header.partition(":")[0]])
    found = _FIELD.fullmatch(_TYPED_END.sub(r"\1", header.translate(_WIDE)))
    written = found["type"] or "" if found else ""
    type = "-" * written.startswith("-") + relation_for(written.lstrip("+")).upper()
    type = type if type in _TYPES else type.replace("_", "")  # `DateTime`
    if (
        not found
        or (type and type not in _TYPES)
        or (type == "LABEL" and found["name"] and written != "LABEL")
    ):
        return Field(header)  # `dc:title`, `rdfs:label`
    space, options = found["space"] or "", options_in(found["options"] or "")
    if space.startswith("label:"):
        space, options = "", options | options_in(space)
    return Field(found["name"], type, space, bool(found["list"]), options)


def read_neo4j(grid: Grid, reading: Reading) -> Iterator[pa.RecordBatch]:
    rows, fields = data_rows(grid), list(map(_field, grid.header))
    removing = np.zeros(len(rows), bool)
    columns = []
    for field, cells in zip(fields, rows.columns, strict=True):
        if field.type == "ACTION":
            removing |= flags(pc.is_in(pc.utf8_upper(cells), pa.array(["D", "DELETE"])))
        elif field.type in _CHANGES:
            removing |= filled(cells)
        elif field.type == "LABEL":
            cells = pc.replace_substring_regex(cells, "[;:]", LIST_MARK)
        elif field.listed:
            cells = pc.replace_substring(cells, ";", LIST_MARK)
        columns.append(cells)
    for row in np.flatnonzero(removing).tolist():
        reading.bad_row(
            "it removes something from a database, and states no fact", rows.line(row), grid.locator
        )
    fields = [Field("", "IGNORE") if field.type in _CHANGES else field for field in fields]
    return read_rows(grid, Chunk(columns, rows.lines).where(~removing), fields, reading)
