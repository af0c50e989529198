"""Decide what a column or relation holds, as a whole, and write its values in their canonical form."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.core.terms import Kind
from answerpath.language.dates import Dated, read_date
from answerpath.language.numbers import Numeral, read_numeral
from answerpath.language.units import CELL_UNIT, CURRENCY
from answerpath.sources.reading import Reading, shown
from answerpath.sources.tables.times import are_days, as_days, iso_dates, read_zoned
from answerpath.sources.vocabulary import holds_codes, holds_dates, holds_quantities, key_stem, relation_for

VALUE_SHARE = 0.8  # of the cells, for a column to hold values
HINTED_SHARE = 0.5  # the same, where its name says that it does
_PROBE = 500  # distinct cells that are tried before all of them are
_NO_VALUE = frozenset(
    ["", "n/a", "n.a.", "na", "#n/a", "null", "none", "nan", "nil", "\\n", "-", "--", "–", "—"]
)
_NO_VALUE |= {"0000-00-00", "0000-00-00 00:00:00"}  # MySQL's date for none
_UNKNOWN = _NO_VALUE | {"?", "unknown", "tbd", "tba"}
_BOOLEANS = {"true": "true", "false": "false", "yes": "true", "no": "false"}
_INITIALS = ({"t": "true", "f": "false"}, {"y": "true", "n": "false"})  # only where both letters occur
MEASURE = re.compile(rf"(?P<amount>.*\d) ?(?P<unit>{CELL_UNIT})")
_ACCOUNTING = re.compile(
    rf"(?!-$)(?P<before>{CURRENCY})? *(?:\( *(?P<owed>[\d., ]+)\)|-) *(?P<after>{CURRENCY})?"
)
_SERIALS = range(10_000, 73_051)  # 1927 to 2099
_CODE = re.compile(r"0\d+")
_CANONICAL_INTEGER = r"^(0|-?[1-9][0-9]{0,17})$"


@dataclass(frozen=True, slots=True)
class Typed:
    """Cells as values. A cell that does not fit is TEXT, and `absent` if it only says "no value"."""

    kind: Kind
    keys: pa.Array
    kinds: np.ndarray
    absent: np.ndarray
    units: pa.Array | None = None  # each number's currency or per cent sign, or null


def _uniform(cells: pa.Array, kind: Kind) -> Typed:
    return Typed(kind, cells, np.full(len(cells), kind, np.int8), np.zeros(len(cells), bool))


def _numeral(text: str) -> Numeral | None:
    """As `read_numeral`, with a spreadsheet's accounting format: `$ (1,200.00)`, and `$ -` for none."""
    if (numeral := read_numeral(text)) or not (found := _ACCOUNTING.fullmatch(text)):
        return numeral
    return read_numeral(
        f"{found['before'] or ''}{'-' + found['owed'] if found['owed'] else 0}{found['after'] or ''}"
    )


def is_value(text: str) -> bool:
    return _numeral(text) is not None or read_date(text) is not None


def may_be_value(text: str) -> bool:
    """Whether a cell could stand in a column of values."""
    if any(map(str.isdigit, text)):
        return text.isdigit() or is_value(text)
    return text.lower() in _UNKNOWN or text.lower() in _BOOLEANS


def kept_as_text(name: str, reading: Reading) -> bool:
    return relation_for(name) in map(relation_for, reading.options.keep_text)


def decimal_mark(cells: Sequence[str]) -> str | None:
    """The decimal mark that these cells show, if any does."""
    numerals = list(filter(None, map(read_numeral, cells)))
    points, commas = sum(n.comma is None for n in numerals), sum(n.point is None for n in numerals)
    return None if points == commas else "point" if points > commas else "comma"


