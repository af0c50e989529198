"""The public text sets, and the one split of their questions into a half to tune on and a half to report."""

import hashlib
import json
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from answerpath import Workspace
from answerpath.core.records import Document
from answerpath.store.passages.corpus import Corpus, Shard
from answerpath.store.passages.segment import PassageSegment, write_segment
from benchmarks.data import DATA, read_records

MULTI_HOP = ("2wiki", "hotpotqa", "musique")
SEED = 0
_HELD_CHARACTERS, _RUN_WORDS = 2000, 3


def records(name: str, file: str) -> list[dict]:
    return read_records(DATA / "text" / name / f"{file}.jsonl.gz")


def documents(name: str, titles: bool = True) -> list[Document]:
    return [Document(r["id"], r["text"], r["title"] if titles else "") for r in records(name, "corpus")]


def questions(name: str, half: str) -> list[dict]:
    """The `tuning` or the `reporting` half of a set's questions, by a seeded hash of each id."""

    def digest(question: dict) -> bytes:
        return hashlib.sha256(f"{SEED} {question['id']}".encode()).digest()

    parity = ("tuning", "reporting").index(half)
    return [q for q in sorted(records(name, "dev"), key=digest) if digest(q)[-1] % 2 == parity]


def gold(question: dict) -> list[str]:
    """A question's answers; none if the text does not say."""
    return [] if question.get("type") == "null_query" else question["answers"]


def holds(passage: str, answer: str) -> bool:
    """Whether at least half of the answer's three-word runs stand in the passage's first 2,000 characters."""
    words, text = (re.findall(r"\w+", it.casefold()) for it in (answer, passage[:_HELD_CHARACTERS]))
    size = min(_RUN_WORDS, len(words))
    wanted, there = ({tuple(it[at : at + size]) for at in range(len(it) - size + 1)} for it in (words, text))
    return bool(words) and 2 * len(wanted & there) >= len(wanted)


def single_hops(question: dict) -> Iterator[tuple[str, str, str]]:
    """MuSiQue's steps as questions of their own, each with its answer and its passage's id."""
    steps = question.get("decomposition", [])
    for step in steps:
        hop = step["question"].replace(" >> ", " ")
        for place, earlier in enumerate(steps, start=1):
            hop = hop.replace(f"#{place}", earlier["answer"])
        yield hop, step["answer"], step["support"]


def write_records(file: Path, texts: Iterable[Document]) -> Path:
    """The documents as a file that `add` reads."""
    lines = (json.dumps({"id": d.id, "title": d.title, "text": d.text}) + "\n" for d in texts)
    file.write_text("".join(lines), encoding="utf-8")
    return file


@contextmanager
def workspace(texts: Iterable[Document]) -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory() as scratch, Workspace.temporary() as opened:
        opened.add(write_records(Path(scratch) / "corpus.jsonl", texts))
        yield opened


@contextmanager
def indexed(texts: Iterable[Document]) -> Iterator[Corpus]:
    """The documents as a corpus of one source, in a temporary folder."""
    with tempfile.TemporaryDirectory() as scratch:

        def derive(name, _key, build) -> Path:
            folder = Path(scratch) / name
            if not folder.exists():
                folder.mkdir()
                build(folder)
            return folder

        segment = PassageSegment(derive("passages", "", lambda folder: write_segment(folder, [texts])))
        yield Corpus([Shard(segment, ["corpus"], derive)])
