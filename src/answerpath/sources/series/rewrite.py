"""Make one table of stored tables that continue one another, in a way that can be undone.

Like links, this depends only on which sources there are. It comes before linking, which then sees each
table as if it had been read that way. A row keeps its own table's type, and gains that of the whole.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.core.columns import (
    address,
    coded,
    coded_batches,
    constant,
    distinct,
    is_coded,
    is_constant,
    is_table_column,
    plain,
    plain_batch,
)
from answerpath.core.records import Role, SourceData
from answerpath.core.terms import Kind
from answerpath.sources.account import Account
from answerpath.sources.linking.relabel import as_read
from answerpath.sources.reading import shown
from answerpath.sources.series.find import Member, Series, as_alone, find_series
from answerpath.sources.vocabulary import IS_A, NAME, relation_for, role_of, singular, words

Read = Callable[[str], SourceData]
Plan = dict[str, Any]
_LINKS = ("linked", "links", "link_warnings")
_IN_TABLE = "in_table"  # leads from a row to the type of its series


def continued(readings: Mapping[str, Account], read: Read, changed: Collection[str]) -> Iterator[SourceData]:
    """The sources whose place in a series is out of date, rewritten. `changed` were just added or dropped."""
    plans: dict[tuple[str, str | None], Plan] = {}
    dropped = any(key not in readings for key in changed)
    types = Counter(part.get("type") for reading in readings.values() for part in reading.get("parts", ()))
    for series in find_series(readings):
        known = series.members[0].part.get("series")
        settled = known and not dropped and all(member.source not in changed for member in series.members)
        repeats = known["plan"]["repeats"] if known and settled else _repeats(series, read)
        for member in series.members:
            plans[member.source, member.part["locator"]] = _plan(member, series, repeats, types)
    for key, reading in list(readings.items()):
        parts = reading.get("parts", ())
        wanted = [plans.get((key, part["locator"])) for part in parts]
        if wanted != [part.get("series", {}).get("plan") for part in parts]:
            source = read(key)
            new = [_account(as_alone(part), plan) for part, plan in zip(parts, wanted, strict=True)]
            account = {name: value for name, value in reading.items() if name not in _LINKS} | {"parts": new}
            roles = {relation: role for relation, role in source.roles.items() if relation != _IN_TABLE}
            roles |= {_IN_TABLE: Role.TYPE} if any(wanted) else {}
            yield replace(source, facts=_rewritten(source, parts, new), reading=account, roles=roles)


def _plan(member: Member, series: Series, repeats: list[str], types: Mapping[str, int]) -> Plan:
    """`types` counts the workspace's tables of each type. A `scope` starts the ids of rows that repeat."""
    own, label = member.part["type"], " ".join(member.labels)
    return {
        "type": member.apart or series.name,
        "apart": member.apart == own,
        "label": label,
        "scope": f"{own}:" if types[own] == 1 else f"{series.name}:{label}:",
        "columns": {name: [key, int(kind)] for name, (key, kind) in member.columns.items()},
        "repeats": repeats,
        "left_out": series.left_out,
        "beside": series.beside,
    }


def _repeats(series: Series, read: Read) -> list[str]:
    """Which of "id" and "name" stand in several of the tables, so that they cannot say which row is meant."""
    alone = [as_alone(member.part) for member in series.members]
    if not any(part["id"] or part["name"] for part in alone):
        return []
    found: dict[str, list[pa.Array]] = {"id": [], "name": []}
    for key, members in groupby(series.members, lambda member: member.source):
        parts = {member.part["locator"]: member.part for member in members}
        cells = _identifying(read(key), parts)
        for (_, role), some in cells.items():
            found[role].append(pa.chunked_array(some, pa.string()).unique())
    repeats = [
        role
        for role, cells in found.items()
        # What names the rows of one table may stand in several rows of the next.
        if len({bool(part[role]) for part in alone}) > 1
        or len(pa.chunked_array(cells, pa.string()).unique()) < sum(map(len, cells))
    ]
    return [] if all(part["id"] for part in alone) and "id" not in repeats else repeats


