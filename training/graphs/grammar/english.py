"""Inflection, and templates whose every word remembers the move that it stands for."""

from __future__ import annotations

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from lemminflect import getAllLemmas, getInflection

from answerpath.planner.words import PREPOSITIONS, SLOTS, words_of

T = TypeVar("T")
Text = list[tuple[str, Any]]
"""Words, each with the move that owns it, or None."""

rng = random.Random(0)
"""The one source of chance for generated questions."""

_CHOICE = re.compile(r"\(([^()]*)\)")
_PARTICLES = PREPOSITIONS | {"up", "out", "down", "back", "over", "round", "past", "alongside", "towards"}


def chance(probability: float) -> bool:
    return rng.random() < probability


def pick(options: Sequence[T]) -> T:
    return options[int(rng.random() * len(options))]


def weighted(options: Sequence[tuple[float, T]]) -> T:
    """One option by weight. A weight may be False, for a form that does not apply."""
    point = rng.random() * sum(weight for weight, _ in options)
    for weight, option in options:
        point -= weight
        if point < 0:
            return option
    raise NoWording


class NoWording(Exception):
    """The lexicon has no words for what was drawn. The caller draws again."""


def say(owner: Any, template: str, **values: str | Text) -> Text:
    """Fill a template.

    `(a|b|)` is a random choice; `{x}` is a string for `owner`, or text with its own owners.
    """
    while "(" in template:
        template = _CHOICE.sub(lambda found: pick(found[1].split("|")), template)
    text: Text = []
    for part in template.split():
        if part[0] != "{":
            text.append((part, owner))
        elif isinstance(value := values[part[1:-1]], str):
            text += [(word, owner) for word in ((value,) if value in SLOTS else words_of(value))]
        else:
            text += value
    return text


@cache
def inflect(word: str, tag: str) -> str:
    prefix, hyphen, rest = word.rpartition("-")
    forms = getInflection(rest, tag)
    return prefix + hyphen + (forms[0] if forms else rest)


@cache
def plural(noun: str) -> str:
    words = noun.split()
    head = next((at - 1 for at, word in enumerate(words) if at and word in PREPOSITIONS), len(words) - 1)
    if not words[head].endswith("s") or words[head].endswith(("ss", "us")):
        words[head] = inflect(words[head], "NNS")
    return " ".join(words)


@cache
def verb_lemma(word: str) -> str | None:
    """The verb that a word is a form of, unless the word is more likely a noun."""
    lemmas = getAllLemmas(word)
    if "VERB" not in lemmas or (word in lemmas.get("NOUN", ())) or word.endswith("ing"):
        return None
    return str(lemmas["VERB"][0])


@dataclass(frozen=True)
class Verb:
    """A verb with all that stands between it and its object: `go around`, `be classed as`."""

    head: str
    rest: str

    @staticmethod
    @cache
    def of(phrase: str) -> Verb:
        head, _, rest = phrase.partition(" ")
        return Verb(head, rest)

    @property
    def is_be(self) -> bool:
        return self.head == "be"

    @property
    def preposition(self) -> str:
        last = self.rest.rpartition(" ")[2]
        return last if last in PREPOSITIONS else ""

    @property
    def has_passive(self) -> bool:
        return self.head not in ("be", "have", "belong", "come", "lie", "sit", "go") and (
            not self.rest or self.rest in _PARTICLES
        )

    def bare(self) -> Verb:
        """Without its last preposition, as after `where` or `when`."""
        return Verb(self.head, self.rest.rpartition(" ")[0]) if self.preposition else self

    def form(self, tag: str) -> str:
        return f"{inflect(self.head, tag)} {self.rest}"

    def passive(self) -> Verb:
        return Verb("be", f"{self.form('VBN')} by")

    def finite(self, many: bool, past: bool, negate: bool = False) -> str:
        if self.is_be or negate:
            auxiliary, rest = self.split(many, past)
            return f"{auxiliary} {pick(('not', 'not', 'not', 'never')) if negate else ''} {rest}"
        if chance(0.08):
            return f"{'have' if many else 'has'} {self.form('VBN')}"
        return self.form("VBD") if past else f"{self.head} {self.rest}" if many else self.form("VBZ")

    def split(self, many: bool, past: bool) -> tuple[str, str]:
        """The auxiliary that a question puts before its subject, and the rest."""
        if self.is_be:
            return be(many, past), self.rest
        if chance(0.1):
            return "have" if many else "has", self.form("VBN")
        if chance(0.06):
            return be(many, past), self.form("VBG")
        return "did" if past else "do" if many else "does", f"{self.head} {self.rest}"

    def reduced(self) -> str:
        """As it follows a noun with no pronoun between: `going around`, `classed as`."""
        return self.rest if self.is_be else self.form("VBG")


def be(many: bool, past: bool = False) -> str:
    return (("is", "are"), ("was", "were"))[past][many]


@cache
def base_form(verb: str) -> str:
    return str(getAllLemmas(verb).get("VERB", (verb,))[0])


@cache
def is_verb(word: str) -> bool:
    return "VERB" in getAllLemmas(word)
