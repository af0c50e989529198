"""Facts as Turtle, N-Triples, JSON-LD and RDF/XML. Names are `rdfs:label`s; in N-Triples, comments."""

import json
import re
import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any
from urllib.parse import quote
from xml.sax.saxutils import escape, quoteattr

import pyoxigraph as ox

from answerpath.core.rdf import RDF, XSD, datatype_of
from answerpath.core.terms import Kind
from answerpath.grounding.prose import relation_words
from answerpath.grounding.statements import Statement, Written, printable
from answerpath.language.names import is_iri

ENTITIES, RELATIONS = "http://example.org/e/", "http://example.org/r/"  # for ids that are not IRIs
_RDFS = "http://www.w3.org/2000/01/rdf-schema#"
_LABEL = _RDFS + "label"
_USUAL_PREFIXES = {
    ENTITIES: "e",
    RELATIONS: "r",
    RDF: "rdf",
    _RDFS: "rdfs",
    XSD: "xsd",
    "http://www.wikidata.org/entity/": "wd",
    "http://www.wikidata.org/prop/direct/": "wdt",
    "http://dbpedia.org/resource/": "dbr",
    "http://dbpedia.org/ontology/": "dbo",
    "http://schema.org/": "schema",
}
_XML_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]*$")


@lru_cache(1 << 16)
def entity_iri(identifier: str) -> str:
    """The id itself if it is an IRI. Different ids never share one."""
    with suppress(ValueError):
        if is_iri(identifier):
            return ox.NamedNode(identifier).value
    return ENTITIES + quote(identifier, safe="", errors="replace").replace("_", "%5F").replace("%20", "_")


@lru_cache(1 << 12)
def relation_iri(identifier: str) -> str:
    """The id itself if RDF/XML can use it as a predicate, so that all formats show the same IRI."""
    if entity_iri(identifier) == identifier and _XML_NAME.search(identifier):
        return identifier
    if _XML_NAME.fullmatch(identifier):
        return RELATIONS + identifier
    words = re.sub(r"[^A-Za-z0-9]+", "_", identifier).strip("_")[-60:]
    return f"{RELATIONS}_{words}_{zlib.crc32(identifier.encode(errors='replace')):x}"


class _Document:
    """What the four formats share: facts by subject, names, prefixes and the notation of them all."""

    def __init__(self, facts: Sequence[Statement], labels: bool) -> None:
        self.names: dict[str, str] = {}
        self.subjects: dict[str, list[Statement]] = {}
        for fact in facts:
            self.names.setdefault(entity_iri(fact.subject_id), printable(fact.subject))
            self.subjects.setdefault(entity_iri(fact.subject_id), []).append(fact)
            if fact.object_id is not None:
                self.names.setdefault(entity_iri(fact.object_id), printable(fact.object))
        self.relations = {relation_iri(fact.relation_id): fact.relation for fact in facts}
        self.labels = dict(self.names)
        if labels:
            self.labels |= {iri: printable(relation_words(name)) for iri, name in self.relations.items()}
        for iri in self.labels:
            self.subjects.setdefault(iri, [])
        self.prefixes: dict[str, str] = {}
        typed = [datatype_of(f.object, f.kind) for f in facts if f.kind not in (Kind.ENTITY, Kind.TEXT)]
        self.short = {iri: self._shortened(iri) for iri in (_LABEL, *self.names, *self.relations, *typed)}
        self.notation: dict[str, str] = {}
        for iri, name in (self.names | self.relations).items():
            self.notation |= dict.fromkeys((f"<{iri}>", iri, self.short[iri]), name)

    def prefix(self, namespace: str) -> str:
        usual = _USUAL_PREFIXES.get(namespace)
        return self.prefixes.setdefault(namespace, usual or f"ns{len(self.prefixes)}")

    def _shortened(self, iri: str) -> str:
        cut = max(iri.rfind("/"), iri.rfind("#")) + 1
        if iri[cut:] and cut > iri.find("//") + 2 > 1:
            return f"{self.prefix(iri[:cut])}:{iri[cut:]}"
        return iri


