"""Who is using a workspace: the one writer, and the readers whose files must outlive later commits.

The operating system drops both kinds of lock when their process dies, so none is ever stale.
"""

import os
import sys
import weakref
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from answerpath.store.catalog import READERS

WRITE_LOCK = "write.lock"


def write_lock(
    folder: Path, waiting: Callable[[], None] | None = None, *, wait: bool = True
) -> AbstractContextManager[object]:
    """Be the only writer. `waiting` is told if there is a queue. Without `wait`, raise TimeoutError."""
    from filelock import FileLock

    lock = FileLock(folder / WRITE_LOCK)
    try:
        return lock.acquire(timeout=0)
    except TimeoutError:
        if not wait:
            raise
        if waiting:
            waiting()
        return lock.acquire()


class Lease:
    """While this object lives, writers leave the files of one commit in place. Taking it never waits."""

    def __init__(self, folder: Path, token: str) -> None:
        self.held = False
        self.release: Callable[[], object] = lambda: None
        try:
            descriptor = os.open(folder / READERS / f"{token}.lease", os.O_RDONLY)
        except OSError:
            return
        self.release = weakref.finalize(self, os.close, descriptor)
        self.held = _try_lock(descriptor, shared=True) and os.fstat(descriptor).st_nlink > 0


def end_lease(path: Path, *, delete: bool) -> bool:
    """Whether no reader holds this lease. If so, and if asked, delete it before one can take it."""
    if sys.platform == "win32":  # a file that is open cannot be deleted
        try:
            if delete:
                path.unlink()
        except PermissionError:
            return False
        return delete
    with path.open("r+b") as file:
        free = _try_lock(file.fileno(), shared=False)
        if free and delete:
            path.unlink()
        return free


def _try_lock(descriptor: int, *, shared: bool) -> bool:
    if sys.platform == "win32":
        return True
    import fcntl

    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except OSError:  # a file system with no locks: nobody can hold one
        return not shared
    return True
