"""`walk`: the answer is where a walk ends."""

import re

from answerpath.core.answer import Answer
from answerpath.core.plan import Count
from answerpath.core.terms import Kind
from answerpath.strategies.job import Job
from answerpath.strategies.query import answer_from
from answerpath.strategies.walker import Walker

_YES_OR_NO = re.compile(r"\W*(?:is|are|was|were|do|does|did|has|have)\b(?!.*\bor\b)", re.IGNORECASE)
_HOW_MANY = re.compile(r"\bhow many\b", re.IGNORECASE)


def walk(job: Job) -> Answer:
    decider, graph = job.decider(), job.data.graph
    if _YES_OR_NO.match(job.question):
        return job.refusal("A walk ends at nodes, so it cannot say yes or no. Try write or read-facts.")
    # A ranking of edges always has a best one, so the planner's judgement of the question comes first.
    if not decider.model and job.min_confidence != 0 and job.planned.status == "no_answer":
        return job.refusal(job.planned.reason or "")
    walker = Walker(job, decider)
    starts = walker.starts(1)
    if not starts:
        return job.refusal("The question names nothing in the graph to start from.")
    best = walker.walks(*starts[0], job.budget.beam or 1)[0]
    if not best.hops:
        return job.refusal(f"No relation of {starts[0][0].name} leads towards an answer.")
    counts = _HOW_MANY.search(job.question) and graph.explore([best.plan])[0].kind is Kind.ENTITY
    plan = best.plan.ending(Count()) if counts else best.plan
    return answer_from(
        job.question, plan, graph, job.evidence, confidence=round(best.chance, 4), strategy="walk"
    )
