"""What a cell can refer to: the rows of tables and the named entities of graphs, found by key or by name."""

from __future__ import annotations

import copy
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.sources.batches import unique
from answerpath.sources.linking.headings import Fit, Title, fit, holds_people, nouns_of
from answerpath.sources.tables.shapes import INSIDE
from answerpath.sources.vocabulary import singular, words

TABLES = ("table", "rows", "nodes")
GRAPHS = ("triples", "edges", "rdf", "export")
_FEW = 20_000  # texts that are quicker to compare as Python's than as Arrow's
_DIGITS = 18  # in 64 bits
_NONE = pa.array([], pa.string())


def name_key(name: str) -> str:
    """Names match whatever their case and spacing. Punctuation counts: C and C++ differ."""
    return " ".join(name.lower().split())


class Texts:
    """Distinct texts. Those of a large table stay in Arrow, as most are never looked at."""

    def __init__(self, array: pa.Array = _NONE) -> None:
        self.array = array

    @classmethod
    def of(cls, texts: Iterable[str]) -> Texts:
        return cls(pa.array(list(texts), pa.string()))

    def __len__(self) -> int:
        return len(self.array)

    @cached_property
    def items(self) -> frozenset[str]:
        return frozenset(self.array.to_pylist())

    @cached_property
    def folded(self) -> Texts:
        """As `name_key` gives them."""
        if len(self) <= _FEW:
            return Texts.of(set(map(name_key, self.items)))
        return Texts(pc.binary_join(pc.utf8_split_whitespace(pc.utf8_lower(self.array)), " ").unique())

    def __and__(self, other: Texts) -> frozenset[str]:
        few, many = sorted((self, other), key=len)
        if not few:
            return frozenset()
        if len(many) <= _FEW:
            return few.items & many.items
        shortest, longest = many._lengths
        lengths = pc.binary_length(few.array).to_numpy()
        if not len(possible := few.array.filter((lengths >= shortest) & (lengths <= longest))):
            return frozenset()
        return frozenset(many.array.filter(pc.is_in(many.array, possible)).to_pylist())

    @cached_property
    def gaps(self) -> np.ndarray:
        """From each of the whole numbers among them to the next."""
        whole = pc.and_(pc.ascii_is_decimal(self.array), pc.less_equal(pc.binary_length(self.array), _DIGITS))
        gaps = np.diff(np.sort(self.array.filter(whole).cast(pa.int64()).to_numpy()))
        return gaps[gaps > 0]

    @cached_property
    def _lengths(self) -> tuple[int, int]:
        lengths = pc.binary_length(self.array).to_numpy()
        return lengths.min(), lengths.max()


class Pairs(NamedTuple):
    """Entities, each beside one of its cells."""

    ids: pa.Array = _NONE
    cells: pa.Array = _NONE

    def items(self) -> Iterator[tuple[str, str]]:
        return zip(self.ids.to_pylist(), self.cells.to_pylist(), strict=True)


@dataclass(eq=False)
class Column:
    """The distinct cells that could refer to something. Digits among text are in both sets."""

    heading: str
    numbers: Texts = field(default_factory=Texts)
    texts: Texts = field(default_factory=Texts)
    has_gaps: bool = False  # whether some row has no cell

    @cached_property
    def words(self) -> Texts:
        """The texts that are not digits."""
        return Texts(self.texts.array.filter(pc.invert(pc.utf8_is_digit(self.texts.array))))

    def __len__(self) -> int:
        return len(self.numbers) + len(self.words)

    def cells(self) -> dict[str, bool]:
        """Each cell, and whether it may be a name."""
        numbers, texts = (sorted(some.items) for some in (self.numbers, self.texts))
        return dict.fromkeys(numbers, False) | dict.fromkeys(texts, True)

    @classmethod
    def of(cls, heading: str, cells: Mapping[str, bool]) -> Column:
        return cls(heading, Texts.of(filter(str.isdigit, cells)), Texts.of(filter(cells.__getitem__, cells)))


