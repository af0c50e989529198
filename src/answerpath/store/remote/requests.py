"""What a server is asked about the sets that plans reach. Any number of requests go in one query."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from answerpath.core.plan import Edge, Nodes, Plan, Top, Where
from answerpath.core.records import Role
from answerpath.core.terms import Term
from answerpath.language.names import label_rank, name_from_id
from answerpath.store.remote.formulas import Formula, Rows
from answerpath.store.remote.survey import Survey

LONGEST_VALUE = 120
"""A longer text value is prose, not a name."""


@dataclass(frozen=True, slots=True)
class First(Nodes):
    """Start at `count` members of a plan's set. The server picks them, the same throughout a query."""

    plan: Plan
    count: int


def first(plan: Plan, count: int | None) -> Plan:
    return plan if count is None else Plan(First((), plan, count))


@dataclass(frozen=True, slots=True, kw_only=True)
class Holds(Where):
    """Keep the entities that have one of these rows."""

    rows: Rows


@dataclass(frozen=True, slots=True, kw_only=True)
class Ranked(Top):
    """`Top` of entities, by the best score among each one's rows."""

    rows: Rows
    score: Formula


@dataclass(frozen=True, slots=True)
class Members:
    """Rows of a term."""

    plan: Plan


@dataclass(frozen=True, slots=True)
class Kinds:
    """Rows of a `Kind` (None for blank nodes) and how many members have it. A kind may have several rows."""

    plan: Plan


@dataclass(frozen=True, slots=True)
class Edges:
    """Rows of an edge and how many members it leads out of."""

    plan: Plan


@dataclass(frozen=True, slots=True)
class Types:
    """Rows of a list of declared types and how many members have just those."""

    plan: Plan


@dataclass(frozen=True, slots=True)
class Triples:
    """Rows of a member, the other end of a fact along `edge`, and that fact's qualifiers.

    The edge has no qualifier. With `into`, the other end is in that plan's set. A fact that is only entailed
    has last its place among the relation's `Survey.ways`.
    """

    plan: Plan
    edge: Edge
    into: Plan | None = None
    limit: int | None = None


@dataclass(frozen=True, slots=True)
class Size:
    """Rows of a count. They add up to the number of facts along `edge` from the members."""

    plan: Plan
    edge: Edge


@dataclass(frozen=True, slots=True)
class Ranks:
    """Rows of a member and the key by which `top` would order it."""

    plan: Plan
    top: Top


@dataclass(frozen=True, slots=True)
class Totals:
    """For each combination of keys: the keys, a count, and each of `totals`, as terms or None.

    Rows with the same keys, `identity` and values count once. A key that is a variable is an entity. A row
    of the reply may come twice.
    """

    plan: Plan
    rows: Rows
    keys: tuple[Formula, ...]
    identity: tuple[Formula, ...]
    totals: tuple[tuple[Literal["sum", "min", "max"], Formula], ...] = ()

    @property
    def width(self) -> int:
        return len(self.keys) + 1 + len(self.totals)


Request = Members | Kinds | Edges | Types | Triples | Size | Ranks | Totals
Resolve = Callable[[Plan], Sequence[Term]]
"""Runs a plan whose answers a query must spell out, such as the bounds of a comparison."""


@dataclass(slots=True)
class ResultSets:
    """The rows of each request, and the labels of the entities in them."""

    rows: dict[Request, list[tuple[Any, ...]]]
    labels: dict[Term, tuple[int, str]] = field(default_factory=dict)

    def label(self, term: Term, text: str, language: str = "") -> None:
        new = label_rank(language), text
        self.labels[term] = min(new, self.labels.get(term, new))

    def name(self, term: Term) -> str:
        if term in self.labels:
            return self.labels[term][1]
        return term.key if term.kind else name_from_id(term.key)


class Named(NamedTuple):
    """A node and every name by which it can be found."""

    term: Term
    name: str
    names: Sequence[str]
    degree: int


class Server(Protocol):
    """A database. It raises `StoreError` rather than give part of a reply. Safe to share between threads."""

    @property
    def round_trips(self) -> int: ...

    def survey(self, roles: Callable[[str], Role], naming: Callable[[str], int | None]) -> Survey:
        """The relations alone. `naming` ranks a property as the name of its node, the lowest best."""

    def ask(self, survey: Survey, requests: Sequence[Request], resolve: Resolve) -> ResultSets: ...

    def names(self, survey: Survey, texts: Sequence[str] | None = None) -> Iterable[Named]:
        """The nodes with a name spelt as one of these texts, or all nodes, read in pages."""
