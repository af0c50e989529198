"""A table as a document's reader hands it over, to be read as facts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from answerpath.core.records import Document

LABEL = r"(?i:table|tab\.|tabelle|tableau|tabla|exhibit)\s?[A-Z]?[\dIVX]+(?:[.-]\d+)*[a-z]?\b"
"""How a caption begins."""


@dataclass(frozen=True, slots=True)
class Table:
    """The cells as they are seen, headers and totals included. The document's text holds them too.

    A merged cell's text stands in each row and column that it covers, and a blank cell is empty. Raised
    text is written as `scripts.raised` gives it. A table that runs over several pages is one table; its
    header may stand again on each of them.
    """

    rows: Sequence[Sequence[str]]
    caption: str = ""  # its own title, such as "Table 2: Prices"
    heading: str = ""  # the nearest heading above it
    pages: Sequence[int] = ()  # for each row, its page counted from 1; empty if the format has no pages
    header_rows: int | None = None  # how many rows the file marks as the header, if it marks any
    # Pairs of row and column, counted from 0: the places that a merged cell covers, beyond its first.
    merged: frozenset[tuple[int, int]] = frozenset()
    doubt: str = ""  # why its cells cannot be trusted, such as "its columns overlap"; it then stays text
    lines: Sequence[int] = ()  # for each row, its line in the file, if the file is text as it is read


class Content(NamedTuple):
    """What a reader finds in a file."""

    document: Document
    tables: Sequence[Table] = ()
