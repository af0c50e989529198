"""Passages: the pieces of documents that are searched, read and quoted."""

from dataclasses import dataclass
from typing import Any

from answerpath.core.answer import Quote

SEARCH_MODES = {
    "full": "words, names and links, weighed by the ranker",
    "fast": "words, and one step along links",
    "words": "BM25 alone",
    "vectors": "meaning alone; the first use encodes every passage",
    "links": "names alone: the passages that the question names, and those that they name",
}


@dataclass(frozen=True, slots=True)
class Passage:
    """A run of one document: `text == document.text[start:end]`.

    `locator` is the page or heading that it stands under. `header` is the header row of the table that it
    continues, so that its cells can be understood without the passage before it.
    """

    source: str
    document: str
    title: str
    text: str
    start: int
    end: int
    locator: str | None = None
    header: str = ""

    def quote(self, start: int = 0, end: int | None = None) -> Quote:
        """The words between two offsets of this passage, placed in their document."""
        words = self.text[start:end]
        first = self.start + start
        return Quote(self.source, self.document, words, first, first + len(words), self.locator)


@dataclass(frozen=True, slots=True)
class Hit:
    """A passage that a search found. `via` is the name that led to it from another passage, if one did."""

    passage: Passage
    score: float
    via: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """The hit as JSON data."""
        passage = self.passage
        return {
            "source": passage.source,
            "document": passage.document,
            "quote": passage.text,
            "start": passage.start,
            "end": passage.end,
            "score": round(self.score, 6),
            "title": passage.title,
            "locator": passage.locator,
            "via": self.via,
        }
