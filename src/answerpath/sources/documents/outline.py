"""Headings as locators, and the text of a document whose file holds more than text."""

from collections.abc import Sequence

from answerpath.core.records import Document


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

    def paragraph(self, text: str) -> None:
        lines = (" ".join(line.split()) for line in text.splitlines())
        self._write("\n".join(filter(None, lines)))

    def heading(self, level: int, text: str) -> None:
        if text := " ".join(text.split()):
            self._write(text)
            self._outline.add(self._length - len(text), level, text)

    def item(self, marker: str, text: str, depth: int = 0) -> None:
        if text := " ".join(text.split()):
            self._write(f"{'  ' * depth}{marker} {text}", item=True)

    def table(self, rows: Sequence[Sequence[str]]) -> None:
        cleaned = [[" ".join(cell.replace("|", "¦").split()) for cell in row] for row in rows]
        self._write("\n".join(f"| {' | '.join(row)} |" for row in cleaned if any(row)))

    def document(self, id: str, title: str) -> Document:
        title = self._outline.title or " ".join(title.split())
        return Document(id, "".join(self._parts), title, tuple(self._outline.marks))

    def _write(self, text: str, item: bool = False) -> None:
        if text:
            gap = "" if not self._parts else "\n" if item and self._in_list else "\n\n"
            self._parts.append(gap + text)
            self._length += len(self._parts[-1])
            self._in_list = item
