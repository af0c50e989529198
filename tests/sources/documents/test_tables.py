import re
from pathlib import Path

import pytest

from answerpath import Workspace
from answerpath.core.records import Document
from answerpath.sources.documents.facts import table_facts
from answerpath.sources.documents.tables import Content, Table
from answerpath.sources.options import DEFAULTS
from answerpath.sources.read import read_file
from answerpath.sources.reading import Reading


def table(text, **more):
    return Table([[cell.strip() for cell in row.split("|")] for row in text.split(";")], **more)


def facts_of(*tables, text=""):
    reading = Reading("/kit.pdf", "kit.pdf", "kit", DEFAULTS)
    batches = table_facts(Content(Document("kit.pdf", text, "Kit"), tables), reading)
    return [fact for batch in batches for fact in batch.to_pylist()], reading.source.warnings


def rows_of(facts):
    rows = {}
    for fact in facts:
        if not fact["relation"].endswith(("is_a", ":document")):
            rows.setdefault(fact["subject"], {})[fact["relation"]] = fact["object"]
    return list(rows.values())


def read(cells, text="", **more):
    facts, warnings = facts_of(table(cells, **more), text=text)
    assert warnings == []
    return rows_of(facts)


@pytest.mark.parametrize("name", ["lease.docx", "lease.html"])
def test_a_table_that_libreoffice_saved_with_merged_headers_cells_and_a_total(name):
    source = read_file(Path(__file__).parent / "saved" / name)
    facts = [fact for batch in source.facts for fact in batch.to_pylist()]
    assert rows_of(facts) == [
        {"name": "Alder", "side": "East", "rent_summer": "410", "rent_winter": "300"},
        {"name": "Birch", "side": "East", "rent_winter": "150"},
        {"name": "Cedar", "side": "West", "rent_summer": "520", "rent_winter": "275"},
    ]
    assert {fact["locator"] for fact in facts if fact["object"] == "520"} == {"Table 1, row 5"}
    assert source.warnings == []


def test_each_row_cites_its_own_page_and_a_repeated_header_is_no_row():
    facts, _ = facts_of(table("Part|Cost; Pin|3; Part|Cost; Nut|4", pages=[2, 2, 3, 3]))
    assert [(fact["object"], fact["locator"]) for fact in facts if fact["relation"] == "cost"] == [
        ("3", "page 2, table 1, row 2"),
        ("4", "page 3, table 1, row 4"),
    ]


@pytest.mark.parametrize(
    ("cells", "notes", "values"),
    [
        (["240¹", "7[a]", "8 [12]", "9*", "5†", "12%²"], "", ["240", "7", "8", "9", "5", "12"]),
        (["2.5 × 10³", "10⁻²", "10²"], "", ["2500", "0.01", "100"]),
        (["10⁶", "250000"], "", ["1000000", "250000"]),
        (["10²", "12"], "² On request.", ["10", "12"]),
        (["10²", "2⁸"], "", ["10²", "2⁸"]),
        (["Tarn¹", "A*", "args[0]", "per m²", "s⁻¹"], "", ["Tarn", "A*", "args[0]", "per m²", "s⁻¹"]),
        (["✓", "✗", '"'], "", ["true", "false", "false"]),
    ],
)
def test_a_note_mark_is_no_part_of_a_value(cells, notes, values):
    rows = [["Part", "Figure³"], *([f"Part {'abcdef'[at]}", cell] for at, cell in enumerate(cells))]
    facts, _ = facts_of(Table(rows, header_rows=1), text=notes)
    assert [row["figure"] for row in rows_of(facts)] == values


def test_a_title_labels_between_rows_and_a_note_are_no_rows():
    cells = "Stock|Stock|Stock; Part|Cost|Bin; Small||; Pin|3|A; Nut|4|B; Large||; Beam|9|C; Net|Net|Net"
    facts, _ = facts_of(table(cells))
    assert [(row["name"], row["group"]) for row in rows_of(facts)] == [
        ("Pin", "Small"),
        ("Nut", "Small"),
        ("Beam", "Large"),
    ]
    assert all(fact["object"].endswith(":stock") for fact in facts if fact["relation"] == "is_a")


