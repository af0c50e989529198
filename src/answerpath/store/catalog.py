"""The catalogue: the one file that says what a workspace holds. Replacing it is the commit.

It has two lines of JSON. The first, which every format must keep, has the format number, a token that is new
with each commit, and a checksum of the second.
"""

import json
import os
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from answerpath.core.errors import InputError, StoreError
from answerpath.core.records import REMOTE, Role, only_document_tables
from answerpath.language.phrases import first_few
from answerpath.store.files import Seal, flush, new_id

FORMAT = 2  # the files of format 1 are read as they are
CATALOG = "catalog.jsonl"
DATA, INDEX, DERIVED, READERS = FOLDERS = ("data", "index", "derived", "readers")
_NAMES_LISTED = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class Source:
    """A stored source. `facts` counts distinct facts and `rows` counts repeats too."""

    id: str  # new each time the source is put
    key: str
    name: str  # short, and unique in the workspace
    given_name: str
    added: str
    facts: int = 0
    rows: int = 0
    documents: int = 0
    roles: Mapping[str, Role] = field(default_factory=dict, hash=False)
    reading: Mapping[str, Any] = field(default_factory=dict, hash=False)
    warnings: tuple[str, ...] = ()
    fact_file: Seal | None = None
    document_file: Seal | None = None

    @property
    def files(self) -> list[Seal]:
        return [file for file in (self.fact_file, self.document_file) if file]


@dataclass(frozen=True, slots=True)
class SegmentEntry:
    """An index file, and how many rows of each source (by id) it holds. Some may since have been dropped."""

    file: Seal
    version: str
    rows: Mapping[str, int]


@dataclass(frozen=True, slots=True)
class Catalog:
    token: str = ""
    version: int = 0
    sources: tuple[Source, ...] = ()
    segments: tuple[SegmentEntry, ...] = ()
    examples: Seal | None = None
    state: Mapping[str, Seal] = field(default_factory=dict)

    def files(self) -> Iterator[Seal]:
        for source in self.sources:
            yield from source.files
        yield from (segment.file for segment in self.segments)
        yield from self.state.values()
        if self.examples:
            yield self.examples


_last: dict[bytes, Catalog] = {}  # by first line: a write reads it several times, and it may list thousands


def check_one_graph(url: str, sources: Iterable[Source]) -> None:
    """A plan runs in one place, so the facts are either a server's or the workspace's own."""
    with_facts = (source for source in sources if source.rows and not only_document_tables(source.reading))
    if own := next((source for source in with_facts if REMOTE not in source.reading), None):
        raise InputError(
            f"a workspace cannot hold both the facts of {own.name} and a connection to {url}; "
            "remove one, or use another workspace with --db"
        )


def read_header(folder: Path) -> bytes:
    """The first line, which differs after any commit. Empty if there is no catalogue."""
    try:
        with open(os.path.join(folder, CATALOG), "rb", buffering=256) as file:
            return file.readline(4096) or b"\n"
    except OSError:
        return b""


def read_catalog(folder: Path) -> tuple[bytes, Catalog]:
    """The first line and the catalogue. Both are empty where there is no workspace yet."""
    # Listed first: a first write makes the catalogue before any data file.
    has_data = not os.path.exists(folder / CATALOG) and any((folder / DATA).glob("[0-9a-f]" * 32 + ".*"))
    try:
        header, _, body = (folder / CATALOG).read_bytes().partition(b"\n")
    except FileNotFoundError:
        if has_data:
            raise _damaged(folder, "missing") from None
        return b"", Catalog()
    except NotADirectoryError:
        raise InputError(
            "a workspace is a folder, but this is a file. Name another place.", path=str(folder)
        ) from None
    try:
        head = json.loads(header)
        if head["format"] > FORMAT:
            raise StoreError(
                f"The workspace {folder} has format {head['format']}, from a newer answerpath; this version "
                f"reads up to format {FORMAT}. Upgrade answerpath to use it. Nothing was changed."
            )
        if head["format"] < 1 or head["checksum"] != zlib.crc32(body.strip()):
            raise _damaged(folder, "damaged")
        catalog = _last.get(header) or _remembered(header, _parse(json.loads(body)))
        return header + b"\n", catalog
    except (ValueError, KeyError, TypeError) as error:
        raise _damaged(folder, "damaged") from error


