import pytest

from answerpath import Workspace
from answerpath.core.settings import Vocabulary
from answerpath.planner.network.sketch import Item
from answerpath.planner.tables.mentions import ValueFinder
from tests.planner.tables.shop import TABLES, Tables, write_csv


def test_tables_have_the_sources_columns_and_no_others(shop):
    assert set(shop.catalog.names()) == set(TABLES)
    columns = shop.catalog.table("orders").columns
    assert {c.name: c.target or c.kind for c in columns if not c.is_key} == {
        "customer_id": "customers",
        "staff_id": "staff",
        "placed": "date",
        "total": "number",
        "weight_kg": "number",
        "status": "text",
    }
    assert [c.name for c in columns if c.is_key] == ["order_id"]
    assert [c.name for c in columns if not c.target][-4:] == ["placed", "total", "weight_kg", "status"]
    assert shop.catalog.column(Item("orders", "weight_kg")).unit == "kg"


def test_a_shared_heading_is_a_key_in_one_table_and_a_link_in_another(shop):
    own = shop.catalog.column(Item("customers", "customer_id"))
    assert (own.is_key, own.target, own.is_shared) == (True, "", True)
    assert shop.catalog.column(Item("customers", "name")).is_name


def test_link_tables_merged_tables_and_a_column_called_type(tmp_path):
    files = {
        "films": "film_id,title,type\n1,Heat,Crime\n2,Up,Cartoon",
        "actors": "actor_id,name\n1,Val\n2,Al\n3,Ed",
        "film_actor": "film_id,actor_id,role,fee\n1,1,Chris,5\n1,2,Vincent,7\n2,3,Carl,2\n2,2,Bird,1",
        "scores": "film_id,score\n1,8",
    }
    with Workspace.temporary() as workspace:
        tables = Tables(workspace, write_csv(tmp_path, files))
        assert set(tables.catalog.names()) == {"films", "actors", "scores"}
        cast = tables.catalog.column(Item("films", "film_actor"))
        assert (cast.target, cast.many) == ("actors", True)
        assert {m.item.column for m in tables.finder.mentions("who played vincent")} == {"film_actor@role"}
        assert tables.rows('show actors.name; where eq(films.film_actor@role, "vincent")') == [("Al",)]
        both = 'show films.film_actor@role; where eq(actors.name, "Al"); where eq(films.type, "crime")'
        assert tables.rows(both) == [("Vincent",)]
        assert tables.rows('show sum(films.film_actor@fee); where eq(actors.name, "Al")') == [("8",)]
        assert tables.rows("show actors.name; highest count(films)") == [("Al",)]
        assert tables.rows("show films.name; with scores") == [("Heat",)]


def test_values_are_found_in_a_column_too_large_to_keep(tmp_path):
    rows = "\n".join(f"{n},Box {n},shelf {n}" for n in range(1, 6001))
    with Workspace.temporary() as workspace:
        tables = Tables(
            workspace, write_csv(tmp_path, {"boxes": f"id,name,place\n{rows}\n7000,Zebra Crate,attic"})
        )
        assert tables.catalog.values(tables.catalog.column(Item("boxes", "name"))) is None
        for words in ("zebra crates", "zebra", "zebra crat"):
            assert tables.rows(f'show boxes.place; where eq(boxes.name, "{words}")') == [("attic",)]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("what are ACME's orders", {(said, "customers.name", "exact") for said in ("ACME", "ACME's")}),
        (
            "french clients in the south",
            {("french", "customers.country", "exact"), ("south", "customers.region", "exact")},
        ),
        ("what did crane buy", {("crane", "customers.name", "part")}),
        ("list the canceled ones", {("canceled", "orders.status", "near")}),
        ("was it wet in 2002", {("2002", "rain.year", "exact")}),
        ("how many of the orders are there for a customer", set()),
    ],
)
def test_mentions(shop, question, expected):
    found = shop.finder.mentions(question)
    assert {(question[m.start : m.end], f"{m.item.table}.{m.item.column}", m.how) for m in found} == expected


def test_a_full_name_and_the_users_own_word_are_mentions(shop):
    assert any(
        (m.start, m.end, m.item.table) == (7, 15, "staff") for m in shop.finder.mentions("who is ann moss")
    )
    finder = ValueFinder(shop.graph, shop.catalog, Vocabulary(entities={"big one": "Acme"}))
    assert [m.item for m in finder.mentions("the big one")] == [Item("customers", "name")]
