"""The tables of SQLite files, as far as linking concerns them.

Their rows are never merged, and declared keys are links already. Any other column is linked only where little
doubt is left, since a database that declares its keys mostly means the rest to be values.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from answerpath.core.records import Role, SourceData
from answerpath.core.terms import Kind
from answerpath.sources.linking.relabel import as_read
from answerpath.sources.linking.targets import Target, name_key
from answerpath.sources.tables.identity import NAME_PARTS
from answerpath.sources.vocabulary import (
    NAME,
    ROW_NAME,
    holds_quantities,
    key_stem,
    refers_to_own_kind,
    relation_for,
    singular,
    words,
)

_NEARLY_ALL = 0.9  # of a column's distinct cells
_FEWEST_UNNAMED = 5  # distinct cells, where no heading says which table a column refers to
_SHORTEST_UNNAMED = 3  # mean characters in such a cell: grades and initials match by chance
_PROBE = 200  # distinct cells that are tried before all of them are


class Databases:
    """Only those columns are loaded that could take part in a link."""

    def __init__(
        self,
        readings: Mapping[str, Mapping[str, object]],
        tables: Sequence[Target],
        others: Sequence[Target],
        read: Callable[[str], SourceData],
    ) -> None:
        """`others` are the tables of other formats."""
        self.tables = tables
        self._all = [*tables, *others]
        self.columns: dict[tuple[Target, str], pa.Array] = {}  # the distinct cells
        alone = len(readings) == 1
        asked = any(
            isinstance(given := r.get("options"), dict) and "link" in given for r in readings.values()
        )
        coded = [t for t in tables if t.part["values"].get(t.part.get("key")) == "text"]
        wanted: dict[Target, set[str]] = defaultdict(set)
        keyed = set(tables if asked or not alone else coded)
        for table in tables:
            for relation in _open_columns(table):
                keyed.update(named := self.named(table, relation))
                if named or asked or (_may_name(table, relation) and (coded or not alone)):
                    wanted[table].add(relation)
        sharing = Counter(table.part["scope"] for table in tables)
        for source in dict.fromkeys(table.source for table in tables):
            own = [table for table in tables if table.source == source]
            if any(sharing[table.part["scope"]] > 1 for table in own):
                _separate(read(source), own)
            if loaded := [table for table in own if table in keyed or table in wanted]:
                self._load(read(source), loaded, wanted, keyed)

    def _load(
        self,
        source: SourceData,
        tables: Sequence[Target],
        wanted: Mapping[Target, set[str]],
        keyed: set[Target],
    ) -> None:
        by_locator = {table.part["locator"]: table for table in tables}
        labels = [name for name in (NAME, ROW_NAME) if source.roles.get(name) == Role.LABEL]
        pieces = defaultdict(list)
        for facts in map(as_read, source.facts):
            for locator in by_locator.keys() & facts["locator"].unique().to_pylist():
                table = by_locator[locator]
                own = pc.and_(  # not the stand-ins for missing rows
                    pc.equal(facts["locator"], locator),
                    pc.starts_with(facts["subject"], f"{table.part['scope']}:"),
                )
                key: str = table.part.get("key", "") if table in keyed else ""
                names = labels if table in keyed and table.part["name"] else []
                for relation in {key, *names, *wanted.get(table, ())} & {
                    *facts["relation"].unique().to_pylist()
                }:
                    chosen = pc.and_(pc.equal(facts["relation"], relation), facts["language"].is_null())
                    found = facts.select(["subject", "object"]).filter(pc.and_(own, chosen))
                    if relation == key:
                        table.keys.update(_pairs(found["object"], found["subject"]))
                    for id, name in _pairs(found["subject"], found["object"]) if relation in names else ():
                        table.names[name_key(name)].add(id)
                    if relation in wanted.get(table, ()):
                        pieces[table, relation].append(found["object"].unique())
        for column in sorted(pieces, key=lambda column: (tables.index(column[0]), column[1])):
            self.columns[column] = pa.concat_arrays(pieces[column]).unique()

    def named(self, table: Target, relation: str) -> list[Target]:
        """The tables that a column's heading points to. Those of its own file come before any others."""
        stem, text = key_stem(relation), table.part["values"][relation] == "text"
        if stem == "" or not (
            stem or text or (singular(relation) == relation and not holds_quantities(relation))
        ):
            return []
        called = [other for other in self._all if other is not table and other.is_called(relation)]
        if relation == table.part.get("key") or relation in _name_columns(table):
            # Two tables may have one heading for their own ids, so it must name the other and not this.
            noun = singular(stem or words(relation))
            called = [other for other in called if other.noun == noun != table.noun]
        elif not (stem or text):  # `population` is not the key of `populations`, unless that has no other
            called = [other for other in called if other.key_noun in ("", other.noun)]
        elif not called and stem and refers_to_own_kind(relation):
            called = [table] if "parent" in stem or table.holds_people else []
        return [other for other in called if other.source == table.source] or called

    def guess(self, table: Target, relation: str, graphs: Sequence[Target]) -> Target | None:
        """The one table or graph that nearly all of a column's cells are found in."""
        cells, text = self.columns[table, relation], table.part["values"][relation] == "text"
        if candidates := self.named(table, relation):
            by_name = candidates if text else []
        elif (
            _may_name(table, relation)
            and len(cells) >= _FEWEST_UNNAMED
            and pc.mean(pc.utf8_length(cells)).as_py() >= _SHORTEST_UNNAMED
            and not pc.any(pc.utf8_is_digit(cells)).as_py()
        ):
            candidates = [other for other in (*self._all, *graphs) if other is not table]
            by_name = [other for other in candidates if other.source != table.source]
        else:
            return None
        for some in (cells[:_PROBE], cells):
            texts = some.to_pylist() if candidates else []
            candidates = [
                other
                for other in candidates
                if _found(other, texts, by_name=other in by_name) >= _NEARLY_ALL * len(texts)
            ]
        exact = [
            other for other in candidates if other.noun == singular(key_stem(relation) or words(relation))
        ]
        candidates = exact or candidates
        return candidates[0] if len(candidates) == 1 else None