def test_a_row_with_only_a_name_is_a_row():
    assert [row["name"] for row in read("Part|Cost|Size; Pin||; Nut|4|2; Beam|9|7")] == ["Pin", "Nut", "Beam"]


def test_signs_in_cells_of_their_own_join_their_figures():
    rows = read("|2023|2023|||2024|2024|; Rent|$|1200|||$|(30|); Fuel||75||||80|")
    assert rows == [
        {"name": "Rent", "2023": "1200", "2024": "-30"},
        {"name": "Fuel", "2023": "75", "2024": "80"},
    ]


def test_things_that_are_compared_side_by_side_become_rows():
    facts, _ = facts_of(table("|Basic|Plus; Fee|$5|$12; Seats|1|4; Support|no|yes", header_rows=1))
    assert rows_of(facts)[1] == {"name": "Plus", "fee": "12", "seats": "4", "support": "true"}
    assert {fact["locator"] for fact in facts if fact["relation"] == "seats"} == {"table 1, row 3"}


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        ("Part|Cost; Pin|3; Nut|4; Subtotal|7; Beam|9; Subtotal|9; Total|16", ["Pin", "Nut", "Beam"]),
        ("Part|Share; Pin|33.3; Nut|33.3; Beam|33.3; Total|100.0", ["Pin", "Nut", "Beam"]),
        ("Part|Cost; Total|7; Pin|3; Nut|4", ["Pin", "Nut"]),
        ("Film|Minutes; Heat|170; Total Recall|113; Dune|155", ["Heat", "Total Recall", "Dune"]),
    ],
)
def test_totals_are_no_rows(cells, names):
    assert [row["name"] for row in read(cells)] == names


@pytest.mark.parametrize(
    ("found", "cause"),
    [
        (table("Part|Cost; Pin|3; Nut|4; Total|70"), "'Total' is not the sum"),
        (table("Pin|3|A; Nut|4|B; Beam|9|C"), "first row is not a header"),
        (table("Part||Bin; Pin|3|A; Nut|4|B"), "column 2 has no heading"),
        (table("Part|Cost|Cost; Pin|3|5; Nut|4|6", header_rows=1), "several figures"),
        (table("Part|Cost; Pin|3", pages=[4, 4], doubt="its columns overlap"), "page 4, table 1 .*overlap"),
    ],
)
def test_a_table_that_cannot_be_trusted_stays_text_and_says_why(found, cause):
    facts, (warning,) = facts_of(found)
    assert facts == []
    assert "stays text" in warning
    assert re.search(cause, warning)


@pytest.mark.parametrize(
    "cells",
    [
        "Home|About|Contact",
        "Prev|Up|Next; Pumps|Home|Valves",
        "Name:|Ida|Date:|1 May; Town:|Tarn|Age:|30",
        "Tenant|Ida Brandt; Rent|400; Start|2024-05-01",
        "Property|Value; Weight|12; Power|650",
    ],
)
def test_a_layout_or_a_form_stays_text_with_no_warning(cells):
    assert facts_of(table(cells)) == ([], [])


def test_tables_for_several_periods_are_one_table():
    facts, _ = facts_of(
        *(table(f"Shop|Takings; Tarn|{n}; Osk|9", caption=f"Sales in {n}") for n in (2022, 2023))
    )
    assert len({fact["object"] for fact in facts if fact["relation"] == "is_a"}) == 1
    assert [row["year"] for row in rows_of(facts) if row["takings"] == "2023"] == ["2023"]


def test_rows_of_one_name_are_one_thing_only_if_their_tables_say_different_things():
    costs, sizes, others = (
        table(f"Part|{column}; Pin|{n}; Nut|9") for n, column in enumerate(["Cost", "Size", "Cost"])
    )
    facts, _ = facts_of(costs, sizes, others)
    assert [row for row in rows_of(facts) if row["name"] == "Pin"] == [
        {"name": "Pin", "cost": "0", "size": "1"},
        {"name": "Pin", "cost": "2"},
    ]
    assert len({fact["object"] for fact in facts if fact["relation"] == "is_a"}) == 3


