"""What plans give on small tables, where the right result can be worked out by hand."""

import os
import re
from contextlib import suppress
from datetime import date
from pathlib import Path
from random import Random

import pytest

from answerpath import Workspace
from answerpath.core.errors import InputError
from answerpath.core.plan.kinds import KindError
from answerpath.core.terms import Term
from answerpath.planner.plan_names import describe_plan, read_plan, show_plan
from answerpath.store import Store
from tests.store import building
from tests.store.building import Statement, number, stored, text

SHOP = Path(__file__).parents[3] / "examples" / "shop"
# In these forms V stands for a value, C for a condition and P for a plan. The first half of each is simplest.
STARTS = [
    "all(orders)", "all(orders)", "all(customers)", 'from("Acme", "103")', "having(^quantity)", "from()",
    "all(orders) | where(C)", "all(orders) | group(V)", "all(products) | highest(V)",
    "all(orders) | follow(due)",
]  # fmt: skip
VALUES = [
    "self", "quantity", "due", "delivered", "customer_id", "customer_id/region", "product_id/weight_kg",
    "^customer_id", "^customer_id[orders]/quantity", "count()", "position()", "today()", "2", "3 days",
    "V + V", "V / (V)", "V - V", "sum(V)", "count(distinct V)", "maximum(V where C)", "median(V)",
    "either(V, V)", "year(V)", "round(V, V)", "length(V)", "(C)", "(P | count)", "(P | minimum(V))",
]  # fmt: skip
CONDITIONS = [
    "quantity > 2", "delivered", 'customer_id = "Acme"', 'self contains "o"', "count() > 1",
    "count(^customer_id) > 2", "self in (all(orders))", "V > V", "V = V", "V between V and V", "V in (P)",
    "V is missing", "not (C)", "(C and C)", "(C or C)",
]  # fmt: skip
STEPS = [
    "where(C)", "where(C)", "group(V)", "group(V, V)", "order(V descending, V)", "highest(V, 2)",
    "first(2)", "last", "nth(2)", "next", "each(^customer_id)", "each(customer_id/region)", "distinct",
    "follow(customer_id)", "follow(quantity)", "type(orders)", "unite(P)", "except(P)", "intersect(P)",
]  # fmt: skip
ENDS = [
    "", "", "count", "exists", "sum", "maximum", "average(V)", "table(V, V)", "table(self, V) | distinct",
    "table(V) | unite(P)", "table(V) | except(P) | count", "summary(count(), minimum(V))",
    'connection("Cog")', "distance(P)",
]  # fmt: skip


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("shop")) as workspace:
        workspace.add(SHOP)
        return Store(workspace.folder).snapshot().graph()


def run(graph, plan, evidence=50):
    return graph.run([read_plan(plan, graph)], evidence)[0]


def names(graph, plan):
    return list(run(graph, plan).names)


def graph_of(folder, **sources):
    return stored(folder, **sources).snapshot().graph()


def cited(result, relation):
    return sorted((f.subject, f.object) for e in result.evidence for f in e.facts if f.relation == relation)


def measured(relation, **amounts):
    return [
        Statement(key, relation, number(amount.split()[0]), (("unit", text(amount.split()[1])),))
        for key, amount in amounts.items()
    ]


@pytest.mark.parametrize(
    ("plan", "answer"),
    [
        ('from("tools") | sum(^category/price)', "12"),
        ('from("tools") | average(^category/price)', "4"),
        ('from("tools") | median(^category/price)', "5"),
        ('from("tools") | follow(^category/price) | sum', "12"),
        ('from("tools") | follow(^category/price) | where(self > 2 and self < 9) | sum', "10"),
        ('from("tools") | sum(^category@stock)', "7"),
        ('from("tools") | sum(distinct ^category/price)', "7"),
    ],
)
def test_equal_values_are_different_facts_and_a_fact_stated_twice_is_one(tmp_path, plan, answer):
    rows = [(key, "price", number(price)) for key, price in {"saw": 5, "axe": 5, "awl": 2}.items()]
    rows += [
        (k, "category", "tools", (("stock", number(n)),)) for k, n in {"saw": 3, "axe": 3, "awl": 1}.items()
    ]
    assert names(graph_of(tmp_path, a=rows, b=rows[::2]), plan) == [answer]


