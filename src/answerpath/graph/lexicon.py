"""Word vectors from the frozen encoder, and how well a question's words match a graph's labels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from answerpath.core.graph import ByteCache
from answerpath.graph.words import FUNCTION_WORDS, OPENING, SLOTS, is_low, stem, words_of
from answerpath.models.encoder import DIMENSION, Encoder, Floats, unit

SIMILARITIES = 3
"""For a word and a phrase: cosine with the whole phrase, with its nearest word, and a match in spelling."""

_SUFFIXES = ("s", "ed", "ing", "er", "est", "ly")
SHAPE = len(_SUFFIXES) + 3

_FUNCTION_WORD_WEIGHT = 0.15
_ABBREVIATION = 0.7  # a spelling match by prefix, initials or consonants, against 1 for the same stem
_MAX_LABEL_WORDS = 10
_ZERO = np.zeros(DIMENSION, np.float32)


@dataclass(frozen=True, slots=True, eq=False)
class Phrase:
    """A label as the planner compares it. `vectors` has the whole phrase, then each of `keys`."""

    words: tuple[str, ...]
    keys: tuple[str, ...]  # the words that carry meaning; never none
    vectors: Floats


NO_PHRASE = Phrase((), ("",), np.zeros((2, DIMENSION), np.float32))


class Lexicon:
    """Vectors of single words.

    Each is encoded once, out of context, so a warm question needs no pass at all.
    """

    def __init__(self, encoder: Encoder, cache: ByteCache | None = None, size: int = 20_000) -> None:
        self.encoder = encoder
        self._cache = cache
        self.vector = lru_cache(maxsize=size)(self._vector)
        self.shape = lru_cache(maxsize=size)(self._shape)
        self.phrase = lru_cache(maxsize=size)(self._phrase)
        self.examples = lru_cache(maxsize=size)(self._examples)

    def _vector(self, text: str) -> Floats:
        if text == OPENING or text in SLOTS:
            return _ZERO
        key = f"{self.encoder.name} {text}"
        stored = self._cache.get(key) if self._cache else None
        if stored is None or len(stored) != 2 * DIMENSION:
            stored = self.encoder.embed([text])[0].astype("<f2").tobytes()
            if self._cache:
                self._cache.put(key, stored)
        return np.frombuffer(stored, "<f2").astype(np.float32)

    def _shape(self, word: str) -> tuple[float, ...]:
        rarity = 0.0 if word.startswith("<") else self.encoder.rarity(word)
        return (*(word.endswith(end) for end in _SUFFIXES), word in FUNCTION_WORDS, is_low(word), rarity)

    def _phrase(self, label: str) -> Phrase:
        words = words_of(label)[-_MAX_LABEL_WORDS:]
        if not words:
            return NO_PHRASE
        keys = tuple(word for word in words if word not in FUNCTION_WORDS) or words
        whole = sum((self.vector(w) * (1 if w in keys else _FUNCTION_WORD_WEIGHT) for w in words), _ZERO)
        return Phrase(words, keys, np.stack([unit(whole), *map(self.vector, keys)]))

    def _examples(self, names: tuple[str, ...]) -> Phrase:
        """A few names as one phrase: it tells what sort of thing they are where no type is declared."""
        if not names:
            return NO_PHRASE
        vector = self.vector(", ".join(name[:40] for name in names[:4]))
        return Phrase((), ("",), np.stack([vector, vector]))


class Matcher:
    """The words of one question, and their likeness to each phrase asked about so far."""

    def __init__(self, lexicon: Lexicon, words: Sequence[str]) -> None:
        self.words = words
        self.vectors = np.stack([lexicon.vector(word) for word in words])
        self.shapes = np.array([lexicon.shape(word) for word in words], np.float32)
        self.similarities = np.zeros((1, len(words), SIMILARITIES), np.float32)
        """By phrase row, word and measure."""
        self.recall = np.zeros((1, 2), np.float32)
        """By phrase row: how well the question holds the phrase's words, on average and at worst."""
        self._rows = {NO_PHRASE: 0}
        self._stems: dict[str, list[int]] = {}
        self._abbreviations: dict[str, list[int]] = {}
        content = [at for at, word in enumerate(words) if word not in FUNCTION_WORDS and word[0] != "<"]
        self.content = np.zeros(len(words), bool)
        self.content[content] = True
        for order, at in enumerate(content):
            self._stems.setdefault(stem(words[at]), []).append(at)
            for short in _short_forms(words[at]):
                self._abbreviations.setdefault(short, []).append(at)
            for length in range(2, min(4, len(content) - order) + 1):
                run = content[order : order + length]
                self._abbreviations.setdefault("".join(words[i][0] for i in run), []).extend(run)
            if at + 1 < len(words):
                self._stems.setdefault(stem(words[at] + words[at + 1]), []).extend((at, at + 1))

    def rows(self, phrases: Sequence[Phrase]) -> list[int]:
        """Where each phrase stands in `similarities` and `recall`."""
        known = self._rows
        if fresh := [phrase for phrase in dict.fromkeys(phrases) if phrase not in known]:
            self._measure(fresh)
        return [known[phrase] for phrase in phrases]

    def _measure(self, phrases: list[Phrase]) -> None:
        cosines = np.concatenate([phrase.vectors for phrase in phrases]) @ self.vectors.T
        spelling = np.zeros_like(cosines)
        starts, row = [], 0
        for phrase in phrases:
            self._rows[phrase] = len(self._rows)
            starts.append(row)
            row += 1
            for key in phrase.keys:
                if key in self._abbreviations:
                    spelling[row, self._abbreviations[key]] = _ABBREVIATION
                if (root := stem(key)) in self._stems:
                    spelling[row, self._stems[root]] = 1
                row += 1
        first = np.array(starts)
        whole = cosines[first]
        cosines[first] = 0
        nearest = np.maximum.reduceat(cosines, first)
        measured = np.stack([whole, nearest, np.maximum.reduceat(spelling, first)], axis=-1)
        found = np.maximum(cosines, spelling).max(axis=1)
        mean = np.add.reduceat(found, first) / [len(phrase.keys) for phrase in phrases]
        found[first] = 1
        recall = np.stack([mean, np.minimum.reduceat(found, first)], axis=-1).astype(np.float32)
        self.similarities = np.concatenate([self.similarities, measured])
        self.recall = np.concatenate([self.recall, recall])


@lru_cache(maxsize=50_000)
def _short_forms(word: str) -> frozenset[str]:
    """How a schema might shorten the word: `quantity` as qua, quan…, qnt or qty."""
    consonants = word[0] + "".join(letter for letter in word[1:] if letter not in "aeiou")
    forms = {word[:length] for length in range(3, len(word))}
    if len(consonants) >= 3:
        forms |= {
            consonants,
            consonants[:3],
            consonants[0] + consonants[-2:],
            consonants[:2] + consonants[-1],
        }
    return frozenset(forms)
