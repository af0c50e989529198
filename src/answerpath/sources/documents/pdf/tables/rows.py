"""Groups the lines of a table that has no boxes into rows: a wrapped cell takes several lines."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from statistics import median

from answerpath.sources.documents.pdf.geometry import Box, around
from answerpath.sources.documents.pdf.lines import Fragment, Line, line_of
from answerpath.sources.documents.pdf.prose import flows, is_open
from answerpath.sources.documents.pdf.tables.grid import Cell, cell_text, is_figure
from answerpath.sources.documents.pdf.tables.placing import covered, find_columns

UNCLEAR = "it is unclear where its rows begin and end"
_WITHIN_CELL = 0.3  # ems of white between the lines of a cell, where no two rows show what parts rows
_CLOSER = 0.12  # ems by which the lines of one cell are closer than those of two rows


def rows_of(lines: list[Line], rules: Sequence[Box]) -> tuple[list[list[Cell]], str]:
    """The rows, and the doubt about them if there is any."""
    columns = find_columns([[_cell([one]) for one in line.fragments] for line in lines], headed=False)
    places = {one: covered(one, columns)[0] for line in lines for one in line.fragments}
    groups = _by_rules(lines, rules, places)
    doubt = ""
    if groups is None:
        groups, doubt = _by_spacing(_by_painting(lines), places)
    rows = []
    for group in groups:
        stacks = _stacks(group, places) if len(group) > 1 else [[one] for one in group[0].fragments]
        rows.append([_cell(stack) for stack in stacks])
    return rows, UNCLEAR if any(_has_stacked_figures(group, places) for group in groups[1:]) else doubt


def as_read(lines: list[Line]) -> list[Line]:
    """The lines of what is no table. Text that wraps beside other text is read to its end first."""
    read: list[Line] = []
    for group in _by_painting(lines):
        fragments = sorted((one for line in group for one in line.fragments), key=lambda one: one.order)
        if len(group) == 1 or not any(
            a.shares(b) > 0 and flows(a.text, b.text) for a, b in pairwise(fragments)
        ):
            read += group
            continue
        runs = [[fragments[0]]]
        for before, fragment in pairwise(fragments):
            if fragment.left < before.right or abs(fragment.baseline - before.baseline) > fragment.size / 3:
                runs.append([])
            runs[-1].append(fragment)
        read += map(line_of, runs)
    return read


def _cell(fragments: list[Fragment]) -> Cell:
    return Cell(*around(fragments), cell_text(fragments), all(one.bold for one in fragments))


def _stacks(lines: Sequence[Line], places: dict[Fragment, int]) -> list[list[Fragment]]:
    stacks: dict[int, list[Fragment]] = {}
    for line in lines:
        for fragment in line.fragments:
            stacks.setdefault(places[fragment], []).append(fragment)
    return [stacks[column] for column in sorted(stacks)]


def _has_stacked_figures(lines: Sequence[Line], places: dict[Fragment, int]) -> bool:
    return len(lines) > 1 and any(
        len(stack) > 1 and all(is_figure(one.text) for one in stack) for stack in _stacks(lines, places)
    )


def _by_rules(
    lines: list[Line], rules: Sequence[Box], places: dict[Fragment, int]
) -> list[list[Line]] | None:
    """If a rule or the edge of a shade parts every two rows."""
    groups = [[lines[0]]]
    for above, line in pairwise(lines):
        if any(above.y < rule.y < line.y for rule in rules):
            groups.append([])
        groups[-1].append(line)
    return groups if len(groups) > 3 and not any(_holds_rows(group, places) for group in groups) else None


def _holds_rows(lines: list[Line], places: dict[Fragment, int]) -> bool:
    """Whether lines that no rule parts are several rows all the same."""
    first, *others = stacks = _stacks(lines, places)
    if len(first) < 2 or not others:
        return _has_stacked_figures(lines, places)
    has_figure = any(is_figure(one.text) for stack in others if len(stack) > 1 for one in stack)
    reads_on = any(_reads_on(a.text, b.text) for stack in stacks for a, b in pairwise(stack))
    return has_figure or (
        all(len(stack) > 1 for stack in others) and not reads_on and len(_by_painting(lines)) > 1
    )


def _by_painting(lines: list[Line]) -> list[list[Line]]:
    """Cells are painted one by one, so a row ends only where all above is painted before all below."""
    orders = [[one.order for one in line.fragments] for line in lines]
    later = list(accumulate(map(min, reversed(orders)), min))[::-1]
    earlier = list(accumulate(map(max, orders), max))
    ends = [earlier[at - 1] < later[at] for at in range(1, len(lines))]
    if not any(ends[1:]) and len(lines) > 3:  # unless it is painted column by column
        ends = [True] * len(ends)
    groups = [[lines[0]]]
    for (above, line), ended in zip(pairwise(lines), ends, strict=True):
        if ended and line.top > above.bottom - 0.2 * line.size:
            groups.append([])
        groups[-1].append(line)
    return groups


def _by_spacing(groups: list[list[Line]], places: dict[Fragment, int]) -> tuple[list[list[Line]], str]:
    """Joins to the row above each line that only carries on some of its cells."""
    whites = [(below[0].top - above[-1].bottom) / below[0].size for above, below in pairwise(groups)]
    counts = [len(_stacks(group, places)) for group in groups]
    usual = max(median(counts), 2)
    between_rows = [white for white, count in zip(whites, counts[1:], strict=True) if count >= usual]
    pitch = min(
        between_rows[len(between_rows) > 2 :], default=_WITHIN_CELL
    )  # the header may be set off further
    cell_by_cell = any(len(group) > 1 for group in groups)
    rows, doubt = [groups[0]], ""
    for group, white in zip(groups[1:], whites, strict=True):
        above = {places[stack[0]]: stack[-1].text for stack in _stacks(rows[-1], places)}
        own = {places[stack[0]]: stack[0].text for stack in _stacks(group, places)}
        is_part = own.keys() < above.keys() and white < pitch + _CLOSER
        if is_part and not any(is_figure(above[column]) or is_figure(text) for column, text in own.items()):
            reads_on = [_reads_on(above[column], text) for column, text in own.items()]
            if own.keys() == {max(above)}:
                carries_on = True
            elif cell_by_cell:  # so any other cell's lines are with their row already
                carries_on = False
            else:
                carries_on = white < pitch - _CLOSER or (reads_on[0] if 0 in own else any(reads_on))
                if (
                    not carries_on
                    and len(own) == 1
                    and not group[0].bold
                    and (0 not in own or " " in above[0])
                ):
                    doubt = UNCLEAR
            if carries_on:
                rows[-1] += group
                continue
        rows.append(group)
    return rows, doubt


def _reads_on(above: str, text: str) -> bool:
    return (
        text[0] == "(" or is_open(above) or (text[0].islower() and (" " in above or not above[0].islower()))
    )
