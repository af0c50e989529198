"""The offline engine where some facts came from tables: which planner answers a question.

The planner for tables does, but for what only the one for graphs knows: the user's terms, a choice among
namesakes, a link followed as far as it goes, facts that are in no table, and most of what `learn` taught.
"""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial

from answerpath.core.answer import EVIDENCE_LIMIT, Answer, Usage
from answerpath.core.examples import Example
from answerpath.core.graph import ByteCache, Graph
from answerpath.core.plan import Follow
from answerpath.core.records import Role
from answerpath.core.settings import Vocabulary
from answerpath.core.terms import Kind
from answerpath.language.matching import match_answers
from answerpath.models.encoder import Encoder
from answerpath.planner.plan_names import read_plan
from answerpath.planner.tables.catalog import Catalog
from answerpath.planner.tables.planner import Outcome, Planning, TablePlanner
from answerpath.planner.tables.sketch import Item, Node, Part, Words, parts_of
from answerpath.strategies import tables
from answerpath.strategies.local import LocalStrategy
from answerpath.strategies.taught import Examples

_WIDE_BEAM = 12
_SURE = 0.8
_ALIKE = 0.6  # the share of a question's wording that an example must have, to be followed
_TAUGHT = 0.9  # the confidence in a reading that an example with the very same wording confirmed
_EXAMPLES_KEPT = 1000
_OF_ONE_ROW = frozenset({"show", "where", "eq", "via", "all"})

Ask = Callable[[], Answer]


