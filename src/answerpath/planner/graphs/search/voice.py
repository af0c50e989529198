"""Which way a verb or a comparison points.

Where a relation runs both ways from a set, only word order can tell them apart. Neither network has learned
that reliably: without this, "Who reports to Ann?" gets Ann's manager.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from answerpath.core.plan import Path
from answerpath.models.encoder import Floats
from answerpath.planner.graphs.search.drafts import Draft
from answerpath.planner.graphs.search.lexicon import Lexicon, Matcher, Phrase
from answerpath.planner.graphs.search.menus import Menu
from answerpath.planner.graphs.search.moves import Op, Sort
from answerpath.planner.graphs.search.options import Option
from answerpath.planner.words import PREPOSITIONS, word_set

# Added to the logit of the direction that goes against the wording.
_SAME_VERB, _LIKE_VERB, _NUMBER = -4.0, -2.0, -1.0
_LIKE = 0.35  # cosine
_BEFORE_NOUNS = word_set("the a an 's its their his her whose many most same other any no each with as of")
_DIRECTED = (Op.FOLLOW, Op.LINK, Op.HAS, Op.TALLY, Op.TOP_COUNT, Op.COLUMN)


def wrong_way(lexicon: Lexicon, matcher: Matcher, draft: Draft, op: Op, slot: int, menu: Menu) -> Floats:
    """For each option: a penalty if its reverse is on the menu too, and is the one that the question's verb
    asks for.
    """
    paths = {option.path for option, _ in menu if len(option.path) == 1} if op in _DIRECTED else set()
    both = {path for path in paths if path[0].inverse and (path[0].reversed(),) in paths}
    penalties: dict[Path, float] = {}
    for option, _ in menu if both else ():
        label = option.description.label
        if option.path in both and (subject_acts := _subject_acts(lexicon, label)) is not None:
            (row,) = matcher.rows([label])
            likeness = matcher.similarities[row, :, 1:].max(axis=1) * (matcher.content & ~draft.covered)
            anchor = slot if op == Op.LINK else _anchor(draft)
            at = min(np.flatnonzero(likeness == likeness.max()).tolist(), key=lambda at: abs(at - anchor))
            acts = _acts(matcher.words, at, anchor, label)
            if (
                acts is None
                and subject_acts
                and op == Op.FOLLOW
                and option.description.many != option.description.many_back
            ):
                # A noun for a verb: one's boss is at the end that has one, and one's staff at the other.
                several = matcher.words[at].endswith("s") and not matcher.words[at].endswith("ss")
                penalties.setdefault(
                    option.path if several != option.description.many else (option.path[0].reversed(),),
                    _NUMBER,
                )
            elif acts is not None and likeness[at] >= _LIKE:
                forward = (acts == subject_acts) != (op == Op.LINK)
                wrong = option.path if forward else (option.path[0].reversed(),)
                penalties[wrong] = min(
                    penalties.get(wrong, 0), _SAME_VERB if likeness[at] > 0.99 else _LIKE_VERB
                )
    return np.array([penalties.get(option.path, 0.0) for option, _ in menu], np.float32)


def higher_age(words: Sequence[str], option: Option) -> bool | None:
    """For a relation that holds ages: whether the question is about the high end, if it says.

    The networks know "older" mostly of dates, where it is the low end.
    """
    said = {word[:3] for word in words if word in ("older", "oldest", "younger", "youngest")}
    is_age = option.description.sort == Sort.NUMBER and "age" in option.description.label.words
    return said == {"old"} if is_age and len(said) == 1 and "not" not in words else None


def _anchor(draft: Draft) -> int:
    """Where the question speaks of the set so far."""
    spans = (move.span for move in reversed(draft.moves) if move.span.any())
    return next((int(span.argmax()) for span in spans), 0)


def _subject_acts(lexicon: Lexicon, label: Phrase) -> bool | None:
    """Whether a fact's subject does what its label says (`owns`), or its object (`owned by`, `owner`)."""
    first, last = label.keys[0], label.words[-1]
    if last == "by" or (len(label.keys) == 1 and last.endswith(("er", "or"))):
        return False
    if last in PREPOSITIONS:
        return True
    if label.words[0] in ("has", "have") or not first.endswith(("s", "ed")):
        return None
    rarity = lexicon.vectors.encoder.rarity
    pasts = (first, first[:-1] + "ed", first[:-1] + "d", first[:-2] + "ed")
    return True if any(past.endswith("ed") and rarity(past) < 1 for past in pasts) else None


def _acts(words: Sequence[str], at: int, anchor: int, label: Phrase) -> bool | None:
    """Whether the thing at `anchor` does what the word at `at` says. None if that word is used as a noun."""
    before, after = words[at - 1], words[at + 1 : at + 3]
    if after[:1] == ("of",) and label.words[-1] == "of":
        return anchor < at
    if (
        before in _BEFORE_NOUNS
        or (words[max(at - 2, 0)] == "'s" and at == len(words) - 1 and words[at].endswith("s"))
        or after[:1] == ("of",)
        or words[at].removesuffix("s").endswith(("er", "or"))
    ):
        return None
    passive = "by" in after[:1] or ("by" in words[1:3] and words[at].endswith("ed"))
    return (anchor < at) != passive
