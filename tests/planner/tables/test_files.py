"""Right sketches give right answers on files with no declared keys, and on untidy tables."""

from contextlib import ExitStack

import pytest

from answerpath import Workspace
from answerpath.planner.tables.catalog import Catalog
from answerpath.planner.tables.compile import Unresolved
from answerpath.planner.tables.mentions import ValueFinder
from answerpath.sources.account import name_headings
from tests.planner.tables.shop import Tables, write_csv

FILMS = {
    "films": "film_id,title\n1,Heat\n2,Up\n3,Jaws",
    "actors": "actor_id,name\n1,Val\n2,Al\n3,Ed",
    "roles": "film_id,actor_id,part,fee\n1,1,Chris,5\n1,1,Twin,3\n1,2,Vincent,7\n2,2,Bird,1",
}
AGENCY = {
    "staff": "initials,full_name,rate\nHB,Hana Brook,90\nOD,Omar Diaz,70\nTW,Tess Ward,50",
    "sheets": "day,who,hours,desk\n2025-01-02,HB,2,1\n2025-01-02,OD,3,2\n2025-01-03,HB,4,1",
    "lockers": "lkr,colour\n1,red\n2,red\n3,blue",
}
GAMES = {
    "games": """opponent,day,result,time,place,sponsor,elev_m,litres
Ash,May 30,W 55-7,59:10,T4,,7100,20
Birch,June 2,W 10-3,1:02:00,1,,6900,10
Birch,June 9,L 0-3,9:47,T4,,7300,70
Cedar,July 1,T 3-3,12:00,12,Acme,100,5"""
}


@pytest.fixture
def read(tmp_path):
    with ExitStack() as stack:

        def tables_of(files):
            workspace = stack.enter_context(Workspace.temporary())
            tables = Tables(workspace, write_csv(tmp_path, files))
            readings = [source.reading for source in workspace._store.snapshot().sources]
            tables.catalog = Catalog(tables.graph, name_headings(readings))
            tables.finder = ValueFinder(tables.graph, tables.catalog)
            return tables

        yield tables_of


def test_a_link_table_is_a_table(read):
    tables = read(FILMS)
    columns = [(c.item.column, c.target) for c in tables.catalog.table("roles").columns]
    assert sorted(columns) == [("actor_id", "actors"), ("fee", ""), ("film_id", "films"), ("part", "")]
    assert {(m.item.table, m.item.column) for m in tables.finder.mentions("Vincent")} == {("roles", "part")}
    for sketch, rows in {
        "show count(roles)": [("4",)],
        "show actors.name; show sum(roles.fee)": [("Al", "8"), ("Val", "8")],
        "show films.name; show count(roles)": [("Heat", "3"), ("Up", "1")],
        'show roles.part; where eq(films.name, "Heat"); where eq(actors.name, "Al")': [("Vincent",)],
        "show films.name; without roles": [("Jaws",)],
        "show actors.name; without roles": [("Ed",)],
        "show actors.name; where lt(count(roles), one())": [("Ed",)],
        'show actors.name; where eq(count(roles), "2")': [("Al",), ("Val",)],
        "show divide(sum(roles.fee), count_distinct(films))": [("8",)],
        "show actors.name; highest roles.fee": [("Al",)],
        "show max(roles.fee); show actors.name": [("Al", "7"), ("Val", "5")],
    }.items():
        assert sorted(tables.rows(sketch)) == rows, sketch


def test_tables_join_on_values_and_say_how_surely(read):
    tables = read(AGENCY)
    clear = "show staff.name; show sum(times(sheets.hours, staff.rate))"
    assert sorted(tables.rows(clear)) == [("Hana Brook", "540"), ("Omar Diaz", "210")]
    assert tables.compile(clear).fit == 1
    assert "matching sheet's who to" in tables.compile(clear).sentence
    assert tables.compile("show lockers.colour; show count(sheets)").fit < 0.5


def test_numbers_link_by_a_shortened_heading_or_to_a_numbered_name(read):
    tables = read({
        "customers": "id,name\n1,Acme\n2,Bolt",
        "rooms": "room,beds\n101,1\n102,2",
        "stays": "id,cust,room,cost\n1,1,102,5\n2,2,101,1\n3,1,101,2",
    })  # fmt: skip
    assert tables.rows('show sum(rooms.beds); where eq(customers.name, "Acme")') == [("3",)]


def test_figures_of_merged_tables_under_one_heading_are_not_added_up(read):
    tables = read({
        "savings": "customer_id,balance,rate\nC1,10,3\nC2,20,4",
        "current": "customer_id,balance\nC1,1\nC2,2",
    })  # fmt: skip
    with pytest.raises(Unresolved, match="heading of its own"):
        tables.compile("show sum(savings.balance)")


def test_figures_under_one_heading_stay_apart_beside_the_table_that_they_are_about(read):
    tables = read({
        "customers": "customer_id,name\n1,Acme\n2,Bolt",
        "savings": "customer_id,balance\n1,10\n2,20",
        "current": "customer_id,balance\n1,1\n2,2",
    })  # fmt: skip
    assert tables.rows("show sum(savings.balance)") == [("30",)]


def test_untidy_cells(read):
    tables = read(GAMES)
    for sketch, value in {
        'show count(games); where eq(games.result, "wins")': "2",
        'show count(games); where eq(games.result, "loss")': "1",
        'show count(games); where eq(games.place, "fourth")': "2",
        'show count(games); where lt(games.day, "June 5")': "2",
        'show count(games); where gt(games.time, "10 minutes")': "3",
        'show count(games); where gt(games.elev_m, "7,000m")': "2",
        "show max(games.time)": "1:02:00",
        "show gap(max(games.time), min(games.time))": str(3720 - 587),
        'show games.day; where eq(games.opponent, "Birch"); next': "July 1",
        "show games.sponsor; highest count(games)": "Acme",
        "show count(games); where lt(games.litres, "
        'query(show games.litres; where eq(games.opponent, "Birch")))': "1",
    }.items():
        assert tables.rows(sketch) == [(value,)], sketch
    with pytest.raises(Unresolved, match="gallons"):
        tables.compile('show count(games); where gt(games.litres, "15 gallons")')


@pytest.mark.parametrize(
    ("first", "last", "size"),
    [
        ("", "Total 3 nations,Total 3 nations,6,9\n", 3),
        ("", "Average,,2,3\n", 3),
        ("TOTALS,,6,9\n", "", 3),
        ("", "4,Total Recall,5,1\n", 4),
    ],
)
def test_rows_of_totals_and_means_are_left_out(read, first, last, size):
    tables = read(
        {"medals": f"rank,nation,gold,gold\n{first}1,Peru,3,4\n2,Chad,2,3\n3,Fiji,1,2\n{last}".strip()}
    )
    assert tables.catalog.table("medals").size == size
    assert tables.rows('show medals.gold_2; where eq(medals.gold, "3")') == [("4",)]
