"""Search by meaning, with vectors from a model at an endpoint."""

import json
import threading
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from answerpath.core.errors import ModelError
from answerpath.core.passages import Hit, Passage
from answerpath.core.progress import Progress
from answerpath.documents.analysis import best_rows
from answerpath.models.calls import Request
from answerpath.models.client import Client
from answerpath.models.encoder import unit
from answerpath.runtime.workers import map_in_threads
from answerpath.store.passages.corpus import Corpus, Floats

_BATCH = 64  # texts in one call


class EndpointSearch:
    """The first search embeds every passage that may be used. Safe to share between threads."""

    def __init__(self, corpus: Corpus, client: Client, model: str) -> None:
        self._corpus, self._client, self._model = corpus, client, model
        self._vectors: Floats | None = None
        self._lock = threading.Lock()

    def search(self, question: str, k: int, progress: Progress | None = None) -> list[Hit]:
        if not self._corpus.size:
            return []
        with self._lock:
            if self._vectors is None:
                self._vectors = self._index(progress)
        (asked,) = self._embed([question])
        if len(asked) != self._vectors.shape[1]:
            raise ModelError(f"{self._model} now gives vectors of another length than it gave the passages.")
        scores = self._vectors @ asked
        return [Hit(self._corpus.passage(row), float(scores[row])) for row in best_rows(scores, k)]

    def _index(self, progress: Progress | None) -> Floats:
        corpus, embed = self._corpus, partial(self._embed_passages, progress)
        if corpus.size == corpus.rows:
            return corpus.vectors(self._client.identity(self._model), embed)
        # The stored vectors cover whole segments, and a source that may not be used must not be sent.
        rows = [row for row in range(corpus.rows) if corpus.passage(row).source]
        allowed = embed(map(corpus.passage, rows), len(rows))
        vectors = np.zeros((corpus.rows, allowed.shape[1]), np.float32)
        vectors[rows] = allowed
        return vectors

    def _embed_passages(self, progress: Progress | None, passages: Iterable[Passage], count: int) -> Floats:
        texts = [f"{passage.title}\n{passage.header}\n{passage.text}".strip() for passage in passages]
        parts: list[Floats] = []
        batches = [texts[first : first + _BATCH] for first in range(0, count, _BATCH)]
        for part in map_in_threads(self._embed, batches, self._client.settings.concurrency):
            parts.append(part)
            if progress:
                progress(min(len(parts) * _BATCH, count), count)
        return np.concatenate(parts)

    def _embed(self, texts: Sequence[str]) -> Floats:
        reply = self._client.complete(self._model, Request(json.dumps(texts), task="embed"))
        return unit(np.array(json.loads(reply.text), np.float32))
