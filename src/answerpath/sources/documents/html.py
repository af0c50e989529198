"""Web pages: the text that a reader sees, without scripts, menus and hidden parts."""

import re

from lxml import etree

from answerpath.core.errors import InputError
from answerpath.core.records import Document
from answerpath.sources.documents.outline import Page

Element = etree._Element

_UNSEEN = frozenset("head title script style template noscript svg nav select iframe".split())  # noqa: SIM905
_BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure
    footer form h1 h2 h3 h4 h5 h6 header hr li main ol p pre section summary table td th tr ul""".split()  # noqa: SIM905
)
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none", re.I)
_WIDEST_SPAN = 50
_DEEPEST = 150  # below this, structure is given up and only the text is kept


def read_html(text: str, id: str) -> Document:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # Browsers read on past the closing tags, and the parser does not.
    body = re.sub(r"</(?:body|html)\s*>", "", text, flags=re.I)
    root = etree.fromstring(body.encode("utf-8", "replace"), parser) if body.strip() else None
    if fatal := parser.error_log.filter_from_fatals():
        raise InputError(f"this page cannot be read whole: {fatal[0].message}. Save it as text.", path=id)
    if root is None:
        return Document(id, "")
    title = root.findtext(".//title") or ""
    for element in [element for element in root.iterdescendants() if _is_unseen(element)]:
        element.clear(keep_tail=True)  # type: ignore[call-arg]  # the stubs lack it
        element.tag = "span"
    reader = _Reader()
    reader.visit(root, 0)
    reader.flush()
    return reader.page.document(id, title)


def _is_unseen(element: Element) -> bool:
    if element.tag in _UNSEEN or element.get("role") == "navigation":
        return True
    hidden = "hidden" in element.attrib or _HIDDEN_STYLE.search(element.get("style", ""))
    return bool(hidden and element.tag != "body")


def _flat(element: Element) -> str:
    """All of an element's text, with a space wherever a block or line ends."""
    parts = []
    for event, inner in etree.iterwalk(element, events=("start", "end")):
        gap = " " if inner.tag in _BLOCKS or inner.tag == "br" else ""
        parts.append(gap + ((inner.text if event == "start" else inner is not element and inner.tail) or ""))
    return "".join(parts)


def _number(element: Element, name: str) -> int:
    value = element.get(name, "").strip()
    return int(value) if value.isdecimal() and len(value) < 9 else 1


def _rows(table: Element) -> list[list[str]]:
    """The table as a grid: a merged cell stands in each row and column that it covers."""
    rows = []
    above: dict[int, tuple[str, int]] = {}  # column: its text, and how many more rows it fills
    for line in table.iter("tr"):
        cells = [cell for cell in line if cell.tag in ("td", "th")]
        row: list[str] = []
        while cells or len(row) in above:
            if len(row) in above:
                text, left = above.pop(len(row))
                width = 1
            else:
                cell = cells.pop(0)
                text, left = _flat(cell), _number(cell, "rowspan")
                width = max(min(_number(cell, "colspan"), _WIDEST_SPAN), 1)
            if left > 1:
                above |= dict.fromkeys(range(len(row), len(row) + width), (text, left - 1))
            row += [text] * width
        rows.append(row)
    return rows


class _Reader:
    def __init__(self) -> None:
        self.page = Page()
        self._pending: list[str] = []
        self._marker = ""
        self._counters: list[int | None] = []  # the next number of each open list; None for bullets

    def flush(self) -> None:
        text = "".join(self._pending)
        self._pending.clear()
        if self._marker and text.strip():
            self.page.item(self._marker, text, max(len(self._counters) - 1, 0))
            self._marker = ""
        else:
            self.page.paragraph(text)

    def visit(self, element: Element, depth: int) -> None:
        tag = element.tag
        if tag in _BLOCKS and not (tag == "dd" and self._pending):
            self.flush()
        if tag in ("h1", "h2", "h3", "h4", "h5", "h6"):
            self.page.heading(int(tag[1]), _flat(element).rstrip("¶"))
        elif tag == "table" and self._holds_data(element):
            for caption in element.iter("caption"):
                self.page.paragraph(_flat(caption))
            self.page.table(_rows(element))
        elif tag == "pre" or depth > _DEEPEST:
            self._pending.append(_flat(element))
        elif tag == "br":
            self._pending.append("\n")
        else:
            self._enter(element, depth)
        if tag == "dt":
            self._pending[:] = ["".join(self._pending).rstrip(": "), ": "]
        elif tag in _BLOCKS:
            self.flush()

    def _enter(self, element: Element, depth: int) -> None:
        is_list = element.tag in ("ul", "ol")
        if is_list:
            self._counters.append(_number(element, "start") if element.tag == "ol" else None)
        elif element.tag == "li":
            number = self._counters[-1] if self._counters else None
            self._marker = "-" if number is None else f"{number}."
            if number is not None:
                self._counters[-1] = number + 1
        self._add(element.text)
        for child in element:
            self.visit(child, depth + 1)
            self._add(child.tail)
        if is_list or element.tag == "li":
            self.flush()
            self._marker = ""
        if is_list:
            self._counters.pop()

    def _add(self, text: str | None) -> None:
        if text:
            self._pending.append(re.sub(r"\s+", " ", text))

    @staticmethod
    def _holds_data(table: Element) -> bool:
        """False for a table that only lays the page out, or whose text is not all in cells of rows."""
        if next(table.iterdescendants("table", "h1", "h2", "h3"), None) is not None:
            return False
        cells = [cell for row in table.iter("tr") for cell in row if cell.tag in ("td", "th")]
        held = sum(len("".join(_flat(part).split())) for part in (*cells, *table.iter("caption")))
        return len(cells) > 1 and held == len("".join(_flat(table).split()))
