"""Conditions on values, counts and further names."""

from __future__ import annotations

from collections.abc import Callable

from answerpath.planner.graphs.search.moves import Op, Sort
from answerpath.planner.words import NAME, NUMBER, TEXT, TIME
from training.graphs.grammar.english import NoWording, Text, Verb, be, chance, pick, say, weighted
from training.graphs.grammar.phrases import (
    Condition,
    Move,
    Phrase,
    is_only_way,
    name,
    noun,
    related,
    role,
    verbs_from,
)
from training.graphs.worlds import Class, Side

PROPERTIES = [
    "active",
    "retired",
    "organic",
    "certified",
    "approved",
    "archived",
    "verified",
    "discontinued",
    "vegan",
    "remote",
    "public",
    "private",
    "deprecated",
    "insured",
    "overdue",
    "urgent",
    "licensed",
    "protected",
    "endangered",
    "extinct",
    "waterproof",
    "wireless",
    "electric",
    "portable",
    "fragile",
    "available",
    "hazardous",
    "seasonal",
    "premium",
    "featured",
    "suspended",
    "encrypted",
    "refundable",
    "landlocked",
    "married",
    "famous",
    "historic",
    "rural",
    "urban",
    "legendary",
    "sold",
    "rare",
    "toxic",
    "open",
    "closed",
    "cancelled",
    "completed",
    "enabled",
    "blocked",
    "critical",
    "major",
    "external",
    "senior",
]
"""Adjectives that a graph may hold as yes-or-no values. Where it does not, they must not be passed over."""

_AMOUNTS = {
    ">": (
        "(more than|more than|over|over|above|greater than|higher than|exceeding|in excess of|"
        "larger than) {n}"
    ),
    "<": "(less than|less than|under|under|below|fewer than|lower than|smaller than) {n}",
    ">=": (
        "(at least {n}|at least {n}|{n} or (more|above|higher|over)|no (less|fewer) than {n}|a "
        "minimum of {n})"
    ),
    "<=": (
        "(at most {n}|{n} or (less|fewer|below|under)|no more than {n}|not more than {n}|up to {n}|a "
        "maximum of {n})"
    ),
    "=": "(exactly|exactly|equal to|only||||) {n}",
}
_TIMES = {
    ">": "(after|after|later than) {n}",
    "<": "(before|before|earlier than|prior to) {n}",
    ">=": "(since {n}|(in|on) or after {n}|(in|from) {n} (or later|onwards)|no earlier than {n})",
    "<=": "(until {n}|(in|on) or before {n}|in {n} or earlier|no later than {n}|up to {n})",
    "=": "(in|in|in|on|during|in the year|in the) {n}",
}
_SIZES = frozenset(
    [
        "size",
        "area",
        "population",
        "capacity",
        "volume",
        "employees",
        "members",
        "tonnage",
        "diameter",
        "seats",
    ]
)
_MODES = (">", ">", ">", "<", "<", "<", ">=", "<=", "=", "=")
MORE = "(higher|greater|larger|bigger|higher|more)", "(lower|smaller|lower|less)"


def _option(options: list[Side]) -> Side:
    if not options:
        raise NoWording
    return pick(options)


def scale_of(kind: Class) -> Side:
    return _option([side for side in kind.sides if side.is_scale])


def link_of(kind: Class, many: bool = False) -> Side:
    sorts = (Sort.ENTITY,) if many else (Sort.ENTITY, Sort.TEXT)
    return _option([side for side in kind.sides if side.target.sort in sorts and (side.many or not many)])


def adjective(side: Side, low: bool, degree: int) -> str:
    """An adjective for one end of a scale: plain, comparative or superlative. Empty if there is none."""
    entries = side.words("low" if low else "high")
    if (
        side.target.sort == Sort.NUMBER
        and _SIZES.intersection(" ".join(side.labels + side.nouns).split())
        and chance(0.4)
    ):
        entries = ["small/smaller/smallest"] if low else ["big/bigger/biggest", "large/larger/largest"]
    return pick(entries).split("/")[degree] if entries else ""


