"""A workbook's sheets as grids."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import Any

import python_calamine as calamine
from lxml import etree

from answerpath.language.phrases import first_few, plural
from answerpath.sources import limits
from answerpath.sources.formats.workbooks import ods, xlsx
from answerpath.sources.formats.workbooks.cells import cells_of
from answerpath.sources.formats.workbooks.look import Look, Place, TooWide
from answerpath.sources.reading import Reading, shown
from answerpath.sources.series.names import is_default_name
from answerpath.sources.tables.grid import Grid, extent
from answerpath.sources.tables.headers import Row, Spans
from answerpath.sources.tables.layout import Page, column_letters, grids_on, name_apart
from answerpath.sources.vocabulary import relation_for

_NOTES_NAME = re.compile(r"read[ _-]?me|notes?|about|info|instructions|cover|legend", re.I)
_DAMAGE = (zipfile.BadZipFile, zlib.error, etree.LxmlError, LookupError, ValueError, EOFError, RuntimeError)
_YEARS = range(1900, 2100)


def read_workbook(data: bytes, reading: Reading) -> Iterator[Grid]:
    try:
        grids = list(_grids(data, reading))
    except TooWide:
        message = f"a sheet spans more than the limit of {limits.SHEET_CELLS:,} cells"
        raise reading.error(f"{message}; delete the stray cells far from the table") from None
    except calamine.PasswordError:
        raise reading.error("the workbook is encrypted; save a copy with no password") from None
    except calamine.CalamineError as error:
        raise reading.error(f"not a workbook, or a damaged one ({error}); save it again as .xlsx") from None
    unnamed = [grid for grid in grids if grid.name == reading.stem and is_default_name(grid.sheet)]
    if len({tuple(map(relation_for, grid.sample[0])) for grid in unnamed}) > 1:
        for grid in unnamed:  # they cannot all be what the file is called
            grid.name = grid.title or next(filter(None, grid.sample[0]), grid.sheet)
    name_apart(grids)
    return iter(grids)


def _grids(data: bytes, reading: Reading) -> Iterator[Grid]:
    look_of, wanted = _looks(data), reading.options.sheet
    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    chosen = [sheet for sheet in sheets if wanted is None or sheet.name.casefold() == wanted.casefold()]
    if wanted is not None and not chosen:
        raise reading.error(f"has no sheet {shown(wanted)}; its sheets are: {', '.join(book.sheet_names)}")
    for sheet in chosen:
        if sheet.visible != calamine.SheetVisibleEnum.Visible and wanted is None:
            reading.warn(f"the hidden sheet {shown(sheet.name)} was left out; --sheet reads it")
            continue
        if (look := look_of(sheet.name)) is None:
            reading.warn(
                "its number formats and hidden rows cannot be read, so 4.5% is 0.045, amounts have no "
                "currency and codes no leading zeros; save it as .xlsx"
            )
        for grid in _sheet(book.get_sheet_by_name(sheet.name), look or Look(), reading):
            if len(grid.header) == 1 and _NOTES_NAME.fullmatch(sheet.name) and len(chosen) > 1:
                reading.warn(f"the sheet {shown(sheet.name)} was left out as notes; --sheet reads it")
            else:
                yield grid


def _looks(data: bytes) -> Callable[[str], Look | None]:
    """There is no look for .xlsb, nor for a file so odd that only the parser of values can read it."""
    if not data.startswith(b"PK"):
        from answerpath.sources.formats.workbooks import xls

        return xls.looks(data)
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        look = ods.looks(archive) if "content.xml" in archive.namelist() else xlsx.looks(archive)
    except _DAMAGE:
        return lambda _: None

    def guarded(name: str) -> Look | None:
        try:
            return look(name)
        except _DAMAGE:
            return None

    return guarded


def _sheet(sheet: Any, look: Look, reading: Reading) -> list[Grid]:
    if look.unsaved_formulas:
        reading.warn("some formulas have no saved result; open the workbook in a spreadsheet and save it")
    if not (values := sheet.to_python(skip_empty_area=False)):
        return []
    cells = cells_of(values, look, sheet.name, reading)
    spans = _unmerge(values, cells.rows, sheet.merged_cell_ranges or look.merged)
    hidden = _hidden(cells.rows, look, sheet.name, reading)
    lines = (line for line in range(1, len(values) + 1) if line - 1 not in hidden.hidden_rows)
    page = Page(
        [
            Row(at, line, cells.rows[line - 1])
            for at, line in enumerate(lines)
            if extent(cells.rows[line - 1])
        ],
        [at for at in range(len(values[0])) if at not in hidden.hidden_columns],
        spans,
        cells.units,
    )
    grids = grids_on(page, reading.stem if is_default_name(sheet.name) else sheet.name, sheet.name, reading)
    for grid in grids:
        grid.decimal, grid.summed = cells.decimal, frozenset(row + 1 for row in look.summed)
    return grids


def _unmerge(values: list[list[Any]], rows: list[list[str]], merged: list[tuple[Place, Place]]) -> Spans:
    """A cell merged downwards holds for each of its rows, but an amount is not counted again."""
    spans: Spans = {}
    for (top, left), (bottom, right) in merged:
        if top >= len(rows) or left >= len(rows[0]):
            continue
        value = values[top][left]
        is_amount = (
            isinstance(value, int | float) and left > 0 and not (value % 1 == 0 and int(value) in _YEARS)
        )
        for row in range(top, min(bottom + 1, len(rows))):
            if not is_amount:
                rows[row][left] = rows[top][left]
            if right > left:
                spans.setdefault(row + 1, []).append((left, min(right, len(rows[0]) - 1)))
    return spans


def _hidden(rows: list[list[str]], look: Look, sheet: str, reading: Reading) -> Look:
    """Say what is hidden. The result's hidden rows and columns are those to leave out."""
    count = sum(row < len(rows) and extent(rows[row]) > 0 for row in look.hidden_rows)
    columns = [at for at in sorted(look.hidden_columns) if at < len(rows[0]) and any(row[at] for row in rows)]
    said = [plural(count, "hidden or filtered row")] if count else []
    if columns:
        said.append(
            f"{plural(len(columns), 'hidden column')} ({first_few(list(map(column_letters, columns)), 5)})"
        )
    if said:
        done = "left out" if reading.options.skip_hidden else "read"
        remedy = "" if reading.options.skip_hidden else "; --skip-hidden leaves out what is hidden"
        reading.warn(
            f"{sheet}: {' and '.join(said)} {'were' if count + len(columns) > 1 else 'was'} {done}{remedy}"
        )
    return look if reading.options.skip_hidden else Look()
