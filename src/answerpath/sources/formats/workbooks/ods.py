"""The look of the sheets of an OpenDocument spreadsheet. Its number styles become format codes."""

import re
import zipfile
from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
from lxml import etree

from answerpath.sources.formats.workbooks.look import Look, check_span, sums_own_column

_OFFICE, _TABLE, _STYLE, _NUMBER = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "table", "style", "datastyle")
)
_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_MARGIN = "{urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0}margin-left"
_POINTS = {"pt": 1.0, "mm": 2.83, "cm": 28.3, "in": 72.0}
_PARTS = {"year": "yy", "month": "m", "day": "d", "hours": "h", "minutes": "m", "seconds": "s"}
_FIXED = {"am-pm": "AM/PM", "text-content": "@", "boolean": "BOOLEAN", "fraction": "?/?"}
_LAST_COLUMN, _LAST_ROW = 1 << 14, 1 << 20
_INHERITED = 20  # styles that one may descend from
Element = etree._Element


class _Styles:
    def __init__(self) -> None:
        self.codes = ["General"]
        self.indents: dict[int, int] = {}
        self._numbers: dict[str, Element] = {}
        self._cells: dict[str, Element] = {}
        self._places: dict[str, int] = {}

    def learn(self, root: Element) -> None:
        for it in root.iter(f"{_NUMBER}*", f"{_STYLE}style"):
            if name := it.get(f"{_STYLE}name"):
                (self._cells if it.tag == f"{_STYLE}style" else self._numbers)[name] = it

    def place(self, name: str) -> int:
        """Where in `codes` the format of a cell with this style is."""
        if name not in self._places:
            self._places[name] = len(self.codes)
            self.indents[len(self.codes)] = self._indent(name)
            self.codes.append(self._code(name))
        return self._places[name]

    def _indent(self, name: str) -> int:
        style = self._cells.get(name)
        paragraph = None if style is None else style.find(f"{_STYLE}paragraph-properties")
        margin = "" if paragraph is None else paragraph.get(_MARGIN, "")
        found = re.fullmatch(r"(\d{1,2}(?:\.\d+)?)(pt|mm|cm|in)", margin)
        return round(float(found[1]) * _POINTS[found[2]]) if found else 0

    def _code(self, name: str) -> str:
        for _ in range(_INHERITED):
            if (style := self._cells.get(name)) is None:
                break
            if (own := self._numbers.get(style.get(f"{_STYLE}data-style-name", ""))) is not None:
                sections = [
                    f"[{it.get(f'{_STYLE}condition', '').removeprefix('value()')}]{_section(other)}"
                    for it in own.iter(f"{_STYLE}map")
                    if (other := self._numbers.get(it.get(f"{_STYLE}apply-style-name", ""))) is not None
                ]
                return ";".join([*sections, _section(own)])
            name = style.get(f"{_STYLE}parent-style-name", "")
        return "General"


def _quoted(text: str | None) -> str:
    return "".join(f"\\{character}" for character in text or "")


def _section(style: Element) -> str:
    elapsed = style.get(f"{_NUMBER}truncate-on-overflow") == "false"
    code = ""
    for part in style.iterchildren(f"{_NUMBER}*"):
        name, long = str(part.tag).removeprefix(_NUMBER), part.get(f"{_NUMBER}style") == "long"
        places = part.get(f"{_NUMBER}decimal-places")
        decimals = "." + "0" * min(int(places), 30) if places and int(places) else ""
        if name in ("text", "currency-symbol"):
            text = _quoted(part.text)
            code += text.replace("\\%", "%") if style.tag == f"{_NUMBER}percentage-style" else text
        elif name == "number":
            code += _digits(part, decimals) if places else "General"
        elif name == "scientific-number":
            code += f"0{decimals}E+00"
        elif name == "day-of-week" or part.get(f"{_NUMBER}textual") == "true":
            code += name[0] * (3 + long)
        elif name in _PARTS:
            letters = _PARTS[name] * (1 + long)
            code, elapsed = code + (f"[{letters}]" if elapsed else letters) + decimals, False
        else:
            code += _FIXED.get(name, "")
    return code


