"""The look of the sheets of an Office Open XML workbook.

A sheet may have millions of cells, so its tags are taken apart by Arrow, a whole column at a time.
"""

import posixpath
import re
import zipfile
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from lxml import etree

from answerpath.sources.batches import flags
from answerpath.sources.formats.workbooks.look import Look, check_span, column_number, sums_own_column

_DAY, _TIME = "yyyy-mm-dd", "h:mm:ss"
# The formats that a file may use without defining them. Dates and currencies follow the reader's region.
_BUILT_IN = {
    **dict.fromkeys((1, 3, 5, 6, 37, 38, 41, 42), "0"),
    **dict.fromkeys((2, 4, 7, 8, 39, 40, 43, 44), "0.00"),
    **dict.fromkeys((14, 15, 16, 27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58), _DAY),
    **{9: "0%", 10: "0.00%", 11: "0.00E+00", 17: "mmm-yy", 18: "h:mm AM/PM", 19: f"{_TIME} AM/PM"},
    **{20: "h:mm", 21: _TIME, 22: f"{_DAY} h:mm", 32: "h:mm", 33: _TIME},
    **{45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0"},
}
_UNSAVED_FORMULA = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_LAST_COLUMN, _DEEPEST = 16_384, 250


def looks(archive: zipfile.ZipFile) -> Callable[[str], Look]:
    """A function from a sheet's name to its look."""
    path = _targets(archive, "", "officeDocument").popitem()[1]
    book, places = _parse(archive, path), _targets(archive, path, "worksheet")
    sheets = {
        sheet.get("name"): places.get(str(value))
        for sheet in book.iter("{*}sheet")
        for name, value in sheet.items()
        if str(name).endswith("}id")
    }
    from_1904 = any(it.get("date1904") in ("1", "true") for it in book.iter("{*}workbookPr"))
    codes, indents = ["General"], {}
    for styles in (_parse(archive, place) for place in _targets(archive, path, "styles").values()):
        own = styles.iterfind("{*}numFmts/{*}numFmt")
        known = _BUILT_IN | {int(it.get("numFmtId", "0")): it.get("formatCode", "") for it in own}
        for style in styles.iterfind("{*}cellXfs/{*}xf"):
            for alignment in style.iterfind("{*}alignment[@indent]"):
                indents[len(codes)] = min(int(alignment.get("indent", "0")), _DEEPEST)
            codes.append(known.get(int(style.get("numFmtId", "0"))) or "General")

    def look(name: str) -> Look:
        return _look(archive.read(sheets[name] or ""), Look(codes, indents=indents, from_1904=from_1904))

    return look


def _parse(archive: zipfile.ZipFile, path: str) -> etree._Element:
    return etree.fromstring(archive.read(path), etree.XMLParser(resolve_entities=False))


def _targets(archive: zipfile.ZipFile, path: str, kind: str) -> dict[str, str]:
    """The parts of one kind that a part refers to, by their ids."""
    folder, name = posixpath.split(path)
    return {
        it.get("Id", ""): posixpath.normpath(posixpath.join("/", folder, it.get("Target", ""))).lstrip("/")
        for it in _parse(archive, posixpath.join(folder, "_rels", f"{name}.rels"))
        if it.get("Type", "").endswith(f"/{kind}")
    }


def _look(content: bytes, look: Look) -> Look:
    look.unsaved_formulas = _UNSAVED_FORMULA.search(content) is not None
    if prefix := re.search(rb"<(\w+:)sheetData", content):
        content = content.replace(b"<" + prefix[1], b"<")
    tags = pc.split_pattern(pa.array([content], pa.large_binary()).cast(pa.large_string()), "<").flatten()
    row_at, cell_at = (np.flatnonzero(_called(tags, name)) for name in ("row", "c"))
    row_tags, cell_tags = tags.take(row_at), tags.take(cell_at)
    numbers = _counted(_number(row_tags, "r") - 1, np.zeros(len(row_at), bool))
    within = np.searchsorted(row_at, cell_at) - 1
    letters = _attribute(cell_tags, "r", "[A-Z]{1,3}").fill_null("").dictionary_encode()
    columns = np.array(list(map(column_number, letters.dictionary.to_pylist())), np.int64)
    columns = _counted(columns[letters.indices.to_numpy()], np.diff(within, prepend=-1) > 0)
    styles = np.maximum(_number(cell_tags, "s"), 0) + 1
    cells = np.column_stack([numbers[within], columns, np.where(styles < len(look.codes), styles, 0)])
    following = tags.take(np.minimum(cell_at + 1, len(tags) - 1))
    look.cells = cells[flags(pc.match_substring_regex(following, r"^(v|f|is)[\s>]"))]

    check_span(*(look.cells[:, :2].max(axis=0, initial=0) + 1).tolist())

    look.hidden_rows = set(numbers[_is_hidden(row_tags)].tolist())
    spans = tags.filter(_called(tags, "col"))
    spans = spans.filter(_is_hidden(spans))
    for first, last in zip(_number(spans, "min"), _number(spans, "max"), strict=True):
        look.hidden_columns.update(range(first - 1, min(last, _LAST_COLUMN)))
    for at in np.flatnonzero(flags(pc.match_substring_regex(following, r"^f[^>]*>\+?SU"))).tolist():
        if sums_own_column(following[at].as_py().partition(">")[2], cells[at, 1]):
            look.summed.add(int(cells[at, 0]))
    for at in np.flatnonzero(flags(pc.match_substring(cell_tags, ' t="e"'))).tolist():
        texts = tags[cell_at[at] : cell_at[at] + 4].to_pylist()
        look.texts[cells[at, 0], cells[at, 1]] = next((t[2:] for t in texts if t.startswith("v>#")), "")
    return look


def _called(tags: pa.Array, name: str) -> np.ndarray:
    return np.asarray(np.logical_or.reduce([flags(pc.starts_with(tags, name + end)) for end in " >/\n"]))


def _attribute(tags: pa.Array, name: str, value: str) -> pa.Array:
    return pc.struct_field(pc.extract_regex(tags, rf"""\s{name}=["'](?P<value>{value})"""), "value")


def _number(tags: pa.Array, name: str) -> np.ndarray:
    """An attribute of each tag, or 0."""
    return np.asarray(_attribute(tags, name, r"\d{1,12}").cast(pa.int64()).fill_null(0).to_numpy())


def _is_hidden(tags: pa.Array) -> np.ndarray:
    return flags(_attribute(tags, "hidden", "1|true").is_valid())


def _counted(numbers: np.ndarray, restarts: np.ndarray) -> np.ndarray:
    """A row or cell may leave out its number, here -1, and is then the next one."""
    for at in np.flatnonzero(numbers < 0).tolist():
        numbers[at] = 0 if not at or restarts[at] else numbers[at - 1] + 1
    return numbers
