"""A value in a plan means what a person would take it to, beside the column that it is compared with."""

import sqlite3
from contextlib import closing

import pytest

from answerpath import Workspace
from answerpath.core.plan.kinds import KindError

FIRM = """
create table customers(customer_id integer primary key, name text, zip text, active boolean, notes text);
insert into customers values (1, 'Ada', '01234', 1, null), (2, 'Bob', '99999', 0, null),
    (3, 'Bob', '1234', 1, null);
create table staff(id integer primary key, badge int unique, name text, boss int references staff);
insert into staff values (1, 2, 'Ann', null), (2, 3, 'Ben', 1), (3, 1, 'Cat', 2), (4, 4, 'Dan', 99);
create table orders(id integer primary key, customer_id int references customers, staff_id int, placed date,
    seller int references staff(badge), packer int references staff, total int);
insert into orders values (1, 1, 1, '2024-01-05', 1, 1, 10), (2, 2, 1, '2024-02-05', 2, 2, 20),
    (3, 2, 2, '2024-03-05', 2, 3, 40), (4, 3, 3, '2025-01-05', 3, 1, 80), (5, 7, 3, null, null, null, 160);
create table refunds(id integer primary key, order_id int references orders, amount real);
"""
TICKETS = (
    "ticket_id,title,cost,rate,weight (kg),fee ($)\n8,a,200,10%,1,5\n9,b,100,20%,2,15\n10,c,50,50%,4,25\n"
)


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    path = tmp_path_factory.mktemp("firm") / "firm.sqlite"
    with closing(sqlite3.connect(path)) as db:
        db.executescript(FIRM)
        yield path, db


@pytest.fixture(scope="module")
def firm(database):
    with Workspace.temporary() as workspace:
        workspace.add(database[0])
        yield workspace


@pytest.fixture(scope="module")
def tickets(tmp_path_factory):
    path = tmp_path_factory.mktemp("tickets") / "tickets.csv"
    path.write_text(TICKETS)
    with Workspace.temporary() as workspace:
        workspace.add(path)
        yield workspace


@pytest.mark.parametrize(
    ("table", "condition", "sql"),
    [
        ("orders", "customer_id = 2", None),
        ("orders", "customer_id = 7", None),
        ("orders", "customer_id != 2", None),
        ("orders", "customer_id > 1 and total < 100", None),
        ("orders", "customer_id between 2 and 3", None),
        ("orders", "customer_id in from(1, 3)", "customer_id in (1, 3)"),
        ("orders", "not customer_id in from(1, 3)", "customer_id not in (1, 3)"),
        ("orders", "staff_id = 1", None),
        ("orders", "seller = 2", None),
        ("orders", "packer = 2", None),
        ("orders", "placed in from(2024-01, 2025)", "placed like '2024-01%' or placed like '2025%'"),
        ("customers", "customer_id = 2", None),
        ("customers", "active = true", None),
        ("customers", "active != true", None),
        ("customers", "zip = 01234", "zip = '01234'"),
        ("customers", 'name in from("Bob", "Zed")', "name in ('Bob', 'Zed')"),
        ("customers", "notes is missing", "notes is null"),
        ("customers", 'notes = "x" or active = 0', "notes = 'x' or active = 0"),
        ("staff", "boss in from(1, 99)", "boss in (1, 99)"),
        ("refunds", "amount > 1", None),
        ("orders", 'total contains "6"', "total like '%6%'"),
        ("orders", 'not placed contains "2024"', "placed is null or placed not like '%2024%'"),
        ("orders", "customer_id in all(staff) | follow(badge)", "customer_id in (select badge from staff)"),
    ],
)
def test_a_condition_keeps_the_rows_that_sqlite_does(firm, database, table, condition, sql):
    key = "customer_id" if table == "customers" else "id"
    rows = database[1].execute(f"select {key} from {table} where {sql or condition}")
    answer = firm.query(f"all({table}) | where({condition})")
    assert sorted(answer.ids) == sorted(f"firm.{table}:{key}" for (key,) in rows)
    assert firm.query(answer.plan).ids == answer.ids


