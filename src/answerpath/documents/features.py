"""What the ranker knows of a passage: how it fits the question, and how it is linked to a likely passage."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from answerpath.documents.analysis import Analysed, Query, Reference, best_rows
from answerpath.store.passages.mentions import Naming

_COMMON_NAME = 60  # a name in more passages than this brings in no candidates
_WINDOW = 5  # words on each side of a name
_PREFIX = 5  # letters in which "director" and "directed" agree


def _rank_order(reference: Reference) -> tuple[bool, int, int]:
    return reference.whole, reference.last - reference.first, reference.naming


def _fewness(count: int) -> float:
    return 1 / math.sqrt(max(count, 1))


class Fit:
    """Features of passages against one question."""

    def __init__(self, query: Query) -> None:
        self.query = query
        self.leaders = best_rows(query.scores, 100)
        self.top = max(float(query.scores.max(initial=0)), 1e-6)
        self.named: dict[int, Reference] = {}
        for reference in sorted(query.references, key=_rank_order):
            self.named[reference.row] = reference
        self._ranks = {row: rank for rank, row in enumerate(self.leaders)}
        self._rarest = query.corpus.idf(1)
        self._capitals = frozenset(w.term for w in query.words[1:] if w.term and w.capital)
        self._numbers = frozenset(w.term for w in query.words if w.folded[:1].isdigit())
        self._holders = {key: len(rows) for key, rows in query.corpus.mentioning(query.names).items()}
        self._best_namesake: dict[tuple[int, int], float] = defaultdict(float)
        for r in self.named.values():
            place = (r.first, r.last)
            self._best_namesake[place] = max(self._best_namesake[place], float(query.scores[r.row]))
        self._subjects = len({(r.first, r.last) for r in self.named.values() if self._is_clear(r)})
        self._offers_choice = any(w.folded in ("or", "both", "same") for w in query.words)

    def _is_clear(self, reference: Reference) -> bool:
        words = self.query.words[reference.first : reference.last]
        return reference.whole and words[0].capital and words[-1].capital and reference.namesakes < 6

    def candidates(self, count: int) -> list[int]:
        """The best passages by words, and by words among those that the question names."""
        scores = self.query.scores
        named = sorted(self.named, key=lambda row: (not self._is_clear(self.named[row]), -scores[row]))
        return list(dict.fromkeys(self.leaders[:count] + named[: count // 2]))

    def features(self, passage: Analysed) -> list[float]:
        query = self.query
        held = [term for term in query.idf if term in passage.terms]
        subject = passage.subject_terms
        in_sentences = [query.share(stems | subject) for stems in passage.sentence_terms] or [0.0]
        names = [_fewness(count) for key, count in self._holders.items() if key in passage.names]
        return [
            float(query.scores[passage.row]) / self.top,
            1 / (1 + self._ranks.get(passage.row, 100)) ** 0.5,
            query.share(passage.terms),
            len(held) / max(len(query.idf), 1),
            in_sentences[0],
            max(in_sentences),
            query.share(subject),
            len(subject & query.idf.keys()) / max(len(subject), 1),
            len(query.pairs & passage.pairs) / max(len(query.pairs), 1),
            min(len(query.pairs & passage.pairs), 8) / 4,
            max((query.idf[term] for term in held), default=0) / self._rarest,
            query.share(self._capitals & passage.terms) / max(query.share(self._capitals), 1e-6),
            len(self._numbers & passage.terms) / 2,
            min(len(self._numbers - passage.terms), 2) / 2,
            max(names, default=0),
            min(sum(names), 3) / 2,
            min(math.log1p(len(passage.words)), 6) / 5,
            float(bool(passage.passage.title)),
            min(len(query.idf), 24) / 12,
            min(self._subjects, 3) / 2,
            float(self._offers_choice),
            *self._naming(passage.row),
        ]

    def _naming(self, row: int) -> list[float]:
        reference = self.named.get(row)
        if reference is None:
            return [0.0] * 9
        query, first, last = self.query, reference.first, reference.last
        words = query.words[first:last]
        beside = query.words[max(first - 1, 1) : first] + query.words[last : last + 1]
        return [
            1.0,
            reference.naming / Naming.TITLE,
            float(reference.whole),
            float(self._is_clear(reference)),
            sum(w.capital for w in words) / len(words),
            float(any(w.capital and w.term for w in beside)),
            query.share({w.term for w in words}),
            _fewness(reference.namesakes),
            float(query.scores[row]) / max(self._best_namesake[first, last], 1e-6),
        ]


@dataclass(frozen=True, slots=True)
class _Shared:
    """A name that the seed and another passage both mention."""

    key: int
    holders: int
    is_subject: bool  # of the seed
    asked: bool  # in the question too


class Seed:
    """A likely passage, from which the search walks on and looks for the rest of the question."""

    def __init__(self, fit: Fit, passage: Analysed) -> None:
        self.fit, self.passage = fit, passage
        query = fit.query
        self.remaining = query.remaining(passage.terms)
        self._top_remaining = max(float(self.remaining.max(initial=0)), 1e-6)
        self._open = frozenset(query.idf.keys() - passage.terms)
        self._asked = frozenset(query.idf.keys() - passage.subject_terms)
        self._prefixes = {
            w.folded[:_PREFIX] for w in query.words if w.term and w.term not in passage.subject_terms
        }
        self._starts = [start for start, _ in passage.spans]
        self._shared: dict[int, list[_Shared]] = defaultdict(list)
        for key, rows in passage.sharers.items():
            if len(rows) <= _COMMON_NAME:
                shared = _Shared(key, len(rows), key in passage.subjects, key in query.names)
                for row in rows.tolist():
                    self._shared[row].append(shared)

    def candidates(self, count: int) -> list[int]:
        """The most promising of the passages that it names, that share a name, or that hold what it lacks."""
        fit, links = self.fit, self.passage.links

        def promise(row: int) -> float:
            return float(fit.query.scores[row]) / fit.top + float(self.remaining[row]) / self._top_remaining

        def best(strength: Callable[[int], float], rows: list[int], limit: int) -> list[int]:
            return sorted(rows, key=lambda row: -strength(row) * (0.25 + promise(row)))[:limit]

        return [
            *best(lambda row: max(self._strength(r) for r in links[row]), list(links), count),
            *best(lambda row: max(_fewness(s.holders) for s in self._shared[row]), list(self._shared), count),
            *best_rows(self.remaining, count // 2),
        ]

    def _strength(self, reference: Reference) -> float:
        holders = len(self.passage.sharers.get(reference.key, ()))
        return (1 if reference.whole else 0.3) * _fewness(reference.namesakes) * math.sqrt(_fewness(holders))

    def via(self, row: int) -> str | None:
        """The name that links it to another passage."""
        if links := self.passage.links.get(row):
            reference = max(links, key=_rank_order)
            return self.passage.written(reference.first, reference.last)
        shared = [s for s in self._shared.get(row, ()) if s.key in self.passage.names and not s.asked]
        if not shared:
            return None
        start, end = self.passage.names[min(shared, key=lambda s: s.holders).key]
        return self.passage.text[start:end]

    def features(self, other: Analysed) -> list[float]:
        query, seed = self.fit.query, self.passage
        own, theirs = self.fit.named.get(seed.row), self.fit.named.get(other.row)
        rivals = bool(own and theirs and own.first < theirs.last and theirs.first < own.last)
        weights = seed.rare_terms
        common = [weights[term] ** 2 for term in other.terms & weights.keys() if term not in query.idf]
        subject = other.subject_terms
        return [
            float(self.remaining[other.row]) / self._top_remaining,
            query.share(self._open & other.terms),
            query.share(self._open),
            max((query.share(self._open & (stems | subject)) for stems in other.sentence_terms), default=0),
            query.share(seed.terms & other.terms),
            query.share(seed.terms - other.terms),
            float(rivals),
            float(bool(own and theirs) and not rivals),
            sum(common) ** 0.5,
            len(subject & seed.terms) / max(len(subject), 1),
            len(seed.subject_terms & other.terms) / max(len(seed.subject_terms), 1),
            len(subject & seed.subject_terms) / max(len(subject | seed.subject_terms), 1),
            min(sum(weights.get(term, 0) for term in subject if term not in query.idf), 1),
            *self._link(other),
            *self._sharing(other),
        ]

    def _link(self, other: Analysed) -> list[float]:
        links = self.passage.links.get(other.row)
        if not links:
            return [0.0] * 14
        seed, reference = self.passage, max(links, key=_rank_order)
        first, last = reference.first, reference.last
        words = seed.words[first:last]
        beside = seed.words[max(first - 1, 0) : first] + seed.words[last : last + 1]
        return [
            1.0,
            reference.naming / Naming.TITLE,
            float(reference.whole),
            min(len(words), 4) / 3,
            _fewness(reference.namesakes),
            _fewness(len(seed.sharers.get(reference.key, ()))),
            float(reference.key in seed.names),
            float(any(w.capital and w.term for w in beside)),
            float(reference.key in seed.subjects),
            sum(w.term in self.fit.query.idf for w in words) / len(words),
            *self._context(first, last),
        ]

    def _sharing(self, other: Analysed) -> list[float]:
        shared = self._shared.get(other.row, [])
        bridges = [s for s in shared if not s.asked and not s.is_subject and s.key in self.passage.names]
        back = [s for s in shared if s.is_subject]
        context = [0.0] * 5
        if bridges:
            key = min(bridges, key=lambda s: s.holders).key
            start, end = self.passage.names[key]
            first, last = bisect_right(self._starts, start) - 1, bisect_right(self._starts, end - 1)
            context = [*self._context(first, last), self._beside(other, key)]
        return [
            max((_fewness(s.holders) for s in back), default=0),
            max((_fewness(s.holders) for s in back if not s.asked), default=0),
            max((self._beside(other, s.key) for s in back), default=0),
            max((_fewness(s.holders) for s in shared if s.asked), default=0),
            max((_fewness(s.holders) for s in bridges), default=0),
            min(sum(1 / s.holders for s in bridges), 2),
            *context,
        ]

    def _context(self, first: int, last: int) -> list[float]:
        """Whether the words around a name in the seed are those that the question uses."""
        seed, query = self.passage, self.fit.query
        own = {w.term for w in seed.words[first:last]}
        before = [w for w in seed.words[max(first - _WINDOW, 0) : first] if w.term]
        after = [w for w in seed.words[last : last + _WINDOW] if w.term]
        number = seed.sentence_at(seed.spans[first][0])
        return [
            min(sum(w.folded[:_PREFIX] in self._prefixes for w in before), 2) / 2,
            min(sum(w.folded[:_PREFIX] in self._prefixes for w in after), 2) / 2,
            query.share((seed.sentence_terms[number] & self._asked) - own),
            1 / (1 + number),
        ]

    def _beside(self, other: Analysed, key: int) -> float:
        """How much of the open question stands in the sentence where another passage mentions a name."""
        stems = other.sentence_terms[other.sentence_at(other.names[key][0])] | other.subject_terms
        return self.fit.query.share(stems & self._open)
