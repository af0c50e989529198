"""Answering from a graph and documents together. One hop may be a fact, and the next a sentence."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress
from typing import TYPE_CHECKING, Any

from answerpath.core.answer import EVIDENCE_LIMIT, Answer, Quote, Usage
from answerpath.core.graph import Graph
from answerpath.core.records import Role
from answerpath.core.terms import Kind, Term
from answerpath.documents.analysis import Query
from answerpath.documents.fan_out import item_label, spread_of
from answerpath.documents.findings import Finding, Outcome, tabulate
from answerpath.documents.splits import splits
from answerpath.documents.wording import Wording
from answerpath.language.names import fold, split_humps
from answerpath.store.passages.words import terms, words
from answerpath.strategies.extractive import ExtractiveStrategy, as_answer

if TYPE_CHECKING:
    from answerpath.strategies.local import LocalStrategy

SURE = 0.75  # a plan this likely is not weighed against the text
LIKELY = 0.4
_SURE_HOP = 0.3
_PREFIX = 4  # letters in which a word agrees with a relation's name
_DEEPEST = 2  # hops before the last
_MOST_ALIASES = 3
_MOST_ITEMS = 200  # each takes a reading of its own


class CrossingStrategy:
    """Safe to share between threads."""

    def __init__(self, local: LocalStrategy, graph: Graph, reading: ExtractiveStrategy) -> None:
        self._local, self._graph, self._reading = local, graph, reading

    def ask(
        self,
        question: str,
        *,
        entities: Sequence[str] = (),
        evidence: int | None = EVIDENCE_LIMIT,
        explain: bool = False,
        min_confidence: float | None = None,
    ) -> Answer:
        """The graph's answer if it is sure; else the likeliest of that, the text's, and a chain of both."""
        started = time.perf_counter()
        nodes = list(compress(entities, self._graph.facts([Term(id) for id in entities], 1)))
        options: dict[str, Any] = {"evidence": evidence, "explain": explain, "min_confidence": min_confidence}
        planned = self._local.ask(question, entities=nodes, **options)
        if planned.status == "error":
            return planned
        search = _Search(self._local, self._graph, self._reading, nodes)
        stops_short = planned.status == "answered" and search.is_only_a_hop(question, planned.answers)
        left_open = search.left_open(planned)
        if planned.answers and planned.confidence >= SURE and not stops_short and not left_open:
            return planned
        read = self._reading.ask(question, entities=entities, **options)
        crossed = as_answer(question, _best(search.crossings(question)), evidence, explain, min_confidence)
        answered = [answer for answer in (crossed, read) if answer.status == "answered"]
        fuller = any(
            _takes_up(left_open, answer.confidence, (q for e in answer.evidence for q in e.quotes))
            for answer in answered
        )
        if planned.status == "answered" and not (answered and (fuller or stops_short or not planned.answers)):
            answered.append(planned)
        if planned.status == "ambiguous" and not any(answer.confidence >= SURE for answer in answered):
            result = planned
        elif answered:
            result = max(answered, key=lambda answer: answer.confidence)
            result = result if result is planned else self._identified(result)
        elif read.status == "ambiguous":
            result = read
        else:
            result = replace(planned, reason=f"{planned.reason} {read.reason}")
        return replace(result, usage=Usage(time.perf_counter() - started))

    def _identified(self, answer: Answer) -> Answer:
        """With the id of each answer that names exactly one of the graph's entities."""
        ids = []
        for known, matches in zip(answer.ids, self._graph.lookup(answer.answers), strict=True):
            keys = {match.term.key for match in matches if match.term.kind is Kind.ENTITY}
            ids.append(known or (keys.pop() if len(keys) == 1 else None))
        return replace(answer, ids=ids)


def _best(outcomes: Iterable[Outcome | None]) -> Outcome | None:
    return max(filter(None, outcomes), key=lambda outcome: outcome.confidence, default=None)


def _takes_up(left_open: set[int], confidence: float, quotes: Iterable[Quote]) -> bool:
    """Whether a likely reading speaks of something asked that the graph's plan passes over."""
    return confidence >= LIKELY and any(left_open.intersection(terms(quote.quote)) for quote in quotes)


def _as_outcome(answer: Answer) -> Outcome | None:
    facts = {evidence.answer: tuple(evidence.facts) for evidence in answer.evidence}
    steps = ((answer.question, ", ".join(answer.answers[:5])),)
    findings = [
        Finding(name, answer.confidence, (), steps, facts.get(name, ()), id)
        for name, id in zip(answer.answers, answer.ids, strict=True)
    ]
    return Outcome("list", answer.confidence, findings) if findings else None


