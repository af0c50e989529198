"""Whole questions, each with the moves that answer it."""

from __future__ import annotations

from answerpath.graph.moves import Op, Sort
from answerpath.graph.words import NAME, SLOTS
from training.planner import filters
from training.planner.english import NoWording, Text, Verb, base_form, be, chance, pick, rng, say, weighted
from training.planner.phrases import Condition, Move, Phrase, by_role, name, noun, related, role, verbs_from
from training.planner.sets import Description, Writer
from training.planner.worlds import Class, Side, World

Question = tuple[Text, list[Move]]

_ANY = Class([], [], "thing")
_EDGE_PROPERTIES = World([_ANY])
for _value, _labels, _nouns, _asks in (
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
    _EDGE_PROPERTIES.relate(_ANY, _value, "n:1", {"labels": _labels, "nouns": _nouns, "asks": _asks})
QUALIFIERS = _ANY.sides

_OPENERS = (
    "(please|please|so|ok|hey|hi ,|question|i wonder|i want to know|i would like to know|i need to "
    "know|do you know"
    "|(can|could) you (please|) tell me|tell me|remind me|any idea|according to (the data|our "
    "records|the graph) ,|and)"
)
_CLOSERS = (
    "(please|, please|exactly|again|now|today|currently|overall|in total|at the moment|in (the|our) "
    "(data|database|graph|system|records)|in the world|on record|these days|right now|so far)"
)
_ODD_NAMES = [
    "zorblax",
    "quenby marrick",
    "tolland",
    "vexa works",
    "silver kestrel",
    "nova",
    "orin delta",
    "the pemberton",
    "ashby",
    "xy 42",
    "atlantis",
]
_OTHER_STATISTICS = (
    "(median|standard deviation of|variance of|percentage of|growth in|ratio of|range of|difference in)"
)
_OTHER_OPERATIONS = (
    "(per capita|per head|as a percentage|divided by two|last week|last year|next month|yesterday|"
    "during the war|as a child"
    "|before that|in theory|if it rains|near the coast|on weekends|under the old rules|and why|twice)"
)
_LISTING = (
    "(list|name|show|show me|give me|tell me|find|get|return|list all|i need|i want|i am looking "
    "for|can you (list|name|show me|give me|tell me)"
    "|(what is|what are|give me|list) the (name|names) of|identify|display|what about)"
)


def question(writer: Writer) -> Question:
    """Draw until the lexicon has words for the draw.

    The kind of question is kept, so that rare kinds get their share.
    """
    while True:
        writer.plain, make = weighted(
            [
                (44, (True, _chain)),
                (5, (True, _sharing)),
                (20, (False, _set)),
                (6, (False, _chain)),
                (6, (chance(0.5), _count)),
                (3.5, (chance(0.5), _aggregate)),
                (6, (chance(0.8), _yes_no)),
                (2.5, (True, _which_of_two)),
                (2, (True, _both)),
                (3, (chance(0.6), _table)),
                (1.2, (True, _implied_hop)),
                (1, (True, _edge_property)),
            ]
        )
        for _ in range(12):
            try:
                text, moves = make(writer)
            except NoWording:
                continue
            owners = [owner for word, owner in text if word in SLOTS]
            wanted = [
                move for move in moves if move.op in (Op.ENTITY, Op.ALSO, Op.LINK, Op.RIVAL, Op.COMPARE)
            ]
            if len(text) <= 30 and len(owners) == len(set(owners)) and set(wanted) <= set(owners):
                return _spoil(_roughen(text), moves, writer)


def _spoil(text: Text, moves: list[Move], writer: Writer) -> Question:
    """Now and then, put in what no plan can express: a name that the graph lacks, or an operation that we
    lack.
    """
    places = [at for at, (word, _) in enumerate(text) if word == NAME]
    if places and chance(0.04):
        at = pick(places)
        words, end = say(None, "{x}", x=pick(writer.any_class().names if chance(0.7) else _ODD_NAMES)), at + 1
        move = text[at][1]
    elif (move := moves[-1]).op in (Op.TOP, Op.TOP_COUNT, Op.AGGREGATE) and chance(0.05):
        at = end = next(
            at
            for at, (word, owner) in enumerate(text)
            if (owner is move and (word.endswith("st") or move.op == Op.AGGREGATE)) or at == len(text) - 1
        )
        words = say(
            None, _OTHER_STATISTICS if move.op == Op.AGGREGATE else "(second|second|third|next|fourth|fifth)"
        )
    elif chance(0.004):
        return text + say(None, _OTHER_OPERATIONS), [
            *moves,
            Move(Op.UNKNOWN),
        ] if move.op == Op.FOLLOW else [*moves[:-1], Move(Op.UNKNOWN)]
    else:
        return text, moves
    return text[:at] + words + text[end:], [*moves[: moves.index(move)], Move(Op.UNKNOWN)]


def _roughen(text: Text) -> Text:
    """As people type: with idle words around it, and small words missing."""
    if chance(0.06):
        text = say(None, _OPENERS) + text
    if chance(0.05):
        text = text + say(None, _CLOSERS)
    if chance(0.1):
        dropped = ("the", "a", "is", "are", "that", "does", "do", "did", "was", "'s")
        text = [(word, owner) for word, owner in text if word not in dropped or chance(0.5)]
    if chance(0.03):
        text.insert(
            rng.randrange(len(text) + 1), (pick(("the", "of", "in", "is", "all", "do", "a", "to")), None)
        )
    return text


def _hops() -> int:
    return weighted([(4.2, 0), (3.4, 1), (2.2, 2), (0.35, 3)])


def _wh(kind: Class) -> str:
    return (
        "(who|who|who|what)"
        if kind.nature == "person"
        else "(what|what|what|which|who)"
        if kind.nature == "group"
        else "(what|what|what|which)"
    )


def _named(phrase: Phrase) -> Question:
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


def _which(description: Description, wh: str = "") -> Question:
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
        if not preposition and chance(0.2):  # `Io orbits which planet?`
            subject = rest[1:] if rest[0][0] in ("do", "does", "did") else _uninverted(rest, main)
            return subject + asked, description.moves
        return say(main.moves[-1], "{p}", p=preposition) + asked + rest, description.moves
    return asked + main.predicate(many), description.moves


def _uninverted(fronted: Text, condition: Condition) -> Text:
    """Put the auxiliary back after the subject."""
    end = max((at for at, (_, owner) in enumerate(fronted) if owner is not condition.moves[-1]), default=0)
    return [*fronted[1 : end + 1], fronted[0], *fronted[end + 1 :]]


def _idiom(known: Phrase, move: Move, asks: list[str]) -> Question:
    before, _, after = pick(asks).partition("{}")
    after = after.replace("'s", "{s}", 1) if after.startswith("'s") else after
    if "{}" in after or (after.startswith("{s}") and known.open):
        raise NoWording
    possessive = say(move, "'s") if after.startswith("{s}") else []
    text = say(move, "{a} {x} {s} {b}", a=before, x=known.text, s=possessive, b=after.removeprefix("{s}"))
    return text, [*known.moves, move]


def _value(known: Phrase, side: Side, move: Move) -> Question:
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


def _chain(writer: Writer) -> Question:
    known = writer.chain(_hops())
    side = writer.next_side(known, entities=False)
    move = Move(Op.FOLLOW, side, after=side.target)
    if not known.open and chance(0.02) and known.is_name:  # `Io, what does it orbit?`
        text, moves = _idiom(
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
            (bool(side.nouns) * 0.5, "has"),
        ]
    )
    if way in ("idiom", "real"):
        return _idiom(known, move, side.asks if way == "idiom" else side.real_asks)
    if way == "value":
        return _value(known, side, move)
    if way == "role":
        return _named(by_role(side, known, move, chance(0.6 if side.many or known.many else 0.05), []))
    if way == "has":
        form = (
            "((what|which) {n} {do} {x} have|{x} {has} (what|which) {n}|(what|which) {n} {is} {x} (in|||of))"
        )
        words = {
            "do": "do" if known.many else "does",
            "has": "have" if known.many else "has",
            "is": be(known.many),
        }
        return say(move, form, n=role(side, chance(0.5)), x=known.text, **words), [*known.moves, move]
    description = writer.onward(known, side=side)
    return _which(description) if way == "which" else _named(description.phrase())


