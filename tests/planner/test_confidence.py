import numpy as np
import pytest
from scipy.optimize import minimize

from answerpath.planner import confidence


def test_the_fit_agrees_with_scipy():
    random = np.random.default_rng(0)
    inputs = np.column_stack([np.ones(300), random.normal(size=(300, 2))])
    right = random.random(300) < 1 / (1 + np.exp(-inputs @ [0.5, 2, -1]))
    cases = [
        (dict(zip(("", "a", "b"), row, strict=True)), truth) for row, truth in zip(inputs, right, strict=True)
    ]
    centre, pull = np.array([0, 1, 0]), np.array([0.5, 2, 2])

    def loss(weights):
        logits = inputs @ weights
        return np.logaddexp(0, logits).sum() - logits[right].sum() + pull @ (weights - centre) ** 2 / 2

    assert list(confidence.fit(cases, {"a": 1}, 2).values()) == pytest.approx(
        minimize(loss, centre).x, abs=1e-3
    )


def test_the_threshold_for_refusing_rises_only_where_too_many_answerable_questions_would_be_refused():
    sure, doubtful = {"dead ends": -2.0}, {"dead ends": 2.0}
    assert confidence.refusal_threshold([sure] * 99 + [doubtful]) == confidence.REFUSE_ABOVE
    raised = confidence.refusal_threshold([sure] * 80 + [doubtful] * 20)
    assert raised == confidence.chance(doubtful, confidence.shipped("unanswerable")) > confidence.REFUSE_ABOVE
