"""Delimited text, with true line numbers.

A block of regular rows goes to Arrow's parser. Any other block is split here, where a quote that does not
enclose a whole cell is just a character, so that it can never swallow the rows after it.

The csv module cannot stand in. Strict, it refuses a space after a closing quote, and any row in which a stray
quote stands beside a quoted cell. Lenient, it drops the quotes of `"Big" Joe` and lets an open one run on.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, islice, pairwise, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from answerpath.sources import limits
from answerpath.sources.decoding import line_blocks
from answerpath.sources.reading import Reading
from answerpath.sources.tables.grid import Chunk, Grid, chunk_of, extent, title_rows, unnamed
from answerpath.sources.tables.headers import Header, Row, find_header
from answerpath.sources.tables.layout import Page, grids_on, name_apart, tables_on

DELIMITERS = "\t|;,"  # on a tie, the one that is least likely to be part of a name
_SNIFF_ROWS = 200
_SNIFF_BYTES = 1 << 18
_PAGE_BYTES = 1 << 20  # in a larger file, several tables are not looked for
_UNCLOSED = 'a cell opens a quote (") that is never closed, as in a file that was cut short'
_DECLARED = re.compile(rb'"?sep=([ -~\t])"?[,;]*\n', re.IGNORECASE)  # Excel's first line

Block = tuple[int, bytes]


class _Splitter:
    """Splits text into rows."""

    def __init__(self, delimiter: str, width: int | None = None) -> None:
        self.delimiter, self.width = delimiter, width
        mark, space = re.escape(delimiter), "" if delimiter == " " else " *"
        self._cell = re.compile(rf'{space}"((?:[^"]++|"")*+)"{space}(?=[{mark}\n])|[^{mark}\n]*+')
        self._escaped = re.compile(rf'{space}"((?:[^"\\\n]++|\\.)*+)"{space}(?=[{mark}\n])|[^{mark}\n]*+')
        self.unclosed: set[int] = set()  # the lines on which a cell opens a quote that nothing closes
        self._open = re.compile(rf'{space}"(?:[^"]++|"")*+\Z')

    def rows(self, line: int, text: str, more: Iterator[Block]) -> Iterator[tuple[int, list[str]]]:
        """The rows of `text` with their lines. A quoted cell that runs past its end draws on `more`."""
        at = 0
        while at < len(text):
            end = text.index("\n", at)
            if text.find('"', at, end) < 0:
                yield line, text[at:end].split(self.delimiter)
                line, at = line + 1, end + 1
                continue
            cells, stop, unclosed = self._split(self._cell, text, at)
            if unclosed and len(text) - at < limits.LINE_BYTES and (block := next(more, None)):
                text, at = text[at:] + block[1].decode(), 0
                continue
            if not self._plausible(cells, text[at:stop]):
                cells, stop = self._one_line(text[at : end + 1]), end
            elif stop == end and '\\"' in text[at:end] and any(c.lstrip().startswith('"') for c in cells):
                cells = self._one_line(text[at : end + 1])
            if any(_opens_quote(cell, text[at:stop]) for cell in cells):
                self.unclosed.add(line)
            yield line, cells
            line, at = line + text.count("\n", at, stop) + 1, stop + 1

    def _split(self, pattern: re.Pattern[str], text: str, at: int) -> tuple[list[str], int, bool]:
        cells, unclosed = [], False
        while found := pattern.match(text, at):
            if found[1] is None:
                cells.append(found[0])
                unclosed = unclosed or ('"' in found[0] and self._open.match(text, at) is not None)
            elif pattern is self._cell:
                cells.append(found[1].replace('""', '"'))
            else:
                cells.append(re.sub(r'\\(["\\])', r"\1", found[1]))
            at = found.end() + 1
            if text[at - 1] == "\n":
                break
        return cells, at - 1, unclosed

    def _plausible(self, cells: list[str], text: str) -> bool:
        """Whether quotes that were taken to enclose cells really do."""
        lines = text.split("\n")
        widths = {line.count(self.delimiter) + 1 for line in lines}
        if len(lines) > 1 and self.delimiter in "\t|" and len(widths) == 1 and widths != {1}:
            return self.width is not None and widths != {self.width}
        if self.width is None or len(cells) == self.width:
            return True
        return len(lines) > 1 and lines[0].count(self.delimiter) + 1 != self.width

    def _one_line(self, line: str) -> list[str]:
        """The first reading that fits: backslash escapes, standard quotes, then no quoting at all."""
        patterns = (self._escaped, self._cell) if '\\"' in line else (self._cell,)
        readings = [self._split(pattern, line, 0)[0] for pattern in patterns]
        if self.delimiter in "\t|":
            readings.append(line[:-1].split(self.delimiter))
        return next((cells for cells in readings if len(cells) == self.width), readings[0])


def _opens_quote(cell: str, row: str) -> bool:
    """Whether the cell starts with a quote that has no partner, and that the row did not write as `""`."""
    cell = cell.lstrip()
    if not cell.startswith('"') or not cell.count('"') % 2:
        return False
    return all(f'"{escaped}"' not in row for escaped in (cell.replace('"', '""'), cell.replace('"', '\\"')))


def _sample(text: str, line: int, delimiter: str) -> list[tuple[int, list[str]]]:
    rows = _Splitter(delimiter).rows(line, text, iter(()))
    return list(islice(((at, row) for at, row in rows if extent(row)), _SNIFF_ROWS))


def sniff(text: str, preferred: str = "") -> tuple[str, int, float]:
    """The likeliest delimiter, the usual number of cells, and the share of rows that have that many."""
    best = (0.0, ",", 1, 1.0)
    for delimiter in DELIMITERS:
        rows = [row for _, row in _sample(text, 1, delimiter)] if delimiter in text else []
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            continue
        width, count = max(widths.items(), key=lambda item: (item[1], item[0]))
        torn = sum(any(cell.count('"') % 2 for cell in row) for row in rows)
        score = (count - torn / 2) / len(rows) + 0.02 * (width > 2) + 0.01 * (delimiter == preferred != ",")
        if score > best[0] and (widths.total() * 2 >= len(rows) or len(rows[-1]) > 1):
            best = (score, delimiter, width, count / len(rows))
    return best[1:]


def read_delimited(content: Iterable[bytes], reading: Reading, preferred: str = "") -> Iterator[Grid]:
    """The grid of a delimited file, or one for each table if it was saved from a sheet that has several."""
    options = reading.options
    blocks = line_blocks(content, reading)
    line, first = next(blocks, (1, b""))
    delimiter = options.delimiter
    if declared := _DECLARED.match(first):
        delimiter, line, first = delimiter or declared[1].decode(), 2, first[declared.end() :]
    if options.header_row:
        line, first = _from_line(options.header_row, line, first)
    head = first[: first.find(b"\n", max(_SNIFF_BYTES, first.find(b"\n") + 1)) + 1 or None].decode()
    delimiter = reading.account["delimiter"] = delimiter or sniff(head, preferred)[0]
    sample = _sample(head, line, delimiter)
    if not sample:
        return
    if len(first) < _PAGE_BYTES and options.header_row is None and _has_gaps(first, sample, delimiter):
        page = _page(line, first, delimiter) if (second := next(blocks, None)) is None else None
        blocks = chain([second] if second else [], blocks)
        if page and len(tables_on(page)) > 1:
            grids = grids_on(page, reading.stem, "", reading)
            name_apart(grids)
            yield from grids
            return
    found = _header(sample, options.header_row)
    if found.titles:
        reading.account["titles"] = found.titles
    titles = found.titles + found.depth - 1
    top, header = sample[titles]
    header = list(found.joined) or header
    usual = Counter(extent(row) for _, row in sample[titles:]).most_common(1)[0][0]
    # The first row sets the width, unless it is the odd one out; then it is reported like any bad row.
    width = usual if len(header) < usual and len(sample) - titles > 2 else len(header)
    if width > limits.COLUMNS:
        raise reading.error(f"has more than the limit of {limits.COLUMNS:,} columns; check --delimiter", top)
    if width != len(header) and not options.skip_bad_rows:
        problem = f"the first row has {len(header)} cells, but most have {width}"
        problem = _UNCLOSED if any(_opens_quote(cell, "") for cell in header) else problem
        raise reading.error(f"{problem}. Correct it, or say where the table starts with --header-row", top)
    rest = chain([_from_line(top, line, first)], blocks)
    chunks = _chunks(rest, _Splitter(delimiter, width), width, min(width, extent(header)), reading)
    grid = Grid(reading.stem, [unnamed(at) for at in range(width)], chunks, named=None)
    if found.joined and grid.sample:
        grid.sample[0] = [*found.joined, *[""] * width][:width]
        grid.take_header()
    yield grid


def _rows(rows: Sequence[tuple[int, list[str]]], gaps: Sequence[int]) -> Page:
    """`gaps` has the number of blank lines before each row."""
    width = max(len(cells) for _, cells in rows)
    seen = accumulate(gap + 1 for gap in gaps)
    padded = (cells + [""] * (width - len(cells)) for _, cells in rows)
    return Page(list(map(Row, seen, (line for line, _ in rows), padded)), range(width))


def _header(sample: list[tuple[int, list[str]]], header_row: int | None) -> Header:
    if header_row == 0:
        return Header(title_rows([row for _, row in sample]))
    page = _rows(sample, _gaps(sample))
    return find_header(page.rows, page.columns, {}, top=bool(header_row))


def _gaps(rows: Sequence[tuple[int, list[str]]]) -> list[int]:
    """The blank lines before each row. A row takes several lines if its cells do."""
    steps = ((later - line - 1, cells) for (line, cells), (later, _) in pairwise(rows))
    return [0, *(step and step - sum(cell.count("\n") for cell in cells) for step, cells in steps)]


def _has_gaps(block: bytes, sample: list[tuple[int, list[str]]], delimiter: str) -> bool:
    """Whether blank rows or a blank column lie between its cells, as between the tables of a sheet."""
    mark = delimiter.encode()
    if re.search(rb"\n[" + re.escape(mark) + rb"]*\n", block.rstrip(mark + b"\n")):
        return True
    used = [at for at, cells in enumerate(zip_longest(*(row for _, row in sample))) if any(cells)]
    return used[-1] - used[0] >= len(used)


def _page(line: int, block: bytes, delimiter: str) -> Page | None:
    """The whole file, unless it has a bad quote, or is too ragged to have been a sheet."""
    splitter = _Splitter(delimiter)
    rows = [(at, row) for at, row in splitter.rows(line, block.decode(), iter(())) if extent(row)]
    gaps = _gaps(rows)
    steps = zip(pairwise(len(row) for _, row in rows), gaps[1:], strict=True)
    ragged = any(1 < one != other > 1 and not gap for (one, other), gap in steps)
    too_large = max(len(row) for _, row in rows) * len(rows) > 4 * _PAGE_BYTES
    return None if splitter.unclosed or ragged or too_large else _rows(rows, gaps)


def _from_line(wanted: int, line: int, block: bytes) -> Block:
    if wanted <= line:
        return line, block
    parts = block.split(b"\n", min(wanted - line, len(block)))
    return wanted, parts[-1]


def _chunks(
    blocks: Iterator[Block], splitter: _Splitter, width: int, needed: int, reading: Reading
) -> Iterator[Chunk]:
    for line, block in blocks:
        if (chunk := _parse_regular(line, block, splitter.delimiter, width)) is not None:
            yield chunk
            continue
        rows, lines = [], []
        for at, row in splitter.rows(line, block.decode(), blocks):
            if at in splitter.unclosed and not (row[0].startswith("#") and len(row) != width):
                if splitter.delimiter not in "\t|":
                    reading.bad_row(_UNCLOSED, at)
                    continue
                if len(splitter.unclosed) == 1:  # such files are often written with no quoting at all
                    reading.warn(f"in line {at}, a quote that is never closed was kept as part of its cell")
            if len(row) != width:
                used = extent(row)
                if not used or (row[0].startswith(("#", "```")) and used == 1):
                    continue
                if used > width or len(row) < needed:
                    hint = f" (a cell that holds {splitter.delimiter!r} needs quotes)" if used > width else ""
                    reading.bad_row(f"expected {width} cells but found {len(row)}{hint}", at)
                    continue
                row = (row + [""] * width)[:width]
            rows.append(row)
            lines.append(at)
        if rows:
            yield chunk_of(rows, lines)


def _parse_regular(line: int, block: bytes, delimiter: str, width: int) -> Chunk | None:
    """The block's rows if each line is blank or one well-formed row."""
    if b"\r" in block:
        return None
    content = np.frombuffer(block, np.uint8)
    ends = np.flatnonzero(content == ord("\n"))
    if b'"' in block and not _quotes_are_plain(content, ends, delimiter):
        mark = f"\\x{ord(delimiter):02x}"
        cell = rf'(?:"(?:[^"\n]|"")*"| *(?:[^" \n{mark}][^\n{mark}]*)?)'
        whole = pa.array([block], pa.large_binary())
        if not pc.match_substring_regex(whole, rf"\A(?:{cell}[\n{mark}])*\z")[0].as_py():
            return None
    names = [str(at) for at in range(width)]
    try:
        table = csv.read_csv(
            pa.BufferReader(block),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block) + 1),
            csv.ParseOptions(delimiter=delimiter),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    if len(ends) == len(table):
        lines = np.arange(line, line + len(table))
    else:
        lines = line + np.flatnonzero(np.diff(ends, prepend=-1) > 1)
    if len(lines) != len(table) or not len(table):
        return None
    return Chunk([c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table.columns], lines)


def _quotes_are_plain(content: np.ndarray, ends: np.ndarray, delimiter: str) -> bool:
    """A quick test: every quote opens a cell, closes it on the same line, or is doubled inside it."""
    quotes = np.flatnonzero(content == ord('"'))
    if not delimiter.isascii() or (quotes.searchsorted(ends) & 1).any():
        return False
    beside = np.concatenate([content[quotes[::2] - 1], content[quotes[1::2] + 1]])
    return bool(((beside == ord(delimiter)) | (beside == ord("\n")) | (beside == ord('"'))).all())
