"""Folders that other modules derive from the sources, such as a text index. Each can be rebuilt."""

import errno
import hashlib
import json
import re
import shutil
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from answerpath.store.catalog import DERIVED
from answerpath.store.files import Seal, flush, is_intact, new_id, seal

_RECORD = ".derived.json"
_FINISHED = re.compile(r"[0-9a-f]{32}")
_UNFINISHED = re.compile(r"([0-9a-f]{32})-[0-9a-f]{32}\.draft")


def derived_id(name: str, key: str, source_ids: Sequence[str]) -> str:
    return hashlib.sha256(json.dumps([name, key, sorted(source_ids)]).encode()).hexdigest()[:32]


def is_built(place: Path) -> bool:
    record = _record(place)
    return record is not None and all(is_intact(place, file) for file in record["files"])


def build_derived(
    place: Path, token: str, name: str, source_ids: Sequence[str], build: Callable[[Path], object]
) -> None:
    """Build beside `place`, then move in. `token` is the lease that keeps writers from clearing the draft."""
    draft = place.with_name(f"{token}-{new_id()}.draft")
    place.parent.mkdir(exist_ok=True)
    draft.mkdir()
    try:
        build(draft)
        names = [path.relative_to(draft).as_posix() for path in draft.rglob("*") if path.is_file()]
        files = [asdict(seal(draft, file)) for file in names]
        record = {"name": name, "sources": list(source_ids), "built": time.time_ns(), "files": files}
        (draft / _RECORD).write_text(json.dumps(record), encoding="ascii")
        for file in names:
            flush(draft / file)
        if place.exists() and not is_built(place):
            shutil.rmtree(place, ignore_errors=True)
        try:
            draft.rename(place)
        except OSError as error:  # another process may have been quicker
            if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
                raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def clear_stale(
    folder: Path, source_ids: Collection[str], readers: Collection[str], *, superseded: bool
) -> None:
    """Delete abandoned drafts, folders with a source that is gone and, if asked, those a newer one covers."""
    stale, records = [], []
    for place in (folder / DERIVED).glob("*"):
        if draft := _UNFINISHED.fullmatch(place.name):
            if draft[1] not in readers:
                stale.append(place)
        elif _FINISHED.fullmatch(place.name):
            record = _record(place)
            if record and all(source in source_ids for source in record["sources"]):
                records.append((record["built"], record["name"], set(record["sources"]), place))
            else:
                stale.append(place)
    newer: dict[str, list[set[str]]] = {}
    for _, name, sources, place in sorted(records, key=lambda record: -record[0]):
        if superseded and any(sources <= other for other in newer.get(name, ())):
            stale.append(place)
        newer.setdefault(name, []).append(sources)
    for place in stale:
        shutil.rmtree(place, ignore_errors=True)


def _record(place: Path) -> dict[str, Any] | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        record = json.loads((place / _RECORD).read_bytes())
        return {
            "name": str(record["name"]),
            "sources": list(map(str, record["sources"])),
            "built": int(record["built"]),
            "files": [Seal(**fields) for fields in record["files"]],
        }
    return None
