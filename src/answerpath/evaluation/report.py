"""Scored answers summed up. Every question stays in the count, whatever became of it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, get_args

import numpy as np
from more_itertools import map_reduce

from answerpath.core.answer import Status
from answerpath.core.errors import InputError
from answerpath.evaluation.calibration import Coverage, auroc, calibration_error, coverage_curve
from answerpath.evaluation.questions import Question
from answerpath.evaluation.scoring import Scored
from answerpath.evaluation.statistics import Estimate, bootstrap_interval

_USUAL_GROUPS = ("hops", "type")
_FIGURES = ("median_seconds", "p95_seconds", "model_calls", "cost_usd", "auroc", "calibration_error")


@dataclass(frozen=True, slots=True)
class Group:
    """Mean scores over some questions."""

    questions: int
    errors: int
    scores: Mapping[str, Estimate]


@dataclass(frozen=True, slots=True, kw_only=True)
class Evaluation:
    """How a workspace did on a question set.

    `groups` is by field, then by that field's value. Confidence is judged on the answered questions, against
    whether each was exactly right. A cost that is unknown for any question is None.
    """

    questions: int
    errors: int
    statuses: Mapping[str, int]
    scores: Mapping[str, Estimate]
    groups: Mapping[str, Mapping[str, Group]]
    median_seconds: float
    p95_seconds: float
    model_calls: int
    cost_usd: float | None
    auroc: float | None
    calibration_error: float | None
    coverage: Sequence[Coverage]
    results: Sequence[Scored]

    def to_dict(self) -> dict[str, Any]:
        """All but the results, as JSON data. Each score's mean stands by name, its bounds in `intervals`."""
        return {
            **_group_data(Group(self.questions, self.errors, self.scores)),
            "statuses": dict(self.statuses),
            "groups": {
                by: {value: _group_data(group) for value, group in groups.items()}
                for by, groups in self.groups.items()
            },
            **{name: getattr(self, name) for name in _FIGURES},
            "coverage": [asdict(point) for point in self.coverage],
        }


def grouping(questions: Sequence[Question], by: Sequence[str] | None = None) -> list[str]:
    """The fields to break scores down by: those asked for, else hops or type if questions differ in it."""
    if by is None:
        return [name for name in _USUAL_GROUPS if len({_value(q, name) for q in questions}) > 1][:1]
    known = {name for question in questions for name in question.fields}
    for name in by:
        if name.lower() not in known:
            raise InputError(f"no question has a field {name}; they have {', '.join(sorted(known))}")
    return [name.lower() for name in by]


def summarise(results: Sequence[Scored], by: Sequence[str] | None = None) -> Evaluation:
    """Sum up at least one result."""
    whole = _group(results)
    groups = {name: _groups(results, name) for name in grouping([result.question for result in results], by)}
    answered = [result for result in results if result.answer.status == "answered"]
    confidences = [result.answer.confidence for result in answered]
    right = [result.scores["exact"] == 1 for result in answered]
    usages = [result.answer.usage for result in results]
    costs = [usage.cost_usd for usage in usages if usage.cost_usd is not None]
    statuses = Counter(result.answer.status for result in results)
    median, p95 = np.quantile([usage.seconds for usage in usages], [0.5, 0.95])
    return Evaluation(
        questions=whole.questions,
        errors=whole.errors,
        statuses={status: statuses[status] for status in get_args(Status)},
        scores=whole.scores,
        groups=groups,
        median_seconds=float(median),
        p95_seconds=float(p95),
        model_calls=sum(usage.model_calls for usage in usages),
        cost_usd=sum(costs) if len(costs) == len(usages) else None,
        auroc=auroc(confidences, right),
        calibration_error=calibration_error(confidences, right),
        coverage=coverage_curve(confidences, right, len(results)),
        results=results,
    )


def _value(question: Question, name: str) -> str:
    return str(question.fields.get(name, "(none)"))


def _groups(results: Sequence[Scored], name: str) -> dict[str, Group]:
    groups = map_reduce(results, lambda result: _value(result.question, name), None, _group)
    return {
        value: groups[value] for value in sorted(groups, key=lambda v: v.zfill(9) if v.isdecimal() else v)
    }


def _group(results: Sequence[Scored]) -> Group:
    names = dict.fromkeys(name for result in results for name in result.scores)
    scores = {
        name: bootstrap_interval([r.scores[name] for r in results if name in r.scores]) for name in names
    }
    return Group(len(results), sum(result.answer.status == "error" for result in results), scores)


def _group_data(group: Group) -> dict[str, Any]:
    return {
        "questions": group.questions,
        "errors": group.errors,
        **{name: estimate.mean for name, estimate in group.scores.items()},
        "intervals": {name: [estimate.low, estimate.high] for name, estimate in group.scores.items()},
    }
