"""Joining the tables that a sketch names, along the shortest paths of links."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import heappop, heappush
from itertools import count

from answerpath.core.plan import Edge, Follow, Instances, Path, Plan
from answerpath.planner.tables.catalog import Catalog
from answerpath.planner.tables.schema import ColumnInfo
from answerpath.planner.tables.sketch import SketchError

_LONGEST = 6  # links between two named tables
_SIBLINGS = 0.5  # the extra cost of going up to a row and down to others, which only have it in common
_BY_VALUE = 100  # the cost of a join that no link declares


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

    def reversed(self) -> "Join":
        return Join(self.target, self.source, self.back, self.path, self.fans_in, self.fans_out)


def backwards(column: ColumnInfo) -> Edge:
    return Edge(column.edge.relation, True, type=column.item.table if column.is_shared else "")


def along(link: ColumnInfo) -> Join:
    return Join(link.item.table, link.target, (link.edge,), (backwards(link),), link.many, True, link)


class Joins:
    """A tree that holds the named tables. Of two links between the same tables, the first is taken."""

    def __init__(self, catalog: Catalog, tables: Sequence[str]) -> None:
        self._catalog = catalog
        self._out: dict[str, list[Join]] = {table: [] for table in tables[:1]}
        while waiting := [table for table in tables if table not in self._out]:
            for join, back in self._nearest(waiting):
                self._out[join.source].append(join)
                self._out[join.target] = [back]

    def ways(self, root: str) -> dict[str, tuple[Join, ...]]:
        """The joins from one table to each of the tree's."""
        ways: dict[str, tuple[Join, ...]] = {root: ()}
        for table in (reached := [root]):
            for join in self._out[table]:
                if join.target not in ways:
                    ways[join.target] = (*ways[table], join)
                    reached.append(join.target)
        return ways

    def many_side(self, tables: Sequence[str]) -> str:
        """The table of the tree from which these are reached with the fewest joins that give several rows."""

        def cost(root: str) -> tuple[int, int]:
            ways = self.ways(root)
            joins = {join for table in tables for join in ways[table]}
            return sum(join.fans_out for join in joins), tables.index(root) if root in tables else len(tables)

        return min(self._out, key=cost)

    def _nearest(self, goals: list[str]) -> tuple[tuple[Join, Join], ...]:
        order, seen = count(), set()
        heap: list[tuple[float, int, str, bool, tuple[tuple[Join, Join], ...]]]
        heap = [(0, next(order), table, False, ()) for table in self._out]
        while heap:
            cost, _, table, is_guess, way = heappop(heap)
            if is_guess:
                for join in filter(None, (self._by_value(table, goal) for goal in goals)):
                    heappush(heap, (cost, next(order), join.target, False, (*way, (join, join.reversed()))))
            elif table in goals:
                return way
            elif table not in seen and len(way) < _LONGEST:
                seen.add(table)
                heappush(heap, (cost + _BY_VALUE, next(order), table, True, way))
                for join, back in self._links(table):
                    siblings = bool(way) and way[-1][0].fans_in and join.fans_out
                    step = (1 if join.path else _SIBLINGS) + _SIBLINGS * siblings
                    heappush(heap, (cost + step, next(order), join.target, False, (*way, (join, back))))
        names = self._catalog.names()
        raise SketchError(f"nothing links {names[goals[0]]} to {names[next(iter(self._out))]}")

    def _links(self, table: str) -> Iterator[tuple[Join, Join]]:
        """Each join out of a table, with the one back."""
        info = self._catalog.table(table)
        for twin in info.twins:
            yield (same := Join(table, twin, (), ())), same.reversed()
        for link in info.columns:
            if link.target and not link.edge.qualifier:
                yield along(link), along(link).reversed()
        for link in self._catalog.links_to(table):
            if not link.edge.qualifier:
                yield along(link).reversed(), along(link)

    def _by_value(self, source: str, target: str) -> Join | None:
        """On columns of one name that share values: a key, if there is such a pair."""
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
                )
        return None
