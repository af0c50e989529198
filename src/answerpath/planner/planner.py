"""The local planner: from a question to its likeliest plans and what each gives."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from answerpath.core.graph import ByteCache, Graph, Result
from answerpath.core.plan import Plan
from answerpath.core.settings import Vocabulary
from answerpath.core.terms import Kind
from answerpath.language.matching import Agreement, Gold
from answerpath.models.encoder import Encoder
from answerpath.planner.candidates import Refusal, try_plans
from answerpath.planner.definitions import Definitions
from answerpath.planner.drafts import Draft
from answerpath.planner.lessons import Lessons
from answerpath.planner.lexicon import Lexicon, Vectors
from answerpath.planner.link import Linker, Mention
from answerpath.planner.network import Network
from answerpath.planner.options import Options
from answerpath.planner.readings import Reading, readings
from answerpath.planner.scoring import Judge
from answerpath.planner.search import DeadEnd, Effort, Search

_USUAL = Effort()
_COMPARED_ANSWERS = 200  # sets of one size that agree on this many are taken to be the same


@dataclass(eq=False)
class Outcome:
    """A result, the drafts that give it (the likeliest first), and their total probability."""

    result: Result
    drafts: list[Draft]
    probability: float = 0.0

    @property
    def plan(self) -> Plan:
        assert self.drafts[0].plan is not None
        return self.drafts[0].plan


@dataclass(eq=False)
class Planning:
    """All that was found for one question, the likeliest first."""

    question: str
    mentions: list[Mention]
    readings: list[Reading]
    outcomes: list[Outcome] = field(default_factory=list)
    dead_ends: list[DeadEnd] = field(default_factory=list)
    refusal: Refusal | None = None  # why a plan likelier than any outcome could not be run


def agreement(gold: Gold, result: Result) -> Agreement:
    return gold.match(
        list(result.names), [term.key if term.kind == Kind.ENTITY else None for term in result.terms]
    )


class Planner:
    """For one state of one graph. Thread-safe."""

    def __init__(
        self,
        graph: Graph,
        encoder: Encoder,
        vocabulary: Vocabulary | None = None,
        cache: ByteCache | None = None,
    ) -> None:
        self.graph = graph
        self._vocabulary = vocabulary or Vocabulary()
        self._vectors = Vectors(encoder, cache)
        self.linker = Linker(graph, encoder, vocabulary)

    @cached_property
    def options(self) -> Options:
        return Options(self.graph, Lexicon(self._vectors, Network.load().sense, doers=True), self._vocabulary)

    @cached_property
    def _definitions(self) -> Definitions:
        return Definitions(self.options, self.linker.knowledge)

    def read(self, question: str, lessons: Lessons | None = None) -> Planning:
        mentions = self.linker.mentions(question)
        terms = {**(lessons.terms if lessons else {}), **self._vocabulary.terms}
        return Planning(
            question, mentions, readings(question, mentions, self._definitions.of(question, terms))
        )

    def plan(
        self,
        question: str,
        lessons: Lessons | None = None,
        entities: Sequence[str] = (),
        effort: Effort = _USUAL,
    ) -> Planning:
        planning = self.read(question, lessons)
        search = Search(self.options, Network.load(), Judge(lessons), entities)
        drafts = []
        for draft in search.drafts(planning.readings, effort):
            drafts.append(draft)
            search.raise_floor(max(draft.score, draft.score - draft.flaws - effort.flaws) - effort.margin)
        by_plan: dict[Plan, list[Draft]] = {}
        drafts.sort(key=lambda draft: -draft.score)
        for draft in drafts:
            if draft.plan and draft.score > drafts[0].score - 2 * effort.margin - 1:
                by_plan.setdefault(draft.plan, []).append(draft)
        plans = list(by_plan)[: effort.plans]
        outcomes: dict[object, Outcome] = {}
        for plan, result in zip(plans, try_plans(self.graph, plans), strict=True):
            probability = sum(math.exp(draft.score) for draft in by_plan[plan])
            if not isinstance(result, Result):
                search.refused.append((probability, result))
                continue
            key = len(result.terms), frozenset(result.terms[:_COMPARED_ANSWERS]), len(result.columns)
            outcome = outcomes.setdefault(key, Outcome(result, []))
            outcome.drafts += by_plan[plan]
            outcome.probability += probability
        planning.outcomes = sorted(outcomes.values(), key=lambda outcome: -outcome.probability)
        planning.dead_ends = sorted(search.dead_ends, key=lambda end: -end.score)
        best = planning.outcomes[0].probability if planning.outcomes else 0.0
        likelier = [refused for refused in search.refused if refused[0] > best]
        planning.refusal = max(likelier, key=lambda refused: refused[0])[1] if likelier else None
        return planning
