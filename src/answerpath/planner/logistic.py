"""Small linear models over named features: the chance of an event, and the choice of one candidate."""

import math
from collections.abc import Collection, Mapping, Sequence

import numpy as np

Features = Mapping[str, float]
Weights = Mapping[str, float]

_NEWTON_STEPS, _FIRMLY = 60, 1e9
_LEAST_CURVATURE = 0.02  # keeps a step short where the model is sure


def score(features: Features, weights: Weights) -> float:
    return sum(weights.get(name, 0.0) * value for name, value in features.items())


def chance(features: Features, weights: Weights) -> float:
    return 1 / (1 + math.exp(-max(min(score(features, weights), 30), -30)))


def shares(candidates: Sequence[Features], weights: Weights) -> list[float]:
    """Each candidate's chance of being the one."""
    scores = np.array([score(features, weights) for features in candidates])
    return [*map(float, np.exp(scores - np.logaddexp.reduce(scores)))] if candidates else []


def fit(cases: Sequence[tuple[Features, bool]], prior: Weights, strength: float) -> dict[str, float]:
    """Logistic regression by Newton's method, drawn towards `prior` with this strength."""
    names = list(cases[0][0])
    inputs = np.array([[features[name] for name in names] for features, _ in cases])
    truth = np.array([right for _, right in cases], float)
    centre = np.array([prior.get(name, 0.0) for name in names])
    pull = np.array([strength if name else strength / 4 for name in names])
    weights = centre.copy()
    for _ in range(_NEWTON_STEPS):
        predicted = 1 / (1 + np.exp(-(inputs @ weights).clip(-30, 30)))
        gradient = inputs.T @ (predicted - truth) + pull * (weights - centre)
        spread = np.maximum(predicted * (1 - predicted), _LEAST_CURVATURE)
        weights -= np.linalg.solve((inputs.T * spread) @ inputs + np.diag(pull), gradient)
    return dict(zip(names, weights.round(4).tolist(), strict=True))


def fit_ranking(
    questions: Sequence[Sequence[tuple[Features, bool]]],
    prior: Weights,
    strength: float,
    fixed: Collection[str] = (),
) -> dict[str, float]:
    """The weights that give each question's right candidates the most chance, drawn towards `prior`.

    Those named in `fixed` stay there.
    """
    mixed = [some for some in questions if len({right for _, right in some}) == 2]
    if not mixed:
        return dict(prior)
    names = list(mixed[0][0][0])
    inputs = np.zeros((len(mixed), max(map(len, mixed)), len(names)))
    present, right = np.full((2, *inputs.shape[:2]), -np.inf)
    for row, some in enumerate(mixed):
        inputs[row, : len(some)] = [[features[name] for name in names] for features, _ in some]
        present[row, : len(some)], right[row, : len(some)] = 0, [0 if one else -np.inf for _, one in some]
    centre = np.array([prior.get(name, 0.0) for name in names])
    weights, pull = centre.copy(), np.array([_FIRMLY if name in fixed else strength for name in names])
    for _ in range(_NEWTON_STEPS):
        given, wanted = (
            np.exp((scores := inputs @ weights + mask) - np.logaddexp.reduce(scores, 1, keepdims=True))
            for mask in (present, right)
        )
        gradient = np.einsum("qc,qcf->f", given - wanted, inputs) + pull * (weights - centre)
        apart = (inputs - np.einsum("qc,qcf->qf", given, inputs)[:, None]).reshape(-1, len(names))
        curvature = (apart.T * (given + wanted).ravel()) @ apart + np.diag(pull)
        weights -= np.linalg.solve(curvature, gradient)
    return dict(zip(names, weights.round(4).tolist(), strict=True))
