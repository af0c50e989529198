"""RDF in any of its syntaxes, parsed by pyoxigraph."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import quote, unquote

import pyarrow as pa
import pyoxigraph as ox

from answerpath.core.rdf import OWN_ID, OWN_ROLE, OWN_STATEMENT, RDF, XSD, literal_value
from answerpath.core.records import Role
from answerpath.core.terms import Kind
from answerpath.sources import limits
from answerpath.sources.batches import from_rows, qualifiers_json
from answerpath.sources.decoding import line_blocks
from answerpath.sources.formats.graphs.rdf_lists import with_lists_spelt_out
from answerpath.sources.reading import Reading
from answerpath.sources.vocabulary import RDF_ROLES

_SYNTAXES = {
    "turtle": ox.RdfFormat.TURTLE,
    "ntriples": ox.RdfFormat.N_TRIPLES,
    "nquads": ox.RdfFormat.N_QUADS,
    "trig": ox.RdfFormat.TRIG,
    "rdfxml": ox.RdfFormat.RDF_XML,
    "jsonld": ox.RdfFormat.JSON_LD,
}
_UNMARKED = (XSD + "string", RDF + "langString")
# The one remote context that is known without fetching it.
_SCHEMA_ORG = re.compile(rb'("@context"\s*:\s*\[?\s*)"https?://schema\.org/?"')
# The marks around a quoted triple, and the IRIs, comments and strings inside which they do not count.
_QUOTING = re.compile(
    rb"""<<|>>|<[^<>\s]*+>|#.*|("{3}|'{3})(?s:\\.|(?!\1).)*+\1|(["'])(?:\\.|(?!\2).)*+\2|\\."""
)
_CLOSING = re.compile(rb"\s*[;,.\])}]")


def _shallow(blocks: Iterable[tuple[int, bytes]], reading: Reading) -> Iterator[tuple[int, bytes]]:
    """Refuse triples quoted too deeply within one another, which would overflow the parser's stack."""
    depth = 0
    for line, block in blocks:
        for token in _QUOTING.finditer(block) if depth or b"<<" in block else ():
            if token[0] == b"<<":
                depth += 1
            elif token[0] == b">>":
                depth = max(depth - 1, 0)
            if depth > limits.NESTING:
                raise limits.too_deep(reading.name, line + block.count(b"\n", 0, token.start()))
        yield line, block


class _Feed(io.RawIOBase):
    """Hands the parser one line at a time, so that `line` is where the object of its latest triple ends.

    The parser may need the token after an object to know that the object has ended. So punctuation at the
    start of a line is handed over alone, and counts as part of the line with the token before it.
    """

    def __init__(self, blocks: Iterable[tuple[int, bytes]]) -> None:
        self.line = 1
        self._pieces = self._split(blocks)
        self._rest = memoryview(b"")

    def _split(self, blocks: Iterable[tuple[int, bytes]]) -> Iterator[bytes]:
        for first, block in blocks:
            for number, text in enumerate(io.BytesIO(block), first):
                if not text.startswith(b"<"):
                    if closing := _CLOSING.match(text):
                        end = closing.end() + 1  # a full stop is known for one by what follows it
                        yield text[:end]
                        text = text[end:]
                    if text.lstrip()[:1] in (b"", b"#") and b'"' not in text and b"'" not in text:
                        yield from [text] if text else []
                        continue
                self.line = number
                yield text

    def read(self, size: int = -1) -> bytes:
        if not self._rest:
            piece = next(self._pieces, b"")
            if len(piece) <= size:
                return piece
            self._rest = memoryview(piece)
        part, self._rest = self._rest[:size], self._rest[size:]
        return bytes(part)


