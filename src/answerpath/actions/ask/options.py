"""How to answer, and the checks on what a caller gives."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from answerpath.core.answer import EVIDENCE_LIMIT
from answerpath.core.errors import InputError
from answerpath.core.settings import check_confidence

QUESTION_LENGTH = 2000  # characters

Names = str | Sequence[str]


@dataclass(frozen=True, slots=True)
class AskOptions:
    """How to answer. Each field is the argument of `Workspace.ask` with the same name."""

    entities: tuple[str, ...] = ()
    evidence: int | None = EVIDENCE_LIMIT
    explain: bool = False
    min_confidence: float | None = None
    model: str | None = None
    strategy: str = "auto"
    count_cached: bool = False  # for `eval`: usage is what the answer would take with no cache

    def __post_init__(self) -> None:
        check_confidence(self.min_confidence)
        check_evidence(self.evidence)


def as_names(names: str | Sequence[str | os.PathLike[str]]) -> tuple[str, ...]:
    return tuple(map(str, [names] if isinstance(names, str | os.PathLike) else names))


def check_question(question: str) -> None:
    if not isinstance(question, str):
        raise InputError(f"a question must be text, not {type(question).__name__}")
    if not question.strip():
        raise InputError("the question is empty")
    if len(question) > QUESTION_LENGTH:
        raise InputError(
            f"the question has {len(question):,} characters, and the limit is {QUESTION_LENGTH:,}; shorten it"
        )
    try:
        question.encode()
    except UnicodeEncodeError:
        raise InputError("the question holds bytes that are not text; send it as UTF-8") from None


def check_evidence(evidence: int | None) -> None:
    if evidence is not None and (type(evidence) is not int or evidence < 0):
        raise InputError(f"evidence must be a whole number from 0 up, or None for all, not {evidence!r}")
