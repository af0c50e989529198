"""The facts of a database's rows."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.core.records import Role
from answerpath.core.terms import Kind
from answerpath.sources.batches import batch
from answerpath.sources.formats.sqlite.cells import BLOB, Cells, stored, survey
from answerpath.sources.formats.sqlite.database import opened
from answerpath.sources.formats.sqlite.parents import Parents
from answerpath.sources.formats.sqlite.schema import Reference, Table, listed, quoted, read_schema
from answerpath.sources.options import ReadOptions
from answerpath.sources.reading import Reading, shown
from answerpath.sources.tables.entities import NO_LANGUAGE
from answerpath.sources.tables.grid import SAMPLE_ROWS, Chunk, Grid, filled
from answerpath.sources.tables.identity import Identity, choose
from answerpath.sources.tables.values import kept_as_text
from answerpath.sources.vocabulary import IS_A, NAME, ROW_NAME, relation_for


def read_sqlite(path: Path, content: Iterable[bytes], reading: Reading) -> Iterator[pa.RecordBatch]:
    with opened(path, content, reading) as db:
        tables = read_schema(db, reading)
        database = _Database(db, tables, reading)
        for table in tables:
            if table.empty:
                reading.part("empty", table.name, type=table.type, columns=table.relations)
            else:
                yield from _Rows(database, table, reading).facts()
    if empty := [table.name for table in tables if table.empty]:
        reading.warn(f"tables with no rows: {listed(empty)}")


class _Database:
    """What the rows of one table need to know of the others."""

    def __init__(self, db: sqlite3.Connection, tables: Sequence[Table], reading: Reading) -> None:
        self.db, self._stem = db, reading.stem
        self.columns = {table: survey(db, table, reading) for table in tables if not table.empty}
        self.stand_ins: set[str] = set()
        self._ids: dict[Table, pa.Array] = {}
        self._parents: dict[tuple[Table, tuple[int, ...]], Parents] = {}
        # A role belongs to the relation, so `name` gives labels only if it holds names in every table.
        self.labels_by_name = not reading.options.name_column and all(
            not (table.link(at) or column.numbers) and column.text in (None, Kind.TEXT)
            for table, columns in self.columns.items()
            for at, column in enumerate(columns)
            if table.relations[at] == NAME
        )

    def scope(self, table: Table) -> str:
        return f"{self._stem}.{table.type}"

    def ids(self, table: Table) -> pa.Array:
        """By the primary key, which outlasts changes to other rows, if it tells all apart. Else by number."""
        if table not in self._ids:
            keys = None
            if len(table.primary) == 1:
                keys = pa.concat_arrays([stored(some).texts for [some] in table.scan(self.db, table.primary)])
            if keys is not None and filled(keys).all() and len(keys.unique()) == len(keys):
                self._ids[table] = _joined(f"{self.scope(table)}:", keys)
            else:
                [count] = self.db.execute(f"SELECT count(*) FROM {quoted(table.name)} NOT INDEXED").fetchone()
                self._ids[table] = _joined(f"{self.scope(table)}:row-", _numerals(np.arange(count) + 1))
        return self._ids[table]

    def parents(self, key: Reference) -> Parents:
        if (key.parent, key.keys) not in self._parents:
            self._parents[key.parent, key.keys] = Parents(self.db, key, self.columns[key.parent])
        return self._parents[key.parent, key.keys]


class _Rows:
    """Makes the facts of one table."""

    def __init__(self, database: _Database, table: Table, reading: Reading) -> None:
        self._database, self._table, self._reading = database, table, reading
        self._columns, self._ids = database.columns[table], database.ids(table)
        self._linked = {at for at in range(len(table.relations)) if table.link(at)}
        self._start = 0  # the rows before this batch
        self._blobs: Counter[str] = Counter()
        self._dangling: Counter[Reference] = Counter()
        self._examples: dict[Reference, str] = {}

    def facts(self) -> Iterator[pa.RecordBatch]:
        table, identity = self._table, None
        self._reading.roles.update({IS_A: Role.TYPE, ROW_NAME: Role.LABEL})
        for values in table.scan(self._database.db, range(len(table.relations))):
            cells = list(map(stored, values))
            identity = identity or self._identify(cells)
            yield from filter(len, self._batch(cells, identity))
            self._start += len(values[0])
        if blobs := [f"{heading} ({count:,})" for heading, count in self._blobs.items() if count]:
            self._reading.warn(f"in {table.name}, BLOBs were left out: {listed(blobs)}")
        for key, count in self._dangling.items():
            self._reading.warn(
                f"in {table.name}, {shown(', '.join(table.headings[at] for at in key.columns))} matches no "
                f"row of {key.parent.name} in {count:,} row{'s' * (count > 1)}, such as {self._examples[key]}"
            )

    def _identify(self, cells: list[Cells]) -> Identity:
        """Choose the columns that name a row, from the first rows, and give the table's account."""
        table, relations = self._table, self._table.relations
        sample = [
            pc.if_else(
                (column.kinds[:SAMPLE_ROWS] < 0) | (at in self._linked), "", column.texts[:SAMPLE_ROWS]
            )
            for at, column in enumerate(cells)
        ]
        asked = self._reading.options.name_column
        named = NAME in relations and relations.index(NAME) not in self._linked
        options = ReadOptions(
            id_column=relations[table.primary[0]]
            if len(table.primary) == 1
            else ""
            if table.primary
            else None,
            name_column=asked if asked and relation_for(asked) in relations else NAME if named else None,
        )
        grid = Grid(table.name, relations, iter([Chunk(sample)]))
        identity = choose(grid, sample, table.type, Reading("", self._reading.name, table.name, options))
        if not identity.name and identity.id is not None and self._columns[identity.id].kind == Kind.TEXT:
            identity = Identity(identity.id, () if identity.id in self._linked else (identity.id,))
        if not table.primary and identity.id is not None and not self._is_unique(identity.id):
            identity = Identity(None, identity.name)
        keys = table.primary or ([] if identity.id is None else [identity.id])
        free = [at for at in range(len(relations)) if at not in self._linked]
        part = self._reading.part(
            "rows",
            table.name,
            type=table.type,
            scope=self._database.scope(table),
            rows=len(self._ids),
            id=" + ".join(table.headings[at] for at in keys) or None,
            name=" + ".join(table.headings[at] for at in identity.name) or None,
            headings=dict(zip(relations, table.headings, strict=True)),
            values={relations[at]: self._columns[at].kind.name.lower() for at in free},
            kept=[name for name in relations if kept_as_text(name, self._reading)],
            references=[
                {
                    "relation": key.relation,
                    "columns": [relations[at] for at in key.columns],
                    "to": key.parent.type,
                    "keys": [key.parent.relations[at] for at in key.keys],
                }
                for key in table.references
            ],
        )
        if identity.id is not None and identity.id not in self._linked:
            part["key"] = relations[identity.id]
        return identity

    def _is_unique(self, column: int) -> bool:
        name, table = quoted(self._table.headings[column]), quoted(self._table.name)
        query = f"SELECT count(DISTINCT {name} COLLATE BINARY) = count({name}) FROM {table} NOT INDEXED"
        return bool(self._database.db.execute(query).fetchone()[0])

    def _facts(self, relation: str, rows: np.ndarray, objects: Any, kind: Any, **more: Any) -> pa.RecordBatch:
        """`subjects` stands in for the rows' own ids."""
        subjects = more.pop("subjects") if "subjects" in more else self._ids.take(rows + self._start)
        place = {"line": rows + self._start + 1, "locator": self._table.name}
        return batch(subjects, relation=relation, object=objects, kind=kind, **place, **more)

    def _batch(self, cells: list[Cells], identity: Identity) -> Iterator[pa.RecordBatch]:
        table = self._table
        yield self._facts(IS_A, np.arange(len(cells[0].kinds)), table.type, int(Kind.ENTITY))
        yield from self._names(cells, identity)
        for at, column in enumerate(self._columns):
            if at not in self._linked:
                values = column.values(cells[at])
                rows = np.flatnonzero(values.kinds >= 0)
                self._blobs[table.headings[at]] += int(np.count_nonzero(values.kinds == BLOB))
                yield self._facts(table.relations[at], rows, values.texts.take(rows), values.kinds[rows])
        for key in table.references:
            yield from self._links(key, [cells[at] for at in key.columns])

    def _names(self, cells: list[Cells], identity: Identity) -> Iterator[pa.RecordBatch]:
        def texts(at: int) -> pa.Array:
            return pc.if_else(cells[at].kinds < 0, "", cells[at].texts)

        nameless = np.ones(len(cells[0].kinds), bool)
        if identity.name:
            names = pc.utf8_trim_whitespace(pc.binary_join_element_wise(*map(texts, identity.name), " "))
            nameless = ~filled(names)
            if self._database.labels_by_name and [self._table.relations[at] for at in identity.name] == [
                NAME
            ]:
                self._reading.roles[NAME] = Role.LABEL
            else:
                yield self._facts(
                    ROW_NAME, np.flatnonzero(~nameless), names.filter(~nameless), int(Kind.TEXT)
                )
        if identity.id is not None:
            rows = np.flatnonzero(nameless & (cells[identity.id].kinds >= 0))
            nameless[rows] = False
            codes = cells[identity.id].texts.take(rows)
            yield self._facts(ROW_NAME, rows, codes, int(Kind.TEXT), language=NO_LANGUAGE)
        rows = np.flatnonzero(nameless)
        numbered = _joined(f"{self._table.type} row ", _numerals(rows + self._start + 1))
        yield self._facts(ROW_NAME, rows, numbered, int(Kind.TEXT))

    def _links(self, key: Reference, cells: list[Cells]) -> Iterator[pa.RecordBatch]:
        rows, parents, dangling = self._database.parents(key).find(cells)
        yield self._facts(key.relation, rows, self._database.ids(key.parent).take(parents), int(Kind.ENTITY))
        if len(dangling):
            self._dangling[key] += len(dangling)
            example = shown(", ".join(column.texts[dangling[0]].as_py() for column in cells))
            self._examples.setdefault(key, f"row {dangling[0] + self._start + 1:,} ({example})")
            if key == self._table.link(key.columns[0]):
                yield from self._stand_ins(key, cells[0], dangling)

    def _stand_ins(self, key: Reference, cells: Cells, rows: np.ndarray) -> Iterator[pa.RecordBatch]:
        """A key that matches no row leads to an entity of no type, which has that key and nothing else."""
        relation, known = key.parent.relations[key.keys[0]], self._database.stand_ins
        ids = _joined(f"{self._database.scope(key.parent)}.missing.{relation}:", cells.texts.take(rows))
        yield self._facts(key.relation, rows, ids, int(Kind.ENTITY))
        firsts = {
            id: row for id, row in zip(ids.to_pylist()[::-1], rows[::-1], strict=True) if id not in known
        }
        known.update(firsts)
        ids, rows = pa.array(list(firsts), pa.string()), np.array(list(firsts.values()), np.int64)
        names = cells.texts.take(rows)
        yield self._facts(ROW_NAME, rows, names, int(Kind.TEXT), subjects=ids, language=NO_LANGUAGE)
        own = self._columns[key.columns[0]]
        values = own.values(Cells(names, cells.kinds[rows]))
        if relation == NAME or self._database.columns[key.parent][key.keys[0]].kind == Kind.TEXT:
            values = Cells(names, np.full(len(rows), Kind.TEXT, np.int8))
        kinds = np.where(values.kinds == BLOB, np.int8(Kind.TEXT), values.kinds)
        yield self._facts(relation, rows, values.texts, kinds, subjects=ids)


def _joined(start: str, texts: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(start, texts, "")


def _numerals(numbers: np.ndarray) -> pa.Array:
    return pa.array(numbers).cast(pa.string())
