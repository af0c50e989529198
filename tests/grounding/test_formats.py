import json
from dataclasses import replace
from typing import get_args

import pyoxigraph as ox
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from answerpath.core.terms import Kind
from answerpath.grounding.citations import Matcher, faithfulness
from answerpath.grounding.formats import Format, write
from answerpath.grounding.notation import flattened, named
from answerpath.grounding.rdf_formats import entity_iri, relation_iri
from answerpath.grounding.statements import Statement, bare_id, printable

WD, WDT = "http://www.wikidata.org/entity/", "http://www.wikidata.org/prop/direct/"
LABEL = "http://www.w3.org/2000/01/rdf-schema#label"
RDF = {
    "turtle": ox.RdfFormat.TURTLE,
    "ntriples": ox.RdfFormat.N_TRIPLES,
    "jsonld": ox.RdfFormat.JSON_LD,
    "rdfxml": ox.RdfFormat.RDF_XML,
}
NAMES = [
    'Say "hi"',
    "O'Neil\\",
    "a <b> & c ]]>",
    "two\nlines\x01",
    "東京 ☕",
    "50% #1.",
    "_:b",
    "a_b",
    "a b",
    "`x`})",
]
RELATIONS = [
    "part of",
    "2nd/owner",
    "match",
    "größe",
    "http://e.org/7",
    "http://e.org/a#b",
    "@id",
    "名前",
    "?",
]


def link(subject, relation, end):
    return Statement(subject, relation, end, subject, end, relation_id=relation)


def value(subject, relation, text, kind):
    return Statement(subject, relation, text, subject, None, relation_id=relation, kind=kind)


AWKWARD = [link(NAMES[at], relation, NAMES[at + 1]) for at, relation in enumerate(RELATIONS)]
AWKWARD += [value("a b", "note", name, Kind.TEXT) for name in NAMES]
AWKWARD += [value("a b", "size", n, Kind.NUMBER) for n in ("-3", "1.5", "9" * 30)]
AWKWARD += [value("a b", "made", d, Kind.DATE) for d in ("1995", "1995-12-15")]
AWKWARD += [value("http://e.org/x.", "ok", "true", Kind.BOOLEAN), link("http://bad iri/", "of", "urn:x:1")]

HEAT = [
    Statement("Heat", "director", "Michael Mann", WD + "Q1", WD + "Q2", relation_id=WDT + "P57"),
    Statement("Heat", "cast member", "Al Pacino", WD + "Q1", WD + "Q3", relation_id=WDT + "P161"),
    Statement("Heat", "cast member", "Val Kilmer", WD + "Q1", WD + "Q4", relation_id=WDT + "P161"),
    Statement("Heat", "year", "1995", WD + "Q1", None, relation_id=WDT + "P577", kind=Kind.DATE),
    link("Good Morning, Miss Dove", "directed_by", "Henry Koster Jr."),
]


def check_round_trip(facts, format, labels):
    quads = list(ox.parse(write(facts, format, labels).text, RDF[format]))
    parsed = {
        (q.subject.value, q.predicate.value, q.object.value, isinstance(q.object, ox.Literal)) for q in quads
    }
    stated = {
        (
            entity_iri(fact.subject_id),
            relation_iri(fact.relation_id if labels else bare_id(fact.relation_id)),
            printable(fact.object) if fact.object_id is None else entity_iri(fact.object_id),
            fact.object_id is None,
        )
        for fact in facts
    }
    assert {triple for triple in parsed if triple[1] != LABEL} == stated
    if format != "ntriples":
        assert parsed >= {(entity_iri(f.subject_id), LABEL, printable(f.subject), True) for f in facts}
    return stated


@pytest.mark.parametrize("labels", [True, False])
@pytest.mark.parametrize("format", RDF)
def test_rdf_parses_back_to_the_same_triples(format, labels):
    assert len(check_round_trip(AWKWARD + HEAT, format, labels)) == len(AWKWARD + HEAT)
    assert (WD + "Q1", WDT + "P57", WD + "Q2", False) in check_round_trip(HEAT, format, labels)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(*[st.text(min_size=1, max_size=8)] * 3), min_size=1, max_size=4))
def test_any_names_parse_back(triples):
    facts = [link(*triple) for triple in triples] + [value(*triples[0], Kind.TEXT)]
    for format in RDF:
        check_round_trip(facts, format, True)


