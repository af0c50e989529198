"""Budgets and statements: parents above their parts, profits, and credits and debits."""

import openpyxl
import pytest
from openpyxl.styles import Alignment


def lines(text):
    return text.replace(" / ", "\n") + "\n"


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("line,n / Staff,300 /   Wages,200 /   Pensions,100 / Rent,50 / Total,350", [200, 100, 50]),
        ("line,n / All in,9 /  Crew,7 /   Pay,4 /   Food,3 /  Fuel,2 / Dock,5 /  Fee,5", [4, 3, 2, 5]),
        ("area,line,n / Staff,,300 / ,Wages,200 / ,Pensions,100 / Rent,,50", [200, 100, 50]),
        ("line,n,m / Staff,300,325 / Wages,200,210 / Pensions,100,115 / Rent,50,55", [200, 100, 50]),
        (
            "line,n,m / Sales,90,80 / Goods,40,35 / Gross profit,50,45 / Rent,8,9 / Net profit,42,36",
            [90, 40, 8],
        ),
        ("line,n,m / Sales,90,80 / Goods,(40),(35) / Gross profit,50,45", [90, -40]),
    ],
)
def test_a_row_that_is_proven_to_come_from_others_is_left_out(read, text, kept):
    found = read("a.csv", lines(text))
    assert found.objects("n") == kept
    assert "differences of others were left out" in found.warnings
    assert len(read("a.csv", lines(text), keep_totals=True).objects("n")) == text.count(" / ")


@pytest.mark.parametrize(
    ("text", "warned"),
    [
        ("line,n / Staff,300 / Wages,200 / Pensions,100 / Rent,50", True),
        ("line,n / Sales,90 / Goods,40 / Gross profit,50", True),
        ("line,n / Travel,90 /   of which rail,40 / Rent,50", True),
        ("line,n,tax / Wages,300,60 / Rent,200,40 / Fuel,100,20", True),
        ("name,n / Ann,90 /  Bo,50 /  Cy,40 / Di,70 /  Ed,60 /  Flo,55", True),
        ("part,n / Bolt,300 / Nut,200 / Pin,100 / Rod,50", False),
        ("team,n,lost / Ash,5,3 / Elm,3,1 / Oak,2,2 / Yew,1,6", False),
        ("gear,n,m / Rod,9,4 / Reel,5,2 / Net,3,7", False),
        ("gear,n,m / Rod,9,5 / Reel,5,2 / Net,4,3", True),
        ("name,n / Ann,90 /  Bo,50 / Cy,45", False),
        ("payee,memo,n / Ann,,30 / Ann,gift,10 / Ann,loan,20 / Bo,fee,7", True),
    ],
)
def test_a_row_that_may_add_up_by_chance_is_kept(read, text, warned):
    found = read("a.csv", lines(text))
    assert len(found.objects("n")) == text.count(" / ")
    assert ("differences of others were kept" in found.warnings) == warned


def test_a_sheets_indentation_makes_a_parent_the_section_of_its_parts(read, tmp_path):
    book = openpyxl.Workbook()
    for row in [("line", "n"), ("Staff", 300), ("Wages", 200), ("Pensions", 100), ("Rent", 50)]:
        book.active.append(row)
    book.active["A3"].alignment = book.active["A4"].alignment = Alignment(indent=1)
    book.save(tmp_path / "a.xlsx")
    found = read(tmp_path / "a.xlsx")
    assert (found.objects("n"), found.objects("section")) == ([200, 100, 50], ["Staff", "Staff"])


def test_a_parent_in_a_documents_table_is_left_out(read):
    rows = "|Line|Budget|Spent| / |-|-|-| / |Staff|300|325| / |Wages|200|210| / |Tax|100|115| / |Rent|50|55|"
    assert read("a.md", lines(rows)).objects("budget") == [200, 100, 50]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("10.00 CR|4.50 DR|£2.00Dr", [10, -4.5, -2]),
        ("10.00|4.50 CR|3.00", [10, -4.5, 3]),
        ("10.00|4.50 DR|3.00", [10, -4.5, 3]),
        ("12.50 Cr|3.25 Cr", ["12.50 Cr", "3.25 Cr"]),
        ("4DR|2DR", ["4DR", "2DR"]),
    ],
)
def test_credits_and_debits_have_opposite_signs(read, cells, values):
    rows = "".join(f"n{at},{cell}\n" for at, cell in enumerate(cells.split("|")))
    found = read("a.csv", f"name,amount\n{rows}")
    assert found.objects("amount") == values
    assert ("read as negative" in found.warnings) == (values[0] == 10)


@pytest.mark.parametrize(
    ("text", "left_out"),
    [
        ("source,target,weight / a,b,2 / b,c,3 / Total,,5", True),
        ("id:ID,:LABEL,staff:int / a,Firm,2 / b,Firm,3 / Total,,5", True),
        ("~id,~label,staff:Int / a,firm,2 / b,firm,3 / Total,,5", True),
        ("id:ID,:LABEL,staff:int / a,Firm,2 / b,Firm,3 / Total,Firm,5", False),
        ("id:ID,staff:int / a,2 / b,3 / Total,9", False),
    ],
)
def test_a_total_under_nodes_or_edges_is_no_node(read, text, left_out):
    found = read("a.csv", lines(text))
    assert any(subject == "Total" for subject, _, _ in found.facts) != left_out
    assert ("left out as a total" in found.warnings) == left_out
