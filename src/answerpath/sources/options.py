"""Options that override what a reader would guess."""

import codecs
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from answerpath.core.errors import InputError

FORMATS = (
    *("csv", "json", "jsonl", "xlsx", "parquet", "sqlite", "graphml"),
    *("turtle", "ntriples", "nquads", "trig", "rdfxml", "jsonld"),
    *("text", "markdown", "html", "pdf", "docx"),
)
SHAPES = ("triples", "table", "edges", "documents")
DECIMALS = ("point", "comma")
DATE_ORDERS = ("dmy", "mdy")
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """Each field is the `add` option of the same name. None leaves the choice to the reader."""

    name: str | None = None
    format: str | None = None
    read_as: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header_row: int | None = None  # counted from 1; 0 for a file with no header
    columns: Sequence[str] = ()  # those that hold subject, relation and object, or the two ends of an edge
    sheet: str | None = None
    type: str | None = None
    id_column: str | None = None  # "" for none
    name_column: str | None = None  # "" for none
    text_column: str | None = None
    keep_text: Sequence[str] = ()  # columns or relations that are never typed, split or linked
    split: Sequence[str] = ()  # columns whose cells are lists
    link: Mapping[str, str] = field(default_factory=dict, hash=False)  # column to table
    decimal: str | None = None
    dates: str | None = None
    skip_bad_rows: bool = False
    skip_hidden: bool = False  # a sheet's hidden or filtered rows, and its hidden columns
    exact_numbers: bool = False  # as a sheet stores them, and not rounded as it shows them
    keep_totals: bool = False
    max_gigabytes: float | None = None

    def __post_init__(self) -> None:
        choices = {"format": FORMATS, "read_as": SHAPES, "decimal": DECIMALS, "dates": DATE_ORDERS}
        for option, allowed in choices.items():
            if getattr(self, option) not in (None, *allowed):
                raise InputError(f"--{option.replace('_', '-')} must be one of: {', '.join(allowed)}")
        for option in ("columns", "keep_text", "split"):
            given = getattr(self, option)
            object.__setattr__(self, option, tuple(given.split(",") if isinstance(given, str) else given))
        object.__setattr__(self, "link", dict(self.link))
        if self.delimiter is not None:
            delimiter = _DELIMITER_NAMES.get(self.delimiter, self.delimiter)
            if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
                raise InputError("--delimiter must be one ASCII character, or tab, comma, semicolon or pipe")
            object.__setattr__(self, "delimiter", delimiter)
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
                codecs.getincrementaldecoder(self.encoding)
            except (LookupError, ValueError):
                raise InputError(f"unknown encoding {self.encoding!r}; try utf-8, utf-16 or cp1252") from None
        if self.name is not None and not self.name.strip():
            raise InputError("--name must not be empty")
        if self.header_row is not None and self.header_row < 0:
            raise InputError("--header-row counts from 1; use 0 for a file with no header")
        if len(self.columns) not in (0, 2, 3):
            raise InputError("--columns takes three names (subject,relation,object) or two (from,to)")
        if self.max_gigabytes is not None and not self.max_gigabytes > 0:
            raise InputError("--max-gigabytes must be above 0")

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults, as JSON data."""
        own = {field.name: getattr(self, field.name) for field in fields(self)}
        changed = {name: value for name, value in own.items() if value != getattr(DEFAULTS, name)}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in changed.items()}

    @property
    def about_rows(self) -> bool:
        """Whether an option shows that the file is taken to hold rows."""
        return bool(self.delimiter or self.columns or self.read_as in ("triples", "table", "edges"))


DEFAULTS = ReadOptions()
