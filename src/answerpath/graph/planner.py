"""The local planner: from a question to its likeliest plans and what each gives."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from answerpath.core.errors import InputError
from answerpath.core.graph import ByteCache, Graph, Result
from answerpath.core.matching import Agreement, Gold
from answerpath.core.plan import Edge, Follow, Instances, Nodes, Plan
from answerpath.core.settings import Vocabulary
from answerpath.core.terms import Kind
from answerpath.graph.drafts import Draft
from answerpath.graph.lessons import Lessons
from answerpath.graph.lexicon import Lexicon
from answerpath.graph.link import Linker, Mention
from answerpath.graph.network import Network
from answerpath.graph.options import Options
from answerpath.graph.readings import Definition, Reading, readings
from answerpath.graph.search import DeadEnd, Effort, Search
from answerpath.graph.words import stem, words_of
from answerpath.graph.written import read_plan
from answerpath.models.encoder import Encoder

_USUAL = Effort()
_MAX_PLANS = 8  # that are run to see which of them agree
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
        self._lexicon = Lexicon(encoder, cache)
        self.linker = Linker(graph, encoder, vocabulary)
        self._definitions: dict[tuple[str, str], Definition | None] = {}

    @cached_property
    def options(self) -> Options:
        return Options(self.graph, self._lexicon, self._vocabulary)

    def read(self, question: str, lessons: Lessons | None = None) -> Planning:
        mentions = self.linker.mentions(question)
        terms = {**(lessons.terms if lessons else {}), **self._vocabulary.terms}
        return Planning(question, mentions, readings(question, mentions, self._defined(terms)))

    def _defined(self, terms: Mapping[str, str]) -> list[Definition]:
        for phrase, text in terms.items():
            if (phrase, text) not in self._definitions:
                self._definitions[phrase, text] = self._definition(phrase, text)
        return [found for item in terms.items() if (found := self._definitions[item])]

    def _definition(self, phrase: str, text: str) -> Definition | None:
        try:
            plan = read_plan(text, self.graph)
        except InputError:  # it names what this graph, or the sources allowed, do not hold
            return None
        words, types = words_of(phrase), self.graph.schema().types
        head = (
            words_of(types[plan.start.type].name)
            if isinstance(plan.start, Instances) and len(words) == 1
            else words[-1:]
        )
        return Definition(tuple(map(stem, words)), head, plan) if words else None

    def search(self, lessons: Lessons | None = None, **how: object) -> Search:
        return Search(self.options, Network.load(), lessons, **how)  # type: ignore[arg-type]

    def plan(
        self,
        question: str,
        lessons: Lessons | None = None,
        entities: Sequence[str] = (),
        effort: Effort = _USUAL,
    ) -> Planning:
        planning = self.read(question, lessons)
        search = self.search(lessons, entities=entities)
        by_plan: dict[Plan, list[Draft]] = {}
        for draft in search.drafts(planning.readings, effort):
            assert draft.plan is not None
            search.raise_floor(draft.score - effort.margin)
            by_plan.setdefault(draft.plan, []).append(draft)
        plans = list(by_plan)[:_MAX_PLANS]
        outcomes: dict[object, Outcome] = {}
        for plan, result in zip(plans, self.graph.run(plans, evidence=0) if plans else (), strict=True):
            key = len(result.terms), frozenset(result.terms[:_COMPARED_ANSWERS]), len(result.columns)
            outcome = outcomes.setdefault(key, Outcome(result, []))
            outcome.drafts += by_plan[plan]
            outcome.probability += sum(math.exp(draft.score) for draft in by_plan[plan])
        planning.outcomes = sorted(outcomes.values(), key=lambda outcome: -outcome.probability)
        planning.dead_ends = sorted(search.dead_ends, key=lambda end: -end.score)
        return planning

    def rank_edges(
        self, question: str, plan: Plan, edges: Sequence[Edge], lessons: Lessons | None
    ) -> list[float]:
        """For a chain from named nodes: the probability that each edge comes next, and last that none does."""
        terms = set(plan.start.terms) if isinstance(plan.start, Nodes) else set()
        every = self.read(question, lessons).readings
        named = (
            (r, at)
            for r in every
            for at, mention in r.names.items()
            if any(m.term in terms for m in mention.matches)
        )
        reading, slot = next(named, (every[0], 0))
        walked = [edge for step in plan.steps if isinstance(step, Follow) for edge in step.path]
        return self.search(lessons).walk(reading, slot, Plan(plan.start), walked, edges)
