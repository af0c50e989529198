"""The graphs that the planner is measured on, their questions, and copies with something taken out."""

import json
import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from answerpath import Answer, Workspace
from answerpath.language.matching import Agreement, Gold
from answerpath.store import Store
from benchmarks.data import DATA, read_records

FIELDS = Path(__file__).parent / "fields"
CHOOSING = ("beekeeping", "theatre", "archaeology", "telecom")
REPORTING = ("wine", "mining", "schools", "chemistry")
PUBLIC = ("metaqa", "pathquestion", "geoquery", "ck25", "bestiary", "freebase", "wikidata")


def folder(name: str) -> Path:
    return DATA / "graphs" / name if name in PUBLIC else FIELDS / name


def graph_file(name: str) -> Path:
    return next(folder(name).glob("graph.*"))


def questions(name: str, split: str = "dev") -> list[dict]:
    """Of CK25, only those with one column of answers."""
    if name not in PUBLIC:
        return [
            json.loads(line) for line in (folder(name) / "questions.jsonl").read_text("utf-8").splitlines()
        ]
    return [record for record in read_records(folder(name) / f"{split}.jsonl.gz") if not record.get("rows")]


def agreement(question: dict, answer: Answer) -> Agreement:
    return Gold(question["answers"]).match(answer.answers, answer.ids)


@contextmanager
def workspace(name: str) -> Iterator[Workspace]:
    with Workspace.temporary() as opened:
        opened.add(graph_file(name))
        yield opened


@contextmanager
def without(
    whole: Workspace, *, relations: Collection[str] = (), entities: Collection[str] = ()
) -> Iterator[Workspace]:
    """A copy of a workspace that lacks these relations, and every fact that holds one of these entities."""

    def lacks(column: str, ids: Collection[str]) -> Callable[[pa.RecordBatch], pa.Array]:
        return lambda batch: pc.invert(
            pc.is_in(batch[column].cast(pa.string()), pa.array(sorted(ids), pa.string()))
        )

    snapshot = Store(whole.folder).snapshot()
    source = snapshot.read(snapshot.sources[0])
    batches = list(source.facts)
    for keep in (lacks("relation", relations), lacks("subject", entities), lacks("object", entities)):
        batches = [batch.filter(keep(batch)) for batch in batches]
    with tempfile.TemporaryDirectory() as scratch:
        with Store(Path(scratch)).write() as writer:
            writer.put(replace(source, facts=batches))
        with Workspace(scratch) as copy:
            yield copy
