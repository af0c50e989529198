"""What is drawn on a page beside its text: rules, filled shapes and pictures, in the order of painting."""

from collections.abc import Iterable, Iterator
from ctypes import c_float, c_int, c_uint
from dataclasses import dataclass, field
from itertools import count, pairwise, repeat
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from answerpath.sources.documents.pdf.geometry import FAR, Box
from answerpath.sources.documents.pdf.page.frame import placed

Colour = tuple[int, int, int]
Point = tuple[float, float]

_THICKEST_RULE = 3.2
_SHORTEST_RULE = 2.0
_SLANT = 0.5  # how far a rule's ends may differ from level
_MOST_SEGMENTS = 50_000  # a page with more is a map or a plan, and its further paths are not traced


@dataclass(slots=True, eq=False)
class Fill(Box):
    depth: float  # its place in the order of painting
    colour: Colour | None = None  # None for a picture or a gradient
    solid: bool = False  # it fills its whole box
    picture: bool = False


@dataclass(slots=True)
class Objects:
    """All that is painted, in order. Some programs paint each letter alone, so these are plain lists."""

    handles: list[Any] = field(default_factory=list)
    kinds: list[int] = field(default_factory=list)
    matrices: list[pdfium.PdfMatrix] = field(default_factory=list)  # from the form that holds it to the page
    depths: dict[bytes, int] = field(default_factory=dict)  # its place in the lists, by its address


@dataclass(slots=True)
class Drawing:
    objects: Objects = field(default_factory=Objects)
    horizontal: list[Box] = field(default_factory=list)  # rules, with no thickness
    vertical: list[Box] = field(default_factory=list)
    fills: list[Fill] = field(default_factory=list)


def read_drawing(page: pdfium.PdfPage, matrix: pdfium.PdfMatrix) -> Drawing:
    drawing, budget = Drawing(), _MOST_SEGMENTS
    objects = drawing.objects
    _collect(
        map(raw.FPDFPage_GetObject, repeat(page.raw), range(raw.FPDFPage_CountObjects(page))), matrix, objects
    )
    objects.depths = dict(zip(map(bytes, objects.handles), count(), strict=False))
    for depth, kind in enumerate(objects.kinds):
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            continue
        item, outer = objects.handles[depth], objects.matrices[depth]
        if kind != raw.FPDF_PAGEOBJ_PATH:
            box = _bounds(item, outer)
            picture = kind == raw.FPDF_PAGEOBJ_IMAGE
            if box.width + box.height < FAR:
                drawing.fills.append(Fill(box.left, box.top, box.right, box.bottom, depth, picture=picture))
        elif (budget := budget - raw.FPDFPath_CountSegments(item)) > 0:
            _read_path(item, outer, depth, drawing)
    return drawing


def _collect(items: Iterable[Any], matrix: pdfium.PdfMatrix, objects: Objects) -> None:
    """PDFium itself limits how deeply forms nest."""
    handles = list(items)
    kinds, start = list(map(raw.FPDFPageObj_GetType, handles)), 0
    for end in (*(at for at, kind in enumerate(kinds) if kind == raw.FPDF_PAGEOBJ_FORM), len(kinds)):
        objects.handles += handles[start:end]
        objects.kinds += kinds[start:end]
        objects.matrices += [matrix] * (end - start)
        for form in handles[end : end + 1]:
            inner = map(raw.FPDFFormObj_GetObject, repeat(form), range(raw.FPDFFormObj_CountObjects(form)))
            _collect(inner, _within(form, matrix), objects)
        start = end + 1


def _within(item: Any, outer: pdfium.PdfMatrix) -> pdfium.PdfMatrix:
    own = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(item, own)
    return pdfium.PdfMatrix.from_raw(own).multiply(outer)


def _bounds(item: Any, outer: pdfium.PdfMatrix) -> Box:
    sides = c_float(), c_float(), c_float(), c_float()
    raw.FPDFPageObj_GetBounds(item, *sides)
    return placed(outer, *(side.value for side in sides))


def _read_path(path: Any, outer: pdfium.PdfMatrix, depth: int, drawing: Drawing) -> None:
    filled, stroked = c_int(), c_int()
    raw.FPDFPath_GetDrawMode(path, filled, stroked)
    red, green, blue, alpha = c_uint(), c_uint(), c_uint(), c_uint()
    raw.FPDFPageObj_GetFillColor(path, red, green, blue, alpha)
    for points, straight in _subpaths(path, _within(path, outer)):
        xs, ys = zip(*points, strict=True)
        box = Box(min(xs), min(ys), max(xs), max(ys))
        if not box.width + box.height < FAR:
            continue
        thin = min(box.width, box.height) <= _THICKEST_RULE
        if thin and straight:
            _add_rule(box, drawing)
        elif stroked.value and straight:
            for (x, y), (next_x, next_y) in pairwise(points):
                if min(abs(next_x - x), abs(next_y - y)) <= _SLANT:
                    _add_rule(Box(min(x, next_x), min(y, next_y), max(x, next_x), max(y, next_y)), drawing)
        if filled.value and alpha.value and not thin:
            solid = straight and len(set(points)) == 4 and alpha.value == 255
            colour = red.value, green.value, blue.value
            drawing.fills.append(Fill(box.left, box.top, box.right, box.bottom, depth, colour, solid))


def _subpaths(path: Any, matrix: pdfium.PdfMatrix) -> Iterator[tuple[list[Point], bool]]:
    """The points of each stretch that is drawn without lifting the pen, and whether it has no curve."""
    points: list[Point] = []
    straight, x, y = True, c_float(), c_float()
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        kind = raw.FPDFPathSegment_GetType(segment)
        if kind == raw.FPDF_SEGMENT_MOVETO and points:
            yield points, straight
            points, straight = [], True
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        points.append(matrix.on_point(x.value, y.value))
        straight = straight and kind != raw.FPDF_SEGMENT_BEZIERTO
    if points:
        yield points, straight


def _add_rule(box: Box, drawing: Drawing) -> None:
    if box.width >= max(box.height, _SHORTEST_RULE):
        drawing.horizontal.append(Box(box.left, box.y, box.right, box.y))
    elif box.height >= _SHORTEST_RULE:
        drawing.vertical.append(Box(box.x, box.top, box.x, box.bottom))
