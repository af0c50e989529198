"""Seeded samples of a question set, and the paragraphs that come with them."""

import json
import random
from collections.abc import Sequence
from itertools import chain, zip_longest
from pathlib import Path

from answerpath.core.errors import InputError
from answerpath.core.records import Document
from answerpath.evaluation.questions import Question


def stratified_sample(questions: Sequence[Question], size: int, seed: int = 0) -> list[Question]:
    """`size` questions in file order: equal numbers of each `type` (or `hops`), as far as each lasts."""
    if size < 1:
        raise InputError(f"a sample must have at least one question, not {size}")
    groups: dict[str, list[int]] = {}
    for place, question in enumerate(questions):
        groups.setdefault(str(question.fields.get("type", question.fields.get("hops"))), []).append(place)
    generator = random.Random(seed)
    shuffled = [generator.sample(groups[name], len(groups[name])) for name in sorted(groups)]
    generator.shuffle(shuffled)  # which types get the remainder
    in_turn = [place for place in chain.from_iterable(zip_longest(*shuffled)) if place is not None]
    return [questions[place] for place in sorted(in_turn[:size])]


def pooled_paragraphs(questions: Sequence[Question]) -> list[Document]:
    """One document for each title among the questions' paragraphs, holding each distinct text under it."""
    texts: dict[str, dict[str, None]] = {}
    for question in questions:
        for paragraph in question.paragraphs:
            texts.setdefault(paragraph.title, {})[paragraph.text] = None
    return [Document(title, "\n\n".join(parts), title) for title, parts in texts.items()]


def write_pool(questions: Sequence[Question], path: Path) -> Path:
    """Write the pooled paragraphs as JSON Lines that `add` reads."""
    records = ({"id": d.id, "title": d.title, "text": d.text} for d in pooled_paragraphs(questions))
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="ascii")
    return path
