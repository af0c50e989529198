"""Make one table of stored tables that continue one another, in a way that can be undone.

Like links, this depends only on which sources there are. It comes before linking, which then sees each
table as if it had been read that way.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from answerpath.core.records import Role, SourceData
from answerpath.core.terms import Kind
from answerpath.sources.account import Account
from answerpath.sources.linking.relabel import as_read
from answerpath.sources.reading import shown
from answerpath.sources.series.find import Member, Series, as_alone, find_series
from answerpath.sources.vocabulary import IS_A, NAME, relation_for, role_of

Read = Callable[[str], SourceData]
Plan = dict[str, Any]
_LINKS = ("linked", "links", "link_warnings")


def continued(readings: Mapping[str, Account], read: Read, changed: Collection[str]) -> Iterator[SourceData]:
    """The sources whose place in a series is out of date, rewritten. `changed` were just added or dropped."""
    plans: dict[tuple[str, str | None], Plan] = {}
    dropped = any(key not in readings for key in changed)
    for series in find_series(readings):
        known = series.members[0].part.get("series")
        settled = known and not dropped and all(member.source not in changed for member in series.members)
        repeats = known["plan"]["repeats"] if known and settled else _repeats(series, read)
        for member in series.members:
            plans[member.source, member.part["locator"]] = _plan(member, series, repeats)
    for key, reading in list(readings.items()):
        parts = reading.get("parts", ())
        wanted = [plans.get((key, part["locator"])) for part in parts]
        if wanted != [part.get("series", {}).get("plan") for part in parts]:
            source = read(key)
            new = [_account(as_alone(part), plan) for part, plan in zip(parts, wanted, strict=True)]
            account = {name: value for name, value in reading.items() if name not in _LINKS} | {"parts": new}
            yield replace(source, facts=_rewritten(source, parts, new), reading=account)


def _plan(member: Member, series: Series, repeats: list[str]) -> Plan:
    return {
        "type": series.name,
        "label": " ".join(member.labels),
        "columns": {name: [key, int(kind)] for name, (key, kind) in member.columns.items()},
        "repeats": repeats,
        "left_out": series.left_out,
    }


def _repeats(series: Series, read: Read) -> list[str]:
    """Which of "id" and "name" stand in several of the tables, so that they cannot say which row is meant."""
    alone = [as_alone(member.part) for member in series.members]
    found: dict[str, list[pa.Array]] = {"id": [], "name": []}
    facts: dict[str, list[pa.RecordBatch]] = {}
    for member, part in zip(series.members, alone, strict=True):
        if not (part["id"] or part["name"]):
            continue
        if member.source not in facts:
            facts = {member.source: list(map(as_read, read(member.source).facts))}
        own = [_undone(_of(some, part), member.part) for some in facts[member.source]]
        for role, relation in (("id", part.get("key")), ("name", part["name"] and NAME)):
            cells = [some["object"].filter(pc.equal(some["relation"], relation or "")) for some in own]
            found[role].append(pa.chunked_array(cells, pa.string()).unique())
    repeats = [
        role
        for role, cells in found.items()
        # What names the rows of one table may stand in several rows of the next.
        if len({bool(part[role]) for part in alone}) > 1
        or len(pa.chunked_array(cells, pa.string()).unique()) < sum(map(len, cells))
    ]
    return [] if all(part["id"] for part in alone) and "id" not in repeats else repeats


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
    part = {**alone, "type": plan["type"], "series": {"plan": plan, "alone": alone}}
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
    return sorted(
        {
            f"{shown(name)} was taken to sum up the table {plan['type']}, and is a table of its own"
            for plan in plans
            for name in plan["left_out"]
        }
    )


def _rewritten(source: SourceData, old: list[Account], new: list[Account]) -> Iterator[pa.RecordBatch]:
    places = [part["locator"] or "" for part in old]
    for facts in map(as_read, source.facts):
        here = pc.index_in(facts["locator"].fill_null(""), pa.array(places, pa.string()))
        yield facts.filter(here.is_null())
        for at in sorted(here.drop_null().unique().to_pylist()):
            yield from _done(_undone(facts.filter(pc.equal(here, at)), old[at]), new[at])


def _of(facts: pa.RecordBatch, part: Account) -> pa.RecordBatch:
    return facts.filter(pc.equal(facts["locator"].fill_null(""), part["locator"] or ""))


def _set(facts: pa.RecordBatch, where: pa.Array | None, **columns: Any) -> pa.RecordBatch:
    """The facts with other values in these columns, in all rows or some."""
    where = pa.repeat(True, len(facts)) if where is None else where
    for name, value in columns.items():
        at = facts.schema.get_field_index(name)
        value = pa.scalar(value, facts[name].type) if isinstance(value, str | int) else value
        facts = facts.set_column(at, facts.schema.field(at), pc.if_else(where, value, facts[name]))
    return facts


def _stating(facts: pa.RecordBatch, relation: str, value: str | None = None) -> pa.Array:
    found = pc.equal(facts["relation"], relation)
    return found if value is None else pc.and_(found, pc.equal(facts["object"], value))


def _scope(plan: Plan) -> str:
    return f"{plan['type']}:{plan['label']}:"


def _have_ids(facts: pa.RecordBatch) -> pa.Array:
    """A row that was only numbered has a blank node, which is its own already."""
    return pc.invert(pc.starts_with(facts["subject"], "_:"))


def _are_names(facts: pa.RecordBatch) -> pa.Array:
    return pc.and_(pc.and_(_stating(facts, NAME), facts["language"].is_null()), _have_ids(facts))


def _done(facts: pa.RecordBatch, part: Account) -> Iterator[pa.RecordBatch]:
    if "series" not in part:
        yield facts
        return
    plan, alone = part["series"]["plan"], part["series"]["alone"]
    if plan["repeats"]:
        scoped = pc.binary_join_element_wise(_scope(plan), facts["subject"], "")
        facts = _set(facts, _have_ids(facts), subject=scoped)
    typing = _stating(facts, IS_A, alone["type"])
    facts = _set(facts, typing, object=plan["type"])
    if relation := _name_column(alone, plan):
        naming = _are_names(facts)
        names = facts.filter(naming)
        yield _set(
            names, None, object=pc.binary_join_element_wise(names["object"], f" ({plan['label']})", "")
        )
        facts = _set(facts, naming, relation=relation, kind=int(Kind.ENTITY))
    yield facts
    for name, (key, kind) in plan["columns"].items():
        yield _set(facts.filter(typing), None, relation=name, object=key, kind=kind)


def _undone(facts: pa.RecordBatch, part: Account) -> pa.RecordBatch:
    if "series" not in part:
        return facts
    plan, alone = part["series"]["plan"], part["series"]["alone"]
    facts = facts.filter(pc.invert(pc.is_in(facts["relation"], pa.array(list(plan["columns"]), pa.string()))))
    if relation := _name_column(alone, plan):
        facts = facts.filter(pc.invert(_are_names(facts)))
        facts = _set(facts, _stating(facts, relation), relation=NAME, kind=int(Kind.TEXT))
    facts = _set(facts, _stating(facts, IS_A, plan["type"]), object=alone["type"])
    if plan["repeats"]:
        facts = _set(
            facts, _have_ids(facts), subject=pc.utf8_slice_codeunits(facts["subject"], len(_scope(plan)))
        )
    return facts
