import json

import numpy as np
import pytest
from scipy import stats

from answerpath import Answer, Usage
from answerpath.core.errors import InputError
from answerpath.evaluation.calibration import auroc, calibration_error, coverage_curve
from answerpath.evaluation.questions import Question, as_questions
from answerpath.evaluation.report import summarise
from answerpath.evaluation.scoring import score
from answerpath.evaluation.statistics import bootstrap_interval
from answerpath.evaluation.text_scores import exact_match, parts_found, token_f1


def answered(*answers, **more):
    return Answer(question="?", status="answered", answers=list(answers), **more)


def test_errors_stay_in_the_count():
    timeout = Answer(question="?", status="error", reason="timed out", usage=Usage(cost_usd=None))
    answers = [answered("oak", confidence=0.9), answered("oak", confidence=0.8), answered("elm"), timeout]
    results = [
        score(Question(i, "?", ("oak",), fields={"hops": 1 + i // 2}), a) for i, a in enumerate(answers)
    ]
    report = json.loads(json.dumps(summarise(results).to_dict()))
    assert (report["questions"], report["errors"], report["exact"], report["auroc"]) == (4, 1, 0.5, 1.0)
    assert [(g["f1"], g["errors"]) for g in report["groups"]["hops"].values()] == [(1, 0), (0, 1)]
    assert report["cost_usd"] is None
    with pytest.raises(InputError, match="no question has a field level"):
        summarise(results, by=["level"])


@pytest.mark.parametrize(
    ("status", "f1"), [("answered", 1), ("no_answer", 1), ("ambiguous", 0), ("error", 0)]
)
def test_only_an_honest_nothing_matches_an_empty_gold(status, f1):
    assert score(Question(1, "?"), Answer(question="?", status=status)).scores["f1"] == f1


def test_a_question_about_documents_is_scored_by_words_and_by_what_was_retrieved():
    question = Question(1, "?", ("the Oru mill", "Oru"), support=("d1", "d2"))
    scores = score(question, answered("Mill Oru works"), retrieved=["d2", "d9"]).scores
    assert scores == {"f1": 0.8, "exact": 0, "recall": 0.5, "all_support": 0}


def test_item_to_value_answers_are_scored_by_their_parts():
    question = Question(1, "?", ("1200", "7"), parts={"Oru": 1200, "Vexa": 7})
    scores = score(question, answered("1,200", "17", rows=[["Oru", "1,200"], ["Vexa", "17"]])).scores
    assert (scores["loose"], scores["strict"]) == (0.75, 0)
    assert parts_found("yes", [True]) == 1


def test_text_scores_follow_squad():
    assert exact_match("The  Mill, Oru.", ["x", "mill oru"])
    assert token_f1("rye rye and oats", ["rye"]) == pytest.approx(0.4)
    assert token_f1("no way", ["no"]) == 0
    assert (token_f1("", []), token_f1("rye", []), token_f1("", ["rye"])) == (1, 0, 0)


def test_the_interval_agrees_with_scipy():
    values = np.random.default_rng(0).beta(2, 1, 300)
    theirs = stats.bootstrap((values,), np.mean, method="percentile", random_state=0).confidence_interval
    ours = bootstrap_interval(list(values))
    assert (ours.low, ours.high) == pytest.approx(tuple(theirs), abs=0.003)


def test_auroc_agrees_with_mann_whitney_where_confidences_tie():
    generator = np.random.default_rng(0)
    confidences = generator.random(400).round(1)
    right = generator.random(400) < confidences
    u = stats.mannwhitneyu(confidences[right], confidences[~right]).statistic
    assert auroc(confidences, right) == pytest.approx(u / right.sum() / (~right).sum())
    assert auroc([0.2, 0.9], [True, True]) is None


def test_calibration_error_weighs_each_bin_by_its_size():
    assert calibration_error([1.0, 0.9, 0.95, 0.25], [True, False, True, True]) == pytest.approx(1.6 / 4)


def test_coverage_counts_unanswered_questions():
    curve = {point.threshold: point for point in coverage_curve([0.9, 0.4], [True, False], questions=4)}
    assert (curve[0].coverage, curve[0].accuracy) == (0.5, 0.5)
    assert (curve[0.9].coverage, curve[0.9].accuracy, curve[0.95].accuracy) == (0.25, 1, None)


def test_a_table_is_scored_by_its_whole_rows():
    gold = {"answers": ["Ann", "Bo"], "answer_ids": ["http://e.org/a", "http://e.org/b"]}
    rows = [["http://e.org/a", "Ann", 30.0, None], ["http://e.org/b", "Bo", 41, None]]
    [question] = as_questions([{"question": "?", **gold, "rows": rows}])
    scores = score(question, answered("Ann", "Bo", rows=[["30", "Ann"], ["99", "Bo"]])).scores
    assert (scores["f1"], scores["row_f1"]) == (1, 0.5)
