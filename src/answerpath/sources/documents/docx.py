"""Word files, with all tracked changes accepted: body, text boxes, notes, headers and footers."""

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator

from lxml import etree

from answerpath.core.errors import InputError
from answerpath.core.records import Document
from answerpath.sources.documents.outline import Page

Element = etree._Element

_OLE = b"\xd0\xcf\x11\xe0"  # how encrypted files and those of Word 97 start
_GONE = ("{*}del", "{*}moveFrom", "{*}Fallback")  # deleted text, and second copies kept for older programs
_CHARACTERS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SIDE_PARTS = re.compile(r"word/(?:footnotes|endnotes|header\d*|footer\d*)\.xml")


def read_docx(data: bytes, id: str) -> Document:
    if data.startswith(_OLE):
        raise InputError(
            "this Word file is encrypted or in the old format. Save it as .docx with no password.", path=id
        )
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _read(archive, id)
    except (zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError, KeyError, EOFError, RuntimeError) as error:
        raise InputError(
            "this is not a Word file, or it is damaged. Save it again as .docx.", path=id
        ) from error


def _read(archive: zipfile.ZipFile, id: str) -> Document:
    def part(name: str, needed: bool = False) -> Element:
        if not needed and name not in archive.namelist():
            return etree.Element("missing")
        root = etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False, no_network=True))
        etree.strip_elements(root, *_GONE, with_tail=False)
        return root

    targets = (
        r.get("Target", "") for r in part("_rels/.rels") if r.get("Type", "").endswith("/officeDocument")
    )
    body = part(next(targets, "word/document.xml").lstrip("/"), needed=True)
    reader = _Reader(part("word/styles.xml"), part("word/numbering.xml"))
    reader.read(body)
    sides = (part(name) for name in sorted(archive.namelist()) if _SIDE_PARTS.fullmatch(name))
    for text in dict.fromkeys(_text(paragraph) for side in sides for paragraph in side.iter("{*}p")):
        reader.page.paragraph(text)
    document = reader.page.document(id, part("docProps/core.xml").findtext("{*}title") or "")
    if not document.text and body.find(".//{*}drawing") is not None:
        raise InputError(
            "this Word file holds only pictures. Run character recognition on it first.", path=id
        )
    return document


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _attribute(element: Element | None, name: str = "val") -> str:
    items = element.items() if element is not None else []
    return next((str(value) for key, value in items if str(key).rpartition("}")[2] == name), "")


def _value(element: Element, path: str) -> str:
    return _attribute(element.find("/".join(f"{{*}}{step}" for step in path.split("/"))))


def _nearest(element: Element, *names: str) -> Iterator[Element]:
    """The outermost descendants with these names, whatever content controls wrap them."""
    for child in element:
        if _name(child) in names:
            yield child
        else:
            yield from _nearest(child, *names)


def _text(paragraph: Element) -> str:
    found = _nearest(paragraph, "t", "pPr", "txbxContent", *_CHARACTERS)
    return "".join(
        (part.text or "") if _name(part) == "t" else _CHARACTERS.get(_name(part), "") for part in found
    )


class _Reader:
    def __init__(self, styles: Element, numbering: Element) -> None:
        self.page = Page()
        self._styles = {_attribute(style, "styleId"): style for style in styles.iter("{*}style")}
        shapes = {_attribute(shape, "abstractNumId"): shape for shape in numbering.iter("{*}abstractNum")}
        self._numbered = {
            (_attribute(use, "numId"), _attribute(level, "ilvl"))
            for use in numbering.iter("{*}num")
            for level in shapes.get(_value(use, "abstractNumId"), use).iter("{*}lvl")
            if _value(level, "numFmt") not in ("bullet", "none")
        }
        self._counts: Counter[tuple[str, str]] = Counter()

    def read(self, parent: Element) -> None:
        for block in _nearest(parent, "p", "tbl"):
            if _name(block) == "tbl":
                self._table(block)
                continue
            self._paragraph(block)
            for box in _nearest(block, "txbxContent"):
                self.read(box)

    def _setting(self, paragraph: Element, path: str) -> str:
        """A paragraph's own setting, else that of its style or the styles that it is based on."""
        value, style = _value(paragraph, path), _value(paragraph, "pPr/pStyle")
        for _ in self._styles:  # bounded, as styles may be based on each other in a ring
            if value or style not in self._styles:
                break
            value, style = _value(self._styles[style], path), _value(self._styles[style], "basedOn")
        return value

    def _paragraph(self, paragraph: Element) -> None:
        text = _text(paragraph)
        style = re.fullmatch(r"title|heading (\d)", self._setting(paragraph, "name").lower())
        outline = self._setting(paragraph, "pPr/outlineLvl")
        series = self._setting(paragraph, "pPr/numPr/numId")
        if style:
            self.page.heading(int(style[1] or 0), text)
        elif re.fullmatch("[0-8]", outline):
            self.page.heading(int(outline) + 1, text)
        elif series not in ("", "0"):
            depth = self._setting(paragraph, "pPr/numPr/ilvl")
            depth = depth if re.fullmatch("[0-8]", depth) else "0"
            self._counts[series, depth] += 1
            for deeper in range(int(depth) + 1, 9):
                del self._counts[series, str(deeper)]
            marker = f"{self._counts[series, depth]}." if (series, depth) in self._numbered else "-"
            self.page.item(marker, text, int(depth))
        else:
            self.page.paragraph(text)

    def _table(self, table: Element) -> None:
        rows: list[list[str]] = []
        for line in _nearest(table, "tr"):
            row: list[str] = []
            for cell in _nearest(line, "tc"):
                text = " ".join(_text(paragraph) for paragraph in cell.iter("{*}p"))
                merge = cell.find("{*}tcPr/{*}vMerge")
                if merge is not None and _attribute(merge) != "restart" and rows and len(row) < len(rows[-1]):
                    text = rows[-1][len(row)]
                width = _value(cell, "tcPr/gridSpan")
                row += [text] * (int(width) if re.fullmatch("[1-9][0-9]?", width) else 1)
            rows.append(row)
        self.page.table(rows)
