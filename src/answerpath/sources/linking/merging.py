"""Which rows of different tables are one thing, and which only have the same id."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import PurePath

import pyarrow.compute as pc

from answerpath.sources.linking.chance import MOST, covers
from answerpath.sources.linking.headings import Fit, squashed
from answerpath.sources.linking.resolving import Resolver
from answerpath.sources.linking.targets import Column, Target, Texts, name_key
from answerpath.sources.reading import shown
from answerpath.sources.vocabulary import refers_by_role, words


def key_column(table: Target) -> Column:
    keys = table.key_texts.array
    digits = pc.utf8_is_digit(keys)
    return Column(table.part["id"], Texts(keys.filter(digits)), Texts(keys.filter(pc.invert(digits))))


class Merger:
    """Sets each table's `renamed`. `kin` has, for each, those that its ids may depend on."""

    def __init__(self, kin: Mapping[Target, Sequence[Target]], resolver: Resolver) -> None:
        self._kin, self._resolver = kin, resolver
        self.merged: set[Target] = set()

    def run(self, disputed: Collection[Target]) -> None:
        """Each step settles ids that the later ones use. The `disputed` clash with too many to compare."""
        tables = [table for table in self._kin if table.is_table]
        for table in tables:
            if not table.in_database and table.has_keys and table.has_labels:
                self._separate_clashes(table, table in disputed)
        plain = [table for table in tables if table.part["shape"] == "table"]
        keyed = [t for t in plain if t.has_keys and not t.has_labels and self._kin[t]]
        for table in sorted(keyed, key=lambda table: -table.fit(table.part["id"])):
            self._join_by_key(table)
        for table in plain:
            if table.is_inner and table.has_keys and table.has_labels:
                self._join_inner_twins(table)
        by_name = [table for table in plain if _goes_by_name(table)]
        for table in by_name:
            self._separate_namesakes(table)
        for table in by_name:
            self._join_by_name(table)

    def _separate_clashes(self, table: Target, disputed: bool) -> None:
        """Tables that use the same ids for things with other names each get ids of their own."""
        rivals = [o for o in self._kin[table] if o.has_keys and not o.in_database and _clash(table, o)]
        if table.part["shape"] == "nodes":  # edges elsewhere may use these ids
            for other in rivals:
                if other.part["shape"] == "nodes" and other.source <= table.source:
                    self._resolver.warn(
                        table,
                        f"nodes with other names in {PurePath(other.source).name} have the same ids, such as "
                        f"{shown(min(table.labels.keys() & other.labels.keys()))}, and were read as the same "
                        "things; give each graph its own file name, id space or workspace",
                    )
        elif rivals or disputed:
            _set_apart(table, disputed or any(other.title == table.title for other in rivals))

    def _join_by_key(self, table: Target) -> None:
        """A table that is keyed by another's ids adds facts to those rows, unless they would be confused."""
        kin, column = self._kin[table], key_column(table)
        own = table.fit(column.heading)
        if self._resolver.asked(table, column, kin) or words(column.heading) == "id":
            return
        named = [t for t in kin if t.has_labels and t.fit(column.heading) >= Fit.NAMED and covers(t, column)]
        parents = self._resolver.chooser(table, column, kin).called(above=max(own, Fit.SHARED)) or named
        if not parents and not table.is_primary:
            parents = self._resolver.chooser(table, column, kin).unmatched()
        if not (parents := [parent for parent in parents if not parent.in_database]):
            return  # a database's rows stay as they are, so the key will lead to them
        siblings = [t for t in kin if t.is_table and squashed(t.called.key) == squashed(column.heading)]
        if any(_contradict(table, other) for other in (*parents, *siblings) if not other.in_database):
            _set_apart(table, any(other.title == table.title for other in kin))
        else:
            ids = self._resolver.resolve(table, column, parents)
            table.renamed.update({table.keys[key]: id for key, id in ids.items() if id != table.keys[key]})
            self.merged.add(table)

    def _join_inner_twins(self, table: Target) -> None:
        """An object inside a record is the row of another table that has both its id and its name."""
        places = [t for t in self._kin[table] if t.part["shape"] == "table" and t.has_keys and t.has_labels]
        earlier = [t for t in places if not t.is_inner or (t.source, t.title) < (table.source, table.title)]
        for other in sorted(earlier, key=lambda t: (t.is_inner, t.source, t.title), reverse=True):
            for key in table.key_texts & other.key_texts:
                ours, theirs = table.keys[key], other.keys[key]
                if ours in table.labels and name_key(table.labels[ours]) == name_key(
                    other.labels.get(theirs, "")
                ):
                    table.renamed[ours] = other.renamed.get(theirs, theirs)

    def _separate_namesakes(self, table: Target) -> None:
        """Rows with no ids are one thing if they share a name, but the city of New York is not the state."""
        for other in self._kin[table]:
            if _goes_by_name(other) and _differ(table, other):
                table.renamed.update(
                    {id: f"{table.title}:{id}" for id in table.labels.keys() & other.labels.keys()}
                )

    def _join_by_name(self, table: Target) -> None:
        others = [t for t in self._kin[table] if t.has_keys and not t.in_database]
        others += [g for g in self._kin[table] if not g.is_table and g.part["shape"] != "edges"]
        if not (others := [other for other in others if not _differ(table, other)]):
            return
        cells = {name: True for id, name in table.labels.items() if id == name and id not in table.renamed}
        column = Column.of(table.part["name"], cells)
        others = [
            other
            for other in others
            if other.noun == table.noun
            or other.is_called(column.heading)
            or other.matches(column) >= MOST * (min(len(cells), len(other.keyed.ids)) or len(cells))
        ]
        ids = self._resolver.resolve(table, column, others)
        table.renamed.update({cell: id for cell, id in ids.items() if cell != id})


