"""The look of the sheets of an Excel 97-2003 workbook."""

import io
from collections.abc import Callable

import numpy as np
import xlrd

from answerpath.sources.formats.workbooks.look import Look


def looks(data: bytes) -> Callable[[str], Look]:
    """A function from a sheet's name to its look."""
    book = xlrd.open_workbook(
        file_contents=data, formatting_info=True, on_demand=True, ragged_rows=True, logfile=io.StringIO()
    )
    formats = (book.format_map.get(style.format_key) for style in book.xf_list)
    codes = ["General", *((found and found.format_str) or "General" for found in formats)]

    def look(name: str) -> Look:
        sheet, found, cells = book.sheet_by_name(name), Look(codes, from_1904=bool(book.datemode)), []
        for row in range(sheet.nrows):
            for column, cell in enumerate(sheet.row(row)):
                if cell.ctype == xlrd.XL_CELL_ERROR:
                    found.texts[row, column] = xlrd.error_text_from_code.get(cell.value, "#N/A")
                elif cell.ctype not in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
                    cells.append((row, column, cell.xf_index + 1 if cell.xf_index + 1 < len(codes) else 0))
        found.cells = np.array(cells, np.int64).reshape(-1, 3)
        found.hidden_rows = {row for row, info in sheet.rowinfo_map.items() if info.hidden}
        found.hidden_columns = {column for column, info in sheet.colinfo_map.items() if info.hidden}
        book.unload_sheet(name)
        return found

    return look
