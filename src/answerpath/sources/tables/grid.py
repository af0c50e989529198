"""Rows and columns of text: what delimited files, sheets, JSON records and data frames all become."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time
from decimal import Decimal
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.core.terms import LARGEST_EXPONENT, number_key
from answerpath.runtime.progress import report
from answerpath.sources.batches import text_bytes
from answerpath.sources.reading import Reading, shown
from answerpath.sources.vocabulary import relation_for

SAMPLE_ROWS = 1000
LIST_MARK = "\x1f"  # between the items of a cell that came as a list
_TITLE_ROWS = 30
_NOT_ASCII = 128
_INVISIBLE = "\u200b\u200e\u200f\u2060\ufeff"


@dataclass(frozen=True, slots=True)
class Chunk:
    """Some rows. An empty cell is an empty string, never null."""

    columns: list[pa.Array]
    lines: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.columns[0])

    def line(self, row: int) -> int | None:
        return None if self.lines is None else int(self.lines[row])

    def where(self, keep: np.ndarray) -> "Chunk":
        if keep.all():
            return self
        mask = pa.array(keep)
        return Chunk([c.filter(mask) for c in self.columns], None if self.lines is None else self.lines[keep])


@dataclass(slots=True)
class Grid:
    """A table of text, read once.

    If `named` is None, it is not yet known whether the first row is a header, and `chunks` begins with it.
    """

    name: str
    header: list[str]
    chunks: Iterator[Chunk]
    named: bool | None = True
    locator: str | None = None
    decimal: str | None = None  # the decimal mark, where the format fixes it
    inner: bool = False  # its rows are objects from inside the records of the grid before it
    # By relation, the properties of each item of its column, in order. A reader takes out those it uses.
    on_edges: dict[str, dict[str, pa.Array]] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)  # by relation, from a row under the header
    sheet: str = ""
    title: str = ""  # the line above its header
    summed: frozenset[int] = frozenset()  # lines in which a sheet's formula sums its own column
    banners: frozenset[int] = frozenset()  # lines that are one cell, merged across the table
    # For the first two columns, the spaces before each cell, if there are any. `whole` counts them.
    indents: dict[int, np.ndarray] = field(default_factory=dict)
    sample: list[list[str]] = field(init=False)

    def __post_init__(self) -> None:
        head: list[Chunk] = []
        self.sample = []
        while len(self.sample) < SAMPLE_ROWS and (chunk := next(self.chunks, None)) is not None:
            head.append(chunk)
            cells = (tidy(column[: SAMPLE_ROWS - len(self.sample)]).to_pylist() for column in chunk.columns)
            self.sample.extend(map(list, zip(*cells, strict=True)))
        self.chunks = chain(head, self.chunks)

    @property
    def place(self) -> str:
        """What a warning about it starts with."""
        return f"{self.locator}: " if self.locator else ""

    def take_header(self) -> None:
        """Make the first row the header."""
        first = next(self.chunks)
        self.header = [cell or unnamed(at) for at, cell in enumerate(self.sample.pop(0))]
        self.chunks = chain([first.where(np.arange(len(first)) > 0)], self.chunks)
        self.named = True

    def resample(self, rows: Chunk) -> None:
        """Take the sample from these rows, which are trimmed already."""
        self.sample = list(map(list, zip(*(c[:SAMPLE_ROWS].to_pylist() for c in rows.columns), strict=True)))

    def cells(self, column: int) -> list[str]:
        """The cells of a column in the sample, but for empty ones."""
        return [row[column] for row in self.sample if row[column]]

    def find(self, wanted: str, option: str, reading: Reading) -> int:
        """The column that an option names, or gives the number of."""
        relations = [relation_for(name) for name in self.header]
        if relation_for(wanted) in relations:
            return relations.index(relation_for(wanted))
        if wanted.isdecimal() and 1 <= int(wanted) <= len(relations):
            return int(wanted) - 1
        message = f"{option} names {shown(wanted)}, but the columns are: {', '.join(self.header[:30])}"
        raise reading.error(message, locator=self.locator)

    def chosen(self, wanted: str | None, option: str, reading: Reading, guesses: Sequence[int]) -> int | None:
        """The column that an option names; none if it is empty; the first guess if it is not given."""
        if wanted is None:
            return guesses[0] if guesses else None
        return self.find(wanted, option, reading) if wanted else None

    def whole(self) -> Chunk:
        """All the rows, trimmed."""
        parts = [[pa.array([], pa.string())] for _ in self.header]
        lines, count = [], 0
        for chunk in self.chunks:
            report(f"reading the rows of {self.name}", count := count + len(chunk))
            for some, column in zip(parts, chunk.columns, strict=True):
                some.append(column)
            lines += [] if chunk.lines is None else [chunk.lines]
        # Each column's parts are let go once it is whole.
        columns = []
        for at in range(len(self.header)):
            columns.append(tidy(written := pa.concat_arrays(parts.pop(0))))
            if at < 2 and columns[at] is not written:
                spaces = pc.subtract(
                    pc.utf8_length(written), pc.utf8_length(pc.utf8_ltrim_whitespace(written))
                )
                self.indents[at] = spaces.to_numpy() * filled(columns[at])
        return Chunk(columns, np.concatenate(lines) if lines else None)


def unnamed(column: int) -> str:
    return f"column_{column + 1}"


def tidy(cells: pa.Array) -> pa.Array:
    """Cells with no space around them, and accents composed, so that equal names are equal strings."""
    if not len(cells):
        return cells
    content, starts = text_bytes(cells)
    if starts[0] == starts[-1]:
        return cells
    if content[starts[0] : starts[-1]].max() < _NOT_ASCII:
        ends = (content.take(at, mode="clip").min() for at in (starts[:-1], starts[1:] - 1))
        return cells if min(ends) > ord(" ") else pc.ascii_trim_whitespace(cells)
    cells = pc.utf8_trim_whitespace(pc.utf8_trim(pc.utf8_trim_whitespace(cells), _INVISIBLE))
    if (content == 0xC2).any():  # how a no-break space starts
        cells = pc.replace_substring(cells, "\u00a0", " ")
    if not ((content >= 0xCC) & (content != 0xE2)).any():  # Latin letters and punctuation come composed
        return cells
    foreign = pc.invert(pc.string_is_ascii(cells))
    composed = [unicodedata.normalize("NFC", cell) for cell in cells.filter(foreign).to_pylist()]
    return pc.replace_with_mask(cells, foreign, pa.array(composed, pa.string()))


def filled(cells: pa.Array) -> np.ndarray:
    starts = text_bytes(cells)[1] if len(cells) else np.zeros(1)
    return np.asarray(starts[1:] > starts[:-1])


def chunk_of(rows: Sequence[Sequence[str]], lines: Iterable[int] | None = None) -> Chunk:
    columns = [pa.array(column, pa.string()) for column in zip(*rows, strict=True)]
    return Chunk(columns, None if lines is None else np.fromiter(lines, np.int64))


def cell_text(value: object) -> str:
    """A value from a typed format as a cell."""
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return "true" if value else "false"
        case int():
            return str(value)
        case float() | Decimal():
            number = Decimal(str(value))
            if not number.is_finite():
                return ""
            return number_key(number) if abs(number.adjusted()) < LARGEST_EXPONENT else str(number)
        case datetime():
            return value.isoformat(timespec="seconds")
        case bytes():
            text = value.decode(errors="replace")
            return value.hex() if "\0" in text or "\ufffd" in text else text
        case date() | time():
            return value.isoformat()
        case list() | tuple():
            return LIST_MARK.join(filter(None, map(cell_text, value)))
        case set() | frozenset():
            return LIST_MARK.join(sorted(map(cell_text, value)))
        case dict():
            return ", ".join(f"{key}: {cell_text(item)}" for key, item in value.items())
        case np.generic() | np.ndarray():
            return cell_text(value.tolist())
    return str(value)


def extent(row: Sequence[str]) -> int:
    """The number of cells up to the last one that is not empty."""
    return next((at + 1 for at in reversed(range(len(row))) if row[at].strip()), 0)


def title_rows(rows: Sequence[Sequence[str]]) -> int:
    """How many of these rows, none of them blank, stand above the table: titles, notes and comments."""
    counts = [sum(bool(cell.strip()) for cell in row) for row in rows]
    wide = [count for count in counts if count > 1]
    if not wide or len(wide) * 4 < len(rows) - _TITLE_ROWS:
        return 0
    usual = max(Counter(wide).items(), key=lambda item: (item[1], item[0]))[0]
    for at, row in enumerate(rows[:_TITLE_ROWS]):
        cells = [cell.strip() for cell in row if cell.strip()]
        if len(cells) >= usual and not re.match(r"#\s+\S+\s|//", cells[0]):
            return at
        if len(cells) < 2 or cells[0].startswith(("#", "//")) or cells[0].endswith(":"):
            continue
        # A short row is a title only if a header follows it; else it is a header with gaps, or a bad row.
        below = next((r for r, count in zip(rows[at:], counts[at:], strict=True) if count >= usual), row)
        if extent(row) >= usual and len(cells) == usual - 1:
            return at
        if any(re.fullmatch(r"[-\d.,/ ]+", cell) and cell.strip() for cell in below) or _recurs(below, rows):
            return at
    return 0


def _recurs(row: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
    """Whether one of a row's cells stands again in the same column, as a header's do not."""
    others = [other for other in rows if other != row]
    return any(a == b and a.strip() for other in others for a, b in zip(row, other, strict=False))
