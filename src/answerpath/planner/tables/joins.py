"""Joining the tables that a sketch names, along the shortest paths of links."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import heappop, heappush
from itertools import count

from answerpath.core.plan import Edge, Follow, Instances, Path, Plan
from answerpath.planner.network.schema import ColumnInfo
from answerpath.planner.network.sketch import SketchError
from answerpath.planner.tables.catalog import Catalog
from answerpath.planner.tables.references import BARE, CLEAR, KEYLIKE, Reference, references

_LONGEST = 6  # links between two named tables
_SIBLINGS = 0.5  # the extra cost of going up to a row and down to others, which only have it in common
_BY_REFERENCE = 1.2  # the cost of a join to a unique column that no link declares
_DOUBT = {CLEAR: 0, KEYLIKE: 2, BARE: 20}  # its extra cost
_BY_HEADING = 10  # the cost of a join on columns that only share a heading and some values
_FEW_TABLES = 30  # for each to be tried as a stop on the way
_RELATED, _DETOUR = 0.8, 0.6  # the fit of a way through rows with a parent in common, and of a long one
_ALIKE = 0.7  # the fit of a join by heading


@dataclass(frozen=True, slots=True)
class Join:
    """The way from a row of one table to those of another. It is empty if they are the same rows."""

    source: str
    target: str
    path: Path
    back: Path
    fans_out: bool = False
    fans_in: bool = False
    link: ColumnInfo | None = None  # if it is walked forwards
    fit: float = 1.0  # how sure it is to be the join that is meant
    on: tuple[ColumnInfo, ...] = ()  # the two columns, if it is by their values
    end: ColumnInfo | None = None  # the column of a link table that it enters or leaves by

    def reversed(self) -> "Join":
        swapped = Join(self.target, self.source, self.back, self.path, self.fans_in, self.fans_out)
        return replace(swapped, fit=self.fit, on=self.on, end=self.end)


_Way = tuple[tuple[Join, Join], ...]


def backwards(column: ColumnInfo) -> Edge:
    return Edge(column.edge.relation, True, type=column.item.table if column.is_shared else "")


def along(link: ColumnInfo, catalog: Catalog) -> Join:
    if catalog.edge_of(link.item.table):
        return Join(link.item.table, link.target, (), (link.edge.reversed(),), False, True, end=link)
    return Join(link.item.table, link.target, (link.edge,), (backwards(link),), link.many, True, link)


def by_reference(reference: Reference) -> Join:
    column, key, fit = reference
    there, back = (Edge(c.edge.relation, True, type=c.item.table) for c in (key, column))
    ends = column.item.table, key.item.table
    return Join(
        *ends,
        (column.edge, there),
        (key.edge, back),
        column.many,
        not column.is_unique,
        fit=fit,
        on=(column, key),
    )


def onward(way: tuple[Join, ...], join: Join) -> tuple[Join, ...]:
    """A link table's row is an edge. Who has walked it stands at one end, and was at the other before."""
    turns_back = join.end and not join.path and way and way[-1].path and way[-1].end == join.end
    return way[:-1] if turns_back else (*way, join)


def _is_detour(way: _Way) -> bool:
    return sum(bool(join.path) for join, _ in way) > 2 and _has_siblings(way)


def _has_siblings(way: _Way) -> bool:
    joins = [join for join, _ in way if join.path]
    return any(map(_are_siblings, joins, joins[1:]))


def _are_siblings(one: Join, next_one: Join) -> bool:
    return one.fans_in and next_one.fans_out


