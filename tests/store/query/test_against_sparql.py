"""The executor, on random graphs and plans, against SPARQL in pyoxigraph."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise
from random import Random

import pytest

from answerpath.core import plan as operators
from answerpath.core.graph import Graph
from answerpath.core.plan import (
    Connection,
    Edge,
    Follow,
    Instances,
    Nodes,
    OfType,
    Order,
    Plan,
    Summary,
    Table,
    Top,
    Where,
)
from answerpath.core.terms import Term
from answerpath.store import lazy
from answerpath.store.index import stack
from answerpath.store.query import walks
from tests.store.building import source, stored
from tests.store.random_graphs import ENTITIES, LABELS, TYPES, GeneralPlans, RandomPlans, random_graph
from tests.store.reference import Reference, comparable

SEEDS = range(9)
PLANS = 120
GENERAL_PLANS = 50


@dataclass
class Case:
    seed: int
    graph: Graph
    sources: dict  # the allowed ones, by name
    reference: Reference

    def plans(self, count=PLANS, **options):
        plans = RandomPlans(self.seed, **options)
        return [plans.plan() for _ in range(count)]

    def general_plans(self):
        plans = GeneralPlans(self.seed)
        return [plans.plan() for _ in range(GENERAL_PLANS)]

    def statement(self, fact):
        return self.sources[fact.source][fact.line - 1]


@pytest.fixture(scope="module", params=SEEDS)
def case(request, tmp_path_factory):
    """In turn: one source; three in one segment, one not allowed; four in a segment each, one dropped."""
    seed, folder = request.param, tmp_path_factory.mktemp("random")
    statements, hidden = random_graph(seed), random_graph(seed + 1000)[:60]
    if seed % 3 == 0:
        sources = {"a": statements}
        graph = stored(folder, **sources).snapshot().graph()
    elif seed % 3 == 1:
        sources = {"a": statements[:100], "b": statements[80:]}
        graph = stored(folder, hidden=hidden, **sources).snapshot().graph(sources)
    else:
        sources = {"a": statements[:70], "b": statements[60:130], "c": statements[120:]}
        with pytest.MonkeyPatch.context() as patch:
            for name, value in {"SMALL_ROWS": 0, "GROWTH": 0, "DEAD_SHARE": 2}.items():
                patch.setattr(stack, name, value)
            store = stored(folder)
            with store.write() as writer:
                writer.put(source("hidden", hidden))
                writer.put(source("a", sources["a"]))
            stored(folder, b=sources["b"], c=sources["c"])
            with store.write() as writer:
                writer.drop("hidden")
        assert len(list((folder / "index").iterdir())) == 3
        graph = store.snapshot().graph()
    return Case(seed, graph, sources, Reference(statements))


def test_answers_agree(case, monkeypatch):
    monkeypatch.setattr(lazy, "_FEW", 3)  # names are made in bulk too
    plans = case.plans()
    results = case.graph.run(plans, evidence=0)
    for plan, result in zip(plans, results, strict=True):
        assert comparable(plan, result.terms) == comparable(plan, case.reference.answers(plan)), plan
        assert len(set(result.terms)) == len(result.terms) == len(result.names)
        if plan.end is None:
            assert list(result.names) == [case.reference.name(term) for term in result.terms]
    assert sum(bool(result.terms) for result in results) > PLANS / 2


def test_rows_agree_also_when_worked_out_in_pieces(case, monkeypatch):
    monkeypatch.setattr(walks, "_PAIRS_AT_ONCE", 5)
    name = case.reference.name
    for plan in case.plans(2 * PLANS):
        if isinstance(plan.end, Table):
            expected = Counter(
                tuple(cell and name(cell) for cell in row) for row in case.reference.rows(plan)
            )
            assert Counter(map(tuple, case.graph.run([plan])[0].rows)) == expected, plan


def test_expressions_groups_and_order_agree(case):
    def cell(name):
        return round(float(name), 9) if name and name.lstrip("-").replace(".", "").isdigit() else name

    reference, answered = case.reference, 0
    for plan in case.general_plans():
        (result,) = case.graph.run([plan])
        assert comparable(plan, result.terms) == comparable(plan, reference.answers(plan)), plan.text()
        if isinstance(plan.end, Table | Summary):
            expected = ([term and reference.name(term) for term in row] for row in reference.rows(plan))
            ours, theirs = (
                Counter(tuple(map(cell, row)) for row in rows) for rows in (result.rows, expected)
            )
            assert ours == theirs, plan.text()
        elif plan.end is None and any(isinstance(step, Order) for step in plan.steps):
            keys = {item[()][1]: key for item, key in reference.ordered(plan)}
            assert [keys[term] for term in result.terms] == sorted(keys.values()), plan.text()
        for fact in {fact for evidence in result.evidence for fact in evidence.facts}:
            stated = case.statement(fact)
            assert (fact.subject_id, fact.object) == (stated.subject, reference.name(stated.object))
        answered += bool(result.terms)
    assert answered > GENERAL_PLANS / 2


def test_a_connection_is_a_shortest_path_of_networkx(case):
    for plan in case.general_plans():
        if isinstance(plan.end, Connection):
            (result,) = case.graph.run([plan.ending(replace(plan.end, length=False))])
            lengths = [int(term.key) + 1 for term in case.reference.answers(plan)]
            assert len(result.terms) == sum(lengths), plan.text()
            graph = case.reference.graph(plan.end)
            assert all(graph.has_edge(*pair) for pair in pairwise(result.terms)), plan.text()
            for (one, other), row in zip(pairwise(result.names), result.rows, strict=True):
                assert {row[0], row[2]} == {one, other}


def test_a_ranking_is_best_first(case):
    for plan in case.plans(2 * PLANS):
        if plan.end is None and plan.steps and isinstance(top := plan.steps[-1], Top):
            terms = case.graph.run([plan], evidence=0)[0].terms
            ranks = case.reference.ranks(set(terms), top)
            assert [ranks[term] for term in terms] == sorted(ranks.values(), reverse=not top.lowest), plan


def test_frontiers_agree(case):
    relations = case.graph.schema().relations.values()
    edges = [
        Edge(r.id, inverse, q) for r in relations for q in ("", *r.qualifiers) for inverse in (False, True)
    ]
    for plan in case.plans(6, monotone=True):
        members = case.reference.members(plan)
        start = Plan(Nodes(tuple(members)))

        def shares(steps, members=members, start=start):
            sizes = {key: len(case.reference.members(start.then(step))) for key, step in steps.items()}
            return {key: size / len(members) for key, size in sizes.items() if size}

        (frontier,) = case.graph.explore([plan])
        assert frontier.size == len(members)
        assert frontier.edges == shares({edge: Where((edge,)) for edge in edges})
        assert frontier.types == shares({type_id: OfType(type_id) for type_id in TYPES})


def test_schema_and_profiles_agree(case):
    sizes = {type_id: len(case.reference.members(Plan(Instances(type_id)))) for type_id in TYPES}
    assert {key: kind.size for key, kind in case.graph.schema().types.items()} == {
        k: n for k, n in sizes.items() if n
    }
    edges = [Edge("likes"), Edge("size", True), Edge("owns", True, "since")]
    for edge, profile in zip(edges, case.graph.profiles(edges), strict=True):
        heads = Plan(operators.Having(edge))
        assert profile.sources == len(case.reference.members(heads))
        assert profile.targets == len(case.reference.members(heads.then(Follow((edge,)))))
    distinct = {row for rows in case.sources.values() for row in rows}
    assert case.graph.count_facts() == Counter(row.relation for row in distinct)


def test_labels_link_only_where_an_allowed_source_gives_them(case):
    for label, matches in zip(LABELS, case.graph.lookup(LABELS), strict=True):
        assert {match.term.key for match in matches} == {
            k for k in ENTITIES if case.reference.name(Term(k)) == label
        }


def test_evidence_is_facts_that_the_cited_lines_state(case):
    plans, name = case.plans(), case.reference.name
    cited = 0
    for plan, result in zip(plans, case.graph.run(plans), strict=True):
        assert [evidence.answer for evidence in result.evidence] == list(result.names), plan
        for fact in {fact for evidence in result.evidence for fact in evidence.facts}:
            stated = case.statement(fact)
            assert (fact.subject_id, fact.relation) == (stated.subject, stated.relation)
            assert fact.object_id == (None if stated.object.kind else stated.object.key)
            assert (fact.subject, fact.object) == (name(Term(stated.subject)), name(stated.object))
            assert fact.qualifiers == {key: name(value) for key, value in stated.qualifiers}
            cited += 1
    assert cited > PLANS


def test_evidence_alone_is_enough_to_reach_its_answer(case):
    plans = case.plans(60, monotone=True)
    for plan, result in zip(plans, case.graph.run(plans), strict=True):
        for term, evidence in list(zip(result.terms, result.evidence, strict=True))[:3]:
            assert term in Reference(map(case.statement, evidence.facts), open_world=True).answers(plan), plan


def test_a_chain_is_proved_by_one_path_in_order(case):
    random = Random(case.seed)
    for _ in range(30):
        edges = [
            Edge(random.choice(["likes", "knows"]), random.random() < 0.5)
            for _ in range(random.randint(1, 4))
        ]
        start = random.choice(ENTITIES)
        (result,) = case.graph.run([Plan(Nodes((Term(start),)), tuple(Follow((edge,)) for edge in edges))])
        for term, evidence in zip(result.terms, result.evidence, strict=True):
            # A fact that is walked twice is listed once, so each hop may take any fact listed so far.
            places = {start}
            for hop, edge in enumerate(edges):
                ends = [
                    (f.subject_id, f.object_id)
                    for f in evidence.facts[: hop + 1]
                    if f.relation == edge.relation
                ]
                places = {
                    b for a, b in (pair[::-1] if edge.inverse else pair for pair in ends) if a in places
                }
            assert term.key in places
            assert len(evidence.facts) <= len(edges)


def test_the_random_plans_use_every_operator_on_graphs():
    used = {
        type(part)
        for plans in (RandomPlans(0), GeneralPlans(0))
        for _ in range(PLANS)
        for part in plans.plan().walk()
    }
    every = {getattr(operators, name) for name in operators.__all__}
    left = {kind.__name__ for kind in every - used if "__dataclass_fields__" in getattr(kind, "__dict__", ())}
    on_tables = {"Call", "Convert", "Distinct", "Each", "Matches", "Shift", "Subplan", "Within"}
    assert left <= {"Edge", *on_tables}
