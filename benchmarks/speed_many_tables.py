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
    """Its name and rows. Every table numbers its rows from 1, and each refers to an earlier one."""
    noun = _noun(number)
    header = ["id", "name", "city", "amount", f"{_noun(number // 2)}_id" if number else "rank"]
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


def measures(
    folder: Path, seconds: Timer, repeats: int, scale: float = 1
) -> Iterator[tuple[str, float, str, float]]:
    """Each measure with its time, then what it is set beside with that one's time."""
    folder.mkdir()
    few, many, most = (max(1, round(count * scale)) for count in (FEW, MANY, MOST))
    [one] = write_files(folder / "one", range(most, most + 1)).iterdir()

    def add(path: Path, workspace: str) -> float:
        return seconds("add", path, "--db", folder / f"{workspace}.workspace")

    def one_more(workspace: str) -> tuple[float, str, float]:
        turns = []
        for turn in range(repeats):
            turns.append((add(one, workspace), add(one, f"{workspace}-alone-{turn}")))
            seconds("remove", one, "--db", folder / f"{workspace}.workspace")
        beside, alone = map(statistics.median, zip(*turns, strict=True))
        return beside, "adding it alone", alone

    for form, write in (("files", write_files), ("tables in one SQLite file", write_database)):
        name = write.__name__
        small, large = (write(folder / f"{name}-{count}", range(count)) for count in (few, many))
        first = statistics.median(add(small, f"{name}-few-{turn}") for turn in range(repeats))
        yield f"`add` of {many:,} small {form}", add(large, name), f"{few:,}", first
        if write is write_files:
            add(write(folder / "rest", range(many, most)), name)
        yield f"Adding one small table to {most if write is write_files else many:,} {form}", *one_more(name)
