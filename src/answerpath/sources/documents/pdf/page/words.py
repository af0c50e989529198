"""The words of a page's text layer, each with its place and its style, in the order of painting.

PDFium is asked about the first and last character of a word, and about each only where they may differ.
"""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from ctypes import c_double, c_float, c_uint, create_string_buffer
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from answerpath.sources.documents.pdf.geometry import Bands, Box
from answerpath.sources.documents.pdf.page.drawing import Colour
from answerpath.sources.documents.pdf.page.frame import placed
from answerpath.sources.documents.symbols import as_drawn

ASCENT, DESCENT = 0.8, 0.2  # of the size; fonts' own figures are too often wrong
GAP = 0.75
"""Ems of white that are more than a space."""
_SAMPLE = 24
_LEVEL = 6  # degrees within which text counts as level, as on a scan
_APART = 0.12  # a gap inside a word, in ems, that PDFium saw no space in
_WORD = re.compile(r"[^\s\x00\x02\ufffe]+[\x02\ufffe]?|[\x02\ufffe]")  # these mark a hyphen at a line's end
_LETTERS = re.compile(r"[^\W\d]+")
_UNUSUAL = re.compile(r"[\x01-\x1f\xad\u200b\ud800-\udfff\ufb00-\ufb06\ufffe]")
_BOLD = re.compile(r"bold|black|heavy|demi|-medi\b|cmbx", re.I)
_SYMBOLS = re.compile(r"(?:Open)?(Symbol|Wingdings|Webdings)(?:[ -]?([23]))?(?:MT|-Regular|,|$)")
_UNNAMED = re.compile("[A-Za-z\uf020-\uf0ff]")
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


@dataclass(slots=True, eq=False)
class Word(Box):
    text: str
    style: Style
    order: float  # its place in the order of painting
    spaced: bool = True  # PDFium puts a space or a line's end before it
    source: bytes = b""  # the address of the text object that paints its start; none for a field's value
    last_source: bytes = b""


