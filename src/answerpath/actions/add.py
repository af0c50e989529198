"""Adding sources, in one transaction."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from answerpath.actions.change import Added, Change, ReadProgress
from answerpath.core.errors import InputError
from answerpath.sources.options import ReadOptions
from answerpath.store.folder import Store
from answerpath.store.snapshot import Snapshot

if TYPE_CHECKING:
    from answerpath.runtime.cluster import Cluster


def add(
    store: Store,
    *inputs: object,
    dry_run: bool = False,
    prune: bool = False,
    cluster: Cluster | None = None,
    progress: ReadProgress | None = None,
    waiting: Callable[[], None] | None = None,
    **options: Any,
) -> list[Added]:
    """Read files, folders and objects into the workspace, all or none. `options` are `ReadOptions`.

    `prune` drops the sources of a folder whose files are gone. `progress` gets a source's name, and how
    many of its facts and documents have been read.
    """
    chosen = ReadOptions(**options)
    if len(inputs) == 1 and isinstance(inputs[0], list | tuple) and all(map(_is_path, inputs[0])):
        inputs = tuple(inputs[0])
    if not inputs:
        raise InputError("nothing to add; name a file or a folder")
    if chosen.name and len(inputs) > 1:
        raise InputError("--name names one source; add the others separately")

    def run(target: Store, before: Snapshot | None) -> list[Added]:
        with target.write(waiting) as writer:
            change = Change(writer, before or writer.snapshot, progress, dry=dry_run)
            change.add(inputs, chosen, prune, cluster)
            change.link()
        after = target.snapshot()
        if after.documents and change.documents_changed and not dry_run:
            from answerpath.store.passages.corpus import open_corpus

            open_corpus(after)  # builds the passage index now, so that the first question need not
        return change.report(after)

    if not dry_run:
        return run(store, None)
    with tempfile.TemporaryDirectory(prefix="answerpath-", ignore_cleanup_errors=True) as scratch:
        return run(Store(scratch), store.snapshot())


def _is_path(item: object) -> bool:
    return isinstance(item, str | os.PathLike)
