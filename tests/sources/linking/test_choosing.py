"""Which columns are linked, which only get a hint, and which are left alone."""

import re
import shlex
import sqlite3
from contextlib import closing

import pytest

SHIPPERS = "id,name\n1,Swift\n2,Hauler\n3,Pony\n"
SCATTERED = "id,name\n4817,Swift\n9203,Hauler\n15551,Pony\n27940,Dray\n"


def orders(heading, *cells):
    return f"id,name,{heading}\n" + "".join(f"{90 + at},Order {at},{cell}\n" for at, cell in enumerate(cells))


@pytest.fixture
def add(ws, write):
    """Adds tables by name, and gives each link as "column to table" and every warning."""

    def add(**tables):
        added = ws.add([write(f"{name}.csv", content) for name, content in tables.items()])
        links = {
            f"{link['column']} to {link['to']}" for one in added for link in one.reading.get("links", ())
        }
        return links, " ".join(warning for one in added for warning in one.warnings)

    return add


@pytest.mark.parametrize(
    ("heading", "table", "header"),
    [
        ("roomid", "rooms", "roomid,name"),
        ("patid", "patients", "PatID,name"),
        ("pid", "pilots", "pid,name"),
        ("deptno", "departments", "id,name"),
        ("cust_no", "customers", "id,name"),
        ("Acct#", "accounts", "id,name"),
        ("RegionCode", "region", "Code,name"),
        ("voucher_id", "gift_vouchers", "voucher_id,amount"),
        ("rma_id", "return_merchandise_authorisations", "rma_id,amount"),
        ("product_key", "dim_product", "id,name"),
        ("haulier_via", "hauliers", "id,name"),
        ("campus", "campuses", "id,name"),
        ("cookie_id", "cookies", "id,name"),
        ("supplier_id", "suppliers_export_v2", "id,name"),
        ("team2_id", "teams", "id,name"),
        ("nurse", "nurses", "SSN,name"),
        ("created_by", "users", "id,name"),
    ],
)
def test_a_heading_names_its_table_as_databases_spell_it(add, answers, heading, table, header):
    cells = ("10", "20") if header.endswith("amount") else ("Ann", "Bo")
    links, _ = add(
        orders=orders(f'"{heading}"', 2, 2, 1), **{table: f"{header}\n1,{cells[0]}\n2,{cells[1]}\n"}
    )
    [(column, _, to)] = map(str.split, links)
    assert to == table
    shown = header.rpartition(",")[2]
    assert answers(f'from("Order 0") | follow("{column}"/{shown})') == [cells[1]]


@pytest.mark.parametrize(
    ("heading", "cells", "table"),
    [
        ("postal_code", (4817, 9203, 15551), SCATTERED),
        ("zip", (4817, 9203, 15551, "K1A 0B1"), SCATTERED),
        ("price", (4817, 9203, 15551), SCATTERED),
        ("floor", (1, 2, 3), SHIPPERS),
        ("lane", (1, 2, 3, "outer"), SHIPPERS),
        ("postcode", ("E1", "N1", "N1"), "id,name\nE1,Swift\nN1,Hauler\n"),
        ("band", ("A", "B", "Z"), "id,name\nA,Swift\nB,Hauler\n"),
        ("state", ("CA", "NY", "TX", "DE"), "id,name\nCA,Canada\nDE,Germany\nFR,France\n"),
        ("colour", ("Red", "Teal", "Orange", "Grey"), "id,name\n1,Orange\n2,Vexa\n3,Arbo\n4,Miro\n"),
        ("notes", ("Swift", "Pony"), SHIPPERS),
    ],
)
def test_cells_that_equal_another_tables_by_chance_stay_what_they_are(add, answers, heading, cells, table):
    links, warnings = add(orders=orders(heading, *cells), shippers=table)
    assert not links
    assert "--link" not in warnings
    assert answers(f"all(orders) | follow({heading})") == sorted(set(map(str, cells)))
    assert answers(f"all(orders) | follow({heading}) | type(shippers)") == []


@pytest.mark.parametrize(
    ("cells", "table"),
    [((9203, 4817, 27940), SCATTERED), (("HLR", "SWF"), "code,name\nSWF,Swift\nHLR,Hauler\nPNY,Pony\n")],
)
def test_values_that_leave_no_doubt_need_no_heading(add, answers, cells, table):
    assert add(orders=orders("sent_via", *cells), shippers=table)[0] == {"sent_via to shippers"}
    assert answers('from("Order 0") | follow(sent_via)') == ["Hauler"]


@pytest.mark.parametrize(
    ("heading", "cells", "table"),
    [
        ("sent_via", (2, 1, 2), SHIPPERS),
        ("freighter", (2, 1, 2), SHIPPERS),
        ("Lot (A) ref", (2, 2, 2), SHIPPERS),
        ("sent_via", (1002, 1001, 1003), "id,name\n1001,Swift\n1002,Hauler\n1003,Pony\n"),
        ("sent_via", (200, 100, 500), "id,name\n100,Swift\n200,Hauler\n500,Pony\n900,Dray\n"),
        ("sent_via", ("B", "A", "A"), "id,name\nA,Swift\nB,Hauler\n"),
    ],
)
def test_a_likely_link_is_shown_with_the_option_that_makes_it(
    ws, add, tmp_path, answers, heading, cells, table
):
    links, warnings = add(orders=orders(heading, *cells), shippers=table)
    assert not links
    column, _, to = shlex.split(re.search("use --link (.*)", warnings)[1])[0].partition("=")
    ws.add(tmp_path / "orders.csv", link={column: to})
    assert answers(f'from("Order 0") | follow("{column}")') == ["Hauler"]


