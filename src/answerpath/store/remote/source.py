"""A connection as one of a workspace's sources. Its rows are the survey, then the name index."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Literal

import pyarrow as pa

from answerpath.core.graph import Graph
from answerpath.core.records import REMOTE, Role, SourceData
from answerpath.core.terms import Kind
from answerpath.store.cache import Cache
from answerpath.store.catalog import Source
from answerpath.store.data import read_facts
from answerpath.store.remote import names
from answerpath.store.remote.connection import Connection
from answerpath.store.remote.graph import RemoteGraph
from answerpath.store.remote.requests import Server
from answerpath.store.remote.survey import Survey
from answerpath.store.remote.surveying import with_entailments, with_types

Names = Literal["auto", "local", "server"]
MOST_FACTS_INDEXED = 10_000_000
"""Unless told otherwise, a larger graph's names are looked up on the server."""
_SURVEY, _NAME = "survey", "name"
_ROWS_AT_ONCE = 65_536


def open_server(connection: Connection) -> Server:
    """Nothing is sent until the server is asked something."""
    if connection.is_bolt:
        from answerpath.store.remote.bolt.server import BoltServer

        return BoltServer(connection)
    from answerpath.store.remote.sparql.server import SparqlServer

    return SparqlServer(connection)


def read_remote(
    connection: Connection,
    name: str,
    where: Names,
    roles: Callable[[str], Role],
    naming: Callable[[str], int | None],
) -> SourceData:
    """Survey a server, and read its names. `roles` and `naming` are as for `Server.survey`."""
    server = open_server(connection)
    stated = server.survey(roles, naming)
    survey, facts = with_types(server, with_entailments(server, stated)), sum(stated.facts.values())
    indexed = where == "local" or (where == "auto" and facts <= MOST_FACTS_INDEXED)
    rows = list(names.entries(server.names(survey))) if indexed else []
    account = {"connection": asdict(connection), "names": where, "indexed": indexed, "facts": facts}
    warnings = []
    if not indexed:
        warnings.append("names are looked up on the server, so they must be typed whole and without slips")
    if not (survey.naming or rows):
        warnings.append("no node has a label or a name, so questions cannot name one")
    return SourceData(
        connection.url,
        name,
        _batches(survey, rows),
        roles={_SURVEY: Role.DESCRIPTION, _NAME: Role.ALIAS},
        reading={"format": "bolt" if connection.is_bolt else "sparql", REMOTE: account},
        warnings=warnings,
    )


def open_remote(folder: Path, source: Source, index: Callable[[], Graph]) -> RemoteGraph:
    account = source.reading[REMOTE]
    survey = Survey.from_json(next(read_facts(folder, source))["object"][0].as_py())
    return RemoteGraph(
        open_server(Connection(**account["connection"])),
        survey,
        index() if account["indexed"] else None,
        source.name,
        Cache(folder).within(profiles_of(source)),
    )


def profiles_of(source: Source) -> str:
    """The namespace in which a connection's profiles are cached."""
    return f"profiles of {source.id}"


def _batches(survey: Survey, rows: Iterable[tuple[str, str]]) -> Iterator[pa.RecordBatch]:
    relation, some, rest = _SURVEY, [(f"_:{_SURVEY}", survey.to_json())], iter(rows)
    while some:
        subjects, texts = zip(*some, strict=True)
        kinds = pa.array([int(Kind.TEXT)] * len(some), pa.int8())
        columns = {"subject": subjects, "relation": [relation] * len(some), "object": texts, "kind": kinds}
        yield pa.record_batch(columns)
        relation, some = _NAME, list(islice(rest, _ROWS_AT_ONCE))
