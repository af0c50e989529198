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
from answerpath.planner.confidence import REFUSE_ABOVE, Calibration
from answerpath.planner.network import log_softmax

FORMAT = 1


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
    sets.
    """

    clues: Mapping[str, int] = field(default_factory=dict)
    keys: Mapping[str, int] = field(default_factory=dict)
    weights: Floats = field(default_factory=lambda: np.zeros((0, 0), np.float32))
    trust: tuple[float, ...] = (1.0,) * len(Question)
    examples: int = 0
    terms: Mapping[str, str] = field(default_factory=dict)
    calibration: Calibration | None = None
    refuse_above: float = REFUSE_ABOVE

    def log_probabilities(self, decision: Decision) -> Floats:
        known = [(self.clues[clue], value) for clue, value in decision.context.items() if clue in self.clues]
        logits = decision.logits * np.float32(self.trust[decision.about])
        if known:
            rows, values = zip(*known, strict=True)
            shifts = (np.array(values, np.float32) @ self.weights[list(rows)]).tolist()
            columns = self.keys
            logits += [sum(shifts[columns[key]] for key in keys if key in columns) for keys in decision.keys]
        return log_softmax(logits)

    def to_bytes(self) -> bytes:
        header = {
            "format": FORMAT,
            "clues": list(self.clues),
            "keys": list(self.keys),
            "trust": self.trust,
            "examples": self.examples,
            "terms": dict(self.terms),
            "calibration": self.calibration,
            "refuse_above": self.refuse_above,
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
            header["calibration"],
            header["refuse_above"],
        )
