"""The one answer that the library, the command line, HTTP and MCP all give."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from answerpath.core.terms import Fact

Status = Literal["answered", "ambiguous", "no_answer", "error"]

EVIDENCE_LIMIT = 50
"""How many answers get evidence, and how many members a count shows, unless all are asked for."""

_SCALARS = frozenset({str, int, float, type(None)})


@dataclass(frozen=True, slots=True)
class Quote:
    """Words of a document: `text[start:end] == quote`."""

    source: str
    document: str
    quote: str
    start: int
    end: int
    locator: str | None = None


@dataclass(frozen=True, slots=True)
class Evidence:
    """The facts and quotes that prove one answer."""

    answer: str
    facts: list[Fact] = field(default_factory=list)
    quotes: list[Quote] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Candidate:
    """One of several entities that a name in the question could mean."""

    id: str
    name: str
    description: str


@dataclass(frozen=True, slots=True)
class Rival:
    """A plan that was considered and lost."""

    plan: str
    probability: float
    answers: list[str]  # the first few
    why: str


@dataclass(frozen=True, slots=True)
class Usage:
    """What an answer took. An unknown cost is None."""

    seconds: float = 0.0
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = 0.0


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    """Only status `answered` has answers; the others have a `reason`.

    `confidence` estimates the chance that `answers` is exactly the right set. `rivals` is None unless an
    explanation was asked for. `unit` is that of the answers, if they are numbers in one known unit.
    `understood` says in a sentence how the question was read, where a plan was found for it.
    """

    id: str | int | None = None
    question: str
    status: Status
    answers: list[str] = field(default_factory=list)
    ids: list[str | None] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    rows: list[list[str | None]] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)
    confidence: float = 0.0
    reason: str | None = None
    plan: str | None = None
    strategy: str = "local"
    evidence: list[Evidence] = field(default_factory=list)
    usage: Usage = Usage()
    rivals: list[Rival] | None = None
    unit: str | None = None
    understood: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """The answer as JSON data."""
        data = _fields(self)
        if self.rivals is None:
            del data["rivals"]
        return data


def _fields(record: Any) -> dict[str, Any]:
    """As `dataclasses.asdict`, without the deep copy of every name that makes it slow."""
    values = ((name, getattr(record, name)) for name in record.__slots__)
    return {name: value if type(value) in _SCALARS else _plain(value) for name, value in values}


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [item if type(item) in _SCALARS else _plain(item) for item in value]
    if hasattr(value, "__dataclass_fields__"):
        return _fields(value)
    return dict(value) if isinstance(value, Mapping) else value