def type_cells(
    cells: pa.Array,
    name: str,
    reading: Reading,
    decimal: str | None = None,
    numbers: bool = False,
    *,
    keeps_units: bool = False,
    counts: np.ndarray | None = None,
) -> Typed | None:
    """The cells as numbers, dates, truth values or codes; None if they are names.

    `decimal` is the mark that the rest of the file uses. `numbers` says that the format declares numbers.
    Amounts in several currencies stay text, unless the caller `keeps_units`.
    `counts` says how many times each cell stands in the column, if not once.
    """
    codes = holds_codes(name) and not numbers
    if kept_as_text(name, reading):
        return _uniform(cells, Kind.TEXT)
    if not len(cells):
        return None
    if codes and pc.all(pc.match_substring_regex(cells, r"^\d+\.0$")).as_py() and key_stem(name) is not None:
        cells = pc.replace_substring(cells, ".0", "")  # a data frame with a gap writes its keys as decimals
    if pc.all(pc.match_substring_regex(cells, _CANONICAL_INTEGER)).as_py():
        if holds_dates(name) and (days := _from_serials(cells, name, reading)) is not None:
            return _uniform(days, Kind.DATE)
        return _uniform(cells, Kind.TEXT if codes else Kind.NUMBER)
    if not codes and (plain := _plain_decimals(cells, reading) or _plain_dates(cells)):
        return plain
    encoded = cells.dictionary_encode()
    step = len(encoded.dictionary) // _PROBE + 1
    if step > 1 and not any(
        is_value(t) or _CODE.fullmatch(t) for t in encoded.dictionary[::step].to_pylist()
    ):
        return None
    texts: list[str] = encoded.dictionary.to_pylist()
    rows = encoded.indices.to_numpy()
    known = np.array([text.lower() not in _UNKNOWN for text in texts])
    weights = np.bincount(rows, counts, len(texts)) * known
    if letters := next((both for both in _INITIALS if _only(both, texts)), None):
        truths = pa.array([letters[text.lower()] for text in texts], pa.string())
        return _uniform(truths.take(encoded.indices), Kind.BOOLEAN)
    if not weights.any() or not any(map(may_be_value, texts)):
        return None
    needed = weights.sum() * (HINTED_SHARE if holds_quantities(name) else VALUE_SHARE)

    def enough(found: Sequence[object]) -> bool:
        return bool(weights[[item is not None for item in found]].sum() >= needed)

    keys: list[str | None] | None
    units = None
    if all(text.lower() in _BOOLEANS for text, counted in zip(texts, known, strict=True) if counted):
        kind, keys = Kind.BOOLEAN, [_BOOLEANS.get(text.lower()) for text in texts]
    elif any(map(_CODE.fullmatch, texts)) and enough([text.isdigit() or None for text in texts]):
        kind, keys = Kind.TEXT, None
    elif enough(numerals := list(map(_numeral, texts))):
        signs = [(numeral and numeral.unit) or None for numeral in numerals]
        units = pa.array(signs, pa.string()).take(encoded.indices) if any(signs) else None
        if mixed := len(used := sorted(set(filter(None, signs)))) > 1 and not (keeps_units or codes):
            reading.warn(
                f"{shown(name)} mixes units ({', '.join(used)}) and stays text; give each its own column"
            )
        kind, keys = (
            Kind.NUMBER,
            None if codes or mixed else _numbers(texts, numerals, name, reading, decimal),
        )
    elif any(dates := list(map(read_zoned, texts))) and enough(
        [date or re.fullmatch(r"\d{4}", text) for date, text in zip(dates, texts, strict=True)]
    ):
        kind, keys = Kind.DATE, None if codes else _dates(texts, dates, name, reading)
    else:
        return None
    absent = np.array([text.lower() in _NO_VALUE for text in texts])[rows]
    if keys is None:
        return Typed(Kind.TEXT, cells, np.full(len(cells), Kind.TEXT, np.int8), absent)
    strays = [text for text, key in zip(texts, keys, strict=True) if not key and text.lower() not in _UNKNOWN]
    if strays:
        reading.warn(
            f"{shown(name)} holds {kind.name.lower()}s, but {len(strays):,} of its values could not be "
            f"read as one and stay text, such as {shown(strays[0])}"
        )
    written = pa.array([key or text for key, text in zip(keys, texts, strict=True)], pa.string())
    kinds = np.array([kind if key else Kind.TEXT for key in keys], np.int8)
    return Typed(kind, written.take(encoded.indices), kinds[rows], absent, units)


def _only(letters: Collection[str], texts: list[str]) -> bool:
    return len(texts) <= 2 * len(letters) and {text.lower() for text in texts} == set(letters)


def without_units(cells: pa.Array, name: str) -> tuple[pa.Array, pa.Array] | None:
    """The amounts and the unit of each, if every cell that has a value is a measure: `5 kg`, `300 g`."""
    if holds_codes(name) or not any(map(MEASURE.fullmatch, cells[:20].to_pylist())):
        return None
    encoded, quantities = cells.dictionary_encode(), holds_quantities(name)
    amounts, units = [], []
    for text in encoded.dictionary.to_pylist():
        found = MEASURE.fullmatch(text)
        spaced = found and (len(found["unit"]) > 1 or " " in text or quantities)  # 27L is a code
        numeral = read_numeral(found["amount"]) if found and spaced else None
        if not (numeral and not numeral.unit) and text.lower() not in _UNKNOWN:  # `$5m` is not in metres
            return None
        amounts.append(found["amount"] if found else text)
        units.append(found["unit"] if found else None)
    return pa.array(amounts).take(encoded.indices), pa.array(units, pa.string()).take(encoded.indices)


