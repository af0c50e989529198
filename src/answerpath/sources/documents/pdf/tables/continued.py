"""Joins the parts of a table that the end of a page, the end of a column or a label across it has parted."""

import re
from collections.abc import Sequence

from answerpath.sources.documents.pdf.geometry import Box
from answerpath.sources.documents.pdf.lines import Line
from answerpath.sources.documents.pdf.prose import flows, unwrapped, word_count
from answerpath.sources.documents.pdf.tables.grid import Cell, Grid, is_figure, is_header
from answerpath.sources.documents.pdf.tables.lookalikes import is_table
from answerpath.sources.documents.pdf.tables.placing import covered, tabulate

Region = list[Line | Grid]

INCOMPLETE = "it seems to go on in rows that do not fit its columns"
_CONTINUED = re.compile(r"(?i)\bcont(?:inued|'d|d|\.)(?!\w)")
_LOW = 0.6  # of a page's height, which a table must pass to be taken as cut by the page's end
_DRIFT = 4.0  # points by which a column's rules may move from page to page
_LABEL_WORDS = 10
_ROWS_ON_A_PAGE = 200
_LINES_BETWEEN = 8  # of notes and captions, between two parts


def join_tables(regions: Sequence[Region], pages: Sequence[int], heights: Sequence[float]) -> None:
    """Each later part is added to the first, and taken out of its region. `pages` has each region's page."""
    open_table: Grid | None = None
    between: list[tuple[Region, Line]] = []
    last_region = 0
    for index, region in enumerate(regions):
        for item in list(region):
            if isinstance(item, Line):
                is_over = open_table and not between and pages[index] == open_table.pages[-1] + 1
                if (
                    open_table
                    and is_over
                    and _takes_rest(open_table, item, pages[index], heights[last_region])
                ):
                    region.remove(item)
                    continue
                between.append((region, item))
                open_table = open_table if len(between) < _LINES_BETWEEN else None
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
    if is_low and not part.drawn:
        _part_from_header(part, table.rows[0])
    if table.has_header and _folded(part.rows[:depth]) == _folded(table.rows[:depth]):
        # The same header over the same things is another table, such as next year's.
        names = {row[0] for row in table.rows[depth : depth + _ROWS_ON_A_PAGE]}
        again = len(names) == len(table.rows) - depth and names.issuperset(
            row[0] for row in part.rows[depth:]
        )
        if not says_so and again and len(part.rows) > depth + 1:
            return False
        part.rows[:depth] = map(list, table.rows[:depth])
        _append(table, part, depth)
        return True
    if (is_low or says_so) and (fitted := _fitted(table, part)):
        _append(table, fitted, 0)
        return True
    return False


def _takes_rest(table: Grid, line: Line, page: int, height: float) -> bool:
    """Adds a line at the top of a page to a cell of the table's last row, if it is the end of that."""
    if table.bottom < _LOW * height or not table.columns or line.size != table.parts[-1][1][-1].size:
        return False
    column, *more = covered(line, table.columns)
    text, box = table.rows[-1][column], table.columns[column]
    if more or not text or is_figure(text) or box.shares(line) < 0.7 * line.width or not _is_settled(table):
        return False
    if not flows(text, line.text) and (column == 0 or " " not in text or line.bold):
        return False
    table.rows[-1][column] = unwrapped([text, line.text])
    table.parts.append((page, [line]))
    return True


def _join_below(table: Grid, part: Grid, between: list[Line]) -> bool:
    if table.rows[-1] == table.rows[(table.header_rows or 1) - 1]:  # a repeated header may have no tags
        if between:
            return False
    elif table.drawn or part.drawn or len(between) > 1 or not any(map(is_figure, part.rows[0][1:])):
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


def _part_from_header(part: Grid, header: list[str]) -> None:
    """The end of a row that the page cut may stand under a repeated header as if it were more of that."""
    pairs = list(zip(header, part.rows[0], strict=False))
    if len(header) == len(part.rows[0]) and all(f"{text} ".startswith(f"{name} ") for name, text in pairs):
        rest = [text[len(name) :].strip() for name, text in pairs]
        if any(text[:1].islower() for text in rest):
            part.rows[:1] = list(header), rest
            part.merged = {(row + 1, column) for row, column in part.merged}


def _is_settled(table: Grid) -> bool:
    """One of many parts has been judged already, and would cost more each time."""
    return len(table.parts) > 2 or is_table(table)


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
    if not (table.drawn or table.has_header) or (len(table.rows) > 2 and not _is_settled(table)):
        return None
    fitted = _under(part, table.columns) or _under(part, _moved(table.columns, part.columns[:1]))
    if fitted is None and len(table.rows) == 1 and part.drawn:  # the header alone is on the first page
        header = _under(table, part.columns)
        fitted = part if header and header.rows == table.rows else None
    if fitted is None or (
        part.header_rows and is_header(fitted.rows[0]) and not _is_rest(table.rows[-1], fitted.rows[0])
    ):
        return None
    body = table.rows[max(table.header_rows or 1, len(table.rows) - 20) :]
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


def _is_rest(cut: Sequence[str], row: Sequence[str]) -> bool:
    """Whether a row is only the end of the one that the page cut."""
    pairs = [(above, text) for above, text in zip(cut, row, strict=True) if text]
    if len(pairs) == len(row) or any(
        not above or is_figure(above) or is_figure(text) for above, text in pairs
    ):
        return False
    return not row[0] or flows(*pairs[0])


def _append(table: Grid, part: Grid, depth: int) -> None:
    """`depth` rows of the part repeat the header. They stay, so that rows count as they are printed."""
    last = len(table.rows) - 1
    while last > 0 and table.rows[last] in table.rows[: table.header_rows or 1]:
        last -= 1
    for at, row in enumerate(part.rows):
        if at == depth and last and part.page > table.pages[last] and _is_rest(table.rows[last], row):
            depth += 1
            pairs = zip(table.rows[last], row, strict=True)
            table.rows[last] = [unwrapped(filter(None, pair)) for pair in pairs]
            continue
        table.merged.update(
            (len(table.rows), column) for column in range(len(row)) if (at, column) in part.merged
        )
        table.rows.append(row)
        table.pages.append(part.page)
    table.parts += part.parts
    table.columns = part.columns if len(part.columns) == len(table.columns) else table.columns
    table.bottom, table.drawn = part.bottom, table.drawn or part.drawn
    table.doubt = table.doubt or part.doubt
