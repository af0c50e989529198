"""Finding the graph's names in a question. Scores are log-odds that a run of words is meant as a name."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from answerpath.core.graph import Graph, Match
from answerpath.core.names import fold
from answerpath.core.settings import Vocabulary
from answerpath.core.terms import Kind
from answerpath.graph.variants import places, singulars
from answerpath.graph.words import FUNCTION_WORDS, OPERATOR_WORDS, Token, plain, stem, tokens, words_of
from answerpath.models.encoder import Encoder

_LONGEST_NAME = 16  # tokens
_MAX_INEXACT = 10  # phrases looked up by part or spelling, which is slower
_MAX_MATCHES = 8

# What each word of a name adds to its score, and what the name as a whole loses.
_FUNCTION_WORD, _COMMON_WORD, _RARE_WORD, _CAPITAL, _FIRST_CAPITAL, _QUOTED = 0.5, 1.0, 3.0, 3.0, 0.7, 3.0
_ANY_NAME, _SCHEMA_WORD, _LOWERED = 2.0, 3.0, 1.5
_COSTS = {"exact": 0.0, "singular": 0.7, "place": 1.0, "part": 2.0, "near": 2.5}
_STRAY_CAPITAL = (
    2.5  # an inexact name that stops short of a capitalised neighbour is likely another name's part
)
# Among namesakes.
_SAME_CASE, _BY_ALIAS, _BY_DEGREE, _EXTRA_WORD, _SURNAME = 1.5, 0.7, 0.8, 0.3, 0.7
_NAMELIKE = 1.9  # a word that adds this much is looked up by part and spelling when no whole name holds it


@dataclass(frozen=True, slots=True, eq=False)
class Mention:
    """`question[start:end]`, and the nodes that it may name, each with a log-prior; the likeliest first."""

    text: str
    start: int
    end: int
    score: float
    matches: tuple[Match, ...]
    priors: tuple[float, ...]
    how: str = "exact"


class Linker:
    """Thread-safe."""

    def __init__(self, graph: Graph, encoder: Encoder, vocabulary: Vocabulary | None = None) -> None:
        self._graph, self._encoder = graph, encoder
        self._aliases = {
            fold(word): name for word, name in (vocabulary.entities if vocabulary else {}).items()
        }
        self._rarity = lru_cache(maxsize=50_000)(self._word_rarity)

    @cached_property
    def _schema_stems(self) -> frozenset[str]:
        schema = self._graph.schema()
        labels = [relation.name for relation in schema.relations.values()]
        labels += [kind.name for kind in schema.types.values() if len(words_of(kind.name)) == 1]
        return frozenset(stem(word) for label in labels for word in words_of(label))

    def _word_rarity(self, word: str) -> float:
        forms = [
            word,
            *singulars(word),
            word.removesuffix("d"),
            word.removesuffix("ed"),
            word.removesuffix("ing"),
        ]
        return min(self._encoder.rarity(form) for form in forms if form == word or len(form) > 3)

    def is_schema_word(self, word: str) -> bool:
        return word in OPERATOR_WORDS or stem(word) in self._schema_stems

    def mentions(self, question: str) -> list[Mention]:
        """Every run of words that may be a name, the likeliest first. They may overlap."""
        words = _Words(self, question)
        found = self._exact(words)
        found += self._inexact(words, found)
        return sorted(found, key=lambda mention: -mention.score)

    def unlinked(self, question: str, mentions: Sequence[Mention]) -> list[str]:
        """Runs of capitalised or rare words that none of the mentions holds."""
        words = _Words(self, question)
        runs = words.runs(
            [
                at
                for at in words.outside(mentions)
                if words.gains[at] >= _NAMELIKE + 0.5 and not words.schema[at]
            ]
        )
        capitalised = [run for run in runs if any(words.capital[run[0] : run[1]])]
        return [words.text(*run) for run in capitalised or runs]

    def _exact(self, words: _Words) -> list[Mention]:
        wanted: list[tuple[int, int, str, str]] = []
        for first, last, phrase in words.spans():
            wanted.append((first, last, self._aliases.get(phrase, phrase), "exact"))
            if last - first <= 3 and not words.function[first] and words.tokens[last - 1].text[0].isalpha():
                wanted += [
                    (first, last, self._aliases.get(form, form), "singular") for form in singulars(phrase)
                ]
                wanted += [(first, last, form, "place") for form in places(phrase)]
        found: dict[tuple[int, int, str], Mention] = {}
        for (first, last, phrase, how), matches in zip(
            wanted, self._graph.lookup([w[2] for w in wanted]), strict=True
        ):
            if matches and (mention := self._mention(words, first, last, matches, how, phrase)):
                found.setdefault((first, last, how), mention)
        return list(found.values())

    def _inexact(self, words: _Words, exact: list[Mention]) -> list[Mention]:
        """Surnames and slips, looked for only where whole names leave something unexplained."""
        sure = [
            m
            for m in exact
            if m.score > 0 and m.how == "exact" and (m.text.islower() or not m.matches[0].matched.islower())
        ]
        least = _NAMELIKE if sure else _COMMON_WORD
        loose = [
            at
            for at in words.outside(sure)
            if words.gains[at] >= least and (words.capital[at] or not words.schema[at])
        ]
        spans = [
            (first, last, phrase)
            for first, last, phrase in (words.spans(5) if loose else ())
            if any(first <= at < last for at in loose)
            and not words.function[last - 1]
            and len(phrase) > 2
            and all(
                words.capital[at] or not (words.function[at] or words.schema[at]) for at in (first, last - 1)
            )
        ]
        spans.sort(key=lambda span: -sum(words.gains[span[0] : span[1]]) / (span[1] - span[0] + 0.5))
        odd = [at for at in loose if words.capital[at] or words.gains[at] >= _RARE_WORD]
        slips = [span for span in spans if len(span[2]) > 3 and any(span[0] <= at < span[1] for at in odd)]
        mentions = []
        for how, wanted in (("part", spans[:_MAX_INEXACT]), ("near", slips[:_MAX_INEXACT])):
            phrases = [phrase for _, _, phrase in wanted]
            results = self._graph.lookup(phrases, "part" if how == "part" else "near") if wanted else []
            for (first, last, phrase), matches in zip(wanted, results, strict=True):
                matches = [match for match in matches if _is_inexact_match(phrase, match, how)]
                if matches and (mention := self._mention(words, first, last, matches, how, phrase)):
                    mentions.append(mention)
        return mentions

    def _mention(
        self, words: _Words, first: int, last: int, matches: list[Match], how: str, phrase: str
    ) -> Mention | None:
        relations = self._graph.schema().relations
        text = words.text(first, last)
        matches = [
            match for match in matches if match.term.key not in relations or match.term.kind != Kind.ENTITY
        ]
        if not matches:
            return None
        ranked = sorted(
            ((_prior(text, phrase, match, how), match) for match in matches), key=lambda pair: -pair[0]
        )[:_MAX_MATCHES]
        top, best = ranked[0]
        score = sum(words.gains[first:last]) - _ANY_NAME - _COSTS[how]
        plain_words = not any(words.capital[first:last])
        if plain_words and all(words.schema[at] or words.function[at] for at in range(first, last)):
            score -= _SCHEMA_WORD
        if plain_words and words.cased and text.islower() and not best.matched.islower():
            score -= _LOWERED
        if text[-2:] in ("'s", "’s") and best.matched[-2:] not in ("'s", "’s"):
            score -= _ANY_NAME
        if how in ("part", "near"):
            score -= _STRAY_CAPITAL * sum(
                words.capital[max(first - 1, 0) : first] + words.capital[last : last + 1]
            )
        start, end = words.tokens[first].start, words.tokens[last - 1].end
        return Mention(
            text,
            start,
            end,
            score,
            tuple(m for _, m in ranked),
            tuple(prior - top for prior, _ in ranked),
            how,
        )


def _is_inexact_match(phrase: str, match: Match, how: str) -> bool:
    """A slip never changes a number: Pump5 is not Pump4."""
    name = fold(match.matched)
    if name == phrase:
        return False
    if how == "part":
        return len(name.split()) <= len(phrase.split()) + 4
    return [c for c in name if c.isdigit()] == [c for c in phrase if c.isdigit()]


def _prior(text: str, phrase: str, match: Match, how: str) -> float:
    prior = _BY_DEGREE * math.log1p(match.degree) - _BY_ALIAS * (match.matched != match.name)
    if how == "part":
        name = fold(match.matched)
        prior += _SURNAME * name.endswith(phrase) - _EXTRA_WORD * (name.count(" ") - phrase.count(" "))
    if text.islower():
        return prior + _SAME_CASE / 2 * match.matched.islower()
    return prior + _SAME_CASE * (not match.matched.islower()) + _SAME_CASE * (match.matched == text)


class _Words:
    """A question's tokens, and what each would add to the score of a name that held it."""

    def __init__(self, linker: Linker, question: str) -> None:
        self.question = question
        self.tokens: list[Token] = tokens(question)
        parts = [plain(token.text) for token in self.tokens]
        self.function = [all(word in FUNCTION_WORDS for word in part) for part in parts]
        self.schema = [all(map(linker.is_schema_word, part)) for part in parts]
        marked = [
            not token.text.islower() and token.text[0].isalpha() and token.text != "I"
            for token in self.tokens
        ]
        shouting = not any(token.text.islower() for token in self.tokens) and len(self.tokens) > 3
        self.capital = [
            mark and not shouting and (at > 0 or not self.tokens[0].text.istitle())
            for at, mark in enumerate(marked)
        ]
        self.cased = any(self.capital)
        self.gains = []
        for at, (token, part) in enumerate(zip(self.tokens, parts, strict=True)):
            rarity = max(map(linker._rarity, part), default=0.0)
            gain = _COMMON_WORD + (_RARE_WORD - _COMMON_WORD) * max(0.0, 2 * rarity - 1)
            gain = _FUNCTION_WORD if self.function[at] else gain
            gain += _CAPITAL if self.capital[at] else _FIRST_CAPITAL * (marked[at] and not self.function[at])
            self.gains.append(gain + _QUOTED * (question[token.start - 1 : token.start] in ('"', "“", "[")))

    def text(self, first: int, last: int) -> str:
        return self.question[self.tokens[first].start : self.tokens[last - 1].end]

    def spans(self, longest: int = _LONGEST_NAME) -> Iterator[tuple[int, int, str]]:
        """Each run of tokens that could be a name, with its folded text."""
        count = len(self.tokens)
        for first in range(count):
            if self.tokens[first].text[0] in ",'’<>=":
                continue
            for last in range(first + 1, min(count, first + longest) + 1):
                if self.tokens[last - 1].text != "," and (phrase := fold(self.text(first, last))):
                    yield first, last, phrase

    def outside(self, mentions: Sequence[Mention]) -> list[int]:
        return [
            at
            for at, token in enumerate(self.tokens)
            if not any(m.start <= token.start < m.end for m in mentions)
        ]

    @staticmethod
    def runs(places: list[int]) -> list[tuple[int, int]]:
        found: list[tuple[int, int]] = []
        for at in places:
            found.append((found.pop()[0] if found and found[-1][1] == at else at, at + 1))
        return found
