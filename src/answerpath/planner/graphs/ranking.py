"""The search's drafts as candidates: the network weighs each chain of moves, and a small model ranks them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from answerpath.planner.graphs.chains import LACKING, UNKNOWN, ChainInput, ChainMove
from answerpath.planner.graphs.linking.readings import Reading
from answerpath.planner.graphs.search.drafts import Draft, Move
from answerpath.planner.graphs.search.lessons import Lessons, Question
from answerpath.planner.graphs.search.lexicon import NO_PHRASE, Matcher
from answerpath.planner.graphs.search.moves import NOTHING, Op
from answerpath.planner.graphs.search.proposer import log_softmax
from answerpath.planner.logistic import Features, Weights
from answerpath.planner.network.decoding import Network
from answerpath.planner.words import OPERATOR_WORDS, stem

UNFITTED: Weights = {
    "search": 0.5,
    "network": 0.5,
}
FIXED: Weights = {"penalty": 1.0, "word order": 0.7, "not yet a place": -3.0, "longer label": -2.0}
"""Not fitted: few of the questions for that turn on these, and none has an empty answer."""
_MARGIN = 9.0  # nats: a chain this far behind the search's best is not weighed
_OTHER_READING = 4.0  # and this far behind, it is not worth a pass of the network over other words
_READINGS = 3
_NOTICEABLE = 0.4  # below this, a word's likeness to the schema means nothing
_SHOWN = 1.5  # nats that lessons add to a choice
_NEARER = 0.25  # in cosine
_SUREST = 8.0  # nats: the most that one choice counts against a chain


class Candidate(NamedTuple):
    """A chain of moves. `lacking` has, for each move with a choice, the network's log-odds that none fits."""

    draft: Draft
    features: Features
    weakest: float  # the network's log-probability of its least likely choice
    lacking: list[float]
    unknown: float  # the most that the network would give, at any move, to words that no move can express


def candidates(
    drafts: Sequence[Draft], network: Network, lessons: Lessons | None, most: int
) -> list[Candidate]:
    """Drafts that differ only in the words that each move uses up are one candidate."""
    alike: dict[object, list[Draft]] = {}
    for draft in sorted(drafts, key=lambda draft: -draft.score):
        chain = tuple((move.op, move.slot, move.option, move.mode, move.terms) for move in draft.moves)
        alike.setdefault((draft.reading, chain), []).append(draft)
    best = max((draft.score for draft in drafts), default=0.0)
    by_reading: dict[Reading, list[list[Draft]]] = {}
    for some in list(alike.values())[:most]:
        reading, behind = some[0].reading, best - some[0].score
        has_room = behind < _OTHER_READING and len(by_reading) < _READINGS
        if behind < _MARGIN and len(reading.words) > 1 and (reading in by_reading or has_room):
            by_reading.setdefault(reading, []).append(some)
    return [one for reading, some in by_reading.items() for one in _weighed(reading, some, network, lessons)]


def _weighed(
    reading: Reading, groups: Sequence[Sequence[Draft]], network: Network, lessons: Lessons | None
) -> Iterator[Candidate]:
    chains = [list(_chain(some[0].moves)) for some in groups]
    links = [link for chain in chains for link in chain]
    named = {link.slot: link.offered for link in links if link.op == Op.ENTITY}
    shown = ChainInput(reading.words, [one for link in links for one in link.offered], named)
    if not network.can_read(shown.given):
        return
    written = [list(shown.actions(chain)) for chain in chains]
    for some, decisions, rows in zip(groups, written, network.chances(shown.given, written), strict=True):
        draft = some[0]
        made = np.array([row[one.choice] for one, row in zip(decisions, rows, strict=True)]).clip(-_SUREST)
        lacking = [
            row[LACKING] - row[one.choice]
            for one, row in zip(decisions, rows, strict=True)
            if one.allowed[LACKING]
        ]
        gain, shifts = _taught(draft, lessons)
        draft = _as_taught(draft, shifts)
        weight = min(float(made.sum()) + gain, 0.0)
        features = {
            "search": float(np.logaddexp.reduce([one.score - one.penalty for one in some])),
            "network": weight,
            "network, long": weight * (draft.hops > 2),
            "penalty": draft.penalty,
            "reading": reading.score,
            "word order": sum(move.order for move in draft.moves),
            "not yet a place": float(_is_short_of_a_place(draft)),
            "longer label": sum(_has_plainer_rival(move, reading.stems) for move in draft.moves),
            **_coverage(draft),
        }
        odds = [
            float(one) - shift for one, shift in zip(lacking, shifts or [0.0] * len(lacking), strict=True)
        ]
        unknown = max(float(row[UNKNOWN]) for row in rows) - max(gain, 0.0)
        yield Candidate(draft, features, min(float(made.min()) + max(gain, 0.0), 0.0), odds, unknown)