class TextLayer:
    def __init__(self, layer: pdfium.PdfTextPage, matrix: pdfium.PdfMatrix) -> None:
        self._layer, self._matrix = layer.raw, matrix
        self.text: str = layer.get_text_range()
        if len(self.text) != (count := layer.count_chars()):  # so that places in it are PDFium's indexes
            codes = (raw.FPDFText_GetUnicode(layer.raw, index) for index in range(count))
            self.text = "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)
        self._styles: dict[bytes, Style] = {}
        self._fonts: dict[bytes, tuple[bool, bool, str]] = {}
        self._rect, self._turn, self._x, self._y = raw.FS_RECTF(), raw.FS_MATRIX(), c_double(), c_double()
        self._colour = c_uint(), c_uint(), c_uint(), c_uint()

    def words(self, cuts: Bands[Box], shapes: Bands[Box]) -> list[Word]:
        """`cuts` are rules that may strike out a part of a word, which is then a word of its own.

        Words that one object paints with mere spaces between them are taken as one, which saves most of the
        work on prose, unless a cut or the side of one of the `shapes` may treat them differently.
        """
        found: list[Word] = []
        for start, end, source in self._phrases():
            style = self._styles.get(source) or self._style(start)
            if style and source:
                phrase = self._word(start, end, style, source, source)
                if not _is_divided(phrase, cuts, shapes):
                    found.append(phrase)
                    continue
            for match in _WORD.finditer(self.text, start, end):
                found += self._single(match, cuts)
        return found

    def _phrases(self) -> Iterator[tuple[int, int, bytes]]:
        """Where each starts and ends, and its text object. That is empty for a word that several paint."""
        layer, rect, is_upright = self._layer, self._rect, self._matrix.a == 1
        source_of, box_of = raw.FPDFText_GetTextObject, raw.FPDFText_GetLooseCharBox
        first, last, source, widest = 0, 0, b"", 0.0
        for match in _WORD.finditer(self.text):
            start, end = match.span()
            own = bytes(source_of(layer, end - 1))
            if own == source and start == last + 1:
                box_of(layer, last - 1, rect)
                right = rect.right
                box_of(layer, start, rect)
                if 0 < rect.left - right < widest:
                    last = end
                    continue
            if last:
                yield first, last, source
            first, last = start, end
            source = own if end - start == 1 or own == bytes(source_of(layer, start)) else b""
            style = source and (self._styles.get(source) or self._style(start))
            widest = GAP * style.size if style and is_upright and not style.angle else 0
        if last:
            yield first, last, source

    def _single(self, match: re.Match[str], cuts: Bands[Box]) -> Iterable[Word]:
        start, end = match.span()
        first, last = (bytes(raw.FPDFText_GetTextObject(self._layer, index)) for index in (start, end - 1))
        style = self._styles.get(first) or self._style(start)
        if style and (first == last or (_LETTERS.fullmatch(match[0]) and self._style(end - 1) == style)):
            word = self._word(start, end, style, first, last)
            if not any(
                is_through(cut, word) and _ends_within(cut, word) for cut in cuts.near(style.baseline)
            ):
                return [word]
        return self._pieces(start, end, cuts)

    @cached_property
    def writes_spaces(self) -> bool:
        """Whether the file has a character for each space, so that a gap with none parts two things."""
        spaces = [space.start() for space in re.finditer(" ", self.text)]
        sample = spaces[:: len(spaces) // _SAMPLE + 1]
        return sum(not raw.FPDFText_IsGenerated(self._layer, index) for index in sample) > len(sample) / 4

    def has_space_before(self, word: Word) -> bool:
        """Whether the file itself has a space there, and not only a gap."""
        index = int(word.order) - 1
        return index >= 0 and self.text[index] == " " and not raw.FPDFText_IsGenerated(self._layer, index)

    def _pieces(self, start: int, end: int, cuts: Bands[Box]) -> Iterator[Word]:
        """A word, parted wherever its style changes, a gap opens, or a rule through it starts or ends."""
        opened: Word | None = None
        before: Word | None = None
        was_cut = False
        for index in range(start, end):
            if not (style := self._style(index)):
                continue
            source = bytes(raw.FPDFText_GetTextObject(self._layer, index))
            letter = self._word(index, index + 1, style, source, source)
            is_cut = any(cut.left < letter.x < cut.right for cut in _through(cuts, letter))
            if opened is None or before is None:
                opened = letter
            else:
                apart = not letter.style.angle and letter.shares(before) < -_APART * letter.style.size
                if apart or is_cut != was_cut or letter.style != before.style:
                    yield self._word(int(opened.order), index, opened.style, opened.source, before.source)
                    opened = letter
            before, was_cut = letter, is_cut
        if opened and before:
            yield self._word(int(opened.order), end, opened.style, opened.source, before.source)

    def _word(self, start: int, end: int, style: Style, first: bytes, last: bytes) -> Word:
        rect, matrix = self._rect, self._matrix
        raw.FPDFText_GetLooseCharBox(self._layer, start, rect)
        left, bottom, right, top = rect.left, rect.bottom, rect.right, rect.top
        raw.FPDFText_GetLooseCharBox(self._layer, end - 1, rect)
        if rect.left >= left:
            right = rect.right
        else:  # it runs from right to left, or is upside down
            left = rect.left
        if style.angle or matrix.a != 1:
            box = placed(matrix, left, min(bottom, rect.bottom), right, max(top, rect.top))
            left, top, right, bottom = box.left, box.top, box.right, box.bottom
        else:
            left, right = left + matrix.e, right + matrix.e
        if not style.angle:
            top, bottom = style.baseline - ASCENT * style.size, style.baseline + DESCENT * style.size
        text = self.text[start:end]
        if not text.isascii() or not text.isprintable() or style.symbols:
            text = _legible(text, style.symbols)
        before = self.text[start - 1 : start]
        spaced = before <= " " or before.isspace()
        return Word(left, top, right, bottom, text, style, start, spaced, first, last)

    def _style(self, index: int) -> Style | None:
        """None for a character that PDFium has made up."""
        if not (source := raw.FPDFText_GetTextObject(self._layer, index)):
            return None
        key = bytes(source)
        if (style := self._styles.get(key)) is None:
            style = self._styles[key] = self._read_style(source, index)
        return style

    def _read_style(self, source: Any, index: int) -> Style:
        layer, turn, page = self._layer, self._turn, self._matrix
        raw.FPDFText_GetMatrix(layer, index, turn)
        raw.FPDFText_GetCharOrigin(layer, index, self._x, self._y)
        nominal = raw.FPDFText_GetFontSize(layer, index)
        along = (turn.a * page.a + turn.b * page.c) * nominal, (turn.a * page.b + turn.b * page.d) * nominal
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


def is_through(rule: Box, word: Word) -> bool:
    """Whether a rule is at the height at which words are struck out, and not under or over them."""
    return not word.style.angle and 0.15 < (word.style.baseline - rule.y) / (word.style.size or 1) < 0.55


def _through(cuts: Bands[Box], word: Word) -> Iterator[Box]:
    return (cut for cut in cuts.near(word.style.baseline) if is_through(cut, word))


def _ends_within(shape: Box, word: Word) -> bool:
    left, right = word.left + word.style.size / 5, word.right - word.style.size / 5
    return left < shape.left < right or left < shape.right < right


def _is_divided(phrase: Word, cuts: Bands[Box], shapes: Bands[Box]) -> bool:
    for shape in shapes.near(phrase.bottom):
        if _ends_within(shape, phrase) and shape.top < phrase.y < shape.bottom:
            return True
    return any(cut.shares(phrase) > 0 for cut in _through(cuts, phrase))


def _legible(text: str, symbols: str) -> str:
    if symbols:  # PDFium has named the signs already, unless the file gives it nothing to go by
        text = _UNNAMED.sub(lambda code: as_drawn(code[0], symbols), text)
    if not _UNUSUAL.search(text):
        return text
    text = re.sub(r"[\x02\xad\ufffe]$", "-", text)
    text = re.sub(r"[\ufb00-\ufb06]", lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
    text = re.sub(r"[\x01-\x1f\xad\u200b]", "", text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
