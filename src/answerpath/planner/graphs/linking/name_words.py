"""How much each word of a question looks like part of a name."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Protocol

from answerpath.core.graph import Graph
from answerpath.language.names import fold
from answerpath.models.encoder import Encoder
from answerpath.planner.graphs.linking.variants import singulars
from answerpath.planner.words import FUNCTION_WORDS, OPERATOR_WORDS, plain, stem, tokens, words_of

# What a word adds to the log-odds of a name that holds it.
FUNCTION_WORD, COMMON_WORD, PROPER_NOUN, RARE_WORD = 0.5, 1.0, 2.6, 3.0
_CAPITAL, _FIRST_CAPITAL, _QUOTED = 3.0, 0.7, 3.0
_LONGEST_NAME = 16  # tokens


class Stretch(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


class WordKnowledge:
    """What is known of single words, from the encoder's vocabulary and from a graph's schema."""

    def __init__(self, graph: Graph, encoder: Encoder) -> None:
        self._graph, self._encoder = graph, encoder
        self.gain = lru_cache(maxsize=50_000)(self._gain)

    @cached_property
    def _schema_stems(self) -> frozenset[str]:
        schema = self._graph.schema()
        labels = [relation.name for relation in schema.relations.values()]
        labels += [kind.name for kind in schema.types.values() if len(words_of(kind.name)) == 1]
        return frozenset(stem(word) for label in labels for word in words_of(label))

    def is_schema_word(self, word: str) -> bool:
        return word in OPERATOR_WORDS or stem(word) in self._schema_stems

    def _gain(self, word: str) -> float:
        """By rarity.

        A word that the vocabulary has in only one form, such as `ohio`, is likely a proper noun.
        """
        bases = [*singulars(word), *(word.removesuffix(end) for end in ("d", "ed", "ing", "er", "est", "ly"))]
        rarities = [self._encoder.rarity(base) for base in bases if base != word and len(base) > 3]
        rarity = min(self._encoder.rarity(word), *rarities, 1.0)
        gain = COMMON_WORD + (RARE_WORD - COMMON_WORD) * max(0.0, 2 * rarity - 1)
        forms = (
            word + "s",
            word + "es",
            word[:-1] + "ies",
            word + "ly",
            word + "ed",
            word + "d",
            word + "ing",
        )
        inflects = min(*rarities, *map(self._encoder.rarity, forms)) < 1
        return gain if inflects or rarity < 0.55 else max(gain, PROPER_NOUN)


class NameWords:
    """A question's tokens, and what each would add to the score of a name that held it."""

    def __init__(self, knowledge: WordKnowledge, question: str) -> None:
        self.question = question
        self.tokens = tokens(question)
        texts = [token.text for token in self.tokens]
        parts = [plain(text) for text in texts]
        self.function = [all(word in FUNCTION_WORDS for word in part) for part in parts]
        self.schema = [all(map(knowledge.is_schema_word, part)) for part in parts]
        marked = [text != text.lower() and text != "I" for text in texts]
        shouting = not any(map(str.islower, texts)) and len(texts) > 3
        self.capital = [
            mark and not shouting and (at > 0 or not texts[0].istitle()) for at, mark in enumerate(marked)
        ]
        self.cased = any(self.capital)
        self.gains = []
        for at, (token, part) in enumerate(zip(self.tokens, parts, strict=True)):
            gain = FUNCTION_WORD if self.function[at] else max(map(knowledge.gain, part))
            gain += _CAPITAL if self.capital[at] else _FIRST_CAPITAL * (marked[at] and not self.function[at])
            self.gains.append(gain + _QUOTED * (question[token.start - 1 : token.start] in ('"', "“", "[")))

    def text(self, first: int, last: int) -> str:
        return self.question[self.tokens[first].start : self.tokens[last - 1].end]

    def is_ordinary(self, at: int) -> bool:
        """Whether a word is there for the grammar or for the schema."""
        return not self.capital[at] and (self.function[at] or self.schema[at])

    def spans(self, longest: int = _LONGEST_NAME) -> Iterator[tuple[int, int, str]]:
        """Each run of tokens that could be a name, with its folded text."""
        count = len(self.tokens)
        for first in range(count):
            if self.tokens[first].text[0] in ",'’<>=":
                continue
            for last in range(first + 1, min(count, first + longest) + 1):
                if self.tokens[last - 1].text != "," and (phrase := fold(self.text(first, last))):
                    yield first, last, phrase

    def outside(self, taken: Sequence[Stretch]) -> list[int]:
        return [
            at
            for at, token in enumerate(self.tokens)
            if not any(s.start <= token.start < s.end for s in taken)
        ]

    def odd_runs(self, taken: Sequence[Stretch]) -> list[str]:
        """Runs of words outside these stretches that look like names: the capitalised ones, if any."""
        runs: list[tuple[int, int]] = []
        for at in self.outside(taken):
            if self.gains[at] >= PROPER_NOUN and not self.is_ordinary(at):
                runs.append((runs.pop()[0] if runs and runs[-1][1] == at else at, at + 1))
        capitalised = [run for run in runs if any(self.capital[run[0] : run[1]])]
        return [self.text(*run) for run in capitalised or runs]
