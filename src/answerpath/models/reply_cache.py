"""Replies that were paid for, kept so that no call is made twice. Keys are hashes: no prompt is stored."""

import json
import sqlite3
import warnings
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path

from answerpath.models.calls import Reply

REPLIES_FILE = "replies.sqlite"
_TABLE = "CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, reply TEXT NOT NULL)"
_BUSY_SECONDS = 30


class ReplyCache:
    """Any number of threads and processes may share the file. Each reply is committed as it arrives.

    If the file cannot be used, calls go on without it, after a warning.
    """

    def __init__(self, path: Path) -> None:
        self._path = path

    def get(self, key: str) -> Reply | None:
        rows = self._run("SELECT reply FROM replies WHERE key = ?", [key]) if self._path.exists() else []
        try:
            return replace(Reply(**json.loads(rows[0][0])), cached=True) if rows else None
        except (ValueError, TypeError):
            return None

    def put(self, key: str, reply: Reply) -> None:
        self._run("INSERT OR REPLACE INTO replies VALUES (?, ?)", [key, json.dumps(asdict(reply))])

    def drop(self, key: str) -> None:
        self._run("DELETE FROM replies WHERE key = ?", [key])

    def _run(self, statement: str, values: Sequence[str]) -> list[tuple[str]]:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=_BUSY_SECONDS)) as database, database:
                database.execute("PRAGMA synchronous = NORMAL")
                database.execute(_TABLE)
                return database.execute(statement, values).fetchall()
        except (sqlite3.Error, OSError) as error:
            warnings.warn(f"Replies are not cached, as {self._path} cannot be used: {error}", stacklevel=1)
            return []
