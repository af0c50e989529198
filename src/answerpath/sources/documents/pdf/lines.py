"""Words to fragments, which no wide gap parts, and fragments to lines."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter

from answerpath.language.units import CURRENCY
from answerpath.sources.documents.pdf.geometry import Box, around
from answerpath.sources.documents.pdf.page.words import GAP, TextLayer, Word
from answerpath.sources.documents.scripts import lowered, raised

_SPACE = 0.15  # ems of white that are a space
_TIGHT = 0.23  # ems of white that are less than any font's space
_SHIFT = 0.62  # ems by which a raised or lowered word may leave its line
_LINE = 0.4  # ems by which the baselines of one line may differ
_SMALLER = 0.92
BULLET = re.compile(r"[•◦▪▫■●○‣⁃∙·➢►\uf0a7\uf0b7]")
_SIGN = re.compile(CURRENCY)
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_LEFT_TO_RIGHT = re.compile("[A-Za-z]")


@dataclass(slots=True, eq=False)
class Fragment(Box):
    text: str
    baseline: float
    size: float
    bold: bool
    order: float


@dataclass(slots=True, eq=False)
class Line(Box):
    fragments: list[Fragment]  # from left to right
    size: float

    @property
    def bold(self) -> bool:
        return all(fragment.bold for fragment in self.fragments)

    @property
    def text(self) -> str:
        """A tab stands for a gap that is no mere space, so that two numbers never read as one."""
        if len(self.fragments) == 1:
            return self.fragments[0].text
        backwards = is_right_to_left("".join(fragment.text for fragment in self.fragments))
        before, *rest = self.fragments[::-1] if backwards else self.fragments
        text = before.text
        for fragment in rest:
            gap = -fragment.shares(before) / self.size
            ends = text[-1] + fragment.text[0]
            wide = (
                gap > (GAP if ends.isdigit() or ": " in fragment.text else 3)
                and text[-1] not in ":,."
                and not (ends.isalpha() and ends.islower())
            )
            text, before = text + ("\t" if wide else " ") + fragment.text, fragment
        return text


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and len(_RIGHT_TO_LEFT.findall(text)) > len(_LEFT_TO_RIGHT.findall(text))


def line_of(fragments: list[Fragment]) -> Line:
    fragments.sort(key=attrgetter("left"))
    return Line(*around(fragments), fragments, max(fragments, key=lambda one: len(one.text)).size)


def lines_of(fragments: Iterable[Fragment]) -> list[Line]:
    """From the top down."""
    groups: list[list[Fragment]] = []
    for fragment in sorted(fragments, key=attrgetter("baseline")):
        last = groups[-1][0] if groups else None
        if last and fragment.baseline - last.baseline <= _LINE * min(last.size, fragment.size):
            groups[-1].append(fragment)
        else:
            groups.append([fragment])
    return [line_of(group if len(group) == 1 else _mended(group)) for group in groups]


def _mended(fragments: list[Fragment]) -> list[Fragment]:
    """Puts a bullet with its item and a currency's sign with its amount. Text painted twice counts once."""
    before, *rest = sorted(fragments, key=attrgetter("left"))
    mended = [before]
    for fragment in rest:
        before = mended[-1]
        if fragment.text == before.text and fragment.left - before.left < fragment.size / 4:
            continue
        is_sign = (
            len(before.text) == 1
            and _SIGN.fullmatch(before.text)
            and fragment.text.lstrip("(-")[:1].isdigit()
        )
        is_bullet = (
            len(mended) == 1
            and BULLET.fullmatch(before.text)
            and fragment.left - before.right < 4 * before.size
        )
        if is_sign or is_bullet:
            text = before.text + " " * (not is_sign) + fragment.text
            style = fragment.baseline, fragment.size, fragment.bold
            mended[-1] = Fragment(*around([before, fragment]), text, *style, before.order)
        else:
            mended.append(fragment)
    return mended


def fragments_of(words: Sequence[Word], layer: TextLayer, walls: Sequence[Box] = ()) -> list[Fragment]:
    """Words that are painted one after another along a line. No fragment passes one of the `walls`."""
    runs: list[list[Word]] = []
    before: Word | None = None
    for word in words:
        if before and _carries_on(runs[-1], word) and not (walls and _is_walled(before, word, walls)):
            runs[-1].append(word)
        else:
            runs.append([word])
        before = word
    return [_fragment(run, layer) for run in _parted_at_columns(runs, layer)]


def _carries_on(run: list[Word], word: Word) -> bool:
    before = run[-1]
    size = max(before.style.size, word.style.size)
    if word.style.angle or before.style.angle:
        gap = max(-word.shares(before), word.top - before.bottom, before.top - word.bottom)
        return word.style.angle == before.style.angle and gap < GAP * size
    shift, gap = abs(word.style.baseline - before.style.baseline), word.left - before.right
    if before.style.size > 2 * word.style.size or word.style.size > 2 * before.style.size:
        size = min(before.style.size, word.style.size) * 2
        if (
            len(run) == len(before.text) == 1
            and before.text.isupper()
            and before.top < word.y < before.bottom
        ):
            return -size < gap < size / 2  # a dropped capital
    if shift > _SHIFT * size:  # unless it goes from a raised word to a lowered one
        return len(run) > 1 and abs(gap) < 2 * size < 2 * _SMALLER * run[-2].style.size and shift < 1.4 * size
    if -size < gap < GAP * size:
        return True
    if gap < 0 and any(is_right_to_left(other.text) for other in run):  # where directions mix, words jump
        return True
    return is_right_to_left(word.text) and max(word.shares(other) for other in run) > -GAP * size


