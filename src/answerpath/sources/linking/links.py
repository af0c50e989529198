"""Links between sources: a cell that holds another table's key, or an entity's name, becomes that entity.

Links are always worked out from the sources as they were read, so they depend on which sources there are, and
never on the order in which those came or went. Only a source whose links change is written again.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import PurePath
from typing import Any

import pyarrow as pa

from answerpath.core.records import SourceData
from answerpath.sources.linking.databases import Databases
from answerpath.sources.linking.relabel import Changes, linked
from answerpath.sources.linking.targets import Target, load_graph, load_table, name_key
from answerpath.sources.reading import shown
from answerpath.sources.tables.identity import NAME_PARTS
from answerpath.sources.vocabulary import (
    holds_quantities,
    key_stem,
    refers_by_role,
    refers_to_own_kind,
    relation_for,
    singular,
    words,
)

_MOST = 0.5  # of a column's distinct cells, where only its content says that it refers to a table
_NEARLY_ALL = 0.9  # the same for numbers, which match by chance
_BEYOND_CHANCE = 0.1  # of the names in a column or in a table, whichever has fewer, for the two to be related
_GRAPHS = ("triples", "edges", "rdf", "export")
_NODE_NOUNS = ("node", "vertice", "vertex", "entity")
Cells = Mapping[str, bool]


def relink(
    readings: Mapping[str, Mapping[str, Any]], read: Callable[[str], SourceData]
) -> Iterator[SourceData]:
    """The sources whose links are out of date, each with its new ones. `readings` are by source key."""
    parts = [(key, part) for key in sorted(readings) for part in readings[key].get("parts", ())]
    tables = [load_table(read(key), part) for key, part in parts if part["shape"] in ("table", "nodes")]
    names = {name_key(c) for table in tables for cells in table.cells.values() for c in cells if cells[c]}
    stored = [Target(key, part["type"], part) for key, part in parts if part["shape"] == "rows"]
    databases = Databases(readings, stored, tables, read)
    tables += stored
    if any(part["shape"] in _GRAPHS for _, part in parts):
        names.update(name_key(cell) for cells in databases.columns.values() for cell in cells.to_pylist())
        names.update(*(table.names for table in tables))
    wanted = pa.array(list(names), pa.string())
    graphs = [
        load_graph(read(key), part, wanted) for key, part in parts if tables and part["shape"] in _GRAPHS
    ]
    changes = _Linker(tables, graphs, readings).run(databases)
    for key in list(readings):
        if changes[key].digest() != readings[key].get("linked"):
            yield linked(read(key), changes[key])


class _Linker:
    def __init__(
        self, tables: list[Target], graphs: list[Target], readings: Mapping[str, Mapping[str, Any]]
    ) -> None:
        self.tables, self.graphs, self.readings = tables, graphs, readings
        self.changes: dict[str, Changes] = defaultdict(Changes)

    def run(self, databases: Databases) -> dict[str, Changes]:
        """Each step settles ids that the later ones link to."""
        self._separate_clashes()
        plain = [table for table in self.tables if table.part["shape"] == "table"]
        for table in plain:
            if not table.is_primary or (table.keys and not table.labels and words(table.part["id"]) != "id"):
                self._join_by_key(table)
        _join_inner_twins([table for table in plain if table.keys and table.labels])
        by_name = [table for table in plain if not table.keys and table.labels]
        _separate_namesakes(by_name)
        for table in by_name:
            self._join_by_name(table)
        for table in plain:
            self.changes[table.source].ids[table.part["locator"], "subject", None] = table.renamed
        for graph in self.graphs:
            self._link_ends(graph)
        self._link_databases(databases)
        for table in self.tables:
            for relation, cells in table.cells.items():
                targets = self._targets(table, relation, cells)
                pooled = _tied(targets, relation, cells) and not self._asked(table, relation)
                ids = self._resolve(table, relation, cells, targets, pooled=pooled)
                self.changes[table.source].ids[table.part["locator"], "object", relation] = ids
        return self.changes

    def _link_databases(self, databases: Databases) -> None:
        for table in databases.tables:
            for side in ("subject", "object"):
                self.changes[table.source].ids[table.part["locator"], side, None] = table.renamed
        for (table, relation), column in databases.columns.items():
            targets = self._asked(table, relation)
            if not targets and (guess := databases.guess(table, relation, self.graphs)):
                targets = [guess]
            if targets:
                cells = dict.fromkeys(column.to_pylist(), table.part["values"][relation] == "text")
                ids = self._resolve(table, relation, cells, targets)
                self.changes[table.source].ids[table.part["locator"], "object", relation] = ids

    def _separate_clashes(self) -> None:
        """Tables that use the same ids for things with other names each get ids of their own."""
        clashing: set[Target] = set()
        for one, other in combinations([t for t in self.tables if t.keys and t.labels], 2):
            shared = one.labels.keys() & other.labels.keys()
            if sum(name_key(one.labels[id]) != name_key(other.labels[id]) for id in shared) > _MOST * len(
                shared
            ):
                clashing.update(table for table in (one, other) if table.part["shape"] == "table")
                if one.part["shape"] == other.part["shape"] == "nodes":  # edges elsewhere may use these ids
                    self._warn(
                        other,
                        f"nodes with other names in {PurePath(one.source).name} have the same ids, such as "
                        f"{shown(min(shared))}, and were read as the same things; give each graph its own "
                        "file name, id space or workspace",
                    )
        titles = Counter(table.title for table in clashing)
        for table in clashing:
            mark = hashlib.sha256(
                f"{table.source} {table.part['locator']}".encode(errors="replace")
            ).hexdigest()
            scope = table.title if titles[table.title] == 1 else f"{table.title}-{mark[:6]}"
            table.renamed = {id: f"{scope}:{key}" for key, id in table.keys.items() if id != f"{scope}:{key}"}

    def _join_by_key(self, table: Target) -> None:
        others = [t for t in self.tables if t is not table and (t.names or not table.is_primary)]
        header, cells = table.part["id"], dict.fromkeys(table.keys, False)
        called = [other for other in others if other.is_called(header)]
        if plain := [other for other in called if not other.in_database]:
            ids = self._resolve(table, header, cells, plain)
            table.renamed = {table.keys[key]: id for key, id in ids.items()}
        elif called:  # a database's rows stay as they are, so the key leads to them
            ids = self._resolve(table, header, cells, called)
            self.changes[table.source].ids[table.part["locator"], "object", table.part["key"]] = ids

    def _join_by_name(self, table: Target) -> None:
        cells = {name: True for id, name in table.labels.items() if id == name and id not in table.renamed}
        others = [t for t in self.tables if t.keys] + [g for g in self.graphs if g.part["shape"] != "edges"]
        others = [other for other in others if not (other.in_database or _differ(table, other))]
        others = [
            other
            for other in others
            if other.noun == table.noun
            or other.is_called(table.part["name"])
            or other.matches(cells) >= _MOST * (min(len(cells), len(other.keys)) or len(cells))
        ]
        table.renamed.update(self._resolve(table, table.part["name"], cells, others))

    def _link_ends(self, graph: Target) -> None:
        """The bare names and numbers in triples and edge lists, where they stand for rows."""
        headers = graph.part.get("ends", ("subject", "object"))
        every = {cell: is_name for cells in graph.cells.values() for cell, is_name in cells.items()}
        shared = None
        for (side, cells), header in zip(graph.cells.items(), headers, strict=False):
            if targets := self._asked(graph, header) or [t for t in self.tables if t.is_called(header)]:
                scope = f"{key_stem(header)}:"
                raw = {cell.removeprefix(scope): cell for cell in cells}
                found = self._resolve(graph, header, {cell: not cell.isdigit() for cell in raw}, targets)
                ids = {raw[cell]: id for cell, id in found.items()}
            else:
                shared = self._bare_ends(graph, every) if shared is None else shared
                ids = {cell: shared[cell] for cell in cells if cell in shared}
            graph.renamed.update(ids)
            self.changes[graph.source].ids[graph.part["locator"], side, None] = ids

    def _bare_ends(self, graph: Target, cells: Cells) -> dict[str, str]:
        names = {cell: True for cell in cells if cells[cell]}
        numbers = {cell: False for cell in cells if not cells[cell]}
        covering = self._covering(numbers, self.tables)
        covering = [table for table in covering if table.noun in _NODE_NOUNS] or covering
        # With no heading to say which table is meant, a name must be unique among them all.
        ids = self._resolve(graph, "names", names, self.tables, pooled=True)
        return ids | (self._resolve(graph, "numbers", numbers, covering) if len(covering) == 1 else {})

    def _asked(self, owner: Target, header: str) -> list[Target]:
        asked = self.readings[owner.source].get("options", {}).get("link", {})
        for column, title in asked.items():
            if relation_for(column) in (relation_for(header), relation_for(f"{owner.title}.{header}")):
                name = singular(words(title.rpartition(".")[0] or title))
                if found := [table for table in self.tables if table.noun == name]:
                    return found
                self._warn(owner, f"--link names the table {shown(title)}, which is not in the workspace")
        return []

    def _targets(self, table: Target, header: str, cells: Cells) -> list[Target]:
        """The tables and graphs that a column refers to, the likeliest first."""
        if asked := self._asked(table, header):
            return asked
        others = [other for other in self.tables if other is not table]
        if inside := [t for t in others if t.source == table.source and t.is_inner and t.title == header]:
            return inside
        if words(header) in NAME_PARTS:  # Jordan Lee's first name is not the country
            return []
        is_key = key_stem(header) is not None
        if any(cells.values()):
            called = [other for other in others if other.is_called(header)]
            counts = {other: other.matches(cells) for other in (*others, table, *self.graphs)}
            if refers_to_own_kind(header) and counts[table]:
                called.append(table)
            # Numbers that are also its own rows' names, as places are in a table of results, match by chance.
            if table.matches({c: n for c, n in cells.items() if not c.isdigit()}) < _MOST * len(cells):
                counts[table] = 0
            for other in others:
                if counts[other] < _BEYOND_CHANCE * min(len(cells), len(other.names)):
                    counts[other] = 0
            ranked = sorted(filter(counts.__getitem__, counts), key=lambda t: (not t.is_table, -counts[t]))
            if refers_by_role(header):
                ranked.sort(key=lambda t: not (t.is_table and t.holds_people))
            return [target for target in called if target.matches(cells)] or called + ranked
        if not cells or not (is_key or (singular(header) == header and not holds_quantities(header))):
            return []
        called = [t for t in (*others, table) if t.is_called(header) and (is_key or t.matches(cells))]
        if called:
            return called
        if refers_to_own_kind(header) and self._covering(cells, [table]):
            people = [other for other in self._covering(cells, others) if other.holds_people]
            return (
                people if len(people) == 1 and not table.holds_people and "parent" not in header else [table]
            )
        covering = self._covering(cells, others)
        people = [other for other in covering if other.holds_people and refers_by_role(header)]
        likely = people or [other for other in covering if other.is_shortened_to(header)]
        if len(likely) == 1:
            self._warn(
                table, f"{shown(header)} was taken for keys of {likely[0].title}; --link names another table"
            )
            return likely
        if covering and (is_key or refers_by_role(header)):
            titles = " or ".join(other.title for other in covering[:3])
            remedy = f"if so, use --link {header}={covering[0].title}"
            self._warn(table, f"{shown(header)} was not linked, but may hold keys of {titles}; {remedy}")
        return []

    def _covering(self, cells: Cells, tables: Sequence[Target]) -> list[Target]:
        return [t for t in tables if cells and t.is_primary and t.matches(cells) >= _NEARLY_ALL * len(cells)]

    def _resolve(
        self, owner: Target, header: str, cells: Cells, targets: Sequence[Target], *, pooled: bool = False
    ) -> dict[str, str]:
        """The new id for each cell that names exactly one entity, in the first target that knows it."""
        if not targets:
            return {}
        changes, ids = self.changes[owner.source], {}
        # Two exports with the same name and the same ids: a cell means the one that lies beside it.
        targets = sorted(targets, key=lambda t: -_nearness(owner, t) * (t.title == targets[0].title))
        links: dict[tuple[str, str], None] = {}
        unclear: list[str] = []
        dangling: list[str] = []
        for cell, is_name in cells.items():
            found: dict[str, tuple[Target, str | None]] = {}
            for target in targets:
                if id := target.by_key(cell):
                    found.setdefault(id, (target, None))
                elif is_name:
                    found.update({id: (target, label) for id, label in target.by_name(cell).items()})
                if found and not pooled:
                    break
            if len(found) != 1:
                (unclear if found else dangling).append(cell)
                continue
            [(id, (target, label))] = found.items()
            links[target.title, "key" if label is None else "name"] = None
            if id != cell or not is_name or owner.in_database:
                ids[cell] = id
                apart = target.source != owner.source and not (owner.in_database or target.in_database)
                if label is not None and apart and header != owner.part.get("name"):
                    changes.labels[id] = label
        place = {"table": owner.title} if owner.in_database else {}
        changes.links.extend(
            {**place, "column": header, "to": title, "by": by} for title, by in sorted(links)
        )
        if unclear:
            self._warn(
                owner,
                f"in {shown(header)}, names that several things share were not linked ({_counted(unclear)}); "
                "write the id of the one that is meant",
            )
        if dangling and key_stem(header) is not None and any(target.is_called(header) for target in targets):
            self._warn(
                owner,
                f"in {shown(header)}, some keys match no row of {targets[0].title} ({_counted(dangling)})",
            )
        return ids

    def _warn(self, owner: Target, message: str) -> None:
        self.changes[owner.source].warnings.append(message)


def _differ(one: Target, other: Target) -> bool:
    """Whether two tables hold different kinds of thing, as they do if one has a column for the other."""
    if (
        one.noun == other.noun
        or (one.holds_people and other.holds_people)
        or not (one.is_table and other.is_table)
    ):
        return False
    return any(
        b.is_called(name) and not refers_by_role(name)
        for a, b in ((one, other), (other, one))
        for name in a.cells
    )


def _tied(targets: Sequence[Target], header: str, cells: Cells) -> bool:
    """Whether nothing says which of the two likeliest tables a column refers to."""
    if len(targets) < 2 or targets[0].is_called(header) or refers_to_own_kind(header):
        return False
    one, other = targets[:2]
    alike = other.is_table and one.holds_people == other.holds_people
    return alike and one.title != other.title and one.matches(cells) == other.matches(cells)


def _join_inner_twins(tables: Sequence[Target]) -> None:
    """An object inside a record is the row of another table that has both its id and its name."""
    first: dict[tuple[str, str], str] = {}
    if not any(table.is_inner for table in tables):
        return
    for table in sorted(tables, key=lambda table: table.is_inner):
        for key, id in table.keys.items():
            if id in table.labels:
                known = first.setdefault((key, name_key(table.labels[id])), table.renamed.get(id, id))
                if table.is_inner and known != id:
                    table.renamed[id] = known


def _separate_namesakes(tables: Sequence[Target]) -> None:
    """Rows with no ids are one thing if they share a name, but the city of New York is not the state."""
    for one, other in combinations(tables, 2):
        if _differ(one, other):
            for id in one.labels.keys() & other.labels.keys():
                one.renamed[id], other.renamed[id] = f"{one.title}:{id}", f"{other.title}:{id}"


def _nearness(one: Target, other: Target) -> int:
    return len(set(PurePath(one.source).parents) & set(PurePath(other.source).parents))


def _counted(cells: list[str]) -> str:
    return shown(min(cells)) + (f" and {len(cells) - 1:,} more" if len(cells) > 1 else "")
