import pytest

from answerpath.core.errors import InputError
from tests.models.deciding import options_of, preferring
from tests.models.scripted import Say

QUESTION = "Who wrote the music for the films that Michael Mann directed?"
HOPS = ("^Michael Mann", '"directed by" backwards', '"music by":')


@pytest.mark.parametrize(
    ("model", "strategy", "logprobs"),
    [
        ("openai:m", "walk", True),
        ("openai:m", "walk", False),
        ("openai:m", "walk:decider=scores,beam=3", True),
        ("anthropic:m", "walk", False),
        ("jev:m", "walk:beam=2", False),
    ],
)
def test_each_decider_leads_a_walk(stub, graph, model, strategy, logprobs):
    stub.script(preferring(*HOPS, logprobs=logprobs))
    answer = graph.ask(QUESTION, model=model, strategy=strategy)
    assert answer.plan == 'from("Michael Mann") | follow(^directed_by) | follow(music_by)'
    assert answer.answers == graph.query(answer.plan).answers
    assert [fact.relation for fact in answer.evidence[0].facts] == ["directed_by", "music_by"]
    assert (answer.strategy, answer.usage.model_calls) == ("walk", len(stub.calls))
    assert answer.usage.cost_usd is None


def test_confidence_is_the_product_of_the_token_probabilities_of_the_letters(stub, graph):
    stub.script(preferring('"directed by"'))
    answer = graph.ask("Who directed Heat?", model="openai:m", strategy="walk:link=best")
    assert answer.answers == ["Michael Mann"]
    assert answer.confidence == pytest.approx(0.9 * 0.9, abs=0.03)


def test_a_server_without_probabilities_is_asked_for_them_once(stub, graph):
    stub.script(preferring(*HOPS, logprobs=False))
    graph.ask(QUESTION, model="openai:m", strategy="walk")
    assert [bool(call.body.get("logprobs")) for call in stub.calls[:3]] == [True, False, False]


def test_the_local_planner_leads_a_walk_with_no_model(stub, graph):
    assert graph.ask("Who directed Heat?", strategy="walk").answers == ["Michael Mann"]
    assert not stub.calls


def test_an_entity_hop_takes_one_neighbour(stub, graph):
    stub.script(preferring("^Heat", "Val Kilmer"))
    answer = graph.ask("Who played Chris in Heat?", model="openai:m", strategy="walk:hops=entity")
    assert answer.answers == ["Val Kilmer"]
    assert [(fact.subject, fact.object) for fact in answer.evidence[0].facts] == [("Heat", "Val Kilmer")]


def test_a_beam_recovers_from_a_first_hop_that_greed_keeps(stub, build):
    def reply(call):
        letters = {text: letter for letter, text in options_of(call).items()}
        if "\nFollow" not in call.prompt:
            left, right = (next(v for k, v in letters.items() if word in k) for word in ("left", "right"))
            return Say(left, chances={left: 0.6, right: 0.4})
        stop = list(letters.values())[-1]
        return Say(
            stop,
            chances={stop: 0.99, "A": 0.01} if '\nFollow "right"' in call.prompt else {stop: 0.51, "A": 0.49},
        )

    stub.script(reply)
    forks = build({"a.csv": "Gate9,left,Marsh\nGate9,right,Town\n"})
    asked = (
        forks.ask("Where does Gate9 lead?", model="openai:m", strategy=f"walk:beam={n},depth=2")
        for n in (1, 2)
    )
    assert [answer.answers for answer in asked] == [["Marsh"], ["Town"]]


def test_chat_in_place_of_a_choice_is_an_error_and_no_hop(stub, build):
    stub.script("A lovely question! I would say that it depends.")
    answer = build({"a.csv": "Ann,works_at,Acme\nAnn,lives_in,Tarn\n"}).ask(
        "Where does Ann work?", model="openai:m", strategy="walk"
    )
    assert (answer.status, answer.answers, answer.evidence) == ("error", [], [])
    assert "could not be used" in answer.reason
    assert answer.usage.model_calls == len(stub.calls) == 4


def test_stopping_at_the_start_is_no_answer(stub, build):
    stub.script(preferring("^Ann"))
    staff = build({"a.csv": "Ann,works_at,Acme\n"})
    assert staff.ask("What is Ann's salary?", model="openai:m", strategy="walk").status == "no_answer"


def test_337_types_and_neighbours_are_ranked_down_to_the_limit(stub, build):
    rows = [f"Hub7,supplier,Node{n}\nNode{n},type,Sort {n}\n" for n in range(336)]
    wide = build({"a.csv": "".join(rows) + "Hub7,supplier,Zeta Pumps\nZeta Pumps,type,Company\n"})
    for model, limit in (("jev:m", 255), ("openai:m", 20)):
        stub.script(preferring("^Hub7", "^Company", "Zeta"))
        question = "Which company is the supplier of pumps to Hub7?"
        answer = wide.ask(question, model=model, strategy="walk:type_hint=true,hops=entity", entities="Hub7")
        assert answer.answers == ["Zeta Pumps"]
        asked = [
            call.body["questions"]["q0"]["criteria"] if limit > 20 else options_of(call)
            for call in stub.calls
        ]
        assert list(map(len, asked)).count(limit) == 2
        assert "likely of type Company" in stub.calls[-1].prompt


def test_namesakes_are_left_to_the_user(stub, build):
    inns = build(
        {"a.csv": "h1,label,Harbour Inn\nh2,label,Harbour Inn\nh1,located_in,Dorra\nh2,located_in,Tarn\n"}
    )
    stub.script(preferring("^Harbour", '"located in"'))
    assert inns.ask("Where is Harbour Inn?", model="openai:m", strategy="walk").status == "ambiguous"
    assert inns.ask("Where is Harbour Inn?", model="openai:m", strategy="walk", entities="h2").answers == [
        "Tarn"
    ]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"strategy": "wlak"}, "no strategy"),
        ({"strategy": "walk:baem=2"}, "did you mean beam"),
        ({"strategy": "walk:beam=0"}, "at least 1"),
        ({"strategy": "write"}, "needs a language model"),
        ({"strategy": "rag", "model": "openai:m"}, "needs documents"),
        ({"model": "gpt-4"}, "PROVIDER:NAME"),
        ({"strategy": "write", "model": "jev:m"}, "only chooses"),
    ],
)
def test_bad_choices_are_refused_by_name(stub, graph, options, words):
    with pytest.raises(InputError, match=words):
        graph.ask("Who directed Heat?", **options)
    assert not stub.calls
