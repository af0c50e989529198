"""The CSV files that graph databases load: a row is a node or an edge, and the header gives each type."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.sources.batches import batch, flags
from answerpath.sources.formats.graphs.nodes import Properties, keeping_text, node_facts, would_change
from answerpath.sources.reading import Reading, shown
from answerpath.sources.tables.grid import LIST_MARK, Chunk, Grid, filled
from answerpath.sources.tables.totals.sums import without_last_total
from answerpath.sources.tables.triples import qualifiers_of
from answerpath.sources.vocabulary import relation_for

STRUCTURE = ("ID", "LABEL", "START_ID", "END_ID", "TYPE", "IGNORE")
NUMBERS = ("INT", "INTEGER", "LONG", "FLOAT", "DOUBLE", "BYTE", "SHORT")
_OF_EDGES = ("START_ID", "END_ID")
STRINGS = ("STRING", "CHAR")
_NOT_OF_TYPE = {"DATE": r"^\d{5}$", **dict.fromkeys(("INT", "INTEGER", "LONG"), r"^-?\d+\.\d{3}$")}
_NO_SPACE = "node"
_ZONED = re.compile(r"(.*?)(?:\[([\w/+-]+)\])?", re.S)


@dataclass(frozen=True, slots=True)
class Field:
    """A heading. `type` is in capitals, and is one of `STRUCTURE` unless the column is a property."""

    name: str
    type: str = ""
    space: str = ""
    listed: bool = False
    options: Mapping[str, str] = field(default_factory=dict)


Columns = Sequence[tuple[Field, pa.Array]]


def options_in(text: str) -> dict[str, str]:
    """The entries of a map such as `{label:Person, id-type: 'int'}`."""
    entries = (entry.partition(":") for entry in text.strip().strip("{}").split(","))
    return {key.strip().lower(): value.strip().strip("'\"") for key, colon, value in entries if colon}


def data_rows(grid: Grid) -> Chunk:
    """All but blank rows and repeats of the header. A database writes no subtotals and no notes."""
    rows = grid.whole()
    same = [flags(pc.equal(cells, name)) for cells, name in zip(rows.columns, grid.header, strict=True)]
    return rows.where(np.logical_or.reduce(list(map(filled, rows.columns))) & ~np.logical_and.reduce(same))


def read_rows(grid: Grid, rows: Chunk, fields: Sequence[Field], reading: Reading) -> Iterator[pa.RecordBatch]:
    """The cells of listed fields and of labels are split already."""

    rows = without_last_total(grid, rows, reading)

    def having(type: str) -> np.ndarray:
        own = [filled(cells) for it, cells in zip(fields, rows.columns, strict=True) if it.type == type]
        return np.logical_and.reduce(own) if own else np.zeros(len(rows), bool)

    grid.decimal, types = "point", {it.type for it in fields}
    if not types.isdisjoint(_OF_EDGES) and (lacking := [end for end in _OF_EDGES if end not in types]):
        raise reading.error(
            f"edges need a column :{lacking[0]}; add it, or use --read-as table", locator=grid.locator
        )
    edges = having("START_ID") & having("END_ID")
    if "START_ID" in types:  # an edge may have an id too, but APOC writes nodes and edges in one file
        nodes = having("ID") & ~having("START_ID") & ~having("END_ID") & ~having("TYPE") & ("LABEL" in types)
    else:
        nodes = having("ID") | ("ID" not in types)
    for row in np.flatnonzero(~nodes & ~edges).tolist():
        reading.bad_row("an id is empty", rows.line(row), grid.locator)
    if nodes.any():
        yield from _nodes(grid, rows.where(nodes), fields, reading)
    if edges.any():
        yield _edges(grid, rows.where(edges), fields, reading)
    if not len(rows) and "header" in grid.name.lower():
        reading.part("header", grid.locator)


def _ids(columns: Columns, type: str) -> pa.Array:
    """An id is unique only in its id space. Digits alone would be taken for a name, so they get one too.

    The cells of several columns make one id, with nothing between them.
    """
    fields, cells = zip(*(column for column in columns if column[0].type == type), strict=True)
    ids = pc.binary_join_element_wise(*cells, "")
    if fields[0].space:
        return pc.binary_join_element_wise(fields[0].space, ids, ":")
    return pc.replace_substring_regex(ids, r"^(\d+)$", rf"{_NO_SPACE}:\1")


def _nodes(grid: Grid, rows: Chunk, fields: Sequence[Field], reading: Reading) -> Iterator[pa.RecordBatch]:
    columns = list(zip(fields, rows.columns, strict=True))
    keys = [it for it in fields if it.type == "ID"]
    if len(keys) > 1:
        rows = rows.where(_distinct_ids(grid, rows, columns, reading))
        columns = list(zip(fields, rows.columns, strict=True))
    numbered = (f"{reading.blank_prefix}{relation_for(grid.name)}-{row + 1}" for row in range(len(rows)))
    ids, space = (_ids(columns, "ID"), keys[0].space) if keys else (pa.array(numbered, pa.string()), "")
    labels = [cells for it, cells in columns if it.type == "LABEL"]
    labels += [
        pa.repeat(name, len(rows)) for name in dict.fromkeys(it.options.get("label") for it in keys) if name
    ]
    if reading.options.type or not labels:
        labels = [pa.repeat(reading.options.type or space or relation_for(grid.name), len(rows))]
    stored = [
        (replace(it, type=it.options.get("id-type", "string").upper()), cells)
        for it, cells in columns
        if it in keys
    ]
    properties, numbers, own = _properties([*stored, *columns], reading)
    yield from node_facts(
        grid,
        rows,
        ids,
        pc.binary_join_element_wise(*labels, LIST_MARK),
        properties,
        own,
        key=keys[0].name or None if len(keys) == 1 else None,
        scope=f"{space or _NO_SPACE}:",
        numbers=numbers,
    )


def _distinct_ids(grid: Grid, rows: Chunk, columns: Columns, reading: Reading) -> np.ndarray:
    """An edge cannot tell the node `1`, `23` from the node `12`, `3`."""
    parts = zip(*(cells.to_pylist() for it, cells in columns if it.type == "ID"), strict=True)
    first: dict[str, tuple[str, ...]] = {}
    keep = np.array([first.setdefault("".join(own), own) == own for own in parts])
    for row in np.flatnonzero(~keep).tolist():
        problem = "its ids run together as those of an earlier node do, so edges cannot tell the two apart"
        reading.bad_row(problem, rows.line(row), grid.locator)
    return keep


def _edges(grid: Grid, rows: Chunk, fields: Sequence[Field], reading: Reading) -> pa.RecordBatch:
    columns = list(zip(fields, rows.columns, strict=True))
    default = reading.options.type or relation_for(grid.name)
    types = next((cells for it, cells in columns if it.type == "TYPE"), pa.repeat("", len(rows)))
    properties, _, own = _properties(columns, reading)
    named = [(relation_for(name), cells) for name, cells in properties.items()]
    reading.part("relationships", grid.locator, why="by its header", qualifiers=[name for name, _ in named])
    return batch(
        _ids(columns, "START_ID"),
        relation=pc.if_else(pc.equal(types, ""), default, types),
        object=_ids(columns, "END_ID"),
        line=rows.lines,
        locator=grid.locator,
        qualifiers=qualifiers_of(named, own, "point"),
    )


def _properties(columns: Columns, reading: Reading) -> tuple[Properties, set[str], Reading]:
    """Those that have cells; which of them are numbers; and a reading that leaves strings as they are."""
    properties: Properties = {}
    numbers, strings = set(), []
    for it, cells in columns:
        if not it.name or it.type in STRUCTURE or not filled(cells).any():
            continue
        if it.type == "POINT" and not it.listed:
            properties |= _coordinates(it.name, cells)
            continue
        if it.type in ("BOOLEAN", "BOOL") and not it.listed:
            cells = _truths(it.name, cells, reading)
        elif it.type == "DATETIME" and not it.listed:
            encoded = cells.dictionary_encode()
            times = [
                _with_offset(text, it.options.get("timezone")) for text in encoded.dictionary.to_pylist()
            ]
            cells = pa.array(times, pa.string()).take(encoded.indices)
        elif _belies(it, cells, reading):
            strings.append(it.name)
        elif it.type in NUMBERS:
            numbers.add(it.name)
            cells = pc.replace_substring_regex(cells, r"(\d[eE])(\d)", r"\1+\2")  # elsewhere 1e5 is a code
        elif it.type in STRINGS and would_change(it.name, cells, reading):
            strings.append(it.name)
        properties[it.name] = cells
    return properties, numbers, keeping_text(reading, strings)


def _belies(column: Field, cells: pa.Array, reading: Reading) -> bool:
    """Whether a spreadsheet has left cells that the type rules out: `1.400` as an int, `44270` as a date."""
    pattern = None if reading.options.decimal else _NOT_OF_TYPE.get(column.type)
    if not pattern or not len(odd := cells.filter(pc.match_substring_regex(cells, pattern))):
        return False
    reading.warn(
        f"{shown(column.name)} is declared {column.type.lower()}, but holds {shown(odd[0].as_py())} and "
        "stays text; correct the cells or the heading"
    )
    return True


def _truths(name: str, cells: pa.Array, reading: Reading) -> pa.Array:
    lower = pc.utf8_lower(cells)
    known = pc.is_in(lower, pa.array(["true", "false", ""]))
    if len(others := cells.filter(pc.invert(known))):
        reading.warn(
            f"in {shown(name)}, anything but 'true' is false, as in the database, and so is "
            f"{shown(others[0].as_py())}; write true and false"
        )
    return pc.if_else(known, lower, "false")


def _coordinates(name: str, cells: pa.Array) -> Properties:
    points = list(map(options_in, cells.to_pylist()))
    axes = dict.fromkeys(axis for point in points for axis in point if axis not in ("crs", "srid"))
    if not axes or any(text and not point for text, point in zip(cells.to_pylist(), points, strict=True)):
        return {name: cells}
    return {
        f"{name}_{axis.strip(chr(34))}": pa.array([point.get(axis, "") for point in points]) for axis in axes
    }


def _with_offset(text: str, default: str | None) -> str:
    """A time in a named zone, or in the header's, as ISO 8601."""
    found = _ZONED.fullmatch(text)
    if found and (zone := found[2] or default):
        with suppress(ValueError, OSError, ZoneInfoNotFoundError):
            time = datetime.fromisoformat(found[1])
            if time.tzinfo is None:
                own = (
                    datetime.strptime(zone, "%z").tzinfo
                    if zone[0] in "+-Z" and "/" not in zone
                    else ZoneInfo(zone)
                )
                time = time.replace(tzinfo=own)
            return time.isoformat()
    return text
