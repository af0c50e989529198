"""One committed state of a workspace. It never changes, whatever is written later."""

from __future__ import annotations

import errno
import hashlib
import shutil
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from answerpath.core.errors import StoreError
from answerpath.core.examples import Example
from answerpath.core.records import REMOTE, Document, SourceData
from answerpath.store import data
from answerpath.store.catalog import (
    DERIVED,
    INDEX,
    Catalog,
    Source,
    commit_catalog,
    find_source,
    read_catalog,
)
from answerpath.store.derived import build_derived, derived_id, is_built
from answerpath.store.index.segment import Segment
from answerpath.store.index.stack import is_current, open_segments, update_index
from answerpath.store.locks import Lease, write_lock
from answerpath.store.sweep import sweep

if TYPE_CHECKING:
    import pyarrow as pa

    from answerpath.core.graph import Graph
    from answerpath.store.query.graph import StoredGraph

GRAPHS_KEPT = 8
_CANNOT_WRITE = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOSPC, errno.EDQUOT)


@dataclass
class _Opened:
    """What has been opened for a set of sources. Snapshots with the same sources share it."""

    lock: threading.RLock = field(default_factory=threading.RLock)
    segments: list[Segment] | None = None
    graphs: dict[frozenset[str], StoredGraph] = field(default_factory=dict)
    remote: Graph | None = None


@contextmanager
def reading(folder: Path) -> Iterator[None]:
    """Report a failure of the file system as the workspace's."""
    try:
        yield
    except OSError as error:
        raise StoreError(f"Cannot read the workspace {folder}: {error}.") from error


