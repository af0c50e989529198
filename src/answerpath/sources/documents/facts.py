"""A document's tables as facts. Each is read as a file's table would be, and cites its page and row.

A row is a thing of its own document alone: "Basic" in one price list is not "Basic" in another.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from answerpath.core.errors import InputError
from answerpath.core.records import IN_DOCUMENT
from answerpath.core.terms import Kind
from answerpath.sources.batches import batch
from answerpath.sources.documents.cells import note_marks, plain_heading
from answerpath.sources.documents.grids import NotData, Records, records_of
from answerpath.sources.documents.tables import LABEL, Content, Table
from answerpath.sources.options import ReadOptions
from answerpath.sources.reading import Reading
from answerpath.sources.tables.entities import read_table
from answerpath.sources.tables.grid import Grid, chunk_of
from answerpath.sources.vocabulary import IS_A, NAME, relation_for

FILE = "document"  # the column that tells apart the rows of like tables in several files
_LABEL = re.compile(LABEL)
_NUMBERED = re.compile(r"^\d{1,2}(?:\.\d+)*[.)]? ")
_PERIOD = re.compile(
    r"(?:\b(?:in|for|of) )?\b((?:(?:Q[1-4]|January|February|March|April|May|June|July|August|September|"
    r"October|November|December) )?(?:19|20)\d\d|Q[1-4])\b"
)
_LONGEST_NAME = 8  # words
_WARNINGS = 10
_NOT_OFFERED = re.compile(r"--(?:id-column|name-column|read-as|header-row)")


@dataclass(slots=True)
class _Found:
    table: Table
    records: Records
    label: str  # "Table 2", or "Pumps, table 1"
    name: str
    period: str = ""

    def locator(self, row: int | None = None) -> str:
        at = row or 0
        page = f"page {self.table.pages[at]}, " if self.table.pages else ""
        return page + self.label + ("" if row is None else f", row {row + 1}")


@dataclass(slots=True)
class _Scope:
    """Tables whose rows are the same things: they name them under one heading, and say different things."""

    key: str | None
    relations: set[str] = field(default_factory=set)


def table_facts(content: Content, reading: Reading) -> Iterator[pa.RecordBatch]:
    warnings: list[str] = []
    found = list(_readable(content, warnings))
    _name_apart(found)
    scopes: list[_Scope] = []
    for one in found:
        own = _reading_for(one, reading)
        try:
            facts = list(read_table(_grid(one), "", own))
        except InputError as error:
            warnings.append(f"{one.locator()} stays text: {str(error).removeprefix(own.name + ': ')}")
            continue
        if not facts:
            continue
        warnings += [
            f"{one.locator()}: {text}" for text in own.source.warnings if not _NOT_OFFERED.search(text)
        ]
        reading.roles.update(own.roles)
        part = own.account["parts"][0] | {"shape": IN_DOCUMENT, "locator": one.locator(), "type": _type(one)}
        part["headings"] = one.records.header
        reading.account["parts"].append(part)
        prefix = f"{reading.blank_prefix[2:]}{_scope(scopes, part, one) + 1}:"
        yield from _placed(facts, one, part["type"], prefix, PurePath(reading.name).name)
    for warning in warnings[:_WARNINGS]:
        reading.warn(warning)
    if len(warnings) > _WARNINGS:
        reading.warn(f"there are {len(warnings) - _WARNINGS:,} more warnings about its tables")


def _readable(content: Content, warnings: list[str]) -> Iterator[_Found]:
    notes = note_marks(content.document.text)
    counts: Counter[object] = Counter()
    for table in content.tables:
        counts[place := table.pages[0] if table.pages else table.heading] += 1
        label = f"{table.heading}, " * bool(table.heading and not table.pages) + f"table {counts[place]}"
        if numbered := _LABEL.match(table.caption):
            label = numbered[0]
        found = _Found(table, Records([], [], []), label, "")
        try:
            found.records = records_of(table, notes)
        except NotData as reason:
            if reason.args:
                warnings.append(f"{found.locator()} stays text, and cannot be totalled or filtered: {reason}")
            continue
        titles = (table.caption, found.records.title, table.heading, content.document.title)
        found.name = next(filter(None, map(_as_name, titles)), "table")
        yield found


def _as_name(title: str) -> str:
    label = _LABEL.match(title)
    title = title[label.end() :] if label else _NUMBERED.sub("", title)
    return " ".join(re.findall(r"[^\W_]+(?:['’-][^\W_]+)*", plain_heading(title))[:_LONGEST_NAME])


def _name_apart(found: Sequence[_Found]) -> None:
    """Tables with one header and one name are one table, as are those whose names differ by a period."""
    periods: dict[tuple[str, ...], list[tuple[_Found, str]]] = {}
    for one in found:
        if period := _PERIOD.search(one.name):
            rest = " ".join(one.name.replace(period[0], " ", 1).split()) or one.records.header[0] or "table"
            periods.setdefault((rest, *one.records.header), []).append((one, period[1]))
    for (name, *_), series in periods.items():
        for one, when in series if len({when for _, when in series}) > 1 else ():
            one.name, one.period = name, when
    seen: dict[tuple[str, ...], list[set[str]]] = {}
    for one in found:  # one that lists the same things again says something else of them
        earlier = seen.setdefault((one.name, one.period, *one.records.header), [set()])
        names = {row[0] for row in one.records.rows}
        if not earlier[-1].isdisjoint(names):
            earlier.append(set())
        earlier[-1] |= names
        one.name += f" {len(earlier)}" * (len(earlier) > 1)


def _type(found: _Found) -> str:
    """Named as the table is, and shared only with tables of that name that have the same columns."""
    columns = "\0".join(map(relation_for, found.records.header)).encode(errors="replace")
    return f"urn:table:{hashlib.sha256(columns).hexdigest()[:8]}:{'_'.join(found.name.lower().split())}"


def _reading_for(found: _Found, reading: Reading) -> Reading:
    """Options that pick a column were given for a file's one table, and do not hold for these."""
    given = reading.options
    options = ReadOptions(
        read_as="table",
        keep_text=given.keep_text,
        split=given.split,
        decimal=given.decimal,
        dates=given.dates,
    )
    return Reading(reading.source.key, reading.name, found.name, options)


