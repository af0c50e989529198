"""The ends that give one value, one row, or a connection."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal

from answerpath.core.plan.base import Condition, End, Expression, Plan, Start
from answerpath.core.plan.expressions import Aggregation, Arithmetic, Column
from answerpath.core.plan.kinds import ENTITIES, NUMBERS, TRUTHS, KindError, Stage
from answerpath.core.plan.paths import Edge, Path
from answerpath.core.plan.rows import print_columns, say_columns
from answerpath.core.plan.sets import Nodes
from answerpath.core.plan.spelling import listed, print_terms


@dataclass(frozen=True, slots=True)
class Count(End):
    """End with the number of members."""

    def statement(self) -> str:
        return "count"

    def instruction(self, start: Start) -> str:
        return "count them"

    def after(self, stage: Stage) -> Stage:
        return stage.of(NUMBERS)

    def takes_rows(self) -> bool:
        return True


@dataclass(frozen=True, slots=True)
class Exists(End):
    """End with yes if the set has a member, else no."""

    def statement(self) -> str:
        return "exists"

    def instruction(self, start: Start) -> str:
        return "say whether there are any"

    def after(self, stage: Stage) -> Stage:
        return stage.of(TRUTHS)

    def takes_rows(self) -> bool:
        return True


@dataclass(frozen=True, slots=True)
class Summary(End):
    """End with one row, for which the whole set is one group. A single column is a plain value."""

    ALONE: ClassVar[str] = "calculate"
    columns: tuple[Expression, ...]
    headings: tuple[str, ...] = ()

    def statement(self) -> str:
        match self.columns:
            case (Aggregation(value=Expression()) as only,) if not self.headings:
                return only.text()
        return f"summary({print_columns(self.columns, self.headings)})"

    def instruction(self, start: Start) -> str:
        words = say_columns(self.columns)
        if isinstance(self.columns[0], Condition):
            return f"say {words}"
        return (
            f"work out {words}"
            if isinstance(self.columns[0], Arithmetic) or not words[0].isalpha()
            else f"give the {words}"
        )

    def after(self, stage: Stage) -> Stage:
        for column in self.columns:
            _check_aggregated(column)
        whole = replace(stage, form="groups", within=stage)
        kinds = [column.kinds(whole) for column in self.columns]
        return replace(stage.of(kinds[-1]), width=len(kinds))


def _check_aggregated(expression: Expression) -> None:
    if isinstance(expression, Column) or hasattr(expression, "path"):
        if not isinstance(expression, Condition):
            raise KindError(f"a summary has one row, so {expression.text()} needs an aggregate; or use table")
    elif not isinstance(expression, Aggregation):
        for part in expression.parts():
            if isinstance(part, Expression):
                _check_aggregated(part)


@dataclass(frozen=True, slots=True)
class Aggregate(End):
    """A `Summary` of one aggregate along a path."""

    function: Literal["sum", "average", "minimum", "maximum"]
    path: Path

    def general(self) -> Summary:
        return Summary((Aggregation(self.function, Column(self.path)),))

    def statement(self) -> str:
        return self.general().statement() if self.path else self.function

    def instruction(self, start: Start) -> str:
        return self.general().instruction(start)

    def after(self, stage: Stage) -> Stage:
        return self.general().after(stage)


@dataclass(frozen=True, slots=True)
class Connection(End):
    """End with a shortest path from the set to another plan's, or with its `length` in facts.

    It goes from entity to entity along any relation but those that give types, or along the edges `via`.
    Each is walked either way, unless `directed`.
    """

    to: Plan
    via: tuple[Edge, ...] = ()
    directed: bool = False
    length: bool = False

    def statement(self) -> str:
        start, named = self.to.start, not self.to.steps and self.to.end is None
        to = print_terms(start.terms) if named and isinstance(start, Nodes) and len(start.terms) == 1 else ""
        via = f"via({', '.join(edge.text() for edge in self.via)})" if self.via else ""
        arguments = filter(None, [to or self.to.text(), via, "directed" * self.directed])
        return f"{'distance' if self.length else 'connection'}({', '.join(arguments)})"

    def instruction(self, start: Start) -> str:
        via = f" along {listed([edge.words() for edge in self.via], 'or')}" if self.via else ""
        what = "count the steps of" if self.length else "find"
        return f"{what} the shortest {'one-way ' * self.directed}path to {self.to.words()}{via}"

    def after(self, stage: Stage) -> Stage:
        stage.single("connection")
        self.to.check(stage.signature).single("connection")
        return stage.of(NUMBERS if self.length else ENTITIES)
