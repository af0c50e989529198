"""Matching what a model cites against the facts that it was shown."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from rapidfuzz.distance import Prefix
from rapidfuzz.fuzz import ratio

from answerpath.core.terms import Fact
from answerpath.grounding.prose import relation_words, sentence
from answerpath.language.dates import rewrite_dates
from answerpath.language.names import fold, local_name
from answerpath.language.numbers import rewrite_numbers

Form = Literal["arrow", "dash_arrow", "colon", "parentheses", "commas", "table", "prose"]
Words = tuple[str, ...]

NEAR = 90  # of 100: how alike a cited name and a shown one must be. Digits must be the same.

_ARROW = re.compile(r"\s*(?:-+>|→|=>|⟶)\s*")
_DASH_ARROW = re.compile(
    r"\s*(?:\s[-—–]+|[-—–]{2,}|[-—–](?=\[))\s*\[?:?([^<>→\[\]]+?)\]?\s*[-—–]*(?:->|→)\s*"
)
_BACK_ARROW = re.compile(r"(.+?)\s*(?:<-+|←)\s*\[?:?(.+?)\]?\s*(?:<-+|←|-+\s|(?<=\])-+)\s*(.+)")
_ASIDE = re.compile(r"\s+(?:\([^()]*\)|\[[^\[\]]*\])\W*$")
_FILLER = frozenset("a an the is are was were has have had s of by in to at on".split())  # noqa: SIM905
_NEGATION = frozenset({"not", "never", "no", "isnt", "wasnt", "doesnt", "didnt"})


@dataclass(frozen=True, slots=True)
class Citation:
    """One cited statement. `facts` are the shown facts that it states: none, if it was made up."""

    text: str
    form: Form
    facts: tuple[Fact, ...]


def faithfulness(citations: Sequence[Citation]) -> float | None:
    """The share of citations that were supplied, or None if there are none."""
    return sum(bool(citation.facts) for citation in citations) / len(citations) if citations else None


class Matcher:
    """Finds cited facts among `facts`, by name or by id. A fact turned round is another fact.

    `notation` maps the tokens of a format to what they stand for: `n3` to `Heat`, `wdt:P57` to `director`.
    """

    def __init__(self, facts: Iterable[Fact], notation: Mapping[str, str] | None = None) -> None:
        self._facts = [
            (fact, _names(fact.subject, fact.subject_id), _names(fact.object, fact.object_id))
            for fact in dict.fromkeys(facts)
        ]
        self._sentences: dict[str, list[Fact]] = {}
        for fact, _, _ in self._facts:
            self._sentences.setdefault(_wording(fact), []).append(fact)
        self._notation = notation or {}

    def match(self, lines: Iterable[str]) -> list[Citation]:
        """A citation for each statement in the lines. A chain of arrows makes several."""
        citations = []
        for line in lines:
            form, statements = _statements(self._spelt_out(line).strip())
            if copied := self._sentences.get(fold(line)):
                citations.append(Citation(line, form, tuple(copied)))
                continue
            for statement in statements:
                facts = self._find(statement, form) or self._find(_ASIDE.sub("", statement), form)
                if not facts and (keyed := rewrite_numbers(rewrite_dates(statement))) != statement:
                    facts = self._find(keyed, form) or self._find(_ASIDE.sub("", keyed), form)
                citations.append(Citation(line if len(statements) == 1 else statement, form, facts))
        return citations

    def _spelt_out(self, line: str) -> str:
        held = sorted((token for token in self._notation if token in line), key=len, reverse=True)
        if not held:
            return line
        tokens = "|".join(map(re.escape, held))
        return re.sub(rf"(?<!\w)(?:{tokens})(?!\w)", lambda found: self._notation[found[0]], line)

    def _find(self, statement: str, form: Form) -> tuple[Fact, ...]:
        words = tuple(fold(statement).split())
        places: dict[Words, list[range]] = {}

        def spans(names: Sequence[Words]) -> Iterator[range]:
            for name in names:
                if name not in places:
                    places[name] = list(_places(name, words))
                yield from places[name]

        found = [
            (fact, first, second)
            for fact, subjects, objects in self._facts
            for first in spans(subjects)
            for second in spans(objects)
            if not set(first) & set(second) and _states(words, first, second, fact, form)
        ]
        named = [span for _, *ends in self._facts for names in ends for span in spans(names)] if found else []
        whole = (  # "Heat" inside "Heat 2" is not a mention of Heat
            fact for fact, *ends in found if not any(set(end) < set(other) for end in ends for other in named)
        )
        return tuple(dict.fromkeys(whole))


def _statements(text: str) -> tuple[Form, list[str]]:
    if back := _BACK_ARROW.fullmatch(text):
        return "dash_arrow", [f"{back[3]} {_relation(back[2])} {back[1]}"]
    arrows = _ARROW.split(text)
    dashed = _DASH_ARROW.split(text)
    form: Form
    form, parts = ("dash_arrow", dashed) if len(dashed) == 2 * len(arrows) - 1 else ("arrow", arrows)
    if len(parts) >= 3 and len(parts) % 2:
        hops = (parts[at : at + 3] for at in range(0, len(parts) - 2, 2))
        return form, [f"{start} {_relation(relation)} {end}" for start, relation, end in hops]
    if len(arrows) > 1:
        return "dash_arrow", [text]
    if text.count("|") >= 2:
        return "table", [text]
    if re.fullmatch(r"\(.*,.*,.*\)\W*", text):
        return "parentheses", re.split(r"(?<=\))\s*[,;]\s*(?=\()", text)
    if text.count(": ") >= 2 or re.fullmatch(r"[^:]+ ?: ?[^:]+ ?: ?[^:]+", text):
        return "colon", [text]
    return ("commas" if text.count(",") >= 2 and not text.endswith(".") else "prose"), [text]


def _relation(text: str) -> str:
    return relation_words(text.strip("[]:` "))


@lru_cache(1 << 14)
def _wording(fact: Fact) -> str:
    return fold(sentence(fact))


@lru_cache(1 << 14)
def _names(name: str, identifier: str | None) -> list[Words]:
    forms = (name,) if identifier is None else (name, identifier, local_name(identifier))
    return [words for words in dict.fromkeys(tuple(fold(form).split()) for form in forms) if words]


def _places(name: Words, words: Words) -> Iterator[range]:
    wanted = " ".join(name)
    for start in range(len(words) - len(name) + 1):
        if words[start][0] == wanted[0]:
            there = " ".join(words[start : start + len(name)])
            if there == wanted or (
                ratio(there, wanted) >= NEAR and re.findall(r"\d+", there) == re.findall(r"\d+", wanted)
            ):
                yield range(start, start + len(name))


def _states(words: Words, subject: range, target: range, fact: Fact, form: Form) -> bool:
    """Whether the words around the two names give the fact's relation, the right way round."""
    relation = fold(relation_words(fact.relation)).split()
    forwards = subject.start < target.start
    between = words[subject.stop : target.start] if forwards else words[target.stop : subject.start]
    if forwards and "".join(between) == "".join(relation) and (subject.start, target.stop) == (0, len(words)):
        return True
    rest = [word for place, word in enumerate(words) if place not in subject and place not in target]
    meant = [word for word in relation if word not in _FILLER] or relation
    said = [word for word in meant if any(_same_stem(word, other) for other in rest)]
    if not said or _NEGATION & (set(rest) - set(relation)):
        return False
    if form not in ("prose", "commas"):
        if not forwards or not all(w in _FILLER or any(_same_stem(w, m) for m in relation) for w in rest):
            return False
    elif 2 * len(said) < len(meant):
        return False
    turned = _voice(between) != _voice(relation)
    if not any(_same_stem(word, other) for word in meant for other in between):
        return forwards  # "The genre of Heat is Crime"
    return forwards != turned


def _voice(words: Sequence[str]) -> str:
    """A last `by` or `of` turns a relation round: "owned by", "owner of"."""
    return words[-1] if words and words[-1] in ("by", "of") else ""


def _same_stem(first: str, second: str) -> bool:
    shared = Prefix.similarity(first, second)
    short = min(len(first), len(second))
    return first == second or (first.isalpha() and second.isalpha() and shared >= max(3, short - 2))
