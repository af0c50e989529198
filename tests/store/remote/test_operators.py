"""Expressions, groups, order and connections on real servers, against the local store."""

from random import Random
from threading import Event

import pytest

from answerpath import InputError
from answerpath.core.errors import CancelledError, LimitError
from answerpath.core.limits import Limits
from answerpath.core.plan import Aggregate, Edge, Having, Plan
from answerpath.core.plan.kinds import KindError
from answerpath.core.plan.text import parse_plan
from answerpath.core.terms import Term
from answerpath.runtime.budget import limited
from answerpath.store.remote import graph as remote_graph
from tests.store.building import Statement, date, number, text
from tests.store.remote.cases import check, connected

ORDERS = 400

ON_THE_SERVER = """
all(Order) | where(price * qty > 55 and not (note contains "OAK" or day is missing)) | count
all(Order) | where(price + 0.1 = 0.3 or price - qty >= 19) | exists
all(Order) | where(price / (qty - 1) between 9 and 10 and month(day) = 2)
all(Order) | where(day > due and year(due) = 2021 and day(day) < 4)
all(Order) | where(day = date("2021-02") and note starts with "STRASSE" and price > 9)
all(Order) | where(day < 2021 and customer/region = "north" and note ends with "'s") | count
all(Order) | where(price * 2 is missing and customer starts with "c1") | count
all(Order) | where(price * 1 > (all(Order) | average(price))) | count
all(Order) | where(weight_kg * qty > 5 kg) | sum(weight_kg)
all(Order) | where(price * qty > 1000) | count
all(Order) | where(price * qty > 55) | follow(customer) | follow(region)
all(Customer) | where(^customer/price > 19 and ^customer/qty = 3 and not ^customer/tag = text("a")) | count
all(Customer) | where(^customer[Return]/price > level or ^customer[Return] is missing) | count
all(Order) | sum(price)
all(Order) | follow(price) | average
all(Order) | sum(customer/level)
all(Order) | maximum(day)
all(Order) | summary(count(), count(distinct customer), count(tag), sum(price * qty where qty > 1))
all(Order) | summary(minimum(price - qty), maximum(price) - minimum(price), sum(distinct price))
all(Order) | group(customer/region) | table(self, count(), sum(price * qty), average(qty), minimum(day))
all(Order) | group(year(day), tag) | table(year(day), tag, count(self where price > 10))
all(Order) | group(calendar_month(day)) | where(sum(price) > 200) | highest(count(), 2) | table(self, count())
all(Order) | group(customer) | order(count() descending) | first(2) | table(customer/region, sum(weight_kg))
all(Order) | group(note) | count
all(Order) | highest(price * qty, 3) | table(self, price * qty)
all(Order) | where(qty * 2 > 3) | lowest(price / qty) | count
all(Order) | order(price * qty descending, day) | first(4) | table(self, day)
all(Order) | order(price descending, qty) | skip(2) | first(3)
all(Order) | order(price - qty) | nth(3) | table(self)
all(Order) | where(price * qty > 55 and length(note) > 2) | median(price)
all(Order) | where(price > 19) | table(self, customer, customer/level, customer/region)
""".strip().splitlines()

FETCHED = """
all(Order) | group(weekday(day)) | table(self, median(price))
all(Order) | where(day + 30 days > due) | count
all(Order) | where(weight_kg > 1200 g) | summary(sum(convert(weight_kg, "g")))
all(Order) | group(qty) | where(price > 19.5) | table(self, count())
all(Order) | order(note, price) | last(2) | table(self)
all(Customer) | table(region, level) | except(all(Customer) | where(level > 1) | table(region, level))
all(Customer) | each(^customer) | group(^customer/qty) | table(self, sum(level))
all(Customer) | where(sum(^customer/price) > 150) | follow(knows, repeat) | count
from("c0") | distance("c7", via(knows), directed)
from("c0") | connection("c3", via(knows))
having(seen) | where(seen = 2021-03-02)
having(seen) | highest(seen)
having(seen) | follow(seen) | lowest(self) | follow(^seen)
from("o1") | distance("o2")
calculate((all(Order) | count) - (all(Customer) | count))
""".strip().splitlines()


