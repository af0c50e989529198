"""Flaws of a whole draft.

The network judges one move at a time, so it cannot see that a plan ignored a word.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from answerpath.planner.confidence import shipped
from answerpath.planner.drafts import Draft, Move
from answerpath.planner.lexicon import NO_PHRASE, Matcher
from answerpath.planner.moves import Op
from answerpath.planner.words import OPERATOR_WORDS

_NOTICEABLE = 0.4  # below this, a word's likeness to the schema means nothing
_AUXILIARIES = frozenset(
    [
        "is",
        "are",
        "was",
        "were",
        "do",
        "does",
        "did",
        "has",
        "have",
        "had",
        "can",
        "could",
        "will",
        "would",
        "any",
    ]
)
_DIRECT = frozenset({"direct", "directly", "immediate", "immediately"})


def wording_flaws(draft: Draft, matcher: Matcher) -> dict[str, float]:
    """For a finished draft: how far its moves fall short of the question's words."""
    words, last = draft.reading.words, draft.moves[-1]
    chosen = [(move, move.option.sketch) for move in draft.moves if move.option]
    follows = [move for move, _ in chosen if move.op == Op.FOLLOW]
    telling = matcher.content & [word not in OPERATOR_WORDS for word in words]
    phrases = [*chosen[0][1].phrases[4:6], *(phrase for _, sketch in chosen for phrase in sketch.phrases[:4])]
    rows = matcher.rows(phrases)
    in_plan = np.maximum(matcher.similarities[rows].max(axis=(0, 2)), _NOTICEABLE)
    (onward,) = matcher.rows(
        [follows[-1].option.sketch.onward if follows and follows[-1].option else NO_PHRASE]
    )
    beyond = matcher.similarities[onward, :, 2] == 1  # words that spell a label one hop further on
    turns = [_turns_back(first, second) and second.mode != "others" for first, second in pairwise(follows)]
    repeats = any(move.mode == "repeat" for move in follows)
    return {
        "words unmatched": float(np.maximum(matcher.in_schema - in_plan, 0) @ telling),
        "stops short": float(np.maximum(beyond - matcher.similarities[rows, :, 2].max(axis=0), 0) @ telling),
        "words left": float((telling & ~draft.covered).sum()),
        "doubt": sum(math.log1p(math.exp(min(move.doubt + 3, 20))) for move, _ in chosen),
        "silent hops": sum(
            move.op in (Op.FOLLOW, Op.KIND) and not (move.span & telling).any() for move, _ in chosen
        ),
        "turns back": sum(turns),
        "ends turning back": sum(turns[-1:]),
        "inverse": sum(sketch.inverse for _, sketch in chosen),
        "repeats though direct": repeats and not _DIRECT.isdisjoint(words) and "indirectly" not in words,
        "no question word": last.op == Op.EXISTS and _AUXILIARIES.isdisjoint(words),
        "value for a ranking": last.op == Op.AGGREGATE and last.mode in ("minimum", "maximum"),
        "bare conditions": sum(move.op == Op.HAS and not move.mode for move, _ in chosen),
    }


def _turns_back(first: Move, second: Move) -> bool:
    return bool(first.option and second.option and first.option.path[-1] == second.option.path[0].reversed())


def weigh(flaws: Mapping[str, float]) -> float:
    """What the flaws add to a draft's log-probability."""
    weights = shipped("flaws")
    return -sum(weights.get(name, 0.0) * amount for name, amount in flaws.items())
