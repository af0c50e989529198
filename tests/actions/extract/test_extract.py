import json
import os
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from answerpath import Workspace
from answerpath.actions.extract.normalising import GENERAL
from tests.models.deciding import options_of, preferring
from tests.models.scripted import Say

MODEL = ("--extract", "--model", "openai:m")


def owning(call):
    """Extracts the one sentence of a `chain` file."""
    owner, owned = re.search(r"> (\w+) owns (\w+)", call.prompt).groups()
    return json.dumps({"relations": [{"subject": owner, "relation": "owns", "object": owned}]})


@pytest.fixture
def files(tmp_path):
    def write(texts):
        (tmp_path / "notes").mkdir(exist_ok=True)
        for name, text in texts.items():
            (tmp_path / "notes" / name).write_text(text, encoding="utf-8")
        return tmp_path / "notes"

    return write


@pytest.fixture
def chain(files):
    return files({f"{n}.txt": f"Firm{n} owns Firm{n + 1}." for n in range(1, 6)})


@pytest.fixture
def db(tmp_path):
    return tmp_path / "db"


def edges(db, relation="owns"):
    with Workspace(db) as workspace:
        return sorted(workspace.query(f"having({relation}) | table(self, {relation})").rows)


def entity(name, kind, summary="", **more):
    return {"name": name, "type": kind, "summary": summary, **more}


def test_values_qualifiers_and_spans_are_kept_and_remove_undoes_them(stub, cli, files, db):
    text = "Café ☕. Quill Works (QW) opened on 3 May 1990. QW bought Inkwell in 2004, its 2nd purchase."
    quill = entity(
        "Quill Works", "Company", "An ink maker.", aliases=["QW"], attributes={"opened": "3 May 1990"}
    )
    bought = {"subject": "QW", "relation": "bought", "object": "Inkwell", "qualifiers": {"year": 2004}}
    invented = ["Quill Works", "bought", "Globex"]
    stub.script(json.dumps({"entities": [quill], "relations": [bought, invented, ["short"]]}))
    run = cli("add", files({"a.md": text}), *MODEL, "--db", db)
    assert "2 nodes and 2 edges" in run.out
    assert "takes about 1 call" in run.err
    assert "2 items" in run.err
    with Workspace(db) as workspace:
        assert workspace.query("all(company) | follow(opened)").answers == ["1990-05-03"]
        assert workspace.query('from("QW") | follow(bought@year)').answers == ["2004"]
        stub.script(preferring("^Quill", '(?<!of )"bought":'))
        (evidence,) = workspace.ask("What did QW buy?", model="openai:m", strategy="walk").evidence
        (quote,) = evidence.quotes
        assert text[quote.start : quote.end] == quote.quote == "QW bought Inkwell in 2004, its 2nd purchase."
        workspace.remove("a.md")
        assert workspace.info().facts == 0


def test_json_is_read_fenced_or_bare_and_is_an_error_when_cut_off(stub, cli, files, db):
    folder = files({f"{n}.txt": f"Firm{n} owns Firm{n + 1}." for n in range(1, 4)})
    stub.script(
        lambda call: f"```json\n{owning(call)}\n```",
        '[["Firm2", "owns", "Firm3"]]',
        Say('{"relations": [{"subject": "Fi', truncated=True),
    )
    run = cli("add", folder, *MODEL, "--concurrency", 1, "--db", db)
    assert (run.status, len(stub.calls)) == (1, 5)
    assert "truncated" in run.err
    assert "2 of 3 documents" in run.err
    assert cli("add", folder, *MODEL, "--skip-bad-rows", "--db", db).status == 0
    assert edges(db) == [["Firm1", "Firm2"], ["Firm2", "Firm3"]]


def test_a_refused_key_marks_nothing_done(stub, cli, chain, db):
    stub.script(Say(status=401))
    run = cli("add", chain, *MODEL, "--db", db)
    assert run.status == 1
    assert "Authentication failed" in run.err
    assert cli("info", "--json", "--db", db).json[0]["facts"] == 0
    stub.script(owning)
    assert (cli("add", chain, *MODEL, "--db", db).status, len(stub.calls)) == (0, 5)


def test_a_rate_limit_is_waited_out_and_each_fact_stored_once(stub, cli, chain, db):
    limited = Say(status=429, headers={"Retry-After": "1"})
    stub.script(limited, limited, owning)
    assert cli("add", chain, *MODEL, "--db", db).status == 0
    assert stub.calls[-1].at - stub.calls[0].at >= 1
    exported = cli("export", "-", "--format", "csv", "--db", db).out
    assert exported.count(',"owns",') == 5


def test_a_failed_run_is_resumed_to_the_result_of_a_clean_one(stub, cli, chain, db, tmp_path):
    stub.script(lambda call: Say(status=500) if re.search("> Firm[45]", call.prompt) else owning(call))
    run = cli("add", chain, *MODEL, "--db", db)
    assert (run.status, "3 of 5 documents" in run.err) == (1, True)
    stub.script(owning)
    assert (cli("add", chain, *MODEL, "--db", db).status, len(stub.calls)) == (0, 2)
    cli("add", chain, *MODEL, "--db", tmp_path / "clean")
    resumed, clean = (
        cli("export", "-", "--format", "csv", "--db", it).out for it in (db, tmp_path / "clean")
    )
    assert resumed == clean
    assert "No document is left" in cli("add", chain, *MODEL, "--db", db).err