def shop():
    """Decimals that no float holds, repeated values, gaps, and relations with several values."""
    random, rows = Random(0), []
    for at in range(20):
        rows += [(f"c{at}", "type", Term("Customer")), (f"c{at}", "level", number(at % 4))]
        rows += [(f"c{at}", "knows", Term(f"c{(at + 1) % 20}"))]
        rows += [(f"c{at}", "region", Term(random.choice(["north", "south"])))] * (at % 7 > 0)
    days = [f"{year}-{month:02}-{day:02}" for year in (2020, 2021) for month in (2, 11) for day in (1, 28)]
    columns = {
        "customer": [Term(f"c{at}") for at in range(19)],
        "price": [number(f"{tenths / 10}") for tenths in range(201)],
        "qty": list(map(number, (1, 2, 3))),
        "weight_kg": list(map(number, ("0.5", "1.2", 2))),
        "day": list(map(date, days)),
        "due": list(map(date, days)),
        "note": list(map(text, ("Red oak", "Straße 1", "it's"))),
    }
    for key in (f"o{at}" for at in range(ORDERS)):
        rows += [(key, "type", Term("Order")), *[(key, "type", Term("Return"))] * (random.random() < 0.05)]
        rows += [(key, name, random.choice(some)) for name, some in columns.items() if random.random() < 0.9]
        rows += [(key, "tag", text(tag)) for tag in "ab" if random.random() < 0.5]
    times = ("2021-03-01T23:30:00-05:00", "2021-03-02T01:00:00+02:00", "2021-03-02T02:00:00+01:00")
    rows += [(f"c{at}", "seen", date(time)) for at, time in enumerate(times)]
    return [Statement(*row) for row in rows]


@pytest.fixture(scope="module", params=["oxigraph", "bolt"])
def case(request, tmp_path_factory):
    return connected(request, request.param, shop(), tmp_path_factory.mktemp("shop"))


def relations(result):
    return {fact.relation.replace("is_a", "type") for one in result.evidence for fact in one.facts}


@pytest.mark.parametrize("written", ON_THE_SERVER)
def test_large_sets_stay_on_the_server(case, written, monkeypatch):
    monkeypatch.setattr(remote_graph, "SMALL", 10)
    monkeypatch.setattr(remote_graph, "EVIDENCE_LIMIT", 3)
    with case.watched() as received:
        result, expected = check(case, parse_plan(written), 2)
    assert len({term for term in map(case.back, received) if term.key.startswith("o")}) < ORDERS / 4
    if "order(" in written or "group(" in written:
        assert [row[-1] for row in result.rows] == [row[-1] for row in expected.rows]
    assert result.columns == expected.columns
    assert relations(result) >= relations(expected) - {"label"}


@pytest.mark.parametrize("written", FETCHED)
def test_the_rest_runs_on_fetched_facts(case, written):
    result, expected = check(case, parse_plan(written), 2)
    assert result.columns == expected.columns


def test_the_proof_of_an_extreme_starts_with_it(case):
    result = case.run(parse_plan("all(Order) | maximum(price)"), 1)
    assert next(f.object for f in result.evidence[0].facts if f.relation == "price") == result.names[0]


def test_a_sum_of_text_names_the_relation(case):
    with pytest.raises(KindError, match=r"sum needs numbers, but .*note"):
        case.run(Plan(Having(Edge("note")), (), Aggregate("sum", (Edge("note"),))), 0)


@pytest.mark.parametrize(
    ("steps", "name"),
    [
        ("next", "next"),
        ("where(qty > 1) | previous", "previous"),
        ("table(position())", r"position\(\)"),
        ("first(3)", r"first\(3\) with no order"),
        ("order(qty) | follow(customer) | last", "last with no order"),
    ],
)
def test_positions_are_refused_by_name_before_any_query(case, steps, name):
    before = case.remote.server.round_trips
    with pytest.raises(InputError, match=f"^{name} needs a row's position"):
        case.run(parse_plan(f"all(Order) | {steps}"), 0)
    assert case.remote.server.round_trips == before


def test_a_fetch_past_the_budget_is_refused_before_it_is_made(case):
    plan = parse_plan("all(Order) | table(self, price, qty, day)")
    with limited(Limits(memory_mb=1)), case.watched() as received:
        with pytest.raises(LimitError, match="memory_mb"):
            case.run(plan, 1)
        assert not any(term.kind for term in received)
        assert case.run(parse_plan("all(Order) | sum(price * qty)"), 0).names


def test_cancelling_stops_a_run_between_requests(case):
    cancel, before = Event(), case.remote.server.round_trips
    with limited(Limits(), cancel), case.watched(cancel.set), pytest.raises(CancelledError):
        case.run(parse_plan("all(Order) | median(price)"), 1)
    assert case.remote.server.round_trips == before + 1


@pytest.mark.parametrize("end", ["sum(^customer/price)", "table(self, level, region)", "maximum(level)"])
def test_a_small_set_takes_few_round_trips(case, end):
    before = case.remote.server.round_trips
    check(case, parse_plan(f'from("c1") | follow(knows) | {end}'), 50)
    assert case.remote.server.round_trips - before <= 4


def test_a_frontier_may_follow_any_step(case):
    for written in ("all(Order) | where(price * qty > 9)", "all(Order) | where(weekday(day) = 1)"):
        plan = parse_plan(written)
        (theirs,), (ours,) = case.remote.explore([case.there(plan)]), case.local.explore([plan])
        assert (theirs.size, len(theirs.edges)) == (ours.size, len(ours.edges))
