"""The paper's three false results, planted and caught, and the lesser guards."""

import json
import re
from pathlib import Path

import pytest

from tests.models.scripted import Say

UNMATCHED = """
factor = "context"
[arms.memory]
context = "none"
restriction = "permissive"
[arms.graph]
"""


def number(call):
    return int(re.search(r"Question: .*Film(\d+)", call.prompt)[1])


def guards(contrast):
    return {guard["code"]: guard["text"] for guard in contrast["guards"]}


def test_unmatched_prompts_cannot_make_context_look_harmful(lab, stub, world):
    """This model knows every answer, says so only when allowed, and reads facts right half of the time."""

    def model(call):
        if "Use only" not in call.prompt:
            return f"Answer: {world.right_answer(call.prompt)}"
        return world.read(call) if number(call) % 2 else "Answer: unknown"

    stub.script(model)
    refused = lab(UNMATCHED)
    assert (refused.status, stub.calls) == (2, [])
    assert "differ in restriction as well as in context" in refused.err

    forced = lab(UNMATCHED, "--force", "--json").json[0]["contrasts"][0]
    assert (forced["delta"], forced["p"] < 0.001, forced["verdict"]) == (-0.5, True, "confounded")
    assert "restriction" in guards(forced)["unmatched_arms"]

    matched = lab(UNMATCHED.replace("permissive", "strict"), "--json", out="fair").json[0]["contrasts"][0]
    assert (matched["delta"], matched["verdict"]) == (0.5, "higher")


def test_unmatched_question_sets_cannot_make_size_look_helpful(lab, cli, stub, world, trials):
    """Size does nothing to this model, which fails deep questions; the larger arm then loses those."""
    stub.script(lambda call: "Answer: nowhere" if number(call) % 2 else world.read(call))
    lab('[vary]\nsize = ["chain", 8]')
    kept = [trial for trial in trials() if trial["arm"] == "chain only" or trial["hops"] == 1]
    Path("run/trials.jsonl").write_text("".join(json.dumps(trial) + "\n" for trial in kept))
    contrast = cli("lab", "report", "run", "--json").json[0]["contrasts"][0]
    assert (contrast["n"], contrast["delta"], contrast["p"]) == (12, 0, 1)
    assert "24 and 12, whose unmatched means differ by +0.500" in guards(contrast)["unmatched_questions"]
    assert "small" in guards(contrast)


def test_a_sign_flipped_by_the_parser_is_not_measurable(lab, cli, stub, world):
    def model(call):
        answer = world.right_answer(call.prompt)
        if "Reply in this form" not in call.prompt:
            return f"I believe the answer is {answer}."
        return f"Answer: {answer if number(call) % 2 else 'unknown'}"

    stub.script(model)
    contrast = lab('[vary]\nprompt = ["strict", "permissive"]', "--json").json[0]["contrasts"][0]
    assert (contrast["delta"], contrast["no_fallback"]["delta"]) == (0.5, -0.5)
    assert max(contrast["p"], contrast["no_fallback"]["p"]) < 0.001
    assert contrast["verdict"] == "not measurable"
    assert guards(contrast).keys() >= {"parser", "bundled"}
    assert "The sign depends on the parser" in cli("lab", "report", "run").out
    assert "The sign depends on the parser" in Path("run/report.html").read_text(encoding="utf-8")


def test_depth_aliased_with_source_is_flagged_and_mixed_sources_are_not(lab, cli, trials):
    contrast = lab("evidence-first", "--json").json[0]["contrasts"][0]
    assert guards(contrast)["aliased"].startswith("Depth and source")
    assert [(cell["n"], cell["small"]) for cell in contrast["breakdowns"]["hops"]] == [(12, True)] * 2
    mixed = [trial | {"source": "ab"[int(trial["question_id"][1:]) // 12]} for trial in trials()]
    Path("run/trials.jsonl").write_text("".join(json.dumps(trial) + "\n" for trial in mixed))
    assert "aliased" not in guards(cli("lab", "report", "run", "--json").json[0]["contrasts"][0])


@pytest.mark.parametrize(
    ("say", "code"), [(Say("", truncated=True), "truncation"), (Say(status=400), "errors")]
)
def test_failures_that_fall_on_one_arm_are_flagged(lab, stub, world, say, code):
    stub.script(lambda call: say if "step by step" in call.prompt and number(call) < 2 else world.read(call))
    report = lab("step-by-step", "--json").json[0]
    assert report["arms"][1]["outcomes"]["failed"] == 2
    assert "22 questions with none, the difference is +0.000" in guards(report["contrasts"][0])[code]
    assert report["warnings"]


def test_a_budget_too_small_for_the_chain_is_flagged(lab, lines):
    cast = {"question": "Who acted in Film0?", "topic": ["Film0"], "path": ["cast member"]}
    report = lab("step-by-step", "--questions", lines([cast]), "--limit", 2, "--budget", 4, "--json").json[0]
    assert report["warnings"][0].startswith("For 1 of 2 questions the correct subgraph does not lead")


def test_a_null_is_called_equivalent_only_with_enough_questions(lab):
    study = "margin = {}\n[vary]\nnoise = [0, 1]"
    wide, narrow = (lab(study.format(m), "--json", out=str(m)).json[0]["contrasts"][0] for m in (0.2, 0.05))
    assert (wide["verdict"], narrow["verdict"], wide["bound"]) == ("equivalent", "inconclusive", 3 / 24)
    assert "ceiling" in guards(wide)


def test_results_are_broken_down_by_what_each_model_knew(lab, stub, world):
    def model(call):
        remembers = "Use only" not in call.prompt and number(call) < 4
        return f"Answer: {world.right_answer(call.prompt)}" if remembers else world.read(call)

    stub.script(model)
    study = '[fixed]\nrestriction = "permissive"\n[vary]\ncontext = ["correct", "wrong"]'
    cells = lab(study, "--unaided", "--json").json[0]["contrasts"][0]["breakdowns"]["unaided"]
    assert [(c["level"], c["n"], c["delta"]) for c in cells] == [("knew it", 4, 0), ("knew nothing", 20, -1)]
