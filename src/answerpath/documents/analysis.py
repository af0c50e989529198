"""A question and a passage, taken apart into what the search compares."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from answerpath.core.passages import Passage
from answerpath.store.passages.corpus import Corpus, Floats
from answerpath.store.passages.mentions import Naming, heading, mentions, opening_name, short_title
from answerpath.store.passages.mentions import subjects as subject_names
from answerpath.store.passages.segment import Rows, indexed_terms
from answerpath.store.passages.split import Range, sentences
from answerpath.store.passages.words import WORD, Word, extend_key, terms, word

_LONGEST_NAME = 14
_LONGEST_LINK = 8
_MOST_NAMESAKES = 200


def phrases(parts: Sequence[Word], longest: int, capitals: bool) -> dict[int, list[Range]]:
    """The key of every run of words that could be a name, with its word ranges."""
    found: dict[int, list[Range]] = {}
    for first, opening in enumerate(parts):
        if capitals and not (opening.capital or opening.folded[:1].isdigit()):
            continue
        key, small = 0, 0
        for last in range(first, min(len(parts), first + longest)):
            part = parts[last]
            small = 0 if part.capital else small + 1
            if capitals and small > 3:
                break
            key = extend_key(key, part)
            if part.term or (last > first and part.capital):
                found.setdefault(key, []).append((first, last + 1))
    return found


@dataclass(frozen=True, slots=True)
class Reference:
    """Words of a question or passage that name the subject of the passage in `row`."""

    row: int
    naming: Naming
    first: int
    last: int
    key: int
    namesakes: int
    whole: bool  # no longer name holds these words


def references(corpus: Corpus, parts: Sequence[Word], longest: int, capitals: bool) -> list[Reference]:
    """The passages whose subjects these words name."""
    places = phrases(parts, longest, capitals)
    known = corpus.about(places)
    sure = (key for key, (_, namings) in known.items() if namings.max() > Naming.VARIANT)
    taken = [place for key in sure for place in places[key]]
    found = []
    for key, (rows, namings) in known.items():
        free = [
            (first, last)
            for first, last in places[key]
            if not any(a <= first and last <= b and b - a > last - first for a, b in taken)
        ]
        first, last = (free or places[key])[0]
        pairs = sorted(zip((-namings).tolist(), rows.tolist(), strict=True))[:_MOST_NAMESAKES]
        found += [Reference(row, Naming(-n), first, last, key, len(rows), bool(free)) for n, row in pairs]
    return found


class Worded:
    """A text with its words."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.words = list(map(word, WORD.findall(text)))

    @cached_property
    def spans(self) -> list[Range]:
        return [match.span() for match in WORD.finditer(self.text)]

    def written(self, first: int, last: int) -> str:
        """A range of words as they stand in the text, with no possessive ending."""
        return self.text[self.spans[first][0] : self.spans[last - 1][1]].removesuffix("'s").removesuffix("’s")

    @cached_property
    def pairs(self) -> set[tuple[int, int]]:
        """Neighbouring terms."""
        stems = [part.term for part in self.words if part.term]
        return set(pairwise(stems))

    @cached_property
    def names(self) -> dict[int, Range]:
        """The names that it mentions, with their offsets."""
        return mentions(self.text)


class Query(Worded):
    """A question against a corpus: its terms' weights, BM25 scores, and the subjects it names."""

    def __init__(self, corpus: Corpus, text: str) -> None:
        super().__init__(text)
        self.corpus = corpus
        stems = dict.fromkeys(part.term for part in self.words if part.term)
        self.postings = corpus.weights(stems)
        self.idf = {term: corpus.idf(len(self.postings[term][0])) for term in stems if term in self.postings}
        total = sum(self.idf.values())
        self.shares = {term: idf / total for term, idf in self.idf.items()}
        self.scores = bm25(corpus, list(self.postings.values()))

    def share(self, stems: set[int] | frozenset[int]) -> float:
        """How much of the question these terms cover."""
        return sum(share for term, share in self.shares.items() if term in stems)

    @cached_property
    def references(self) -> list[Reference]:
        return references(self.corpus, self.words, _LONGEST_NAME, capitals=False)

    def remaining(self, covered: frozenset[int]) -> Floats:
        """BM25 scores for the part of the question that these terms leave open."""
        return bm25(self.corpus, [posting for term, posting in self.postings.items() if term not in covered])


def bm25(corpus: Corpus, postings: Sequence[tuple[Rows, Floats]]) -> Floats:
    scores = np.zeros(corpus.rows, np.float32)
    for rows, weights in postings:
        np.add.at(scores, rows, weights)
    return scores


def best_rows(scores: Floats, count: int) -> list[int]:
    """The rows with the highest scores above zero, best first; the earlier row wins a tie."""
    rows = np.flatnonzero(scores > 0)
    if len(rows) > count:
        rows = rows[scores[rows] >= np.partition(scores[rows], -count)[-count]]
    best: list[int] = rows[np.argsort(-scores[rows], kind="stable")[:count]].tolist()
    return best


class Analysed(Worded):
    """A passage. Each part is worked out when first used."""

    def __init__(self, corpus: Corpus, row: int) -> None:
        self.corpus = corpus
        self.row = row
        self.passage: Passage = corpus.passage(row)
        super().__init__(self.passage.text)

    @cached_property
    def terms(self) -> frozenset[int]:
        return frozenset(indexed_terms(self.passage))

    @cached_property
    def subject_terms(self) -> frozenset[int]:
        """Terms of the name of what it is about."""
        passage = self.passage
        titled = terms(f"{short_title(passage.title)} {heading(passage)}")
        return frozenset(titled or terms(opening_name(self.text)))

    @cached_property
    def subjects(self) -> dict[int, Naming]:
        return subject_names(self.passage, self.passage)

    @cached_property
    def sentences(self) -> list[Range]:
        return sentences(self.text)

    def sentence(self, number: int) -> str:
        return self.text[slice(*self.sentences[number])]

    def sentence_at(self, offset: int) -> int:
        """The number of the sentence that holds this offset."""
        return max(bisect_right(self.sentences, offset, key=lambda sentence: sentence[0]) - 1, 0)

    @cached_property
    def sentence_terms(self) -> list[frozenset[int]]:
        return [frozenset(terms(self.text[start:end])) for start, end in self.sentences]

    @cached_property
    def links(self) -> dict[int, list[Reference]]:
        """The other passages whose subjects it names."""
        found = defaultdict(list)
        for reference in references(self.corpus, self.words, _LONGEST_LINK, capitals=True):
            if reference.row != self.row:
                found[reference.row].append(reference)
        return dict(found)

    @cached_property
    def sharers(self) -> dict[int, Rows]:
        """For each name that it mentions or goes by, the passages that mention it."""
        return self.corpus.mentioning([*self.names, *self.subjects])

    @cached_property
    def rare_terms(self) -> dict[int, float]:
        """Its terms with their weights, scaled to a vector of length one."""
        postings = self.corpus.weights(self.terms)
        idf = {term: self.corpus.idf(len(rows)) for term, (rows, _) in postings.items()}
        length = sum(weight * weight for weight in idf.values()) ** 0.5
        return {term: weight / length for term, weight in idf.items()}
