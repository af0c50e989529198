import random
import sqlite3
from contextlib import closing, suppress

import pytest

from answerpath.core.plan.kinds import KindError
from answerpath.planner.network.sketch import (
    SLOTS,
    Item,
    Node,
    SketchError,
    Words,
    in_order,
    operators_for,
    print_sketch,
)
from answerpath.planner.tables.compile import Lacking, Unresolved
from tests.planner.tables.shop import write_sqlite

JOINED = "orders JOIN customers USING (customer_id)"
RAIN = 'query(show rain.rainfall; where eq(rain.station, "{}"); where eq(rain.year, "{}"))'.format


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    with closing(sqlite3.connect(write_sqlite(tmp_path_factory.mktemp("reference")))) as connection:
        yield connection


def cells(rows):
    def cell(value):
        try:
            return f"{float(value):.6g}"
        except (TypeError, ValueError):
            return str(value)

    return sorted(tuple(map(cell, row)) for row in rows)


@pytest.mark.parametrize(
    ("sketch", "sql"),
    [
        (
            "show customers.region; show sum(orders.total)",
            f"SELECT region, sum(total) FROM {JOINED} GROUP BY 1",
        ),
        ("show customers.region; highest sum(orders.total)", "SELECT 'South'"),
        ("show count(orders); show customers.name", f"SELECT name, count(*) FROM {JOINED} GROUP BY 1"),
        ('show sum(customers.credit); where eq(orders.status, "shipped")', "SELECT 400"),
        (
            "show customers.name; show count(orders); show sum(repairs.cost)",
            "SELECT name, (SELECT count(*) FROM orders o WHERE o.customer_id = c.customer_id), "
            "(SELECT total(cost) FROM repairs r WHERE r.customer_id = c.customer_id) FROM customers c",
        ),
        ("show count(orders); show sum(repairs.cost)", "SELECT 5, 35"),
        (
            'show customers.name; where gt(orders.total, "1000"); where eq(orders.placed, "2025")',
            "SELECT 'Crane Works'",
        ),
        (
            'show customers.name; where gt(orders.total, "1000"); also eq(orders.status, "open")',
            "SELECT 'Acme'",
        ),
        ('show customers.name; never eq(orders.status, "shipped")', "VALUES ('Bolt and Nut'), ('Dune')"),
        ('show customers.name; where not(eq(orders.status, "shipped"))', "VALUES ('Acme'), ('Bolt and Nut')"),
        ("show customers.name; without orders", "SELECT 'Dune'"),
        ("show customers.name; where eq(count(orders), zero())", "SELECT 'Dune'"),
        ("show customers.name; lowest count(orders)", "VALUES ('Bolt and Nut'), ('Crane Works')"),
        ('show count(customers); where ge(count(orders), "two")', "SELECT 1"),
        ("show average(count(orders)); group customers", "SELECT 5 / 3.0"),
        ("show max(customers.credit); show customers.name", "SELECT name, max(credit) FROM customers"),
        ("show rain.station; show max(rain.rainfall)", "SELECT station, max(rainfall) FROM rain GROUP BY 1"),
        (
            "show rain.station; show max(rain.rainfall); group rain.year",
            "SELECT year, station, max(rainfall) FROM rain GROUP BY 1",
        ),
        ('show orders.total; highest orders.total; nth "second"', "SELECT 1200"),
        ('show sum(orders.total); highest orders.total; first "top two"', "SELECT 3700"),
        ("show orders.total; where gt(orders.total, average(orders.total))", "VALUES (1200), (2500)"),
        ('show percent(count(orders), eq(customers.region, "north"))', "SELECT 80"),
        (
            'show percent(sum(orders.total), eq(orders.status, "open"))',
            "SELECT 5000.0 / sum(total) FROM orders",
        ),
        ('show minus(customers.credit, sum(repairs.cost)); where eq(customers.name, "acme")', "SELECT 70"),
        (f"show gap({RAIN('Orm', 2001)}, {RAIN('Orm', 2002)})", "SELECT 20"),
        (
            "show month(orders.placed); show count(orders)",
            "SELECT substr(placed, 1, 7), count(*) FROM orders GROUP BY 1",
        ),
        ('show count(orders); where eq(month(orders.placed), "March")', "SELECT 3"),
        (
            'show count(orders); where eq(weekday(orders.placed), "Mondays")',
            "SELECT count(*) FROM orders WHERE strftime('%w', placed) = '1'",
        ),
        ('show sum(orders.total); where eq(orders.placed, "last month")', "SELECT 600"),
        ('show sum(orders.total); where eq(orders.placed, "the last 30 days")', "SELECT 2850"),
        ('show count(orders); where gt(orders.placed, "Q1 2025")', "SELECT 2"),
        ('show count(orders); where gt(orders.placed, "since March 2025")', "SELECT 4"),
        ('show count(orders); where between(orders.total, "$300", "1.2k")', "SELECT 3"),
        ('show count(orders); where gt(orders.weight_kg, "1500 grams")', "SELECT 2"),
        ('show convert(sum(orders.weight_kg), "grams")', "SELECT sum(weight_kg) * 1000 FROM orders"),
        ('show count(rain); where eq(rain.year, "the 2000s")', "SELECT 4"),
        ("show rain.rainfall; highest rain.gauge", "SELECT 90"),
        ('show repairs.cost; where gt(repairs.took, "10 minutes")', "SELECT 20"),
        ('show rain.rainfall; where eq(rain.rainfall, "70"); next', "SELECT 90"),
        ('show rain.rainfall; where eq(rain.station, "orm"); last one()', "SELECT 70"),
        ('show age(staff.born); where eq(staff.first_name, "Ann Lee")', "SELECT 44"),
        ('show count(staff); where eq(staff.sex, "female")', "SELECT 2"),
        ('show count(staff); where eq(staff.sex, "women")', "SELECT 2"),
        (
            'show staff.first_name; where eq(via(staff.manager_id, staff.last_name), "lee")',
            "VALUES ('Ann'), ('Bo')",
        ),
        ('show count(orders); where eq(orders.customer_id, "Dune")', "SELECT 0"),
        ('show count(orders); where eq(orders.customer_id, "1")', "SELECT 3"),
        (
            'show customers.name; where eq(customers.name, "acme, bolt and nut and crane")',
            "SELECT name FROM customers WHERE customer_id < 4",
        ),
        ('show customers.name; where ne(customers.country, "French or Brazilian")', "SELECT 'Dune'"),
        ("show customers.name; where no(customers.vip)", "SELECT name FROM customers WHERE vip = 'N'"),
        (
            "show customers.name; where in(customers.customer_id, show repairs.customer_id)",
            "VALUES ('Acme'), ('Dune')",
        ),
        ("show customers.region; with orders; except(show customers.region; with repairs)", "SELECT 'South'"),
    ],
)
def test_a_sketch_gives_the_rows_of_its_sql(shop, database, sketch, sql):
    assert cells(shop.rows(sketch)) == cells(database.execute(sql))


