"""Turns a page so that its text stands upright, and measures from its top left corner."""

import math
from collections import Counter

import pypdfium2 as pdfium
from pypdfium2 import raw

from answerpath.sources.documents.pdf.geometry import Box

_SAMPLES = 15


def text_rotation(layer: pdfium.PdfTextPage) -> int:
    """The degrees, clockwise, by which the page must be turned for most of its text to be upright."""
    count, matrix = layer.count_chars(), raw.FS_MATRIX()
    votes: Counter[int] = Counter()
    for index in range(0, count, count // _SAMPLES + 1):
        if raw.FPDFText_IsGenerated(layer.raw, index) == 0:
            raw.FPDFText_GetMatrix(layer.raw, index, matrix)
            backwards = raw.FPDFText_GetFontSize(layer.raw, index) < 0
            if not math.isnan(angle := math.atan2(matrix.b, matrix.a)):
                votes[(round(angle / (math.pi / 2)) + 2 * backwards) % 4] += 1
    return votes.most_common(1)[0][0] * 90 if votes else 0


def page_matrix(page: pdfium.PdfPage) -> pdfium.PdfMatrix:
    """From the file's coordinates to those of the page as it is shown."""
    left, bottom, right, top = page.get_bbox()
    return pdfium.PdfMatrix(
        *{
            0: (1, 0, 0, -1, -left, top),
            90: (0, 1, 1, 0, -bottom, -left),
            180: (-1, 0, 0, 1, right, -bottom),
            270: (0, -1, -1, 0, top, right),
        }[page.get_rotation()]
    )


def placed(matrix: pdfium.PdfMatrix, left: float, bottom: float, right: float, top: float) -> Box:
    return Box(*matrix.on_rect(left, bottom, right, top))
