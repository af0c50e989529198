"""What a database declares: its tables, their columns and their keys."""

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, groupby
from typing import Any

from answerpath.sources.batches import BATCH_ROWS
from answerpath.sources.reading import Reading, shown
from answerpath.sources.vocabulary import IS_A, ROW_NAME, relation_for

# The endings of the tables in which the full-text and R*Tree modules keep their indexes.
_SHADOWS = (
    "content",
    "data",
    "idx",
    "docsize",
    "config",
    "segments",
    "segdir",
    "stat",
    "node",
    "parent",
    "rowid",
)
_CELLS_AT_ONCE = 16 * BATCH_ROWS


@dataclass(eq=False)
class Table:
    """Columns are given by their positions."""

    name: str
    type: str
    headings: list[str]
    relations: list[str]
    primary: list[int]
    order: str  # SQL that makes every scan go through the rows in the same, stored order
    empty: bool
    references: list["Reference"] = field(default_factory=list)

    def column(self, name: str) -> int | None:
        names = [heading.encode().lower() for heading in self.headings]  # SQLite folds only ASCII
        return names.index(wanted) if (wanted := name.encode().lower()) in names else None

    def link(self, column: int) -> "Reference | None":
        """The key by which this column's relation leads to rows, in place of values."""
        return next((key for key in self.references if key.relation == self.relations[column]), None)

    def scan(self, db: sqlite3.Connection, columns: Sequence[int]) -> Iterator[list[tuple[Any, ...]]]:
        """Some rows at a time, column by column."""
        listed = ", ".join(quoted(self.headings[at]) for at in columns)
        cursor = db.execute(f"SELECT {listed} FROM {quoted(self.name)} {self.order}")
        while rows := cursor.fetchmany(min(BATCH_ROWS, _CELLS_AT_ONCE // len(columns))):
            yield list(zip(*rows, strict=True))


@dataclass(frozen=True, slots=True)
class Reference:
    """A foreign key, and the relation that leads from a row to its parent."""

    relation: str
    columns: tuple[int, ...]
    parent: Table
    keys: tuple[int, ...]


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def read_schema(db: sqlite3.Connection, reading: Reading) -> list[Table]:
    entries = db.execute("SELECT type, name, rootpage FROM sqlite_master ORDER BY rowid").fetchall()
    names = [name for kind, name, _ in entries if kind == "table" and not name.startswith("sqlite_")]
    virtual = [name for kind, name, page in entries if kind == "table" and not page]
    indexes = [name for name in virtual if f"{name}_content" not in names]  # they hold no rows of their own
    views = [name for kind, name, _ in entries if kind == "view"]
    for kind, left in (("views", views), ("virtual tables that hold no text of their own", indexes)):
        if left:
            reading.warn(f"{kind} were not read: {listed(left)}")
    hidden = {*indexes, *(f"{name}_{ending}" for name in virtual for ending in _SHADOWS)}
    types: set[str] = set()
    tables = [_table(db, name, _unique(relation_for(name), types)) for name in names if name not in hidden]
    by_name = {table.name.encode().lower(): table for table in tables}
    for table in tables:
        _add_references(db, table, by_name, reading)
    return tables


def listed(names: Sequence[str], most: int = 10) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def _unique(name: str, taken: set[str]) -> str:
    name = name.strip() or "unnamed"
    free = next(it for it in chain([name], (f"{name}_{number}" for number in count(2))) if it not in taken)
    taken.add(free)
    return free


def _table(db: sqlite3.Connection, name: str, type: str) -> Table:
    columns = db.execute("SELECT name, pk FROM pragma_table_xinfo(?) WHERE hidden != 1", [name]).fetchall()
    headings = [heading for heading, _ in columns]
    primary = sorted((at for at, (_, place) in enumerate(columns) if place), key=lambda at: columns[at][1])
    wanted = [relation_for(heading) for heading in headings]
    wanted = [f"{relation}_column" if relation in (IS_A, ROW_NAME) else relation for relation in wanted]
    taken = set(wanted)
    relations = [
        relation if relation.strip() and wanted.index(relation) == at else _unique(relation, taken)
        for at, relation in enumerate(wanted)
    ]
    # Only a table WITHOUT ROWID is an index too.
    keyed = db.execute("SELECT name, desc FROM pragma_index_xinfo(?) WHERE key", [name]).fetchall()
    terms = ", ".join(f"{quoted(key)} COLLATE BINARY{' DESC' * descending}" for key, descending in keyed)
    order = f"ORDER BY {terms}" if keyed else "NOT INDEXED"
    empty = not db.execute(f"SELECT 1 FROM {quoted(name)} NOT INDEXED LIMIT 1").fetchone()
    return Table(name, type, headings, relations, primary, order, empty)


def _add_references(
    db: sqlite3.Connection, table: Table, tables: dict[bytes, Table], reading: Reading
) -> None:
    declared = db.execute(  # SQLite numbers the keys from the last one declared
        'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq', [table.name]
    )
    taken = {IS_A, ROW_NAME, *table.relations}
    for (_, name), group in groupby(declared, lambda row: row[:2]):
        own, theirs = zip(*(row[2:] for row in group), strict=True)
        parent = tables.get(name.encode().lower())
        columns = _columns(table, own)
        keys = () if not parent else tuple(parent.primary) if None in theirs else _columns(parent, theirs)
        if not parent or not len(own) == len(columns) == len(keys):
            reading.warn(
                f"in {table.name}, {shown(', '.join(own))} refers to a {'key of' if parent else 'table'} "
                f"{shown(name)} that does not exist, and was read as values"
            )
        elif not (parent.empty or any(_same(key, columns, parent, keys) for key in table.references)):
            if len(columns) == 1 and not (
                table.link(columns[0]) or _leads_to(parent, keys[0], table, columns[0])
            ):
                relation = table.relations[columns[0]]
            elif parent is table and columns == keys:
                continue
            else:
                longer = "_".join([parent.type, "by", *(table.relations[at] for at in columns)])
                relation = _unique(longer if parent.type in taken | {"name"} else parent.type, taken)
            table.references.append(Reference(relation, columns, parent, keys))


def _columns(table: Table, names: Sequence[str]) -> tuple[int, ...]:
    return tuple(at for name in names if (at := table.column(name)) is not None)


def _same(key: Reference, columns: tuple[int, ...], parent: Table, keys: tuple[int, ...]) -> bool:
    return (key.columns, key.parent, key.keys) == (columns, parent, keys)


def _leads_to(table: Table, column: int, goal: Table, goal_column: int) -> bool:
    """Whether keys lead from one column to another. In a circle of keys, one column must keep the values."""
    while (table, column) != (goal, goal_column):
        if not (key := table.link(column)):
            return False
        table, column = key.parent, key.keys[0]
    return True
