"""What the network is given: the question's words, the schema's items, and how each stands to each other."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from answerpath.planner.network.schema import TableInfo, ValueMention
from answerpath.planner.network.sketch import Item
from answerpath.planner.words import FUNCTION_WORDS, stem, words_of

Ints = NDArray[np.int64]

WORD = re.compile(r"[^\W_]+|[^\w\s]")
_NAME_WORDS = 6  # of an item's name, that are read
_QUOTES = re.compile(r"""["“]([^"“”]+)["”]|(?<!\w)['‘]([^'‘’]+)['’](?!\w)""")


class Role(IntEnum):
    """What a place in the input holds. The first stands for the question as a whole."""

    QUESTION, WORD, TABLE, TEXT, NUMBER, DATE, TRUTH, LINK = range(8)


class Match(IntEnum):
    """How a word of the question bears on an item, from the weakest way to the strongest."""

    NONE, SHORTENED, PART_OF_NAME, NAME, PART_OF_VALUE, VALUE = range(6)


class Pair(IntEnum):
    """How two places stand. A word and an item have a `Match`, numbered after these, for each direction."""

    WORDS, SAME, OWN_TABLE, OWN_COLUMN, SIBLING, LEADS_TO, REACHED_BY, PARENT, CHILD, LINKED, APART = range(
        11
    )


PAIRS = len(Pair) + 2 * len(Match)
FEATURES = (len(Role), 4, 3, 5, 4, 15, 14)
"""How many values each has: role; match by name; by value; shape, or part in the table; its table's match.

The last two are of a graph's edges: the wording and direction of the label, and how many nodes it joins.
"""


@dataclass(frozen=True, slots=True)
class Input:
    """Places are the question, then its words, then the items. `texts` has each item's name as words."""

    question: str
    spans: list[tuple[int, int]]
    items: list[Item]
    texts: list[tuple[str, ...]]
    features: Ints
    pairs: Ints

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(self.question[start:end].lower() for start, end in self.spans)

    @property
    def first_item(self) -> int:
        return 1 + len(self.spans)

    @property
    def matches(self) -> Ints:
        """The `Match` of each word with each item."""
        return self.pairs[1 : self.first_item, self.first_item :] - len(Pair)


def name_words(name: str) -> tuple[str, ...]:
    return words_of(re.sub(r"(?<=[a-z])(?=\d)", " ", name))[:_NAME_WORDS] or ("column",)


def input_for(question: str, tables: Sequence[TableInfo], mentions: Sequence[ValueMention]) -> Input:
    spans = [found.span() for found in WORD.finditer(question)]
    columns = [(table, column) for table in tables for column in (None, *table.columns)]
    items = [column.item if column else Item(table.id) for table, column in columns]
    texts = [name_words((column or table).name) for table, column in columns]
    for at, (table, column) in enumerate(columns):
        if column and column.target == table.id and texts[at][1:][-1:] == ("id",):
            texts[at] = texts[at][:-1]  # no table is called `manager`, so `manager id` must stand for it
    words = tuple(question[start:end].lower() for start, end in spans)
    by_name = (
        np.array([name_matches(words, text) for text in texts], np.int64).reshape(len(items), len(words)).T
    )
    by_value = np.zeros_like(by_name)
    places = {item: place for place, item in enumerate(items)}
    for mention in mentions:
        if mention.item in places:
            inside = [
                at for at, (start, end) in enumerate(spans) if start < mention.end and end > mention.start
            ]
            cells = inside, places[mention.item]
            by_value[cells] = np.maximum(by_value[cells], 2 if mention.how == "exact" else 1)
    first = 1 + len(spans)
    features = np.zeros((first + len(items), len(FEATURES)), np.int64)
    features[1:first, 0], features[1:first, 3] = Role.WORD, list(_shapes(question, spans))
    for kind, matches in ((1, by_name), (2, by_value)):
        features[1:first, kind], features[first:, kind] = matches.max(1, initial=0), matches.max(0, initial=0)
    for place, (table, column) in enumerate(columns, first):
        features[place, 0] = Role[column.kind.upper()] if column else Role.TABLE
        features[place, 3] = (
            column and (1 if column.is_key else 2 if column.is_name else 3 * column.many)
        ) or 0
        features[place, 4] = features[first + places[Item(table.id)], 1]
    pairs = np.full((len(features), len(features)), Pair.WORDS, np.int64)
    matches = np.zeros((first, len(items)), np.int64)
    matches[1:] = np.where(by_value > 0, by_value + Match.NAME, by_name)
    matches[1:][(by_value == 1) & (by_name == Match.NAME)] = Match.NAME
    pairs[:first, first:], pairs[first:, :first] = matches + len(Pair), matches.T + len(Pair) + len(Match)
    pairs[first:, first:] = _item_pairs(tables)
    return Input(question, spans, items, texts, features, pairs)


