"""Which tables continue one another. Only the accounts of the sources are looked at, never their facts.

Tables on one sheet are compared first, then the sheets of a file, then the files of a folder.
"""

from __future__ import annotations

import os
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Literal

from answerpath.core.terms import Kind
from answerpath.sources.account import Account
from answerpath.sources.series import names
from answerpath.sources.series.names import Columns, Named
from answerpath.sources.vocabulary import key_stem, relation_for, singular, table_name, words

if TYPE_CHECKING:
    from answerpath.sources.tables.grid import Grid

Level = Literal["table", "sheet", "file"]
_SUFFIX = re.compile(r"\.[A-Za-z]\w*(?:\.(?:gz|gzip|bz2|xz))?$")
_SKETCH = 8  # hashes of a table's rows' names, the smallest of them
_ALIKE = 0.6  # of their headings, for tables of different periods to be one although a column came or went


@dataclass(slots=True)
class Member:
    """One table of a series. `labels` and `columns` tell its rows from those of the others.

    `apart` is the type that it has in place of the series', if its figures must not be added to theirs.
    """

    source: str
    part: Account
    labels: list[str] = field(default_factory=list)
    columns: Columns = field(default_factory=dict)
    apart: str = ""


@dataclass(slots=True)
class Series:
    """One or more tables. `name` is what they would be called, and is empty if nothing but a file says."""

    members: list[Member]
    name: str
    headings: frozenset[str]
    rows: frozenset[int]
    left_out: list[str] = field(default_factory=list)  # the names of tables that would sum it up
    beside: list[str] = field(default_factory=list)  # the names of sheets like its own that are no part of it

    @property
    def first(self) -> Account:
        return as_alone(self.members[0].part)


def as_alone(part: Account) -> Account:
    """A table's account as it was before it joined a series."""
    return part["series"]["alone"] if "series" in part else part


def traits(grid: Grid, part: Account) -> dict[str, Any]:
    """What a table's account must hold for this to be decided."""
    named = [grid.header.index(name) for name in (part["name"], part["id"]) if name in grid.header]
    texts = [at for at, name in enumerate(grid.header) if relation_for(name) not in part["values"]]
    cells = {cell for at in (named + texts)[:1] for cell in grid.cells(at) if not cell.isdigit()}
    return {
        "headings": list(map(relation_for, grid.header)),
        "sheet": grid.sheet,
        "title": grid.title,
        "rows": sorted(zlib.crc32(cell.encode(errors="replace")) for cell in cells)[:_SKETCH],
    }


def find_series(readings: Mapping[str, Account]) -> Iterator[Series]:
    """Each set of two or more tables that are one."""
    places: dict[tuple[str, str, str], list[tuple[str, Series]]] = defaultdict(list)
    for key in sorted(readings):
        if not (own := _within(key, readings[key])):
            continue
        asked = readings[key].get("options", {}).get("type")
        folder, name = os.path.split(key)
        stem = table_name(_SUFFIX.sub("", name) or name)
        above, name = os.path.split(folder)
        if (dated := names.with_period(name)) and not dated.stem and not names.with_period(stem):
            folder, stem = above, f"{stem} {name}"  # 2024/sales.csv
        for twin, series in _twins(own):
            places[folder, relation_for(asked) if asked else "", twin].append((stem, series))
    typed: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for key, reading in readings.items() if places else ():
        for part in (part for part in reading.get("parts", ()) if "type" in part):
            typed[part["type"]].add(_place(key, part))
    for (folder, asked, _), files in places.items():
        for stem, series in _joined(files, "file", lambda _: False, forced=bool(asked)):
            if len(series.members) > 1:
                name = relation_for(series.name or stem or os.path.basename(folder) or "records")
                series.name = asked or _free_name(series, name, typed[name])
                for member in series.members if asked else ():
                    member.apart = ""
                yield series


