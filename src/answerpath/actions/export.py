"""Writing the facts out."""

import os
from collections.abc import Iterable
from typing import BinaryIO

from answerpath.core.errors import InputError
from answerpath.core.records import REMOTE
from answerpath.store.snapshot import Snapshot


def export(
    snapshot: Snapshot,
    target: str | os.PathLike[str] | BinaryIO,
    *,
    format: str | None = None,
    sources: Iterable[str] | None = None,
) -> int:
    """Write the facts as CSV or Turtle that `add` reads back. Return how many were written."""
    from answerpath.sources.formats.export import write_export

    chosen = snapshot.select(sources)
    if remote := next((source for source in chosen if REMOTE in source.reading), None):
        raise InputError(f"the facts of {remote.name} stay on that server; export them with its own tools")
    return write_export([snapshot.read(source) for source in chosen], target, format)