def _found(target: Target, cells: Sequence[str], *, by_name: bool) -> int:
    """How many of the cells stand for exactly one of its entities."""
    return sum(bool(target.by_key(cell) or (by_name and len(target.by_name(cell)) == 1)) for cell in cells)


def _pairs(first: pa.Array, second: pa.Array) -> Iterable[tuple[str, str]]:
    return zip(first.to_pylist(), second.to_pylist(), strict=True)


def _open_columns(table: Target) -> list[str]:
    """Those that hold numbers or text, and are part of no declared key to another table."""
    declared = {column for key in table.part["references"] for column in key["columns"]}
    values = table.part["values"]
    return [
        name
        for name in values
        if values[name] != "date" and name not in {NAME, *declared, *table.part["kept"]}
    ]


def _name_columns(table: Target) -> list[str]:
    return [relation_for(heading) for heading in (table.part["name"] or "").split(" + ")]


def _may_name(table: Target, relation: str) -> bool:
    """Whether a column's text could stand for something other than its own row."""
    own = relation in (table.part.get("key"), *_name_columns(table)) or words(relation) in NAME_PARTS
    return table.part["values"][relation] == "text" and not own


def _separate(source: SourceData, tables: Sequence[Target]) -> None:
    """Two files of one name would give their rows the same ids."""
    mark = hashlib.sha256(source.key.encode(errors="replace")).hexdigest()[:6]
    renamed: dict[str, str] = {}
    for facts in map(as_read, source.facts):
        ids = facts["subject"].filter(pc.not_equal(facts["kind"], int(Kind.ENTITY))).unique().to_pylist()
        renamed.update((id, f"{mark}.{id}") for id in ids)  # every row and stand-in has a name
    for table in tables:
        table.renamed = renamed
