"""Fitting lessons: raise the total probability of the drafts that explain each example."""

from __future__ import annotations

import math
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from answerpath.models.encoder import Floats
from answerpath.planner.graphs.learning.explaining import Case
from answerpath.planner.graphs.search.lessons import Decision, Lessons, Question

_EPOCHS = 6
_RATE, _TRUST_RATE = 0.3, 0.004
_DAMPING = 0.05  # keeps AdaGrad's first steps small where the gradient is
# An alternative this far below the best is left out of the fit, unless some example takes it.
_UNLIKELY = -9.0
# The weight of each choice taken again without its answer, so that "nothing fits" stays possible.
_WITHHELD = 0.1
_MODEL_WEIGHT = 0.4  # of an example that a language model labelled
_NEGLIGIBLE = 0.01


@dataclass(slots=True, eq=False)
class _Prepared:
    """A decision as arrays.

    `cells` are the weights that it reads; `spread` adds their columns up by alternative.
    """

    about: Question
    logits: Floats
    values: Floats
    cells: NDArray[np.intp]
    spread: Floats
    places: dict[int, int]  # from an alternative's place in the decision to its place here
    has_nothing: bool


def fit(cases: Sequence[Case], seed: int = 0) -> Lessons:
    cases = [case for case in cases if case.drafts]
    taken: dict[Decision, set[int]] = {}
    seen: Counter[str] = Counter()
    for case in cases:
        steps = [step for draft in case.drafts for step in draft.trail]
        seen.update({clue for decision, _ in steps for clue in decision.context})
        for decision, chosen in steps:
            taken.setdefault(decision, set()).add(chosen)
    least = 2 if len(cases) > 2000 else 1
    clues = {
        clue: at for at, clue in enumerate(sorted(clue for clue, count in seen.items() if count >= least))
    }
    wanted = {key for decision, chosen in taken.items() for at in chosen for key in decision.keys[at]}
    kept = {decision: _alternatives(decision, chosen, wanted) for decision, chosen in taken.items()}
    names = sorted({key for decision, places in kept.items() for at in places for key in decision.keys[at]})
    keys = {key: at for at, key in enumerate(names)}
    prepared = {decision: _prepare(decision, places, clues, keys) for decision, places in kept.items()}

    trainer = _Trainer(len(clues) * len(keys))
    order = random.Random(seed)
    for _ in range(_EPOCHS):
        for case in order.sample(cases, len(cases)):
            trainer.step(case, prepared)
    weights = np.where(abs(trainer.weights) > _NEGLIGIBLE, trainer.weights, 0).reshape(len(clues), len(keys))
    return Lessons(clues, keys, weights, tuple(trainer.trust), len(cases))


def _alternatives(decision: Decision, chosen: set[int], wanted: set[str]) -> list[int]:
    behind = (decision.logits - decision.logits.max()).tolist()
    return [
        at
        for at, keys in enumerate(decision.keys)
        if at in chosen or not keys or behind[at] > _UNLIKELY or (behind[at] > -40 and keys[0] in wanted)
    ]


def _prepare(decision: Decision, places: list[int], clues: dict[str, int], keys: dict[str, int]) -> _Prepared:
    context = [(clues[clue], value) for clue, value in decision.context.items() if clue in clues]
    columns = {
        key: at for at, key in enumerate(dict.fromkeys(key for at in places for key in decision.keys[at]))
    }
    spread = np.zeros((len(columns), len(places)), np.float32)
    for place, at in enumerate(places):
        for key in decision.keys[at]:
            spread[columns[key], place] += 1
    rows = np.array([row for row, _ in context], np.intp)
    cells = rows[:, None] * len(keys) + np.array([keys[key] for key in columns], np.intp)
    values = np.array([value for _, value in context], np.float32)
    nothing = decision.about == Question.CHOICE and not decision.keys[0] and len(places) > 2
    logits = decision.logits[places] - decision.logits.max()
    return _Prepared(
        decision.about, logits, values, cells, spread, {at: place for place, at in enumerate(places)}, nothing
    )


class _Trainer:
    """AdaGrad, one example at a time."""

    def __init__(self, size: int) -> None:
        self.weights = np.zeros(size, np.float32)
        self.trust = [1.0] * len(Question)
        self._squares = np.zeros(size, np.float32)

    def step(self, case: Case, prepared: dict[Decision, _Prepared]) -> None:
        paths = [
            [(prepared[decision], prepared[decision].places[chosen]) for decision, chosen in draft.trail]
            for draft in case.drafts
        ]
        chances = {one: self._chances(one) for one in {one: None for path in paths for one, _ in path}}
        scores = [
            draft.penalty + sum(math.log(chances[one][at] + 1e-30) for one, at in path)
            for draft, path in zip(case.drafts, paths, strict=True)
        ]
        shares = np.exp(np.array(scores) - max(scores))
        shares *= case.f1 * (_MODEL_WEIGHT if case.example.origin == "model" else 1) / shares.sum()
        targets = {one: np.zeros_like(one.logits) for one in chances}
        for share, path in zip(shares, paths, strict=True):
            for one, at in path:
                targets[one][at] += share
        for one, target in targets.items():
            total = float(target.sum())
            if total > _NEGLIGIBLE:
                self._update(one, target, total, chances[one])

    def _chances(self, one: _Prepared) -> Floats:
        logits = one.logits * self.trust[one.about] + one.values @ self.weights[one.cells] @ one.spread
        chances: Floats = np.exp(logits - logits.max())
        chances /= chances.sum()
        return chances

    def _update(self, one: _Prepared, target: Floats, total: float, chances: Floats) -> None:
        error = target - total * chances
        self.trust[one.about] = min(
            max(self.trust[one.about] + _TRUST_RATE * float(error @ np.maximum(one.logits, -15)), 0.3), 1.5
        )
        if one.has_nothing:
            rest = chances * (target == 0)
            rest *= total * _WITHHELD / (rest.sum() + 1e-20)
            error[1:] -= rest[1:]
        if abs(error).max() > _NEGLIGIBLE:
            gradient = one.values[:, None] * (one.spread @ error)
            squares = self._squares[one.cells] + gradient * gradient
            self._squares[one.cells] = squares
            self.weights[one.cells] += _RATE * gradient / np.sqrt(squares + _DAMPING)
