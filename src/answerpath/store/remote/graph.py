"""A database's graph as a `core.graph.Graph`."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from answerpath.core.answer import EVIDENCE_LIMIT
from answerpath.core.graph import Frontier, Graph, Match, Profile, Result, Schema
from answerpath.core.plan import Aggregate, Count, Edge, Exists, Nodes, Plan, Unite
from answerpath.core.records import Role
from answerpath.core.terms import Fact, Term
from answerpath.runtime.budget import one_run
from answerpath.store.cache import Namespace
from answerpath.store.query.execute import by_facts
from answerpath.store.query.memo import Memo
from answerpath.store.query.ontology import with_subclasses
from answerpath.store.query.results import result_of
from answerpath.store.query.today import as_of_today
from answerpath.store.remote import answers, names
from answerpath.store.remote.abilities import is_on_sets, refuse_positions
from answerpath.store.remote.excerpt import Fragment
from answerpath.store.remote.facts import statement, to_fact
from answerpath.store.remote.guesses import next_plans
from answerpath.store.remote.mirror.execute import Mirror
from answerpath.store.remote.mirror.fetching import FetchedFacts
from answerpath.store.remote.mirror.proofs import MirrorProver
from answerpath.store.remote.needs import Needs
from answerpath.store.remote.profiles import Profiles
from answerpath.store.remote.requests import Members, Request, ResultSets, Server, Triples, first
from answerpath.store.remote.survey import Survey

FRESH_SECONDS = 10.0
"""How long the planner may reuse what it has seen. An answer with evidence is always read anew."""
SMALL = 200
"""A set of up to this many members comes with its frontier."""
_ITEMS_KEPT = 500_000
_ENTRY_WEIGHT = 50
_GUESSES = 10  # sets fetched ahead of need, with one query


@dataclass
class _Seen:
    since: float = field(default_factory=time.monotonic)
    frontiers: Memo[Plan, Frontier] = field(default_factory=lambda: Memo(_ITEMS_KEPT))
    results: Memo[Plan, Result] = field(default_factory=lambda: Memo(_ITEMS_KEPT))
    named: list[Plan] = field(default_factory=list)  # nodes just looked up, which will be explored next


class RemoteGraph:
    """`index` is the local name index, if there is one. `source` is the name that facts are cited by."""

    def __init__(
        self, server: Server, survey: Survey, index: Graph | None, source: str, cache: Namespace
    ) -> None:
        self.server = server
        self._survey, self._index, self._source = survey, index, source
        self._profiles = Profiles(survey, self._ask, cache)
        self._latest = _Seen()

    def schema(self) -> Schema:
        return self._survey.schema

    def profiles(self, edges: Sequence[Edge]) -> list[Profile]:
        return self._profiles.of(edges)

    def lookup(
        self, phrases: Sequence[str], how: Literal["exact", "part", "near"] = "exact", limit: int = 20
    ) -> list[list[Match]]:
        if self._index:
            found = names.from_index(self._index.lookup(phrases, how, limit))
        else:
            whole = phrases if how == "exact" else [""] * len(phrases)
            found = names.from_server(self.server, self._survey, whole, limit)
        named = [Plan(Nodes((match.term,))) for some in found for match in some[:2] if not match.term.kind]
        self._seen.named = [*self._seen.named, *named][-_GUESSES:]
        return found

    def explore(self, plans: Sequence[Plan]) -> list[Frontier]:
        seen, survey = self._seen, self._survey
        known = {plan: frontier for plan in plans if (frontier := seen.frontiers.get(plan))}
        wanted = [plan for plan in plans if plan not in known]
        if wanted:
            near = next_plans(wanted[0], survey.schema, seen.frontiers.get, self._profiles.known.get)
            wanted += [plan for plan in (*seen.named, *near) if not seen.frontiers.get(plan)][:_GUESSES]
            seen.named = []
        sets = {plan: self._as_set(self._prepared(plan)) for plan in wanted}
        some = {plan: Members(first(there, SMALL)) for plan, there in sets.items()}
        reply = self._ask(
            [r for plan in some for r in (some[plan], *answers.frontier_requests(sets[plan], survey))]
        )
        for plan, members in some.items():
            frontier = known[plan] = answers.read_frontier(sets[plan], reply, survey)
            seen.frontiers.keep(plan, frontier, _ENTRY_WEIGHT + len(frontier.edges) + len(frontier.types))
            is_whole = frontier.size <= SMALL and sets[plan] == plan
            if is_whole and answers.answers_request(plan) == Members(plan):
                reply.rows[Members(plan)] = reply.rows[members]
                self._result(plan, self._needs(plan, 0), reply, 0)
        return [known[plan] for plan in plans]

    def run(self, plans: Sequence[Plan], evidence: int | None = EVIDENCE_LIMIT) -> list[Result]:
        return self._run(list(map(self._prepared, plans)), evidence)

    def facts(self, terms: Sequence[Term], limit: int = 50) -> list[list[Fact]]:
        plans = [Plan(Nodes((term,))) for term in terms]
        wanted = [
            [Triples(plan, edge, limit=limit) for edge in frontier.edges if not edge.qualifier]
            for plan, frontier in zip(plans, self.explore(plans), strict=True)
        ]
        reply, found = self._ask([request for some in wanted for request in some]), []
        for some in wanted:
            turns = sorted(
                (turn, request.edge.inverse, statement(request.edge, row))
                for request in some
                for turn, row in enumerate(
                    sorted({row[:3] for row in reply.rows[request] if not any(row[3:])})
                )
            )
            chosen = dict.fromkeys(item[2] for item in sorted(turns[:limit], key=lambda item: item[1]))
            found.append([to_fact(stated, reply, self._survey, self._source) for stated in chosen])
        return found

    def forget(self) -> None:
        """Drop the sets and frontiers that have been seen."""
        self._latest = _Seen()

    @property
    def _seen(self) -> _Seen:
        if time.monotonic() - self._latest.since > FRESH_SECONDS:
            self.forget()
        return self._latest

    def _prepared(self, plan: Plan) -> Plan:
        return with_subclasses(as_of_today(plan), self._survey.with_role(Role.SUBTYPE))

    def _run(self, plans: Sequence[Plan], evidence: int | None) -> list[Result]:
        on_sets = [plan for plan in plans if is_on_sets(plan, self._survey)]
        others = [plan for plan in plans if not is_on_sets(plan, self._survey)]
        for plan in others:
            refuse_positions(plan)
        with one_run():
            results = self._run_on_sets(on_sets, evidence) | self._run_mirrored(others, evidence)
        return [results[plan] for plan in plans]

    def _run_mirrored(self, plans: Sequence[Plan], evidence: int | None) -> dict[Plan, Result]:
        known = {plan: result for plan in plans if evidence == 0 and (result := self._seen.results.get(plan))}
        if not (plans := [plan for plan in plans if plan not in known]):
            return known
        shown = None if evidence is None else EVIDENCE_LIMIT
        mirror = Mirror(FetchedFacts(self._survey, self._ask, SMALL), self._source, shown)
        sets = (
            by_facts(plan)[0] if isinstance(plan.end, Aggregate) else Plan(plan.start, plan.steps)
            for plan in plans
        )
        mirror.facts.peek(plan for plan in sets if is_on_sets(plan, self._survey))

        def excerpt(plan: Plan, terms: Sequence[Term]) -> Fragment:
            needs = self._no_needs(evidence)
            needs.of_members(plan, Plan(Nodes(tuple(terms))))
            return self._fragment(needs, (), self._ask(needs.requests()))

        prover = MirrorProver(mirror, shown, excerpt)
        return known | {plan: self._kept(plan, result_of(mirror, plan, evidence, prover)) for plan in plans}

    def _as_set(self, plan: Plan) -> Plan:
        """A plan with the same set, in a form that the server takes."""
        if is_on_sets(plan, self._survey):
            return plan
        refuse_positions(plan)
        with one_run():
            mirror = Mirror(FetchedFacts(self._survey, self._ask, SMALL), self._source, EVIDENCE_LIMIT)
            if there := mirror.on_server(plan):
                return there
            parts = mirror.facts.plans_for(mirror.reached(plan.start, plan.steps).nodes.tolist())[0]
        return Plan(Nodes(()), tuple(map(Unite, parts)))

    def _run_on_sets(self, plans: Sequence[Plan], evidence: int | None) -> dict[Plan, Result]:
        known = {plan: result for plan in plans if evidence == 0 and (result := self._recalled(plan))}
        if evidence:  # which answers come first, so that only their proofs are fetched
            self._run([plan for plan in plans if plan.end is None and not self._is_small(plan)], 0)
        needs = {plan: self._needs(plan, evidence) for plan in plans if plan not in known}
        guesses = {plan: self._recalled(plan) for plan in needs}
        reply = self._ask([request for plan in needs for request in _requests(plan, needs[plan])])
        for plan, guess in guesses.items():
            terms = answers.read_answers(plan, reply)
            if evidence and guess and plan.end is None and list(guess.terms[:evidence]) != terms[:evidence]:
                # The graph has changed, so the proofs may be those of other answers.
                needs[plan] = self._needs(plan, None)
                known[plan] = self._result(
                    plan, needs[plan], self._ask(_requests(plan, needs[plan])), evidence
                )
            else:
                known[plan] = self._result(plan, needs[plan], reply, evidence)
        return known

    def _ask(self, requests: Sequence[Request]) -> ResultSets:
        return self.server.ask(self._survey, requests, lambda plan: self._run([plan], 0)[0].terms)

    def _recalled(self, plan: Plan) -> Result | None:
        seen = self._seen
        if isinstance(plan.end, Count | Exists) and (
            frontier := seen.frontiers.get(Plan(plan.start, plan.steps))
        ):
            excerpt = Fragment(
                {plan: [answers.of_size(plan, frontier.size)]}, (), ResultSets({}), self._survey, ""
            )
            return result_of(excerpt, plan, 0)
        return seen.results.get(plan)

    def _is_small(self, plan: Plan) -> bool:
        if isinstance(plan.start, Nodes) and not plan.steps:
            return len(plan.start.terms) <= SMALL
        if result := self._seen.results.get(plan):
            return len(result.terms) <= SMALL
        return False

    def _no_needs(self, evidence: int | None) -> Needs:
        def sizes(plans: list[Plan]) -> list[int]:
            return [int(result.names[0]) for result in self._run([one.ending(Count()) for one in plans], 0)]

        return Needs(self._survey, None if evidence is None else EVIDENCE_LIMIT, sizes, self._is_small)

    def _needs(self, plan: Plan, evidence: int | None) -> Needs:
        needs = self._no_needs(evidence)
        if evidence != 0 and plan.end is not None:
            needs.of_value(plan)
        elif evidence != 0:
            guess = self._recalled(plan) if evidence and not self._is_small(plan) else None
            shown = tuple(guess.terms[:evidence]) if guess else ()
            nameable = shown and not any(term.kind or term.key.startswith("_:") for term in shown)
            needs.of_members(plan, Plan(Nodes(shown)) if nameable else plan)
        return needs

    def _result(self, plan: Plan, needs: Needs, reply: ResultSets, evidence: int | None) -> Result:
        return self._kept(plan, result_of(self._fragment(needs, [plan], reply), plan, evidence))

    def _fragment(self, needs: Needs, plans: Sequence[Plan], reply: ResultSets) -> Fragment:
        sets: dict[Plan, set[Term]] = {}
        for whole, request in needs.sets:
            sets.setdefault(whole, set()).update(term for (term,) in reply.rows[request])
        results = {whole: sorted(terms) for whole, terms in sets.items()}
        results |= {plan: answers.read_answers(plan, reply) for plan in (*needs.values, *plans)}
        stated = (statement(request.edge, row) for request in needs.facts for row in reply.rows[request])
        return Fragment(results, stated, reply, self._survey, self._source)

    def _kept(self, plan: Plan, result: Result) -> Result:
        """The result, holding on to nothing that was fetched for it."""
        result = replace(result, terms=list(result.terms), names=list(result.names))
        weight = _ENTRY_WEIGHT + len(result.terms) + len(result.rows)
        self._seen.results.keep(plan, replace(result, evidence=()), weight)
        return result


def _requests(plan: Plan, needs: Needs) -> list[Request]:
    return [answers.answers_request(plan), *needs.requests()]
