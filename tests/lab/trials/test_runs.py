"""`lab run`, `lab report` and `lab compare`, from the command line."""

import json
import random
import re
from pathlib import Path

import pytest
from lxml import html

from answerpath.lab.design import built_in_names
from tests.models.scripted import Say

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize("name", built_in_names())
def test_every_built_in_study_runs(lab, trials, name):
    run = lab(name, "--limit", 2, "--json")
    assert run.status == 0, run.err
    report = run.json[0]
    assert (report["questions"], report["errors"]) == (2, 0)
    assert max(arm["f1"] for arm in report["arms"]) == 1
    assert all(
        t.keys() >= {"question_id", "arm", "prompt", "response", "f1", "faithfulness"} for t in trials()
    )
    page = html.fromstring(Path("run/report.html").read_bytes())
    assert len(page.xpath("//article")) == len(report["contrasts"])


def test_a_run_records_what_it_was(lab, stub, trials):
    assert "noise 100%  against  noise 0%" in lab("precision", "--limit", 3, "--seed", 5).out
    assert sorted(t["prompt"] for t in trials()) == sorted(call.prompt for call in stub.calls)
    assert {(t["f1"], t["faithfulness"], t["outcome"]) for t in trials()} == {(1, 1, "right_grounded")}
    manifest = json.loads(Path("run/run.json").read_text())
    assert (manifest["seed"], manifest["budget"], len(manifest["graph_sha256"])) == (5, 10, 64)
    assert manifest["model_versions"]["openai:reader"] == [trials()[0]["model_version"]] != [None]


def test_a_dry_run_counts_and_prices_but_calls_and_writes_nothing(lab, stub):
    unpriced = lab("scoping", "--dry-run", "--json").json[0]
    assert (unpriced["trials"], unpriced["calls"], unpriced["cost_usd"]) == (72, 84, None)
    Path("db").mkdir()
    Path("db/answerpath.toml").write_text('[models.prices]\n"openai:reader" = { input = 2, output = 10 }')
    priced = lab("scoping", "--dry-run", "--json", "--db", "db").json[0]
    assert priced["cost_usd"] == pytest.approx(
        (2 * priced["input_tokens"] + 10 * priced["output_tokens"]) / 1e6
    )
    assert "72 trials to run" in lab("scoping", "--dry-run").out
    assert (stub.calls, Path("run").exists()) == ([], False)


def test_a_stopped_run_resumes_without_repeating_a_call(lab, stub, world, trials):
    stub.script(*[world.read] * 7, Say(status=401))
    stopped = lab("precision", "--limit", 4, "--concurrency", 1)
    assert (stopped.status, len(trials())) == (1, 7)
    with Path("run/trials.jsonl").open("a") as log:
        log.write('{"question_id": "cut sho')
    stub.script(world.read)
    assert (lab("precision", "--limit", 4).status, len(stub.calls)) == (0, 9)
    lab("precision", "--limit", 4, out="clean")
    assert trials() == trials("clean")


def test_another_run_is_never_overwritten(lab, trials):
    lab("precision", "--limit", 3)
    before = trials()
    for study, options in (("size", []), ("precision", ["--seed", 1]), ("precision", ["--limit", 2])):
        refused = lab(study, "--limit", 3, *options)
        assert (refused.status, "holds a run that differs" in refused.err, trials()) == (2, True, before)
    assert lab("precision", "--limit", 4, "--model", "openai:other", "--json").json[0]["trials"] == 32


def test_one_cache_tells_models_temperatures_and_repeats_apart(lab, stub):
    def calls(out, fixed="", model="openai:a"):
        before = len(stub.calls)
        lab(
            f'[fixed]\n{fixed}\n[vary]\nsize = ["chain", 5]', "--limit", 1, "--db", "db", out=out, model=model
        )
        return len(stub.calls) - before

    assert [calls("1"), calls("2", model="openai:b"), calls("3", "temperature = 0.7")] == [2, 2, 2]
    assert [calls("4", "repeats = 2"), calls("5"), calls("1")] == [2, 0, 0]


