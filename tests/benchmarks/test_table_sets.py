import csv
import sqlite3
from contextlib import closing

import pytest

from answerpath import Answer
from benchmarks import table_sets
from benchmarks.table_sets import exact_rows, is_right

GOLD = [["Ann", 3], ["Bo", 5]]


@pytest.mark.parametrize(
    ("given", "right"),
    [
        pytest.param([["Bo", "5"], ["Ann", "3"]], True, id="other order of rows"),
        pytest.param([["3", "Ann"], ["5", "Bo"]], True, id="other order of columns"),
        pytest.param([["Ann", "3"], ["Ann", "3"], ["Bo", "5"]], True, id="a row twice"),
        pytest.param([["x", "Ann", "3"], ["y", "Ann", "3"], ["z", "Bo", "5"]], True, id="one extra column"),
        pytest.param([["x", "Ann", "3", "y"], ["x", "Bo", "5", "y"]], False, id="two extra columns"),
        pytest.param([["Ann"], ["Bo"]], False, id="a column short"),
        pytest.param([["Ann", "3"]], False, id="a row short"),
        pytest.param([["Ann", "3"], ["Bo", "5"], ["Cy", "5"]], False, id="an extra row"),
        pytest.param([["Ann", "5"], ["Bo", "3"]], False, id="right columns, wrongly paired"),
        pytest.param([["Ann", "3"], ["5", "Bo"]], False, id="columns in another order in each row"),
        pytest.param([["Ann", "5", "3"], ["Bo", "3", "5"]], True, id="an extra column with the same values"),
        pytest.param([], False, id="no rows"),
    ],
)
def test_rows_are_compared_as_a_set(given, right):
    assert exact_rows(given, GOLD) == right


def test_one_column_cannot_stand_for_two():
    assert not exact_rows([["1", "2"]], [[1, 1]])


def test_many_equal_columns_are_not_tried_in_every_order():
    assert not exact_rows([[None] * 19 + ["a"]], [[None] * 18 + ["b"]])


@pytest.mark.parametrize(
    ("given", "gold", "same"),
    [
        (" FRANCE ", "France", True),
        ("Fran ce", "France", False),
        ("Zurich", "Zürich", False),
        ("102", 102.0, True),
        ("12467", "12,467", True),
        ("12", "1,2", False),
        ("3441.3143", 3441.3142857142857, True),
        ("3441.3", 3441.3142857142857, False),
        ("0.0000001", 2e-7, False),
        ("1e3", 1000, True),
        ("1975-05-06T12:04:47", "1975-05-06 12:04:47", True),
        ("1975-05-06T12:04:47Z", "1975-05-06 12:04:47.000", True),
        ("1975-05-06", "1975-05-06 00:00:00", True),
        ("1975-05-06", "1975-05-06 12:04:47", False),
        ("0000-00-00", "0000-00-00", True),
        ("NaN", "nan", True),
        ("", None, True),
        ("0", None, False),
    ],
)
def test_cells_are_compared_by_value(given, gold, same):
    assert exact_rows([[given]], [[gold]]) == same


def test_answers_count_as_one_column_and_a_refusal_is_wrong():
    def answer(status="answered", **fields):
        return Answer(question="?", status=status, **fields)

    assert is_right({"rows": [[6]]}, answer(answers=["6"]))
    assert is_right({"answers": ["a", "b"]}, answer(answers=["B", "A"]))
    assert is_right({"rows": GOLD}, answer(answers=["Ann", "Bo"], rows=[["Ann", "3"], ["Bo", "5"]]))
    assert not is_right({"answers": []}, answer("no_answer"))


def test_spiders_gold_queries_give_their_gold_rows(data, tmp_path):
    asked = [question for question in table_sets.questions("spider") if question["db"] == "concert_singer"]
    with closing(sqlite3.connect(table_sets.spider_sqlite("concert_singer", tmp_path))) as database:
        assert asked
        assert [
            q["id"] for q in asked if not exact_rows(database.execute(q["sql"]).fetchall(), q["rows"])
        ] == []


def test_the_csv_files_hold_the_tables(data, tmp_path):
    def read(file):
        with file.open(encoding="utf-8", newline="") as text:
            return list(csv.reader(text))

    files = {file.stem: file for file in table_sets.spider_csv("world_1", tmp_path)}
    assert set(files) == {"city", "country", "countrylanguage"}
    with closing(sqlite3.connect(table_sets.spider_sqlite("world_1", tmp_path))) as database:
        assert exact_rows(read(files["country"])[1:], database.execute("SELECT * FROM country").fetchall())
    assert read(table_sets.wikitable_csv("200-0", tmp_path)) == table_sets.wikitables()["200-0"]


def test_the_column_that_is_removed_is_no_key_and_the_gold_query_needs_it(data, tmp_path):
    asked = [question for question in table_sets.questions("spider") if question["db"] == "concert_singer"]
    groups = table_sets.columns_to_remove("concert_singer", asked)
    assert len(asked) / 2 < sum(map(len, groups.values())) <= len(asked)
    for column, group in groups.items():
        assert not column[1].lower().endswith("_id")
        table_sets.drop_column(file := table_sets.spider_sqlite("concert_singer", tmp_path), column)
        with closing(sqlite3.connect(file)) as database:
            for question in group:
                with pytest.raises(sqlite3.OperationalError, match="no such column"):
                    database.execute(question["sql"])