def test_a_group_is_found_by_the_key_of_its_row(firm):
    assert firm.query("all(orders) | group(customer_id) | where(self = 2) | sum(total)").answers == ["60"]


def test_a_link_is_not_compared_with_a_column_of_numbers(firm):
    with pytest.raises(KindError, match="boss/id"):
        firm.query("all(staff) | where(boss = badge)")


@pytest.mark.parametrize(
    ("steps", "answers", "unit"),
    [
        ("maximum(ticket_id)", ["10"], None),
        ("order(ticket_id descending)", ["c", "b", "a"], None),
        ("where(ticket_id > 8)", ["b", "c"], None),
        ("where(ticket_id between 9 and 10)", ["b", "c"], None),
        ("where(ticket_id in from(8, 10))", ["a", "c"], None),
        ("sum(cost * rate)", ["65"], None),
        ("sum(cost * rate + fee)", ["110"], "$"),
        ("sum(fee * (1 - rate))", ["29"], "$"),
        ("sum(fee * (1 + rate))", ["61"], "$"),
        ("sum(fee * (1 - rate / 100))", ["29"], "$"),
        ("sum(rate * 2)", ["160"], "%"),
        ("summary(sum(rate) / count() * 3)", ["80"], "%"),
        ("where(weight > 1500 g and fee < $20)", ["b"], None),
    ],
)
def test_keys_percentages_and_units(tickets, steps, answers, unit):
    answer = tickets.query(f"all(tickets) | {steps}")
    assert (answer.answers, answer.unit) == (answers, unit)


@pytest.mark.parametrize(
    ("steps", "problem"),
    [
        ("sum(fee * rate / 100)", "leave out / 100"),
        ("summary(sum(cost * (100 - rate)) / 100)", "leave out / 100"),
        ("where(cost > average(cost))", r"\(all\(tickets\) \| average\(cost\)\)"),
        ("table(self, cost / sum(cost))", r"\(all\(tickets\) \| sum\(cost\)\)"),
    ],
)
def test_a_slip_that_would_give_a_wrong_number_is_refused(tickets, steps, problem):
    with pytest.raises(KindError, match=problem):
        tickets.query(f"all(tickets) | {steps}")


def test_an_error_gives_a_relation_by_its_name(tmp_path):
    (tmp_path / "pumps.ttl").write_text('<http://e.org/p> <http://e.org/make> "Grundig" .')
    with Workspace.temporary() as workspace:
        workspace.add(tmp_path / "pumps.ttl")
        with pytest.raises(KindError, match="but make holds text"):
            workspace.query("having(make) | sum(make)")


@pytest.mark.parametrize(
    ("plan", "words"),
    [
        ("all(customers)", "Start at every customer"),
        ("all(customers) | follow(^customer_id)", "Go to their orders"),
        ("all(customers) | sum(^customer_id/total)", "Give the total of the orders’ “total”"),
        ("all(orders) | group(customer_id/zip)", "Group them by customer’s “zip”"),
        (
            "all(staff) | highest(count(^seller))",
            "Keep the one with the highest number of orders (by “seller”)",
        ),
    ],
)
def test_a_link_is_told_by_what_it_reaches(firm, plan, words):
    assert firm.describe(plan)[-1] == words


def test_headings_tell_two_links_to_one_table_apart(firm):
    answer = firm.query("all(staff) | table(sum(^seller/total), count(^packer))")
    assert answer.columns == ["total as seller", "number of orders as packer"]


def test_a_path_that_reaches_numbers_as_well_as_entities_compares_those_numbers(tmp_path):
    facts = "@prefix : <http://e.org/> . :a :size :box . :b :size :crate . :c :size :tin . :box :size 9 ."
    (tmp_path / "sizes.ttl").write_text(facts)
    with Workspace.temporary() as workspace:
        workspace.add(tmp_path / "sizes.ttl")
        assert workspace.query("having(size) | where(size > 5)").answers == ["box"]
