"""Word vectors from the frozen encoder, and how well a question's words match a graph's labels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from answerpath.core.graph import ByteCache
from answerpath.models.encoder import DIMENSION, Encoder, Floats, unit
from answerpath.planner.words import FUNCTION_WORDS, OPENING, SLOTS, is_low, stem, words_of

SIMILARITIES = 3
"""For a word and a phrase: cosine with the whole phrase, with its nearest word, and a match in spelling."""

_SUFFIXES = ("s", "ed", "ing", "er", "est", "ly")
SHAPE = len(_SUFFIXES) + 5
"""A word's ending, whether it is a function word or a low end, its rarity, and its best match in the schema.
"""

_FUNCTION_WORD_WEIGHT = 0.15
_PARTIAL = 0.7  # a spelling match by abbreviation or by part of a compound, against 1 for the same stem
_MAX_LABEL_WORDS = 10
_ZERO = np.zeros(DIMENSION, np.float32)


@dataclass(frozen=True, eq=False)
class Phrase:
    """A label as the planner compares it. `vectors` has the whole phrase, then each of `keys`."""

    words: tuple[str, ...]
    keys: tuple[str, ...]  # the words that carry meaning; never none
    vectors: Floats
    first: tuple[str, ...] = ()  # of a few names, the words of the first

    @cached_property
    def spellings(self) -> dict[str, list[int]]:
        """The rows of `vectors`, by each spelling under which a question's word can match them."""
        found: dict[str, list[int]] = {}
        for row, key in enumerate(self.keys, 1):
            for spelling in (f"={stem(key)}", f"~{key}", *(f">{part}" for part in _parts(stem(key)))):
                found.setdefault(spelling, []).append(row)
        return found


NO_PHRASE = Phrase((), ("",), np.zeros((2, DIMENSION), np.float32))


class Vectors:
    """Each text is encoded once, out of context, so a warm question needs no pass of the encoder at all."""

    def __init__(self, encoder: Encoder, cache: ByteCache | None = None, size: int = 20_000) -> None:
        self.encoder, self.size, self._cache = encoder, size, cache
        self.of = lru_cache(maxsize=size)(self._of)

    def _of(self, text: str) -> Floats:
        if text == OPENING or text in SLOTS:
            return _ZERO
        key = f"{self.encoder.name} {text}"
        stored = self._cache.get(key) if self._cache else None
        if stored is None or len(stored) != 2 * DIMENSION:
            stored = self.encoder.embed([text])[0].astype("<f2").tobytes()
            if self._cache:
                self._cache.put(key, stored)
        return np.frombuffer(stored, "<f2").astype(np.float32)


class Lexicon:
    """Words and labels by their sense.

    `sense` is a trained affine map, with its offset as the last row. It brings together the words that people
    use for one relation, such as `wrote` and `author`. Alone, a past tense is more like other past tenses
    than like its own meaning; with `doers`, `acted` is blended with `actor`. The network is trained without
    that.
    """

    def __init__(self, vectors: Vectors, sense: Floats, doers: bool = False) -> None:
        self.vectors, self._sense, self._doers = vectors, sense, doers
        keep = lru_cache(maxsize=vectors.size)
        self.sense = keep(self._sense_of)
        self.shape = keep(self._shape)
        self.phrase = keep(self._phrase)
        self.examples = keep(self._examples)
        self._bag = lru_cache(maxsize=2000)(self._bag_of)

    def _sense_of(self, text: str) -> Floats:
        vector = self.vectors.of(text)
        if self._doers and text.endswith("ed") and text.isalpha():
            doers = [doer for end in ("or", "er") if self.vectors.encoder.rarity(doer := text[:-2] + end) < 1]
            vector = (vector + self.vectors.of(doers[0])) / 2 if doers else vector
        return _ZERO if vector is _ZERO else unit(vector @ self._sense[:-1] + self._sense[-1])

    def _shape(self, word: str) -> tuple[float, ...]:
        rarity = 0.0 if word.startswith("<") else self.vectors.encoder.rarity(word)
        return (
            *(word.endswith(end) for end in _SUFFIXES),
            word in FUNCTION_WORDS,
            is_low(word),
            rarity,
            0,
            0,
        )

    def _phrase(self, label: str) -> Phrase:
        words = words_of(label)[-_MAX_LABEL_WORDS:]
        if not words:
            return NO_PHRASE
        keys = tuple(word for word in words if word not in FUNCTION_WORDS) or words
        whole = sum((self.sense(w) * (1 if w in keys else _FUNCTION_WORD_WEIGHT) for w in words), _ZERO)
        return Phrase(words, keys, np.stack([unit(whole), *map(self.sense, keys)]))

    def _examples(self, names: tuple[str, ...]) -> Phrase:
        """A few names as one phrase, and any word that they share: it tells what sort of thing they are."""
        if not names:
            return NO_PHRASE
        whole = self.sense(examples_text(names))
        counts = Counter(word for name in names for word in dict.fromkeys(words_of(name[:40])))
        shared = tuple(
            w for w, count in counts.items() if count > 1 and w.isalpha() and w not in FUNCTION_WORDS
        )
        return Phrase(
            (), ("", *shared), np.stack([whole, whole, *map(self.sense, shared)]), words_of(names[0][:40])
        )

    def bag(self, labels: Iterable[str], limit: int) -> Phrase:
        """The words of several labels as one phrase, up to a limit."""
        words = dict.fromkeys(
            word for label in labels for word in words_of(label) if word not in FUNCTION_WORDS
        )
        return self._bag(tuple(sorted(list(words)[:limit])))

    def _bag_of(self, keys: tuple[str, ...]) -> Phrase:
        if not keys:
            return NO_PHRASE
        vectors = np.array([_ZERO, *map(self.sense, keys)])
        vectors[0] = unit(vectors.sum(axis=0))
        return Phrase((), keys, vectors)


