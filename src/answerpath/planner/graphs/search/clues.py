"""Decisions in words: the clues and keys by which lessons are filed.

Stored lessons depend on these spellings.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from answerpath.core.plan import Path
from answerpath.language.names import fold
from answerpath.planner.graphs.linking.readings import Reading
from answerpath.planner.graphs.search.drafts import Draft
from answerpath.planner.graphs.search.menus import Menu
from answerpath.planner.graphs.search.moves import MODES, NOTHING, Op
from answerpath.planner.graphs.search.options import Option
from answerpath.planner.words import FUNCTION_WORDS, stem

Clues = dict[str, float]
# Weights of a function word, and of a word that is not the move's own.
_SMALL_WORD, _WHOLE_QUESTION = 0.4, 0.5


def _path(path: Path) -> str:
    return " ".join(
        "^" * edge.inverse + edge.relation + (f"@{edge.qualifier}" if edge.qualifier else "") for edge in path
    )


def reading_keys(reading: Reading) -> tuple[str, ...]:
    keys = [
        key
        for m in reading.names.values()
        for key in (f"name {fold(m.text)}", f"names {m.how}", f"names of {min(m.text.count(' '), 2)}")
    ]
    keys += [f"name ends {fold(m.text).rpartition(' ')[2]}" for m in reading.names.values()]
    return (*keys, *(f"value {value.slot}" for value in reading.values.values()))


def operation_keys(ops: Sequence[int], slots: Sequence[int]) -> list[tuple[str, ...]]:
    return [(f"{Op(op).name} {'with' if slot else 'alone'}",) for op, slot in zip(ops, slots, strict=True)]


def choice_keys(op: Op, menu: Menu) -> list[tuple[str, ...]]:
    def keys(option: Option, prior: float) -> tuple[str, ...]:
        if option.description is NOTHING:
            return ()
        path = _path(option.path)
        if op in (Op.ENTITY, Op.KIND):
            return (f"{op.name} {option.type or option.start}",)
        found = (f"edge {path}", f"{op.name} {path} {option.type}") if path else (f"{op.name} itself",)
        return (
            (*found, f"type {option.type}") if option.type else (*found, "unlikely") if prior < -2 else found
        )

    return [keys(*entry) for entry in menu]


def mode_keys(op: Op) -> list[tuple[str, ...]]:
    return [(f"{op.name} mode {mode}",) for mode in MODES[op]]


class Wording:
    """The clues of one reading."""

    def __init__(self, reading: Reading) -> None:
        self._stems = [word if word in FUNCTION_WORDS else stem(word) for word in reading.words]
        self._weights = [
            _SMALL_WORD if word in FUNCTION_WORDS or word[0] == "<" else 1.0 for word in reading.words
        ]
        self._pairs = [f"{first} {second}" for first, second in pairwise(self._stems)]

    def state(self, draft: Draft) -> Clues:
        """What has been done, and the words that are left."""
        last = draft.moves[-1].op.name if draft.moves else "none"
        path, hops, covered = _path(draft.last_path), draft.hops, draft.covered.tolist()
        left = [at for at in range(1, len(covered)) if not covered[at]]
        clues = {
            "": 0.5,
            f"after {last} {hops}": 0.5,
            f"after {last} {path}": 1.0,
            f"at {draft.sort.name}": 0.5,
        }
        clues[f"words left {min(sum(self._weights[at] == 1 for at in left), 4)}"] = 0.5
        for word, weight in zip(self._stems[1:], self._weights[1:], strict=True):
            clues[f"has {word} {last} {hops}"] = weight * _WHOLE_QUESTION
        for at in left:
            clues[f"left {self._stems[at]}"] = self._weights[at] * _WHOLE_QUESTION
            clues[f"left {self._pairs[at - 1]}"] = _WHOLE_QUESTION / 2
        return clues

    def move(self, draft: Draft, span: Sequence[float]) -> Clues:
        """The same, and the words that the move is likely to use up."""
        clues = self.state(draft)
        for at, share in enumerate(span):
            if at and share > 0.1:
                clues[f"uses {self._stems[at]}"] = share * self._weights[at] * 1.5
                if span[at - 1] > 0.1 or self._stems[at - 1][0] == "<":
                    clues[f"uses {self._pairs[at - 1]}"] = share * 0.7
        return clues

    def spans(
        self, spans: NDArray[np.bool_], op: Op, option: Option, draft: Draft
    ) -> tuple[list[tuple[str, ...]], Clues]:
        """The keys of a span and of each that differs from it in one word, and the clues for choosing."""
        changed = (spans[1:] != spans[0]).argmax(axis=1).tolist()
        keys = [(f"{'leave' if spans[0, at] else 'take'} {self._stems[at]}",) for at in changed]
        return [(), *keys], {"": 0.5, f"{op.name} {draft.hops}": 1.0, f"along {_path(option.path)}": 1.5}

    @staticmethod
    def mode(clues: Clues, option: Option, draft: Draft) -> Clues:
        back = tuple(edge.reversed() for edge in reversed(draft.last_path)) == option.path
        return {
            **clues,
            f"along {_path(option.path)}": 1.0,
            f"back {back}": 2.0,
            f"back {back} {draft.hops}": 1.0,
        }