def _place(source: str, part: Account) -> tuple[str, str]:
    sheet = part.get("traits", {}).get("sheet", "")
    return source, "" if names.is_default_name(sheet) else sheet


def _free_name(series: Series, name: str, typed: set[tuple[str, str]]) -> str:
    """Beside a `sales.csv`, the years are `sales_by_year`. `typed` are the files and sheets of that type."""
    own = {
        _place(member.source, member.part)
        for member in series.members
        if not member.apart and relation_for(member.part["traits"]["title"]) != name
    }
    return name if not typed or own <= typed else f"{name}_by_{next(reversed(series.members[0].columns))}"


def _twins(tables: Sequence[Series]) -> list[tuple[str, Series]]:
    """Of like tables in one sheet or file, each is continued by the one of its name in the next."""
    if len(tables) == 1:
        return [("", tables[0])]
    counts = Counter(series.headings for series in tables)
    return [(words(series.name) if counts[series.headings] > 1 else "", series) for series in tables]


def _within(key: str, reading: Account) -> list[Series]:
    sheets: dict[str, list[tuple[str, Series]]] = defaultdict(list)
    for number, part in enumerate(reading.get("parts", ()), 1):
        if own := part.get("traits"):
            series = Series([Member(key, part)], "", frozenset(own["headings"]), frozenset(own["rows"]))
            untitled = (
                f"table {number}" if reading.get("format") in ("csv", "xlsx") else as_alone(part)["type"]
            )
            sheets[own["sheet"]].append((own["title"] or untitled, series))
    tables = [series for some in sheets.values() for _, series in some]

    def is_referred(name: str) -> bool:
        own = singular(words(name))
        return any(singular(key_stem(it) or words(it)) == own for it in headings)

    headings = {name for series in tables for name in series.headings}
    named: dict[str, list[tuple[str, Series]]] = defaultdict(list)
    for sheet, some in sheets.items():
        own_tables = []
        for title, series in _joined(some, "table", is_referred):
            series.name = title if len(some) > 1 and len(series.members) == 1 else series.name
            own_tables.append(series)
        for twin, series in _twins(own_tables):
            named[twin].append((sheet, series))
    found = []
    for sheet, series in (one for some in named.values() for one in _joined(some, "sheet", is_referred)):
        series.name = series.name or ("" if names.is_default_name(sheet) else sheet)
        found.append(series)
    return found


def _joined(
    tables: Sequence[tuple[str, Series]],
    level: Level,
    is_referred: Callable[[str], bool],
    forced: bool = False,
) -> Iterator[tuple[str, Series]]:
    """The tables with their names, where those that are one have become one, under their names' stem."""
    if len(tables) < 2:
        yield from tables
        return
    for alike in _by_headings(tables):
        if len(alike) == 1:
            yield from alike
            continue
        left = dict(alike)
        if len(left) < len(alike):  # sales.csv and sales.xlsx are the same table twice
            twice = {name for name, count in Counter(name for name, _ in alike).items() if count > 1}
            yield from ((name, series) for name, series in alike if name in twice)
            left = {name: series for name, series in left.items() if name not in twice}
        sums = [name for name in left if names.is_summary(name)]
        # `Annual sales 2023` sums up nothing beside `Annual sales 2024`.
        groups = []
        for group in names.by_period(left):
            sums += (longer := names.covering(group))
            if len(finest := {name: named for name, named in group.items() if name not in longer}) > 1:
                groups.append(finest)
        known = set(map(words, left))
        versions = {name for name in left if names.is_version(name, known)}
        taken = {*sums, *(name for group in groups for name in group), *(versions if level == "file" else ())}
        rest = [name for name in left if name not in taken]
        for same in _grouped(rest, {name: left[name].headings for name in rest}):
            groups += [
                group
                for group in names.by_stem(same)
                if forced or _continues(group, [left[name] for name in group], level, is_referred)
            ]
        joined = []
        for group in groups:
            tables_of = {name: (named, left.pop(name)) for name, named in group.items()}
            if not any(named.period for named in group.values()):
                _set_apart(tables_of, versions)
            joined.append(_as_one(tables_of, level))
        for series in joined:
            series.left_out += [name for name in sums if name in left]
            series.beside += [name for name in left if name not in sums and level == "sheet"]
            yield "", series
        yield from left.items()


