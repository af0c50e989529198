"""PDF files, as they are seen. Only a text layer is read: there is no character recognition.

`pages` reads each page into lines, with the help of `page/`. `tables/` finds the tables, and `layout/` the
order of reading and the paragraphs.
"""

import re
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import groupby

import pypdfium2 as pdfium

from answerpath.core.errors import InputError
from answerpath.language.phrases import first_few
from answerpath.sources.documents.pdf.layout.columns import regions_of
from answerpath.sources.documents.pdf.layout.margins import set_apart
from answerpath.sources.documents.pdf.layout.paragraphs import paragraphs_of
from answerpath.sources.documents.pdf.layout.writing import Block, write
from answerpath.sources.documents.pdf.lines import Line
from answerpath.sources.documents.pdf.pages import Page, read_page
from answerpath.sources.documents.pdf.tables.aligned import with_aligned
from answerpath.sources.documents.pdf.tables.continued import Region, join_tables
from answerpath.sources.documents.pdf.tables.grid import Grid
from answerpath.sources.documents.pdf.tables.lookalikes import is_table
from answerpath.sources.documents.pdf.tables.rows import as_read
from answerpath.sources.documents.tables import Content

_ENGINE = threading.Lock()  # PDFium may not be entered from two threads at once
_FILE_TITLE = re.compile(r"^(?:Microsoft \w+ - |untitled|\(anonymous\)$|about:blank$)|\.[a-z]{3,4}$", re.I)
_OCR = "Add a text layer first, for example with `ocrmypdf`."


def read_pdf(data: bytes, id: str, warnings: list[str]) -> Content:
    title, pages = _open(data, id)
    if not any(page.lines or page.apart for page in pages):
        if any(page.has_text for page in pages):
            raise InputError(
                "this PDF has no text that can be seen: it is all hidden or struck out.", path=id
            )
        raise InputError(f"this PDF has no text: it looks scanned. {_OCR}", path=id)
    if scanned := [str(page.number) for page in pages if page.is_scan]:
        listed = first_few(scanned, 20)
        warnings.append(f"No text was read from scanned page{'s' * (len(scanned) > 1)} {listed}. {_OCR}")
    size = _body_size(pages)
    apart = {text: number for number, text in reversed(set_apart(pages, size))}
    apart |= {text: page.number for page in reversed(pages) for text in reversed(page.apart)}
    regions: list[Region] = []
    owners: list[Page] = []
    for page in pages:
        for lines in regions_of([fragment for line in page.lines for fragment in line.fragments]):
            regions.append(list(with_aligned(lines, page.rules, page.number)))
            owners.append(page)
    join_tables(regions, [page.number for page in owners], [page.height for page in owners])
    blocks = [list(_blocks(region, page.number, size)) for region, page in zip(regions, owners, strict=True)]
    last = sorted(((number, text) for text, number in reversed(apart.items())), key=lambda pair: pair[0])
    return write(blocks, last, id, "" if _FILE_TITLE.search(title) else title)


def _open(data: bytes, id: str) -> tuple[str, list[Page]]:
    try:
        with _ENGINE, closing(pdfium.PdfDocument(data)) as pdf:
            if pdf.get_formtype() != pdfium.raw.FORMTYPE_NONE:
                pdf.init_forms()
            return pdf.get_metadata_value("Title").strip(), [read_page(pdf, at) for at in range(len(pdf))]
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            message = (
                "this PDF is encrypted. Save a copy with no password, for example with `qpdf --decrypt`."
            )
        else:
            message = "this is not a PDF, or it is damaged. Export or download it again."
        raise InputError(message, path=id) from error


def _body_size(pages: Sequence[Page]) -> float:
    lengths: Counter[float] = Counter()
    for page in pages:
        for line in page.lines:
            lengths[line.size] += sum(len(fragment.text) for fragment in line.fragments)
    return lengths.most_common(1)[0][0] if lengths else 0


def _blocks(region: Region, page: int, body_size: float) -> Iterator[Block]:
    """What was no table after all is lines again."""
    items: list[tuple[int, Line | Grid]] = []
    for item in region:
        if isinstance(item, Grid) and not is_table(item):
            items += [(number, line) for number, lines in item.parts for line in as_read(lines)]
        else:
            if isinstance(item, Grid) and not item.drawn and not item.has_header:
                item.doubt = "it has no header"
            items.append((page, item))
    right = max((item.right for _, item in items if isinstance(item, Line)), default=0)
    for (number, _), group in groupby(items, key=lambda pair: (pair[0], isinstance(pair[1], Grid))):
        run = [item for _, item in group]
        if lines := [item for item in run if isinstance(item, Line)]:
            yield from paragraphs_of(lines, right, number, body_size)
        yield from (item for item in run if isinstance(item, Grid))
