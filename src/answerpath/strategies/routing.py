"""The offline engine where some facts came from tables: which planner answers a question.

The planner for tables does, but for what only the one for graphs knows: the user's terms, a choice among
namesakes, a link followed as far as it goes, facts that are in no table, and some of what `learn` taught.
"""

import copy
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Self

from answerpath.core.answer import EVIDENCE_LIMIT, Answer, Usage
from answerpath.core.errors import LimitError
from answerpath.core.examples import Example
from answerpath.core.graph import ByteCache, Graph
from answerpath.core.plan import Plan
from answerpath.core.records import Role
from answerpath.core.settings import Vocabulary
from answerpath.language.matching import match_answers
from answerpath.models.encoder import Encoder
from answerpath.planner.plan_names import read_plan
from answerpath.planner.tables import reach
from answerpath.planner.tables.catalog import Catalog
from answerpath.planner.tables.planner import WIDE_BEAM, Planning, TablePlanner
from answerpath.planner.words import stem, words_of
from answerpath.sources.account import Account, name_headings, only_tables
from answerpath.strategies import tables
from answerpath.strategies.local import LocalStrategy
from answerpath.strategies.taught import Teaching

_LIKELY = 0.5  # a plan beyond the tables that is this likely is not weighed against a sketch

Ask = Callable[[], Answer]


class RoutedStrategy(LocalStrategy):
    """`readings` say how each source with facts was read, by name. `lessons` were fitted on `examples`."""

    def __init__(
        self,
        graph: Graph,
        encoder: Encoder,
        readings: Mapping[str, Account],
        *,
        lessons: bytes | None = None,
        examples: Sequence[Example] = (),
        vocabulary: Vocabulary | None = None,
        cache: ByteCache | None = None,
    ) -> None:
        super().__init__(graph, encoder, lessons=lessons, vocabulary=vocabulary, cache=cache)
        self.tables = TablePlanner(Catalog(graph, name_headings(readings.values())), encoder, vocabulary)
        self.teaching = Teaching(self.tables, examples)
        self._graphs = {name for name, reading in readings.items() if not only_tables([reading])}
        self._only_tables, self._terms = not self._graphs, list((vocabulary or Vocabulary()).terms)
        self._graphs -= {name for name, reading in readings.items() if name_headings([reading])}
        self._graph_knows: dict[Example, bool] = {}

    def taught(self, lessons: bytes | None, examples: Sequence[Example]) -> Self:
        """The same engine with other lessons. What it has worked out about the data is shared."""
        other = copy.copy(self)
        other.take(lessons)
        other.teaching, other._graph_knows = self.teaching.of(examples), {}
        return other

    def ask(
        self,
        question: str,
        *,
        entities: Sequence[str] = (),
        evidence: int | None = EVIDENCE_LIMIT,
        explain: bool = False,
        min_confidence: float | None = None,
    ) -> Answer:
        started, ask = time.perf_counter(), partial(super().ask, question, entities=entities)
        of_graph = cache(partial(ask, evidence=evidence, explain=explain, min_confidence=min_confidence))
        if entities:
            return of_graph()
        try:
            answer = self._routed(question, of_graph, evidence, min_confidence)
            if explain and answer.rivals is None:
                wider = self.tables.plan(question, WIDE_BEAM)
                answer = replace(answer, rivals=tables.rivals_of(wider, answer, self.graph))
        except LimitError as error:  # not raised, as a model or a lesson may yet do without this plan
            answer = Answer(question=question, status="error", reason=str(error))
        return replace(answer, usage=Usage(time.perf_counter() - started))

    def _routed(self, question: str, of_graph: Ask, evidence: int | None, least: float | None) -> Answer:
        if planned := self.teaching.by_plan(question, evidence):
            return tables.at_least(planned, least)
        if self._holds_term(question):
            return of_graph()
        planning = self.tables.plan(question)
        if reach.picks_a_namesake(planning, self.tables.catalog) and of_graph().status == "ambiguous":
            return of_graph()
        usual = cache(partial(tables.answer_of, question, planning, self.graph, evidence, least))
        if lesson := self.teaching.nearest(planning):
            if taught := self.teaching.by_sketch(question, lesson, evidence):
                same = taught.plan == usual().plan and usual().confidence > taught.confidence
                return usual() if same else tables.at_least(taught, least)
            knows = self._is_taught_to_graph(lesson.example) and of_graph().status == "answered"
            if knows and (lesson.is_alike or self._lessons_changed(of_graph())):
                return of_graph()
        if self._only_tables and not reach.may_repeat(planning, self.tables.catalog):
            return usual()
        return of_graph() if self._prefers_graph(planning, usual, of_graph()) else usual()

    def _prefers_graph(self, planning: Planning, usual: Ask, other: Answer) -> bool:
        plan = read_plan(other.plan, self.graph) if other.plan else None
        beyond = plan is not None and (reach.repeats(plan) or self._leaves_tables(plan))
        if beyond and other.confidence:
            return other.confidence >= _LIKELY or other.confidence > usual().confidence
        if plan and reach.follows_own_link(plan, self.tables.catalog):
            dropped = reach.drops_own_link(planning, self.tables.catalog)
            if other.confidence > usual().confidence and (dropped or usual().confidence < tables.SURE):
                return True
        if self._only_tables or usual().confidence >= tables.SURE:
            return False
        return beyond or other.status in ("ambiguous", "error") or not reach.speaks_of_tables(planning)

    def _leaves_tables(self, plan: Plan) -> bool:
        """By the schema, or by a proof: what a graph says of a table's rows looks like one more column."""
        if self._only_tables:
            return False
        if reach.leaves_tables(plan, self.tables.catalog):
            return True
        relations = {r.name for r in self.graph.schema().relations.values() if r.role is Role.PLAIN}
        facts = (fact for evidence in self.graph.run([plan], 1)[0].evidence for fact in evidence.facts)
        return any(fact.source in self._graphs and fact.relation in relations for fact in facts)

    def _holds_term(self, question: str) -> bool:
        """Whether it uses a phrase that the user defined, or that `learn` found."""

        def stems(text: str) -> str:
            return f" {' '.join(map(stem, words_of(text)))} "

        terms = [*self._terms, *(self.lessons.terms if self.lessons else ())]
        return bool(terms) and any(map(stems(question).__contains__, map(stems, terms)))

    def _is_taught_to_graph(self, example: Example) -> bool:
        """Whether the planner for graphs gets an example right, and the one for tables does not."""
        if example not in self._graph_knows:
            knows = not self.teaching.reading(example).is_right
            if knows:
                answer = super().ask(example.question, evidence=0)
                knows = (
                    bool(answer.answers) and match_answers(answer.answers, answer.ids, example.answers).exact
                )
            self._graph_knows[example] = knows
        return self._graph_knows[example]

    def _lessons_changed(self, answer: Answer) -> bool:
        """Whether the planner for graphs owes a sure answer to its lessons."""
        if answer.confidence < tables.SURE:
            return False
        untaught = self.planner.plan(answer.question).outcomes
        return not untaught or list(untaught[0].result.names) != answer.answers
