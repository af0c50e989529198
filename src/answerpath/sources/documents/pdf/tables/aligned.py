"""Tables that only the alignment of their cells shows, with a few rules at most."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from answerpath.sources.documents.pdf.geometry import Box, around
from answerpath.sources.documents.pdf.lines import Line, line_of
from answerpath.sources.documents.pdf.prose import MARKER
from answerpath.sources.documents.pdf.tables.grid import Grid, Placed, is_figure, is_header
from answerpath.sources.documents.pdf.tables.placing import tabulate
from answerpath.sources.documents.pdf.tables.rows import rows_of

_WIDEST = 3.0  # ems of white between two rows
_TALLEST = 3  # lines that may stand above the first with several cells
_RECENT = 6  # lines with several cells that a new line is compared with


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
            first = _start(lines, at, end, done, rules)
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


def _start(lines: list[Line], at: int, end: int, done: int, rules: Sequence[Box]) -> int:
    """Takes in the lines above that are the top of a tall cell, or a heading over several columns."""
    row, first = lines[at], at
    order, margin = min(one.order for one in row.fragments), row.fragments[0].right
    has_groups = len({one.text for one in row.fragments}) < len(row.fragments)
    while first > done and at - first < _TALLEST:
        line = lines[first - 1]
        white = (lines[first].top - line.bottom) / line.size
        painted_within = order < line.fragments[0].order < lines[end - 1].fragments[-1].order
        is_tall = painted_within or (white < -0.2 and line.right < row.right)
        is_ruled = any(line.y < rule.y < row.y and margin < rule.left < line.x < rule.right for rule in rules)
        is_over = first == at and line.left > margin and (has_groups or is_ruled)
        if white > 1.2 or not (is_tall or is_over):
            break
        first -= 1
    return first
