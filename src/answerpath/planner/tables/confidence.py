"""Features of a planning, for two logistic models: that the best result is right, and that none can be."""

import json
import math
from collections.abc import Iterator, Mapping
from functools import cache

import numpy as np

from answerpath.planner.tables.compile import Lacking, Unresolved
from answerpath.planner.tables.inputs import Match, Role
from answerpath.planner.tables.network import WEIGHTS
from answerpath.planner.tables.planner import Planning, is_empty
from answerpath.planner.tables.sketch import Item, Node, Sketch, Words, parts_of
from answerpath.planner.words import FUNCTION_WORDS, OPERATOR_WORDS

CALIBRATION_FILE = WEIGHTS / "confidence.json"
_FLOOR = 1e-3  # a smaller chance says no more


@cache
def shipped() -> Mapping[str, Mapping[str, float]]:
    """The weights of `right` and of `unanswerable`, and in `thresholds` the chance at which to `refuse`."""
    models: Mapping[str, Mapping[str, float]] = json.loads(CALIBRATION_FILE.read_bytes())
    return models


def passed_over(planning: Planning, sketch: Sketch) -> Iterator[tuple[str, str]]:
    """Each word that a sketch takes no account of, and whether it is a number, a value, a name or other."""
    given, parts = planning.given, list(parts_of(sketch))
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


def features(planning: Planning) -> dict[str, float]:
    """For a planning that has an outcome. Each is scaled to about one."""
    given, (best, *rivals) = planning.given, planning.outcomes
    sketch, _, weakest = best.sketches[0]
    parts = list(parts_of(sketch))
    columns = [given.items.index(part) for part in set(parts) if isinstance(part, Item) and part.column]
    unnamed = sum(
        not given.matches[:, at].any() and not given.features[given.first_item + at, 3] for at in columns
    )
    operators = [part.operator for part in parts if isinstance(part, Node)]
    left = [kind for _, kind in passed_over(planning, sketch)]
    numbers = sum(given.features[given.first_item + at, 0] == Role.TEXT for at in columns)
    return {
        "": 1.0,
        "odds": _log(best.probability) - _log(1 - best.probability),
        "chance": best.probability,
        "rival": _log(sum(outcome.probability for outcome in rivals[:1])),
        "weakest choice": max(weakest, -6) / 3,
        "lacking": _log(planning.failed(Lacking)),
        "lacking share": planning.failed(Lacking) / (planning.failed(Lacking) + best.probability + _FLOOR),
        "unresolved share": planning.failed(Unresolved)
        / (planning.failed(Unresolved) + best.probability + _FLOOR),
        "inexact value": 2 * (1 - best.compiled.fit),
        "empty": float(is_empty(best.result)),
        "zero": float(list(best.result.names[:2]) == ["0"]),
        "tie": float(
            len(best.result.names) > 1
            and bool({"highest", "lowest"} & {*operators})
            and "first" not in operators
        ),
        "operators": len(operators) / 4,
        "tables": min(len({part.table for part in parts if isinstance(part, Item)}) - 1, 3),
        "columns not named": min(unnamed, 2),
        "numbers in text": float(numbers > 0 and "number(" in best.compiled.plan.text()),
        "source order": float(
            bool({"first", "last", "next", "previous"} & {*operators})
            and not {"highest", "lowest"} & {*operators}
        ),
        **{f"{kind}s passed over": min(left.count(kind), 2) for kind in ("number", "value", "name")},
        "words passed over": min(left.count("other"), 6) / 3,
    }


def _log(chance: float) -> float:
    return math.log(max(chance, 0) + _FLOOR) / 3
