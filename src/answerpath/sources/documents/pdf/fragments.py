"""Puts words together into fragments, with their spaces and their raised and lowered parts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from more_itertools import split_when

from answerpath.sources.documents.pdf.geometry import Bands, Box, around
from answerpath.sources.documents.pdf.lines import Fragment, is_right_to_left
from answerpath.sources.documents.pdf.page.words import GAP, TextLayer, Word
from answerpath.sources.documents.scripts import lowered, raised

_SPACE = 0.15  # ems of white that are a space
_TIGHT = 0.23  # ems of white that are less than any font's space
_SHIFT = 0.62  # ems by which a raised or lowered word may leave its line
_SMALLER = 0.92
_LEVEL = 0.2  # ems by which two words of one size may differ in height
_LETTERSPACE = 0.27  # ems; letters that are further apart are words
_STRETCHED = 2.5  # ems, the widest space of a justified line


def fragments_of(words: Sequence[Word], layer: TextLayer, walls: Bands[Box] | None = None) -> list[Fragment]:
    """Words that are painted one after another along a line. No fragment passes one of the `walls`."""
    runs: list[list[Word]] = []
    for word in words:
        if runs and _carries_on(runs[-1], word) and not (walls and _is_walled(runs[-1][-1], word, walls)):
            runs[-1].append(word)
        else:
            runs.append([word])
    return [_fragment(run, layer) for run in _unstretched(_parted_at_columns(runs, layer))]


def _unstretched(runs: list[list[Word]]) -> Iterator[list[Word]]:
    """A justified line of a narrow column has wide spaces, but all of one width and between plain words."""

    def is_parted(before: list[Word], run: list[Word]) -> bool:
        gap, size = run[0].left - before[-1].right, run[0].style.size
        return (
            not 0 < gap < _STRETCHED * size
            or abs(run[0].style.baseline - before[-1].style.baseline) > _LEVEL * size
        )

    for line in split_when(runs, is_parted):
        words = [word for run in line for word in run]
        if len(line) > 1 and len(words) > 2 and not any(" " in word.text for word in words):
            gaps = [word.left - before.right for before, word in pairwise(words) if _space(before, word)]
            slack = (0.1 if words[0].style.colour else 0.5) * words[0].style.size  # a scan's are less exact
            if (
                max(gaps, default=0) - min(gaps, default=0) < slack
                and sum(word.text.islower() for word in words) > len(words) / 2
            ):
                yield words
                continue
        yield from line


def _is_letterspaced(run: list[Word]) -> bool:
    """Whether each letter is painted alone and set apart, as in a spaced heading."""
    if len(run) < 4 or not all(
        len(word.text) == 1 and word.text.lower() != word.text.upper() for word in run
    ):
        return False
    gaps = [word.left - before.right for before, word in pairwise(run)]
    return min(gaps) < _LETTERSPACE * run[0].style.size and all(
        word.source != before.source for before, word in pairwise(run)
    )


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
    if shift > _LEVEL * size and word.style.size == before.style.size and gap > _TIGHT * size:
        # The next cell, set higher or lower. But the lines of a scan may be askew.
        return word.style.colour is None and gap < GAP * size
    if -size < gap < GAP * size:
        return True
    if gap < 0 and any(is_right_to_left(other.text) for other in run):  # where directions mix, words jump
        return True
    return is_right_to_left(word.text) and max(word.shares(other) for other in run) > -GAP * size


def _is_walled(before: Word, word: Word, walls: Bands[Box]) -> bool:
    return any(
        before.right - 1 <= wall.x <= word.left + 1 and wall.top < word.y < wall.bottom
        for wall in walls.near(word.y)
    )


def _parted_at_columns(runs: list[list[Word]], layer: TextLayer) -> list[list[Word]]:
    """Cells may all but touch, as a number does the text to its right.

    They are painted apart, with no space between them. Where the file writes out its spaces that is enough.
    Where it does not, other rows must show an edge at that place.
    """
    seams = [
        (before, word)
        for run in runs
        if len(run) > 1 and not _is_letterspaced(run)
        for before, word in pairwise(run)
        if word.source != before.last_source
        and word.left - before.right > 0.05 * word.style.size
        and word.style[:3] == before.style[:3]
        and word.style.colour is not None
        and (word.spaced or min(len(word.text), len(before.text)) > 1)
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
    if _is_letterspaced(run) and not style.angle:
        gaps = [word.left - before.right for before, word in pairwise(run)]
        widest = min(gaps) + _SPACE * style.size
        text = run[0].text + "".join(
            " " * (gap > widest) + word.text for gap, word in zip(gaps, run[1:], strict=True)
        )
        left, top, right, bottom = around(run)
    elif style.angle or all(word.style is style or word.style[:2] == style[:2] for word in run):
        text = run[0].text + "".join([_space(before, word) + word.text for before, word in pairwise(run)])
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


def _space(before: Word, word: Word) -> str:
    return (
        " " if word.spaced or -word.shares(before) > _SPACE * max(word.style.size, before.style.size) else ""
    )


def _with_scripts(run: list[Word], main: Word, layer: TextLayer) -> str:
    pieces: list[tuple[int, str, str, Word]] = []  # level, the space before, text, first word
    base, before = main, run[0]
    for word in run:
        level = _level(word, base, before)
        base = base if level or word.style.size > main.style.size else word
        space = _space(before, word) if pieces else ""
        if space and word.style.baseline != before.style.baseline and not layer.has_space_before(word):
            space *= word.left - before.right > _SPACE * main.style.size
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
