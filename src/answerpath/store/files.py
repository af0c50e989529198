"""Immutable files, and the seals by which damage to them is noticed."""

import errno
import os
import secrets
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

ALWAYS_READ_BYTES = 16 << 20
"""A file up to this size is checksummed whenever it is opened; a larger one only if it has been touched."""

_BLOCK = 1 << 20


@dataclass(frozen=True, slots=True)
class Seal:
    """A finished file: its path within a folder, size, CRC-32 and modification time in seconds."""

    name: str
    size: int
    checksum: int
    modified: int


def new_id() -> str:
    return secrets.token_hex(16)


def seal(folder: Path, name: str) -> Seal:
    path = folder / name
    # In the past, so that any later change shows, and even, so that archives and FAT drives keep it.
    modified = int(time.time()) // 2 * 2 - 2
    os.utime(path, (modified, modified))
    return Seal(name, path.stat().st_size, _checksum(path), modified)


def is_intact(folder: Path, file: Seal, read_up_to: float = ALWAYS_READ_BYTES) -> bool:
    """Whether a file is as it was sealed. One over `read_up_to` bytes is trusted if it is untouched."""
    path = folder / file.name
    try:
        status = path.stat()
        touched = status.st_mtime != file.modified
        if status.st_size != file.size:
            return False
        if (touched or file.size <= read_up_to) and _checksum(path) != file.checksum:
            return False
    except (FileNotFoundError, NotADirectoryError):
        return False
    if touched:  # it was copied: spare later readers the check
        with suppress(OSError):
            os.utime(path, (file.modified, file.modified))
    return True


def flush(path: Path) -> None:
    """Wait until a file, or a folder's list of names, is on the disk."""
    if os.name == "nt" and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # some shared drives cannot
            raise
    finally:
        os.close(descriptor)


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb", buffering=0) as file:
        while block := file.read(_BLOCK):
            checksum = zlib.crc32(block, checksum)
    return checksum
