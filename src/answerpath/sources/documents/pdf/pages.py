"""One page, as lines of what is seen on it. All that needs PDFium happens here, one page at a time."""

import re
from contextlib import ExitStack, closing
from ctypes import c_double
from dataclasses import dataclass, field
from statistics import median

import pypdfium2 as pdfium
from pypdfium2 import raw

from answerpath.sources.documents.pdf.fragments import fragments_of
from answerpath.sources.documents.pdf.geometry import Bands, Box
from answerpath.sources.documents.pdf.layout.fields import with_fields
from answerpath.sources.documents.pdf.lines import Fragment, Line, lines_of
from answerpath.sources.documents.pdf.page.annotations import Field, read_annotations
from answerpath.sources.documents.pdf.page.drawing import Drawing, read_drawing
from answerpath.sources.documents.pdf.page.frame import page_matrix, text_rotation
from answerpath.sources.documents.pdf.page.tags import read_tagged_tables
from answerpath.sources.documents.pdf.page.visibility import seen_words, without_struck
from answerpath.sources.documents.pdf.page.words import TextLayer, Word
from answerpath.sources.documents.pdf.tables.ruled import find_ruled
from answerpath.sources.documents.pdf.tables.tagged import find_tagged, may_have_tagged

_STAMP = 12  # a page with a picture and no more characters than this holds a page number at most
_WATERMARK = 3  # times the size of the words that it lies across
_IDEOGRAPHS = re.compile("[\u3040-\u30ff\u3400-\u9fff]{2}")


@dataclass(slots=True)
class Page:
    number: int
    height: float
    lines: list[Line] = field(default_factory=list)
    rules: list[Box] = field(default_factory=list)  # level rules, and the edges of shades
    apart: list[str] = field(default_factory=list)  # text that lies across the page or runs up its margin
    is_scan: bool = False
    has_text: bool = False  # be it seen or not


def read_page(pdf: pdfium.PdfDocument, index: int) -> Page:
    with ExitStack() as stack:
        page = stack.enter_context(closing(pdf[index]))
        layer = stack.enter_context(closing(page.get_textpage()))
        if layer.count_chars() and (rotation := text_rotation(layer)) != page.get_rotation():
            page.set_rotation(rotation)
            layer = stack.enter_context(closing(page.get_textpage()))
        matrix = page_matrix(page)
        found = Page(index + 1, page.get_height())
        drawing, marks = read_drawing(page, matrix), read_annotations(page, matrix)
        text = TextLayer(layer, matrix, drawing.objects)
        has_picture = any(fill.picture for fill in drawing.fills)
        if len(text.text.strip()) <= _STAMP and has_picture and not any(one.value for one in marks.fields):
            found.is_scan = True
        elif _runs_downwards(layer, text.text):
            written = re.sub(r"[\x00-\x09\x0b-\x1f]", "", layer.get_text_range()).strip()
            found.lines = lines_of(
                [Fragment(0, 0, page.get_width(), found.height, written, 10, 10, False, 0)]
            )
        else:
            found.has_text = bool(text.text.strip())
            drawing.fills += marks.covers
            cuts = Bands([*drawing.horizontal, *marks.strokes], margin=20)
            sheet = Box(0, 0, page.get_width(), found.height)
            words = text.words(cuts, Bands([sheet, *drawing.vertical, *drawing.fills], margin=20))
            words = without_struck(seen_words(page, words, drawing), drawing.horizontal, marks.strokes)
            _lay_out(found, page, text, words, marks.fields, drawing)
        return found


def _lay_out(
    found: Page,
    page: pdfium.PdfPage,
    text: TextLayer,
    words: list[Word],
    fields: list[Field],
    drawing: Drawing,
) -> None:
    watermark = _watermark(words)
    words = [word for word in words if word not in watermark] if watermark else words
    tables, taken = find_ruled(words, fields, drawing, text, found.number)
    words, fields = [one for one in words if one not in taken], [one for one in fields if one not in taken]
    shades = [fill for fill in drawing.fills if fill.solid]
    found.rules = drawing.horizontal + [Box(s.left, y, s.right, y) for s in shades for y in (s.top, s.bottom)]
    if not fields and may_have_tagged(words):
        tagged, taken = find_tagged(read_tagged_tables(page), words, found.rules, text, found.number)
        tables, words = tables + tagged, [word for word in words if word not in taken]
    turned = [*watermark, *(word for word in words if word.style.angle)]
    found.apart = [fragment.text for fragment in fragments_of(turned, text)]
    fragments = fragments_of([word for word in words if not word.style.angle], text, Bands(drawing.vertical))
    found.lines = lines_of([*with_fields(fragments, fields), *tables])


def _watermark(words: list[Word]) -> dict[Word, None]:
    usual = median(word.style.size for word in words[:: len(words) // 20 + 1]) if words else 0
    large = [word for word in words if word.style.size > _WATERMARK * usual and len(word.text) > 1]
    across = any(big.holds(word) and word.style.size < big.style.size / 2 for big in large for word in words)
    return dict.fromkeys(large if across else ())


def _runs_downwards(layer: pdfium.PdfTextPage, text: str) -> bool:
    """Whether it is Chinese or Japanese in upright columns, which PDFium puts in order itself."""
    pairs = [] if text.isascii() else [pair.start() for pair in _IDEOGRAPHS.finditer(text)]
    sample, down = pairs[:: len(pairs) // 10 + 1], 0
    for index in sample:
        x, y, next_x, next_y = c_double(), c_double(), c_double(), c_double()
        raw.FPDFText_GetCharOrigin(layer, index, x, y)
        raw.FPDFText_GetCharOrigin(layer, index + 1, next_x, next_y)
        down += abs(next_y.value - y.value) > abs(next_x.value - x.value)
    return down > len(sample) / 2