def word_for(side: Side, key: str) -> str:
    return pick(side.words(key) or [""])


def verb_for(side: Side) -> Verb:
    return pick(side.verbs) if side.verbs else Verb("be", "")


def with_or(
    move: Move, moves: list[Move], what: Callable[[], Text], other: Callable[[bool], Text] | None = None
) -> Condition:
    """`has X` and `with X`, or else some other predicate."""

    def predicate(many: bool) -> Text:
        if other and chance(0.6):
            try:
                return other(many)
            except NoWording:
                pass
        return say(move, "{has} {x}", has=Verb("have", "").finite(many, chance(0.1)), x=what())

    return Condition(moves, predicate, lambda _: say(move, "(with|with|with|having) {x}", x=what()))


def compared(side: Side) -> Condition:
    """`costs more than 20 dollars`, `was founded between 1990 and 1995`."""
    timed = side.target.sort == Sort.TIME
    move = Move(Op.COMPARE, side, pick((*_MODES, "=", "=", "=") if timed else _MODES))
    moves, slot = [move], TIME if timed != chance(0.06) else NUMBER
    amount = say(move, (_TIMES if timed else _AMOUNTS)[move.mode], n=slot)
    if not timed and move.mode in "<>" and chance(0.08):
        slot = "average"
        words = ("(more than|above|greater than|higher than)", "(less than|below|lower than|under)")[
            move.mode == "<"
        ]
        amount = say(move, words + " (the|) (average|average|mean) (||||overall|for all)")
    elif chance(0.12):
        moves.append(Move(Op.COMPARE, side, "<="))
        move.mode, (first, second) = ">=", pick((("between", "and"), ("between", "and"), ("from", "to")))
        amount = say(move, first + " {n}", n=slot) + say(moves[1], second + " {n}", n=slot)
    values = {
        "x": amount,
        "u": word_for(side, "unit") * chance(0.5),
        "c": word_for(side, "counts"),
        "n": role(side, False),
        "s": slot,
    }
    degree = adjective(side, move.mode == "<", 1) if move.mode in "<>" and len(moves) == 1 else ""

    def what() -> Text:
        form = weighted(
            [(bool(values["n"]), "(a|a|the|) {n} (of|) {x} {u}"), (bool(values["c"]) * 2, "{x} {c}")]
        )
        return say(move, form, **values)

    def other(many: bool, reduced: bool = False) -> Text:
        verb = verb_for(side).bare() if timed else verb_for(side)
        form = weighted(
            [
                (bool(side.verbs) * 3, "{v} {x} {u}"),
                (bool(degree) * 2, "{is} {d} than {s} {u}"),
                (bool(values["u"] and side.words("high")), "{is} {x} {u} ({a}|)"),
                (bool(values["n"]) * reduced * 2, "whose {n} is {x} {u}"),
                (timed * reduced * (move.mode == "="), "(from|of|in) {s}"),
            ]
        )
        spoken = verb.reduced() if reduced else verb.finite(many, timed or chance(0.1))
        return say(
            move,
            form,
            v=spoken,
            d=degree,
            a=adjective(side, False, 0),
            **values,
            **{"is": "" if reduced else be(many)},
        )

    condition = with_or(move, moves, what, other)
    with_ = condition.after
    condition.after = lambda many: other(many, True) if chance(0.6) or with_ is None else with_(many)
    if timed and move.mode == "=":
        condition.before = lambda: say(move, "{s}", s=slot)
    return condition


