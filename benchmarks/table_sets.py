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

from answerpath import Answer, Workspace
from benchmarks.data import DATA, read_records

SIGNIFICANT_DIGITS = 6
EXTRA_COLUMNS = 1

_NUMBER = re.compile(r"[+-]?(?:(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:e[+-]?\d{1,2})?", re.ASCII)
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d(?:[t ]\d\d:\d\d.*)?")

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
def workspace(name: str, source: str) -> Iterator[Workspace]:
    """One database of Spider, or one table of WikiTableQuestions, added as CSV with no options."""
    with tempfile.TemporaryDirectory() as scratch, Workspace.temporary() as opened:
        folder = Path(scratch)
        opened.add(spider_csv(source, folder) if name == "spider" else wikitable_csv(source, folder))
        yield opened


def answered(name: str, asked: Iterable[dict]) -> Iterator[tuple[dict, Answer]]:
    """Each question with its answer, one database or table after another."""
    by_source = defaultdict(list)
    for question in asked:
        by_source[question["db" if name == "spider" else "table"]].append(question)
    for source, group in by_source.items():
        with workspace(name, source) as opened:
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
