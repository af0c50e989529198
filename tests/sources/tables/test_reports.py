"""Tables laid out for people: headers of several rows, totals, groups, and several tables on a page."""

import pytest


def lines(text):
    return text.replace(" / ", "\n") + "\n"


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("Shop,2021,,2022, / ,In,Out,In,Out / Tarn,1,2,3,4", ("Tarn", "2022_out", 4)),
        (",Sales,,Costs, / Shop,Q1,Q2,Rent,Pay / Tarn,1,2,3,4 / Oru,5,6,7,8", ("Oru", "costs_rent", 7)),
        ("Shop,In,,Out, / ,2021,2022,2021,2022 / Tarn,1,2,3,4", ("Tarn", "out_2021", 3)),
        (",A,A,B,B / Shop,In,Out,In,Out / Tarn,1,2,3,4 / Oru,5,6,7,8", ("Tarn", "b_in", 3)),
        ("Name,Contact,,Age / ,Mail,Room, / Ann,a@x.org,B1,30", ("Ann", "contact_room", "B1")),
        ("Stock,,Made in May, / Name,Bin,Count,Cost / Awl,B1,3,4 / Bit,B2,5,6", ("Awl", "count", 3)),
        ("name,team,,note / Ann,Ops,x,new / Bo,Art,y,old", ("Ann", "team", "Ops")),
        ("Shop,Jan 2024,Feb 2024 / Tarn,1,2 / Oru,3,4", ("Oru", "feb_2024", 4)),
    ],
)
def test_a_header_is_found_whole(read, text, fact):
    assert fact in read("a.csv", lines(text)).facts


@pytest.mark.parametrize(
    "text",
    [
        "Region,Month,Sales / North,Jan,5 / North,Feb,7 / South,Jan,2 / South,Feb,9",
        "region,month,sales / north,jan,5 / north,feb,7 / south,jan,2 / south,feb,9",
        "Pond,Species,Caught / Ash,perch,5 / Ash,pikes,7 / Elm,perch,2 / Elm,pikes,9",
        "Region,Month,Manager / North,Jan,Ann / North,Feb,Bo / South,Jan,Bo / South,Feb,Cy",
    ],
)
def test_three_columns_under_a_header_are_a_table(read, text):
    found = read("a.csv", lines(text))
    assert found.shapes == ["table"]
    assert len(found.objects(text.split()[0].split(",")[2].lower())) == 4


def test_triples_whose_first_row_is_unlike_the_rest_stay_triples(read):
    assert read("a.csv", lines("Ann,knows,Bo / Cy,age,3 / Di,age,4 / Ed,age,5")).shapes == ["triples"]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("area,item,n / E,a,1 / E,b,2 / E,Subtotal,3 / W,a,4 / W,Subtotal,4 / Total,,7", [1, 2, 4]),
        ("area,n / a,1 / East total,1 / b,2 / c,3 / West total,5 / Total,6", [1, 2, 3]),
        (
            "a,b,c,n / X,p,i,1 / X,p,j,2 / ,,Total,3 / X,q,i,4 / X,q,j,5 / ,,Total,9 / X Total,,,12",
            [1, 2, 4, 5],
        ),
        ("item,n / Total,9 / a,4 / b,5", [4, 5]),
        ("item,n / a,4 / b,5 / c,2 / ,11", [4, 5, 2]),
        ("item,n / a,4 / b,5 / c,2 / ,12", [4, 5, 2, 12]),
        ("item;n / a;1.000,5 / b;2.000 / Zwischensumme;3.000,5 / c;1 / Gesamt;3.001,5", [1000.5, 2000, 1]),
        ("item,n / a,4 kg / b,5 kg / Total,9 kg", [4, 5]),
        ("item,n / a,33% / b,33% / c,33% / Total,100%", [33, 33, 33]),
        ("item,n / a,4 / b,5 / All items,9", [4, 5]),
        ("area,item,n / E,a,1 / E,b,3 / E Average,,2 / W,a,4 / W Average,,4", [1, 3, 4]),
        (
            "land,sex,n / Peru,F,1 / Peru,M,2 / Peru,Total,3 / Mali,F,4 / Mali,M,4 / Mali,Total,8",
            [1, 2, 4, 4],
        ),
        ("film,year,n / Up,2009,1 / Total Recall,1990,1 / Ran,1990,1 / Total,,3", [1, 1, 1]),
        ("paste,n / Brite,2 / Brite Total,3 / Mint,4", [2, 3, 4]),
    ],
)
def test_a_total_is_never_counted_with_its_rows(read, text, kept):
    found = read("a.csv", lines(text))
    assert found.objects("n") == kept
    assert ("left out" in found.warnings) == (len(kept) < text.count(" / "))


