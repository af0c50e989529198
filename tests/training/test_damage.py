from dataclasses import replace
from random import Random

import numpy as np

from answerpath.planner.network.inputs import input_for, name_words
from answerpath.planner.network.schema import ValueMention
from answerpath.planner.network.sketch import Item, Node, parts_of
from tests.planner.tables.made import schema_of
from training.tables import invented
from training.tables.damage import needed, withheld
from training.tables.examples import Example


def test_what_is_withheld_leaves_no_trace_in_the_input():
    random, checked = Random(0), 0
    for data in map(invented.read, sorted(invented.FOLDER.glob("*.toml"))[::15]):
        tables = tuple(schema_of(data))
        names = {column.item: column.name for table in tables for column in table.columns}
        mentions = [ValueMention(0, 1, item, "exact") for item in names]
        for question in data.questions:
            whole = Example(question.text, question.sketch, tables, mentions)
            if not (less := withheld(whole, random)):
                continue
            given = input_for(less.question, less.tables, less.mentions)
            gone = needed(whole) - set(given.items)
            assert gone
            assert needed(less) == needed(whole) - gone
            assert any(
                isinstance(part, Node) and part.operator == "lacking" for part in parts_of(less.sketch)
            )
            assert {c.target for t in less.tables for c in t.columns} <= {"", *(t.id for t in less.tables)}
            for item in gone:
                assert Item(item.table) not in given.items or name_words(names[item]) not in [
                    text for other, text in zip(given.items, given.texts, strict=True) if other.column
                ]
            # It is the input that data which never had those columns would give.
            never = replace(less, mentions=[one for one in mentions if one.item in given.items])
            clean = input_for(never.question, never.tables, never.mentions)
            assert np.array_equal(given.features, clean.features)
            assert np.array_equal(given.pairs, clean.pairs)
            checked += 1
    assert checked > 50
