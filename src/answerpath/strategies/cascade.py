"""Running a strategy by name, and `auto`: the local engine first, and a model only when that is unsure."""

from collections.abc import Callable
from dataclasses import replace

from answerpath.core.answer import Answer, Candidate
from answerpath.core.errors import InputError
from answerpath.core.plan import Nodes
from answerpath.core.spans import EXTRACTION
from answerpath.models.calls import UnusableReply
from answerpath.planner.graphs.diagnose import describe
from answerpath.planner.plan_names import read_plan
from answerpath.strategies import readers
from answerpath.strategies.job import TRUSTED, Job
from answerpath.strategies.walk import walk
from answerpath.strategies.write import write

_FOR_FACTS: dict[str, Callable[[Job], Answer]] = {
    "walk": walk,
    "write": write,
    "read-facts": readers.read_facts,
}
_FOR_TEXT: dict[str, Callable[[Job], Answer]] = {
    "read-source": readers.read_source,
    "rag": readers.rag,
    "multi-rag": readers.multi_rag,
}


def check_strategy(job: Job) -> None:
    """Refuse a strategy that the data or the models cannot serve."""
    name, data = job.strategy, job.data
    if name in _FOR_FACTS and not data.has_facts:
        raise InputError(
            f"the strategy {name} needs facts, and there are only documents. Use hybrid, or make a graph of "
            "them with `answerpath add --extract`"
        )
    if name in _FOR_TEXT and not data.has_documents:
        raise InputError(f"the strategy {name} needs documents, and there are only facts. Use read-facts")
    if name == "walk":
        job.decider()
    elif name != "auto":
        job.chat("escalate" if name == "write" else "read")


def answer_job(job: Job, offline: Callable[[], Answer]) -> Answer:
    """`offline` gives the local engine's answer, which `auto` tries first."""
    answer = _escalate(job, offline()) if job.strategy == "auto" else _run(job)
    if answer.status == "answered" and answer.confidence < (job.min_confidence or 0):
        reason = (
            f"The answer has confidence {answer.confidence:.2f}, below the {job.min_confidence:g} asked for."
        )
        refusal = job.refusal(reason, answer.plan)
        return replace(refusal, strategy=answer.strategy, confidence=answer.confidence)
    return answer


def _run(job: Job) -> Answer:
    if job.strategy == "read-facts" and job.budget.planner and job.planned.status == "ambiguous":
        return replace(job.planned, strategy=job.strategy)  # only the user can say which is meant
    answer = {**_FOR_FACTS, **_FOR_TEXT, "hybrid": readers.hybrid}[job.strategy](job)
    return (answer.strategy in ("walk", "write") and _namesakes(job, answer)) or answer


def _namesakes(job: Job, answer: Answer) -> Answer | None:
    """An `ambiguous` answer, if a model picked among namesakes with nothing to tell it which."""
    if answer.status != "answered" or len(job.names) != 1:
        return None
    graph, matches = job.data.graph, job.names[0].matches
    plan = read_plan(answer.plan or "", graph)
    picked = next((match for match in matches if plan.start == Nodes((match.term,))), None)
    alike = [m for m in matches if picked and (m.name, m.term.kind) == (picked.name, picked.term.kind)]
    if len(alike) < 2:
        return None
    results = graph.run([replace(plan, start=Nodes((match.term,)), end=None) for match in alike], evidence=0)
    if len({frozenset(result.terms) for result in results if result.terms}) < 2:
        return None
    described = describe(graph, [match.term for match in alike])
    return Answer(
        question=job.question,
        status="ambiguous",
        candidates=[Candidate(m.term.key, m.name, text) for m, text in zip(alike, described, strict=True)],
        reason=f'"{alike[0].name}" could be any of {len(alike)} entities. Pick one by its id with --entity.',
        strategy=answer.strategy,
    )


def _escalate(job: Job, local: Answer) -> Answer:
    """The local answer if it is sure enough; else `write` for a graph and `hybrid` for text."""
    threshold = max(job.models.escalate_below, job.min_confidence or 0)
    sure = local.status == "answered" and local.confidence >= threshold
    if sure or local.status in ("ambiguous", "error"):
        return local
    model, data = job.models.for_role("escalate"), job.data
    trusted = local.status == "answered" and local.confidence >= TRUSTED
    ladder = _ladder(job, chat=bool(model) and not str(model).startswith("jev:"))
    job = replace(job, models=replace(job.models, read=job.models.read or model))
    answer = local
    for name in ladder:
        try:
            answer = _run(replace(job, strategy=name))
        except UnusableReply as error:  # a model that cannot write a plan may still read
            if error.finish != "complete" or (name == ladder[-1] and not trusted):
                raise
            continue
        if answer.status != "no_answer" and not (answer.strategy == "local" and data.has_documents):
            return replace(answer, rivals=local.rivals)
    if answer is local or (trusted and data.has_documents):
        return local
    reasons = dict.fromkeys(filter(None, (local.reason, answer.reason)))
    return replace(answer, reason=" ".join(reasons) or None, rivals=local.rivals)


def _ladder(job: Job, *, chat: bool) -> list[str]:
    """A graph that was extracted from text has lost detail, so it only guides the reading of that text."""
    data = job.data
    if not chat:
        return ["walk"] if data.has_facts else []
    curated = any(source.rows and EXTRACTION not in source.reading for source in data.sources)
    return ["write"] * curated + ["hybrid"] * data.has_documents
