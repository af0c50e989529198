import pytest

FILES = {
    "kits.csv": "subject,relation,object\nKit1,supplier,Vexa\nKit2,supplier,Norvik Castings\n"
    "Kit2,supplier,Vexa\n"
    "Vexa,based_in,Tarn\nNorvik Castings,based_in,Dorra\nArden Metals,based_in,Elstow\n",
    "names.ttl": "@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n"
    '<http://example.org/qw> skos:prefLabel "Quill Works" ; skos:altLabel "Inkhouse" .\n',
    "vexa.md": "Vexa has a lead time of six weeks.",
    "norvik.md": "The lead time of Norvik Castings is ten days.",
    "valve.md": "The maker of Valve V2 is Arden Metals.",
    "agent.md": "The agent of Vexa is Olu Akande.",
    "ink.md": "Inkhouse was founded in 1911.",
}


@pytest.fixture(scope="module")
def both(library):
    return library(FILES)


def proof(answer):
    (evidence,) = answer.evidence
    return [(f.subject, f.object) for f in evidence.facts], [quote.quote for quote in evidence.quotes]


def test_the_graph_answers_what_it_knows(both):
    answer = both.ask("Where is Vexa based?")
    assert (answer.answers, proof(answer)) == (["Tarn"], ([("Vexa", "Tarn")], []))


def test_a_text_answer_carries_the_id_of_the_entity_that_it_names(both):
    answer = both.ask("Who is the maker of Valve V2?")
    assert (answer.answers, answer.ids, proof(answer)) == (
        ["Arden Metals"],
        ["Arden Metals"],
        ([], [FILES["valve.md"]]),
    )


@pytest.mark.parametrize(
    "question",
    ["What is the lead time of Kit1's supplier?", "What is the lead time of the supplier of Kit1?"],
)
def test_from_graph_to_text(both, question):
    answer = both.ask(question)
    assert (answer.answers, proof(answer)) == (["six weeks"], ([("Kit1", "Vexa")], [FILES["vexa.md"]]))


def test_the_text_wins_where_it_has_a_word_that_the_graph_lacks(both):
    assert both.ask("Who is Vexa's agent?").answers == ["Olu Akande"]
    assert both.ask("Who is the agent of the supplier of Kit1?").answers == ["Olu Akande"]


def test_from_text_to_graph(both):
    answer = both.ask("Where is the maker of Valve V2 based?")
    assert (answer.answers, proof(answer)) == (
        ["Elstow"],
        ([("Arden Metals", "Elstow")], [FILES["valve.md"]]),
    )


def test_fan_out_over_a_set_from_the_graph(both):
    answer = both.ask("What is the lead time of each supplier of Kit2?")
    assert sorted(answer.rows) == [["Norvik Castings", "ten days"], ["Vexa", "six weeks"]]


def test_an_alias_in_the_graph_finds_the_passage(both):
    answer = both.ask("When was Quill Works founded?")
    assert (answer.answers, proof(answer)) == (["1911"], ([("Quill Works", "Inkhouse")], [FILES["ink.md"]]))


@pytest.mark.parametrize("sources", [["kits.csv", "norvik.md"], ["names.ttl", "vexa.md", "norvik.md"]])
def test_sources_limit_both_sides(both, sources):
    answer = both.ask("What is the lead time of Kit1's supplier?", sources=sources, explain=True)
    assert "six weeks" not in str(answer)
