"""Rows of the tables that passages hold."""

import re
from typing import NamedTuple

from answerpath.documents.analysis import Analysed
from answerpath.store.passages.split import is_row

_LINK = re.compile(r"\[([^\[\]]+)\]\([^()]*\)")


class Cell(NamedTuple):
    start: int  # in its row
    text: str


def cells(row: str) -> list[Cell]:
    """A row's cells, with no emphasis or link around their text."""
    found, start = [], 0
    for piece in row.split("|"):
        text = piece.strip(" \t*`")
        text = link[1] if (link := _LINK.fullmatch(text)) else text
        found.append(Cell(start + piece.index(text), text))
        start += len(piece) + 1
    return found[row.startswith("|") : len(found) - row.endswith("|")]


def is_rule(row: str) -> bool:
    """Whether a row only underlines the header."""
    return "-" in row and not row.strip("|-: \t")


def header_of(passage: Analysed, number: int) -> list[str]:
    """The column names over the row that is this sentence; none if it is the header itself."""
    text, sentences, top = passage.text, passage.sentences, number
    while top and is_row(passage.sentence(top - 1)):
        if text.count("\n", sentences[top - 1][1], sentences[top][0]) > 1:
            break
        top -= 1
    if top == 0 and passage.passage.header:
        return [cell.text for cell in cells(passage.passage.header)]
    return [cell.text for cell in cells(passage.sentence(top))] if top < number else []
