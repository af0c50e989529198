"""What the network is given and what it may write, whatever its weights."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest

from answerpath.planner.network import actions
from answerpath.planner.network.inputs import Match, Pair, input_for
from answerpath.planner.network.schema import ValueMention
from answerpath.planner.network.sketch import Item, Node, Words, parse_sketch, parts_of, print_sketch
from tests.planner.tables.made import schema_of, table
from training.tables import invented

TABLES = [
    table("clients", "name", "firstname", "DOB", "home_city"),
    table("orders", "client>clients", "qty_avail", "unit price"),
    table("notes", "text"),
]


def match(question, word, item, mentions=()):
    given = input_for(question, TABLES, mentions)
    return Match(given.matches[given.words.index(word), given.items.index(Item(*item.split(".")))])


@pytest.mark.parametrize(
    ("question", "word", "item", "expected"),
    [
        ("Which client is it?", "client", "clients", Match.NAME),
        ("List the prices per unit", "prices", "orders.unit price", Match.NAME),
        ("In which city?", "city", "clients.home_city", Match.PART_OF_NAME),
        ("What quantity is left?", "quantity", "orders.qty_avail", Match.SHORTENED),
        ("Give each first name", "first", "clients.firstname", Match.NAME),
        ("Give each date of birth", "birth", "clients.DOB", Match.SHORTENED),
        ("Give each date of birth", "each", "clients.name", Match.NONE),
        ("In which city?", "city", "orders.qty_avail", Match.NONE),
    ],
)
def test_words_match_names(question, word, item, expected):
    assert match(question, word, item) is expected


@pytest.mark.parametrize(("how", "expected"), [("exact", Match.VALUE), ("near", Match.PART_OF_VALUE)])
def test_a_value_matches_its_own_column_on_its_own_words(how, expected):
    question, mentions = "Who is in New York now?", [ValueMention(10, 18, Item("clients", "home_city"), how)]
    found = [match(question, word, "clients.home_city", mentions) for word in ("in", "new", "york", "now")]
    assert found == [Match.NONE, expected, expected, Match.NONE]
    assert match(question, "york", "clients.name", mentions) is Match.NONE


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("orders.qty_avail", "orders.qty_avail", Pair.SAME),
        ("orders.qty_avail", "orders", Pair.OWN_TABLE),
        ("orders", "orders.qty_avail", Pair.OWN_COLUMN),
        ("orders.client", "orders.qty_avail", Pair.SIBLING),
        ("orders.client", "clients", Pair.LEADS_TO),
        ("clients", "orders.client", Pair.REACHED_BY),
        ("orders", "clients", Pair.PARENT),
        ("clients", "orders", Pair.CHILD),
        ("clients.name", "orders.qty_avail", Pair.LINKED),
        ("notes.text", "orders", Pair.APART),
    ],
)
def test_items_stand_to_each_other_as_in_the_schema(first, second, expected):
    given = input_for("Any?", TABLES, ())
    places = [given.first_item + given.items.index(Item(*name.split("."))) for name in (first, second)]
    assert given.pairs[tuple(places)] == expected


def _outline(part):
    """Pointers take whole words, and the first place where those stand in any case."""
    if isinstance(part, Node):
        return part.operator, *map(_outline, part.arguments)
    return (
        tuple(map(_outline, part)) if isinstance(part, tuple) else None if isinstance(part, Words) else part
    )


def test_choices_write_each_sketch_of_the_invented_data():
    checked = 0
    for data in invented.data_sets():
        tables = schema_of(data)
        for question in data.questions:
            named = {part for part in parts_of(question.sketch) if isinstance(part, Item)}
            shown = [  # only what it names, to be quick
                replace(one, columns=tuple(column for column in one.columns if column.item in named))
                for one in tables
                if one.id in {item.table for item in named}
            ]
            given = input_for(question.text, shown or tables[:1], ())
            written = actions.sketch_of(actions.choices_of(question.sketch, given)[0], given)
            assert _outline(written) == _outline(question.sketch), question.text
            for ours, theirs in zip(parts_of(written), parts_of(question.sketch), strict=True):
                assert not isinstance(ours, Words) or theirs.text.lower() in ours.text.lower()
            checked += 1
    assert checked > 1000


def test_every_finished_sequence_of_allowed_choices_is_a_sketch():
    tables = [table("clients", "name", "city"), table("orders", "client>clients", "total")]
    given, random, finished = input_for("Orders of Ann over 5, by city?", tables, ()), Random(0), 0
    weights = np.r_[15.0, np.ones(len(actions.OPERATORS) - 1), np.full(len(given.features), 6.0)]
    for _ in range(400):
        made, stack = [], actions.START
        while stack and len(made) < 60:
            allowed = actions.allowed(stack[-1], given, made[-1] if made else actions.END)
            made += random.choices(range(len(weights)), weights * allowed)
            stack = actions.after(stack, made[-1], given)
        if not stack:
            sketch = actions.sketch_of(made, given)
            assert len(actions.choices_of(sketch, given)[0]) == len(made)
            if all(part != () for part in parts_of(sketch)):  # a query with no clause has no text
                assert parse_sketch(print_sketch(sketch)) == sketch
                finished += 1
    assert finished > 100
