"""Features of a planning, for two logistic models: that the best result is right, and that none can be."""

import math

from answerpath.planner.network.inputs import Role
from answerpath.planner.network.sketch import Item, Node, parts_of
from answerpath.planner.tables.compile import Lacking, Unresolved
from answerpath.planner.tables.planner import Planning
from answerpath.planner.tables.ranking import is_empty, passed_over

_FLOOR = 1e-3  # a smaller chance says no more


def features(planning: Planning) -> dict[str, float]:
    """For a planning that has an outcome. Each is scaled to about one."""
    given, (best, *rivals) = planning.given, planning.outcomes
    sketch, _, weakest, usage = best.sketches[0]
    parts = list(parts_of(sketch))
    columns = [given.items.index(part) for part in set(parts) if isinstance(part, Item) and part.column]
    unnamed = sum(
        not given.matches[:, at].any() and not given.features[given.first_item + at, 3] for at in columns
    )
    operators = [part.operator for part in parts if isinstance(part, Node)]
    left = [kind for _, kind in passed_over(given, sketch)]
    numbers = sum(given.features[given.first_item + at, 0] == Role.TEXT for at in columns)
    return {
        "": 1.0,
        "odds": _log(best.probability) - _log(1 - best.probability),
        "chance": best.probability,
        "rival": _log(sum(outcome.probability for outcome in rivals[:1])),
        "weakest choice": max(weakest, -6) / 3,
        "usage": max(usage, -6) / 3,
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
