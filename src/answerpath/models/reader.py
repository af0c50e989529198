"""The extractive reader: tinyroberta-squad2 points at the words of a text that answer a question."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from answerpath.models.fetch import ModelFiles, models_folder
from answerpath.models.transformer import Transformer

READER = ModelFiles(
    "deepset/tinyroberta-squad2",
    "12b287c9df677e28b07f0a023850dba68c997dbf",
    {
        "config.json": "7ce4cd7a367750fda5a31ac623632463a07f853fc65b1079c27ff4e8bb52ad67",
        "tokenizer.json": "33465117406b9007673e8ba283f7f1383d9b5094df947481af60eec94ed7d7bd",
        "model.safetensors": "39955cbf5f636762a2ef642b718c8c6e172d153c94a13de40b37efd00822cd80",
    },
)
_FIRST, _SEPARATOR = 0, 2
_MAX_TOKENS = 512
_MAX_QUESTION_TOKENS = 96
_MAX_ANSWER_TOKENS = 30
_SPANS = 8


@dataclass(frozen=True, slots=True)
class Span:
    """`text[start:end]` as an answer.

    `margin` is its log-odds against "the text does not say"; `share` its probability among all spans.
    """

    start: int
    end: int
    margin: float
    share: float


class Reader:
    """Thread-safe. The model is downloaded and read when first used."""

    def __init__(self, folder: Path | None = None) -> None:
        self.model = Transformer(READER, folder)

    @staticmethod
    def load() -> Reader:
        """The reader that this process shares."""
        return _shared(models_folder())

    def read(self, question: str, text: str) -> list[Span]:
        """The likeliest answers, best first, in whole words. About the first 400 tokens of text count."""
        asked = self.model.tokens(question)[0][-_MAX_QUESTION_TOKENS:]
        ids, places = self.model.tokens(text)
        prefix = [_FIRST, *asked, _SEPARATOR, _SEPARATOR]
        count = min(len(ids), _MAX_TOKENS - len(prefix) - 1)
        if not count:
            return []
        logits = self.model.run([*prefix, *ids[:count], _SEPARATOR])
        starts, ends = logits[len(prefix) : -1].T
        lengths = np.arange(count)[None, :] - np.arange(count)[:, None]
        allowed = (lengths >= 0) & (lengths < _MAX_ANSWER_TOKENS)
        scores = np.where(allowed, starts[:, None] + ends[None, :] - logits[0].sum(), -np.inf).ravel()
        total = np.logaddexp.reduce(scores)
        spans: dict[tuple[int, int], Span] = {}
        for cell in np.argsort(-scores, kind="stable")[: min(3 * _SPANS, int(allowed.sum()))]:
            start, end = places[cell // count][0], places[cell % count][1]
            margin = float(scores[cell])
            spans.setdefault((start, end), Span(start, end, margin, float(np.exp(margin - total))))
        return list(spans.values())[:_SPANS]


_shared = lru_cache(maxsize=4)(Reader)
