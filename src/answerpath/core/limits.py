"""The `[limits]` table of the settings: what one run of a plan may use."""

from dataclasses import dataclass, fields

from answerpath.core.errors import InputError


@dataclass(frozen=True, slots=True)
class Limits:
    """`rows` is of a table that is given as a result. `memory_mb` is of the arrays that one step works on."""

    rows: int = 2_000_000
    memory_mb: int = 2_000
    seconds: float = 120.0

    def __post_init__(self) -> None:
        for field in fields(self):
            if not (value := getattr(self, field.name)) > 0:
                raise InputError(f"the limit {field.name} must be above 0, not {value}")
