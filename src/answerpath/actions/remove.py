"""Dropping sources, in one transaction."""

import os
from collections.abc import Callable

from answerpath.actions.change import Change
from answerpath.core.errors import InputError
from answerpath.store.folder import Store


def remove(
    store: Store, *names: str | os.PathLike[str], waiting: Callable[[], None] | None = None
) -> list[str]:
    """Drop sources by name or path, or all those from a folder. Return their names."""
    with store.write(waiting) as writer:
        change = Change(writer, writer.snapshot, None, dry=False)
        doomed = {}
        for name in (os.fspath(name) for name in names):
            try:
                sources = [writer.snapshot.source(name)]
            except InputError:
                if not (sources := [writer.snapshot.source(key) for key in change.under(name)]):
                    raise
            doomed.update({source.key: source.name for source in sources})
        for key in doomed:
            change.drop(key)
        change.link()
    return list(doomed.values())
