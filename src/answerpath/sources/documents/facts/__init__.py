"""A document's tables as facts. Each is read as a file's table would be, and cites its page and row.

A row is a thing of its own document alone: "Basic" in one price list is not "Basic" in another.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from answerpath.core.columns import plain_batch
from answerpath.core.errors import InputError
from answerpath.core.records import IN_DOCUMENT
from answerpath.core.terms import Kind
from answerpath.sources.batches import batch
from answerpath.sources.documents.facts.naming import Found, readable_tables
from answerpath.sources.documents.tables import Content
from answerpath.sources.options import ReadOptions
from answerpath.sources.reading import Reading
from answerpath.sources.tables.entities import read_table
from answerpath.sources.tables.grid import Grid, chunk_of
from answerpath.sources.vocabulary import IS_A, NAME, relation_for

_FILE = "document"  # the column that tells apart the rows of like tables in several files
_WARNINGS = 10
_COMPARED = 10  # earlier tables, which may be about the same things
_NOT_OFFERED = re.compile(r"--(?:id-column|name-column|read-as|header-row)")
_OF_FILES = re.compile(r"(?: in row \d+)?; --keep-totals reads them$")  # neither holds for a printed table


@dataclass(slots=True)
class _Things:
    """The rows of one table, or of several that name them under one heading and say different things."""

    prefix: str  # of their ids
    relations: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)


def table_facts(content: Content, reading: Reading) -> Iterator[pa.RecordBatch]:
    warnings: list[str] = []
    by_heading: dict[str, list[_Things]] = defaultdict(list)
    read = []
    for number, found in enumerate(readable_tables(content, warnings), 1):
        try:
            own, facts = _read(found, reading)
        except InputError as error:
            warnings.append(f"{found.locator()} stays text: {str(error).removeprefix(reading.name + ': ')}")
            continue
        if not facts:
            continue
        warnings += [
            f"{found.locator()}: {_OF_FILES.sub('', text)}"
            for text in own.source.warnings
            if not _NOT_OFFERED.search(text)
        ]
        reading.roles.update(own.roles)
        part = own.account["parts"][0] | {
            "shape": IN_DOCUMENT,
            "locator": found.locator(),
            "type": found.type,
        }
        reading.account["parts"].append(part | {"headings": found.records.header})
        things = _things(found, part, by_heading, _Things(f"{reading.blank_prefix[2:]}{number}:"))
        read.append((found, facts, things))
    targets = {heading: some[0] for heading, some in by_heading.items() if len(some) == 1}
    for found, facts, things in read:
        for some in facts:
            yield from _placed(_linked(some, targets), found, things.prefix, PurePath(reading.name).name)
    for warning in warnings[:_WARNINGS]:
        reading.warn(warning)
    if len(warnings) > _WARNINGS:
        reading.warn(f"there are {len(warnings) - _WARNINGS:,} more warnings about its tables")


def _read(found: Found, reading: Reading, column: str | None = None) -> tuple[Reading, list[pa.RecordBatch]]:
    """Each printed row of figures counts. Where two would be one thing, no column identifies the rows."""
    own = _reading_for(found, reading, column)
    facts = list(map(plain_batch, filter(len, read_table(_grid(found), "", own))))
    rows = next((some["subject"] for some in facts if some["relation"][0].as_py() == IS_A), None)
    merges = column is None and rows is not None and len(rows.unique()) < len(rows)
    if merges and "number" in own.account["parts"][0]["values"].values():
        return _read(found, reading, "")
    return own, facts


def _reading_for(found: Found, reading: Reading, column: str | None) -> Reading:
    """Options that pick a column were given for a file's one table, and do not hold for these."""
    given = reading.options
    options = ReadOptions(
        read_as="table",
        id_column=column,
        name_column=column,
        keep_text=given.keep_text,
        split=given.split,
        decimal=given.decimal,
        dates=given.dates,
    )
    return Reading(reading.source.key, reading.name, found.name, options)


def _grid(found: Found) -> Grid:
    first, *others = found.records.header
    header = [first or (NAME if NAME not in map(relation_for, others) else "item"), *others]
    rows = found.records.rows
    return Grid(found.name, header, iter([chunk_of(rows, range(len(rows)))]))


def _things(
    found: Found, part: Mapping[str, Any], by_heading: dict[str, list[_Things]], new: _Things
) -> _Things:
    heading, *others = found.records.header
    names = [row[0] for row in found.records.rows]
    is_key = heading == (part["id"] or part["name"]) and len(set(names)) == len(names)
    if not is_key or found.period or any(name.isdigit() for name in names):  # rows are numbered by chance
        return new
    relations, known = set(map(relation_for, others)), by_heading[relation_for(heading)]
    things = next((one for one in known[-_COMPARED:] if one.relations.isdisjoint(relations)), new)
    known += [new] * (things is new)
    things.relations |= relations
    things.names.update(filter(None, names))
    return things


def _linked(facts: pa.RecordBatch, targets: Mapping[str, _Things]) -> pa.RecordBatch:
    """A column with the heading under which another table names its rows refers to those rows."""
    things = targets.get(facts["relation"][0].as_py())
    if things is None:
        return facts
    cells = facts["object"].cast(pa.string())
    known = pc.and_(pc.is_in(cells, pa.array(list(things.names))), pc.equal(facts["kind"], int(Kind.ENTITY)))
    ids = pc.if_else(known, pc.binary_join_element_wise(things.prefix, cells, ""), cells)
    return facts.set_column(facts.schema.get_field_index("object"), "object", ids)


def _placed(facts: pa.RecordBatch, found: Found, prefix: str, file: str) -> Iterator[pa.RecordBatch]:
    """One column's facts, with their own ids and type, and the printed row in place of each line."""
    records, lines = found.records, found.table.lines
    relations = list(map(relation_for, records.header))
    columns = {name: facts[name] for name in facts.schema.names}
    relation, ids, rows = columns["relation"][0].as_py(), columns.pop("subject"), columns["line"].to_pylist()
    if records.turned:
        rows = [relations.index(relation) if relation in relations else 0] * len(rows)
    printed = [records.places[row] for row in rows]
    place = {
        "line": [lines[at] for at in printed] if lines else None,
        "locator": list(map(found.locator, printed)),
    }
    ids = ids.cast(pa.string())
    ids = pc.if_else(
        pc.starts_with(ids, "_:"),
        pc.replace_substring_regex(ids, r"^_:.*-(\d+)$", rf"_:{prefix[:-1]}-\1"),
        pc.binary_join_element_wise(prefix, ids, ""),
    )
    if relation != IS_A:
        yield batch(ids, **columns | place)
        return
    yield batch(ids, **columns | place | {"object": found.type})
    added = {_FILE: (file, Kind.TEXT)}
    if found.period:
        added |= (
            {"year": (found.period, Kind.NUMBER)}
            if found.period.isdigit()
            else {"period": (found.period, Kind.TEXT)}
        )
    for name, (value, kind) in added.items():
        if name not in relations:
            # Tables that share a column can be joined on it, and standing in one file is no ground for that.
            id = f"{found.type}:{name}" if name == _FILE else name
            yield batch(ids, relation=id, object=value, kind=int(kind), **place)
