"""The ways of answering, and the `[strategies]` table of the settings, which holds their budgets."""

from dataclasses import dataclass
from typing import Literal

from answerpath.core.errors import InputError

STRATEGIES = ("auto", "local", "walk", "write", "read-facts", "read-source", "rag", "multi-rag", "hybrid")


@dataclass(frozen=True, slots=True)
class StrategySettings:
    """`--strategy NAME:key=value,key=value` overrides any of these for one run."""

    decider: Literal["auto", "local", "model", "tokens", "scores"] = "auto"
    hops: Literal["relation", "entity"] = "relation"
    beam: int | None = None  # 1 for `walk`; 3 for the walks that feed a reader
    depth: int = 4
    type_hint: bool = False
    link: Literal["choice", "best"] = "choice"
    planner: bool = True  # whether readers also get the local planner's paths, and fall back on its answer
    facts: int = 200
    facts_per_node: int = 50
    passages: int | None = None  # from each search: 5, or 10 for `hybrid`
    max_passages: int = 40  # over all steps
    steps: int = 5
    search: Literal["full", "fast", "words", "vectors", "links"] = "full"
    pages: bool = False  # whether each passage stands for its whole document

    def __post_init__(self) -> None:
        for name in ("beam", "depth", "facts", "facts_per_node", "passages", "max_passages", "steps"):
            if (value := getattr(self, name)) is not None and value < 1:
                raise InputError(f"{name} must be at least 1, not {value}")
