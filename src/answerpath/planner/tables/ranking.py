"""Features of one sketch and its result, by which a small model weighs the network's sketches again."""

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from answerpath.core.graph import Result
from answerpath.planner.logistic import Weights
from answerpath.planner.network.decoding import Scored
from answerpath.planner.network.inputs import Input, Match
from answerpath.planner.network.sketch import CLAUSES, Item, Node, Sketch, Words, parts_of
from answerpath.planner.tables.compile import Compiled
from answerpath.planner.words import FUNCTION_WORDS, OPERATOR_WORDS

UNFITTED: Weights = {"network": 1.0, "fit": 1.0, "empty": -1.0}
_ROWS_READ = 200


def is_empty(result: Result) -> bool:
    return not result.terms and all(cell is None for row in result.rows[:_ROWS_READ] for cell in row)


def passed_over(given: Input, sketch: Sketch) -> Iterator[tuple[str, str]]:
    """Each word that a sketch takes no account of, and whether it is a number, a value, a name or other."""
    parts = list(parts_of(sketch))
    said = " ".join(part.text.lower() for part in parts if isinstance(part, Words))
    items = {part for part in parts if isinstance(part, Item)}
    items |= {Item(item.table) for item in items}
    used = np.array([item in items for item in given.items])
    for word, (start, end), matches, shape in zip(
        given.words, given.spans, given.matches, given.features[1:, 3], strict=False
    ):
        if (
            not word.isalnum()
            or word in said
            or matches[used].any()
            or word in FUNCTION_WORDS | OPERATOR_WORDS
        ):
            continue
        typed = given.question[start:end]
        if word[0].isdigit():
            yield typed, "number"
        elif shape or (matches == Match.VALUE).any():
            yield typed, "value"
        else:
            yield typed, "name" if (matches == Match.NAME).any() else "other"


def features(given: Input, scored: Scored, compiled: Compiled, result: Result) -> dict[str, float]:
    parts = list(parts_of(scored.sketch))
    operators = Counter(part.operator for part in parts if isinstance(part, Node))
    shown = [clause for clause in scored.sketch if clause.operator == "show"]
    columns = {given.items.index(part) for part in parts if isinstance(part, Item) and part.column}
    left = Counter(kind for _, kind in passed_over(given, scored.sketch))
    return {
        "network": scored.score,
        "usage": max(scored.usage, -10.0),
        "fit": math.log(max(compiled.fit, 0.01)),
        "empty": float(is_empty(result)),
        "zero": float(list(result.names[:2]) == ["0"]),
        "shown": float(len(shown)),
        "shown twice": float(len(shown) - len(set(shown))),
        "clauses": float(sum(operators[name] for name in CLAUSES) - len(shown)),
        "links named": float(operators["via"]),
        "tables": float(len({part.table for part in parts if isinstance(part, Item)})),
        "columns not named": float(sum(not given.matches[:, at].any() for at in columns)),
        **{f"{kind}s passed over": float(left[kind]) for kind in ("number", "value", "name", "other")},
    }
