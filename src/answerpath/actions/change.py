"""One transaction on the sources: what is read, dropped and linked, and the report of it."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from answerpath.core.errors import InputError, StoreError
from answerpath.core.records import SourceData
from answerpath.language.phrases import first_few
from answerpath.sources.account import describe, is_header, link_warnings, needs_linking
from answerpath.sources.folders import fingerprint, list_folder
from answerpath.sources.options import DEFAULTS, ReadOptions
from answerpath.sources.read import source_key
from answerpath.sources.read_many import File, is_document, read_files
from answerpath.store.snapshot import Snapshot
from answerpath.store.writer import Writer

if TYPE_CHECKING:
    from answerpath.runtime.cluster import Cluster

Status = Literal["added", "replaced", "unchanged", "relinked", "removed", "skipped"]
ReadProgress = Callable[[str, int], None]
_NAMES_SHOWN = 5
_SKETCHES = "sketches of tables"


@dataclass(frozen=True, slots=True)
class Added:
    """What `add` did with one source. `reading` says how it was read, as JSON data."""

    name: str
    key: str
    status: Status
    facts: int = 0
    documents: int = 0
    reading: dict[str, Any] = field(default_factory=dict, repr=False, hash=False)
    warnings: tuple[str, ...] = ()

    def describe(self) -> list[str]:
        """How it was read, in words."""
        return describe(self.reading)

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "warnings": list(self.warnings)}


def _existing(item: str | os.PathLike[str]) -> Path:
    text = os.fspath(item)
    path = Path(text).expanduser()
    if text and os.path.exists(path):
        return path
    if "://" in text:
        raise InputError("addresses are not fetched; download the file, or `connect` to a server", path=text)
    raise InputError("there is no such file or folder", path=text or "''")


class Change:
    """The sources as a transaction leaves them. In a dry run, `writer` belongs to a scratch workspace."""

    def __init__(self, writer: Writer, before: Snapshot, progress: ReadProgress | None, *, dry: bool) -> None:
        self._writer, self._before, self._progress, self._dry = writer, before, progress, dry
        self._stored = {source.key: source for source in before.sources}
        self._readings = {source.key: source.reading for source in before.sources}
        self._written: set[str] = set()
        self._done: dict[str, Added] = {}
        self._facts_changed = self.documents_changed = False

    def add(
        self, items: Sequence[object], options: ReadOptions, prune: bool, cluster: Cluster | None
    ) -> None:
        paths = [_existing(item) if isinstance(item, str | os.PathLike) else None for item in items]
        marks = {path: fingerprint(path) for path in paths if path and not os.path.isdir(path)}
        sources = read_files([File(path, options) for path in paths if path and path in marks], cluster)
        for item, path in zip(items, paths, strict=True):
            if path is None:
                from answerpath.sources.formats.objects import read_object

                self._put(read_object(item, options))
            elif path in marks:
                self._add_file(next(sources), options, marks[path], required=True)
            else:
                self._add_folder(path, options, prune, cluster)

    def _add_file(
        self, source: SourceData, options: ReadOptions, mark: str | None, *, required: bool
    ) -> None:
        source.reading.update(fingerprint=mark, options=options.given())
        self._put(source, required=required)

    def _add_folder(self, folder: Path, options: ReadOptions, prune: bool, cluster: Cluster | None) -> None:
        if options.name:
            raise InputError("--name names one file, but each file of a folder is a source", path=str(folder))
        paths, others = list_folder(folder, self._before.folder)
        gone = [key for key in self.under(str(folder)) if not os.path.exists(key)]
        if not paths and not gone:
            raise InputError("holds no file of a format that can be read", path=str(folder))
        due: list[tuple[File, str, str | None]] = []
        for path in paths:
            key, name, mark = source_key(path), path.relative_to(folder).as_posix(), fingerprint(path)
            known = self._readings.get(key, {})
            # A file keeps the options that it was added with, until others are given.
            own = ReadOptions(**known.get("options", {})) if options == DEFAULTS else options
            self._done.setdefault(key, Added(name, key, "unchanged"))  # holds its place in the report
            if not mark or (mark, own.given()) != (known.get("fingerprint"), known.get("options")):
                due.append((File(path, own, name), key, mark))
        sources = read_files([file for file, _, _ in due], cluster)
        for ((path, own, name), key, mark), source in zip(due, sources, strict=True):
            try:
                self._add_file(source, own, mark, required=False)
            except InputError as error:
                # One unreadable document does not hold up a thousand. A table's bad row does.
                if not is_document(path) or error.line:
                    raise
                kept = " Its earlier version is kept." if key in self._stored else ""
                self._done[key] = Added(name, key, "skipped", warnings=(f"{error}{kept}",))
        unknown = first_few([path.name for path in others], _NAMES_SHOWN)
        notes = [f"files of no known format were left out: {unknown}"] if others else []
        if prune:
            for key in gone:
                self.drop(key)
        elif gone:
            names = first_few([self._stored[key].name for key in gone], _NAMES_SHOWN)
            notes.append(f"files that are gone are still in the workspace: {names}; --prune drops them")
        if notes:
            self._done[str(folder)] = Added(str(folder), source_key(folder), "skipped", warnings=tuple(notes))

    def under(self, folder: str) -> list[str]:
        """The keys of the stored sources that came from this folder."""
        if not folder or "\0" in folder:
            return []
        prefix = os.path.join(os.path.realpath(os.path.expanduser(folder)), "")
        return [key for key in self._stored if key.startswith(prefix) and key in self._readings]

    def _put(self, source: SourceData, *, required: bool = True) -> None:
        counts = [0, 0]

        def counted(items: Iterable[Any], at: int, size: Callable[[Any], int]) -> Iterator[Any]:
            for item in items:
                counts[at] += size(item)
                if self._progress:
                    self._progress(source.name, sum(counts))
                yield item
            if at and not any(counts) and required and not is_header(source.reading):
                raise InputError(
                    " ".join(["holds no facts and no text.", *source.warnings]), path=source.name
                )

        facts, documents = counted(source.facts, 0, len), counted(source.documents, 1, lambda _: 1)
        self._writer.put(replace(source, facts=facts, documents=documents))
        if not any(counts) and not is_header(source.reading):
            source.warnings.append("holds no facts and no text")
        earlier = self._stored.get(source.key)
        self._facts_changed |= bool(counts[0] or (earlier and earlier.rows))
        self.documents_changed |= bool(counts[1])
        self._readings[source.key] = source.reading
        self._written.add(source.key)
        status: Status = "replaced" if earlier else "added"
        self._done[source.key] = Added(source.name, source.key, status, warnings=tuple(source.warnings))

    def drop(self, key: str) -> None:
        if not self._dry:
            self._writer.drop(key)
        del self._readings[key]
        self._facts_changed |= bool(self._stored[key].rows)
        self._done[key] = Added(self._stored[key].name, key, "removed")

    def link(self) -> None:
        """Bring the links between sources up to date. They depend on the sources, and not on their order."""
        if not self._facts_changed:
            return
        if not needs_linking(self._readings.values()):
            self._writer.set_state(_SKETCHES, None)
            return
        from answerpath.sources.linking.links import Relinking

        def read(key: str) -> SourceData:
            return self._writer.read(key) if key in self._written else self._before.read(key)

        self._continue_tables(read)
        relinking = Relinking(self._readings, read, set(self._written), self._sketches())
        self._writer.set_state(_SKETCHES, relinking.sketches)
        for source in relinking.sources():
            self._writer.put(source)
            self._written.add(source.key)
            news = set(link_warnings(source.reading)) - set(link_warnings(self._readings[source.key]))
            if news or source.reading.get("links") != self._readings[source.key].get("links"):
                done = self._done.get(source.key) or Added(source.name, source.key, "relinked")
                status = "relinked" if done.status == "unchanged" else done.status
                self._done[source.key] = replace(
                    done, status=status, warnings=(*done.warnings, *sorted(news))
                )

    def _sketches(self) -> bytes | None:
        try:
            return self._before.state(_SKETCHES)
        except StoreError:  # they only save time, and are made again
            return None

    def _continue_tables(self, read: Callable[[str], SourceData]) -> None:
        from answerpath.sources.series.rewrite import continued, series_warnings

        changed = self._written | (self._stored.keys() - self._readings.keys())
        for source in continued(self._readings, read, changed):
            self._writer.put(source)
            self._written.add(source.key)
            self._readings[source.key] = source.reading
            done = self._done.get(source.key) or Added(source.name, source.key, "relinked")
            status = "relinked" if done.status == "unchanged" else done.status
            warnings = (*done.warnings, *series_warnings(source.reading))
            self._done[source.key] = replace(done, status=status, warnings=warnings)

    def report(self, after: Snapshot) -> list[Added]:
        stored = {**self._stored, **{source.key: source for source in after.sources}}
        results = []
        for done in self._done.values():
            if done.status not in ("removed", "skipped") and (source := stored.get(done.key)):
                done = replace(done, name=source.name, reading=json.loads(json.dumps(source.reading)))
                done = replace(done, facts=source.facts, documents=source.documents)
            results.append(done)
        return results