class Snapshot:
    """Safe to share between threads. Its files stay on the disk for as long as it is referred to."""

    def __init__(
        self, folder: Path, catalog: Catalog, lease: Lease | None, earlier: Snapshot | None = None
    ) -> None:
        self.folder = folder
        self.version = catalog.version
        self.sources = catalog.sources
        ids = " ".join(source.id for source in self.sources)
        self.data_id = hashlib.sha256(ids.encode()).hexdigest()[:32]
        self.documents = sum(source.documents for source in self.sources)
        self.has_facts = any(source.rows for source in self.sources)
        self._catalog = catalog
        self._lease = lease
        self._by_key = {source.key: source for source in self.sources}
        self._opened: _Opened = earlier._opened if earlier and earlier.data_id == self.data_id else _Opened()
        self._derived: dict[str, Path] = {}
        self._deriving = threading.RLock()

    def source(self, name: str | Source) -> Source:
        """The source with this key, short name or path."""
        return name if isinstance(name, Source) else find_source(self._by_key, name)

    def select(self, names: Iterable[str | Source] | None) -> tuple[Source, ...]:
        """These sources, or all, in the order in which they were added."""
        if names is None:
            return self.sources
        chosen = {self.source(name).id for name in ([names] if isinstance(names, str) else names)}
        return tuple(source for source in self.sources if source.id in chosen)

    @cached_property
    def facts(self) -> int:
        """Distinct facts. Where sources share a relation, counting reads all its facts."""
        with_facts = [source for source in self.sources if source.rows]
        if len(with_facts) < 2 or any(REMOTE in source.reading for source in with_facts):
            return sum(source.facts for source in with_facts)
        return sum(self.facts_by_relation.values())

    @cached_property
    def facts_by_relation(self) -> dict[str, int]:
        """Distinct facts by relation. A schema must be quick, and counts a fact once for each source."""
        return self._graph(self.sources).count_facts()

    def graph(self, sources: Iterable[str | Source] | None = None) -> Graph:
        """The graph that these sources state, as if the others had never been added."""
        chosen = self.select(sources)
        remote = next((source for source in chosen if REMOTE in source.reading), None)
        if remote is None:
            return self._graph(chosen)
        from answerpath.store.remote.source import open_remote

        with self._opened.lock, reading(self.folder):
            graph = self._opened.remote or open_remote(self.folder, remote, lambda: self._graph((remote,)))
            self._opened.remote = graph
        return graph

    def read_facts(self, source: str | Source) -> Iterator[pa.RecordBatch]:
        with reading(self.folder):
            yield from data.read_facts(self.folder, self.source(source))

    def read_documents(self, source: str | Source) -> Sequence[Document]:
        with reading(self.folder):
            return data.read_documents(self.folder, self.source(source))

    def read(self, source: str | Source) -> SourceData:
        """A source in the form in which it was put."""
        with reading(self.folder):
            return data.read_source(self.folder, self.source(source), self)

    def examples(self) -> tuple[Example, ...]:
        with reading(self.folder):
            return data.read_examples(self.folder, self._catalog.examples)

    def state(self, name: str) -> bytes | None:
        if name not in self._catalog.state:
            return None
        with reading(self.folder):
            return data.read_sealed(self.folder, self._catalog.state[name], repr(name), "Run `learn` again.")

    def state_id(self, name: str) -> str | None:
        return self._catalog.state[name].name if name in self._catalog.state else None

    def derived(
        self,
        name: str,
        key: str,
        build: Callable[[Path], object],
        sources: Iterable[str | Source] | None = None,
    ) -> Path:
        """A folder that `build` fills from these sources (by default all), unless it is there already.

        `key` says how it is built: a format version, a model. In a read-only workspace the folder
        is a temporary one that lasts as long as this snapshot.
        """
        source_ids = [source.id for source in self.select(sources)]
        identity = derived_id(name, key, source_ids)
        if identity in self._derived:
            return self._derived[identity]
        with self._deriving:
            place = self._derived.get(identity) or self.folder / DERIVED / identity
            if not self.version:
                place = self._scratch / identity
            if not is_built(place):
                try:
                    build_derived(place, self._catalog.token, name, source_ids, build)
                except OSError as error:
                    if error.errno not in _CANNOT_WRITE:
                        raise
                    place = self._scratch / identity
                    with reading(self.folder):
                        build_derived(place, self._catalog.token, name, source_ids, build)
            self._derived[identity] = place
            return place

    @cached_property
    def _scratch(self) -> Path:
        folder = tempfile.mkdtemp(prefix="answerpath-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return Path(folder)

    def _graph(self, sources: Sequence[Source]) -> StoredGraph:
        sources = [source for source in sources if source.rows]
        key = frozenset(source.id for source in sources)
        opened = self._opened
        if graph := opened.graphs.get(key):
            return graph
        from answerpath.store.query.graph import StoredGraph  # a write has no need of it

        with opened.lock, reading(self.folder):
            if key not in opened.graphs:
                for source in sources:
                    data.check_source(self.folder, source, read_up_to=0)
                if opened.segments is None:
                    opened.segments = self._open_index()
                indexed = {source for segment in opened.segments for source in segment.source_ids}
                for source in sources:
                    if source.id not in indexed and source.fact_file:
                        raise data.damaged_source(self.folder, source, source.fact_file)
                if len(opened.graphs) >= GRAPHS_KEPT:
                    del opened.graphs[next(iter(opened.graphs))]
                opened.graphs[key] = StoredGraph(opened.segments, sources)
            return opened.graphs[key]

    def _open_index(self) -> list[Segment]:
        folder, catalog = self.folder, self._catalog
        if is_current(folder, catalog):
            return open_segments(folder, catalog.segments)
        with suppress(OSError), write_lock(folder, wait=False):
            if read_catalog(folder)[1].token == catalog.token:
                try:
                    (folder / INDEX).mkdir(exist_ok=True)
                    repaired, segments = update_index(folder, catalog, folder)
                    commit_catalog(folder, repaired)
                    return segments
                finally:
                    sweep(folder)
        # A writer is busy, or the folder is read-only: this reader makes an index of its own.
        (self._scratch / INDEX).mkdir(exist_ok=True)
        return update_index(folder, catalog, self._scratch)[1]
