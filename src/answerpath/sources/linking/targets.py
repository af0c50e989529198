"""What a cell can refer to: the rows of tables and the named entities of graphs, found by key or by name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from answerpath.core.records import Role, SourceData
from answerpath.core.terms import Kind
from answerpath.language.names import name_from_id
from answerpath.language.units import read_unit
from answerpath.sources.linking.relabel import as_read
from answerpath.sources.tables.shapes import INSIDE
from answerpath.sources.vocabulary import PEOPLE_WORDS, key_stem, singular, words

_SHORTEST_STEM, _LONGEST_SHORT = 3, 4  # letters of an abbreviation
_MERGE_AT = 1 << 21  # distinct ids that may gather before repeats among them are dropped


def name_key(name: str) -> str:
    """Names match whatever their case and spacing. Punctuation counts: C and C++ differ."""
    return " ".join(name.lower().split())


@dataclass(eq=False)
class Target:
    """One table or graph. Its ids are as read; `renamed` holds those that linking has changed."""

    source: str
    title: str
    part: Mapping[str, Any]
    keys: dict[str, str] = field(default_factory=dict)
    names: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    labels: dict[str, str] = field(default_factory=dict)
    cells: dict[str, dict[str, bool]] = field(default_factory=dict)  # by column: cell to "is it a name?"
    renamed: dict[str, str] = field(default_factory=dict)

    @property
    def is_table(self) -> bool:
        return self.part["shape"] in ("table", "rows", "nodes")

    @property
    def in_database(self) -> bool:
        return bool(self.part["shape"] == "rows")

    @property
    def holds_people(self) -> bool:
        return not PEOPLE_WORDS.isdisjoint([*self.noun.split(), self.key_noun])

    @property
    def is_inner(self) -> bool:
        return self.part.get("why") == INSIDE

    @cached_property
    def noun(self) -> str:
        return singular(words(self.part.get("type", "")))

    @cached_property
    def key_noun(self) -> str:
        return singular(key_stem(self.part.get("id") or "") or "")

    @cached_property
    def is_primary(self) -> bool:
        """False for a table that only says more about another's rows, as `prices` does by `product_id`."""
        if self.in_database and self.part.get("key") not in self.part["values"]:
            return bool(self.part["name"])  # its key is several columns, or refers to another table
        short, long = self.key_noun.split(), self.noun.split()
        is_own = len(short) == len(long) and all(map(_stands_for, short, long))  # `apt_id` in `apartments`
        return bool(self.part.get("name")) or not short or is_own or not self.is_table

    def is_called(self, header: str) -> bool:
        """Whether a column with this heading plainly refers to this table."""
        if not (self.is_table and self.is_primary):
            return False
        if words(header) == words(self.part.get("id") or "") != "id":
            return True
        stem = " " + singular(key_stem(header) or words(header).removesuffix(" name").removesuffix(" title"))
        nouns = (self.noun, self.noun.rpartition(" ")[2], self.key_noun, *self.part.get("nouns", ()))
        return any(stem.endswith(f" {noun}") for noun in nouns if noun)

    def is_shortened_to(self, header: str) -> bool:
        """Whether a heading is the start of its name, or its consonants: `cust`, `acct`."""
        stem = key_stem(header) or words(header)
        if len(stem) < _SHORTEST_STEM or not stem.isalpha() or read_unit(stem):
            return False
        is_skeleton = not re.search("[aeiou]", stem[1:]) and re.match(".*".join(stem), self.noun)
        return self.noun.startswith(stem) or bool(is_skeleton)

    def by_key(self, cell: str) -> str | None:
        id = self.keys.get(cell) or self.keys.get(cell.removesuffix(".0"))
        if not self.keys and cell.isdigit() and len(named := self.names.get(cell, ())) == 1 and self.is_table:
            id = min(named)  # room 101 is its name, and all the key that it has
        return id and self.renamed.get(id, id)

    def matches(self, cells: Mapping[str, bool]) -> int:
        """How many of the cells are its keys or, of those that may be, its names."""
        return sum(bool(self.by_key(c) or (cells[c] and name_key(c) in self.names)) for c in cells)

    def by_name(self, cell: str) -> dict[str, str]:
        """The id and label of each entity that has this name."""
        ids = sorted(self.names.get(name_key(cell), ()))
        return {self.renamed.get(id, id): self.labels.get(id, cell) for id in ids}


def _stands_for(short: str, word: str) -> bool:
    is_short = len(short) <= _LONGEST_SHORT and re.match(".*".join(map(re.escape, short)), word)
    return short == word or bool(is_short)


