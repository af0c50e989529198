"""Reports that name a group of rows once: in a row of its own, or only beside the first of them."""

from bisect import bisect_left, bisect_right

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.sources.reading import Reading, shown
from answerpath.sources.tables.grid import Chunk, Grid, filled
from answerpath.sources.tables.totals.labels import is_total_label
from answerpath.sources.vocabulary import relation_for

_SECTION = "section"


def with_groups(
    grid: Grid, rows: Chunk, keep: np.ndarray, cells: np.ndarray, totals: list[int], reading: Reading
) -> Chunk:
    """The rows, each with its group's name. Rows that only name a group are taken out of `keep`.

    `cells` counts each row's filled cells, and `totals` are the rows that were left out as such.
    """
    if len(rows.columns) < 2 or not keep.any():
        return rows
    first = rows.columns[0]
    named = filled(first)
    if len(heads := _heads(grid, rows, keep, named & (cells == 1), totals)):
        keep[heads] = False
        groups = pc.if_else(_after_their_totals(first, heads, totals), "", _filled_down(first, heads))
        if (named & keep).any():
            taken = set(map(relation_for, grid.header))
            heading = _SECTION if _SECTION not in taken else f"row {_SECTION}"
            grid.header, columns = [*grid.header, heading], [*rows.columns, groups]
        else:
            heading, columns = grid.header[0], [groups, *rows.columns[1:]]
        reading.warn(
            f"{grid.place}rows such as {shown(first[heads[0]].as_py())} were taken for the names of the "
            f"groups under them, and became the column {shown(heading)}"
        )
        return Chunk(columns, rows.lines)
    if len(totals) > 1 and (keep & ~named).any():
        kept = np.flatnonzero(keep)
        opens = np.diff(np.searchsorted(totals, kept), prepend=-1) > 0  # the first row after each total
        if named[kept[0]] and not named[kept[~opens]].any():
            return Chunk([_filled_down(first, kept[named[kept]]), *rows.columns[1:]], rows.lines)
    return rows


def _heads(grid: Grid, rows: Chunk, keep: np.ndarray, alone: np.ndarray, totals: list[int]) -> np.ndarray:
    """The rows that name a group. A thing with only a name looks the same, but is not set apart."""
    first, top = rows.columns[0], int(keep.argmax())
    summing = [row for row in totals if (label := first[row].as_py()) and not is_total_label(label)]
    if len(summing) > 1 and summing[0] < top:  # as in a pivot table, each with its group's sums
        return np.array(summing)
    if not alone[top]:
        return np.zeros(0, int)
    kept = np.flatnonzero(keep)
    at = np.flatnonzero(alone[kept[:-1]] & ~alone[kept[1:]])
    heads = kept[at]
    if len(heads) < 2 or heads[0] != top:
        return np.zeros(0, int)
    lines = np.arange(len(keep)) if rows.lines is None else rows.lines
    apart = (lines[heads[1:]] - lines[kept[at[1:] - 1]] > 1).all()
    indented = not (filled(first) & keep & ~alone).any()
    return heads if apart or indented or grid.banners.issuperset(lines[heads].tolist()) else heads[:0]


def _after_their_totals(labels: pa.Array, heads: np.ndarray, totals: list[int]) -> np.ndarray:
    """The rows that are in no group, such as Net under `Total expenses`. A group ends at its own total."""
    after = np.zeros(len(labels), bool)
    for head, end in zip(heads.tolist(), [*heads[1:].tolist(), len(labels)], strict=True):
        own = totals[bisect_right(totals, head) : bisect_left(totals, end)]
        name = labels[head].as_py().casefold().rstrip(":")
        if closing := [row for row in own if name in labels[row].as_py().casefold()]:
            after[closing[-1] : end] = True
    return after


def _filled_down(cells: pa.Array, heads: np.ndarray) -> pa.Array:
    latest = np.searchsorted(heads, np.arange(len(cells)), side="right") - 1
    return cells.take(heads[np.maximum(latest, 0)])