def test_totals_can_be_kept_and_one_that_does_not_add_up_is_named(read):
    assert read("a.csv", lines("item,n / a,4 / b,5 / Total,9"), keep_totals=True).objects("n") == [4, 5, 9]
    assert "is not the sum of the others" in read("a.csv", lines("item,n / a,4 / b,5 / Total,7")).warnings


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("item,n,m / Fruit,, / Fig,1,1 / Nut,2,2 / Total,3,3 / Drink,, / Tea,4,4 / Total,4,4", "section"),
        ("item,n,m / Fruit,, / Fig,1,1 / Nut,2,2 / ,, / Drink,, / Tea,4,4", "section"),
        ("shelf,item,n / Fruit,, / ,Fig,1 / ,Nut,2 / Drink,, / ,Tea,4", "shelf"),
    ],
)
def test_rows_that_name_groups_become_a_column(read, text, column):
    found = read("a.csv", lines(text))
    assert (found.objects(column), found.objects("n")) == (["Fruit", "Fruit", "Drink"], [1, 2, 4])


def test_things_with_only_a_name_are_not_groups(read):
    found = read("a.csv", lines("name,n,m / Awl,, / Bit,1,2 / Cog,, / Die,3,4"))
    assert len(found.objects("is_a")) == 4


@pytest.mark.parametrize(
    ("text", "types"),
    [
        ("Van,Seats,,Driver,Age / Dot,3,,Ann,41 / Elk,9,,Bo,29", ["a", "a", "driver", "driver"]),
        ("Van,Seats,,Km,Cost / Dot,3,,10,41 / Elk,9,,,", ["a", "a"]),
        ("id,name,,city,age / 1,Ann,,Tarn,41 / 2,Bo,,Oru,29", ["a", "a"]),
        (
            "Van,Seats / Dot,3 / Elk,9 /  / Route,Stops,Km / Coast,1,4 / Hill,2,5",
            ["a", "a", "route", "route"],
        ),
        (
            "Van,Seats / Dot,3 / Elk,9 / , / Crew, / Name,Role / Ann,Cook / Bo,Mate",
            ["a", "a", "crew", "crew"],
        ),
        ("Client,Vexa, / Ref,7, / ,, / Route,Stops,Km / Coast,1,4 / Hill,2,5", ["a", "a"]),
        ("Van,Seats / Dot,3 / Elk,9 / , / Van,Seats / Fox,2 / Gnu,4", ["a"] * 4),
    ],
)
def test_a_gap_parts_tables_only_where_each_side_is_one(read, text, types):
    assert read("a.csv", lines(text)).objects("is_a") == types


@pytest.mark.parametrize(
    ("heading", "cells", "values"),
    [
        ("Hours", "7:30 26:15", [7.5, 26.25]),
        ("Length (min)", "3:30 4:15", [3.5, 4.25]),
        ("Duration", "1:05:00 0:20:00", [65, 20]),
        ("Duration", "59:10 1:02:30", [3550, 3750]),
        ("Wait", "1h30m 2h15m", [1.5, 2.25]),
        ("Duration", "3:30 4:15", ["3:30", "4:15"]),
        ("Opens", "07:30:00 09:00:00", ["07:30:00", "09:00:00"]),
        ("Owed", "$(5.50) $- $2", [-5.5, 0, 2]),
    ],
)
def test_a_sheets_spellings_are_read_in_csv(read, heading, cells, values):
    rows = "".join(f"n{at},{cell}\n" for at, cell in enumerate(cells.split()))
    found = read("a.csv", f"name,{heading}\n{rows}")
    assert found.objects(found.rows[-1]["relation"]) == values
    assert ("(h) or (min)" in found.warnings) == (values[0] == "3:30")


