"""Whole questions as people type them, each with the moves that answer it."""

from __future__ import annotations

from answerpath.planner.graphs.search.moves import Op
from answerpath.planner.words import NAME, SLOTS
from training.graphs.grammar.chains import chain, edge_property, implied_hop, in_common
from training.graphs.grammar.english import (
    NoWording,
    Text,
    chance,
    pick,
    rng,
    say,
    weighted,
)
from training.graphs.grammar.frames import Question
from training.graphs.grammar.operators import (
    aggregate,
    both,
    commonest,
    counting,
    members_of,
    table,
    which_of_two,
    yes_no,
)
from training.graphs.grammar.phrases import Move
from training.graphs.grammar.sets import Writer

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


def question(writer: Writer) -> Question:
    """Draw until the lexicon has words for the draw.

    The kind of question is kept, so that rare kinds get their share.
    """
    while True:
        writer.plain, make = weighted(
            [
                (44, (True, chain)),
                (6, (True, in_common)),
                (20, (False, members_of)),
                (6, (False, chain)),
                (6, (chance(0.5), counting)),
                (3.5, (chance(0.5), aggregate)),
                (6, (chance(0.8), yes_no)),
                (2.5, (True, which_of_two)),
                (2, (True, both)),
                (1, (True, commonest)),
                (3, (chance(0.6), table)),
                (6, (True, implied_hop)),
                (1, (True, edge_property)),
            ]
        )
        for _ in range(12):
            try:
                text, moves = make(writer)
            except NoWording:
                continue
            owners = [owner for word, owner in text if word in SLOTS]
            wanted = [move for move in moves if move.op in (Op.ENTITY, Op.ALSO, Op.LINK, Op.RIVAL)]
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
    if chance(0.02):  # `which planets do have`
        at = next((at for at, (word, _) in enumerate(text) if word in ("have", "has") and at > 1), 0)
        text = [*text[:at], ("do", text[at][1]), ("have", text[at][1]), *text[at + 1 :]] if at else text
    if chance(0.03):
        text.insert(
            rng.randrange(len(text) + 1), (pick(("the", "of", "in", "is", "all", "do", "a", "to")), None)
        )
    return text