def _identifying(
    source: SourceData, parts: Mapping[str | None, Account]
) -> dict[tuple[str | None, str], list[pa.Array]]:
    """By table and by "id" or "name", the cells that say which row is which."""
    tables = {locator: _Table(part) for locator, part in parts.items()}
    cells = defaultdict(list)
    for locator, stored in _columns(source):
        for facts in tables[locator].undo(stored) if locator in tables else ():
            alone, relation = as_alone(parts[locator]), facts["relation"][0].as_py()
            if relation == alone.get("key"):
                cells[locator, "id"].append(distinct(facts["object"]))
            elif relation == NAME and alone["name"]:
                cells[locator, "name"].append(distinct(_names_apart(facts)[0]["object"]))
    return cells


def _name_column(part: Account, plan: Plan) -> str | None:
    """The relation that a row's name becomes: a row is no longer the product, but one month of it."""
    heading = part["name"]
    if "name" not in plan["repeats"] or not heading or " + " in heading:
        return None
    relation = relation_for(heading)
    return relation if role_of(relation) == Role.PLAIN and relation not in part["relations"] else None


def _account(alone: Account, plan: Plan | None) -> Account:
    if plan is None:
        return alone
    kinds = {name: Kind(kind) for name, (_, kind) in plan["columns"].items()}
    values = {name: kind.name.lower() for name, kind in kinds.items() if kind != Kind.ENTITY}
    part = {**alone, "nouns": [singular(words(plan["type"]))], "series": {"plan": plan, "alone": alone}}
    part.update(relations=[*alone["relations"], *kinds], values=alone["values"] | values)
    if "id" in plan["repeats"] and "key" in part:
        part["relations"].append(part.pop("key"))
        part["id"] = None
    if relation := _name_column(alone, plan):
        part["relations"].append(relation)
        part["name"] = None
    return part


def series_warnings(reading: Account) -> list[str]:
    plans = [part["series"]["plan"] for part in reading.get("parts", ()) if "series" in part]
    said = {
        "left_out": "{} was taken to sum up the table {}, and is a table of its own",
        "beside": "{} is like the sheets of the table {}, but by its name is a table of its own",
    }
    return sorted(
        {
            text.format(shown(name), plan["type"])
            for plan in plans
            for key, text in said.items()
            for name in plan[key]
            if not plan["apart"]
        }
    )


def _rewritten(source: SourceData, old: list[Account], new: list[Account]) -> Iterator[pa.RecordBatch]:
    parts = {one["locator"]: (_Table(one), _Table(other)) for one, other in zip(old, new, strict=True)}
    for locator, facts in _columns(source):
        before, after = parts.get(locator, (None, None))
        if before and after:
            yield from (joined for alone in before.undo(facts) for joined in after.do(alone))
        else:
            yield facts


def _columns(source: SourceData) -> Iterator[tuple[str | None, pa.RecordBatch]]:
    """The facts as they were before linking, in batches of one table and one relation."""
    for facts in filter(len, map(as_read, coded_batches(source.facts))):
        places = facts["locator"]
        if is_table_column(facts) and (is_constant(places) or places.null_count == len(facts)):
            yield places[0].as_py(), facts
            continue
        facts = plain_batch(facts)
        keys = pc.binary_join_element_wise(facts["locator"].fill_null(""), facts["relation"], "\0")
        codes = keys.dictionary_encode().indices.to_numpy()
        facts = facts.take(np.argsort(codes, kind="stable"))
        for start, end in pairwise([0, *np.cumsum(np.bincount(codes)).tolist()]):
            yield facts["locator"][start].as_py(), facts.slice(start, end - start)