def test_a_timeout_stays_in_the_count_and_is_tried_again(lab, stub, world):
    """Right, right, wrong, timeout: 2 of 4 with one error, never 0.67."""
    Path("db").mkdir()
    Path("db/answerpath.toml").write_text("[models]\ntimeout = 1.5\nretries = 0\nconcurrency = 1")
    stub.script(*[world.read] * 4, "Answer: no one", world.read, Say(delay=3), world.read)
    run = lab("step-by-step", "--limit", 4, "--db", "db", "--json")
    arm = run.json[0]["arms"][0]
    assert (run.status, arm["f1"], arm["trials"], arm["errors"]) == (1, 0.5, 4, 1)
    stub.script(world.read)
    assert (lab("step-by-step", "--limit", 4, "--db", "db").status, len(stub.calls)) == (0, 1)


def test_a_later_hop_is_told_what_the_one_before_found(lab, stub, trials):
    stub.script("Answer: Somebody")
    lab("scoping", "--limit", 2)
    trial = next(trial for trial in trials() if trial["earlier"])
    assert "found: Somebody." in trial["prompt"]


def test_rescoring_calls_no_model(lab, cli, stub, trials):
    lab("precision", "--limit", 2)
    scored, calls = trials(), len(stub.calls)
    Path("run/trials.jsonl").write_text("".join(json.dumps(t | {"f1": 0}) + "\n" for t in scored))
    assert cli("lab", "report", "run", "--rescore").status == 0
    assert (trials(), len(stub.calls)) == (scored, calls)


def test_format_spread_is_given_by_tier(lab, stub, world):
    stub.script(
        lambda c: world.read(c) if c.body["model"] == "reader" else f"Answer: {world.right_answer(c.prompt)}"
    )
    tiers = ["--tier", "mid=openai:reader", "--tier", "frontier=openai:big"]
    report = lab("format", "--limit", 2, "--model", "openai:big", *tiers, "--json").json[0]
    assert report["format_spread"]["tier"] == {"frontier": 0, "mid": 1}
    assert [contrast["n"] for contrast in report["contrasts"]] == [2] * 6  # the question is the unit
    tokens = {arm["name"]: arm["input_tokens"] for arm in report["arms"]}
    assert tokens["prose"] < tokens["rdfxml"]


def test_the_page_stands_alone_and_names_stay_text(lab):
    name = "<script>x</script><img src=//x>"
    lab(
        f'name = "{name}"\ndescription = "{name}"\nfactor = "size"\n[arms."{name}"]\n[arms.b]\nsize = 5',
        "--limit",
        4,
    )
    page = html.fromstring(Path("run/report.html").read_bytes())
    assert page.xpath("//script | //img | //link | //*[@src] | //a[not(starts-with(@href, '#'))]") == []
    assert page.findtext(".//h1") == name


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["precison"], "there is no study precison"),
        (["precision", "--tier", "big"], "TIER=MODEL"),
        (["precision", "--model", "gpt"], "PROVIDER:NAME"),
        (["precision", "--questions", "nowhere.jsonl"], "nowhere.jsonl"),
        (["[vary\n"], "not valid TOML"),
    ],
)
def test_bad_input_is_named(lab, stub, arguments, message):
    run = lab(*arguments)
    assert (run.status, message in run.err, stub.calls) == (2, True, [])


def test_the_manuals_own_studies_run(lab):
    studies = re.findall(
        r"```toml\n(.*?)```", (ROOT / "docs" / "lab.md").read_text(encoding="utf-8"), re.DOTALL
    )
    assert [lab(study, "--dry-run").status for study in studies] == [0, 0]


def test_compare_joins_by_id_and_is_exact(cli, lines):
    first = [{"id": n, "f1": int(n < 60)} for n in range(100)]
    second = random.Random(0).sample([{"id": n, "f1": int(n < 68)} for n in range(100)], 100)
    found = cli("lab", "compare", lines(first, "a"), lines(second, "b"), "--json").json[0]
    assert (found["n"], found["delta"], round(found["p"], 4), found["exact"]) == (100, 0.08, 0.0078, True)
    assert 0 < found["low"] < 0.08 < found["high"]


def test_compare_says_what_it_left_out(cli, lines):
    first = lines([{"id": 1, "f1": 0}, {"id": 2, "f1": 1}], "a")
    run = cli("lab", "compare", first, lines([{"id": "1", "f1": 1}], "b"), "--json")
    assert (run.json[0]["n"], run.json[0]["delta"], "1 ids are only in" in run.err) == (1, 1, True)
    for records, message in (([{"id": 3, "f1": 1}], "no id in common"), ([{"id": 1, "f1": "x"}], "line 1")):
        refused = cli("lab", "compare", first, lines(records, "b"))
        assert (refused.status, message in refused.err) == (2, True)
