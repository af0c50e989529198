"""A RoBERTa checkpoint on ONNX Runtime, converted once from safetensors without torch."""

import json
import os
import re
import tempfile
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from answerpath.core.errors import ModelError
from answerpath.models.fetch import ModelFiles, fetch
from answerpath.models.inference import once, open_session, open_tokenizer, readable, token_ids

_CONVERTED = "converted-1.onnx"  # the number changes whenever `transformer_graph` writes something else
# No tokenizer here joins what this splits, so words can be encoded one by one and keep their offsets.
_WORD = re.compile(r"'(?:s|t|re|ve|m|ll|d)\b|[^\W\d_]+|\d+|(?:[^\w\s]|_)+")


class Transformer:
    """One checkpoint with its tokenizer. Thread-safe; fetched, converted and read when first used."""

    def __init__(self, files: ModelFiles, folder: Path | None = None) -> None:
        self._files = files
        self._folder = folder
        self._parts = once(self.prepare, lambda at: (open_tokenizer(at), open_session(at / _CONVERTED)))
        self._pieces = lru_cache(maxsize=100_000)(self._encode)

    def prepare(self) -> Path:
        """Fetch and convert the model, if that has not been done. Returns its folder."""
        folder = fetch(self._files, self._folder)
        if not (folder / _CONVERTED).is_file():
            _convert(folder)
        return folder

    def tokens(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
        """Token ids, and for each the span of the word that it belongs to."""
        ids: list[int] = []
        spans: list[tuple[int, int]] = []
        for word in _WORD.finditer(text):
            spaced = word.start() > 0 and text[word.start() - 1].isspace()
            pieces = self._pieces(" " + word[0] if spaced else word[0])
            ids += pieces
            spans += [word.span()] * len(pieces)
        return ids, spans

    def run(self, ids: list[int]) -> NDArray[np.float32]:
        """The start and end logits of each token of one sequence."""
        inputs = {
            "ids": np.array(ids, np.int64),
            "segments": np.zeros(len(ids), np.int64),
            "places": np.arange(len(ids)),
        }
        output: NDArray[np.float32] = self._parts()[1].run(None, inputs)[0][0]
        return output

    def _encode(self, word: str) -> list[int]:
        text = word.encode("utf-8", "replace").decode()  # a lone surrogate is not text to the tokenizer
        return token_ids(self._parts()[0], text)


def _convert(folder: Path) -> None:
    from safetensors.numpy import load_file

    from answerpath.models.transformer_graph import build_graph

    with readable(folder):
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        model = build_graph(config, load_file(folder / "model.safetensors"))
    try:
        with tempfile.TemporaryDirectory(dir=folder, prefix=".convert-") as scratch:
            (Path(scratch) / _CONVERTED).write_bytes(model)
            os.replace(Path(scratch) / _CONVERTED, folder / _CONVERTED)
    except OSError as error:
        raise ModelError(
            f"Could not write to {folder}: {error.strerror}. Run `answerpath download` as a user who can."
        ) from error