@pytest.mark.parametrize(
    ("sketch", "answer", "stands"),
    [
        ('exists; where eq(customers.name, "Acme"); where gt(customers.credit, "500")', "no", True),
        ('exists; where eq(customers.name, "Dune"); where gt(customers.credit, "500")', "no", False),
        ('exists; where eq(customers.name, "Dune"); where gt(orders.total, "5")', "no", True),
        ('exists; where eq(customers.name, "Acme"); where eq(customers.country, "Peru")', "no", True),
        ('show whether(gt(customers.credit, "50")); where eq(customers.name, "Acme")', "yes", True),
        ('show whether(gt(customers.credit, "50")); where eq(customers.name, "Dune")', "no", False),
        (f"show whether(gt({RAIN('Orm', 2002)}, {RAIN('Pell', 2002)}))", "yes", True),
        (f"show whether(gt({RAIN('Pell', 2002)}, {RAIN('Orm', 2002)}))", "no", True),
        (f"show whether(gt({RAIN('Pell', 1990)}, {RAIN('Orm', 2002)}))", "no", False),
    ],
)
def test_a_missing_fact_is_told_from_a_no(shop, sketch, answer, stands):
    premises = [premise.plan for premise in shop.compile(sketch).premises]
    assert shop.rows(sketch) == [(answer,)]
    assert all(result.terms for result in shop.graph.run(premises)) == stands


