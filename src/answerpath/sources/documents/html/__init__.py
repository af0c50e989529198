"""Web pages: the text that a reader sees, without scripts, menus and hidden parts."""

import re

from lxml import etree

from answerpath.core.errors import InputError
from answerpath.core.records import Document
from answerpath.sources.documents.html.cells import BLOCKS, flat, holds_data, read_table
from answerpath.sources.documents.html.css import Element
from answerpath.sources.documents.html.seen import MARKER, keep_what_is_seen
from answerpath.sources.documents.outline import MARGINS, Page
from answerpath.sources.documents.tables import Content

_DEEPEST = 150  # below this, structure is given up and only the text is kept
_SECTIONS = ("article", "aside", "main", "section", "blockquote", "figure", "table")  # with their own footers


def read_html(text: str, id: str) -> Content:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # Browsers read on past the closing tags, and the parser does not.
    body = re.sub(r"</(?:body|html)\s*>", "", text, flags=re.I)
    root = etree.fromstring(body.encode("utf-8", "replace"), parser) if body.strip() else None
    if fatal := parser.error_log.filter_from_fatals():
        raise InputError(f"this page cannot be read whole: {fatal[0].message}. Save it as text.", path=id)
    if root is None:
        return Content(Document(id, ""))
    title = root.findtext(".//title") or ""
    keep_what_is_seen(root)
    reader = _Reader()
    reader.visit(root, 0)
    reader.flush()
    reader.page.apart(MARGINS, reader.margins)
    return reader.page.content(id, title)


def _is_margin(element: Element) -> bool:
    """Whether it is the whole page's footer or banner, or a word processor's running header or footer."""
    if element.tag == "footer":
        named = next(element.iterancestors(*_SECTIONS), None) is None
    else:
        named = element.get("role") in ("contentinfo", "banner") or element.get("title") in (
            "header",
            "footer",
        )
    return named and element.tag in BLOCKS and next(element.iter("h1", "table"), None) is None


class _Reader:
    def __init__(self) -> None:
        self.page = Page()
        self.margins: list[str] = []
        self._pending: list[str] = []
        self._marker = ""
        self._lists = 0  # that are open

    def flush(self) -> None:
        text = "".join(self._pending)
        self._pending.clear()
        if self._marker and text.strip():
            self.page.item(self._marker, text, max(self._lists - 1, 0))
            self._marker = ""
        else:
            self.page.paragraph(text)

    def visit(self, element: Element, depth: int) -> None:
        tag = element.tag
        if tag in BLOCKS and not (tag == "dd" and self._pending):
            self.flush()
        if tag in ("h1", "h2", "h3", "h4", "h5", "h6"):
            number, self._marker = self._marker.strip("-"), ""
            if (text := flat(element).rstrip("¶")).strip():
                self.page.heading(int(tag[1]), f"{number} {text}")
        elif tag == "table" and holds_data(element):
            self.page.table(read_table(element))
        elif tag == "pre" or depth > _DEEPEST:
            self._pending.append(flat(element))
        elif tag == "br":
            self._pending.append("\n")
        elif _is_margin(element):
            self.margins += [flat(part) for part in element] if _is_all_blocks(element) else [flat(element)]
        else:
            self._enter(element, depth)
        if tag == "dt":
            self._pending[:] = ["".join(self._pending).rstrip(": "), ": "]
        elif tag in BLOCKS:
            self.flush()

    def _enter(self, element: Element, depth: int) -> None:
        is_list = element.tag in ("ul", "ol")
        self._lists += is_list
        if element.tag == "li":
            self._marker = element.get(MARKER, "")
        self._add(element.text)
        for child in element:
            self.visit(child, depth + 1)
            self._add(child.tail)
        if is_list or element.tag == "li":
            self.flush()
            self._marker = ""
        self._lists -= is_list

    def _add(self, text: str | None) -> None:
        if text:
            self._pending.append(re.sub(r"\s+", " ", text.replace("\xad", "")))


def _is_all_blocks(element: Element) -> bool:
    loose = (element.text or "") + "".join(child.tail or "" for child in element)
    return not loose.strip() and all(child.tag in BLOCKS for child in element)
