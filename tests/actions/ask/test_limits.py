"""The limits of the settings hold wherever a plan is run, and a run can be cancelled."""

import shutil
from threading import Event

import pytest

from answerpath import Workspace
from answerpath.core.errors import LimitError
from answerpath.core.plan import Edge, Follow
from answerpath.core.plan.kinds import KindError
from answerpath.store.query.graph import StoredGraph
from answerpath.strategies import local

TABLE = "all(Film) | table(self, release_year)"
QUESTION = "List each film and its release year"


@pytest.fixture
def workspace(films, tmp_path):
    with Workspace(shutil.copytree(films, tmp_path / "db")) as workspace:
        yield workspace


def limit(workspace, line):
    (workspace.folder / "answerpath.toml").write_text(f"[limits]\n{line}\n")


def test_past_a_limit_there_is_an_error_that_names_it_and_no_other_reading(workspace):
    assert len(workspace.ask(QUESTION).rows) > 3
    limit(workspace, "rows = 3")
    answers = [
        workspace.query(TABLE),
        workspace.ask(QUESTION),
        *workspace.ask_many([QUESTION] * 3, workers=2),
    ]
    for answer in answers:
        assert (answer.status, answer.answers, answer.rows) == ("error", [], [])
        assert "raise rows under [limits]" in answer.reason
    assert workspace.ask("Who directed Heat?").answers == ["Michael Mann"]


def test_a_flag_overrides_the_settings(workspace, cli):
    limit(workspace, "rows = 3")
    assert cli("query", TABLE, "--db", workspace.folder).status == 1
    assert cli("query", TABLE, "--db", workspace.folder, "--max-rows", "1000").status == 0
    run = cli("ask", "Who directed Heat?", "--db", workspace.folder, "--max-seconds", "1e-9")
    assert (run.status, "raise seconds" in run.err) == (1, True)
    assert cli("query", TABLE, "--db", workspace.folder, "--max-seconds", "0").status == 2


def test_learning_and_suggestions_keep_to_the_limits(workspace):
    examples = [{"question": QUESTION, "answers": workspace.ask(QUESTION).answers}]
    limit(workspace, "rows = 3")
    assert workspace.learn(examples).examples == 1
    limit(workspace, "seconds = 1e-9")
    assert workspace.suggestions() == []
    with pytest.raises(LimitError, match="raise seconds"):
        workspace.learn([{"question": "Who directed Heat?", "answers": ["Michael Mann"]}])


def test_cancelling_stops_the_search_at_its_next_step(workspace, monkeypatch):
    cancel, explore, calls = Event(), StoredGraph.explore, []

    def cancelling(graph, plans):
        calls.append(plans)
        found = explore(graph, plans)
        cancel.set()
        return found

    monkeypatch.setattr(StoredGraph, "explore", cancelling)
    answer = workspace.ask("Who directed the films written by the writer of Heat?", cancel=cancel)
    assert (answer.status, answer.reason) == ("error", "the run was cancelled")
    assert len(calls) < 3
    assert workspace.query(TABLE, cancel=cancel).reason == "the run was cancelled"
    assert workspace.query(TABLE).status == "answered"


def refuse(monkeypatch, method, relation, error):
    """Have the store refuse each plan that follows a relation. Returns those that it did."""
    real, refused = getattr(StoredGraph, method), []

    def refusing(graph, plans, *args, **options):
        if some := [plan for plan in plans if Follow((Edge(relation),)) in plan.steps]:
            refused.extend(some)
            raise error("it cannot be done")
        return real(graph, plans, *args, **options)

    monkeypatch.setattr(StoredGraph, method, refusing)
    return refused


@pytest.mark.parametrize("method", ["run", "explore"])
@pytest.mark.parametrize("error", [KindError, LimitError])
def test_a_rival_plan_that_is_refused_is_dropped(workspace, monkeypatch, method, error):
    refused = refuse(monkeypatch, method, "written_by", error)
    monkeypatch.setattr(local, "_TO_EXPLAIN", local.Effort(margin=20, calls=200, plans=40))
    answer = workspace.ask("Who directed Heat?", explain=True)
    assert (answer.answers, bool(refused)) == (["Michael Mann"], True)


@pytest.mark.parametrize("method", ["run", "explore"])
@pytest.mark.parametrize(("error", "status"), [(KindError, "no_answer"), (LimitError, "error")])
def test_the_likeliest_plan_says_why_it_was_refused(workspace, monkeypatch, method, error, status):
    refuse(monkeypatch, method, "directed_by", error)
    answer = workspace.ask("Who directed Heat?")
    assert (answer.status, "it cannot be done" in answer.reason) == (status, True)


def test_a_walk_drops_a_hop_that_is_refused_unless_it_is_the_likeliest(workspace, monkeypatch):
    refused = refuse(monkeypatch, "run", "starring", LimitError)
    assert workspace.ask("Who directed Heat?", strategy="walk").answers == ["Michael Mann"]
    assert refused
    assert workspace.ask("Who starred in Heat?", strategy="walk").reason == "it cannot be done"
