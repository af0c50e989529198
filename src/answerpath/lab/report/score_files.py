"""Two files of scores, compared question by question."""

import json
import math
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

from answerpath.core.errors import InputError
from answerpath.evaluation.paired import equivalence_bound, paired_difference
from answerpath.lab.report.guards import FEW
from answerpath.sources.decoding import read_text


def compare_files(first: Path, second: Path, seed: int = 0) -> dict[str, Any]:
    """Over the ids that both files hold. `delta` is the second's mean F1 minus the first's."""
    (before, failed_before), (after, failed_after) = _scores(first), _scores(second)
    common = sorted(before.keys() & after.keys())
    if not common:
        raise InputError(f"{first} and {second} have no id in common, so nothing can be paired")
    means = [[fmean(scores[key]) for key in common] for scores in (before, after)]
    differences = [b - a for a, b in zip(*means, strict=True)]
    warnings = []
    for path, scores, failed in ((first, before, failed_before), (second, after, failed_after)):
        if len(scores) > len(common):
            warnings.append(f"{len(scores) - len(common):,} ids are only in {path}, and are left out")
        if repeated := sum(len(scores[key]) > 1 for key in common):
            warnings.append(f"{repeated:,} ids have several lines in {path}; each counts once, by its mean")
        if errors := len(failed.intersection(common)):
            warnings.append(f"{errors:,} of the questions in {path} are errors, and stay in the count")
    if len(common) < FEW:
        warnings.append(f"with only {len(common)} questions the interval is too narrow; go by p")
    return {
        **asdict(paired_difference(differences, seed)),
        "bound": equivalence_bound(differences, seed),
        "first": fmean(means[0]),
        "second": fmean(means[1]),
        "only_first": len(before) - len(common),
        "only_second": len(after) - len(common),
        "warnings": warnings,
    }


def _scores(path: Path) -> tuple[dict[str, list[float]], set[str]]:
    """Each id's scores, and the ids that failed. The ids 7 and "7" are one."""
    scores: dict[str, list[float]] = {}
    failed, arms = set(), set()
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            key = record.get("id", record.get("question_id"))
            error = record.get("error") or record.get("status") == "error"
            f1 = 0.0 if error and record.get("f1") is None else record.get("f1")
            if key is None or not isinstance(f1, int | float) or not math.isfinite(f1):
                raise ValueError
        except (ValueError, AttributeError, RecursionError, OverflowError):
            problem = 'expected an object with an id and a number, such as {"id": "q1", "f1": 0.5}'
            raise InputError(problem, path=str(path), line=number) from None
        scores.setdefault(str(key), []).append(float(f1))
        failed.update([str(key)] if error else [])
        arms.add(str(record.get("arm")))
    if len(arms) > 1:
        raise InputError("holds several arms; keep one arm's lines, or use `lab report`", path=str(path))
    if not scores:
        raise InputError("holds no scores", path=str(path))
    return scores, failed
