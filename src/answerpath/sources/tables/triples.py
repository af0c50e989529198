"""Rows of subject, relation and object, and lists of edges.

Whether a relation leads to values or to entities is decided for the relation as a whole. Rows stream straight
through once their relation is known to hold names; only the others wait, on disk, for the end of the file.
"""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.core.records import Role
from answerpath.core.terms import Kind
from answerpath.sources.account import JOINS
from answerpath.sources.batches import BATCH_ROWS, batch, first_bytes, flags, qualifiers_json
from answerpath.sources.reading import Reading
from answerpath.sources.tables.grid import LIST_MARK, Chunk, Grid, filled, tidy
from answerpath.sources.tables.shapes import Shape, ends_at_nodes
from answerpath.sources.tables.totals.sums import without_last_total
from answerpath.sources.tables.values import decimal_mark, kept_as_text, may_be_value, type_cells
from answerpath.sources.vocabulary import (
    NAMING_ROLES,
    holds_quantities,
    key_stem,
    relation_for,
    role_of,
    table_name,
)

_SETTLED_ROWS = 200  # after this many rows, a relation whose objects are mostly names is settled
_NODE_SHARE = 0.5  # of a relation's distinct objects that are subjects too, for them to be entities
_NUMBERED_NODE_SHARE = 0.2  # the same, where the relation's own subjects are numbers
_WEIGHED = 50  # objects of a relation that are looked at in each chunk
_PROBE = 2000
_WAITING = pa.schema(
    [*((name, pa.string()) for name in ("subject", "relation", "object", "qualifiers")), ("line", pa.int64())]
)


def read_triples(grid: Grid, shape: Shape, reading: Reading) -> Iterator[pa.RecordBatch]:
    names = [grid.header[at] for at in shape.columns] if grid.named else []
    part = reading.part("triples", grid.locator, why=shape.why, columns=names)
    with tempfile.TemporaryFile() as spool:
        sorter = _Sorter(reading, grid, spool, between_nodes=bool(names) and ends_at_nodes(names[2]))
        for chunk, qualifiers in _rows(grid, shape.columns, reading, part):
            yield from sorter.pass_names(chunk, qualifiers)
        yield from sorter.settle()
    part["values"] = sorter.values
    part["roles"] = {relation: str(role) for relation, role in sorter.roles.items() if role != Role.PLAIN}
    reading.roles.update({relation: Role(role) for relation, role in part["roles"].items()})


def read_edges(grid: Grid, shape: Shape, reading: Reading) -> Iterator[pa.RecordBatch]:
    """Rows that join two things. The relation is named after the table."""
    relation = reading.options.type or relation_for(table_name(grid.name))
    names = [grid.header[at] for at in shape.columns]
    part = reading.part("edges", grid.locator, why=shape.why, columns=names, relation=relation)
    part["ends"] = list(map(relation_for, names))
    for chunk, qualifiers in _rows(grid, shape.columns, reading, part):
        subjects, objects = chunk.columns
        if shape.why == JOINS:  # film 1 is not actor 1
            subjects, objects = (
                pc.if_else(pc.utf8_is_digit(ids), pc.binary_join_element_wise(key_stem(name), ids, ":"), ids)
                for ids, name in zip(chunk.columns, names, strict=True)
            )
        yield batch(
            subjects,
            relation=relation,
            object=objects,
            line=chunk.lines,
            locator=grid.locator,
            qualifiers=qualifiers,
        )


def qualifiers_of(
    columns: Iterable[tuple[str, pa.Array]], reading: Reading, decimal: str | None
) -> pa.Array | None:
    """Each row's cells as the properties of an edge."""
    rows: list[dict[str, tuple[str, int]]] = []
    for name, cells in columns:
        rows = rows or [{} for _ in range(len(cells))]
        present = np.flatnonzero(filled(cells))
        cells = pc.replace_substring(cells.take(present), LIST_MARK, ", ")
        typed = type_cells(cells, name, reading, decimal)
        kinds = typed.kinds.tolist() if typed else [int(Kind.TEXT)] * len(cells)
        keys = (typed.keys if typed else cells).to_pylist()
        for at in np.flatnonzero(~typed.absent).tolist() if typed else range(len(keys)):
            rows[present[at]][name] = (keys[at], kinds[at])
    return pa.array(map(qualifiers_json, rows), pa.string()) if any(rows) else None


