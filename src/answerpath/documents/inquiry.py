"""One question being worked on, and the smaller questions that it may put to the text."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from answerpath.documents import chains
from answerpath.documents.analysis import Analysed
from answerpath.documents.chains import Option, SpanReader, Stage
from answerpath.documents.context import Place
from answerpath.documents.findings import Finding
from answerpath.documents.search import Searcher
from answerpath.documents.sections import elsewhere
from answerpath.documents.selector import select
from answerpath.documents.shapes import has_shape
from answerpath.documents.splits import question_word
from answerpath.documents.weights import Weights
from answerpath.documents.wording import tidied
from answerpath.store.passages.mentions import Naming, short_title
from answerpath.store.passages.words import name_key, terms

_SAID = -1.0  # the reader's margin below which the text is taken not to say
_SAID_IN_SO_MANY_WORDS = -8.0  # the same, for a sentence that holds the question's own words
_MOST_NAMESAKES = 30


def chance(log_odds: float) -> float:
    return 1 / (1 + math.exp(-max(min(log_odds, 30), -30)))


@dataclass(frozen=True, slots=True)
class Subject:
    """Something that is asked about. `trail` proves how it was reached, if the question did not name it."""

    name: str
    passage: Analysed | None  # its own, if it has one
    namesakes: frozenset[int] = frozenset()
    trail: tuple[Finding, ...] = ()

    def is_topic_of(self, passage: Analysed, sentence: int) -> bool:
        """Whether a sentence can be speaking of it."""
        if passage is self.passage:
            return True
        return passage.row not in self.namesakes and chains.speaks_of(passage, sentence, self.name)

    def found(self, question: str, place: Place, confidence: float) -> Finding:
        quote = chains.sentence_quote(place.passage, place.sentence)
        return Finding(place.text, confidence, (quote,), ((question, place.text),)).after(*self.trail)


class Inquiry:
    def __init__(
        self,
        searcher: Searcher,
        reader: SpanReader,
        weights: Weights,
        question: str,
        barred: frozenset[int] = frozenset(),
    ) -> None:
        self.searcher, self.reader, self._weights = searcher, reader, weights
        self.root = Stage(searcher, tidied(searcher, question), barred=barred | elsewhere(searcher, question))
        self.wording = self.root.wording

    def answers(self, question: str | None = None) -> list[tuple[Finding, Option]]:
        """What can be read for this question, or another, best first."""
        stage = Stage(self.searcher, question, barred=self.root.barred) if question else self.root
        return select(self._weights, self.reader, stage)

    def subject(self, name: str, setting: frozenset[int] = frozenset()) -> Subject:
        """A name with its own passage: of namesakes, the one that suits these terms and the question."""
        keys = [name_key(name), name_key(short_title(name)), name_key(name.partition(",")[0])]
        about = self.searcher.corpus.about(keys)
        chances = self.root.walk.chances
        for key in filter(about.__contains__, keys):
            rows, namings = (part.tolist() for part in about[key])
            pairs = sorted(zip(rows, namings, strict=True), key=lambda pair: -chances.get(pair[0], 0))
            fits = {
                row: (naming >= Naming.OPENING)
                + naming / 10
                + len(setting & self.searcher.analysed(row).terms)
                + chances.get(row, 0)
                for row, naming in pairs[:_MOST_NAMESAKES]
                if row not in self.root.barred
            }
            if fits:
                return self._with_passage(name, max(fits, key=lambda row: fits[row]), rows)
        stems = set(terms(short_title(name)))
        for row in self.root.walk.ranked()[:10]:
            if stems and stems <= self.searcher.analysed(row).subject_terms:
                return self._with_passage(name, row, [])
        return Subject(name, None)

    def related(self, subject: Subject, noun: str) -> Subject | None:
        """The subject's director, say."""
        stage = self._about(subject, f"{question_word(noun).title()} is the {noun} of {subject.name}?")
        for hop in chains.best_hops(self.reader, stage, noun):
            if subject.is_topic_of(hop.place.passage, hop.place.sentence):
                trail = (subject.found(stage.question, hop.place, chance(hop.promise / 2)),)
                row = max(sorted(hop.rows), key=lambda row: self.root.walk.chances.get(row, 0), default=None)
                name = hop.place.text
                own = self.subject(name) if row is None else self._with_passage(name, row, list(hop.rows))
                return replace(own, trail=trail)
        return None

    def value(self, subject: Subject, question: str, fits: Callable[[str], object] = bool) -> Finding | None:
        """The reader's answer to a simple question about a subject, of those that `fits` accepts."""
        stage, stems = self._about(subject, question), set(terms(subject.name))
        asked = stage.query.idf.keys() - stems

        def is_said(option: Option) -> bool:
            place = option.place
            in_so_many_words = asked and asked <= place.passage.sentence_terms[place.sentence]
            return option.span.margin > (_SAID_IN_SO_MANY_WORDS if in_so_many_words else _SAID)

        options = [
            option
            for option in chains.read_stage(self.reader, stage)
            if is_said(option)
            and not option.cut
            and subject.is_topic_of(option.place.passage, option.place.sentence)
            if fits(option.place.text) and has_shape(stage.wording.masked, option.place.text)
            if option.place.passage is subject.passage or not set(terms(option.place.text)) <= stems
        ]
        if not options:
            return None
        best = max(options, key=lambda o: (o.place.passage is subject.passage, o.span.margin))
        return subject.found(question, best.place, chance(best.span.margin / 2.5))

    def _about(self, subject: Subject, question: str) -> Stage:
        pinned = frozenset([subject.passage.row] if subject.passage else [])
        return Stage(self.searcher, question, (), self.root, pinned, self.root.barred | subject.namesakes)

    def _with_passage(self, name: str, row: int, others: list[int]) -> Subject:
        own = self.searcher.analysed(row)

        def is_namesake(other: Analysed) -> bool:
            title = other.passage.title
            key = name_key(short_title(title).partition(",")[0])
            return title != own.passage.title and key in own.subjects

        rivals = others[:_MOST_NAMESAKES] if own.passage.title else []
        return Subject(name, own, frozenset(r for r in rivals if is_namesake(self.searcher.analysed(r))))