def _set(facts: pa.RecordBatch, **columns: pa.Array | str | int) -> pa.RecordBatch:
    """The facts with other columns. A string or a kind stands for a whole column."""
    arrays = {name: facts[name] for name in facts.schema.names}
    for name, value in columns.items():
        if isinstance(value, str) and is_coded(facts[name]):
            arrays[name] = constant(pa.array([value]), len(facts))
        elif isinstance(value, str | int):
            arrays[name] = pa.repeat(pa.scalar(value, facts[name].type), len(facts))
        else:
            arrays[name] = value
    return pa.RecordBatch.from_pydict(arrays)


def _mapped(column: pa.Array, change: Callable[[pa.Array], pa.Array]) -> pa.Array:
    return coded(column.indices, change(column.dictionary)) if is_coded(column) else change(column)


def _are_blank(ids: pa.Array) -> pa.Array:
    """A row that was only numbered has a blank node, which is its own already."""
    return pc.starts_with(ids, "_:")


def _names_apart(facts: pa.RecordBatch) -> tuple[pa.RecordBatch, pa.RecordBatch]:
    """Of the facts that name rows, those from the table's cells, and those made for want of one."""
    made = pc.or_(plain(_mapped(facts["subject"], _are_blank)), facts["language"].is_valid())
    if not pc.any(made).as_py():
        return facts, facts[:0]
    return facts.filter(pc.invert(made)), facts.filter(made)


class _Table:
    """Takes the batches of one table into its series, or out of it. A long column stays coded."""

    def __init__(self, part: Account) -> None:
        self._plan: Plan | None = part["series"]["plan"] if "series" in part else None
        self._alone = as_alone(part)
        self._ids: dict[Hashable, tuple[pa.Array, pa.Array]] = {}  # so that its columns go on sharing them

    def do(self, facts: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
        if not (plan := self._plan):
            yield facts
            return
        facts = self._with_ids(facts, plan, lambda ids, scope: pc.binary_join_element_wise(scope, ids, ""))
        relation = facts["relation"][0].as_py()
        if relation == NAME and (column := _name_column(self._alone, plan)):
            names, made = _names_apart(facts)
            end = f" ({plan['label']})"
            labels = _mapped(names["object"], lambda cells: pc.binary_join_element_wise(cells, end, ""))
            moved = _set(names, relation=column, kind=int(Kind.ENTITY))
            yield from filter(len, (made, _set(names, object=labels), moved))
        elif relation == IS_A:
            yield facts
            if plan["type"] != self._alone["type"]:
                yield _set(facts, relation=_IN_TABLE, object=plan["type"])
            for name, (key, kind) in plan["columns"].items():
                yield _set(facts, relation=name, object=key, kind=kind)
        else:
            yield facts

    def undo(self, facts: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
        if not (plan := self._plan):
            yield facts
            return
        facts = self._with_ids(facts, plan, lambda ids, scope: pc.utf8_slice_codeunits(ids, len(scope)))
        relation, column = facts["relation"][0].as_py(), _name_column(self._alone, plan)
        if relation == NAME and column:
            yield from filter(len, _names_apart(facts)[1:])
        elif relation == column:
            yield _set(facts, relation=NAME, kind=int(Kind.TEXT))
        elif relation not in (_IN_TABLE, *plan["columns"]):
            yield facts

    def _with_ids(
        self, facts: pa.RecordBatch, plan: Plan, change: Callable[[pa.Array, str], pa.Array]
    ) -> pa.RecordBatch:
        def changed(ids: pa.Array) -> pa.Array:
            if (key := address(ids)) not in self._ids:
                # A numbered row has its table's name already, as in `sales_2023:7`.
                own = pc.match_substring_regex(ids, rf"^_:|^{re.escape(plan['scope'])}[0-9]+$")
                self._ids[key] = ids, pc.if_else(own, ids, change(ids, plan["scope"]))
            return self._ids[key][1]

        return _set(facts, subject=_mapped(facts["subject"], changed)) if plan["repeats"] else facts
