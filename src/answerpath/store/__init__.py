"""Persistence and plan execution."""

from answerpath.store.catalog import Source
from answerpath.store.folder import Store
from answerpath.store.snapshot import Snapshot
from answerpath.store.writer import Writer

__all__ = ["Snapshot", "Source", "Store", "Writer"]
