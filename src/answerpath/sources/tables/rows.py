"""Which rows of a table describe things: not blank ones, repeated headers, units, totals or notes."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.language.numbers import read_numeral
from answerpath.language.units import read_unit
from answerpath.sources.batches import flags
from answerpath.sources.reading import Reading, shown
from answerpath.sources.tables.grid import Chunk, Grid, filled, unnamed
from answerpath.sources.tables.values import is_value
from answerpath.sources.vocabulary import relation_for

_TOTAL = r"(?i)(?:(?:grand |sub-? ?)?totals?:?|sum|summe|gesamt)"
_LABELLED_TOTAL = rf"^{_TOTAL}(?: .*)?$|^.* (?:sub)?total$"  # also "East total" and "Total East"
_ANY_TOTAL = rf"{_TOTAL}(?:\W|$)"
_TOTALS = r"(?i)totals:?|grand totals?:?"  # which nothing else is called
_MEAN = r"(?i)(?:averages?|avg\.?|mean):?"
_ROUNDING, _MEAN_ROUNDING = 1e-3, 1e-2
_SUMMED = 0.5  # of the numbers in a row of totals


def body(grid: Grid, reading: Reading) -> Chunk:
    rows = grid.whole()
    cells = np.sum([filled(column) for column in rows.columns], axis=0)
    keep = cells > 0
    if grid.named:
        same = np.sum(
            [flags(pc.equal(c, name)) for c, name in zip(rows.columns, grid.header, strict=True)], axis=0
        )
        keep &= (same < cells) | (cells < min(2, len(grid.header)))
    if keep.any() and _is_units_row(grid):
        row = int(keep.argmax())
        keep[row] = False
        units = (_unit(column[row].as_py()) for column in rows.columns)
        grid.units = {relation_for(name): unit for name, unit in zip(grid.header, units, strict=True) if unit}
        reading.warn("the row under the header was taken for the units of its columns")
    if sums := list(_sums(rows, keep)):
        keep[sums] = False
        first = shown(_first_cell(rows, sums[0]))
        reading.warn(f"rows that add up those above them were left out as totals, such as {first}")
    last = np.flatnonzero(keep)
    for row, above in zip(last[:0:-1].tolist()[:5], last[-2::-1].tolist(), strict=False):
        text = _first_cell(rows, row)
        apart = row - above > 1 or (rows.lines is not None and rows.lines[row] - rows.lines[above] > 1)
        note = cells[row] == 1 < cells[above] - 1 and (apart or re.match(r"[#*]|\w+: ", text))
        is_short = cells[row] < cells.max()
        if not (note or (re.fullmatch(_TOTAL, text) and is_short) or _is_summary(rows, row, keep)):
            break
        keep[row] = False
        reading.warn(f"the row {shown(text)} under the table was taken for a total or a note, and left out")
    if len(last) > 2 and re.fullmatch(_TOTALS, text := _first_cell(rows, last[0])) and _bare(rows, last[0]):
        keep[last[0]] = False
        reading.warn(f"the row {shown(text)} above the others was taken for a total, and left out")
    rows = rows.where(keep)
    counting = pa.array(np.arange(len(rows))).cast(pa.string())
    frame_index = grid.header[0] in (unnamed(0), "Unnamed: 0") and rows.columns[0].equals(counting)
    if frame_index and len(grid.header) > 1:
        grid.header, rows = grid.header[1:], Chunk(rows.columns[1:], rows.lines)
    grid.resample(rows)
    return rows


def _first_cell(rows: Chunk, row: int) -> str:
    return str(next(cell for column in rows.columns if (cell := column[row].as_py())))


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


def _sums(rows: Chunk, keep: np.ndarray) -> Iterator[int]:
    """Rows that are called a total, and hold the sum of all the rows above or of those since the last one.

    The sums are checked because a company may be called Total, and a film Total Recall.
    """
    labels = [flags(pc.match_substring_regex(cells, _LABELLED_TOTAL)) for cells in rows.columns[:2]]
    called = [row for row in np.flatnonzero(np.logical_or.reduce(labels) & keep).tolist() if _bare(rows, row)]
    summed = [cells for cells in rows.columns if any(_amount(cells[row].as_py()) for row in called)]
    if not summed:
        return
    end = called[-1] + 1
    amounts = np.array([list(map(_amount, cells[:end].to_pylist())) for cells in summed]).T * keep[:end, None]
    running = np.cumsum(amounts, axis=0) - amounts
    totalled = since = np.zeros(len(summed))
    for row in called:
        own, above = amounts[row], running[row] - totalled
        # A plain total may also hold means. One row is its own sum, so that counts only after a first total.
        share = _SUMMED if re.fullmatch(_TOTAL, _first_cell(rows, row)) else 1
        agreeing = max(
            (np.isclose(own, sums, _ROUNDING) & (own != 0)).sum() for sums in (above, above - since)
        )
        if agreeing >= max(1, share * np.count_nonzero(own)) and (totalled.any() or keep[:row].sum() > 1):
            yield row
            totalled, since = totalled + own, above


def _is_summary(rows: Chunk, row: int, keep: np.ndarray) -> bool:
    """Whether a last row is called a total or a mean, and its label spans cells or its figures are means."""
    label = _first_cell(rows, row)
    if not (re.fullmatch(_MEAN, label) or re.match(_ANY_TOTAL, label)):
        return False
    if len(rows.columns) > 2 and [cells[row].as_py() for cells in rows.columns[:2]] == [label, label]:
        return not rows.columns[0].equals(rows.columns[1])
    above = np.flatnonzero(keep[:row])
    figures = [(own, cells) for cells in rows.columns if (own := _amount(cells[row].as_py()))]
    means = [(own, np.mean(list(map(_amount, cells.take(above).to_pylist())))) for own, cells in figures]
    is_mean = bool(means) and len(above) > 2 and all(np.isclose(*pair, _MEAN_ROUNDING) for pair in means)
    return is_mean and re.fullmatch(_MEAN, label) is not None


def _bare(rows: Chunk, row: int) -> bool:
    """Whether a row holds only values beside its label, which may take two cells."""
    texts = {cell for cells in rows.columns if (cell := cells[row].as_py()) and not is_value(cell)}
    return len(texts) == 1 or (len(texts) == 2 and any(re.fullmatch(_TOTAL, text) for text in texts))


def _amount(cell: str) -> float:
    numeral = read_numeral(cell)
    return float(numeral.point or numeral.comma or 0) if numeral else 0.0
