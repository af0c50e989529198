"""What a question may use, and the engines that are built on it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from answerpath.core.errors import InputError
from answerpath.core.model_settings import ModelSettings
from answerpath.core.progress import Progress
from answerpath.core.records import REMOTE, only_document_tables
from answerpath.core.settings import Settings
from answerpath.core.spans import EXTRACTION
from answerpath.models.encoder import Encoder
from answerpath.sources.account import document_tables
from answerpath.store.catalog import Source
from answerpath.store.folder import Store
from answerpath.store.snapshot import Snapshot

if TYPE_CHECKING:
    from answerpath.core.graph import Graph
    from answerpath.core.passages import Hit
    from answerpath.documents.embeddings import EndpointSearch
    from answerpath.documents.search import Searcher
    from answerpath.models.client import Client
    from answerpath.runtime.cluster import Cluster
    from answerpath.strategies.crossing import CrossingStrategy
    from answerpath.strategies.document_tables import TablesOrText
    from answerpath.strategies.extractive import ExtractiveStrategy
    from answerpath.strategies.local import LocalStrategy
    from answerpath.strategies.originals import Originals

LESSONS = "planner"  # the name in the store of what `learn` found, and of the planner's cache


class Scope:
    """What a question may use: one state of the workspace, some or all of its sources, and its settings.

    It builds each engine when first needed and keeps it. Safe to share between threads.
    """

    def __init__(
        self,
        store: Store,
        snapshot: Snapshot,
        names: Sequence[str] | None,
        settings: Settings,
        client: Callable[[ModelSettings], Client],
    ) -> None:
        self._store, self._names, self._client = store, names, client
        self.client = partial(client, settings.models)
        self.snapshot = snapshot
        self.sources = tuple(map(self._as_seen, snapshot.select(names)))
        self.settings = settings
        self.has_facts = any(source.rows for source in self.sources)
        self.has_documents = any(source.documents for source in self.sources)
        self.cache = store.cache
        self.has_extracted = any(EXTRACTION in source.reading for source in self.sources)

    def _as_seen(self, source: Source) -> Source:
        return source

    @cached_property
    def graph(self) -> Graph:
        return self.snapshot.graph(self.sources)

    @cached_property
    def local(self) -> LocalStrategy:
        from answerpath.strategies.local import LocalStrategy

        lessons = self.snapshot.state(LESSONS)
        return LocalStrategy(
            self.graph,
            Encoder.load(),
            {source.name: source.reading for source in self.sources if source.rows},
            lessons=lessons,
            examples=self.snapshot.examples() if lessons else (),
            vocabulary=self.settings.vocabulary,
            cache=self.cache.within(LESSONS),
        )

    @cached_property
    def searcher(self) -> Searcher:
        from answerpath.documents.search import Searcher
        from answerpath.store.passages.corpus import open_corpus

        return Searcher(open_corpus(self.snapshot, [source.key for source in self.sources]), Encoder.load())

    @cached_property
    def extractive(self) -> ExtractiveStrategy:
        from answerpath.models.reader import Reader
        from answerpath.strategies.extractive import ExtractiveStrategy

        return ExtractiveStrategy(self.searcher, Reader.load())

    @cached_property
    def offline(self) -> LocalStrategy | ExtractiveStrategy | CrossingStrategy:
        """The strategy that needs no language model: for facts, for documents, or for both."""
        if not (self.has_facts and self.has_documents):
            return self.local if self.has_facts else self.extractive
        from answerpath.strategies.crossing import CrossingStrategy

        return CrossingStrategy(self.local, self.graph, self.extractive)

    @property
    def without_tables(self) -> Scope:
        """The scope as it would be if the tables in its documents gave no facts."""
        return self._tables_as_text or self

    @cached_property
    def _tables_as_text(self) -> Scope | None:
        if not any(document_tables(source.reading) for source in self.sources):
            return None
        return _TablesAsText(self._store, self.snapshot, self._names, self.settings, self._client)

    @cached_property
    def answering(self) -> LocalStrategy | ExtractiveStrategy | CrossingStrategy | TablesOrText:
        """As `offline`, but it weighs the tables in documents against their text."""
        text = self.without_tables
        # Beside a server's graph, no plan can run on the workspace's own facts.
        if text is self or any(REMOTE in source.reading for source in self.sources):
            return text.offline
        from answerpath.strategies.document_tables import TablesOrText

        return TablesOrText(self.local, text.offline, {s.name: s.reading for s in self.sources})

    @cached_property
    def originals(self) -> Originals:
        from answerpath.strategies.originals import Originals

        return Originals(self.snapshot, self.sources)

    @cached_property
    def _endpoint(self) -> EndpointSearch | None:
        from answerpath.documents.embeddings import EndpointSearch

        model = self.settings.models.embed
        return EndpointSearch(self.searcher.corpus, self.client(), model) if model else None

    def search(
        self,
        question: str,
        k: int,
        mode: str,
        progress: Progress | None = None,
        cluster: Cluster | None = None,
    ) -> list[Hit]:
        if mode == "vectors" and k > 0 and self._endpoint:
            return self._endpoint.search(question, k, progress)
        return self.searcher.search(question, k, mode, progress, cluster)


class _TablesAsText(Scope):
    def _as_seen(self, source: Source) -> Source:
        return replace(source, rows=0) if only_document_tables(source.reading) else source

    @cached_property
    def graph(self) -> Graph:
        return self.snapshot.graph(source for source in self.sources if source.rows)


def existing(store: Store) -> Snapshot:
    """The latest state, or an error if nothing was ever added: that is most often a mistyped folder."""
    snapshot = store.snapshot()
    if not snapshot.version:
        raise InputError(
            f"there is no workspace at {store.folder}. Make one with `answerpath add FILE`, name another "
            "with --db, or ask a file directly with --from FILE"
        )
    return snapshot
