"""`write`: the model writes a whole plan. It is parsed, checked against the graph, run, and repaired."""

from collections.abc import Iterator
from dataclasses import replace

from answerpath.core.answer import Answer
from answerpath.core.errors import InputError
from answerpath.core.plan import Count, Exists, Follow, Nodes, Plan, Unite
from answerpath.core.terms import Kind
from answerpath.grounding.plan_prompt import NO_PLAN, find_plan, plan_request, show_edges
from answerpath.grounding.replies import parse_reply
from answerpath.models.calls import Reply, UnusableReply
from answerpath.planner.plan_names import read_plan, show_plan
from answerpath.strategies.job import Job
from answerpath.strategies.query import answer_from

# Estimates, not fitted: no model that is worth measuring was at hand.
_WRITTEN = 0.8
_REPAIRED = 0.85  # the share of that which is kept after each repair
_STRAY_START = 0.6  # and if the plan starts from an entity that the question does not name

_ENTITIES_SHOWN = 10


def write(job: Job) -> Answer:
    graph, vocabulary = job.data.graph, job.data.settings.vocabulary
    nodes = {m.term: m.name for mention in (*job.names, *job.mentions) for m in mention.matches}
    glossary = {**vocabulary.relations, **vocabulary.types, **vocabulary.terms}
    request = plan_request(job.question, graph, list(nodes.items())[:_ENTITIES_SHOWN], glossary)
    writing = _Writing(job)
    plan = job.client.ask(job.chat("escalate"), request, writing.read)
    if isinstance(plan, Answer):
        return plan
    confidence = _WRITTEN * _REPAIRED ** (writing.replies - 1)
    if isinstance(plan.start, Nodes) and any(
        t.kind is Kind.ENTITY and t not in nodes for t in plan.start.terms
    ):
        confidence *= _STRAY_START
    answer = answer_from(job.question, plan, graph, job.evidence, confidence=confidence, strategy="write")
    if job.planned.status == "answered" and set(job.planned.answers) == set(answer.answers):
        confidence = 1 - (1 - confidence) * (1 - job.planned.confidence)
    return replace(answer, confidence=round(min(confidence, 0.99), 4))


class _Writing:
    """Reads each reply in turn as a plan to run, or as a refusal. An error goes back to the model."""

    def __init__(self, job: Job) -> None:
        self._job, self._graph = job, job.data.graph
        self.replies = 0

    def read(self, reply: Reply) -> Plan | Answer:
        self.replies += 1
        text = find_plan(reply.text)
        if text is None:
            if reply.text.strip("`*\"' \n").upper().startswith(NO_PLAN):
                return self._job.refusal("The model found no plan for it among the graph's relations.")
            if parse_reply(reply.text).declined:
                return self._job.unless_planned(self._job.refusal("The model was unsure, and wrote no plan."))
            raise UnusableReply(
                f"it holds no plan. Write one that starts with from(, all( or having(, or {NO_PLAN}."
            )
        try:
            plan = read_plan(text, self._graph)
        except InputError as error:
            raise UnusableReply(str(error)) from None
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
    bare = all(isinstance(step, Unite) or (isinstance(step, Follow) and not step.path) for step in plan.steps)
    return isinstance(plan.start, Nodes) and bare and isinstance(plan.end, Count | Exists | None)
