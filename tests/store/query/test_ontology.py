"""What declarations entail, against a graph in which every entailed fact is stated."""

import random

import pytest

import answerpath
from answerpath.core.plan import Edge
from answerpath.core.plan.text import parse_plan
from answerpath.core.terms import Term
from tests.store.building import Statement, number, stored

ONTOLOGY = [
    ("supplies", "owl:inverseOf", "suppliedBy"),
    ("ships", "rdfs:subPropertyOf", "supplies"),
    ("knows", "type", "owl:SymmetricProperty"),
    ("net", "subproperty_of", "amount"),
    ("gross", "subproperty_of", "amount"),
]
FACTS = [
    Statement("Acme", "ships", Term("Bolt"), (("since", number(1999)),)),
    Statement("Acme", "ships", Term("Cog"), (("since", number(2005)),)),
    ("Ann", "knows", "Bob"),
    ("Acme", "net", number(5)),
    ("Acme", "amount", number(5)),
    ("Acme", "gross", number(7)),
    ("Pump", "subtype", "Machine"),
    ("Machine", "subtype", "Asset"),
    ("Valve", "subtype", "Part"),
]


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    return stored(tmp_path_factory.mktemp("ontology"), ontology=ONTOLOGY, facts=FACTS).snapshot()


def run(graph, text):
    return graph.run([parse_plan(text)])[0]


def cited(result):
    return [(fact.subject, fact.relation, fact.object) for fact in result.evidence[0].facts]


def test_evidence_is_the_stated_fact_and_then_each_declaration(snapshot):
    result = run(snapshot.graph(), 'from("Bolt") | follow(suppliedBy)')
    assert cited(result) == [("Acme", "ships", "Bolt"), ONTOLOGY[1], ONTOLOGY[0]]


def test_a_declaration_is_cited_only_where_it_is_needed(snapshot):
    assert cited(run(snapshot.graph(), 'from("Ann") | follow(knows)')) == [FACTS[2]]
    assert cited(run(snapshot.graph(), 'from("Bob") | follow(knows)')) == [FACTS[2], ONTOLOGY[2]]


def test_a_fact_that_is_stated_and_entailed_counts_once(snapshot):
    assert list(run(snapshot.graph(), 'from("Acme") | sum(amount)').names) == ["12"]
    assert snapshot.graph().schema().relations["amount"].facts == 2


def test_the_properties_of_a_fact_go_with_it(snapshot):
    graph = snapshot.graph()
    assert list(run(graph, 'from("Acme") | follow(^suppliedBy@since, to("Cog"))').names) == ["2005"]
    rows = run(graph, 'from("Acme") | table(supplies, supplies@since)').rows
    assert sorted(rows) == [["Bolt", "1999"], ["Cog", "2005"]]


def test_a_hidden_source_declares_nothing(snapshot):
    graph = snapshot.graph(["facts"])
    assert not run(graph, 'from("Bob") | follow(knows)').names
    assert "suppliedBy" not in graph.schema().relations


def test_a_class_is_below_every_class_above_it_but_has_only_its_own_parents(snapshot):
    graph = snapshot.graph()
    result = run(graph, 'from("Pump") | where(subtype in from("Asset")) | exists')
    assert list(result.names) == ["yes"]
    assert sorted(cited(result)) == [("Machine", "subtype", "Asset"), ("Pump", "subtype", "Machine")]
    assert list(run(graph, 'from("Valve") | where(subtype in from("Asset")) | exists').names) == ["no"]
    assert list(run(graph, 'having(subtype) | where(not subtype in from("Asset"))').names) == ["Valve"]
    assert list(run(graph, 'from("Pump") | follow(subtype)').names) == ["Machine"]