@pytest.mark.parametrize(
    "text",
    [
        "team,n / All Blacks,30 / Wales,10 / Italy,20",
        "model,n / Fone,2 / Fone Pro,3 / Fone Pro Max,5 / Slab,4",
        "drink,size,n / Cola,1,2 / Cola Max,,2 / Tonic,1,4",
        "metric,n / Visits,120 / Orders,30 / Error count,150",
        "buyer,n / Ann,1 / Bo,2 / ,3 / Cy,4 / Di,5 / Ed,1",
    ],
)
def test_a_row_that_adds_up_by_chance_is_kept(read, text):
    assert len(read("a.csv", lines(text)).objects("n")) == text.count(" / ")


@pytest.mark.parametrize(
    "text",
    [
        "area,item,n / E,a,1 / E,b,2 / E Max,,2 / W,a,4 / W Max,,4 / Grand Max,,4",
        "region,n / All regions,7 / E,1 / W,2 / N,4",
    ],
)
def test_a_label_that_could_be_a_name_is_a_total_where_the_table_says_so(read, text):
    assert read("a.csv", lines(text)).objects("n")[:3] == [1, 2, 4]


def test_a_row_of_missing_figures_after_a_gap_is_no_header(read):
    found = read(
        "a.csv", lines("item,n,price / Bolt,3,1.5 / Nut,4,2 /  / Washer,TBC,POA / Screw,5,3 / Nail,6,1")
    )
    assert found.shapes == ["table"]
    assert ("Screw", "price", 3) in found.facts


def test_a_group_ends_at_its_own_total(read):
    text = "line,n / Income, / Pay,9 / Tips,1 / Total income,10 /  / Bills, / Rent,4 / Gas,2 / Total bills,6"
    assert read("a.csv", lines(f"{text} / Net,4")).objects("section") == [
        "Income",
        "Income",
        "Bills",
        "Bills",
    ]


def test_figures_that_look_like_years_start_no_table(read):
    found = read(
        "a.csv", lines("name,a,b / Ann,2500,2700 / Bo,1500,1600 /  / Cy,2000,1950 / Di,2500,2600 / Ed,3,4")
    )
    assert found.objects("b") == [2700, 1600, 1950, 2600, 4]


def test_lines_of_notes_under_a_table_are_no_rows(read):
    found = read("a.csv", lines("area,n / E,1 / W,2 /  / Notes, / Not audited., / Ask Ann.,"))
    assert found.objects("name") == ["text E", "text W"]
    assert "the last 3 rows, from 'Notes'" in found.warnings


def test_sums_carried_over_are_left_out_and_an_opening_balance_is_not(read):
    found = read(
        "cash.csv",
        lines(
            "Details,Paid,Balance / Brought forward,5,95 / Ink,10,85 / Tape,20,65 / Carried forward,35,65 / "
            "Brought forward,35,65 / Glue,7,58"
        ),
    )
    assert found.objects("paid") == [5, 10, 20, 7]


def test_a_mean_may_be_rounded_to_the_places_that_it_shows(read):
    found = read("sites.csv", lines("Site,Margin / Ulm,4.5 / Pau,-1.2 / Cork,0.8 / Average,1.4"))
    assert found.objects("margin") == [4.5, -1.2, 0.8]


def test_lines_that_share_an_orders_id_are_warned_of(ws, write, answers):
    others = "".join(f"{number},Pin,1,Ulm\n" for number in range(2, 12))
    path = write("orders.csv", "order_id,part,amount,site\n1,Desk,5,Pau\n1,Lamp,5,Pau\n" + others)
    assert "share the id '1'" in " ".join(ws.add(path)[0].warnings)
    assert not ws.add(path, id_column="")[0].warnings
    assert answers("all(orders) | sum(amount)") == ["20"]


def test_two_payments_to_one_shop_are_warned_of(ws, write, answers):
    others = "".join(f"Shop {letter},1\n" for letter in "ABCDEFGHIJ")
    path = write("payments.csv", "shop,amount\nGrocer,5\nGrocer,5\n" + others)
    assert "share a name, such as 'Grocer'" in " ".join(ws.add(path)[0].warnings)
    assert not ws.add(path, name_column="")[0].warnings
    assert answers("all(payments) | sum(amount)") == ["20"]