def _chain(moves: Sequence[Move]) -> Iterator[ChainMove]:
    """An edge is shown as leading out of the set's own type, even if it is commoner on another."""
    at = NO_PHRASE
    for move in moves:
        offered = [move.option.description, *move.rivals] if move.option else []
        if at.words:
            offered = [replace(one, source=at) if one.source.words and one.edges else one for one in offered]
        choice = offered[0] if offered else NOTHING
        yield ChainMove(move.op, move.slot, choice, move.mode, offered)
        if move.op in (Op.ENTITY, Op.KIND, Op.FOLLOW):
            at = choice.target


def _taught(draft: Draft, lessons: Lessons | None) -> tuple[float, list[float]]:
    """What lessons added to a draft's log-probability, and to each choice's odds against "nothing fits".

    They were fitted to the search, and hold for the network alike.
    """
    gain, shifts = 0.0, []
    for decision, chosen in draft.trail if lessons else ():
        assert lessons
        gained = lessons.log_probabilities(decision) - log_softmax(decision.logits)
        gain += float(gained[chosen])
        if decision.about == Question.CHOICE and not decision.keys[0]:
            shifts.append(float(lessons.shifts(decision)[chosen]))
    return gain, shifts


def _as_taught(draft: Draft, shifts: Sequence[float]) -> Draft:
    """Where examples have shown what a move's words mean, their likeness to its label no longer matters."""
    left = iter(shifts)
    moves = (
        replace(move, likeness=(1.0, 1.0))
        if move.option and move.op != Op.ENTITY and next(left, 0) > _SHOWN
        else move
        for move in draft.moves
    )
    return replace(draft, moves=tuple(moves))


def _coverage(draft: Draft) -> dict[str, float]:
    """How far a whole chain accounts for the question's words, which no single move shows."""
    matcher: Matcher = draft.matcher
    chosen = [(move, move.option.description) for move in draft.moves if move.option]
    follows = [move for move, _ in chosen if move.op == Op.FOLLOW]
    telling = matcher.content & [word not in OPERATOR_WORDS for word in draft.reading.words]
    rows = matcher.rows([*chosen[0][1].phrases[4:6], *(p for _, shown in chosen for p in shown.phrases[:4])])
    in_plan = np.maximum(matcher.similarities[rows].max(axis=(0, 2)), _NOTICEABLE)
    (onward,) = matcher.rows(
        [shown.onward for move, shown in chosen if move.op == Op.FOLLOW][-1:] or [NO_PHRASE]
    )
    beyond = matcher.similarities[onward, :, 2] == 1  # words that spell a label one hop further on
    turns = [_turns_back(first, second) and second.mode != "others" for first, second in pairwise(follows)]
    return {
        "words unmatched": float(np.maximum(matcher.in_schema - in_plan, 0) @ telling),
        "stops short": float(np.maximum(beyond - matcher.similarities[rows, :, 2].max(axis=0), 0) @ telling),
        "words left": float((telling & ~draft.covered).sum()),
        "doubt": sum(math.log1p(math.exp(min(move.doubt + 3, 20))) for move, _ in chosen),
        "silent hops": sum(m.op in (Op.FOLLOW, Op.KIND) and not (m.span & telling).any() for m, _ in chosen),
        "turns back": sum(turns),
        "ends turning back": sum(turns[-1:]),
        "inverse": sum(shown.inverse for _, shown in chosen),
        "moves": len(chosen),
        "hops": len(follows),
        "bare conditions": sum(move.op == Op.HAS and not move.mode for move, _ in chosen),
    }


def _is_short_of_a_place(draft: Draft) -> bool:
    """Whether "where is the ..." ends at something that is no place, and has one a hop further on."""
    words, last = draft.reading.words, draft.moves[-2:][0]
    asks = words[1:2] == ("where",) and words[2:4] in [(verb, "the") for verb in ("is", "are", "was", "were")]
    if not (asks and last.op == Op.FOLLOW and last.option and last.span[4:6].any()):
        return False
    place, shown = draft.matcher.lexicon.sense("location"), last.option.description
    own, onward = (
        max((p.vectors @ place).max() for p in some) for some in (shown.phrases[:4], [shown.onward])
    )
    return bool(onward > own + _NEARER)


def _has_plainer_rival(move: Move, said: frozenset[str]) -> bool:
    """Whether all that the question says of an edge's label is the whole label of another on offer.

    The search favours `revenue growth` over `revenue` if the second is commoner on another type.
    """
    if move.option is None:
        return False
    own = {*map(stem, move.option.description.label.keys)}
    others = (one for one in move.rivals if one.source.words != move.option.description.source.words)
    return not own <= said and any({*map(stem, one.label.keys)} == own & said for one in others)


def _turns_back(first: Move, second: Move) -> bool:
    return bool(first.option and second.option and first.option.path[-1] == second.option.path[0].reversed())