def rivalled(side: Side) -> Condition:
    """`is longer than the Nile`."""
    move = Move(Op.RIVAL, side, pick((">", ">", ">", "<", "<", "<", "=", ">=")))
    low, timed = move.mode == "<", side.target.sort == Sort.TIME
    values = {"x": name(side.source, move, 0).text, "n": role(side, False), "c": word_for(side, "counts")}
    degree = adjective(side, low, 1)

    def what() -> Text:
        if move.mode in ("=", ">="):
            least = "at least" if move.mode == ">=" else ""
            return say(
                move,
                least
                + weighted(
                    [(bool(values["n"]), " the same {n} as {x}"), (bool(values["c"]), " as many {c} as {x}")]
                ),
                **values,
            )
        more = ("(later|more recent)", "earlier")[low] if timed else MORE[low]
        options = [
            (bool(values["n"]), f"(a|a|) {more} {{n}} than (that of|||) {{x}}"),
            (bool(values["n"]) * 0.4, f"(a|) {{n}} {more} than (that of|the {{n}} of|) {{x}}"),
            (bool(values["c"]) * 2, ("more", "(fewer|less)")[low] + " {c} than {x}"),
        ]
        return say(move, weighted(options), **values)

    def other(many: bool) -> Text:
        if move.mode in ("=", ">="):
            form = weighted(
                [
                    (bool(side.words("high")), "{is} " + "at least" * (move.mode == ">=") + " as {a} as {x}"),
                    (
                        timed * bool(side.verbs) * (move.mode == "="),
                        "{v} (in|on) the same (year|date|day) as {x}",
                    ),
                ]
            )
        else:
            how = (
                ("(after|later than)", "(before|earlier than)")[low]
                if timed
                else ("more than", "less than")[low]
            )
            form = weighted(
                [(bool(degree) * 3, "{is} {d} than {x}"), (bool(side.verbs) * 2, "{v} " + how + " {x}")]
            )
        verb = verb_for(side).bare().finite(many, timed)
        return say(move, form, d=degree, a=adjective(side, False, 0), v=verb, **values, **{"is": be(many)})

    condition = with_or(move, [move], what, other)
    if degree and move.mode in "<>" and chance(0.5):
        condition.after = lambda _: say(move, "{d} than {x}", d=degree, **values)
    return condition


def counted(side: Side, move: Move, quantity: Text, number: bool = True) -> Condition:
    """`has <quantity> moons`, `orbits <quantity> stars`."""

    def what() -> Text:
        if side.nouns and chance(0.6):
            return say(move, "{q} {n}", q=quantity, n=role(side, number))
        if not is_only_way(side):
            raise NoWording
        move.names_class = True
        return say(move, "{q} {n}", q=quantity, n=noun(side.target, number))

    def other(many: bool, reduced: bool = False) -> Text:
        verbs = verbs_from(side)
        if not verbs:
            raise NoWording
        word = role(side, number) if side.nouns and chance(0.25) else noun(side.target, number)
        move.names_class = True
        verb = pick(verbs).reduced() if reduced else pick(verbs).finite(many, chance(0.4))
        return say(move, "{v} {q} (||||||other|different) {n}", v=verb, q=quantity, n=word)

    condition = with_or(move, [move], what, other)
    with_ = condition.after
    condition.after = lambda many: other(many, True) if chance(0.25) or with_ is None else with_(many)
    return condition


def tallied(side: Side) -> Condition:
    move = Move(Op.TALLY, side, pick(_MODES))
    return counted(side, move, say(move, _AMOUNTS[move.mode], n=NUMBER))


