"""Splits documents into passages on their structure, and passages into sentences. Offsets are kept."""

import re
from collections.abc import Iterator
from itertools import pairwise

from answerpath.core.passages import Passage
from answerpath.core.records import Document

Range = tuple[int, int]

WHOLE = 2000
"""A section of up to this many characters is one passage."""
_PIECE = 1100  # what a longer section is cut into
_LONGEST_SENTENCE = 700

ITEM = re.compile(
    r"[ \t]*(?:[-*+•▪◦–]|\d{1,3}[.)]|\(?(?:\d{1,3}|[A-Za-z]|[ivx]{2,4})\)|(?:[a-z]|[ivx]{2,4})\.)[ \t]+"
)
"""The marker of a list item, at the start of a line."""
_OWN_LINE = re.compile(rf"{ITEM.pattern}|[ \t]*(?:#{{1,6}} |\||[A-Z][\w ()/'-]{{0,40}}(?:\*\*)?:\s|\*\*)")
_LINE = re.compile(r"[^\r\n\f\u2028\u2029]*(?:\r\n|[\r\n\f\u2028\u2029]|$)")
_STOP = re.compile(r"""[.!?]+["'”’)\]]*(?:\[\d+\]|[⁰¹²³⁴-⁹])*\s+(?=["'“‘(\[]?[^\W_a-z])|[。！？]""")
_ABBREVIATION = re.compile(
    r"(?:(?<![^\s.(])[^\W\d_a-z]|\b(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|Ft|Jr|Sr|Gen|Col|Lt|Capt|Sgt|Rev|Hon|Gov|Sen|Rep|"
    r"No|no|Nos|Vol|vol|Fig|fig|Op|Bros|vs|v|c|ca|b|d|r|fl|p|pp|approx|e\.g|i\.e|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)|^\W*\d{1,3})$"
)
_WRAPPED = 45  # a shorter line was ended on purpose, unless the next one plainly carries on


def is_row(line: str) -> bool:
    """Whether a line is a row of a table, as Markdown writes them and the HTML and Word readers do."""
    line = line.strip()
    return line.count("|") >= 2 if line.startswith("|") else " | " in line


def _trim(text: str, start: int, end: int) -> Range:
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return start, start + len(piece.strip())


def blocks(text: str, start: int = 0, end: int | None = None) -> Iterator[Range]:
    """Paragraphs, headings, list items and table rows. Lines that were only wrapped are joined."""
    opened: int | None = None
    before, last = "", start
    for match in _LINE.finditer(text, start, len(text) if end is None else end):
        line = match[0].strip()
        ended = before.startswith("#") or is_row(before) or before.endswith(":")
        short = len(before) < _WRAPPED and not line[:1].islower() and not before.endswith(",")
        if opened is not None and (not line or ended or short or is_row(line) or _OWN_LINE.match(line)):
            yield _trim(text, opened, last)
            opened = None
        if line and opened is None:
            opened = match.start()
        before, last = line, match.end()
    if opened is not None:
        yield _trim(text, opened, last)


def sentences(text: str, start: int = 0, end: int | None = None) -> list[Range]:
    """Sentences, in order. A heading or a table row is one; a very long one is cut between words."""
    found: list[Range] = []
    for first, last in blocks(text, start, end):
        if not is_row(text[first:last]):
            for stop in _STOP.finditer(text, first, last):
                before = text[max(first, stop.start() - 9) : stop.start()]
                if stop[0][0] != "." or not _ABBREVIATION.search(before):
                    found += _cut(text, first, stop.end())
                    first = stop.end()
        found += _cut(text, first, last)
    return found


def _cut(text: str, start: int, end: int) -> Iterator[Range]:
    start, end = _trim(text, start, end)
    while end - start > _LONGEST_SENTENCE:
        limit = start + _LONGEST_SENTENCE
        space = text.rfind(" ", start + _LONGEST_SENTENCE // 2, limit)
        cut = space if space > 0 else limit
        yield _trim(text, start, cut)
        start, end = _trim(text, cut, end)
    if end > start:
        yield start, end


def split(document: Document, source: str) -> list[Passage]:
    """The document's passages, in order. None crosses a page or heading, and no word is left out."""
    text = document.text
    marks: list[tuple[int, str | None]] = [(0, None), *document.marks, (len(text), None)]
    passages = []
    carried: int | None = None  # a heading with nothing under it opens the next section
    for number, ((start, locator), (end, _)) in enumerate(pairwise(marks), start=2):
        start, end = _trim(text, start, end)
        if end == start:
            continue
        bare = locator is not None and text[start:end].strip("#=- \r\n") == locator.rpartition(" > ")[2]
        start = start if carried is None else carried
        carried = start if bare and number < len(marks) and end - start < _PIECE else None
        if carried is None:
            passages += [
                Passage(source, document.id, document.title, text[first:last], first, last, locator, header)
                for first, last, header in _pieces(text, start, end)
            ]
    if carried is not None:
        start, end = _trim(text, carried, len(text))
        passages.append(Passage(source, document.id, document.title, text[start:end], start, end))
    return passages


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int, str]]:
    if end - start <= WHOLE:
        yield start, end, ""
        return
    header = inherited = ""
    last = start
    for first, stop in sentences(text, start, end):
        new_paragraph = text.count("\n", last, first) > 1 and last - start > _PIECE // 2
        row = is_row(text[first:stop])
        if text.count("\n", last, first) > 1 or not row:
            header = ""
        if last > start and (stop - start > _PIECE or new_paragraph) and end - first > _PIECE // 5:
            yield start, last, inherited
            start, inherited = first, header
        if row and not header:
            header = text[first:stop]
        last = stop
    yield start, end, inherited
