"""Files as databases, spreadsheets and web services really write them."""

import io
import json

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet


def workbook(rows, merged=()):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active.title = "Staff"
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(data)
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "relation", "values"),
    [
        ("salaries.csv", "emp_no,salary,year\n1,601,2020\n1,621,2021\n", "salary", [601, 621]),
        ("gdp.csv", "country,year,gdp,debt\nPeru,2020,2.6,1\nPeru,2021,2.9,2\n", "gdp", [2.6, 2.9]),
        ("t.csv", "id,name,height\n1,Ann,180 cm\n2,Bo,\n3,Cy,168cm\n", "height", [180, 168]),
        ("t.csv", "id,name,runway\n1,Oslo,19L\n2,Rome,16L\n", "runway", ["19L", "16L"]),
        ("t.csv", "id,name,sales\n1,A,$2.5M\n2,B,$3 billion\n", "sales", [2.5e6, 3e9]),
        ("t.csv", "id,name,flat\n1,A,2B\n2,B,3B\n", "flat", ["2B", "3B"]),
        ("t.csv", "id,name,active\n1,A,t\n2,B,f\n", "active", [True, False]),
        ("t.csv", "id,name,sex\n1,A,f\n2,B,f\n", "sex", ["f", "f"]),
        ("t.csv", "id,name,hired\n1,A,2020-01-02\n2,B,0000-00-00\n", "hired", ["date 2020-01-02"]),
        ("t.csv", 'id,name,tags\n1,A,"{a,""b, c""}"\n2,B,{d}\n3,C,{}\n', "tags", ["a", "b, c", "d"]),
        ("t.csv", "id,name,kind\n1,A,\"['a', 'b, c']\"\n2,B,[]\n", "kind", ["a", "b, c"]),
        ("t.csv", "id,name,token\n1,A,{AB-12}\n2,B,{CD-34}\n", "token", ["{AB-12}", "{CD-34}"]),
        ("t.csv", 'id,name,genre\n1,A,"War, Drama"\n2,B,Crime\n', "genre", ["War", "Drama", "Crime"]),
        ("t.csv", 'id,name,with\n1,A,"Al, Bo"\n2,B,"Bo, Al"\n', "with", ["Al", "Bo", "Bo", "Al"]),
        ("t.csv", 'id,name,at\n1,A,"Nice, France"\n2,B,France\n', "at", ["Nice, France", "France"]),
        ("public.staff_202401151230.csv", "id,name\n1,Ann\n", "is_a", ["staff"]),
        ("t.csv", "name,sales\nA,1\nB,2\nEast total,3\nC,4\nWest total,4\nTotal,7\n", "sales", [1, 2, 4]),
        ("t.csv", "title,year,won\nUp,2009,1\nHeat,1995,0\nTotal Recall,1990,1\n", "won", [1, 0, 1]),
        ("t.csv", "name,sales,mean\nA,1,5\nB,2,7\nTotal,3,6\n", "sales", [1, 2]),
        ("t.csv", "name,sales\nShell,380\nBP,240\nTotal,260\n", "sales", [380, 240, 260]),
        ("t.json", '{"name": ["Ann", "Bo"], "age": [3, 4]}', "age", [3, 4]),
        ("t.json", '{"name": {"0": "Ann", "1": "Bo"}, "age": {"0": 3, "1": 4}}', "age", [3, 4]),
    ],
)
def test_a_column_gives_its_values(read, name, content, relation, values):
    assert read(name, content).objects(relation) == values


def test_a_header_of_two_rows_is_joined(read):
    rows = [["Name", "Contact", None, "Age"], [None, "Email", "Room"], ["Ann", "a@x.org", "B1", 30]]
    found = read("s.xlsx", workbook(rows, ["A1:A2", "B1:C1", "D1:D2"]))
    assert {("Ann", "contact_room", "B1"), ("Ann", "age", 30)} <= found.facts
    assert found.objects("name") == ["text Ann"]


@pytest.mark.parametrize(
    ("below", "types"),
    [
        ([["Offices"], ["Office", "Desks", "Floors"], ["North", 5, 1], ["South", 7, 2]], ["offices"] * 2),
        ([["Cy", "Ops", "pending"], ["Di", "Ops", 50], ["Ed", "Ops", 60]], ["staff"] * 3),
    ],
)
def test_a_new_header_after_a_gap_starts_another_table(read, below, types):
    rows = [["Name", "Team", "Age"], ["Ann", "Ops", 30], ["Bo", "Ops", 40], [], *below]
    assert read("s.xlsx", workbook(rows)).objects("is_a") == ["staff", "staff", *types]


def test_the_wrappers_of_mongodb_and_geojson_are_taken_off(read):
    user = {"_id": {"$oid": "65a1"}, "name": {"first": "Ann", "last": "Lee"}, "joined": {"$date": 86_400_000}}
    facts = read("users.json", json.dumps([user])).facts
    assert {("65a1", "name", "text Ann Lee"), ("65a1", "joined", "date 1970-01-02")} <= facts
    places = {"features": [{"type": "Feature", "properties": {"name": "Oslo", "people": 7}}]}
    assert ("Oslo", "people", 7) in read("places.json", json.dumps(places)).facts