def _batches(source: SourceData, part: Mapping[str, Any]) -> Iterator[pa.RecordBatch]:
    alone = len({other["locator"] for other in source.reading["parts"]}) == 1
    for facts in map(as_read, source.facts):
        yield (
            facts if alone else facts.filter(pc.equal(facts["locator"].fill_null(""), part["locator"] or ""))
        )


def _pairs(facts: pa.RecordBatch, relations: Iterable[str]) -> Iterator[tuple[str, str]]:
    wanted = pc.is_in(facts["relation"], pa.array(list(relations), pa.string()))
    found = facts.select(["subject", "object"]).filter(wanted)
    return zip(found["subject"].to_pylist(), found["object"].to_pylist(), strict=True)


def _relations(source: SourceData, role: Role) -> list[str]:
    return [relation for relation, its_role in source.roles.items() if its_role == role]


def load_table(source: SourceData, part: Mapping[str, Any]) -> Target:
    target = Target(source.key, part["type"], part, cells={relation: {} for relation in part["relations"]})
    for facts in _batches(source, part):
        if "key" in part:
            target.keys.update((key, id) for id, key in _pairs(facts, [part["key"]]))
        elif part["shape"] == "nodes":
            target.keys.update(
                (id.removeprefix(part["scope"]), id) for id in facts["subject"].unique().to_pylist()
            )
        for role in (Role.LABEL, Role.ALIAS) if part["name"] else ():
            for id, name in _pairs(facts.filter(facts["language"].is_null()), _relations(source, role)):
                target.names[name_key(name)].add(id)
                target.labels.setdefault(id, name)
        for relation in target.cells.keys() & facts["relation"].unique().to_pylist():
            column = facts.filter(pc.equal(facts["relation"], relation))
            for kind in (Kind.NUMBER, Kind.TEXT, Kind.ENTITY):
                cells = column["object"].filter(pc.equal(column["kind"], int(kind))).unique()
                if kind != Kind.ENTITY:  # of values, only whole numbers can be keys
                    cells = cells.filter(pc.match_substring_regex(cells, r"^\d+(\.0)?$"))
                target.cells[relation].update(dict.fromkeys(cells.to_pylist(), kind == Kind.ENTITY))
    return target


def load_graph(source: SourceData, part: Mapping[str, Any], wanted: pa.Array) -> Target:
    """The entities of a graph that go by one of the `wanted` names, as `name_key` gives them.

    `cells` holds those of its ids that may stand for a table's row: at the start of a fact, and at the end.
    """
    target = Target(source.key, source.name, part)
    ends: dict[str, list[pa.Array]] = {"subject": [], "object": []}
    labelled = [pa.array([], pa.string())]
    labels, aliases = (pa.array(_relations(source, role), pa.string()) for role in (Role.LABEL, Role.ALIAS))
    for facts in _batches(source, part):
        entities = facts["object"].filter(pc.equal(facts["kind"], int(Kind.ENTITY)))
        for pieces, ids in zip(ends.values(), (facts["subject"], entities), strict=True):
            pieces.append(ids.unique())
            if sum(map(len, pieces[1:])) > len(pieces[0]) + _MERGE_AT:
                pieces[:] = [pa.concat_arrays(pieces).unique()]
        labelled.append(facts["subject"].filter(pc.is_in(facts["relation"], labels)))
        naming = facts.filter(pc.is_in(facts["relation"], pa.concat_arrays([labels, aliases])))
        found = naming.filter(pc.is_in(pc.utf8_lower(naming["object"]), wanted))
        for id, name in zip(found["subject"].to_pylist(), found["object"].to_pylist(), strict=True):
            target.names[name_key(name)].add(id)
            target.labels.setdefault(id, name)
    for side, pieces in ends.items():
        ids = pa.chunked_array(pieces, pa.string()).unique()
        ids = ids.filter(pc.invert(pc.is_in(ids, pa.concat_arrays(labelled))))
        iris = pc.match_substring_regex(ids, "://|^urn:")
        bare = ids.filter(pc.invert(iris))
        named = bare.filter(pc.is_in(pc.utf8_lower(bare), wanted)).to_pylist()
        for id in named + ids.filter(iris).to_pylist():
            target.names[name_key(name_from_id(id))].add(id)
        if part["shape"] == "edges":
            named = bare.to_pylist()
        elif part["shape"] == "triples":
            named += bare.filter(pc.utf8_is_digit(bare)).to_pylist()
        if part["shape"] in ("edges", "triples"):
            target.cells[side] = {id: not id.isdigit() for id in named}
    return target
