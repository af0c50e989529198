"""Joins the parts of a table that the end of a page, the end of a column or a label across it has parted."""

import re
from collections.abc import Sequence

from answerpath.sources.documents.pdf.geometry import Box
from answerpath.sources.documents.pdf.lines import Line
from answerpath.sources.documents.pdf.prose import flows, unwrapped, word_count
from answerpath.sources.documents.pdf.tables.aligned import is_table
from answerpath.sources.documents.pdf.tables.grid import Cell, Grid, is_figure, is_header
from answerpath.sources.documents.pdf.tables.placing import covered, tabulate

Region = list[Line | Grid]

INCOMPLETE = "it seems to go on in rows that do not fit its columns"
_CONTINUED = re.compile(r"(?i)\bcont(?:inued|'d|d|\.)(?!\w)")
_LOW = 0.6  # of a page's height, which a table must pass to be taken as cut by the page's end
_DRIFT = 4.0  # points by which a column's rules may move from page to page
_LABEL_WORDS = 10


def join_tables(regions: Sequence[Region], pages: Sequence[int], heights: Sequence[float]) -> None:
    """Each later part is added to the first, and taken out of its region. `pages` has each region's page."""
    open_table: Grid | None = None
    between: list[tuple[Region, Line]] = []
    last_region = 0
    for index, region in enumerate(regions):
        for item in list(region):
            if isinstance(item, Line):
                between.append((region, item))
                open_table = open_table if len(between) < 8 else None
                continue
            if open_table and item.page - open_table.pages[-1] <= 1:
                lines = [line for _, line in between]
                is_low = open_table.bottom > _LOW * heights[last_region]
                if index == last_region:
                    joined = _join_below(open_table, item, lines)
                else:
                    is_next = item.page > pages[last_region] or index == last_region + 1
                    joined = is_next and _join_over(open_table, item, lines, is_low)
                if joined:
                    region.remove(item)
                    for holder, line in between if index == last_region else ():
                        holder.remove(line)
                    between, last_region = [], index
                    continue
                if not lines and (index == last_region or is_low) and _is_stray(open_table, item):
                    open_table.doubt = open_table.doubt or INCOMPLETE
            open_table, between, last_region = item, [], index


def _join_over(table: Grid, part: Grid, between: list[Line], is_low: bool) -> bool:
    """Between them may stand notes in small type, and words that say that the table goes on."""
    size = table.parts[-1][1][-1].size
    says_so = any(_CONTINUED.search(line.text) for line in between)
    if not all(line.size < 0.92 * size or _CONTINUED.search(line.text) for line in between):
        return False
    depth = table.header_rows or 1
    if table.has_header and _folded(part.rows[:depth]) == _folded(table.rows[:depth]):
        # The same header over the same things is another table, such as next year's.
        names = {row[0] for row in table.rows[depth:]}
        again = len(names) == len(table.rows) - depth and names.issuperset(
            row[0] for row in part.rows[depth:]
        )
        if not says_so and (not is_low or (again and len(part.rows) > depth + 1)):
            return False
        part.rows[:depth] = map(list, table.rows[:depth])
        _append(table, part, depth)
        return True
    if (is_low or says_so) and (fitted := _fitted(table, part)):
        _append(table, fitted, 0)
        return True
    return False


def _join_below(table: Grid, part: Grid, between: list[Line]) -> bool:
    if table.drawn or part.drawn or len(between) > 1 or not any(map(is_figure, part.rows[0][1:])):
        return False
    if any(word_count(line.text) > _LABEL_WORDS or line.text.endswith(".") for line in between):
        return False
    first = part.parts[0][1][0]
    if (
        not table.has_header
        or first.top - table.bottom > 6 * first.size
        or not (fitted := _fitted(table, part))
    ):
        return False
    for line in between:
        table.merged.update((len(table.rows), column) for column in range(1, len(table.columns)))
        table.rows.append([line.text] * len(table.columns))
        table.pages.append(part.page)
        table.parts.append((part.page, [line]))
    _append(table, fitted, 0)
    return True


