"""Totals, subtotals and means, and notes at the foot of a table."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.sources.batches import flags, text_bytes
from answerpath.sources.reading import Reading, shown
from answerpath.sources.tables.grid import Chunk, Grid, filled
from answerpath.sources.tables.totals.figures import MOST_ROUNDED, amount_in, amounts_in, last_place, slack
from answerpath.sources.tables.totals.labels import (
    ALL,
    CARRIED,
    CERTAIN,
    LABEL,
    MEAN,
    OF_GROUP,
    STATISTIC,
    TOTAL,
    WORD,
    is_total_label,
)
from answerpath.sources.tables.values import decimal_mark, is_value
from answerpath.sources.vocabulary import singular, words

_SUMMED = 0.5  # of the numbers in a row of totals
_LABEL_COLUMNS = 4
_GROUPS_BACK = 500  # subtotals that a total of totals may span, short of the whole table
_FOOT_ROWS, _NOTE_ROWS = 5, 50
_OPENS_NOTES = re.compile(r"(?i)(?:(?:foot)?notes?|sources?|comments|remarks|legend|key)(?::|$)|\* ?\w")
_UNLABELLED_SHARE, _UNLABELLED_MOST = 1 / 3, 2000  # with more blanks than this, a blank label means nothing


def find_totals(grid: Grid, rows: Chunk, keep: np.ndarray, reading: Reading) -> list[int]:
    """The rows among those to `keep` that are totals.

    Unless its label or its formula leaves no doubt, a row must add up: a company may be called Total, and
    a film Total Recall.
    """
    if reading.options.keep_totals:
        return []
    labels = _without_names(dict(_candidates(grid, rows, keep)), grid, rows, keep)
    if not labels:
        return []
    sure = {row for row, label in labels.items() if _is_sure(rows, row, label, grid)}
    if len(sure) == keep.sum():
        return []
    found = sure if len(sure) == len(labels) else _adding_up(grid, rows, keep, labels, sure)
    if len(found) == 1 and not sure and _may_be_chance(rows, keep, min(found), labels[min(found)]):
        return []
    if found:
        first = min(found)
        example = shown(labels[first]) if labels[first] else "one with no label"
        line = f" in row {rows.line(first)}" if rows.lines is not None else ""
        reading.warn(
            f"{grid.place}rows that sum up others were left out as totals: {len(found):,}, such as "
            f"{example}{line}; --keep-totals reads them"
        )
    return sorted(found)


def without_last_total(grid: Grid, rows: Chunk, reading: Reading) -> Chunk:
    """For nodes and edges, which have no subtotals: only a last row of sums, called a total, is one."""
    if reading.options.keep_totals or len(rows) < 3:
        return rows
    last = [cells[-1].as_py() for cells in rows.columns]
    texts = {cell for cell in last if cell and not _is_figure(cell)}
    if len(texts) != 1 or not TOTAL.fullmatch(label := texts.pop()):
        return rows
    for at, cell in enumerate(last):
        mark = grid.decimal or decimal_mark(grid.cells(at)[:100])
        if not (own := amount_in(cell, mark)):
            continue
        if abs(amounts_in(rows.columns[at][:-1], mark).sum() - own) <= slack(own, 0, len(rows)):
            reading.warn(
                f"{grid.place}the last row, {shown(label)}, was left out as a total; --keep-totals reads it"
            )
            return rows.where(np.arange(len(rows)) < len(rows) - 1)
    return rows


def drop_foot(grid: Grid, rows: Chunk, keep: np.ndarray, cells: np.ndarray, reading: Reading) -> None:
    """Take notes and summaries under the table out of `keep`. `cells` counts each row's filled cells."""
    _drop_notes(grid, rows, keep, cells, reading)
    last = np.flatnonzero(keep)[-_FOOT_ROWS - 1 :].tolist()
    for row, above in zip(last[:0:-1], last[-2::-1], strict=True):
        text = _texts(rows, row)[0]
        apart = row - above > 1 or (rows.lines is not None and rows.lines[row] - rows.lines[above] > 1)
        note = cells[row] == 1 < cells[above] - 1 and (apart or re.match(r"[#*]|\w+: ", text))
        total = (TOTAL.fullmatch(text) and cells[row] < cells.max()) or _is_summary(grid, rows, row, keep)
        if not (note or (total and not reading.options.keep_totals)):
            if TOTAL.fullmatch(text) and row == last[-1] and not reading.options.keep_totals:
                reading.warn(
                    f"{grid.place}the last row, {shown(text)}, is not the sum of the others and was kept; "
                    "if it is a total, delete it or call it Grand total"
                )
            break
        keep[row] = False
        reading.warn(
            f"{grid.place}the row {shown(text)} under the table was taken for a total or a note, and left out"
        )


