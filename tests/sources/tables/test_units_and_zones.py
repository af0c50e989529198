import json
from datetime import datetime, timedelta, timezone

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from answerpath import InputError, Workspace


def amounts(source, relation):
    rows = [row for row in source.rows if row["relation"] == relation]
    return [(row["object"], json.loads(row.get("qualifiers") or "{}").get("unit", [None])[0]) for row in rows]


@pytest.mark.parametrize(
    ("heading", "cells", "expected"),
    [
        ("height", ["180 cm", "175 cm"], [("180", "cm"), ("175", "cm")]),
        ("weight", ["5 kg", "N/A", "300 g", "?"], [("5", "kg"), ("300", "g"), ("?", None)]),
        ("wait", ["2 h", "45 min"], [("2", "h"), ("45", "min")]),
        ("price", ["$5", "EUR 7", "8"], [("5", "$"), ("7", "EUR"), ("8", None)]),
        ("price", ["$5 CAD", "$7"], [("5", "CAD"), ("7", "$")]),
        ("price_cad", ["$5", "$7"], [("5", "CAD"), ("7", "CAD")]),
        ("budget", ["$5m", "$7m"], [("5000000", "$"), ("7000000", "$")]),
        ("share", ["4.5%", "12 %"], [("4.5", "%"), ("12", "%")]),
        ("runway", ["27L", "9L"], [("27L", None), ("9L", None)]),
    ],
)
def test_each_number_keeps_its_unit(read, heading, cells, expected):
    content = f"name,{heading}\n" + "".join(f"N{at},{cell}\n" for at, cell in enumerate(cells))
    assert amounts(read("t.csv", content), heading) == expected


@pytest.mark.parametrize(
    "top", ["name,load,price\n,(kg),EUR\nA,5,$2\nB,7,3\n", "load,price\n[kg],EUR\n5,$2\n7,3\n"]
)
def test_a_row_of_units_gives_them_to_cells_that_have_none(read, top):
    source = read("t.csv", top)
    assert amounts(source, "load") == [("5", "kg"), ("7", "kg")]
    assert amounts(source, "price") == [("2", "$"), ("3", "EUR")]


def test_units_convert_and_currencies_do_not(ws, write, answers):
    ws.add(write("parcels.csv", "name,weight,price\nA,5 kg,$5\nB,300 g,EUR 7\nC,1 kg,$2\n"))
    assert answers("all(parcels) | sum(weight)")[0].startswith("6.3")
    assert answers("all(parcels) | lowest(weight)") == ["B"]
    with pytest.raises(InputError, match="no fixed rate"):
        ws.query("all(parcels) | sum(price)")


def test_in_triples_several_currencies_stay_text(read):
    source = read("t.csv", "subject,relation,object\nA,price,$5\nB,price,€7\n")
    assert source.objects("price") == ["text $5", "text €7"]
    assert "mixes units" in source.warnings


@pytest.mark.parametrize(
    ("cells", "keys"),
    [
        (["2024-01-02 01:00:00.5+09", "2024-01-02T03:00:00+00:00"], ["T01:00:00+09:00", "T03:00:00Z"]),
        (["2024-01-02T01:00-0330", "2024-01-02 03:00:00 UTC"], ["T01:00:00-03:30", "T03:00:00Z"]),
        (["2024-01-02T01:00:00Z", "2024-01-02T03:00:00.25"], ["T01:00:00Z", "T03:00:00"]),
        (["2024-01-02T00:00:00Z", "2024-01-02T00:00:00+01:00"], ["", ""]),
    ],
)
def test_a_cell_keeps_its_zone(read, cells, keys):
    source = read("t.csv", f"name,seen\nA,{cells[0]}\nB,{cells[1]}\n")
    assert source.objects("seen") == [f"date 2024-01-02{key}" for key in keys]


def test_parquet_keeps_its_zone(read, tmp_path):
    moment = datetime(2024, 1, 2, 1, 0, 0, 5000, timezone(timedelta(hours=9)))
    pq.write_table(pa.table({"name": ["A"], "seen": [moment]}), tmp_path / "t.parquet")
    assert read(tmp_path / "t.parquet").objects("seen") == ["date 2024-01-02T01:00:00+09:00"]


TIMES = {
    "t.csv": "name,seen\nA,2024-01-02T01:00:00+09:00\nB,2024-01-01T23:00:00-08:00\n",
    "t.ttl": "@prefix : <urn:answerpath:id:> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .\n"
    ':A a :t; :seen "2024-01-02T01:00:00+09:00"^^xsd:dateTime .\n'
    ':B a :t; :seen "2024-01-01T23:00:00-08:00"^^xsd:dateTime .\n',
}


@pytest.mark.parametrize("export", ["out.csv", "out.ttl"])
@pytest.mark.parametrize("name", TIMES)
def test_times_rank_by_the_instant_and_are_exported_with_their_zones(ws, write, tmp_path, name, export):
    ws.add(write(name, TIMES[name]))
    ws.export(tmp_path / export)
    with Workspace(tmp_path / "again") as again:
        again.add(tmp_path / export)
        for one in (ws, again):
            assert one.query("all(t) | highest(seen)").answers == ["B"]
            assert one.query('from("A") | follow(seen)').answers == ["2024-01-02T01:00:00+09:00"]
            assert one.query("all(t) | where(seen = 2024-01-02T08:00:00+01:00)").answers == ["B"]
