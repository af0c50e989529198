"""Answering where documents have tables: a plan over their rows is weighed against their text."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from answerpath.core.answer import EVIDENCE_LIMIT, Answer, Quote, Usage
from answerpath.core.plan import Nodes
from answerpath.core.terms import Kind, Term
from answerpath.documents.tables import cells
from answerpath.language.matching import match_answers
from answerpath.language.numbers import read_amount, read_numeral
from answerpath.language.phrases import first_few
from answerpath.planner.plan_names import read_plan
from answerpath.sources.account import Account, document_tables
from answerpath.store.passages.split import is_row
from answerpath.store.passages.words import terms, words
from answerpath.strategies.crossing import LIKELY, SURE, CrossingStrategy
from answerpath.strategies.extractive import ExtractiveStrategy

if TYPE_CHECKING:
    from answerpath.strategies.local import LocalStrategy

_GUESS = 0.3  # below this, a plan over a document's tables is likelier a question about its prose
_TOTAL = re.compile(r"(?i)\b(?:sub)?totals?\b")
_SUMMING = re.compile(r"(?i)\b(?:total\w*|sum|all|overall|combined|(?:al)?together|both|and|across|since)\b")
_MOST_PLACES = 5
_TABLE_ID = re.compile(r"urn:table:\w+:")


class TablesOrText:
    """Where documents have tables: weighs a plan over those against the answer that there is without them.

    `tables` plans over all facts, and `others` sees these tables only as text. `readings` are by source name.
    Safe to share between threads.
    """

    def __init__(
        self,
        tables: LocalStrategy,
        others: LocalStrategy | ExtractiveStrategy | CrossingStrategy,
        readings: Mapping[str, Account],
    ) -> None:
        self._tables, self._graph, self._others = tables, tables.graph, others
        self._parts = {name: parts for name, one in readings.items() if (parts := document_tables(one))}
        self._types = {part["type"] for parts in self._parts.values() for part in parts}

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
        # The choice rests on the evidence, so some is needed even if none was asked for.
        shown = 1 if evidence == 0 else evidence
        options: dict[str, Any] = {"evidence": shown, "explain": explain, "min_confidence": min_confidence}
        if self._are_rows(map(Term, entities)):
            answer = self._tables.ask(question, entities=entities, **options)
        else:
            answer = self._others.ask(question, entities=entities, **options)
            if not entities and answer.status != "error":
                answer = self._weighed(self._tables.ask(question, **options), answer, min_confidence)
        reason = answer.reason and _TABLE_ID.sub("", answer.reason)
        usage = Usage(time.perf_counter() - started)
        return replace(answer, evidence=answer.evidence[:evidence], reason=reason, usage=usage)

    def _weighed(self, planned: Answer, other: Answer, least: float | None) -> Answer:
        row = self._row_behind(other)
        if planned.status == "ambiguous":
            is_ours = self._are_rows(Term(candidate.id) for candidate in planned.candidates)
            return planned if is_ours and (row or other.status == "no_answer") else other
        if not self._plans_over_tables(planned) or _only_names_file(planned):
            return other
        if reason := _fault_of_sum(planned):
            refusal = Answer(question=planned.question, status="no_answer", reason=reason)
            planned = replace(refusal, plan=planned.plan, understood=planned.understood)
        if planned.status != "answered":  # a blank cell, unless the plan was only too unlikely
            is_blank = planned.status == "no_answer" and not planned.confidence
            return planned if is_blank and (row or other.status == "no_answer") else other
        if other.status != "answered":
            # A document's table holds little of what may be asked, so a column may only seem to fit a word.
            floor = SURE if other.status == "ambiguous" or _passed_over(planned) else _GUESS
            return planned if planned.confidence >= (floor if least is None else least) else other
        if any(entry.facts for entry in other.evidence):
            return max(other, planned, key=lambda answer: answer.confidence)
        if _agree(planned, other):
            return other if other.rows else _with_quotes(planned, other)
        if row is None:
            return other if _prose_says_more(planned, other) else planned
        if self._states_total(row, planned):
            return other
        is_surer = other.confidence > max(SURE, planned.confidence) and not _TOTAL.search(row.quote)
        if is_surer and _passed_over(planned) and len(other.answers) == len(planned.answers):
            return other
        return planned if planned.confidence >= min(LIKELY, other.confidence) else other

    def _are_rows(self, terms: Iterable[Term]) -> bool:
        facts = (fact for some in self._graph.facts(list(terms), 1) for fact in some)
        return any(fact.source in self._parts and ", row " in (fact.locator or "") for fact in facts)

    def _plans_over_tables(self, answer: Answer) -> bool:
        parts = list(read_plan(answer.plan, self._graph).walk()) if answer.plan else []
        if any(getattr(part, "type", None) in self._types for part in parts):
            return True
        return self._are_rows(term for part in parts if isinstance(part, Nodes) for term in part.terms)

    def _row_behind(self, answer: Answer) -> Quote | None:
        """The row that an answer from text was read in, if its table is one of those that gave facts."""
        for quote in (quote for entry in answer.evidence[:1] for quote in entry.quotes[-1:]):
            if is_row(quote.quote) and (parts := self._parts.get(quote.source)):
                labels = [cell.text for cell in cells(quote.quote) if cell.text][:2]
                if any(
                    _TOTAL.search(label) or label in part["headings"] for label in labels for part in parts
                ):
                    return quote
                bare = [re.sub(r"[⁰¹²³⁴-⁹]+$|\[.*\]$", "", label) for label in labels]
                matches = (match.term for some in self._graph.lookup(bare) for match in some)
                return quote if self._are_rows(t for t in matches if t.kind is Kind.ENTITY) else None
        return None

    def _states_total(self, row: Quote, planned: Answer) -> bool:
        """Whether the question asks for just the total that a row states, and the plan gives another."""
        label, *figures = [cell.text for cell in cells(row.quote) if cell.text]
        if not _TOTAL.search(label) or any(match_answers(planned.answers, [], [f]).exact for f in figures):
            return False
        known = [label, row.locator or "", *(h for part in self._parts[row.source] for h in part["headings"])]
        return set(terms(label)) <= set(terms(planned.question)) <= set(terms(" ".join(known)))


def _only_names_file(planned: Answer) -> bool:
    """The column that holds a row's file fits any question that no other column does."""
    facts = (fact for entry in planned.evidence for fact in entry.facts)
    files = {
        fact.object for fact in facts if fact.relation == "document" and fact.source.endswith(fact.object)
    }
    return not (files.isdisjoint(planned.answers) or re.search(r"(?i)\b(?:document|file)", planned.question))


