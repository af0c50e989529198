"""Gathers possible answers: by reading for the whole question, and hop by hop through bridge entities."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol

from answerpath.core.answer import Quote
from answerpath.documents.analysis import Analysed, Query
from answerpath.documents.context import Context, Place
from answerpath.documents.search import Searcher
from answerpath.documents.splits import Split, splits
from answerpath.documents.wording import Wording
from answerpath.models.reader import Span
from answerpath.store.passages.mentions import aliases, short_title
from answerpath.store.passages.words import name_key, terms, words

_DEEPEST = 3  # bridges in one chain
_MOST_STAGES = 7
_ALONE, _TOGETHER = 1400, 750  # characters read of a passage
_WORTH_READING = 0.12  # a passage's chance of being needed
_SPANS = 5
_UNREAD = -12.0  # the margin of a bridge that only a link suggests
_PRONOUN = re.compile(r"(?:He|She|It|They|His|Her|Its|Their|This|The [a-z]+)\b")
_ELSEWHERE = 8.0  # what a bridge's margin loses if its sentence is about something else
_PAIR = re.compile(r",? and (?:(?:his|her|their|of|the) (?:[a-z]+,? ){0,2})?")


class SpanReader(Protocol):
    def read(self, question: str, text: str) -> Sequence[Span]: ...


@dataclass(frozen=True, slots=True)
class Hop:
    """A bridge entity: what `question` was answered with, and the passages that are about it."""

    question: str
    place: Place
    margin: float
    chance: float  # that one of `rows` is needed for the whole question
    rows: frozenset[int]
    rank: int = 0
    is_alias: bool = False

    @property
    def promise(self) -> float:
        """Roughly the log-odds that it is right."""
        return self.margin / 2 + 8 * self.chance


@dataclass(frozen=True, slots=True)
class Option:
    """A possible answer. `cut` says which part of the reader's span it is, if not all."""

    stage: Stage
    place: Place
    span: Span
    best_margin: float  # in the same reading
    together: bool  # read beside another passage
    cut: str = ""


@dataclass(eq=False)
class Stage:
    """The question as it stands after some hops, with its own search."""

    searcher: Searcher
    question: str
    hops: tuple[Hop, ...] = ()
    parent: Stage | None = None
    pinned: frozenset[int] = frozenset()  # passages known to be about the question's subject
    barred: frozenset[int] = frozenset()  # passages about its namesakes
    query: Query = field(init=False)

    def __post_init__(self) -> None:
        self.query = Query(self.searcher.corpus, self.question)
        self.walk = self.searcher.walk(self.query)

    @property
    def root(self) -> Stage:
        return self.parent.root if self.parent else self

    @cached_property
    def wording(self) -> Wording:
        return Wording(self.query)

    @cached_property
    def splits(self) -> list[Split]:
        return splits(self.wording)

    @cached_property
    def passages(self) -> list[Analysed]:
        """Those worth reading, best first. After a hop, the first search tells namesakes apart."""
        worth = {row: chance + 0.5 * (row in self.pinned) for row, chance in self.walk.chances.items()}
        for row in self.pinned:
            worth[row] = worth.get(row, 0.5) + self.root.walk.chances.get(row, 0)
        rows = sorted(worth.keys() - self.barred, key=lambda row: (-worth[row], row))[: 3 if self.hops else 4]
        always = 2 - len(self.hops)
        kept = [row for rank, row in enumerate(rows) if worth[row] >= _WORTH_READING or rank < always]
        return [self.searcher.analysed(row) for row in kept or rows[:1]]


def sentence_quote(passage: Analysed, number: int) -> Quote:
    return passage.passage.quote(*passage.sentences[number])


def speaks_of(passage: Analysed, number: int, name: str) -> bool:
    """Whether a sentence holds this name, stands in a passage about it, or has a pronoun that leads to it."""
    held = passage.sentence_terms[number] | passage.subject_terms
    while number and _PRONOUN.match(passage.text, passage.sentences[number][0]):
        number -= 1
        held |= passage.sentence_terms[number]
    return name_key(short_title(name)) in passage.subjects or set(terms(short_title(name))) <= held


def gather(reader: SpanReader, root: Stage) -> list[Option]:
    """Every answer that some route leads to."""
    options: list[Option] = []
    stages = [root]
    for stage in stages:
        options += read_stage(reader, stage)
        if len(stage.hops) < _DEEPEST:
            for question, hop in (*_renamings(stage), *_bridgings(reader, stage)):
                if len(stages) < _MOST_STAGES and all(question != other.question for other in stages):
                    barred = stage.barred | _namesakes(stage, hop)
                    hops = (*stage.hops, hop)
                    stages.append(Stage(stage.searcher, question, hops, stage, hop.rows, barred))
    return options


def read_stage(reader: SpanReader, stage: Stage) -> list[Option]:
    """Read each likely passage alone and, for a question as it was asked, the best two together."""
    readings = [[passage] for passage in stage.passages]
    if not stage.parent and len(readings) > 1:
        readings.append(sorted(stage.passages[:2], key=lambda p: -stage.walk.first_chances.get(p.row, 0)))
    options = []
    for passages in readings:
        together = len(passages) > 1
        context = Context(stage.query, passages, _TOGETHER if together else _ALONE)
        spans = reader.read(stage.wording.plainly() or stage.question, context.text)[:_SPANS]
        seen = set()
        for cut, span, place in _places(context, spans):
            if place.text not in seen:
                seen.add(place.text)
                options.append(Option(stage, place, span, spans[0].margin, together, cut))
    return options


