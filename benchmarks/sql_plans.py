"""Converts Spider's SQL to plans, runs them on the databases' files, and scores exact rows.

python -m benchmarks.sql_plans [--split train] [--limit N] [--show]

`dev` has gold rows. For `train` they are SQLite's, and as in `dev` a query counts only if they are not empty.
"""

import argparse
import sqlite3
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from answerpath import Workspace
from answerpath.core.errors import InputError
from answerpath.language.dates import read_date
from benchmarks.data import sample
from benchmarks.table_sets import Cell, Rows, cell_key, exact_rows, questions, spider_sqlite
from training.sql.layout import Layout
from training.sql.plans import plan_of
from training.sql.resolve import SqlError
from training.sql.schema import Database, read_database


class Outcome(NamedTuple):
    """`fault` is empty if the rows are right."""

    question: dict
    fault: str
    plan: str = ""
    detail: str = ""


def outcomes(asked: Iterable[dict]) -> Iterator[Outcome]:
    by_database = defaultdict(list)
    for question in asked:
        by_database[question["db"]].append(question)
    for name, group in by_database.items():
        with tempfile.TemporaryDirectory() as scratch, Workspace.temporary() as workspace:
            try:
                file = spider_sqlite(name, Path(scratch))
            except FileNotFoundError:  # a few of train's
                continue
            if scored := [
                (it, rows) for it in group if (rows := it.get("rows") or sqlite_rows(file, it["sql"]))
            ]:
                try:
                    workspace.add(file)
                except InputError as error:
                    yield from (Outcome(it, "the file is refused", detail=str(error)) for it, _ in scored)
                    continue
                database, layout = read_database(file), Layout(workspace)
                yield from (_outcome(it, rows, workspace, database, layout) for it, rows in scored)


def sqlite_rows(file: Path, sql: str) -> Rows:
    """No rows if SQLite cannot run the query."""
    with closing(sqlite3.connect(file)) as connection, suppress(sqlite3.OperationalError):
        connection.text_factory = lambda data: data.decode(errors="replace")
        return connection.execute(sql).fetchall()
    return []


def _outcome(question: dict, gold: Rows, workspace: Workspace, database: Database, layout: Layout) -> Outcome:
    try:
        plan = plan_of(question["sql"], database, layout)
    except SqlError as error:
        return Outcome(question, f"not converted: {str(error).partition(':')[0]}", detail=str(error))
    try:
        answer = workspace.query(plan, evidence=0)
    except InputError as error:
        return Outcome(question, "the plan is refused", plan, str(error))
    rows = answer.rows or [[cell] for cell in answer.answers]
    if exact_rows(rows, gold):
        return Outcome(question, "", plan)
    ours, theirs = ({tuple(map(cell_key, row)) for row in it} for it in (rows, gold))
    fault = "other rows"
    if exact_rows(rows, [list(map(_as_iso_date, row)) for row in gold]):
        fault = "the right dates, in another spelling"
    elif ours > theirs:
        fault = "more rows, under LIMIT" if "limit" in question["sql"].lower() else "more rows"
    return Outcome(question, fault, plan, f"gold {gold[:3]} of {len(gold)}, given {rows[:3]} of {len(rows)}")


def _as_iso_date(cell: Cell) -> Cell:
    date = read_date(cell.strip()) if isinstance(cell, str) else None
    return (date.mdy or date.dmy) if date else cell


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("dev", "train"), default="dev")
    parser.add_argument("--limit", type=int, help="a seeded sample of so many questions")
    parser.add_argument("--show", action="store_true", help="print each query that is wrong")
    options = parser.parse_args(arguments)
    scored = list(outcomes(sample(questions("spider", options.split), options.limit)))
    left = [it for it in scored if it.fault]
    for it in sorted(left, key=lambda it: it.fault) if options.show else ():
        print(
            *filter(None, (f"{it.question['id']}: {it.fault}", it.question["sql"], it.plan, it.detail)),
            sep="\n  ",
        )
    right = len(scored) - len(left)
    print(f"Exact rows on {options.split}: {right} of {len(scored)} ({right / len(scored):.1%})")
    if left:
        print("\n| Left | Questions |\n|---|---|")
        for fault, count in Counter(it.fault for it in left).most_common():
            print(f"| {fault} | {count} |")


if __name__ == "__main__":
    main()
