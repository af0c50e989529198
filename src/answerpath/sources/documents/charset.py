"""The encoding that a web page declares."""

import codecs
import re

_DECLARED = re.compile(rb"""<(?:meta[^>]+?charset|\?xml[^>]+?encoding)\s*=\s*["']?\s*([\w.:-]+)""", re.I)


def declared_encoding(data: bytes) -> str | None:
    """The codec to try when the bytes are not UTF-8. As in browsers, Latin-1 means Windows-1252."""
    match = _DECLARED.search(data[:4096])
    try:
        name = codecs.lookup(match[1].decode()).name if match else None
        "".encode(name or "utf-8")  # some codecs, like hex, are not text encodings
    except LookupError:
        return None
    if name is None or name.startswith("utf"):
        return None
    return "cp1252" if name in ("iso8859-1", "ascii") else name
