"""Words as the index compares them. Terms and names are kept as 64-bit keys."""

import re
import threading
from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

import Stemmer

from answerpath.language.names import fold

_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"  # written without spaces: each is a word
_RAISED = "⁰¹²³⁴-⁹"  # a note mark is no part of the word or number before it
_LETTER = rf"(?:[^\W_{_IDEOGRAPHS}{_RAISED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0e7f])"
WORD = re.compile(
    rf"[A-Za-z0-9]++(?![^\x00-\x26\x28-\x7f])|[{_IDEOGRAPHS}]"
    rf"|{_LETTER}+(?:['’](?![sS]\b){_LETTER}+)*(?:['’][sS]\b)?"
)
"""A word, with its possessive ending. The first branch is only a fast path."""

STOP_WORDS = frozenset(
    """a about after all also am an and any are as at be been before being between both but by can could did
    do does each for from had has have he her hers him his how i if in into is it its many me much my of on or
    our out s she should so some such than that the their them then there these they this those to was we were
    what when where which while who whom whose why will with would you your""".split()  # noqa: SIM905
)
_MASK = (1 << 64) - 1
_MULTIPLIER = 0x9E3779B97F4A7C15
_stemmers = threading.local()


class Word(NamedTuple):
    folded: str
    key: int
    term: int  # the key of its stem; 0 for a stop word
    capital: bool  # also true in scripts that have no capitals


def _key(text: str) -> int:
    return int.from_bytes(blake2b(text.encode("utf-8", "replace"), digest_size=8).digest())


@lru_cache(maxsize=200_000)
def word(written: str) -> Word:
    """Analyse one match of `WORD`."""
    folded = fold(written[:-2] if written[-2:].lower() in ("'s", "’s") else written)
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english", 0)
    acronym = len(written) > 1 and written.isupper()  # "IT" and "WHO" are not stop words
    term = 0 if folded in STOP_WORDS and not acronym else _key(_stemmers.english.stemWord(folded))
    return Word(folded, _key(folded), term, written != written.lower() or _is_caseless(written[0]))


def _is_caseless(letter: str) -> bool:
    return letter.isalpha() and not letter.islower()


def words(text: str) -> list[Word]:
    return list(map(word, WORD.findall(text)))


def terms(text: str) -> list[int]:
    """The stems of the words that carry meaning, in order."""
    return [each.term for each in words(text) if each.term]


def extend_key(key: int, following: Word) -> int:
    """The key of a name with one more word. The empty name has key 0."""
    return (key * _MULTIPLIER + following.key) & _MASK


def name_key(name: str | Iterable[Word]) -> int:
    """One key for all spellings of a name: case, accents, punctuation and a leading "the" do not count."""
    parts = words(name) if isinstance(name, str) else list(name)
    key = 0
    for part in parts[1:] if len(parts) > 1 and parts[0].folded == "the" else parts:
        key = extend_key(key, part)
    return key
