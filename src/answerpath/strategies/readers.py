"""The strategies in which a model reads evidence. They differ only in how the evidence is chosen."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from more_itertools import roundrobin

from answerpath.core.answer import Answer
from answerpath.core.passages import Passage
from answerpath.grounding.reader_prompt import reader_request
from answerpath.grounding.replies import parse_reply, sections
from answerpath.grounding.support import Checked, Shown, Supported, check
from answerpath.models.calls import Reply, UnusableReply
from answerpath.strategies.gathering import distinct, facts_of, passages_of, walk_from_names
from answerpath.strategies.job import Job

# Estimates, not fitted: no model that is worth measuring was at hand.
_CITED = 0.8  # the confidence when every citation is real; half of it goes with their share
_UNCITED = 0.55  # when the support had to be found for the reader

_PASSAGES, _HYBRID_PASSAGES = 5, 10
_SEARCHES = 20  # in one step: enough for each item of a set
_PASSAGES_A_PAGE = 8  # so many more are searched for, to fill a budget of whole documents
_OWN_PASSAGES = 2
_QUERY_LENGTH = 300


def read_facts(job: Job) -> Answer:
    shown = facts_of(job, walk_from_names(job))
    answer = _read(job, shown)
    # The budget may hold only part of a large set. A reader that gives all it saw of it means the whole.
    whole = job.budget.planner and shown.reached and set(answer.answers) == set(shown.reached)
    if whole and set(job.planned.answers) > set(answer.answers):
        return replace(job.planned, strategy=job.strategy, confidence=answer.confidence)
    return answer


def read_source(job: Job) -> Answer:
    passages = passages_of(job, walk_from_names(job), job.budget.passages or _PASSAGES)
    return _read(job, Shown(passages=passages))


def rag(job: Job, steps: int = 1) -> Answer:
    return _read(job, Shown(passages=_search(job, job.question, job.budget.passages or _PASSAGES)), steps)


def multi_rag(job: Job) -> Answer:
    return rag(job, job.budget.steps)


def hybrid(job: Job) -> Answer:
    if not job.data.has_documents:
        return read_facts(job)
    most, walked = job.budget.passages or _HYBRID_PASSAGES, walk_from_names(job)
    in_turn = roundrobin(_search(job, job.question, most), passages_of(job, walked, most))
    shown = facts_of(job, walked) if job.data.has_facts else Shown()
    return _read(job, replace(shown, passages=distinct(job, in_turn, most)), job.budget.steps)


def _search(job: Job, query: str, most: int) -> list[Passage]:
    hits = job.data.search(query, most * (_PASSAGES_A_PAGE if job.budget.pages else 1), job.budget.search)
    return distinct(job, (hit.passage for hit in hits), most)


def _read(job: Job, shown: Shown, steps: int = 1) -> Answer:
    """Have the model read. Before the last step it may search instead of answering."""
    model = job.chat("read")
    if not shown.facts and not shown.passages:
        refusal = job.refusal("Nothing in the data bears on the question, so no model read it.")
        return job.unless_planned(refusal)
    searched: list[str] = []
    while True:
        steps -= 1
        may_search = steps > 0 and len(shown.passages) < job.budget.max_passages
        request = reader_request(job.question, shown, searched if may_search else None)
        text = job.client.ask(model, request, _legible)
        wanted = _wanted(text)
        if not wanted:
            return _answer(job, check(job.question, text, shown), searched)
        if not may_search:
            return job.unless_planned(job.refusal("The model still lacked something after its last search."))
        passages = _with_more(job, shown.passages, wanted)
        searched += [words for _, words in wanted]
        if len(passages) == len(shown.passages):
            steps = 1
        shown = replace(shown, passages=passages)


def _legible(reply: Reply) -> str:
    parsed = parse_reply(reply.text)
    broken = reply.text.lstrip().startswith(('{"', "{\n", '["', "```json")) and parsed.path != "json"
    if broken or not (parsed.answers or parsed.declined or _wanted(reply.text)):
        raise UnusableReply("it holds no answer. Start with a line `Answer: …`.")
    return reply.text


def _wanted(text: str) -> list[tuple[str, str]]:
    """The searches that a reply asks for, if it gives no answer."""
    if parse_reply(text, fallback=False).answers:
        return []
    parts = sections(text)
    asked = [(kind, words.strip("\"“”'`* ")) for kind in ("title", "search") for words in parts.get(kind, ())]
    return [(kind, words[:_QUERY_LENGTH]) for kind, words in dict.fromkeys(asked) if words][:_SEARCHES]


def _with_more(job: Job, passages: Sequence[Passage], wanted: Sequence[tuple[str, str]]) -> list[Passage]:
    """Each search's best passage comes before any search's second, so that every item of a set gets one."""
    found = []
    for kind, words in wanted:
        own = job.data.searcher.about(words, _OWN_PASSAGES) if kind == "title" else []
        found.append(own or _search(job, words, _PASSAGES))
    return distinct(job, chain(passages, roundrobin(*found)), job.budget.max_passages)


def _answer(job: Job, checked: Checked, searched: Sequence[str]) -> Answer:
    supported = checked.supported
    if not supported:
        # What the model said is not repeated: it may be invented, or dictated by the data.
        said = "finds no answer in" if checked.parsed.declined else "gave an answer that is not supported by"
        return job.unless_planned(job.refusal(f"The model {said} the evidence that it was shown."))
    cited = all(one.cited for one in supported)
    confidence = _CITED * (1 + checked.faithfulness) / 2 if cited else _UNCITED
    confidence *= len(supported) / (len(supported) + len(checked.unsupported))
    rows: list[list[str | None]] = [[one.item, one.evidence.answer] for one in supported if one.item]
    by_answer: dict[str, Supported] = {}
    for one in supported:
        earlier = by_answer.setdefault(one.evidence.answer, one).evidence
        earlier.facts.extend([fact for fact in one.evidence.facts if fact not in earlier.facts])
        earlier.quotes.extend([quote for quote in one.evidence.quotes if quote not in earlier.quotes])
    return Answer(
        question=job.question,
        status="answered",
        answers=list(by_answer),
        ids=[one.id for one in by_answer.values()],
        columns=["item", "value"] if rows else [],
        rows=rows,
        confidence=round(confidence, 4),
        plan=f"searched for {'; '.join(searched)}" if searched else None,
        strategy=job.strategy,
        evidence=[one.evidence for one in by_answer.values()][: job.evidence],
    )
