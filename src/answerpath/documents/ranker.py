"""Ranks passages in rounds. Each round walks on from the likeliest passages so far, and scores all again."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from answerpath.documents.analysis import Analysed, Query
from answerpath.documents.features import Fit, Seed
from answerpath.documents.weights import Weights
from answerpath.store.passages.corpus import Floats

ROUNDS = 3
SEEDS = 4
_BY_WORDS = 20
_FROM_EACH_SEED = 8


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.clip(logits, -30, 30))), np.float32)


@dataclass(frozen=True, slots=True)
class Inputs:
    """What one round scores: `own` is passages × features, `pairs` is passages × seeds × features."""

    own: Floats
    pairs: Floats
    usable: Floats  # passages × seeds: 0 where the passage is the seed itself


def score(weights: Weights, number: int, inputs: Inputs) -> Floats:
    """The log-odds that each passage is needed. A passage gains from the seed that speaks best for it."""

    def layer(name: str, x: Floats) -> Floats:
        prefix = "first" if number == 0 else "later"
        return x @ weights[f"{prefix}.{name}.weight"].T + weights[f"{prefix}.{name}.bias"]

    hidden = layer("own", inputs.own)
    if number:
        links = np.maximum(layer("pair", inputs.pairs) + layer("beside", inputs.own)[:, None], 0)
        hidden = hidden + layer("pooled", (links * inputs.usable[..., None]).max(axis=1))
    return layer("out", np.maximum(hidden, 0))[:, 0]


class Walk:
    """The state of one search."""

    def __init__(self, query: Query, analysed: Callable[[int], Analysed]) -> None:
        self.fit = Fit(query)
        self.analysed = analysed
        self.rows = self.fit.candidates(_BY_WORDS)
        self.chances: dict[int, float] = {}
        self.first_chances: dict[int, float] = {}
        self.seeds: dict[int, Seed] = {}
        fit, seeds = self.fit, self.seeds  # not `self`: a cycle would keep each walk until a collection
        self._describe = cache(lambda row: fit.features(analysed(row)))
        self._relate = cache(lambda seed, row: seeds[seed].features(analysed(row)))

    def run(self, weights: Weights, rounds: int = ROUNDS) -> Walk:
        for number in range(rounds if self.rows else 0):
            self.accept(score(weights, number, self.inputs()))
        return self

    def ranked(self) -> list[int]:
        return sorted(self.chances, key=lambda row: -self.chances[row])

    def accept(self, logits: Floats) -> None:
        """Take one round's scores for `rows`."""
        self.chances = dict(zip(self.rows, sigmoid(logits).tolist(), strict=True))
        self.first_chances = self.first_chances or self.chances

    def inputs(self) -> Inputs:
        """Widen `rows` from the current seeds, and describe them for the next round."""
        leading = self.ranked()[:SEEDS]
        for row in leading:
            if row not in self.seeds:
                self.seeds[row] = Seed(self.fit, self.analysed(row))
                self.rows = list(dict.fromkeys(self.rows + self.seeds[row].candidates(_FROM_EACH_SEED)))
        own = np.array([self._describe(row) for row in self.rows], np.float32)
        pairs = np.array([[self._relate(seed, row) for seed in leading] for row in self.rows], np.float32)
        usable = np.array([[seed != row for seed in leading] for row in self.rows], np.float32)
        if leading:
            standing = [
                [self.chances[seed], self.first_chances.get(seed, 0), 1 / (1 + rank), *self._describe(seed)]
                for rank, seed in enumerate(leading)
            ]
            beside = np.tile(np.array(standing, np.float32), (len(own), 1, 1))
            pairs = np.concatenate([pairs, beside], axis=2)
            at_first = np.array([self.first_chances.get(row, 0) for row in self.rows], np.float32)
            own = np.column_stack([own, at_first])
        return Inputs(own, pairs, usable)

    def via(self, row: int) -> str | None:
        """The name that led to a passage which the question's own words did not single out."""
        if self.first_chances.get(row, 0) >= self.chances.get(row, 0) / 2:
            return None
        seeds = [seed for seed in self.ranked() if seed in self.seeds and seed != row]
        return next(filter(None, (self.seeds[seed].via(row) for seed in seeds)), None)
