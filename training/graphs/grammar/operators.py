"""Questions that filter, count, rank, compare or tabulate."""

from __future__ import annotations

from answerpath.planner.graphs.search.moves import Op, Sort
from answerpath.planner.words import NAME
from training.graphs.grammar import filters
from training.graphs.grammar.english import (
    NoWording,
    Text,
    base_form,
    be,
    chance,
    pick,
    rng,
    say,
    weighted,
)
from training.graphs.grammar.frames import Question, ask_named, ask_value, ask_which
from training.graphs.grammar.phrases import Move, name, noun, role
from training.graphs.grammar.rankings import ranking
from training.graphs.grammar.sets import Description, Writer
from training.graphs.worlds import Side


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
    elif chance(0.07):
        writer.by_another_role(description)
    if not writer.plain and (not description.head or chance(0.3)):
        writer.refine(description)
    return description


def members_of(writer: Writer) -> Question:
    description = _description(writer)
    if len(description.moves) == 1 and not description.conditions and not description.ranking and chance(0.4):
        return say(
            None, "(which|what) {x} (are there|exist|do we have|do you know)", x=description.words(True)
        ), description.moves
    return ask_which(description) if chance(0.55) else ask_named(description.phrase())


def counting(writer: Writer) -> Question:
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
        text = ask_which(description, "how many (||||||different|distinct|of the)")[0]
    elif chance(0.5):
        text = say(
            None,
            "how many {x} (are there|are there|exist|do we have|have we got|are listed|)",
            x=description.words(True),
        )
    else:
        form = "((what is|give me|tell me|) (the|the|) (total|||) (number|number|count) of|count (the|all|))"
        text = say(None, form) + description.words(True)
    return text, [*description.moves, end]


def aggregate(writer: Writer) -> Question:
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
    known = description.known
    if (
        known
        and len(description.moves) == len(known.moves) + 1
        and not set(side.nouns) & {n for s in known.kind.sides for n in s.nouns}
        and chance(0.25)
    ):
        members = known  # `the total tonnage at Rotterdam`
    if move.mode in ("sum", "average") and chance(0.3):
        text, _ = ask_value(members, side, move)
        tail = (
            "(in total|altogether|combined|together|in all|between them|all told)"
            if move.mode == "sum"
            else "on average"
        )
        return text + say(move, tail), [*description.moves, move]
    if move.mode == "sum" and side.nouns and chance(0.1):
        form = "(add up|sum|sum up|total up) the {n} (of|from|for|over) {x}"
        return say(move, form, n=role(side, chance(0.5)), x=members.text), [*description.moves, move]
    measure = (
        role(side, False) if side.nouns and chance(0.8) else "number of " + pick(side.words("counts") or [""])
    )
    if measure == "number of ":
        raise NoWording
    text = say(
        move,
        f"(the|the|the|) {word} {{n}} (of|of|of|for|among|across|in|at) {{x}}",
        n=measure,
        x=members.text,
    )
    return say(None, "(what is|what is|what 's|give me|calculate|work out|)") + text, [
        *description.moves,
        move,
    ]


def yes_no(writer: Writer) -> Question:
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


def which_of_two(writer: Writer) -> Question:
    kind = writer.any_class()
    first, second = name(kind, several=0), Move(Op.ALSO)
    rank = ranking(kind, of_two=chance(0.85))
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


def both(writer: Writer) -> Question:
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
        return ask_which(description, "how many")[0], [*description.moves, Move(Op.COUNT)]
    return ask_which(description)


def table(writer: Writer) -> Question:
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


def commonest(writer: Writer) -> Question:
    """`What is the most common genre?`"""
    side = filters.link_of(writer.any_class())
    if not side.back.many or not (side.nouns or side.target.nouns):
        raise NoWording
    start, low = Move(Op.FOLLOW, side, after=side.target), chance(0.25)
    top = Move(Op.TOP_COUNT, side.back, "lowest" if low else "highest")
    degree = say(
        top,
        "(least common|rarest|least frequent|least used)"
        if low
        else "(most common|most common|commonest|most frequent|most popular|most used)",
    )
    head = say(start, "{n}", n=role(side, False) or noun(side.target, False))
    among = say(top, "(|||among {k}|for {k}|of {k})", k=noun(side.source, True))
    form = "(what is the {d} {n} {a}|which {n} is (the|) {d} {a}|the {d} {n} {a})"
    return say(None, form, d=degree, n=head, a=among), [start, top]
