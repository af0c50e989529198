"""The frozen text encoder: all-MiniLM-L6-v2, quantised, on ONNX Runtime."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from answerpath.core.errors import ModelError
from answerpath.models.fetch import ModelFiles, fetch, models_folder
from answerpath.models.inference import once, open_session, open_tokenizer, token_ids

Floats = NDArray[np.float32]

_MODEL = "onnx/model_quantized.onnx"
ENCODER = ModelFiles(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    {
        _MODEL: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
        "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    },
)
DIMENSION = 384
_MODEL_BYTES = 22_972_370  # a different size is another model: checking the hash would slow every start
_MAX_TOKENS = 256
_FIRST, _LAST, _UNKNOWN = 101, 102, 100


def unit(vectors: Floats) -> Floats:
    """Scale each row to length one. A row of zeros stays so."""
    lengths = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    scaled: Floats = vectors / np.maximum(lengths, 1e-9)
    return scaled


class Encoder:
    """Turns text into unit vectors. Thread-safe; the model is read when first used.

    Each text gets a pass of its own. The model picks its quantisation scale for a whole batch, so a text's
    vector, and with it an answer, would otherwise depend on what it was batched with.
    """

    name = f"{ENCODER.repository}@{ENCODER.revision[:12]}/int8"

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        # Apart, because a question whose words are all cached needs only the tokenizer.
        self._tokenizer = once(self._fetched, open_tokenizer)
        self._session = once(self._fetched, lambda fetched: open_session(fetched / _MODEL))

    @staticmethod
    def load() -> Encoder:
        """The encoder that this process shares."""
        return _shared(models_folder())

    def embed(self, texts: Sequence[str]) -> Floats:
        """One vector for each text, of which the first 256 tokens count."""
        vectors = np.zeros((len(texts), DIMENSION), np.float32)
        for row, text in enumerate(texts):
            vectors[row] = self._run(self.tokens(text)).mean(axis=0)
        return unit(vectors)

    def tokens(self, text: str) -> list[int]:
        return token_ids(self._tokenizer(), text)

    def rarity(self, word: str) -> float:
        """From 0 for the commonest English words to 1 for one that the vocabulary has to spell out.

        The vocabulary lists its whole words by falling frequency, from position 1996 on.
        """
        pieces = self.tokens(word)
        if len(pieces) != 1 or pieces[0] == _UNKNOWN:
            return 1.0
        return float(np.log1p(max(pieces[0] - 1995, 0)) / np.log(60_000))

    def _run(self, tokens: list[int]) -> Floats:
        ids = np.array([[_FIRST, *tokens[: _MAX_TOKENS - 2], _LAST]], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vectors: Floats = self._session().run(None, inputs)[0][0]
        return vectors

    def _fetched(self) -> Path:
        folder = fetch(ENCODER, self._folder)
        if (folder / _MODEL).stat().st_size != _MODEL_BYTES:
            raise ModelError(
                f"{folder / _MODEL} is not {self.name}, the encoder that the planner was trained on. "
                f"Delete {folder} and run `answerpath download`."
            )
        return folder


_shared = lru_cache(maxsize=4)(Encoder)
