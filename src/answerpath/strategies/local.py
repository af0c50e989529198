"""The offline engine: plan, run, and say how the question was understood and how sure that is.

The network reads every question. About tables it writes a sketch. About a graph it weighs the chains that a
search proposes, and writes a sketch where no chain can say what is asked. `routing` chooses between the two.
"""

from __future__ import annotations

import copy
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from answerpath.core.answer import EVIDENCE_LIMIT, Answer, Usage
from answerpath.core.errors import InputError, LimitError
from answerpath.core.examples import Example
from answerpath.core.graph import ByteCache, Graph
from answerpath.core.plan import Edge, Plan
from answerpath.core.settings import Vocabulary
from answerpath.models.encoder import Encoder
from answerpath.planner.graphs import confidence
from answerpath.planner.graphs.hops import next_hop
from answerpath.planner.graphs.planner import GraphPlanner, Planning
from answerpath.planner.graphs.search.lessons import FORMAT, Lessons
from answerpath.planner.graphs.search.search import Effort
from answerpath.sources.account import Account, name_headings
from answerpath.strategies import graphs
from answerpath.strategies.given_plans import GivenPlans
from answerpath.strategies.query import at_least

if TYPE_CHECKING:
    from answerpath.strategies.routing import Router

_TO_EXPLAIN = Effort(margin=8.0, calls=200, chains=24)


class LocalStrategy:
    """For one state of one graph. Thread-safe.

    `readings` say how each source with facts was read, by name. `lessons` were fitted on `examples`.
    """

    def __init__(
        self,
        graph: Graph,
        encoder: Encoder,
        readings: Mapping[str, Account] | None = None,
        *,
        lessons: bytes | None = None,
        examples: Sequence[Example] = (),
        vocabulary: Vocabulary | None = None,
        cache: ByteCache | None = None,
    ) -> None:
        self.graph, self._encoder = graph, encoder
        self._readings, self._vocabulary = readings or {}, vocabulary
        self.planner = GraphPlanner(graph, encoder, vocabulary, cache)
        self.has_tables = bool(name_headings(self._readings.values()))
        self.lessons = Lessons.from_bytes(lessons) if lessons else None
        if lessons and self.lessons and self.lessons.format < FORMAT and examples:
            from answerpath.planner.graphs.learning.upgrade import upgraded

            self.lessons = upgraded(self.planner, lessons, examples, cache)
        self._examples, self._given = examples, GivenPlans(graph, examples)

    def taught(self, lessons: bytes | None, examples: Sequence[Example]) -> Self:
        """The same engine with other lessons. What it has worked out about the data is shared."""
        router, other = self.router, copy.copy(self)
        other.lessons = Lessons.from_bytes(lessons) if lessons else None
        other._given, other.router = GivenPlans(self.graph, examples), router.taught(other.lessons, examples)
        return other

    @cached_property
    def router(self) -> Router:
        """Many a question about a graph needs no sketch, so their compiler is loaded late."""
        from answerpath.strategies.routing import Router

        return Router(self.planner, self._encoder, self._readings, self._vocabulary).taught(
            self.lessons, self._examples
        )

    def explains(self, example: Example) -> bool:
        """Whether an example's own plan, or a sketch, can give its answers."""
        return bool(self._given.plan_of(example) or (self.has_tables and self.router.explains(example)))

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

        @cache
        def planning() -> Planning:
            return _checked(self.planner.plan(question, self.lessons, entities), entities)

        @cache
        def by_chain() -> Answer:
            try:
                answer = graphs.answer_of(self.planner, planning(), evidence, min_confidence)
            except LimitError as error:
                answer = Answer(question=question, status="error", reason=str(error))
            if explain:
                wider = self.planner.plan(question, self.lessons, entities, _TO_EXPLAIN)
                answer = graphs.with_rivals(answer, self.planner, planning(), wider)
            return answer

        try:
            if entities:
                answer = by_chain()
            elif given := self._given.answer(question, evidence):
                answer = at_least(given, min_confidence)
            elif self.has_tables:
                answer = self.router.over_tables(question, by_chain, evidence, min_confidence)
            elif confidence.invites_sketch(planning(), by_chain().confidence):
                answer = self.router.over_graph(question, by_chain(), evidence, min_confidence)
            else:
                answer = by_chain()
            if explain and answer.rivals is None:
                answer = (
                    self.router.with_rivals(answer)
                    if self.has_tables
                    else replace(answer, rivals=by_chain().rivals)
                )
        except LimitError as error:  # not raised, as a model or a lesson may yet do without this plan
            answer = Answer(question=question, status="error", reason=str(error))
        return replace(answer, usage=Usage(time.perf_counter() - started))

    def rank_edges(self, question: str, plan: Plan, edges: Sequence[Edge]) -> list[float]:
        """For a walk that has got as far as `plan`: the chance that each edge comes next, and last that it
        should stop.
        """
        chances = np.array(next_hop(self.planner, question, plan, edges, self.lessons)) + 1e-9
        return [float(chance) for chance in chances / chances.sum()]


def _checked(planning: Planning, entities: Sequence[str]) -> Planning:
    known = {match.term.key for mention in planning.mentions for match in mention.matches}
    if stray := [entity for entity in entities if entity not in known]:
        raise InputError(
            f"no name in the question can mean the entity {stray[0]!r}; give the id of one of an "
            "ambiguous answer's candidates"
        )
    return planning
