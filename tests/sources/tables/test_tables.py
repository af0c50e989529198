import datetime
import io
import json

import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

CLEAN = """id,name,category,unit_price,launched,code
P1,Widget,Tools,1299.5,2021-03-15,007
P2,Café,Tools,24,2019-11-02,120
"""
GERMAN = """Preisliste;;;;;

 ID ;Name;Category;Unit Price;Launched;Code
P1;Widget;Tools;1.299,50;15.03.2021;007
;;;;;
P2;Café;Tools;24,00;02.11.2019;120
""".replace("\n", "\r\n")
HEADER = CLEAN.partition("\n")[0].split(",")
ROWS = [
    ["P1", "Widget", "Tools", 1299.5, datetime.date(2021, 3, 15), "007"],
    ["P2", "Café", "Tools", 24.0, datetime.date(2019, 11, 2), "120"],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def parquet_file(records):
    data = io.BytesIO()
    parquet.write_table(pa.Table.from_pylist(records), data)
    return data.getvalue()


def test_a_row_is_an_entity_and_never_a_triple(read):
    result = read("products.csv", CLEAN)
    assert {(relation, value) for id, relation, value in result.facts if id == "P1"} == {
        ("name", "text Widget"),
        ("id", "text P1"),
        ("is_a", "products"),
        ("category", "Tools"),
        ("unit_price", 1299.5),
        ("launched", "date 2021-03-15"),
        ("code", "text 007"),
    }
    assert {row["line"] for row in result.rows if row["subject"] == "P2"} == {3}
    assert not result.warnings


SAVED = {
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "utf-16.csv": CLEAN.replace(",", "\t").encode("utf-16"),
    "german-windows.csv": GERMAN.encode("cp1252"),
    "german-bom.csv": GERMAN.encode("utf-8-sig"),
    "old-mac.csv": CLEAN.replace("\n", "\r"),
    "excel-sep.csv": "sep=;\n" + CLEAN.replace(",", ";"),
    "thousands.csv": CLEAN.replace("1299.5", '"$1,299.50"'),
    "spelt-dates.csv": CLEAN.replace("2021-03-15", "15 Mar 2021").replace("2019-11-02", '"November 2, 2019"'),
    "serial-dates.csv": CLEAN.replace("2021-03-15", "44270").replace("2019-11-02", "43771"),
    "decomposed.csv": CLEAN.replace("é", "e\u0301"),
    "shouted.csv": CLEAN.replace("é,Tools", "é,TOOLS"),
    "total.csv": CLEAN + "Total,,,1323.5,,\n",
    "units.csv": CLEAN.replace("code\n", "code\n,,,EUR,,\n"),
    "index.csv": "".join(f"{n - 1 if n else ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    "records.json": json.dumps(RECORDS, default=str),
    "wrapped.json": json.dumps({"data": RECORDS}, default=str),
    "by-id.json": json.dumps({r["id"]: {k: r[k] for k in HEADER[1:]} for r in RECORDS}, default=str),
    "lines.json": "\n".join(json.dumps(record, default=str) for record in RECORDS),
    "records.parquet": parquet_file(RECORDS),
    "titled.xlsx": workbook(Sheet1=[["Price list"], [], HEADER, *ROWS], Notes=[["Made in May"], ["by us"]]),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_as_people_save_it_gives_the_facts_of_the_clean_file(read, name):
    assert read(f"products.{name.rpartition('.')[2]}", SAVED[name]).facts == read("products.csv", CLEAN).facts


@pytest.mark.parametrize(("encoding", "city"), [("cp1251", "Санкт-Петербург"), ("shift_jis", "東京都のまち")])
def test_another_script_is_read_with_its_encoding(read, encoding, city):
    assert read("a.csv", f"name,city\nAnn,{city}\n".encode(encoding), encoding=encoding).objects("city") == [
        city
    ]


def test_dates_that_read_both_ways_stay_text_until_an_option_says(read):
    content = "name,due\nA,01/02/2024\nB,03/04/2024\n"
    unsure = read("a.csv", content)
    assert unsure.objects("due") == ["text 01/02/2024", "text 03/04/2024"]
    assert "--dates" in unsure.warnings
    assert read("a.csv", content, dates="dmy").objects("due")[0] == "date 2024-02-01"
    assert read("a.csv", content, dates="mdy").objects("due")[0] == "date 2024-01-02"
    assert read("a.csv", content + "C,25/04/2024\n").objects("due")[0] == "date 2024-02-01"


def test_a_number_that_reads_both_ways_names_its_option(read):
    content = 'name,mass\nA,"1,234"\n'
    assert "--decimal" in read("a.csv", content).warnings
    assert read("a.csv", content, decimal="comma").objects("mass") == [1.234]


def test_gaps_are_no_facts_and_strays_are_reported(read):
    result = read("a.csv", "name,price\nA,1\nB,n/a\nC,\nD,about 3\nE,2\n")
    assert result.objects("price") == [1, "text about 3", 2]
    assert "about 3" in result.warnings


def test_lists_are_split_but_a_comma_in_a_name_is_not(read):
    content = 'name,genres,place\nHeat,"Crime, Drama","Paris, Texas"\n'
    assert read("a.csv", content).objects("genres") == ["Crime", "Drama"]
    assert read("a.csv", content).objects("place") == ["Paris, Texas"]
    assert read("a.csv", content, split=["place"]).objects("place") == ["Paris", "Texas"]
    assert read("a.csv", content, keep_text=["genres"]).objects("genres") == ["text Crime, Drama"]


@pytest.mark.parametrize(
    ("name", "content", "names"),
    [
        ("staff", "employee_id,first_name,last_name,title\n1,Ann,Lee,Cook\n", ["Ann Lee"]),
        ("staff", "employee,title,salary\nAnn,Cook,3\nBo,Clerk,4\n", ["Ann", "Bo"]),
        ("films", "director,title,year\nMann,Heat,1995\nScott,Alien,1979\n", ["Heat", "Alien"]),
        ("suppliers", "SupplierID,CompanyName,ContactName\n1,Vexa,Ann\n", ["Vexa"]),
        ("orders", "order_id,customer,total\n71,Ann,3\n72,Bo,4\n", ["71", "72"]),
        ("stock", "sku,product,price\n11,Kit,3\n12,Pump,4\n", ["Kit", "Pump"]),
        ("cities", "city,population\nTarn,5\nDorra,7\n", ["Tarn", "Dorra"]),
        ("sales", "product,day,units\nKit,2024-01-01,3\nKit,2024-01-02,4\n", ["sales row 1", "sales row 2"]),
    ],
)
def test_the_name_column_is_found(read, name, content, names):
    assert read(f"{name}.csv", content).objects("name") == [f"text {name}" for name in names]


def test_options_choose_the_id_the_name_and_the_type(read):
    facts = read("a.csv", CLEAN, id_column="code", name_column="1", type="Part").facts
    assert {("part:007", "name", "text P1"), ("part:007", "is_a", "part")} <= facts


def test_an_option_that_names_no_column_is_reported(read):
    assert "--split names 'tags'" in read("a.csv", CLEAN, split=["tags"], keep_text=["Unit Price"]).warnings


def test_rows_that_share_a_name_are_namesakes_unless_they_list_values(read):
    inns = read("inns.csv", "name,town\nHarbour Inn,Dorra\nHarbour Inn,Tarn\n")
    assert len({id for id, _, _ in inns.facts}) == 2
    assert "--id-column" in inns.warnings
    films = read("films.csv", "title,year,genre,actor\nHeat,1995,Crime,Pacino\nHeat,1995,Crime,De Niro\n")
    assert {id for id, _, _ in films.facts} == {"Heat"}


def test_each_sheet_is_a_table_that_the_others_link_to(ws, write, answers):
    products = [["id", "name", "supplier"], [1, "Widget", 2]]
    suppliers = [["id", "name", "country"], [1, "Arbo", "Chile"], [2, "Vexa", "France"]]
    ws.add(write("shop.xlsx", workbook(Products=products, Suppliers=suppliers)))
    answer = ws.query('from("Widget") | follow(supplier/country)')
    assert list(answer.answers) == ["France"]
    assert [(fact.locator, fact.line) for fact in answer.evidence[0].facts] == [
        ("Products", 2),
        ("Suppliers", 3),
    ]


def test_objects_inside_records_are_columns_or_things_of_their_own(ws, write, answers):
    film = {"title": "Heat", "box": {"gross": 187}, "director": {"id": 7, "name": "Mann", "born": 1943}}
    film["cast"] = [{"name": "Pacino", "role": "Hanna"}, {"name": "De Niro", "role": "McCauley"}]
    ws.add(write("films.json", json.dumps([film])))
    assert answers('from("Heat") | follow(box_gross)') == ["187"]
    assert answers('from("Heat") | follow(director/born)') == ["1943"]
    assert answers('from("Heat") | follow(cast/role)') == ["Hanna", "McCauley"]


def test_records_with_a_text_column_are_documents(read):
    records = [{"id": 7, "title": "Mill", "text": " Café ☕\nOru grinds rye."}, {"text": "More."}]
    found = read("notes.jsonl", "\n".join(map(json.dumps, records))).documents
    assert [(d.id, d.title, d.text) for d in found] == [
        ("7", "Mill", records[0]["text"]),
        ("notes.jsonl#2", "", "More."),
    ]
    assert read("a.csv", "name,bio\nAnn,She cooks.\n", text_column="bio").documents[0].title == "Ann"
