"""Tables of things. A row is an entity, its columns are relations, and the table is its type.

Cells are read as they stand. `links` later points them at the rows of other tables.
"""

import unicodedata
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.core.records import Role
from answerpath.core.terms import Kind
from answerpath.language.units import read_unit, unit_of_heading
from answerpath.sources.account import JOINS
from answerpath.sources.batches import batch, flags, qualifiers_json
from answerpath.sources.reading import Reading, shown
from answerpath.sources.tables.cell_lists import from_literals, items_of, separator_of
from answerpath.sources.tables.grid import LIST_MARK, Chunk, Grid, filled
from answerpath.sources.tables.identity import choose, row_ids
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
_PROSE = 80  # mean characters in a column of sentences
_SHORTEST_RESPELT = 4  # in a shorter word, such as mW and MW, case may matter
# Under a heading that names one of these currencies, the sign stands for that one.
_SHARED_SIGNS = {"$": ("CAD", "AUD"), "¥": ("CNY",), "kr": ("SEK", "NOK", "DKK")}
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
    writer = RowFacts(grid, rows, pa.array(ids, pa.string()), part, reading)
    yield writer.names(pa.array(names, pa.string()))
    yield writer.types(pa.repeat(type, len(rows)))
    if identity.id is not None:
        codes = pc.replace_substring_regex(rows.columns[identity.id], r"^(\d+)\.0$", r"\1")
        nameless = pc.equal(pa.array(names, pa.string()), "")
        yield writer.names(pc.if_else(pc.and_(nameless, pc.utf8_is_digit(codes)), codes, ""), NO_LANGUAGE)
        part["key"] = relation_for(grid.header[identity.id])
        yield writer.texts(part["key"], codes)
    spent = {identity.id, *(identity.name if len(identity.name) == 1 else ())}
    for at, relation in enumerate(_relations(grid)):
        if at not in spent:
            yield from writer.column(relation, rows.columns[at])


