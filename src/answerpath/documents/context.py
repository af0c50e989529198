"""The text that the reader is shown, and the way back from its words to their passages."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from answerpath.documents.analysis import Analysed, Query
from answerpath.documents.tables import cells, header_of, is_rule
from answerpath.store.passages.mentions import heading
from answerpath.store.passages.split import ITEM, Range, is_row

_MARKUP = re.compile(r"[*`#\n\r\t]|\]\([^()\s]*\)")
_ADDRESS = re.compile(r"\b[\w-]+(?:(?:[.@/_]|://)[a-z\d][\w-]*)+")  # or a decimal, or a version
# After a number or a word, but not in 10⁶, 2³² or m²
_NOTE_MARK = re.compile(
    r"(?:(?<=[\d%])(?<!\b10)(?<!\b2)|(?<=[^\W\d⁰¹²³⁴-⁹]{3})|[.,])(?:[⁰¹²³⁴-⁹]+|\[[\d,]{1,9}\]?|\[[a-z]\]?)(?!\S)"
)
_PREFIX = 4  # letters in which a sentence's word may agree with the question's
_LIFE_EVENTS = {"birt": "born", "deat": "died", "die": "died", "spou": "marr", "wife": "marr", "husb": "marr"}


@dataclass(frozen=True, slots=True)
class Place:
    """Words that were read. They stand at `span` of the passage, or in its title if that is None."""

    passage: Analysed
    sentence: int
    span: Range | None
    text: str


class Context:
    """The passages' best sentences in their order, under their titles. Table rows are put as sentences."""

    def __init__(self, query: Query, passages: Sequence[Analysed], characters: int) -> None:
        self.text = ""
        self._starts: list[int] = []
        self._pieces: list[tuple[Analysed, int, int | None, int]] = []  # passage, sentence, offset, length
        for passage in passages:
            chosen = _best_sentences(query, passage, characters)
            for title in dict.fromkeys(filter(None, (passage.passage.title, heading(passage.passage)))):
                if chosen and not passage.text.lstrip("# ").startswith(title):
                    self._add(passage, chosen[0], None, title, ": ")
            for number in chosen:
                self._add_sentence(passage, number)

    def place(self, start: int, end: int) -> Place | None:
        """Where a range of `text` comes from. It is cut at the end of its sentence."""
        index = bisect_right(self._starts, start) - 1
        if index < 0 or start >= self._starts[index] + self._pieces[index][3]:
            return None
        passage, sentence, offset, length = self._pieces[index]
        first, last = start - self._starts[index], min(end - self._starts[index], length)
        piece = self.text[self._starts[index] : self._starts[index] + length]
        for address in _ADDRESS.finditer(piece):  # the reader may stop at a dot within one
            first = address.start() if address.start() < first < address.end() else first
            last = address.end() if address.start() < last < address.end() else last
        shown = piece[first:last]
        kept = _trimmed(shown)
        first += shown.index(kept)
        if not kept:
            return None
        if offset is None:  # in a title, where a file's name is no answer
            return None if kept.islower() else Place(passage, sentence, None, kept)
        span = offset + first, offset + first + len(kept)
        return Place(passage, sentence, span, " ".join(_NOTE_MARK.sub("", kept).split()))

    def _add(self, passage: Analysed, sentence: int, offset: int | None, text: str, ending: str) -> None:
        self._starts.append(len(self.text))
        self._pieces.append((passage, sentence, offset, len(text)))
        self.text += _MARKUP.sub(lambda markup: " " * len(markup[0]), text) + ending

    def _add_sentence(self, passage: Analysed, number: int) -> None:
        start, end = passage.sentences[number]
        sentence = passage.text[start:end]
        if not is_row(sentence):
            start += marker.end() if (marker := ITEM.match(sentence)) else 0
            ending = " " if sentence.rstrip("\"'”)")[-1:] in ".!?:" else ". "
            self._add(passage, number, start, passage.text[start:end], ending)
            return
        row, labels = cells(sentence), header_of(passage, number)
        if is_rule(sentence) or not row:
            return
        key = next((cell for cell in row if not cell.text.isdigit()), row[0])
        if len(labels) != len(row) or len(row) == 1:
            for cell in row:
                self._add(passage, number, start + cell.start, cell.text, ". " if cell is row[-1] else ": ")
            return
        for label, cell in zip(labels, row, strict=True):
            if cell is not key and cell.text:
                self.text += f"The {label.lower()} of "
                self._add(passage, number, start + key.start, key.text, " is ")
                self._add(passage, number, start + cell.start, cell.text, ". ")
            elif label and key.text and not cell.text:  # or the reader takes the next cell for this one
                self.text += f"The {label.lower()} of {key.text} is unknown. "


def _trimmed(text: str) -> str:
    """Without the punctuation around it, but for a closing mark that belongs to it."""
    text = re.sub(r"""^(?:[\s,;:."“”'(\[)–—]|-(?!\d))+|[\s,;:"“(\[–—-]+$""", "", text)
    if not re.search(r"\b(?:[A-Za-z]|Jr|Sr|Inc|Co|Bros)\.$", text):
        text = text.rstrip(".")
    if text.count(")") != text.count("("):
        text = re.split(r"\s*[()]", text)[0]
    return text.rstrip('"”, ') if (text.count('"') + text.count("“") + text.count("”")) % 2 else text


def _best_sentences(query: Query, passage: Analysed, characters: int) -> list[int]:
    sizes = [
        (end - start) * (3 if is_row(passage.text[start:end]) else 1) for start, end in passage.sentences
    ]
    if sum(sizes) <= characters:
        return list(range(len(sizes)))
    asked = {w.folded[:_PREFIX] for w in query.words if w.term and w.term not in passage.subject_terms}
    asked |= {_LIFE_EVENTS[prefix] for prefix in asked & _LIFE_EVENTS.keys()}
    fits = []
    for (start, end), stems in zip(passage.sentences, passage.sentence_terms, strict=True):
        near = asked & {word[:_PREFIX] for word in re.findall(r"\w+", passage.text[start:end].lower())}
        fits.append(query.share(stems - passage.subject_terms) + 0.1 * len(near))
    # A sentence often leans on its neighbours, and on the first for its subject.
    worth = [fit + 0.3 * max(fits[max(n - 1, 0) : n + 2]) + (n == 0) for n, fit in enumerate(fits)]
    chosen: list[int] = []
    for number in sorted(range(len(sizes)), key=lambda n: -worth[n]):
        if sizes[number] <= characters or len(chosen) < 2:
            chosen.append(number)
            characters -= sizes[number]
    return sorted(chosen)
