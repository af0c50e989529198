"""One workbook as LibreOffice 7.4 saves it: in three formats, and each sheet as CSV with cells as shown.

After editing `saved/office.ods`, write the others again with `soffice --headless --convert-to` and each of
`xlsx`, `xls` and `"csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,true,false,false,-1"`.
"""

import json
from pathlib import Path

import pytest

from answerpath import AnswerpathError

SAVED = Path(__file__).with_name("saved")
SHEETS = ("Tariffs", "Shifts", "Depots", "Yard", "Takings", "Parts")
each_format = pytest.mark.parametrize("book", [SAVED / f"office.{end}" for end in ("xlsx", "ods", "xls")])


def cells(result):
    """Each value with its row, its column, its kind and its unit."""
    return {
        (row["line"], row["relation"], row["object"], row["kind"], row.get("qualifiers"))
        for row in result.rows
    }


def with_units(result, relation):
    rows = (row for row in result.rows if row["relation"] == relation)
    return [(float(row["object"]), json.loads(row["qualifiers"])["unit"][0]) for row in rows]


@each_format
@pytest.mark.parametrize("sheet", SHEETS)
def test_a_sheet_gives_what_its_csv_gives(read, book, sheet):
    saved = read(f"{sheet}.csv", (SAVED / f"office-{sheet}.csv").read_bytes())
    assert cells(read(book, sheet=sheet)) == cells(saved)


@each_format
def test_numbers_mean_what_their_formats_show(read, book):
    found = read(book, sheet="Tariffs")
    assert with_units(found, "rebate") == [(3.5, "%"), (12.5, "%"), (-2, "%")]
    assert with_units(found, "deposit") == [(20, "$"), (31.5, "€"), (4000, "CHF")]
    assert with_units(found, "balance") == [(-1200, "$"), (0, "$"), (350.25, "$")]
    assert with_units(found, "load") == [(12.5, "kg"), (3, "kg"), (1200, "kg")]
    assert found.objects("turnover") == [2.5e6, 12.3e6, 0.7e6]
    assert found.objects("depot") == ["text 00412", "text 90210", "text 00007"]
    assert found.objects("ticket") == ["T-0007", "T-0081", "T-1204"]


@each_format
def test_rounding_is_said_and_can_be_undone(read, book):
    seen, stored = (read(book, sheet="Tariffs", exact_numbers=exact) for exact in (False, True))
    assert seen.objects("rate") == [2.68, 1.13, 10]
    assert "as shown: 4, such as '£20' for 19.999 in column C; --exact-numbers" in seen.warnings
    assert stored.objects("rate") == [2.675, 1.125, 10]
    assert stored.objects("rebate") == [3.5, 12.5, -2]
    assert not stored.warnings


@each_format
def test_durations_are_amounts_and_times_of_day_are_not(read, book):
    found = read(book, sheet="Shifts")
    assert with_units(found, "duration") == [(7.5, "h"), (75.25, "h"), (25, "h")]
    assert found.objects("hours") == pytest.approx([22 / 3, 26, 0.5])
    assert found.objects("starts") == ["6:30 AM", "2:05 PM", "10:00 PM"]
    assert found.objects("day")[0] == "date 2024-03-15"
    assert found.objects("period")[0] == "date 2024-03"


@each_format
def test_a_heading_of_three_rows_is_whole(read, book):
    facts = read(book, sheet="Depots").facts
    assert {
        ("Tarn", "2021_plan_in", 1),
        ("Tarn", "2021_actual_out", 4),
        ("Dorra", "2022_plan_out", 16),
    } < facts


@each_format
def test_each_table_of_a_sheet_is_its_own(read, book):
    found = read(book, sheet="Yard")
    assert found.objects("is_a") == [*["vans"] * 3, *["drivers"] * 2, *["routes"] * 2]
    assert {relation for id, relation, _ in found.facts if id == "Dot"} == {"name", "is_a", "seats"}
    assert "row 2, column D" in found.warnings


@each_format
def test_subtotals_are_left_out_and_their_groups_filled_in(read, book):
    found = read(book, sheet="Takings")
    assert found.objects("takings") == [10, 20, 5, 7]
    assert found.objects("area") == ["East", "East", "West", "West"]
    assert "left out as totals: 3, such as 'East Total' in row 4" in found.warnings


@each_format
def test_what_is_hidden_is_counted_and_can_be_left_out(read, book):
    whole, seen = (read(book, sheet="Parts", skip_hidden=skip) for skip in (False, True))
    assert whole.objects("count") == [10, 20, 30, 40]
    assert "2 hidden or filtered rows and 1 hidden column (B) were read; --skip-hidden" in whole.warnings
    assert [(row["line"], row["object"]) for row in seen.rows if row["kind"] == 2] == [(2, "10"), (5, "40")]
    assert "were left out" in seen.warnings


def test_amounts_in_several_currencies_are_not_added_up(ws, answers):
    ws.add(SAVED / "office.xlsx", sheet="Tariffs")
    assert answers("all(tariffs) | sum(fee)") == ["1575.5"]
    with pytest.raises(AnswerpathError, match=r"CHF|€"):
        answers("all(tariffs) | sum(deposit)")
