"""A plan's result as an answer, and answering with a plan that the user wrote."""

import time
from dataclasses import replace

from answerpath.core.answer import EVIDENCE_LIMIT, Answer, Usage
from answerpath.core.graph import Graph
from answerpath.core.plan import Plan
from answerpath.core.terms import Kind
from answerpath.planner.plan_names import present_plan, read_plan


def run_written(text: str, graph: Graph, evidence: int | None = EVIDENCE_LIMIT) -> Answer:
    """Run a plan. Nothing is guessed, so the confidence is 1."""
    started = time.perf_counter()
    answer = answer_from(text, read_plan(text, graph), graph, evidence, confidence=1.0, strategy="query")
    return replace(answer, understood=None, usage=Usage(time.perf_counter() - started))


def answer_from(
    question: str, plan: Plan, graph: Graph, evidence: int | None, *, confidence: float, strategy: str
) -> Answer:
    """What a plan gives, with its evidence."""
    (result,) = graph.run([plan], evidence)
    text, sentence = present_plan(plan, graph)
    return Answer(
        question=question,
        status="answered",
        answers=list(result.names),
        ids=[term.key if term.kind is Kind.ENTITY else None for term in result.terms],
        columns=list(result.columns),
        rows=[list(row) for row in result.rows],
        unit=result.unit,
        confidence=confidence,
        plan=text,
        understood=sentence,
        strategy=strategy,
        evidence=list(result.evidence),
    )


def at_least(answer: Answer, min_confidence: float | None) -> Answer:
    if answer.confidence >= (min_confidence or 0):
        return answer
    sure = answer.confidence
    return Answer(
        question=answer.question,
        status="no_answer",
        reason=f"The best plan has confidence {sure:.2f}, below the threshold of {min_confidence:g}.",
        confidence=sure,
        plan=answer.plan,
        understood=answer.understood,
    )