def test_the_facts_come_and_go_with_their_document(tmp_path):
    file, total = tmp_path / "kit.md", "all(parts) | sum(cost)"
    with Workspace(tmp_path / "db") as workspace:
        for cost, expected in ((4, "7"), (6, "9")):
            file.write_text(f"# Parts\n\n| Part | Cost |\n|---|---|\n| Pin | 3 |\n| Nut | {cost} |\n")
            workspace.add(file, id_column="sku")  # meant for another file's table
            assert workspace.query(total).answers == [expected]
        assert [added.facts for added in workspace.add(file, read_as="documents")] == [0]
        workspace.add(file)
        workspace.remove("kit.md")
        assert workspace.info().facts == 0


def test_raised_cents_are_not_dropped_as_a_note_mark():
    cells = "Plan|Price;Solo|$9;Duo|$19¹²;Team|$50"
    assert rows_of(facts_of(table(cells, header_rows=1))[0])[1]["price"] == "$19¹²"
    assert read(cells, text="¹² Billed yearly.", header_rows=1)[1]["price"] == "19"


def test_a_warning_names_no_row_or_option_that_holds_only_for_files():
    _, warnings = facts_of(table("Region|Sales;North|4;South|5;All regions|9", header_rows=1))
    assert [warning.rpartition("such as ")[2] for warning in warnings] == ["'All regions'"]


def test_an_amount_that_is_merged_over_rows_counts_once_and_codes_and_rates_hold_for_each():
    rows = read(
        "Item|Order no|Year|Tax|Freight; Desk|41|2023|20%|$50; Lamp|41|2023|20%|$50; Sofa|42|2024|5%|$50",
        merged=frozenset((2, column) for column in range(1, 5)),
    )
    assert [row.get("freight") for row in rows] == ["50", None, "50"]
    assert rows[1] == {"name": "Lamp", "order_no": "41", "year": "2023", "tax": "20"}


@pytest.mark.parametrize(
    ("foot", "kept"),
    [
        ("Net|7; VAT|2; Amount due|9", ["VAT"]),
        ("Subtotal|7; Tax|2; Balance due|9", ["Tax"]),
        ("Total|7; Paid|2; Balance due|5", []),
        ("Carried forward|7; Brought forward|7; Beam|9; Total|16", ["Beam"]),
        ("Net|12", ["Net"]),
    ],
)
def test_the_foot_of_a_bill_and_sums_carried_over_are_not_counted_again(foot, kept):
    assert [row["name"] for row in read(f"Part|Cost; Pin|3; Nut|4; {foot}")] == ["Pin", "Nut", *kept]


def test_a_bill_whose_balance_does_not_follow_from_its_rows_stays_text():
    facts, (warning,) = facts_of(table("Part|Cost; Pin|3; Nut|4; Subtotal|7; Deposit|2; Balance due|5"))
    assert facts == []
    assert "'Balance due' is not the sum" in warning


@pytest.mark.parametrize(("last", "date"), [("Balance", "2024-03-02"), ("Miles", None)])
def test_a_statement_prints_each_date_once_and_carries_its_balance_over(last, date):
    rows = read(
        f"Date|Details|Paid|{last}; |Brought forward||90; 2 Mar 2024|Ink|5|; |Carried forward||85; "
        "|Brought forward||85; |Tape|7|78; 4 Mar 2024|Glue|8|70"
    )
    assert [row.get("date") for row in rows] == [None, "2024-03-02", date, "2024-03-04"]


@pytest.mark.parametrize("heading", ["Item", "Name", "Item code"])
def test_a_line_that_is_printed_twice_counts_twice(heading):
    others = "; ".join(f"Part{letter}|1" for letter in "ABCDEFGHIJ")
    rows = read(f"{heading}|Cost; Bolt|20; {others}; Bolt|20")
    assert [row["cost"] for row in rows if "Bolt" in row.values()] == ["20", "20"]
