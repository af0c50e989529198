"""All that commands print passes through here, so that no control code in data reaches a terminal."""

import io
import json
import os
import re
import sys
import time
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Self

# C0 and C1 controls but the line feed, line separators, direction overrides, and halves of surrogate pairs.
_UNSAFE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_BREAKS = re.compile(r"[\t\n\r]+")

_QUIET_SECONDS = 1.0  # shorter work shows no progress
_TERMINAL_SECONDS = 0.1  # between redraws
_LOG_SECONDS = 10.0  # between lines, where standard error is a file or a pipe
_BAR_WIDTH = 24
_WIDEST_COLUMN = 72  # a longer cell overhangs its column instead of stretching it


def prepare_streams() -> None:
    """Write UTF-8 to files and pipes whatever the locale, and never fail on a name that a terminal lacks."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def _escaped(text: str) -> str:
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def clean(text: object) -> str:
    """Data as one line, with control codes spelt out."""
    return _escaped(_BREAKS.sub(" ", str(text)))


def say(text: str = "", *, bold: bool = False) -> None:
    """Print a result."""
    text = _escaped(text)
    if bold and sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb":
        text = f"\x1b[1m{text}\x1b[0m"
    print(text)


def json_line(data: object) -> str:
    ascii_only = (sys.stdout.encoding or "").lower().replace("-", "") != "utf8"
    return _escaped(json.dumps(data, ensure_ascii=ascii_only, allow_nan=False))


def emit(data: object) -> None:
    """Print a result as one line of JSON."""
    print(json_line(data))


def note(text: str) -> None:
    """Tell the user something that is not a result."""
    print(_escaped(text), file=sys.stderr)


def warn(text: str) -> None:
    note(f"warning: {text}")


def plural(count: int, noun: str, many: str = "") -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def table(rows: Iterable[Sequence[object]], header: Sequence[str] = (), indent: str = "") -> str:
    """Rows in aligned columns. Whole numbers stand to the right, and None is blank."""
    body = [list(row) for row in rows]
    columns = max(map(len, [header, *body]))
    numeric = [any(i < len(row) and type(row[i]) is int for row in body) for i in range(columns)]
    cells = [
        ["" if cell is None else f"{cell:,}" if type(cell) is int else clean(cell) for cell in row]
        for row in ([header] if header else []) + body
    ]
    widths = [
        min(_WIDEST_COLUMN, max(_width(row[i]) for row in cells if i < len(row))) for i in range(columns)
    ]
    lines = []
    for row in cells:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=False)]
        padded = (gaps[i] + cell if numeric[i] else cell + gaps[i] for i, cell in enumerate(row))
        lines.append((indent + "  ".join(padded)).rstrip())
    return "\n".join(lines)


class Progress:
    """Shows how long work is going, on standard error: a bar on a terminal, else a line now and then."""

    def __init__(self, label: str, *, hidden: bool = False) -> None:
        self.label = label
        self._live = sys.stderr.isatty()
        self._due = (
            float("inf") if hidden else time.monotonic() + (_QUIET_SECONDS if self._live else _LOG_SECONDS)
        )
        self._drawn = 0

    def __call__(self, done: int, total: int | None = None) -> None:
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + (_TERMINAL_SECONDS if self._live else _LOG_SECONDS)
        count = f"{done:,} of {total:,}" if total else f"{done:,}"
        if not self._live:
            note(f"{clean(self.label)}: {count}")
            return
        bar = f"[{'#' * min(_BAR_WIDTH, _BAR_WIDTH * done // total):<{_BAR_WIDTH}}] " if total else ""
        self._draw(f"{clean(self.label)} {bar}{count}")

    def _draw(self, line: str) -> None:
        print(f"\r{line:<{self._drawn}}\r", end="", file=sys.stderr, flush=True)
        self._drawn = len(line)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._drawn:
            self._draw("")
