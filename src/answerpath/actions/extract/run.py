"""One extraction, from its estimate to its commit. The cache of replies is its checkpoint."""

import hashlib
import json
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from itertools import chain

import pyarrow as pa

from answerpath.actions.extract.assembly import ROLES, Assembly
from answerpath.actions.extract.routing import Router
from answerpath.actions.extract.statements import Extract, extract_request, read_extract
from answerpath.core.answer import Usage
from answerpath.core.errors import InputError, ModelError, StoreError
from answerpath.core.model_settings import ModelSettings
from answerpath.core.passages import Passage
from answerpath.core.progress import Progress
from answerpath.core.records import SourceData
from answerpath.core.spans import EXTRACTION, SPAN_PATTERN
from answerpath.grounding.deciders import Decider
from answerpath.models.calls import FatalModelError, UnusableReply, estimate_tokens
from answerpath.models.client import Client
from answerpath.models.on_cluster import map_calls
from answerpath.runtime.cluster import Cluster
from answerpath.sources.batches import from_rows
from answerpath.store.catalog import Source
from answerpath.store.folder import Store
from answerpath.store.passages.split import split
from answerpath.store.snapshot import Snapshot

_OUTPUT_SHARE = 2.5  # tokens of JSON for each token of a passage: a guess, for the estimate
_FAILURES_IN_A_ROW = 8  # after which the server is taken to be down


@dataclass(frozen=True, slots=True)
class Extraction:
    """What an extraction did. In an estimate, `usage` is what its uncached passages are expected to take.

    `dropped` counts items that were malformed or not in the text, and `skipped` the passages left out.
    """

    sources: int
    documents: int
    passages: int
    usage: Usage
    nodes: int = 0
    edges: int = 0
    dropped: int = 0
    skipped: int = 0
    routing: Mapping[str, int] = field(default_factory=dict)
    normalised: Mapping[str, int] = field(default_factory=dict)

    def to_dict(self) -> dict[str, object]:
        return asdict(self)


def extracting_model(models: ModelSettings) -> str:
    model = models.for_role("extract")
    if not model or model.startswith("jev:"):
        raise InputError("extraction needs a chat model; give --model openai:NAME or anthropic:NAME")
    return model