def test_questions_reach_what_a_turtle_file_entails(tmp_path):
    (tmp_path / "plant.ttl").write_text("""
        @prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
        @prefix owl: <http://www.w3.org/2002/07/owl#> .
        :Pump rdfs:subClassOf :Machine . :Machine rdfs:subClassOf :Asset . :P1 a :Pump .
        :owner rdfs:subPropertyOf [owl:inverseOf :owns], owl:topObjectProperty . :P1 :owner :Acme .
    """)
    workspace = answerpath.Workspace(tmp_path / "workspace")
    workspace.add(tmp_path / "plant.ttl")
    answer = workspace.ask("Is a Pump a kind of Asset?")
    assert (list(answer.answers), len(answer.evidence[0].facts)) == (["yes"], 2)
    assert list(workspace.query('from("Acme") | follow(owns)').answers) == ["P1"]
    assert workspace.query('from("Pump") | where(subClassOf = "Asset") | exists').answers == ["yes"]


def closure(facts, declarations):
    """OWL 2 RL's rules prp-spo1, prp-eqp, prp-inv and prp-symp, applied until nothing is new."""
    facts, size = set(facts), 0
    while size < (size := len(facts)):
        for p, axiom, q in declarations:
            for s, r, o in list(facts):
                if axiom == "type":
                    facts |= {(o, r, s)} if r == p else set()
                    continue
                ends = (o, s) if axiom == "inverseOf" else (s, o)
                facts |= {(ends[0], q, ends[1])} if r == p else set()
                facts |= {(ends[0], p, ends[1])} if r == q and axiom != "subPropertyOf" else set()
    return sorted(facts)


@pytest.mark.parametrize("seed", range(12))
def test_random_ontologies_agree_with_their_closure(tmp_path, seed):
    rng, nodes = random.Random(seed), [f"n{i}" for i in range(6)]
    facts = rng.sample([(s, r, o) for s in nodes for r in "pqr" for o in nodes], 14)
    axioms = rng.choices(["subPropertyOf", "subPropertyOf", "inverseOf", "equivalentProperty", "type"], k=4)
    declarations = [
        (rng.choice("pqrst"), axiom, "SymmetricProperty" if axiom == "type" else rng.choice("pqrst"))
        for axiom in axioms
    ]
    ours = stored(tmp_path / "a", one=facts[:6] + declarations, two=facts[6:]).snapshot().graph()
    whole = stored(tmp_path / "b", one=closure(facts, declarations) + declarations).snapshot().graph()
    assert ours.schema().relations == whole.schema().relations
    for r in "pqrst":
        for text in (
            f"having({r}) | follow({r}/^p)",
            f'from("n0") | follow(^{r}, repeat)',
            f'having(p) | where({r} in from("n1"))',
            f"having({r}) | table(self, count({r}), count({r}/q))",
            f"having({r}) | each({r}) | count",
            f"having(q) | highest(count(^{r}))",
            f'from("n0") | distance("n5", via({r}), directed)',
        ):
            got, expected = run(ours, text), run(whole, text)
            assert (sorted(got.names), sorted(got.rows)) == (sorted(expected.names), sorted(expected.rows))
            proofs = {(f.subject, f.relation, f.object) for proof in got.evidence for f in proof.facts}
            assert proofs <= {*facts, *declarations}
        plan = parse_plan(f"having({r})")
        assert ours.explore([plan]) == whole.explore([plan])
        assert ours.profiles([Edge(r), Edge(r, True)]) == whole.profiles([Edge(r), Edge(r, True)])


def test_a_question_takes_a_broader_relation_only_by_name(tmp_path):
    (tmp_path / "kin.csv").write_text(
        "subject,relation,object\nmother,subproperty_of,parent\nfather,subproperty_of,parent\n"
        "Ann,mother,Eve\nAnn,father,Tom\nBo,mother,Ida\nBo,father,Max\n"
    )
    with answerpath.Workspace(tmp_path / "workspace") as workspace:
        workspace.add(tmp_path / "kin.csv")
        assert sorted(workspace.ask("Who are the parents of Ann?").answers) == ["Eve", "Tom"]
        answer = workspace.ask("Who is the mum of Ann?", explain=True, min_confidence=0)
    assert answer.answers == ["Eve"]
    assert not [rival for rival in answer.rivals if "parent" in rival.plan]
