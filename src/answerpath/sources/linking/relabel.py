"""Changing the ids in stored facts, in a way that can be undone.

A changed fact keeps its first subject, object and kind in the `unlinked` column. A fact that linking added
has an empty string there. A table's long column stays coded (see `core.columns`): only its distinct ids are
changed, and it keeps the whole of what it first had in `read_subject`, or `read_object` and `read_kind`.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.core.columns import (
    address,
    coded,
    coded_batches,
    is_coded,
    is_constant,
    is_table_column,
    plain_batch,
)
from answerpath.core.records import Role, SourceData
from answerpath.core.terms import Kind
from answerpath.runtime.progress import report
from answerpath.sources.batches import batch, flags
from answerpath.sources.vocabulary import NAME

_ENDS = ("kind", "subject", "object")
_ENTITY = pa.scalar(int(Kind.ENTITY), pa.int8())
_BETWEEN = "\0\x1f\0"


@dataclass
class Changes:
    """How to link one source. A place is a table's locator, "subject" or "object", and a relation or None."""

    ids: dict[tuple[str | None, str, str | None], dict[str, str]] = field(
        default_factory=lambda: defaultdict(dict)
    )
    labels: dict[str, str] = field(default_factory=dict)  # so that the source still names these on its own
    links: list[dict[str, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def digest(self) -> str | None:
        ids = sorted((repr(place), sorted(ids.items())) for place, ids in self.ids.items() if ids)
        if not (ids or self.links or self.warnings):
            return None
        everything = [ids, sorted(self.labels.items()), self.links, self.warnings]
        return hashlib.sha256(json.dumps(everything).encode()).hexdigest()[:32]


def _with(facts: pa.RecordBatch, columns: dict[str, pa.Array]) -> pa.RecordBatch:
    return pa.RecordBatch.from_pydict({name: facts[name] for name in facts.schema.names} | columns)


def as_read(facts: pa.RecordBatch) -> pa.RecordBatch:
    """Stored facts as they were before any linking."""
    names = facts.schema.names
    if kept := [name for name in _ENDS if f"read_{name}" in names]:
        facts = _with(facts, {name: facts[f"read_{name}"] for name in kept})
        return facts.drop_columns([f"read_{name}" for name in kept])
    if facts["unlinked"].null_count == len(facts):
        return facts
    facts = facts.filter(pc.not_equal(facts["unlinked"], "").fill_null(True))
    first = pc.split_pattern(facts["unlinked"], _BETWEEN, max_splits=2)
    columns = {
        n: pc.coalesce(pc.list_element(first, at).cast(facts[n].type), facts[n]) for at, n in enumerate(_ENDS)
    }
    return _with(facts, {**columns, "unlinked": pa.nulls(len(facts), pa.string())})


def linked(source: SourceData, changes: Changes) -> SourceData:
    """The stored source with these changes in place of any earlier ones."""
    reading = {k: v for k, v in source.reading.items() if k not in ("linked", "links", "link_warnings")}
    if digest := changes.digest():
        reading.update(linked=digest, links=changes.links, link_warnings=changes.warnings)
    roles = {**source.roles, NAME: Role.LABEL} if changes.labels else source.roles
    return replace(source, facts=_changed(source, changes), reading=reading, roles=roles)


def _changed(source: SourceData, changes: Changes) -> Iterator[pa.RecordBatch]:
    tables = {
        place: (pa.array(list(ids)), pa.array(list(ids.values())))
        for place, ids in changes.ids.items()
        if ids
    }
    renamed: dict[Hashable, tuple[pa.Array, pa.Array]] = {}
    done = 0
    for facts in map(as_read, coded_batches(source.facts)):
        report(f"linking {source.name}", done := done + len(facts))
        if _is_one_column(facts):
            yield _changed_column(facts, tables, renamed)
            continue
        facts = plain_batch(facts)
        columns = {name: facts[name] for name in _ENDS}
        locators, changed = facts["locator"].fill_null(""), pa.repeat(False, len(facts))
        relations = set(facts["relation"].unique().to_pylist())
        for (locator, side, relation), (old, new) in tables.items():
            if relation is not None and relation not in relations:
                continue
            here = pc.equal(locators, locator or "")
            if relation is not None:
                here = pc.and_(here, pc.equal(facts["relation"], relation))
            elif side == "object":
                here = pc.and_(here, pc.equal(facts["kind"], int(Kind.ENTITY)))
            ids = new.take(pc.index_in(facts[side], old))
            here = pc.and_(here, ids.is_valid())
            columns[side], changed = pc.if_else(here, ids, columns[side]), pc.or_(changed, here)
            if side == "object":
                columns["kind"] = pc.if_else(here, _ENTITY, columns["kind"])
        first = pc.binary_join_element_wise(*(facts[name].cast(pa.string()) for name in _ENDS), _BETWEEN)
        yield _with(facts, {**columns, "unlinked": pc.if_else(changed, first, None)})
    if changes.labels:
        names = batch(
            pa.array(list(changes.labels)),
            relation=NAME,
            object=list(changes.labels.values()),
            kind=Kind.TEXT,
        )
        yield names.append_column("unlinked", pa.repeat("", len(names)))


def _is_one_column(facts: pa.RecordBatch) -> bool:
    one_table = facts["locator"].null_count == len(facts) or is_constant(facts["locator"])
    return one_table and is_table_column(facts) and is_coded(facts["object"])


def _changed_column(
    facts: pa.RecordBatch,
    tables: dict[tuple[str | None, str, str | None], tuple[pa.Array, pa.Array]],
    renamed: dict[Hashable, tuple[pa.Array, pa.Array]],
) -> pa.RecordBatch:
    """`renamed` remembers the subjects before and after, which the columns of a table go on sharing."""
    own_locator, own_relation = facts["locator"][0].as_py() or "", facts["relation"][0].as_py()
    columns: dict[str, pa.Array] = {}
    for place, (old, new) in tables.items():
        locator, side, relation = place
        if (locator or "") != own_locator or relation not in (None, own_relation):
            continue
        cells, now = facts[side], columns.get(side, facts[side])
        key = (place, address(now.dictionary))
        if side == "subject" and key in renamed:
            columns[side] = coded(now.indices, renamed[key][1])
            continue
        ids = new.take(pc.index_in(cells.dictionary, old))
        found = flags(ids.is_valid())
        if side == "subject":
            renamed[key] = now.dictionary, pc.coalesce(ids, now.dictionary)
            columns[side] = coded(now.indices, renamed[key][1])
            continue
        codes = cells.indices.to_numpy().astype(np.int32)
        here = found[codes] & (relation is not None or facts["kind"].to_numpy() == Kind.ENTITY)
        if here.any():
            codes = np.where(
                here, len(now.dictionary) + (found.cumsum(dtype=np.int32) - 1)[codes], now.indices
            )
            columns[side] = coded(pa.array(codes), pa.concat_arrays([now.dictionary, ids.drop_null()]))
            columns["kind"] = pc.if_else(here, _ENTITY, columns.get("kind", facts["kind"]))
    return _with(facts, columns | {f"read_{name}": facts[name] for name in columns})
