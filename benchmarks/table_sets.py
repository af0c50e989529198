"""The public table sets, Spider and WikiTableQuestions: their questions, their files, and "exact rows"."""

import csv
import gzip
import re
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from random import Random

from answerpath import Answer, Workspace
from benchmarks.data import DATA, read_records

SIGNIFICANT_DIGITS = 6
EXTRA_COLUMNS = 1

_NUMBER = re.compile(r"[+-]?(?:(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:e[+-]?\d{1,2})?", re.ASCII)
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d(?:[t ]\d\d:\d\d.*)?")
_KEYS = """
SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table' AND c.pk
UNION SELECT t.name, k."from" FROM sqlite_master t, pragma_foreign_key_list(t.name) k WHERE t.type = 'table'
UNION SELECT k."table", k."to" FROM sqlite_master t, pragma_foreign_key_list(t.name) k WHERE t.type = 'table'
UNION SELECT t.name, c.name FROM sqlite_master t, pragma_index_list(t.name) i, pragma_index_info(i.name) c
WHERE t.type = 'table'
"""  # SQLite drops no column that has an index, so those count as keys too

Column = tuple[str, str]  # a table, and one of its columns
Cell = str | int | float | None
Rows = Sequence[Sequence[Cell]]


def questions(name: str, split: str = "dev") -> list[dict]:
    """A question of Spider names its `db`, and one of WikiTableQuestions its `table`."""
    return read_records(DATA / "tables" / name / f"{split}.jsonl.gz")


def spider_sqlite(database: str, folder: Path) -> Path:
    """Writes one of Spider's databases into the folder, as a SQLite file with its declared keys."""
    packed = DATA / "tables" / "spider" / "databases" / f"{database}.sqlite.gz"
    file = folder / packed.stem
    file.write_bytes(gzip.decompress(packed.read_bytes()))
    return file


def spider_csv(database: str, folder: Path) -> list[Path]:
    """Writes a CSV file for each table that has rows. Declared keys and types are lost."""
    files = []
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(sqlite3.connect(spider_sqlite(database, Path(scratch)))) as connection,
    ):
        connection.text_factory = lambda data: data.decode(errors="replace")  # a few cells are not UTF-8
        listing = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
        for (table,) in connection.execute(listing).fetchall():
            cursor = connection.execute(f'SELECT * FROM "{table}"')
            if rows := cursor.fetchall():
                header = [column[0] for column in cursor.description]
                files.append(_write_csv(folder / f"{table}.csv", [header, *rows]))
    return files


def needed_columns(file: Path, sql: str) -> set[Column]:
    """The columns that a query reads, by SQLite's own account, but for keys and those that only `*` takes."""
    read: set[Column] = set()

    def note(action: int, table: str | None, column: str | None, *_: str | None) -> int:
        if action == sqlite3.SQLITE_READ and table and column:
            read.add((table, column))
        return sqlite3.SQLITE_OK

    with closing(sqlite3.connect(file)) as database:
        database.set_authorizer(note)
        database.execute(f"EXPLAIN {sql}")
        database.set_authorizer(None)
        keys = database.execute(_KEYS).fetchall()
    words = set(re.findall(r"\w+", sql.lower()))
    keyed = {(table.lower(), (column or "").lower()) for table, column in keys}
    return {(t, c) for t, c in read if c.lower() in words and (t.lower(), c.lower()) not in keyed}


def columns_to_remove(database: str, asked: Sequence[dict]) -> dict[Column, list[dict]]:
    """Each question under one column that it needs: the first in a seeded order, so that many share one."""
    with tempfile.TemporaryDirectory() as scratch:
        file = spider_sqlite(database, Path(scratch))
        needs = [(question, needed_columns(file, question["sql"])) for question in asked]
    groups = defaultdict(list)
    for question, columns in needs:
        if columns:
            groups[min(columns, key=lambda column: Random(f"{database} {column}").random())].append(question)
    return groups