class RoutedStrategy(LocalStrategy):
    """`headings` is as for `Catalog`. `examples` gives those that `lessons` were fitted on."""

    def __init__(
        self,
        graph: Graph,
        encoder: Encoder,
        headings: Mapping[str, str | tuple[str, ...] | None],
        *,
        only_tables: bool,
        lessons: bytes | None = None,
        examples: Sequence[Example] = (),
        vocabulary: Vocabulary | None = None,
        cache: ByteCache | None = None,
    ) -> None:
        super().__init__(graph, encoder, lessons=lessons, vocabulary=vocabulary, cache=cache)
        self.tables = TablePlanner(Catalog(graph, headings), encoder, vocabulary)
        self._only_tables, self._examples = only_tables, Examples(examples)
        self._terms = [*(vocabulary or Vocabulary()).terms, *(self.lessons.terms if self.lessons else ())]
        self._lesson_of = lru_cache(_EXAMPLES_KEPT)(self._lesson)

    def ask(
        self,
        question: str,
        *,
        entities: Sequence[str] = (),
        evidence: int | None = EVIDENCE_LIMIT,
        explain: bool = False,
        min_confidence: float | None = None,
    ) -> Answer:
        started = time.perf_counter()
        options = {
            "entities": entities,
            "evidence": evidence,
            "explain": explain,
            "min_confidence": min_confidence,
        }
        of_graph: Ask = cache(partial(super().ask, question, **options))  # type: ignore[arg-type]
        if entities or any(re.search(rf"(?i)(?<!\w){re.escape(term)}", question) for term in self._terms):
            return of_graph()
        planning = self.tables.plan(question)
        answer = self._as_taught(question, planning, of_graph, evidence) or self._chosen(
            planning, tables.answer_of(question, planning, self.graph, evidence, min_confidence), of_graph
        )
        if explain and answer.rivals is None:
            wider = self.tables.plan(question, _WIDE_BEAM)
            answer = replace(answer, rivals=tables.rivals_of(wider, answer, self.graph))
        return replace(answer, usage=Usage(time.perf_counter() - started))

    def _chosen(self, planning: Planning, answer: Answer, of_graph: Ask) -> Answer:
        if answer.status == "answered" and self._has_namesakes(planning) and of_graph().status == "ambiguous":
            return of_graph()
        if self._only_tables and (answer.confidence >= _SURE or not self._may_repeat(planning)):
            return answer
        other = of_graph()
        if other.status != "answered":
            about_tables = planning.mentions or planning.given.matches.any()
            return answer if answer.status == "answered" or about_tables else other
        return other if other.confidence > answer.confidence and self._is_beyond_tables(other) else answer

    def _has_namesakes(self, planning: Planning) -> bool:
        """Whether the best sketch looks up a row by a name that several rows with keys of their own have."""
        parts, catalog = list(parts_of(planning.outcomes[0].sketches[0].sketch)), self.tables.catalog
        if not {part.operator for part in parts if isinstance(part, Node)} <= _OF_ONE_ROW:
            return False
        for part in parts:
            match part:
                case Node("eq", (Item(_, column) as item, Words(name))) if (
                    column and catalog.column(item).is_name
                ):
                    if sum(match.term.kind is Kind.ENTITY for match in self.graph.lookup([name])[0]) > 1:
                        return True
        return False

    def _may_repeat(self, planning: Planning) -> bool:
        """Whether a table in view links to itself, as staff do to their managers."""
        catalog = self.tables.catalog
        return any(item.column and catalog.column(item).target == item.table for item in planning.given.items)

    def _is_beyond_tables(self, answer: Answer) -> bool:
        """Whether a plan repeats a step, or uses a relation or a type that no table has."""
        plan, schema = read_plan(answer.plan or "", self.graph), self.graph.schema()
        parts = list(plan.walk())
        edges = [
            edge
            for part in parts
            for edge in (*getattr(part, "path", ()), *filter(None, [getattr(part, "edge", None)]))
        ]
        relations = [edge.relation for edge in edges if schema.relations[edge.relation].role is Role.PLAIN]
        types = {type_ for part in parts if (type_ := getattr(part, "type", ""))}
        repeats = any(isinstance(part, Follow) and part.repeat for part in parts)
        catalog = self.tables.catalog
        return repeats or not all(catalog.owners(relations)) or not types <= catalog.names().keys()

    def _as_taught(
        self, question: str, planning: Planning, of_graph: Ask, evidence: int | None
    ) -> Answer | None:
        """What the nearest example teaches, if the planner for tables gets that example wrong."""
        if not (nearest := self._examples.nearest(question, planning.mentions)):
            return None
        example, likeness = nearest
        if (lesson := self._lesson_of(example)) is None:
            return None
        if isinstance(lesson, tuple):
            wider = self.tables.plan(question, _WIDE_BEAM).outcomes if likeness >= _ALIKE else []
            taught = next(
                (one for one in wider if any(_shape(s.sketch) == lesson for s in one.sketches)), None
            )
            return taught and tables.answered(
                question, taught, self.graph, evidence, round(_TAUGHT * likeness, 4)
            )
        if of_graph().status != "answered":
            return None
        untaught = self.planner.plan(question).outcomes
        changed = not untaught or list(untaught[0].result.names) != of_graph().answers
        return of_graph() if likeness >= _ALIKE or changed else None

    def _lesson(self, example: Example) -> Part | LocalStrategy | None:
        """Who gets an example right: the planner for graphs, or a sketch, of which this is the shape.

        None if there is nothing to mend, or nothing mends it.
        """

        def is_right(answer: Answer) -> bool:
            return (
                answer.status == "answered"
                and match_answers(answer.answers, answer.ids, example.answers).exact
            )

        def gives_it(outcome: Outcome) -> bool:
            return is_right(tables.answered(example.question, outcome, self.graph, 0, 1))

        planning = self.tables.plan(example.question)
        usual = tables.answer_of(example.question, planning, self.graph, 0, None)
        if is_right(usual) and usual.confidence >= _SURE:
            return None
        found = next(filter(gives_it, self.tables.plan(example.question, _WIDE_BEAM).outcomes), None)
        if not is_right(usual) and is_right(super().ask(example.question, evidence=0)):
            return self
        return found and _shape(found.sketches[0].sketch)


def _shape(part: Part) -> Part:
    """A sketch less its words."""
    if isinstance(part, Node):
        return Node(part.operator, tuple(map(_shape, part.arguments)))
    if isinstance(part, tuple):
        return tuple(Node(clause.operator, tuple(map(_shape, clause.arguments))) for clause in part)
    return Words("") if isinstance(part, Words) else part
