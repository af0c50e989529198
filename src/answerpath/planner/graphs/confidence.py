"""Features of a planning, for two logistic models: that the best result is right, and that none can be."""

import math

import numpy as np

from answerpath.planner.graphs.planner import Planning
from answerpath.planner.graphs.search.drafts import Draft
from answerpath.planner.graphs.search.moves import Op
from answerpath.planner.words import FUNCTION_WORDS, OPERATOR_WORDS

_TINY = 1e-9
_LIKE, _UNLIKE = 0.6, 0.45  # cosines
_UNKNOWN, _UNSURE, _FITS = 0.1, 0.7, -1.0  # a chance; a confidence; the log-odds that no edge fits


def features(planning: Planning) -> dict[str, float]:
    """For a planning that has an outcome. Each is scaled to about one."""
    best = planning.outcomes[0]
    draft, own, weakest, lacking, unknown = best.candidates[0]
    reading = draft.reading
    dead = sum(math.exp(end.score) for end in planning.dead_ends)
    search, network = (
        sum(math.exp(c.features[name]) for c in best.candidates) for name in ("search", "network")
    )
    rivals = [sum(math.exp(c.features["network"]) for c in one.candidates) for one in planning.outcomes[1:]]
    chosen = [move for move in draft.moves if move.option and move.op != Op.ENTITY]
    left = [w for at, w in enumerate(reading.words) if at and not draft.covered[at]]
    loose = [
        typed
        for at, typed in enumerate(reading.typed)
        if at > 1 and at not in reading.names and at not in reading.values
        if typed[:1].isupper() and typed != "I"
    ]
    names, (worst, modifier) = reading.names.values(), _unexplained(draft)
    return {
        "": 1.0,
        "chance": best.probability,
        "odds": _odds(best.probability, 1 - best.probability, -2, 5),
        "search": _odds(search, 1, -12, 0),
        "network": _odds(network, 1, -12, 0),
        "network chance": min(network, 1.0),
        "network's lead": _odds(network, max(rivals, default=0.0), -4, 4),
        "weakest choice": weakest / 3,
        "lacking": float(np.clip(max(lacking, default=-6), -6, 6)) / 3,
        "lacking share": 1 - math.prod(1 / (1 + math.exp(min(odds, 20))) for odds in lacking),
        "unknown": max(unknown, -6) / 3,
        "unknown share": math.exp(unknown),
        "dead ends": _odds(dead, search, -6, 8),
        "doubt": float(np.clip(max((move.doubt for move in chosen), default=-6), -6, 6)) / 3,
        "likeness": min((move.likeness[1] for move in chosen), default=0.5) * 2,
        "last unlike": max(0.5 - chosen[-1].likeness[0], 0) * 4 if chosen else 0,
        "several for one": float(len(best.result.terms) > 1 and _asks_for_one(draft)),
        "words unmatched": min(own["words unmatched"], 1.5),
        "worst word": worst,
        "modifier left": modifier,
        "stops short": min(own["stops short"], 1),
        "word order": max(own["word order"], -4) / 2,
        "turns back": own["ends turning back"],
        "silent hops": min(own["silent hops"], 1),
        "moves": len(chosen) / 2,
        "words left": min(sum(word not in FUNCTION_WORDS | OPERATOR_WORDS for word in left), 3) / 2,
        "capitals left": float(bool(loose) and any(map(str.islower, reading.typed))),
        "reading behind": min(planning.readings[0].score - reading.score, 6) / 3,
        "weak name": max(0.0, 2 - min((mention.score for mention in names), default=2)) / 2,
        "inexact name": float(any(mention.is_guess for mention in names)),
        "no name": float(not names),
        "no footing": float(not (names or reading.terms or any(move.likeness[1] > _LIKE for move in chosen))),
        "empty": float(not best.result.terms or any(move.lacked for move in chosen)),
    }


def invites_sketch(planning: Planning, confidence: float) -> bool:
    """Whether the question may need an operation that no move has.

    So it may if no chain is sure, though each of the best one's moves found an edge that fits.
    """
    if not planning.outcomes:
        return any(end.op == Op.UNKNOWN for end in planning.dead_ends[:1])
    best = planning.outcomes[0].candidates[0]
    fits = max(best.lacking, default=_FITS) <= _FITS
    return math.exp(best.unknown) > _UNKNOWN or (confidence < _UNSURE and fits)


def _unexplained(draft: Draft) -> tuple[float, float]:
    """How unlike the chain's labels and types its worst word is, and its worst before a label's own word.

    `deputy` stands so before `leader`.
    """
    matcher, words = draft.matcher, draft.reading.words
    shown = [move.option.description for move in draft.moves if move.option]
    similarities = matcher.similarities[matcher.rows([phrase for one in shown for phrase in one.phrases[:6]])]
    telling = matcher.content & [word not in OPERATOR_WORDS and not word.endswith("est") for word in words]
    for move in draft.moves:
        telling = telling & ~(move.span & (move.likeness == (1, 1) and bool(draft.trail)))  # it was taught
    unlike = np.maximum(_LIKE - similarities.max(axis=(0, 2)), 0) * telling / _LIKE
    spelt = similarities[:, :, 2].max(axis=0) == 1
    return float(unlike.max()), float((np.minimum(2 * unlike[:-1], 1) * spelt[1:]).max(initial=0))


def _asks_for_one(draft: Draft) -> bool:
    """Whether the last hop goes backwards to several, for "the" and a singular that is unlike its label."""
    words, last, end = draft.reading.words, draft.moves[-2:][0], draft.moves[-1]
    said = np.flatnonzero(last.span & draft.matcher.content).tolist()
    if not (said and end.op == Op.STOP and last.op == Op.FOLLOW and last.option):
        return False
    is_definite = words[said[0] - 1] in ("the", "'s") and not words[said[-1]].endswith("s")
    shown = last.option.description
    return is_definite and shown.many and shown.inverse and last.likeness[0] < _UNLIKE


def _odds(one: float, other: float, least: float, most: float) -> float:
    return min(max(math.log((one + _TINY) / (max(other, 0) + _TINY)), least), most) / 3
