"""What a SQLite file declares: its tables, their columns and their keys."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Link:
    """A foreign key: `columns` of `table` hold the `targets` of a row of `parent`."""

    table: str
    columns: tuple[str, ...]
    parent: str
    targets: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Database:
    """Names are spelt as where they are created."""

    columns: dict[str, tuple[str, ...]]
    keys: dict[str, tuple[str, ...]]
    links: tuple[Link, ...]

    def link_from(self, table: str, column: str) -> Link | None:
        return next((it for it in self.links if (it.table, it.columns) == (table, (column,))), None)

    def is_key(self, table: str, column: str) -> bool:
        """Whether the column alone stands for its row: it is the primary key, or a foreign key's target."""
        return self.keys.get(table) == (column,) or any(
            (it.parent, it.targets) == (table, (column,)) for it in self.links
        )


def spelt(name: str, names: tuple[str, ...]) -> str:
    """The one of the names that SQLite takes this for, or nothing."""
    return next((it for it in names if it.lower() == name.lower()), "")


def read_database(file: Path) -> Database:
    """Foreign keys to a table or column that is not there are left out."""
    with closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True)) as connection:
        listing = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
        tables = tuple(name for (name,) in connection.execute(listing))

        def names(query: str) -> dict[str, tuple[str, ...]]:
            return {table: tuple(name for (name,) in connection.execute(query, [table])) for table in tables}

        columns = names("SELECT name FROM pragma_table_info(?)")
        keys = names("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk")
        links = []
        listing = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq'
        for table in tables:
            for (_, named), rows in groupby(connection.execute(listing, [table]), lambda row: row[:2]):
                _, _, own, theirs = zip(*rows, strict=True)
                if parent := spelt(named, tables):
                    targets = tuple(spelt(it, columns[parent]) for it in theirs if it) or keys[parent]
                    if all(targets) and len(targets) == len(own):
                        links.append(Link(table, own, parent, targets))
    return Database(columns, keys, tuple(dict.fromkeys(links)))
