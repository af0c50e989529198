"""Columns that no link was made for, but whose values are those of another table's unique column."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from answerpath.core.plan import Edge, Follow, Instances, Plan, Where, forms
from answerpath.language.names import fold, spaced
from answerpath.planner.graphs.linking.variants import singulars
from answerpath.planner.network.schema import ColumnInfo
from answerpath.planner.tables.catalog import Catalog

# How sure a reference is. Numbers match by chance, so they need a heading's support.
CLEAR, KEYLIKE, BARE = 1.0, 0.6, 0.3

_CONTAINED = 0.9  # of a column's different values
_KEY_ENDING = re.compile(r"(?:id|\b(?:no|nr|nbr|num|number|code|cd|key|ref))$")


class Reference(NamedTuple):
    column: ColumnInfo
    key: ColumnInfo
    fit: float


def references(catalog: Catalog, source: str, target: str) -> list[Reference]:
    """From one table's columns to another's, or to its own, the surest first."""
    if (source, target) not in catalog.references:
        found = sorted(_contained(catalog, source, target), key=lambda one: -one[2])
        catalog.references[source, target] = found
    return [Reference(*one) for one in catalog.references[source, target]]


def _contained(catalog: Catalog, source: str, target: str) -> Iterator[tuple[ColumnInfo, ColumnInfo, float]]:
    if catalog.edge_of(source) or catalog.edge_of(target):
        return
    ours, theirs = ([c for c in catalog.table(t).columns if _may_join(c)] for t in (source, target))
    for key in (c for c in theirs if c.is_unique and c.is_full and not c.many):
        names_rows = key.is_key or key.is_name or key == _first(catalog, target)
        for column in (c for c in ours if c != key and c.holds is key.holds):
            named = _is_named_for(column, key, catalog.names()[target] if names_rows else "")
            is_own = column.is_key or (
                column.is_unique and (column.is_name or column == _first(catalog, source))
            )
            if not (named or (names_rows and not is_own)):
                continue
            cells = Plan(Instances(source), (Follow((column.edge,)),))
            known = cells.then(forms.keeping(Where((Edge(key.edge.relation, True, type=target),))))
            every, shared = catalog.graph.explore([cells, known])
            if shared.size and shared.size >= _CONTAINED * every.size:
                yield column, key, CLEAR if named else _fit_by_values(catalog, column)


def _first(catalog: Catalog, table: str) -> ColumnInfo | None:
    """Where a file has its key. The catalog puts a name before it."""
    return next((column for column in catalog.table(table).columns if not column.is_name), None)


def _may_join(column: ColumnInfo) -> bool:
    return column.kind in ("text", "number") and not (column.unit or column.edge.qualifier)


def _fit_by_values(catalog: Catalog, column: ColumnInfo) -> float:
    values = (catalog.values(column) or {}).values()
    if column.kind == "text" and not all(map(str.isdigit, values)):
        return CLEAR
    return KEYLIKE if _KEY_ENDING.search(_heading(column)) else BARE


def _heading(column: ColumnInfo) -> str:
    return fold(spaced(column.name.replace("#", " no")))


def _is_named_for(column: ColumnInfo, key: ColumnInfo, table: str) -> bool:
    """Whether the heading is the key's, or names the table. Every table may have an `id` and a `name`."""
    heading = _heading(column)
    stem = _KEY_ENDING.sub("", heading).strip()
    if not stem or heading == "name":
        return False
    if heading == _heading(key):
        return bool(table) or stem != heading
    noun = fold(spaced(table))
    ending = " " if stem != heading else " $"  # `member in charge id`, but not `member count`
    return bool(noun) and any(f" {form}{ending}" in f" {stem} $" for form in (noun, *singulars(noun)))
