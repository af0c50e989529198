"""Means with intervals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

RESAMPLES = 2000
_DRAWS_AT_ONCE = 2_000_000  # bounds the memory of a bootstrap


@dataclass(frozen=True, slots=True)
class Estimate:
    """A mean and its 95% interval."""

    mean: float
    low: float
    high: float


def bootstrap_interval(values: Sequence[float], *, seed: int = 0, level: float = 0.95) -> Estimate:
    """The mean of at least one value, with a seeded percentile bootstrap interval."""
    data = np.asarray(values, dtype=np.float64)
    generator = np.random.default_rng(seed)
    step = max(1, _DRAWS_AT_ONCE // len(data))
    means = [
        data[generator.integers(len(data), size=(min(step, RESAMPLES - done), len(data)))].mean(axis=1)
        for done in range(0, RESAMPLES, step)
    ]
    low, high = np.quantile(np.concatenate(means), [(1 - level) / 2, (1 + level) / 2])
    return Estimate(float(data.mean()), float(low), float(high))
