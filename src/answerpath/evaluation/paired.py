"""Paired statistics. Each value is one question's difference between two systems or conditions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from answerpath.evaluation.statistics import bootstrap_interval

FLIPS = 9999
_EXACT_SUMS = 1 << 16  # distinct sums up to which every flip is counted
_DRAWS_AT_ONCE = 2_000_000
_DIGITS = 12  # differences that agree this far are equal


@dataclass(frozen=True, slots=True)
class Difference:
    """The mean of `n` differences, its 95% bootstrap interval, and the two-sided p of a sign-flip test."""

    n: int
    delta: float
    low: float
    high: float
    p: float
    exact: bool  # p counts every flip, not a sample of them


def paired_difference(differences: Sequence[float], seed: int = 0) -> Difference:
    """Of at least one difference."""
    interval = bootstrap_interval(differences, seed=seed)
    delta, low, high = (round(value, _DIGITS) + 0.0 for value in (interval.mean, interval.low, interval.high))
    return Difference(len(differences), delta, low, high, *sign_flip(differences, seed))


def sign_flip(differences: Sequence[float], seed: int = 0) -> tuple[float, bool]:
    """The chance of a sum this far from zero if each sign were a coin's toss, and whether it is exact.

    It is exact for up to 16 non-zero differences, and for many more when they take few values, as scores
    of 0 or 1 do. A sampled p counts the observed signs as a flip, so it is never 0.
    """
    values = np.round(np.asarray(differences, dtype=np.float64), _DIGITS)
    sizes = np.abs(values[values != 0])
    observed = abs(values.sum()) - 1e-9 * max(1.0, sizes.max(initial=0.0))
    distinct, counts = (part.tolist() for part in np.unique_counts(sizes))
    if math.prod(count + 1 for count in counts) <= _EXACT_SUMS:
        sums, chances = np.zeros(1), np.ones(1)
        for size, count in zip(distinct, counts, strict=True):
            sums = np.add.outer(sums, size * (2 * np.arange(count + 1) - count)).ravel()
            chances = np.multiply.outer(chances, _heads(count)).ravel()
        return float(np.clip(chances[np.abs(sums) >= observed].sum(), np.finfo(float).tiny, 1)), True
    generator, as_far = np.random.default_rng(seed), 0
    step = max(1, _DRAWS_AT_ONCE // len(sizes))
    for done in range(0, FLIPS, step):
        kept = generator.integers(2, size=(min(step, FLIPS - done), len(sizes)), dtype=np.bool_)
        as_far += int((np.abs(2 * (kept @ sizes) - sizes.sum()) >= observed).sum())
    return (as_far + 1) / (FLIPS + 1), False


def _heads(tosses: int) -> list[float]:
    """The chance of each number of heads."""
    ways, chances, every = 1, [], 2**tosses
    for heads in range(tosses + 1):
        chances.append(ways / every)
        ways = ways * (tosses - heads) // (heads + 1)
    return chances


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that, over all of them, the chance of any false rejection is at most the level used."""
    adjusted, highest = list(p_values), 0.0
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[place] = highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[place]))
    return adjusted


def equivalence_bound(differences: Sequence[float], seed: int = 0) -> float:
    """The least margin within which two one-sided tests at 5% place the effect: the 90% interval's far end.

    A bootstrap cannot see an effect on questions so rare that none was drawn, and up to 3 in n may be, so the
    bound is never less than that. Differences are taken to lie within ±1.
    """
    interval = bootstrap_interval(differences, seed=seed, level=0.9)
    return max(abs(interval.low), abs(interval.high), min(1.0, 3 / len(differences)))