def _grouped(items: Iterable[str], keys: Mapping[str, object]) -> Iterable[list[str]]:
    groups = defaultdict(list)
    for item in items:
        groups[keys[item]].append(item)
    return groups.values()


def _by_headings(tables: Sequence[tuple[str, Series]]) -> Iterable[list[tuple[str, Series]]]:
    """Tables with the same headings, or nearly the same and names that differ by a period."""
    groups = defaultdict(list)
    usual: dict[str, list[frozenset[str]]] = defaultdict(list)
    for name, series in tables:
        own = series.headings
        if named := names.with_period(name):
            known = usual[words(named.stem)]
            near = (it for it in known if len(it & own) >= max(2, _ALIKE * len(it | own)) or it == own)
            if (own := next(near, series.headings)) not in known:
                known.append(own)
        groups[own].append((name, series))
    return groups.values()


def _continues(
    group: Mapping[str, Named], tables: Sequence[Series], level: Level, is_referred: Callable[[str], bool]
) -> bool:
    """Whether like tables, whose names show no period, hold one kind of row for different branches."""
    named, first = list(group.values()), tables[0].first
    if all(map(names.is_branch, named)) or all(map(names.is_default_name, group)):
        return True
    if any(is_referred(one.label) for one in named):
        return False
    figures = "number" in first["values"].values()
    same_rows = figures and all(
        2 * len(one.rows & other.rows) >= max(min(len(one.rows), len(other.rows)), 1)
        for one, other in pairwise(tables)
    )
    if 2 * sum(names.is_kind(one.label) for one in named) > len(named):  # Imports and Exports
        return level != "file" and same_rows and bool(first["id"] or first["name"])
    if level != "file":
        return figures or len(tables[0].headings) > 2 or bool(named[0].stem)
    worded = all(len(one.label) > 2 and not one.label.isdigit() for one in named)
    return same_rows or (worded and bool(named[0].stem) and (figures or names.is_kind(named[0].stem)))


def _set_apart(tables: Mapping[str, tuple[Named, Series]], versions: set[str]) -> None:
    """Budget and Actual list the same things, whose rows must not merge, and yet they are not one table."""
    apart = [name for name, (named, _) in tables.items() if name in versions or names.is_measure(named.label)]
    for name in tables if len(tables) - len(apart) < 2 else apart:
        members = tables[name][1].members
        for member in members:
            member.apart = member.apart or (relation_for(name) if len(members) > 1 else member.part["type"])


def _as_one(tables: Mapping[str, tuple[Named, Series]], level: Level) -> Series:
    named, every = zip(*tables.values(), strict=True)
    members = [member for series in every for member in series.members]
    taken = {name for one in members for name in (*as_alone(one.part)["traits"]["headings"], *one.columns)}
    periods = len({tuple(one.period) for one in named}) == 1 and taken.isdisjoint(named[0].period)
    column = next(name for name in (level, f"source_{level}", f"{level}_{len(taken)}") if name not in taken)
    for name, (own, series) in tables.items():
        label = name if own.label.isdigit() and not own.period else own.label
        for member in series.members:
            member.labels.insert(0, label)
            member.columns |= (periods and own.period) or {column: (label, int(Kind.ENTITY))}
    stem = "" if names.is_default_name(named[0].stem) or named[0].stem == "table" else named[0].stem
    inner = every[0].name if len({words(series.name) for series in every}) == 1 else ""
    left_out = [name for series in every for name in series.left_out]
    beside = [name for series in every for name in series.beside]
    return Series(members, inner or stem, every[0].headings, every[0].rows, left_out, beside)