def read_rdf(
    content: Iterable[bytes], syntax: str, reading: Reading, *, lines: bool = True
) -> Iterator[pa.RecordBatch]:
    """`content` is raw for the line-based syntaxes, and checked UTF-8 for RDF/XML and JSON-LD."""
    reading.part("rdf")
    by_line = lines and syntax not in ("rdfxml", "jsonld")
    feed = _Feed(_shallow(line_blocks(content, reading), reading)) if by_line else None
    data: Any = feed or b"".join(content)
    if syntax == "jsonld":
        data = _SCHEMA_ORG.sub(rb'\1{"@vocab": "http://schema.org/", "id": "@id", "type": "@type"}', data)
    quads = ox.parse(data, _SYNTAXES[syntax], base_iri=f"file:///{quote(reading.stem, errors='replace')}")
    rows = _Converter(reading).rows(_parsed(quads, feed, syntax, reading))
    return from_rows(with_lists_spelt_out(rows, reading.blank_prefix))


def _parsed(
    quads: Iterator[ox.Quad], feed: _Feed | None, syntax: str, reading: Reading
) -> Iterator[tuple[ox.Quad, int | None]]:
    bad_line = None
    while True:
        try:
            for quad in quads:
                yield quad, feed.line if feed else None
        except SyntaxError as error:
            problem = re.sub(r"^Parser error (?:at|between) .*?: ", "", error.msg)[:200]
            if "LoadDocumentCallback" in problem or "remote context" in problem.lower():
                message = "its @context is a remote one, which is never fetched; put the context in the file"
                raise reading.error(message) from None
            problem = f"not valid {_SYNTAXES[syntax].name}: {problem}"
            if syntax not in ("ntriples", "nquads"):  # only there can the parser find the next statement
                message = f"{problem}. Correct it, or name another --format"
                raise reading.error(message, error.lineno) from None
            if error.lineno != bad_line:
                reading.bad_row(problem, bad_line := error.lineno)
        except MemoryError:
            raise limits.too_long(reading.name, feed.line if feed else 1) from None
        else:
            return


class _Converter:
    """Turns quads into facts. A named graph becomes the fact's locator."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self._blanks: dict[str, str] = {}
        self._statement: dict[str, tuple[str, int]] = {}

    def _id(self, node: Any) -> str:
        name: str = node.value
        if type(node) is ox.BlankNode:  # numbered, because the parser names anonymous ones at random
            return self._blanks.setdefault(name, f"{self.reading.blank_prefix}{len(self._blanks) + 1}")
        return unquote(name[len(OWN_ID) :]) if name.startswith(OWN_ID) else name

    def rows(self, quads: Iterable[tuple[Any, int | None]]) -> Iterator[Any]:
        roles = self.reading.roles
        for (start, predicate, end, graph), line in quads:
            locator = graph.value if type(graph) is ox.NamedNode else None
            subject, relation = self._id(start), self._id(predicate)
            # A quoted triple is described, as in classic reification, and not asserted.
            pairs = [(relation, end)] if type(end) is not ox.Triple else _reified(end)
            for relation, node in pairs:
                key, kind, datatype, language = self._object(node)
                if relation == OWN_ROLE and key in tuple(Role):
                    roles[subject] = Role(key)
                    continue
                if subject.startswith(OWN_STATEMENT):
                    if not relation.startswith(RDF):
                        self._statement[relation] = (key, kind)
                    continue
                if relation in RDF_ROLES:
                    roles[relation] = RDF_ROLES[relation]
                qualifiers = None
                if self._statement:  # `export` describes a fact just before it states it
                    qualifiers, self._statement = qualifiers_json(self._statement), {}
                yield subject, relation, key, kind, line, locator, datatype, language, qualifiers

    def _object(self, node: Any) -> tuple[str, int, str | None, str | None]:
        if type(node) is ox.Literal:
            datatype = node.datatype.value
            if datatype in _UNMARKED:
                return node.value, Kind.TEXT, None, node.language
            return *literal_value(node.value, datatype), datatype, node.language
        if type(node) is ox.Triple:
            return str(node), Kind.TEXT, None, None
        return self._id(node), Kind.ENTITY, None, None


def _reified(triple: ox.Triple) -> list[tuple[str, Any]]:
    return [(RDF + part, getattr(triple, part)) for part in ("subject", "predicate", "object")]
