"""Clearing what no commit and no reader needs: replaced files, and the debris of failed writes."""

import os
import re
from contextlib import suppress
from pathlib import Path

from answerpath.core.errors import StoreError
from answerpath.store.catalog import DATA, INDEX, READERS, read_catalog
from answerpath.store.derived import clear_stale
from answerpath.store.locks import end_lease

# A workspace may share its folder with the user's own files, so only names of this shape are ever deleted.
_OURS = re.compile(r"[0-9a-f]{32}\.(arrow|facts|documents|examples|state|segment|lease|draft)")


def sweep(folder: Path) -> None:
    """Call with the write lock held. What cannot be deleted now is left for the next write."""
    with suppress(OSError, StoreError):
        _, catalog = read_catalog(folder)
        needed = {file.name for file in catalog.files()} | {source.id for source in catalog.sources}
        readers = set()
        for path in (folder / READERS / name for name in _our_names(folder / READERS)):
            if path.suffix == ".draft":
                path.unlink()
            elif not end_lease(path, delete=path.stem != catalog.token):
                readers.add(path.stem)
                needed.update(path.read_text(encoding="ascii", errors="replace").split())
        for part in (DATA, INDEX):
            for name in _our_names(folder / part):
                if f"{part}/{name}" not in needed:
                    with suppress(OSError):
                        (folder / part / name).unlink()
        clear_stale(folder, needed, readers, superseded=readers <= {catalog.token})


def _our_names(folder: Path) -> list[str]:
    return list(filter(_OURS.fullmatch, os.listdir(folder))) if folder.is_dir() else []