def _drop_notes(grid: Grid, rows: Chunk, keep: np.ndarray, cells: np.ndarray, reading: Reading) -> None:
    """Several lines of one cell each under the table, from one that opens notes: `Notes`, `Source: …`."""
    kept = np.flatnonzero(keep)[-_NOTE_ROWS:]
    if not len(full := np.flatnonzero(cells[kept] > 1)):
        return
    lone = kept[full[-1] + 1 :]
    for at, row in enumerate(lone[:-1].tolist()):
        if _OPENS_NOTES.match(text := _texts(rows, row)[0]):
            keep[lone[at:]] = False
            reading.warn(
                f"{grid.place}the last {len(lone) - at} rows, from {shown(text)}, were left out as notes"
            )
            return


def _texts(rows: Chunk, row: int) -> list[str]:
    return [cell for column in rows.columns if (cell := column[row].as_py())]


def _is_figure(cell: str) -> bool:
    return is_value(cell) or bool(amount_in(cell, None)) or cell in ("-", "–", "—")


def _called_totals(cells: pa.Array) -> np.ndarray:
    if not len(cells) or text_bytes(cells)[0].max(initial=0) < ord("A"):  # no letters
        return np.zeros(len(cells), bool)
    return flags(pc.match_substring_regex(cells, LABEL))


def _candidates(grid: Grid, rows: Chunk, keep: np.ndarray) -> Iterator[tuple[int, str]]:
    """Rows that hold figures beside a total's label, a sum's formula or no label, each with its label."""
    called = np.logical_or.reduce(list(map(_called_totals, rows.columns[:2])))
    blank = np.flatnonzero(~filled(rows.columns[0]) & keep)
    for cells in rows.columns[2:_LABEL_COLUMNS] if len(blank) else ():
        called[blank] |= flags(pc.match_substring_regex(cells.take(blank), LABEL))
    if len(blank) <= min(_UNLABELLED_MOST, _UNLABELLED_SHARE * keep.sum()):
        called[blank] = True
    if grid.summed and rows.lines is not None:
        called |= np.isin(rows.lines, list(grid.summed))
    found = np.flatnonzero(called & keep)
    own, above = (
        zip(*(cells.take(at).to_pylist() for cells in rows.columns), strict=True)
        for at in (found, np.maximum(found - 1, 0))
    )
    for row, cells, upper in zip(found.tolist(), own, above, strict=True):
        texts = list(dict.fromkeys(cell for cell in cells if cell and not _is_figure(cell)))
        label = next((word for word in texts if is_total_label(word)), "")
        if not label and rows.line(row) in grid.summed:
            label = texts[0] if texts else ""
        # Beside its label, a subtotal may name its group.
        others = [word for word in texts if word != label and not (label and row and word in upper)]
        if len(others) <= bool(TOTAL.fullmatch(label)) and any(amount_in(cell, None) for cell in cells):
            yield row, label


def _without_names(labels: dict[int, str], grid: Grid, rows: Chunk, keep: np.ndarray) -> dict[int, str]:
    """`Pro Max` is a subtotal only over a `Grand Max`, and `All Blacks` only last or under Black."""
    written = {label.lower() for label in labels.values()}
    headings = {singular(word) for heading in grid.header for word in words(heading).split()}
    last = int(np.flatnonzero(keep)[-1]) if labels else 0

    def is_name(row: int, label: str) -> bool:
        if statistic := STATISTIC.fullmatch(label):
            of_group = statistic[1].lower() in ("count", "average") and _names_group(rows, row, label)
            return not of_group and f"grand {statistic[1].lower()}" not in written
        every = ALL.fullmatch(label)
        return bool(
            every and row != last and singular(every[1].lower()) not in headings and _figures(rows, row) < 2
        )

    return {
        row: label
        for row, label in labels.items()
        if rows.line(row) in grid.summed or not is_name(row, label)
    }


def _may_be_chance(rows: Chunk, keep: np.ndarray, row: int, label: str) -> bool:
    """Whether a table's one total is a lone figure with no label, in the midst of rows like it."""
    if label or _figures(rows, row) > 1 or row + 1 == len(keep) or not keep[row + 1]:
        return False
    return (rows.lines is None or rows.lines[row + 1] - rows.lines[row] == 1) and _figures(rows, row + 1) > 0


