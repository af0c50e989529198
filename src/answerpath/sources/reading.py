"""The state of reading one source: its options, the account so far, and its bad rows."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from answerpath.core.errors import InputError
from answerpath.core.records import Document, SourceData
from answerpath.sources import limits
from answerpath.sources.options import ReadOptions

if TYPE_CHECKING:
    import pyarrow as pa

_BAD_ROWS_NAMED = 5


class Reading:
    """Readers record here what they decided. `source` is the result that they fill."""

    def __init__(self, key: str, name: str, stem: str, options: ReadOptions) -> None:
        self.source = SourceData(key, name, reading={"parts": []})
        self.name = name
        self.stem = stem  # what a table in this source is called, unless it has a name of its own
        self.options = options
        self.account = self.source.reading
        self.roles = self.source.roles
        self.blank_prefix = f"_:{hashlib.sha256(key.encode(errors='replace')).hexdigest()[:10]}-"
        self.documents: list[Iterable[Document]] = []  # read after the facts
        self._skipped = 0
        self._first_skipped: list[str] = []

    def part(self, shape: str, locator: str | None = None, **details: Any) -> dict[str, Any]:
        """Start the account of one table, sheet or graph."""
        part = {"shape": shape, "locator": locator, **details}
        self.account["parts"].append(part)
        return part

    def warn(self, message: str) -> None:
        if message not in self.source.warnings:
            self.source.warnings.append(message)

    def error(self, message: str, line: int | None = None, locator: str | None = None) -> InputError:
        return InputError(message, path=f"{self.name}, {locator}" if locator else self.name, line=line)

    def bad_row(self, problem: str, line: int | None, locator: str | None = None) -> None:
        """Stop at a row that cannot be read, or count it if bad rows are to be skipped."""
        if not self.options.skip_bad_rows:
            raise self.error(f"{problem}. Correct it, or leave it out with --skip-bad-rows", line, locator)
        self._skipped += 1
        self.account["skipped"] = self._skipped
        if len(self._first_skipped) < _BAD_ROWS_NAMED:
            self._first_skipped.append(problem if line is None else f"line {line}: {problem}")

    def finish(self, facts: Iterable[pa.RecordBatch]) -> SourceData:
        """The source with its streams in place."""
        self.source.facts = self._checked(facts)
        self.source.documents = self._checked(self._documents())
        return self.source

    def _checked(self, stream: Iterable[Any]) -> Iterator[Any]:
        try:
            yield from stream
        except UnicodeEncodeError as error:
            place = shown(error.object[max(0, error.start - 20) : error.end])
            raise self.error(f"the text {place} ends in half a character; correct it") from None
        except RecursionError:
            raise limits.too_deep(self.name) from None

    def _documents(self) -> Iterator[Document]:
        for documents in self.documents:
            yield from documents
        if self._skipped:
            more = "; …" if self._skipped > len(self._first_skipped) else ""
            rows = "row" if self._skipped == 1 else "rows"
            self.warn(f"skipped {self._skipped:,} bad {rows} ({'; '.join(self._first_skipped)}{more})")


def shown(text: str, width: int = 40) -> str:
    """A piece of the user's data, short and quoted, for a message."""
    return repr(text if len(text) <= width else text[: width - 1] + "…")
