import gzip
import sqlite3
from contextlib import closing
from itertools import permutations

import pytest

from answerpath import InputError, Workspace
from answerpath.sources.formats.sqlite import schema

SHOP = """
CREATE TABLE staff(id INTEGER PRIMARY KEY, first_name, last_name, boss REFERENCES staff);
INSERT INTO staff VALUES (1, 'Ann', 'Lee', NULL), (2, 'Bo', 'Ray', 1), (3, 'Cy', 'Fox', '1');
CREATE TABLE products(sku TEXT PRIMARY KEY, name, type, price REAL) WITHOUT ROWID;
INSERT INTO products VALUES ('b', 'Saw', 'tool', 12.5), ('a', 'Tea', 'food', 3);
CREATE TABLE Orders(no INTEGER PRIMARY KEY, SoldBy REFERENCES STAFF(ID), PackedBy REFERENCES staff(id));
INSERT INTO Orders VALUES (7, 2, 3), (8, 3, 9), (9, 2, 9);
CREATE TABLE lines(order_no REFERENCES orders, sku REFERENCES products, quantity);
INSERT INTO lines VALUES (8, 'b', 2), (7, 'a', 1), (7, 'a', 1);
CREATE INDEX covering ON lines(order_no, sku, quantity);
CREATE TABLE returns(id INTEGER PRIMARY KEY, order_no REFERENCES orders);
"""


@pytest.fixture
def database(tmp_path):
    def database(script, name="shop.sqlite"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        with closing(sqlite3.connect(path)) as db:
            db.executescript(script)
        return path

    return database


@pytest.mark.parametrize("batch", [2, 1000])
@pytest.mark.parametrize("export", [None, "out.csv", "out.ttl"])
def test_rows_and_keys_keep_their_meaning(ws, database, tmp_path, monkeypatch, export, batch):
    monkeypatch.setattr(schema, "BATCH_ROWS", batch)
    ws.add(database(SHOP))
    with Workspace(tmp_path / "again") as again:
        if export:
            ws.export(tmp_path / export)
            again.add(tmp_path / export)
        for plan, expected in {
            'from("Ann Lee") | follow(^boss)': ["Bo Ray", "Cy Fox"],
            'from("Cy Fox") | follow(^sold_by/no)': ["8"],
            'from("Cy Fox") | follow(^packed_by/no)': ["7"],
            'from("Tea") | follow(^sku) | sum(quantity)': ["2"],
            "all(lines) | count": ["3"],
            "all(lines) | sum(sku/price)": ["18.5"],
            "all(staff) | count": ["3"],
            "all(orders) | follow(packed_by/id)": ["3", "9"],
        }.items():
            assert sorted((again if export else ws).query(plan).answers) == expected, plan


def test_the_account_names_keys_empty_tables_and_dangling_keys(ws, database, answers):
    [added] = ws.add(database(SHOP))
    assert {"  link: sold_by to staff, as declared", "returns: a table with no rows"} <= set(added.describe())
    assert added.warnings == (
        "in Orders, 'PackedBy' matches no row of staff in 2 rows, such as row 2 ('9')",
        "tables with no rows: returns",
    )
    assert answers("all(returns) | count") == ["0"]


def test_rows_keep_their_order_and_evidence_names_table_and_row(ws, read, database):
    path = database(SHOP)
    rows = read(path).rows
    assert [(r["line"], r["object"]) for r in rows if r["relation"] == "quantity"] == [
        (1, "2"),
        (2, "1"),
        (3, "1"),
    ]
    assert [r["object"] for r in rows if r["relation"] == "name"] == ["Tea", "Saw"]
    ws.add(path)
    [fact] = ws.query('from("Saw") | follow(price)').evidence[0].facts
    assert (fact.source, fact.locator, fact.line) == ("shop.sqlite", "products", 2)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("1, 2.50, NULL, '', 1e21", [1, 2.5, 1e21]),
        ("'1', ' 2.50 ', 3", [1, 2.5, 3]),
        ("'007', '12'", ["text 007", "text 12"]),
        ("5, 'N/A', 'a|b', 'Tools', 'TOOLS '", [5, "text N/A", "text a|b", "text Tools", "text TOOLS"]),
        ("'2021-03-15 00:00:00', '2020-01-02'", ["date 2021-03-15", "date 2020-01-02"]),
        ("'2021-03-15 10:00:00+02:00', '3 May 2020'", ["date 2021-03-15T10:00:00+02:00", "date 2020-05-03"]),
        ("'01/02/2024', " * 30 + "'25/02/2024'", ["date 2024-02-01"] * 30 + ["date 2024-02-25"]),
        ("'2021-03-15', " * 30 + "'soon'", ["text 2021-03-15"] * 30 + ["text soon"]),
        ("'01/02/2024', '03/02/2024'", ["text 01/02/2024", "text 03/02/2024"]),
        ("x'00ff', 'a', CAST(x'636166e9' AS TEXT)", ["text a", "text café"]),
        ("9e999, 1.5", ["text inf", 1.5]),
    ],
)
def test_a_column_gives_its_values(read, database, cells, values):
    path = database(f"CREATE TABLE t(c); INSERT INTO t VALUES ({cells.replace(', ', '), (')})")
    assert read(path).objects("c") == values