def drop_column(file: Path, column: Column) -> None:
    table, name = ('"' + part.replace('"', '""') + '"' for part in column)
    with closing(sqlite3.connect(file)) as database, database:
        database.execute(f"ALTER TABLE {table} DROP COLUMN {name}")


@cache
def wikitables() -> dict[str, list[list[str]]]:
    """The rows of each table of WikiTableQuestions, the header first."""
    return {
        it["table"]: it["rows"] for it in read_records(DATA / "tables" / "wikitables" / "tables.jsonl.gz")
    }


def wikitable_csv(table: str, folder: Path) -> Path:
    return _write_csv(folder / "table.csv", wikitables()[table])


def _write_csv(file: Path, rows: Rows) -> Path:
    with file.open("w", encoding="utf-8", newline="") as out:
        csv.writer(out).writerows(rows)
    return file


@contextmanager
def workspace(
    name: str, source: str, *, sqlite: bool = False, without: Column | None = None
) -> Iterator[Workspace]:
    """One database of Spider, or one table of WikiTableQuestions, added with no options.

    It is given as CSV unless `sqlite`, and then it may be `without` a column.
    """
    with tempfile.TemporaryDirectory() as scratch, Workspace.temporary() as opened:
        write = wikitable_csv if name != "spider" else spider_sqlite if sqlite else spider_csv
        files = write(source, Path(scratch))
        if without:
            drop_column(files, without)
        opened.add(files)
        yield opened


def by_source(name: str, asked: Iterable[dict]) -> dict[str, list[dict]]:
    groups = defaultdict(list)
    for question in asked:
        groups[question["db" if name == "spider" else "table"]].append(question)
    return groups


def answered(name: str, asked: Iterable[dict], *, sqlite: bool = False) -> Iterator[tuple[dict, Answer]]:
    """Each question with its answer, one database or table after another."""
    for source, group in by_source(name, asked).items():
        with workspace(name, source, sqlite=sqlite) as opened:
            for question in group:
                yield question, opened.ask(question["question"], evidence=0)


def is_right(question: dict, answer: Answer) -> bool:
    """Whether the answer has exactly the question's rows. A refusal is wrong."""
    gold = question.get("rows") or [[cell] for cell in question["answers"]]
    given = answer.rows or [[cell] for cell in answer.answers]
    return answer.status == "answered" and exact_rows(given, gold)


def exact_rows(given: Rows, gold: Rows) -> bool:
    """Whether the rows are the gold ones as a set, in any order of columns, with one extra column allowed."""
    if not given or not gold:
        return not given and not gold
    ours, theirs = _columns(given), _columns(gold)
    return 0 <= len(ours) - len(theirs) <= EXTRA_COLUMNS and _can_pair([], ours, theirs)


def _columns(rows: Rows) -> list[tuple[Hashable, ...]]:
    return [tuple(map(cell_key, column)) for column in zip(*rows, strict=True)]


def _can_pair(chosen: list[tuple], left: list[tuple], gold: list[tuple]) -> bool:
    """Whether the chosen columns give the rows of the first gold ones, and those left can give the rest."""
    if set(zip(*chosen, strict=True)) != set(zip(*gold[: len(chosen)], strict=True)):
        return False
    return len(chosen) == len(gold) or any(
        _can_pair([*chosen, column], [*left[:at], *left[at + 1 :]], gold)
        for at, column in enumerate(left)
        if column not in left[:at]  # equal columns would only repeat the search
    )


def cell_key(cell: Cell) -> Hashable:
    """What is compared of a cell: a number to six digits, a moment, or trimmed text in one case."""
    text = "" if cell is None else str(cell).strip().casefold()
    if _NUMBER.fullmatch(text):
        return float(f"{float(text.replace(',', '')):.{SIGNIFICANT_DIGITS}g}")
    if _TIMESTAMP.fullmatch(text):
        with suppress(ValueError):
            moment = datetime.fromisoformat(text.upper())
            return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return text
