"""Tables that only the alignment of their cells shows, with a few rules at most."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from answerpath.sources.documents.pdf.geometry import Box, around
from answerpath.sources.documents.pdf.lines import Line, line_of
from answerpath.sources.documents.pdf.prose import MARKER, ends_sentence, is_prose, word_count
from answerpath.sources.documents.pdf.tables.grid import Grid, Placed, holds_prose, is_figure, is_header
from answerpath.sources.documents.pdf.tables.placing import tabulate
from answerpath.sources.documents.pdf.tables.rows import rows_of

_WIDEST = 3.0  # ems of white between two rows
_RECENT = 6  # lines with several cells that a new line is compared with
_HEADING_WORDS = 8
_SECTION = re.compile(r"(?:[A-Z]|\d{1,2})(?:\.\d{1,2})*\.?(?: .*)?")
_LEADER = re.compile(r"(?:\. ?){5}")


def with_aligned(lines: list[Line], rules: Sequence[Box], page: int) -> Iterator[Line | Grid]:
    """The lines, with a grid in place of each run that may be a table or a part of one."""
    lines = [part for line in lines for part in _tables_apart(line)]
    done = at = 0
    while at < len(lines):
        if isinstance(only := lines[at].fragments[0], Placed):
            yield from lines[done:at]
            yield only.grid
            done = at = at + 1
        elif not _is_row(lines, at) or (len(lines[at].fragments) == 2 and MARKER.fullmatch(only.text)):
            at += 1
        else:
            end = _end(lines, at)
            first = _start(lines, at, end, done)
            yield from lines[done:first]
            yield _grid(lines[first:end], rules, page)
            done = at = end
    yield from lines[done:]


def _tables_apart(line: Line) -> list[Line]:
    if len(line.fragments) == 1 or not any(isinstance(one, Placed) for one in line.fragments):
        return [line]
    return [line_of([fragment]) for fragment in line.fragments]


def _grid(lines: list[Line], rules: Sequence[Box], page: int) -> Grid:
    box = Box(*around(lines))
    near = [rule for rule in rules if box.top < rule.y < box.bottom and rule.shares(box) > 0]
    rows, doubt = rows_of(lines, _across(near, box))
    grid = tabulate(rows, lines, page, near)
    grid.doubt = grid.doubt or doubt
    return grid


def _across(rules: Sequence[Box], box: Box) -> list[Box]:
    """The rules that run under most of a table, be they drawn whole or cell by cell."""
    lengths: dict[int, float] = {}
    for rule in rules:
        lengths[round(rule.y)] = lengths.get(round(rule.y), 0) + rule.shares(box)
    return [Box(box.left, y, box.right, y) for y, length in lengths.items() if length > 0.8 * box.width]


def _is_row(lines: list[Line], at: int) -> bool:
    """Whether a line has several cells, or one that stands beside the middle of a taller one."""
    line = lines[at]
    return len(line.fragments) > 1 or any(
        other.top < line.bottom - 0.2 * line.size and other.shares(line) < 0 and other.size == line.size
        for other in lines[at + 1 : at + 2]
    )


def _end(lines: list[Line], first: int) -> int:
    recent, end = [lines[first]], first + 1
    for at in range(first + 1, len(lines)):
        above, line = lines[at - 1], lines[at]
        white = (line.top - above.bottom) / line.size
        if isinstance(line.fragments[0], Placed) or white > _WIDEST or line.size > 1.2 * recent[-1].size:
            break
        if len(line.fragments) > 1:
            if _starts_another(lines[first:at], end - first, line, recent):
                break
            recent, end = [*recent[-_RECENT:], line], at + 1
            continue
        if all(_spans(line, other) for other in recent[-2:]):
            break
        # The rest of a wrapped cell. In the first column it could be the text that follows the table.
        painted_within = line.fragments[0].order < max(one.order for one in recent[-1].fragments)
        is_beside = line.left > min(other.fragments[0].right for other in recent) and white < 0.6
        if _is_row(lines, at) or white < -0.2 or (at == end and (painted_within or is_beside)):
            end = at + 1
    return end


def _spans(line: Line, other: Line) -> bool:
    """Whether any of its fragments reaches over several of the other's."""
    return any(sum(cell.shares(one) > 0 for one in other.fragments) > 1 for cell in line.fragments)


