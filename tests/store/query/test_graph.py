"""What a graph shows: its schema, the evidence for each kind of plan, and only the allowed sources."""

import pytest

from answerpath.core.plan import (
    Aggregate,
    Among,
    Column,
    Compare,
    Count,
    Edge,
    Exists,
    Follow,
    Having,
    Instances,
    Nodes,
    Plan,
    Table,
    Top,
    Where,
    tally,
)
from answerpath.core.records import Role
from answerpath.core.terms import Kind, Term
from tests.store.building import Statement, answers, chain, date, number, stored, text

DIRECTOR, YEAR = (Edge("director"),), (Edge("year"),)
FILMS = [
    ("Inception", "director", "Nolan"),
    ("Memento", "director", "Nolan"),
    ("Titanic", "director", "Cameron"),
    ("Inception", "year", number(2010)),
    ("Memento", "year", number(2000)),
    ("Titanic", "year", date("1997-12-19")),
    Statement("Inception", "star", Term("DiCaprio"), (("role", text("Cobb")),)),
    Statement("Titanic", "star", Term("DiCaprio"), (("role", text("Jack")),)),
    ("Inception", "type", "Thriller"),
    ("Memento", "type", "Thriller"),
    ("Titanic", "type", "Film"),
    ("Thriller", "subtype", "Film"),
]


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return stored(tmp_path_factory.mktemp("films"), films=FILMS).snapshot().graph()


def nodes(*keys):
    return Plan(Nodes(tuple(map(Term, keys))))


@pytest.mark.parametrize(
    ("plan", "lines"),
    [
        pytest.param(chain("Memento", "director", "~director", "star"), {"DiCaprio": [2, 1, 7]}, id="chain"),
        pytest.param(
            chain("Nolan", "~director").then(Where((), Among(chain("DiCaprio", "~star")))),
            {"Inception": [1, 7]},
            id="intersection",
        ),
        pytest.param(
            chain("Nolan", "~director").then(Where(YEAR, Compare(">", number(2005)))),
            {"Inception": [1, 4]},
            id="filter",
        ),
        pytest.param(
            Plan(Instances("Film"), (Top(YEAR, lowest=True, k=2),)),
            {"Titanic": [11, 6], "Memento": [10, 12, 5]},
            id="ranking of years among dates",
        ),
        pytest.param(nodes("Memento", "Inception").then(Top(YEAR)), {"Inception": [4, 5]}, id="comparison"),
        pytest.param(chain("Nolan", "~director").ending(Count()), {"2": [1, 2]}, id="count"),
        pytest.param(
            chain("Nolan", "~director").ending(Aggregate("average", YEAR)),
            {"2005": [1, 4, 2, 5]},
            id="average",
        ),
        pytest.param(
            chain("DiCaprio", "~star").then(Where(DIRECTOR, Among(nodes("Nolan")), negate=True)),
            {"Titanic": [8, 3]},
            id="negation",
        ),
        pytest.param(
            chain("DiCaprio", "~star").then(Where((), Among(chain("Nolan", "~director")), negate=True)),
            {"Titanic": [8, 3]},
            id="difference",
        ),
        pytest.param(
            nodes("Titanic").then(Where(DIRECTOR, Among(nodes("Cameron")))).ending(Exists()),
            {"yes": [3]},
            id="yes",
        ),
        pytest.param(
            nodes("DiCaprio").then(Follow((Edge("star", True, "role"),), to=(Term("Titanic"),))),
            {"Jack": [8]},
            id="qualifier",
        ),
        pytest.param(
            Plan(
                Having(Edge("director", True)),
                end=Table((Column(()), tally((Edge("director", True),)))),
            ),
            {"2": [1, 2], "1": [3]},
            id="table",
        ),
    ],
)
def test_evidence(graph, plan, lines):
    (result,) = graph.run([plan])
    assert list(result.names) == list(lines)
    assert {evidence.answer: [fact.line for fact in evidence.facts] for evidence in result.evidence} == lines


@pytest.mark.parametrize(
    "plan",
    [
        nodes("Inception").then(Where(DIRECTOR, Among(nodes("Cameron")))),
        nodes("Cameron").then(Where((Edge("director", True),), Among(nodes("Inception")))),
        chain("Inception", "director").then(Where((), Among(nodes("Cameron")))),
        chain("Cameron", "~director").then(Where((), Among(nodes("Inception")))),
        chain("DiCaprio", "~director").then(Where((), Among(nodes("Inception")))),
    ],
)
def test_no_comes_with_the_fact_that_holds_instead(graph, plan):
    (evidence,) = graph.run([plan.ending(Exists())])[0].evidence
    assert evidence.answer == "no"
    assert ("Inception", "director", "Nolan") in [(f.subject, f.relation, f.object) for f in evidence.facts]


def test_a_table_has_headings_and_gaps(graph):
    (result,) = graph.run(
        [Plan(Instances("Thriller"), end=Table((Column(()), Column(YEAR), Column((Edge("star"),)))))]
    )
    assert result.columns == ["Thriller", "year", "star"]
    assert result.rows == [["Inception", "2010", "DiCaprio"], ["Memento", "2000", None]]
    assert [fact.line for fact in result.evidence[0].facts] == [9, 4, 7]


