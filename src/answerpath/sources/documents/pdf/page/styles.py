"""How the characters of a page are painted: their size, height, direction, colour and font."""

import math
import re
from ctypes import c_double, c_float, c_uint, create_string_buffer
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from answerpath.sources.documents.pdf.geometry import FAR
from answerpath.sources.documents.pdf.page.drawing import Colour

_LEVEL = 6  # degrees within which text counts as level, as on a scan
_BOLD = re.compile(r"bold|black|heavy|demi|-medi\b|cmbx", re.I)
_SYMBOLS = re.compile(r"(?:Open)?(Symbol|Wingdings|Webdings)(?:[ -]?([23]))?(?:MT|-Regular|,|$)")
_PAINTS_NOTHING = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_ONLY_STROKED = (raw.FPDF_TEXTRENDERMODE_STROKE, raw.FPDF_TEXTRENDERMODE_STROKE_CLIP)


class Style(NamedTuple):
    size: float
    baseline: float
    angle: int = 0  # degrees from upright
    bold: bool = False
    colour: Colour | None = (0, 0, 0)  # None if it paints nothing
    symbols: str = ""  # the family of its font, if that has signs in the place of letters
    tag: int = -1  # its marked content, by which the structure tree names it


class Styles:
    def __init__(self, layer: pdfium.PdfTextPage, matrix: pdfium.PdfMatrix) -> None:
        self._layer, self._matrix = layer.raw, matrix
        self._styles: dict[bytes, Style] = {}
        self._fonts: dict[bytes, tuple[bool, bool, str]] = {}
        self._turn, self._x, self._y = raw.FS_MATRIX(), c_double(), c_double()
        self._colour = c_uint(), c_uint(), c_uint(), c_uint()

    def at(self, index: int) -> Style | None:
        """None for a character that PDFium has made up."""
        if not (source := raw.FPDFText_GetTextObject(self._layer, index)):
            return None
        key = bytes(source)
        if (style := self._styles.get(key)) is None:
            style = self._styles[key] = self._read(source, index)
        return style

    def sketch(self, index: int) -> tuple[float, ...]:
        """Enough to tell that a character is painted as its neighbours are, at a third of the cost."""
        red, green, blue, alpha = self._colour
        raw.FPDFText_GetCharOrigin(self._layer, index, self._x, self._y)
        raw.FPDFText_GetFillColor(self._layer, index, red, green, blue, alpha)
        return self._y.value, red.value, green.value, blue.value, alpha.value

    def _read(self, source: Any, index: int) -> Style:
        layer, turn, page = self._layer, self._turn, self._matrix
        raw.FPDFText_GetMatrix(layer, index, turn)
        raw.FPDFText_GetCharOrigin(layer, index, self._x, self._y)
        nominal = raw.FPDFText_GetFontSize(layer, index)
        along = (turn.a * page.a + turn.b * page.c) * nominal, (turn.a * page.b + turn.b * page.d) * nominal
        if not abs(along[0]) + abs(along[1]) + abs(self._x.value) + abs(self._y.value) < FAR:
            return Style(0, 0)
        angle = round(math.degrees(math.atan2(-along[1], along[0])))
        size = abs(nominal * (turn.a * turn.d - turn.b * turn.c)) / (math.hypot(turn.a, turn.b) or 1)
        named, bold, symbols = self._font(raw.FPDFTextObj_GetFont(source))
        if not named and size < 2:  # a Type 3 font may have its size in its glyphs
            sides = c_float(), c_float(), c_float(), c_float()
            raw.FPDFPageObj_GetBounds(source, *sides)
            size = max(size, sides[3].value - sides[1].value)
        mode = raw.FPDFTextObj_GetTextRenderMode(source)
        red, green, blue, alpha = self._colour
        ink = raw.FPDFText_GetStrokeColor if mode in _ONLY_STROKED else raw.FPDFText_GetFillColor
        ink(layer, index, red, green, blue, alpha)
        return Style(
            round(size, 2),
            round(self._x.value * page.b + self._y.value * page.d + page.f, 1),
            angle if abs(angle) > _LEVEL else 0,
            bold or mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE,
            None if mode in _PAINTS_NOTHING or not alpha.value else (red.value, green.value, blue.value),
            symbols,
            raw.FPDFPageObj_GetMarkedContentID(source),
        )

    def _font(self, font: Any) -> tuple[bool, bool, str]:
        """Whether it has a name, whether it is bold, and its family if it is one of symbols."""
        key = bytes(font)
        if key not in self._fonts:
            buffer = create_string_buffer(256)
            raw.FPDFFont_GetBaseFontName(font, buffer, len(buffer))
            name = buffer.value.decode(errors="replace")
            family = _SYMBOLS.match(name.rpartition("+")[2])
            symbols = " ".join(filter(None, family.groups())).lower() if family else ""
            self._fonts[key] = bool(name), bool(_BOLD.search(name)), symbols
        return self._fonts[key]
