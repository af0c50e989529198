"""From a source's facts to its tables and graphs, as far as linking concerns them."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.core.columns import coded_batches, distinct, is_constant, plain
from answerpath.core.records import Role, SourceData
from answerpath.core.terms import Kind
from answerpath.language.names import name_from_id
from answerpath.sources.linking.headings import is_singular_thing, key_of, may_be_key
from answerpath.sources.linking.relabel import as_read
from answerpath.sources.linking.targets import Column, Pairs, Target, Texts
from answerpath.sources.tables.shapes import INSIDE
from answerpath.sources.vocabulary import IS_A, NAME, ROW_NAME

_MERGE_AT = 1 << 21  # distinct ids that may gather before repeats among them are dropped
_SMALL_GRAPH = 50_000  # facts
_Part = Mapping[str, Any]
Read = Callable[[], SourceData]


def load_tables(read: Read, places: Iterable[int]) -> dict[int, Target]:
    """Some of a source's tables by their places among its parts, in one pass over its facts."""
    source = read()
    parts = source.reading["parts"]
    loaders = {at: _Loader(source, parts[at]) for at in places}
    alone = len({part["locator"] for part in parts}) == 1
    by_locator = defaultdict(list)
    for loader in loaders.values():
        by_locator[None if alone else loader.part["locator"]].append(loader)
    for facts in map(as_read, coded_batches(source.facts)):
        for locator, some in [(None, facts)] if alone else _split(facts, "locator", by_locator):
            for relation, column in _split(some, "relation"):
                for loader in by_locator[locator]:
                    loader.take(relation or "", column)
    return {at: loader.table(partial(_fetch, read, loader.part)) for at, loader in loaders.items()}


def _split(
    facts: pa.RecordBatch, by: str, only: Container[str | None] | None = None
) -> Iterator[tuple[str | None, pa.RecordBatch]]:
    column = (
        facts[by] if is_constant(facts[by]) else plain(facts[by]).dictionary_encode(null_encoding="encode")
    )
    names = column.dictionary.to_pylist()
    if len(names) > 1:
        codes = column.indices.to_numpy()
        facts = facts.take(codes.argsort(kind="stable"))
        ends = np.bincount(codes).cumsum().tolist()
    else:
        ends = [len(facts)] * len(names)
    for name, (start, end) in zip(names, pairwise([0, *ends]), strict=True):
        if only is None or name in only:
            yield name, facts[start:end]


class _Loader:
    def __init__(self, source: SourceData, part: _Part) -> None:
        self.part, self._target = part, Target(source.key, part["type"], part)
        stored = self._target.in_database
        naming = [r for role in (Role.LABEL, Role.ALIAS) for r in _relations(source, role)]
        self._naming = [r for r in naming if r in (NAME, ROW_NAME) or not stored] if part["name"] else []
        asked = "link" in source.reading.get("options", {})
        relations = _open_columns(part) if stored else part["relations"]
        figures = [r for r in relations if part["values"].get(r, "text") != "text" and not asked]
        amounts = {r for r in figures if key_of(r) is None and not is_singular_thing(r)}
        if amounts and not stored:  # `labels` holds the ids of the objects that stood under it
            amounts -= {other["type"] for other in source.reading["parts"] if other.get("why") == INSIDE}
        self._open = [r for r in dict.fromkeys(relations) if r not in amounts]
        first = None if "key" in part else next(iter(relations), None)
        nouns = self._target.called.nouns
        self._keylike = [r for r in self._open if not stored and may_be_key(r, nouns, first=r == first)]
        self._pairs: dict[str, list[pa.RecordBatch]] = defaultdict(list)
        self._cells: dict[tuple[str, bool], list[pa.Array]] = defaultdict(list)  # by "may they be names?"
        self._counts: dict[str, int] = defaultdict(int)
        self._nodes: list[pa.Array] = []

    def take(self, relation: str, facts: pa.RecordBatch) -> None:
        part, stored = self.part, self._target.in_database
        self._counts[relation] += len(facts)
        if part["shape"] == "nodes" and "key" not in part:
            self._nodes.append(distinct(facts["subject"]))
        paired = relation == part.get("key") or relation in self._naming or relation in self._keylike
        if not paired and relation not in self._open:
            return
        if facts["language"].null_count < len(facts):
            facts = facts.filter(facts["language"].is_null())
        if stored:  # not the stand-ins for missing rows
            facts = facts.filter(pc.starts_with(plain(facts["subject"]), f"{part['scope']}:"))
        if paired:
            self._pairs[relation].append(facts.select(["subject", "object"]))
        if relation in self._open:
            kinds = facts["kind"].unique().to_pylist()
            for kind in (Kind.NUMBER, Kind.TEXT, Kind.ENTITY):
                if kind in kinds:
                    own = facts["object"]
                    own = own if len(kinds) == 1 else own.filter(pc.equal(facts["kind"], int(kind)))
                    is_name = part["values"][relation] == "text" if stored else kind == Kind.ENTITY
                    self._cells[relation, is_name].append(distinct(own))

    def table(self, fetch: Callable[[str], Pairs]) -> Target:
        target, part = self._target, self.part
        target.fetch, target.labelled = fetch, _joined([b for r in self._naming for b in self._pairs[r]])
        if self._nodes:
            ids = _distinct(self._nodes)
            scoped = pc.starts_with(ids, part["scope"])
            target.keyed = Pairs(
                ids, pc.if_else(scoped, pc.utf8_slice_codeunits(ids, len(part["scope"])), ids)
            )
        elif "key" in part:
            target.keyed = _joined(self._pairs[part["key"]])
        rows = self._counts[IS_A]
        for relation in self._open:
            texts = _distinct(self._cells[relation, True])
            every = _distinct([texts, *self._cells[relation, False]])
            numbers = Texts(every.filter(pc.utf8_is_digit(every)))  # of values, only whole numbers are keys
            if part["values"].get(relation) == "number" and not len(texts) and 2 * len(numbers) < len(every):
                numbers = Texts()
            gaps = self._counts[relation] < rows
            target.columns[relation] = Column(relation, numbers, Texts(texts), gaps)
            if relation in self._keylike and 2 * len(every) > rows and len(every) == self._counts[relation]:
                target.other_keys[relation] = _joined(self._pairs[relation])
        return target


