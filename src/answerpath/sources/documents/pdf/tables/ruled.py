"""Tables whose cells are boxed by rules. pdfplumber finds the cells, from the rules that PDFium has read."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from answerpath.sources.documents.pdf.fragments import fragments_of
from answerpath.sources.documents.pdf.geometry import Bands, Box, around
from answerpath.sources.documents.pdf.lines import Fragment, lines_of
from answerpath.sources.documents.pdf.page.annotations import Field
from answerpath.sources.documents.pdf.page.drawing import Drawing
from answerpath.sources.documents.pdf.page.styles import Style
from answerpath.sources.documents.pdf.page.words import TextLayer, Word
from answerpath.sources.documents.pdf.prose import flows
from answerpath.sources.documents.pdf.tables.grid import (
    Grid,
    Placed,
    cell_text,
    holds_prose,
    is_figure,
    is_header,
    placed,
)

Edge = dict[str, Any]

_SNAP = 3.0  # points within which rules are one rule, or meet
_MOST_CROSSINGS = 5000  # the library's time grows with their square; a finer grid is read by its alignment
_FILLED = 0.25  # of the cells; a chart's grid has fewer
_FIELD_SIZE = 8.0


def find_ruled(
    words: list[Word], fields: list[Field], drawing: Drawing, layer: TextLayer, page: int
) -> tuple[list[Placed], set[Box]]:
    """The tables, and the words and fields that are in them."""
    found: list[Placed] = []
    taken: set[Box] = set()
    if not drawing.vertical or not drawing.horizontal:
        return found, taken
    for cells in sorted(_cell_groups(drawing), key=lambda cells: Box(*around(cells)).width):
        box = Box(*around(cells))
        if any(box.holds(other) for other in found):  # a frame around a table
            continue
        inside = [word for word in words if box.holds(word) and word.style.angle % 90 == 0]
        values = [field for field in fields if box.holds(field)]
        if _has_header_above(box, cells, words, layer):
            continue
        if table := _table(box, cells, inside, values, layer, page):
            found.append(table)
            taken.update(inside, values)
    return found, taken


def _cell_groups(drawing: Drawing) -> Iterator[list[Box]]:
    from pdfplumber import table

    edges = [_edge(rule, "h") for rule in drawing.horizontal] + [
        _edge(rule, "v") for rule in drawing.vertical
    ]
    edges = table.merge_edges(edges, _SNAP, _SNAP, _SNAP, _SNAP)
    for group in _touching([Box(e["x0"], e["top"], e["x1"], e["bottom"]) for e in edges]):
        across, down = [rule for rule in group if rule.width], [rule for rule in group if not rule.width]
        if not across or not down or len(group) < 3 or len(across) * len(down) > _MOST_CROSSINGS:
            continue
        # Many tables have no outer border, so each is given one.
        left, top, right, bottom = around(group)
        across += [Box(left, y, right, y) for y in (top, bottom)]
        down += [Box(x, top, x, bottom) for x in (left, right)]
        edges = [_edge(rule, "h") for rule in across] + [_edge(rule, "v") for rule in down]
        crossings = table.edges_to_intersections(table.merge_edges(edges, *[_SNAP] * 4), _SNAP, _SNAP)
        if len(cells := table.intersections_to_cells(crossings)) > 3:
            yield [Box(*cell) for cell in cells]


def _edge(rule: Box, orientation: str) -> Edge:
    sides = {"x0": rule.left, "x1": rule.right, "top": rule.top, "bottom": rule.bottom, "doctop": rule.top}
    return sides | {"width": rule.width, "height": rule.height, "orientation": orientation}


def _touching(rules: list[Box]) -> Iterator[list[Box]]:
    """Groups of rules that cross or meet."""
    down = Bands((rule for rule in rules if not rule.width), _SNAP)
    met: dict[Box, list[Box]] = {rule: [] for rule in rules}
    for rule in rules:
        for other in down.near(rule.y) if rule.width else ():
            if rule.shares(other) >= -_SNAP and other.top - _SNAP <= rule.y <= other.bottom + _SNAP:
                met[rule].append(other)
                met[other].append(rule)
    while met:
        rule, waiting = met.popitem()
        group = [rule]
        while waiting:
            if (rule := waiting.pop()) in met:
                group.append(rule)
                waiting += met.pop(rule)
        yield group


def _has_header_above(box: Box, cells: list[Box], words: list[Word], layer: TextLayer) -> bool:
    """Whether its header stands outside the rules, so that it is better read by its alignment."""
    first = [cell for cell in cells if cell.top == box.top]
    near = [word for word in words if -1.5 * word.style.size < word.y - box.top < first[0].height]
    inside = [word for word in near if box.holds(word)]
    above = fragments_of([word for word in near if word.y < box.top and word.shares(box) > 0], layer)
    if len(above) < 2 or any(":" in one.text for one in above) or all(word.style.bold for word in inside):
        return False
    fits = all(any(cell.shares(one) > 0.9 * one.width for cell in first) for one in above)
    return fits and (len(above) == len(first) or not is_header([word.text for word in inside]))


def _table(
    box: Box, cells: list[Box], words: list[Word], fields: list[Field], layer: TextLayer, page: int
) -> Placed | None:
    xs, ys = sorted({cell.left for cell in cells}), sorted({cell.top for cell in cells})
    owners = {
        (row, column): cell
        for cell in cells
        for row in range(bisect_right(ys, cell.top) - 1, bisect_right(ys, cell.bottom - 1))
        for column in range(bisect_right(xs, cell.left) - 1, bisect_right(xs, cell.right - 1))
    }
    held: dict[Box | None, list[Word]] = {}
    for word in (*words, *(_as_word(field) for field in fields if field.value)):
        # A word that runs on past its cell belongs where it starts.
        x = min(word.x, word.left + word.style.size)
        owner = owners.get((bisect_right(ys, word.y) - 1, bisect_right(xs, x) - 1))
        held.setdefault(owner, []).append(word)
    is_form = any(len({bool(word.source) for word in some}) > 1 for some in held.values())
    if None in held or is_form or len(held) < max(3, _FILLED * len(cells)):
        return None
    content = {cell: fragments_of(some, layer) for cell, some in held.items() if cell}
    texts = {cell: cell_text(fragments) for cell, fragments in content.items()}
    # Double rules and spacers make rows and columns in which no text starts.
    rows, columns = sorted({ys.index(cell.top) for cell in texts}), _columns(owners, texts, len(xs), len(ys))
    layout = [[owners.get((row, column)) for column in columns] for row in rows]
    if min(len(rows), len(columns)) < 2 or holds_prose(list(texts.values())) or _lacks_rules(layout, content):
        return None
    fragments = [fragment for some in content.values() for fragment in some]
    edges = [*xs, box.right]
    grid = Grid(
        [[texts.get(cell, "") if cell else "" for cell in row] for row in layout],
        [Box(edges[column], box.top, edges[column + 1], box.bottom) for column in columns],
        page,
        [(page, lines_of(fragments))],
        box.bottom,
        drawn=True,
    )
    for row, line in enumerate(layout):
        for column, cell in enumerate(line):
            if cell in texts and (
                (column and line[column - 1] is cell) or (row and layout[row - 1][column] is cell)
            ):
                grid.merged.add((row, column))
    bold = [all(one.bold for cell in row if cell for one in content.get(cell, ())) for row in layout]
    if False in bold[1:4] and bold[0] and is_header(grid.rows[0]):
        grid.header_rows = bold.index(False)
    return placed(grid, box, fragments)


def _columns(owners: dict[tuple[int, int], Box], texts: dict[Box, str], width: int, height: int) -> list[int]:
    """Those that have text, and differ from the one before."""
    kept: list[int] = []
    before: list[Box | None] = []
    for column in range(width):
        cells = [cell if (cell := owners.get((row, column))) in texts else None for row in range(height)]
        if any(cells) and cells != before:
            kept.append(column)
            before = cells
    return kept


def _as_word(field: Field) -> Word:
    return Word(
        field.left, field.top, field.right, field.bottom, field.value, Style(_FIELD_SIZE, field.y), 1e9
    )


def _lacks_rules(layout: Sequence[Sequence[Box | None]], content: dict[Box, list[Fragment]]) -> bool:
    """Whether a box holds several rows or several columns, as where only the header is ruled off."""
    for row in layout:
        stacks = [lines_of(content[cell]) for cell in dict.fromkeys(row) if cell in content and cell]
        tall = [[line.text for line in stack] for stack in stacks if len(stack) > 1]
        figures = any(sum(map(is_figure, stack)) > max(1, len(stack) / 2) for stack in tall)
        lists = [stack for stack in tall if len(stack) > 2 and not any(map(flows, stack, stack[1:]))]
        if (
            len(stacks) > 1
            and len(stacks[0]) > 1
            and ((figures and len(tall) > 1) or (len(layout) <= 3 and len(lists) > 1))
        ):
            return True
    wide = {cell for row in layout for cell, beside in pairwise(row) if cell and cell is beside}
    parted = [cell for cell in wide if any("\t" in line.text for line in lines_of(content.get(cell, ())))]
    several = [cell for cell in wide if any(line.fragments[1:] for line in lines_of(content.get(cell, ())))]
    if len(several) > 1 or any(cell in layout[0] for cell in parted):
        return True
    for column in zip(*layout, strict=True):
        lines = [
            line for cell in dict.fromkeys(column) if cell in content for line in lines_of(content[cell])
        ]
        if sum("\t" in line.text or len(line.fragments) > 1 for line in lines) > max(1, 0.6 * len(lines)):
            return True
    return False
