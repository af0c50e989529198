"""The file of small models beside the network's weights, which tables and graphs each fit a part of."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Protocol

from answerpath.evaluation.calibration import calibration_error
from answerpath.planner.logistic import Features, Weights, chance


def store(models: Mapping[str, Weights], folder: Path) -> None:
    path = folder / "models.json"
    stored = json.loads(path.read_bytes()) if path.exists() else {}
    thresholds = {**stored.get("refuse above", {}), **models["refuse above"]}
    path.write_text(json.dumps({**stored, **models, "refuse above": thresholds}, indent=1) + "\n", "utf-8")


class Judged(Protocol):
    """A held-out question. `features` is None where there is no answer to give."""

    origin: str
    features: Features | None
    right: bool


def report(cases: Sequence[Judged], models: Mapping[str, Weights], part: str) -> None:
    """How `tables` or `graphs` fare under these models, for each origin."""
    right, unanswerable = models[f"{part}.right"], models[f"{part}.unanswerable"]
    for origin in dict.fromkeys(case.origin for case in cases):
        own = [case for case in cases if case.origin == origin]
        given = [
            (chance(case.features, right), case.right)
            for case in own
            if case.features and chance(case.features, unanswerable) <= models["refuse above"][part]
        ]
        sure = [is_right for confidence, is_right in given if confidence >= 0.8]
        print(
            f"{origin} ({len(own)}): best plan right {fmean(case.right for case in own):.3f},",
            f"answered rightly {sum(is_right for _, is_right in given) / len(own):.3f},",
            f"refused {1 - len(given) / len(own):.3f}, right {sum(sure)} of {len(sure)} at 0.8 or more,",
            f"calibration error {calibration_error(*zip(*given, strict=True)) if given else 0:.3f}",
        )
