"""Answering from documents, with the offline reader."""

import time
from collections.abc import Sequence
from dataclasses import replace

from answerpath.core.answer import EVIDENCE_LIMIT, Answer, Evidence, Rival, Usage
from answerpath.documents.answering import answer, calibrated
from answerpath.documents.chains import SpanReader
from answerpath.documents.findings import Finding, Outcome
from answerpath.documents.inquiry import Inquiry
from answerpath.documents.namesakes import excluded, undecided
from answerpath.documents.search import Searcher
from answerpath.documents.weights import shipped

MIN_CONFIDENCE = 0.15
"""Below this the text is taken not to say. It is low because a partly right answer counts as wrong."""


class ExtractiveStrategy:
    """Safe to share between threads."""

    def __init__(self, searcher: Searcher, reader: SpanReader) -> None:
        self.searcher = searcher
        self._reader = reader

    def ask(
        self,
        question: str,
        *,
        entities: Sequence[str] = (),
        evidence: int | None = EVIDENCE_LIMIT,
        explain: bool = False,
        min_confidence: float | None = None,
    ) -> Answer:
        """`entities` are ids of documents, which pick among namesakes."""
        started = time.perf_counter()
        inquiry = self._inquiry(question, entities)
        outcome = _outcome(inquiry)
        result = as_answer(question, outcome, evidence, explain, min_confidence)
        if result.status == "answered" and (candidates := undecided(inquiry)):
            reason = f"{len(candidates)} documents are about something of that name. Say which you mean."
            result = Answer(question=question, status="ambiguous", reason=reason, candidates=candidates)
        return replace(result, usage=Usage(time.perf_counter() - started))

    def read(self, question: str) -> Outcome | None:
        """The best answer, however unlikely."""
        return _outcome(self._inquiry(question, ()))

    def _inquiry(self, question: str, entities: Sequence[str]) -> Inquiry:
        barred = excluded(self.searcher, question, entities)
        return Inquiry(self.searcher, self._reader, shipped("selector"), question, barred)


def _outcome(inquiry: Inquiry) -> Outcome | None:
    outcome = answer(inquiry)
    return calibrated(shipped("selector"), outcome) if outcome else None


def as_answer(
    question: str, outcome: Outcome | None, evidence: int | None, explain: bool, min_confidence: float | None
) -> Answer:
    """An outcome in the public form, or no answer if it is too unlikely."""
    if outcome is None:
        return Answer(question=question, status="no_answer", reason="The documents do not say.")
    threshold = MIN_CONFIDENCE if min_confidence is None else min_confidence
    confidence = round(outcome.confidence, 4)
    if outcome.confidence < threshold:
        reason = f"The documents do not seem to say (confidence {confidence:.2f}, below {threshold:g})."
        rivals = [_rival(finding, "too unlikely") for finding in (*outcome.findings, *outcome.rivals)]
        shown = rivals if explain else None
        return Answer(question=question, status="no_answer", reason=reason, rivals=shown)
    merged: dict[str, Finding] = {}
    for finding in outcome.findings:
        merged[finding.text] = finding.after(merged[finding.text]) if finding.text in merged else finding
    findings = list(merged.values())
    return Answer(
        question=question,
        status="answered",
        answers=list(merged),
        ids=[finding.id for finding in findings],
        columns=list(outcome.columns),
        rows=[list(row) for row in outcome.rows],
        confidence=confidence,
        plan=_plan(outcome.findings[:1] if outcome.rows else findings),
        evidence=[Evidence(f.text, list(f.facts), list(f.quotes)) for f in findings[:evidence]],
        rivals=[_rival(finding, "less likely") for finding in outcome.rivals] if explain else None,
    )


def _plan(findings: Sequence[Finding]) -> str | None:
    """The questions that were put to the text, with their answers. It is an account, and cannot be run."""
    steps = dict.fromkeys(step for finding in findings for step in finding.steps)
    return "; ".join(f"{question} → {found}" for question, found in steps) or None


def _rival(finding: Finding, why: str) -> Rival:
    return Rival(_plan([finding]) or "", round(finding.confidence, 4), [finding.text], why)
