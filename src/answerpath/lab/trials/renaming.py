"""Entities under invented names and ids, so that a model's memory cannot help it."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace

from answerpath.core.terms import Kind
from answerpath.grounding.statements import Statement
from answerpath.lab.questions.gold import LeftOut
from answerpath.lab.questions.subgraphs import Item
from answerpath.language.names import fold

_CONSONANTS, _VOWELS = "bdfgklmnprstvz", "aeiou"
_SYLLABLES = 5  # 1.7 billion names, so two in one subgraph all but never collide


class Renaming:
    """One question's new names. One word each, so that no two share a token and earn part marks.

    A start of the query that the question does not name, such as the type `human`, keeps its name.
    """

    def __init__(self, item: Item, seed: int) -> None:
        self._seed = seed
        self._kept = set(item.topics)
        spellings = [(alias, key, names[0]) for key, names in item.topics.items() for alias in names]
        self.question = item.question
        for alias, key, name in sorted(spellings, key=lambda spelling: -len(spelling[0])):
            pattern = rf"(?<!\w){re.escape(alias)}(?!\w)"
            text, count = re.subn(pattern, self.name(name), self.question, count=1, flags=re.IGNORECASE)
            if count and key in self._kept and not _is_value(key, item):
                self.question = text
                self._kept.remove(key)
        if self.question == item.question:
            raise LeftOut("it does not spell out its entity's name, so that cannot be changed")
        self.gold = tuple(
            tuple(map(self.name, aliases))
            if term and term.kind == Kind.ENTITY and term.key not in self._kept
            else aliases
            for aliases, term in zip(item.gold, item.answers, strict=True)
        )

    def name(self, old: str) -> str:
        digest = hashlib.sha256(f"{self._seed} {fold(old) or old}".encode(errors="replace")).digest()
        pairs = zip(digest[:_SYLLABLES], digest[_SYLLABLES:], strict=False)
        syllables = (_CONSONANTS[c % len(_CONSONANTS)] + _VOWELS[v % len(_VOWELS)] for c, v in pairs)
        return "".join(syllables).title()

    def facts(self, facts: Sequence[Statement]) -> list[Statement]:
        renamed = []
        for fact in facts:
            if fact.subject_id not in self._kept:
                fact = replace(fact, subject=self.name(fact.subject), subject_id=self.name(fact.subject_id))
            if fact.object_id is not None and fact.object_id not in self._kept:
                fact = replace(fact, object=self.name(fact.object), object_id=self.name(fact.object_id))
            renamed.append(fact)
        return renamed


def _is_value(key: str, item: Item) -> bool:
    return any(fact.object_id is None and fact.object == key for fact in item.chain)