def _sharing(writer: Writer) -> Question:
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
        return _named(Phrase(text, [*known.moves, there, back], side.source, True))
    description = writer.onward(known, share=True)
    return _which(description) if chance(0.7) else _named(description.phrase())


def _description(writer: Writer) -> Description:
    if chance(0.4) and not writer.plain:
        return writer.unanchored(writer.any_class(), refined=True)
    if chance(0.12):
        return writer.unanchored(writer.any_class(), refined=False)
    description = writer.onward(
        writer.chain(weighted([(8, 0), (2, 1), (0.3, 2)])), entities=True, share=chance(0.04)
    )
    if chance(0.07):
        writer.categorised(description)
    if not writer.plain and (not description.head or chance(0.3)):
        writer.refine(description)
    return description


def _set(writer: Writer) -> Question:
    description = _description(writer)
    if len(description.moves) == 1 and not description.conditions and not description.ranking and chance(0.4):
        return say(
            None, "(which|what) {x} (are there|exist|do we have|do you know)", x=description.words(True)
        ), description.moves
    return _which(description) if chance(0.55) else _named(description.phrase())


def _count(writer: Writer) -> Question:
    description, end = _description(writer), Move(Op.COUNT)
    side, known, owner = description.side, description.known, description.owner
    if description.ranking:
        raise NoWording
    if side and known and len(description.conditions) == 1 and not description.head and chance(0.3):
        word = (
            role(side, True)
            if (side.nouns and chance(0.7)) or not filters.is_only_way(side)
            else noun(side.target, True)
        )
        if not word:
            raise NoWording
        form = "{n} ({do} {x} have|{do} {x} have|has {x} got|are (there|) (in|at|on|for) {x})"
        text = say(None, "how many") + say(
            owner, form, n=word, x=known.text, do="do" if known.many else "does"
        )
    elif description.conditions and chance(0.6):
        text = _which(description, "how many (||||||different|distinct|of the)")[0]
    elif chance(0.5):
        text = say(None, "how many {x} (are there|are there|exist|do we have|)", x=description.words(True))
    else:
        form = "((what is|give me|tell me|) (the|the|) (total|||) (number|number|count) of|count (the|all|))"
        text = say(None, form) + description.words(True)
    return text, [*description.moves, end]


