"""Delimited text, with true line numbers.

A block of regular rows goes to Arrow's parser, which can neither number lines nor recover from a stray quote.
Any other block goes to the csv module a row at a time, so that such a quote never swallows the rows after it.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from answerpath.sources import limits
from answerpath.sources.decoding import line_blocks
from answerpath.sources.reading import Reading
from answerpath.sources.tables.grid import Chunk, Grid, chunk_of, extent, title_rows, unnamed

DELIMITERS = "\t|;,"  # on a tie, the one that is least likely to be part of a name
_SNIFF_ROWS = 200
_SNIFF_BYTES = 1 << 18
_DECLARED = re.compile(rb'"?sep=([ -~\t])"?[,;]*\n', re.IGNORECASE)  # Excel's first line

Block = tuple[int, bytes]


def _rows(
    line: int, text: str, delimiter: str, width: int | None = None, more: Iterable[Block] = ()
) -> Iterator[tuple[int, list[str]]]:
    """The rows of `text` with their lines. A quoted cell that runs past its end draws on `more`."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    lines, at = text.split("\n")[:-1], 0

    def onward(stop: int) -> Iterator[str]:
        while True:
            if stop == len(lines):
                if (block := next(iter(more), None)) is None:
                    return
                lines.extend(block[1].decode().split("\n")[:-1])
            yield lines[stop] + "\n"
            stop += 1

    while at < len(lines):
        cells, used = _quoted(onward(at), delimiter) if '"' in lines[at] else (lines[at].split(delimiter), 1)
        if not cells or not _plausible(cells, lines[at : at + used], delimiter, width):
            cells, used = _one_line(lines[at], delimiter, width), 1
        yield line + at, cells
        at += used


def _quoted(lines: Iterable[str], delimiter: str) -> tuple[list[str], int]:
    """The first row and the lines that it takes. It has no cells if its quotes are not standard."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ", strict=True)
    try:
        return next(reader), reader.line_num
    except csv.Error:
        return [], 1


def _plausible(cells: list[str], lines: list[str], delimiter: str, width: int | None) -> bool:
    """Whether quotes that were taken to enclose cells really do."""
    if len(lines) == 1:
        return width in (None, len(cells))
    widths = [line.count(delimiter) + 1 for line in lines]
    if delimiter in "\t|" and len(set(widths)) == 1 and widths[0] != 1:
        return width not in (None, widths[0])
    return width in (None, len(cells)) or widths[0] != width


def _one_line(line: str, delimiter: str, width: int | None) -> list[str]:
    """The first reading that fits: backslash escapes, standard quotes, then a cut at every delimiter."""
    tight = line if delimiter == " " else re.sub(rf'" +(?={re.escape(delimiter)}|$)', '"', line)
    escaped = (
        re.sub(r'\\(["\\])', lambda found: found[1].replace('"', '""'), tight) if '\\"' in line else tight
    )
    readings = [cells for text in (escaped, tight) if (cells := _quoted([text], delimiter)[0])]
    if not readings or delimiter in "\t|":
        readings.append([(_quoted([c.strip()], delimiter)[0] or [c])[0] for c in line.split(delimiter)])
    return next((cells for cells in readings if len(cells) == width), readings[0])


def _sample(text: str, line: int, delimiter: str) -> list[tuple[int, list[str]]]:
    return list(islice(((at, row) for at, row in _rows(line, text, delimiter) if extent(row)), _SNIFF_ROWS))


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
    """The one grid of a delimited file, or none if it is empty."""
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
    titles = 0 if options.header_row else title_rows([row for _, row in sample])
    if titles:
        reading.account["titles"] = titles
    top, header = sample[titles]
    usual = Counter(extent(row) for _, row in sample[titles:]).most_common(1)[0][0]
    # The first row sets the width, unless it is the odd one out; then it is reported like any bad row.
    width = usual if len(header) < usual and len(sample) - titles > 2 else len(header)
    if width > limits.COLUMNS:
        raise reading.error(f"has more than the limit of {limits.COLUMNS:,} columns; check --delimiter", top)
    if width != len(header) and not options.skip_bad_rows:
        problem = f"the first row has {len(header)} cells, but most have {width}"
        raise reading.error(f"{problem}. Correct it, or say where the table starts with --header-row", top)
    rest = chain([_from_line(top, line, first)], blocks)
    chunks = _chunks(rest, delimiter, width, min(width, extent(header)), reading)
    yield Grid(reading.stem, [unnamed(at) for at in range(width)], chunks, named=None)


def _from_line(wanted: int, line: int, block: bytes) -> Block:
    if wanted <= line:
        return line, block
    parts = block.split(b"\n", min(wanted - line, len(block)))
    return wanted, parts[-1]


def _chunks(
    blocks: Iterator[Block], delimiter: str, width: int, needed: int, reading: Reading
) -> Iterator[Chunk]:
    for line, block in blocks:
        if (chunk := _parse_regular(line, block, delimiter, width)) is not None:
            yield chunk
            continue
        rows, lines = [], []
        for at, row in _rows(line, block.decode(), delimiter, width, blocks):
            if len(row) != width:
                used = extent(row)
                if not used or (row[0].startswith(("#", "```")) and used == 1):
                    continue
                if used > width or len(row) < needed:
                    hint = f" (a cell that holds {delimiter!r} needs quotes)" if used > width else ""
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
    if b'"' in block:
        mark = f"\\x{ord(delimiter):02x}"
        cell = rf'(?:"(?:[^"\n]|"")*"| *(?:[^" \n{mark}][^\n{mark}]*)?)'
        whole = pa.array([block], pa.large_binary())
        if not pc.match_substring_regex(whole, rf"\A(?:{cell}[\n{mark}])*\z")[0].as_py():
            return None
    names = [str(at) for at in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(block),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block) + 1),
            arrow_csv.ParseOptions(delimiter=delimiter),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    ends = np.frombuffer(block, np.uint8) == ord("\n")
    if np.count_nonzero(ends) == len(table):
        lines = np.arange(line, line + len(table))
    else:
        lines = line + np.flatnonzero(np.diff(np.flatnonzero(ends), prepend=-1) > 1)
    if len(lines) != len(table) or not len(table):
        return None
    return Chunk([c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table.columns], lines)
