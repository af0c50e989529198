"""The files of a folder that can be read, and whether one has changed."""

import hashlib
import os
from pathlib import Path

from answerpath.core.errors import InputError
from answerpath.sources.decoding import byte_blocks, suffix_of
from answerpath.sources.formats.detect import SQLITE_LOGS, SQLITE_MAGIC, SUFFIXES
from answerpath.sources.options import DEFAULTS

_HASHED_BYTES = 16 << 20  # a larger file is known by its size and times
_TOOL_FOLDERS = ("__pycache__", "node_modules", "__MACOSX")
_SYSTEM_FILES = ("Thumbs.db", "desktop.ini")


def list_folder(folder: Path, workspace: Path) -> tuple[list[Path], list[Path]]:
    """The files of a known format at any depth, and the others. Hidden files are in neither."""

    def refuse(error: OSError) -> None:
        raise InputError(f"cannot be read: {error.strerror}", path=error.filename)

    known: list[Path] = []
    others: list[Path] = []
    visited = {os.path.realpath(workspace)}
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _TOOL_FOLDERS)
        for name in sorted(names):
            if not name.startswith((".", "~$")) and name not in _SYSTEM_FILES:
                path = Path(parent, name)
                if _is_known(path):
                    known.append(path)
                elif not (name.endswith((*SQLITE_LOGS, "-shm")) and name.rpartition("-")[0] in names):
                    others.append(path)
    return known, others


def _is_known(path: Path) -> bool:
    """Many programs call their own files `.db`, so such a file must show that it is SQLite's."""
    if suffix_of(path) not in SUFFIXES or not path.is_file():
        return False
    try:
        return suffix_of(path) != ".db" or next(byte_blocks(path, DEFAULTS), b"").startswith(SQLITE_MAGIC)
    except InputError:
        return False


def fingerprint(path: Path) -> str | None:
    """Differs whenever the file's content does. None for a pipe, or a file that cannot be read."""
    log = Path(f"{os.path.realpath(path)}-wal")  # a database's latest changes are only there
    own, logged = _mark(path), _mark(log)
    return f"{own}-{logged}" if own and logged else own


def _mark(path: Path) -> str | None:
    try:
        if not path.is_file():
            return None
        status = path.stat()
        if status.st_size > _HASHED_BYTES:
            return f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"
        return hashlib.sha256(path.read_bytes()).hexdigest()[:32]
    except OSError:
        return None
