"""Plans: small typed queries. A plan starts with a set of nodes and passes it through steps.

Relations and types are named by id. `text` prints and parses plans.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from answerpath.core.terms import Term


@dataclass(frozen=True, slots=True, order=True)
class Edge:
    """A relation in one direction: subject to object, or object to subject if `inverse`.

    With a `qualifier`, the edge leads from the same end to that property of the fact, not to its other end.
    """

    relation: str
    inverse: bool = False
    qualifier: str = ""

    def reversed(self) -> Edge:
        return Edge(self.relation, not self.inverse, self.qualifier)


Path = tuple[Edge, ...]
"""Edges walked in turn. The empty path leads from a node to itself."""

Comparison = Literal["<", "<=", "=", "!=", ">=", ">"]


@dataclass(frozen=True, slots=True)
class Nodes:
    """Start at these entities or values."""

    terms: tuple[Term, ...]


@dataclass(frozen=True, slots=True)
class Instances:
    """Start at every entity of a type, its subtypes included."""

    type: str


@dataclass(frozen=True, slots=True)
class Having:
    """Start at every node that `edge` leads out of."""

    edge: Edge


Start = Nodes | Instances | Having


@dataclass(frozen=True, slots=True)
class Follow:
    """Replace the set by everything that `path` leads to.

    `others` leaves out the nodes that the plan started at (only a `Nodes` start has any). `repeat` walks
    the path one or more times. `to` applies to a path that is one qualified edge: only facts whose other end
    is one of these nodes count.
    """

    path: Path
    others: bool = False
    repeat: bool = False
    to: tuple[Term, ...] = ()


@dataclass(frozen=True, slots=True)
class OfType:
    """Keep the entities of a type, its subtypes included."""

    type: str


@dataclass(frozen=True, slots=True)
class Among:
    """Test: the node is in another plan's set."""

    plan: Plan


@dataclass(frozen=True, slots=True)
class Compare:
    """Test: the value stands in this relation to `value`, or to any value in another plan's result.

    Numbers compare with numbers and dates with dates. A date known to a coarser precision, or a whole number
    read as a year, compares at that precision: 1995-12-15 is `= 1995` and is not `> 1995`.
    """

    operator: Comparison
    value: Term | Plan


@dataclass(frozen=True, slots=True)
class Contains:
    """Test: a text value, or an entity's name, holds this text, whatever its case."""

    text: str


@dataclass(frozen=True, slots=True)
class Tally:
    """Test on all that a path leads to: their number, which may be zero, stands in this relation to `count`.

    With `of`, only the nodes in that plan's set are counted.
    """

    operator: Comparison
    count: int
    of: Plan | None = None


Test = Among | Compare | Contains | Tally


@dataclass(frozen=True, slots=True)
class Where:
    """Keep the nodes from which `path` leads to something that passes `test` (to anything, with no test).

    `negate` keeps the rest instead. With an empty path and `Among`, this is intersection or difference.
    """

    path: Path
    test: Test | None = None
    negate: bool = False


@dataclass(frozen=True, slots=True)
class Unite:
    """Add another plan's set."""

    plan: Plan


@dataclass(frozen=True, slots=True)
class Top:
    """Keep the `k` nodes with the highest (or `lowest`) key, best first, and any that tie with the last.

    The key is the highest (lowest) number or date that `path` leads to, and nodes with none are dropped; or,
    `by_count`, how many nodes it leads to (in the set of `of`, if given), which may be zero.
    """

    path: Path
    lowest: bool = False
    k: int = 1
    by_count: bool = False
    of: Plan | None = None


Step = Follow | OfType | Where | Unite | Top


@dataclass(frozen=True, slots=True)
class Count:
    """End with the size of the set."""


@dataclass(frozen=True, slots=True)
class Aggregate:
    """End with one value, over each distinct pair of a member and a value that `path` leads to from it.

    With no such pair a sum is 0 and the others have no result.
    """

    function: Literal["sum", "average", "minimum", "maximum"]
    path: Path


@dataclass(frozen=True, slots=True)
class Exists:
    """End with yes if the set has a member, else no."""


@dataclass(frozen=True, slots=True)
class Column:
    """What `path` leads to from a member, or how many nodes it leads to. The empty path is the member.

    With `of`, only the nodes in that plan's set are shown or counted.
    """

    path: Path
    count: bool = False
    of: Plan | None = None


@dataclass(frozen=True, slots=True)
class Table:
    """End with rows: for each member, one row for each combination of its columns' values.

    A column with no value is None. The last column holds the answers.
    """

    columns: tuple[Column, ...]


End = Count | Aggregate | Exists | Table


@dataclass(frozen=True, slots=True)
class Plan:
    """A start, steps, and an optional end. With no end the result is the set itself."""

    start: Start
    steps: tuple[Step, ...] = ()
    end: End | None = None

    def then(self, step: Step) -> Plan:
        return Plan(self.start, (*self.steps, step))

    def ending(self, end: End) -> Plan:
        return Plan(self.start, self.steps, end)
