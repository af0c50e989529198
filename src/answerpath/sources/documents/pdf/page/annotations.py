"""What lies over a page: the values of form fields, typed text, and marks that strike out or cover."""

import math
from collections.abc import Callable
from ctypes import c_ushort
from dataclasses import dataclass, field
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from answerpath.sources.documents.pdf.geometry import Box
from answerpath.sources.documents.pdf.page.drawing import Fill
from answerpath.sources.documents.pdf.page.frame import placed

TICKED, UNTICKED = "☒", "☐"
_NOT_SHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_CHOICES = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_TICKS = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)


@dataclass(slots=True, eq=False)
class Field(Box):
    value: str
    name: str = ""  # what its tooltip calls it, for when the page does not


@dataclass(slots=True)
class Annotations:
    fields: list[Field] = field(default_factory=list)
    strokes: list[Box] = field(default_factory=list)
    covers: list[Fill] = field(default_factory=list)


def read_annotations(page: pdfium.PdfPage, matrix: pdfium.PdfMatrix) -> Annotations:
    found = Annotations()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            if not raw.FPDFAnnot_GetFlags(annotation) & _NOT_SHOWN:
                _read(annotation, page, matrix, found)
        finally:
            raw.FPDFPage_CloseAnnot(annotation)
    return found


def _read(annotation: Any, page: pdfium.PdfPage, matrix: pdfium.PdfMatrix, found: Annotations) -> None:
    kind, rect = raw.FPDFAnnot_GetSubtype(annotation), raw.FS_RECTF()
    if kind == raw.FPDF_ANNOT_LINK or not raw.FPDFAnnot_GetRect(annotation, rect):
        return
    box = placed(matrix, rect.left, rect.bottom, rect.right, rect.top)
    sides = box.left, box.top, box.right, box.bottom
    if kind == raw.FPDF_ANNOT_WIDGET and box.width and box.height:
        if (value := _value(page.formenv.raw if page.formenv else None, annotation)) is not None:
            name = _string(raw.FPDFAnnot_GetStringValue, annotation, b"TU")
            found.fields.append(Field(*sides, value, name))
    elif kind == raw.FPDF_ANNOT_FREETEXT:
        if text := _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"):
            found.fields.append(Field(*sides, text))
    elif kind == raw.FPDF_ANNOT_SQUARE:
        found.covers.append(Fill(*sides, math.inf))
    elif kind == raw.FPDF_ANNOT_STRIKEOUT:
        for line in _marked_lines(annotation, matrix) or [box]:
            found.strokes.append(Box(line.left, line.y, line.right, line.y))


def _marked_lines(annotation: Any, matrix: pdfium.PdfMatrix) -> list[Box]:
    lines, quad = [], raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        lines.append(placed(matrix, min(xs), min(ys), max(xs), max(ys)))
    return lines


def _value(form: Any, widget: Any) -> str | None:
    """What a field shows. None for a button, a signature or a password."""
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget) if form else -1
    if kind < 0:  # pages that were merged into another file keep their fields, but lose the form
        is_text = _string(raw.FPDFAnnot_GetStringValue, widget, b"FT") in ("Tx", "Ch")
        return _string(raw.FPDFAnnot_GetStringValue, widget, b"V") if is_text else None
    if kind in _TICKS:
        return TICKED if raw.FPDFAnnot_IsChecked(form, widget) else UNTICKED
    if kind in _CHOICES:
        options = range(raw.FPDFAnnot_GetOptionCount(form, widget))
        if chosen := [n for n in options if raw.FPDFAnnot_IsOptionSelected(form, widget, n)]:
            return ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, widget, n) for n in chosen)
    elif kind != raw.FPDF_FORMFIELD_TEXTFIELD or (
        raw.FPDFAnnot_GetFormFieldFlags(form, widget) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
    ):
        return None
    return _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    size = getter(*arguments, None, 0)
    buffer = (c_ushort * (size // 2 + 1))()
    getter(*arguments, buffer, size)
    return " ".join(bytes(buffer).decode("utf-16-le", "replace").replace("\x00", "").split())
