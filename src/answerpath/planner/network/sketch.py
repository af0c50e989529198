"""Sketches: what the network writes. A sketch is a plan less what the schema and the data can supply.

It names columns but no joins, and points at the question's words but holds no values. As text:

    show customers.name; show sum(orders.total); where eq(orders.date, "last year"); highest sum(orders.total)

The tables that it names are joined along the shortest path of links. Where aggregates stand beside other
columns, the rows are grouped by those columns, and a condition on an aggregate applies to the groups.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

Slot = Literal["query", "value", "condition", "table", "link", "words", "number"]
"""What may stand in a place. A `value` may also be a column, a table's row or words, and a `number` words."""

CLAUSES: dict[str, tuple[Slot, ...]] = {
    "show": ("value",),  # a column of the result
    "exists": (),  # in place of any: yes if some row passes, else no
    "distinct": (),  # only where the question asks for different values
    "with": ("table",),  # join a table that nothing else names: rows with no partner in it are dropped
    "where": ("condition",),  # several hold of the same joined row
    "also": ("condition",),  # what is shown must meet this too, perhaps through another row
    "never": ("condition",),  # leave out what is shown if any row joined to it meets this
    "without": ("table",),  # leave out what is shown if any row of this table is joined to it
    "group": ("value",),  # only where the keys are not just the columns shown
    "highest": ("value",),  # the best one with its ties, unless `first` or `nth` says otherwise
    "lowest": ("value",),
    "ascending": ("value",),
    "descending": ("value",),
    "first": ("number",),  # of the order, or with none of the table's own
    "last": ("number",),
    "nth": ("number",),
    "next": (),  # the row after those that pass
    "previous": (),
    "intersect": ("query",),
    "except": ("query",),
    "union": ("query",),
}
CONDITIONS: dict[str, tuple[Slot, ...]] = {
    # The words of `eq` and `ne` may be a list ("Oslo, Rome or Lima") or a period ("March", "last 30 days").
    **dict.fromkeys(("eq", "ne", "gt", "ge", "lt", "le"), ("value", "value")),
    "between": ("value", "value", "value"),
    **dict.fromkeys(("contains", "starts", "ends"), ("value", "words")),
    **dict.fromkeys(("missing", "known"), ("value",)),
    **dict.fromkeys(("yes", "no"), ("value",)),  # a flag, however it is spelt: true, Y, 1
    "in": ("value", "query"),
    "not": ("condition",),
    **dict.fromkeys(("and", "or"), ("condition", "condition")),
}
VALUES: dict[str, tuple[Slot, ...]] = {
    "all": ("table",),  # every column
    "via": ("link", "value"),  # of the row that this link leads to, where another way would be taken
    **dict.fromkeys(("count", "count_distinct", "sum", "average", "median", "min", "max"), ("value",)),
    "only": ("value", "condition"),  # an aggregate over just the rows that meet the condition
    "percent": ("value", "condition"),  # the same, as a percentage of that over all the rows
    **dict.fromkeys(("plus", "minus", "times", "divide"), ("value", "value")),
    "gap": ("value", "value"),  # the size of their difference
    **dict.fromkeys(("year", "quarter", "month", "week", "day", "weekday", "hour"), ("value",)),
    "age": ("value",),  # whole years until today
    "convert": ("value", "words"),
    "whether": ("condition",),
    "query": ("query",),  # the one value that it gives
    **dict.fromkeys(("today", "zero", "one"), ()),
    "lacking": ("words",),  # the question asks for something that no column holds; also a whole condition
}
SLOTS = CLAUSES | CONDITIONS | VALUES

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[(),;]|[^\s(),;"]+')


class SketchError(ValueError):
    """A sketch cannot be read, or no plan says what it does."""


@dataclass(frozen=True, slots=True)
class Item:
    """A table's column, or with no `column` the table or its row. Both go by id."""

    table: str
    column: str = ""


@dataclass(frozen=True, slots=True)
class Words:
    """Some words of the question, as typed."""

    text: str


@dataclass(frozen=True, slots=True)
class Node:
    """An operator with what fills its slots."""

    operator: str
    arguments: tuple[Part, ...] = ()


Sketch = tuple[Node, ...]
"""Clauses, in the order of `CLAUSES`, but that those which sort keep their own."""
Part = Node | Item | Words | Sketch


def parts_of(part: Part) -> Iterator[Part]:
    """A part and all within it."""
    yield part
    for inner in part.arguments if isinstance(part, Node) else part if isinstance(part, tuple) else ():
        yield from parts_of(inner)


def in_order(clauses: Sketch) -> Sketch:
    order = [*CLAUSES]
    sorting = order[order.index("highest") : order.index("first")]
    return tuple(
        sorted(clauses, key=lambda c: order.index("highest" if c.operator in sorting else c.operator))
    )


def print_sketch(part: Part) -> str:
    match part:
        case Item(table, column):
            return f"{table}.{column}" if column else table
        case Words(text):
            return json.dumps(text, ensure_ascii=False)
        case Node(operator, arguments) if operator in CLAUSES and SLOTS[operator] != ("query",):
            return " ".join([operator, *map(print_sketch, arguments)])
        case Node(operator, arguments):
            return f"{operator}({', '.join(map(print_sketch, arguments))})"
    return "; ".join(map(print_sketch, part))


def parse_sketch(text: str) -> Sketch:
    """For tables and columns whose ids are plain words."""
    tokens = ["", *reversed(_TOKEN.findall(text))]

    def need(token: str) -> None:
        if (found := tokens.pop()) != token:
            raise SketchError(f"expected {token or 'the end'}, found {found or 'nothing more'}")

    def bracketed(operator: str) -> Node:
        arguments = []
        need("(")
        for place, slot in enumerate(SLOTS[operator]):
            if place:
                need(",")
            arguments.append(read(slot))
        need(")")
        return Node(operator, tuple(arguments))

    def clause() -> Node:
        if (operator := tokens.pop()) not in CLAUSES:
            raise SketchError(f"{operator or 'nothing'} is not a clause")
        slots = SLOTS[operator]
        return bracketed(operator) if slots == ("query",) else Node(operator, tuple(map(read, slots)))

    def query() -> Sketch:
        clauses = [clause()]
        while tokens[-1] == ";":
            tokens.pop()
            clauses.append(clause())
        return in_order(tuple(clauses))

    def read(slot: Slot) -> Part:
        if slot == "query":
            return query()
        token = tokens.pop()
        if tokens and tokens[-1] == "(" and token in operators_for(slot):
            return bracketed(token)
        if token.startswith('"') and slot in ("value", "words", "number"):
            return Words(json.loads(token))
        if slot in ("value", "table", "link") and tokens and tokens[-1] != "(" and token not in '(),;"':
            return Item(*token.split(".", 1))
        raise SketchError(f"expected a {slot}, found {token or 'nothing more'}")

    sketch = query()
    need("")
    return sketch


def operators_for(slot: Slot) -> list[str]:
    choices = {
        "query": [*CLAUSES],
        "value": [*VALUES],
        "condition": [*CONDITIONS, "lacking"],
        "number": ["one"],
    }
    return choices.get(slot, ["lacking"] if slot == "table" else [])
