"""Starts, and the steps that take one set of nodes to another."""

from dataclasses import dataclass

from answerpath.core.plan.base import Expression, Plan, Start, Step
from answerpath.core.plan.conditions import check_width
from answerpath.core.plan.expressions import Column, tally
from answerpath.core.plan.kinds import ANY, ENTITIES, Kinds, Stage
from answerpath.core.plan.paths import Edge, EdgeToRows, Path, print_path, say_path
from answerpath.core.plan.rows import Best
from answerpath.core.plan.spelling import print_name, print_terms, say_terms
from answerpath.core.terms import Term


@dataclass(frozen=True, slots=True)
class Nodes(Start):
    """Start at these entities or values."""

    terms: tuple[Term, ...]

    def statement(self) -> str:
        return f"from({print_terms(self.terms)})"

    def words(self, conjunction: str = "and") -> str:
        return say_terms(self.terms, conjunction)

    def after(self, stage: Stage) -> Stage:
        return stage.of(Kinds.of(*(term.kind for term in self.terms)) if self.terms else ANY)


@dataclass(frozen=True, slots=True)
class Instances(Start):
    """Start at every entity of a type, its subtypes included."""

    type: str

    def statement(self) -> str:
        return f"all({print_name(self.type)})"

    def words(self, conjunction: str = "and") -> str:
        return f"{'every' if conjunction == 'and' else 'any'} {self.type}"

    def after(self, stage: Stage) -> Stage:
        return stage.of(ENTITIES)


@dataclass(frozen=True, slots=True)
class Having(Start):
    """Start at every node that `edge` leads out of."""

    edge: Edge

    def statement(self) -> str:
        return f"having({self.edge.text()})"

    def words(self, conjunction: str = "and") -> str:
        whatever = "everything" if conjunction == "and" else "anything"
        if self.edge.inverse and not self.edge.qualifier:
            return f"{whatever} that “{self.edge.relation}” leads to"
        return f"{whatever} that has {self.edge.words()}"

    def after(self, stage: Stage) -> Stage:
        return stage.of(stage.signature.leads_to(Edge(self.edge.relation)) if self.edge.inverse else ENTITIES)


@dataclass(frozen=True, slots=True)
class Follow(Step):
    """Replace the set by everything that `path` leads to. None of its edges has a type: `OfType` does that.

    `others` leaves out the nodes that the plan started at (only a `Nodes` start has any). `repeat` walks
    the path one or more times. `to` applies to a path that is one qualified edge: only facts whose other end
    is one of these nodes count.
    """

    path: Path
    others: bool = False
    repeat: bool = False
    to: tuple[Term, ...] = ()

    def statement(self) -> str:
        to = f"to({print_terms(self.to)})" if self.to else ""
        options = filter(None, ["others" * self.others, "repeat" * self.repeat, to])
        return f"follow({', '.join([print_path(self.path), *options])})"

    def instruction(self, start: Start) -> str:
        to = f" to {say_terms(self.to, 'or')}" if self.to else ""
        repeat = " as far as it goes" if self.repeat else ""
        others = f", leaving out {start.words()}" if self.others and isinstance(start, Nodes) else ""
        verb = "go to their" if self.path and isinstance(self.path[0], EdgeToRows) else "follow"
        return f"{verb} {say_path(self.path)}{to}{repeat}{others}" if self.path else f"stay there{others}"

    def after(self, stage: Stage) -> Stage:
        return stage.of(Column(self.path).kinds(stage.single("follow")))


@dataclass(frozen=True, slots=True)
class OfType(Step):
    """Keep the entities of a type, its subtypes included."""

    type: str

    def statement(self) -> str:
        return f"type({print_name(self.type)})"

    def instruction(self, start: Start) -> str:
        return f"keep each {self.type}"

    def after(self, stage: Stage) -> Stage:
        stage.single("type")
        return stage


@dataclass(frozen=True, slots=True)
class Unite(Step):
    """Add another plan's set, or after `Table` its rows."""

    plan: Plan

    def statement(self) -> str:
        return f"unite({self.plan.text()})"

    def instruction(self, start: Start) -> str:
        return f"add {self.plan.words()}"

    def after(self, stage: Stage) -> Stage:
        kinds = Kinds(stage.members.kinds | check_width(stage, self.plan).members.kinds)
        if stage.form == "rows":
            return Stage(stage.signature, kinds, "rows", stage.width)
        return stage.single("unite").of(kinds)

    def takes_rows(self) -> bool:
        return True


@dataclass(frozen=True, slots=True)
class Top(Step):
    """`Best` by a path, or `by_count` by how many nodes it leads to (in the set of `of`, if given)."""

    path: Path
    lowest: bool = False
    k: int = 1
    by_count: bool = False
    of: Plan | None = None

    @property
    def key(self) -> Expression:
        return tally(self.path, self.of) if self.by_count else Column(self.path)

    def general(self) -> Best:
        return Best(self.key, self.lowest, self.k)

    def statement(self) -> str:
        return self.general().statement()

    def instruction(self, start: Start) -> str:
        return self.general().instruction(start)

    def after(self, stage: Stage) -> Stage:
        return self.general().after(stage)