def _aggregate(writer: Writer) -> Question:
    description = _description(writer)
    side = filters.scale_of(description.kind)
    move = Move(Op.AGGREGATE, side, pick(("sum", "sum", "average", "average", "maximum", "minimum")))
    timed = side.target.sort == Sort.TIME
    if (timed and move.mode in ("sum", "average")) or (
        description.ranking and not description.ranking.number
    ):
        raise NoWording
    word = {
        "sum": "(total|total|combined|sum of the|summed|overall)",
        "average": "(average|average|mean|avg|typical)",
        "maximum": "(latest|most recent)" if timed else "(maximum|highest|largest|max|greatest)",
        "minimum": "earliest" if timed else "(minimum|lowest|smallest|min)",
    }[move.mode]
    members = description.phrase(True)
    if move.mode in ("sum", "average") and chance(0.3):
        text, _ = _value(members, side, move)
        tail = "(in total|altogether|combined|together|in all)" if move.mode == "sum" else "on average"
        return text + say(move, tail), [*description.moves, move]
    measure = (
        role(side, False) if side.nouns and chance(0.8) else "number of " + pick(side.words("counts") or [""])
    )
    if measure == "number of ":
        raise NoWording
    text = say(
        move, f"(the|the|the|) {word} {{n}} (of|of|of|for|among|across|in) {{x}}", n=measure, x=members.text
    )
    return say(None, "(what is|what is|what 's|give me|calculate|)") + text, [*description.moves, move]


def _yes_no(writer: Writer) -> Question:
    end = Move(Op.EXISTS)
    if chance(0.12):
        description = _description(writer)
        if description.ranking or not description.conditions:
            raise NoWording
        many = chance(0.5)
        return say(None, "(are there|do we have) (any|)" if many else "is there (a|any)") + description.words(
            many
        ), [*description.moves, end]
    subject = writer.chain(chance(0.2))
    kind = subject.kind
    if chance(0.15) and not subject.is_name:  # `Is Vega the star that Io orbits?`
        link = Move(Op.LINK)
        return say(
            None, "(is|is|was) {y} (one of|among||||) {x}", y=name(kind, link, 0).text, x=subject.text
        ), [*subject.moves, link, end]
    if chance(0.04) and writer.typed:
        move = Move(Op.KIND, kind)
        return say(None, "is {x} {k}", x=subject.text, k=say(move, "a {n}", n=noun(kind, False))), [
            *subject.moves,
            move,
            end,
        ]
    condition = filters.linked(kind) if chance(0.55) else filters.any_filter(kind)
    if condition.moves[0].mode == "not":
        raise NoWording
    rest = condition.predicate(True)
    first = rest[0][0]
    if chance(0.06):
        text = say(None, "is it (true|correct) that") + subject.text + condition.predicate(subject.many)
    elif first in ("are", "were"):
        text = say(None, be(subject.many, first == "were")) + subject.text + rest[1:]
    else:
        base = say(rest[0][1], "{v}", v=base_form(first))
        text = (
            say(None, "(did|did|has)" if base[0][0] != first else "do" if subject.many else "does")
            + subject.text
            + (base if chance(0.9) else rest[:1])
            + rest[1:]
        )
    return text, [*subject.moves, *condition.moves, end]


