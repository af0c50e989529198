"""Leaves out the words that a reader does not see, or sees struck out.

A word is suspect if it has its background's colour, or is covered, clipped or on an optional layer. The page
is then painted with and without the suspects, and those that make no difference go.
"""

from collections.abc import Callable
from ctypes import c_float, c_ulong, c_ushort, sizeof
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from answerpath.sources.documents.pdf.geometry import FAR, Bands, Box
from answerpath.sources.documents.pdf.page.drawing import Colour, Drawing, Fill, Objects
from answerpath.sources.documents.pdf.page.frame import placed
from answerpath.sources.documents.pdf.page.words import Word, is_through

_PAPER = (255, 255, 255)
_FAINT = 20  # of 255: a smaller difference in every channel is not seen
_SMALLEST = 1.5  # points
_SCAN = 0.5  # a picture that takes this share of the page may be a scan
_OVERHANG = 1.5  # ems by which a stroke may pass the words that it strikes out
_PIXELS = 1600  # along the page's longer side


def seen_words(page: pdfium.PdfPage, words: list[Word], drawing: Drawing) -> list[Word]:
    width, height = page.get_size()
    words = [
        word
        for word in words
        if word.right > 0
        and word.left < width
        and word.bottom > 0
        and word.top < height
        and word.style.size >= _SMALLEST
        and word.text
    ]
    painted = [word for word in words if word.style.colour is not None]
    if not painted:  # recognised text, over a scan or over letters that are drawn as shapes
        return words if drawing.fills else []
    fills = Bands(drawing.fills)
    is_suspect = _suspicion(drawing, fills)
    suspects = [word for word in painted if is_suspect(word)]
    scans = [
        fill for fill in drawing.fills if fill.picture and fill.width * fill.height > _SCAN * width * height
    ]
    if len(suspects) > 0.9 * len(painted) and any(_covers(scan, suspects[0], drawing) for scan in scans):
        return words  # recognised text that lies under its scan
    gone = _unseen(page, suspects, drawing.objects) if suspects else set()
    if len(painted) < len(words):
        shown = Bands(painted)
        for word in words:
            if word.style.colour is None:
                on_picture = any(fill.picture and fill.holds(word) for fill in fills.near(word.y))
                if not on_picture or any(other.holds(word) for other in shown.near(word.y)):
                    gone.add(word)
    return [word for word in words if word not in gone] if gone else words


def without_struck(words: list[Word], rules: list[Box], marked: list[Box]) -> list[Word]:
    """`marked` are the strokes of annotations. A rule that runs on past the words is part of a drawing."""
    if not rules and not marked:
        return words
    strokes, crossed = Bands([*rules, *marked], margin=40), dict[Box, list[Word]]()
    for word in words:
        for stroke in strokes.near(word.style.baseline):
            if stroke.left < word.x < stroke.right and is_through(stroke, word) and word.style.colour:
                crossed.setdefault(stroke, []).append(word)
    gone, certain = set[Word](), set(marked)
    for stroke, under in crossed.items():
        slack = _OVERHANG * under[0].style.size
        left, right = min(word.left for word in under), max(word.right for word in under)
        if stroke in certain or (left - slack < stroke.left and stroke.right < right + slack):
            gone.update(word for word in under if stroke.shares(word) > 0.6 * word.width)
    return [word for word in words if word not in gone]


def _covers(fill: Fill, word: Word, drawing: Drawing) -> bool:
    return fill.holds(word) and fill.depth > drawing.objects.depths[word.source]


def _suspicion(drawing: Drawing, fills: Bands[Fill]) -> Callable[[Word], bool]:
    known: dict[bytes, tuple[bool, Box | None]] = {}

    def is_suspect(word: Word) -> bool:
        if word.source not in known:
            depth = drawing.objects.depths[word.source]
            handle, matrix = drawing.objects.handles[depth], drawing.objects.matrices[depth]
            known[word.source] = _is_optional(handle), _clip(handle, matrix)
        (optional, clip), colour = known[word.source], word.style.colour or _PAPER
        if optional or (clip and not clip.holds(word)):
            return True
        faint = min(colour) > 255 - _FAINT
        for fill in fills.near(word.style.baseline):
            if fill.holds(word):
                if _covers(fill, word, drawing):
                    return True
                faint = _alike(colour, fill.colour) or (faint and not fill.solid)
        return faint

    return is_suspect


def _alike(colour: Colour, other: Colour | None) -> bool:
    return other is not None and all(abs(a - b) < _FAINT for a, b in zip(colour, other, strict=True))


def _is_optional(source: Any) -> bool:
    for index in range(raw.FPDFPageObj_CountMarks(source)):
        name = (c_ushort * 3)()
        raw.FPDFPageObjMark_GetName(raw.FPDFPageObj_GetMark(source, index), name, sizeof(name), c_ulong())
        if name[0] == ord("O") and name[1] == ord("C"):
            return True
    return False


def _clip(source: Any, matrix: pdfium.PdfMatrix) -> Box | None:
    """The box outside which nothing of a text object is painted."""
    clip = raw.FPDFPageObj_GetClipPath(source)
    if (paths := raw.FPDFClipPath_CountPaths(clip)) < 1:
        return None
    x, y = c_float(), c_float()
    left, bottom, right, top = -FAR, -FAR, FAR, FAR
    for path in range(paths):
        xs, ys = [], []
        for index in range(raw.FPDFClipPath_CountPathSegments(clip, path)):
            raw.FPDFPathSegment_GetPoint(raw.FPDFClipPath_GetPathSegment(clip, path, index), x, y)
            xs.append(x.value)
            ys.append(y.value)
        if xs:
            left, bottom = max(left, min(xs)), max(bottom, min(ys))
            right, top = min(right, max(xs)), min(top, max(ys))
    return placed(matrix, left, bottom, max(left, right), max(bottom, top))


def _unseen(page: pdfium.PdfPage, suspects: list[Word], objects: Objects) -> set[Word]:
    scale = _PIXELS / max(page.get_size())

    def painted() -> Any:
        return page.render(scale=scale, may_draw_forms=False).to_numpy().astype("int16")

    shown = painted()
    for word in suspects:
        first, last = sorted(objects.depths[source] for source in (word.source, word.last_source))
        for depth in range(first, min(last, first + len(word.text)) + 1):
            if objects.kinds[depth] == raw.FPDF_PAGEOBJ_TEXT:
                raw.FPDFPageObj_SetIsActive(objects.handles[depth], False)
    without = painted()
    unseen = set()
    for word in suspects:
        inset = word.style.size / 10  # clear of the lines above and below
        top, bottom = max(0, int((word.top + inset) * scale)), max(0, int(word.style.baseline * scale) + 1)
        if word.style.angle:
            bottom = max(0, int(word.bottom * scale))
        area = slice(top, bottom), slice(max(0, int(word.left * scale)), int(word.right * scale) + 1)
        if abs(shown[area] - without[area]).max(initial=0) < _FAINT:
            unseen.add(word)
    return unseen