def test_schema_and_profile(graph):
    schema = graph.schema()
    assert (schema.relations["star"].facts, schema.relations["star"].qualifiers) == (2, ("role",))
    assert schema.relations["type"].role == Role.TYPE
    assert (schema.types["Film"].size, schema.types["Thriller"].parents) == (3, ("Film",))
    films, directors, unknown = graph.profiles([Edge("director", True), Edge("director"), Edge("unknown")])
    assert (films.sources, films.targets, films.facts, films.kind) == (2, 3, 3, Kind.ENTITY)
    assert films.types == {"Film": 1, "Thriller": 2 / 3}
    assert films.onward[Edge("star")] == 2 / 3
    assert directors.examples == ("Nolan", "Cameron")
    assert (unknown.facts, unknown.examples) == (0, ())


def test_a_relation_goes_by_its_label_else_the_end_of_its_iri(tmp_path):
    p1, p2 = "http://example.org/P1", "http://example.org/v#bornIn"
    rows = [("a", p1, "_:b"), ("a", p2, "c"), (p1, "label", text("spouse")), (p1, "alias", text("wife"))]
    graph = stored(tmp_path, rdf=rows).snapshot().graph()
    relations = graph.schema().relations
    assert (relations[p1].name, relations[p1].aliases, relations[p2].name) == ("spouse", ("wife",), "bornIn")
    assert graph.run([chain("a", p1)])[0].evidence[0].facts[0].relation == "spouse"
    assert [profile.blank for profile in graph.profiles([Edge(p1), Edge(p2)])] == [1, 0]


def test_a_hub_gives_its_whole_set_and_hides_no_other_relation(tmp_path):
    rows = [(f"crate {n}", "stored_in", "Bay2") for n in (*range(20_000), 7)] + [("Bay2", "part_of", "Dock")]
    snapshot = stored(tmp_path, crates=rows).snapshot()
    graph, plan = snapshot.graph(), chain("Bay2", "~stored_in")
    members, count = graph.run([plan, plan.ending(Count())])
    assert (len(set(members.names)), len(members.evidence), snapshot.facts) == (20_000, 50, 20_001)
    assert (list(count.names), len(count.evidence[0].facts)) == (["20000"], 50)
    assert len(graph.run([plan], evidence=None)[0].evidence) == 20_000
    assert [fact.relation for fact in graph.facts([Term("Bay2")], 3)[0]] == [
        "part_of",
        "stored_in",
        "stored_in",
    ]


def test_numbers_too_long_for_a_float_stay_apart(tmp_path):
    rows = [(name, "serial", number(2**53 + extra)) for name, extra in (("a", 0), ("b", 1))]
    graph, serial = stored(tmp_path, parts=rows).snapshot().graph(), (Edge("serial"),)
    for operator, bound, expected in [("=", 1, ["b"]), ("!=", 1, ["a"]), (">", 0, ["b"]), ("<=", 0, ["a"])]:
        assert (
            answers(graph, nodes("a", "b").then(Where(serial, Compare(operator, number(2**53 + bound)))))
            == expected
        )
    assert answers(graph, nodes("a", "b").then(Top(serial))) == ["b"]
    assert answers(graph, nodes("a", "b").ending(Aggregate("maximum", serial))) == [str(2**53 + 1)]
    assert answers(graph, nodes("a", "b").ending(Aggregate("sum", serial))) == [str(2**54 + 1)]


def test_a_source_that_is_not_allowed_shows_nowhere(tmp_path):
    secret = [
        ("Vexa", "based_in", "Tarn"),
        ("Kit2", "made_by", "Tarn"),
        ("Vexa", "label", text("Tarn Works")),
        ("Vexa", "type", "Tarn firm"),
        Statement("Kit1", "made_by", Term("Vexa"), (("at", Term("Tarn")),)),
    ]
    limited = stored(tmp_path / "both", b=secret, a=[("Kit1", "made_by", "Vexa")]).snapshot().graph(["a"])
    alone = stored(tmp_path / "alone", a=[("Kit1", "made_by", "Vexa")]).snapshot().graph()

    def everything(graph):
        plans = [
            chain("Kit1", "made_by"),
            chain("Kit1", "made_by", "based_in"),
            nodes("Tarn"),
            Plan(Having(Edge("made_by"))),
        ]
        return [
            graph.schema(),
            graph.profiles([Edge("made_by"), Edge("made_by", True), Edge("based_in")]),
            [graph.lookup(["Tarn", "Tarn Works", "Vexa", "Kit2"], how) for how in ("exact", "part", "near")],
            graph.explore(plans),
            graph.run(plans),
            graph.facts([Term("Vexa"), Term("Tarn")]),
        ]

    assert everything(limited) == everything(alone)
    assert "Tarn" not in repr(everything(limited))


def test_an_empty_graph_answers_nothing(tmp_path):
    graph = stored(tmp_path / "none").snapshot().graph()
    assert graph.lookup(["a"], "near") == graph.facts([Term("a")]) == [[]]
    assert (graph.schema().relations, graph.profiles([Edge("r")])[0].facts) == ({}, 0)
    assert answers(graph, chain("a", "r").ending(Count())) == ["0"]
    assert answers(graph, Plan(Instances("T"), end=Aggregate("maximum", YEAR))) == []
    assert not (tmp_path / "none").exists()
