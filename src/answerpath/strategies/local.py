"""The offline engine: plan, run, and say how sure it is."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from answerpath.core.answer import EVIDENCE_LIMIT, Answer, Rival, Usage
from answerpath.core.errors import InputError, LimitError
from answerpath.core.graph import ByteCache, Graph
from answerpath.core.plan import Edge, Plan
from answerpath.core.plan.kinds import KindError
from answerpath.core.settings import Vocabulary
from answerpath.models.encoder import Encoder
from answerpath.planner import confidence, diagnose
from answerpath.planner.guards import unmet_words
from answerpath.planner.hops import next_hop
from answerpath.planner.lessons import Lessons
from answerpath.planner.plan_names import present_plan, show_plan
from answerpath.planner.planner import Planner, Planning
from answerpath.planner.search import Effort
from answerpath.strategies.query import answer_from

_TO_EXPLAIN = Effort(margin=7.0, calls=200)
_RIVALS, _RIVAL_ANSWERS = 5, 5


class LocalStrategy:
    """For one state of one graph. Thread-safe. `lessons` are what `learn` returned."""

    def __init__(
        self,
        graph: Graph,
        encoder: Encoder,
        *,
        lessons: bytes | None = None,
        vocabulary: Vocabulary | None = None,
        cache: ByteCache | None = None,
    ) -> None:
        self.graph = graph
        self.planner = Planner(graph, encoder, vocabulary, cache)
        self.take(lessons)

    def take(self, lessons: bytes | None) -> None:
        """Only before it is shared between threads."""
        self.lessons = Lessons.from_bytes(lessons) if lessons else None
        self._refuse_above = self.lessons.refuse_above if self.lessons else confidence.REFUSE_ABOVE

    def ask(
        self,
        question: str,
        *,
        entities: Sequence[str] = (),
        evidence: int | None = EVIDENCE_LIMIT,
        explain: bool = False,
        min_confidence: float | None = None,
    ) -> Answer:
        """With a `min_confidence` of zero, the best plan is given however poorly it fits."""
        started = time.perf_counter()
        planning = self.planner.plan(question, self.lessons, entities)
        _check_entities(planning, entities)
        try:
            answer = self._answer(planning, evidence, min_confidence)
        except KindError as error:
            reason = f"The likeliest plan cannot be run: {error}."
            answer = Answer(question=question, status="no_answer", reason=reason)
        except LimitError as error:  # not raised, as a model or a lesson may yet do without this plan
            answer = Answer(question=question, status="error", reason=str(error))
        if explain:
            answer = replace(answer, rivals=self._rivals(planning, entities, answer))
        return replace(answer, usage=Usage(time.perf_counter() - started))

    def _answer(self, planning: Planning, evidence: int | None, min_confidence: float | None) -> Answer:
        refusal = partial(Answer, question=planning.question, status="no_answer")
        if isinstance(planning.refusal, LimitError) or (
            planning.refusal and not (min_confidence == 0 and planning.outcomes)
        ):
            raise planning.refusal
        signs = confidence.signs(planning) if planning.outcomes else {}
        unanswerable = confidence.chance(signs, confidence.shipped("unanswerable")) if signs else 1.0
        if not signs or (unanswerable > self._refuse_above and min_confidence != 0):
            return refusal(reason=diagnose.refusal(self.planner, planning))
        best = planning.outcomes[0]
        if (unmet := unmet_words(self.planner, best, self.lessons)) is not None:
            unanswerable = max(unanswerable, self._refuse_above)
            if min_confidence != 0:
                return refusal(reason=diagnose.unmet(unmet))
        if ambiguity := diagnose.namesakes(self.graph, planning):
            name, candidates = ambiguity
            reason = (
                f'"{name}" could be any of {len(candidates)} entities. Say more about it, or pick one '
                "by its id with --entity."
            )
            return refusal(status="ambiguous", candidates=candidates, reason=reason)
        if missing := diagnose.missing_fact(self.planner, best):
            plan, sentence = present_plan(best.plan, self.graph)
            return refusal(reason=missing, plan=plan, understood=sentence)
        sure = confidence.chance(
            signs, (self.lessons and self.lessons.calibration) or confidence.shipped("right")
        )
        sure = round(min(sure, 1 - unanswerable) if unanswerable >= self._refuse_above else sure, 4)
        if min_confidence and sure < min_confidence:
            reason = f"The best plan has confidence {sure:.2f}, below the threshold of {min_confidence:g}."
            plan, sentence = present_plan(best.plan, self.graph)
            return refusal(reason=reason, confidence=sure, plan=plan, understood=sentence)
        return answer_from(
            planning.question, best.plan, self.graph, evidence, confidence=sure, strategy="local"
        )

    def _rivals(self, planning: Planning, entities: Sequence[str], answer: Answer) -> list[Rival]:
        """From a wider search than the answer needed."""
        wider = self.planner.plan(planning.question, self.lessons, entities, _TO_EXPLAIN).outcomes
        winner = planning.outcomes[0] if answer.status == "answered" else None
        return [
            Rival(
                show_plan(outcome.plan, self.graph),
                round(outcome.probability, 4),
                list(outcome.result.names[:_RIVAL_ANSWERS]),
                diagnose.why_it_lost(self.planner, winner, outcome) if winner else answer.reason or "",
            )
            for outcome in wider
            if not winner or all(draft.plan != winner.plan for draft in outcome.drafts)
        ][:_RIVALS]

    def rank_edges(self, question: str, plan: Plan, edges: Sequence[Edge]) -> list[float]:
        """For a walk that has got as far as `plan`: the chance that each edge comes next, and last that it
        should stop.
        """
        chances = np.array(next_hop(self.planner, question, plan, edges, self.lessons)) + 1e-9
        return [float(chance) for chance in chances / chances.sum()]


def _check_entities(planning: Planning, entities: Sequence[str]) -> None:
    known = {match.term.key for mention in planning.mentions for match in mention.matches}
    if stray := [entity for entity in entities if entity not in known]:
        raise InputError(
            f"no name in the question can mean the entity {stray[0]!r}; give the id of one of an "
            "ambiguous answer's candidates"
        )
