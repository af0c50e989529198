"""JSON and JSON Lines records as grids.

An object inside a record is spread over columns (`address_city`). If it has an id or a name, or stands in a
list, it becomes a row of a table of its own, and the record's cell refers to it. A field that differs between
mentions of one such thing, as an actor's role does, is a property of the edge.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from answerpath.sources import limits
from answerpath.sources.decoding import line_blocks
from answerpath.sources.formats.graphs.networks import is_apoc, read_apoc
from answerpath.sources.formats.grids import read_grids
from answerpath.sources.formats.markup import check_nesting
from answerpath.sources.reading import Reading
from answerpath.sources.tables.grid import LIST_MARK, Chunk, Grid, cell_text, unnamed
from answerpath.sources.vocabulary import relation_for, singular, words

_WRAPPERS = frozenset(["data", "items", "records", "rows", "results", "result", "value", "values", "entries"])
_OWN_FIELDS = ("properties", "attributes", "fields", "_source")  # GeoJSON, JSON:API, Django, Elasticsearch
_NAMING = ("name", "title", "label")
_BSON = frozenset(["$oid", "$date", "$numberInt", "$numberLong", "$numberDouble", "$numberDecimal"])
_DECODER = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda _: None, strict=False)
_spelling = lru_cache(1 << 12)(words)
_APOC_START = re.compile(rb'{\s*"(?:type"\s*:\s*"(?:node|relationship)"|id"[^\n]{0,60}"relationship")')
_GAP = re.compile(r"[\s,]*")


class Records:
    """Gathers records, and makes grids of them."""

    def __init__(self, name: str, reading: Reading, locator: str | None = None) -> None:
        self.name, self.reading, self.locator = name, reading, locator
        self._header: dict[str, None] = {}
        self._rows: list[dict[str, str]] = []
        self._lines: list[int] = []
        self._done: list[tuple[dict[str, pa.Array], np.ndarray | None]] = []
        self._inner: dict[str, Records] = {}
        self._count = 0
        self._mentions: list[str] = []  # for objects inside records, the identity of each row
        self._listed: bool | None = None  # whether the records are lists, as the first one was

    def add(self, record: object, line: int | None = None) -> None:
        listed = isinstance(record, list | tuple)
        if self._listed is None and (listed or isinstance(record, Mapping)):
            self._listed = listed
        if isinstance(record, list | tuple) and self._listed:
            row = {unnamed(at): cell_text(value) for at, value in enumerate(record)}
        elif isinstance(record, Mapping) and not self._listed:
            row = dict(self._cells(record, "", line))
        else:
            expected = "a list" if self._listed else 'an object such as {"name": …}'
            return self.reading.bad_row(f"expected {expected}", line, self.locator)
        self._header.update(dict.fromkeys(row))
        if len(self._header) > limits.COLUMNS:
            raise self.reading.error(f"has more than the limit of {limits.COLUMNS:,} fields", line)
        self._rows.append(row)
        self._count += 1
        if line is not None:
            self._lines.append(line)

    def _cells(self, record: Mapping[Any, Any], prefix: str, line: int | None) -> Iterator[tuple[str, str]]:
        for key, value in record.items():
            name, value = f"{prefix}{key}", _plain(value)
            if isinstance(value, str):
                yield name, value
            elif isinstance(value, Mapping) and key in _OWN_FIELDS and _only_describes(value, record):
                yield from self._cells(value, prefix, line)
            elif isinstance(value, Mapping) and (key == "metadata" or not _identity(value, name)):
                yield from self._cells(value, f"{name}_", line)
            else:
                items = map(_plain, value) if isinstance(value, list) else [value]
                cells = (
                    self._refer(name, i, line) if isinstance(i, Mapping) else cell_text(i) for i in items
                )
                yield name, LIST_MARK.join(filter(None, cells))

    def _refer(self, name: str, record: Mapping[Any, Any], line: int | None) -> str:
        if name not in self._inner:
            self._inner[name] = Records(name, self.reading, name)
        inner = self._inner[name]
        if not (identity := _identity(record, name)):
            identity = f"{self.name} {name} {inner._count + 1}"
            record = {**record, "id": identity}
        inner.add(record, line)
        inner._mentions.append(identity)
        return identity

    def _varying(self) -> dict[str, pa.Array]:
        """The columns in which two mentions of one thing disagree."""
        if len(set(self._mentions)) == len(self._mentions):
            return {}
        varying = {}
        for name in self._header:
            if name in self._inner or words(name) in _NAMING:
                continue
            cells, first = [row.get(name, "") for row in self._rows], dict[str, str]()
            pairs = zip(self._mentions, cells, strict=True)
            if any(cell and first.setdefault(thing, cell) != cell for thing, cell in pairs):
                varying[name] = pa.array(cells, pa.string())
        return varying

    def add_columns(self, columns: dict[str, pa.Array], lines: np.ndarray | None) -> None:
        self._header.update(dict.fromkeys(columns))
        self._done.append((columns, lines))

    def pack(self) -> None:
        """Move the rows so far into arrays, which take far less memory."""
        if self._rows and self._header:
            cells = {name: [row.get(name, "") for row in self._rows] for name in self._header}
            columns = {name: pa.array(column, pa.string()) for name, column in cells.items()}
            self.add_columns(columns, np.array(self._lines) if self._lines else None)
        self._rows, self._lines = [], []

    def grids(self, inner: bool = False) -> Iterator[Grid]:
        self.pack()
        varying = {name: records._varying() for name, records in self._inner.items()}
        unread = {relation_for(name): columns for name, columns in varying.items() if columns}
        if self._done:
            named = None if self._listed else True
            header = list(self._header)
            yield Grid(self.name, header, self._chunks(), named, self.locator, "point", inner, unread)
        for name, records in self._inner.items():
            for column in () if relation_for(name) in unread else varying[name]:
                del records._header[column]
            yield from records.grids(inner=True)

    def _chunks(self) -> Iterator[Chunk]:
        while self._done:
            columns, lines = self._done.pop(0)
            blank = pa.repeat("", len(next(iter(columns.values()))))
            yield Chunk([columns.get(name, blank) for name in self._header], lines)


def _identity(record: Mapping[Any, Any], field: str = "") -> str:
    """The id or else the name of the object that stands in this field."""
    fields = {_spelling(str(key)): _plain(value) for key, value in record.items()}
    keys = ("id", f"{singular(_spelling(field))} id", "uuid", "sku", *_NAMING)
    values = (fields.get(key) for key in keys)
    return next((text for v in values if not isinstance(v, Mapping | list) and (text := cell_text(v))), "")


def _plain(value: Any) -> Any:
    """A value without the wrapper that MongoDB's exports put around it."""
    if not (isinstance(value, dict) and len(value) == 1 and value.keys() <= _BSON):
        return value
    [(kind, inner)] = value.items()
    inner = _plain(inner)
    if kind == "$date" and re.fullmatch(r"-?\d{1,13}", str(inner)):
        return datetime(1970, 1, 1) + timedelta(milliseconds=int(inner))
    return inner


