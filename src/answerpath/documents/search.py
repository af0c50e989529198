"""Finds the passages that bear on a question."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import TYPE_CHECKING

import numpy as np

from answerpath.core.errors import InputError
from answerpath.core.passages import SEARCH_MODES, Hit, Passage
from answerpath.core.progress import Progress
from answerpath.documents.analysis import Analysed, Query, best_rows
from answerpath.documents.links import follow_links
from answerpath.documents.ranker import Walk
from answerpath.documents.weights import shipped
from answerpath.models.encoder import DIMENSION, Encoder
from answerpath.models.on_cluster import embed_on
from answerpath.store.passages.corpus import Corpus, Floats
from answerpath.store.passages.words import name_key

if TYPE_CHECKING:
    from answerpath.runtime.cluster import Cluster

_PASSAGES_KEPT = 1024
_FEW_PASSAGES = 200  # so few are encoded in about a second
_CLOSE_IN_MEANING = 0.3  # cosine


class Searcher:
    """Searches one fixed corpus. Safe to share between threads."""

    def __init__(self, corpus: Corpus, encoder: Encoder) -> None:
        self.corpus = corpus
        self.encoder = encoder
        self.analysed: Callable[[int], Analysed] = lru_cache(_PASSAGES_KEPT)(partial(Analysed, corpus))
        self._vectors: Floats | None = None
        self._encoding = threading.Lock()

    def search(
        self,
        question: str,
        k: int = 5,
        mode: str = "full",
        progress: Progress | None = None,
        cluster: Cluster | None = None,
    ) -> list[Hit]:
        """The best `k` passages, best first. In `full` mode a score is the chance that the passage is needed.

        `progress` is told of passages being encoded, which `vectors` mode does once, on `cluster` if given.
        """
        if mode not in SEARCH_MODES:
            raise InputError(f"There is no search mode {mode!r}. Choose from {', '.join(SEARCH_MODES)}.")
        if k < 1:
            raise InputError(f"k must be at least 1, not {k}.")
        if not question.strip():
            raise InputError("The question is empty.")
        if not self.corpus.size:
            return []
        if mode == "vectors":
            return self._hits(self._similarities(question, progress, cluster), k)
        query = Query(self.corpus, question)
        if mode == "words":
            return self._hits(query.scores, k)
        if mode == "full":
            walk = self.walk(query)
            rest = [row for row in best_rows(query.scores, k) if row not in walk.chances]
            return [
                Hit(self.analysed(row).passage, walk.chances.get(row, 0.0), walk.via(row))
                for row in (walk.ranked() + rest)[:k]
            ]
        scores, via = follow_links(query, self.analysed, by_words=mode == "fast")
        return [Hit(self.corpus.passage(r), float(scores[r]), via.get(r)) for r in best_rows(scores, k)]

    def walk(self, query: Query) -> Walk:
        """The ranker's view of a question. In a small corpus, meaning stands in where no word matches."""
        walk = Walk(query, self.analysed).run(shipped("ranker"))
        if not walk.rows and 0 < self.corpus.size <= _FEW_PASSAGES:
            scores = self._similarities(query.text)
            close = best_rows(scores * (scores >= _CLOSE_IN_MEANING), _FEW_PASSAGES)
            walk.chances = walk.first_chances = {row: float(scores[row]) for row in close}
        return walk

    def about(self, name: str, k: int = 5) -> list[Passage]:
        """The passages whose subject goes by this name: titled ones first, then in their documents' order."""
        key = name_key(name)
        found = self.corpus.about([key])
        if key not in found:
            return []
        rows, namings = found[key]
        return [self.corpus.passage(row) for row in rows[np.argsort(-namings, kind="stable")[:k]].tolist()]

    def mentioning(self, name: str, k: int = 5) -> list[Passage]:
        """The passages that mention this name."""
        found = self.corpus.mentioning([name_key(name)]).values()
        return [self.corpus.passage(row) for rows in found for row in rows[:k].tolist()]

    def _hits(self, scores: Floats, k: int) -> list[Hit]:
        return [Hit(self.corpus.passage(row), float(scores[row])) for row in best_rows(scores, k)]

    def _similarities(
        self, question: str, progress: Progress | None = None, cluster: Cluster | None = None
    ) -> Floats:
        def embed(passages: Iterable[Passage], count: int) -> Floats:
            vectors = np.zeros((count, DIMENSION), np.float32)
            texts = (f"{passage.title}\n{passage.header}\n{passage.text}" for passage in passages)
            made = embed_on(cluster, list(texts)) if cluster else (self.encoder.embed([t])[0] for t in texts)
            for row, vector in enumerate(made):
                vectors[row] = vector
                if progress:
                    progress(row + 1, count)
            return vectors

        with self._encoding:
            if self._vectors is None:
                self._vectors = self.corpus.vectors(self.encoder.name, embed)
        scores: Floats = self._vectors @ self.encoder.embed([question])[0]
        return scores
