"""Tell a file's format from its name and, where that leaves doubt, from how it starts."""

import re

from answerpath.core.encoding import encoding_of
from answerpath.sources.documents import BINARY_SUFFIXES, TEXT_SUFFIXES

RDF_FORMATS = ("turtle", "ntriples", "nquads", "trig", "rdfxml", "jsonld")
DELIMITER_OF = {".tsv": "\t", ".tab": "\t", ".psv": "|"}
SQLITE_MAGIC = b"SQLite format 3\0"
SQLITE_LOGS = ("-wal", "-journal")  # added to a database's name
SUFFIXES = {
    **dict.fromkeys((".sqlite", ".sqlite3", ".db", ".db3"), "sqlite"),
    **TEXT_SUFFIXES,
    **BINARY_SUFFIXES,
    **dict.fromkeys((".csv", *DELIMITER_OF), "csv"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "xlsx"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".ttl", ".turtle", ".n3"), "turtle"),
    **dict.fromkeys((".rdf", ".owl", ".rdfs"), "rdfxml"),
    ".json": "json",
    ".jsonld": "jsonld",
    ".graphml": "graphml",
    ".nt": "ntriples",
    ".nq": "nquads",
    ".trig": "trig",
}
_HEAD_BYTES = 1 << 16
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_TURTLE = re.compile(r"(?:\s*#.*\n)*\s*(?:@prefix\s|@base\s|(?i:prefix)\s+\S*:\s*<|(?i:base)\s+<)")
_STATEMENT = re.compile(r"(?:\s*#.*\n)*\s*(?:<[^<>\s]+>|_:\S+)[ \t]+<[^<>\s]+>[ \t]+\S.*\.\s*\n")
_JSON = re.compile(r'\s*(?:\{\s*"|\[\s*[\[{"])')
_LONGEST_CELL = 60  # mean characters in a cell of a table that is saved as .txt


def detect(suffix: str, start: bytes) -> str | None:
    """The format, or None if the file is of no kind that can be read."""
    named = SUFFIXES.get(suffix)
    if start.startswith(SQLITE_MAGIC):
        return "sqlite"
    if named == "sqlite" and b"\0" not in start[:_HEAD_BYTES]:  # text that is only called a database
        named = None
    if start.startswith(b"%PDF-"):
        return "pdf"
    if start.startswith(b"PAR1") and b"\0" in start[:4096]:
        return "parquet"
    if start.startswith((_ZIP, _OLE)):
        if named == "docx" or b"word/document.xml" in start:
            return "docx"
        return "xlsx" if named == "xlsx" or b"xl/workbook" in start else None
    if named == "jsonl" and re.match(rb"(?:\xef\xbb\xbf)?\s*\[\s*[\[{]", start):
        return "json"
    if named not in (None, "rdfxml", "xlsx") and suffix not in (".txt", ".text"):
        return named
    head = start[:_HEAD_BYTES]
    # Only its ASCII signs matter here, and they are the same in every code page.
    codec = encoding_of(head) if b"\0" in head else None
    text = head.decode(codec or "utf-8", "replace").lstrip("\ufeff").replace("\0", "") + "\n"
    if _TURTLE.match(text):
        return "turtle"
    if _STATEMENT.match(text):
        return "nquads"
    if text.lstrip().startswith("<"):
        for tag, format in (("graphml", "graphml"), (r"(\w+:)?RDF", "rdfxml"), ("(?i:html)", "html")):
            if re.search(rf"<{tag}[\s>]", text):
                return format
    if named in (None, "text") and _JSON.match(text):
        return "json"
    if _is_delimited(text, complete=len(start) <= _HEAD_BYTES):
        return "csv"
    return SUFFIXES.get(suffix) or ("text" if not suffix and b"\0" not in head else None)


def _is_delimited(text: str, *, complete: bool) -> bool:
    """Whether text is rows of cells. Prose has commas too, but with a space after them."""
    lines = [line for line in text.splitlines() if line.strip() and not line.startswith("#")]
    lines = lines[:200] if complete else lines[:-1][:200]
    for pattern, fewest_lines in (
        (r"(?<=\S) *\t", 1),
        (r"(?<=.)\|", 1),
        (r";(?! )", 2),
        (r",(?! |\d{3}\b)", 2),
    ):
        counts = [len(re.findall(pattern, re.sub(r'"[^"\t|]*"', "x", line))) for line in lines]
        usual = max(set(counts), key=lambda count: (counts.count(count), count), default=0)
        regular = counts.count(usual) >= max(fewest_lines, len(lines) * (0.6 if usual > 1 else 0.9))
        if usual and regular and (usual > 1 or len(lines) > 2):
            ruled = any(re.fullmatch(r"[-|:+ ]{3,}", line) for line in lines)  # a table drawn in a note
            return not ruled and sum(map(len, lines)) < _LONGEST_CELL * (usual + 1) * len(lines)
    return False
