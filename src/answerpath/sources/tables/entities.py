"""Tables of things. A row is an entity, its columns are relations, and the table is its type.

Cells are read as they stand. `links` later points them at the rows of other tables.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.core import columns
from answerpath.core.records import Role
from answerpath.core.terms import Kind
from answerpath.language.dates import ENGLISH_MONTHS
from answerpath.language.periods import WEEKDAYS
from answerpath.language.units import read_unit, unit_of_heading
from answerpath.sources.account import JOINS
from answerpath.sources.batches import batch, flags, qualifiers_json
from answerpath.sources.reading import Reading
from answerpath.sources.tables.cell_lists import from_literals, separator_of
from answerpath.sources.tables.coded_cells import Cells, one_spelling
from answerpath.sources.tables.grid import LIST_MARK, Chunk, Grid, filled
from answerpath.sources.tables.identity import choose, row_ids, without_point_zero
from answerpath.sources.tables.rows import body
from answerpath.sources.tables.shapes import Shape
from answerpath.sources.tables.triples import qualifiers_of, read_edges
from answerpath.sources.tables.values import decimal_mark, is_value, kept_as_text, type_cells, without_units
from answerpath.sources.vocabulary import (
    IS_A,
    NAME,
    NAMING_ROLES,
    holds_codes,
    key_stem,
    relation_for,
    role_of,
    singular,
    table_name,
    words,
)

NO_LANGUAGE = "zxx"  # the tag of a name that is only a code, so that any real name is shown before it
COLUMN_ROWS = 4096  # a shorter column is not worth keeping apart from other facts
_PROSE = 80  # mean characters in a column of sentences
# Under a heading that names one of these currencies, the sign stands for that one.
_SHARED_SIGNS = {"$": ("CAD", "AUD"), "¥": ("CNY",), "kr": ("SEK", "NOK", "DKK")}
_RECURRING = {name[:cut] for name in (*WEEKDAYS, *ENGLISH_MONTHS) for cut in (3, None)}
_NOTHING = pa.array(["N/A", "n/a", "#N/A", "NULL", "null", "NaN", "\\N", "-", "--", "–", "—"])


def read_table(grid: Grid, why: str, reading: Reading) -> Iterator[pa.RecordBatch]:
    type = relation_for((None if grid.inner else reading.options.type) or table_name(grid.name))
    rows = body(grid, reading)
    if not len(rows):
        return
    identity = choose(grid, rows.columns, type, reading)
    if not identity.name and not reading.options.read_as and (ends := _joined(grid, type, identity.id)):
        grid.chunks = iter([rows])
        yield from read_edges(grid, Shape("edges", ends, JOINS), reading)
        return
    ids, names = row_ids(grid, rows.columns, identity, type, reading)
    key = None if identity.id is None else grid.header[identity.id]
    name = " + ".join(grid.header[at] for at in identity.name) or None
    part = reading.part("table", grid.locator, why=why, type=type, id=key, name=name)
    writer = RowFacts(grid, rows, ids, part, reading)
    yield writer.names(names)
    yield writer.type(type)
    if identity.id is not None:
        codes = without_point_zero(rows.columns[identity.id])
        yield writer.names(codes, NO_LANGUAGE, where=~filled(names) & flags(pc.utf8_is_digit(codes)))
        part["key"] = relation_for(grid.header[identity.id])
        yield writer.texts(part["key"], codes)
    spent = {identity.id, *(identity.name if len(identity.name) == 1 else ())}
    for at, relation in enumerate(_relations(grid)):
        if at not in spent:
            yield from writer.column(relation, rows.columns[at])


def _relations(grid: Grid) -> list[str]:
    """Names under a repeated heading are a list, but a second column of figures is `votes_2`.

    A second Monday is another day, whatever it holds.
    """
    written = [relation_for(header) for header in grid.header]
    relations: list[str] = []
    for at, relation in enumerate(written):
        if relation in relations and key_stem(relation) is None and not holds_codes(relation):
            cells = grid.cells(at)
            if relation in _RECURRING or 2 * sum(map(is_value, cells)) > len(cells):
                numbered = (f"{relation}_{number}" for number in count(2))
                relation = next(one for one in numbered if one not in relations and one not in written)
        relations.append(relation)
    return relations


def _joined(grid: Grid, type: str, id_at: int | None) -> tuple[int, int] | None:
    """The two key columns of a table that only joins two others, such as `film_id, actor_id, role`."""
    stems = {at: stem for at, name in enumerate(grid.header) if (stem := key_stem(name)) is not None}
    if list(stems) != [0, 1] or not all(stems.values()) or len(grid.cells(1)) < len(grid.sample):
        return None
    if singular(words(type)) in stems.values():
        return None
    named_for_both = all(stem in words(type) for stem in stems.values())
    return (0, 1) if id_at is None or named_for_both or len(grid.header) == 2 else None


class RowFacts:
    """Makes the facts about some rows, column by column, and keeps their account in `part`."""

    def __init__(
        self, grid: Grid, rows: Chunk, ids: pa.Array, part: dict[str, Any], reading: Reading
    ) -> None:
        self._ids, self._locator = ids, grid.locator
        self._lines = None if rows.lines is None else pa.array(rows.lines, pa.int64())
        self._part, self._reading, self._on_edges = part, reading, grid.on_edges
        self._decimal = grid.decimal or decimal_mark([cell for row in grid.sample[:100] for cell in row])
        self._units = grid.units
        self._split = set(map(relation_for, reading.options.split))
        part.update(values={}, lists=[], relations=[])

    def _facts(self, relation: str, cells: Cells, kind: Any, **more: Any) -> pa.RecordBatch:
        """A long column stays coded, so that no id or value is written out once for each fact."""
        rows, codes = columns.to_arrow(cells.rows), columns.to_arrow(cells.codes)
        more.update(relation=relation, locator=self._locator, kind=kind)
        if len(rows) < COLUMN_ROWS:
            more = {name: columns.plain(it) if isinstance(it, pa.Array) else it for name, it in more.items()}
            lines = None if self._lines is None else self._lines.take(rows)
            return batch(self._ids.take(rows), object=cells.values.take(codes), line=lines, **more)
        more["kind"] = np.full(len(rows), kind, np.int8)
        for name in (name for name, it in more.items() if isinstance(it, str)):
            more[name] = columns.constant(pa.array([more[name]], pa.string()), len(rows))
        lines = None if self._lines is None else columns.coded(rows, self._lines)
        objects = columns.coded(codes, cells.values)
        return batch(columns.coded(rows, self._ids), object=objects, line=lines, **more)

    def texts(
        self, relation: str, cells: pa.Array, language: str | None = None, where: np.ndarray | None = None
    ) -> pa.RecordBatch:
        rows = np.flatnonzero(filled(cells) if where is None else where).astype(np.int32)
        return self._facts(relation, Cells(rows, rows, cells), int(Kind.TEXT), language=language)

    def names(
        self, cells: pa.Array, language: str | None = None, where: np.ndarray | None = None
    ) -> pa.RecordBatch:
        self._reading.roles[NAME] = Role.LABEL
        return self.texts(NAME, cells, language, where)

    def types(self, cells: pa.Array) -> pa.RecordBatch:
        self._reading.roles[IS_A] = Role.TYPE
        return self._facts(IS_A, Cells.of(cells).split(LIST_MARK), int(Kind.ENTITY))

    def type(self, name: str) -> pa.RecordBatch:
        """The one type of all the rows."""
        self._reading.roles[IS_A] = Role.TYPE
        rows = np.arange(len(self._ids), dtype=np.int32)
        cells = Cells(rows, np.zeros_like(rows), pa.array([name], pa.string()))
        return self._facts(IS_A, cells.split(LIST_MARK), int(Kind.ENTITY))

    def column(self, relation: str, column: pa.Array, *, numbers: bool = False) -> Iterator[pa.RecordBatch]:
        """`numbers` says that the format declares the column to hold numbers."""
        role = role_of(relation)
        if role == Role.LABEL:  # the row has its name already
            relation, role = f"other_{NAME}" if relation == NAME else relation, Role.PLAIN
        verbatim = kept_as_text(relation, self._reading)
        cells = Cells.of(column)
        if verbatim:
            separator = None
        elif (lists := from_literals(cells.values)) is not None:
            cells, separator = cells.rewritten(lists), LIST_MARK
        elif relation in self._on_edges:
            separator = None
        else:
            separator = separator_of(column, cells.values, relation, role, asked=relation in self._split)
        cells = cells.split(separator or LIST_MARK)
        qualifiers = self._edge_properties(relation, len(cells.rows))
        if not verbatim:
            cells, qualifiers = _without(flags(pc.is_in(cells.values, _NOTHING)), cells, qualifiers)
        if not len(cells.rows):
            return
        items, counts = cells.values, cells.counts()
        if separator:
            self._part["lists"].append(relation)
        units, keeps_units = None, role == Role.PLAIN and not verbatim and qualifiers is None
        if role != Role.PLAIN:
            self._reading.roles[relation] = role
        elif keeps_units and (measured := without_units(items, relation)):
            items, units = measured
        typed = (
            None
            if role in NAMING_ROLES
            else type_cells(
                items, relation, self._reading, self._decimal, numbers, keeps_units=keeps_units, counts=counts
            )
        )
        if role not in NAMING_ROLES and not verbatim:
            self._part["relations"].append(relation)
        if typed:
            self._part["values"][relation] = typed.kind.name.lower()
            if keeps_units and typed.kind == Kind.NUMBER:
                by_value = self._unit_properties(
                    relation, typed.units if units is None else units, typed.kinds
                )
                qualifiers = None if by_value is None else by_value.take(cells.codes)
            cells, qualifiers = _without(typed.absent, replace(cells, values=typed.keys), qualifiers)
            yield self._facts(
                relation, cells, typed.kinds[~typed.absent].take(cells.codes), qualifiers=qualifiers
            )
        else:
            prose = role in NAMING_ROLES or np.average(pc.utf8_length(items), weights=counts) > _PROSE
            if not prose and key_stem(relation) is None:
                cells = replace(cells, values=one_spelling(relation, items, counts, self._reading))
            yield self._facts(
                relation, cells, int(Kind.TEXT if prose else Kind.ENTITY), qualifiers=qualifiers
            )

    def _unit_properties(self, relation: str, units: pa.Array | None, kinds: np.ndarray) -> pa.Array | None:
        """Each number's `unit`: that in its cell, or else the one under the column's heading."""
        if usual := self._units.get(relation):
            units = pc.if_else(kinds == Kind.NUMBER, usual if units is None else units.fill_null(usual), None)
        if units is None:
            return None
        encoded = units.dictionary_encode()
        headed = read_unit(usual) if usual else unit_of_heading(relation)
        names = [
            headed.symbol if headed and headed.dimension in _SHARED_SIGNS.get(name, ()) else name
            for name in encoded.dictionary.to_pylist()
        ]
        self._part.setdefault("units", []).append(f"{relation} in {' or '.join(dict.fromkeys(names))}")
        texts = [qualifiers_json({"unit": (name, int(Kind.TEXT))}) for name in names]
        return columns.coded(encoded.indices, pa.array(texts, pa.string()))

    def _edge_properties(self, relation: str, items: int) -> pa.Array | None:
        """The properties of each of a column's facts, if the grid has them for just these items."""
        properties = self._on_edges.get(relation)
        if not properties or any(len(cells) != items for cells in properties.values()):
            return None
        del self._on_edges[relation]
        named = [(relation_for(name), cells) for name, cells in properties.items()]
        self._part.setdefault("qualifiers", []).extend(name for name, _ in named)
        return qualifiers_of(named, self._reading, self._decimal)


def _without(
    unwanted: np.ndarray, cells: Cells, qualifiers: pa.Array | None
) -> tuple[Cells, pa.Array | None]:
    """The cells, and the properties of their facts, but for those that have an unwanted value."""
    if qualifiers is not None and unwanted.any():
        qualifiers = qualifiers.filter(~unwanted[cells.codes])
    return cells.where(~unwanted), qualifiers
