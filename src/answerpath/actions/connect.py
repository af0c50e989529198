"""Making a database the workspace's graph, and reading its schema and names again."""

from collections.abc import Callable, Sequence
from typing import get_args
from urllib.parse import urlsplit

from answerpath.actions.change import Added, Status
from answerpath.core.errors import InputError
from answerpath.core.records import REMOTE, Role
from answerpath.sources.vocabulary import NAME_WORDS, RDF_ROLES, role_of, words
from answerpath.store.catalog import check_one_graph
from answerpath.store.folder import Store
from answerpath.store.remote.connection import Connection
from answerpath.store.remote.source import Names, profiles_of, read_remote

_NAMING_WORDS = (*NAME_WORDS, "id", "key", "code", "uri")


def connect(
    store: Store,
    url: str | None,
    graphs: Sequence[str] | None,
    names: Names | None,
    timeout: float | None,
    waiting: Callable[[], None] | None = None,
) -> Added:
    """What is not given is as it was, if the address is the same. A failure changes nothing."""
    sources = store.snapshot().sources
    earlier = next((source for source in sources if REMOTE in source.reading), None)
    if url is None and earlier is None:
        raise InputError("this workspace is not connected to a server; give its address")
    if names not in (None, *get_args(Names)):
        raise InputError(f"names must be auto, local or server, not {names!r}")
    kept = earlier.reading[REMOTE] if earlier and url in (None, earlier.key) else {}
    given = {"url": url, "graphs": graphs, "timeout": timeout}
    connection = Connection(**kept.get("connection", {}) | {k: v for k, v in given.items() if v is not None})
    check_one_graph(connection.url, sources)
    roles = role_of if connection.is_bolt else lambda iri: RDF_ROLES.get(iri, Role.PLAIN)
    where = names or kept.get("names", "auto")
    data = read_remote(connection, urlsplit(connection.url).netloc, where, roles, _naming)
    with store.write(waiting) as writer:
        replaced = [source for source in writer.snapshot.sources if REMOTE in source.reading]
        for source in replaced:
            writer.drop(source.key)
        writer.put(data)
    for source in replaced:
        store.cache.clear(profiles_of(source))
    source = store.snapshot().source(data.key)
    status: Status = "replaced" if replaced else "added"
    return Added(source.name, source.key, status, source.facts, 0, dict(source.reading), source.warnings)


def _naming(key: str) -> int | None:
    return _NAMING_WORDS.index(words(key)) if words(key) in _NAMING_WORDS else None
