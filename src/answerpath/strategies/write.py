"""`write`: the model writes a whole plan. It is parsed, checked against the graph, run, and repaired."""

from collections.abc import Iterator
from dataclasses import replace

from answerpath.core.answer import Answer
from answerpath.core.errors import InputError
from answerpath.core.plan import (
    Connection,
    Count,
    Exists,
    Follow,
    Having,
    Instances,
    Nodes,
    OfType,
    Plan,
    Shift,
    Unite,
)
from answerpath.core.terms import Kind, Term
from answerpath.grounding.plan_prompt import NO_PLAN, find_plan, plan_request, show_edges
from answerpath.grounding.replies import parse_reply
from answerpath.models.calls import Reply, UnusableReply
from answerpath.planner.plan_names import read_plan, show_plan
from answerpath.planner.signature import GraphSignature
from answerpath.runtime.budget import check_time
from answerpath.strategies.job import Job
from answerpath.strategies.query import answer_from

# Estimates, not fitted: no model that is worth measuring was at hand.
_WRITTEN = 0.8
_REPAIRED = 0.85  # the share of that which is kept after each repair
_STRAY_START = 0.6  # and if the plan starts from an entity that the question does not name

_ENTITIES_SHOWN = 10
_READS_FACTS = (Instances, Having, OfType, Shift, Connection)  # and whatever has a path


def write(job: Job) -> Answer:
    graph, vocabulary = job.data.graph, job.data.settings.vocabulary
    nodes = {m.term: m.name for mention in (*job.names, *job.mentions) for m in mention.matches}
    glossary = {**vocabulary.relations, **vocabulary.types, **vocabulary.terms}
    shown = list(nodes.items())[:_ENTITIES_SHOWN]
    request = plan_request(job.question, graph, shown, glossary, GraphSignature(graph).unit)
    writing = _Writing(job)
    plan, answer = job.client.ask(job.chat("escalate"), request, writing.read)
    if plan is None:
        return answer
    confidence = _WRITTEN * _REPAIRED ** (writing.replies - 1)
    if any(term.kind is Kind.ENTITY and term not in nodes for term in _starts(plan)):
        confidence *= _STRAY_START
    if job.planned.status == "answered" and set(job.planned.answers) == set(answer.answers):
        confidence = 1 - (1 - confidence) * (1 - job.planned.confidence)
    return replace(answer, confidence=round(min(confidence, 0.99), 4))


class _Writing:
    """Reads each reply in turn as a plan to run, or as a refusal. An error goes back to the model."""

    def __init__(self, job: Job) -> None:
        self._job, self._graph = job, job.data.graph
        self.replies = 0

    def read(self, reply: Reply) -> tuple[Plan | None, Answer]:
        """A refusal has no plan. Some kinds and units are seen to clash only when the plan runs."""
        check_time()
        self.replies += 1
        job = self._job
        try:
            plan = self._plan(reply)
            if isinstance(plan, Answer):
                return None, plan
            return plan, answer_from(
                job.question, plan, self._graph, job.evidence, confidence=0, strategy="write"
            )
        except InputError as error:
            raise UnusableReply(str(error)) from None

    def _plan(self, reply: Reply) -> Plan | Answer:
        text = find_plan(reply.text)
        if text is None:
            if reply.text.strip("`*\"' \n").upper().startswith(NO_PLAN):
                return self._job.refusal("The model found no plan for it among the graph's relations.")
            if parse_reply(reply.text).declined:
                return self._job.unless_planned(self._job.refusal("The model was unsure, and wrote no plan."))
            raise UnusableReply(
                f"it holds no plan. Write one that starts with from(, all( or having(, or {NO_PLAN}."
            )
        plan = read_plan(text, self._graph)
        if any(map(_states_its_answer, _branches(plan))):
            raise UnusableReply(
                "it only names nodes. A plan must reach its answer through the graph's facts."
            )
        if gap := self._gap(plan):
            if self.replies == 1:
                raise UnusableReply(f"{gap} If the graph lacks the fact, reply {NO_PLAN}.")
            return self._job.refusal(f"The graph does not say: {gap}", show_plan(plan, self._graph))
        return plan

    def _gap(self, plan: Plan) -> str | None:
        """Where a hop leads nowhere. A filter that nothing passes is no gap: its answer is the empty set."""
        prefixes = [Plan(plan.start, plan.steps[:length]) for length in range(len(plan.steps) + 1)]
        frontiers = self._graph.explore(prefixes)
        if frontiers[-1].size:
            return None
        empty = next(length for length, frontier in enumerate(frontiers) if not frontier.size)
        step = plan.steps[empty - 1] if empty else None
        if not isinstance(step, Follow):
            return None
        there = frontiers[empty - 1].edges
        if step.others and step.path[0] in there:  # there are some, but no others
            return None
        counted = isinstance(plan.end, Count | Exists) and empty == len(plan.steps)
        if counted and self.replies > 1:  # the model was told, and holds that there are none
            return None
        shown = show_plan(prefixes[empty], self._graph)
        return (
            f"{shown} reaches nothing. The paths before its last step are: {show_edges(there, self._graph)}."
        )


def _branches(plan: Plan) -> Iterator[Plan]:
    yield plan
    for step in plan.steps:
        if isinstance(step, Unite) and plan.end is None and step is plan.steps[-1]:
            yield from _branches(step.plan)


def _states_its_answer(plan: Plan) -> bool:
    """Whether it reads no fact, but for any in the plans that it unites with."""
    own = replace(plan, steps=tuple(step for step in plan.steps if not isinstance(step, Unite)))
    return not any(
        isinstance(part, _READS_FACTS) or getattr(part, "path", ())
        for part in (plan if plan.end else own).walk()
    )


def _starts(plan: Plan) -> list[Term]:
    """The nodes that a plan starts from, or if it only calculates, that those within it do."""
    parts = plan.walk() if plan.start == Nodes(()) else [plan]
    starts = (part.start for part in parts if isinstance(part, Plan))
    return [term for start in starts if isinstance(start, Nodes) for term in start.terms]