def name_matches(words: Sequence[str], name: tuple[str, ...]) -> list[int]:
    """For each word of a question, how it matches a name."""
    stems = [stem(word) for word in words]
    wanted = [stem(word) for word in name]
    found = [
        Match.NONE
        if word in FUNCTION_WORDS
        else Match.PART_OF_NAME
        if root in wanted
        else Match.SHORTENED * any(_shortens(word, part) for part in name)
        for word, root in zip(words, stems, strict=True)
    ]
    if all(root in stems or part in FUNCTION_WORDS for part, root in zip(name, wanted, strict=True)):
        places = [at for at, root in enumerate(stems) if root in wanted]
        for at in places:  # the name's words stand together, in any order
            if {stems[other] for other in places if abs(other - at) <= len(name) + 1} >= set(wanted) & set(
                stems
            ):
                found[at] = Match.NAME
    if len(name) == 1 and len(joined := name[0]) > 1:  # `firstname`, `dob`
        for at in range(len(words) - 1):
            if stem(words[at] + words[at + 1]) == wanted[0]:
                found[at : at + 2] = [Match.NAME] * 2
            elif len(joined) > 2 and "".join(word[0] for word in words[at : at + len(joined)]) == joined:
                found[at : at + len(joined)] = [
                    max(one, Match.SHORTENED) for one in found[at : at + len(joined)]
                ]
    return found


@lru_cache(maxsize=200_000)
def _shortens(word: str, part: str) -> bool:
    """Whether a part of a name abbreviates a word (`qty`), holds it (`lifeexpectancy`), or is a slip away."""
    if min(len(word), len(part)) < 3 or not word.isalpha():
        return False
    if (
        len(word) > 3
        and (root := word.removesuffix("s")) in part
        and (part.startswith(root) or part.endswith(root))
    ):
        return True
    short, long = sorted((word, part), key=len)
    letters = iter(long)
    if short[0] != long[0] or not all(letter in letters for letter in short):
        return False
    is_slip = len(long) - len(short) == 1 and len(short) > 3
    return is_slip or long.startswith(short) or not set(short[1:]) & set("aeiou")


def _shapes(question: str, spans: Sequence[tuple[int, int]]) -> Iterator[int]:
    """Plain, capitalised, holding a digit, like a year, or in quotes."""
    quoted = [found.span() for found in _QUOTES.finditer(question)]
    for start, end in spans:
        word = question[start:end]
        if any(first < start and end < last for first, last in quoted):
            yield 4
        elif re.search(r"\d", word):
            yield 3 if re.fullmatch(r"(?:1[5-9]|20)\d\ds?", word) else 2
        else:
            yield int(start > 0 and word[0].isupper())


def _item_pairs(tables: Sequence[TableInfo]) -> Ints:
    numbers = {table.id: number for number, table in enumerate(tables)}
    owners = np.array(
        [numbers[table.id] for table in tables for _ in range(1 + len(table.columns))], np.int64
    )
    targets = np.array(
        [-2 if c is None else numbers.get(c.target, -1) for t in tables for c in (None, *t.columns)], np.int64
    )
    is_table = targets == -2
    links = np.zeros((len(tables), len(tables)), np.bool_)
    links[owners[targets >= 0], targets[targets >= 0]] = True
    same, linked = owners[:, None] == owners, links[owners][:, owners]
    leads = (targets[:, None] == owners) & is_table
    cases = {
        Pair.SAME: np.eye(len(owners), dtype=np.bool_),
        Pair.LEADS_TO: leads,
        Pair.REACHED_BY: leads.T,
        Pair.OWN_TABLE: same & is_table,
        Pair.OWN_COLUMN: same & is_table[:, None],
        Pair.SIBLING: same,
        Pair.PARENT: linked & is_table,
        Pair.CHILD: linked.T & is_table,
        Pair.LINKED: linked | linked.T,
    }
    return np.select(list(cases.values()), list(cases), Pair.APART).astype(np.int64)
