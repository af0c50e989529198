"""Tables of things. A row is an entity, its columns are relations, and the table is its type.

Cells are read as they stand. `links` later points them at the rows of other tables.
"""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.core.records import Role
from answerpath.core.terms import Kind
from answerpath.sources.batches import batch, flags
from answerpath.sources.grid import LIST_MARK, Chunk, Grid, filled, unnamed
from answerpath.sources.identity import choose, row_ids
from answerpath.sources.reading import Reading, shown
from answerpath.sources.shapes import JOINS, Shape
from answerpath.sources.triples import read_edges
from answerpath.sources.values import decimal_mark, is_value, kept_as_text, type_cells
from answerpath.sources.vocabulary import (
    IS_A,
    NAME,
    NAMING_ROLES,
    key_stem,
    relation_for,
    role_of,
    singular,
    words,
)

NO_LANGUAGE = "zxx"  # the tag of a name that is only a code, so that any real name is shown before it
_PROSE = 80  # mean characters in a column of sentences
_SHORTEST_RESPELT = 4  # in a shorter word, such as mW and MW, case may matter
_NOTHING = pa.array(["N/A", "n/a", "#N/A", "NULL", "null", "NaN", "\\N", "-", "--", "–", "—"])
_TOTAL = re.compile(r"(?:grand |sub-? ?)?totals?:?|sum|summe|gesamt", re.IGNORECASE)
_COMPANY_ENDS = r"(?i), (?:inc|ltd|llc|jr|sr|co|the)\b"


def read_table(grid: Grid, why: str, reading: Reading) -> Iterator[pa.RecordBatch]:
    type = relation_for((None if grid.inner else reading.options.type) or grid.name)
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
    for at, header in enumerate(grid.header):
        if at not in spent:
            yield from writer.column(relation_for(header), rows.columns[at])


def body(grid: Grid, reading: Reading) -> Chunk:
    """The rows that describe things: not blank ones, repeated headers, totals or notes under the table."""
    rows = grid.whole()
    cells = np.sum([filled(column) for column in rows.columns], axis=0)
    keep = cells > 0
    if grid.named:
        same = np.sum(
            [flags(pc.equal(c, name)) for c, name in zip(rows.columns, grid.header, strict=True)], axis=0
        )
        keep &= (same < cells) | (cells < min(2, len(grid.header)))
    if keep.any() and _is_units_row(grid):
        keep[keep.argmax()] = False
        reading.warn("the row under the header was taken for units, and left out")
    last = np.flatnonzero(keep)
    for row, above in zip(last[:0:-1].tolist()[:5], last[-2::-1].tolist(), strict=False):
        text = next(cell for column in rows.columns if (cell := column[row].as_py()))
        apart = row - above > 1 or (rows.lines is not None and rows.lines[row] - rows.lines[above] > 1)
        note = cells[row] == 1 < cells[above] - 1 and (apart or re.match(r"[#*]|\w+: ", text))
        if not (note or (_TOTAL.fullmatch(text) and cells[row] < cells.max())):
            break
        keep[row] = False
        reading.warn(f"the row {shown(text)} under the table was taken for a total or a note, and left out")
    rows = rows.where(keep)
    counting = pa.array(np.arange(len(rows))).cast(pa.string())
    if grid.header[0] in (unnamed(0), "Unnamed: 0") and rows.columns[0].equals(
        counting
    ):  # a data frame's index
        grid.header, rows = (
            grid.header[1:] or grid.header,
            Chunk(rows.columns[1:] or rows.columns, rows.lines),
        )
    grid.resample(rows)
    return rows


def _is_units_row(grid: Grid) -> bool:
    """Whether the first row starts with an empty cell, and has only words that stand above numbers."""
    first, *rows = [row for row in grid.sample[:50] if any(row)] or [[]]
    used = [at for at, cell in enumerate(first) if cell]
    if not (rows and used) or first[0] or any(is_value(first[at]) for at in used):
        return False
    return all(is_value(row[at]) for row in rows for at in used if row[at])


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
        self._part, self._reading = part, reading
        self._decimal = grid.decimal or decimal_mark([cell for row in grid.sample[:100] for cell in row])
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
        return self._facts(IS_A, *_items(cells, LIST_MARK), int(Kind.ENTITY))

    def column(self, relation: str, cells: pa.Array, *, numbers: bool = False) -> Iterator[pa.RecordBatch]:
        """`numbers` says that the format declares the column to hold numbers."""
        role = role_of(relation)
        if role == Role.LABEL:  # the row has its name already
            relation, role = f"other_{NAME}" if relation == NAME else relation, Role.PLAIN
        verbatim = kept_as_text(relation, self._reading)
        separator = None if verbatim else self._separator(relation, role, cells)
        rows, items = _items(cells, separator or LIST_MARK)
        if not verbatim:
            present = ~flags(pc.is_in(items, _NOTHING))
            rows, items = rows[present], items.filter(present)
        if not len(items):
            return
        if separator:
            self._part["lists"].append(relation)
        if role != Role.PLAIN:
            self._reading.roles[relation] = role
        typed = (
            None
            if role in NAMING_ROLES
            else type_cells(items, relation, self._reading, self._decimal, numbers)
        )
        if role not in NAMING_ROLES and not verbatim:
            self._part["relations"].append(relation)
        if typed:
            self._part["values"][relation] = typed.kind.name.lower()
            known = ~typed.absent
            yield self._facts(relation, rows[known], typed.keys.filter(known), typed.kinds[known])
        else:
            prose = role in NAMING_ROLES or pc.mean(pc.utf8_length(items)).as_py() > _PROSE
            if not prose and key_stem(relation) is None:
                items = self._one_spelling(relation, items)
            yield self._facts(relation, rows, items, int(Kind.TEXT if prose else Kind.ENTITY))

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

    def _separator(self, relation: str, role: Role, cells: pa.Array) -> str | None:
        """The pattern between the items of a column of lists. A comma counts only under a plural heading."""
        if flags(pc.match_substring(cells, LIST_MARK)).any() or role == Role.DESCRIPTION:
            return None
        sample = [cell for cell in cells[:2000].to_pylist() if cell]
        asked = relation in self._split
        plural = (
            asked or singular(relation) != relation or role == Role.ALIAS or relation in ("cast", "starring")
        )
        for mark in "|;,":
            listed = [cell.split(mark) for cell in sample if mark in cell]
            if not listed:
                continue
            items = [item.strip() for cell in listed for item in cell]
            short = sum(len(item.split()) for item in items) <= 4 * len(items)
            if mark == ",":
                numeric = any(item[:1].isdigit() for item in items) and key_stem(relation) is None
                short &= not numeric and not flags(pc.match_substring_regex(cells, _COMPANY_ENDS)).any()
            remarks = any(word in relation for word in ("note", "comment", "remark", "detail", "address"))
            if asked or (
                short and not remarks and (plural or (mark != "," and len(listed) * 5 >= len(sample)))
            ):
                return mark
        return None


def _items(cells: pa.Array, separator: str) -> tuple[np.ndarray, pa.Array]:
    """The items of the cells, and the row of each."""
    rows = np.arange(len(cells))
    if pc.any(pc.match_substring(cells, separator)).as_py():
        lists = pc.split_pattern(cells, separator)
        rows, cells = pc.list_parent_indices(lists).to_numpy(), pc.utf8_trim_whitespace(lists.flatten())
    present = filled(cells)
    return rows[present], cells.filter(present)