@pytest.mark.parametrize(
    ("parent", "child", "found"),
    [
        ("(k, name); INSERT INTO p VALUES (1, 'A'), (1, 'B'), (2, 'C')", "1", ["A", "B"]),
        ("(k INT, name); INSERT INTO p VALUES (1, 'A')", "'01'", ["A"]),
        ("(k TEXT, name); INSERT INTO p VALUES ('01', 'A'), ('1', 'B')", "1", ["B"]),
        ("(k TEXT UNIQUE COLLATE NOCASE, name); INSERT INTO p VALUES ('ab', 'A')", "'AB'", ["A"]),
        ("(k BLOB PRIMARY KEY, name); INSERT INTO p VALUES (x'01ff', 'A')", "x'01ff'", ["A"]),
        ("(k, name)", "5", ["5"]),
        ("(other, name); INSERT INTO p VALUES (5, 'A')", "5", ["5"]),
    ],
)
def test_a_key_leads_to_the_rows_that_it_matches(ws, database, answers, parent, child, found):
    ws.add(
        database(
            f"CREATE TABLE p{parent}; CREATE TABLE c(k PRIMARY KEY REFERENCES p(k));"
            f"INSERT INTO c VALUES ({child})"
        )
    )
    assert answers("all(c) | follow(k)") == found


def test_a_composite_key_adds_a_link_and_a_circle_of_keys_keeps_its_values(ws, database, answers):
    [added] = ws.add(
        database("""
        CREATE TABLE room(wing, no, name, PRIMARY KEY (no, wing));
        INSERT INTO room VALUES ('N', 1, 'Oak'), ('S', 1, 'Elm');
        CREATE TABLE class(name, w, n, FOREIGN KEY (n, w) REFERENCES room);
        INSERT INTO class VALUES ('Art', 'S', 1), ('Law', 'S', 2), ('Maths', NULL, 1);
        CREATE TABLE a(k PRIMARY KEY REFERENCES b); CREATE TABLE b(k PRIMARY KEY REFERENCES a);
        INSERT INTO a VALUES (4); INSERT INTO b VALUES (4);
        """)
    )
    assert (answers("all(class) | follow(room)"), answers("all(class) | sum(n)")) == (["Elm"], ["4"])
    assert "matches no row of room in 1 row" in added.warnings[0]
    assert answers("all(a) | sum(k/k)") == ["4"]


def test_odd_names_are_columns_like_any_other(read, database):
    source = read(
        database("""
        CREATE TABLE "a ""b""; --"("Unit Price", unit_price, unit_price_2, is_a, row_name, "", rowid,
            "select", twice AS (unit_price * 2));
        INSERT INTO "a ""b""; --" VALUES (1, 2, 3, 4, 5, 6, 7, 8);
        """)
    )
    columns = "unit_price unit_price_3 unit_price_2 is_a_column row_name_column unnamed rowid select twice"
    assert [source.objects(name) for name in columns.split()] == [[n] for n in (1, 2, 3, 4, 5, 6, 7, 8, 4)]


def test_a_column_called_type_gives_no_types_even_where_another_source_s_does(ws, database, write, answers):
    ws.add(database(SHOP), write("pets.csv", "name,type\nRex,tool\nTom,cat\n"))
    assert answers("all(tool)") == ["Rex"]
    assert "food" not in {type.name for type in ws.info().types}
    assert answers("all(products) | follow(type)") == ["food", "tool"]


def test_views_and_indexes_are_named_and_full_text_is_read(read, database):
    source = read(
        database("""
        CREATE VIRTUAL TABLE notes USING fts5(body); INSERT INTO notes VALUES ('Call Ann');
        CREATE VIRTUAL TABLE boxes USING rtree(id, x0, x1); INSERT INTO boxes VALUES (1, 0, 1);
        CREATE VIEW every AS SELECT * FROM notes;
        """)
    )
    assert (source.objects("is_a"), source.objects("body")) == (["notes"], ["text Call Ann"])
    assert "views were not read: every" in source.warnings
    assert "were not read: boxes" in source.warnings


