"""The network writes sketches by beam search, and weighs chains of moves. `training/network` trains it.

`read` is the first two layers of the encoder, as they came: it takes the question, and each name, alone.
`encode` takes them all together, and `decode` makes one choice for each sketch in the beam.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from answerpath.models.encoder import Encoder, Floats
from answerpath.models.inference import open_session
from answerpath.planner.network import actions
from answerpath.planner.network.inputs import Input, Ints
from answerpath.planner.network.sketch import Sketch

WEIGHTS = Path(__file__).parent / "weights"
MOST_PIECES = 160
"""Of a question. A longer one is not read in part."""
MOST_CHOICES = 64
_WORD_PIECES = 6
_FIRST, _LAST, _UNKNOWN = 101, 102, 100
_NAMES_KEPT = 20_000
_SHUT = -1e4
_HOPELESS = 7.0  # in log-probability below the best finished sketch

Tokenize = Callable[[str], list[int]]


class Action(NamedTuple):
    """A choice that fills a slot, and those that were allowed in its place."""

    slot: int
    choice: int
    allowed: NDArray[np.bool_]


class Scored(NamedTuple):
    sketch: Sketch
    score: float  # its log-probability
    weakest: float  # that of its least likely choice
    usage: float  # by the network's own view of which items the question needs: 0 if it uses just those


@cache
def shipped(model: str) -> Mapping[str, float]:
    """One of the small models that are fitted after the network, such as `tables.rank`."""
    weights: Mapping[str, float] = json.loads((WEIGHTS / "models.json").read_bytes())[model]
    return weights


def pieces_of(words: Sequence[str], tokenize: Tokenize) -> tuple[list[int], list[int]]:
    """A text's word pieces between two marks, and the word of each, counting from 1. A mark's is 0."""
    pieces = [(tokenize(word) or [_UNKNOWN])[:_WORD_PIECES] for word in words]
    owners = [number for number, some in enumerate(pieces, 1) for _ in some]
    return [_FIRST, *(piece for some in pieces for piece in some), _LAST], [0, *owners, 0]


def owners_of(given: Input, of_question: Sequence[int], lengths: Sequence[int]) -> Ints:
    """The place of each piece, with those of the items after the question's."""
    return np.concatenate([of_question, np.arange(len(lengths)).repeat(lengths) + given.first_item]).astype(
        np.int64
    )


def _usage(choices: Sequence[int], needed: Floats, given: Input) -> float:
    """`needed` is the log-odds that a sketch points at each place."""
    items = np.arange(given.first_item, len(needed))
    odds, used = needed[items], np.isin(items + len(actions.OPERATORS), choices)
    return float(odds[used].sum() - odds[odds > 0].sum())


