"""A system's answers, kept as they come, so that an evaluation that is run again goes on where it stopped."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from answerpath.core.answer import Answer
from answerpath.evaluation.questions import Question


def checkpoint_path(folder: Path, strategy: str, basis: object) -> Path:
    """`basis` is everything that the answers depend on."""
    digest = hashlib.sha256(ascii(basis).encode()).hexdigest()[:24]
    return folder / "checkpoints" / f"{strategy}-{digest}.jsonl"


def resumed(
    path: Path, questions: Sequence[Question], ask: Callable[[Sequence[Question]], Iterator[Answer]]
) -> Iterator[Answer]:
    """The kept answers, and `ask`'s to the rest. Errors are not kept, and neither is evidence."""
    kept = _read(path)
    fresh = ask([question for question in questions if question.question not in kept])
    for question in questions:
        answer = kept.get(question.question) or next(fresh)
        if question.question not in kept and answer.status != "error":
            line = json.dumps(replace(answer, evidence=[], rivals=None).to_dict())
            with suppress(OSError):  # a workspace that cannot be written can still be scored
                path.parent.mkdir(exist_ok=True)
                with path.open("a", encoding="ascii") as file:
                    file.write(f"\n{line}")  # on a new line, even after one that was cut short
        yield replace(answer, id=question.id)


def _read(path: Path) -> dict[str, Answer]:
    kept = {}
    for line in path.read_bytes().splitlines() if path.is_file() else ():
        with suppress(ValueError, msgspec.ValidationError):
            answer = msgspec.convert(json.loads(line), Answer)
            kept[answer.question] = answer
    return kept
