"""What each edge leads to. A profile is fetched when first needed, and kept until the graph is refreshed."""

import json
from collections.abc import Callable, Sequence
from dataclasses import astuple, replace

from answerpath.core.graph import Profile
from answerpath.core.plan import Edge, Follow, Having, Plan, Top
from answerpath.core.terms import Kind
from answerpath.store.cache import Namespace
from answerpath.store.query.graph import PROFILE_EXAMPLES, PROFILE_WHOLE, best_examples
from answerpath.store.remote.answers import frontier_requests, read_frontier
from answerpath.store.remote.requests import Kinds, Ranks, Request, ResultSets, first
from answerpath.store.remote.survey import Survey

_AT_ONCE = 2  # a server holds all of a query's sets in memory
_NAMES_SAMPLED = 512  # finding the holders of many names is slow, and tells the planner little


class Profiles:
    def __init__(
        self, survey: Survey, ask: Callable[[Sequence[Request]], ResultSets], cache: Namespace
    ) -> None:
        self._survey, self._ask, self._cache = survey, ask, cache
        self.known: dict[Edge, Profile] = {}

    def of(self, edges: Sequence[Edge]) -> list[Profile]:
        for edge in edges:
            if edge not in self.known and (kept := self._cache.get(_key(edge))):
                self._recall(edge, kept)
        missing = [edge for edge in dict.fromkeys(edges) if edge not in self.known]
        for start in range(0, len(missing), _AT_ONCE):
            some = missing[start : start + _AT_ONCE]
            reply = self._ask([request for edge in some for request in self._requests(edge)])
            for edge in some:
                self.known[edge] = self._read(edge, reply)
                self._cache.put(_key(edge), _encoded(self.known[edge]))
        return [self.known[edge] for edge in edges]

    def _recall(self, edge: Edge, kept: bytes) -> None:
        """A profile that an earlier release kept has no kinds, so just those are fetched."""
        profile = _decoded(kept)
        if profile.targets and not profile.kinds:
            targets = self._requests(edge)[1]
            profile = replace(profile, kinds=_kinds(self._ask([targets]), targets))
            self._cache.put(_key(edge), _encoded(profile))
        self.known[edge] = profile

    def _requests(self, edge: Edge) -> list[Request]:
        sources = Plan(Having(edge))
        targets = sources.then(Follow((edge,))) if edge.qualifier else Plan(Having(edge.reversed()))
        sample = first(targets, _NAMES_SAMPLED if edge.relation in self._survey.naming else PROFILE_WHOLE)
        busiest = Top((edge.reversed(),), k=PROFILE_EXAMPLES, by_count=True)
        fans = Ranks(sample.then(busiest), busiest)
        return [Kinds(sources), Kinds(targets), fans, *frontier_requests(sample, self._survey)]

    def _read(self, edge: Edge, reply: ResultSets) -> Profile:
        sources, targets, fans, sample, *_ = self._requests(edge)
        reached = read_frontier(sample.plan, reply, self._survey)
        return Profile(
            kind=reached.kind,
            sources=sum(count for _, count in reply.rows[sources]),
            targets=sum(count for _, count in reply.rows[targets]),
            facts=self._survey.facts.get(edge.relation, 0),
            blank=sum(count for kind, count in reply.rows[sample] if kind is None) / (reached.size or 1),
            types=reached.types,
            onward=reached.edges,
            examples=best_examples((reply.name(term), int(fan)) for term, fan in reply.rows[fans]),
            kinds=_kinds(reply, targets),
        )


def _kinds(reply: ResultSets, request: Request) -> frozenset[Kind]:
    return frozenset(kind or Kind.ENTITY for kind, count in reply.rows[request] if count)


def _key(edge: Edge) -> str:
    return json.dumps(astuple(edge)[: 4 if edge.type else 3])


def _encoded(it: Profile) -> bytes:
    onward = [(astuple(edge), share) for edge, share in it.onward.items()]
    counts = it.sources, it.targets, it.facts, it.blank
    return json.dumps([it.kind, counts, it.types, onward, it.examples, sorted(it.kinds)]).encode()


def _decoded(content: bytes) -> Profile:
    kind, (sources, targets, facts, blank), types, onward, examples, *later = json.loads(content)
    edges = {Edge(*edge): share for edge, share in onward}
    kinds = frozenset(map(Kind, later[0] if later else ()))
    return Profile(Kind(kind), sources, targets, facts, blank, types, edges, tuple(examples), kinds)
