"""Confidence: logistic models over a few signs of how the search went.

One gives the chance that the best answer set is exactly right. The other gives the chance that the graph
cannot answer the question at all.
"""

from __future__ import annotations

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from answerpath.planner.moves import Op
from answerpath.planner.network import WEIGHTS
from answerpath.planner.words import FUNCTION_WORDS, OPERATOR_WORDS

if TYPE_CHECKING:
    from answerpath.planner.planner import Planning

Signs = Mapping[str, float]
Calibration = Mapping[str, float]
"""A weight for each sign."""

CALIBRATION_FILE = WEIGHTS / "confidence.json"
REFUSE_ABOVE = 0.75
"""A question is refused when it is more likely than this that the graph cannot answer it."""

_MOST_REFUSED = 0.04  # of held-out examples, which are all answerable
_TINY = 1e-9


@cache
def shipped(model: str) -> Calibration:
    """The weights of `right`, of `unanswerable`, or of the `flaws` of a draft's wording."""
    weights: Calibration = json.loads(CALIBRATION_FILE.read_bytes())[model]
    return weights


def signs(planning: Planning) -> Signs:
    """For a planning that has an outcome. Each is scaled to about one."""
    best = planning.outcomes[0]
    draft = best.drafts[0]
    reading = draft.reading
    rivals = sum(outcome.probability for outcome in planning.outcomes[1:])
    dead = sum(math.exp(end.score) for end in planning.dead_ends)
    unflawed = sum(math.exp(draft.score - draft.flaws) for draft in best.drafts)
    chosen = [move for move in draft.moves if move.option and move.op != Op.ENTITY]
    left = [
        at
        for at, word in enumerate(reading.words)
        if at and not draft.covered[at] and word not in FUNCTION_WORDS | OPERATOR_WORDS
    ]
    loose = [
        typed
        for at, typed in enumerate(reading.typed)
        if at > 1
        and at not in reading.names
        and at not in reading.values
        and typed[:1].isupper()
        and typed != "I"
    ]
    names, wording = reading.names.values(), draft.wording or {}
    return {
        "": 1.0,
        "probability": min(unflawed, 1.0),
        "log probability": max(math.log(unflawed + _TINY), -12) / 3,
        "lead": min(math.log(best.probability / (rivals + _TINY) + _TINY), 4.5) / 3,
        "dead ends": float(np.clip(math.log((dead + _TINY) / (unflawed + _TINY)), -6, 8)) / 3,
        "doubt": float(np.clip(max((move.doubt for move in chosen), default=-6), -6, 6)) / 3,
        "likeness": min((move.likeness[1] for move in chosen), default=0.5) * 2,
        "unlike": max((0.4 - move.likeness[0] for move in chosen if move.likeness[0] < 0.4), default=0) * 5,
        "last unlike": max(0.5 - chosen[-1].likeness[0], 0) * 4 if chosen else 0,
        "words unmatched": min(wording.get("words unmatched", 0), 1.5),
        "turns back": wording.get("ends turning back", 0),
        "silent hops": min(wording.get("silent hops", 0), 1),
        "moves": len(chosen) / 2,
        "words left": min(len(left), 3) / 2,
        "capitals left": float(bool(loose) and any(map(str.islower, reading.typed))),
        "reading behind": min(planning.readings[0].score - reading.score, 6) / 3,
        "weak name": max(0.0, 2 - min((mention.score for mention in names), default=2)) / 2,
        "inexact name": float(any(mention.is_guess for mention in names)),
        "no name": float(not names),
        "empty": float(not best.result.terms or any(move.lacked for move in chosen)),
    }


def chance(signs: Signs, calibration: Calibration) -> float:
    logit = sum(calibration.get(name, 0.0) * value for name, value in signs.items())
    return 1 / (1 + math.exp(-max(min(logit, 30), -30)))


def refusal_threshold(answerable: Sequence[Signs]) -> float:
    """The usual threshold, or a higher one where that would refuse too many of these questions."""
    chances = [chance(signs, shipped("unanswerable")) for signs in answerable]
    return max(REFUSE_ABOVE, float(np.quantile(chances, 1 - _MOST_REFUSED, method="lower")))


def fit(cases: Sequence[tuple[Signs, bool]], prior: Calibration, strength: float) -> Calibration:
    """Logistic regression by Newton's method, drawn towards `prior` with this strength."""
    names = list(cases[0][0])
    inputs = np.array([[signs[name] for name in names] for signs, _ in cases])
    truth = np.array([right for _, right in cases], float)
    centre = np.array([prior.get(name, 0.0) for name in names])
    pull = np.array([strength if name else strength / 4 for name in names])
    weights = centre.copy()
    for _ in range(50):
        predicted = 1 / (1 + np.exp(-(inputs @ weights).clip(-30, 30)))
        gradient = inputs.T @ (predicted - truth) + pull * (weights - centre)
        curvature = (inputs.T * np.maximum(predicted * (1 - predicted), 0.02)) @ inputs + np.diag(pull)
        weights -= np.linalg.solve(curvature, gradient)
    return {name: round(float(weight), 4) for name, weight in zip(names, weights, strict=True)}
