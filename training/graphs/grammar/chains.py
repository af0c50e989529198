"""Questions that follow relations from a name."""

from __future__ import annotations

from answerpath.planner.graphs.search.moves import Op, Sort
from answerpath.planner.words import NAME
from training.graphs.grammar import filters
from training.graphs.grammar.english import (
    NoWording,
    be,
    chance,
    pick,
    say,
    weighted,
)
from training.graphs.grammar.frames import Question, ask_idiom, ask_named, ask_value, ask_which
from training.graphs.grammar.phrases import Move, Phrase, by_role, name, noun, related, role, verbs_from
from training.graphs.grammar.sets import Description, Writer
from training.graphs.worlds import Class, Side, World

_ANY = Class([], [], "thing")

_EDGE_PROPERTIES = World([_ANY])

for _sort, _labels, _nouns, _asks in (
    (
        "year",
        "since|start date|from|start year|started|start",
        "start date|start year",
        "since when|from when|when|from what year",
    ),
    (
        "year",
        "until|end date|to|end year|ended|end",
        "end date|end year",
        "until when|till what year|up to when",
    ),
    ("text", "role|position|capacity|as|title", "role|position", "in what role|as what|in which capacity"),
    ("number", "share|percent|stake|weight", "share|percentage|weight", "with what share|by what percentage"),
    ("number", "quantity|amount|qty|count", "quantity|amount", "in what quantity|how much|how many times"),
    ("number", "rating|score|stars", "rating|score", "with what rating|with how many stars"),
):
    _EDGE_PROPERTIES.relate(_ANY, _sort, "n:1", {"labels": _labels, "nouns": _nouns, "asks": _asks})

QUALIFIERS = _ANY.sides

_LIGHT_VERBS = (
    "(what|which) {n} {do} {x} (have|have|use|belong to|fall under|come in|go with)",
    "{x} ({has}|{is} (in|of|from)|(fall|come) under) (what|which) {n}",
    "(what|which) {n} {is} {x} (in|in|||of|from|at|associated with)",
    "(what|which) {n} {is} {x} (in|)",
    "what (kind|type|sort|form|kinds|types) of {n} ({do} {x} have|{is} {x}|{x} have|{is} (in|used in) {x})",
    "(in|at|of|under) (what|which) {n} ({is} {x}|(can|would|do) (i|we|you) (find|see) {x})",
)


def _hops() -> int:
    return weighted([(4.2, 0), (3.4, 1), (2.2, 2), (0.35, 3)])


def chain(writer: Writer) -> Question:
    known = writer.chain(_hops())
    side = writer.next_side(known, entities=False)
    move = Move(Op.FOLLOW, side, after=side.target)
    if not known.open and chance(0.02) and known.is_name:  # `Io, what does it orbit?`
        text, moves = ask_idiom(
            Phrase(say(move, "(it|it|they|he|she)"), known.moves, known.kind), move, side.asks or ["{}"]
        )
        if len(text) > 1:
            return known.text + say(None, "(,|)") + text, moves
    way = weighted(
        [
            (bool(side.asks) * 2, "idiom"),
            (min(len(side.real_asks), 40) / 40 * (14 if known.is_name else 1.5), "real"),
            (side.is_scale * 3, "value"),
            (bool(side.nouns) * 3, "role"),
            ((not side.is_scale) * 4, "which"),
            ((side.target.sort == Sort.ENTITY) * 1.5, "named"),
            (
                bool(side.nouns or filters.is_only_way(side))
                * (2.2 if side.target.nature in ("kind", "text", "place") else 0.7),
                "has",
            ),
        ]
    )
    if way in ("idiom", "real"):
        return ask_idiom(known, move, side.asks if way == "idiom" else side.real_asks)
    if way == "value":
        return ask_value(known, side, move)
    if way == "role":
        return ask_named(by_role(side, known, move, chance(0.6 if side.many or known.many else 0.05), []))
    if way == "has":
        form = pick(_LIGHT_VERBS)
        if side.target.nature == "kind" and known.kind.nouns and chance(0.15):
            form = "what (kind|type|sort|kinds|types) (of {k}|) {is} {x}"
        words = {
            "do": "do" if known.many else "does",
            "has": "have" if known.many else "has",
            "is": be(known.many),
        }
        many = chance(0.5)
        word = (
            role(side, many)
            if side.nouns and (chance(0.6) or not filters.is_only_way(side))
            else noun(side.target, many)
        )
        return say(move, form, n=word, k=pick(known.kind.nouns or [""]), x=known.text, **words), [
            *known.moves,
            move,
        ]
    description = writer.onward(known, side=side)
    return ask_which(description) if way == "which" else ask_named(description.phrase())


def in_common(writer: Writer) -> Question:
    known = writer.chain(chance(0.1))
    if chance(0.2):
        side = writer.next_side(known, entities=True)
        there, back = (
            Move(Op.FOLLOW, side, after=side.target),
            Move(Op.FOLLOW, side.back, "others", after=side.source),
        )
        word = role(side.back, True) or noun(side.source, True)
        peers = say(back, "(co|co|fellow)") + say(there, "{n}", n=word)
        text = say(back, "(the {p} of {x}|{x} 's {p})", p=peers, x=known.text)
        return ask_named(Phrase(text, [*known.moves, there, back], side.source, True))
    description = writer.onward(known, share=True)
    return ask_which(description) if chance(0.7) else ask_named(description.phrase())


def implied_hop(writer: Writer) -> Question:
    """A hop with no words of its own but perhaps a noun: `Which galaxy is Io in?`, where only Io's star has
    one.
    """
    known = writer.chain(chance(0.25))
    middle = writer.unsaid(known)
    first, second = middle.moves[-1], writer.beyond_reach(known.kind, middle.kind)
    move = Move(Op.FOLLOW, second, after=second.target)
    if chance(0.4) and not second.is_scale and isinstance(first.gold, Side):  # the verb is the first hop's
        condition = related(first.gold, known, first)
        head = role(second, False) if second.nouns and chance(0.4) else noun(second.target, False)
        return ask_which(Description(second.target, [*condition.moves, move], move, [condition], head=head))
    if second.nouns and chance(0.3):
        return ask_named(by_role(second, middle, move, False, []))
    if second.is_scale:
        return ask_value(middle, second, move)
    condition = related(second, middle, move)
    description = Description(second.target, [*condition.moves], move, [condition], second)
    if second.target.sort == Sort.ENTITY and chance(0.3):
        return ask_which(writer.onward(description.phrase(), entities=True))
    return ask_which(description) if chance(0.7) else ask_named(description.phrase())


def edge_property(writer: Writer) -> Question:
    """`Since when has Ann worked at Acme?`"""
    known = name(writer.any_class(), several=0)
    side, qualifier = filters.link_of(known.kind), pick(QUALIFIERS)
    link, move = Move(Op.LINK, side), Move(Op.FOLLOW, (side, qualifier), after=qualifier.target)
    verbs = verbs_from(side)
    if not verbs:
        raise NoWording
    auxiliary, rest = pick(verbs).split(False, chance(0.5))
    clause = say(
        link, "{aux} {x} {v} {y}", aux=auxiliary, x=known.text, v=rest, y=name(side.target, link, 0).text
    )
    if chance(0.3):
        clause = say(link, "{x} (at|in|with|for|on) {y}", x=known.text, y=NAME)
        return say(move, "(what is|what was|) the {n} of", n=role(qualifier, False)) + clause, [
            *known.moves,
            link,
            move,
        ]
    return say(move, "{q}", q=pick(qualifier.asks)) + clause, [*known.moves, link, move]
