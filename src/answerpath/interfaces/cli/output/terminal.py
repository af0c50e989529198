"""All that commands print passes through here, so that no control code in data reaches a terminal."""

import io
import json
import math
import os
import re
import sys
import threading
import time
from collections.abc import Iterable, Sequence
from typing import Any, Self

from answerpath.core.answer import Usage
from answerpath.language.phrases import plural

# C0 and C1 controls but the line feed, line separators, direction overrides, and halves of surrogate pairs.
_UNSAFE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_BREAKS = re.compile(r"[\t\n\r]+")

_QUIET_SECONDS = 1.0  # shorter work shows no progress
_LOG_SECONDS = 10.0  # between lines, where standard error is a file or a pipe
_WIDEST_COLUMN = 72  # a longer cell overhangs its column instead of stretching it
_OVERHANG = "\ud800" * _WIDEST_COLUMN  # holds such a cell's place: `clean` leaves no surrogate in data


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


def result(as_json: bool, data: object, *lines: str) -> None:
    """Print a short result, in one form or the other."""
    print(json_line(data) if as_json else "\n".join(map(clean, lines)))


def note(text: str) -> None:
    """Tell the user something that is not a result."""
    print(_escaped(text), file=sys.stderr)


def warn(text: str) -> None:
    note(f"warning: {text}")


def warn_about(source: str, warnings: Iterable[str]) -> None:
    for warning in warnings:
        warn(clean(warning if source in warning else f"{source}: {warning}"))


def say_waiting() -> None:
    note("waiting for another write to this workspace to finish")


def spent(calls: int, cost: float | None, *more: str) -> str:
    return ", ".join([plural(calls, "call"), *more, "cost unknown" if cost is None else f"${cost:.4f}"])


def used(usage: Usage) -> str:
    return spent(usage.model_calls, usage.cost_usd, plural(usage.input_tokens + usage.output_tokens, "token"))


def table(rows: Iterable[Sequence[object]], header: Sequence[str] = (), indent: str = "") -> str:
    """Rows of one length in aligned columns. Whole numbers stand to the right, and None is blank."""
    from prettytable import PrettyTable  # it loads in half the time of tabulate or rich

    given = [*([header] if header else []), *rows]  # the library's own headings would have to differ
    cells = [["" if c is None else f"{c:,}" if type(c) is int else clean(c) for c in row] for row in given]
    grid = PrettyTable(header=False, border=False, padding_width=0, right_padding_width=2)
    grid.add_rows([[_OVERHANG if len(cell) > _WIDEST_COLUMN else cell for cell in row] for row in cells])
    for name, column in zip(grid.field_names, zip(*given, strict=True), strict=True):
        grid.align[name] = "r" if int in map(type, column) else "l"
    long = (cell for row in cells for cell in row if len(cell) > _WIDEST_COLUMN)
    text = re.sub(_OVERHANG, lambda _: next(long), grid.get_string())
    return "\n".join((indent + line).rstrip() for line in text.split("\n"))


def say_table(rows: Iterable[Sequence[object]], header: Sequence[str] = (), *, bold: bool = False) -> None:
    """Print a table after a blank line. `bold` is for its first row."""
    say()
    for number, line in enumerate(table(rows, header).split("\n")):
        say(line, bold=bold and not number)


class ProgressBar:
    """Shows how long work is going, on standard error: a bar on a terminal, else a line now and then."""

    def __init__(self, label: str, *, hidden: bool = False) -> None:
        self.label, self._live = label, sys.stderr.isatty()
        self._due = (
            math.inf if hidden else time.monotonic() + (_QUIET_SECONDS if self._live else _LOG_SECONDS)
        )
        self._bar: Any = None

    def __call__(self, done: int, total: int | None = None) -> None:
        if time.monotonic() < self._due:
            return
        label = clean(self.label)
        if not self._live:  # tqdm would fill a log with carriage returns
            self._due = time.monotonic() + _LOG_SECONDS
            return note(f"{label}: {done:,}" + (f" of {total:,}" if total else ""))
        if self._bar is None:
            from tqdm import tqdm

            tqdm.set_lock(threading.RLock())  # its own lock may start a process to watch over it
            self._bar = tqdm(desc=label, total=total, initial=done, unit="", miniters=1, leave=False)
        self._bar.desc, self._bar.total = label, total
        self._bar.update(done - self._bar.n)

    def stage(self, label: str, done: int, total: int | None) -> None:
        """For work of several stages, each with its own count."""
        self.label = label
        self(done, total)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