def _relations(grid: Grid) -> list[str]:
    """Names under a repeated heading are a list, but a second column of figures is `votes_2`."""
    written = [relation_for(header) for header in grid.header]
    relations: list[str] = []
    for at, relation in enumerate(written):
        if relation in relations and key_stem(relation) is None and not holds_codes(relation):
            cells = grid.cells(at)
            if 2 * sum(map(is_value, cells)) > len(cells):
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
        self._ids, self._lines, self._locator = ids, rows.lines, grid.locator
        self._part, self._reading, self._on_edges = part, reading, grid.on_edges
        self._decimal = grid.decimal or decimal_mark([cell for row in grid.sample[:100] for cell in row])
        self._units = grid.units
        self._split = set(map(relation_for, reading.options.split))
        part.update(values={}, lists=[], relations=[])

    def _facts(
        self, relation: str, rows: np.ndarray, objects: pa.Array, kind: Any, **more: Any
    ) -> pa.RecordBatch:
        lines = None if self._lines is None else self._lines[rows]
        subjects = self._ids.take(rows)
        return batch(
            subjects, relation=relation, object=objects, kind=kind, line=lines, locator=self._locator, **more
        )

    def texts(self, relation: str, cells: pa.Array, language: str | None = None) -> pa.RecordBatch:
        rows = np.flatnonzero(filled(cells))
        return self._facts(relation, rows, cells.take(rows), int(Kind.TEXT), language=language)

    def names(self, cells: pa.Array, language: str | None = None) -> pa.RecordBatch:
        self._reading.roles[NAME] = Role.LABEL
        return self.texts(NAME, cells, language)

    def types(self, cells: pa.Array) -> pa.RecordBatch:
        self._reading.roles[IS_A] = Role.TYPE
        return self._facts(IS_A, *items_of(cells), int(Kind.ENTITY))

    def column(self, relation: str, cells: pa.Array, *, numbers: bool = False) -> Iterator[pa.RecordBatch]:
        """`numbers` says that the format declares the column to hold numbers."""
        role = role_of(relation)
        if role == Role.LABEL:  # the row has its name already
            relation, role = f"other_{NAME}" if relation == NAME else relation, Role.PLAIN
        verbatim = kept_as_text(relation, self._reading)
        if verbatim:
            separator = None
        elif (lists := from_literals(cells)) is not None:
            cells, separator = lists, LIST_MARK
        elif relation in self._on_edges:
            separator = None
        else:
            separator = separator_of(cells, relation, role, asked=relation in self._split)
        rows, items = items_of(cells, separator or LIST_MARK)
        qualifiers = self._edge_properties(relation, len(items))
        if not verbatim:
            present = ~flags(pc.is_in(items, _NOTHING))
            rows, items = rows[present], items.filter(present)
            qualifiers = None if qualifiers is None else qualifiers.filter(present)
        if not len(items):
            return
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
            else type_cells(items, relation, self._reading, self._decimal, numbers, keeps_units=keeps_units)
        )
        if role not in NAMING_ROLES and not verbatim:
            self._part["relations"].append(relation)
        if typed:
            self._part["values"][relation] = typed.kind.name.lower()
            known = ~typed.absent
            if keeps_units and typed.kind == Kind.NUMBER:
                qualifiers = self._unit_properties(
                    relation, typed.units if units is None else units, typed.kinds
                )
            qualifiers = None if qualifiers is None else qualifiers.filter(known)
            keys = typed.keys.filter(known)
            yield self._facts(relation, rows[known], keys, typed.kinds[known], qualifiers=qualifiers)
        else:
            prose = role in NAMING_ROLES or pc.mean(pc.utf8_length(items)).as_py() > _PROSE
            if not prose and key_stem(relation) is None:
                items = self._one_spelling(relation, items)
            kind = int(Kind.TEXT if prose else Kind.ENTITY)
            yield self._facts(relation, rows, items, kind, qualifiers=qualifiers)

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
        return pa.array([qualifiers_json({"unit": (name, int(Kind.TEXT))}) for name in names]).take(
            encoded.indices
        )

    def _edge_properties(self, relation: str, items: int) -> pa.Array | None:
        """The properties of each of a column's facts, if the grid has them for just these items."""
        columns = self._on_edges.get(relation)
        if not columns or any(len(cells) != items for cells in columns.values()):
            return None
        del self._on_edges[relation]
        named = [(relation_for(name), cells) for name, cells in columns.items()]
        self._part.setdefault("qualifiers", []).extend(name for name, _ in named)
        return qualifiers_of(named, self._reading, self._decimal)

    def _one_spelling(self, relation: str, cells: pa.Array) -> pa.Array:
        """`Tools`, `TOOLS` and `tools.` in one column are one thing, spelt as it most often is."""
        encoded = cells.dictionary_encode()
        spellings: list[str] = encoded.dictionary.to_pylist()
        usual: dict[str, str] = {}
        odd = [text.isupper() or text.endswith(".") or not text.isascii() for text in spellings]
        for at in np.lexsort((np.array(odd), -np.bincount(encoded.indices.to_numpy()))).tolist():
            text = spellings[at]
            plain = " ".join(unicodedata.normalize("NFKC", text).lower().removesuffix(".").split())
            if len(plain) >= _SHORTEST_RESPELT and plain.replace(" ", "").isalpha():
                spellings[at] = usual.setdefault(plain, text)
        respelt = pa.array(spellings, pa.string())
        if (at := pc.index(pc.equal(respelt, encoded.dictionary), False).as_py()) < 0:
            return cells
        self._reading.warn(
            f"in {shown(relation)}, spellings such as {shown(encoded.dictionary[at].as_py())} and "
            f"{shown(spellings[at])} were read as one; --keep-text keeps them apart"
        )
        return respelt.take(encoded.indices)
