import pytest

from answerpath.lab.questions.sparql import UnusableQuery, analyse
from benchmarks.lab_sparql import FILES, survey


@pytest.mark.parametrize(
    ("body", "hops", "predicates", "shape"),
    [
        ("wd:Q1 wdt:P1 ?x", 1, 1, "chain"),
        ("wd:Q1 wdt:P1/^wdt:P2/wdt:P3 ?x", 3, 3, "chain"),
        ("wd:Q1 wdt:P1 [ wdt:P2 ?x ]", 2, 2, "chain"),
        ("?x wdt:P31 / wdt:P279 * wd:Q1", 2, 2, "transitive"),
        ("?x wdt:P31 wd:Q5 ; wdt:P27 wd:Q30", 1, 2, "fan-out"),
        ("{ wd:Q1 wdt:P1 ?x } UNION { wd:Q2 wdt:P1 ?x }", 1, 1, "fan-out"),
        ("VALUES ?s { wd:Q1 wd:Q2 } ?s wdt:P1 ?x", 1, 1, "fan-out"),
        ("?x wdt:P131+ wd:Q1 ; wdt:P31 wd:Q515", 1, 2, "mixed"),
        ("wd:Q1 wdt:P1 ?x SERVICE wikibase:label { bd:serviceParam wikibase:language 'en' }", 1, 1, "chain"),
        ('?x wdt:P1 "a * b # } ?y" @en', 1, 1, "chain"),
        ("BIND(IF(EXISTS { wd:Q1 wdt:P1 ?y }, 1, 0) AS ?x)", 1, 1, "chain"),
    ],
)
def test_depth_and_shape(body, hops, predicates, shape):
    query = analyse(f"SELECT ?x WHERE {{ {body} }}")
    assert (query.hops, query.predicates, query.shape) == (hops, predicates, shape)


@pytest.mark.parametrize(
    ("text", "target", "form", "exact"),
    [
        ("SELECT DISTINCT ?x { ?x wdt:P1 ?y }", "x", "select", True),
        ("SELECT (COUNT(DISTINCT ?y) AS ?n) { ?x wdt:P1 ?y }", "y", "count", True),
        ("SELECT (AVG(?y) AS ?n) { ?x wdt:P1 ?y }", "y", "computed", False),
        ("ASK { wd:Q1 wdt:P1 wd:Q2 }", None, "ask", True),
        ("ASK { FILTER NOT EXISTS { wd:Q1 wdt:P1 ?o } }", None, "ask", False),
        ("SELECT ?x { ?x wdt:P1 ?y } ORDER BY ?y LIMIT 1", "x", "select", False),
        ("SELECT ?x { ?x wdt:P1 ?y FILTER(?y > 3) }", "x", "select", False),
        ("SELECT ?x { ?x wdt:P1 ?y MINUS { ?x wdt:P2 ?z } }", "x", "select", False),
    ],
)
def test_what_is_asked_and_whether_patterns_say_it_all(text, target, form, exact):
    query = analyse(text)
    assert (query.target, query.form, query.exact) == (target, form, exact)


def test_text_in_strings_and_twin_prefixes_survive():
    query = analyse('PREFIX a: <http://e/> PREFIX b: <http://e/> SELECT ?x { a:s a:p ?x . ?x b:q "1 * 2" }')
    assert sorted(term.key for term in query.anchors) == ["1 * 2", "http://e/s"]


@pytest.mark.parametrize("text", ["SELECT ?x {", "SELECT ?x { no:a no:b ?x }", "DESCRIBE wd:Q1", "ASK {}"])
def test_an_unusable_query_gives_its_reason(text):
    with pytest.raises(UnusableQuery, match="its SPARQL"):
        analyse(text)


@pytest.mark.parametrize("name", FILES)
def test_a_sample_of_the_public_queries_is_taken(data, name):
    counts = survey(data / "questions" / f"{name}.jsonl.gz", every=100 if "lcquad" in name else 12)
    assert counts["shapes"].total() > 30
    assert not [reason for reason in counts["unusable"] if "pyoxigraph takes it" in reason]
