"""Plans that must not be given as answers, however likely they are among their rivals."""

from __future__ import annotations

from itertools import pairwise

from answerpath.core.plan import Nodes
from answerpath.planner.lessons import Lessons
from answerpath.planner.moves import SCALES, Op
from answerpath.planner.planner import Outcome, Planner
from answerpath.planner.words import FUNCTION_WORDS, stem

_ORDINALS = frozenset({"second", "third", "fourth", "fifth", "2nd", "3rd", "4th", "5th", "next"})
_ARITHMETIC = frozenset(
    {"median", "percentage", "percentile", "ratio", "deviation", "variance", "difference"}
)
_SUPPORTED, _FAINT, _UNLIKE = 0.45, 0.3, 0.2  # likeness of a move's words to its choice


def unmet_words(planner: Planner, outcome: Outcome, lessons: Lessons | None) -> str | None:
    """Words of the question that the plan does not account for, as typed.

    It would answer an easier question.
    """
    draft = outcome.drafts[0]
    words, typed = draft.reading.words, draft.reading.typed
    chosen = [move for move in draft.moves if move.option and move.op != Op.ENTITY]
    for at, (word, following) in enumerate(pairwise((*words, ""))):
        ranks = word in _ORDINALS and following.endswith("st")
        if (ranks or word in _ARITHMETIC) and not planner.linker.knowledge.is_schema_word(word):
            owner = next((move for move in chosen if move.span[at]), None)
            if ranks or not owner or owner.op != Op.FOLLOW:
                return " ".join(typed[at : at + 1 + ranks])
    if not chosen:
        return None
    last = chosen[-1]
    said = [at for at in last.span.nonzero()[0].tolist() if words[at] not in FUNCTION_WORDS]
    if lessons and any(f"uses {stem(words[at])}" in lessons.clues for at in said):
        return None  # examples have shown what these words mean
    start = outcome.plan.start
    if (
        len(draft.moves) <= 2
        and draft.moves[0].op != Op.ENTITY
        and (not said or last.likeness[1] < _SUPPORTED)
    ):
        return " ".join(typed).strip()  # a bare start, from words that name nothing
    home = (
        isinstance(start, Nodes) and len(outcome.result.terms) == 1 and outcome.result.terms[0] in start.terms
    )
    lost = home and (draft.wording or {}).get("ends turning back") and last.likeness[0] < _SUPPORTED
    # One value is as good as another to the network, so the name of a value has to be like its label.
    misnamed = (
        last.op == Op.FOLLOW
        and last.option
        and last.option.sketch.sort in SCALES
        and last.likeness[0] < _FAINT
        and _is_role(words, said)
    )
    asked_for = (
        bool(said) and words[said[0] - 1] == "which" and last.op == Op.FOLLOW and last.likeness[1] < _UNLIKE
    )
    return " ".join(typed[at] for at in said) if said and (lost or misnamed or asked_for) else None


def _is_role(words: tuple[str, ...], said: list[int]) -> bool:
    """Whether the words stand as in `the budget of X` or `X's budget`."""
    return bool(said) and (words[said[0] - 1] == "'s" or words[said[-1] + 1 :][:1] == ("of",))