@pytest.mark.parametrize("labels", [True, False])
def test_cypher_parses_back_in_a_real_parser(labels):
    from antlr4 import CommonTokenStream, InputStream
    from antlr4_cypher import CypherLexer, CypherParser

    def found(node, kind):
        children = [] if isinstance(node, kind) else getattr(node, "children", None) or []
        return [node] * isinstance(node, kind) + [each for child in children for each in found(child, kind)]

    written = write(AWKWARD, "cypher", labels)
    tokens = CommonTokenStream(CypherLexer(InputStream(written.text)))
    parser = CypherParser(tokens)
    tree = parser.script()
    assert parser.getNumberOfSyntaxErrors() == 0
    names, triples = {}, []
    for pattern in found(tree, CypherParser.PatternPartContext):
        variables = [node.symbol().getText() for node in found(pattern, CypherParser.NodePatternContext)]
        if kinds := found(pattern, CypherParser.RelationshipTypesContext):
            relation = written.notation[kinds[0].getText().strip(":`")]
            triples.append((names[variables[0]], relation, names[variables[1]]))
        else:
            literal = found(pattern, CypherParser.MapPairContext)[0].expression().getText()
            names[variables[0]] = json.loads(literal) if literal.startswith('"') else literal
    assert triples == [(printable(fact.subject), fact.relation, printable(fact.object)) for fact in AWKWARD]


@pytest.mark.parametrize("format", get_args(Format))
def test_labels_come_and_go_in_every_format_and_entities_keep_their_names(format):
    labelled, bare = (write(HEAT, format, labels).text.lower().replace("_", " ") for labels in (True, False))
    assert all(word in labelled and word not in bare for word in ("director", "cast member", "directed by"))
    assert "p57" in bare
    assert "michael mann" in bare


def cite(format, labels, lines):
    return Matcher(HEAT, write(HEAT, format, labels).notation).match(flattened(lines))


@pytest.mark.parametrize("labels", [True, False])
@pytest.mark.parametrize("format", get_args(Format))
def test_a_context_copied_whole_cites_every_fact_and_nothing_else(format, labels):
    citations = cite(format, labels, [line.strip() for line in write(HEAT, format, labels).text.splitlines()])
    assert faithfulness(citations) == 1
    assert {fact for citation in citations for fact in citation.facts} == set(HEAT)


@pytest.mark.parametrize("format", get_args(Format))
def test_a_false_fact_is_caught_in_every_notation(format):
    false = [*HEAT[:2], replace(HEAT[2], relation="director", relation_id=WDT + "P57"), *HEAT[3:]]
    lines = [line.strip() for line in write(false, format).text.splitlines()]
    assert faithfulness(cite(format, True, lines)) == 0.8


@pytest.mark.parametrize(
    ("format", "line", "share"),
    [
        ("cypher", "(n1)-[:DIRECTOR]->(n2)", 1),
        ("cypher", "(n2)<-[:DIRECTOR]-(n1)-[:CAST_MEMBER]->(n3)", 1),
        ("cypher", '(:Film {name: "Heat"})-[:CAST_MEMBER]->({name: "Al Pacino"})', 1),
        ("cypher", "(Heat)-[:DIRECTOR]->(Michael Mann)", 1),
        ("cypher", "n1 -> DIRECTOR -> n2", 1),
        ("cypher", "(n2)-[:DIRECTOR]->(n1)", 0),
        ("turtle", "`wd:Q1 wdt:P57 wd:Q2 .`", 1),
        ("turtle", "wd:Q1 wdt:P161 wd:Q3, wd:Q2", 0.5),
        ("turtle", "(wd:Q1, wdt:P57, wd:Q2)", 1),
        ("turtle", "wd:Q1 (Heat) wdt:P57 (director) wd:Q2 (Michael Mann)", 1),
        ("rdfxml", "Heat: director: Michael Mann", 1),
        ("jsonld", "Heat --director--> Michael Mann", 1),
        ("ntriples", "Heat | director | Michael Mann", 1),
    ],
)
def test_citations_in_a_formats_own_notation(format, line, share):
    assert faithfulness(cite(format, True, [line])) == share


def test_an_answer_given_as_an_id_is_its_name():
    assert (
        named("wd:Q2", write(HEAT, "turtle").notation)
        == named("(n2)", write(HEAT, "cypher").notation)
        == "Michael Mann"
    )
