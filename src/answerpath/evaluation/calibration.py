"""Whether confidence means what it says. Each function takes confidences, and which answers were right."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

BINS = 10
THRESHOLDS = (0.0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95)


@dataclass(frozen=True, slots=True)
class Coverage:
    """The share of questions answered at this confidence or more, and the share of those that are right."""

    threshold: float
    coverage: float
    accuracy: float | None


def auroc(confidences: Sequence[float], right: Sequence[bool]) -> float | None:
    """The chance that a right answer is more confident than a wrong one. None unless there are both."""
    scores, good = np.asarray(confidences, dtype=np.float64), np.asarray(right, dtype=bool)
    if good.all() or not good.any():
        return None
    wrong = np.sort(scores[~good])
    beaten = np.searchsorted(wrong, scores[good], "left") + np.searchsorted(wrong, scores[good], "right")
    return float(beaten.mean() / (2 * len(wrong)))


def calibration_error(confidences: Sequence[float], right: Sequence[bool]) -> float | None:
    """The gap between confidence and accuracy in ten equal bins, weighted by their sizes."""
    scores = np.asarray(confidences, dtype=np.float64)
    if not len(scores):
        return None
    bins = np.minimum((scores * BINS).astype(np.int64), BINS - 1)
    gaps = np.bincount(bins, scores - np.asarray(right, dtype=np.float64))
    return float(np.abs(gaps).sum() / len(scores))


def coverage_curve(
    confidences: Sequence[float], right: Sequence[bool], questions: int | None = None
) -> list[Coverage]:
    """Accuracy against coverage. `questions` counts the unanswered ones too."""
    curve = []
    for threshold in THRESHOLDS:
        kept = [good for score, good in zip(confidences, right, strict=True) if score >= threshold]
        accuracy = sum(kept) / len(kept) if kept else None
        curve.append(Coverage(threshold, len(kept) / (questions or len(right) or 1), accuracy))
    return curve
