"""A graph as tables: a type is a table, a relation from it is a column, and one to another type a link."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from answerpath.core.plan import Edge
from answerpath.core.terms import Kind
from answerpath.planner.network.sketch import Item

ColumnKind = Literal["text", "number", "date", "truth", "link"]


@dataclass(frozen=True, slots=True)
class ColumnInfo:
    """`item.column` is the relation's id, with `@` and the name of the property for one of an edge."""

    item: Item
    name: str  # as the source wrote it
    edge: Edge
    kind: ColumnKind
    target: str = ""  # the table that a link leads to
    is_key: bool = False  # whether it is the id of the table's rows
    is_name: bool = False  # whether it is what the rows are called
    many: bool = False  # whether a row may have several values
    unit: str = ""
    holds: Kind = Kind.TEXT  # how most of its values are stored: a CSV file's text cells are entities
    is_shared: bool = False  # whether rows of other tables have this relation too
    is_unique: bool = False  # whether no two of the rows that were looked at have the same value
    is_full: bool = False  # whether every row has a value
    dangles: bool = False  # whether some of a link's values are no rows of its target


@dataclass(frozen=True, slots=True)
class TableInfo:
    id: str
    name: str
    size: int
    columns: tuple[ColumnInfo, ...]
    twins: tuple[str, ...] = ()  # the other tables that some of its rows are in too


Tables = Mapping[str, TableInfo]


@dataclass(frozen=True, slots=True)
class ValueMention:
    """`question[start:end]` is a value of this column, or a part of one, or within a slip of one."""

    start: int
    end: int
    item: Item
    how: Literal["exact", "part", "near"]
