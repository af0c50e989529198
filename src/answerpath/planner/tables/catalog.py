"""The tables of a graph, each worked out when it is first asked for."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from answerpath.core.graph import Frontier, Graph
from answerpath.core.plan import Edge, Exists, Follow, Having, Instances, Nodes, Plan, Tally, Where
from answerpath.core.records import Role
from answerpath.core.terms import Fact, Kind, Term
from answerpath.planner.network.schema import ColumnInfo, ColumnKind, TableInfo
from answerpath.planner.network.sketch import Item, SketchError
from answerpath.planner.signature import GraphSignature

_IS_A, _UNIT, _NAME, _ROW_NAME = "is_a", "unit", "name", "row_name"
OWN_NAME = "@name"
"""The column that the network is shown for a graph's type whose entities have no name but their ids."""
_SAMPLE = 2000  # rows that settle what a column holds
_READ = 6  # rows whose facts give the order of the columns, the key and the name
_KEPT = 5000  # different values of a column
_MOSTLY = 0.5
_KINDS: dict[Kind, ColumnKind] = {Kind.NUMBER: "number", Kind.DATE: "date", Kind.BOOLEAN: "truth"}


class Catalog:
    """Safe to share between threads: at worst two work out the same table.

    `headings` has the types that came from tables, each with the heading that its rows' names stood under.
    Without it, every type is a table. It also has the relations that hold the rows of a link table, each with
    the ids of its two key columns. Those are shown as the tables that they were.
    """

    def __init__(
        self, graph: Graph, headings: Mapping[str, str | tuple[str, ...] | None] | None = None
    ) -> None:
        self.graph, self._headings, self.is_graph = graph, headings, headings is None
        self.references: dict[tuple[str, str], list[tuple[ColumnInfo, ColumnInfo, float]]] = {}
        self.signature = GraphSignature(graph)
        self._schema = graph.schema()
        self._ends = {
            id: ends
            for id, ends in (headings or {}).items()
            if isinstance(ends, tuple) and id in self._schema.relations
        }
        self._tables: dict[str, TableInfo] = {}
        self._owners: dict[str, tuple[str, ...]] = {}
        self._values: dict[Item, dict[Term, str] | None] = {}
        self._inbound: dict[str, tuple[Edge, ...]] = {}

    def names(self) -> dict[str, str]:
        """Each table's name, by its id."""
        return self._names

    def table(self, id: str) -> TableInfo:
        if id not in self._tables:
            if id not in self._names:
                raise SketchError(f"there is no table {id}")
            self._tables[id] = self._read_edges(id) if id in self._ends else self._read(id)
        return self._tables[id]

    def column(self, item: Item) -> ColumnInfo:
        for column in self.table(item.table).columns:
            if column.item == item:
                return column
        raise SketchError(f"{item.table} has no column {item.column}")

    def edge_of(self, id: str) -> Edge | None:
        """The edge whose facts are a link table's rows. Its first column is the edge reversed."""
        return Edge(id) if id in self._ends else None

    def holders(self, column: ColumnInfo) -> Having | Instances:
        """What the column's edge leads out of."""
        if column.item.table in self._ends:
            return Having(replace(column.edge, qualifier=""))
        return Instances(column.item.table)

    def values(self, column: ColumnInfo) -> dict[Term, str] | None:
        """A column's different values with their names, or None if they are too many to keep."""
        if column.item not in self._values:
            plan = Plan(self.holders(column), (Follow((column.edge,)),))
            result = self.graph.run([plan], 0)[0] if self.graph.explore([plan])[0].size <= _KEPT else None
            self._values[column.item] = dict(zip(result.terms, result.names, strict=True)) if result else None
        return self._values[column.item]

    def key(self, id: str) -> ColumnInfo | None:
        return next((column for column in self.table(id).columns if column.is_key), None)

    def owners(self, relations: Iterable[str]) -> list[tuple[str, ...]]:
        """For each relation, the tables whose rows have it."""
        relations = list(relations)
        new = [relation for relation in dict.fromkeys(relations) if relation not in self._owners]
        for relation, found in zip(new, self._explore([Plan(Having(Edge(r))) for r in new]), strict=True):
            tables = [relation] if relation in self._ends else filter(self._is_type, found.types)
            self._owners[relation] = tuple(tables)
        return [self._owners[relation] for relation in relations]

    def links_to(self, id: str) -> list[ColumnInfo]:
        """The columns of any table that lead to this one."""
        self.table(id)
        owners = self.owners(edge.relation for edge in self._inbound.get(id, ()))
        tables = map(self.table, sorted({owner for some in owners for owner in some} | self._ends.keys()))
        return [column for table in tables for column in table.columns if column.target == id]

    @cached_property
    def _names(self) -> dict[str, str]:
        types = self._schema.types
        if self._headings is not None:
            names = {id: types[id].name for id in self._headings if id in types and types[id].size}
            return names | {id: self._schema.relations[id].name for id in self._ends}
        if not self._type_columns:
            return {id: type_.name for id, type_ in types.items()}
        real, *others = self.graph.run(
            [Plan(Having(Edge(relation, inverse=True))) for relation in (_IS_A, *self._type_columns)], 0
        )
        dropped = {term.key for other in others for term in other.terms} - {term.key for term in real.terms}
        return {id: type_.name for id, type_ in types.items() if id not in dropped}

    @cached_property
    def _type_columns(self) -> list[str]:
        """A table's column called `type` gives its rows further types, which are cells and not tables."""
        typing = [id for id, r in self._schema.relations.items() if r.role is Role.TYPE and id != _IS_A]
        found = self._explore([Plan(Having(Edge(relation))) for relation in typing])
        return [r for r, rows in zip(typing, found, strict=True) if rows.edges.get(Edge(_IS_A)) == 1]

    def _is_type(self, id: str) -> bool:
        return id in self._names and id not in self._ends

    def _explore(self, plans: Sequence[Plan]) -> list[Frontier]:
        return self.graph.explore(plans) if plans else []

    def _read(self, id: str) -> TableInfo:
        whole = Plan(Instances(id))
        (frontier,), (members,) = self.graph.explore([whole]), self.graph.run([whole], 0)
        size = len(members.terms)
        rows = [members.terms[at] for at in range(0, size, size // _READ + 1)]
        facts = [
            [fact for fact in some if fact.subject_id == row.key]
            for row, some in zip(rows, self.graph.facts(rows, len(frontier.edges) + 1), strict=True)
        ]
        sample = whole
        if size > _SAMPLE:
            sample = Plan(Nodes(tuple(members.terms[at] for at in range(0, size, size // _SAMPLE + 1))))
        columns = self._columns(id, frontier, sample)
        self._inbound[id] = tuple(edge for edge in frontier.edges if edge.inverse and not edge.qualifier)
        parents = self._schema.types[id].parents
        twins = tuple(t for t in frontier.types if t != id and self._is_type(t) and t not in parents)
        heading = (self._headings or {}).get(id)
        arranged = (
            replace(column, name=heading)
            if isinstance(heading, str) and column.is_name and column.name == _NAME
            else column
            for column in self._arranged(columns, facts)
        )
        if self.is_graph:  # most often `label`, which nobody says
            arranged = (replace(c, name=_NAME) if c.is_name and c.name == "label" else c for c in [*arranged])
        return TableInfo(id, self._names[id], size, tuple(arranged), twins)

    def _read_edges(self, id: str) -> TableInfo:
        relation, columns = self._schema.relations[id], []
        edges = [Edge(id, True), Edge(id), *(Edge(id, qualifier=name) for name in relation.qualifiers)]
        names = [*self._ends[id], *relation.qualifiers]
        plans = [Plan(Having(replace(edge, qualifier="")), (Follow((edge,)),)) for edge in edges]
        profiles = self.graph.profiles(edges)
        for name, edge, cells, profile in zip(names, edges, self._explore(plans), profiles, strict=True):
            target = "" if edge.qualifier else self._target(Edge(name), cells)
            column = ColumnInfo(
                Item(id, name),
                name,
                edge,
                "link" if target else _KINDS.get(cells.kind, "text"),
                target,
                unit=self.signature.unit(edge) if cells.kind is Kind.NUMBER else "",
                holds=cells.kind,
                is_full=profile.facts >= relation.facts,
            )
            columns.append(column)
        return TableInfo(id, relation.name, relation.facts, tuple(columns))

    def _columns(self, id: str, frontier: Frontier, sample: Plan) -> list[ColumnInfo]:
        edges = [edge for edge in frontier.edges if self._is_column(edge)]
        profiles = self.graph.profiles(edges)
        sampled = len(sample.start.terms) if isinstance(sample.start, Nodes) else frontier.size
        rare = {edge for edge in edges if frontier.edges[edge] * sampled < _READ}
        starts = {edge: Plan(Instances(id)) if edge in rare else sample for edge in edges}
        reached = self._explore([starts[edge].then(Follow((edge,))) for edge in edges])
        crowded = [edge for edge, p in zip(edges, profiles, strict=True) if p.facts > p.sources]
        plans = [starts[edge].then(Where((edge,), Tally(">", 1))).ending(Exists()) for edge in crowded]
        results = self.graph.run(plans, 0) if plans else []
        many = {edge.relation for edge, r in zip(crowded, results, strict=True) if r.terms[0].key == "true"}
        columns = []
        for edge, profile, cells in zip(edges, profiles, reached, strict=True):
            relation, share = self._schema.relations[edge.relation], frontier.edges[edge]
            target = self._target(edge, cells)
            kind = "link" if target else _KINDS.get(cells.kind, "text")
            column = ColumnInfo(
                Item(id, f"{relation.id}@{edge.qualifier}" if edge.qualifier else relation.id),
                edge.qualifier or relation.name,
                edge,
                kind,
                target,
                many=edge.relation in many,
                unit=self.signature.unit(edge) if kind == "number" else "",
                holds=cells.kind,
                is_shared=profile.sources > round(share * frontier.size),
                is_unique=cells.size >= 0.98 * share * (frontier.size if edge in rare else sampled),
                is_full=share == 1,
                dangles=bool(target) and cells.types[target] < 1,
            )
            columns.append(column)
        return columns

    def _is_column(self, edge: Edge) -> bool:
        role = self._schema.relations[edge.relation].role
        typing = role in (Role.TYPE, Role.SUBTYPE) and edge.relation not in self._type_columns
        return not (edge.inverse or typing or edge.qualifier == _UNIT or edge.relation in self._ends)

    def _target(self, edge: Edge, cells: Frontier) -> str:
        """Of tables that hold as many of the cells: the one that the heading names, else the narrowest."""
        types = self._schema.types
        shares = {id: share for id, share in cells.types.items() if self._is_type(id)}
        # A key with no row leads to a stand-in with no type, which has facts as a plain cell has not.
        described = max((share for out, share in cells.edges.items() if not out.inverse), default=0)
        if not shares or max(*shares.values(), described) < _MOSTLY:
            return ""
        heading = (edge.qualifier or edge.relation).lower()
        return max(
            sorted(shares),
            key=lambda id: (shares[id], len(types[id].parents), id.lower()[:-1] in heading, types[id].size),
        )

    def _arranged(self, columns: list[ColumnInfo], rows: list[list[Fact]]) -> tuple[ColumnInfo, ...]:
        """In the source's order, with the key and the name marked, and less any name that was made up."""
        relations = self._schema.relations
        order: list[str] = []
        for facts in sorted(rows, key=len, reverse=True):
            place = 0
            for fact in facts:
                if fact.relation not in order:
                    order.insert(place, fact.relation)
                place = order.index(fact.relation) + 1
        places = {name: place for place, name in enumerate(order)}
        columns.sort(
            key=lambda c: (places.get(relations[c.edge.relation].name, len(order)), bool(c.edge.qualifier))
        )
        cells = {
            c: [fact for facts in rows for fact in facts if fact.relation == c.name and not c.edge.qualifier]
            for c in columns
        }
        labels = [c for c in columns if relations[c.edge.relation].role is Role.LABEL]
        plain = [c for c in columns if c not in labels and cells[c] and not c.many]
        unique = [c for c in plain if c.is_unique and (c.is_full or c.target != c.item.table)]
        key = next((c for c in unique if all(map(_is_id, cells[c]))), None)
        named = [c for c in labels if c.edge.relation != _ROW_NAME and not _is_made_up(cells[c], key)]
        columns = [c for c in columns if c in named or c not in labels]
        named = named or _naming([c for c in plain if c.kind == "text"], cells)
        return tuple(replace(c, is_key=c is key, is_name=c in named) for c in columns)


def _is_id(fact: Fact) -> bool:
    value = fact.object if fact.object_id is None else fact.object_id.partition(":")[2] or fact.object_id
    return fact.subject_id == value or fact.subject_id.endswith(f":{value}")


def _is_made_up(labels: list[Fact], key: ColumnInfo | None) -> bool:
    return bool(labels) and all(
        (key and _is_id(fact)) or (fact.subject_id.startswith("_:") and re.search(r" row \d+$", fact.object))
        for fact in labels
    )


def _naming(columns: list[ColumnInfo], cells: dict[ColumnInfo, list[Fact]]) -> list[ColumnInfo]:
    """The column that the rows are called by, or the two: a first and a last name."""
    for column in columns:
        if all(fact.subject == fact.object and not fact.object.isdigit() for fact in cells[column]):
            return [column]
    firsts = [c for c in columns if all(f"{f.subject} ".startswith(f"{f.object} ") for f in cells[c])]
    lasts = [c for c in columns if all(f" {f.subject}".endswith(f" {f.object}") for f in cells[c])]
    return [firsts[0], lasts[0]] if firsts and lasts and firsts[0] != lasts[0] else []
