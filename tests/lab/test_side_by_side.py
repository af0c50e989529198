import json
import re
import shutil

import pytest

from answerpath.evaluation.presets import PRESETS
from tests.models.deciding import preferring
from tests.models.scripted import Say

PRICES = '[models]\nretries = 0\n[models.prices]\n"openai:m" = { input = 1, output = 4 }\n'


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def test_strategies_are_compared_in_pairs_and_resumed_from_checkpoints(stub, cli, films, tmp_path):
    db = shutil.copytree(films, tmp_path / "db")
    (db / "answerpath.toml").write_text(PRICES)
    asked = {"Heat": "a", "Collateral": "a", "The Insider": "b", "Ali": "b"}
    records = [
        {"question": f"Who directed {n}?", "answers": ["Michael Mann"], "type": t} for n, t in asked.items()
    ]

    def reply(call):
        film = re.search(r"Who directed (.*?)\?", call.prompt)[1]
        if "Write a plan" not in call.prompt:
            return f"Answer: Michael Mann\nEvidence: {film} directed by Michael Mann."
        relation = "genre" if film == "The Insider" else "directed_by"
        return Say(status=500) if film == "Ali" else f'from("{film}") | follow({relation})'

    stub.script(reply)
    records[-1]["question"] = "Who directed Ali? Was it the maker of Heat?"
    command = ["eval", write_lines(tmp_path / "q.jsonl", records), "--db", db, "--model", "openai:m"]
    command += ["--strategy", "write", "--strategy", "read-facts"]
    run = cli(*command, "--json")
    write, read = run.json[0]["systems"].values()
    assert (run.status, write["questions"], write["errors"], write["f1"]) == (1, 4, 1, 0.5)
    assert read["difference"]["delta"] == read["f1"] - 0.5 > 0
    assert read["cost_per_1000"] == pytest.approx(250 * read["cost_usd"])

    (db / "replies.sqlite").unlink()
    stub.script(reply)
    shown = cli(*command).out
    assert len(stub.calls) == 1  # the one that failed
    assert re.search(rf"read-facts +{read['f1']:.3f} +\S+ +{read['cost_per_1000']:.2f} ", shown)
    assert re.search(r"F1 by type +a +b\nwrite +1.000 +0.000", shown)


def test_a_mistyped_strategy_is_refused_before_any_call(stub, cli, films, tmp_path):
    file = write_lines(tmp_path / "q.jsonl", [{"question": "Who directed Heat?", "answers": ["x"]}])
    run = cli("eval", file, "--db", films, "--model", "openai:m", "--strategy", "write", "--strategy", "wlak")
    assert (run.status, stub.calls) == (2, [])


def any_job(call):
    if "Extract a knowledge graph" in call.prompt:
        found = re.findall(r"(\w+) (hired|lives in) (\w+)", call.prompt)
        return json.dumps({"entities": [], "relations": found})
    if "Answer the question" in call.prompt:
        return "Answer: Tarn\nEvidence:\n- Vexa hired Ann.\n- Ann lives in Tarn."
    return preferring("^Vexa", '"hired":', '"lives in":')(call)


@pytest.mark.parametrize("name", ["multi-hop", "walk-read"])
def test_a_preset_pools_extracts_and_prints_the_table(stub, cli, tmp_path, name):
    question = {
        "_id": "1",
        "question": "Where does the person that Vexa hired live?",
        "answer": "Tarn",
        "context": [["Vexa", ["Vexa hired Ann."]], ["Ann", ["Ann lives in Tarn."]], ["Bo", ["Bo sings."]]],
        "supporting_facts": [["Vexa", 0], ["Ann", 0]],
        "evidences": [["Vexa", "hired", "Ann"], ["Ann", "residence", "Tarn"]],
    }
    unheld = question | {
        "_id": "2",
        "question": "Vexa?",
        "answer": "Ann",
        "evidences": [["Bo", "knows", "Ann"]],
    }
    stub.script(any_job)
    file = write_lines(tmp_path / "q.jsonl", [question, unheld])
    run = cli("eval", file, "--preset", name, "--model", "openai:m", "--json", "--db", tmp_path / "none")
    (result,) = run.json
    assert list(result["systems"]) == [*PRESETS[name].systems, *PRESETS[name].normalised]
    assert {system["f1"] for system in result["systems"].values()} == {0.5}
    assert result["graph"] == {"answers": 1, "chains": 0.5}
    assert result["ingestion"]["model_calls"] >= 3
    calls = len(stub.calls)
    assert (
        "graph holds"
        in cli("eval", file, "--preset", name, "--model", "openai:m", "--db", tmp_path / "none").out
    )
    assert len(stub.calls) == calls


def test_the_fan_out_preset_cuts_pages_and_gives_the_ceiling(stub, cli, tmp_path):
    text = (
        "Vexa hired Ann. Ann lives in Tarn.\n\n"
        + "Nothing more is known of it. " * 300
        + "Bo lives in Dorra."
    )
    pages = write_lines(tmp_path / "pages.jsonl", [{"id": "v", "title": "Vexa", "text": text}])
    question = {"question": "Where do those whom Vexa hired live?", "answer": {"Ann": "Tarn", "Bo": "Dorra"}}
    stub.script(any_job)
    file = write_lines(tmp_path / "q.jsonl", [question])
    run = cli(
        "eval", file, "--preset", "fan-out", "--from", pages, "--model", "openai:m", "--db", tmp_path / "none"
    )
    assert re.search(r"\nrag +0.250 +0.000", run.out)
    assert re.search(r"\nceiling +0.500", run.out)
    assert not any("Dorra" in call.prompt for call in stub.calls)
