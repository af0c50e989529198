"""Plain questions on small graphs, from the words to the evidence."""

import pytest

OWNERS = """
Zeno Ltd,owns,Arbo Ltd
Arbo Ltd,owns,Miro Ltd
"""
INNS = """
@prefix : <http://example.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:h1 rdfs:label "Harbour Inn" ; :locatedIn :dorra ; :rooms 12 .
:h2 rdfs:label "Harbour Inn" ; :locatedIn :tarn ; :rooms 30 .
:dorra rdfs:label "Dorra" . :tarn rdfs:label "Tarn" .
"""


def triples(evidence):
    return [(fact.subject, fact.relation, fact.object) for fact in evidence.facts]


def test_the_wording_decides_the_direction(graph_of):
    workspace = graph_of(OWNERS)
    assert workspace.ask("Who owns Arbo Ltd?").answers == ["Zeno Ltd"]
    assert workspace.ask("What does Arbo Ltd own?").answers == ["Miro Ltd"]
    assert workspace.ask("What is owned by Arbo Ltd?").answers == ["Miro Ltd"]


def test_a_chain_crosses_files_and_cites_each(graph_of):
    workspace = graph_of("Pump4,part_of,RigB", "RigB,located_in,Tarn", "Tarn,region,Northmark")
    answer = workspace.ask("In which region is the place where Pump4's rig is located?")
    assert answer.answers == ["Northmark"]
    assert [(fact.source, fact.line) for fact in answer.evidence[0].facts] == [
        ("a.csv", 2),
        ("b.csv", 2),
        ("c.csv", 2),
    ]


def test_a_relation_that_the_graph_lacks_is_not_replaced_by_another(graph_of):
    answer = graph_of("Ann,works_at,Acme").ask("What is Ann's salary?")
    assert (answer.status, answer.answers) == ("no_answer", [])
    assert "salary" in answer.reason
    assert "works_at" in answer.reason


def test_a_missing_fact_is_told_from_a_missing_relation(graph_of):
    answer = graph_of(OWNERS).ask("Who owns Zeno Ltd?")
    assert answer.status == "no_answer"
    assert 'has the relation "owns"' in answer.reason


def test_an_unknown_name_is_named_with_near_ones(cinema):
    answer = cinema.ask("Which films did Michael Haneke direct?")
    assert answer.status == "no_answer"
    assert '"Michael Haneke"' in answer.reason
    assert "Michael Mann" in answer.reason


@pytest.mark.parametrize(
    "question",
    [
        "What was the budget of Heat?",
        "Which awards did Titanic win?",
        "Who is Al Pacino married to?",
        "hello",
        "?",
    ],
)
def test_what_the_graph_cannot_say_gets_no_answer(cinema, question):
    answer = cinema.ask(question)
    assert (answer.status, answer.answers) == ("no_answer", [])
    assert answer.reason


@pytest.mark.parametrize(
    ("question", "word"),
    [
        ("Which films directed by Michael Mann won an award?", "award"),
        ("Which films have subtitles?", "subtitles"),
    ],
)
def test_a_condition_that_cannot_be_expressed_is_not_dropped(cinema, question, word):
    answer = cinema.ask(question)
    assert answer.status == "no_answer"
    assert word in answer.reason


def test_a_filter_that_nothing_passes_is_an_answer(cinema):
    answer = cinema.ask("Which films directed by Michael Mann were released before 1950?")
    assert (answer.status, answer.answers) == ("answered", [])


def test_namesakes_are_ambiguous_until_the_question_or_an_id_picks_one(graph_of):
    workspace = graph_of(INNS, suffix=".ttl")
    answer = workspace.ask("Where is Harbour Inn?")
    assert (answer.status, answer.answers) == ("ambiguous", [])
    described = {candidate.id[-2:]: candidate.description for candidate in answer.candidates}
    assert "Dorra" in described["h1"]
    assert "Tarn" in described["h2"]
    assert workspace.ask("How many rooms does Harbour Inn in Tarn have?").answers == ["30"]
    assert workspace.ask("Where is Harbour Inn?", entities="http://example.org/h1").answers == ["Dorra"]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Who directed Incepton?", "Christopher Nolan"),
        ("who directed amelie", "Jean-Pierre Jeunet"),
        ("Which films did Nolan direct?", "Inception"),
        ("Who directed Up?", "Pete Docter"),
        ("who directed up", "Pete Docter"),
        ("WHO DIRECTED THE INSIDER", "Michael Mann"),
    ],
)
def test_names_link_as_people_type_them(cinema, question, expected):
    assert expected in cinema.ask(question).answers


@pytest.mark.parametrize("name", ["München", "Munchen", "Munich", "Minga"])
def test_every_label_links(graph_of, name):
    text = """
    @prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
    :m rdfs:label "München"@de, "Munich"@en ; <http://www.w3.org/2004/02/skos/core#altLabel> "Minga" .
    :m :country :Germany ; :population 1500000 .
    """
    assert graph_of(text, suffix=".ttl").ask(f"Which country is {name} in?").answers == ["Germany"]


def test_a_no_shows_what_holds_instead(cinema):
    answer = cinema.ask("Did James Cameron direct Inception?")
    assert answer.answers == ["no"]
    assert ("Inception", "directed_by", "Christopher Nolan") in triples(answer.evidence[0])
    assert cinema.ask("Did James Cameron direct Titanic?").answers == ["yes"]


def test_the_start_is_left_out_only_when_the_wording_says_so(cinema):
    every = set(cinema.ask("Which films did the director of Inception direct?").answers)
    other = set(cinema.ask("Which other films did the director of Inception direct?").answers)
    assert {"Inception", "Memento"} <= every
    assert other == every - {"Inception"}


def test_a_hub_gives_its_whole_set(graph_of):
    workspace = graph_of("\n".join(f"Crate{number},stored_in,Bay2" for number in range(20_000)))
    assert len(workspace.ask("What is stored in Bay2?").answers) == 20_000


def test_a_repeated_row_counts_once(graph_of):
    workspace = graph_of("\n".join(f"Crate{number},stored_in,Bay2" for number in [*range(37), 5]))
    assert workspace.ask("How many crates are in Bay2?").answers == ["37"]


def test_a_source_that_is_not_allowed_is_never_used(graph_of):
    workspace = graph_of("Kit1,made_by,Vexa", "Vexa,based_in,Tarn")
    question = "Where is Kit1's maker based?"
    assert workspace.ask(question).answers == ["Tarn"]
    answer = workspace.ask(question, sources="a.csv", explain=True)
    assert answer.status == "no_answer"
    assert "Tarn" not in repr(answer)


def test_a_threshold_withholds_an_answer_and_zero_gives_the_best_guess(cinema):
    assert cinema.ask("Who directed Heat?", min_confidence=1).status == "no_answer"
    guess = cinema.ask("What was the budget of Heat?", min_confidence=0)
    assert guess.status == "answered"
    assert guess.confidence < 0.5 < cinema.ask("Who directed Heat?").confidence


def test_explaining_names_rival_plans_and_why_they_lost(cinema):
    answer = cinema.ask("Who made The Insider?", explain=True)
    assert answer.rivals
    assert all(rival.plan != answer.plan and rival.why for rival in answer.rivals)
    assert any("less well than" in rival.why for rival in answer.rivals)
