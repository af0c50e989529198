"""Word files, with all tracked changes accepted: body, text boxes, notes, headers and footers."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator

from lxml import etree

from answerpath.core.errors import InputError
from answerpath.sources.documents.docx.body import Body
from answerpath.sources.documents.docx.markup import Element, attribute, find, is_on, nearest
from answerpath.sources.documents.docx.numbering import Numbering
from answerpath.sources.documents.docx.styles import Styles
from answerpath.sources.documents.equations import tag_of
from answerpath.sources.documents.outline import MARGINS, NOTES
from answerpath.sources.documents.symbols import UNKNOWN
from answerpath.sources.documents.tables import Content

_OLE = b"\xd0\xcf\x11\xe0"  # how encrypted files and those of Word 97 start


def read_docx(data: bytes, id: str, warnings: list[str]) -> Content:
    if data.startswith(_OLE):
        raise InputError(
            "this Word file is encrypted or in the old format. Save it as .docx with no password.", path=id
        )
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _read(_Package(archive), id, warnings)
    except (zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError, KeyError, EOFError, RuntimeError) as error:
        raise InputError(
            "this is not a Word file, or it is damaged. Save it again as .docx.", path=id
        ) from error


class _Package:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        links = self.part("_rels/.rels")
        targets = (r.get("Target", "") for r in links if r.get("Type", "").endswith("/officeDocument"))
        self.main = next(targets, "word/document.xml").lstrip("/")
        folder, name = posixpath.split(self.main)
        self.linked = {
            link.get("Id", ""): posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
            for link in self.part(posixpath.join(folder, "_rels", f"{name}.rels"))
        }

    def part(self, name: str, *, needed: bool = False) -> Element:
        if not needed and name not in self._archive.namelist():
            return etree.Element("missing")
        parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True)
        root = etree.fromstring(self._archive.read(name), parser)
        _accept_changes(root)
        return root


def _accept_changes(root: Element) -> None:
    """Drops deleted text, prompts in empty fields, and second copies that are kept for older programs."""
    etree.strip_elements(root, "{*}Fallback", with_tail=False)
    for gone in list(root.iter("{*}del", "{*}moveFrom")):
        del gone[:]  # the bare element stays: on a row or a paragraph's end, it marks that as deleted
    for control in root.iter("{*}sdt"):
        if is_on(find(control, "sdtPr/showingPlcHdr")):
            for text in control.iter("{*}t"):
                text.text = ""


def _read(package: _Package, id: str, warnings: list[str]) -> Content:
    root, settings = package.part(package.main, needed=True), package.part("word/settings.xml")
    styles = Styles(package.part("word/styles.xml"))
    notes = {kind: package.part(f"word/{kind}s.xml") for kind in ("footnote", "endnote")}
    sections = list(root.iter("{*}sectPr"))
    body = Body(styles, Numbering(package.part("word/numbering.xml"), styles), notes, [*sections, settings])
    body.read(root)
    body.page.apart(NOTES, body.notes())
    margins = map(package.part, dict.fromkeys(_margins(package, sections, settings)))
    body.page.apart(MARGINS, (body.flat(block) for part in margins for block in nearest(part, "p", "tr")))
    content = body.page.content(id, package.part("docProps/core.xml").findtext("{*}title") or "")
    if not content.document.text and root.find(".//{*}drawing") is not None:
        raise InputError(
            "this Word file holds only pictures. Run character recognition on it first.", path=id
        )
    if embedded := sum(1 for _ in root.iter("{*}OLEObject", "{*}altChunk")):
        warnings.append(
            f"embedded files were not read ({embedded:,}), such as sheets or equations of the old kind; "
            "paste them as text or as tables"
        )
    if unknown := content.document.text.count(UNKNOWN):
        warnings.append(f"signs of a picture font could not be read ({unknown:,}), and stand as {UNKNOWN}")
    return content


def _margins(package: _Package, sections: list[Element], settings: Element) -> Iterator[str]:
    """The headers and footers that are shown. Those of first or even pages may be turned off."""
    shown = {
        "first": any(is_on(find(section, "titlePg")) for section in sections),
        "even": is_on(find(settings, "evenAndOddHeaders")),
    }
    for reference in (child for section in sections for child in section):
        if tag_of(reference).endswith("erReference") and shown.get(attribute(reference, "type"), True):
            yield package.linked.get(attribute(reference, "id"), "")
