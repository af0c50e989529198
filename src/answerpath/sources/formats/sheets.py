"""Workbooks, Parquet files and Arrow tables as grids."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import Any

import pyarrow as pa

from answerpath.sources import limits
from answerpath.sources.batches import BATCH_ROWS
from answerpath.sources.formats.json_records import grids_of
from answerpath.sources.reading import Reading, shown
from answerpath.sources.tables.grid import Chunk, Grid, cell_text, chunk_of, extent, title_rows, unnamed
from answerpath.sources.tables.values import is_value, may_be_value

_DEFAULT_NAME = re.compile(
    r"(?:sheet|tabelle|feuil|hoja|foglio|blad|planilha|лист|シート|工作表|data) ?\d*", re.I
)
_NOTES_NAME = re.compile(r"read[ _-]?me|notes?|about|info|instructions|cover|legend", re.I)
_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>')
_UNSAVED_FORMULA = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_SHEET_DIGITS = 15  # what a spreadsheet keeps and shows of a number
_Rows = list[tuple[int, list[str]]]  # each with its line


def read_workbook(data: bytes, reading: Reading) -> Iterator[Grid]:
    import python_calamine as calamine

    _check_sheets(data, reading)
    wanted = reading.options.sheet
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
        chosen = [sheet for sheet in sheets if wanted is None or sheet.name.casefold() == wanted.casefold()]
        if wanted is not None and not chosen:
            raise reading.error(
                f"has no sheet {shown(wanted)}; its sheets are: {', '.join(book.sheet_names)}"
            )
        for sheet in chosen:
            if sheet.visible != calamine.SheetVisibleEnum.Visible and wanted is None:
                reading.warn(f"the hidden sheet {shown(sheet.name)} was left out; --sheet reads it")
                continue
            for grid in _sheet(book.get_sheet_by_name(sheet.name), reading):
                notes = len(grid.header) == 1 and _NOTES_NAME.fullmatch(sheet.name)
                if notes and len(chosen) > 1:
                    reading.warn(f"the sheet {shown(sheet.name)} was left out as notes; --sheet reads it")
                else:
                    yield grid
    except calamine.PasswordError:
        raise reading.error("the workbook is encrypted; save a copy with no password") from None
    except calamine.CalamineError as error:
        raise reading.error(f"not a workbook, or a damaged one ({error}); save it again as .xlsx") from None


def _check_sheets(data: bytes, reading: Reading) -> None:
    """The parser fills the whole rectangle that a sheet's cells span, so that is measured first."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for name in archive.namelist():
                if "worksheets/" not in name or not name.endswith(".xml"):
                    continue
                content = archive.read(name)
                height = width = 0
                for letters, row in (found.groups() for found in _CELL.finditer(content)):
                    height = max(height, int(row[:12]))
                    width = max(width, sum((c - 64) * 26**at for at, c in enumerate(reversed(letters))))
                if height * width > limits.SHEET_CELLS:
                    message = f"a sheet spans more than the limit of {limits.SHEET_CELLS:,} cells"
                    raise reading.error(f"{message}; delete the stray cells far from the table")
                if _UNSAVED_FORMULA.search(content):
                    reading.warn(
                        "some formulas have no saved result; open the workbook in a spreadsheet and save it"
                    )
    except (zipfile.BadZipFile, NotImplementedError, RuntimeError, ValueError, EOFError, zlib.error):
        return  # an older format, or damage that the parser will report


def _sheet(sheet: Any, reading: Reading) -> Iterator[Grid]:
    cells = sheet.to_python(skip_empty_area=False)
    merged = sheet.merged_cell_ranges or ()
    for (top, left), (bottom, _) in merged:
        for row in cells[top + 1 : bottom + 1]:  # a cell merged downwards holds for each of its rows
            if left < len(row):
                row[left] = cells[top][left]
    texts = ([cell_text(_as_shown(value)) for value in row] for row in cells)
    rows = [(line, row) for line, row in enumerate(texts, 1) if extent(row)]
    if start := reading.options.header_row:
        rows = [(line, row) for line, row in rows if line >= start]
    elif titles := title_rows([row for _, row in rows[:200]]):
        reading.account["titles"] = reading.account.get("titles", 0) + titles
        rows = rows[titles:]
    if not rows:
        return
    rows = _one_header(rows, merged)
    first, *others = _stacked(rows) if reading.options.header_row is None else [rows]
    yield _grid(first, reading.stem if _DEFAULT_NAME.fullmatch(sheet.name) else sheet.name, sheet.name)
    for table in others:
        title = next(filter(None, table[0][1]))
        table = table[_filled(table[0][1]) == 1 :]
        reading.warn(
            f"{sheet.name}: another table was taken to start at row {table[0][0]}; "
            "with --header-row, a sheet is one table"
        )
        yield _grid(table, title, f"{sheet.name}, row {table[0][0]}")