def _is_walled(before: Word, word: Word, walls: Sequence[Box]) -> bool:
    return any(
        before.right - 1 <= wall.x <= word.left + 1 and wall.top < word.y < wall.bottom for wall in walls
    )


def _parted_at_columns(runs: list[list[Word]], layer: TextLayer) -> list[list[Word]]:
    """Cells may all but touch, as a number does the text to its right.

    They are painted apart, with no space between them. Where the file writes out its spaces that is enough.
    Where it does not, other rows must show an edge at that place.
    """
    seams = [
        (before, word)
        for run in runs
        for before, word in pairwise(run)
        if word.source != before.last_source
        and word.left - before.right > 0.05 * word.style.size
        and word.style[:3] == before.style[:3]
        and word.style.colour is not None
        and not layer.has_space_before(word)
    ]
    if not seams:
        return runs
    if layer.writes_spaces:
        cuts = {word for before, word in seams if word.left - before.right > _SPACE * word.style.size}
    else:
        cuts = _at_edges(runs, seams)
    parted: list[list[Word]] = []
    for run in runs if cuts else ():
        for word in run:
            if word is run[0] or word in cuts:
                parted.append([])
            parted[-1].append(word)
    return parted or runs


def _at_edges(runs: list[list[Word]], seams: list[tuple[Word, Word]]) -> set[Word]:
    """The words that start where a cell of another row does, or end where the figures of two others do."""
    beside = [
        run
        for before, run in pairwise(runs)
        if run[0].left > before[-1].right and run[0].top < before[-1].bottom
    ]
    tight = Counter(
        _mark(word.left) for before, word in seams if word.left - before.right < _TIGHT * word.style.size
    )
    starts = {_mark(run[0].left) for run in beside} | {edge for edge, count in tight.items() if count > 2}
    ends = Counter(_mark(run[-1].right) for run in beside if run[-1].text[-1].isdigit())
    return {word for _, word in seams if _mark(word.left) in starts or ends[_mark(word.right)] > 1}


def _mark(x: float) -> int:
    return round(x * 4)


def _fragment(run: list[Word], layer: TextLayer) -> Fragment:
    style = run[0].style
    if style.angle or all(word.style is style or word.style[:2] == style[:2] for word in run):
        text = run[0].text + "".join([" " + word.text if word.spaced else word.text for word in run[1:]])
        left, top, right, bottom = around(run)
    else:
        lengths = Counter[float]()
        for word in run:
            lengths[word.style.size] += len(word.text)
        size = max(
            (size for size in lengths if size < 2.1 * lengths.most_common(1)[0][0]), default=style.size
        )
        main = next(word for word in run if word.style.size == size)
        text, style = _with_scripts(run, main, layer), main.style
        (left, _, right, _), top, bottom = around(run), main.top, main.bottom
    bold = all(word.style.bold for word in run if word.style.size == style.size)
    baseline = bottom if style.angle else style.baseline
    return Fragment(left, top, right, bottom, text, baseline, style.size, bold, run[0].order)


def _with_scripts(run: list[Word], main: Word, layer: TextLayer) -> str:
    pieces: list[tuple[int, str, str, Word]] = []  # level, the space before, text, first word
    base, before = main, run[0]
    for word in run:
        level = _level(word, base, before)
        base = base if level or word.style.size > main.style.size else word
        space = ""
        if pieces and (word.spaced or word.left - before.right > _SPACE * main.style.size):
            on_line = word.style.baseline == before.style.baseline
            apart = word.left - before.right > _SPACE * max(word.style.size, before.style.size)
            space = " " * (on_line or apart or layer.has_space_before(word))
        if pieces and level == pieces[-1][0] and (not level or not space or pieces[-1][2].endswith(",")):
            pieces[-1] = level, pieces[-1][1], pieces[-1][2] + space + word.text, pieces[-1][3]
        elif level < 0 and pieces and pieces[-1][0] > 0 and _is_fraction(pieces[-1][3], word):
            pieces[-1] = 0, " " * (len(pieces) > 1), f"{pieces[-1][2]}/{word.text}", word
        else:
            pieces.append((level, space, word.text, word))
        before = word
    text = ""
    for level, space, piece, _ in pieces:
        text += space
        text += raised(piece, text) if level > 0 else lowered(piece, text) if level < 0 else piece
    return text


def _level(word: Word, base: Word, before: Word) -> int:
    """1 if it is raised above its line, and -1 if it is lowered. Recognised text wavers, and is neither."""
    if word.style.colour is None or word.style.size > 1.5 * base.style.size:
        return 0
    rise = (base.style.baseline - word.style.baseline) / base.style.size
    if word.style.size < _SMALLER * base.style.size:
        return 1 if rise > 0.12 else -1 if rise < -0.07 else 0
    return 1 if rise > 0.25 and word.left - before.right < _SPACE * base.style.size else 0


def _is_fraction(above: Word, below: Word) -> bool:
    return (above.text + below.text).isdigit() and abs(above.x - below.x) < below.style.size / 6