def test_a_killed_run_repeats_no_call_that_had_completed(stub, cli, chain, db):
    reached, killed = threading.Event(), threading.Event()

    def hang(call):
        reached.set()
        killed.wait(60)
        return ""

    stub.script(owning, owning, owning, hang)
    command = [sys.executable, "-m", "answerpath", "add", chain, *MODEL, "--concurrency", "1", "--db", db]
    with subprocess.Popen(
        command, env=os.environ, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        assert reached.wait(60)
        process.kill()
    killed.set()
    stub.script(owning)
    assert (cli("add", chain, *MODEL, "--db", db).status, len(stub.calls), len(edges(db))) == (0, 2, 5)


def test_a_dry_run_estimates_the_cost_and_calls_nothing(stub, cli, chain, db):
    db.mkdir()
    (db / "answerpath.toml").write_text('[models.prices]\n"openai:m" = { input = 1, output = 4 }\n')
    usage = cli("add", chain, *MODEL, "--dry-run", "--json", "--db", db).json[-1]["estimate"]["usage"]
    assert usage["cost_usd"] == pytest.approx((usage["input_tokens"] + 4 * usage["output_tokens"]) / 1e6)
    assert (usage["model_calls"], stub.calls, os.listdir(db)) == (5, [], ["answerpath.toml"])


def test_no_model_is_refused_before_anything_is_added(cli, chain, db):
    assert cli("add", chain, "--extract", "--db", db).status == 2
    assert not db.exists()


def test_mentions_are_routed_and_the_unsure_escalated(stub, cli, files, db):
    towns = {"a.txt": "Dorra", "b.txt": "Tarn", "c.txt": "Dorra"}
    folder = files({name: f"Harbour Inn stands in {town}, says {name}" for name, town in towns.items()})

    def reply(call):
        town = re.search(r"stands in (\w+)", call.prompt)[1]
        if "Passage:" in call.prompt:
            inn = entity("Harbour Inn", "inn", f"An inn of {town} ({call.prompt[-5:]})")
            return json.dumps({"entities": [inn], "relations": [["Harbour Inn", "stands in", town]]})
        if call.body["model"] == "small":
            return Say("A", chances={"A": 0.9, "B": 0.1} if town == "Dorra" else {"A": 0.6, "B": 0.4})
        new = list(options_of(call))[-1]
        return Say(new, chances={new: 1.0})

    stub.script(reply)
    models = ["--model", "openai:small", "--model", "escalate=openai:large"]
    report = cli("add", folder, "--extract", *models, "--json", "--db", db).json[-1]["extraction"]
    assert report["routing"] == {"decided": 2, "escalated": 1}
    with Workspace(db) as workspace:
        assert workspace.query('from("Dorra") | follow(^stands_in)').ids == ["Harbour Inn"]
        assert workspace.query('from("Tarn") | follow(^stands_in)').ids == ["Harbour Inn (2)"]


def test_a_mention_joins_a_node_of_another_source(stub, files, db):
    stub.script('[["Vexa", "is based in", "Tarn"]]')
    with Workspace(db) as workspace:
        workspace.add([("Kit1", "made_by", "v7"), ("v7", "label", "Vexa")], name="kits")
        workspace.add(files({"a.txt": "Vexa is based in Tarn."}))
        workspace.extract(model="openai:m")
        assert workspace.query('from("Kit1") | follow(made_by/is_based_in)').answers == ["Tarn"]
        workspace.remove("kits")
        assert workspace.query('from("Vexa") | follow(is_based_in)').answers == ["Tarn"]


FILM = "Ann Roe helmed Dune Sea. Ann Roe hails from Tarn. Tarn adores Dune Sea."
FILM_GRAPH = {
    "entities": [entity("Ann Roe", "person", attributes=[{"name": "home", "value": "Tarn"}])],
    "relations": [["Ann Roe", "helmed", "Dune Sea"], ["Tarn", "adores", "Dune Sea"]],
}


def test_relations_are_normalised_in_one_batch_and_without_a_second_extraction(stub, cli, files, db):
    def choose(call):
        wanted = {"helmed": "directed_by, reversed", "home": "born_in:", "adores": "None"}
        chosen = {}
        for name, asked in call.body["questions"].items():
            option = next(option for word, option in wanted.items() if f"X {word} Y" in asked["instructions"])
            assert len(asked["criteria"]) == 2 * len(GENERAL) + 1 == 77
            chosen[name] = {key: 1.0 for key, text in asked["criteria"].items() if text.startswith(option)}
        return json.dumps(chosen)

    stub.script(json.dumps(FILM_GRAPH), choose)
    folder, jev = files({"a.txt": FILM}), ("--model", "decide=jev:m")
    cli("add", folder, *MODEL, *jev, "--db", db)
    assert "mapped 2 of 3 relations" in cli("add", folder, *MODEL, *jev, "--normalise", "--db", db).out
    assert len(stub.calls) == 2
    with Workspace(db) as workspace:
        assert workspace.query('from("Dune Sea") | follow(directed_by/born_in/adores)').ids == ["Dune Sea"]
        assert "helmed" not in str(workspace.info())


def test_a_users_own_schema(stub, cli, files, db, tmp_path):
    Path(tmp_path / "schema.txt").write_text("# ours\nfan_of: is a fan of\n")
    decide = preferring("^fan_of:")
    stub.script(
        json.dumps(FILM_GRAPH), lambda call: (decide if "X adores Y" in call.prompt else preferring())(call)
    )
    cli("add", files({"a.txt": FILM}), *MODEL, "--schema", tmp_path / "schema.txt", "--db", db)
    assert edges(db, "fan_of") == [["Tarn", "Dune Sea"]]
