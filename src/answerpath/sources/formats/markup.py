"""Checks that XML and JSON pass before a parser builds anything from them."""

import re
from xml.parsers import expat

import numpy as np

from answerpath.core.encoding import decode
from answerpath.sources import limits
from answerpath.sources.reading import Reading

_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*\?>")
_JSON_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"')
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}\n"))


def checked_xml(data: bytes, reading: Reading) -> bytes:
    """Well-formed UTF-8 that names no external entity and stays within the limits."""
    text = decode(data, reading.name, reading.options.encoding, reading.source.warnings)
    data = _DECLARATION.sub(lambda found: "\n" * found[0].count("\n"), text).encode()
    parser = expat.ParserCreate("utf-8")
    sizes: dict[str, int] = {}
    depth = 0

    def declare(name: str, _parameter: bool, value: str | None, *_: object) -> None:
        if value is None:
            message = f"the external entity {name!r} is not read; put its text in the file"
            raise reading.error(message, parser.CurrentLineNumber)
        inner = (sizes.get(used, 1) for used in re.findall(r"&([^;&\s]+);", value))
        sizes[name] = len(value) + sum(inner)
        if sizes[name] > limits.ENTITY_CHARACTERS:
            message = f"the entity {name!r} expands past the limit of {limits.ENTITY_CHARACTERS:,} characters"
            raise reading.error(f"{message}; write its text in place", parser.CurrentLineNumber)

    def enter(*_: object) -> None:
        nonlocal depth
        depth += 1
        if depth > limits.NESTING:
            raise limits.too_deep(reading.name, parser.CurrentLineNumber)

    def leave(_: object) -> None:
        nonlocal depth
        depth -= 1

    parser.EntityDeclHandler = declare
    parser.StartElementHandler, parser.EndElementHandler = enter, leave
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        message = f"not valid XML: {expat.ErrorString(error.code)}. Correct it, or export it again"
        raise reading.error(message, error.lineno) from None
    return data


def check_nesting(data: bytes, reading: Reading, line: int = 1) -> None:
    """Refuse JSON that is nested too deeply. `line` is the one that it starts on."""
    if data.count(b"[") + data.count(b"{") <= limits.NESTING:
        return
    marks = _JSON_STRING.sub(b"", data).translate(None, _NOT_BRACKETS)
    steps = np.zeros(256, np.int8)
    steps[list(b"[{")], steps[list(b"]}")] = 1, -1
    too_deep = np.cumsum(steps[np.frombuffer(marks, np.uint8)], dtype=np.int32) > limits.NESTING
    if too_deep.any():
        raise limits.too_deep(reading.name, line + marks.count(b"\n", 0, int(too_deep.argmax())))