def having(side: Side) -> Condition:
    """`has no moons`, `does not orbit any star`, `has a website`."""
    move = Move(Op.HAS, side, pick(("not", "not", "")))
    if not move.mode:
        return counted(side, move, say(move, "(a|a|any|some|at least one)"), chance(0.3))
    condition = counted(side, move, say(move, "no"), chance(0.6))
    if chance(0.5):
        anything = Phrase(
            say(move, "(any {n}|any {n}|a {n}|anything|anyone)", n=noun(side.target, chance(0.5))),
            [],
            side.target,
        )
        lacking = related(side.back, anything, move, negate=True)
        condition.predicate, condition.fronted = lacking.predicate, lacking.fronted
    elif side.nouns and chance(0.6):
        word = role(side, chance(0.5))
        condition.after = lambda _: say(move, "(without|without|lacking|missing) (a|any|) {n}", n=word)
        lack = pick((("have", True), ("have", True), ("lack", False)))
        condition.predicate = lambda many: say(
            move, "{v} (a|any|) {n}", v=Verb(lack[0], "").finite(many, False, lack[1]), n=word
        )
    return condition


def flagged() -> Condition:
    """`is discontinued`."""
    word = pick(PROPERTIES)
    move = Move(Op.HAS, word, "not" * chance(0.2))
    return Condition(
        [move],
        lambda many: say(
            move, "{is} {no} (|||still|currently) {w}", w=word, no=move.mode, **{"is": be(many)}
        ),
        before=lambda: say(move, "{no} {w}", no="non" * bool(move.mode), w=word),
    )


def containing(kind: Class) -> Condition:
    """`whose name contains "ring"`."""
    texts = [side for side in kind.sides if side.target.sort == Sort.TEXT and side.nouns]
    side = pick(texts) if texts and chance(0.5) else None
    move = Move(Op.CONTAINS, side, "not" * chance(0.1))
    values = {"n": role(side, False) if side else pick(("name", "name", "title", "label")), "x": TEXT}
    verb = Verb(pick(("contain", "contain", "include", "mention")), "")
    holds = verb.finite(False, False, bool(move.mode))

    def after(_: bool) -> Text:
        form = "(whose {n} {v} (the word|the text||) {x}" + (
            "|without {x} in the {n})"
            if move.mode
            else "|with {x} in (the|its|their) {n}|with a {n} containing {x})"
        )
        return say(move, form, v=holds, **values)

    return Condition(
        [move],
        lambda many: say(
            move,
            "{has} ({x} in (the|its|their) {n}|a {n} containing {x})",
            has=Verb("have", "").finite(many, False, bool(move.mode)),
            **values,
        ),
        after,
    )


def linked(kind: Class) -> Condition:
    """Related to one more name, by one edge or, where the first is understood, by two."""
    side = link_of(kind)
    negate = chance(0.15)
    move = Move(Op.LINK, side, "not" * negate)
    spoken, target = side, side.target
    if chance(0.15) and target.sort == Sort.ENTITY:
        second = link_of(target)
        if second is not side.back:
            move.gold, target = (side, second), second.target
            if chance(0.6):
                inner = related(second.back, name(target, move, 0), move)
                middle = role(side, False) if side.nouns and chance(0.4) else noun(side.target, False)
                text = say(move, "(a|a|the|) {n} {c}", n=middle, c=inner.following(side.target, False))
                return related(side.back, Phrase(text, [move], side.target, open=True), move, negate)
            spoken = second if second.preps or chance(0.4) else side
    return related(spoken.back, name(target, move, 0.07), move, negate)


def excepting(kind: Class) -> Condition:
    move = Move(Op.LINK, None, "not")
    known = name(kind, move, 0)
    text = say(move, "(other than|except|except for|besides|apart from|excluding|but not) {x}", x=known.text)
    return Condition(
        [move], lambda many: say(move, "{is} not {x}", x=NAME, **{"is": be(many)}), lambda _: text
    )


def any_filter(kind: Class) -> Condition:
    make = weighted(
        [
            (4.5, lambda: linked(kind)),
            (3, lambda: compared(scale_of(kind))),
            (0.9, lambda: rivalled(scale_of(kind))),
            (0.8, lambda: tallied(link_of(kind, True))),
            (1.2, lambda: having(link_of(kind))),
            (0.9, flagged),
            (0.3, lambda: containing(kind)),
            (0.3, lambda: excepting(kind)),
        ]
    )
    return make()