@pytest.mark.parametrize(
    ("sketch", "error", "message"),
    [
        ('show lacking("profit")', Lacking, "profit"),
        ('show orders; where eq(customers.name, "Acme and Zorg")', Unresolved, "No name is “Zorg”"),
        ('show orders; where gt(orders.weight_kg, "3 hours")', Unresolved, "in kg"),
        ('show orders; where gt(orders.total, "3 hours")', Unresolved, "unit of total is not known"),
        ('show orders; where eq(orders.placed, "soon")', Unresolved, "date"),
        ("show sum(orders.status)", SketchError, "needs numbers"),
        ("show rain.year; with orders", SketchError, "nothing links"),
        ("show orders.colour", SketchError, "no column"),
    ],
)
def test_what_cannot_be_compiled_says_why(shop, sketch, error, message):
    with pytest.raises(error, match=message):
        shop.compile(sketch)


def test_the_plan_and_the_sentence_state_the_dates_used(shop):
    compiled = shop.compile(
        'show customers.region; show sum(orders.total); where eq(orders.placed, "last year")'
    )
    assert compiled.plan.text() == (
        'all(orders) | where(placed = date("2024")) | group(customer_id/region) '
        "| table(customer_id/region, sum(total))"
    )
    assert (
        compiled.sentence == "The sum of total in orders for each customer's region, where placed is in 2024."
    )


def test_a_slip_fits_less_well_and_each_answer_has_evidence(shop):
    exact, slip = (
        shop.compile(f'show orders.total; where eq(orders.status, "{w}")') for w in ("shipped", "shiped")
    )
    assert exact.plan == slip.plan
    assert slip.fit < exact.fit == 1
    (result,) = shop.graph.run([exact.plan])
    assert not result.rows
    assert [bool(evidence.facts) for evidence in result.evidence] == [True] * 3


def test_any_sketch_compiles_and_runs_or_is_refused(shop):
    chance = random.Random(0)
    tables = [shop.catalog.table(name) for name in ("customers", "orders", "staff", "repairs")]
    columns = [column for table in tables for column in table.columns]
    words = ["2", "Acme", "last year", "March", "3 hours", "", "north or south", "yes", "1e999", "kg", "15%"]

    def fill(slot, depth):
        if slot == "query":
            first = chance.choice(["show"] * 8 + ["exists"])
            others = chance.choices([*operators_for(slot), *["where", "show"] * 4], k=chance.randrange(3))
            return in_order(tuple(made(name, depth) for name in (first, *others * (depth < 2))))
        if slot == "link":
            return chance.choice([column.item for column in columns if column.target])
        if slot in ("words", "number") or (slot == "value" and chance.random() < 0.15):
            return Words(chance.choice(words))
        if slot == "table" or (slot == "value" and chance.random() < 0.1):
            return Item(chance.choice(tables).id)
        if slot == "value" and chance.random() < 0.3 + 0.2 * depth:
            return chance.choice(columns).item
        return made(chance.choice([name for name in operators_for(slot) if name != "lacking"]), depth)

    def made(operator, depth):
        return Node(operator, tuple(fill(slot, depth + 1) for slot in SLOTS[operator]))

    ran = 0
    for _ in range(400):
        with suppress(SketchError, KindError):
            shop.rows(print_sketch(fill("query", 0)))
            ran += 1
    assert ran > 80
