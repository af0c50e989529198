"""How well a sentence bears out a claim, word by word."""

import re
from dataclasses import dataclass

from answerpath.documents.analysis import Analysed
from answerpath.documents.likeness import likeness
from answerpath.documents.nations import nations
from answerpath.models.encoder import Encoder
from answerpath.store.passages.words import Word, words

_EMPTY_WORDS = frozenset(
    """either ever still type types kind kinds considered known example examples located situated based found
    originally currently true really not never no one used classified called""".split()  # noqa: SIM905
)
_NEGATION = re.compile(r"\b(?:not(?! only)|never|no(?! \d)|cannot|neither|nor)\b|n['’]t\b")
_CLAUSE = re.compile(r";|\b(?:but|although|though|while|whereas)\b|, (?=not\b|and\b)")
_PREFIX = 5
_SYNONYM = 0.62  # cosine between two words


@dataclass(frozen=True, slots=True)
class Support:
    """`share` of the claim's words stand in a sentence, or in its passage's title."""

    passage: Analysed
    sentence: int
    share: float
    denied: bool

    @property
    def text(self) -> str:
        return self.passage.sentence(self.sentence)


def claim_words(claim: str) -> list[Word]:
    return [word for word in words(claim) if word.term and word.folded not in _EMPTY_WORDS]


def support(encoder: Encoder, claim: str, passage: Analysed, sentence: int, given: str = "") -> Support:
    """`given` holds further words that count as said."""
    text, own, wanted = passage.sentence(sentence), passage.passage, claim_words(claim)
    held = words(f"{text} {own.title} {own.locator or ''} {own.header} {given}")
    countries = nations(claim)
    same_country = bool(countries) and set(countries) <= set(nations(text))
    found = [
        word
        for word in wanted
        if any(_agree(word, other) for other in held)
        or (same_country and word.capital and len(wanted) <= 4)
        or _has_synonym(encoder, word, held)
    ]
    stems = {word.term for word in found}
    # Of "grinds rye, but not wheat", only the clause with the claim's last word counts.
    last = next((word.term for word in reversed(found)), 0)
    clause = max(
        _CLAUSE.split(text),
        key=lambda part: sum(1 + 9 * (w.term == last) for w in words(part) if w.term in stems),
    )
    denied = bool(_NEGATION.search(clause)) != bool(_NEGATION.search(claim))
    share = len(found) / max(len(wanted), 1)
    lacks_a_name = any(word.capital for word in wanted if word not in found)
    return Support(passage, sentence, min(share, 0.5) if lacks_a_name else share, denied)


def _agree(word: Word, other: Word) -> bool:
    is_plain = not word.capital and word.folded.isalpha() and len(word.folded) >= _PREFIX
    return word.term == other.term or (is_plain and word.folded[:_PREFIX] == other.folded[:_PREFIX])


def _has_synonym(encoder: Encoder, word: Word, held: list[Word]) -> bool:
    """Only for the same word in another form, as "made" and "makes": the encoder puts opposites close too."""
    if word.capital or not word.folded.isalpha():
        return False
    alike = (o.folded for o in held if o.term and not o.capital and o.folded[0] == word.folded[0])
    return likeness(encoder, word.folded, alike) >= _SYNONYM
