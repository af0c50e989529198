"""The paragraphs and tables of a Word file, in order, with the notes that they refer to."""

import re
from collections.abc import Iterator, Mapping

from answerpath.sources.documents.docx.markup import Element, attribute, find, integer, is_on, nearest, value
from answerpath.sources.documents.docx.numbering import BULLET, Numbering, in_format
from answerpath.sources.documents.docx.runs import Runs
from answerpath.sources.documents.docx.styles import Styles
from answerpath.sources.documents.equations import tag_of
from answerpath.sources.documents.outline import Page
from answerpath.sources.documents.scripts import raised
from answerpath.sources.documents.tables import Table

_WIDEST = 64  # columns that Word allows a table
_NOTE_FORMATS = {"footnote": "decimal", "endnote": "lowerRoman"}


class Body:
    """`notes` holds the parts with the footnotes and the endnotes, and `settings` those that number them."""

    def __init__(
        self, styles: Styles, numbering: Numbering, notes: Mapping[str, Element], settings: list[Element]
    ) -> None:
        self.page = Page()
        self._styles, self._numbering, self._settings = styles, numbering, settings
        self._runs = Runs(styles, self._refer)
        self._notes = {(kind, attribute(note, "id")): note for kind, part in notes.items() for note in part}
        self._marks: dict[tuple[str, str], str] = {}
        self._note_counts = dict.fromkeys(_NOTE_FORMATS, 0)
        self._run_on = ""

    def read(self, parent: Element) -> None:
        for block in nearest(parent, "p", "tbl"):
            if tag_of(block) == "tbl":
                self._end_paragraph()
                self._table(block)
                continue
            self._paragraph(block)
            for box in nearest(block, "txbxContent"):
                self.read(box)
        self._end_paragraph()

    def notes(self) -> Iterator[str]:
        """Those that the text read so far refers to."""
        for key, mark in list(self._marks.items()):
            if key in self._notes:
                yield f"{raised(mark)} {self.flat(self._notes[key])}"

    def flat(self, holder: Element) -> str:
        """All the paragraphs in a cell, a note or a header, on one line."""
        texts = []
        for paragraph in holder.iter("{*}p"):
            hidden = self._runs.is_hidden(paragraph)
            marker, _ = (not hidden and self._numbering.next(paragraph)) or ("", 0)
            text = self._runs.text(paragraph)
            if marker and not text.strip():  # a column of row numbers
                marker = "" if marker == BULLET or holder.find(".//{*}t") is not None else marker.rstrip(".")
            texts.append(f"{marker} {text}" if marker else text)
        return " ".join(" ".join(texts).split())

    def _refer(self, reference: Element) -> str:
        kind = tag_of(reference).removesuffix("Reference")
        key = kind, attribute(reference, "id")
        if attribute(reference, "customMarkFollows") in ("1", "true"):
            self._marks[key] = ""
        elif key not in self._marks:
            format, start = (
                next(filter(None, (value(one, f"{kind}Pr/{name}") for one in self._settings)), "")
                for name in ("numFmt", "numStart")
            )
            self._marks[key] = in_format(
                integer(start, 1) + self._note_counts[kind], format or _NOTE_FORMATS[kind]
            )
            self._note_counts[kind] += 1
        return self._marks[key]

    def _end_paragraph(self) -> None:
        self.page.paragraph(self._run_on)
        self._run_on = ""

    def _paragraph(self, paragraph: Element) -> None:
        text, self._run_on = self._run_on + self._runs.text(paragraph), ""
        if self._runs.is_hidden(paragraph):
            self._run_on = text
            return
        item, level = self._numbering.next(paragraph), self._level(paragraph)
        if level is not None and text.strip():
            self.page.heading(level, f"{item[0]} {text}" if item and item[0] != BULLET else text)
        elif item and not text.strip() and item[0][:1].isupper() and " " in item[0]:  # "Article 7", alone
            if not any(run.text for run in paragraph.iter("{*}t")):
                self.page.paragraph(item[0]) if level is None else self.page.heading(level, item[0])
        elif item:
            self.page.item(item[0], text, item[1])
        else:
            self.page.paragraph(text)

    def _level(self, paragraph: Element) -> int | None:
        """That of a heading; 0 for the title."""
        if style := re.fullmatch(r"title|heading (\d)", self._styles.of_paragraph(paragraph, "name").lower()):
            return int(style[1] or 0)
        outline = self._styles.of_paragraph(paragraph, "pPr/outlineLvl")
        return int(outline) + 1 if re.fullmatch("[0-8]", outline) else None

    def _table(self, table: Element) -> None:
        lines = [line for line in nearest(table, "tr") if find(line, "trPr/del") is None]
        cells = [list(nearest(line, "tc")) for line in lines]
        if self._lays_out(table, cells):
            for cell in (cell for row in cells for cell in row):
                self.read(cell)
            return
        rows: list[list[str]] = []
        merged: set[tuple[int, int]] = set()
        for line, own in zip(lines, cells, strict=True):
            row = [""] * min(integer(value(line, "trPr/gridBefore")), _WIDEST)
            above = rows[-1] if rows else []
            for cell in own:
                text, first = self.flat(cell), len(row)
                if _continues(cell, "vMerge") and first < len(above):
                    text = above[first]
                elif _continues(cell, "hMerge") and row:
                    text = row[-1]
                else:
                    first += 1
                row += [text] * min(max(integer(value(cell, "tcPr/gridSpan")), 1), _WIDEST)
                merged.update((len(rows), column) for column in range(first, len(row)))
            rows.append(row)
        width = max(map(len, rows))
        rows = [row + [""] * (width - len(row)) for row in rows]
        self.page.table(Table(rows, header_rows=self._header_rows(lines, cells), merged=frozenset(merged)))

    def _lays_out(self, table: Element, cells: list[list[Element]]) -> bool:
        """Whether it only arranges text: in one column, or around headings or another table."""
        if max(map(len, cells), default=0) < 2:
            return True
        if any(len(inner.findall("{*}tr")) > 1 for inner in table.iterdescendants("{*}tbl")):
            return True
        long = (list(cell.iter("{*}p")) for row in cells for cell in row if len(cell.findall("{*}p")) > 1)
        return any(self._level(paragraph) is not None for paragraphs in long for paragraph in paragraphs[:-1])

    def _header_rows(self, lines: list[Element], cells: list[list[Element]]) -> int | None:
        """Those that Word repeats on each page, or else the first if it alone is bold."""
        marked = [is_on(find(line, "trPr/tblHeader")) for line in lines]
        if marked[0] and not all(marked):
            return marked.index(False)
        bold = [[all(map(self._runs.is_bold, cell.iter("{*}p"))) for cell in row] for row in cells[:2]]
        if len(bold) < 2 or not all(bold) or all(bold[1]):
            return None
        return 1 if all(bold[0]) else 0 if bold[0][0] and bold[1][0] and not any(bold[0][1:2]) else None


def _continues(cell: Element, merge: str) -> bool:
    found = find(cell, f"tcPr/{merge}")
    return found is not None and attribute(found) != "restart"