def _only_describes(fields: Mapping[Any, Any], record: Mapping[Any, Any]) -> bool:
    """Whether an envelope's fields can stand beside the record's own."""
    return all(key not in record or record[key] == value for key, value in fields.items())


def grids_of(
    records: Iterable[object], name: str, reading: Reading, locator: str | None = None
) -> Iterator[Grid]:
    table = Records(name, reading, locator)
    for record in records:
        table.add(record)
    return table.grids()


def read_json_lines(content: Iterable[bytes], reading: Reading) -> Iterator[pa.RecordBatch]:
    blocks = line_blocks(content, reading)
    start, head = next(blocks, (1, b""))
    blocks = chain([(start, head)] if head else [], blocks)
    if _APOC_START.match(head) and is_apoc(next(_parsed(1, head.partition(b"\n")[0], reading), (1, None))[1]):
        items = (item for first, block in blocks for item in _parsed(first, block, reading))
        return read_apoc(items, reading)
    records = Records(reading.stem, reading)
    for first, block in blocks:
        if columns := _text_fields(block):
            records.add_columns(columns, first + np.arange(block.count(b"\n")))
            continue
        for line, record in _parsed(first, block, reading):
            records.add(record, line)
        records.pack()
    return read_grids(records.grids(), reading)


def _parsed(first: int, block: bytes, reading: Reading) -> Iterator[tuple[int, Any]]:
    for line, raw in enumerate(block.split(b"\n"), first):
        if not (text := raw.decode().strip().rstrip(",")) or text.startswith(("#", "//", "```")):
            continue
        check_nesting(raw, reading, line)
        try:
            record = _DECODER.decode(text)
        except (ValueError, ArithmeticError) as error:
            reading.bad_row(_problem(error), line)
        else:
            yield line, record


