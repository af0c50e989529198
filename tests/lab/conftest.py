"""A small graph of films with questions about it, and a scripted model that reads what it is shown."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import pytest

from answerpath import Workspace
from answerpath.lab.design import load_study, read_study
from answerpath.lab.experiment import RunOptions, prepare

FILMS = 24
PREFIXES = "PREFIX : <http://films.test/> "
RELATIONS = {"P1": "director", "P2": "birthplace", "P3": "cast member", "P4": "year", "P5": "region"}


def turtle():
    lines = ["@prefix : <http://films.test/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> ."]
    lines += ["@prefix skos: <http://www.w3.org/2004/02/skos/core#> ."]
    lines += [f':{relation} rdfs:label "{name}" .' for relation, name in RELATIONS.items()]
    lines += [':north rdfs:label "North" ; :P5 :realm . :realm rdfs:label "Realm" .']
    for n in range(FILMS):
        lines += [
            f':f{n} rdfs:label "Film{n}" ; :P1 :d{n} ; :P4 {1950 + n} .',
            f':d{n} rdfs:label "Maker{n}" ; skos:altLabel "Alias{n}" ; :P2 :c{n} .',
            f':c{n} rdfs:label "Town{n}" ; :P5 :north .',
            *(f':f{n} :P3 :a{n}x{k} . :a{n}x{k} rdfs:label "Actor{n}x{k}" .' for k in range(10)),
        ]
    return "\n".join(lines)


def question(n):
    """Depth is aliased with source, as it is in the paper."""
    if n % 2:
        text, answer, pattern = f"Where was the director of Film{n} born?", f"Town{n}", ":P1/:P2"
    else:
        text, answer, pattern = f"Who directed Film{n}?", f"Maker{n}", ":P1"
    query = f"{PREFIXES}SELECT ?x WHERE {{ :f{n} {pattern} ?x }}"
    return {"id": f"q{n}", "question": text, "answers": [answer], "sparql": query, "source": "ab"[n % 2]}


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@dataclass(frozen=True)
class World:
    graph: Path
    questions: Path
    workspace: Workspace

    def plan(self, study, questions=None, **options):
        """The trials of a built-in study, or of one given as its TOML table."""
        study = load_study(study) if isinstance(study, str) else read_study(study, "own")
        options = RunOptions(**{"models": ["openai:reader"], "budget": 10, **options})
        return prepare(study, self.workspace, [questions or self.questions], options)

    @staticmethod
    def right_answer(prompt):
        n = int(re.search(r"Question: .*Film(\d+)", prompt)[1])
        return question(n)["answers"][0]

    @staticmethod
    def read(call):
        """Answers from prose facts alone, and cites them."""
        asked = call.prompt.rpartition("Question: ")[2]
        at, used = re.search(r"(\w+)(?: born)?\?", asked)[1], []
        for relation in ("director", "birthplace")[: 1 + ("born" in asked)]:
            if not (found := re.search(rf"The {relation} of {at} is (\w+)\.", call.prompt)):
                return "Answer: unknown"
            at = found[1]
            used.append(f"- {found[0]}")
        return "\n".join([f"Answer: {at}", "Evidence:", *used])


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    (folder / "films.ttl").write_text(turtle())
    with Workspace(folder / "db") as workspace:
        workspace.add(folder / "films.ttl")
        yield World(
            folder / "films.ttl", write_lines(folder / "q.jsonl", map(question, range(FILMS))), workspace
        )


@pytest.fixture
def lines(tmp_path):
    """Writes records as JSON Lines."""
    return lambda records, name="questions.jsonl": write_lines(tmp_path / name, records)


@pytest.fixture
def lab(cli, world, stub, tmp_path, monkeypatch):
    """Runs a study on the scripted server, into the folder `run`. A study with a line break is TOML."""
    monkeypatch.chdir(tmp_path)
    stub.script(world.read)

    def run(study, *options, out="run", model="openai:reader"):
        if "\n" in study:
            Path("own.toml").write_text(study)
            study = "own.toml"
        given = ["--graph", world.graph, "--questions", world.questions, "--model", model, "--budget", 10]
        return cli("lab", "run", study, *given, "--out", out, *options)

    return run


@pytest.fixture
def trials():
    return lambda out="run": [json.loads(line) for line in Path(out, "trials.jsonl").read_text().splitlines()]
