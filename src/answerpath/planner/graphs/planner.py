"""From a question about a graph to its likeliest plans and what each gives."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import cast

from answerpath.core.graph import ByteCache, Graph, Result
from answerpath.core.plan import Plan
from answerpath.core.settings import Vocabulary
from answerpath.core.terms import Kind
from answerpath.language.matching import Agreement, Gold
from answerpath.models.encoder import Encoder
from answerpath.planner.candidates import Refusal, try_plans
from answerpath.planner.graphs.linking.definitions import Definitions
from answerpath.planner.graphs.linking.link import Linker, Mention
from answerpath.planner.graphs.linking.readings import Reading, readings
from answerpath.planner.graphs.ranking import FIXED, UNFITTED, Candidate, candidates
from answerpath.planner.graphs.search.drafts import Draft
from answerpath.planner.graphs.search.lessons import Lessons, model
from answerpath.planner.graphs.search.lexicon import Lexicon, Vectors
from answerpath.planner.graphs.search.options import Options
from answerpath.planner.graphs.search.proposer import Proposer
from answerpath.planner.graphs.search.scoring import Judge
from answerpath.planner.graphs.search.search import DeadEnd, Effort, Search
from answerpath.planner.logistic import Weights, score, shares
from answerpath.planner.network.decoding import Network

_USUAL = Effort()
_WORTH_RUNNING = 1.0  # nats past the search's margin
_COMPARED_ANSWERS = 200  # sets of one size that agree on this many are taken to be the same


@dataclass(eq=False)
class Outcome:
    """A result, the candidates that give it (the likeliest first), and their total probability."""

    result: Result
    candidates: list[Candidate] = field(default_factory=list)
    probability: float = 0.0

    @property
    def drafts(self) -> list[Draft]:
        return [candidate.draft for candidate in self.candidates]

    @property
    def plan(self) -> Plan:
        return cast(Plan, self.candidates[0].draft.plan)


@dataclass(eq=False)
class Planning:
    """All that was found for one question, the likeliest first. `lessons` are those that bear on it."""

    question: str
    mentions: list[Mention]
    readings: list[Reading]
    lessons: Lessons | None = None
    results: list[tuple[Candidate, Result]] = field(default_factory=list)
    weights: Weights = field(default_factory=dict)  # that ranked them
    outcomes: list[Outcome] = field(default_factory=list)
    dead_ends: list[DeadEnd] = field(default_factory=list)
    refusal: Refusal | None = None  # why a plan likelier than any outcome could not be run

    def rank(self, weights: Weights) -> None:
        """Candidates that give one result pool their chance."""
        outcomes: dict[object, Outcome] = {}
        self.weights = weights
        chances = shares([candidate.features for candidate, _ in self.results], weights)
        for share, (candidate, result) in sorted(
            zip(chances, self.results, strict=True), key=lambda p: -p[0]
        ):
            key: tuple[object, ...] = (
                len(result.terms),
                frozenset(result.terms[:_COMPARED_ANSWERS]),
                len(result.columns),
            )
            key += (frozenset(map(frozenset, result.rows[:_COMPARED_ANSWERS])),)
            outcome = outcomes.setdefault(key, Outcome(result))
            outcome.candidates.append(candidate)
            outcome.probability += share
        self.outcomes = sorted(outcomes.values(), key=lambda outcome: -outcome.probability)


def agreement(gold: Gold, result: Result) -> Agreement:
    return gold.match(
        list(result.names), [term.key if term.kind == Kind.ENTITY else None for term in result.terms]
    )


class GraphPlanner:
    """For one state of one graph. Thread-safe. A `network` is given only to fit its small models."""

    def __init__(
        self,
        graph: Graph,
        encoder: Encoder,
        vocabulary: Vocabulary | None = None,
        cache: ByteCache | None = None,
        network: Network | None = None,
    ) -> None:
        self.graph, self._network = graph, network
        self._vocabulary = vocabulary or Vocabulary()
        self._vectors = Vectors(encoder, cache)
        self.linker = Linker(graph, encoder, vocabulary)

    @cached_property
    def options(self) -> Options:
        return Options(
            self.graph, Lexicon(self._vectors, Proposer.load().sense, doers=True), self._vocabulary
        )

    @cached_property
    def _definitions(self) -> Definitions:
        return Definitions(self.options, self.linker.knowledge)

    def read(self, question: str, lessons: Lessons | None = None, entities: Sequence[str] = ()) -> Planning:
        mentions = self.linker.mentions(question, entities)
        terms = {**(lessons.terms if lessons else {}), **self._vocabulary.terms}
        found = readings(question, mentions, self._definitions.of(question, terms))
        taught = lessons and any(lessons.bear_on(reading.stems) for reading in found)
        return Planning(question, mentions, found, lessons if taught else None)

    def plan(
        self,
        question: str,
        lessons: Lessons | None = None,
        entities: Sequence[str] = (),
        effort: Effort = _USUAL,
    ) -> Planning:
        planning = self.read(question, lessons, entities)
        search = Search(self.options, Proposer.load(), Judge(planning.lessons), entities)
        drafts = []
        for draft in search.drafts(planning.readings, effort):
            drafts.append(draft)
            search.raise_floor(draft.score - effort.margin)
        network = self._network or Network.load(self._vectors.encoder)
        found = candidates(drafts, network, planning.lessons, effort.chains)
        weights = {**UNFITTED, **FIXED} if self._network else model("graphs.rank", planning.lessons)
        found.sort(key=lambda candidate: -score(candidate.features, weights))
        least = (
            max((score(one.features, weights) for one in found), default=0.0) - effort.margin - _WORTH_RUNNING
        )
        by_plan: dict[Plan, list[Candidate]] = {}
        for candidate in found:
            if score(candidate.features, weights) > least:
                by_plan.setdefault(cast(Plan, candidate.draft.plan), []).append(candidate)
        plans = list(by_plan)[: effort.plans]
        for plan, result in zip(plans, try_plans(self.graph, plans), strict=True):
            if isinstance(result, Result):
                planning.results += [(candidate, result) for candidate in by_plan[plan]]
            else:
                search.refused.append((sum(math.exp(one.draft.score) for one in by_plan[plan]), result))
        planning.rank(weights)
        planning.dead_ends = sorted(search.dead_ends, key=lambda end: -end.score)
        best = sum(math.exp(draft.score) for one in planning.outcomes[:1] for draft in one.drafts)
        likelier = [refused for refused in search.refused if refused[0] > best]
        planning.refusal = max(likelier, key=lambda refused: refused[0])[1] if likelier else None
        return planning
