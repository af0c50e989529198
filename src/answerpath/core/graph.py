"""The narrow, batched interface through which planners see a graph, local or remote.

Each call is at most one or two round trips to a remote database, whatever the size of its batch.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from answerpath.core.answer import EVIDENCE_LIMIT, Evidence
from answerpath.core.plan import Edge, Plan
from answerpath.core.records import Role
from answerpath.core.terms import Fact, Kind, Term


@dataclass(frozen=True, slots=True)
class Relation:
    """A relation. `name` is as in the source (its label, for RDF, else the end of its IRI)."""

    id: str
    name: str
    aliases: tuple[str, ...] = ()
    role: Role = Role.PLAIN
    facts: int = 0
    qualifiers: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Type:
    """A class of entities. `size` counts instances of subtypes too; `parents` are all its supertypes."""

    id: str
    name: str
    aliases: tuple[str, ...] = ()
    size: int = 0
    parents: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Schema:
    """The relations and types in use, by id."""

    relations: Mapping[str, Relation]
    types: Mapping[str, Type]
    empty_types: tuple[Type, ...] = ()  # tables with no rows, which a plan may still name
    entailed: frozenset[str] = field(default=frozenset(), compare=False)  # relations with no own facts
    empty_relations: tuple[str, ...] = field(default=(), compare=False)  # columns with no values
    # The columns that each declared foreign key refers to.
    keys: Mapping[str, tuple[str, ...]] = field(default_factory=dict, compare=False)


@dataclass(frozen=True, slots=True)
class Profile:
    """What an edge leads to across the whole graph, from a sample if it has many facts."""

    kind: Kind  # the commonest among its targets
    sources: int  # distinct nodes it leads out of
    targets: int  # distinct nodes it leads to
    facts: int
    blank: float  # the share of its targets that are blank nodes
    types: Mapping[str, float]  # the share of its targets that are of each declared type
    onward: Mapping[Edge, float]  # the share of its targets that each edge leads out of
    examples: tuple[str, ...]  # names of up to five targets, the best connected first
    kinds: frozenset[Kind] = frozenset(Kind)  # all that its targets may have


@dataclass(frozen=True, slots=True)
class Match:
    """A node that goes by a name. Text values go by their text; blank nodes by their labels only."""

    term: Term
    name: str  # the display name
    matched: str  # the label or alias that matched, as stored
    degree: int  # facts that hold it, leaving out its own labels, aliases and descriptions


@dataclass(frozen=True, slots=True)
class Frontier:
    """The set that a partial plan has reached.

    `size` is exact. The shares may come from a sample of a large set, but an edge or type that any member has
    is always listed.
    """

    size: int
    edges: Mapping[Edge, float]  # the share of members that each edge leads out of, qualified edges included
    types: Mapping[str, float]  # the share of members that are of each type, supertypes included
    kind: Kind = Kind.ENTITY  # the commonest among the members


@dataclass(frozen=True, slots=True)
class Result:
    """What a plan gave: always the complete set, ranked if the plan ranks, else in a stable order.

    Yes and no are BOOLEAN terms named `yes` and `no`.
    """

    terms: Sequence[Term]
    names: Sequence[str]
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[str | None]] = ()
    evidence: Sequence[Evidence] = field(default_factory=tuple)
    unit: str | None = None  # of the answers, if they are numbers in one unit


class Graph(Protocol):
    """A fixed state of a graph. Safe to share between threads."""

    def schema(self) -> Schema:
        """The relations and types."""

    def profiles(self, edges: Sequence[Edge]) -> list[Profile]:
        """What each edge leads to. Kept after the first call."""

    def lookup(
        self, phrases: Sequence[str], how: Literal["exact", "part", "near"] = "exact", limit: int = 20
    ) -> list[list[Match]]:
        """The nodes that each phrase names, comparing `names.fold` of both, the best connected first.

        `exact` matches a whole name, `part` a name that holds the phrase as whole words ("Nolan"), and `near`
        a name within one typing slip, or two for phrases of nine letters or more, the closest first.
        """

    def explore(self, plans: Sequence[Plan]) -> list[Frontier]:
        """What each plan reaches and what leads out of it. The plans have no end."""

    def run(self, plans: Sequence[Plan], evidence: int | None = EVIDENCE_LIMIT) -> list[Result]:
        """Run plans, with evidence for that many answers (None for all).

        An entity, relation or type that the graph lacks matches nothing. Raises `KindError` for values that
        an operator cannot take, and `LimitError` or `CancelledError` as `runtime.budget` has it.
        """

    def facts(self, terms: Sequence[Term], limit: int = 50) -> list[list[Fact]]:
        """Up to `limit` facts that hold each node, its own first, spread over its relations."""


class ByteCache(Protocol):
    """Somewhere to keep what is slow to work out. It may forget anything, and never fails."""

    def get(self, key: str) -> bytes | None: ...

    def put(self, key: str, value: bytes) -> None: ...
