"""Tells a table from what also lines up: a list, a form, a table of contents, or justified prose."""

import re
from itertools import pairwise

from answerpath.sources.documents.pdf.lines import Line
from answerpath.sources.documents.pdf.prose import MARKER, ends_sentence, flows, is_prose, word_count
from answerpath.sources.documents.pdf.tables.grid import Grid, holds_prose, is_figure, is_header

_HEADING_WORDS = 8
_MOST = 0.6
_SECTION = re.compile(r"(?:[A-Z]|\d{1,2})(?:\.\d{1,2})*\.?(?: .*)?")
_LEADER = re.compile(r"(?:\. ?){5}")


def is_table(grid: Grid) -> bool:
    if grid.drawn:
        return True
    rows = grid.rows
    body = [row for row in rows[grid.header_rows or 1 :] if sum(map(bool, row)) > 1]
    columns = [[cell for cell in column if cell] for column in zip(*rows, strict=True)]
    if not body or not all(columns) or _is_contents(rows) or _is_form(rows) or _is_prose(grid, columns):
        return False
    values = columns[1:] if len(columns) == 2 else columns  # the numbers of a list are no figures
    figures = sum(sum(map(is_figure, column[1:])) > _MOST * len(column[1:]) for column in values)
    if not grid.has_header or not all(map(_could_head, rows[0])):
        return len(columns) > 2 and figures > 0 and len(body) > 1 and not MARKER.fullmatch(rows[0][0])
    if figures:
        return len(body) > 1 or figures > 1
    if grid.header_rows:
        return len(body) > 1
    return (
        len(columns) > 2 and len(body) > 2 and not grid.doubt and all(cell[:1].isupper() for cell in rows[0])
    )


def _could_head(text: str) -> bool:
    return word_count(text) <= (2 if ends_sentence(text) else _HEADING_WORDS)


def _is_form(rows: list[list[str]]) -> bool:
    is_labelled = [any(cell.endswith(":") or ": " in cell for cell in row) for row in rows]
    return is_labelled[0] and sum(is_labelled) >= _MOST * len(rows)


def _is_contents(rows: list[list[str]]) -> bool:
    if any(_LEADER.search(cell) for row in rows for cell in row) and not is_header(rows[0]):
        return True
    numbers = [int(row[-1]) for row in rows if row[-1].isdecimal() and len(row[-1]) < 5]
    in_sections = all(_SECTION.fullmatch(row[0]) for row in rows if row[0])
    return len(rows[0]) <= 3 and in_sections and len(numbers) == len(rows) and numbers == sorted(numbers)


def _is_prose(grid: Grid, columns: list[list[str]]) -> bool:
    if holds_prose([cell for column in columns for cell in column]) or all(map(is_prose, columns)):
        return True
    # In a narrow column, the spaces of justified lines may be stretched until they line up.
    lines = [line for _, part in grid.parts for line in part]
    flowing = sum(flows(line.text, following.text) for line, following in pairwise(lines))
    return sum(map(_is_evenly_spaced, lines)) > len(lines) / 2 and flowing > (len(lines) - 1) / 2


def _is_evenly_spaced(line: Line) -> bool:
    if any(" " in one.text or is_figure(one.text) for one in line.fragments):
        return False
    gaps = [after.left - one.right for one, after in pairwise(line.fragments)]
    return bool(gaps) and max(gaps) - min(gaps) < 0.1 * line.size
