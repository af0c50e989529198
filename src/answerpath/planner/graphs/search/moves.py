"""The moves by which a plan grows, and what the network is told about them.

A move is an operation, perhaps a slot of the question as its argument, a choice that the graph offers (an
edge, a type or an entity) and a mode. Training builds its inputs with this same code.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from answerpath.models.encoder import Floats
from answerpath.planner.graphs.search.lexicon import NO_PHRASE, SIMILARITIES, Matcher, Phrase
from answerpath.planner.words import NAME, NUMBER, OPENING, PREPOSITIONS, SLOTS, TEXT, TIME


class Op(IntEnum):
    STOP = 0
    UNKNOWN = 1  # words that no move can express
    COUNT = 2
    EXISTS = 3
    ALSO = 4  # one more name beside the last: "A or B"
    ENTITY = 5  # start at a name
    KIND = 6  # start at, or keep, a type
    FOLLOW = 7
    LINK = 8  # keep what is related to a name
    HAS = 9
    COMPARE = 10  # a value against a number or date, or with neither against the average
    RIVAL = 11  # a value against a name's value
    TALLY = 12
    CONTAINS = 13
    TOP = 14
    TOP_COUNT = 15
    AGGREGATE = 16
    COLUMN = 17


GROUNDED = Op.ENTITY
"""This operation and those after it take a choice."""

ENDS = (Op.STOP, Op.COUNT, Op.EXISTS, Op.AGGREGATE)

ARGUMENTS = dict.fromkeys(Op, (OPENING,)) | {
    Op.ALSO: (NAME,),
    Op.ENTITY: (NAME,),
    Op.LINK: (NAME,),
    Op.RIVAL: (NAME,),
    Op.COMPARE: (NUMBER, TIME, OPENING),
    Op.TALLY: (NUMBER,),
    Op.CONTAINS: (TEXT,),
    Op.TOP: (OPENING, NUMBER),
    Op.TOP_COUNT: (OPENING, NUMBER),
}
"""The slots that each operation can point at. Pointing at the opening means no argument."""

_COMPARISONS = ("=", ">", "<", ">=", "<=")
MODES: dict[Op, tuple[str, ...]] = dict.fromkeys(Op, ("",)) | {
    Op.FOLLOW: ("", "others", "repeat"),
    Op.LINK: ("", "not"),
    Op.HAS: ("", "not"),
    Op.CONTAINS: ("", "not"),
    Op.COMPARE: _COMPARISONS,
    Op.RIVAL: _COMPARISONS,
    Op.TALLY: _COMPARISONS,
    Op.TOP: ("highest", "lowest"),
    Op.TOP_COUNT: ("highest", "lowest"),
    Op.AGGREGATE: ("sum", "maximum", "minimum", "average"),
    Op.COLUMN: ("", "count"),
}
MAX_MODES = 5


class Sort(IntEnum):
    """What a set holds. `ANYTHING` is the state before a plan has a start."""

    ANYTHING = 0
    ENTITY = 1
    TEXT = 2
    NUMBER = 3
    TIME = 4
    BOOLEAN = 5


SCALES = (Sort.NUMBER, Sort.TIME)
PHRASES = 7
FLAGS = len(Sort) + 17
HINTS = 11
MAX_ONWARD_WORDS = 30
STATE = len(Sort) + len(Op) + 2
TIES = 2  # whether a choice repeats the last edge, and whether it walks it back
LIKENESS = PHRASES * SIMILARITIES + 6
RECALL = 6
_CONTESTED = np.array(
    [0, 1, 2, 7, 9, 19]
)  # measures of the label and the target, also given against the best rival's
_CONTEXT = 0.7  # a match with a label's context, against one with the label


@dataclass(frozen=True, eq=False)
class Description:
    """All that the network knows of a choice: words and a few flags, never an id."""

    sort: Sort  # of what it leads to
    label: Phrase = NO_PHRASE
    context: Phrase = NO_PHRASE  # a label's namespace, or the first of two edges
    target: Phrase = NO_PHRASE  # the declared type of what it leads to
    target_examples: Phrase = NO_PHRASE
    source: Phrase = NO_PHRASE
    source_examples: Phrase = NO_PHRASE
    onward: Phrase = NO_PHRASE  # the words of the labels that lead on from what it leads to
    inverse: bool = False
    edges: int = 1  # none for a type, an entity or the node itself
    narrowed: bool = False  # it keeps only one of the types that its edge leads to
    many: bool = False  # a node often leads to several
    many_back: bool = False  # several nodes often lead to one

    @cached_property
    def phrases(self) -> tuple[Phrase, ...]:
        ends = self.target, self.target_examples, self.source, self.source_examples
        return self.label, self.context, *ends, self.onward

    @cached_property
    def flags(self) -> Floats:
        words = self.label.words or ("",)
        first, last, key = words[0], words[-1], self.label.keys[0]
        return np.array(
            [
                *(self.sort == sort for sort in Sort),
                (-1 if self.inverse else 1) * min(self.edges, 1),
                self.edges == 0,
                self.edges > 1,
                self.narrowed,
                self.many,
                self.many_back,
                self.target is not NO_PHRASE,
                self.target_examples is not NO_PHRASE,
                last == "of",
                last == "by",
                last in PREPOSITIONS,
                first in ("has", "have", "had"),
                first in ("is", "was", "are"),
                key.endswith("s"),
                key.endswith("ed"),
                key.endswith("ing"),
                min(len(self.label.keys), 4) / 4,
            ],
            np.float32,
        )

    @property
    def vectors(self) -> Floats:
        """The label, its first meaningful word, and what it leads to."""
        target = self.target.vectors[0] + self.target_examples.vectors[0]
        return np.stack([self.label.vectors[0], self.label.vectors[1], target])


NOTHING = Description(Sort.ANYTHING, edges=0)
"""The choice that says that none of the others fits."""
ITSELF = Description(Sort.ENTITY, edges=0)


def phrase_rows(matcher: Matcher, descriptions: Sequence[Description]) -> NDArray[np.intp]:
    rows = matcher.rows([phrase for description in descriptions for phrase in description.phrases])
    return np.array(rows, np.intp).reshape(len(descriptions), PHRASES)


def likeness(matcher: Matcher, rows: NDArray[np.intp]) -> tuple[Floats, Floats]:
    """For each choice: its phrases' similarities to each word, and the question's recall of three of them."""
    by_word = matcher.similarities[rows].transpose(0, 2, 1, 3).reshape(len(rows), len(matcher.words), -1)
    contested = by_word[:, :, _CONTESTED]
    behind = contested - contested.max(axis=0)
    return np.concatenate([by_word, behind], axis=-1), matcher.recall[rows[:, :3]].reshape(len(rows), RECALL)


def best_likeness(matcher: Matcher, description: Description, span: NDArray[np.bool_]) -> tuple[float, float]:
    """How like the best of these words is to a choice's label or type, and to those or its examples.

    One half where there is nothing to compare.
    """
    own, rows = span & matcher.content, matcher.rows(description.phrases[:4])
    if not own.any() or not any(rows):
        return 0.5, 0.5
    best = matcher.similarities[rows][:, own].max(axis=(1, 2))
    return float(best[:3].max()), float(best.max())


def hints(matcher: Matcher, descriptions: Sequence[Description], rows: NDArray[np.intp]) -> Floats:
    """For each word: its best match among labels on offer, scales, targets, and what lies beyond."""
    best = np.zeros((len(matcher.words), HINTS), np.float32)
    if descriptions:
        labels = matcher.similarities[rows[:, 0]]
        best[:, :3] = np.maximum(labels.max(axis=0), matcher.similarities[rows[:, 1]].max(axis=0) * _CONTEXT)
        best[:, 3:5] = labels[[description.sort in SCALES for description in descriptions], :, 1:].max(
            axis=0, initial=0
        )
        best[:, 5:] = (
            matcher.similarities[rows[:, (2, 3, 6)], :, 1:].max(axis=0).transpose(1, 0, 2).reshape(-1, 6)
        )
    return best


def state_flags(sort: Sort, last: Op | None, typed: bool, names_left: int) -> Floats:
    flags = np.zeros(STATE, np.float32)
    flags[sort] = 1
    if last is not None:
        flags[len(Sort) + last] = 1
    flags[-2:] = typed, min(names_left, 2) / 2
    return flags


_POINTS_AT = {slot: np.array([slot in ARGUMENTS[op] for op in Op]) for slot in (OPENING, *SLOTS)}
_NEVER_FIRST = [Op.STOP, Op.COUNT, Op.EXISTS, Op.ALSO, Op.LINK, Op.COLUMN]


def allowed(words: Sequence[str], covered: NDArray[np.bool_], started: bool) -> NDArray[np.bool_]:
    """By word and operation: whether the operation can come next with that word as its argument."""
    mask = np.zeros((len(words), len(Op)), bool)
    for at, word in enumerate(words):
        if word in _POINTS_AT and not (at and covered[at]):
            mask[at] = _POINTS_AT[word]
    mask[:, Op.ENTITY if started else _NEVER_FIRST] = False
    return mask
