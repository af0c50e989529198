"""Where in a document an extracted fact is stated, written as its locator in the form of RFC 5147."""

import re

SPAN_PATTERN = r"#char=(\d+),(\d+)$"
EXTRACTION = "extraction"
"""The key, in a source's `reading`, of the account of its extraction."""


def span_locator(document: str, start: int, end: int) -> str:
    return f"{document}#char={start},{end}"


def read_span(locator: str | None) -> tuple[str, int, int] | None:
    """The document and offsets, or None for any other locator."""
    found = re.search(SPAN_PATTERN, locator or "")
    return (found.string[: found.start()], int(found[1]), int(found[2])) if found else None
