"""What walks gather for a reader: facts, and the passages behind them. The budget goes to recall."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from more_itertools import roundrobin

from answerpath.core.answer import Evidence
from answerpath.core.graph import Match
from answerpath.core.passages import Passage
from answerpath.core.records import Role
from answerpath.core.terms import Fact, Term
from answerpath.documents.namesakes import excluded
from answerpath.grounding.support import Shown
from answerpath.planner.plan_names import read_plan
from answerpath.strategies.job import Job
from answerpath.strategies.walker import Walker

_STARTS, _BEAM = 2, 3
_VISITED = 60  # nodes whose own facts are read
_SURE_NAME = 2.0  # a mention's log-odds


@dataclass(frozen=True, slots=True)
class Walked:
    """`routes` holds each walk's paths, the likeliest walk first."""

    starts: list[Match] = field(default_factory=list)
    routes: list[list[Evidence]] = field(default_factory=list)


def walk_from_names(job: Job) -> Walked:
    """Walk from up to two entities that the question names. The local planner's own paths come first."""
    if not job.data.has_facts:
        return Walked()
    walker = Walker(job, job.decider(for_reader=True))
    starts = walker.starts(_STARTS)
    each = [walker.walks(match, 1.0, job.budget.beam or _BEAM) for match, _ in starts]
    plans = [walk.plan for walk in roundrobin(*each) if walk.hops]
    if job.budget.planner and job.planned.answers:
        plans.insert(0, read_plan(job.planned.plan or "", job.data.graph))
    routes = [list(result.evidence) for result in job.data.graph.run(plans, job.budget.facts)]
    return Walked([match for match, _ in starts], routes)


def facts_of(job: Job, walked: Walked) -> Shown:
    """Whole paths first, each walk's first before any walk's second; then the visited nodes' own facts."""
    budget, graph = job.budget, job.data.graph
    facts: dict[Fact, None] = {}
    for path in chain((route[0] for route in walked.routes if route), *walked.routes):
        if len(facts.keys() | path.facts) <= budget.facts or not facts:
            facts |= dict.fromkeys(path.facts)
    nodes = dict.fromkeys([*(match.term for match in walked.starts), *map(Term, _visited(facts))])
    naming = {it.name for it in graph.schema().relations.values() if it.role is Role.LABEL}
    own = [
        [fact for fact in held if fact.relation not in naming or fact.object != fact.subject]
        for held in graph.facts(list(nodes)[:_VISITED], budget.facts_per_node)
    ]
    starts, rest = own[: len(walked.starts)], own[len(walked.starts) :]
    for fact in chain(roundrobin(*starts), roundrobin(*rest)):
        if len(facts) < budget.facts:
            facts[fact] = None
    sure = [mention for mention in job.names if mention.score >= _SURE_NAME] or job.names
    named = [{_end(match) for match in mention.matches} for mention in sure]
    if strays := {_end(match) for match in walked.starts}.difference(*named):
        named = [keys | strays for keys in named[:1]] + named[1:]
    likeliest = walked.routes[0] if job.budget.planner and job.planned.answers else []
    reached = {path.answer: path.facts for path in likeliest if facts.keys() >= set(path.facts)}
    return Shown(list(facts), (), named, reached)


def passages_of(job: Job, walked: Walked, most: int) -> list[Passage]:
    """The passages that the graph leads to. Failing those, the walk is along the names by which passages
    mention each other, from those that the question names or, failing those too, that share its words.
    """
    passages = distinct(job, walked_passages(job, walked), most)
    for mode in ("links", "fast"):
        if not passages:
            passages = distinct(job, (hit.passage for hit in job.data.search(job.question, most, mode)), most)
    return passages


def walked_passages(job: Job, walked: Walked) -> Iterator[Passage]:
    """Each start's own passage, those behind each walked edge, the visited entities' own, and last those that
    mention a start.
    """
    searcher, starts = job.data.searcher, [match.name for match in walked.starts]
    paths = list(roundrobin(*walked.routes))[:_VISITED]
    facts = list(dict.fromkeys(fact for path in paths for fact in path.facts))
    for name in starts:
        yield from searcher.about(name, 1)
    yield from filter(None, map(job.data.originals.passage_of, facts))
    for name in dict.fromkeys(name for fact in facts for name in (fact.subject, fact.object)):
        yield from searcher.about(name, 1)
    yield from roundrobin(*map(searcher.mentioning, starts))


def distinct(job: Job, passages: Iterable[Passage], most: int) -> list[Passage]:
    """The first few that differ. With `pages`, each stands for its whole document."""
    searcher = job.data.searcher
    barred = set(map(searcher.corpus.passage, excluded(searcher, job.question, job.entities)))
    kept: dict[tuple[str, str, int], Passage] = {}
    for passage in passages:
        if len(kept) == most:
            break
        if passage not in barred:
            whole = job.data.originals.page_of(passage) if job.budget.pages else passage
            kept.setdefault((whole.source, whole.document, whole.start), whole)
    return list(kept.values())


def _end(match: Match) -> str:
    """As a fact's end is known: an entity by its id, and a value by its text."""
    return match.name if match.term.kind else match.term.key


def _visited(facts: Iterable[Fact]) -> Iterator[str]:
    return (node for fact in facts for node in (fact.subject_id, fact.object_id) if node is not None)