def _triple(fact: Statement) -> ox.Triple:
    end: ox.NamedNode | ox.Literal
    if fact.object_id is not None:
        end = ox.NamedNode(entity_iri(fact.object_id))
    else:
        end = ox.Literal(printable(fact.object), datatype=ox.NamedNode(datatype_of(fact.object, fact.kind)))
    subject, relation = entity_iri(fact.subject_id), relation_iri(fact.relation_id)
    return ox.Triple(ox.NamedNode(subject), ox.NamedNode(relation), end)


def turtle(facts: Sequence[Statement], labels: bool) -> Written:
    document, triples = _Document(facts, labels), []
    for iri, about in document.subjects.items():
        triples.append(ox.Triple(ox.NamedNode(iri), ox.NamedNode(_LABEL), ox.Literal(document.labels[iri])))
        triples += map(_triple, about)
    prefixes = {prefix: namespace for namespace, prefix in document.prefixes.items()}
    text = ox.serialize(triples, format=ox.RdfFormat.TURTLE, prefixes=prefixes) or b""
    return Written(text.decode().replace("\n\t", "\n  ").strip(), document.notation)


def ntriples(facts: Sequence[Statement], labels: bool) -> Written:
    lines = []
    for fact in facts:
        names = (fact.subject, relation_words(fact.relation), fact.object)
        lines.append(f"{_triple(fact)} . # {printable(' | '.join(names))}")
    return Written("\n".join(lines), _Document(facts, labels).notation)


def jsonld(facts: Sequence[Statement], labels: bool) -> Written:
    document, nodes = _Document(facts, labels), []
    short = document.short
    for iri, about in document.subjects.items():
        values: dict[str, list[Any]] = {short[_LABEL]: [document.labels[iri]]}
        for fact in about:
            value: Any = printable(fact.object)
            if fact.object_id is not None:
                value = {"@id": short[entity_iri(fact.object_id)]}
            elif fact.kind != Kind.TEXT:
                value = {"@value": value, "@type": short[datatype_of(fact.object, fact.kind)]}
            values.setdefault(short[relation_iri(fact.relation_id)], []).append(value)
        node = {"@id": short[iri]} | {key: some if len(some) > 1 else some[0] for key, some in values.items()}
        nodes.append(json.dumps(node, ensure_ascii=False))
    context = json.dumps({prefix: namespace for namespace, prefix in document.prefixes.items()})
    return Written(f'{{"@context": {context},\n"@graph": [\n' + ",\n".join(nodes) + "\n]}", document.notation)


def rdfxml(facts: Sequence[Statement], labels: bool) -> Written:
    document, lines = _Document(facts, labels), []
    spaces = {RDF: "rdf", _RDFS: "rdfs"}
    tags = {}
    for iri, name in document.relations.items():
        local = _XML_NAME.search(iri)
        assert local is not None
        namespace = iri[: local.start()]
        tags[iri] = f"{spaces.setdefault(namespace, document.prefix(namespace))}:{local[0]}"
        document.notation[tags[iri]] = name
    for iri, about in document.subjects.items():
        lines.append(f"<rdf:Description rdf:about={quoteattr(iri)}>")
        lines.append(f"  <rdfs:label>{escape(document.labels[iri])}</rdfs:label>")
        for fact in about:
            tag = tags[relation_iri(fact.relation_id)]
            if fact.object_id is not None:
                lines.append(f"  <{tag} rdf:resource={quoteattr(entity_iri(fact.object_id))}/>")
            else:
                datatype = datatype_of(fact.object, fact.kind)
                typed = "" if fact.kind == Kind.TEXT else f' rdf:datatype="{datatype}"'
                lines.append(f"  <{tag}{typed}>{escape(printable(fact.object))}</{tag}>")
        lines.append("</rdf:Description>")
    declared = " ".join(f"xmlns:{prefix}={quoteattr(namespace)}" for namespace, prefix in spaces.items())
    return Written("\n".join([f"<rdf:RDF {declared}>", *lines, "</rdf:RDF>"]), document.notation)
