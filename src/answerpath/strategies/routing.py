"""Whether a sketch or a chain of moves answers a question.

Over tables a sketch does, but for what only a chain knows: the user's terms, a choice among namesakes, a link
followed as far as it goes, facts that are in no table, and some of what `learn` taught. Over a graph a chain
does, but for what only a sketch can say: groups, arithmetic, ranks, periods.
"""

import copy
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Self, cast

from answerpath.core.answer import Answer
from answerpath.core.errors import InputError, LimitError
from answerpath.core.examples import Example
from answerpath.core.plan import Plan
from answerpath.core.records import Role
from answerpath.core.settings import Vocabulary
from answerpath.language.matching import match_answers
from answerpath.models.encoder import Encoder
from answerpath.planner.graphs.planner import GraphPlanner
from answerpath.planner.graphs.search.lessons import Lessons
from answerpath.planner.plan_names import read_plan
from answerpath.planner.tables import reach
from answerpath.planner.tables.catalog import Catalog
from answerpath.planner.tables.planner import WIDE_BEAM, Planning, TablePlanner
from answerpath.planner.tables.untyped import WithTypes
from answerpath.planner.words import stem, words_of
from answerpath.sources.account import Account, name_headings, only_tables
from answerpath.strategies import graphs, tables
from answerpath.strategies.query import at_least
from answerpath.strategies.taught import Teaching

_LIKELY = 0.5  # a plan beyond the tables that is this likely is not weighed against a sketch
_NOT_FOUND = 0.6  # the most confidence in a sketch of a plan that no chain gave
_LARGEST_TYPE = 200_000  # entities: to be read as a table, a type is listed whole

Ask = Callable[[], Answer]


class Router:
    """Thread-safe. `readings` say how each source with facts was read, by name."""

    def __init__(
        self,
        chains: GraphPlanner,
        encoder: Encoder,
        readings: Mapping[str, Account],
        vocabulary: Vocabulary | None,
    ) -> None:
        self.graph, self._chains = chains.graph, chains
        headings = name_headings(readings.values()) or None
        typed = self.graph if headings or self.graph.schema().types else WithTypes(self.graph)
        self.tables = TablePlanner(Catalog(typed, headings), encoder, vocabulary)
        self.teaching, self.lessons = Teaching(self.tables, ()), cast(Lessons | None, None)
        self._graphs = {name for name, reading in readings.items() if not only_tables([reading])}
        self._only_tables, self._terms = not self._graphs, list((vocabulary or Vocabulary()).terms)
        self._graphs -= {name for name, reading in readings.items() if name_headings([reading])}
        self._graph_knows: dict[Example, bool] = {}

    def taught(self, lessons: Lessons | None, examples: Sequence[Example]) -> Self:
        """The same with other lessons. What it has worked out about the data is shared."""
        other = copy.copy(self)
        other.lessons, other.teaching, other._graph_knows = lessons, self.teaching.of(examples), {}
        return other

    def explains(self, example: Example) -> bool:
        return bool(self.teaching.reading(example).shape)

    def with_rivals(self, answer: Answer) -> Answer:
        wider = self.tables.plan(answer.question, WIDE_BEAM)
        return replace(answer, rivals=tables.rivals_of(wider, answer, self.graph))

    def over_graph(self, question: str, chain: Answer, evidence: int | None, least: float | None) -> Answer:
        """For a question that a chain may not be able to say. Each type of the graph is taken for a table."""
        types = self.tables.graph.schema().types.values()
        if (
            chain.status in ("ambiguous", "error")
            or not 0 < max((one.size for one in types), default=0) <= _LARGEST_TYPE
        ):
            return chain
        with suppress(LimitError, InputError):  # a server cannot do all that a sketch may ask
            planning = self.tables.plan(question)
            sketch = tables.answer_of(question, planning, self.graph, evidence, None)
            if sketch.status != "answered" or sketch.confidence <= max(chain.confidence, _LIKELY):
                return chain
            if reach.is_beyond_chains(planning.outcomes[0].compiled.plan):
                return at_least(sketch, least)
            if not chain.plan:  # the search could have found such a plan, and did not
                return at_least(replace(sketch, confidence=min(sketch.confidence, _NOT_FOUND)), least)
        return chain

    def over_tables(self, question: str, of_graph: Ask, evidence: int | None, least: float | None) -> Answer:
        if self._holds_term(question):
            return of_graph()
        planning = self.tables.plan(question)
        if reach.picks_a_namesake(planning, self.tables.catalog) and of_graph().status == "ambiguous":
            return of_graph()
        usual = cache(partial(tables.answer_of, question, planning, self.graph, evidence, least))
        if lesson := self.teaching.nearest(planning):
            if taught := self.teaching.by_sketch(question, lesson, evidence):
                same = taught.plan == usual().plan and usual().confidence > taught.confidence
                return usual() if same else at_least(taught, least)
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
        """Whether a chain gets an example right, and the best sketch does not."""
        if example not in self._graph_knows:
            knows = not self.teaching.reading(example).is_right
            if knows:
                planning = self._chains.plan(example.question, self.lessons)
                answer = graphs.answer_of(self._chains, planning, 0, None)
                knows = (
                    bool(answer.answers) and match_answers(answer.answers, answer.ids, example.answers).exact
                )
            self._graph_knows[example] = knows
        return self._graph_knows[example]

    def _lessons_changed(self, answer: Answer) -> bool:
        """Whether a chain owes a sure answer to the lessons."""
        if answer.confidence < tables.SURE:
            return False
        untaught = self._chains.plan(answer.question).outcomes
        return not untaught or list(untaught[0].result.names) != answer.answers
