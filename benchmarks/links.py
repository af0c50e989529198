"""Links found between CSV files, against the foreign keys that Spider's training databases declare.

python -m benchmarks.links [--half tuning|held-out] [--list]

The rules were written with the `tuning` half in view. A key counts if it is of one column, and at least half
of its values are found in its parent. A link is right if declared keys lead from the column to that table.
Spider leaves many true keys undeclared, so precision is understated.
"""

import argparse
import re
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from answerpath import Workspace
from answerpath.sources.account import link_warnings
from answerpath.sources.vocabulary import relation_for, table_name
from benchmarks.data import DATA
from benchmarks.table_sets import questions, spider_csv, spider_sqlite

HALVES = ("tuning", "held-out")
_LARGEST = 300_000  # bytes of a packed database; the few larger ones would take most of the time
_HINT = re.compile(r"'(.*)' was not linked, but may hold keys of (.*);")
_DECLARED = """
SELECT t.name, k."from", k."table", coalesce(k."to", (SELECT name FROM pragma_table_info(k."table") WHERE pk))
FROM sqlite_master t, pragma_foreign_key_list(t.name) k WHERE t.type = 'table'
GROUP BY t.name, k.id HAVING count(*) = 1
"""


class Link(NamedTuple):
    table: str
    column: str
    to: str


def databases(half: str | None = None) -> list[str]:
    folder = DATA / "tables" / "spider" / "databases"
    names = sorted({question["db"] for question in questions("spider", "train")})
    files = {name: folder / f"{name}.sqlite.gz" for name in names}
    names = [name for name, file in files.items() if file.exists() and file.stat().st_size <= _LARGEST]
    return names[HALVES.index(half) :: 2] if half else names


def declared(database: str) -> dict[Link, set[Link]]:
    """Each key, with the links that serve for it: to its parent, or on to where the parent's key leads."""
    parents: dict[tuple[str, str], set[tuple[str, str]]] = {}
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(sqlite3.connect(spider_sqlite(database, Path(scratch)))) as db,
    ):
        known = {
            (table.lower(), column.lower()): table
            for table, column in db.execute(
                "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
            )
        }
        for table, column, parent, key in db.execute(_DECLARED).fetchall():
            if (parent.lower(), (key or "").lower()) not in known or (table, column) == (parent, key):
                continue
            [(share,)] = db.execute(
                f'SELECT avg(cell IN (SELECT CAST("{key}" AS TEXT) FROM "{parent}" WHERE "{key}" NOT NULL)) '
                f'FROM (SELECT DISTINCT CAST("{column}" AS TEXT) AS cell FROM "{table}") WHERE cell != \'\''
            )
            if (share or 0) >= 0.5:
                ends = (table, column), (known[parent.lower(), key.lower()], key)
                start, end = ((relation_for(table_name(t)), relation_for(c)) for t, c in ends)
                parents.setdefault(start, set()).add(end)
    keys = {}
    for start, ends in parents.items():
        reached = list(ends)
        for end in reached:
            reached += parents.get(end, set()) - set(reached)
        keys[Link(*start, min(ends)[0])] = {Link(*start, table) for table, _ in reached}
    return keys


def found(readings: Iterable[Mapping]) -> tuple[set[Link], set[Link]]:
    """The links that were made, and those that a warning offers."""
    made, hinted = set(), set()
    for reading in (reading for reading in readings if reading["parts"]):
        table = reading["parts"][0].get("type") or reading["parts"][0].get("relation", "")
        made |= {Link(table, relation_for(link["column"]), link["to"]) for link in reading.get("links", ())}
        for hint in filter(None, map(_HINT.match, link_warnings(reading))):
            hinted |= {Link(table, hint[1], to) for to in hint[2].split(" or ")}
    return made, hinted


def judge(database: str, readings: list[Mapping], keys: dict[Link, set[Link]], listing: bool) -> Counter[str]:
    made, hinted = found(readings)
    wrong = made.difference(*keys.values())
    missed = {key for key, serving in keys.items() if not serving & made}
    shown = {key for key in missed if keys[key] & hinted}
    for title, links in (("undeclared", wrong), ("missed", missed - shown), ("only shown", shown)):
        for table, column, to in sorted(links) if listing else ():
            print(f"{database}: {title}: {table}.{column} to {to}")
    hints = {link[:2] for link in hinted}
    counts = {"keys": keys, "made": made, "wrong": wrong, "missed": missed, "shown": shown, "hints": hints}
    return Counter({name: len(links) for name, links in counts.items()}, databases=1)


def report(totals: Counter[str]) -> None:
    print("| Databases | Keys | Links made | Hints | Precision | Recall | Recall with hints |")
    print("|---" * 7 + "|")
    shares = (
        1 - totals["wrong"] / totals["made"],
        1 - totals["missed"] / totals["keys"],
        1 - (totals["missed"] - totals["shown"]) / totals["keys"],
    )
    counts = (str(totals[name]) for name in ("databases", "keys", "made", "hints"))
    print("|", " | ".join([*counts, *(f"{share:.3f}" for share in shares)]), "|")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--half", choices=HALVES)
    parser.add_argument("--list", action="store_true", help="print each link that is wrong or missed")
    options = parser.parse_args()
    totals: Counter[str] = Counter()
    for database in databases(options.half):
        with tempfile.TemporaryDirectory() as scratch, Workspace.temporary() as workspace:
            if files := spider_csv(database, Path(scratch)):
                readings = [added.reading for added in workspace.add(files)]
                totals += judge(database, readings, declared(database), options.list)
    report(totals)


if __name__ == "__main__":
    main()
