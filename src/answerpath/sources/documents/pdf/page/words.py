"""The words of a page's text layer, each with its place and its style, in the order of painting.

PDFium is asked about the first and last character of a word, and about each only where they may differ.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from answerpath.sources.documents.pdf.geometry import Bands, Box
from answerpath.sources.documents.pdf.page.drawing import Objects
from answerpath.sources.documents.pdf.page.frame import placed
from answerpath.sources.documents.pdf.page.styles import Style, Styles
from answerpath.sources.documents.symbols import as_drawn

ASCENT, DESCENT = 0.8, 0.2  # of the size; fonts' own figures are too often wrong
GAP = 0.75
"""Ems of white that are more than a space."""
_SAMPLE = 24
_APART = 0.12  # a gap inside a word, in ems, that PDFium saw no space in
_WORD = re.compile(r"[^\s\x00\x02\ufffe]+[\x02\ufffe]?|[\x02\ufffe]")  # these mark a hyphen at a line's end
_LETTERS = re.compile(r"\W?([^\W\d]+)\W?")
_UNUSUAL = re.compile(r"[\x01-\x1f\xad\u200b\ud800-\udfff\ufb00-\ufb06\ufffe]")
_PRIVATE = re.compile("[\uf020-\uf0ff]")  # where fonts of symbols keep their signs
_UNNAMED = re.compile("[A-Za-z\uf020-\uf0ff]")


Look = tuple[object, ...]


@dataclass(slots=True, eq=False)
class Word(Box):
    text: str
    style: Style
    order: float  # its place in the order of painting
    spaced: bool = True  # PDFium puts a space before it
    source: bytes = b""  # the address of the text object that paints its start; none for a field's value
    last_source: bytes = b""


class TextLayer:
    def __init__(self, layer: pdfium.PdfTextPage, matrix: pdfium.PdfMatrix, objects: Objects) -> None:
        self._layer, self._matrix, self._objects = layer.raw, matrix, objects
        self.text: str = layer.get_text_range()
        if len(self.text) != (count := layer.count_chars()):  # so that places in it are PDFium's indexes
            codes = (raw.FPDFText_GetUnicode(layer.raw, index) for index in range(count))
            self.text = "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)
        self._styles, self._rect = Styles(layer, matrix), raw.FS_RECTF()

    def words(self, cuts: Bands[Box], shapes: Bands[Box]) -> list[Word]:
        """`cuts` are rules that may strike out a part of a word, which is then a word of its own.

        Words that are painted alike with mere spaces between them are taken as one, which saves most of the
        work on prose, unless a cut or the side of one of the `shapes` may treat them differently.
        """
        found: list[Word] = []
        for start, end, is_even in self._phrases():
            if not is_even or not (style := self._styles.at(start)):
                found += self._pieces(start, end, cuts)
            elif not _is_divided(phrase := self._word(start, end, style), cuts, shapes):
                found.append(phrase)
            else:
                for match in _WORD.finditer(self.text, start, end):
                    word = self._word(*match.span(), style)
                    is_cut = any(_ends_within(cut, word) for cut in _through(cuts, word))
                    found += self._pieces(*match.span(), cuts) if is_cut else [word]
        return found

    def _phrases(self) -> Iterator[tuple[int, int, bool]]:
        """Where each starts and ends, and whether it is painted evenly. One that is not is a single word."""
        layer, rect, is_upright = self._layer, self._rect, self._matrix.a == 1
        source_of, box_of = raw.FPDFText_GetTextObject, raw.FPDFText_GetLooseCharBox
        first, last, source, widest = 0, 0, b"", 0.0
        look: Look | None = None
        for match in _WORD.finditer(self.text):
            start, end = match.span()
            own = bytes(source_of(layer, end - 1))
            follows, own_look = own == source, look
            if not follows:
                opening = source_of(layer, start)
                is_whole = bytes(opening) == own
                is_lettered = not is_whole or (look is not None and end - start == 1)
                own_look = self._look(match, opening) if is_lettered else None
                follows = (
                    own_look is not None
                    and own_look == look
                    and self._is_space_between(source, bytes(opening), start)
                )
            if follows and start == last + 1:
                box_of(layer, last - 1, rect)
                right = rect.right
                box_of(layer, start, rect)
                if 0 < rect.left - right < widest:
                    last, source = end, own
                    continue
            if last:
                yield first, last, widest >= 0
            is_even = own == source or is_whole or own_look is not None
            style = self._styles.at(start) if is_even else None
            widest = -1 if not style else GAP * style.size if is_upright and not style.angle else 0
            first, last, source, look = start, end, own if style else b"", own_look
        if last:
            yield first, last, widest >= 0

    def _look(self, word: re.Match[str], opening: Any) -> Look | None:
        """How a word that several objects paint is painted, if that is the same all through it."""
        start, end = word.span()
        closing = raw.FPDFText_GetTextObject(self._layer, end - 1)
        if not opening or not closing:
            return None
        sketch, font = self._styles.sketch(start), bytes(raw.FPDFTextObj_GetFont(opening))
        letters = _LETTERS.fullmatch(word[0])
        for index in {start + letters.end(1) - 1, end - 1} if letters else range(start + 1, end):
            if self._styles.sketch(index) != sketch:
                return None
        if bytes(raw.FPDFTextObj_GetFont(closing)) != font or _PRIVATE.search(word[0]):
            return None
        return (
            sketch,
            font,
            raw.FPDFText_GetFontSize(self._layer, start),
            raw.FPDFTextObj_GetTextRenderMode(opening),
        )

    def _source(self, index: int) -> bytes:
        return bytes(raw.FPDFText_GetTextObject(self._layer, index))

    @cached_property
    def writes_spaces(self) -> bool:
        """Whether the file has a character for each space, so that a gap with none parts two things."""
        starts = [space.end() for space in re.finditer(r" (?=\S)", self.text)]
        sample = starts[:: len(starts) // _SAMPLE + 1]
        return sum(map(self._follows_space, sample)) > len(sample) / 4

    def has_space_before(self, word: Word) -> bool:
        """Whether the file itself has a space there, and not only a gap."""
        return bool(word.source) and self._follows_space(int(word.order))

    def _follows_space(self, index: int) -> bool:
        if index < 2 or self.text[index - 1] != " ":
            return False
        return self._is_space_between(self._source(index - 2), self._source(index), index)

    def _is_space_between(self, before: bytes, own: bytes, index: int) -> bool:
        """PDFium passes over an object that paints only a space, and makes one up in its place."""
        depth = self._objects.depths.get(own, 0) - 1
        if (
            self._objects.depths.get(before) == depth - 1
            and self._objects.kinds[depth] == raw.FPDF_PAGEOBJ_TEXT
        ):
            return True
        return not raw.FPDFText_IsGenerated(self._layer, index - 1)

    def _pieces(self, start: int, end: int, cuts: Bands[Box]) -> Iterator[Word]:
        """A word, parted wherever its style changes, a gap opens, or a rule through it starts or ends."""
        opened: Word | None = None
        before: Word | None = None
        was_cut = False
        for index in range(start, end):
            if not (style := self._styles.at(index)):
                continue
            letter = self._word(index, index + 1, style)
            is_cut = any(cut.left < letter.x < cut.right for cut in _through(cuts, letter))
            if opened is None or before is None:
                opened = letter
            else:
                apart = not letter.style.angle and letter.shares(before) < -_APART * letter.style.size
                if apart or is_cut != was_cut or letter.style != before.style:
                    yield self._word(int(opened.order), int(before.order) + 1, opened.style)
                    opened = letter
            before, was_cut = letter, is_cut
        if opened and before:
            yield self._word(int(opened.order), int(before.order) + 1, opened.style)

    def _word(self, start: int, end: int, style: Style) -> Word:
        rect, matrix = self._rect, self._matrix
        raw.FPDFText_GetLooseCharBox(self._layer, start, rect)
        left, bottom, right, top = rect.left, rect.bottom, rect.right, rect.top
        # Character recognition fits a word and the space after it to the word's width on the scan.
        has_tail = (
            style.colour is None
            and self.text[end : end + 1] == " "
            and not raw.FPDFText_IsGenerated(self._layer, end)
        )
        raw.FPDFText_GetLooseCharBox(self._layer, end - 1 + has_tail, rect)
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
        # PDFium guesses at the ends of lines, and on a narrow page puts one after every letter.
        before = self.text[start - 1 : start]
        spaced = before.isspace() and (before != "\n" or style.angle != 0)
        return Word(
            left, top, right, bottom, text, style, start, spaced, self._source(start), self._source(end - 1)
        )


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