def _starts_another(above: list[Line], end: int, line: Line, recent: list[Line]) -> bool:
    """Whether a line is the header of another table, or does not fit under the rows, `above[:end]`."""
    if len(recent) < 2:
        return False
    if all(_spans(line, other) and _spans(other, line) for other in recent[-3:]):
        return True
    margin = min(other.fragments[0].right for other in recent)
    if not is_header([cell.text for cell in line.fragments]) or line.left > margin:
        return False
    widest = max(below.top - one.bottom for one, below in pairwise(above[max(0, end - 2 * _RECENT) : end]))
    has_title = any(other.left < margin and other.bottom <= line.top for other in above[end:])
    if not has_title and line.top - above[-1].bottom < widest + 0.6 * line.size:
        return False
    figures = [one for other in recent for one in other.fragments if is_figure(one.text)]
    has_words_for_figures = any(cell.shares(one) > -cell.size for cell in line.fragments for one in figures)
    return has_words_for_figures or (line.bold and not recent[-1].bold) or has_title


def _start(lines: list[Line], at: int, end: int, done: int) -> int:
    """Takes in the lines above that are the top of a tall cell, or a heading over several columns."""
    texts = [one.text for one in lines[at].fragments]
    order, first = min(one.order for one in lines[at].fragments), at
    while first > done and at - first < 3:
        line = lines[first - 1]
        only, white = line.fragments[0], (lines[first].top - line.bottom) / line.size
        is_tall = only.order > order or (white < -0.2 and only.right < lines[at].right)
        is_over = only.left > lines[at].fragments[0].right and len(set(texts)) < len(texts) and first == at
        if white > 1.2 or not (is_tall or is_over) or only.order > lines[end - 1].fragments[-1].order:
            break
        first -= 1
    return first


def is_table(grid: Grid) -> bool:
    """Whether a reader would call it a table, and not a list, a form, a table of contents or prose."""
    if grid.drawn:
        return True
    rows, columns = grid.rows, [[cell for cell in column if cell] for column in zip(*grid.rows, strict=True)]
    depth = grid.header_rows or 1
    body = [row for row in rows[depth:] if sum(map(bool, row)) > 1]
    if len(columns) < 2 or not body or not all(columns) or _is_contents(rows):
        return False
    cells = [cell for column in columns for cell in column]
    labels = sum(cell.endswith(":") or ": " in cell for cell in cells)
    if holds_prose(cells) or labels >= len(rows) * 0.6 or all(map(is_prose, columns)) or _is_justified(grid):
        return False
    figures = sum(
        sum(map(is_figure, column[1:])) > 0.6 * len(column[1:]) for column in columns[len(columns) == 2 :]
    )
    if not grid.has_header or any(
        word_count(cell) > _HEADING_WORDS or _is_sentence(cell) for cell in rows[0]
    ):
        return len(columns) > 2 and figures > 0 and len(body) > 1 and not MARKER.fullmatch(rows[0][0])
    if figures:
        return len(body) > 1 or figures > 1
    is_marked = grid.header_rows > 0 or all(cell[:1].isupper() for cell in rows[0])
    return (
        not grid.doubt
        and is_marked
        and len(body) >= (2 if grid.header_rows else 3)
        and len(columns) + grid.header_rows > 2
    )


def _is_sentence(text: str) -> bool:
    return word_count(text) > 2 and ends_sentence(text)


def _is_contents(rows: list[list[str]]) -> bool:
    if any(_LEADER.search(cell) for row in rows for cell in row) and (
        len(rows[0]) <= 3 or not is_header(rows[0])
    ):
        return True
    numbers = [int(row[-1]) for row in rows if row[-1].isdecimal() and len(row[-1]) < 5]
    in_sections = all(_SECTION.fullmatch(row[0]) for row in rows if row[0])
    return len(rows[0]) <= 3 and in_sections and len(numbers) == len(rows) and numbers == sorted(numbers)


def _is_justified(grid: Grid) -> bool:
    """Whether its gaps are only the stretched spaces of a narrow column of prose."""
    lines = [line for _, part in grid.parts for line in part]
    even = 0
    for line in lines:
        gaps = [
            after.left - one.right for one, after in zip(line.fragments, line.fragments[1:], strict=False)
        ]
        even += (
            bool(gaps)
            and max(gaps) - min(gaps) < 0.1 * line.size
            and " " not in "".join(one.text for one in line.fragments)
        )
    return (
        even > len(lines) / 2
        and is_prose([f"{line.text} {line.text}" for line in lines])
        and len({len(line.fragments) for line in lines}) > 1
    )
