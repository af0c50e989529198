import pytest

from answerpath.interfaces.cli.commands import COMMANDS


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_with_examples(cli, command):
    run = cli(command, "--help")
    assert run.status == 0
    assert f"answerpath {command}" in run.out.partition("examples:")[2]


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["aks"], "did you mean ask"),
        (["Who directed Heat?"], "answerpath ask"),
        (["--db", "x", "info"], "options follow the command"),
        (["ask"], "either a question"),
        (["ask", "Who?", "--min-confidence", "80"], "from 0 to 1"),
        (["ask", "Who?"], "no workspace"),
        (["ask", "--from", "absent.csv", "Who?"], "absent.csv"),
        (["ask", "--batch", "absent.jsonl"], "absent.jsonl"),
        (["learn", "absent.jsonl"], "absent.jsonl"),
        (["eval", "absent.jsonl"], "absent.jsonl"),
    ],
)
def test_bad_usage_exits_with_2_and_leaves_nothing(cli, tmp_path, monkeypatch, arguments, problem):
    monkeypatch.chdir(tmp_path)
    run = cli(*arguments)
    assert (run.status, run.out, list(tmp_path.iterdir())) == (2, "", [])
    assert problem in run.err


def test_the_json_answer_has_the_documented_shape(cli, films):
    (answer,) = cli("query", "--db", films, "--json", 'from("Heat") | follow(directed_by)').json
    assert answer["usage"].pop("seconds") > 0
    fact = {"subject": "Heat", "relation": "directed_by", "object": "Michael Mann", "subject_id": "Heat"}
    fact |= {"object_id": "Michael Mann", "qualifiers": {}, "source": "films.csv", "line": 3, "locator": None}
    assert answer == {
        "id": None,
        "question": 'from("Heat") | follow(directed_by)',
        "status": "answered",
        "answers": ["Michael Mann"],
        "ids": ["Michael Mann"],
        "columns": [],
        "rows": [],
        "candidates": [],
        "confidence": 1.0,
        "reason": None,
        "plan": 'from("Heat") | follow(directed_by)',
        "strategy": "query",
        "evidence": [{"answer": "Michael Mann", "facts": [fact], "quotes": []}],
        "usage": {"model_calls": 0, "input_tokens": 0, "output_tokens": 0, "cost_usd": 0.0},
        "unit": None,
        "understood": None,
    }


def test_a_large_set_is_printed_whole_and_its_evidence_on_request(cli, films):
    plan = "all(Film) | follow(starring)"
    (some,), (every,) = (
        cli("query", "--db", films, "--json", plan, *more).json for more in ([], ["--evidence", "all"])
    )
    assert len(some["evidence"]) == 50 < len(every["evidence"]) == len(some["answers"])
    assert set(some["answers"]) <= set(cli("query", "--db", films, plan).out.splitlines())


def test_control_codes_in_names_do_not_reach_the_terminal(cli, tmp_path):
    (tmp_path / "odd.jsonl").write_text('{"subject": "A", "relation": "r", "object": "\\u001b[31mB\\u009b"}')
    for more in ([], ["--json"]):
        out = cli("query", "--from", tmp_path / "odd.jsonl", 'from("A") | follow(r)', *more).out
        assert "[31mB" in out
        assert not {"\x1b", "\x9b"} & set(out)


def test_info_shows_sources_counts_and_relations(cli, films):
    (info,) = cli("info", "--db", films, "--json").json
    assert (info["facts"], info["documents"], info["sources"][0]["name"]) == (419, 0, "films.csv")
    assert ["directed_by", "32"] in [line.split() for line in cli("info", "--db", films).out.splitlines()]


def test_a_failure_is_an_error_answer_and_exits_with_1(cli, tmp_path):
    (tmp_path / "catalog.jsonl").write_text("oops")
    run = cli("ask", "--db", tmp_path, "--json", "Who?")
    assert (run.status, run.json[0]["status"]) == (1, "error")
    assert "damaged" in run.err
