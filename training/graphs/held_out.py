"""Invented graphs with model-written questions, which no network is trained on. Confidence is fitted on them.

    python -m training.graphs.held_out [name ...]    # prints each question's answers, and any faults

A folder of `held_out/` has a file `graph.*`, and `questions.txt` with lines `question => plan`. The plan is
`none` where the graph cannot answer.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from answerpath import Workspace
from answerpath.core.errors import InputError

FOLDER = Path(__file__).with_suffix("")


def names() -> list[str]:
    return sorted(path.parent.name for path in FOLDER.glob("*/questions.txt"))


@contextmanager
def workspace(name: str) -> Iterator[Workspace]:
    with Workspace.temporary() as opened:
        opened.add(next((FOLDER / name).glob("graph.*")))
        yield opened


def questions(name: str, opened: Workspace) -> Iterator[dict]:
    """`answers` is None for a question that the graph cannot answer."""
    for line in filter(str.strip, (FOLDER / name / "questions.txt").read_text("utf-8").splitlines()):
        question, _, plan = map(str.strip, line.partition(" => "))
        try:
            answers = None if plan == "none" else opened.query(plan, evidence=0).answers
        except InputError as error:
            raise InputError(f"{name}: {line}: {error}") from None
        yield {"question": question, "answers": answers, "plan": plan}


def main() -> None:
    for name in sys.argv[1:] or names():
        with workspace(name) as opened:
            for one in questions(name, opened):
                print(one["question"], "->", one["answers"] and one["answers"][:4])


if __name__ == "__main__":
    main()
