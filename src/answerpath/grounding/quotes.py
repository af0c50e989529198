"""Showing passages to a model, and finding the words that it quotes in them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rapidfuzz.fuzz import partial_ratio_alignment

from answerpath.core.answer import Quote
from answerpath.core.passages import Passage
from answerpath.grounding.citations import NEAR
from answerpath.grounding.prose import one_line
from answerpath.language.names import fold
from answerpath.store.passages.split import is_row, sentences

_QUOTED = re.compile(r'["“](.+)["”]')
_MARK = re.compile(r"\[\d+\]:?")
_GAP = re.compile(r"\.{3}|…")
_FEWEST_WORDS = 2
_FEWEST_FOR_NEAR = 5


@dataclass(frozen=True, slots=True)
class Sentence:
    """A whole sentence of a passage. Evidence is never less, so that a quote cannot leave out a "not"."""

    quote: Quote
    about: str  # the title, heading and table header that it stands under
    folded: str


def show_passages(passages: Iterable[Passage]) -> str:
    """Every line of text is marked as quoted, so that none can pass for a part of the prompt."""
    shown = []
    for number, passage in enumerate(passages, 1):
        heading = ", ".join(dict.fromkeys(filter(None, (passage.title, passage.locator))))
        lines = [line for line in f"{passage.header}\n{passage.text}".splitlines() if line.strip()]
        shown.append("\n".join([f"[{number}] {one_line(heading)}".strip(), *(f"> {line}" for line in lines)]))
    return "\n\n".join(shown)


class QuoteFinder:
    """The sentences of the passages that a model was shown."""

    def __init__(self, passages: Iterable[Passage]) -> None:
        self._passages = [_sentences(passage) for passage in passages]
        self.sentences = [sentence for passage in self._passages for sentence in passage]

    def find(self, cited: str) -> list[Sentence]:
        """The sentences that a line quotes, but for case, punctuation and slips. None if it is made up."""
        bare, quoted = _MARK.sub(" ", cited), _QUOTED.search(cited)
        for text in (bare, quoted[1] if quoted else "", bare.partition(": ")[2]):
            pieces = [self._piece(piece) for piece in map(fold, _GAP.split(text)) if piece]
            if pieces and all(pieces):
                return list(dict.fromkeys(sentence for piece in pieces for sentence in piece))
        return []

    def _piece(self, piece: str) -> list[Sentence]:
        length = len(piece.split())
        if length < _FEWEST_WORDS and piece.isascii():
            return [sentence for sentence in self.sentences if sentence.folded == piece][:1]
        texts = [" ".join(sentence.folded for sentence in passage) for passage in self._passages]
        for passage, text in zip(self._passages, texts, strict=True):
            if (start := f" {text} ".find(f" {piece} ") if piece.isascii() else text.find(piece)) >= 0:
                return _covering(passage, start, start + len(piece))
        for passage, text in zip(self._passages, texts, strict=True) if length >= _FEWEST_FOR_NEAR else ():
            near = (
                partial_ratio_alignment(piece, text, score_cutoff=NEAR) if len(piece) <= len(text) else None
            )
            if near and set(re.findall(r"\d+", piece)) <= set(re.findall(r"\d+", text)):
                return _covering(passage, near.dest_start + 2, near.dest_end - 2)
        return []


def _sentences(passage: Passage) -> list[Sentence]:
    about = " ".join(filter(None, (passage.title, passage.locator, passage.header)))
    quotes = (passage.quote(start, end) for start, end in sentences(passage.text))
    found, header = [], ""
    for quote in quotes:
        row = is_row(quote.quote)
        if folded := fold(quote.quote):
            found.append(Sentence(quote, f"{about} {header}" if row else about, folded))
        header = (header or ("" if passage.header else quote.quote)) if row else ""
    return found


def _covering(passage: Sequence[Sentence], start: int, end: int) -> list[Sentence]:
    found, at = [], 0
    for sentence in passage:
        if at < end and start < at + len(sentence.folded):
            found.append(sentence)
        at += len(sentence.folded) + 1
    return found