def test_what_differs_between_mentions_belongs_to_the_edge(ws, write, answers):
    orders = [
        {
            "id": id,
            "customer": {"customer_id": who, "name": "Ann"},
            "items": [{"sku": "X1", "name": "Bolt", "qty": n}],
        }
        for id, who, n in [("A1", 5, 2), ("A2", 6, 9)]
    ]
    ws.add(write("orders.json", json.dumps(orders)))
    assert ws.query('from("A2") | follow(customer)').ids == ["customer:6"]
    assert answers('from("A2") | follow(items)') == answers("all(items)") == ["Bolt"]
    assert answers('from("A2") | follow(items@qty)') == ["9"]


def test_an_object_in_two_fields_is_one_thing(ws, write, answers):
    bo = {"id": 8, "login": "bo"}
    issues = [
        {"id": 1, "title": "Crash", "assignee": bo, "labels": [{"id": 1, "name": "bug"}]},
        {"id": 2, "title": "Typo", "user": bo},
    ]
    ws.add(write("issues.json", json.dumps(issues)))
    assert answers('from("Crash") | follow(assignee) | follow(^user)') == ["Typo"]
    assert answers('from("Crash") | follow(labels)') == ["bug"]


def test_a_code_is_a_key_that_other_tables_use(ws, write, answers):
    ws.add(
        write("airports.csv", "iata,name,city\nLHR,Heathrow,London\nJFK,Kennedy,New York\n"),
        write("flights.csv", "flight,origin,seats,stops\nBA117,LHR,200,0\n"),
    )
    assert answers('from("BA117") | follow(origin) | follow(city)') == ["London"]


def test_a_name_that_matches_by_chance_is_not_linked(ws, write):
    names = [f"Town {letter}" for letter in "abcdefghijkl"]
    ws.add(
        write(
            "films.csv", "id,title\n" + "".join(f"f{n},{n} blues\n" for n in names) + "f0,Fargo\nf1,Jordan\n"
        ),
        write(
            "staff.csv",
            "id,first_name,last_name,city\n" + "".join(f"s{n},Jordan,{n},{n}\n" for n in [*names, "Fargo"]),
        ),
    )
    assert ws.query('from("sFargo") | follow(city)').ids == ["Fargo"]
    assert ws.query('from("sFargo") | follow(first_name)').ids == ["Jordan"]


def test_apoc_json_is_a_property_graph(ws, write, answers):
    records = [
        {"type": "node", "id": "0", "labels": ["User"], "properties": {"name": "Adam"}},
        {"type": "node", "id": "1", "labels": ["User"], "properties": {"name": "Jim"}},
        {"id": "0", "type": "relationship", "label": "KNOWS", "properties": {"since": 1993}}
        | {"start": {"id": "0"}, "end": {"id": "1"}},
    ]
    ws.add(write("all.json", "\n".join(map(json.dumps, records))))
    assert answers("all(User)") == ["Adam", "Jim"]
    assert answers('from("Adam") | follow(KNOWS@since)') == ["1993"]


def test_a_neo4j_header_may_have_a_file_of_its_own(read, write):
    write("movies-header.csv", "movieId:ID,title,year:int,:LABEL\n")
    found = read("movies-part1.csv", "tt1,Heat,1995,Movie\n")
    assert {("tt1", "year", 1995), ("tt1", "is_a", "Movie")} <= found.facts
    assert {row["line"] for row in found.rows} == {1}


def test_columns_that_documents_leave_out_are_reported(read):
    found = read("tickets.csv", f"id,status,assignee,body\n1,open,Ann,{'It is jammed. ' * 9}\n")
    assert "without status, assignee" in found.warnings


def test_two_graphs_that_use_one_id_for_different_nodes_are_reported(ws, write):
    ws.add(write("a.csv", "id:ID,name,:LABEL\n1,Ann,Person\n"))
    [added] = ws.add(write("b.csv", "id:ID,name,:LABEL\n1,Oslo,City\n"))
    assert "have the same ids, such as 'node:1'" in added.warnings[0]


def test_a_frame_keeps_its_periods_intervals_and_levels_of_headings(ws, answers):
    months, sizes = pd.period_range("2020-01", periods=2, freq="M"), pd.cut([1, 5], [0, 3, 6])
    ws.add(pd.DataFrame({"name": ["Ann", "Bo"], "month": months, "band": sizes}), name="staff")
    assert answers('from("Bo") | follow(month)') == ["2020-02"]
    assert answers('from("Bo") | follow(band)') == ["(3, 6]"]
    sales = pd.DataFrame({"city": ["Oslo", "Oslo", "Rome"], "price": [1, 2, 3]})
    ws.add(sales.groupby("city").agg({"price": ["min", "max"]}), name="cities")
    assert answers('from("Oslo") | follow(price_max)') == ["2"]


def test_parquet_keeps_an_index_of_names_its_maps_and_its_bytes(read):
    sizes = pa.array([[("width", 2)]], pa.map_(pa.string(), pa.int8()))
    data = io.BytesIO()
    parquet.write_table(pa.table({"size": sizes, "hash": [b"\xff\xa1"], "__index_level_0__": ["Bolt"]}), data)
    assert {("Bolt", "size_width", 2), ("Bolt", "hash", "ffa1")} <= read(
        "parts.parquet", data.getvalue()
    ).facts
