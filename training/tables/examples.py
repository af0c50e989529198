"""The questions that the network learns from, each with its sketch and with its data as the planner sees it.

Whole databases, data sets and tables are held out, to choose and calibrate on.
"""

import pickle
import tempfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from answerpath import Workspace
from answerpath.core.errors import InputError
from answerpath.planner.network.schema import TableInfo, ValueMention
from answerpath.planner.network.sketch import Sketch, SketchError
from answerpath.planner.tables.catalog import Catalog
from answerpath.planner.tables.mentions import ValueFinder
from answerpath.sources.account import name_headings
from answerpath.store import Store
from benchmarks import table_sets
from training.sql.schema import read_database
from training.sql.sketches import sketch_of
from training.tables import invented, wikitables

CACHE = Path("build/tables")
_HELD_OUT = {"spider": 14, "invented": 9, "wikitables": 10}  # one source in so many

Labelled = list[tuple[str, Sketch]]
"""The wordings of one question."""


@dataclass(frozen=True, slots=True)
class Example:
    question: str
    sketch: Sketch
    tables: tuple[TableInfo, ...]
    mentions: Sequence[ValueMention]


@dataclass(frozen=True, slots=True)
class Source:
    """A database or a table. `write` puts its file in a folder, and `label` gives its questions' sketches."""

    origin: str
    name: str
    write: Callable[[Path], Path]
    label: Callable[[Path], list[Labelled]]

    @property
    def is_held_out(self) -> bool:
        return is_held_out(self.origin, self.name)


def is_held_out(origin: str, name: str) -> bool:
    return zlib.crc32(name.encode()) % _HELD_OUT[origin] == 0


def spider_questions() -> dict[str, list[dict]]:
    """Those of `train`, by database."""
    by_database = defaultdict(list)
    for question in table_sets.questions("spider", "train"):
        by_database[question["db"]].append(question)
    folder = table_sets.DATA / "tables" / "spider" / "databases"
    return {name: some for name, some in by_database.items() if (folder / f"{name}.sqlite.gz").exists()}


def sources() -> Iterator[Source]:
    for name, questions in spider_questions().items():
        yield Source("spider", name, partial(table_sets.spider_sqlite, name), partial(_from_sql, questions))
    for data in invented.data_sets():
        labelled = [[(question.text, question.sketch)] for question in data.questions]
        yield Source("invented", data.name, data.write_sqlite, lambda _, known=labelled: known)
    for name, pairs in wikitables.labelled().items():
        write = partial(table_sets.wikitable_csv, name)
        yield Source("wikitables", name, write, lambda _, known=pairs: [[pair] for pair in known])


def _from_sql(questions: list[dict], file: Path) -> list[Labelled]:
    found, database = [], read_database(file)
    for question in questions:
        wordings: Labelled = []
        for text in dict.fromkeys(filter(None, (question["question"], question.get("reworded")))):
            with suppress(SketchError):
                wordings.append((text, sketch_of(question["sql"], text, database)))
        found += [wordings] * bool(wordings)
    return found


@contextmanager
def catalog_of(*files: Path) -> Iterator[Catalog]:
    with Workspace.temporary() as workspace:
        workspace.add(*files)
        snapshot = Store(workspace.folder).snapshot()
        yield Catalog(snapshot.graph(), name_headings(source.reading for source in snapshot.sources))


def examples_of(source: Source) -> list[list[Example]]:
    """For each question, an example for each wording. What the data shows is kept between runs."""
    kept = CACHE / source.origin / f"{source.name}.pickle"
    tables, mentions = pickle.loads(kept.read_bytes()) if kept.exists() else ((), {})
    with tempfile.TemporaryDirectory() as scratch:
        file = source.write(Path(scratch))
        labelled = source.label(file)
        if new := {text for wordings in labelled for text, _ in wordings} - mentions.keys():
            mentions |= dict.fromkeys(new, ())
            with suppress(InputError), catalog_of(file) as catalog:  # a few databases are empty
                finder, tables = (
                    ValueFinder(catalog.graph, catalog),
                    tuple(map(catalog.table, catalog.names())),
                )
                mentions |= {text: finder.mentions(text) for text in new}
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_bytes(pickle.dumps((tables, mentions)))
    return [[Example(text, sketch, tables, mentions[text]) for text, sketch in some] for some in labelled]
