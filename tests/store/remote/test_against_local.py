"""The same random graphs and plans on real servers, on the local store, and in the SPARQL reference."""

import os
from collections import Counter

import pytest

from answerpath.core.plan import Edge, Table, Top
from answerpath.core.terms import Term
from answerpath.store.remote import graph as remote_graph
from tests.store.random_graphs import LABELS, RandomPlans, random_graph
from tests.store.reference import Reference, comparable
from tests.store.remote.cases import connected
from tests.store.remote.loading import renamed

SEEDS = range(int(os.environ.get("ANSWERPATH_TEST_SEEDS", 2)))
SERVERS = ["oxigraph", "bolt", *["virtuoso"] * ("ANSWERPATH_VIRTUOSO" in os.environ)]
PLANS = 120


@pytest.fixture(scope="module", params=[(s, n) for s in SERVERS for n in SEEDS], ids="{0[0]}-{0[1]}".format)
def case(request, tmp_path_factory):
    server, seed = request.param
    case = connected(request, server, random_graph(seed), tmp_path_factory.mktemp("remote"))
    case.seed = seed
    return case


def random_plans(case, count=PLANS, **options):
    plans = RandomPlans(case.seed, **options)
    return [plans.plan() for _ in range(count)]


def test_answers_names_rows_and_rankings_agree(case):
    plans, reference = random_plans(case), Reference(case.statements)
    for plan, expected in zip(plans, case.local.run(plans, 0), strict=True):
        result = case.run(plan, 0)
        assert comparable(plan, result.terms) == comparable(plan, expected.terms), plan
        assert comparable(plan, result.terms) == comparable(plan, reference.answers(plan)), plan
        if plan.end is None:
            assert sorted(result.names) == sorted(expected.names), plan
        if isinstance(plan.end, Table):
            assert Counter(map(tuple, result.rows)) == Counter(map(tuple, expected.rows)), plan
        elif plan.end is None and plan.steps and isinstance(top := plan.steps[-1], Top):
            ranks = reference.ranks(set(result.terms), top)
            assert [ranks[t] for t in result.terms] == sorted(ranks.values(), reverse=not top.lowest), plan


def test_frontiers_agree(case):
    plans = random_plans(case, 15, monotone=True)
    frontiers = case.remote.explore(renamed(tuple(plans), case.ids))
    for plan, frontier, expected in zip(plans, frontiers, case.local.explore(plans), strict=True):
        assert (frontier.size, frontier.kind) == (expected.size, expected.kind), plan
        assert {case.back(edge): share for edge, share in frontier.edges.items()} == expected.edges, plan
        assert {case.back(key): share for key, share in frontier.types.items()} == expected.types, plan


def test_schema_profiles_and_names_agree(case):
    remote, local = case.remote, case.local
    for part, measure in (("types", "size"), ("relations", "facts")):
        theirs, ours = (getattr(graph.schema(), part).values() for graph in (remote, local))
        assert {case.back(it.id): getattr(it, measure) for it in theirs} == {
            it.id: getattr(it, measure) for it in ours
        }
    edges = Edge("likes"), Edge("size"), Edge("born", True)
    for ours, theirs in zip(local.profiles(edges), remote.profiles(renamed(edges, case.ids)), strict=True):
        assert (theirs.kind, theirs.sources, theirs.targets) == (ours.kind, ours.sources, ours.targets)
        assert theirs.kinds == ours.kinds
        assert theirs.examples == ours.examples
        assert {case.back(edge): share for edge, share in theirs.onward.items()} == ours.onward
    for how, phrases in (("exact", [*LABELS, "wet"]), ("part", ["oak", "red"]), ("near", ["Oakly"])):
        for ours, theirs in zip(local.lookup(phrases, how), remote.lookup(phrases, how), strict=True):
            assert {(case.back(m.term), m.name) for m in theirs} == {(m.term, m.name) for m in ours}
            assert [m.degree for m in theirs] == sorted((m.degree for m in theirs), reverse=True)
    (ours,), (theirs,) = local.facts([Term("e1")]), remote.facts([Term(case.ids["e1"])])
    assert {case.stated(fact)[0] for fact in theirs} == {case.stated(fact)[0] for fact in ours}


def test_evidence_is_stated_facts_wherever_the_local_store_has_some(case):
    plans = random_plans(case, 40)
    for plan, expected in zip(plans, case.local.run(plans), strict=True):
        result = case.run(plan, 50)
        assert [evidence.answer for evidence in result.evidence] == list(result.names), plan
        facts = {fact for evidence in result.evidence for fact in evidence.facts}
        assert all(map(case.stated, facts)), plan
        assert bool(facts) == any(evidence.facts for evidence in expected.evidence), plan


def test_evidence_alone_reaches_its_answer_when_sets_are_too_large_to_fetch(case, monkeypatch):
    monkeypatch.setattr(remote_graph, "SMALL", 1)
    for plan in random_plans(case, 30, monotone=True):
        result = case.run(plan, 2)
        for term, evidence in zip(result.terms[:2], result.evidence, strict=True):
            cited = [one for fact in evidence.facts for one in case.stated(fact)]
            assert term in Reference(cited, open_world=True).answers(plan), plan