def _goes_by_name(table: Target) -> bool:
    return table.part["shape"] == "table" and table.has_labels and not table.has_keys


def _clash(one: Target, other: Target) -> bool:
    shared = one.labels.keys() & other.labels.keys()
    return sum(name_key(one.labels[id]) != name_key(other.labels[id]) for id in shared) > MOST * len(shared)


def _set_apart(table: Target, has_namesake: bool) -> None:
    place = f"{table.source} {table.part['locator']}".encode(errors="replace")
    scope = f"{table.title}-{hashlib.sha256(place).hexdigest()[:6]}" if has_namesake else table.title
    table.renamed.update({id: f"{scope}:{key}" for key, id in table.keys.items() if id != f"{scope}:{key}"})


def _contradict(one: Target, other: Target) -> bool:
    """Whether most rows would have two figures under one heading: the `balance` of savings and of loans."""

    def by_key(table: Target, relation: str) -> dict[str, set[str]]:
        keys, figures = dict(table.keyed.items()), defaultdict(set)
        for id, cell in table.fetch(relation).items():
            if id in keys:
                figures[keys[id]].add(cell)
        return figures

    for relation in sorted(one.part["values"].keys() & other.part["values"].keys()):
        ours, theirs = by_key(one, relation), by_key(other, relation)
        shared = ours.keys() & theirs.keys()
        if sum(ours[key] != theirs[key] for key in shared) > MOST * len(shared):
            return True
    return False


def _differ(one: Target, other: Target) -> bool:
    """Whether two tables hold different kinds of thing, as they do if one has a column for the other."""
    if one.noun == other.noun or (one.holds_people and other.holds_people):
        return False
    if other.is_table and other.has_keys and one.fit(other.part["name"] or "") == Fit.NAME:
        return True  # a file is called by its `artist_name`, and is no artist
    pairs = ((one, other), (other, one)) if one.is_table and other.is_table else ()
    return any(b.is_called(name) and not refers_by_role(name) for a, b in pairs for name in a.columns)
