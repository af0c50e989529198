"""The offline engine's answer from a chain of moves: give it, with its confidence, or say why not."""

from dataclasses import replace
from functools import partial

from answerpath.core.answer import Answer, Rival
from answerpath.core.errors import LimitError
from answerpath.planner.graphs import confidence, diagnose
from answerpath.planner.graphs.doubts import doubts
from answerpath.planner.graphs.planner import GraphPlanner, Planning
from answerpath.planner.graphs.search.lessons import model
from answerpath.planner.logistic import chance
from answerpath.planner.plan_names import present_plan, show_plan
from answerpath.strategies.query import answer_from, at_least

_RIVALS, _RIVAL_ANSWERS = 5, 5
_HOPELESS = 0.15  # a plan with less chance than this is not given
_DOUBTFUL = 0.5  # the most confidence in a chain that assumes something, or leaves it out


def answer_of(
    planner: GraphPlanner, planning: Planning, evidence: int | None, min_confidence: float | None
) -> Answer:
    """With a `min_confidence` of zero, the best plan is given however poorly it fits.

    If the likeliest plan went past a limit, no other is given in its place: that raises `LimitError`.
    """
    question, graph, lessons = planning.question, planner.graph, planning.lessons
    refusal = partial(Answer, question=question, status="no_answer")
    if isinstance(planning.refusal, LimitError):
        raise planning.refusal
    if planning.refusal and not (min_confidence == 0 and planning.outcomes):
        return refusal(reason=f"The likeliest plan cannot be run: {planning.refusal}.")
    if not planning.outcomes:
        return refusal(reason=diagnose.refusal(planner, planning))
    best, features = planning.outcomes[0], confidence.features(planning)
    unanswerable = chance(features, model("graphs.unanswerable", lessons))
    right = chance(features, model("graphs.right", lessons))
    hopeless = right < _HOPELESS or diagnose.uses_no_word(best)
    refused = hopeless or unanswerable > model("refuse above", lessons)["graphs"]
    if refused and min_confidence != 0:
        return refusal(reason=diagnose.refusal(planner, planning))
    if ambiguity := diagnose.namesakes(graph, planning):
        name, candidates = ambiguity
        reason = (
            f'"{name}" could be any of {len(candidates)} entities. Say more about it, or pick one '
            "by its id with --entity."
        )
        return refusal(status="ambiguous", candidates=candidates, reason=reason)
    if missing := diagnose.missing_fact(planner, best):
        plan, sentence = present_plan(best.plan, graph)
        return refusal(reason=missing, plan=plan, understood=sentence)
    sure = min(
        right,
        1 - unanswerable if refused else 1,
        _DOUBTFUL if any(doubts(graph, best)) else 1,
    )
    answer = answer_from(question, best.plan, graph, evidence, confidence=round(sure, 4), strategy="local")
    return at_least(answer, min_confidence)


def with_rivals(answer: Answer, planner: GraphPlanner, planning: Planning, wider: Planning) -> Answer:
    winner = planning.outcomes[0] if answer.status == "answered" else None
    rivals = [
        Rival(
            show_plan(outcome.plan, planner.graph),
            round(outcome.probability, 4),
            list(outcome.result.names[:_RIVAL_ANSWERS]),
            diagnose.why_it_lost(planner, winner, outcome) if winner else answer.reason or "",
        )
        for outcome in wider.outcomes
        if not winner or all(draft.plan != winner.plan for draft in outcome.drafts)
    ]
    return replace(answer, rivals=rivals[:_RIVALS])
