"""What `learn` takes and reports."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True, slots=True)
class Example:
    """A question and its whole answer set. One that a language model labelled also keeps the model's plan."""

    question: str
    answers: tuple[str, ...]
    plan: str | None = None
    origin: Literal["user", "model"] = "user"


@dataclass(frozen=True, slots=True)
class LearnReport:
    """`before` and `after` are mean set F1 on `held_out` examples, each scored by a fit that never saw it.

    Both are None when there are too few examples to hold any out.
    """

    examples: int
    held_out: int
    before: float | None
    after: float | None
    unexplained: list[str] = field(default_factory=list)  # questions whose answers no plan gives
    terms: list[str] = field(default_factory=list)  # words found to stand for a condition, with it
    seconds: float = 0.0