def _is_stray(table: Grid, part: Grid) -> bool:
    """Whether what directly follows a table looks like more of its rows, which its totals would miss."""
    is_near = (
        part.page > table.pages[-1] or part.parts[0][1][0].top - table.bottom < 2 * part.parts[0][1][0].size
    )
    alike = len(part.columns) > max(2, len(table.columns) - 2) or len(part.columns) == len(table.columns)
    return (
        is_near and alike and table.has_header and not is_header(part.rows[0]) and ":" not in part.rows[0][0]
    )


def _folded(rows: Sequence[Sequence[str]]) -> list[list[str]]:
    return [["".join(cell.lower().split()) for cell in row] for row in rows]


def _fitted(table: Grid, part: Grid) -> Grid | None:
    """The part under the table's columns, if it fits them and has no header of its own."""
    if not (table.drawn or table.has_header) or (len(table.rows) > 2 and not is_table(table)):
        return None
    fitted = _under(part, table.columns) or _under(part, _moved(table.columns, part.columns[:1]))
    if fitted is None and len(table.rows) == 1 and part.drawn:  # the header alone is on the first page
        header = _under(table, part.columns)
        fitted = part if header and header.rows == table.rows else None
    if fitted is None or (
        part.header_rows and is_header(fitted.rows[0]) and not _is_rest(table, fitted.rows[0])
    ):
        return None
    body = table.rows[table.header_rows or 1 :][-20:]
    for column, cells in enumerate(zip(*fitted.rows[:1], strict=True)):
        above = [row[column] for row in body if row[column]]
        is_numeric = len(above) > 0 and all(map(is_figure, above))
        if is_numeric and any(map(str.isalpha, cells[0])) and is_header(fitted.rows[0]):
            return None
    return fitted


def _moved(columns: list[Box], first: list[Box]) -> list[Box]:
    """Facing pages have different margins, and the next column of a page is further right."""
    shift = first[0].left - columns[0].left if first and columns else 0
    return [Box(column.left + shift, 0, column.right + shift, 0) for column in columns]


def _under(part: Grid, columns: list[Box]) -> Grid | None:
    if len(columns) < 2:
        return None
    if not part.cells:
        same = len(part.columns) == len(columns) and all(
            own.left - _DRIFT < other.left and other.right < own.right + _DRIFT
            for own, other in zip(part.columns, columns, strict=True)
        )
        return part if same else None
    cells = [cell for row in part.cells if len(row) > 1 for cell in row]
    if sum(_is_in_line(cell, columns) for cell in cells) < 0.9 * len(cells):
        return None
    fitted = tabulate(part.cells, part.parts[0][1], part.page, columns=columns)
    return None if fitted.doubt else fitted


def _is_in_line(cell: Cell, columns: list[Box]) -> bool:
    column = columns[covered(cell, columns)[0]]
    edges = abs(cell.left - column.left), abs(cell.right - column.right), abs(cell.x - column.x)
    return min(edges) < 1.5 or column.shares(cell) > 0.7 * cell.width


def _is_rest(table: Grid, row: Sequence[str]) -> bool:
    """Whether a row is only the end of the one that the page cut."""
    pairs = [(above, text) for above, text in zip(table.rows[-1], row, strict=True) if text]
    if len(pairs) == len(row) or any(
        not above or is_figure(above) or is_figure(text) for above, text in pairs
    ):
        return False
    return not row[0] or flows(*pairs[0])


def _append(table: Grid, part: Grid, depth: int) -> None:
    """`depth` rows of the part repeat the header. They stay, so that rows count as they are printed."""
    rest = depth < len(part.rows) and part.page > table.pages[-1] and _is_rest(table, part.rows[depth])
    if rest:
        table.rows[-1] = [
            unwrapped(filter(None, pair)) for pair in zip(table.rows[-1], part.rows[depth], strict=True)
        ]
    for at, row in enumerate(part.rows):
        if not (rest and at == depth):
            table.merged.update(
                (len(table.rows), column) for column in range(len(row)) if (at, column) in part.merged
            )
            table.rows.append(row)
            table.pages.append(part.page)
    table.parts += part.parts
    table.columns = part.columns if len(part.columns) == len(table.columns) else table.columns
    table.bottom, table.drawn, table.doubt = part.bottom, table.drawn or part.drawn, table.doubt or part.doubt
