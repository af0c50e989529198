"""A chain of moves over a graph, as the network's input and as the choices that write it.

A graph is shown as tables are: an edge is a column, and what it leads to is a table. A move is an operation,
perhaps a pointer to a name or a value, a pointer to one of the edges that the graph offers there, and a mode.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from answerpath.planner.graphs.search import moves
from answerpath.planner.graphs.search.lexicon import NO_PHRASE, Phrase
from answerpath.planner.graphs.search.moves import (
    ARGUMENTS,
    GROUNDED,
    ITSELF,
    MODES,
    NOTHING,
    Description,
    Op,
    Sort,
)
from answerpath.planner.network.actions import CHAIN_OPERATORS, CHAIN_SLOTS, OPERATORS, SLOT_COUNT
from answerpath.planner.network.decoding import Action
from answerpath.planner.network.inputs import FEATURES, Input, Match, Pair, Role, name_matches
from answerpath.planner.network.sketch import Item
from answerpath.planner.words import NAME, NUMBER, PREPOSITIONS, TEXT, TIME

Text = tuple[str, ...]

_FIRST_OPERATOR, _FIRST_SLOT = len(OPERATORS) - CHAIN_OPERATORS, SLOT_COUNT - CHAIN_SLOTS
_MODES = list(dict.fromkeys((op == Op.FOLLOW, mode) for op in Op for mode in MODES[op]))
_ITSELF, _FIRST_MODE = _FIRST_OPERATOR + len(Op), _FIRST_OPERATOR + len(Op) + 1
LACKING, UNKNOWN = OPERATORS.index("lacking"), _FIRST_OPERATOR + Op.UNKNOWN
# The network reads these in place of a name or a value, with the shape that such a word has.
_STAND_INS = {NAME: ("x", 1), NUMBER: ("12", 2), TIME: ("1990", 3), TEXT: ("abc", 4)}
_ROLES = {Sort.TEXT: Role.TEXT, Sort.NUMBER: Role.NUMBER, Sort.TIME: Role.DATE, Sort.BOOLEAN: Role.TRUTH}
_LABEL_WORDS, _CONTEXT_WORDS, _END_WORDS = 6, 3, 3


class ChainMove(NamedTuple):
    """One move. `offered` are the choices that it had, and `choice` is `NOTHING` if none of them fits."""

    op: Op
    slot: int = 0
    choice: Description = NOTHING
    mode: str = ""
    offered: Sequence[Description] = ()


class _Shown(NamedTuple):
    """An item of the input. Choices that look alike are one item."""

    text: Text
    role: Role = Role.TABLE
    form: int = 0
    spread: int = 0
    source: Text = ()
    target: Text = ()


def _end(kind: Phrase, examples: Phrase) -> Text:
    return (kind.words or examples.first)[:_END_WORDS]


def _form(description: Description) -> int:
    """How the label is worded and which way it is walked: together they say who does what."""
    words, key = description.label.words or ("",), description.label.keys[0]
    forms = (words[-1] == "by", words[-1] == "of", words[-1] in PREPOSITIONS, words[0] in ("has", "have"))
    return 1 + 2 * (*forms, key.endswith("s"), key.endswith("ed"), True).index(True) + description.inverse


def _shown(description: Description) -> _Shown:
    if not description.edges:
        return _Shown(_end(description.label, description.target_examples) or ("thing",))
    context = [
        word for word in dict.fromkeys(description.context.words) if word not in description.label.words
    ]
    return _Shown(
        (*context[-_CONTEXT_WORDS:], *description.label.words[-_LABEL_WORDS:]) or ("column",),
        _ROLES.get(description.sort, Role.LINK),
        _form(description),
        1
        + description.many
        + 2 * description.many_back
        + 4 * (2 if description.edges > 1 else description.narrowed),
        _end(description.source, NO_PHRASE),
        _end(description.target, description.target_examples),
    )


class ChainInput:
    """A question, with a slot for each name and value, and all that some chains chose among.

    `named` has, by its slot, the kinds of thing that a name may be.
    """

    def __init__(
        self, words: Sequence[str], offered: Sequence[Description], named: Mapping[int, Sequence[Description]]
    ) -> None:
        self._words = words
        self._items = {one: _shown(one) for one in offered if one is not ITSELF and one is not NOTHING}
        ends = [_Shown(end) for one in self._items.values() for end in (one.source, one.target) if end]
        items = list(dict.fromkeys([*self._items.values(), *ends]))
        self._places = {item: place for place, item in enumerate(items, len(words))}
        self.given = self._input(items, named)

    def _input(self, items: Sequence[_Shown], named: Mapping[int, Sequence[Description]]) -> Input:
        said, shapes = zip(*(_STAND_INS.get(word, (word, 0)) for word in self._words[1:]), strict=True)
        first, ends = len(self._words), np.cumsum([len(word) + 1 for word in said]).tolist()
        matches = np.zeros((first, len(items)), np.int64)
        for at, item in enumerate(items):
            matches[1:, at] = name_matches(said, item.text)
        features = np.zeros((first + len(items), len(FEATURES)), np.int64)
        features[1:first, 0], features[1:first, 3], features[:first, 6] = Role.WORD, shapes, FEATURES[6] - 1
        features[:first, 1], features[first:, 1] = matches.max(1, initial=0), matches.max(0, initial=0)
        features[:first, 2] = [2 * (word == NAME) for word in self._words]
        for slot, kinds in named.items():
            for place in (self._places[self._items[kind]] for kind in kinds):
                matches[slot, place - first], features[place, 2] = Match.VALUE, 2
        for item, place in self._places.items():
            features[place, [0, 5, 6]] = item.role, item.form, item.spread
            features[place, 4] = features[self._places.get(_Shown(item.target), place), 1]
        pairs = np.full((len(features), len(features)), Pair.WORDS, np.int64)
        pairs[:first, first:], pairs[first:, :first] = matches + len(Pair), matches.T + len(Pair) + len(Match)
        pairs[first:, first:] = _item_pairs(items)
        spans = [(end - 1 - len(word), end - 1) for word, end in zip(said, ends, strict=True)]
        texts = [item.text for item in items]
        return Input(" ".join(said), spans, [Item(" ".join(text)) for text in texts], texts, features, pairs)

    def actions(self, chain: Sequence[ChainMove]) -> Iterator[Action]:
        """They end early at a choice that nothing fits."""
        used = np.zeros(len(self._words), np.bool_)
        for number, link in enumerate(chain):
            able, slot = moves.allowed(self._words, used, number > 0), _FIRST_SLOT + 1 + 3 * link.op
            yield self._among(_FIRST_SLOT, link.op, np.flatnonzero(able.any(0)), _FIRST_OPERATOR)
            if set(ARGUMENTS[link.op]) & _STAND_INS.keys():
                yield self._among(slot, link.slot, np.flatnonzero(able[:, link.op]), len(OPERATORS))
                used[link.slot] = link.slot > 0
            if link.op >= GROUNDED:
                offered = [*link.offered, *[NOTHING] * (link.op != Op.ENTITY)]
                yield self._among(slot + 1, self._pointer(link.choice), [*map(self._pointer, offered)])
                if link.choice is NOTHING:
                    return
            if len(MODES[link.op]) > 1:
                chosen, *modes = (
                    _MODES.index((link.op == Op.FOLLOW, m)) for m in (link.mode, *MODES[link.op])
                )
                yield self._among(slot + 2, chosen, modes, _FIRST_MODE)

    def _pointer(self, choice: Description) -> int:
        if choice is NOTHING or choice is ITSELF:
            return LACKING if choice is NOTHING else _ITSELF
        return len(OPERATORS) + self._places[self._items[choice]]

    def _among(
        self, slot: int, choice: int, allowed: Sequence[int] | NDArray[np.intp], first: int = 0
    ) -> Action:
        mask = np.zeros(len(OPERATORS) + len(self.given.features), np.bool_)
        mask[first:][[choice, *allowed]] = True
        return Action(slot, first + choice, mask)


def _item_pairs(items: Sequence[_Shown]) -> NDArray[np.int64]:
    numbers: dict[Text, int] = {(): 0}
    text, source, target = (
        np.array([numbers.setdefault(getattr(item, part), len(numbers)) for item in items], np.int64)
        for part in ("text", "source", "target")
    )
    is_end = np.array([item.role == Role.TABLE for item in items], np.bool_)
    leads, leaves = ((end[:, None] == text) & is_end for end in (target, source))
    follows = (target[:, None] == source) & (source > 0)
    cases = {
        Pair.SAME: np.eye(len(items), dtype=np.bool_),
        Pair.LEADS_TO: leads,
        Pair.REACHED_BY: leads.T,
        Pair.OWN_TABLE: leaves,
        Pair.OWN_COLUMN: leaves.T,
        Pair.LINKED: text[:, None] == text,
        Pair.SIBLING: (source[:, None] == source) & (source > 0),
        Pair.PARENT: follows,
        Pair.CHILD: follows.T,
    }
    return np.select(list(cases.values()), list(cases), Pair.APART).astype(np.int64)
