"""Workbooks, Parquet files and Arrow tables as grids."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from answerpath.sources import limits
from answerpath.sources.batches import BATCH_ROWS
from answerpath.sources.grid import Chunk, Grid, cell_text, chunk_of, extent, title_rows, unnamed
from answerpath.sources.json_records import grids_of
from answerpath.sources.reading import Reading, shown

_DEFAULT_NAME = re.compile(
    r"(?:sheet|tabelle|feuil|hoja|foglio|blad|planilha|лист|シート|工作表|data) ?\d*", re.I
)
_NOTES_NAME = re.compile(r"read[ _-]?me|notes?|about|info|instructions|cover|legend", re.I)
_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>')
_UNSAVED_FORMULA = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_SHEET_DIGITS = 15  # what a spreadsheet keeps and shows of a number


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
            elif grid := _sheet(book.get_sheet_by_name(sheet.name), reading):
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


def _sheet(sheet: Any, reading: Reading) -> Grid | None:
    cells = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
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
        return None
    used = [at for at in range(len(rows[0][1])) if any(row[at].strip() for _, row in rows)]
    chunk = chunk_of([[row[at] for at in used] for _, row in rows], (line for line, _ in rows))
    name = reading.stem if _DEFAULT_NAME.fullmatch(sheet.name) else sheet.name
    return Grid(name, [unnamed(at) for at in range(len(used))], iter([chunk]), None, sheet.name, "point")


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
    names = [name for name in first.schema.names if not name.startswith("__index_level_")]
    every: Iterable[pa.RecordBatch] = chain([first], batches)
    if any("struct<" in str(field.type) for field in first.schema):
        yield from grids_of(
            (row for rows in every for row in rows.select(names).to_pylist()), reading.stem, reading
        )
    elif names:
        kept = [at for at, name in enumerate(first.schema.names) if name in names]
        chunks = (Chunk([_texts(rows.column(at)) for at in kept]) for rows in every if len(rows))
        yield Grid(reading.stem, names, chunks, decimal="point")


def _texts(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_timestamp(column.type):
        column = pc.local_timestamp(column).cast(pa.timestamp("s"), safe=False)
    if str(column.type).startswith(("string", "large_string", "int", "uint", "bool", "date32", "timestamp")):
        return column.cast(pa.string()).fill_null("")
    if str(column.type) == "float":  # by way of text, so that 0.1 does not become 0.10000000149
        column = column.cast(pa.string()).cast(pa.float64())
    return pa.array(map(cell_text, column.to_pylist()), pa.string())