def _open_columns(part: _Part) -> list[str]:
    """Those of a database's table that hold numbers or text, and are part of no declared key to another."""
    closed = {NAME, *part["kept"], *(column for key in part["references"] for column in key["columns"])}
    return sorted(name for name, kind in part["values"].items() if kind != "date" and name not in closed)


def _distinct(pieces: list[pa.Array]) -> pa.Array:
    return pieces[0] if len(pieces) == 1 else pa.chunked_array(pieces, pa.string()).unique()


def _joined(pieces: list[pa.RecordBatch]) -> Pairs:
    if not pieces:
        return Pairs()
    return Pairs(
        *(pa.concat_arrays([plain(facts[side]) for facts in pieces]) for side in ("subject", "object"))
    )


def _relations(source: SourceData, role: Role) -> list[str]:
    return [relation for relation, its_role in source.roles.items() if its_role == role]


def _batches(source: SourceData, part: _Part) -> Iterator[pa.RecordBatch]:
    alone = len({other["locator"] for other in source.reading["parts"]}) == 1
    for facts in map(as_read, source.facts):
        yield (
            facts if alone else facts.filter(pc.equal(facts["locator"].fill_null(""), part["locator"] or ""))
        )


def _fetch(read: Read, part: _Part, relation: str) -> Pairs:
    return _joined([facts.filter(pc.equal(facts["relation"], relation)) for facts in _batches(read(), part)])


def is_small(source: SourceData) -> bool:
    count = 0
    return all((count := count + len(as_read(facts))) <= _SMALL_GRAPH for facts in source.facts)


def load_graph(source: SourceData, part: _Part, wanted: pa.Array | None) -> Target:
    """The entities of a graph that go by one of the `wanted` names, as `name_key` gives them, or all.

    Its `columns` hold the ids that may stand for a table's row: at the start of a fact, and at the end.
    """

    def sought(names: pa.Array) -> pa.Array:
        return names.is_valid() if wanted is None else pc.is_in(pc.utf8_lower(names), wanted)

    target = Target(source.key, source.name, part)
    ends: dict[str, list[pa.Array]] = {"subject": [], "object": []}
    labelled, named = [pa.array([], pa.string())], []
    labels, aliases = (pa.array(_relations(source, role), pa.string()) for role in (Role.LABEL, Role.ALIAS))
    for facts in _batches(source, part):
        entities = facts["object"].filter(pc.equal(facts["kind"], int(Kind.ENTITY)))
        for pieces, ids in zip(ends.values(), (facts["subject"], entities), strict=True):
            pieces.append(ids.unique())
            if sum(map(len, pieces[1:])) > len(pieces[0]) + _MERGE_AT:
                pieces[:] = [pa.concat_arrays(pieces).unique()]
        labelled.append(facts["subject"].filter(pc.is_in(facts["relation"], labels)))
        naming = facts.filter(pc.is_in(facts["relation"], pa.concat_arrays([labels, aliases])))
        named.append(naming.filter(sought(naming["object"])))
    target.labelled = _joined(named)
    names: dict[str, str] = {}
    for (side, pieces), heading in zip(ends.items(), part.get("ends", ends), strict=True):
        ids = pa.chunked_array(pieces, pa.string()).unique()
        ids = ids.filter(pc.invert(pc.is_in(ids, pa.concat_arrays(labelled))))
        iris = pc.match_substring_regex(ids, "://|^urn:")
        bare = ids.filter(pc.invert(iris))
        found, digits = bare.filter(sought(bare)), pc.utf8_is_digit(bare)
        names.update((id, name_from_id(id)) for id in found.to_pylist() + ids.filter(iris).to_pylist())
        if part["shape"] in ("edges", "triples"):
            texts = bare if part["shape"] == "edges" else found
            texts = texts.filter(pc.invert(pc.utf8_is_digit(texts)))
            target.columns[side] = Column(heading, Texts(bare.filter(digits)), Texts(texts))
    target.bare = Pairs(pa.array(list(names), pa.string()), pa.array(list(names.values()), pa.string()))
    return target
