import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from answerpath import Workspace
from benchmarks import sql_plans
from benchmarks.table_sets import cell_key
from training.sql.layout import Layout
from training.sql.plans import plan_of
from training.sql.resolve import SqlError
from training.sql.schema import read_database

BOUGHT = "customers AS c JOIN orders AS o ON c.id = o.buyer JOIN products AS p ON o.product = p.id"
QUERIES = [
    "SELECT * FROM customers",
    'SELECT "name" FROM Customers WHERE sex = "F" AND 30 < age',
    "SELECT home, count(*), count(age) FROM customers GROUP BY 1",
    "SELECT count(*) FROM customers JOIN city ON home = code",
    f"SELECT c.name, sum(quantity * unitprice) AS total FROM {BOUGHT} GROUP BY c.id "
    "ORDER BY total DESC LIMIT 2",
    f"SELECT sum(age), count(DISTINCT colour) FROM {BOUGHT}",
    f"SELECT DISTINCT c.name FROM {BOUGHT} ORDER BY c.name LIMIT 2",
    f"SELECT title FROM {BOUGHT} GROUP BY p.id HAVING count(*) > 1",
    "SELECT count(*), sum(stars), sum(quantity) FROM orders AS o JOIN reviews AS r ON o.product = r.product",
    "SELECT title, stars, quantity FROM products p, orders o, reviews r "
    "WHERE p.id = o.product AND r.product = p.id",
    "SELECT title, aisle FROM products JOIN shelves ON colour = paint",
    "SELECT a.name, b.name FROM customers a JOIN customers b ON a.referrer = b.id",
    "SELECT a.name, b.name FROM customers a JOIN customers b ON a.sex = b.sex WHERE a.age > b.age",
    "SELECT a.name, b.name FROM city a JOIN routes JOIN city b ON a.code = source AND b.code = target",
    "SELECT title, stars, quantity FROM products p, orders o, reviews r "
    "WHERE p.id = o.product AND r.product = p.id",
    "SELECT name FROM customers ORDER BY age LIMIT 2",
    "SELECT name FROM customers ORDER BY age DESC LIMIT 2",
    "SELECT name FROM customers WHERE NOT (age > 38 OR sex = 'F' AND age < 30)",
    "SELECT name FROM customers WHERE age NOT BETWEEN 30 AND 45",
    "SELECT name FROM customers WHERE age != 'none'",
    "SELECT name FROM customers WHERE home IS NULL OR age IN (28, '36')",
    "SELECT title FROM products WHERE colour NOT LIKE 'R%'",
    "SELECT title FROM products WHERE title LIKE '%ug' OR title LIKE 'desk' OR title LIKE 'lam'",
    "SELECT count(*) FROM customers WHERE id NOT IN (SELECT buyer FROM orders)",
    "SELECT name FROM customers WHERE id NOT IN (SELECT buyer FROM orders WHERE quantity < 3)",
    "SELECT name FROM customers WHERE age NOT IN (SELECT quantity FROM orders)",
    "SELECT name FROM customers WHERE age NOT IN (SELECT quantity FROM orders WHERE quantity > 99)",
    "SELECT name FROM customers WHERE age > (SELECT avg(age) FROM customers)",
    "SELECT id FROM orders WHERE quantity > (SELECT quantity FROM orders)",
    "SELECT id FROM orders WHERE placed >= '2021-07-04'",
    "SELECT avg(placed) FROM orders",
    "SELECT sex, count(*) FROM customers WHERE sex = 'M'",
    "SELECT count(*) FROM (SELECT * FROM orders GROUP BY product)",
    "SELECT name, max(age) FROM customers",
    "SELECT sex, name, min(age) FROM customers GROUP BY sex",
    f"SELECT name, sex FROM customers EXCEPT SELECT name, sex FROM {BOUGHT}",
    "SELECT colour FROM products INTERSECT SELECT paint FROM shelves",
    "SELECT max(age) FROM customers UNION SELECT km FROM routes",
    "SELECT count(*) FROM (SELECT buyer FROM orders GROUP BY buyer HAVING sum(quantity) > 2)",
    "SELECT sum(quantity) FROM (SELECT * FROM orders ORDER BY placed DESC LIMIT 2)",
]


@pytest.fixture(scope="module")
def shop(shop_file):
    with Workspace.temporary() as workspace:
        workspace.add(shop_file)
        yield workspace, read_database(shop_file), Layout(workspace)


@pytest.mark.parametrize("sql", QUERIES)
def test_a_plan_gives_the_rows_that_sqlite_does(shop, shop_file, sql):
    workspace, *converting = shop
    answer = workspace.query(plan_of(sql, *converting), evidence=0)
    with closing(sqlite3.connect(shop_file)) as connection:
        expected = connection.execute(sql).fetchall()
    given = answer.rows or [[cell] for cell in answer.answers]
    assert expected
    assert Counter(tuple(map(cell_key, row)) for row in given) == Counter(
        tuple(map(cell_key, row)) for row in expected
    )


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        ("SELECT name FROM customers JOIN products", "cross join"),
        ("SELECT name FROM customers LEFT JOIN orders ON buyer = customers.id", "unsupported join"),
        ("SELECT name FROM customers UNION ALL SELECT title FROM products", "unsupported query"),
        ("SELECT name FROM customers WHERE name LIKE 'A_a'", "wildcard"),
        ("SELECT age / 2 FROM customers", "division"),
        ("SELECT salary FROM customers", "no such column"),
        ("SELECT name FROM (", "not SQL"),
    ],
)
def test_what_no_plan_says_is_refused(shop, sql, reason):
    with pytest.raises(SqlError, match=reason):
        plan_of(sql, *shop[1:])


def test_the_benchmark_tells_right_rows_from_wrong(data):
    question = {"db": "department_management", "sql": "SELECT count(*) FROM head WHERE age > 56"}
    asked = [
        question,
        question | {"rows": [[-1]]},
        question | {"sql": "SELECT name FROM head JOIN management"},
    ]
    assert [it.fault for it in sql_plans.outcomes(asked)] == ["", "other rows", "not converted: a cross join"]
