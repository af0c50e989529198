"""The tables that a tagged PDF declares: which marked content is in which cell of which row."""

from collections.abc import Iterator
from ctypes import c_float, create_string_buffer
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

_DEEPEST = 60


class TaggedCell(NamedTuple):
    tags: list[int]
    is_header: bool
    rows: int  # how many it spans


TaggedTable = list[list[TaggedCell]]  # blank cells may be missing, so places in a row say nothing


def read_tagged_tables(page: pdfium.PdfPage) -> list[TaggedTable]:
    if not (tree := raw.FPDF_StructTree_GetForPage(page)):
        return []
    try:
        count = raw.FPDF_StructTree_CountChildren(tree)
        roots = filter(None, (raw.FPDF_StructTree_GetChildAtIndex(tree, index) for index in range(count)))
        return [table for root in roots for table in _tables(root, 0)]
    finally:
        raw.FPDF_StructTree_Close(tree)


def _tables(element: Any, depth: int) -> Iterator[TaggedTable]:
    """The innermost tables: one that holds another only lays out the page."""
    if depth > _DEEPEST:
        return
    inner = [table for child in _children(element) for table in _tables(child, depth + 1)]
    if inner or _kind(element) != "Table":
        yield from inner
        return
    parts = ([part] if _kind(part) == "TR" else _children(part) for part in _children(element))
    yield [[_cell(cell) for cell in _children(row)] for rows in parts for row in rows if _kind(row) == "TR"]


def _cell(element: Any) -> TaggedCell:
    rows = c_float(1)
    for index in range(raw.FPDF_StructElement_GetAttributeCount(element)):
        attributes = raw.FPDF_StructElement_GetAttributeAtIndex(element, index)
        if attributes and (value := raw.FPDF_StructElement_Attr_GetValue(attributes, b"RowSpan")):
            raw.FPDF_StructElement_Attr_GetNumberValue(value, rows)
    return TaggedCell(list(_tags(element, 0)), _kind(element) == "TH", int(rows.value))


def _tags(element: Any, depth: int) -> Iterator[int]:
    for index in range(raw.FPDF_StructElement_CountChildren(element) if depth < _DEEPEST else 0):
        if child := raw.FPDF_StructElement_GetChildAtIndex(element, index):
            yield from _tags(child, depth + 1)
        elif (tag := raw.FPDF_StructElement_GetChildMarkedContentID(element, index)) >= 0:
            yield tag


def _children(element: Any) -> Iterator[Any]:
    """Those on this page."""
    count = raw.FPDF_StructElement_CountChildren(element)
    return filter(None, (raw.FPDF_StructElement_GetChildAtIndex(element, index) for index in range(count)))


def _kind(element: Any) -> str:
    buffer = create_string_buffer(32)
    raw.FPDF_StructElement_GetType(element, buffer, len(buffer))
    return buffer.raw.decode("utf-16-le", "replace").rstrip("\x00")
