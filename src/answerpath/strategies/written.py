"""Answering with a plan that the user wrote."""

import time

from answerpath.core.answer import EVIDENCE_LIMIT, Answer, Usage
from answerpath.core.graph import Graph
from answerpath.core.terms import Kind
from answerpath.graph.written import read_plan, show_plan


def run_written(text: str, graph: Graph, evidence: int | None = EVIDENCE_LIMIT) -> Answer:
    """Run a plan. Nothing is guessed, so the confidence is 1."""
    started = time.perf_counter()
    plan = read_plan(text, graph)
    (result,) = graph.run([plan], evidence)
    return Answer(
        question=text,
        status="answered",
        answers=list(result.names),
        ids=[term.key if term.kind is Kind.ENTITY else None for term in result.terms],
        columns=list(result.columns),
        rows=[list(row) for row in result.rows],
        confidence=1.0,
        plan=show_plan(plan, graph),
        strategy="query",
        evidence=list(result.evidence),
        usage=Usage(time.perf_counter() - started),
    )
