"""Finds the columns of rows of cells from how the cells line up, and puts each cell in its own."""

import itertools
from bisect import insort
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from answerpath.sources.documents.pdf.geometry import Box
from answerpath.sources.documents.pdf.lines import Line
from answerpath.sources.documents.pdf.tables.grid import Cell, Grid, is_figure, is_header

Rows = Sequence[Sequence[Cell]]

OVERLAP = "its columns run into each other"
_DEEPEST_HEADER = 3
_SPANNING = 0.2  # the share of its rows in which a cell may cover several columns


@dataclass(slots=True, eq=False)
class _Column(Box):
    rows: set[int]


def find_columns(rows: Rows, headed: bool) -> list[Box]:
    """Narrow cells come first, so that a wide one is seen to span the columns that they have made."""
    columns: list[_Column] = []
    cells = [(cell, at) for at, row in enumerate(rows) for cell in row if len(row) > 1]
    for cell, at in sorted(cells, key=lambda pair: pair[0].width):
        touched = [column for column in columns if column.shares(cell) > 0]
        filled = [column.rows for column in touched]
        if len(touched) == 1:
            only = touched[0]
            only.left, only.right = min(only.left, cell.left), max(only.right, cell.right)
            only.rows.add(at)
        elif sum(map(len, filled)) == len(set().union(*filled)):
            columns = [column for column in columns if column not in touched]
            left, right = (
                min(box.left for box in (cell, *touched)),
                max(box.right for box in (cell, *touched)),
            )
            insort(columns, _Column(left, 0, right, 0, {at}.union(*filled)), key=lambda column: column.left)
    return list(_with_their_headings(columns) if headed else columns)


def _with_their_headings(columns: list[_Column]) -> list[_Column]:
    """A heading at the left of its cell may be clear of the figures at the right of theirs."""
    joined: list[_Column] = []
    for column in columns:
        before = joined[-1] if joined else None
        if before and before.rows.isdisjoint(column.rows) and (0 in before.rows) != (0 in column.rows):
            headed = before if 0 in before.rows else column
            if len(headed.rows) <= max(1, len(before.rows | column.rows) / 2):
                before.right, before.rows = column.right, before.rows | column.rows
                continue
        joined.append(column)
    return joined


def header_depth(rows: Rows) -> int:
    """How many rows the header takes, if the first is one."""
    depth = 1
    while depth < min(_DEEPEST_HEADER, len(rows) - 1):
        above, row, body = rows[depth - 1], rows[depth], rows[depth + 1 :]
        if len(row) < 2 and not row[0].text.startswith("("):
            break
        bold = all(cell.bold for cell in (*above, *row)) and not all(
            cell.bold for cell in body[-1][1:] or body[0]
        )
        figures = any(is_figure(cell.text) for cell in body[0][1:])
        indented = row[0].left > body[0][0].right
        if not is_header([cell.text for cell in row]) or not (
            bold or (figures and (indented or len(above) < len(row)))
        ):
            break
        depth += 1
    return depth


def tabulate(
    rows: Rows, lines: list[Line], page: int, rules: Sequence[Box] = (), columns: list[Box] | None = None
) -> Grid:
    """With `columns`, the rows go on from another table, and have no header."""
    headed = columns is None and is_header([cell.text for cell in rows[0]])
    depth = header_depth(rows) if headed else 0
    if columns is None:
        low = max(depth - 1, 0)
        columns = find_columns([[*rows[low], *_only_above(rows[:low], rows[low])], *rows[low + 1 :]], headed)
    grid = Grid([], columns, page, [(page, lines)], lines[-1].bottom, cells=list(map(list, rows)))
    grid.rows, grid.pages = [[""] * max(len(columns), 1) for _ in rows], [page] * len(rows)
    spanning = 0
    for at, row in enumerate(rows):
        spans = [covered(cell, columns) for cell in row]
        if len(row) == 1 and len(spans[0]) > 1 and spans[0][0] == 0:  # a label across the table
            spans = [list(range(len(columns)))]
        elif at < depth - 1:
            spans = _over_groups(row, spans, rows[at + 1], columns, rules)
        for cell, span in zip(row, spans, strict=True):
            if len(span) > 1 and len(row) > 1 and at >= depth - 1:
                spanning += len(rows) if is_figure(cell.text) or at < depth else 1
            for below in range(at, min(at + cell.rows, len(rows))):
                for column in span:
                    grid.doubt = OVERLAP if grid.rows[below][column] else grid.doubt
                    grid.rows[below][column] = cell.text
                    if (below, column) != (at, span[0]):
                        grid.merged.add((below, column))
    if spanning > max(1, _SPANNING * len(rows)):
        grid.doubt = OVERLAP
    if headed and len(rows) > 1 and (depth > 1 or _is_set_off(rows, rules)):
        grid.header_rows = depth
    return grid


