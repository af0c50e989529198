"""Citations in a format's own notation, rewritten as the one-line statements that the matcher reads."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from html import unescape

_STRING = r'"(?:[^"\\]|\\.)*"'
_LITERAL = rf"{_STRING}(?:\^\^\S+?(?=[\s;,]|\.?$)|@[\w-]+)?|-?\d+(?:\.\d+)?|true|false"
_RDF_TERM = rf"<[^<>\s]+>|[a-z]\w*:(?:\\.|[^\s;,])*(?:\\.|[^\s;,.])|{_LITERAL}"
_TURTLE_TOKEN = re.compile(rf"\s*(?:({_RDF_TERM})|([;,.])|#.*|(\S))")
_CYPHER_NODE = rf"\(\s*(\w*)(?::\w+)?\s*(?:\{{\s*\w+\s*:\s*({_STRING}|'[^']*'|[^{{}}]*?)\s*\}})?\s*\)"
_CYPHER_LINK = re.compile(rf"{_CYPHER_NODE}\s*(<?)-\[\w*:`?([^\]`]+)`?\]->?\s*(?={_CYPHER_NODE})")
_XML_PART = re.compile(r"<(/?)(\w+:[\w.-]+)((?:\s+[\w:]+=(?:\"[^\"]*\"|'[^']*'))*)\s*(/?)>([^<]*)")
_XML_TARGET = re.compile(r"rdf:(?:about|resource)=[\"']([^\"']*)")
_JSON_TOKEN = re.compile(rf"({_STRING})\s*(:)?|([{{}}])")
_SCAFFOLD = re.compile(
    rf"CREATE|(?:CREATE\s*)?{_CYPHER_NODE}[\s,]*|@prefix .*|subject \| relation \| object"
    r'|[\[\]{},\s]+|\{?"@context":.*|"@graph": \['
)
_BRACES = ("{", "}", "},")
_LABEL = "rdfs:label"


def named(answer: str, notation: Mapping[str, str]) -> str:
    """The name for an answer that is one token of the notation, such as `wd:Q64` or `(n3)`."""
    return notation.get(answer) or notation.get(answer.strip("()<>")) or answer


def flattened(lines: Sequence[str]) -> list[str]:
    """A line for each fact cited. A subject carries on to later lines, as Turtle, JSON-LD and XML have it.

    What only names a node or declares a prefix cites no fact. Lines in no such notation stay as they are.
    """
    reader, flat = _Reader(), []
    for line in lines:
        text = line.strip("` ")
        if not _SCAFFOLD.fullmatch(text) or text in _BRACES:
            triples = reader.read(text)
            flat += [line] if triples is None else [" -> ".join(t) for t in triples if t[1] != _LABEL]
    return flat


_Triple = tuple[str, str, str]


class _Reader:
    def __init__(self) -> None:
        self._subject = self._relation = "?"
        self._depth = 0

    def read(self, line: str) -> list[_Triple] | None:
        if links := _CYPHER_LINK.findall(line):
            ends = [
                (_text(a_name) or a, kind, _text(b_name) or b, back)
                for a, a_name, back, kind, b, b_name in links
            ]
            return [(b, kind, a) if back else (a, kind, b) for a, kind, b, back in ends]
        if _XML_PART.match(line) and not re.match(r"<\w+:\S*>\s*<\w+:\S*>", line):
            return list(self._xml(line))
        if line in _BRACES or re.match(r'\{?\s*"(?:@\w+|\w+:[^"\s]+)"\s*:', line):
            return list(self._json(line))
        return self._turtle(line)

    def _xml(self, line: str) -> Iterator[_Triple]:
        for closing, tag, attributes, _, text in _XML_PART.findall(line):
            target = _XML_TARGET.search(attributes)
            if tag == "rdf:Description" and target:
                self._subject = unescape(target[1])
            elif not closing and tag not in ("rdf:RDF", "rdf:Description"):
                yield self._subject, tag, unescape(target[1] if target else text)

    def _json(self, line: str) -> Iterator[_Triple]:
        key = ""
        self._depth += not self._depth and not line.startswith("{")  # the node's own brace was not copied
        for string, is_key, brace in _JSON_TOKEN.findall(line):
            if brace:
                self._depth = max(0, self._depth + (1 if brace == "{" else -1))
            elif is_key:
                key = _text(string)
                self._relation = self._relation if key.startswith("@") else key
            elif key == "@id" and self._depth <= 1:
                self._subject = _text(string)
            elif key != "@type":
                yield self._subject, self._relation, _text(string)

    def _turtle(self, line: str) -> list[_Triple] | None:
        tokens = _TURTLE_TOKEN.findall(line)
        if any(stray for _, _, stray in tokens) or sum(bool(term) for term, _, _ in tokens) < 2:
            return None
        triples, terms = [], []
        for term, mark, _ in [*tokens, ("", ".", "")]:
            terms += [_text(term)] if term else []
            if mark and terms:
                if len(terms) > 3:
                    return None
                carried = [self._subject, self._relation][: 3 - len(terms)]
                self._subject, self._relation, end = carried + terms
                triples.append((self._subject, self._relation, end))
                terms = []
        return None if all(triple[0] == "?" for triple in triples) else triples


def _text(token: str) -> str:
    """A quoted string's content, without its datatype. Any other token loses only its escapes."""
    if string := re.match(_STRING, token):
        with suppress(ValueError):
            return str(json.loads(string[0], strict=False))
    return token.strip("'").replace("\\", "")
