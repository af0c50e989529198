"""Readings: the rival ways to take a question's words as names, values and the user's own terms."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from answerpath.core.plan import Plan
from answerpath.planner.graphs.linking.link import Mention
from answerpath.planner.graphs.linking.literals import Literal, literals
from answerpath.planner.words import FUNCTION_WORDS, NAME, OPENING, SLOTS, TEXT, Token, plain, stem, tokens

MAX_READINGS = 8
_MAX_NAMES = 5
_MARGIN = 9.0  # readings this far behind the best are dropped
_VALUE, _DOUBTFUL_VALUE, _PER_TOKEN = 2.5, -1.0, 1.0  # scores, on the scale of a mention's


@dataclass(frozen=True, slots=True)
class Definition:
    """A phrase that stands for a set.

    The planner reads `head` in its place, then keeps only the set's members.
    """

    stems: tuple[str, ...]
    head: tuple[str, ...]
    plan: Plan
    score: float


@dataclass(frozen=True, slots=True)
class _Use:
    start: int
    end: int
    definition: Definition


@dataclass(frozen=True, eq=False)
class Reading:
    """`words` has a slot in place of each name and value. The other fields go by position in it."""

    words: tuple[str, ...]
    typed: tuple[str, ...]  # as the user wrote each word
    names: dict[int, Mention]
    values: dict[int, Literal]
    terms: dict[int, Plan]
    score: float

    @cached_property
    def stems(self) -> frozenset[str]:
        """Of the words that say what is asked."""
        return frozenset(stem(w) for w in self.words[1:] if w not in FUNCTION_WORDS and w not in SLOTS)


def readings(
    question: str, mentions: Sequence[Mention], definitions: Sequence[Definition] = ()
) -> list[Reading]:
    """The likeliest first. Nothing overlaps within a reading."""
    cut = tokens(question)
    parts: list[tuple[float, Mention | Literal | _Use]] = [(mention.score, mention) for mention in mentions]
    parts += [(_value_score(question, value, mentions), value) for value in literals(question)]
    parts += [(use.definition.score, use) for use in _uses(cut, definitions)]
    beam: list[tuple[float, tuple[Mention | Literal | _Use, ...]]] = [(0.0, ())]
    for score, part in sorted(parts, key=lambda pair: -pair[0]):
        beam += [
            (total + score, (*chosen, part))
            for total, chosen in beam
            if all(part.end <= other.start or other.end <= part.start for other in chosen)
            and sum(isinstance(other, Mention) for other in (*chosen, part)) <= _MAX_NAMES
        ]
        beam = sorted(beam, key=lambda entry: -entry[0])[: 4 * MAX_READINGS]
    return [
        _reading(question, cut, chosen, total)
        for total, chosen in beam[:MAX_READINGS]
        if total > beam[0][0] - _MARGIN
    ]


def _value_score(question: str, value: Literal, mentions: Sequence[Mention]) -> float:
    if value.slot == TEXT:  # in quotes, a name and a text to look for are equally likely
        rivals = [m.score for m in mentions if value.start <= m.start and m.end <= value.end]
        return max(rivals, default=_VALUE) - 1 + (_DOUBTFUL_VALUE if value.doubtful else 0)
    text = question[value.start : value.end]
    return (
        _DOUBTFUL_VALUE
        if value.doubtful
        else _VALUE + _PER_TOKEN * 3 * (len(tokens(text)) - 1) + (value.last is not None)
    )


def _uses(cut: list[Token], definitions: Sequence[Definition]) -> Iterator[_Use]:
    stems = [(stem(word), token) for token in cut for word in plain(token.text)] if definitions else []
    for definition in definitions:
        size = len(definition.stems)
        for at in range(len(stems) - size + 1):
            if tuple(root for root, _ in stems[at : at + size]) == definition.stems:
                yield _Use(stems[at][1].start, stems[at + size - 1][1].end, definition)


def _reading(
    question: str, cut: list[Token], chosen: Sequence[Mention | Literal | _Use], score: float
) -> Reading:
    words, typed = [OPENING], [""]
    names: dict[int, Mention] = {}
    values: dict[int, Literal] = {}
    terms: dict[int, Plan] = {}
    placed = set()
    for token in cut:
        part = next((part for part in chosen if part.start < token.end and token.start < part.end), None)
        if part is None:
            said = plain(token.text)
            words += said
            typed += [token.text if len(said) == 1 else word for word in said]
        elif id(part) not in placed:
            placed.add(id(part))
            if isinstance(part, Mention):
                names[len(words)], said = part, (NAME,)
            elif isinstance(part, Literal):
                values[len(words)], said = part, (part.slot,)
            else:
                last = plain(next(t.text for t in cut if t.end == part.end))[-1:]
                said = (
                    last
                    if tuple(map(stem, last)) == tuple(map(stem, part.definition.head))
                    else part.definition.head
                )
                terms[len(words) + len(said) - 1] = part.definition.plan
            words += said
            typed += [question[part.start : part.end], *[""] * (len(said) - 1)]
    return Reading(tuple(words), tuple(typed), names, values, terms, score)
