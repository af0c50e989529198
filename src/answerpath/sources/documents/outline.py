"""Headings as locators, and the text of a document whose file holds more than text."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import zip_longest

from answerpath.core.records import Document
from answerpath.sources.documents.tables import LABEL, Content, Table

NOTES, MARGINS = "notes", "headers and footers"  # the locators of what stands apart from the body
_CAPTION = re.compile(rf"{LABEL}(?:$|\s*[.:–—-]|\s+[A-Z])")
_LEAD_IN = re.compile(r"(?i)\b(?:follow\w*|below|here|is|are|see)\b|[.!?]$")
_LONGEST_TITLE = 6  # words in a line above a table, for it to be the table's title


class Outline:
    """Gives each heading its path: "Pumps > Maintenance"."""

    def __init__(self) -> None:
        self.marks: list[tuple[int, str]] = []
        self._levels: list[int] = []
        self._open: list[tuple[int, str]] = []

    def add(self, offset: int, level: int, heading: str) -> None:
        self._open = [*((at, name) for at, name in self._open if at < level), (level, heading)]
        self._levels.append(level)
        self.marks.append((offset, " > ".join(name for _, name in self._open)))

    @property
    def title(self) -> str:
        """The first heading, if all the others stand under it."""
        if self._levels and all(level > self._levels[0] for level in self._levels[1:]):
            return self.marks[0][1]
        return ""


class Page:
    """Collects blocks as plain text, with list items and table rows written as in Markdown."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._length = 0
        self._outline = Outline()
        self._in_list = False
        self._heading = ""
        self._paragraphs: dict[int, str] = {}  # by their place among the parts
        self._tables: dict[int, Table] = {}

    def paragraph(self, text: str) -> None:
        lines = (" ".join(line.split()) for line in text.splitlines())
        if text := "\n".join(filter(None, lines)):
            self._paragraphs[len(self._parts)] = text
            self._write(text)

    def heading(self, level: int, text: str) -> None:
        if text := " ".join(text.split()):
            self._write(text)
            self._outline.add(self._length - len(text), level, text)
            self._heading = text

    def item(self, marker: str, text: str, depth: int = 0) -> None:
        """One with a marker such as "Article 7" is a paragraph, as nothing else shows where it starts."""
        if text := " ".join(text.split()):
            if re.fullmatch(r"-|\(?\w{1,4}\)|[\da-z]{1,4}\.", marker):
                self._write(f"{'  ' * depth}{marker} {text}", item=True)
            else:
                self._write(f"{marker} {text}".lstrip())

    def table(self, table: Table) -> None:
        self.paragraph(table.caption)
        rows = [[" ".join(cell.replace("|", "¦").split()) for cell in row] for row in table.rows]
        if 1 < (depth := table.header_rows or 0) < len(rows):  # as one row, which is all that Markdown has
            columns = zip_longest(*rows[:depth], fillvalue="")
            rows[:depth] = [[" ".join(dict.fromkeys(filter(None, words))) for words in columns]]
        if text := "\n".join(f"| {' | '.join(row)} |" for row in rows if any(row)):
            self._tables[len(self._parts)] = replace(table, heading=self._heading)
            self._write(text)

    def apart(self, locator: str, texts: Iterable[str]) -> None:
        """Paragraphs that belong under no heading, each once. They follow the body."""
        if lines := list(dict.fromkeys(filter(None, (" ".join(text.split()) for text in texts)))):
            self._write(text := "\n\n".join(lines))
            self._outline.marks.append((self._length - len(text), locator))

    def content(self, id: str, title: str) -> Content:
        title = self._outline.title or " ".join(title.split())
        document = Document(id, "".join(self._parts), title, tuple(self._outline.marks))
        # A caption between two tables belongs to the side on which the document usually has them.
        side = max((-1, 1), key=lambda side: sum(bool(self._caption(at + side)) for at in self._tables))
        tables = [
            replace(table, caption=table.caption or self._caption(at + side) or self._title(at - 1))
            for at, table in self._tables.items()
        ]
        return Content(document, tables)

    def _caption(self, at: int) -> str:
        return text if _CAPTION.match(text := self._paragraphs.get(at, "")) else ""

    def _title(self, at: int) -> str:
        text = self._paragraphs.get(at, "")
        is_title = len(text.split()) <= _LONGEST_TITLE and not (_LEAD_IN.search(text) or self._caption(at))
        return text if is_title and (text.endswith(":") or not re.search("[:,]", text)) else ""

    def _write(self, text: str, item: bool = False) -> None:
        if text:
            gap = "" if not self._parts else "\n" if item and self._in_list else "\n\n"
            self._parts.append(gap + text)
            self._length += len(self._parts[-1])
            self._in_list = item
