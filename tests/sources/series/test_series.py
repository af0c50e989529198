import io

import openpyxl
import pytest

from answerpath.sources.account import name_headings
from answerpath.sources.series.names import by_period
from answerpath.sources.tables.entities import COLUMN_ROWS

HEADER = ["Fruit", "Crates", "Takings"]
FIRST = [HEADER, ["Fig", 3, 90], ["Plum", 5, 40]]
SECOND = [HEADER, ["Fig", 3, 90], ["Plum", 9, 300]]


def workbook(sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


def csv(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def types(added):
    return [part["type"] for one in added for part in one.reading["parts"]]


def exported(ws):
    text = io.BytesIO()
    ws.export(text, format="csv")
    return sorted(text.getvalue().splitlines())


@pytest.mark.parametrize(
    ("names", "table", "column", "value"),
    [
        (("Mar", "Apr"), "stall", "month", "Apr"),
        (("2021", "2022"), "stall", "year", "2022"),
        (("Trade Q1 2024", "Trade Q2 2024"), "trade", "quarter", "Q2"),
        (("2024-01", "2024-02"), "stall", "month", "2024-02"),
        (("Week 9", "Week 10"), "stall", "week", "10"),
        (("Tarn", "Dorra"), "stall", "sheet", "Dorra"),
        (("Imports", "Exports"), "stall", "sheet", "Exports"),
        (("Sheet1", "Sheet2"), "stall", "sheet", "Sheet2"),
    ],
)
def test_sheets_are_one_table_and_their_rows_never_merge(ws, write, answers, names, table, column, value):
    ws.add(write("stall.xlsx", workbook(dict(zip(names, (FIRST, SECOND), strict=True)))))
    assert answers(f"all({table}) | sum(takings)") == ["520"]
    best = ws.query(f"all({table}) | highest(takings) | follow({column})")
    assert list(best.answers) == [value]
    assert {(fact.locator, fact.line) for fact in best.evidence[0].facts} == {(names[1], 3)}
    assert answers('from("Fig") | sum(^fruit/crates)') == ["6"]


@pytest.mark.parametrize(
    ("names", "table", "column", "value"),
    [
        (("trade_2021.csv", "trade_2022.csv"), "trade", "year", "2022"),
        (("trade/march.csv", "trade/april.csv"), "trade", "month", "April"),
        (("2021/trade.csv", "2022/trade.csv"), "trade", "year", "2022"),
        (("trade-tarn.csv", "trade-dorra.csv"), "trade", "file", "dorra"),
        (("trade/tarn.csv", "trade/dorra.csv"), "trade", "file", "dorra"),
    ],
)
def test_files_are_one_table_though_added_apart(ws, write, answers, names, table, column, value):
    ws.add(write(names[0], csv(FIRST)))
    added = ws.add(write(names[1], csv(SECOND)))
    assert [one.status for one in added] == ["added", "relinked"]
    assert any(f"continues the table {table}" in line for line in added[1].describe())
    assert answers(f"all({table}) | sum(takings)") == ["520"]
    assert answers(f"all({table}) | highest(takings) | follow({column})") == [value]


def test_a_file_that_is_left_alone_is_as_it_was(ws, write):
    ws.add(write("fruit.csv", "id,name,colour\n1,Fig,green\n"), write("trade_2021.csv", csv(FIRST)))
    before = exported(ws)
    ws.add(other := write("trade_2022.csv", csv(SECOND)))
    assert exported(ws) != before
    ws.remove(str(other))
    assert exported(ws) == before


def test_files_by_year_with_sheets_by_month_get_both_columns(ws, write, answers):
    ws.add(write("trade 2021.xlsx", workbook({"Mar": FIRST, "Apr": FIRST})))
    ws.add(
        write("trade 2022.xlsx", workbook({"Mar": SECOND, "Apr": [[*HEADER, "Note"], ["Fig", 1, 7, "wet"]]}))
    )
    assert answers("all(trade) | sum(takings)") == ["657"]
    assert answers("all(trade) | highest(takings) | follow(year)") == ["2022"]
    assert answers("all(trade) | lowest(takings) | follow(month)") == ["Apr"]


def test_titled_tables_on_one_sheet_continue_too(ws, write, answers):
    ws.add(write("stall.xlsx", workbook({"Trade": [["March"], *FIRST, [], ["April"], *SECOND]})))
    assert answers("all(trade) | highest(takings) | follow(month)") == ["April"]


def test_each_table_of_a_sheet_is_continued_by_its_namesake(ws, write, answers):
    rows = [["Purchases"], HEADER, ["Nut", 1, 7], ["Yam", 1, 1], [], ["Sales"], *SECOND]
    ws.add(write("stall.xlsx", workbook({"Mar": rows, "Apr": rows})))
    assert (answers("all(purchases) | sum(takings)"), answers("all(sales) | sum(takings)")) == (
        ["16"],
        ["780"],
    )


def test_a_sheet_that_sums_up_the_others_stays_apart(ws, write, answers):
    both = [HEADER, ["Fig", 6, 180], ["Plum", 14, 340]]
    [added] = ws.add(write("stall.xlsx", workbook({"Mar": FIRST, "Apr": SECOND, "Summary": both})))
    assert answers("all(stall) | sum(takings)") == ["520"]
    assert "'Summary' was taken to sum up the table stall" in added.warnings[0]


def test_keys_that_start_again_are_not_one_row_and_keys_that_go_on_still_link(ws, write, answers):
    ws.add(*(write(f"bills_{year}.csv", f"id,amount\nA1,{year}\nA2,1\n") for year in (2021, 2022)))
    assert answers("all(bills) | sum(amount)") == ["4045"]
    ws.add(
        write("clients_north.csv", "id,name\n1,Ann\n2,Bo\n"),
        write("clients_south.csv", "id,name\n3,Cy\n4,Di\n"),
        write("calls.csv", "id,client_id,minutes\n1,1,5\n2,4,30\n"),
    )
    assert answers("all(calls) | highest(minutes) | follow(client_id/file)") == ["south"]


@pytest.mark.parametrize(
    ("sheets", "expected"),
    [
        (
            {
                "Clients": [["id", "name", "owed"], [1, "Ann", 4]],
                "Vendors": [["id", "name", "owed"], [1, "Bo", 5]],
            },
            ["clients", "vendors"],
        ),
        ({"Genre": [["id", "name"], [1, "Jazz"]], "Mood": [["id", "name"], [1, "Calm"]]}, ["genre", "mood"]),
        ({"Sheet1": FIRST, "Sheet2": [["Van", "Seats"], ["Dot", 3]]}, ["fruit", "van"]),
    ],
)
def test_sheets_of_different_things_stay_apart(ws, write, sheets, expected):
    assert types(ws.add(write("a.xlsx", workbook(sheets)))) == expected


@pytest.mark.parametrize("names", [("trade", "trade_old"), ("trade", "trade (1)"), ("buys", "sells")])
def test_versions_and_kinds_of_file_stay_apart(ws, write, names):
    added = ws.add(*(write(f"{name}.csv", csv(FIRST)) for name in names))
    assert len(set(types(added))) == 2


def test_numbers_that_pass_through_the_years_are_not_years():
    assert not list(by_period(f"run_{number}" for number in range(1898, 1903)))
    assert len(next(by_period(f"run_{number}" for number in range(1900, 1903)))) == 3


@pytest.mark.parametrize("key", ["", "Code"])
def test_long_tables_join_and_part_again(ws, write, answers, key):
    rows = [[key, *HEADER], *([f"C{n}" * bool(key), f"Fruit {n}", 1, n] for n in range(COLUMN_ROWS))]
    ws.add(write("trade_2021.csv", csv(rows)))
    before = exported(ws)
    ws.add(other := write("trade_2022.csv", csv(rows)))
    assert answers("all(trade) | sum(crates)") == [str(2 * COLUMN_ROWS)]
    assert answers('from("Fruit 7") | follow(^fruit/year)') == ["2021", "2022"]
    ws.remove(str(other))
    assert exported(ws) == before


def test_a_type_of_its_own_keeps_a_file_apart(ws, write, answers):
    ws.add(write("trade_2021.csv", csv(FIRST)))
    assert types(ws.add(write("trade_2022.csv", csv(SECOND)), type="plan")) == ["plan"]


def test_each_part_keeps_its_own_type_and_ids(ws, write, answers):
    ws.add(write("bills_2021.csv", "id,name,amount\n1,Gas,5\n2,Rent,70\n"))
    plans = [
        "all(bills_2021) | sum(amount)",
        'from("bills_2021:2") | follow(amount)',
        "all(bills_2021) | follow(is_a)",
        'all(bills_2021) | where(name = "Gas") | follow(amount)',
    ]
    before = list(map(answers, plans))
    ws.add(write("bills_2022.csv", "id,name,amount\n1,Gas,6\n2,Rent,80\n"))
    assert list(map(answers, plans)) == before
    assert answers("all(bills) | sum(amount)") == ["161"]


def test_sheets_of_one_name_in_two_workbooks_keep_their_type_and_their_own_tables(ws, write, answers):
    other = [["Fruit", "Lost"], ["Fig", 1]]
    ws.add(write("stall.xlsx", workbook({"Mar": FIRST, "Apr": SECOND})))
    ws.add(write("waste.xlsx", workbook({"Mar": other, "Apr": other})))
    assert answers("all(apr) | sum(takings)") == ["390"]
    assert (answers("all(stall) | count"), answers("all(waste) | count")) == (["4"], ["2"])


def test_a_series_does_not_take_another_tables_type(ws, write, answers):
    ws.add(*(write(f"{name}.csv", csv(FIRST)) for name in ("trade", "trade_2021", "trade_2022")))
    assert answers("all(trade) | sum(takings)") == ["130"]
    assert answers("all(trade_by_year) | sum(takings)") == ["260"]


@pytest.mark.parametrize("names", [("Budget", "Actual"), ("Income", "Expenses"), ("Stock", "Stock (2)")])
def test_sheets_whose_sum_means_nothing_neither_join_nor_merge(ws, write, answers, names):
    [added] = ws.add(write("budget.xlsx", workbook(dict(zip(names, (FIRST, SECOND), strict=True)))))
    assert [answers(f'all("{name}") | sum(takings)') for name in types([added])] == [["130"], ["390"]]
    assert set(name_headings([added.reading])) == set(types([added]))
    assert not any("continues" in line for line in added.describe())


def test_a_quarter_beside_its_months_is_not_counted_again(ws, write, answers):
    [added] = ws.add(
        write("stall.xlsx", workbook({"Jan": FIRST, "Feb": FIRST, "Q1": SECOND, "Febuary": FIRST}))
    )
    assert answers("all(stall) | sum(takings)") == ["260"]
    assert "'Q1' was taken to sum up" in " ".join(added.warnings)
    assert "'Febuary' is like the sheets" in " ".join(added.warnings)


@pytest.mark.parametrize("names", [("2022", "jan_2023", "feb_2023"), ("new_york", "boston", "old_town")])
def test_an_earlier_year_and_a_town_called_new_continue_the_table(ws, write, answers, names):
    ws.add(*(write(f"trade_{name}.csv", csv(FIRST)) for name in names))
    assert answers("all(trade) | sum(takings)") == ["390"]


def test_a_key_that_each_year_has_is_not_linked_to_one_of_them(ws, write):
    ws.add(*(write(f"clients_{year}.csv", f"id,name,owed\n1,Ann,{year}\n2,Bo,4\n") for year in (2021, 2022)))
    calls = write("calls.csv", "id,client_id,minutes\n1,1,5\n2,2,30\n")
    assert not ws.add(calls)[0].reading.get("links")
    ws.add(calls, link={"client_id": "clients_2022"})
    assert list(ws.query("all(calls) | lowest(minutes) | follow(client_id/owed)").answers) == ["2022"]


def test_a_link_may_name_the_whole_and_picks_no_part_for_a_cell_that_several_have(ws, write, answers):
    ws.add(
        write("sales_2021.csv", "id,ref,amount\n1,AA1,5\n2,BB2,7\n"),
        write("sales_2022.csv", "id,ref,amount\n3,AA1,11\n4,CC3,13\n"),
    )
    ws.add(write("claims.csv", "id,about\n1,1\n2,4\n"), link={"about": "sales"})
    assert answers("all(claims) | follow(about) | sum(amount)") == ["18"]
    added = ws.add(write("calls.csv", "id,topic\n1,AA1\n2,CC3\n"), link={"topic": "sales.ref"})
    assert answers("all(calls) | follow(topic/amount)") == ["13"]
    assert "several things share" in " ".join(added[0].warnings)
