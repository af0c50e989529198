"""Cells as values. SQLite types each cell by itself, and keeps dates, and often numbers, as text."""

import math
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.core.terms import Kind, number_key
from answerpath.sources.batches import BATCH_ROWS, flags
from answerpath.sources.formats.sqlite.schema import Table, quoted
from answerpath.sources.reading import Reading, shown
from answerpath.sources.tables.times import are_days, as_days, iso_dates, read_zoned
from answerpath.sources.tables.values import kept_as_text, without_trailing_zeros

NULL, BLOB = -1, -2  # beside the kinds of value
_NUMERAL = r"^-?(0|[1-9][0-9]{0,17})(\.[0-9]{1,30})?$"
_FIRST_PROBE = 20  # cells; most columns of text show at once that they are neither numbers nor dates


@dataclass(frozen=True, slots=True)
class Cells:
    """`texts` is empty for NULL, and in hexadecimal for a BLOB."""

    texts: pa.Array
    kinds: np.ndarray


@dataclass(frozen=True, slots=True)
class Column:
    """What the cells that are stored as text turn out to be. None if there is none."""

    text: Kind | None
    numbers: bool  # some cells are stored as numbers
    order: str = "dmy"
    days: bool = False  # every time is midnight

    @property
    def kind(self) -> Kind:
        return Kind.NUMBER if self.numbers else self.text or Kind.TEXT

    def values(self, cells: Cells) -> Cells:
        written = cells.kinds == Kind.TEXT
        if self.text in (None, Kind.TEXT) or not written.any():
            return cells
        mask = pa.array(written)
        texts = cells.texts.filter(mask)
        if self.text == Kind.NUMBER:
            keys = without_trailing_zeros(texts)
        else:
            keys = _dates(texts)[self.order]
            keys = as_days(keys) if self.days else keys
        kinds = np.where(written, np.int8(self.text or 0), cells.kinds)
        return Cells(pc.replace_with_mask(cells.texts, mask, keys), kinds)


def stored(values: Sequence[Any]) -> Cells:
    """The cells with the kinds that they are stored as."""
    types = set(map(type, values)) - {type(None)}
    if types <= {int}:
        texts, kind = pa.array(values, pa.int64()).cast(pa.string()), Kind.NUMBER
    elif types == {str}:
        texts, kind = pc.utf8_trim_whitespace(pa.array(values, pa.string())), Kind.TEXT
    elif types == {float} and (plain := _plain_reals(values)) is not None:
        texts, kind = plain, Kind.NUMBER
    else:
        written, kinds = zip(*map(_cell, values), strict=True)
        return Cells(pa.array(written, pa.string()), np.array(kinds, np.int8))
    texts = texts.fill_null("")
    return Cells(texts, np.where(flags(pc.equal(texts, "")), np.int8(NULL), np.int8(kind)))


def _plain_reals(values: Sequence[float | None]) -> pa.Array | None:
    texts = pa.array(values, pa.float64()).cast(pa.string())
    return None if pc.any(pc.match_substring_regex(texts, "[a-z]|^-0$")).as_py() else texts


def _cell(value: bytes | float | str | None) -> tuple[str, int]:
    if isinstance(value, bytes):
        return value.hex(), BLOB
    if isinstance(value, int | float):
        return (number_key(value), Kind.NUMBER) if math.isfinite(value) else (str(value), Kind.TEXT)
    text = (value or "").strip()
    return text, Kind.TEXT if text else NULL


def survey(db: sqlite3.Connection, table: Table, reading: Reading) -> list[Column]:
    """One scan finds the columns that hold text, which sorts after numbers. Then each is probed."""
    names = [quoted(heading) for heading in table.headings]
    ends = ", ".join(
        f"typeof(min({n} COLLATE BINARY)) || ' ' || typeof(max({n} COLLATE BINARY))" for n in names
    )
    found = db.execute(f"SELECT {ends} FROM {quoted(table.name)} NOT INDEXED").fetchone()
    columns = []
    for at, (least, greatest) in enumerate(map(str.split, found)):
        numbers = least in ("integer", "real")
        if greatest not in ("text", "blob"):
            columns.append(Column(None, numbers))
        elif kept_as_text(table.headings[at], reading):
            columns.append(Column(Kind.TEXT, numbers))
        else:
            columns.append(_probe(db, table, at, numbers, reading))
    return columns


def _probe(db: sqlite3.Connection, table: Table, at: int, numbers: bool, reading: Reading) -> Column:
    name = quoted(table.headings[at])
    cursor = db.execute(f"SELECT {name} FROM {quoted(table.name)} NOT INDEXED WHERE typeof({name}) = 'text'")
    orders = {reading.options.dates} if reading.options.dates else {"dmy", "mdy"}
    numerals, days, seen, either, size = True, True, False, None, _FIRST_PROBE
    while rows := cursor.fetchmany(size):
        size = BATCH_ROWS
        cells = stored([row[0] for row in rows])
        if not len(texts := cells.texts.filter(cells.kinds != NULL).unique()):
            continue
        seen = True
        numerals = numerals and pc.all(pc.match_substring_regex(texts, _NUMERAL)).as_py()
        dates = _dates(texts) if orders and not numerals else {}
        orders &= dates.keys()
        if not (numerals or orders):
            return Column(Kind.TEXT, numbers)
        if orders:
            keys = dates[min(orders)]
            days = days and are_days(keys)
            if (row := pc.index(pc.equal(keys, dates[max(orders)]), False).as_py()) >= 0:
                either = either or texts[row].as_py()
    if numerals:
        return Column(Kind.NUMBER if seen else None, numbers)
    if either and len(orders) > 1:
        reading.warn(
            f"dates in {shown(table.headings[at])} of {table.name}, such as {shown(either)}, can be read day "
            "first or month first, and stay text; say which with --dates dmy or --dates mdy"
        )
        return Column(Kind.TEXT, numbers)
    return Column(Kind.DATE, numbers, min(orders), days)


def _dates(texts: pa.Array) -> dict[str, pa.Array]:
    """The keys, for each order of day and month in which every text is a date."""
    if (keys := iso_dates(texts)) is not None:
        return {"dmy": keys, "mdy": keys}
    encoded, dates = texts.dictionary_encode(), []
    for text in encoded.dictionary.to_pylist():
        if not (date := read_zoned(text)):
            return {}
        dates.append(date)
    orders = {"dmy": [date.dmy for date in dates], "mdy": [date.mdy for date in dates]}
    return {order: pa.array(keys).take(encoded.indices) for order, keys in orders.items() if all(keys)}