def commit_catalog(folder: Path, catalog: Catalog) -> Catalog:
    """Make this the workspace's state, under a new token. Its files must already be on the disk."""
    catalog = replace(catalog, token=new_id())
    body = json.dumps(catalog, default=_fields, check_circular=False).encode()
    header = json.dumps({"format": FORMAT, "token": catalog.token, "checksum": zlib.crc32(body)}).encode()
    needs = [file.name for file in catalog.files()] + [source.id for source in catalog.sources]
    (folder / READERS / f"{catalog.token}.lease").write_text("\n".join(needs), encoding="ascii")
    draft = folder / READERS / f"{catalog.token}.draft"
    draft.write_bytes(header + b"\n" + body + b"\n")
    flush(draft)
    os.replace(draft, folder / CATALOG)
    with suppress(OSError):  # it is committed now, and must not be reported as failed
        flush(folder)
    return _remembered(header, catalog)


def _fields(item: Any) -> dict[str, Any]:
    """As `asdict`, which would copy every source's account."""
    return {name: getattr(item, name) for name in item.__slots__}


def _remembered(header: bytes, catalog: Catalog) -> Catalog:
    _last.clear()
    _last[header] = catalog
    return catalog


def find_source(sources: Mapping[str, Source], name: str) -> Source:
    """Among sources by key, the one with this key, short name or path."""
    if name in sources:
        return sources[name]
    found = [source for source in sources.values() if source.name == name]
    if not found and "\0" not in name and (path := os.path.realpath(os.path.expanduser(name))) in sources:
        return sources[path]
    found = found or [source for source in sources.values() if source.given_name == name]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"Several sources are called {name!r}. Choose one of: {_listed(found)}.")
    known = f"The sources are: {_listed(sources.values())}." if sources else "The workspace has no sources."
    raise InputError(f"There is no source {name!r}. {known}")


def with_short_names(sources: Iterable[Source]) -> tuple[Source, ...]:
    """Name each source as it was given, with as many of its folders as tell namesakes apart."""
    sources = list(sources)
    names = [source.given_name for source in sources]
    while True:
        holders = defaultdict(list)
        for position, name in enumerate(names):
            holders[name].append(position)
        clashes = [position for same in holders.values() if len(same) > 1 for position in same]
        if not clashes:
            named = zip(sources, names, strict=True)
            return tuple(one if one.name == name else replace(one, name=name) for one, name in named)
        for position in clashes:
            key, name = sources[position].key, names[position]
            parts = key.replace(os.sep, "/").split("/")
            depth = name.count("/") + 2
            names[position] = "/".join(parts[-depth:]) if depth < len(parts) else key


def _listed(sources: Iterable[Source]) -> str:
    return first_few([source.name for source in sources], _NAMES_LISTED)


def _parse(body: dict[str, Any]) -> Catalog:
    def file(fields: dict[str, Any] | None) -> Seal | None:
        return Seal(**fields) if fields else None

    def source(fields: dict[str, Any]) -> Source:
        fields.update(
            roles={relation: Role(role) for relation, role in fields["roles"].items()},
            warnings=tuple(fields["warnings"]),
            fact_file=file(fields["fact_file"]),
            document_file=file(fields["document_file"]),
        )
        return Source(**fields)

    sources = tuple(map(source, body["sources"]))
    segments = tuple(SegmentEntry(Seal(**it["file"]), it["version"], it["rows"]) for it in body["segments"])
    state = {name: Seal(**fields) for name, fields in body["state"].items()}
    return Catalog(body["token"], body["version"], sources, segments, file(body["examples"]), state)


def _damaged(folder: Path, how: str) -> StoreError:
    return StoreError(
        f"The catalogue {folder / CATALOG} is {how}. Restore the workspace from a copy, "
        "or add the sources again to a new one."
    )
