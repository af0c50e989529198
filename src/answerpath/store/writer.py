"""A transaction. It makes new files beside the old ones, and no reader knows of them until the commit."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from answerpath.core.examples import Example
from answerpath.core.records import REMOTE, Role, SourceData
from answerpath.store import data
from answerpath.store.catalog import (
    DATA,
    Catalog,
    Source,
    check_one_graph,
    commit_catalog,
    find_source,
    with_short_names,
)
from answerpath.store.files import Seal, flush, is_intact, new_id, seal
from answerpath.store.index.segment import Segment
from answerpath.store.index.stack import update_index
from answerpath.store.snapshot import Snapshot


class Writer:
    """Made by `Store.write`. A call that raises changes nothing, so the transaction may go on after it."""

    def __init__(self, snapshot: Snapshot, catalog: Catalog) -> None:
        self.snapshot = snapshot
        self._folder = snapshot.folder
        self._before = catalog
        self._sources = {source.key: source for source in catalog.sources}
        self._examples = catalog.examples
        self._state = dict(catalog.state)

    def put(self, source: SourceData) -> None:
        """Store a source, in place of any with the same key."""
        identity = new_id()
        fact_name, document_name = f"{DATA}/{identity}.facts", f"{DATA}/{identity}.documents"
        rows = data.write_facts(self._folder / fact_name, source.facts, source.name)
        documents = data.write_documents(self._folder / document_name, source.documents)
        self._sources[source.key] = Source(
            id=identity,
            key=source.key,
            name=source.name,
            given_name=source.name,
            added=datetime.now(UTC).isoformat(timespec="seconds"),
            facts=source.reading[REMOTE]["facts"] if REMOTE in source.reading else 0,
            rows=rows,
            documents=documents,
            roles={relation: Role(role) for relation, role in source.roles.items() if role != Role.PLAIN},
            reading=json.loads(json.dumps(source.reading)),
            warnings=tuple(source.warnings),
            fact_file=seal(self._folder, fact_name) if rows else None,
            document_file=seal(self._folder, document_name) if documents else None,
        )

    def drop(self, name: str) -> None:
        """Remove the source with this key, short name or path."""
        del self._sources[find_source(self._sources, name).key]

    def read(self, name: str) -> SourceData:
        """A source as it now stands in this transaction."""
        return data.read_source(self._folder, find_source(self._sources, name))

    def add_examples(self, examples: Iterable[Example]) -> None:
        """A later example replaces one with the same question, but a model's never replaces a user's."""
        stored = {example.question: example for example in data.read_examples(self._folder, self._examples)}
        for example in examples:
            earlier = stored.get(example.question)
            if earlier is None or example.origin == "user" or earlier.origin == "model":
                stored[example.question] = example
        self._keep_examples(list(stored.values()))

    def remove_examples(self, questions: Iterable[str] | None = None) -> int:
        """Remove the examples with these questions, or all. Return how many."""
        if questions is None and self._examples and not is_intact(self._folder, self._examples):
            self._examples = None
        stored, chosen = data.read_examples(self._folder, self._examples), set(questions or ())
        kept = [] if questions is None else [example for example in stored if example.question not in chosen]
        if len(kept) < len(stored):
            self._keep_examples(kept)
        return len(stored) - len(kept)

    def set_state(self, name: str, content: bytes | None) -> None:
        """Keep these bytes under a name. None deletes them."""
        if content is None:
            self._state.pop(name, None)
        else:
            self._state[name] = self._new_file("state", content)

    def commit(self) -> None:
        """Called by `Store.write` when its block ends."""
        sources = tuple(self._sources.values())
        catalog = replace(self._before, sources=sources, examples=self._examples, state=self._state)
        if catalog == self._before:
            return
        for source in sources:
            if REMOTE in source.reading:
                check_one_graph(source.key, sources)
        old = set(self._before.files())
        for file in catalog.files():
            if file not in old:
                flush(self._folder / file.name)
        flush(self._folder / DATA)
        if sources != self._before.sources:
            catalog = replace(catalog, sources=with_short_names(sources))
            catalog, segments = update_index(self._folder, catalog, self._folder)
            catalog = replace(catalog, sources=tuple(_counted(catalog.sources, segments)))
        commit_catalog(self._folder, replace(catalog, version=catalog.version + 1))

    def _keep_examples(self, examples: list[Example]) -> None:
        self._examples = self._new_file("examples", data.encode_examples(examples)) if examples else None

    def _new_file(self, suffix: str, content: bytes) -> Seal:
        name = f"{DATA}/{new_id()}.{suffix}"
        (self._folder / name).write_bytes(content)
        return seal(self._folder, name)


def _counted(sources: Iterable[Source], segments: Sequence[Segment]) -> Iterator[Source]:
    """The sources, each new one with its number of distinct facts."""
    facts: Counter[str] = Counter()
    pieces = Counter(source for segment in segments for source in segment.source_ids)
    for segment in segments:
        for (_, qualifier), counts in zip(segment.lanes, segment.counts, strict=True):
            for position, count in () if qualifier else counts:
                facts[segment.source_ids[position]] += count
    for source in sources:
        if source.facts:
            yield source
        elif pieces[source.id] > 1:  # one piece may repeat a fact of another
            from answerpath.store.query.adjacency import Adjacency  # other writes need not load plans

            yield replace(source, facts=sum(Adjacency(segments, [source]).count_facts().values()))
        else:
            yield replace(source, facts=facts[source.id])