@pytest.mark.parametrize(
    ("plan", "problem"),
    [
        ("all(products) | sum(category)", "sum needs numbers, but category holds"),
        ("all(orders) | sum(due)", "sum needs numbers, but due holds dates"),
        ("all(orders) | average(customer_id/joined)", "customer_id/joined holds dates"),
        ("all(orders) | table(due + ordered)", "cannot add two dates"),
        ("all(orders) | table(month(quantity))", "month needs dates, but quantity holds numbers"),
        ("all(orders) | summary(count(), quantity)", "needs an aggregate"),
        ("all(orders) | where(quantity > (all(orders) | follow(quantity)) + 1)", "must give one value"),
        ("all(products) | where(weight_kg > 2 hours)", "weight_kg .in kg. and 2 hours"),
        ("all(products) | where(price_eur > 20 USD)", "no fixed rate"),
        ("all(products) | table(price_eur + weight_kg)", "cannot add"),
        ("all(products) | table(either(price_eur, weight_kg))", "no fixed rate"),
        ('all(products) | table(convert(price_eur, "USD"))', "no fixed rate"),
        ('all(orders) | table(convert(quantity, "kg"))', "no known unit"),
        ("all(orders) | table(due + 3 kg)", "moves by a time"),
        ("all(products) | where(weight_kg > 2 smidgens)", "not a unit"),
    ],
)
def test_what_a_kind_or_unit_does_not_allow_is_refused_by_name(shop, plan, problem):
    with pytest.raises(KindError, match=problem):
        run(shop, plan)


def test_columns_that_share_a_path_stay_on_one_row(shop):
    result = run(shop, 'from("Bolt") | table(self, ^customer_id, ^customer_id/quantity)')
    assert result.rows == [["Bolt", "103", "1"], ["Bolt", "107", "3"]]


def test_a_group_keeps_every_way_to_its_key(shop):
    plan = (
        "all(customers) | group(^customer_id/product_id/category) | table(self, sum(^customer_id/quantity))"
    )
    assert dict(run(shop, plan).rows) == {"Tools": "10", "Kitchen": "13", "Garden": "3", None: "0"}


@pytest.mark.parametrize(
    ("plan", "answers", "unit"),
    [
        ("all(products) | where(weight_kg = 1200 g) | count", ["1"], None),
        ("all(products) | where(weight_kg < 2 lb) | sum(weight_kg)", ["0.95"], "kg"),
        ('all(products) | sum(convert(weight_kg, "g"))', ["28650"], "g"),
        ("all(products) | minimum(weight_kg + 50 g)", ["0.2"], "kg"),
        ("all(products) | maximum(price_eur * 10%)", ["12"], "€"),
        ("all(orders) | sum(quantity * product_id/price_eur)", ["484.5"], "€"),
        ("all(orders) | maximum(delivered - due)", ["6"], "d"),
    ],
)
def test_units_convert_and_are_reported(shop, plan, answers, unit):
    result = run(shop, plan)
    assert (list(result.names), result.unit) == (answers, unit)


def test_each_fact_may_have_a_unit_of_its_own(tmp_path):
    rows = measured("mass", a="2 kg", b="500 g", c="1 kg") + measured("cost", a="5 EUR", b="7 USD", c="1 EUR")
    graph = graph_of(tmp_path, a=rows)
    total = run(graph, "having(mass) | sum(mass)")
    assert (total.names, total.unit, len(cited(total, "mass"))) == (["3.5"], "kg", 3)
    assert names(graph, "having(mass) | highest(mass)") == ["a"]
    assert names(graph, "having(mass) | follow(mass) | sum") == ["3.5"]
    assert names(graph, "having(mass) | where(mass < 0.9 kg)") == ["b"]
    assert names(graph, 'from("b") | table(convert(mass, "kg"))') == ["0.5"]
    by_currency = run(graph, "having(cost) | group(cost@unit) | table(self, sum(cost))")
    assert by_currency.rows == [["EUR", "6"], ["USD", "7"]]
    assert names(graph, 'having(cost) | where(cost@unit = "EUR") | sum(cost)') == ["6"]
    for plan in ("sum(cost)", "highest(cost)", "order(cost)", "where(cost > 2 EUR)", "where(mass > 1)"):
        with pytest.raises(KindError, match=r"no fixed rate|several units"):
            run(graph, f"having(cost) | {plan}")