def covered(cell: Box, columns: Sequence[Box]) -> list[int]:
    """The columns that a cell reaches into, or else the nearest."""
    shares = [column.shares(cell) for column in columns]
    return [at for at, share in enumerate(shares) if share > 0.5] or [
        shares.index(max(shares)) if shares else 0
    ]


def _only_above(upper: Rows, lowest: Sequence[Cell]) -> list[Cell]:
    """The upper rows' headings that are beside all of the lowest row's, and so have a column each."""
    return [
        cell for row in upper for cell in row if cell.right < lowest[0].left or cell.left > lowest[-1].right
    ]


def _is_set_off(rows: Rows, rules: Sequence[Box]) -> bool:
    if all(cell.bold for cell in rows[0]) and not all(cell.bold for cell in rows[1]):
        return True
    ruled = [
        any(above[0].y < rule.y < below[0].y for rule in rules) for above, below in itertools.pairwise(rows)
    ]
    return ruled[0] and not all(ruled)


def _over_groups(
    row: Sequence[Cell],
    spans: list[list[int]],
    below: Sequence[Cell],
    columns: list[Box],
    rules: Sequence[Box],
) -> list[list[int]]:
    """The columns under each heading of an upper row: by a pattern below, its rule, or its centre."""
    under = {covered(cell, columns)[0]: cell.text for cell in below}
    counts = Counter(under.values())
    repeated = [column for column, text in under.items() if counts[text] > 1]  # In, Out, In, Out
    period = len({under[column] for column in repeated})
    heads = [at for at, span in enumerate(spans) if span[-1] in repeated or span[0] in repeated]
    if heads and period * len(heads) == len(repeated):
        for group, at in enumerate(heads):
            spans[at] = repeated[group * period : (group + 1) * period]
        return spans
    for at, cell in enumerate(row):
        own = (rule for rule in rules if cell.y < rule.y < below[0].y and rule.left < cell.x < rule.right)
        rule = next(own, None)
        if rule and rule.left > columns[0].x and sum(rule.shares(other) > 0 for other in row) == 1:
            spans[at] = [n for n, column in enumerate(columns) if rule.left < column.x < rule.right] or spans[
                at
            ]
        elif cell.rows == 1 and abs(columns[spans[at][0]].left - cell.left) > 1:
            taken = {column for other, span in enumerate(spans) if other != at for column in span}
            spans[at] = _centred_on(cell, spans[at], columns, set(under) - taken)
    return spans


def _centred_on(cell: Cell, span: list[int], columns: list[Box], free: set[int]) -> list[int]:
    if len(span) == 1 and min(abs(columns[span[0]].x - cell.x), abs(columns[span[0]].right - cell.right)) < 1:
        return span
    choices = [
        list(range(first, last + 1))
        for first in range(max(span[0] - 3, 0), span[0] + 1)
        for last in range(span[-1], min(span[-1] + 4, len(columns)))
        if free.issuperset(range(first, last + 1))
    ]
    return min(
        choices,
        key=lambda c: abs((columns[c[0]].left + columns[c[-1]].right) / 2 - cell.x) + len(c),
        default=span,
    )