def _grid(found: _Found) -> Grid:
    first, *others = found.records.header
    header = [first or (NAME if NAME not in map(relation_for, others) else "item"), *others]
    rows = found.records.rows
    return Grid(found.name, header, iter([chunk_of(rows, range(len(rows)))]))


def _scope(scopes: list[_Scope], part: dict[str, Any], found: _Found) -> int:
    key = part["id"] or part["name"]
    names = [row[0] for row in found.records.rows]
    is_key = part["name"] and key == found.records.header[0] and len(set(names)) == len(names)
    key = relation_for(key) if is_key and not found.period and not names[0].isdigit() else None
    relations = set(map(relation_for, found.records.header[1:]))
    for at, scope in enumerate(scopes if key else ()):
        if scope.key == key and scope.relations.isdisjoint(relations):
            scope.relations |= relations
            return at
    scopes.append(_Scope(key, relations))
    return len(scopes) - 1


def _placed(
    facts: Sequence[pa.RecordBatch], found: _Found, type: str, prefix: str, file: str
) -> Iterator[pa.RecordBatch]:
    """The facts with their own ids and type, and with the printed row of each in place of its line."""
    records, lines = found.records, found.table.lines
    locators = pa.array([found.locator(at) for at in records.places], pa.string())
    numbers = pa.array([lines[at] if lines else None for at in records.places], pa.int64())
    relations = list(map(relation_for, records.header))
    for some in filter(len, facts):
        columns = {name: some[name] for name in some.schema.names}
        relation, ids, rows = columns["relation"][0].as_py(), columns.pop("subject"), columns["line"]
        if records.turned:
            rows = pa.repeat(relations.index(relation) if relation in relations else 0, len(some))
        blank = pc.starts_with(ids, "_:")
        ids = pc.if_else(
            blank,
            pc.replace_substring_regex(ids, r"^_:.*-(\d+)$", rf"_:{prefix[:-1]}-\1"),
            pc.binary_join_element_wise(prefix, ids, ""),
        )
        place = {"line": numbers.take(rows), "locator": locators.take(rows)}
        if relation != IS_A:
            yield batch(ids, **columns | place)
            continue
        yield batch(ids, **columns | place | {"object": type})
        if FILE not in relations:
            yield batch(ids, relation=FILE, object=file, kind=int(Kind.TEXT), **place)
        if found.period:
            name, kind = ("year", Kind.NUMBER) if found.period.isdigit() else ("period", Kind.TEXT)
            if name not in relations:
                yield batch(ids, relation=name, object=found.period, kind=int(kind), **place)
