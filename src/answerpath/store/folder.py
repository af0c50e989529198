"""The workspace folder: where snapshots come from and transactions begin."""

import errno
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from answerpath.core.errors import StoreError
from answerpath.store.cache import CACHE, Cache
from answerpath.store.catalog import (
    CATALOG,
    FOLDERS,
    READERS,
    Catalog,
    commit_catalog,
    read_catalog,
    read_header,
)
from answerpath.store.locks import WRITE_LOCK, Lease, write_lock
from answerpath.store.snapshot import Snapshot, reading
from answerpath.store.sweep import sweep
from answerpath.store.writer import Writer


class Store:
    """A workspace on disk. Nothing is created until the first write. Safe to share between threads."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self.cache = Cache(self.folder)
        self._latest: tuple[bytes, Snapshot] | None = None
        self._loading = threading.Lock()
        self._writer: int | None = None  # the thread that is inside `write`
        self._wrote = False

    @property
    def exists(self) -> bool:
        """Whether anything was ever committed."""
        return self.snapshot().version > 0

    def snapshot(self) -> Snapshot:
        """The latest state: the same object until any process commits. It never waits for a writer."""
        latest = self._latest
        if latest and latest[0] == read_header(self.folder):
            return latest[1]
        with self._loading, reading(self.folder):
            while True:
                header, catalog = read_catalog(self.folder)
                latest = self._latest
                if latest and latest[0] == header:
                    return latest[1]
                lease = Lease(self.folder, catalog.token)
                # With no lease, a later commit may have cleared these files already.
                if lease.held or header == read_header(self.folder):
                    snapshot = Snapshot(self.folder, catalog, lease, latest[1] if latest else None)
                    self._latest = header, snapshot
                    return snapshot

    @contextmanager
    def write(self, waiting: Callable[[], None] | None = None) -> Iterator[Writer]:
        """One transaction: all of it is committed when the block ends, or none of it if the block raises.

        Writers queue; `waiting` is called once if this one must.
        """
        if self._writer == threading.get_ident():
            raise StoreError("A write cannot start inside another write to the same workspace.")
        self.snapshot()  # refuses a damaged or newer workspace before anything is touched
        created = [folder for folder in (self.folder, *self.folder.parents) if not folder.exists()]
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with write_lock(self.folder, waiting), self._transaction() as writer:
                yield writer
        except OSError as error:
            full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
            remedy = "Free some space and try again. " if full else ""
            raise StoreError(
                f"Cannot write to the workspace {self.folder}: {error}. {remedy}Its earlier state is whole."
            ) from error
        finally:
            for folder in created:
                with suppress(OSError):
                    folder.rmdir()  # only if the first write left it empty

    def close(self) -> None:
        """Let go of the latest snapshot. The store can still be used."""
        self._latest = None
        if self._wrote and read_header(self.folder):
            self._wrote = False
            # Files that a snapshot was keeping at the time of the write may be free by now.
            with suppress(OSError), write_lock(self.folder, wait=False):
                sweep(self.folder)

    @contextmanager
    def _transaction(self) -> Iterator[Writer]:
        header, catalog = read_catalog(self.folder)
        self._writer = threading.get_ident()
        try:
            for name in FOLDERS:
                (self.folder / name).mkdir(exist_ok=True)
            if not header:  # from now on, data files with no catalogue mean damage and not debris
                catalog = commit_catalog(self.folder, Catalog())
            sweep(self.folder)
            # The write lock keeps this snapshot's files in place, so it needs no lease.
            writer = Writer(Snapshot(self.folder, catalog, None), catalog)
            yield writer
            writer.commit()
            self._latest = None
            self._wrote = True
        finally:
            self._writer = None
            sweep(self.folder)
            if not catalog.version:
                self._remove_if_unused()

    def _remove_if_unused(self) -> None:
        with suppress(OSError, StoreError):
            catalog = read_catalog(self.folder)[1]
            if not catalog.version:
                for name in (f"{READERS}/{catalog.token}.lease", CATALOG, CACHE):
                    (self.folder / name).unlink(missing_ok=True)
                for name in FOLDERS:
                    with suppress(OSError):
                        (self.folder / name).rmdir()
                (self.folder / WRITE_LOCK).unlink()