def _places(context: Context, spans: Sequence[Span]) -> Iterator[tuple[str, Span, Place]]:
    """The spans, then the halves of "Ann and Bob" and the start of "Dorra, Tarn"."""
    ranges = [("", span, span.start, span.end) for span in spans]
    for span in spans[:2]:
        if pair := _PAIR.search(context.text, span.start, span.end):
            ranges += [("first", span, span.start, pair.start()), ("second", span, pair.end(), span.end)]
        elif comma := re.compile(r", (?=\D)| \(").search(context.text, span.start, span.end):
            ranges.append(("head", span, span.start, comma.start()))
    for cut, span, start, end in ranges:
        if place := context.place(start, end):
            yield cut, span, place


def linked_rows(place: Place) -> frozenset[int]:
    """The passages whose subjects these words name."""
    passage, key = place.passage, name_key(place.text)
    own = {passage.row} if key in passage.subjects else set()
    if place.span is None:
        return frozenset(own)
    start, end = place.span
    return frozenset(own).union(
        row
        for row, links in passage.links.items()
        for link in links
        if link.whole and start <= passage.spans[link.first][0] < end
        if 2 * (passage.spans[link.last - 1][1] - passage.spans[link.first][0]) >= end - start
    )


def _namesakes(stage: Stage, hop: Hop) -> frozenset[int]:
    """Other titled passages that go by the bridge's name, where the search has clearly chosen one."""
    chances = stage.root.walk.chances
    titled = [row for row in hop.rows if stage.searcher.analysed(row).passage.title]
    return frozenset(row for row in titled if chances.get(row, 0) < hop.chance / 10 and hop.chance > 0.5)


def _renamings(stage: Stage) -> Iterator[tuple[str, Hop]]:
    """The question with a name replaced by another that a passage gives for it: "Quill Works (QW)"."""
    if any(hop.is_alias for hop in stage.hops):
        return
    asked = {name_key(name): name for name in stage.wording.names}
    for row in stage.walk.ranked()[:8]:
        passage = stage.searcher.analysed(row)
        for number in range(len(passage.sentences)):
            for pair in aliases(passage.sentence(number)):
                for name, other in (pair, pair[::-1]):
                    if (written := asked.get(name_key(name))) and other not in stage.question:
                        place = Place(passage, number, None, other)
                        hop = Hop(f"What else is {written} called?", place, 10, 1, frozenset(), is_alias=True)
                        yield stage.question.replace(written, other), hop


def _bridgings(reader: SpanReader, stage: Stage) -> Iterator[tuple[str, Hop]]:
    for split in stage.splits:
        inner = Stage(stage.searcher, split.inner, stage.hops, stage, stage.pinned, stage.barred)
        yield from ((split.outer(hop.place.text), hop) for hop in best_hops(reader, inner, split.head))


def best_hops(reader: SpanReader, inner: Stage, head: str) -> list[Hop]:
    """The one or two likeliest bridges. `inner` asks for the bridge, and `head` is its noun."""
    taken: list[Hop] = []
    for hop in sorted(_bridges(reader, inner, head), key=lambda hop: -hop.promise):
        name = hop.place.text
        repeated = any(hop.rows & t.rows or name in t.place.text or t.place.text in name for t in taken)
        if not taken or (len(taken) == 1 and not repeated and hop.promise > taken[0].promise - 5):
            taken.append(replace(hop, rank=len(taken)))
    return taken


def _bridges(reader: SpanReader, inner: Stage, head: str) -> Iterator[Hop]:
    """Names that the reader gives for the description, and names that link to a passage which is needed."""
    chances, asked = inner.root.walk.chances, inner.query.idf.keys()
    options = read_stage(reader, inner)
    for option in options:
        place = option.place
        parts = words(place.text)
        rows = linked_rows(place)
        named = any(word.capital for word in parts) or (rows and option.span.margin > 0)
        if named and not {w.term for w in parts if w.term} <= asked and not _PAIR.search(place.text):
            about = all(speaks_of(place.passage, place.sentence, name) for name in inner.wording.names[-1:])
            wrong_half = (option.cut, head) in (("first", "mother"), ("second", "father"))
            margin = option.span.margin - 6 * wrong_half - bool(option.cut) - _ELSEWHERE * (not about)
            chance = max((chances.get(row, 0) for row in rows), default=0)
            if not rows:  # no passage is about it, but one that is needed may mention it
                sharers = place.passage.sharers.get(name_key(parts), ())
                chance = max((chances.get(r, 0) for r in sharers if r != place.passage.row), default=0) / 2
            yield Hop(inner.question, place, margin, chance, rows)
    for passage in inner.passages[:1]:
        for row, links in passage.links.items():
            link = max(links, key=lambda link: (link.whole, link.last - link.first))
            linking = passage.words[link.first : link.last]
            if chances.get(row, 0) > 0.3 and not all(w.term in asked for w in linking):
                span = passage.spans[link.first][0], passage.spans[link.last - 1][1]
                name = passage.written(link.first, link.last)
                place = Place(passage, passage.sentence_at(span[0]), span, name)
                margin = max((o.span.margin for o in options if name in o.place.text), default=_UNREAD) - 1
                yield Hop(inner.question, place, margin, chances[row], frozenset([row]))
