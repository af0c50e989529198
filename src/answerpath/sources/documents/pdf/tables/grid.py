"""A table on a page, or what may turn out to be one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from answerpath.sources.documents.pdf.geometry import Box
from answerpath.sources.documents.pdf.lines import Fragment, Line, lines_of
from answerpath.sources.documents.pdf.prose import unwrapped

_FIGURE = re.compile(
    r"[-+−–(<>~≈]? ?(?:[$€£¥₹]|[A-Z]{3} )? ?[-−(]?\.?\d[\d.,:/' \u00a0\u202f-]*\)? ?"
    r"(?:%|[$€£¥₹]|[a-zA-Zµ°]{1,3})?[⁰¹²³⁴⁵⁶⁷⁸⁹*†]*"
)
_YEAR = re.compile(r"(?:19|20)\d\d(?:[/-]\d\d(?:\d\d)?)?")
_LONGEST_CELL = 200  # mean characters; more is prose that is set in boxes


@dataclass(slots=True, eq=False)
class Cell(Box):
    """Text that is known to be in one cell, whose column is still to be found."""

    text: str
    bold: bool
    rows: int = 1  # how many it spans


@dataclass(slots=True, eq=False)
class Grid:
    rows: list[list[str]]
    columns: list[Box]
    page: int
    parts: list[tuple[int, list[Line]]]  # the same words as lines, for each page
    bottom: float  # of its last row
    drawn: bool = False  # rules or tags show that it is a table, and not alignment alone
    header_rows: int = 0  # that are marked by tags, by bold type or by a rule
    merged: set[tuple[int, int]] = field(default_factory=set)
    doubt: str = ""
    cells: list[list[Cell]] = field(default_factory=list)  # from which to place it under other columns
    pages: list[int] = field(default_factory=list)  # for each row

    def __post_init__(self) -> None:
        self.pages = [self.page] * len(self.rows)

    @property
    def has_header(self) -> bool:
        first = self.rows[0]
        return bool(self.header_rows) or (
            all(first[1:]) and not first[0].endswith(":") and is_header(first) and len(first) > 1
        )


@dataclass(slots=True, eq=False)
class Placed(Fragment):
    """Stands for a table among the fragments of its page."""

    grid: Grid


def placed(grid: Grid, box: Box, fragments: Sequence[Fragment]) -> Placed:
    text = " ".join(cell for row in grid.rows[:5] for cell in row)
    size, order = fragments[0].size, min(one.order for one in fragments)
    return Placed(box.left, box.top, box.right, box.bottom, text, box.top + size, size, False, order, grid)


def is_figure(text: str) -> bool:
    return _FIGURE.fullmatch(text) is not None


def is_header(texts: Sequence[str]) -> bool:
    """Whether a row has no figures, but for years that head several columns."""
    figures = [text for text in texts if is_figure(text)]
    return not figures or (len(figures) > 1 and all(map(_YEAR.fullmatch, figures)))


def holds_prose(texts: Sequence[str]) -> bool:
    filled = [text for text in texts if text]
    return sum(map(len, filled)) > _LONGEST_CELL * len(filled)


def cell_text(fragments: Sequence[Fragment]) -> str:
    """Figures that stand one above another are kept apart, lest they read as one with its digits grouped."""
    if len(fragments) == 1:
        return fragments[0].text
    lines = [line.text.replace("\t", "; ") for line in lines_of(fragments)]
    if len(lines) > 1 and all(map(is_figure, lines)) and not lines[0].endswith(("-", "/")):
        return "; ".join(lines)
    return unwrapped(lines)
