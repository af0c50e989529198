"""How far long work has come. Any stage may report, and nobody need be watching."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[str, int, int | None], None]
"""Gets the stage in a few words, how much of it is done, and how much there is if that is known."""

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Hear of the work that this thread does within the block."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def report(stage: str, done: int, total: int | None = None) -> None:
    if watcher := _watcher.get():
        watcher(stage, int(done), total)
