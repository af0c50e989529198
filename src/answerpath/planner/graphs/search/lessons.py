"""Lessons: what `learn` keeps.

They shift the network's logits by how a workspace's words went with its moves.
"""

from __future__ import annotations

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from answerpath.models.encoder import Floats
from answerpath.planner.graphs.search.proposer import log_softmax
from answerpath.planner.logistic import Weights
from answerpath.planner.network.decoding import shipped

FORMAT = 2


def model(name: str, lessons: Lessons | None) -> Weights:
    """A small model as examples have refitted it, or else as it is shipped."""
    return lessons.models[name] if lessons and name in lessons.models else shipped(name)


class Question(IntEnum):
    """What a decision settles."""

    READING = 0
    OPERATION = 1
    CHOICE = 2
    MODE = 3
    SPAN = 4


@dataclass(frozen=True, slots=True, eq=False)
class Decision:
    """One pick among alternatives.

    Each has the network's logit and keys that name it; `context` has the clues.
    """

    about: Question
    logits: Floats
    keys: Sequence[tuple[str, ...]]
    context: Mapping[str, float]


@dataclass(frozen=True, eq=False)
class Lessons:
    """`weights` has a row for each clue and a column for each key.

    Both are text, so lessons outlive the data.

    `trust` scales the network's logits, for each kind of decision. `terms` are phrases found to stand for
    sets. `models` replace shipped ones. With `wordings`, the weights bear only on a question that has all the
    stems of one of them.
    """

    clues: Mapping[str, int] = field(default_factory=dict)
    keys: Mapping[str, int] = field(default_factory=dict)
    weights: Floats = field(default_factory=lambda: np.zeros((0, 0), np.float32))
    trust: tuple[float, ...] = (1.0,) * len(Question)
    examples: int = 0
    terms: Mapping[str, str] = field(default_factory=dict)
    models: Mapping[str, Weights] = field(default_factory=dict)
    wordings: Sequence[frozenset[str]] | None = None
    format: int = FORMAT  # that they were stored in

    def log_probabilities(self, decision: Decision) -> Floats:
        return log_softmax(decision.logits * np.float32(self.trust[decision.about]) + self.shifts(decision))

    def shifts(self, decision: Decision) -> Floats:
        """What the examples add to each alternative's logit."""
        known = [(self.clues[clue], value) for clue, value in decision.context.items() if clue in self.clues]
        if not known:
            return np.zeros_like(decision.logits)
        rows, values = zip(*known, strict=True)
        shifts, columns = (np.array(values, np.float32) @ self.weights[list(rows)]).tolist(), self.keys
        return np.array(
            [sum(shifts[columns[k]] for k in keys if k in columns) for keys in decision.keys], np.float32
        )

    def bear_on(self, stems: frozenset[str]) -> bool:
        return self.wordings is None or any(
            wording <= stems if wording else not stems for wording in self.wordings
        )

    def to_bytes(self) -> bytes:
        header = {
            "format": FORMAT,
            "clues": list(self.clues),
            "keys": list(self.keys),
            "trust": self.trust,
            "examples": self.examples,
            "terms": dict(self.terms),
            "models": dict(self.models),
            "wordings": None if self.wordings is None else [*map(sorted, self.wordings)],
        }
        places = np.flatnonzero(self.weights)
        buffer = io.BytesIO()
        np.savez_compressed(
            buffer,
            header=np.frombuffer(json.dumps(header).encode(), np.uint8),
            places=places,
            values=self.weights.flat[places],
        )
        return buffer.getvalue()

    @staticmethod
    def from_bytes(data: bytes) -> Lessons:
        with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
            header = json.loads(arrays["header"].tobytes())
            weights = np.zeros((len(header["clues"]), len(header["keys"])), np.float32)
            weights.flat[arrays["places"]] = arrays["values"]
        clues, keys = ({name: at for at, name in enumerate(header[part])} for part in ("clues", "keys"))
        return Lessons(
            clues,
            keys,
            weights,
            tuple(header["trust"]),
            header["examples"],
            header["terms"],
            header.get("models", {}),  # format 1 had a model of confidence, over other features
            None if (wordings := header.get("wordings")) is None else [*map(frozenset, wordings)],
            header["format"],
        )
