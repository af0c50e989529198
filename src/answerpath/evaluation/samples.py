"""Seeded samples of a question set, and the paragraphs that come with them."""

import json
import random
from collections.abc import Iterable, Sequence
from pathlib import Path

from more_itertools import map_reduce, roundrobin, take

from answerpath.core.errors import InputError
from answerpath.core.records import Document
from answerpath.evaluation.questions import Question


def stratified_sample(questions: Sequence[Question], size: int, seed: int = 0) -> list[Question]:
    """`size` questions in file order: equal numbers of each `type` (or `hops`), as far as each lasts."""
    if size < 1:
        raise InputError(f"a sample must have at least one question, not {size}")
    kinds = [str(question.fields.get("type", question.fields.get("hops"))) for question in questions]
    groups = map_reduce(range(len(questions)), kinds.__getitem__)
    generator = random.Random(seed)
    shuffled = [generator.sample(groups[name], len(groups[name])) for name in sorted(groups)]
    generator.shuffle(shuffled)  # which types get the remainder
    return [questions[place] for place in sorted(take(size, roundrobin(*shuffled)))]


def pooled_paragraphs(questions: Sequence[Question]) -> list[Document]:
    """One document for each title among the questions' paragraphs, holding each distinct text under it."""
    paragraphs = (paragraph for question in questions for paragraph in question.paragraphs)
    texts = map_reduce(paragraphs, lambda it: it.title, lambda it: it.text, dict.fromkeys)
    return [Document(title, "\n\n".join(parts), title) for title, parts in texts.items()]


def write_documents(documents: Iterable[Document], path: Path) -> Path:
    """Write them as JSON Lines that `add` reads."""
    records = ({"id": d.id, "title": d.title, "text": d.text} for d in documents)
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="ascii")
    return path
