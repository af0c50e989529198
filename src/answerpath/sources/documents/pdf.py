"""PDF files, page by page. Only a text layer is read: there is no character recognition."""

import re
import threading
import unicodedata
from contextlib import closing

import pypdfium2 as pdfium

from answerpath.core.errors import InputError
from answerpath.core.records import Document
from answerpath.language.phrases import first_few

_ENGINE = threading.Lock()  # PDFium may not be entered from two threads at once
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_SOFT_HYPHEN = re.compile("[\x02\ufffe\xad]\n?")  # PDFium's marks for a word broken at a line's end
_FILE_TITLE = re.compile(r"^(?:Microsoft \w+ - |untitled|\(anonymous\)$|about:blank$)|\.[a-z]{3,4}$", re.I)
_STAMP = 12  # a page with a picture and no more characters than this holds a page number at most
_OCR = "Add a text layer first, for example with `ocrmypdf`."


def read_pdf(data: bytes, id: str, warnings: list[str]) -> Document:
    try:
        with _ENGINE, closing(pdfium.PdfDocument(data)) as pdf:
            title = pdf.get_metadata_value("Title").strip()
            pages = [_read_page(pdf, number) for number in range(len(pdf))]
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            message = (
                "this PDF is encrypted. Save a copy with no password, for example with `qpdf --decrypt`."
            )
        else:
            message = "this is not a PDF, or it is damaged. Export or download it again."
        raise InputError(message, path=id) from error
    scanned = [number for number, page in enumerate(pages, start=1) if page is None]
    if not any(pages):
        raise InputError(f"this PDF has no text: it looks scanned. {_OCR}", path=id)
    if scanned:
        listed = first_few(list(map(str, scanned)), 20)
        warnings.append(f"No text was read from scanned page{'s' * (len(scanned) > 1)} {listed}. {_OCR}")
    marks, offset = [], 0
    for number, page in enumerate(pages, start=1):
        marks.append((offset, f"page {number}"))
        offset += len(page or "") + 2
    text = "\n\n".join(page or "" for page in pages)
    return Document(id, text, "" if _FILE_TITLE.search(title) else title, tuple(marks))


def _read_page(pdf: pdfium.PdfDocument, number: int) -> str | None:
    """A page's text, or None if it is a picture."""
    with closing(pdf[number]) as page, closing(page.get_textpage()) as layer:
        text = layer.get_text_range().replace("\r\n", "\n").replace("\x00", "")
        text = _SOFT_HYPHEN.sub("", text)
        text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
        if len(text.strip()) <= _STAMP and list(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])):
            return None
        return text.strip()