def _fault_of_sum(planned: Answer) -> str:
    """Blank cells do not add up to zero, and a thing's figures in several tables only if that is asked."""
    if not planned.answers or "| sum(" not in (plan := planned.plan or ""):
        return ""
    figures = [fact for entry in planned.evidence for fact in entry.facts if read_numeral(fact.object)]
    if planned.answers == ["0"] and not figures:
        return "The rows that were asked about have no value there."
    places = list(dict.fromkeys(f"{f.source} ({(f.locator or '').rpartition(', row ')[0]})" for f in figures))
    of_one = plan.startswith("from(") and len({fact.subject for fact in figures}) == 1
    if of_one and len(places) > 1 and not _SUMMING.search(planned.question):
        return (
            f"Several tables give that: {first_few(places, _MOST_PLACES)}. Say which, or ask for the total."
        )
    return ""


def _agree(planned: Answer, read: Answer) -> bool:
    """Whether both give the same, but for how a number or its unit is written."""
    if not planned.answers or len(planned.answers) != len(read.answers):
        return False
    if all(map(read_numeral, planned.answers)):
        ours, theirs = ({a and a.value for a in map(read_amount, one.answers)} for one in (planned, read))
        return ours == theirs
    return match_answers(planned.answers, planned.ids, read.answers).exact


def _passed_over(planned: Answer) -> set[int]:
    """The terms of the question that neither its plan nor the account of that plan holds."""
    said = f"{planned.plan} {planned.understood}".replace("_", " ")
    return set(terms(planned.question)) - set(terms(said))


def _with_quotes(planned: Answer, read: Answer) -> Answer:
    evidence = planned.evidence
    if len(planned.answers) == 1:
        evidence = [replace(entry, quotes=read.evidence[0].quotes) for entry in evidence]
    return replace(planned, evidence=evidence, confidence=max(planned.confidence, read.confidence))


def _prose_says_more(planned: Answer, read: Answer) -> bool:
    """Whether a sentence answers better than a table: it takes up more of the question, or is likelier."""
    quotes = [quote for entry in read.evidence for quote in entry.quotes]
    in_prose = set(terms(" ".join(f"{q.quote} {q.locator or ''} {q.source}" for q in quotes)))
    left = _passed_over(planned)
    names = {
        word.term for word in words(planned.question) if word.term and (word.capital or word.folded.isdigit())
    }
    if names - left - in_prose and planned.confidence >= LIKELY:
        return False
    if not planned.answers:
        return read.confidence >= LIKELY or planned.confidence < SURE
    # A table often lists only some of the things that a sentence counts.
    is_count = re.search(r"\| count\b", planned.plan or "") and read_amount(read.answers[0])
    if read.confidence >= LIKELY and (left & in_prose or (is_count and " where" not in (planned.plan or ""))):
        return True
    return planned.confidence < SURE and read.confidence > planned.confidence
