"""Invented data sets, with model-written questions as people type them and the sketch of each.

    python -m training.tables.invented [files]    # prints the faults, if any

A file in `invented/` holds `[tables]` (CSV, with `*` after a key's heading), `[links]` (`"table.column"` to a
table) and `[questions]` (`lines` of `question => sketch`). A column is written as its id less punctuation:
`Amt (EUR)` is `amt_eur`. Once read, links and sketches hold the id itself, as `relation_for` gives it.
"""

import csv
import re
import sqlite3
import sys
import tomllib
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from answerpath.planner.network.sketch import Item, Node, Part, Sketch, SketchError, Words, parse_sketch
from answerpath.sources.vocabulary import relation_for

FOLDER = Path(__file__).with_suffix("")


@dataclass(frozen=True, slots=True)
class Table:
    """`key` holds some of the `headings`, which have lost their stars."""

    headings: tuple[str, ...]
    key: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    sketch: Sketch


@dataclass(frozen=True, slots=True)
class DataSet:
    """A link or a question that is at fault is left out, and named in `faults`."""

    name: str
    tables: dict[str, Table]
    links: dict[Item, str]
    questions: tuple[Question, ...]
    faults: tuple[str, ...]

    def write_sqlite(self, folder: Path) -> Path:
        """A database with declared keys. Cells are text, and an empty one is null."""
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / f"{self.name}.sqlite"
        path.unlink(missing_ok=True)
        with closing(sqlite3.connect(path)) as database, database:
            for name, table in self.tables.items():
                parts = [_quoted(heading) for heading in table.headings]
                if table.key:
                    parts.append(f"PRIMARY KEY ({_quoted(*table.key)})")
                for heading in table.headings:
                    if parent := self.links.get(Item(name, relation_for(heading))):
                        target = f"{_quoted(parent)} ({_quoted(*self.tables[parent].key)})"
                        parts.append(f"FOREIGN KEY ({_quoted(heading)}) REFERENCES {target}")
                database.execute(f"CREATE TABLE {_quoted(name)} ({', '.join(parts)})")
                database.executemany(
                    f"INSERT INTO {_quoted(name)} VALUES ({', '.join('?' * len(table.headings))})",
                    [[cell or None for cell in row] for row in table.rows],
                )
        return path


def data_sets() -> list[DataSet]:
    return [read(path) for path in sorted(FOLDER.glob("*.toml"))]


def read(path: Path) -> DataSet:
    document = tomllib.loads(path.read_text(encoding="utf-8"))
    written = {name: _table(text) for name, text in document["tables"].items()}
    tables = {relation_for(name): table for name, table in written.items()}
    faults = [f"{name}: {fault}" for name, table in tables.items() for fault in _table_faults(table)]
    items = {name: Item(relation_for(name)) for name in written} | {
        f"{name}.{spelling}": Item(relation_for(name), relation_for(heading))
        for name, table in written.items()
        for heading in table.headings
        for spelling in (_plain(heading), relation_for(heading))
    }
    links = {}
    for column, parent in document.get("links", {}).items():
        if fault := _link_fault(tables, items.get(column), relation_for(parent)):
            faults.append(f"link {column}: {fault}")
        else:
            links[items[column]] = relation_for(parent)
    questions = []
    for line in filter(str.strip, document["questions"]["lines"].splitlines()):
        text, _, sketch = map(str.strip, line.partition(" => "))
        try:
            clauses = tuple(_resolved(clause, text, items, links) for clause in parse_sketch(sketch))
        except (SketchError, IndexError) as error:  # the parser runs off the end of an unfinished sketch
            faults.append(f"{text}: {error}")
        else:
            questions.append(Question(text, clauses))
    return DataSet(path.stem, tables, links, tuple(questions), tuple(faults))


def _quoted(*names: str) -> str:
    return ", ".join('"' + name.replace('"', '""') + '"' for name in names)


def _plain(heading: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", relation_for(heading)))


def _table(text: str) -> Table:
    first, *rows = csv.reader(text.strip().splitlines())
    key = tuple(heading.removesuffix("*") for heading in first if heading.endswith("*"))
    return Table(tuple(heading.removesuffix("*") for heading in first), key, tuple(map(tuple, rows)))


def _cells(table: Table, column: str) -> list[str]:
    place = [relation_for(heading) for heading in table.headings].index(column)
    return [cell for row in table.rows for cell in row[place : place + 1]]


def _table_faults(table: Table) -> Iterator[str]:
    if len({_plain(heading) for heading in table.headings}) < len(table.headings):
        yield "two headings have one id"
    for row in table.rows:
        if len(row) != len(table.headings):
            yield f"{len(row)} cells under {len(table.headings)} headings: {','.join(row)}"
    keys = list(zip(*(_cells(table, relation_for(heading)) for heading in table.key), strict=False))
    if len(set(keys)) < len(keys):
        yield "a key is repeated"


def _link_fault(tables: dict[str, Table], column: Item | None, parent: str) -> str | None:
    if column is None or not column.column:
        return "no such column"
    if parent not in tables or len(tables[parent].key) != 1:
        return f"{parent} is not a table with one key column"
    keys = _cells(tables[parent], relation_for(tables[parent].key[0]))
    strays = set(_cells(tables[column.table], column.column)) - {"", *keys}
    return f"{parent} has no {', '.join(sorted(strays))}" if strays else None


def _resolved(node: Node, question: str, items: dict[str, Item], links: dict[Item, str]) -> Node:
    """With the columns' own ids. Raises `SketchError` for a part that points at nothing."""

    def resolve(part: Part) -> Part:
        match part:
            case Item(table, column):
                if (name := f"{table}.{column}" if column else table) not in items:
                    raise SketchError(f"there is no {name}")
                return items[name]
            case Words(text):
                if not text or text not in question:
                    raise SketchError(f"the question does not say {text!r}")
                return part
            case Node():
                return _resolved(part, question, items, links)
        return tuple(_resolved(clause, question, items, links) for clause in part)

    arguments = tuple(map(resolve, node.arguments))
    if node.operator == "via" and arguments[0] not in links:
        raise SketchError("`via` needs a link")
    return Node(node.operator, arguments)


def main() -> int:
    chosen = [read(Path(name)) for name in sys.argv[1:]] or data_sets()
    faults = [f"{data.name}: {fault}" for data in chosen for fault in data.faults]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
