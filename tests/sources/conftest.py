import json

import pytest

from answerpath import Workspace
from answerpath.core.terms import Kind
from answerpath.sources.options import ReadOptions
from answerpath.sources.read import read_file


class Read:
    """A file as read: its facts, with each value as a Python value of its kind."""

    def __init__(self, source):
        self.rows = [row for batch in source.facts for row in batch.to_pylist()]
        self.documents = list(source.documents)
        self.facts = {
            (r["subject"], r["relation"], self.value(r["object"], r.get("kind"))) for r in self.rows
        }
        self.warnings = " ".join(source.warnings)
        self.shapes = [part["shape"] for part in source.reading["parts"]]
        self.roles = source.roles

    @staticmethod
    def value(key, kind):
        make = {
            Kind.NUMBER: float,
            Kind.BOOLEAN: json.loads,
            Kind.DATE: "date {}".format,
            Kind.TEXT: "text {}".format,
        }
        return make.get(kind, str)(key)

    def objects(self, relation):
        return [self.value(r["object"], r.get("kind")) for r in self.rows if r["relation"] == relation]


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(write):
    def read(name, content=None, **options):
        return Read(read_file(name if content is None else write(name, content), ReadOptions(**options)))

    return read


@pytest.fixture
def ws(tmp_path):
    with Workspace(tmp_path / "db") as workspace:
        yield workspace


@pytest.fixture
def answers(ws):
    return lambda plan, **options: sorted(ws.query(plan, **options).answers)
