"""An example's plan answers its own question, and if it is the user's, that about another name."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from answerpath.core.answer import Answer
from answerpath.core.errors import InputError
from answerpath.core.examples import Example
from answerpath.core.graph import Graph
from answerpath.core.plan import Nodes, Plan
from answerpath.core.plan.spelling import quote
from answerpath.core.plan.text import parse_plan
from answerpath.core.terms import Kind
from answerpath.planner.candidates import relations_in
from answerpath.planner.plan_names import read_plan
from answerpath.strategies.query import answer_from

TAUGHT = 0.9
"""The confidence in a reading that an example with the very same wording gave."""


class GivenPlans:
    """Safe to share between threads."""

    def __init__(self, graph: Graph, examples: Sequence[Example]) -> None:
        self._graph = graph
        self._own = {folded(one.question) for one in examples if one.origin == "user"}
        self._plans = {folded(one.question): one.plan for one in examples if one.plan}

    def plan_of(self, example: Example) -> Plan | None:
        return self._read(example.plan) if example.plan else None

    def answer(self, question: str, evidence: int | None) -> Answer | None:
        """None unless a plan fits the data. One about another name must also find something."""
        asked = folded(question)
        for text in [self._plans[asked]] if asked in self._plans else self._renamed(asked):
            if plan := self._read(text):
                answer = answer_from(
                    question, plan, self._graph, evidence, confidence=TAUGHT, strategy="local"
                )
                if asked in self._plans or answer.answers:
                    return answer
        return None

    def _read(self, text: str) -> Plan | None:
        with suppress(InputError):  # the data has changed, or `--source` hides what it names
            return read_plan(text, self._graph)
        return None

    def _renamed(self, asked: str) -> Iterator[str]:
        """Plans of the examples that differ from a question only in a name, of a thing with such facts."""
        for before, name, after, plan in () if asked in self._own else self._templates:
            other = asked.removeprefix(before).removesuffix(after)
            if other and before + other + after == asked:
                old, new = self._graph.lookup([name, other])
                if old and len(new) == 1:
                    was, now = self._graph.explore([Plan(Nodes((found[0].term,))) for found in (old, new)])
                    used = relations_in(self._read(plan) or Plan(Nodes(())))
                    needed = {edge for edge in was.edges if edge.relation in used}
                    if was.types.keys() == now.types.keys() and needed and needed <= now.edges.keys():
                        yield plan.replace(quote(name), quote(new[0].name))

    @cached_property
    def _templates(self) -> list[tuple[str, str, str, str]]:
        """The words before a name that a plan holds, the name, the words after it, and the plan."""
        found = []
        for question, plan in (pair for pair in self._plans.items() if pair[0] in self._own):
            with suppress(InputError):
                terms = (
                    term for part in parse_plan(plan).walk() if isinstance(part, Nodes) for term in part.terms
                )
                for name in {term.key for term in terms if term.kind in (Kind.ENTITY, Kind.TEXT)}:
                    if name.strip() and question.count(folded(name) or name) == 1:
                        before, _, after = question.partition(folded(name))
                        found.append((before, name, after, plan))
        return found


def folded(question: str) -> str:
    return " ".join(question.casefold().split()).rstrip("?. ")
