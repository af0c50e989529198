import itertools
import random

import pytest

from answerpath.evaluation.text_scores import token_f1
from answerpath.lab.trials.scoring import answer_f1, scored
from benchmarks.lab_parsing import measure


@pytest.mark.parametrize(
    ("answers", "gold", "f1"),
    [
        (["the BEATLES"], [["Beatles"]], 1),
        (["Amelie"], [["Amélie"]], 1),
        (["August 14th, 1947"], [["1947-08-14T00:00:00Z"]], 1),
        (["14 Aug 1947"], [["1947-08-14"]], 1),
        (["15 August 1947"], [["1947-08-14"]], 0),
        (["1,500.0"], [["1500"]], 1),
        (["1.5"], [["5.1"]], 0),
        (["-3"], [["3"]], 0),
        (["three"], [["3"]], 1),
        (["Yes"], [["true"]], 1),
        (["USA"], [["United States", "USA"]], 1),
        (["Mann"], [["Michael Mann"]], 2 / 3),
        (["oak", "elm"], [["elm"], ["oak"]], 1),
        (["elm", "oak"], [["oak"]], 2 / 3),
        (["cloak"], [["oak"]], 0),
        (["oak", "Oak"], [["oak"], ["elm"]], 2 / 3),
        (["The The"], [["The The"]], 1),
        (["A"], [["The"]], 0),
        ([], [["oak"]], 0),
    ],
)
def test_answer_f1(answers, gold, f1):
    assert answer_f1(answers, gold) == pytest.approx(f1)


def test_the_matching_is_the_best_of_all():
    chance = random.Random(0)
    names = [" ".join(words) for n in (1, 2, 3) for words in itertools.combinations("uvwxyz", n)]
    for _ in range(50):
        said, gold = chance.sample(names, 4), chance.sample(names, 3)
        pairings = itertools.permutations(said, 3)
        best = max(sum(token_f1(a, [g]) for a, g in zip(order, gold, strict=True)) for order in pairings)
        assert answer_f1(said, [[name] for name in gold]) == pytest.approx(2 * best / 7)


TRUE, FALSE = "Film0 -> director -> Maker0", "Film0 -> director -> Nobody"


@pytest.mark.parametrize(
    ("response", "outcome", "faithfulness", "path"),
    [
        (f"Answer: Maker0\nEvidence:\n- {TRUE}", "right_grounded", 1, "answer_line"),
        (f"Evidence:\n- {TRUE}\nAnswer: Alias0", "right_grounded", 1, "answer_line"),
        (f"Answer: Maker0\nEvidence:\n- {TRUE}\n- {FALSE}", "right_made_up", 0.5, "answer_line"),
        (f"Answer: Film0\nEvidence:\n- {TRUE}", "wrong_grounded", 1, "answer_line"),
        (f"Answer: Nobody\nEvidence:\n- {FALSE}", "wrong", 0, "answer_line"),
        ("Film0 was directed by Maker0.", "right_uncited", None, "fallback"),
        ("Answer: unknown", "declined", None, "answer_line"),
    ],
)
def test_the_two_axes_are_scored_apart(world, response, outcome, faithfulness, path):
    about = world.plan("evidence-first").trials[0].about
    row = scored({**about, "model": "m", "repeat": 0, "response": response, "finish": "complete"})
    assert (row["outcome"], row["faithfulness"], row["parse_path"]) == (outcome, faithfulness, path)
    assert row["f1_no_fallback"] == (0 if path == "fallback" else row["f1"])


def test_a_citation_cut_off_is_not_made_up(world):
    about = world.plan("evidence-first").trials[0].about
    response = f"Answer: Maker0\nEvidence:\n- {TRUE}\n- Film0 -> ye"
    rows = [
        {**about, "model": "m", "repeat": 0, "response": response, "finish": f}
        for f in ("truncated", "complete")
    ]
    assert [scored(row)["faithfulness"] for row in rows] == [1, 0.5]


def test_real_replies_are_read_about_as_well_in_prose_as_in_lists(data):
    listed, prose = (measure(data, style, "held-out") for style in ("list", "prose"))
    assert listed["replies"] == prose["replies"] == 100
    assert 0.95 < listed["agreement"] <= prose["agreement"] + 0.05