def test_of_tables_with_like_names_the_one_that_is_named_wins(add):
    tables = {f"{kind}_loans": f"{kind}_loan_id,amount\n1,5\n2,7\n" for kind in ("closed", "open")}
    assert add(fees=orders("open_loan_id", 1, 1), **tables)[0] == {"open_loan_id to open_loans"}
    links, warnings = add(fees=orders("loan_id", 1, 1))
    assert not links
    assert "closed_loans or open_loans" in warnings


def test_a_status_of_one_thing_is_not_that_of_another(add):
    assert not add(orders=orders("order_status_id", 1, 2), ticket_statuses="id,name\n1,Open\n2,Shut\n")[0]


def test_a_cell_may_hold_any_column_that_tells_a_tables_rows_apart(ws, add, write, answers):
    ports = "id,name,iata,city_ref\n1,Orly,ORY,7\n2,Kastrup,CPH,8\n"
    add(airports=ports, flights=orders("dest", "CPH", "ORY"))
    assert answers('from("Order 0") | follow(dest)') == ["Kastrup"]
    ws.add(write("flights.csv", orders("dest", 7, 8)), link={"dest": "airports.city_ref"})
    assert answers('from("Order 0") | follow(dest)') == ["Orly"]


def test_a_link_that_finds_nothing_is_reported(ws, write):
    files = write("orders.csv", orders("via", 8, 9)), write("shippers.csv", SHIPPERS)
    assert "no cell of 'via'" in " ".join(ws.add(*files, link={"via": "shippers"})[0].warnings)


def test_a_shop_is_not_managed_by_a_shop_nor_written_by_a_customer(add):
    shops = "id,name,manager_id,writer_id\n1,North,2,1\n2,South,1,1\n"
    links, warnings = add(shops=shops, customers="id,name\n1,Ann\n2,Bo\n")
    assert not links
    assert "--link manager_id=" in warnings


def test_a_second_code_of_a_row_is_no_link_to_its_own_table(add):
    staff = "id,name,staff_no,legacy_staff_id,parent_staff_id\n1,Ann,2,2,\n2,Bo,1,2,1\n"
    assert add(staff=staff)[0] == {"parent_staff_id to staff"}


@pytest.mark.parametrize(("one", "two"), [(1, 2), ("K1", "K2")])
def test_tables_with_other_figures_under_one_heading_keep_their_own_rows(add, answers, one, two):
    add(
        members=f"member_id,name\n{one},Ann\n{two},Bo\n",
        loans=f"member_id,balance\n{one},10\n{two},20\n",
        deposits=f"member_id,balance\n{one},300\n{two},400\n",
    )
    assert answers("all(loans) | sum(balance)") == ["30"]
    assert answers('from("Bo") | follow(^member_id) | type(deposits) | follow(balance)') == ["400"]


def test_rows_of_a_kind_lead_to_the_table_whose_keys_they_have(ws, add, tmp_path, answers):
    add(shippers=SCATTERED, barges="barge_id,draught\n9203,2\n4817,3\n27940,4\n")
    assert answers("all(barges) | where(draught = 2) | follow(barge_id)") == ["Hauler"]
    assert "--link barge_id=shippers" in add(shippers=SHIPPERS, barges="barge_id,draught\n3,2\n1,3\n")[1]
    ws.add(tmp_path / "barges.csv", link={"barge_id": "shippers"})
    assert answers("all(barges) | where(draught = 2) | follow(barge_id)") == ["Pony"]


def test_a_link_table_with_run_together_headings_joins_its_two_tables(add, answers):
    add(
        pupils="PupID,name\n1,Ann\n2,Bo\n",
        clubs="clubid,club_name\n1,Chess\n2,Choir\n",
        belongs_to="pupid,clubid\n1,2\n2,2\n2,1\n",
    )
    assert answers('from("Ann") | follow(^pupid/clubid)') == ["Choir"]


def test_a_database_with_no_keys_declared_gets_links_and_hints(ws, tmp_path, answers):
    with closing(sqlite3.connect(tmp_path / "firm.db")) as db:
        db.executescript("""
            CREATE TABLE departments(id INTEGER PRIMARY KEY, name);
            INSERT INTO departments VALUES (1, 'Sales'), (2, 'Stores');
            CREATE TABLE desks(id INTEGER PRIMARY KEY, name, deptno, lent_to);
            INSERT INTO desks VALUES (7, 'Oak', 2, 1), (8, 'Elm', 2, 2);
        """)
    [added] = ws.add(tmp_path / "firm.db")
    assert answers('from("Oak") | follow(deptno)') == ["Stores"]
    assert "--link desks.lent_to=departments" in " ".join(added.warnings)