def _grid(rows: _Rows, name: str, locator: str) -> Grid:
    used = [at for at in range(len(rows[0][1])) if any(row[at].strip() for _, row in rows)]
    chunk = chunk_of([[row[at] for at in used] for _, row in rows], (line for line, _ in rows))
    return Grid(name, [unnamed(at) for at in range(len(used))], iter([chunk]), None, locator, "point")


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _one_header(rows: _Rows, merged: Sequence[tuple[tuple[int, int], tuple[int, int]]]) -> _Rows:
    """Join a header of two rows, in which a heading that spans columns stands over one for each."""
    (line, upper), *rest = rows
    spans = [(left, right) for (top, left), (bottom, right) in merged if top == bottom == line - 1]
    if not spans or len(rest) < 2 or rest[0][0] != line + 1:
        return rows
    lower, header = rest[0][1], list(upper)
    for left, right in spans:
        header[left : right + 1] = [upper[left]] * len(header[left : right + 1])
    spanned = {at for left, right in spans for at in range(left, right + 1)}
    if any(cell not in ("", upper[at]) for at, cell in enumerate(lower) if at not in spanned and upper[at]):
        return rows
    joined = [" ".join(dict.fromkeys(filter(None, pair))) for pair in zip(header, lower, strict=True)]
    return [(line + 1, joined), *rest[1:]]


def _stacked(rows: _Rows) -> list[_Rows]:
    """The tables of a sheet. After a gap, a new row of words that stands over values starts another."""
    starts = [0]
    for at in range(2, len(rows) - 2):
        gap = rows[at][0] - rows[at - 1][0] - 1
        if not gap:
            continue
        titled = _filled(rows[at][1]) == 1
        header, below = rows[at + titled][1], rows[at + titled + 1][1]
        if header == rows[starts[-1]][1] or _filled(header) < max(2, _filled(below)):
            continue
        if any(map(may_be_value, filter(None, header))):
            continue
        values = list(map(is_value, below))
        # One word in a column of numbers, in a row like the others, is only a stray.
        stray = sum(values) == 1 and gap == 1 and values == list(map(is_value, rows[at - 1][1]))
        if any(values) and not stray:
            starts.append(at)
    return [rows[start:end] for start, end in pairwise([*starts, len(rows)])]


def _as_shown(value: object) -> object:
    return float(f"{value:.{_SHEET_DIGITS}g}") if isinstance(value, float) and value % 1 else value


def read_parquet(data: bytes, reading: Reading) -> Iterator[Grid]:
    from pyarrow import parquet

    def batches() -> Iterator[pa.RecordBatch]:
        size = 0
        try:
            for rows in parquet.ParquetFile(pa.BufferReader(data)).iter_batches(BATCH_ROWS):
                size += rows.nbytes
                limits.check_size(size, None, reading.name, reading.options, whole=False)
                yield rows
        except (pa.ArrowException, OSError) as error:
            raise reading.error(f"not a Parquet file, or a damaged one ({error}); export it again") from None

    return arrow_grids(batches(), reading)


def arrow_grids(batches: Iterator[pa.RecordBatch], reading: Reading) -> Iterator[Grid]:
    if (first := next(batches, None)) is None:
        return
    kept, names = _named_columns(first.schema)
    every: Iterable[pa.RecordBatch] = (r.select(kept).rename_columns(names) for r in chain([first], batches))
    if any(re.search("struct<|map<", str(field.type)) for field in first.schema):
        records = (row for rows in every for row in rows.to_pylist(maps_as_pydicts="lossy"))
        yield from grids_of(records, reading.stem, reading)
    elif names:
        chunks = (Chunk(list(map(_texts, rows.columns))) for rows in every if len(rows))
        yield Grid(reading.stem, names, chunks, decimal="point")


def _named_columns(schema: pa.Schema) -> tuple[list[int], list[str]]:
    """The columns to read. A data frame's index with no name only counts its rows, unless it is text."""
    found = {}
    for at, field in enumerate(schema):
        if not field.name.startswith("__index_level_"):
            found[at] = field.name
        elif "string" in str(field.type):
            found[at] = "id" if "name" in schema.names else "name"
    return list(found), list(found.values())


def _texts(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("s", column.type.tz), safe=False)  # its text ends with the zone
    if str(column.type).startswith(("string", "large_string", "int", "uint", "bool", "date32", "timestamp")):
        return column.cast(pa.string()).fill_null("")
    if str(column.type) == "float":  # by way of text, so that 0.1 does not become 0.10000000149
        column = column.cast(pa.string()).cast(pa.float64())
    return pa.array(map(cell_text, column.to_pylist()), pa.string())