def _text_fields(block: bytes) -> dict[str, pa.Array] | None:
    """The columns, by Arrow's faster parser, if each line is a record of text with the first one's fields."""
    from pyarrow import json as arrow_json

    try:
        first = json.loads(block[: block.index(b"\n")])
        if not isinstance(first, dict) or not all(isinstance(value, str) for value in first.values()):
            return None
        table = arrow_json.read_json(
            pa.BufferReader(block),
            arrow_json.ReadOptions(use_threads=False, block_size=len(block) + 1),
            arrow_json.ParseOptions(pa.schema(dict.fromkeys(first, pa.string())), False, "error"),
        )
        table.validate(full=True)
    except (ValueError, RecursionError):
        return None
    if len(table) != block.count(b"\n") or b"\n\n" in block or b"\nnull" in block:
        return None
    return {name: table[name].combine_chunks().fill_null("") for name in first}


def unwrapped(text: str) -> str:
    """JSON with its comment lines and code fences made blank."""
    return re.sub(r"(?m)^[ \t]*(?:```|//).*", "", text)


def is_json_lines(text: str) -> bool:
    """Whether a whole value on the first line is followed by more."""
    first, _, rest = text.lstrip().partition("\n")
    try:
        _DECODER.decode(first)
    except (ValueError, ArithmeticError):
        return False
    return bool(rest.strip())


def parse_json(text: str, reading: Reading) -> Any:
    try:
        return _DECODER.decode(text)
    except (ValueError, ArithmeticError) as error:
        raise reading.error(f"{_problem(error)}. Correct it", getattr(error, "lineno", None)) from None


def _problem(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
    return "a number is too long"


def json_grids(value: Any, text: str, reading: Reading) -> Iterator[Grid]:
    """The tables of a JSON document: a list of records, lists by name, records by id, or one record."""
    if isinstance(value, list):
        records = Records(reading.stem, reading)
        for record, line in zip(value, _item_lines(text), strict=False):
            records.add(record, line)
        return records.grids()
    if not isinstance(value, dict):
        raise reading.error('holds no records; expected a list such as [{"name": …}, …]')
    return _named_grids(value, reading)


def _named_grids(value: dict[str, Any], reading: Reading) -> Iterator[Grid]:
    tables = {key: items for key, items in value.items() if _is_table(items)}
    if isinstance(header := value.get("columns"), list) and _is_table(value.get("data")):
        rows = (dict(zip(map(cell_text, header), row, strict=False)) for row in value["data"])
        yield from grids_of(rows, reading.stem, reading)
    elif (by_column := _from_columns(value)) is not None:
        yield from grids_of(by_column, reading.stem, reading)
    elif tables and (not _identity(value) or _WRAPPERS & tables.keys()):
        if others := [key for key in value if key not in tables]:
            reading.warn(f"only the lists of records were read, and not: {', '.join(others[:10])}")
        for key, items in tables.items():
            name = reading.stem if key.lower() in _WRAPPERS else key
            yield from grids_of(items, name, reading, key if len(tables) > 1 else None)
    elif value and all(isinstance(item, dict) for item in value.values()):
        (key, only), *more = value.items()
        if not more and not _identity(only) and any(map(_is_table, only.values())):
            yield from _named_grids(only, reading)
        else:
            yield from grids_of(({"id": key, **item} for key, item in value.items()), reading.stem, reading)
    else:
        yield from grids_of([value], reading.stem, reading)


def _from_columns(value: dict[str, Any]) -> list[dict[str, Any]] | None:
    """The records of a data frame that was written column by column, as lists or by row number."""
    columns = list(value.values())
    if len(columns) < 2 or any(map(_is_table, columns)):
        return None
    if all(isinstance(c, dict) and c.keys() == columns[0].keys() for c in columns):
        if not all(map(str.isdigit, columns[0])) or not {"id", *_NAMING} & set(map(words, value)):
            return None
        columns = [[column[row] for row in columns[0]] for column in columns]
    if not all(isinstance(column, list) and len(column) == len(columns[0]) for column in columns):
        return None
    return [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)]


def _is_table(items: object) -> bool:
    return isinstance(items, Sequence) and bool(items) and isinstance(items[0], dict | list)


def _item_lines(text: str) -> Iterator[int]:
    """The line on which each item of a valid JSON list starts."""
    at, counted, line = text.index("[") + 1, 0, 1
    while (gap := _GAP.match(text, at)) and text[gap.end()] != "]":
        line, counted = line + text.count("\n", counted, gap.end()), gap.end()
        yield line
        at = _DECODER.raw_decode(text, counted)[1]
