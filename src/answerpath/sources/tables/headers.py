"""Where a table's header is, and its headings whole: `2024` over `Actual` over `Revenue` is one heading."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from answerpath.language.dates import read_date
from answerpath.sources.tables.grid import title_rows
from answerpath.sources.tables.values import is_value, may_be_value

Spans = dict[int, list[tuple[int, int]]]  # by line, the first and last column of each merged cell
_DEEPEST = 4
_SAMPLE = 200
_BODY = 10  # rows under a header that show what its columns hold


class Row(NamedTuple):
    """A row that is not blank. `at` counts the rows that are seen, so a step of two is a gap."""

    at: int
    line: int
    cells: Sequence[str]

    def texts(self, columns: Sequence[int]) -> list[str]:
        return [self.cells[column].strip() for column in columns]


class Header(NamedTuple):
    """`titles` rows stand above it. If it has several rows, `joined` holds its headings."""

    titles: int
    depth: int = 1
    joined: Sequence[str] = ()


def is_heading(text: str) -> bool:
    """Words, or a period such as a year. No other value heads a column."""
    return not may_be_value(text) or bool(re.fullmatch(r"(?:19|20)\d\d", text) or read_date(text))


def find_header(rows: Sequence[Row], columns: Sequence[int], spans: Spans, *, top: bool = False) -> Header:
    """With `top`, the header is known to start in the first row."""
    titles = 0 if top else title_rows([row.texts(columns) for row in rows[:_SAMPLE]])
    for start in range(max(titles - _DEEPEST + 1, 0), titles + 1):
        for depth in range(_DEEPEST, max(titles - start, 1), -1):
            levels, body = rows[start : start + depth], rows[start + depth : start + depth + _BODY]
            if (
                body
                and levels[-1].at - levels[0].at < depth
                and (joined := _join(levels, body, columns, spans))
            ):
                return Header(start, depth, joined)
    return Header(titles)


def _join(levels: Sequence[Row], body: Sequence[Row], columns: Sequence[int], spans: Spans) -> list[str]:
    written = [row.texts(columns) for row in levels]
    leaves, width = written[-1], len(columns)
    if not all(is_heading(text) for texts in written for text in texts if text):
        return []
    groups: list[range] = []
    spread: list[list[str]] = []
    for level, row in enumerate(levels[:-1]):
        above = [tuple(texts[at] for texts in spread) for at in range(width)]
        below = [any(texts[at] for texts in written[level + 1 :]) for at in range(width)]
        texts = _spread(row, columns, spans.get(row.line, ()), above, below)
        groups = _runs([(*upper, text) if text else None for upper, text in zip(above, texts, strict=True)])
        if not groups or (len(set(texts) - {""}) == 1 and (texts[0] or row.line not in spans)):
            return []  # nothing spans columns here, or a title spans them all
        spread.append(texts)
    if not any(len({leaves[at] for at in group} - {""}) > 1 for group in groups):
        return []
    joined = [" ".join(dict.fromkeys(filter(None, parts))) for parts in zip(*spread, leaves, strict=True)]
    inside = [at for group in groups for at in group]
    # A row of data would have something of its own outside the groups, too.
    own = [
        at
        for at in range(width)
        if at not in inside and spread[-1][at] and leaves[at] not in ("", spread[-1][at])
    ]
    data = list(zip(*(row.texts(columns) for row in body), strict=True))
    figures = sum(
        any(data[at]) and all(map(may_be_value, data[at])) and any(map(is_value, data[at])) for at in inside
    )
    named = [name for name in joined if name]
    if len(set(named)) < len(named) or any(leaves[at] in data[at] for at in inside if leaves[at]):
        return []
    if all(row.line in spans for row in levels[:-1]):
        return joined if not own or figures > 1 else []
    # With no merged cells to show it, the shape of the rows must.
    stub = bool(written[0][0] and not leaves[0] and all(data[0])) and not own
    gaps = any(not written[-2][at] for at in inside)
    repeats = len({leaves[at] for at in inside}) < len(inside) and len(groups) > 1
    beside = not written[0][0] and len(groups) > 1
    return joined if (stub and (gaps or figures > 1)) or (figures > 1 and (repeats or beside)) else []


def _spread(
    row: Row,
    columns: Sequence[int],
    merged: Sequence[tuple[int, int]],
    above: Sequence[tuple[str, ...]],
    below: Sequence[bool],
) -> list[str]:
    """A row's headings over all the columns that they stand for: those merged, or else the blanks after."""
    if merged:
        firsts = {column: left for left, right in merged for column in range(left, right + 1)}
        return row.texts([firsts.get(column, column) for column in columns])
    texts = row.texts(columns)
    for at in range(1, len(texts)):
        if not texts[at] and below[at] and below[at - 1] and above[at] == above[at - 1]:
            texts[at] = texts[at - 1]
    return texts


def _runs(keys: Sequence[object]) -> list[range]:
    """The runs of two or more equal keys, but for those of None."""
    starts = [at for at, key in enumerate(keys) if not at or key != keys[at - 1]]
    runs = map(range, starts, [*starts[1:], len(keys)])
    return [run for run in runs if len(run) > 1 and keys[run.start] is not None]