def examples_text(names: Sequence[str]) -> str:
    return ", ".join(name[:40] for name in names[:4])


class Matcher:
    """The words of one question, and their likeness to each phrase asked about so far.

    `schema` holds the words of all the graph's labels.
    """

    def __init__(self, lexicon: Lexicon, words: Sequence[str], schema: Phrase) -> None:
        self.lexicon = lexicon
        self.words = words
        self.vectors = np.array([lexicon.vectors.of(word) for word in words])
        self._senses = np.array([lexicon.sense(word) for word in words]).T
        self.similarities = np.zeros((1, len(words), SIMILARITIES), np.float32)
        """By phrase row, word and measure."""
        self.recall = np.zeros((1, 2), np.float32)
        """By phrase row: how well the question holds the phrase's words, on average and at worst."""
        self._rows = {NO_PHRASE: 0}
        self.content = np.array([word not in FUNCTION_WORDS and word[0] != "<" for word in words])
        self._spellings = _spellings(words, np.flatnonzero(self.content).tolist())
        self.shapes = np.array([lexicon.shape(word) for word in words], np.float32)
        (row,) = self.rows([schema])
        self.shapes[:, -2:] = self.similarities[row, :, 1:]
        self.in_schema = self.shapes[:, -2:].max(axis=1)

    def rows(self, phrases: Sequence[Phrase]) -> list[int]:
        """Where each phrase stands in `similarities` and `recall`."""
        known = self._rows
        if fresh := [phrase for phrase in dict.fromkeys(phrases) if phrase not in known]:
            self._measure(fresh)
        return [known[phrase] for phrase in phrases]

    def _measure(self, phrases: list[Phrase]) -> None:
        cosines = np.concatenate([phrase.vectors @ self._senses for phrase in phrases])
        spelling = np.zeros_like(cosines)
        starts, row = [], 0
        for phrase in phrases:
            self._rows[phrase] = len(self._rows)
            starts.append(row)
            for common in self._spellings.keys() & phrase.spellings.keys():
                for key in phrase.spellings[common]:
                    for at, strength in self._spellings[common]:
                        spelling[row + key, at] = max(spelling[row + key, at], strength)
            row += len(phrase.vectors)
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


def _spellings(words: Sequence[str], content: list[int]) -> dict[str, list[tuple[int, float]]]:
    """The words that a label's word matches, and how well, by its stem (=), itself (~) or a part (>)."""
    found: dict[str, list[tuple[int, float]]] = {}
    for order, at in enumerate(content):
        for spelling, strength in _own_spellings(words[at]):
            found.setdefault(spelling, []).append((at, strength))
        for length in range(2, min(4, len(content) - order) + 1):
            run = content[order : order + length]
            found.setdefault("~" + "".join(words[i][0] for i in run), []).extend((i, _PARTIAL) for i in run)
        if at + 1 < len(words):
            found.setdefault(f"={stem(words[at] + words[at + 1])}", []).extend(((at, 1), (at + 1, 1)))
    return found


@lru_cache(maxsize=50_000)
def _own_spellings(word: str) -> tuple[tuple[str, float], ...]:
    """Among them, how a schema might shorten the word: `quantity` as qua, quan…, qnt or qty."""
    consonants = word[0] + "".join(letter for letter in word[1:] if letter not in "aeiou")
    short = {word[:length] for length in range(3, len(word))}
    if len(consonants) >= 3:
        short |= {
            consonants,
            consonants[:3],
            consonants[0] + consonants[-2:],
            consonants[:2] + consonants[-1],
        }
    root = stem(word)
    partial = (*(f"~{form}" for form in short), f">{root}", *(f"={part}" for part in _parts(root)))
    return (f"={root}", 1.0), *((spelling, _PARTIAL) for spelling in partial)


def _parts(root: str) -> list[str]:
    """What a compound might be made of: `birthplac` of birth and plac."""
    return [part for cut in range(4, len(root) - 3) for part in (root[:cut], root[cut:])]
