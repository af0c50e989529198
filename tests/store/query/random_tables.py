"""Seeded random customers, products and orders, and questions about them, each as a plan and as SQL.

The SQL has no joins but correlated subqueries, and its conditions are never null, as a plan's are not.
"""

import sqlite3
import statistics
from datetime import date, timedelta
from random import Random
from typing import NamedTuple

from answerpath.core.terms import Kind, Term
from tests.store import building
from tests.store.building import Statement

NUMBERS = [-3, 0, 0.25, 0.5, 1, 1, 2, 2.5, 5, 5, 12, 100]  # which floats hold exactly
DATES = ["2020-02-29", "2020-12-31", "2021-01-03", "2021-01-04", "2021-02-28", "2023-10-01", "2024-02-29"]
WORDS = ["oak", "Ash", "ash tree", "Birch", "elm", "it's"]
CUSTOMERS, PRODUCTS = [f"c{n}" for n in range(7)], [f"p{n}" for n in range(4)]
TABLES = {
    "customers": {"region": ["north", "south", "west"], "level": NUMBERS, "joined": DATES},
    "products": {"category": WORDS[:3], "price": NUMBERS},
    "orders": {
        "customer": CUSTOMERS[:-1],
        "product": PRODUCTS,
        "qty": NUMBERS,
        "amount": NUMBERS,
        "day": DATES,
        "due": DATES,
        "note": WORDS,
    },
}
ENTITY_COLUMNS = ("customer", "product", "region")
_OWNERS = {column: table for table, columns in TABLES.items() for column in columns}
_PATHS = {
    "orders": {
        "number": ["qty", "amount", "product/price", "customer/level"],
        "date": ["day", "due", "customer/joined"],
        "text": ["note", "product/category"],
        "entity": ["customer", "product", "customer/region"],
    },
    "customers": {"number": ["level"], "date": ["joined"], "text": ["region"], "entity": ["region"]},
}
_AGGREGATES = {"sum": "total", "average": "avg", "median": "median", "minimum": "min", "maximum": "max"}
_DATE_PARTS = {
    "year": lambda day: day.year,
    "quarter": lambda day: (day.month + 2) // 3,
    "month": lambda day: day.month,
    "week": lambda day: day.isocalendar().week,
    "day": lambda day: day.day,
    "weekday": date.isoweekday,
}
_PERIODS = {
    "calendar_month": lambda day: day.isoformat()[:7],
    "calendar_quarter": lambda day: f"{day.year}-Q{(day.month + 2) // 3}",
    "calendar_week": lambda day: str(day - timedelta(day.weekday())),
    "calendar_day": str,
}
_OF_TWO_DATES = {
    "days": lambda start, end: (end - start).days,
    "years_between": lambda start, end: _age(start, end) if start <= end else -_age(end, start),
}


def _age(born, day):
    return day.year - born.year - ((day.month, day.day) < (born.month, born.day))


def random_tables(seed):
    random, statements = Random(seed), []
    keys = {"customers": CUSTOMERS, "products": PRODUCTS, "orders": [f"o{n:02}" for n in range(24)]}
    for table, columns in TABLES.items():
        for key in keys[table]:
            statements.append(Statement(key, "type", Term(table)))
            statements += [
                Statement(key, column, _term(column, random.choice(values)))
                for column, values in columns.items()
                if random.random() < 0.85
            ]
    return statements


def _term(column, value):
    if not isinstance(value, str):
        return building.number(value)
    return Term(
        value, Kind.ENTITY if column in ENTITY_COLUMNS else Kind.DATE if value in DATES else Kind.TEXT
    )


class _Median(list):
    step = list.append

    def finalize(self):
        known = [value for value in self if value is not None]
        return statistics.median(known) if known else None


def database(statements):
    """A row is `typed` if a statement gives its type. Dates are worked out by `datetime`."""
    connection = sqlite3.connect(":memory:")
    connection.create_aggregate("median", 1, _Median)
    for name, function in (_DATE_PARTS | _PERIODS | _OF_TWO_DATES).items():
        connection.create_function(
            name, -1, lambda *days, f=function: f(*map(date.fromisoformat, days)) if all(days) else None
        )
    connection.create_function("moved", 2, lambda day, n: day and str(date.fromisoformat(day) + timedelta(n)))
    for table, columns in TABLES.items():
        connection.execute(f"CREATE TABLE {table} (id PRIMARY KEY, typed, {', '.join(columns)})")
    for one in statements:
        key = one.object.key
        table, column = (key, "typed") if one.relation == "type" else (_OWNERS[one.relation], one.relation)
        connection.execute(
            f"INSERT INTO {table} (id, {column}) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET {column} = ?2",
            (one.subject, float(key) if one.object.kind == Kind.NUMBER else key),
        )
    return connection


