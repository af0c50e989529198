"""A small network that scores one move at a time, fast enough to lead the search.

`training/graphs/proposer` builds its weights.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from answerpath.models.encoder import Floats
from answerpath.models.inference import open_session
from answerpath.planner.graphs.search.lexicon import Matcher
from answerpath.planner.graphs.search.moves import MODES, Description, Op

WEIGHTS = Path(__file__).parent / "weights"

TRUST = np.array([0.7], np.float32)
"""How far to go by the word-to-label matches learned in training, as against the encoder's own likeness."""

_OPERATIONS = np.eye(len(Op), dtype=np.float32)


def log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    normalised: Floats = shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
    return normalised


class Proposer:
    """Thread-safe."""

    def __init__(self, folder: Path) -> None:
        self._describe, self._read, self._propose, self._ground = (
            open_session(folder / f"{name}.onnx") for name in ("describe", "read", "propose", "ground")
        )
        self.sense: Floats = np.load(folder / "sense.npy").astype(np.float32)
        self._table = {word: at for at, word in enumerate(json.loads((folder / "words.json").read_bytes()))}

    @staticmethod
    @cache
    def load(folder: Path = WEIGHTS) -> Proposer:
        return Proposer(folder)

    def describe(self, descriptions: Sequence[Description]) -> Floats:
        """What `ground` needs of each choice, whatever the question."""
        inputs = {
            "vectors": np.array([s.vectors for s in descriptions]),
            "flags": np.array([s.flags for s in descriptions]),
        }
        described: Floats = self._describe.run(None, inputs)[0]
        return described

    def read(self, matcher: Matcher) -> Floats:
        ids = np.array([[self._table.get(word, 0) for word in matcher.words]], np.int64)
        inputs = {"vectors": matcher.vectors[None], "ids": ids, "shapes": matcher.shapes[None]}
        words: Floats = self._read.run(None, inputs)[0]
        return words

    def propose(self, words: Floats, marks: Floats, state: Floats) -> Floats:
        """The logit of each operation (column) with each word as its argument (row)."""
        logits: Floats = self._propose.run(
            None, {"words": words, "marks": marks[None], "state": state[None]}
        )[0][0]
        return logits

    def ground(
        self,
        words: Floats,
        marks: Floats,
        state: Floats,
        op: Op,
        described: Floats,
        likeness: Floats,
        extras: Floats,
    ) -> tuple[Floats, Floats, Floats]:
        """For each choice: its logit, those of its modes, and for each word the logit that it uses it up."""
        inputs = {
            "words": words,
            "marks": marks[None],
            "state": np.concatenate([state, _OPERATIONS[op]])[None],
            "described": described,
            "likeness": likeness,
            "extras": extras,
            "trust": TRUST,
        }
        judged, spans = self._ground.run(None, inputs)
        return judged[:, 0], judged[:, 1 : 1 + len(MODES[op])], spans
