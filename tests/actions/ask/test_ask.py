import json
from dataclasses import replace
from pathlib import Path

import pytest

from answerpath import Usage, Workspace
from answerpath.actions import download
from answerpath.actions.ask import batches
from answerpath.core.errors import ModelError

EXAMPLES = Path(__file__).parents[3] / "examples"
QUESTIONS = [json.loads(line) for line in (EXAMPLES / "questions.jsonl").read_text("utf-8").splitlines()]


def timeless(answer):
    return replace(answer, id=None, usage=Usage())


def test_workers_give_the_same_answers_as_asking_one_by_one(films, monkeypatch):
    workspace = Workspace(films)
    texts = [record["question"] for record in QUESTIONS]
    expected = {text: timeless(workspace.ask(text, explain=True)) for text in texts}
    answer, asked_here, from_workers = batches.answer_in, [], 0
    monkeypatch.setattr(batches, "answer_in", lambda *args: asked_here.append(args[1]) or answer(*args))
    for number, found in enumerate(workspace.ask_many(texts * 1000, explain=True, workers=2), 1):
        assert (found.id, timeless(found)) == (number, expected[texts[(number - 1) % len(texts)]])
        if (from_workers := number - len(asked_here)) >= 2 * len(texts):
            break
    assert from_workers >= 2 * len(texts)


def test_a_batch_sees_one_state_of_the_workspace(tmp_path):
    workspace = Workspace(tmp_path)
    workspace.add([("Zeno Ltd", "owns", "Arbo Ltd")], name="owners")
    answers = workspace.ask_many(["Who owns Arbo Ltd?"] * 3)
    workspace.add([("Miro Ltd", "owns", "Arbo Ltd")], name="owners")
    assert [answer.answers for answer in answers] == [["Zeno Ltd"]] * 3
    assert workspace.ask("Who owns Arbo Ltd?").answers == ["Miro Ltd"]


def test_a_source_that_is_not_allowed_appears_nowhere(tmp_path):
    workspace = Workspace(tmp_path)
    workspace.add([("Kit1", "made_by", "Vexa")], name="a")
    workspace.add([("Vexa", "based_in", "Tarn")], name="b")
    question = "Where is Kit1's maker based?"
    assert workspace.ask(question).answers == ["Tarn"]
    assert "Tarn" not in json.dumps(workspace.ask(question, sources="a", explain=True).to_dict())


def test_a_model_that_cannot_be_fetched_fails_a_batch_after_one_try(films, monkeypatch):
    tries = []

    def fail(model):
        tries.append(model)
        raise ModelError("no network")

    monkeypatch.setattr(download, "fetch", fail)
    answers = Workspace(films).ask_many(["Who directed Heat?"] * 3)
    assert [(a.id, a.status, a.reason) for a in answers] == [(n, "error", "no network") for n in (1, 2, 3)]
    assert len(tries) == 1


@pytest.mark.parametrize(("option", "status"), [(None, "no_answer"), (0, "answered")])
def test_an_option_overrides_the_threshold_in_the_settings(tmp_path, option, status):
    workspace = Workspace(tmp_path)
    workspace.add([("Zeno Ltd", "owns", "Arbo Ltd")], name="owners")
    (tmp_path / "answerpath.toml").write_text("min_confidence = 1")
    assert workspace.ask("Who owns Arbo Ltd?", min_confidence=option).status == status


def test_a_bad_line_of_a_batch_gets_an_error_and_the_rest_are_answered(cli, films, tmp_path):
    lines = [
        '{"id": "a", "question": "Who directed Heat?"}',
        "{oops",
        '{"id": 7, "question": "Who wrote Arrival?"}',
    ]
    (tmp_path / "q.jsonl").write_text("\n".join(lines))
    run = cli("ask", "--db", films, "--json", "--batch", tmp_path / "q.jsonl")
    found = [(answer["id"], answer["status"], answer["answers"]) for answer in run.json]
    assert found == [
        ("a", "answered", ["Michael Mann"]),
        (2, "error", []),
        (7, "answered", ["Eric Heisserer"]),
    ]
    assert (run.status, "line 2" in run.err) == (1, True)


def test_the_demo_s_answers_are_right(cli, films):
    run = cli("ask", "--db", films, "--json", "--batch", EXAMPLES / "demo.txt")
    assert [set(answer["answers"]) for answer in run.json] == [
        {"Michael Mann"},
        {"Hans Zimmer", "David Julyan"},
        {"Canada"},
        {"Heat", "The Godfather Part II"},
        {"Interstellar"},
        set(),
    ]
