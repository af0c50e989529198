"""Opening a database so that it stays as it is while it is read, and nothing is written beside it."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from answerpath.sources.formats.detect import SQLITE_LOGS, SQLITE_MAGIC
from answerpath.sources.reading import Reading

_READ_VERSION, _WAL = 19, b"\x02"  # the header's byte that says which kind of log the file has


@contextmanager
def opened(path: Path, content: Iterable[bytes], reading: Reading) -> Iterator[sqlite3.Connection]:
    """`content` is the file's unpacked bytes. It is used only if SQLite cannot read the file itself."""
    path = path.resolve()
    try:
        with ExitStack() as stack:
            header, before = _header(path), _state(path)
            plain = header.startswith(SQLITE_MAGIC)
            logs = [log for log, state in zip(SQLITE_LOGS, before[1:], strict=True) if plain and state]
            if plain and not logs:
                # Even a reader would make `-wal` and `-shm` files, unless the file is called immutable.
                unlocked = header[_READ_VERSION:] == _WAL
                address = f"{path.as_uri()}?mode=ro&immutable={int(unlocked)}"
            else:
                copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), "copy")
                if plain:
                    for end in ("", *logs):
                        shutil.copyfile(f"{path}{end}", f"{copy}{end}")
                    _check_unchanged(_state(path) == before, reading)
                else:
                    with copy.open("wb") as file:
                        file.writelines(content)
                unlocked, address = False, copy.as_uri()
            db = stack.enter_context(closing(sqlite3.connect(address, uri=True, check_same_thread=False)))
            db.text_factory = lambda data: _text(data, reading)
            db.execute("PRAGMA trusted_schema = OFF")
            db.execute("BEGIN")
            yield db
            if unlocked:
                _check_unchanged(_state(path)[0] == before[0], reading)
    except sqlite3.Error as error:
        raise reading.error(_explained(error)) from error
    except OSError as error:
        raise reading.error(f"cannot be read: {error.strerror or error}") from error


def _header(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(_READ_VERSION + 1)


def _state(path: Path) -> list[tuple[int, int] | None]:
    """The size and time of the file and of each log; None for one that is missing or empty."""
    files = [Path(f"{path}{end}") for end in ("", *SQLITE_LOGS)]
    states = [file.stat() if file.is_file() else None for file in files]
    return [(state.st_size, state.st_mtime_ns) if state and state.st_size else None for state in states]


def _check_unchanged(same: bool, reading: Reading) -> None:
    if not same:
        raise reading.error("it changed while it was read; try again, or add a backup of it")


def _text(data: bytes, reading: Reading) -> str:
    """SQLite stores as text whatever bytes it is given."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        if not reading.options.encoding:
            reading.warn("some of its text is not UTF-8, and was read as cp1252; --encoding names another")
        return data.decode(reading.options.encoding or "cp1252", "replace")


def _explained(error: sqlite3.Error) -> str:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code == sqlite3.SQLITE_NOTADB:
        return "it is not a SQLite database, or it is encrypted; add a decrypted copy, or name its --format"
    if code == sqlite3.SQLITE_CORRUPT:
        return f"the database is damaged or cut short ({error}); copy it again, or try sqlite3's .recover"
    if code == sqlite3.SQLITE_BUSY:
        return "another program has locked the database; try again when it has finished"
    return f"SQLite cannot read it: {error}"
