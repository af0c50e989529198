import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import logsumexp

from answerpath.planner import logistic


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

    assert list(logistic.fit(cases, {"a": 1}, 2).values()) == pytest.approx(
        minimize(loss, centre).x, abs=1e-3
    )


def test_the_ranking_agrees_with_scipy():
    random = np.random.default_rng(0)
    inputs = [random.normal(size=(random.integers(2, 6), 2)) for _ in range(100)]
    rights = [(some @ [2, -1] + random.normal(size=len(some))) > 0.5 for some in inputs]
    questions = [
        [({"a": a, "b": b}, bool(right)) for (a, b), right in zip(*pair, strict=True)]
        for pair in zip(inputs, rights, strict=True)
    ]

    def loss(weights):
        scores = [(some @ weights, right) for some, right in zip(inputs, rights, strict=True) if right.any()]
        lost = sum(logsumexp(every) - logsumexp(every[right]) for every, right in scores)
        return lost + 3 * ((weights - [1, 0]) ** 2).sum() / 2

    found = logistic.fit_ranking(questions, {"a": 1}, 3)
    assert list(found.values()) == pytest.approx(minimize(loss, [1, 0]).x, abs=1e-2)