def _after(outcome: Outcome, earlier: Finding) -> Outcome:
    findings = [finding.after(earlier) for finding in outcome.findings]
    return replace(outcome, confidence=outcome.confidence * earlier.confidence, findings=findings, rivals=())


class _Search:
    """The ways of answering one question part by part."""

    def __init__(
        self, local: LocalStrategy, graph: Graph, reading: ExtractiveStrategy, nodes: list[str]
    ) -> None:
        self._local, self._graph, self._reading, self._nodes = local, graph, reading, nodes

    def is_only_a_hop(self, question: str, answers: list[str]) -> bool:
        """Whether these answers are those of a part of the question: the supplier, not its lead time."""
        return any(set(self._plan(inner).answers) == set(answers) for inner, _, _ in self._parts(question))

    def left_open(self, answer: Answer) -> set[int]:
        """The question's plain terms that the text holds and that are in no part of the plan."""
        query = Query(self._reading.searcher.corpus, answer.question)
        planned = {word.folded[:_PREFIX] for word in words(split_humps(answer.plan or "").replace("_", " "))}
        plain = (word for word in query.words if word.term in query.idf and not word.capital)
        return {word.term for word in plain if word.folded[:_PREFIX] not in planned}

    def crossings(self, question: str, depth: int = 0) -> Iterator[Outcome | None]:
        """Answers that take a first hop in the graph or the text. At the top, only those that use both."""
        for outcome in (*self._by_alias(question), *self._by_parts(question, depth)):
            findings = outcome.findings if outcome else []
            if depth or (any(f.facts for f in findings) and any(f.quotes for f in findings)):
                yield outcome

    def _by_parts(self, question: str, depth: int) -> Iterator[Outcome | None]:
        for inner, outer, columns in self._parts(question) if depth < _DEEPEST else ():
            first = self._simply(inner)
            if first is None or first.confidence < _SURE_HOP or len(first.findings) > _MOST_ITEMS:
                continue
            rests = [self._rest(outer.replace("{}", item.text), depth) for item in first.findings]
            if len(rests) == 1:
                yield _after(rests[0], first.findings[0]) if rests[0] else None
                continue
            pairs: list[tuple[Finding, Finding | None]] = []
            for item, rest in zip(first.findings, rests, strict=True):
                found = rest.findings if rest and rest.confidence >= _SURE_HOP else []
                pairs += [(item, value) for value in found] or [(item, None)]
            yield tabulate(columns, pairs)

    def _rest(self, question: str, depth: int) -> Outcome | None:
        simple = self._simply(question)
        if simple and not self._parts(question):
            return simple
        return _best(self.crossings(question, depth + 1)) or simple

    def _simply(self, question: str) -> Outcome | None:
        answer = self._plan(question)
        planned, left_open = _as_outcome(answer), self.left_open(answer)
        if planned and planned.confidence >= SURE and not left_open:
            return planned
        read = self._reading.read(question)
        if read and _takes_up(left_open, read.confidence, (q for f in read.findings for q in f.quotes)):
            return read
        return _best((planned, read))

    def _parts(self, question: str) -> list[tuple[str, str, tuple[str, str]]]:
        """Each way to split it: the first hop, the rest with `{}` for that hop's answer, and column names."""
        wording = self._wording(question)
        if spread := spread_of(wording):
            label = item_label(spread.set)
            described = spread.set if spread.set.startswith("the ") else f"the {spread.set}"
            return [(wording.question(f"what are {described}"), spread.each, (label, spread.noun))]
        return [(split.inner, split.outer("{}"), (split.head, "value")) for split in splits(wording)]

    def _by_alias(self, question: str) -> Iterator[Outcome]:
        """The text's answer under another name that the graph gives the entity."""
        names = self._wording(question).names
        relations = self._graph.schema().relations.values()
        naming = {r.name for r in relations if r.role in (Role.LABEL, Role.ALIAS)}
        for name, matches in zip(names, self._graph.lookup(names), strict=True):
            if len(matches) != 1:
                continue
            (facts,) = self._graph.facts([matches[0].term])
            others = [f for f in facts if f.relation in naming and fold(f.object) != fold(name)]
            for fact in [f for f in others if self._reading.searcher.mentioning(f.object, 1)][:_MOST_ALIASES]:
                if outcome := self._reading.read(question.replace(name, fact.object)):
                    step = (f"What else is {name} called?", fact.object)
                    yield _after(outcome, Finding(fact.object, 1, steps=(step,), facts=(fact,)))

    def _plan(self, question: str) -> Answer:
        return self._local.ask(question, entities=self._nodes, evidence=None)

    def _wording(self, question: str) -> Wording:
        return Wording(Query(self._reading.searcher.corpus, question))
