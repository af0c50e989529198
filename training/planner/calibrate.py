"""Weigh drafts' flaws and fit confidence, on the graphs kept for choosing.

Run it as `python -m training.planner.calibrate`.
"""

import json
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from answerpath import Workspace
from answerpath.language.matching import Gold
from answerpath.models.encoder import Encoder
from answerpath.planner import confidence
from answerpath.planner.diagnose import missing_fact
from answerpath.planner.planner import Planner, agreement
from answerpath.planner.search import Effort
from answerpath.store import Store
from benchmarks.graph_gaps import gaps
from benchmarks.graph_sets import CHOOSING, questions, workspace

# There are few questions, so each weight is drawn towards what the sign's meaning suggests.
STRENGTH, FLAW_STRENGTH, FLAW_PRIOR = 4.0, 0.5, 2.0
GOOD_SIGNS = {"probability": 0.5, "log probability": 0.5, "lead": 0.5}
BAD_SIGNS = (
    "dead ends",
    "words left",
    "capitals left",
    "inexact name",
    "reading behind",
    "weak name",
    "turns back",
    "silent hops",
)
WIDE = Effort(margin=7.0, calls=80, plans=60)


def judged(opened: Workspace, asked: Sequence[dict]) -> Iterator[tuple[confidence.Signs, bool]]:
    """The signs of each question that gets as far as an answer, and whether that is right."""
    planner = Planner(Store(opened.folder).snapshot().graph(), Encoder.load())
    for question in asked:
        planning = planner.plan(question["question"])
        if planning.outcomes and not missing_fact(planner, planning.outcomes[0]):
            yield (
                confidence.signs(planning),
                agreement(Gold(question["answers"]), planning.outcomes[0].result).exact,
            )


def flaw_weights() -> dict[str, float]:
    """The weights, none negative, under which the drafts that give the right answers are likeliest."""
    cases, names = [], []
    for name in CHOOSING:
        with workspace(name) as opened:
            planner = Planner(Store(opened.folder).snapshot().graph(), Encoder.load())
            for question in questions(name):
                outcomes = planner.plan(question["question"], effort=WIDE).outcomes
                drafts = [
                    (d, agreement(Gold(question["answers"]), o.result).exact)
                    for o in outcomes
                    for d in o.drafts
                ]
                if any(right for _, right in drafts):
                    names = list(drafts[0][0].wording)
                    flaws = np.array([list(draft.wording.values()) for draft, _ in drafts], float)
                    cases.append(
                        (
                            np.array([d.score for d, _ in drafts]),
                            flaws,
                            np.array([right for _, right in drafts]),
                        )
                    )

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        away = weights - FLAW_PRIOR
        total, gradient = FLAW_STRENGTH * away @ away / 2, FLAW_STRENGTH * away
        for scores, flaws, right in cases:
            every = softmax(scores - flaws @ weights)
            total -= np.log(every[right].sum())
            gradient = gradient + (every * right / every[right].sum() - every) @ flaws
        return total, gradient

    found = minimize(loss, np.zeros(len(names)), jac=True, bounds=[(0, None)] * len(names)).x
    return {name: round(float(weight), 3) for name, weight in zip(names, found, strict=True)}


def store(models: dict[str, confidence.Calibration]) -> None:
    confidence.CALIBRATION_FILE.write_text(json.dumps(models, indent=1) + "\n")
    confidence.shipped.cache_clear()


def main() -> None:
    models: dict[str, confidence.Calibration] = {"flaws": {}, "right": {}, "unanswerable": {}}
    store(models)
    models["flaws"] = flaw_weights()
    store(models)
    answerable, unanswerable = [], []
    for name in CHOOSING:
        with workspace(name) as opened:
            answerable += judged(opened, questions(name))
            for _, copy, needing in gaps(opened, questions(name)):
                unanswerable += [(signs, True) for signs, _ in judged(copy, needing)]
    models |= {
        "right": confidence.fit(answerable, GOOD_SIGNS | dict.fromkeys(BAD_SIGNS, -0.5), STRENGTH),
        "unanswerable": confidence.fit(
            [*unanswerable, *((signs, False) for signs, _ in answerable)],
            dict.fromkeys(BAD_SIGNS, 0.7),
            STRENGTH,
        ),
    }
    store(models)
    for threshold in (0.65, 0.7, 0.75, 0.8):
        wrongly, rightly = (
            sum(confidence.chance(signs, models["unanswerable"]) > threshold for signs, _ in cases)
            / len(cases)
            for cases in (answerable, unanswerable)
        )
        print(
            f"Refusing above {threshold}: {rightly:.3f} of the unanswerable, {wrongly:.3f} of the answerable"
        )


if __name__ == "__main__":
    main()
