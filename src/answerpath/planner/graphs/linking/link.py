"""Finding the graph's names in a question. Scores are log-odds that a run of words is meant as a name."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from answerpath.core.graph import Graph, Match
from answerpath.core.plan import Nodes, Plan
from answerpath.core.records import Role
from answerpath.core.settings import Vocabulary
from answerpath.core.terms import Kind
from answerpath.language.names import fold
from answerpath.models.encoder import Encoder
from answerpath.planner.graphs.linking.name_words import COMMON_WORD, RARE_WORD, NameWords, WordKnowledge
from answerpath.planner.graphs.linking.variants import places, singulars

_MAX_INEXACT = 10  # phrases looked up by part or spelling, which is slower
_MAX_MATCHES = 8
_NAMELIKE = 1.9  # a word that adds this much is looked up by part and spelling when no whole name holds it

# What a name loses: for being one at all, and for how it matched.
_ANY_NAME, _ORDINARY_WORDS, _LOWERED = 2.0, 4.0, 1.5
_COSTS = {"exact": 0.0, "singular": 0.7, "place": 1.0, "part": 2.5, "near": 3.0}
_STRAY_CAPITAL = 3.0  # an inexact name that stops short of a capitalised word is likely part of another
_OVERSHADOWED = 2.0  # the same words are some node's whole name
_POPULAR, _MOST_POPULAR = 0.5, 2.0  # what it gains by the log of its node's degree
# Among namesakes.
_SAME_CASE, _BY_ALIAS, _BY_DEGREE, _EXTRA_WORD, _SURNAME = 1.5, 0.7, 0.8, 0.3, 0.7

_CODE_GOES_ON = re.compile(r"[-_/#]\d")  # the `INC` of INC-348 is no part of INC-315

LIST = "list"
"""How a mention matched that holds several names. Its matches are then all meant."""
_BETWEEN = re.compile(r"""["”]?\s*(?:[,;]\s*(?:and |n?or |& )?|and |n?or |& )\s*["“]?""", re.IGNORECASE)
_SHORTEST_LIST, _LISTED, _MOSTLY = 3, 2.0, 0.75  # names; what each gains; the share that must be alike

_Span = tuple[int, int, str]  # a first token, the one after the last, and the phrase to look up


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

    @property
    def is_guess(self) -> bool:
        return self.how in ("part", "near")


class Linker:
    """Thread-safe."""

    def __init__(self, graph: Graph, encoder: Encoder, vocabulary: Vocabulary | None = None) -> None:
        self._graph = graph
        self.knowledge = WordKnowledge(graph, encoder)
        self._aliases = {fold(word): name for word, name in (vocabulary or Vocabulary()).entities.items()}

    def mentions(self, question: str, entities: Sequence[str] = ()) -> list[Mention]:
        """Every run of words that may be a name, the likeliest first. They may overlap.

        In a list, `entities` picks among namesakes.
        """
        words = NameWords(self.knowledge, question)
        exact = self._exact(words)
        found = sorted([*exact, *self._inexact(words, exact)], key=lambda mention: -mention.score)
        return sorted([*found, *self._lists(question, found, entities)], key=lambda mention: -mention.score)

    def unlinked(self, question: str, mentions: Sequence[Mention]) -> list[str]:
        """Runs of capitalised or rare words that none of the mentions holds."""
        return NameWords(self.knowledge, question).odd_runs(mentions)

    def _lists(
        self, question: str, mentions: Sequence[Mention], entities: Sequence[str]
    ) -> Iterator[Mention]:
        """Three or more names of like things, with only commas and conjunctions between.

        All but the last are one mention, so that a list of any length reads as "A and B".
        """
        runs: dict[Mention, tuple[float, list[Mention]]] = {}
        for mention in sorted(mentions, key=lambda mention: mention.start):
            before = [
                run for last, run in runs.items() if _BETWEEN.fullmatch(question, last.end, mention.start)
            ]
            score, names = max(before, key=lambda run: run[0], default=(0.0, []))
            runs[mention] = score + max(mention.score, 0) + _LISTED, [*names, mention]
        taken = 0
        for score, names in sorted(runs.values(), key=lambda run: (run[1][0].start, -run[0])):
            if (
                len(names) >= _SHORTEST_LIST
                and names[0].start >= taken
                and (matches := self._alike(names, entities))
            ):
                start, end, taken = names[0].start, names[-2].end, names[-1].end
                score -= max(names[-1].score, 0) + 2 * _LISTED
                yield Mention(
                    question[start:end], start, end, score, matches[:-1], (0.0,) * len(names[1:]), LIST
                )

    def _alike(self, names: Sequence[Mention], entities: Sequence[str]) -> tuple[Match, ...]:
        """For each name, the likeliest bearer that has the edge which most names have, if there is one."""
        every = [match for name in names for match in name.matches]
        edges = dict(
            zip(
                every,
                (f.edges for f in self._graph.explore([Plan(Nodes((m.term,))) for m in every])),
                strict=True,
            )
        )
        roles = self._graph.schema().relations
        shared = Counter(
            edge
            for name in names
            for edge in sorted({e for m in name.matches for e in edges[m]})
            if roles[edge.relation].role is Role.PLAIN
        )
        if not shared or max(shared.values()) < len(names) * _MOSTLY:
            return ()
        ((edge, _),) = shared.most_common(1)
        return tuple(
            max(name.matches, key=lambda m: (m.term.key in entities, edge in edges[m])) for name in names
        )

    def _exact(self, words: NameWords) -> list[Mention]:
        wanted: list[tuple[_Span, str]] = []
        for first, last, phrase in words.spans():
            forms = [(phrase, "exact")]
            if last - first <= 3 and words.tokens[last - 1].text[0].isalpha():
                forms += [(form, "singular") for form in singulars(phrase)]
                forms += [(form, "place") for form in places(phrase)]
            wanted += [((first, last, self._aliases.get(form, form)), how) for form, how in forms]
        found: dict[tuple[int, int, str], Mention] = {}
        for (span, how), matches in zip(
            wanted, self._graph.lookup([span[2] for span, _ in wanted]), strict=True
        ):
            if matches and (mention := self._mention(words, span, matches, how)):
                found.setdefault((*span[:2], how), mention)
        return list(found.values())

    def _inexact(self, words: NameWords, exact: list[Mention]) -> Iterator[Mention]:
        """Surnames and slips, where whole names leave something unexplained or are one word long."""
        sure = [m for m in exact if m.score > 0 and m.how == "exact"]
        least = _NAMELIKE if sure else COMMON_WORD
        loose = [at for at in words.outside(sure) if words.gains[at] >= least and not words.is_ordinary(at)]
        spans = [
            (first, last, phrase)
            for first, last, phrase in (words.spans(5) if loose else ())
            if any(first <= at < last for at in loose)
            and len(phrase) > 2
            and not (words.function[last - 1] or words.is_ordinary(first) or words.is_ordinary(last - 1))
        ]
        spans.sort(key=lambda span: -sum(words.gains[span[0] : span[1]]) / (span[1] - span[0] + 0.5))
        odd = [at for at in loose if words.capital[at] or words.gains[at] >= RARE_WORD]
        slips = [span for span in spans if len(span[2]) > 3 and any(span[0] <= at < span[1] for at in odd)]
        longer = [m for m in sure if " " in fold(m.text)]
        alone = set(words.outside(longer)) - set(words.outside(sure))
        single = [(at, at + 1, fold(words.text(at, at + 1))) for at in sorted(alone)]
        ways: tuple[tuple[Literal["part", "near"], list[_Span]], ...] = (
            ("part", spans[:_MAX_INEXACT] + single),
            ("near", slips[:_MAX_INEXACT]),
        )
        for how, wanted in ways:
            results = self._graph.lookup([span[2] for span in wanted], how) if wanted else []
            for span, matches in zip(wanted, results, strict=True):
                matches = [match for match in matches if _is_inexact_match(span[2], match, how)]
                cost = _OVERSHADOWED * (span in single)
                for wider, some in (
                    (span, matches),
                    *(_with_forenames(words, span, matches) if how == "part" else ()),
                ):
                    if some and (mention := self._mention(words, wider, some, how, cost)):
                        yield mention

    def _mention(
        self, words: NameWords, span: _Span, matches: list[Match], how: str, cost: float = 0
    ) -> Mention | None:
        first, last, phrase = span
        relations, text = self._graph.schema().relations, words.text(first, last)
        priors = [
            (_prior(text, phrase, m, how), m)
            for m in matches
            if m.term.key not in relations or m.term.kind != Kind.ENTITY
        ]
        if not priors or (how == "part" and _CODE_GOES_ON.match(words.question, words.tokens[last - 1].end)):
            return None
        ranked = sorted(priors, key=lambda pair: -pair[0])[:_MAX_MATCHES]
        top, best = ranked[0]
        score = sum(words.gains[first:last]) - _ANY_NAME - _COSTS[how] - cost
        score += min(_POPULAR * math.log1p(best.degree), _MOST_POPULAR)
        score -= _ORDINARY_WORDS * all(map(words.is_ordinary, range(first, last)))
        score -= _LOWERED * (words.cased and text.islower() and not best.matched.islower())
        score -= _ANY_NAME * (text[-2:] in ("'s", "’s") and best.matched[-2:] not in ("'s", "’s"))
        if how in ("part", "near"):
            score -= _STRAY_CAPITAL * sum(
                words.capital[max(first - 1, 0) : first] + words.capital[last : last + 1]
            )
        start, end = words.tokens[first].start, words.tokens[last - 1].end
        return Mention(
            text, start, end, score, tuple(m for _, m in ranked), tuple(p - top for p, _ in ranked), how
        )


def _with_forenames(
    words: NameWords, span: _Span, matches: list[Match]
) -> Iterator[tuple[_Span, list[Match]]]:
    """The span widened by the word before it, for names that hold that too: James Garfield, James A.
    Garfield.
    """
    first, last, phrase = span
    if first and not words.is_ordinary(first - 1):
        before = fold(words.text(first - 1, first))
        yield (first - 1, last, phrase), [match for match in matches if before in fold(match.matched).split()]


def _is_inexact_match(phrase: str, match: Match, how: str) -> bool:
    """A part is of a name, not of a sentence. A slip never changes a number: Pump5 is not Pump4."""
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
