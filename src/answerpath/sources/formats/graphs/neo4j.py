"""Neo4j's CSV files: those for its import tool (`:ID`, `:START_ID`), and APOC's export (`_id`, `_start`)."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.sources.batches import batch
from answerpath.sources.formats.graphs.networks import node_facts
from answerpath.sources.reading import Reading
from answerpath.sources.tables.grid import LIST_MARK, Chunk, Grid, filled
from answerpath.sources.tables.rows import body
from answerpath.sources.tables.triples import qualifiers_of
from answerpath.sources.vocabulary import relation_for

_FIELD = re.compile(
    r"(?P<name>.*?)(?:\s*:\s*(?P<type>[\w ]+)(?P<list>\[\])?(?:\((?P<space>.*)\))?(?:\{.*\})?)?", re.S
)
_APOC = {"_id": "ID", "_labels": "LABEL", "_start": "START_ID", "_end": "END_ID", "_type": "TYPE"}
_STRUCTURE = ("ID", "LABEL", "START_ID", "END_ID", "TYPE", "IGNORE")
_NUMBERS = ("INT", "LONG", "FLOAT", "DOUBLE", "BYTE", "SHORT")
_NO_SPACE = "node"


class _Field(NamedTuple):
    name: str
    type: str
    space: str
    listed: bool


def _field(header: str) -> _Field:
    if header in _APOC:
        return _Field("", _APOC[header], "", False)
    found = _FIELD.fullmatch(header)
    assert found is not None  # every part of the pattern is optional
    kind = relation_for(found["type"] or "").upper()
    return _Field(found["name"], kind, found["space"] or "", bool(found["list"]))


def _ids(cells: pa.Array, field: _Field) -> pa.Array:
    """An id is unique only in its id space. Digits alone would be taken for a name, so they get one too."""
    if field.space:
        return pc.binary_join_element_wise(field.space, cells, ":")
    return pc.replace_substring_regex(cells, r"^(\d+)$", rf"{_NO_SPACE}:\1")


def read_neo4j(grid: Grid, reading: Reading) -> Iterator[pa.RecordBatch]:
    rows = body(grid, reading)
    fields = list(map(_field, grid.header))
    columns = [
        pc.replace_substring(cells, ";", LIST_MARK) if field.listed else cells
        for field, cells in zip(fields, rows.columns, strict=True)
    ]
    rows = Chunk(columns, rows.lines)
    at = {field.type: position for position, field in reversed(list(enumerate(fields)))}
    nothing = np.zeros(len(rows), bool)
    nodes = filled(columns[at["ID"]]) if "ID" in at else nothing
    has_ends = {"START_ID", "END_ID"} <= set(at)
    edges = filled(columns[at["START_ID"]]) & filled(columns[at["END_ID"]]) if has_ends else nothing
    for row in np.flatnonzero(~nodes & ~edges & np.logical_or.reduce([filled(c) for c in columns])).tolist():
        reading.bad_row("an id is empty", rows.line(row), grid.locator)
    if (nodes := nodes & ~edges).any():
        yield from _nodes(grid, rows.where(nodes), fields, at["ID"], reading)
    if edges.any():
        yield _relationships(grid, rows.where(edges), fields, at, reading)


def _nodes(
    grid: Grid, rows: Chunk, fields: list[_Field], id_at: int, reading: Reading
) -> Iterator[pa.RecordBatch]:
    columns = list(zip(fields, rows.columns, strict=True))
    labels = [cells for field, cells in columns if field.type == "LABEL"]
    types = pc.binary_join_element_wise(*labels, ";") if labels else pa.repeat(fields[id_at].space, len(rows))
    if (not labels and not fields[id_at].space) or reading.options.type:
        types = pa.repeat(reading.options.type or relation_for(grid.name), len(rows))
    properties = {f.name: cells for f, cells in columns if f.name and f.type not in _STRUCTURE[1:]}
    yield from node_facts(
        grid,
        rows,
        _ids(rows.columns[id_at], fields[id_at]),
        pc.replace_substring_regex(types, "[;:]", LIST_MARK),
        properties,
        reading,
        key=fields[id_at].name or None,
        scope=f"{fields[id_at].space or _NO_SPACE}:",
        numbers={field.name for field in fields if field.type in _NUMBERS},
    )


def _relationships(
    grid: Grid, rows: Chunk, fields: list[_Field], at: dict[str, int], reading: Reading
) -> pa.RecordBatch:
    default = reading.options.type or relation_for(grid.name)
    types = rows.columns[at["TYPE"]] if "TYPE" in at else pa.repeat("", len(rows))
    properties = [
        (relation_for(field.name), cells)
        for field, cells in zip(fields, rows.columns, strict=True)
        if field.name and field.type not in _STRUCTURE and filled(cells).any()
    ]
    qualifiers = [name for name, _ in properties]
    reading.part("relationships", grid.locator, why="by its header", qualifiers=qualifiers)
    start, end = (_ids(rows.columns[at[side]], fields[at[side]]) for side in ("START_ID", "END_ID"))
    return batch(
        start,
        relation=pc.if_else(pc.equal(types, ""), default, types),
        object=end,
        line=rows.lines,
        locator=grid.locator,
        qualifiers=qualifiers_of(properties, reading, "point"),
    )