def _rows(
    grid: Grid, columns: Sequence[int], reading: Reading, part: dict[str, Any]
) -> Iterator[tuple[Chunk, pa.Array | None]]:
    """The given columns of complete rows. Any other column holds a property of the fact."""
    others = [at for at in range(len(grid.header)) if at not in columns]
    names = ("subject", "relation", "object") if len(columns) == 3 else ("first end", "second end")
    for chunk in [without_last_total(grid, grid.whole(), reading)] if others else grid.chunks:
        if not others:
            chunk = Chunk([tidy(cells) for cells in chunk.columns], chunk.lines)
        present = [filled(chunk.columns[at]) for at in columns]
        keep = np.logical_and.reduce(present)
        for row in np.flatnonzero(~keep & np.logical_or.reduce(present)).tolist():
            lacking = next(name for name, has in zip(names, present, strict=True) if not has[row])
            if not chunk.columns[0][row].as_py().startswith("#"):
                reading.bad_row(f"the {lacking} is empty", chunk.line(row), grid.locator)
        if grid.named and pc.any(pc.equal(chunk.columns[columns[1]], grid.header[columns[1]])).as_py():
            # Files that were joined end to end repeat their header.
            keep &= ~np.logical_and.reduce(
                [flags(pc.equal(chunk.columns[at], grid.header[at])) for at in columns]
            )
        chunk = chunk.where(keep)
        extra = [(relation_for(grid.header[at]), chunk.columns[at]) for at in others]
        part["qualifiers"] = [name for name, cells in extra if filled(cells).any()]
        chunk, qualifiers = (
            Chunk([chunk.columns[at] for at in columns], chunk.lines),
            qualifiers_of(extra, reading, grid.decimal),
        )
        if grid.decimal and flags(pc.match_substring(chunk.columns[-1], LIST_MARK)).any():
            lists = pc.split_pattern(chunk.columns[-1], LIST_MARK)
            rows = pc.list_parent_indices(lists).to_numpy()
            ends = [cells.take(rows) for cells in chunk.columns[:-1]]
            chunk = Chunk([*ends, lists.flatten()], None if chunk.lines is None else chunk.lines[rows])
            qualifiers = None if qualifiers is None else qualifiers.take(rows)
        if len(chunk):
            yield chunk, qualifiers


def scope_blanks(ids: pa.Array, reading: Reading) -> pa.Array:
    """Make blank node ids unique to the source."""
    if not (first_bytes(ids) == ord("_")).any():
        return ids
    return pc.replace_substring_regex(ids, "^_:", reading.blank_prefix)


