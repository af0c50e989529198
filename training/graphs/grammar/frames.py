"""The ways to turn a description into a question."""

from __future__ import annotations

from answerpath.planner.graphs.search.moves import Sort
from answerpath.planner.words import NAME
from training.graphs.grammar import filters
from training.graphs.grammar.english import (
    NoWording,
    Text,
    Verb,
    base_form,
    be,
    chance,
    inflect,
    is_verb,
    pick,
    say,
    weighted,
)
from training.graphs.grammar.phrases import Condition, Move, Phrase, noun, role
from training.graphs.grammar.sets import Description
from training.graphs.worlds import Class, Side

Question = tuple[Text, list[Move]]

_LISTING = (
    "(list|name|show|show me|give me|tell me|find|get|return|list all|i need|i want|i am looking "
    "for|can you (list|name|show me|give me|tell me)"
    "|(what is|what are|give me|list) the (name|names) of|identify|display|what about|pull up|look "
    "up|bring up|fetch|describe|provide|enumerate|let me see|suggest)"
)


def _wh(kind: Class) -> str:
    return (
        "(who|who|who|what)"
        if kind.nature == "person"
        else "(what|what|what|which|who)"
        if kind.nature == "group"
        else "(what|what|what|which)"
    )


def ask_named(phrase: Phrase) -> Question:
    """`What is X?`, `List X`, or X alone."""
    wh = (
        "(what|what|when)"
        if phrase.kind.sort == Sort.TIME
        else "(what|what|where)"
        if phrase.kind.nature == "place"
        else _wh(phrase.kind)
    )
    form = weighted(
        [
            (6, wh + " {is} {x}"),
            (0.4, wh + " 's {x}"),
            (2, _LISTING + " {x}"),
            (1.3, "{x}"),
            (0.4, "{x} {is} (what|who|called what)"),
            ((phrase.kind.sort == Sort.ENTITY) * 0.5, "(what|which) {n} {is} {x}"),
            (0.25, "what {is} {x} (called|named)"),
            (0.25, "what is the name of {x}"),
        ]
    )
    last = next((move for move in reversed(phrase.moves) if move.after), None)
    head = say(last, "{n}", n=noun(phrase.kind, phrase.many)) if "{n}" in form else []
    return say(None, form, x=phrase.text, n=head, **{"is": be(phrase.many, chance(0.2))}), phrase.moves


def ask_which(description: Description, wh: str = "") -> Question:
    """`Which planets orbit Vega?`: one condition is the main clause, and the rest stay with the noun."""
    rank = description.ranking
    options = [*description.conditions, *([rank.condition] * 3 if rank else [])]
    if not options:
        raise NoWording
    main, owner = pick(options), description.owner
    many = bool(wh) or description.number()
    alone = len(options) == 1 and not wh and not description.head
    kind = description.kind
    if alone and (kind.sort != Sort.ENTITY or chance(0.65 if kind.nature == "person" else 0.3)):
        asked, many = say(owner, _wh(kind) + " else" * description.other), False
    else:
        lead = wh or (
            "(what|which) (kind|kinds|type|sort) of"
            if kind.nature == "kind" and chance(0.15)
            else "(which|which|which|what|what|what|which of the)"
        )
        asked = say(None if wh else owner, lead) + description.words(many, main)
    if main.fronted and chance(0.45):
        preposition, rest = main.fronted(chance(0.35))
        if (
            alone
            and not description.other
            and kind.nature == "place"
            and preposition in ("in", "at", "on", "to")
            and chance(0.7)
        ):
            return say(owner, "where") + rest, description.moves
        if not preposition and chance(0.3):  # `Io orbits which planet?`
            subject = rest[1:] if rest[0][0] in ("do", "does", "did") else _uninverted(rest, main)
            return _past(subject, rest[0][0]) + asked, description.moves
        return say(main.moves[-1], "{p}", p=preposition) + asked + rest, description.moves
    return asked + main.predicate(many), description.moves


def _past(words: Text, auxiliary: str) -> Text:
    """Give the verb back the tense that `did` or `does` had taken from it."""
    last = max((at for at, (word, _) in enumerate(words) if word == NAME), default=-1)
    if auxiliary in ("did", "does") and 0 <= last < len(words) - 1:
        word, owner = words[last + 1]
        if word == base_form(word) and is_verb(word):
            words[last + 1] = inflect(word, "VBD" if auxiliary == "did" else "VBZ"), owner
    return words


def _uninverted(fronted: Text, condition: Condition) -> Text:
    """Put the auxiliary back after the subject."""
    end = max((at for at, (_, owner) in enumerate(fronted) if owner is not condition.moves[-1]), default=0)
    return [*fronted[1 : end + 1], fronted[0], *fronted[end + 1 :]]


def ask_idiom(known: Phrase, move: Move, asks: list[str]) -> Question:
    before, _, after = pick(asks).partition("{}")
    after = after.replace("'s", "{s}", 1) if after.startswith("'s") else after
    if "{}" in after or (after.startswith("{s}") and known.open):
        raise NoWording
    possessive = say(move, "'s") if after.startswith("{s}") else []
    text = say(move, "{a} {x} {s} {b}", a=before, x=known.text, s=possessive, b=after.removeprefix("{s}"))
    return text, [*known.moves, move]


def ask_value(known: Phrase, side: Side, move: Move) -> Question:
    """`How long is X?`, `When was X founded?`"""
    verb = pick(side.verbs) if side.verbs else Verb("be", "")
    timed, has_verb = side.target.sort == Sort.TIME, bool(side.verbs)
    auxiliary, rest = verb.bare().split(known.many, timed or chance(0.1))
    counts, unit = pick(side.words("counts") or [""]), pick(side.words("unit") or [""])
    degree = filters.adjective(side, chance(0.1), 0)
    form = weighted(
        [
            (
                timed * has_verb * 3,
                "(when|when|when|in (what|which) (year|years)|what year|on (what|which) date) {aux} {x} {v}",
            ),
            (timed * has_verb * 0.7, "{x} {stated} (when|in (what|which) (year|years))"),
            (bool(degree) * (not timed) * 3, "how {d} {is} {x}"),
            (bool(counts) * 3, "how many {c} ({do} {x} have|are (there|) (in|at|on) {x}|(in|for) {x})"),
            (bool(counts), "(what is|) (the|) number of {c} (in|of|for) {x}"),
            (bool(unit and side.nouns), "(what is|) the {n} of {x} in {u}"),
            (bool(unit) * has_verb, "how many {u} {aux} {x} {v}"),
            ((side.target.sort == Sort.NUMBER) * has_verb, "how much {aux} {x} {v}"),
            (bool(side.nouns) * 1.5, "(what|which) {n} ({do} {x} have|{is} {x})"),
        ]
    )
    text = say(
        move,
        form,
        x=known.text,
        aux=auxiliary,
        v=rest,
        stated=verb.bare().finite(known.many, True),
        d=degree,
        c=counts,
        u=unit,
        n=role(side, False),
        do="do" if known.many else "does",
        **{"is": be(known.many)},
    )
    return text, [*known.moves, move]
