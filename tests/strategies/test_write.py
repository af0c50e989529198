import json
from dataclasses import replace

import pytest

from answerpath import Workspace
from answerpath.core.model_settings import ModelSettings
from tests.models.scripted import Say

PLAN = 'from("Heat") | follow(directed_by)'
WRITE = {"model": "openai:m", "strategy": "write"}
PUZZLE = "Whose chair had its back to the monitors on the set of Heat?"


@pytest.mark.parametrize(
    "reply",
    [
        PLAN,
        f"```\n{PLAN}\n```",
        json.dumps({"plan": PLAN}),
        f"I am not sure, but try `{PLAN}` perhaps.",
        f"Plan: {PLAN}. I am unsure about this.",
        'from("Heat")\n  | follow(directed_by)',
    ],
)
def test_a_written_plan_is_run(stub, graph, reply):
    stub.script(reply)
    answer = graph.ask(PUZZLE, **WRITE)
    assert (answer.answers, answer.plan, answer.strategy) == (["Michael Mann"], PLAN, "write")
    assert answer.evidence[0].facts[0].line == 3
    assert "directed_by: Film (" in stub.calls[0].prompt


@pytest.mark.parametrize(
    ("first", "told"),
    [
        ('from("Heat") | follow(director_by)', "did you mean directed_by"),
        ('from("Heat") | follow(^directed_by)', "reaches nothing"),
        ('from("Michael Mann")', "only names nodes"),
        ("SELECT ?x WHERE { ?s ?p ?x }", "holds no plan"),
    ],
)
def test_a_plan_is_repaired_from_its_error(stub, graph, first, told):
    stub.script(first, PLAN)
    assert graph.ask(PUZZLE, **WRITE).answers == ["Michael Mann"]
    assert told in stub.calls[1].prompt


def test_repairs_are_bounded(stub, graph):
    stub.script('from("Heat") | follow(salary)')
    answer = graph.ask(PUZZLE, **WRITE)
    assert (answer.status, len(stub.calls)) == ("error", 3)


def test_an_empty_filter_is_an_answer_and_a_missing_fact_is_not(stub, graph):
    stub.script("all(Film) | where(release_year < 1800)")
    answer = graph.ask("Which films predate the camera?", **WRITE)
    assert (answer.status, answer.answers) == ("answered", [])
    stub.script('from("Al Pacino") | follow(genre)')
    assert graph.ask("What is the shoe size of Al Pacino?", **WRITE).status == "no_answer"


def test_auto_calls_no_model_when_sure_or_when_none_is_chosen(stub, graph):
    (graph.folder / "answerpath.toml").write_text("[models]\nescalate_below = 0.5\n")
    assert graph.ask("Who directed Heat?", model="openai:m").strategy == "local"
    assert graph.ask(PUZZLE).usage.model_calls == 0
    assert graph.ask(PUZZLE, model="openai:m", strategy="local").usage.model_calls == 0
    assert not stub.calls


@pytest.fixture
def eager(graph):
    """The films, with a cascade that always escalates."""
    models = ModelSettings(default="openai:small", escalate="anthropic:large", escalate_below=1)
    with Workspace(graph.folder, settings=replace(graph.settings, models=models)) as workspace:
        yield workspace


def test_auto_escalates_to_the_model_of_that_role(stub, eager):
    stub.script(PLAN)
    assert eager.ask(PUZZLE).strategy == "write"
    assert [call.body["model"] for call in stub.calls] == ["large"]


def test_a_model_that_cannot_write_plans_leaves_the_planners_answer_but_truncation_is_reported(stub, eager):
    stub.script("What a good film!")
    answer = eager.ask("Who directed Heat?")
    assert (answer.answers, answer.strategy, answer.usage.model_calls) == (["Michael Mann"], "local", 3)
    stub.script(Say("", truncated=True))
    assert "truncated" in eager.ask("Who directed Heat?").reason


def test_a_model_that_finds_no_plan_overrules_an_unsure_planner(stub, eager):
    stub.script("NONE")
    assert eager.ask("Who directed Heat?").status == "no_answer"


@pytest.mark.parametrize("strategy", ["auto", "write", "read-facts"])
def test_a_models_doubt_does_not_undo_the_plans_answer(stub, build, strategy):
    kits = build({"a.csv": "Kit1,made_by,Vexa\nVexa,based_in,Tarn\n"})
    (kits.folder / "answerpath.toml").write_text("[models]\nescalate_below = 1\n")
    stub.script("I'm not sure who makes it.")
    answer = kits.ask("Who made Kit1?", model="openai:m", strategy=strategy)
    assert (answer.answers, len(stub.calls)) == (["Vexa"], 1)
    assert answer.evidence[0].facts[0].relation == "made_by"


@pytest.mark.parametrize("strategy", ["auto", "write", "walk", "read-facts", "hybrid"])
def test_a_source_that_is_not_allowed_reaches_no_prompt(stub, build, strategy):
    kits = build(
        {"a.csv": "Kit1,made_by,Vexa\n", "b.csv": "Vexa,based_in,Tarn\n", "c.md": "Vexa is in Tarn."}
    )
    (kits.folder / "answerpath.toml").write_text("[models]\nescalate_below = 1\n")
    stub.script('from("Vexa") | follow(based_in)')
    answer = kits.ask("Where is Kit1's maker based?", sources="a.csv", model="openai:m", strategy=strategy)
    assert stub.calls
    assert "Tarn" not in "".join([str(answer), *(call.prompt for call in stub.calls)])


def test_a_refused_key_is_an_error_with_exit_status_1(stub, cli, graph):
    stub.script(Say(status=401))
    run = cli("ask", PUZZLE, "--model", "openai:m", "--strategy", "write", "--db", graph.folder, "--json")
    assert (run.status, run.json[0]["status"]) == (1, "error")
    assert "Authentication failed" in run.err


def test_a_role_can_be_named_on_the_command_line(stub, cli, graph):
    stub.script(PLAN)
    models = ["--model", "openai:a", "--model", "escalate=openai:b"]
    assert cli("ask", PUZZLE, *models, "--strategy", "write", "--db", graph.folder).status == 0
    assert stub.calls[0].body["model"] == "b"
