"""The way back from extracted facts and passages to the text that they came from."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from answerpath.core.answer import Answer, Quote
from answerpath.core.passages import Passage
from answerpath.core.records import Document
from answerpath.core.spans import read_span
from answerpath.core.terms import Fact
from answerpath.store.catalog import Source
from answerpath.store.passages.split import split
from answerpath.store.snapshot import Snapshot

_SOURCES_KEPT = 64


class Originals:
    """The documents of the sources that may be used. Safe to share between threads."""

    def __init__(self, snapshot: Snapshot, sources: Sequence[Source]) -> None:
        self._snapshot = snapshot
        self._sources = {source.name: source for source in sources if source.documents}
        self._index = lru_cache(_SOURCES_KEPT)(self._read_index)

    def passage_of(self, fact: Fact) -> Passage | None:
        """The passage that an extracted fact was read from."""
        span = read_span(fact.locator)
        if not span or not (document := self._document(fact.source, span[0])):
            return None
        return next((passage for passage in split(document, fact.source) if span[1] < passage.end), None)

    def page_of(self, passage: Passage) -> Passage:
        """The passage's whole document, as one passage."""
        document = self._document(passage.source, passage.document)
        if document is None:
            return passage
        return Passage(passage.source, document.id, document.title, document.text, 0, len(document.text))

    def quoted(self, answer: Answer) -> Answer:
        """With the words that each extracted fact of its evidence rests on."""
        evidence = []
        for entry in answer.evidence if self._sources else ():
            quotes = [*entry.quotes, *filter(None, map(self._quote_of, entry.facts))]
            evidence.append(replace(entry, quotes=list(dict.fromkeys(quotes))))
        return replace(answer, evidence=evidence) if evidence else answer

    def _quote_of(self, fact: Fact) -> Quote | None:
        span, passage = read_span(fact.locator), self.passage_of(fact)
        return passage.quote(span[1] - passage.start, span[2] - passage.start) if span and passage else None

    def _document(self, source: str, identifier: str) -> Document | None:
        if source not in self._sources:
            return None
        documents, places = self._index(source)
        return documents[places[identifier]] if identifier in places else None

    def _read_index(self, source: str) -> tuple[Sequence[Document], dict[str, int]]:
        documents = self._snapshot.read_documents(self._sources[source])
        return documents, {document.id: place for place, document in enumerate(documents)}