def _digits(part: Element, decimals: str) -> str:
    digits = list("0" * min(int(part.get(f"{_NUMBER}min-integer-digits", "1")), 30) or "#")
    for text in part.iterchildren(f"{_NUMBER}embedded-text"):
        position = min(int(text.get(f"{_NUMBER}position", "0")), 30)
        digits[:0] = "#" * (position + 1 - len(digits))
        digits[-position - 1] += _quoted(text.text)
    thousands = len(part.get(f"{_NUMBER}display-factor", "1")) // 3
    return "".join(digits) + decimals + "," * thousands


def looks(archive: zipfile.ZipFile) -> Callable[[str], Look]:
    """A function from a sheet's name to its look."""
    styles, found = _Styles(), {}
    if "styles.xml" in archive.namelist():
        styles.learn(etree.fromstring(archive.read("styles.xml"), etree.XMLParser(resolve_entities=False)))
    tags = [f"{_OFFICE}automatic-styles", *(_TABLE + name for name in ("table", "table-column", "table-row"))]
    sheet = _Sheet(styles)
    with archive.open("content.xml") as content:
        for _, element in etree.iterparse(content, tag=tags, resolve_entities=False):
            if element.tag == tags[0]:
                styles.learn(element)
                continue
            if element.tag == tags[1]:
                sheet.look.cells = np.array(sheet.cells, np.int64).reshape(-1, 3)
                found[element.get(f"{_TABLE}name")], sheet = sheet.look, _Sheet(styles)
            else:
                (sheet.add_columns if element.tag == tags[2] else sheet.add_rows)(element)
            element.clear()
    return found.__getitem__


def _count(element: Element, name: str) -> int:
    return int(element.get(f"{_TABLE}number-{name}", "1"))


def _is_hidden(element: Element) -> bool:
    return element.get(f"{_TABLE}visibility", "visible") != "visible"


class _Sheet:
    """One sheet, as its columns and rows go by. Each may stand for many that are alike."""

    def __init__(self, styles: _Styles) -> None:
        self.look, self._styles = Look(styles.codes, indents=styles.indents), styles
        self.cells: list[tuple[int, int, int]] = []
        self._defaults: list[str] = []
        self._row = self._width = 0

    def add_columns(self, element: Element) -> None:
        first = len(self._defaults)
        count = min(_count(element, "columns-repeated"), _LAST_COLUMN - first)
        self._defaults += [element.get(f"{_TABLE}default-cell-style-name", "")] * count
        if _is_hidden(element):
            self.look.hidden_columns.update(range(first, first + count))

    def add_rows(self, element: Element) -> None:
        rows = range(self._row, self._row + _count(element, "rows-repeated"))
        self._row = rows.stop
        for cell, columns in self._filled(element):
            self._width = max(self._width, columns.stop)
            check_span(rows.stop, self._width)
            own = cell.get(f"{_TABLE}style-name") or element.get(f"{_TABLE}default-cell-style-name")
            formula = cell.get(f"{_TABLE}formula", "")
            text = cell.findtext("{*}p", "") if formula else ""
            for row, column in product(rows, columns):
                style = own or (self._defaults[column] if column < len(self._defaults) else "")
                self.cells.append((row, column, self._styles.place(style)))
                if cell.get(_TYPE) == "error" or text in ("TRUE", "FALSE"):
                    self.look.texts[row, column] = text
            if sums_own_column(formula, columns.start):
                self.look.summed.add(rows.start)
            height, width = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
            if height * width > 1:
                end = (rows.start + height - 1, columns.start + width - 1)
                self.look.merged.append(((rows.start, columns.start), end))
        if _is_hidden(element):
            self.look.hidden_rows.update(range(rows.start, min(rows.stop, _LAST_ROW)))

    @staticmethod
    def _filled(row: Element) -> Iterator[tuple[Element, range]]:
        column = 0
        for cell in row.iterchildren(f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell"):
            columns = range(column, column + _count(cell, "columns-repeated"))
            column = columns.stop
            if cell.get(f"{_OFFICE}value-type"):
                yield cell, columns