def _which_of_two(writer: Writer) -> Question:
    kind = writer.any_class()
    first, second = name(kind, several=0), Move(Op.ALSO)
    rank = filters.ranking(kind, of_two=chance(0.85))
    if rank.number:
        raise NoWording
    form = pick(
        (
            "{wh} {p} (,|,|) {a} {or}",
            "{wh} {p} (,|,|) {a} {or}",
            "(of|between|out of) {a} {and} (,|) {wh} {p}",
            "which of {a} ({and}|{or}) {p}",
            "{a} {or} (,|) {wh} {p}",
        )
    )
    wh = say(first.moves[0], "(which|which|which one|who|which {n}|what)", n=noun(kind, False))
    joints = {joint: say(second, joint + " (the|||||) {x}", x=NAME) for joint in ("or", "and")}
    return say(None, form, wh=wh, p=rank.condition.predicate(False), a=first.text, **joints), [
        *first.moves,
        second,
        rank.move,
    ]


def _both(writer: Writer) -> Question:
    """`Which planets did both Juno and Cassini pass?`"""
    known = name(writer.any_class(), several=0)
    side = writer.next_side(known, entities=True)
    link = Move(Op.LINK, side.back)
    common = bool(side.nouns) and chance(0.25)
    known.text = (
        say(link, "" if common else "(both|both|both|)")
        + known.text
        + say(link, "(and|and|and|as well as) {x}", x=NAME)
    )
    known.many = known.open = True
    if common:
        move = Move(Op.FOLLOW, side, after=side.target)
        text = say(
            move, "(which|what) {n} do {x} (share|have in common|both have)", n=role(side, True), x=known.text
        )
        return text, [*known.moves, move, link]
    description = writer.onward(known, side=side)
    description.moves.append(link)
    if not side.many:
        raise NoWording
    return _count_or_list(description)


def _count_or_list(description: Description) -> Question:
    if chance(0.1):
        return _which(description, "how many")[0], [*description.moves, Move(Op.COUNT)]
    return _which(description)


def _table(writer: Writer) -> Question:
    """`The capital of each state`, `the name, email and phone of X`."""
    each = chance(0.5)
    description = _description(writer) if each or chance(0.6) else None
    members = description.phrase(True) if description else name(writer.any_class(), several=0)
    sides = [side for side in members.kind.sides if side.nouns]
    count = 1 if each and chance(0.8) else pick((2, 2, 3))
    if len(sides) < count or (each and description and description.ranking):
        raise NoWording
    moves = [Move(Op.COLUMN, side) for side in rng.sample(sides, count)]
    if count > 1 and chance(0.3):
        moves[0].gold = None
    listed: Text = []
    for place, move in enumerate(moves):
        word = role(move.gold, not each and chance(0.4)) if isinstance(move.gold, Side) else "name"
        listed += say(
            move, ("" if not place else "(and|and|and the)" if place == count - 1 else ",") + " {n}", n=word
        )
    first = moves[0]
    if each and description:
        every = say(first, "(each|each|each|every)") + description.words(False)
        if count == 1 and isinstance(first.gold, Side) and first.gold.many and chance(0.5):
            first.mode = "count"
            form = (
                "(how many {n} does {e} have|how many {n} (are there|) (in|for) {e}|(the|) number of "
                "{n} (for|in|of) {e}|for {e} , how many {n})"
            )
            return say(first, form, n=role(first.gold, True), e=every), [*members.moves, first]
        form = (
            "((what is|what are|list|show|give me|) the {c} (of|of|for|in) {e}|for {e} (,|) (what is|"
            "give|list|show) (its|the|their) {c})"
        )
        return say(None, form, c=listed, e=every), [*members.moves, *moves]
    form = "((what is|what are|list|show|give me|) (the|the|) {c} (of|of|for) {x}" + (
        ")" if not description else "|(list|show) {x} with their {c})"
    )
    text = say(None, form, c=listed, x=members.text)
    if text[-1][1] is moves[-1] and moves[0].gold is not None:  # the members are a column too
        moves.insert(0, Move(Op.COLUMN))
    return text, [*members.moves, *moves]


def _implied_hop(writer: Writer) -> Question:
    """`Which galaxy is Io in?`, where only Io's star has a galaxy."""
    known = writer.chain(0)
    first = filters.link_of(known.kind)
    second = pick(first.target.sides)
    if first.many or second.many or second is first.back or first.target.sort != Sort.ENTITY:
        raise NoWording
    if any(side.target is second.target or set(side.nouns) & set(second.nouns) for side in known.kind.sides):
        raise NoWording
    move = Move(Op.FOLLOW, (first, second), after=second.target)
    if (second.nouns and chance(0.4)) or second.is_scale:
        return (
            _named(by_role(second, known, move, False, []))
            if second.nouns
            else _idiom(known, move, second.asks or ["{} {}"])
        )
    condition = related(second, known, move)
    return _which(Description(second.target, [*condition.moves], move, [condition], second))


def _edge_property(writer: Writer) -> Question:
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
