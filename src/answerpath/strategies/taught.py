"""What stored examples teach about tables: a sketch, for the questions that are like their own.

No weight changes, so an example bears only on the questions that are worded like it.
"""

import copy
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

from answerpath.core.answer import Answer
from answerpath.core.errors import LimitError
from answerpath.core.examples import Example
from answerpath.core.graph import Result
from answerpath.core.terms import Kind
from answerpath.language.matching import match_answers
from answerpath.planner.candidates import relations_in
from answerpath.planner.network.inputs import WORD
from answerpath.planner.network.sketch import Node, Part, Words
from answerpath.planner.tables.planner import WIDE_BEAM, Outcome, Planning, TablePlanner
from answerpath.planner.tables.ranking import passed_over
from answerpath.planner.words import FUNCTION_WORDS, OPERATOR_WORDS, stem
from answerpath.strategies import tables
from answerpath.strategies.given_plans import TAUGHT, GivenPlans, folded

_ALIKE = 0.6  # the share of their wording that a question and an example must have in common
_READINGS_KEPT = 1000
_TURNS = OPERATOR_WORDS | {"not", "when", "where", "before", "after", "over", "under", "above", "below", "or"}
"""Words that change what is asked. Two wordings that differ in one are not alike."""


class Reading(NamedTuple):
    """How the sketches fare on an example. `shape` is that of a sketch which gives its answers."""

    wording: frozenset[str]
    is_right: bool
    is_sure: bool
    shape: Part | None


class Lesson(NamedTuple):
    """An example, with the share of wording that it has in common with a question."""

    example: Example
    likeness: float

    @property
    def is_alike(self) -> bool:
        return self.likeness >= _ALIKE


class Teaching:
    """Safe to share between threads. An example is read when a question first comes near it."""

    def __init__(self, planner: TablePlanner, examples: Sequence[Example]) -> None:
        self._planner, self._graph, self._examples = planner, planner.graph, _Examples(examples, planner)
        self.reading = lru_cache(_READINGS_KEPT)(self._read)

    def of(self, examples: Sequence[Example]) -> Self:
        """With these examples instead. The readings are shared."""
        other = copy.copy(self)
        other._examples = _Examples(examples, self._planner)
        return other

    def nearest(self, planning: Planning) -> Lesson | None:
        """The example that a question is most like, unless that is read rightly and surely as it is."""
        wording = _wording(planning)
        if not (example := self._examples.nearest(planning.given.question, wording)):
            return None
        reading = self.reading(example)
        if reading.is_right and reading.is_sure:
            return None
        turns = (wording ^ reading.wording) & _turns()
        return Lesson(
            example, 0 if turns else len(wording & reading.wording) / len(wording | reading.wording)
        )

    def by_sketch(self, question: str, lesson: Lesson, evidence: int | None) -> Answer | None:
        """By a sketch of the example's shape, which must take up each word that the example does not have."""
        reading = self.reading(lesson.example)
        if not (lesson.is_alike and reading.shape):
            return None
        wider = self._planner.plan(question, WIDE_BEAM)
        for one in wider.candidates:
            left = _stems(" ".join(word for word, _ in passed_over(wider.given, one.scored.sketch)))
            if _shape(one.scored.sketch) == reading.shape and left <= reading.wording:
                sure = round(TAUGHT * lesson.likeness, 4)
                return tables.answered(
                    question, Outcome(one.result, one.compiled), self._graph, evidence, sure
                )
        return None

    def _read(self, example: Example) -> Reading:
        def gives_it(result: Result) -> bool:
            ids = [term.key if term.kind is Kind.ENTITY else None for term in result.terms]
            return bool(result.names) and match_answers(list(result.names), ids, example.answers).exact

        planning, plan = self._planner.plan(example.question), GivenPlans(self._graph, ()).plan_of(example)
        best, sure = planning.outcomes[:1], 0.0
        with suppress(LimitError):
            sure = tables.answer_of(example.question, planning, self._graph, 0, None).confidence
        is_right = bool(sure and gives_it(best[0].result))
        if is_right and plan is None:
            return Reading(_wording(planning), True, sure >= tables.SURE, _shape(best[0].sketches[0].sketch))
        found = [c for c in self._planner.plan(example.question, WIDE_BEAM).candidates if gives_it(c.result)]
        # Two columns may give the same answers by chance, and then only the plan says which was meant.
        found.sort(key=lambda one: plan is not None and relations_in(one.compiled.plan) != relations_in(plan))
        shape = _shape(found[0].scored.sketch) if found else None
        is_right = is_right and shape in [_shape(best[0].sketches[0].sketch), None]
        return Reading(_wording(planning), is_right, sure >= tables.SURE, shape)


class _Examples:
    def __init__(self, examples: Sequence[Example], planner: TablePlanner) -> None:
        self._examples, self._planner = examples, planner

    def nearest(self, question: str, wording: frozenset[str]) -> Example | None:
        """Of those that share a telling word with it: the same question, else the one that shares most."""
        asked, telling = folded(question), wording - _turns()
        ranked = (
            ((text == asked, len(wording & stems), -len(stems)), example)
            for example, text, stems in self._read
            if telling & stems
        )
        return max(ranked, key=lambda pair: pair[0], default=(None, None))[1]

    @cached_property
    def _read(self) -> list[tuple[Example, str, frozenset[str]]]:
        texts = [self._planner.in_schema_words(example.question) for example in self._examples]
        return [(one, folded(text), _stems(text)) for one, text in zip(self._examples, texts, strict=True)]


def _wording(planning: Planning) -> frozenset[str]:
    """A question's stems, less its names, values and numbers."""
    letters = list(planning.given.question)
    for mention in planning.mentions:
        if mention.how == "exact":
            letters[mention.start : mention.end] = " " * (mention.end - mention.start)
    return _stems("".join(letters))


def _stems(text: str) -> frozenset[str]:
    words = filter(str.isalpha, WORD.findall(text.lower()))
    return frozenset(stem(word) for word in words if word in _TURNS or word not in FUNCTION_WORDS)


@lru_cache(1)
def _turns() -> frozenset[str]:
    return frozenset(map(stem, _TURNS))


def _shape(part: Part) -> Part:
    """A sketch less its words."""
    if isinstance(part, Node):
        return Node(part.operator, tuple(map(_shape, part.arguments)))
    if isinstance(part, tuple):
        return tuple(Node(clause.operator, tuple(map(_shape, clause.arguments))) for clause in part)
    return Words("") if isinstance(part, Words) else part
