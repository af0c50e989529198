"""A run past its budget ends with an error that names the limit, and one within it needs little memory."""

import tracemalloc
from itertools import count
from threading import Event

import pytest

from answerpath.core.errors import CancelledError, LimitError
from answerpath.core.limits import Limits
from answerpath.core.plan.text import parse_plan
from answerpath.core.terms import Term
from answerpath.runtime.budget import limited
from answerpath.store import Store
from tests.store.building import Statement, number, stored

ORDERS, COUNTRIES = 50_000, 8
GROWING = [
    "having(country) | follow(country/^country)",
    'from("c0") | follow(^country/country/^country, repeat) | unite(having(total) | follow(total))',
    "having(total) | where(total > 5) | count",
    "having(total) | highest(total)",
    'having(total) | where(self contains "7")',
    "having(total) | sum(total * 2)",
    "having(total) | group(country) | table(self, count())",
    "having(total) | order(total) | first",
    "having(total) | table(total) | distinct",
    'from("c0", "c1", "c2", "c3") | connection(from("c4", "c5", "c6", "c7"))',
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    rows = [Statement(f"o{n}", "country", Term(f"c{n % COUNTRIES}")) for n in range(ORDERS)]
    rows += [Statement(f"o{n}", "total", number(n % 1000)) for n in range(ORDERS)]
    stored(folder := tmp_path_factory.mktemp("orders"), orders=rows)
    return folder


@pytest.fixture
def run(folder):
    """On a graph that remembers nothing yet."""
    graph = Store(folder).snapshot().graph()
    return lambda plan, evidence=50: graph.run([parse_plan(plan)], evidence)[0]


def peak_megabytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def test_columns_along_one_path_give_a_row_for_each_order(run):
    rows = run("having(^country) | table(^country, ^country)").rows
    assert len(rows) == ORDERS
    assert all(one == other for one, other in rows)


@pytest.mark.parametrize(
    ("plan", "answer"),
    [
        ("where(total > average(country/^country/total))", 24_800),
        ("where(country/^country/total > 998 and country/^country/total < 1000)", ORDERS // COUNTRIES),
        ("where(count(country/^country) * 2 > 12000)", ORDERS),
    ],
)
def test_memory_does_not_grow_with_the_pairs_of_orders_in_a_country(run, plan, answer):
    def work():
        assert run(f"having(total) | {plan} | count").names == [str(answer)]

    assert peak_megabytes(work) < 50


@pytest.mark.parametrize(
    "steps",
    [
        "table(self, country/^country)",
        "each(country/^country) | count",
        "where(country/^country/total > total)",
    ],
)
def test_a_cross_product_is_refused_before_it_is_made(run, steps):
    def work():
        with pytest.raises(LimitError, match="memory_mb"):
            run(f"having(total) | {steps}")

    assert peak_megabytes(work) < 50


@pytest.mark.parametrize("plan", GROWING)
def test_every_step_keeps_to_the_memory_limit_and_leaves_nothing_partial_behind(run, folder, plan):
    with limited(Limits(memory_mb=1)), pytest.raises(LimitError, match="memory_mb"):
        run(plan, 0)
    (fresh,) = Store(folder).snapshot().graph().run([parse_plan(plan)], 0)
    assert list(run(plan, 0).names) == list(fresh.names)


@pytest.mark.parametrize("plan", GROWING)
def test_time_is_checked_while_a_plan_runs(run, plan, monkeypatch):
    clock = count(1)
    monkeypatch.setattr("answerpath.runtime.budget.time", type("Clock", (), {"monotonic": clock.__next__}))
    with limited(Limits(seconds=1.5)), pytest.raises(LimitError, match="seconds"):
        run(plan, 0)


@pytest.mark.parametrize("checks", [1, 5, 50, 200])
def test_a_run_is_cancelled_wherever_it_has_got_to(run, checks):
    class Later(Event):
        asked = count()

        def is_set(self):
            return next(self.asked) >= checks

    with limited(Limits(), Later()), pytest.raises(CancelledError):
        run("having(total) | where(total > 5) | table(self, total)", 500)


def test_rows_are_limited_and_never_cut(run):
    with limited(Limits(rows=100)):
        assert len(run("having(total) | where(total < 2) | table(self, total)").rows) == 100
        with pytest.raises(LimitError, match=r"150 rows.*100.*rows under"):
            run("having(total) | where(total < 3) | table(self, total)")


@pytest.mark.parametrize(
    "plan",
    [
        "having(total) | where(total > having(total) | average(total))",
        "having(total) | where(total * 1 > (having(total) | average(total)))",
    ],
)
def test_evidence_keeps_to_the_limit(run, plan):
    assert len(run(plan, 2).evidence) == 2
    with pytest.raises(LimitError, match="memory_mb"):
        run(plan, None)