def _all_match(cells: pa.Array, pattern: str) -> bool:
    return all(pc.all(pc.match_substring_regex(some, pattern)).as_py() for some in (cells[:10], cells))


def _plain_decimals(cells: pa.Array, reading: Reading) -> Typed | None:
    """The quick way with numbers as programs write them, if the point cannot be one between thousands."""
    if reading.options.decimal == "comma" or not _all_match(cells, r"^-?(0|[1-9]\d{0,17})(\.\d{1,30})?$"):
        return None
    if not pc.any(pc.match_substring_regex(cells, r"\.(\d{1,2}|\d{4,})$")).as_py():
        return None
    return _uniform(without_trailing_zeros(cells), Kind.NUMBER)


def without_trailing_zeros(cells: pa.Array) -> pa.Array:
    """The keys of numbers that are written with digits and at most a sign and a point."""
    keys = pc.if_else(pc.match_substring(cells, "."), pc.ascii_rtrim(pc.ascii_rtrim(cells, "0"), "."), cells)
    return pc.if_else(pc.equal(keys, "-0"), "0", keys)


def _plain_dates(cells: pa.Array) -> Typed | None:
    keys = iso_dates(cells)
    return None if keys is None else _uniform(as_days(keys) if are_days(keys) else keys, Kind.DATE)


def _from_serials(cells: pa.Array, name: str, reading: Reading) -> pa.Array | None:
    """Dates that lost their format in a spreadsheet, and were saved as counts of days."""
    days = cells.cast(pa.int64()).to_numpy()
    if int(days.min()) not in _SERIALS or int(days.max()) not in _SERIALS:
        return None
    dates = pa.array(np.datetime64("1899-12-30") + days).cast(pa.string())
    reading.warn(
        f"numbers in {shown(name)} were read as a spreadsheet's dates ({cells[0]} is {dates[0]}); "
        "if they are not dates, rename the column or use --keep-text"
    )
    return dates


def _numbers(
    texts: list[str], numerals: list[Numeral | None], name: str, reading: Reading, decimal: str | None
) -> list[str | None]:
    mark = reading.options.decimal
    open_ended = [
        text
        for text, n in zip(texts, numerals, strict=True)
        if n and n.point and n.comma and n.point != n.comma
    ]
    if open_ended and not (mark := mark or decimal_mark(texts) or decimal):
        semicolons = reading.account.get("delimiter") == ";"
        with_comma = next((text for text in open_ended if "," in text), None)
        mark = "comma" if semicolons and with_comma else "point"
        if semicolons or with_comma:
            example, other = with_comma or open_ended[0], "point" if mark == "comma" else "comma"
            reading.warn(
                f"in {shown(name)}, {shown(example)} was read as {getattr(read_numeral(example), mark)}; "
                f"if the decimal mark is a {other}, use --decimal {other}"
            )
    if mark == "comma":
        return [numeral and (numeral.comma or numeral.point) for numeral in numerals]
    return [numeral and (numeral.point or numeral.comma) for numeral in numerals]


def _dates(
    texts: list[str], dates: list[Dated | None], name: str, reading: Reading
) -> list[str | None] | None:
    found = [(text, date) for text, date in zip(texts, dates, strict=True) if date]
    day_first, month_first = any(not d.mdy for _, d in found), any(not d.dmy for _, d in found)
    order = reading.options.dates
    if order is None and day_first != month_first:
        order = "dmy" if day_first else "mdy"
    either = next((text for text, d in found if d.dmy and d.mdy and d.dmy != d.mdy), None)
    if order is None and either:
        reading.warn(
            f"dates in {shown(name)}, such as {shown(either)}, can be read day first or month first, and "
            "stay text; say which with --dates dmy or --dates mdy"
        )
        return None
    keys = [
        (getattr(date, order) if order else date.dmy or date.mdy)
        if date
        else (text if re.fullmatch("[0-9]{4}", text) else None)
        for text, date in zip(texts, dates, strict=True)
    ]
    if short := next((text for text, date in found if date.short_year), None):
        reading.warn(
            f"dates in {shown(name)}, such as {shown(short)}, have two-digit years and were read as "
            "1969 to 2068; write the years in full if that is wrong"
        )
    if are_days(pa.array(keys, pa.string())):
        return [key and key.partition("T")[0] for key in keys]
    return keys
