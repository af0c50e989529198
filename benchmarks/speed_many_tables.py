"""The cost of many small tables, as files and in one SQLite file: rows for `benchmarks.speed`."""

import csv
import sqlite3
import statistics
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

FEW, MANY, MOST = 100, 1000, 2000
_ROWS = 5
_CITIES = ("Dorra", "Tarn", "Orlby", "Wexby", "Kesk", "Harle", "Miro")
_SYLLABLES = [first + second for first in "bdfgklmnprtvz" for second in "aeiou"]

Timer = Callable[..., float]  # runs the command with these arguments, and gives its seconds


def _noun(number: int) -> str:
    count = len(_SYLLABLES)
    return "".join(_SYLLABLES[number // count**place % count] for place in range(3))


def table(number: int) -> tuple[str, list[list[object]]]:
    """Its name and rows. Every table numbers its rows from 1, and refers to one of the first `MANY`."""
    noun = _noun(number)
    header = ["id", "name", "city", "amount", f"{_noun(number // 2 % MANY)}_id" if number else "rank"]
    rows = [
        [
            row,
            f"{noun.title()} {row}",
            _CITIES[(number + row) % 7],
            number + 7 * row,
            1 + number * row % _ROWS,
        ]
        for row in range(1, _ROWS + 1)
    ]
    return f"{noun}s", [header, *rows]


def write_files(folder: Path, numbers: range) -> Path:
    folder.mkdir()
    for name, rows in map(table, numbers):
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
    return folder


def write_database(path: Path, numbers: range) -> Path:
    """It declares primary keys, and leaves the others to be found."""
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("BEGIN")
        for name, (header, *rows) in map(table, numbers):
            database.execute(f"CREATE TABLE {name} (id INTEGER PRIMARY KEY, {', '.join(header[1:])})")
            database.executemany(f"INSERT INTO {name} VALUES (?, ?, ?, ?, ?)", rows)
    return path


def measures(folder: Path, seconds: Timer, repeats: int) -> Iterator[tuple[str, float, str, float]]:
    """Each measure with its time, then what it is set beside with that one's time."""
    folder.mkdir()
    [one] = write_files(folder / "one", range(MOST, MOST + 1)).iterdir()

    def add(path: Path, workspace: str) -> float:
        return seconds("add", path, "--db", folder / f"{workspace}.workspace")

    def tenfold(write: Callable[[Path, range], Path], name: str) -> tuple[float, str, float]:
        small, large = (write(folder / f"{name}-{count}", range(count)) for count in (FEW, MANY))
        first = statistics.median(add(small, f"{name}-few-{turn}") for turn in range(repeats))
        return add(large, name), f"{FEW} of them", first

    def one_more(workspace: str) -> tuple[float, str, float]:
        turns = []
        for turn in range(repeats):
            turns.append((add(one, workspace), add(one, f"{workspace}-alone-{turn}")))
            seconds("remove", one, "--db", folder / f"{workspace}.workspace")
        beside, alone = map(statistics.median, zip(*turns, strict=True))
        return beside, "adding it alone", alone

    add(one, "warm")  # compiles the modules
    yield f"`add` of {MANY:,} small tables, processor time", *tenfold(write_files, "files")
    add(write_files(folder / "rest", range(MANY, MOST)), "files")
    yield f"Adding one small table to {MOST:,}, processor time", *one_more("files")
    yield f"`add` of {MANY:,} small tables in one SQLite file", *tenfold(write_database, "database")
    yield "Adding one small table to those", *one_more("database")