class Joins:
    """A tree that holds the named tables. Of two links between the same tables, the first is taken."""

    def __init__(self, catalog: Catalog, tables: Sequence[str]) -> None:
        self._catalog = catalog
        self._out: dict[str, list[Join]] = {table: [] for table in tables[:1]}
        while waiting := [table for table in tables if table not in self._out]:
            for join, back in self._route(waiting):
                self._out[join.source].append(join)
                self._out[join.target] = [back]

    def ways(self, root: str) -> dict[str, tuple[Join, ...]]:
        """The joins from one table to each of the tree's."""
        ways: dict[str, tuple[Join, ...]] = {root: ()}
        if self._catalog.edge_of(root):  # its rows are reached from their first column
            ways[root] = (along(self._catalog.table(root).columns[0], self._catalog).reversed(),)
        for table in (reached := [root]):
            for join in self._out[table]:
                if join.target not in ways:
                    ways[join.target] = onward(ways[table], join)
                    reached.append(join.target)
        return ways

    def many_side(self, tables: Sequence[str]) -> str:
        """The table of the tree from which these are reached with the fewest joins that give several rows."""

        def cost(root: str) -> tuple[int, int]:
            ways = self.ways(root)
            joins = {join for table in tables for join in ways[table]}
            joins -= set(ways[root])
            return sum(join.fans_out for join in joins), tables.index(root) if root in tables else len(tables)

        return min(self._out, key=cost)

    def _route(self, goals: list[str]) -> _Way:
        """Links decide, unless they give no way or a roundabout one, and the values of columns a better."""
        linked = self._nearest(goals, None)
        way = linked
        if linked is None or len(linked) > 2 or _has_siblings(linked):
            way = self._nearest(goals, BARE if linked is None else KEYLIKE if _is_detour(linked) else CLEAR)
        if way is None:
            names = self._catalog.names()
            raise SketchError(f"nothing links {names[goals[0]]} to {names[next(iter(self._out))]}")
        if _has_siblings(way):
            (join, back), *rest = way
            fit = min(join.fit, _DETOUR if _is_detour(way) else _RELATED)
            return (replace(join, fit=fit), replace(back, fit=fit)), *rest
        return way

    def _nearest(self, goals: list[str], least_fit: float | None) -> _Way | None:
        """With a `least_fit`, also by values. Those joins are slow to find, and wait until they could win."""
        order, seen = count(), set()
        heap: list[tuple[float, int, str, str, _Way]]
        heap = [(0, next(order), table, "links", ()) for table in self._out]
        while heap:
            cost, _, table, by, way = heappop(heap)
            onward: list[tuple[float, Join, Join]] = []
            if by == "references" and least_fit:
                found = (j for j in self._referring(table, goals) if j.fit >= least_fit)
                onward = [(_DOUBT[join.fit], join, join.reversed()) for join in found]
            elif by == "headings":
                alike = filter(None, (self._by_value(table, goal) for goal in goals))
                onward = [(0, join, join.reversed()) for join in alike]
            elif table in goals:
                return way
            elif table not in seen and len(way) < _LONGEST:
                seen.add(table)
                if least_fit:
                    heappush(heap, (cost + _BY_REFERENCE, next(order), table, "references", way))
                    heappush(heap, (cost + _BY_HEADING, next(order), table, "headings", way))
                onward = [(1 if join.path else _SIBLINGS, join, back) for join, back in self._links(table)]
            for step, join, back in onward:
                step += _SIBLINGS * (bool(way) and _are_siblings(way[-1][0], join))
                heappush(heap, (cost + step, next(order), join.target, "links", (*way, (join, back))))
        return None

    def _referring(self, table: str, goals: list[str]) -> Iterator[Join]:
        names = self._catalog.names()
        for other in names if len(names) <= _FEW_TABLES else goals:
            if other != table:
                yield from map(by_reference, references(self._catalog, table, other)[:1])
                yield from (by_reference(r).reversed() for r in references(self._catalog, other, table)[:1])

    def _links(self, table: str) -> Iterator[tuple[Join, Join]]:
        """Each join out of a table, with the one back."""
        info = self._catalog.table(table)
        for twin in info.twins:
            yield (same := Join(table, twin, (), ())), same.reversed()
        for link in info.columns:
            if link.target and not link.edge.qualifier:
                yield (join := along(link, self._catalog)), join.reversed()
        for link in self._catalog.links_to(table):
            if not link.edge.qualifier:
                yield (join := along(link, self._catalog)).reversed(), join

    def _by_value(self, source: str, target: str) -> Join | None:
        """On columns of one name that share values: a key, if there is such a pair."""
        if self._catalog.edge_of(source) or self._catalog.edge_of(target):
            return None
        theirs = {column.edge: column for column in self._catalog.table(target).columns}
        pairs = [
            (ours, theirs[ours.edge])
            for ours in self._catalog.table(source).columns
            if ours.edge in theirs and ours.kind != "truth" and not ours.edge.qualifier
        ]
        pairs = [pair for pair in pairs if not all(c.is_key and c.name.lower() == "id" for c in pair)]
        pairs.sort(key=lambda pair: (not any(c.is_key for c in pair), not any(c.is_unique for c in pair)))
        plans = [Plan(Instances(source), (Follow((c.edge, c.edge.reversed())),)) for c, _ in pairs]
        for (ours, other), rows in zip(
            pairs, self._catalog.graph.explore(plans) if plans else [], strict=True
        ):
            if target in rows.types:
                there, back = (replace(ours.edge.reversed(), type=table) for table in (target, source))
                return Join(
                    source,
                    target,
                    (ours.edge, there),
                    (ours.edge, back),
                    not other.is_unique,
                    not ours.is_unique,
                    fit=1 if ours.is_key or other.is_key else _ALIKE,
                    on=(ours, other),
                )
        return None
