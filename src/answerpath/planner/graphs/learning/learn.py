"""Adapting the planner to a graph from questions and their answers alone."""

from __future__ import annotations

import random
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from answerpath.core.examples import Example, LearnReport
from answerpath.core.progress import Progress
from answerpath.language.matching import Gold
from answerpath.planner.graphs import confidence
from answerpath.planner.graphs.learning import fitting
from answerpath.planner.graphs.learning.explaining import Case, explain
from answerpath.planner.graphs.learning.thresholds import find_terms
from answerpath.planner.graphs.planner import GraphPlanner, Planning, agreement
from answerpath.planner.graphs.ranking import FIXED
from answerpath.planner.graphs.search.lessons import Lessons
from answerpath.planner.graphs.search.search import Effort
from answerpath.planner.logistic import Features, Weights, chance, fit, fit_ranking
from answerpath.planner.network.decoding import shipped

_FIRST_LOOK, _SECOND_LOOK = Effort(calls=90), Effort(calls=220)
_FEWEST_TO_HOLD_OUT, FEWEST_TO_GENERALISE, _FEWEST_FOR_THRESHOLD = 10, 20, 80
_MOST_REFUSED = 0.03  # of held-out examples, which are all answerable
_SURE = 0.8
_FOLDS, _ENOUGH_HELD_OUT = 5, 400
_PRIOR_STRENGTH, _RANK_STRENGTH = (
    2.0,
    10.0,
)  # how firmly confidence and ranking are held to the shipped weights
_PASSES = 3  # over the examples, for the progress shown

Scorer = Callable[[bytes | None, Sequence[Example], Sequence[Example]], list[float]]
"""From lessons, the examples that they were fitted on, and some others, to the F1 on each of those others."""


def lessons_from(
    planner: GraphPlanner,
    examples: Sequence[Example],
    progress: Progress = lambda done, total: None,
    scorer: Scorer | None = None,
) -> tuple[Lessons, LearnReport]:
    """Lessons, and how well they did on examples that were held out.

    `scorer` judges that, where chains are not all that answers.
    """
    started = time.perf_counter()
    cases = [Case(example, Gold(example.answers)) for example in examples]
    random.Random(0).shuffle(cases)

    def done(passes: int, count: float) -> None:
        progress(int((passes * len(cases) + count) / _PASSES), len(cases))

    # What the first examples teach makes the rest quicker to explain, and the second look finds what it
    # missed.
    lessons, refit_at = None, 50
    for count, case in enumerate(cases, 1):
        explain(planner, case, lessons, _FIRST_LOOK)
        case.was_known = len(cases) < 2 * FEWEST_TO_GENERALISE and _is_known(planner, case)
        if count in (refit_at, len(cases)):
            lessons, refit_at = fitting.fit(cases[:count]), count * 4
        done(0, count)
    terms = find_terms(planner, cases)
    lessons = replace(lessons or Lessons(), terms=terms)
    for count, case in enumerate(cases, 1):
        explain(planner, case, lessons, _SECOND_LOOK)
        done(1, count)

    trial = _hold_out(planner, cases, terms, lambda share: done(2, share * len(cases)), scorer)
    lessons = replace(_fitted(cases, terms), models=trial.models())
    done(_PASSES, 0)
    unexplained = {case.example for case in cases if not case.drafts}
    return lessons, LearnReport(
        examples=len(cases),
        held_out=len(trial.after),
        before=fmean(trial.before) if trial.before else None,
        after=fmean(trial.after) if trial.after else None,
        unexplained=[example.question for example in examples if example in unexplained],
        terms=[f"{phrase} = {plan}" for phrase, plan in terms.items()],
        seconds=time.perf_counter() - started,
    )


def _is_known(planner: GraphPlanner, case: Case) -> bool:
    planning = planner.plan(case.example.question)
    if not (planning.outcomes and case.drafts and planning.outcomes[0].plan in [d.plan for d in case.drafts]):
        return False
    return chance(confidence.features(planning), shipped("graphs.right")) >= _SURE


def _fitted(cases: Sequence[Case], terms: Mapping[str, str]) -> Lessons:
    """A few examples say too little about other wordings, so they bear only on questions that hold their own.

    Of those few, one that was already answered rightly and surely has nothing to teach.
    """
    if len(cases) >= FEWEST_TO_GENERALISE:
        return replace(fitting.fit(cases), terms=terms)
    new = [case for case in cases if case.drafts and not case.was_known]
    return replace(fitting.fit(new), terms=terms, wordings=[case.drafts[0].reading.stems for case in new])


class _Trial:
    """F1 on held-out examples without lessons and with them, and what was found with them."""

    def __init__(self) -> None:
        self.before: list[float] = []
        self.after: list[float] = []
        self._found: list[tuple[Planning, Gold]] = []

    def add(self, planner: GraphPlanner, case: Case, lessons: Lessons) -> None:
        for scores, used in ((self.before, None), (self.after, lessons)):
            planning = planner.plan(case.example.question, used)
            scores.append(agreement(case.gold, planning.outcomes[0].result).f1 if planning.outcomes else 0.0)
        if planning.outcomes and planning.lessons:
            self._found.append((planning, case.gold))

    def models(self) -> dict[str, Weights]:
        """Ranking and confidence refitted, and a threshold that refuses few of these answerable questions."""
        if not self._found:
            return {}
        judged = [
            [(candidate.features, agreement(gold, result).exact) for candidate, result in planning.results]
            for planning, gold in self._found
        ]
        rank = fit_ranking(judged, shipped("graphs.rank"), _RANK_STRENGTH, FIXED)
        answers = []
        for planning, gold in self._found:
            planning.rank(rank)
            answers.append(
                (confidence.features(planning), agreement(gold, planning.outcomes[0].result).exact)
            )
        models = {"graphs.rank": rank, "graphs.right": fit(answers, shipped("graphs.right"), _PRIOR_STRENGTH)}
        if len(answers) >= _FEWEST_FOR_THRESHOLD:
            models["refuse above"] = refusal_threshold([features for features, _ in answers])
        return dict(models)


def refusal_threshold(answerable: Sequence[Features]) -> dict[str, float]:
    """The usual threshold, or a higher one where that would refuse too many of these questions."""
    chances = [chance(features, shipped("graphs.unanswerable")) for features in answerable]
    highest = float(np.quantile(chances, 1 - _MOST_REFUSED, method="lower"))
    return {"graphs": max(shipped("refuse above")["graphs"], highest)}


def _hold_out(
    planner: GraphPlanner,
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
            lessons, unseen = _fitted(seen, terms), cases[fold::_FOLDS][:wanted]
            for case in unseen:
                trial.add(planner, case, lessons)
                progress(min(len(trial.after) / wanted, 1))
            if scorer:
                taught, asked = ([case.example for case in some] for some in (seen, unseen))
                trial.before[-len(asked) :] = scorer(None, (), asked)
                trial.after[-len(asked) :] = scorer(lessons.to_bytes(), taught, asked)
    return trial
