"""Cuts a page into regions that are each read from the top down, and puts those in reading order.

A gutter is a strip of white that runs down between fragments. Tables have gutters too, so one counts only if
there is prose on both sides, or if one whole side is painted before the other and is no list of figures.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise

from answerpath.sources.documents.pdf.geometry import around
from answerpath.sources.documents.pdf.lines import Fragment, Line, is_right_to_left, lines_of
from answerpath.sources.documents.pdf.prose import is_prose
from answerpath.sources.documents.pdf.tables.grid import Placed, is_figure

_NARROWEST = 4  # ems, of a column
_BREAK = 2.5  # ems of white across the page that end its columns
_MOST_GUTTERS = 12  # that are tried in a region
_DEEPEST = 8
_TALL = 7  # lines, which the cells of one row of a table seldom have


def regions_of(fragments: list[Fragment], depth: int = 0) -> list[list[Line]]:
    lines = lines_of(fragments)
    sections = _sections(lines) if depth < _DEEPEST else []
    regions: list[list[Line]] = []
    done = 0
    for first, end, x in sections:
        regions.append(lines[done:first])
        sides = _sides(lines[first:end], x)
        for side in sides[::-1] if is_right_to_left("".join(one.text for one in sides[0][:5])) else sides:
            regions += regions_of(side, depth + 1)
        done = end
    return [region for region in (*regions, lines[done:]) if region]


def _sections(lines: list[Line]) -> list[tuple[int, int, float]]:
    """The stretches of lines that are set in columns, each with a place in its gutter. The tallest wins."""
    margin = min((line.left for line in lines), default=0)
    edges = Counter(
        round(fragment.left)
        for line in lines
        for fragment in line.fragments
        if fragment.left > margin + _NARROWEST * fragment.size
    )
    candidates = [
        (first, end, edge - 1.0)
        for edge, _ in edges.most_common(_MOST_GUTTERS)
        for first, end in _stretches(lines, edge - 1.0)
    ]
    taken: list[tuple[int, int, float]] = []
    for first, end, x in sorted(candidates, key=lambda found: (found[0] - found[1], found[2])):
        if all(end <= other[0] or other[1] <= first for other in taken) and _is_gutter(lines[first:end], x):
            taken.append((first, end, x))
    return sorted(taken)


def _stretches(lines: list[Line], x: float) -> Iterator[tuple[int, int]]:
    """Runs of lines that leave white at `x`, cut where one set of columns ends and another begins."""

    def is_clear(index: int) -> bool:
        return all(one.left >= x or one.right < x for one in lines[index].fragments)

    for clear, group in groupby(range(len(lines)), key=is_clear):
        run = list(group)
        if (
            not clear
            or not any(lines[at].left < x for at in run)
            or not any(lines[at].right > x for at in run)
        ):
            continue
        orders = [[one.order for one in lines[at].fragments] for at in run]
        later = list(accumulate(map(min, reversed(orders)), min))[::-1]
        earlier = list(accumulate(map(max, orders), max))
        # Where all above is painted before all below, nothing runs on down a column past that place.
        cuts = [0, *(at for at in range(1, len(run)) if earlier[at - 1] < later[at]), len(run)]
        pieces = [(run[0] + start, run[0] + end) for start, end in pairwise(cuts)]
        if sum(end - start for start, end in pieces if end - start > 1) > len(run) / 2 or len(run) == 1:
            yield from (_with_ends(lines, *piece, run[0], run[-1] + 1, x) for piece in pieces)
        else:  # painted line by line across the page, so only the white between them tells
            yield from _between_breaks(lines, run[0], run[-1] + 1, x)


def _with_ends(lines: list[Line], first: int, end: int, top: int, bottom: int, x: float) -> tuple[int, int]:
    """With the lines of one column that stand just above or below the other column."""
    while first > top and lines[first - 1].right < x and _is_near(lines[first - 1], lines[first]):
        first -= 1
    while end < bottom and lines[end].left > x and _is_near(lines[end - 1], lines[end]):
        end += 1
    return first, end


def _is_near(above: Line, below: Line) -> bool:
    return below.top - above.bottom < min(above.size, below.size)


def _between_breaks(lines: list[Line], first: int, end: int, x: float) -> Iterator[tuple[int, int]]:
    for at in range(first + 1, end + 1):
        if at < end:
            above, line = lines[at - 1], lines[at]
            is_heading = line.size > 1.15 * above.size and line.right < x
            if not is_heading and line.top - above.bottom < _BREAK * above.size:
                continue
        yield first, at
        first = at


def _sides(lines: Sequence[Line], x: float) -> tuple[list[Fragment], list[Fragment]]:
    fragments = [fragment for line in lines for fragment in line.fragments]
    return [one for one in fragments if one.left < x], [one for one in fragments if one.left >= x]


def _is_gutter(lines: list[Line], x: float) -> bool:
    left, right = _sides(lines, x)
    if not left or not right:
        return False
    (_, top, _, bottom), (_, other_top, _, other_bottom) = around(left), around(right)
    if min(bottom, other_bottom) <= max(top, other_top):
        return False
    apart = _last(left) < _first(right) or _last(right) < _first(left)
    has_table = any(isinstance(one, Placed) for one in (*left, *right))
    if has_table or min(len(left), len(right)) < 2:
        return has_table and (
            apart or min(len(left), len(right)) < 3 or _has_prose(left) or _has_prose(right)
        )
    if all(is_prose(column) for side in (left, right) for column in _columns(side)):
        return True
    if not apart or len(lines) < 3:
        return False
    shared = [line for line in lines if line.left < x < line.right]
    if len(lines) >= _TALL and (_has_prose(left) or _has_prose(right)):
        # The one line of a row's first cell is no column beside the many of its second.
        return min(len(lines_of(left)), len(lines_of(right))) > 2
    figures = any(
        sum(map(is_figure, column)) > len(column) / 2 for side in (left, right) for column in _columns(side)
    )
    in_step = len(shared) >= 0.8 * min(len(lines_of(left)), len(lines_of(right)))
    # Two addresses side by side are read one by one. A table that is painted column by column has figures.
    return min(len(lines_of(left)), len(lines_of(right))) > 2 and not (figures and in_step)


def _first(fragments: list[Fragment]) -> float:
    return min(one.order for one in fragments)


def _last(fragments: list[Fragment]) -> float:
    return max(one.order for one in fragments)


def _has_prose(side: list[Fragment]) -> bool:
    return any(map(is_prose, _columns(side)))


def _columns(fragments: list[Fragment]) -> list[list[str]]:
    """The lines of each group of fragments that white parts from the others, from top to bottom."""
    groups: list[list[Fragment]] = []
    reach = -1e9
    for fragment in sorted(fragments, key=lambda one: one.left):
        if fragment.left > reach:
            groups.append([])
        groups[-1].append(fragment)
        reach = max(reach, fragment.right)
    return [[line.text for line in lines_of(group)] for group in groups]
