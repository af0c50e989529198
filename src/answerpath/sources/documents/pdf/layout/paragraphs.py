"""Lines to paragraphs and headings."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from answerpath.sources.documents.pdf.lines import BULLET, Line
from answerpath.sources.documents.pdf.prose import MARKER, ends_sentence, flows, is_open, joint, word_count

_LARGER = 1.12  # than the body's size, for a heading
_SPACED = 0.3  # ems of white, beyond what is usual between lines, that part paragraphs
_WIDEST_LEADING = 1.5  # ems of white between the lines of a paragraph, as in double spacing
_FULL_LINE = 30  # ems, for a paragraph of one line to be taken as cut
_HEADING_WORDS = 14
_ITEM = re.compile(rf"(?:{MARKER.pattern})\s")
_LABEL = re.compile(r"[A-Z][\w ()/'-]{0,40}:(?:\s|$)")


@dataclass(slots=True)
class Paragraph:
    text: str
    page: int
    top: float  # of its first line
    bottom: float  # of its last line
    size: float
    is_heading: bool = False
    is_cut: bool = False  # its last line is full, as if it went on elsewhere
    is_item: bool = False


def paragraphs_of(lines: Sequence[Line], right: float, page: int, body_size: float) -> Iterator[Paragraph]:
    """`right` is the edge at which lines wrap."""
    texts = [line.text for line in lines]
    leading = _leading(lines, texts)
    first, parts = 0, [texts[0]]
    for at in range(1, len(lines) + 1):
        above = lines[at - 1]
        if at < len(lines) and not _parts(above, lines[at], texts[at - 1], texts[at], leading):
            is_title = above.size > _LARGER * body_size and above.size == lines[at].size
            if is_title or _wraps(above, lines[at], texts[at - 1], texts[at], right):
                parts[-1:] = joint(parts[-1], texts[at])
            else:
                parts.append("\n")
            parts.append(texts[at])
            continue
        text = re.sub(rf"(?m)^{BULLET.pattern}[ \t]", "- ", "".join(parts))
        styled = above.size > _LARGER * body_size or all(line.bold for line in lines[first:at])
        is_heading = (
            styled and word_count(text) <= _HEADING_WORDS and text[-1] not in ".,;" and "\n" not in text
        )
        is_long = above.width > _FULL_LINE * above.size or (at - first > 1 and parts[-2] != "\n")
        is_cut = is_long and right - above.right < 6 * above.size
        yield Paragraph(
            text,
            page,
            lines[first].top,
            above.bottom,
            above.size,
            is_heading,
            is_cut,
            bool(_ITEM.match(text)),
        )
        first, parts = at, texts[at : at + 1]


def goes_on(paragraph: Paragraph, following: Paragraph) -> bool:
    """Whether a sentence is cut by the end of a column or a page."""
    if paragraph.is_heading or following.is_heading or ends_sentence(paragraph.text):
        return False
    if abs(paragraph.size - following.size) > 0.1 * paragraph.size:
        return False
    if following.is_item:
        return is_open(paragraph.text) and following.text[0].isdigit() and paragraph.text[-1].isalpha()
    if flows(paragraph.text, following.text):
        return True
    if paragraph.page == following.page and following.top > paragraph.bottom:
        return False
    return paragraph.is_cut and "\t" not in paragraph.text[-80:] and not _LABEL.match(following.text)


def _leading(lines: Sequence[Line], texts: Sequence[str]) -> float:
    """The usual white between two lines of one paragraph, in ems."""
    whites = [round((below.top - above.bottom) / above.size, 1) for above, below in pairwise(lines)]
    flowing = [white for white, pair in zip(whites, pairwise(texts), strict=True) if flows(*pair)]
    usual = Counter(white for white in flowing if white < _WIDEST_LEADING).most_common(1)
    return max(usual[0][0], 0.2) if usual else 0.4


def _parts(above: Line, line: Line, text: str, following: str, leading: float) -> bool:
    white = (line.top - above.bottom) / min(above.size, line.size)
    if white < leading + 2 * _SPACED and flows(text, following) and not _ITEM.match(following):
        return abs(above.size - line.size) > 0.25 * line.size
    if white > leading + _SPACED or abs(above.size - line.size) > 0.1 * line.size:
        return True
    is_indented = 0.8 < (line.left - above.left) / line.size < 4 and not _ITEM.match(text)
    return above.bold != line.bold or (is_indented and ends_sentence(text) and not _ITEM.match(following))


def _wraps(above: Line, line: Line, text: str, following: str, right: float) -> bool:
    """Whether a line ended only because it was full."""
    if "\t" in following or ("\t" in text and not flows(text, following)):
        return False
    if _ITEM.match(following):
        return is_open(text) and text[-1].isalpha() and following[0].isdigit()
    if is_open(text) and text[-1] not in ",;":
        return True
    if _LABEL.match(following) or text.endswith(":"):
        return False
    first_word = line.width * (len(following.partition(" ")[0]) + 1) / len(following)
    if word_count(following) > following.count(" ") + 1:  # a script that may wrap after any character
        first_word = line.size
    is_full = above.right + 1.2 * first_word > right
    if text[-1].isdigit() and following[0].isdigit():
        return False
    return (is_full and word_count(text) > 3) or (
        flows(text, following) and (is_full or word_count(text) > 3)
    )