def test_a_log_is_honoured_and_nothing_is_written(ws, database, answers):
    path = database("PRAGMA journal_mode = WAL; CREATE TABLE t(n); INSERT INTO t VALUES (1)", "in/a #1?.db")

    def add():
        before = {file: file.read_bytes() for file in path.parent.iterdir()}
        results = ws.add(path.parent)
        assert {file: file.read_bytes() for file in path.parent.iterdir()} == before
        return [added.status for added in results], answers("all(t) | sum(n)")

    assert add() == (["added"], ["1"])
    with closing(sqlite3.connect(path)) as db:
        db.executescript("INSERT INTO t VALUES (2)")
        assert add() == (["replaced"], ["3"])


@pytest.mark.parametrize(
    ("name", "pack"), [("shop.db.gz", gzip.compress), ("shop.bak", bytes), ("shop", bytes)]
)
def test_a_database_is_known_by_its_content(read, database, name, pack):
    path = database(SHOP)
    assert read(name, pack(path.read_bytes())).facts == read(path).facts


@pytest.mark.parametrize(
    ("spoil", "problem"),
    [(lambda data: data[:5000], "damaged or cut short"), (lambda data: bytes(range(256)) * 16, "encrypted")],
)
def test_a_spoilt_file_is_refused(read, database, spoil, problem):
    with pytest.raises(InputError, match=problem):
        read("bad.sqlite", spoil(database(SHOP).read_bytes()))


def test_in_a_folder_another_program_s_db_file_is_passed_over(ws, write):
    write("in/cache.db", bytes(range(256)))
    results = ws.add(write("in/a.csv", "name,age\nAnn,3\n").parent)
    assert [added.status for added in results] == ["added", "skipped"]


UNDECLARED = """
CREATE TABLE customers(id INTEGER PRIMARY KEY, name); INSERT INTO customers VALUES (1, 'Acme'), (2, 'Bolt');
CREATE TABLE agents(id INTEGER PRIMARY KEY, name); INSERT INTO agents VALUES (1, 'Ann'), (2, 'Bo');
CREATE TABLE sales(id INTEGER PRIMARY KEY, customer_id, agent_id REFERENCES customers, buyer, batch_id,
    depot_id, quantity);
INSERT INTO sales VALUES (1, 2, 1, 2, 1, 2, 1), (2, 2, 1, 2, 2, 2, 2);
"""


def test_declared_keys_win_and_others_are_found_but_not_by_chance(ws, database, answers):
    path = database(UNDECLARED)
    [added] = ws.add(path)
    assert answers("all(sales) | follow(customer_id)") == ["Bolt"]
    assert answers("all(sales) | follow(agent_id)") == ["Acme"]
    assert [line for line in added.describe() if line.startswith("link")] == [
        "link: sales.customer_id to customers, by key"
    ]
    ws.add(path, link={"sales.buyer": "agents"})
    assert answers("all(sales) | follow(buyer)") == ["Bo"]
    ws.add(path, keep_text=["customer_id"])
    assert answers("all(sales) | follow(customer_id)") == ["2"]


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_links_with_other_sources_hold_in_any_order_and_merge_no_rows(ws, database, write, answers, order):
    files = [
        database(UNDECLARED),
        write("depots.csv", "id,name,agent_id\n1,North,2\n2,South,1\n"),
        write("scores.csv", "customer_id,score\n1,70\n2,90\n"),
    ]
    for at in order:
        ws.add(files[at])
    assert answers("all(sales) | follow(depot_id/agent_id)") == ["Ann"]
    assert answers('from("Bolt") | follow(^customer_id/score)') == ["90"]
    assert answers('from("Bolt") | follow(is_a)') == ["customers"]
    ws.remove(files[1])
    assert answers("all(sales) | follow(depot_id)") == ["2"]


def test_text_is_linked_where_its_content_leaves_no_doubt(ws, database, write, answers):
    towns = ["Aalen", "Bern", "Cork", "Derry", "Essen"]
    rows = ", ".join(
        f"('Trip {at}', '{town}', '{towns[0] if at else 'Mars'}')" for at, town in enumerate(towns)
    )
    ws.add(database(f"CREATE TABLE trips(name, goal, ship); INSERT INTO trips VALUES {rows}"))
    ws.add(write("towns.csv", "name,size\n" + "".join(f"{town},{len(town)}\n" for town in towns)))
    assert answers('from("Trip 1") | follow(goal/size)') == ["4"]
    assert answers('from("Trip 1") | follow(ship/size)') == []


def test_files_of_one_name_keep_their_rows_apart(ws, database, answers):
    ws.add(database(SHOP, "old/shop.db"), database(SHOP, "new/shop.db"))
    assert answers("all(staff) | count") == ["6"]
    assert answers("all(lines) | sum(sku/price)") == ["37"]
