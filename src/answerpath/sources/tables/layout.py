"""The tables on a page of cells, such as a sheet: one under another, or side by side."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

from more_itertools import split_when

from answerpath.sources.reading import Reading
from answerpath.sources.tables.grid import Grid, chunk_of, extent, unnamed
from answerpath.sources.tables.headers import Header, Row, Spans, find_header, is_heading
from answerpath.sources.tables.totals.labels import is_total_label
from answerpath.sources.tables.values import is_value, may_be_value
from answerpath.sources.vocabulary import NAME_WORDS, key_stem, relation_for, words

_CUTS = 4  # times that a page is cut, across and down in turn
_PROBE = 20  # rows that show what a column holds
_YEARS_APART = 10  # at most, between two headings; figures such as 2000 and 1950 are no years
_STAND_IN = re.compile(  # what people write where a figure is missing
    r"(?i)tb[acd]|poa|n/?a|n\.a\.|none|nil|null|unknown|pending|free|off|sick|absent|closed|"
    r"(?:on|upon) request|sold out|discontinued|[-–—?x*]+"
)
_ROW_LABELS = ("year", "quarter", "month", "week", "day", "date", "rank")


@dataclass(frozen=True)
class Page:
    """Rows, and the columns of them that count."""

    rows: Sequence[Row]
    columns: Sequence[int]
    spans: Spans = field(default_factory=dict)
    units: Mapping[int, str] = field(default_factory=dict)  # by column

    @cached_property
    def used(self) -> list[int]:
        return [at for at in self.columns if any(row.cells[at].strip() for row in self.rows)]

    @cached_property
    def header(self) -> Header:
        return find_header(self.rows, self.used, self.spans)

    @cached_property
    def headings(self) -> list[str]:
        return list(self.header.joined) or self.rows[self.header.titles].texts(self.used)

    @cached_property
    def body(self) -> Sequence[Row]:
        return self.rows[self.header.titles + self.header.depth :]

    @cached_property
    def title(self) -> str:
        above = (list(filter(None, row.texts(self.used))) for row in self.rows[: self.header.titles][::-1])
        return next((texts[0] for texts in above if len(texts) == 1 and ": " not in texts[0]), "").rstrip(":")

    @cached_property
    def has_figures(self) -> bool:
        columns = zip(*(row.texts(self.used[1:]) for row in self.body[:_PROBE]), strict=True)
        return any(2 * sum(map(is_value, cells)) > len(cells) for cells in columns)

    def only(self, columns: Sequence[int]) -> "Page":
        return replace(self, rows=[row for row in self.rows if any(row.texts(columns))], columns=columns)


def column_letters(column: int) -> str:
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def tables_on(page: Page, cuts: int = _CUTS) -> list[Page]:
    if not cuts or not page.rows:
        return [page]
    pieces = _side_by_side(page)
    pieces = pieces if len(pieces) > 1 else _stacked(page)
    return [table for piece in pieces for table in tables_on(piece, cuts - 1)] if len(pieces) > 1 else [page]


def grids_on(page: Page, name: str, sheet: str, reading: Reading) -> list[Grid]:
    """A grid for each table. `name` is that of the first, unless it has a title like the others."""
    start = reading.options.header_row
    page = replace(page, rows=[row for row in page.rows if row.line >= (start or 0)])
    page = (
        page if len(page.columns) == len(page.rows[0].cells if page.rows else ()) else page.only(page.columns)
    )
    if not page.rows:
        return []
    tables = tables_on(page) if start is None else [page]
    titled = len(tables) > 1 and (all(table.title for table in tables) or name == reading.stem)
    grids = []
    for number, table in enumerate(tables):
        header = table.header if start is None else Header(0)
        header = find_header(table.rows, table.used, table.spans, top=True) if start else header
        if header.titles:
            reading.account["titles"] = reading.account.get("titles", 0) + header.titles
        grid, place = _grid(table, header), f"row {table.rows[header.titles].line}"
        grid.name, grid.locator, grid.sheet = name, sheet or None, sheet
        if number:
            place += f", column {column_letters(table.used[0])}" * (table.used[0] != tables[0].used[0])
            grid.locator = f"{sheet}, {place}" if sheet else place
            reading.warn(
                f"{f'{sheet}: ' if sheet else ''}another table was taken to start at {place}; "
                "with --header-row, all the rows are one table"
            )
        if number or titled:
            grid.name = grid.title or (next(filter(None, table.headings)) if number else name)
        grids.append(grid)
    return grids


def name_apart(grids: Sequence[Grid]) -> None:
    """Number the tables that would have one name, as their rows are told apart by it."""
    seen: Counter[str] = Counter()
    for grid in grids:
        seen[name := relation_for(grid.name)] += 1
        grid.name += f" {seen[name]}" * (seen[name] > 1)


def _grid(table: Page, header: Header) -> Grid:
    rows = table.rows[header.titles + header.depth - 1 :]
    kept = [
        at
        for at, column in enumerate(table.used)
        if any(row.cells[column].strip() for row in rows) or (header.joined and header.joined[at])
    ]
    used = [table.used[at] for at in kept]
    cells = [[row.cells[at] for at in used] for row in rows]
    if header.joined:
        cells[0] = [header.joined[at] for at in kept]
    chunk = chunk_of(cells, (row.line for row in rows))
    grid = Grid("", [unnamed(at) for at in range(len(used))], iter([chunk]), None, title=table.title)
    grid.units = {relation_for(cells[0][at]): table.units[c] for at, c in enumerate(used) if c in table.units}
    grid.banners = frozenset(line for line, spans in table.spans.items() if spans[0][0] == used[0])
    if header.joined:
        grid.take_header()
    return grid


def _side_by_side(page: Page) -> list[Page]:
    order = {column: at for at, column in enumerate(page.columns)}
    first, *others = split_when(page.used, lambda left, right: order[right] - order[left] > 1)
    groups = [first]
    for group in others:
        if len(groups[-1]) > 1 and len(group) > 1 and _are_two(page.only(groups[-1]), page.only(group)):
            groups.append(group)
        else:
            groups[-1] = groups[-1] + group
    return (
        [page]
        if len(groups) == 1
        else [replace(page.only(g), columns=[c for c in page.columns if g[0] <= c <= g[-1]]) for g in groups]
    )


def _are_two(left: Page, right: Page) -> bool:
    """Whether a blank column parts two tables. It may only space out one, whose rows then run across it."""
    if not (left.body and right.body and all(map(is_heading, filter(None, right.headings)))):
        return False
    labels = [row.cells[right.used[0]].strip() for row in right.body[:_PROBE]]
    if not (right.headings[0] and labels[0]) or sum(map(bool, right.headings)) < 2:
        return False
    if (
        right.body[0].at != left.body[0].at
        and right.rows[right.header.titles].at != left.rows[left.header.titles].at
    ):
        return True
    heading = words(right.headings[0])
    is_key = key_stem(heading) is not None or heading in _ROW_LABELS or right.headings[0] == left.headings[0]
    if not is_key and any(map(may_be_value, filter(None, labels))):
        return False
    if (left.title and right.title) or left.headings == right.headings:
        return True
    unbroken = right.body[:_PROBE][-1].at - right.body[0].at < len(labels) or right.has_figures
    last = (
        next((r.at for r in t.body[::-1] if not is_total_label(r.texts(t.used)[0])), 0) for t in (left, right)
    )
    if len(set(last)) > 1 and unbroken:
        return True
    return left.has_figures and right.has_figures and len(set(labels)) == len(labels)


def _stacked(page: Page) -> list[Page]:
    starts = [0, *_starts(page)]
    pieces = [replace(page, rows=page.rows[start:end]) for start, end in pairwise([*starts, len(page.rows)])]
    if len(pieces) > 1 and _is_preamble(pieces[0]):
        pieces[:2] = [replace(page, rows=[*pieces[0].rows, *pieces[1].rows])]
    return pieces


def _is_preamble(piece: Page) -> bool:
    """Whether rows above a table only say what it is: a title, a date, who made it."""
    headings = list(filter(None, piece.headings))
    if not piece.body or len(headings) < 2 or any(text.endswith(":") for text in headings):
        return True
    if not all(map(is_heading, headings)):
        return len(piece.body) < 3
    if len(headings) > 2:
        return len(piece.body) < 2 and not piece.has_figures
    figures = [list(filter(None, row.texts(piece.used)))[-1] for row in piece.body]
    return not (len(figures) > 1 and all(map(is_value, figures))) and not _is_familiar(headings)


def _is_familiar(headings: Sequence[str]) -> bool:
    return any(words(text) in NAME_WORDS[:3] or key_stem(text) is not None for text in headings)


def _starts(page: Page) -> Iterator[int]:
    """The rows at which another table begins, with its title if it has one."""
    rows, used = page.rows, page.used
    top = next((at for at, row in enumerate(rows) if _count(row.texts(used)) > 1), len(rows))
    title = rows[top - 1].texts(used) if top else None
    for at in range(top + 1, len(rows) - 1):
        gap, again = rows[at].at - rows[at - 1].at - 1, rows[at + 1].cells == rows[top].cells
        if at <= top or not (gap or again):
            continue
        first = at
        while first < min(at + 3, len(rows) - 2) and _count(rows[first].texts(used)) == 1:
            first += 1
        if rows[first].texts(used) == rows[top].texts(
            used
        ):  # the header again: on a new page, or under a new title
            begins = first > at and rows[first - 1].texts(used) != title and (gap or title is not None)
        else:
            begins = bool(gap) and _is_new_header(page, first, first > at or gap > 1, rows[top], rows[at - 1])
        if begins:
            yield at
            top, title = first, rows[first - 1].texts(used)


def _count(texts: Sequence[str]) -> int:
    return sum(map(bool, texts))


def _is_new_header(page: Page, at: int, set_apart: bool, earlier: Row, last: Row) -> bool:
    rows, used = page.rows[at : at + _PROBE], page.used
    if find_header(rows, used, page.spans, top=True).joined:
        return True
    header, below, above = rows[0].texts(used), rows[1].texts(used), last.texts(used)
    if _count(header) < max(2, _count(below) - (not header[0])) or is_total_label(header[0]):
        return False
    if not all(map(is_heading, filter(None, header))):
        return False
    values, before = list(map(is_value, below)), list(map(is_value, above))
    reshaped = extent(header) == extent(below) and extent(header) not in (
        extent(earlier.texts(used)),
        extent(above),
    )
    if any(map(is_value, header)):  # years head columns only if they have not filled them so far
        years = [at for at, text in enumerate(header) if is_value(text)]
        numbers = [int(header[at]) for at in years if header[at].isdecimal()]
        if not set_apart and any(
            not 0 < abs(one - other) <= _YEARS_APART for one, other in pairwise(numbers)
        ):
            return False
        return len(years) > 1 and not any(
            is_heading(cells[at]) and cells[at] for at in years for cells in (above, below)
        )
    if any(values):
        over = [text for text, value in zip(header, values, strict=True) if value and text]
        if values == before and over and all(map(_STAND_IN.fullmatch, over)):
            return False
        # One word in a column of numbers, in a row like the others, is only a stray.
        return set_apart or reshaped or sum(values) > 1 or values != before or _is_familiar(header)
    recurs = any(
        a and a == b
        for row in page.rows[max(at - _PROBE, 0) : at]
        for a, b in zip(header, row.texts(used), strict=True)
    )
    return _is_familiar(header) or (not recurs and len(rows) > 2 and reshaped and (set_apart or any(before)))
