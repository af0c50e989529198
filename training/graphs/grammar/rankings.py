"""Superlatives, and comparisons between two names."""

from __future__ import annotations

from dataclasses import dataclass

from answerpath.planner.graphs.search.moves import Op, Sort
from answerpath.planner.words import NUMBER
from training.graphs.grammar.english import Text, be, chance, say, weighted
from training.graphs.grammar.filters import (
    MORE,
    adjective,
    counted,
    link_of,
    scale_of,
    verb_for,
    with_or,
    word_for,
)
from training.graphs.grammar.phrases import (
    Condition,
    Move,
    role,
)
from training.graphs.worlds import Class, Side

_MOST = (
    "(highest|largest|greatest|biggest|highest|most|maximum|top|max)",
    "(lowest|smallest|least|lowest|minimum|min)",
)


@dataclass
class Ranking:
    """A superlative: an adjective before the noun, or a condition. `number` is the `3` of `the 3 longest`."""

    move: Move
    adjective: Text
    condition: Condition
    number: Text


def ranking(kind: Class, of_two: bool = False) -> Ranking:
    """By a value or by a count. Between two names, English uses the comparative."""
    low = chance(0.4)
    mode = "lowest" if low else "highest"
    most = ("more", "(fewer|less)")[low] if of_two else ("the most", "the (fewest|least)")[low]
    if chance(0.25):
        side = link_of(kind, True)
        move = Move(Op.TOP_COUNT, side, mode)
        quantity = most if of_two or chance(0.7) else f"the {_MOST[low]} (number|number|count|amount) of"
        condition, degree = counted(side, move, say(move, quantity)), ""
    else:
        side = scale_of(kind)
        move = Move(Op.TOP, side, mode)
        degree = adjective(side, low, 1 if of_two else 2)
        condition = _highest(side, move, most, degree, of_two)
    number = say(move, "(top {n}|{n}|{n})", n=NUMBER) if not of_two and chance(0.15) else []
    if number and not low and side.nouns and chance(0.3):  # `the top 3 planets by mass`
        degree, number, word = "", say(move, "top {n}", n=NUMBER), role(side, move.op == Op.TOP_COUNT)
        condition.after = lambda _: say(move, "(by|by|ranked by|in terms of) {n}", n=word)
    return Ranking(move, say(move, "{d}", d=degree), condition, number)


def _highest(side: Side, move: Move, most: str, degree: str, of_two: bool) -> Condition:
    low, timed = move.mode == "lowest", side.target.sort == Sort.TIME
    values = {"n": role(side, False), "c": word_for(side, "counts"), "d": degree}
    if timed:
        extreme = (("(later|more recent)", "earlier") if of_two else ("(latest|most recent)", "earliest"))[
            low
        ]
        adverb = (
            ("(later|more recently)", "(earlier|first)")
            if of_two
            else ("(last|most recently)", "(first|earliest)")
        )[low]
    else:
        extreme, adverb = (MORE if of_two else _MOST)[low], most

    def what() -> Text:
        options = [
            (bool(values["n"]) * 3, f"(the|the|{'a' if of_two else 'the'}) {extreme} {{n}}"),
            (bool(values["n"] and degree) * 0.4, "the {d} {n}"),
            (bool(values["c"]) * 2, most + " {c}"),
            (bool(values["c"]), f"the {extreme} number of {{c}}"),
        ]
        return say(move, weighted(options), **values)

    def other(many: bool) -> Text:
        form = weighted(
            [
                (bool(degree) * 3, "{is} (the|) {d}"),
                (bool(values["n"]) * (not timed) * 0.4, f"{{is}} (the|) {extreme} (by|in|in terms of) {{n}}"),
                (bool(side.verbs) * 2, "{v} " + adverb),
            ]
        )
        return say(move, form, v=verb_for(side).bare().finite(many, timed), **values, **{"is": be(many)})

    return with_or(move, [move], what, other)