class Both(NamedTuple):
    plan: str
    sql: str


def _both(plan, sql, *parts):
    return Both(plan.format(*(part.plan for part in parts)), sql.format(*(part.sql for part in parts)))


def _listed(parts):
    return Both(*(", ".join(texts) for texts in zip(*parts, strict=True)))


class _Row(NamedTuple):
    """A row in scope: its table, its name in SQL, and the path to it in a plan."""

    table: str
    alias: str
    path: str = ""


class RandomQuestions:
    """What a `positive` question keeps, it keeps given more facts: it has no negation, order or slice."""

    def __init__(self, seed, *, positive=False):
        self._random, self._positive = Random(seed), positive

    def question(self):
        """The question, and whether its SQL's last column is a rank that its rows must follow."""
        random = self._random
        row = _Row(random.choice(["orders", "orders", "customers"]), "m")
        members, kind = self._members(row), random.random()
        if kind < 0.25:
            columns = _listed([self._total(row) for _ in range(random.randint(1, 2))])
            return _both("{0} | summary({1})", "SELECT {1} FROM {0}", members, columns), False
        if kind < 0.4 and not self._positive:
            return self._combined(row, members), False
        if kind < 0.7:
            keys = _listed(list(dict.fromkeys(self._key(row) for _ in range(random.randint(1, 2)))))
            groups = _both("{0} | group({1})", "{0} GROUP BY {1}", members, keys)
            if random.random() < 0.3:
                test = self._compared(self._total(row, exact=True), self._constant(NUMBERS))
                groups = _both("{0} | where({1})", "{0} HAVING {1}", groups, test)
            return self._shown(groups, [keys, self._total(row)], lambda: self._total(row, exact=True), None)
        columns = [Both("self", "m.id"), self._key(row), self._shown_number(row)]
        return self._shown(members, columns, lambda: self._number(row), lambda: self._key(row))

    def _members(self, row):
        members = Both(f"all({row.table})", f"{row.table} m WHERE typed IS NOT NULL")
        for _ in range(self._random.choice([0, 1, 1, 1, 2])):
            members = _both("{0} | where({1})", "{0} AND {1}", members, self._condition(row))
        return members

    def _shown(self, members, columns, number, key):
        random, columns = self._random, _listed(columns)
        if self._positive or random.random() < 0.3:
            return _both("{0} | table({1})", "SELECT {1} FROM {0}", members, columns), False
        n = random.randint(1, 4)
        if random.random() < 0.3:
            value, word = number(), random.choice(["highest", "lowest"])
            steps, kept = f"{word}({value.plan}, {n})", f"place <= {n} AND k IS NOT NULL"
            keys = [(value, word == "highest")]
        else:
            makers = (random.choice([number, key or number]) for _ in range(random.randint(1, 2)))
            keys = [(make(), random.random() < 0.5) for make in makers]
            part, kept = random.choice(
                [
                    ("", "1"),
                    (f" | first({n})", f"place <= {n}"),
                    (f" | skip({n})", f"place > {n}"),
                    (f" | nth({n})", f"dense = {n}"),
                    (f" | last({n})", f"size - reached < {n}"),
                ]
            )
            steps = f"order({', '.join(value.plan + ' descending' * down for value, down in keys)}){part}"
        order = ", ".join(f"{value.sql} COLLATE NOCASE {'DESC' * down} NULLS LAST" for value, down in keys)
        ranks = "rank() OVER w AS place, dense_rank() OVER w AS dense, count() OVER w AS reached"
        inner = f"""SELECT json_array({columns.sql}) AS cells, {keys[0][0].sql} AS k, count() OVER () AS size,
            {ranks} FROM {members.sql} WINDOW w AS (ORDER BY {order})"""
        sql = f"SELECT cells, place FROM ({inner}) WHERE {kept} ORDER BY place"
        return Both(f"{members.plan} | {steps} | table({columns.plan})", sql), True

    def _combined(self, row, members):
        random = self._random
        columns = _listed([self._key(row) for _ in range(random.randint(1, 2))])
        one, other = (
            _both("{0} | table({1})", "SELECT {1} FROM {0}", some, columns)
            for some in (members, self._members(row))
        )
        word, sql = random.choice([("unite", "UNION"), ("intersect", "INTERSECT"), ("except", "EXCEPT")])
        joined = _both(
            "{0} | each(^customer) | group(^customer/product/category) | table(self, sum(^customer/qty))",
            "SELECT category, total(qty) FROM orders o LEFT JOIN products p ON p.id = o.product "
            "WHERE customer IN (SELECT id FROM {0}) GROUP BY category",
            members,
        )
        shifted = _both(
            "{0} | next | table(self)",
            f"SELECT id FROM {row.table} WHERE rowid - 1 IN (SELECT rowid FROM {{0}})",
            members,
        )
        beside = _both(
            "{0} | table(self, ^customer, ^customer/qty, ^customer/product/price)",
            "SELECT m.id, o.id, qty, price FROM (SELECT id FROM {0}) m LEFT JOIN orders o ON customer = m.id "
            "LEFT JOIN products p ON p.id = product",
            members,
        )
        return random.choice(
            [
                _both("{0} | distinct", "SELECT DISTINCT * FROM ({0})", one),
                _both(f"{{0}} | {word}({{1}})", f"{{0}} {sql} {{1}}", one, other),
                _both(
                    f"{{0}} | {word}({{1}}) | count", f"SELECT count() FROM ({{0}} {sql} {{1}})", one, other
                ),
                shifted,
                *[joined, beside] * (row.table == "customers"),
            ]
        )

    def _column(self, row, kind):
        path = self._random.choice(_PATHS[row.table][kind])
        link, _, column = path.rpartition("/")
        linked = f"(SELECT {column} FROM {link}s WHERE id = {row.alias}.{link})"
        return Both(row.path + path, linked if link else f"{row.alias}.{column}")

    def _constant(self, values):
        value = self._random.choice(values)
        if not isinstance(value, str):
            return Both(str(value), f"({float(value)})")
        return Both(value if value in DATES else f'text("{value}")', "'" + value.replace("'", "''") + "'")

    def _date(self, row):
        day, days = self._column(row, "date"), self._random.choice([0, 0, 0, 1, 30, -366])
        return _both(f"{{0}} + {days} days", f"moved({{0}}, {days})", day) if days else day

    def _number(self, row, depth=0):
        random = self._random
        kinds = ["column"] * 3 + ["arithmetic", "arithmetic", "function", "date", "along"] * (depth < 2)
        match random.choice(kinds):
            case "arithmetic":
                right = random.choice([self._constant(NUMBERS), self._number(row, depth + 1)])
                form = f"({{0}} {random.choice('+-*')} {{1}})"
                return _both(form, form, self._number(row, depth + 1), right)
            case "function":
                forms = [
                    ("round({0})", "round({0})"),
                    ("absolute({0})", "abs({0})"),
                    ("floor({0})", "floor({0})"),
                ]
                forms += [("ceiling({0})", "ceil({0})")]
                forms += [
                    ("either({0}, 7)", "coalesce({0}, 7.0)"),
                    ("({0} + position())", f"({{0}} + {row.alias}.rowid)"),
                ] * (not self._positive and not row.path)
                return _both(*random.choice(forms), self._number(row, depth + 1))
            case "date":
                part = f"{random.choice(list(_DATE_PARTS))}({{0}})"
                forms = [
                    (part, part),
                    ("years_between({0}, {1})",) * 2,
                    ("(({1}) - ({0}))", "days({0}, {1})"),
                ]
                return _both(*random.choice(forms), self._date(row), self._date(row))
            case "along" if not row.path and depth < 1:
                return self._along(row)
        return self._column(row, "number")

    def _shown_number(self, row):
        """With the digits that a division gives, on which nothing further may depend."""
        parts = self._number(row), self._number(row)
        return _both(
            *self._random.choice(
                [("{0}", "{0}"), ("{0} / ({1})", "1.0 * {0} / {1}"), ("round({0} * 1, 1)", "round({0}, 1)")]
            ),
            *parts,
        )

    def _along(self, row):
        """An aggregate of a customer's orders, from the customer or from one of them."""
        path, owner = (
            ("^customer/", "id") if row.table == "customers" else ("customer/^customer/", "customer")
        )
        inner = _Row("orders", "i", path)
        function = self._random.choice(["sum", "median", "minimum", "maximum", "count"])
        if function == "count":
            total = Both(f"count({path[:-1]})", "count()")
        else:
            value = _both("{0} * {1}", "{0} * {1}", Both(path + "qty", "i.qty"), self._number(inner, 2))
            test = self._compared(self._column(inner, "number"), self._constant(NUMBERS))
            forms = [("({0})", "({0})"), ("({0} where {1})", "({0}) FILTER (WHERE {1})")]
            plan, sql = self._random.choice(forms)
            total = _both(function + plan, _AGGREGATES[function] + sql, value, test)
        return _both("{0}", f"(SELECT {{0}} FROM orders i WHERE i.customer = {row.alias}.{owner})", total)

    def _key(self, row):
        random = self._random
        period = f"{random.choice(list(_PERIODS))}({{0}})"
        return random.choice(
            [
                self._column(row, random.choice(["text", "entity", "entity", "date"])),
                self._column(row, "entity"),
                _both(period, period, self._column(row, "date")),
                self._number(row, 1),
            ]
        )

    def _total(self, row, *, exact=False):
        random = self._random
        function = random.choice([name for name in _AGGREGATES if not exact or name != "average"])
        plan, sql, value = random.choice(
            [
                *[(function + "({0}", _AGGREGATES[function] + "({0})", self._number(row, 1))] * 3,
                ("count({0}", "count({0})", Both("self", "m.id")),
                ("count(distinct {0}", "count(DISTINCT {0})", self._key(row)),
                ("count({0}", "count({0})", self._column(row, "text")),
                ("sum(distinct {0}", "total(DISTINCT {0})", self._column(row, "number")),
                *[
                    (
                        "maximum({0}",
                        "max({0} COLLATE NOCASE)",
                        self._column(row, random.choice(["text", "date"])),
                    )
                ]
                * (not exact),
            ]
        )
        if random.random() < 0.25:
            return _both(plan + " where {1})", sql + " FILTER (WHERE {1})", value, self._condition(row, 1))
        return _both(plan + ")", sql, value)

    def _compared(self, left, right, collation=""):
        operator = self._random.choice(["<", "<=", "=", "!=", ">=", ">"])
        return _both(
            f"{{0}} {operator} {{1}}", f"coalesce({{0}} {operator} {{1}} {collation}, 0)", left, right
        )

    def _condition(self, row, depth=0):
        random = self._random
        kinds = ["numbers", "numbers", "dates", "text", "entity", "between", "match", "plan", "in", "related"]
        kinds += ["and", "or", "or"] * (depth < 2) + ["not", "not", "missing"] * (not self._positive)
        match random.choice(kinds):
            case "and" | "or" as word if row.table == "orders" or word == "or":
                form = f"({{0}} {word} {{1}})"
                return _both(form, form, self._condition(row, depth + 1), self._condition(row, depth + 1))
            case "not":
                return _both("not ({0})", "NOT ({0})", self._condition(row, depth + 1))
            case "missing":
                return _both("{0} is missing", "({0} IS NULL)", self._key(row))
            case "dates":
                return self._compared(
                    self._date(row), random.choice([self._date(row), self._constant(DATES)])
                )
            case "text" if row.table == "orders":
                return self._compared(self._column(row, "text"), self._constant(WORDS), "COLLATE NOCASE")
            case "entity":
                name = random.choice(["c1", "p2", "north"])
                return _both(f'{{0}} = "{name}"', f"({{0}} IS '{name}')", self._column(row, "entity"))
            case "between":
                parts = self._number(row, 1), self._constant(NUMBERS), self._number(row, 1)
                return _both("{0} between {1} and {2}", "coalesce({0} BETWEEN {1} AND {2}, 0)", *parts)
            case "match":
                how, pattern = random.choice(
                    [("starts with", "{}%"), ("ends with", "%{}"), ("contains", "%{}%")]
                )
                part = random.choice(["AS", "h", "e"])
                like = f"coalesce({{0}} LIKE '{pattern.format(part)}', 0)"
                return _both(f'{{0}} {how} "{part}"', like, self._column(row, "text"))
            case "plan":
                function = random.choice(list(_AGGREGATES))
                sql = f"(SELECT {_AGGREGATES[function]}(price) FROM products WHERE typed IS NOT NULL)"
                return self._compared(self._number(row, 1), Both(f"(all(products) | {function}(price))", sql))
            case "in":
                plan, sql = random.choice(
                    [
                        ("all(products) | follow(price)", "SELECT price FROM products"),
                        ("from(1, 3, 2021, 10)", "1, 3, 2021, 10"),
                    ]
                )
                return _both(f"{{0}} + 0 in ({plan})", f"coalesce({{0}} IN ({sql}), 0)", self._number(row, 1))
            case "related" if row.table == "customers":
                inner = _Row("orders", "i", "^customer/")
                tests = (
                    self._compared(self._column(inner, kind), self._constant(values))
                    for kind, values in (("number", NUMBERS), ("date", DATES))
                )
                exists = "EXISTS (SELECT 1 FROM orders i WHERE i.customer = m.id AND {0} AND {1})"
                return _both("({0} and {1})", exists, *tests)
        return self._compared(
            self._number(row, depth), random.choice([self._constant(NUMBERS), self._number(row, 1)])
        )