class Network:
    """Thread-safe."""

    def __init__(self, encoder: Encoder, folder: Path = WEIGHTS) -> None:
        self._read, self._encode, self._decode = (
            open_session(folder / f"{name}.onnx") for name in ("read", "encode", "decode")
        )
        self._tokenize = lru_cache(_NAMES_KEPT)(encoder.tokens)
        self._name = lru_cache(_NAMES_KEPT)(self._read_name)

    @staticmethod
    @cache
    def load(encoder: Encoder) -> Network:
        return Network(encoder)

    def can_read(self, given: Input) -> bool:
        return len(pieces_of(given.words, self._tokenize)[0]) <= MOST_PIECES

    def sketches(self, given: Input, width: int) -> list[Scored]:
        """The likeliest sketches that a beam of this width finds, the best first."""
        choices, needed, past, decode = self._encoded(given)
        beam: list[tuple[tuple[int, ...], actions.Stack, float, float]] = [((), actions.START, 0.0, 0.0)]
        done: list[Scored] = []
        for step in range(MOST_CHOICES):
            previous = [made[-1] if made else actions.END for made, *_ in beam]
            slots = np.array([stack[-1] for _, stack, *_ in beam])
            bias = np.zeros((1, step + 1), np.float32)
            logits, past = decode(choices[previous][:, None], slots[:, None], np.array([step]), bias, past)
            masks = [actions.allowed(slot, given, last) for slot, last in zip(slots, previous, strict=True)]
            logits = np.where(masks, logits[:, 0], _SHUT)  # a slot may have no choice: a link, in one table
            logits = np.where(masks, logits - np.logaddexp.reduce(logits, axis=1, keepdims=True), -np.inf)
            totals = logits + np.array([score for *_, score, _ in beam])[:, None]
            floor = max((one.score for one in done), default=totals.max()) - _HOPELESS
            floor = max(floor, sorted(one.score for one in done)[-width]) if len(done) >= width else floor
            grown, parents = [], []
            for flat in np.argsort(-totals, axis=None)[:width].tolist():
                parent, choice = divmod(flat, totals.shape[1])
                if not (score := float(totals[parent, choice])) > floor:
                    break
                made, stack, _, weakest = beam[parent]
                made, weakest = (*made, choice), min(weakest, float(logits[parent, choice]))
                if stack := actions.after(stack, choice, given):
                    grown.append((made, stack, score, weakest))
                    parents.append(parent)
                else:
                    done.append(
                        Scored(actions.sketch_of(made, given), score, weakest, _usage(made, needed, given))
                    )
            if not grown:
                break
            beam, past = grown, past[:, :, parents]
        return sorted(done, key=lambda one: -one.score)[:width]

    def chances(self, given: Input, written: Sequence[Sequence[Action]]) -> list[Floats]:
        """For each decision of each sequence, the log-probability of every choice there.

        It takes one pass of the decoder, in which sequences that begin alike share those steps.
        """
        choices, _, past, decode = self._encoded(given)
        steps: dict[tuple[tuple[int, ...], int], int] = {}
        paths = [
            [
                steps.setdefault((tuple(d.choice for d in some[:at]), one.slot), len(steps))
                for at, one in enumerate(some)
            ]
            for some in written
        ]
        bias = np.full((len(steps), len(steps)), _SHUT, np.float32)
        for path in paths:
            bias[np.ix_(path, path)] = np.triu(np.full((len(path), len(path)), _SHUT), 1)
        previous = choices[[made[-1] if made else actions.END for made, _ in steps]]
        slots, depths = np.array([(slot, len(made)) for made, slot in steps]).T.copy()
        (logits,), _ = decode(previous[None], slots[None], depths, bias, past)
        masked = (
            np.where([d.allowed for d in some], logits[path], -np.inf)
            for some, path in zip(written, paths, strict=True)
        )
        return [rows - np.logaddexp.reduce(rows, axis=1, keepdims=True) for rows in masked]

    def _encoded(self, given: Input) -> tuple[Floats, Floats, Floats, Callable[..., list[Floats]]]:
        """Each choice's vector, the log-odds that each place is needed, an empty past, and the decoder."""
        ids, of_question = pieces_of(given.words, self._tokenize)
        names = [self._name(text) for text in given.texts]
        inputs = {
            "states": np.concatenate([self._states(ids), *names])[None],
            "owners": owners_of(given, of_question, [len(name) for name in names])[None],
            "features": given.features[None],
            "pairs": given.pairs[None],
        }
        choices, keys, memory, needed = self._encode.run(None, inputs)

        def decode(*arrays: Floats) -> list[Floats]:
            inputs = dict(zip(("previous", "slots", "step", "bias", "past"), arrays, strict=True))
            return list(self._decode.run(None, inputs | {"keys": keys, "memory": memory}))

        past = np.zeros((*memory.shape[:2], 1, memory.shape[3], 0, memory.shape[5]), np.float32)
        return choices[0], needed[0], past, decode

    def _states(self, ids: Sequence[int]) -> Floats:
        states: Floats = self._read.run(None, {"ids": np.array([ids], np.int64)})[0][0]
        return states

    def _read_name(self, words: tuple[str, ...]) -> Floats:
        return self._states(pieces_of(words, self._tokenize)[0])[1:-1]