def _figures(rows: Chunk, row: int) -> int:
    return sum(map(_is_figure, _texts(rows, row)))


def _is_sure(rows: Chunk, row: int, label: str, grid: Grid) -> bool:
    if rows.line(row) in grid.summed or CERTAIN.fullmatch(label):
        return True
    return _names_group(rows, row, label) and len(_texts(rows, row)) < len(_texts(rows, row - 1))


def _names_group(rows: Chunk, row: int, label: str) -> bool:
    """Whether it is "North Total", under a row of North."""
    group = OF_GROUP.fullmatch(label)
    return bool(row and group and (group[1] or group[2]) in _texts(rows, row - 1))


def _adding_up(grid: Grid, rows: Chunk, keep: np.ndarray, labels: dict[int, str], sure: set[int]) -> set[int]:
    """The sure rows, and the others that hold the sum of a run of rows above them or under them."""
    at = np.array(list(labels))
    summed = [n for n, cells in enumerate(rows.columns) if amounts_in(cells.take(at), None).any()]
    marks = [grid.decimal or decimal_mark(grid.cells(n)[:100]) for n in summed]
    amounts = np.array([amounts_in(rows.columns[n], mark) for n, mark in zip(summed, marks, strict=True)]).T
    steps = np.array([last_place(rows.columns[n].take(at).to_pylist()) for n in summed])
    # A plain total may also hold means.
    shares = {
        row: _SUMMED
        if TOTAL.fullmatch(label) or CARRIED.fullmatch(label) or _names_group(rows, row, label)
        else 1
        if label
        else None
        for row, label in labels.items()
    }
    found = _runs(amounts, keep, shares, sure, steps)
    end = len(keep) - 1
    # A total above its rows is rarer, so a row with no label is not taken for one.
    turned = {end - row: share for row, share in reversed(shares.items()) if share or row in found}
    return {end - row for row in _runs(amounts[::-1], keep[::-1], turned, {end - r for r in found}, steps)}


def _runs(
    amounts: np.ndarray, keep: np.ndarray, shares: dict[int, float | None], sure: set[int], steps: np.ndarray
) -> set[int]:
    """`shares` has, for each row to try, how many of its figures must be sums; None for all, to the digit."""
    counted = np.column_stack([amounts, amounts.any(axis=1)]) * keep[:, None]  # the last column counts rows
    running = np.cumsum(counted, axis=0) - counted
    totalled = np.zeros(counted.shape[1])
    starts, found = [totalled], set()
    in_groups = sum(map(bool, shares.values())) > 2 or list(shares.values()).count(_SUMMED) > 1
    added_up = False
    for row, share in shares.items():
        own, above = amounts[row], running[row] - totalled
        sums = above - np.array([starts[0], *starts[-_GROUPS_BACK:]])
        sums, sizes = sums[:, :-1], sums[:, -1:]
        allowed = slack(own, steps, sizes) * (sizes > 1) * bool(share) + 1e-9 * abs(own)
        agreeing = ((abs(sums - own) <= allowed) & (own != 0)).sum(axis=1)
        # One row is its own sum, so that counts only beside other totals.
        fewest = 1 if share and (added_up or in_groups) else 2
        adds_up = ((agreeing >= max(1, (share or 1) * np.count_nonzero(own))) & (sizes[:, 0] >= fewest)).any()
        if adds_up or row in sure:
            found.add(row)
            added_up, totalled = added_up or adds_up, totalled + counted[row]
            starts.append(above)
    return found


def _is_summary(grid: Grid, rows: Chunk, row: int, keep: np.ndarray) -> bool:
    """Whether a last row is called a total or a mean, and its label spans cells or its figures are means."""
    label = _texts(rows, row)[0]
    if not (MEAN.fullmatch(label) or re.match(rf"(?i){WORD}(?:\W|$)", label)):
        return False
    if len(rows.columns) > 2 and [cells[row].as_py() for cells in rows.columns[:2]] == [label, label]:
        return not rows.columns[0].equals(rows.columns[1])
    above = np.flatnonzero(keep[:row])
    if not MEAN.fullmatch(label) or len(above) < 3:
        return False
    figures = [(own, cells) for cells in rows.columns if (own := amount_in(cells[row].as_py(), grid.decimal))]
    return bool(figures) and all(
        np.isclose(
            own,
            amounts_in(cells.take(above), grid.decimal).mean(),
            MOST_ROUNDED,
            last_place([cells[row].as_py()]) / 2,
        )
        for own, cells in figures
    )
