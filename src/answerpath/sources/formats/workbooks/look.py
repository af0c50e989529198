"""What a sheet holds beside its values. Rows and columns count from 0."""

import re
from dataclasses import dataclass, field

import numpy as np

from answerpath.sources import limits

Place = tuple[int, int]
_SUM = re.compile(r"(?:SUM\(|SUBTOTAL\(\d+[,;]) ?\[?\.?\$?([A-Z]{1,3})\$?\d+:\.?\$?([A-Z]{1,3})\$?\d+\]?\)")


@dataclass(slots=True)
class Look:
    codes: list[str] = field(default_factory=lambda: ["General"])  # number formats; the first is the default
    # For each cell that has a value: its row, its column, and its format's place in `codes`.
    cells: np.ndarray = field(default_factory=lambda: np.zeros((0, 3), np.int64))
    indents: dict[int, int] = field(default_factory=dict)  # of text, by its format's place in `codes`
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merged: list[tuple[Place, Place]] = field(default_factory=list)  # where the parser of values has none
    texts: dict[Place, str] = field(default_factory=dict)  # what the parser of values loses: #DIV/0!
    summed: set[int] = field(default_factory=set)  # rows in which a formula sums its own column
    unsaved_formulas: bool = False
    from_1904: bool = False


def column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**at for at, letter in enumerate(reversed(letters))) - 1


def sums_own_column(formula: str, column: int) -> bool:
    found = _SUM.fullmatch(formula.removeprefix("of:").lstrip("=+"))
    return bool(found and column_number(found[1]) == column_number(found[2]) == column)


class TooWide(Exception):
    """A sheet's cells span more than the limit."""


def check_span(height: int, width: int) -> None:
    """The parser of values fills the whole rectangle that a sheet's cells span, so that is measured first."""
    if height * width > limits.SHEET_CELLS:
        raise TooWide
