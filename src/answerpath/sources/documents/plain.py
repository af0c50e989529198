"""Plain text and Markdown. Every character keeps its place; only headings, pages and tables are found."""

import re

from answerpath.core.records import Document
from answerpath.sources.documents.markdown import tables_of, without_unseen
from answerpath.sources.documents.outline import Outline
from answerpath.sources.documents.tables import Content

_FRONT_MATTER = re.compile(r"---[ \t]*[\r\n]+(\w[\w -]*:.*?[\r\n])(?:---|\.\.\.)[ \t]*(?:[\r\n]|$)", re.S)
_TITLE = re.compile(r"(?:^|[\r\n])title:[ \t]*([^\r\n]*)", re.I)
_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})")
_HASHES = re.compile(r" {0,3}(#{1,6})\s+(.*)")
_UNDERLINE = re.compile(r" {0,3}([=~^-])\1{2,}")
_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
_LONGEST_HEADING = 200


def read_plain(text: str, id: str) -> Document:
    """Form feeds end pages. With none, underlined lines are headings."""
    if "\f" not in text.strip():
        outline = _outline(text, 0, markdown=False)
        return Document(id, text, outline.title, tuple(outline.marks))
    starts = [0, *(feed.end() for feed in re.finditer("\f", text))]
    return Document(id, text, marks=tuple((start, f"page {n}") for n, start in enumerate(starts, start=1)))


def read_markdown(text: str, id: str) -> Content:
    text = without_unseen(text)
    front = _FRONT_MATTER.match(text)
    declared = _TITLE.search(front[1]) if front else None
    start = front.end() if front else 0
    outline = _outline(text, start, markdown=True)
    title = declared[1].strip().strip("\"'") if declared else outline.title
    return Content(Document(id, text, title, tuple(outline.marks)), tables_of(text, start, id))


def _outline(text: str, offset: int, markdown: bool) -> Outline:
    outline = Outline()
    fence = ""
    alone: tuple[int, str] | None = None  # the line before, if it could be an underlined heading
    after_gap = True
    for written in text[offset:].splitlines(keepends=True):
        line = written.rstrip()
        opening = _FENCE.match(line) if markdown else None
        gap = not line
        if fence:
            fence = "" if line.strip().startswith(fence) and not line.strip(f" {fence[0]}") else fence
        elif opening:
            fence = opening[1]
        elif markdown and (hashes := _HASHES.fullmatch(line)):
            if heading := _plain(re.sub(r"(?:^|\s)#+$", "", hashes[2])):
                outline.add(offset, len(hashes[1]), heading)
            gap = True
        elif underline := _UNDERLINE.fullmatch(line):
            if alone:
                outline.add(alone[0], "=-~^".index(underline[1]) + 1, _plain(alone[1]))
            gap = True
        possible = after_gap and not gap and not fence and len(line) <= _LONGEST_HEADING
        alone = (offset, line) if possible and not line.lstrip().startswith(("|", "- ", "* ")) else None
        after_gap = gap
        offset += len(written)
    return outline


def _plain(heading: str) -> str:
    return " ".join(re.sub(r"[*`]", "", _LINK.sub(r"\1", heading)).split())