class Extractor:
    """For the chosen sources' documents, leaving out any source that was already extracted in this way."""

    def __init__(
        self,
        snapshot: Snapshot,
        names: Sequence[str] | None,
        client: Client,
        models: ModelSettings,
        method: str,
        schema: Mapping[str, str] | None,
    ) -> None:
        self._snapshot, self._client, self._schema = snapshot, client.for_run(), schema
        self._model = extracting_model(models)
        self._decider = Decider(self._client, models.for_role("decide"), method)
        stronger = models.for_role("escalate") if self._decider.model else models.escalate
        self._stronger = (
            Decider(self._client, stronger) if stronger not in (None, self._decider.model) else None
        )
        way = json.dumps([self._model, self._decider.model, stronger, method, schema])
        self._way = hashlib.sha256(way.encode()).hexdigest()[:16]
        self._sources = [
            source
            for source in snapshot.select(names)
            if source.documents and source.reading.get(EXTRACTION, {}).get("way") != self._way
        ]
        self._passages = [
            passage
            for source in sorted(self._sources, key=lambda source: source.key)
            for document in snapshot.read_documents(source)
            for passage in split(document, source.name)
        ]

    def estimate(self) -> Extraction:
        asked = ((passage, extract_request(passage)) for passage in self._passages)
        due = [(passage, request) for passage, request in asked if not self._client.has(self._model, request)]
        sent = sum(estimate_tokens(request.system + request.prompt) for _, request in due)
        made = round(_OUTPUT_SHARE * sum(estimate_tokens(passage.text) for passage, _ in due))
        return self._report(Usage(0, len(due), sent, made, self._client.price(self._model, sent, made)))

    def run(
        self, store: Store, skip_bad_rows: bool, progress: Progress | None, cluster: Cluster | None
    ) -> Extraction:
        """Nothing is stored unless every passage is done, so a resumed run gives what a clean one would."""
        started = time.perf_counter()
        extracts = self._extract_all(skip_bad_rows, progress, cluster)
        chosen = {source.key for source in self._sources}
        others = [source for source in self._snapshot.sources if source.rows and source.key not in chosen]
        router = Router(self._snapshot.graph(others) if others else None, self._decider, self._stronger)
        assembly = Assembly(router)
        for done, extract in enumerate(extracts, 1):
            assembly.add(extract)
            if progress:
                progress((len(self._passages) + done) // 2, len(self._passages))
        normalised = assembly.normalise(self._schema, self._decider) if self._schema and extracts else {}
        seconds = time.perf_counter() - started
        report = replace(
            self._report(self._client.ledger.usage(seconds)),
            nodes=sum(bool(node.documents) for node in router.nodes.values()),
            edges=len({(edge.subject, edge.relation, edge.object) for edge in assembly.edges}),
            dropped=sum(extract.dropped for extract in extracts),
            skipped=len(self._passages) - len(extracts),
            routing=dict(+router.counts),
            normalised=normalised,
        )
        usage = self._client.ledger.usage(seconds, cached=True)
        self._store(store, assembly, usage, whole=not report.skipped)
        return report

    def _report(self, usage: Usage) -> Extraction:
        documents = sum(source.documents for source in self._sources)
        return Extraction(len(self._sources), documents, len(self._passages), usage)

    def _extract_all(
        self, skip_bad_rows: bool, progress: Progress | None, cluster: Cluster | None
    ) -> list[Extract]:
        extracts, failures, in_a_row = [], [], 0
        outcomes = map_calls(partial(_attempt, model=self._model), self._passages, self._client, cluster)
        for done, (passage, outcome) in enumerate(zip(self._passages, outcomes, strict=True), 1):
            if isinstance(outcome, Extract):
                extracts.append(outcome)
                in_a_row = 0
            elif not (skip_bad_rows and isinstance(outcome, UnusableReply)):
                failures.append((passage, outcome))
                in_a_row += 1
                if isinstance(outcome, FatalModelError) or in_a_row == _FAILURES_IN_A_ROW:
                    break
            if progress:
                progress(done // 2, len(self._passages))
        if failures:
            raise self._failure(*failures[0], {extract.passage for extract in extracts})
        return extracts

    def _failure(self, passage: Passage, error: ModelError, done: set[Passage]) -> ModelError:
        every = {(one.source, one.document) for one in self._passages}
        left = {(one.source, one.document) for one in self._passages if one not in done}
        skipping = " --skip-bad-rows leaves out such passages." if isinstance(error, UnusableReply) else ""
        return type(error)(
            f"{passage.document}: {str(error).rstrip('.')}. "
            f"{len(every) - len(left):,} of {len(every):,} documents were extracted. The workspace has the "
            "text of all, and no facts until all are done. Run the same command again: "
            f"it pays only for the rest.{skipping}"
        )

    def _store(self, store: Store, assembly: Assembly, usage: Usage, *, whole: bool) -> None:
        """A source holds its own extracted facts, so whatever replaces or removes it undoes them."""
        rows = assembly.rows()
        with store.write() as writer:
            current = {source.id for source in writer.snapshot.sources}
            if changed := [source.name for source in self._sources if source.id not in current]:
                raise StoreError(f"{changed[0]} changed during the extraction. Run it again.")
            for source in self._sources:
                data = writer.read(source.key)
                share = source.documents / sum(one.documents for one in self._sources)
                account = {
                    "model": self._model,
                    "way": self._way if whole else None,
                    "cost_usd": None if usage.cost_usd is None else share * usage.cost_usd,
                    "model_calls": share * usage.model_calls,
                }
                facts = chain(_own_facts(source, data), from_rows(rows.get(source.name, ())))
                reading = {**data.reading, EXTRACTION: account}
                writer.put(replace(data, facts=facts, roles={**ROLES, **data.roles}, reading=reading))


def _attempt(passage: Passage, client: Client, model: str) -> Extract | ModelError:
    try:
        return client.ask(model, extract_request(passage), partial(read_extract, passage))
    except ModelError as error:
        return error


def _own_facts(source: Source, data: SourceData) -> Iterator[pa.RecordBatch]:
    """Those that the file itself states, without an earlier extraction's."""
    for batch in data.facts:
        locators = batch["locator"].to_pylist() if EXTRACTION in source.reading else ()
        own = [not re.search(SPAN_PATTERN, locator or "") for locator in locators]
        yield batch.filter(pa.array(own)) if own else batch
