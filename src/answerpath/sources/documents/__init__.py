"""Readers that turn a text, Markdown, HTML, PDF or Word file into a `Document` and its tables."""

from dataclasses import replace
from pathlib import PurePath

from answerpath.sources.documents.plain import read_markdown, read_plain
from answerpath.sources.documents.tables import Content

TEXT_SUFFIXES = {
    **dict.fromkeys((".txt", ".text", ".rst"), "text"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
}
BINARY_SUFFIXES = {".pdf": "pdf", ".docx": "docx"}


def read_text_document(text: str, format: str, id: str) -> Content:
    """Text and Markdown are kept as they are, so that offsets count the file's own characters."""
    if format == "html":
        from answerpath.sources.documents.html import read_html

        return _titled(read_html(text, id))
    return _titled(read_markdown(text, id) if format == "markdown" else Content(read_plain(text, id)))


def read_binary_document(data: bytes, format: str, id: str, warnings: list[str]) -> Content:
    """Raises `InputError` for a file that is damaged, encrypted or holds only pictures."""
    if format == "pdf":
        from answerpath.sources.documents.pdf import read_pdf

        return _titled(read_pdf(data, id, warnings))
    from answerpath.sources.documents.docx import read_docx

    return _titled(read_docx(data, id, warnings))


def _titled(content: Content) -> Content:
    """A file with no title of its own goes by its name: `Quill_Works.md` is about Quill Works."""
    document, tables = content
    path = PurePath(document.id)
    if path.suffix.lower() in (".gz", ".bz2", ".xz"):
        path = path.with_suffix("")
    return Content(replace(document, title=document.title or path.stem.replace("_", " ")), tables)