def test_long_numbers_keep_every_digit(tmp_path):
    big = 10**22
    rows = [(key, "n", number(big + extra)) for key, extra in {"a": 1, "b": 3, "c": 2, "d": 3}.items()]
    graph = graph_of(tmp_path, a=[*rows, ("e", "vast", number(10**400)), ("f", "vast", number(1))])
    assert names(graph, "having(n) | sum(n)") == [str(4 * big + 9)]
    assert names(graph, "having(vast) | sum(vast)") == [str(10**400 + 1)]
    assert names(graph, "having(n) | order(n descending) | nth(2)") == ["c"]
    assert names(graph, "having(n) | group(n) | highest(count())") == [str(big + 3)]
    assert names(graph, f"having(n) | where(n between {big + 2} and {big + 2})") == ["c"]
    assert names(graph, "having(n) | minimum(n)") == [str(big + 1)]


def test_a_column_of_mixed_kinds_totals_its_numbers_and_sorts_names_last(tmp_path):
    rows = [("a", "size", text("n/a")), ("b", "size", number(10)), ("c", "size", number(9)), ("d", "x", "a")]
    graph = graph_of(tmp_path, a=rows)
    assert names(graph, "having(size) | average(size)") == ["9.5"]
    assert names(graph, 'from("a", "b", "c", "d") | order(size)') == ["c", "b", "a", "d"]
    assert names(graph, 'from("a", "b", "c", "d") | order(size descending)') == ["b", "c", "a", "d"]
    assert names(graph, 'from("a") | maximum(size)') == ["n/a"]
    with pytest.raises(KindError, match="size holds text"):
        run(graph, 'from("a") | sum(size)')


def test_written_values_count_though_the_graph_lacks_them(shop):
    assert names(shop, "from(1, 2.5) | sum") == ["3.5"]
    assert names(shop, "all(orders) | where(year(due) in from(2023, 2024)) | count") == ["8"]
    with pytest.raises(InputError, match=r"no value 2\.5"):
        run(shop, "from(1, 2.5) | where(self > 0) | sum")


def test_today_is_not_remembered_past_midnight(tmp_path, monkeypatch):
    graph = graph_of(tmp_path, a=[("milk", "until", building.date("2030-05-01"))])
    fresh, left = "having(until) | where(until >= today())", "having(until) | sum(until - today())"
    for day, count in ((1, 1), (2, 0)):
        monkeypatch.setattr("answerpath.store.query.today.today", lambda day=day: date(2030, 5, day))
        assert len(names(graph, fresh)) == count
        assert names(graph, f"{fresh} | follow(until) | summary(count(distinct self))") == [str(count)]
        assert names(graph, left) == [str(count - 1)]
        assert graph.explore([read_plan(fresh, graph)])[0].size == count


@pytest.mark.parametrize(
    ("plan", "answers"),
    [
        ('all(orders) | where(not customer_id = "Bolt") | count', ["6"]),
        ('all(orders) | where(customer_id != "Bolt") | count', ["6"]),
        ("all(orders) | where(customer_id = 2)", ["103", "107"]),
        ('all(orders) | where(customer_id = "2" or product_id = 4)', ["103", "104", "107"]),
        ("all(orders) | where(customer_id = 99)", []),
        ("all(customers) | where(customer_id = 2)", ["Bolt"]),
        ("all(products) | where(^product_id/customer_id = 2)", ["Anvil", "Rake"]),
        ('all(orders) | group(customer_id) | where(customer_id = "Bolt") | table(count())', ["2"]),
    ],
)
def test_a_name_or_a_key_means_what_the_path_leads_to(shop, plan, answers):
    assert sorted(names(shop, plan)) == answers
    assert sorted(names(shop, show_plan(read_plan(plan, shop), shop))) == answers


