"""Fit ranking, confidence and refusal for chains of moves: `python -m training.graphs.calibrate`.

It uses graphs that no network was trained on: the invented ones, whole and with a needed relation or entity
taken out, and MetaQA's `train` questions.
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from answerpath import Workspace
from answerpath.language.matching import Gold
from answerpath.models.encoder import Encoder
from answerpath.planner.graphs.confidence import features
from answerpath.planner.graphs.diagnose import missing_fact
from answerpath.planner.graphs.planner import GraphPlanner, Planning, agreement
from answerpath.planner.graphs.ranking import FIXED, UNFITTED
from answerpath.planner.logistic import Features, Weights, chance, fit, fit_ranking
from answerpath.planner.network.decoding import WEIGHTS, Network
from answerpath.store import Store
from benchmarks import graph_sets
from benchmarks.graph_gaps import gaps
from training.graphs import held_out
from training.network.small_models import report, store

REFUSE_ABOVE = 0.6
_STRENGTH, _RANK_STRENGTH = 3.0, 3.0  # of the pull on each weight towards its prior
# The network is weakest on long chains within one kind of thing, of which these graphs have few. So this
# share of the ranking is fitted without it.
_HEDGE = 0.4
_RARE_SIGNS = {"no footing": 2.0, "several for one": 2.0}  # priors against, which few of these questions show
_METAQA = 300  # questions
_REMOVED_SHARE = 3  # one in so many of the questions whose relation was removed counts for confidence


class Asked(NamedTuple):
    """`gold` is None for a question that the graph cannot answer."""

    origin: str
    planner: GraphPlanner
    planning: Planning
    gold: Gold | None


class Case(NamedTuple):
    """`features` is None where there is no answer to give, whatever the confidence."""

    origin: str
    features: Features | None
    answerable: bool
    right: bool


def planned(origin: str, opened: Workspace, questions: Sequence[dict], network: Network) -> Iterator[Asked]:
    planner = GraphPlanner(Store(opened.folder).snapshot().graph(), Encoder.load(), network=network)
    for one in questions:
        gold = None if one["answers"] is None else Gold(one["answers"])
        yield Asked(
            origin if gold is not None else f"{origin}, unanswerable",
            planner,
            planner.plan(one["question"]),
            gold,
        )


def _with_gaps(origin: str, opened: Workspace, questions: list[dict], network: Network) -> Iterator[Asked]:
    yield from planned(origin, opened, questions, network)
    for what, copy, needing in gaps(opened, [one for one in questions if one["answers"]][::2]):
        yield from planned(f"{what} removed", copy, [one | {"answers": None} for one in needing], network)


def all_asked(network: Network) -> Iterator[Asked]:
    for name in held_out.names():
        with held_out.workspace(name) as opened:
            yield from _with_gaps("invented", opened, list(held_out.questions(name, opened)), network)
    for name in graph_sets.CHOOSING:
        with graph_sets.workspace(name) as opened:
            yield from _with_gaps("fields", opened, graph_sets.questions(name), network)
    with graph_sets.workspace("metaqa") as opened:
        yield from planned("metaqa", opened, graph_sets.questions("metaqa", "train")[:_METAQA], network)


def case_of(asked: Asked) -> Case:
    origin, planner, planning, gold = asked
    if not planning.outcomes or missing_fact(planner, best := planning.outcomes[0]):
        return Case(origin, None, gold is not None, False)
    return Case(
        origin, features(planning), gold is not None, gold is not None and agreement(gold, best.result).exact
    )


def ranking_weights(questions: Sequence[Asked]) -> Weights:
    judged = [
        [(candidate.features, agreement(gold, result).exact) for candidate, result in planning.results]
        for _, _, planning, gold in questions
        if gold is not None
    ]
    searched = [
        [({name: x * ("network" not in name) for name, x in own.items()}, right) for own, right in some]
        for some in judged
    ]
    both = fit_ranking(judged, {**UNFITTED, **FIXED}, _RANK_STRENGTH, FIXED)
    alone = fit_ranking(searched, {**UNFITTED, **FIXED, "network": 0}, _RANK_STRENGTH, FIXED)
    return {name: round((1 - _HEDGE) * both[name] + _HEDGE * alone[name], 4) for name in both}


def fitted(cases: Sequence[Case]) -> dict[str, Weights]:
    known = [case for case in cases if case.features]
    unanswerable = fit([(case.features, not case.answerable) for case in known], _RARE_SIGNS, _STRENGTH)
    kept = [
        (case.features, case.right)
        for at, case in enumerate(known)
        if chance(case.features, unanswerable) <= REFUSE_ABOVE
        and ("removed" not in case.origin or at % _REMOVED_SHARE == 0)
    ]
    doubts = {name: -weight for name, weight in _RARE_SIGNS.items()}
    return {"graphs.right": fit(kept, doubts, _STRENGTH), "graphs.unanswerable": unanswerable}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weights", type=Path, default=WEIGHTS)
    folder = parser.parse_args().weights
    questions = list(all_asked(Network(Encoder.load(), folder)))
    rank = ranking_weights(questions)
    for one in questions:
        one.planning.rank(rank)
    cases = list(map(case_of, questions))
    models = {"graphs.rank": rank, "refuse above": {"graphs": REFUSE_ABOVE}} | fitted(cases)
    store(models, folder)
    report(cases, models, "graphs")


if __name__ == "__main__":
    main()
