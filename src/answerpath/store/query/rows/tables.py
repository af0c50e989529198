"""Results with rows, and set operations on them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from answerpath.core.plan import Column, Expression, SortKey
from answerpath.core.terms import Term
from answerpath.runtime.budget import check_memory, check_rows
from answerpath.store.index.arrays import Ints
from answerpath.store.query.nodes import NodeTable
from answerpath.store.query.rows.evaluate import Evaluator
from answerpath.store.query.rows.frames import Frame, route_of
from answerpath.store.query.rows.ordering import encoded, first_of_each
from answerpath.store.query.rows.steps import ordered
from answerpath.store.query.rows.values import Cells

_CELL_BYTES = 16

Row = tuple[Term | None, ...]


@dataclass(frozen=True, eq=False)
class Block:
    """Rows from one plan: a frame in which the columns are bound, and their cells."""

    frame: Frame
    columns: Sequence[Expression]
    cells: Sequence[Cells]

    def take(self, rows: Ints) -> Block:
        return Block(self.frame.take(rows), self.columns, [cells.take(rows) for cells in self.cells])

    def rows(self, table: NodeTable) -> Iterator[Row]:
        check_rows(self.frame.size)
        check_memory(self.frame.size * (len(self.cells) + 8) * _CELL_BYTES)
        return zip(*(cells.named(table)[0] for cells in self.cells), strict=True)


def tabulated(evaluator: Evaluator, frame: Frame, columns: Sequence[Expression]) -> Block:
    """Groups that have no order come in that of their keys."""
    keys = frame.groups.keys if frame.groups else {}
    if keys and frame.ranks is None and all(cells.values.unit_codes is None for cells in keys.values()):
        frame = ordered(evaluator, frame, [SortKey(key) for key in keys])
    frame, back = evaluator.bind(frame, *columns)
    shown = {route_of(column.path, column.of) for column in columns if isinstance(column, Column)}
    frame = replace(frame, pinned=frame.pinned | shown)
    check_memory(frame.size * len(columns) * _CELL_BYTES)
    block = Block(frame, columns, [evaluator.cells(frame, column) for column in columns])
    return block if back is None else block.take(first_of_each(back, *(encoded(c)[0] for c in block.cells)))


def without_repeats(blocks: Sequence[Block], table: NodeTable) -> list[Block]:
    blocks = [b.take(first_of_each(*(encoded(cells)[0] for cells in b.cells))) for b in blocks]
    kept, seen = blocks[:1], set[Row]()
    for earlier, block in pairwise(blocks):
        seen.update(earlier.rows(table))
        kept.append(_among(block, seen, table, inside=False))
    return kept


def overlap(blocks: Sequence[Block], others: Sequence[Block], table: NodeTable, inside: bool) -> list[Block]:
    """The different rows that the others have too, or without `inside` those that they lack."""
    theirs = {row for block in without_repeats(others, table) for row in block.rows(table)}
    return [_among(block, theirs, table, inside) for block in without_repeats(blocks, table)]


def _among(block: Block, rows: set[Row], table: NodeTable, inside: bool) -> Block:
    return block.take(np.flatnonzero([(row in rows) == inside for row in block.rows(table)]))
