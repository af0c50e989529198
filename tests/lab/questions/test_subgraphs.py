import json

import pyoxigraph as ox
import pytest

from answerpath.core.errors import InputError

PREFIX = "PREFIX : <http://films.test/> "
CHAIN_ONLY = {"vary": {"size": ["chain", 10]}}
BORN = {"question": "Where was the director of Film3 born?", "answers": ["Town3"]}


def named(trial):
    return {tuple(fact[:3]) for fact in trial.about["facts"]}


@pytest.mark.parametrize(
    ("gold", "origin"),
    [
        ({"sparql": PREFIX + "SELECT ?x { :f3 :P1 ?d . ?d :P2 ?x }"}, "sparql"),
        ({"topic": ["Film3"], "path": ["director", "birthplace"]}, "path"),
        ({"topic_ids": ["http://films.test/f3"], "path_ids": ["P1", "P2"]}, "path"),
        ({"sparql": "SELECT {", "topic": "Film3", "path": "director|birthplace"}, "path"),
        ({"topic": ["Film3"]}, "answers"),
        ({}, "answers"),
    ],
)
def test_each_kind_of_gold_gives_the_same_chain(world, lines, gold, origin):
    chain, whole = world.plan(CHAIN_ONLY, lines([BORN | gold])).trials
    assert named(chain) == {("Film3", "director", "Maker3"), ("Maker3", "birthplace", "Town3")}
    assert named(chain) < named(whole)
    assert len(named(whole)) == 10
    assert [whole.about[key] for key in ("chain_from", "hops", "present", "reachable")] == [
        origin,
        2,
        True,
        True,
    ]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT ?x { :f1 :P1/:P2/:P5+ ?x }",
        "SELECT ?x { :c1 :P5* ?x }",
        "SELECT ?x { :c1 :P5? ?x }",
        "SELECT ?x { :d2 (^:P1/:P4)|:P2 ?x }",
        "SELECT ?x { ?x :P4 1953 ; :P1 [ :P2 :c3 ] }",
        "SELECT ?x { { :f1 :P1 ?x } UNION { :f2 :P4 ?x } }",
        "SELECT ?x { VALUES ?f { :f1 :f2 } ?f :P1 ?x OPTIONAL { ?x :P3 ?y } }",
        "SELECT (COUNT(DISTINCT ?a) AS ?x) { :f1 :P3 ?a }",
    ],
)
def test_answers_and_chain_agree_with_a_real_engine(world, lines, query):
    """With no answers given the query supplies them, and its chain alone gives the same ones."""
    full, cut = ox.Store(), ox.Store()
    full.load(path=world.graph)
    trial = world.plan(CHAIN_ONLY, lines([{"question": "?", "sparql": PREFIX + query}])).trials[0]
    for _, _, text, subject, relation, end, _ in trial.about["facts"]:
        cut.add(
            ox.Quad(
                ox.NamedNode(subject),
                ox.NamedNode(relation),
                ox.NamedNode(end) if end else ox.Literal(int(text)),
            )
        )
    expected = {row["x"] for row in full.query(PREFIX + query)}
    assert {row["x"] for row in cut.query(PREFIX + query)} == expected
    assert all(quad in full for quad in cut)
    label = ox.NamedNode("http://www.w3.org/2000/01/rdf-schema#label")
    names = [
        x if isinstance(x, ox.Literal) else next(full.quads_for_pattern(x, label, None)).object
        for x in expected
    ]
    assert {aliases[0] for aliases in trial.about["gold"]} == {name.value for name in names}


def test_a_no_rests_on_what_holds_instead(world, lines):
    trial = world.plan(
        CHAIN_ONLY, lines([{"question": "?", "sparql": PREFIX + "ASK { :f1 :P1 :d2 }"}])
    ).trials[0]
    assert (trial.about["gold"], named(trial)) == ([["no"]], {("Film1", "director", "Maker1")})


def test_an_answer_can_be_present_and_not_reachable(world, lines):
    questions = lines([{"question": "?", "answers": ["Maker3"], "topic": ["Film3"], "path": ["cast member"]}])
    about = world.plan("evidence-first", questions).trials[0].about
    assert (about["present"], about["reachable"], about["coverage"]) == (True, False, "present")


def test_a_chain_over_the_budget_keeps_whole_paths_and_says_so(world, lines):
    query = PREFIX + "SELECT ?x { ?x :P2/:P5 :north }"
    trial = world.plan("evidence-first", lines([{"question": "?", "sparql": query}]), budget=6).trials[0]
    assert sorted(relation for _, relation, _ in named(trial)) == 3 * ["birthplace"] + 3 * ["region"]
    assert (len(trial.about["gold"]), trial.about["reachable"]) == (24, False)


def test_what_cannot_be_used_is_counted_by_reason(world, lines):
    bad = [
        {"sparql": "SELECT {"},
        {"sparql": "SELECT ?x { wd:Q1 wdt:P1 ?x }"},
        {"sparql": "SELECT ?x { wd:Q2 wdt:P1 ?x }"},
        {"topic": ["Film3"], "path": ["budget"]},
        {"answers": [], "sparql": PREFIX + "SELECT ?x { ?x :P4 ?y } ORDER BY ?y LIMIT 1"},
    ]
    manifest = world.plan(CHAIN_ONLY, lines([BORN | {"topic": ["Film3"]}, *(BORN | b for b in bad)])).manifest
    assert (manifest["questions"], sorted(manifest["left_out"].values())) == (1, [1, 1, 1, 2])
    with pytest.raises(InputError, match="no question can be used: 1 because its SPARQL is not valid"):
        world.plan(CHAIN_ONLY, lines([BORN | bad[0]]))


def test_qald_and_lcquad_files_are_read_as_published(world, tmp_path):
    query = PREFIX + "SELECT ?x { :f1 :P1 ?x }"
    binding = {"x": {"type": "uri", "value": "http://films.test/d1"}}
    qald = {
        "id": 7,
        "question": [{"language": "de", "string": "Wer?"}, {"language": "en", "string": "Who made Film1?"}],
        "query": {"sparql": query},
        "answers": [{"head": {"vars": ["x"]}, "results": {"bindings": [binding]}}],
    }
    lcquad = {"uid": 7, "question": "n/a", "paraphrased_question": [], "NNQT_question": "Who made Film1?"}
    for content in ({"questions": [qald]}, [lcquad | {"sparql_wikidata": query, "answer": []}]):
        (tmp_path / "set.json").write_text(json.dumps(content, indent=1))
        about = world.plan(CHAIN_ONLY, tmp_path / "set.json").trials[0].about
        assert (about["question_id"], about["question"], about["source"]) == (7, "Who made Film1?", "set")
        assert about["gold"] == [["Maker1", "Alias1"]]


def test_a_limit_samples_evenly_and_a_larger_one_only_adds(world):
    few, more = (
        {t.about["question_id"]: t.about["hops"] for t in world.plan(CHAIN_ONLY, limit=n).trials}
        for n in (4, 9)
    )
    assert sorted(few.values()) == [1, 1, 2, 2]
    assert few.keys() < more.keys()