class _Sorter:
    """Sorts relations into those that lead to entities and those that lead to values."""

    def __init__(self, reading: Reading, grid: Grid, spool: IO[bytes], *, between_nodes: bool) -> None:
        self._between_nodes = between_nodes
        self.reading, self.grid, self.spool = reading, grid, spool
        self.roles: dict[str, Role] = {}
        self.values: dict[str, str] = {}
        self._settled: dict[str, Kind] = {}
        self._rows: Counter[str] = Counter()
        self._value_like: Counter[str] = Counter()
        self._waiting: dict[str, list[tuple[int, int]]] = defaultdict(list)  # offset and size in the spool
        self._subjects = pa.array([], pa.string())  # those that could be taken for a value
        self._new_subjects: list[pa.Array] = []

    def pass_names(self, chunk: Chunk, qualifiers: pa.Array | None) -> Iterator[pa.RecordBatch]:
        """The rows whose relation is settled. The others are put by."""
        subjects, relations, objects = chunk.columns
        subjects, objects = scope_blanks(subjects, self.reading), scope_blanks(objects, self.reading)
        self._note_subjects(subjects)
        encoded = relations.dictionary_encode()
        names, codes = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
        facts = batch(subjects, relation=relations, object=objects, qualifiers=qualifiers, line=chunk.lines)
        for name in names:
            if name not in self.roles:
                self._meet(name)
        if unsettled := [code for code, name in enumerate(names) if name not in self._settled]:
            order = np.argsort(codes.astype(np.min_scalar_type(len(names))), kind="stable")
            bounds = np.concatenate([[0], np.cumsum(np.bincount(codes))])
            for code in unsettled:
                self._weigh(names[code], facts, order[bounds[code] : bounds[code + 1]])
        kinds = np.array([self._settled.get(name, -1) for name in names], np.int8).take(codes)
        if (kinds < 0).any():
            facts, kinds = facts.filter(pa.array(kinds >= 0)), kinds[kinds >= 0]
        if len(facts):
            yield self._finish(facts, facts["object"], kinds)

    def _meet(self, relation: str) -> None:
        role = self.roles[relation] = role_of(relation)
        if role in NAMING_ROLES or kept_as_text(relation, self.reading):
            self._settled[relation] = Kind.TEXT
        elif role != Role.PLAIN:
            self._settled[relation] = Kind.ENTITY

    def _note_subjects(self, subjects: pa.Array) -> None:
        digits = first_bytes(subjects) - np.uint8(ord("0")) < 10
        if digits.any():
            self._new_subjects.append(subjects.filter(digits).unique())
        if sum(map(len, self._new_subjects)) > len(self._subjects) + 16 * BATCH_ROWS:
            self._merge_subjects()

    def _merge_subjects(self) -> None:
        self._subjects = pa.concat_arrays([self._subjects, *self._new_subjects]).unique()
        self._new_subjects = []

    def _weigh(self, relation: str, facts: pa.RecordBatch, rows: np.ndarray) -> None:
        probe = facts["object"].take(rows[:: len(rows) // _WEIGHED + 1]).to_pylist()
        self._rows[relation] += len(rows)
        self._value_like[relation] += sum(map(may_be_value, probe)) * len(rows) // len(probe)
        if self._rows[relation] >= _SETTLED_ROWS and self._value_like[relation] * 4 < self._rows[relation]:
            self._settled[relation] = Kind.ENTITY
            return
        some = facts.take(rows)
        columns = [
            some[f.name] if f.name in some.schema.names else pa.nulls(len(some), f.type) for f in _WAITING
        ]
        data = pa.RecordBatch.from_arrays(columns, schema=_WAITING).serialize()
        self._waiting[relation].append((self.spool.tell(), data.size))
        self.spool.write(data)

    def _waited(self, relation: str) -> Iterator[pa.RecordBatch]:
        for offset, size in self._waiting[relation]:
            self.spool.seek(offset)
            yield pa.ipc.read_record_batch(pa.py_buffer(self.spool.read(size)), _WAITING)

    def settle(self) -> Iterator[pa.RecordBatch]:
        """The rows that were put by, now that all of each relation is known."""
        self._merge_subjects()
        firsts = (
            next(self._waited(name))["object"][:50] for name in self._waiting if name not in self._settled
        )
        decimal = self.grid.decimal or decimal_mark([cell for cells in firsts for cell in cells.to_pylist()])
        for relation in self._waiting:
            typed, start = None, 0
            if relation not in self._settled and not self._leads_to_nodes(relation):
                objects = pa.concat_arrays([facts["object"] for facts in self._waited(relation)])
                typed = type_cells(objects, relation, self.reading, decimal)
            if typed:
                self.values[relation] = typed.kind.name.lower()
            for facts in self._waited(relation):
                end = start + len(facts)
                if typed:
                    yield self._finish(facts, typed.keys[start:end], typed.kinds[start:end])
                else:
                    yield self._finish(facts, facts["object"], np.zeros(len(facts), np.int8))
                start = end

    def _leads_to_nodes(self, relation: str) -> bool:
        """Whether objects that look like numbers are the ids or names of things that the file describes."""
        if not len(self._subjects) or holds_quantities(relation):
            return False
        first = next(self._waited(relation))
        objects = first["object"].unique()[:_PROBE]
        share = flags(pc.is_in(self._subjects, objects)).sum() / len(objects)
        numbered = pc.all(pc.utf8_is_digit(pa.concat_arrays([first["subject"], objects]))).as_py()
        if numbered and self._between_nodes:
            return True
        return bool(share >= (_NUMBERED_NODE_SHARE if numbered else _NODE_SHARE))

    def _finish(self, facts: pa.RecordBatch, objects: pa.Array, kinds: np.ndarray) -> pa.RecordBatch:
        kept = [name for name in ("line", "qualifiers") if name in facts.schema.names]
        extra = {name: facts[name] for name in kept if facts[name].null_count < len(facts)}
        return batch(
            facts["subject"],
            relation=facts["relation"],
            object=objects,
            kind=kinds,
            locator=self.grid.locator,
            **extra,
        )
