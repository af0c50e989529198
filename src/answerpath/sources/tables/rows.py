"""Which rows of a table describe things: not blank ones, repeated headers, units, totals or notes."""

from collections.abc import Callable, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.language.units import read_unit
from answerpath.sources.batches import flags
from answerpath.sources.reading import Reading
from answerpath.sources.tables.credits import as_signed
from answerpath.sources.tables.durations import as_measures
from answerpath.sources.tables.grid import Chunk, Grid, filled, unnamed
from answerpath.sources.tables.sections import with_groups
from answerpath.sources.tables.totals.outline import drop_results, find_outline, with_parents
from answerpath.sources.tables.totals.sums import drop_foot, find_totals
from answerpath.sources.tables.values import is_value, kept_as_text
from answerpath.sources.vocabulary import relation_for


def body(grid: Grid, reading: Reading) -> Chunk:
    rows = grid.whole()
    cells = _count(map(filled, rows.columns), len(rows))
    keep = cells > 0
    if grid.named:
        same = _count(map(_is_heading, rows.columns, grid.header), len(rows))
        keep &= (same < cells) | (cells < min(2, len(grid.header)))
    if keep.any() and _is_units_row(grid):
        row = int(keep.argmax())
        keep[row] = False
        units = (_unit(column[row].as_py()) for column in rows.columns)
        grid.units |= {
            relation_for(name): unit for name, unit in zip(grid.header, units, strict=True) if unit
        }
        reading.warn("the row under the header was taken for the units of its columns")
    rows = _rewritten(grid, rows, as_signed, reading)
    outline = find_outline(grid, rows, keep, reading)
    keep[list(outline.groups)] = False
    totals = find_totals(grid, rows, keep, reading)
    keep[totals] = False
    drop_results(grid, keep, outline, reading)
    rows = with_groups(grid, rows, keep, cells, totals, reading)
    drop_foot(grid, rows, keep, cells, reading)
    rows = with_parents(grid, rows, outline).where(keep)
    rows = _rewritten(grid, rows, as_measures, reading)
    if (
        grid.header[0] in (unnamed(0), "Unnamed: 0")
        and len(grid.header) > 1
        and _counts_rows(rows.columns[0])
    ):
        grid.header, rows = grid.header[1:], Chunk(rows.columns[1:], rows.lines)
    grid.resample(rows)
    return rows


def _rewritten(
    grid: Grid, rows: Chunk, rewrite: Callable[[pa.Array, str, Reading], pa.Array], reading: Reading
) -> Chunk:
    columns = [
        column if kept_as_text(name, reading) else rewrite(column, name, reading)
        for name, column in zip(grid.header, rows.columns, strict=True)
    ]
    return Chunk(columns, rows.lines)


def _count(by_column: Iterable[np.ndarray], rows: int) -> np.ndarray:
    """In how many of the columns each row is marked."""
    counts = np.zeros(rows, np.int32)
    for marks in by_column:
        counts += marks
    return counts


def _is_heading(cells: pa.Array, heading: str) -> np.ndarray:
    return flags(pc.equal(cells, heading))


def _counts_rows(cells: pa.Array) -> bool:
    """Whether a column is a data frame's index."""
    return bool(cells.equals(pa.array(np.arange(len(cells))).cast(pa.string())))


def _unit(cell: str) -> str:
    """`kg` for `(kg)`, `[kg]` or `in kg`; nothing for a dash."""
    return cell.strip("()[]-–— ").removeprefix("in ")


def _is_units_row(grid: Grid) -> bool:
    """Whether the first row has only words above numbers: known units, unless its first cell is empty."""
    first, *rows = [row for row in grid.sample[:50] if any(row)] or [[]]
    used = [at for at, cell in enumerate(first) if cell]
    if not (rows and used) or any(is_value(first[at]) for at in used):
        return False
    if first[0] and not all(read_unit(_unit(first[at])) and any(row[at] for row in rows) for at in used):
        return False
    return all(is_value(row[at]) for row in rows for at in used if row[at])
