"""Search with no ranker: the passages that a question names, and one step along their mention links."""

from collections.abc import Callable

import numpy as np

from answerpath.documents.analysis import Analysed, Query, Reference, best_rows
from answerpath.store.passages.corpus import Floats
from answerpath.store.passages.mentions import Naming

_SEEDS = 3
_NAMED = 1.0  # what being named by the question adds to a BM25 score, where the best is 1
_PASSED_ON = 0.6  # the share of a seed's score that reaches a passage which it names
_KEPT = 0.5  # the share of its own score that such a passage adds


def follow_links(
    query: Query, analysed: Callable[[int], Analysed], by_words: bool
) -> tuple[Floats, dict[int, str]]:
    """A score for every row, and the name that led to each row which was reached by a link."""
    scores = query.scores / max(float(query.scores.max(initial=0)), 1e-6)
    if not by_words:
        scores = np.zeros_like(scores)
    named: dict[int, float] = {}
    for reference in query.references:
        share = query.share({word.term for word in query.words[reference.first : reference.last]})
        strength = _strength(reference) * min(3 * share, 1)
        named[reference.row] = max(strength, named.get(reference.row, 0))
    for row, strength in named.items():
        scores[row] += _NAMED * strength
    raised, via = scores.copy(), {}
    for rank, seed in enumerate(best_rows(scores, _SEEDS)):
        passage, given = analysed(seed), _PASSED_ON * float(scores[seed]) / (1 + rank / 10)
        holders = query.corpus.mentioning({r.key for links in passage.links.values() for r in links})
        for row, links in passage.links.items():
            link = max(links, key=_strength)
            rarity = max(len(holders.get(link.key, ())), 1) ** -0.15
            score = given * _strength(link) * rarity + _KEPT * float(scores[row])
            if score > raised[row]:
                raised[row] = min(score, 0.99 * scores[seed])
                via[row] = passage.written(link.first, link.last)
    return np.maximum(raised, scores), via


def _strength(reference: Reference) -> float:
    sure = 1 if reference.naming >= Naming.OPENING else 0.8
    return float(sure * (1 if reference.whole else 0.2) * reference.namesakes**-0.3)
