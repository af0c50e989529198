"""Adapting the planner to a graph from questions and their answers alone."""

from __future__ import annotations

import random
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from answerpath.core.examples import Example, LearnReport
from answerpath.core.graph import ByteCache, Graph
from answerpath.core.progress import Progress
from answerpath.core.settings import Vocabulary
from answerpath.language.matching import Gold
from answerpath.models.encoder import Encoder
from answerpath.planner import confidence, fitting
from answerpath.planner.explaining import Case, explain
from answerpath.planner.lessons import Lessons
from answerpath.planner.planner import Planner, agreement
from answerpath.planner.search import Effort
from answerpath.planner.thresholds import find_terms

_FIRST_LOOK, _SECOND_LOOK = Effort(calls=90), Effort(calls=220)
_FEWEST_TO_HOLD_OUT, _FEWEST_FOR_THRESHOLD = 10, 100
_FOLDS, _ENOUGH_HELD_OUT = 5, 400
_PRIOR_STRENGTH = 2.0  # how firmly confidence is held to the shipped weights
_PASSES = 3  # over the examples, for the progress shown

Scorer = Callable[[bytes | None, Sequence[Example], Sequence[Example]], list[float]]
"""From lessons, the examples that they were fitted on, and some others, to the F1 on each of those others."""


def learn(
    graph: Graph,
    encoder: Encoder,
    examples: Sequence[Example],
    *,
    vocabulary: Vocabulary | None = None,
    cache: ByteCache | None = None,
    progress: Progress = lambda done, total: None,
    scorer: Scorer | None = None,
) -> tuple[bytes, LearnReport]:
    """Lessons for `LocalStrategy`, and how well they did on examples that were held out.

    `scorer` judges that, where this planner is not the only one that answers.
    """
    started = time.perf_counter()
    planner = Planner(graph, encoder, vocabulary, cache)
    cases = [Case(example, Gold(example.answers)) for example in examples]
    random.Random(0).shuffle(cases)

    def done(passes: int, count: float) -> None:
        progress(int((passes * len(cases) + count) / _PASSES), len(cases))

    # What the first examples teach makes the rest quicker to explain, and the second look finds what it
    # missed.
    lessons, refit_at = None, 50
    for count, case in enumerate(cases, 1):
        explain(planner, case, lessons, _FIRST_LOOK)
        if count in (refit_at, len(cases)):
            lessons, refit_at = fitting.fit(cases[:count]), count * 4
        done(0, count)
    terms = find_terms(planner, cases)
    lessons = replace(lessons or Lessons(), terms=terms)
    for count, case in enumerate(cases, 1):
        explain(planner, case, lessons, _SECOND_LOOK)
        done(1, count)

    trial = _hold_out(planner, cases, terms, lambda share: done(2, share * len(cases)), scorer)
    lessons = replace(fitting.fit(cases), terms=terms)
    if trial.signs:
        lessons = replace(
            lessons, calibration=confidence.fit(trial.signs, confidence.shipped("right"), _PRIOR_STRENGTH)
        )
    if len(trial.signs) >= _FEWEST_FOR_THRESHOLD:
        lessons = replace(
            lessons, refuse_above=confidence.refusal_threshold([signs for signs, _ in trial.signs])
        )
    done(_PASSES, 0)
    unexplained = {case.example for case in cases if not case.drafts}
    return lessons.to_bytes(), LearnReport(
        examples=len(cases),
        held_out=len(trial.after),
        before=fmean(trial.before) if trial.before else None,
        after=fmean(trial.after) if trial.after else None,
        unexplained=[example.question for example in examples if example in unexplained],
        terms=[f"{phrase} = {plan}" for phrase, plan in terms.items()],
        seconds=time.perf_counter() - started,
    )


class _Trial:
    """F1 on held-out examples without lessons and with them, and the signs of each answer with whether it was
    right.
    """

    def __init__(self) -> None:
        self.before: list[float] = []
        self.after: list[float] = []
        self.signs: list[tuple[confidence.Signs, bool]] = []

    def add(self, planner: Planner, case: Case, lessons: Lessons) -> None:
        for scores, used in ((self.before, None), (self.after, lessons)):
            planning = planner.plan(case.example.question, used)
            matched = agreement(case.gold, planning.outcomes[0].result) if planning.outcomes else None
            scores.append(matched.f1 if matched else 0.0)
            if used and matched:
                self.signs.append((confidence.signs(planning), matched.exact))


def _hold_out(
    planner: Planner,
    cases: Sequence[Case],
    terms: Mapping[str, str],
    progress: Callable[[float], None],
    scorer: Scorer | None,
) -> _Trial:
    """Cross-validate, until enough examples have been held out."""
    trial = _Trial()
    wanted = min(len(cases), _ENOUGH_HELD_OUT) if len(cases) >= _FEWEST_TO_HOLD_OUT else 0
    for fold in range(_FOLDS):
        if len(trial.after) < wanted:
            seen = [case for at, case in enumerate(cases) if at % _FOLDS != fold]
            lessons, unseen = replace(fitting.fit(seen), terms=terms), cases[fold::_FOLDS][:wanted]
            for case in unseen:
                trial.add(planner, case, lessons)
                progress(min(len(trial.after) / wanted, 1))
            if scorer:
                taught, asked = ([case.example for case in some] for some in (seen, unseen))
                trial.before[-len(asked) :] = scorer(None, (), asked)
                trial.after[-len(asked) :] = scorer(lessons.to_bytes(), taught, asked)
    return trial
