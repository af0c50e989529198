"""A sheet's values as the text that its cells show, a column at a time."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from answerpath.language.numbers import read_numeral
from answerpath.sources.formats.workbooks.look import Look
from answerpath.sources.formats.workbooks.number_formats import Shown, shown_as
from answerpath.sources.reading import Reading, shown
from answerpath.sources.tables.grid import cell_text
from answerpath.sources.tables.layout import column_letters
from answerpath.sources.tables.values import decimal_mark

_TYPED_NUMBER = re.compile(r"\d[.,]\d")
_THREE_PLACES = re.compile(r"(?<=\d[.,]\d{3})(?!\d)")  # which could be taken for thousands
_PROBE = 200  # numbers typed as text that are looked at in a column


@dataclass(slots=True)
class Cells:
    rows: list[list[str]]
    decimal: str
    units: dict[int, str] = field(default_factory=dict)  # by column, where a format has one of its own


def cells_of(values: list[list[Any]], look: Look, sheet: str, reading: Reading) -> Cells:
    """Numbers that were typed as text have a decimal mark of their own, and the others are given the same."""
    height, width = len(values), len(values[0])
    for (row, at), text in look.texts.items():
        if row < height and at < width:
            values[row][at] = text
    styles = np.zeros((width, height), np.int32)
    inside = look.cells[(look.cells[:, :2] < (height, width)).all(axis=1)]
    styles[inside[:, 1], inside[:, 0]] = inside[:, 2]
    columns = list(zip(*values, strict=True))
    typed = [_typed_numbers(column) for column in columns]
    asked = reading.options.decimal
    usual = asked or decimal_mark([cell for cells in typed for cell in cells])
    if not usual and (unclear := next((c for cells in typed for c in cells if _reads_both_ways(c)), None)):
        numeral = read_numeral(unclear)
        reading.warn(
            f"{sheet}: the text {shown(unclear)} was read as {numeral and numeral.point}; "
            "if the decimal mark is a comma, use --decimal comma"
        )
    found, texts = Cells([], usual or "point"), []
    rounded: dict[int, tuple[int, object, str]] = {}
    for at, column in enumerate(columns):
        keys = list(zip(column, styles[at].tolist(), map(type, column), strict=True))  # True equals 1
        known = {
            key: shown_as(
                key[0], look.codes[key[1]], exact=reading.options.exact_numbers, from_1904=look.from_1904
            )
            for key in dict.fromkeys(keys)
        }
        units = {cell.unit for cell in known.values() if cell.is_number}
        if len(units) == 1 and (unit := units.pop()):
            found.units[at] = unit
        elif len(units) > 1:
            names = ", ".join(sorted(filter(None, units)))
            reading.warn(
                f"{sheet}: column {column_letters(at)} mixes units, and its numbers in {names} stay text; "
                "give each unit its own column"
            )
        mark = asked or decimal_mark(typed[at]) or found.decimal
        pad = "comma" in (mark, found.decimal)
        written = {key: _written(cell, mark, pad, at in found.units) for key, cell in known.items()}
        for key in written:
            if key[2] is str and written[key]:  # indented, as it would be typed in a CSV
                written[key] = " " * look.indents.get(key[1], 0) + written[key]
        texts.append([written[key] for key in keys])
        if changed := [key for key, cell in known.items() if cell.rounded]:
            counts = Counter(keys)
            rounded[at] = (sum(counts[key] for key in changed), changed[0][0], known[changed[0]].text)
    if rounded:
        _warn_of_rounding(rounded, sheet, reading)
    found.rows = list(map(list, zip(*texts, strict=True)))
    return found


def _typed_numbers(column: Iterable[object]) -> list[str]:
    texts = (cell.strip() for cell in column if isinstance(cell, str) and _TYPED_NUMBER.search(cell))
    return list(dict.fromkeys(texts))[:_PROBE]


def _reads_both_ways(text: str) -> bool:
    numeral = read_numeral(text)
    return bool(numeral and numeral.point and numeral.comma and numeral.point != numeral.comma)


def _written(cell: Shown, mark: str, pad: bool, unit_is_known: bool) -> str:
    if not cell.is_number:
        return cell.text
    text = _THREE_PLACES.sub("0", cell.text) if pad else cell.text
    text = re.sub(r"(?<=\d)\.(?=\d)", ",", text) if mark == "comma" else text
    return f"{text} {cell.unit}" if cell.unit and not unit_is_known else text


def _warn_of_rounding(columns: dict[int, tuple[int, object, str]], sheet: str, reading: Reading) -> None:
    counts = [count for count, _, _ in columns.values()]
    at, (_, stored, seen) = next(iter(columns.items()))
    reading.warn(
        f"{sheet}: cells that show less than they hold were read as shown: {sum(counts):,}, such as "
        f"{shown(seen)} for {cell_text(stored)} in column {column_letters(at)}; --exact-numbers reads it all"
    )
