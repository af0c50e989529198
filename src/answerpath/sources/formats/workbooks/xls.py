"""The look of the sheets of an Excel 97-2003 workbook."""

import io
from collections.abc import Callable
from functools import cache

import numpy as np
import xlrd

from answerpath.sources.formats.workbooks.look import Look


def looks(data: bytes) -> Callable[[str], Look | None]:
    """A function from a sheet's name to its look. The file is opened only once its values have been."""

    @cache
    def book() -> xlrd.Book:
        return xlrd.open_workbook(
            file_contents=data, formatting_info=True, on_demand=True, ragged_rows=True, logfile=io.StringIO()
        )

    def look(name: str) -> Look | None:
        try:
            return _look(book(), name)
        except Exception:  # noqa: BLE001 - xlrd reports a damaged record by whatever error it runs into
            return None

    return look


def _look(book: xlrd.Book, name: str) -> Look:
    formats = (book.format_map.get(style.format_key) for style in book.xf_list)
    codes = ["General", *((found and found.format_str) or "General" for found in formats)]
    sheet, look, cells = book.sheet_by_name(name), Look(codes, from_1904=bool(book.datemode)), []
    for row in range(sheet.nrows):
        for column, cell in enumerate(sheet.row(row)):
            if cell.ctype == xlrd.XL_CELL_ERROR:
                look.texts[row, column] = xlrd.error_text_from_code.get(cell.value, "#N/A")
            elif cell.ctype not in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
                cells.append((row, column, cell.xf_index + 1 if cell.xf_index + 1 < len(codes) else 0))
    look.cells = np.array(cells, np.int64).reshape(-1, 3)
    look.indents = {at: style.alignment.indent_level for at, style in enumerate(book.xf_list, 1)}
    look.hidden_rows = {row for row, info in sheet.rowinfo_map.items() if info.hidden}
    look.hidden_columns = {column for column, info in sheet.colinfo_map.items() if info.hidden}
    book.unload_sheet(name)
    return look