@dataclass(eq=False)
class Target:
    """One table or graph. Its ids are as read; `renamed` holds those that linking has changed."""

    source: str
    title: str
    part: Mapping[str, Any]
    keyed: Pairs = field(default_factory=Pairs)
    labelled: Pairs = field(default_factory=Pairs)
    bare: Pairs = field(default_factory=Pairs)  # a graph's entities that are named by their ids
    other_keys: dict[str, Pairs] = field(default_factory=dict)  # by relation
    columns: dict[str, Column] = field(default_factory=dict)
    renamed: dict[str, str] = field(default_factory=dict)
    fetch: Callable[[str], Pairs] = lambda _: Pairs()  # all the facts of one relation
    by: str = "key"  # or the relation that stands in for the key

    @property
    def is_table(self) -> bool:
        return self.part["shape"] in TABLES

    @property
    def in_database(self) -> bool:
        return bool(self.part["shape"] == "rows")

    @property
    def is_inner(self) -> bool:
        return self.part.get("why") == INSIDE

    @property
    def has_keys(self) -> bool:
        return len(self.keyed.ids) > 0

    @property
    def has_labels(self) -> bool:
        return len(self.labelled.ids) > 0

    @property
    def holds_people(self) -> bool:
        return self.is_table and (holds_people(self.called) or " + " in (self.part.get("name") or ""))

    @cached_property
    def noun(self) -> str:
        return singular(words(self.part.get("type", "")))

    @property
    def series(self) -> tuple[str, ...]:
        """The nouns for the whole, if it is one of several tables that continue each other."""
        return tuple(self.part.get("nouns", ()))

    @cached_property
    def called(self) -> Title:
        nouns = (*nouns_of(self.part.get("type", "")), *self.series)
        key = self.part.get("id") or "" if self.by == "key" else self.by
        return Title(nouns, key, bool(self.part.get("name")))

    @cached_property
    def is_primary(self) -> bool:
        """False for a table that only says more about another's rows."""
        if self.in_database and self.part.get("key") not in self.part["values"]:
            return bool(self.part["name"])  # its key is several columns, or refers to another table
        return self.called.is_primary or not self.is_table

    def fit(self, heading: str) -> Fit:
        found = fit(heading, self.called) if self.is_table else Fit.NONE
        return found if self.is_primary else min(found, Fit.SHARED)

    def is_called(self, heading: str) -> bool:
        """Whether a column with this heading plainly refers to this table."""
        return self.fit(heading) >= Fit.PART

    @cached_property
    def keys(self) -> dict[str, str]:
        if not self.has_keys and self.by == "key" and self.is_table:
            # Room 101 is its name, and all the key that it has.
            digits = self.labelled.cells.filter(pc.utf8_is_digit(self.labelled.cells)).to_pylist()
            return {name: min(self.names[name]) for name in digits if len(self.names[name]) == 1}
        return {key: id for id, key in self.keyed.items()}

    @cached_property
    def key_texts(self) -> Texts:
        return Texts(unique(self.keyed.cells)) if self.has_keys else Texts.of(self.keys)

    @cached_property
    def name_texts(self) -> Texts:
        return Texts(pa.concat_arrays([self.labelled.cells, self.bare.cells]).unique()).folded

    @cached_property
    def names(self) -> dict[str, set[str]]:
        names = defaultdict(set)
        for id, name in (*self.labelled.items(), *self.bare.items()):
            names[name_key(name)].add(id)
        return dict(names)

    @cached_property
    def labels(self) -> dict[str, str]:
        return dict(reversed(list(self.labelled.items())))

    @cached_property
    def ways(self) -> list[Target]:
        """The table once for each column that it can be referred to by."""
        return [self, *(self.through(relation, pairs) for relation, pairs in self.other_keys.items())]

    def through(self, relation: str, pairs: Pairs) -> Target:
        """The same rows, by another key. With no pairs they are found by name alone."""
        other = copy.copy(self)
        other.keyed, other.by = pairs, relation
        for cached in ("keys", "key_texts", "called", "is_primary", "ways"):
            vars(other).pop(cached, None)
        return other

    def by_key(self, cell: str) -> str | None:
        id = self.keys.get(cell)
        return id and self.renamed.get(id, id)

    def by_name(self, cell: str) -> dict[str, str]:
        """The id and label of each entity that has this name."""
        ids = sorted(self.names.get(name_key(cell), ()))
        return {self.renamed.get(id, id): self.labels.get(id, cell) for id in ids}

    def matches(self, column: Column, *, by_name: bool = True) -> int:
        """How many of the cells are its keys or, of those that may be, its names."""
        keys = (column.numbers & self.key_texts) | (column.words & self.key_texts)
        if not (by_name and column.texts and self.name_texts):
            return len(keys)
        return len(keys) + len((column.texts.folded & self.name_texts).difference(map(name_key, keys)))
