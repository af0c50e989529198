import pytest

from answerpath.planner.network.sketch import SketchError, parse_sketch, print_sketch
from training.sql.schema import read_database
from training.sql.sketches import sketch_of

ORDERED = "customers AS c JOIN orders AS o ON c.id = o.buyer"
BOUGHT = f"{ORDERED} JOIN products AS p ON o.product = p.id"
NAMES = "SELECT name FROM customers"

# A question, its sketch, and the ways to write it in SQL.
INTENTS = [
    (
        "Who bought lamps?",
        'show customers.name; where eq(products.title, "lamps")',
        f'SELECT DISTINCT name FROM {BOUGHT} WHERE title = "Lamp"',
        f"{NAMES} WHERE id IN (SELECT buyer FROM orders JOIN products p ON product = p.id "
        "WHERE title = 'Lamp')",
    ),
    (
        "How many customers have ordered?",
        "show count(customers); with orders",
        "SELECT count(DISTINCT buyer) FROM orders",
        "SELECT count(*) FROM customers WHERE id IN (SELECT buyer FROM orders)",
    ),
    (
        "Who ordered most often?",
        "show customers.name; highest count(orders)",
        f"SELECT name FROM {ORDERED} GROUP BY o.buyer ORDER BY count(*) DESC LIMIT 1",
        f"SELECT name FROM {ORDERED} GROUP BY name ORDER BY count(c.id) DESC LIMIT 1",
    ),
    (
        "Who has ordered at least twice?",
        "show customers.name; where gt(count(orders), one())",
        f"SELECT name FROM {ORDERED} GROUP BY c.id HAVING count(*) >= 2",
        f"SELECT name FROM {ORDERED} GROUP BY c.id HAVING count(*) > 1",
    ),
    (
        "Average age by sex",
        "show average(customers.age); group customers.sex",
        "SELECT avg(age) FROM customers GROUP BY sex",
    ),
    (
        "Who is oldest?",
        "show customers.name; highest customers.age",
        f"{NAMES} ORDER BY age DESC LIMIT 1",
        f"{NAMES} WHERE age = (SELECT max(age) FROM customers)",
    ),
    (
        "Which women are as old as the oldest customer?",
        'show customers.name; where eq(customers.sex, "women"); '
        "where eq(customers.age, query(show max(customers.age)))",
        f"{NAMES} WHERE sex = 'F' AND age = (SELECT max(age) FROM customers)",
    ),
    (
        "Everything on the three cheapest products",
        'show all(products); lowest products.unit_price; first "three"',
        "SELECT * FROM products ORDER BY unitPrice LIMIT 3",
    ),
    (
        "Who never ordered?",
        "show customers.name; without orders",
        f"{NAMES} WHERE id NOT IN (SELECT buyer FROM orders)",
        f"{NAMES} EXCEPT SELECT name FROM {ORDERED}",
    ),
    (
        "Who lives in no city?",
        "show customers.name; without city",
        f"{NAMES} EXCEPT SELECT c.name FROM customers c JOIN city ON home = code",
    ),
    (
        "Who never bought a mug?",
        'show customers.name; never eq(products.title, "mug")',
        f"{NAMES} EXCEPT SELECT name FROM {BOUGHT} WHERE title = 'Mug'",
        f"{NAMES} WHERE id NOT IN (SELECT buyer FROM {BOUGHT} WHERE title = 'Mug')",
    ),
    (
        "Who bought both a desk and a lamp?",
        'show customers.name; where eq(products.title, "desk"); also eq(products.title, "lamp")',
        f"SELECT name FROM {BOUGHT} WHERE title = 'Lamp' INTERSECT SELECT name FROM {BOUGHT} "
        "WHERE title = 'Desk'",
    ),
    (
        "Which products are red or blue?",
        'show products.title; where eq(products.colour, "red or blue")',
        "SELECT title FROM products WHERE colour = 'blue' OR colour = 'red'",
        "SELECT title FROM products WHERE colour IN ('red', 'blue')",
        "SELECT title FROM products WHERE colour = 'red' UNION SELECT title FROM products "
        "WHERE colour = 'blue'",
    ),
    (
        "Members over 30 in California",
        'show customers.name; where yes(customers.member); where gt(customers.age, "30"); '
        'where eq(city.state, "California")',
        "SELECT c.name FROM customers c JOIN city ON home = code "
        "WHERE state = 'CA' AND age > 30 AND member = 'Y'",
    ),
    (
        "The different names that start with A, where the age is known",
        'show customers.name; distinct; where starts(customers.name, "A"); where known(customers.age)',
        "SELECT DISTINCT name FROM customers WHERE age IS NOT NULL AND name LIKE 'A%'",
        "SELECT DISTINCT name FROM customers WHERE name LIKE 'A%' AND age != 'null'",
    ),
    (
        "How many orders since July 4, 2021?",
        'show count(orders); where ge(orders.placed, "July 4, 2021")',
        "SELECT count(*) FROM orders WHERE placed >= '2021-07-04 00:00:00'",
    ),
    (
        "How far is it to Los Angelos?",
        'show routes.km; where eq(via(routes.target, city.name), "Los Angelos")',
        "SELECT km FROM routes JOIN city ON target = code WHERE name = 'Los Angeles'",
    ),
    (
        "Who has been to SF?",
        'show customers.name; where eq(via(visits.place, city.code), "SF")',
        f"{NAMES} JOIN visits ON id = visitor WHERE place = 'SF'",
    ),
    (
        "Whom did Ada refer?",
        'show customers.name; where eq(via(customers.referrer, customers.name), "Ada")',
        "SELECT a.name FROM customers a JOIN customers b ON a.referrer = b.id WHERE b.name = 'Ada'",
    ),
]


@pytest.fixture(scope="module")
def database(shop_file):
    return read_database(shop_file)


@pytest.mark.parametrize(
    ("question", "expected", "sql"),
    [(question, sketch, sql) for question, sketch, *ways in INTENTS for sql in ways],
)
def test_one_intent_has_one_sketch(database, question, expected, sql):
    sketch = sketch_of(sql, question, database)
    assert print_sketch(sketch) == expected
    assert parse_sketch(expected) == sketch


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        (f"{NAMES} WHERE age > 65", "does not state 65"),
        (f"{NAMES} WHERE name = 'Bo'", "does not state 'Bo'"),
        (f"{NAMES} JOIN products", "not joined"),
        ("SELECT a.name FROM customers a JOIN customers b ON a.sex = b.sex", "two rows of one table"),
        ("SELECT name FROM staff", "no such table"),
    ],
)
def test_what_no_sketch_says_is_refused(database, sql, reason):
    with pytest.raises(SketchError, match=reason):
        sketch_of(sql, "Who is about 650 weeks old?", database)
