"""Bytes that are slow to work out but safe to forget. Nothing here fails or waits."""

import sqlite3
import threading
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from answerpath.store.catalog import CATALOG

CACHE = "cache.sqlite"
_TABLE = """CREATE TABLE IF NOT EXISTS entries
    (namespace TEXT, key BLOB, value BLOB, checksum INTEGER, PRIMARY KEY (namespace, key))"""
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Cache:
    """The workspace's cache. It keeps no file open between calls, so the folder can always be moved."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / CACHE
        self._writing = threading.Lock()

    def get(self, namespace: str, keys: Iterable[str]) -> dict[str, bytes]:
        found = {}
        query = "SELECT value, checksum FROM entries WHERE namespace = ? AND key = ?"
        with self._forgiving(), closing(self._connect("ro")) as database:
            database.execute("BEGIN")
            for key in keys:
                row = database.execute(query, (namespace, _encoded(key))).fetchone()
                if row and isinstance(row[0], bytes) and zlib.crc32(row[0]) == row[1]:
                    found[key] = row[0]
        return found

    def put(self, namespace: str, values: Mapping[str, bytes]) -> None:
        rows = [(namespace, _encoded(key), value, zlib.crc32(value)) for key, value in values.items()]
        self._change("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", rows)

    def clear(self, namespace: str) -> None:
        self._change("DELETE FROM entries WHERE namespace = ?", [(namespace,)])

    def within(self, namespace: str) -> "Namespace":
        return Namespace(self, namespace)

    def _change(self, statement: str, rows: Iterable[tuple[object, ...]]) -> None:
        with self._forgiving():
            if self._path.with_name(CATALOG).exists():
                with self._writing, closing(self._connect("rwc")) as database, database:
                    database.execute("PRAGMA synchronous = OFF")
                    database.execute(_TABLE)
                    database.executemany(statement, rows)

    def _connect(self, mode: str) -> sqlite3.Connection:
        return sqlite3.connect(f"{self._path.as_uri()}?mode={mode}", uri=True, timeout=0)

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE:
                with suppress(OSError):
                    self._path.unlink()


@dataclass(frozen=True, slots=True)
class Namespace:
    """One namespace of the cache, as a `ByteCache`."""

    cache: Cache
    name: str

    def get(self, key: str) -> bytes | None:
        return self.cache.get(self.name, [key]).get(key)

    def put(self, key: str, value: bytes) -> None:
        self.cache.put(self.name, {key: value})


def _encoded(key: str) -> bytes:
    return key.encode(errors="surrogatepass")