@pytest.mark.parametrize(
    ("plan", "columns"),
    [
        ("all(customers) | table(self, count(^customer_id))", ["customers", "number of orders"]),
        ("all(orders) | group(customer_id/region) | table(self, count())", ["region", "number of orders"]),
        (
            "all(orders) | summary(minimum(due), count(distinct product_id))",
            ["earliest due", "number of different products"],
        ),
        (
            "all(orders) | summary(sum(quantity * 2), sum(quantity) * 2)",
            ["total (quantity × 2)", "total quantity × 2"],
        ),
        ("all(orders) | table(customer_id/name, product_id/name)", ["customer name", "product name"]),
        (
            'all(orders) | table(quantity as "Units", delivered > due)',
            ["Units", "delivered is later than due"],
        ),
    ],
)
def test_headings(shop, plan, columns):
    assert run(shop, plan).columns == columns


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ("where(delivered > due)", "Keep those whose “delivered” is later than “due”"),
        ("where(due < today() - 3 days)", "Keep those whose “due” is earlier than today minus 3 days"),
        ("lowest(due)", "Keep the one with the earliest “due”"),
        ("group(due) | where(count() > 1)", "Keep those whose count is more than 1"),
        ("group(due) | table(self, count())", "For each, give its “due” and count"),
        (
            "where(not (delivered or quantity = 2))",
            "Keep those whose “delivered” is missing and “quantity” is not 2",
        ),
        ('where(not name starts with "1")', "Keep those whose “name” does not start with “1”"),
    ],
)
def test_plain_words(shop, steps, words):
    assert describe_plan(read_plan(f"all(orders) | {steps}", shop), shop)[-1] == words


def test_evidence_holds_both_sides_of_a_comparison_and_each_row_of_a_total(shop):
    late = run(shop, 'from("102") | where(delivered > due)')
    assert cited(late, "delivered") + cited(late, "due") == [("102", "2024-01-30"), ("102", "2024-01-27")]
    total = run(shop, 'from("Acme") | sum(^customer_id/quantity)')
    assert cited(total, "quantity") == [("101", "4"), ("102", "1"), ("105", "4")]


def test_the_last_name_and_a_total_of_nothing_have_evidence(shop):
    assert cited(run(shop, "all(customers) | maximum(region)"), "region")[1] == ("Bolt", "South")
    nothing = run(shop, "all(orders) | where(delivered is missing) | summary(count(delivered))")
    assert (nothing.names, cited(nothing, "is_a")) == (["0"], [("107", "orders"), ("108", "orders")])


def test_any_mix_of_operators_gives_a_result_with_evidence_or_a_clear_error(shop):
    random, answered = Random(0), 0

    def written(forms, depth=0):
        def part(match):
            forms = {"V": VALUES, "C": CONDITIONS, "P": STARTS}[match[0]]
            return written(forms[: len(forms) // 2] if depth > 1 else forms, depth + 1)

        return re.sub(r"\b[VCP]\b", part, random.choice(forms))

    for _ in range(int(os.environ.get("ANSWERPATH_TEST_SEEDS", 6)) * 100):
        steps = [written(STEPS) for _ in range(random.randint(0, 3))]
        plan = " | ".join(filter(None, [written(STARTS), *steps, written(ENDS)]))
        with suppress(InputError):
            result = run(shop, plan)
            assert [evidence.answer for evidence in result.evidence] == list(result.names), plan
            assert all(len(row) == len(result.columns) for row in result.rows), plan
            assert describe_plan(read_plan(plan, shop), shop)
            answered += 1
    assert answered > 200


def test_the_facts_of_a_line_have_their_qualifiers(tmp_path):
    rows = [
        ("ann", "works_at", "acme", (("since", number(2019)), ("under", Term("bo")))),
        ("bo", "label", text("Bo")),
    ]
    stored(tmp_path, staff=rows)
    with Workspace(tmp_path) as workspace:
        assert [fact.qualifiers for fact in workspace.rows("staff", 1, 2)] == [
            {"since": "2019", "under": "Bo"},
            {},
        ]
