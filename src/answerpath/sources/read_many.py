"""Reading many files, with the documents among them parsed on a cluster."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from answerpath.core.errors import InputError, StoreError
from answerpath.core.records import SourceData
from answerpath.sources.decoding import suffix_of
from answerpath.sources.documents import BINARY_SUFFIXES, TEXT_SUFFIXES
from answerpath.sources.options import ReadOptions
from answerpath.sources.read import read_file

if TYPE_CHECKING:
    from answerpath.runtime.cluster import Cluster


class File(NamedTuple):
    """The arguments of `read_file`."""

    path: Path
    options: ReadOptions
    name: str = ""


def is_document(path: Path) -> bool:
    return suffix_of(path) in BINARY_SUFFIXES or suffix_of(path) in TEXT_SUFFIXES


def read_files(files: Sequence[File], cluster: Cluster | None) -> Iterator[SourceData]:
    """As `read_file` of each. Tables and graphs may not fit in memory, so the writer streams them."""
    sent = [(file, file.path.absolute()) for file in files if is_document(file.path)]
    parsed = cluster.map(_parser, sent) if cluster else None
    for file in files:
        outcome = next(parsed) if parsed and is_document(file.path) else read_file(*file)
        yield (
            replace(read_file(*file), facts=_failing(outcome)) if isinstance(outcome, InputError) else outcome
        )


def _failing(error: InputError) -> Iterator[Any]:
    """A stream that fails when it is read, as it would have here."""
    yield from ()
    raise error


def _parser() -> Callable[[tuple[File, Path]], SourceData | InputError]:
    return _parse


def _parse(item: tuple[File, Path]) -> SourceData | InputError:
    file, place = item
    if not place.exists():
        raise StoreError(f"A worker cannot see {place}. Workers must share the files, at the same paths.")
    try:
        source = read_file(place, file.options, file.name)
        facts, documents = list(source.facts), list(source.documents)
    except InputError as error:
        return error
    # A document's id is its path as it was written, in a working folder that is not the worker's.
    named = [replace(it, id=str(file.path)) if it.id == str(place) else it for it in documents]
    return replace(source, facts=facts, documents=named)
