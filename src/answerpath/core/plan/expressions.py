"""Expressions: paths, values, arithmetic, aggregates, and plans that give one value."""

import re
from dataclasses import dataclass
from typing import Literal

from answerpath.core.plan.base import Condition, Expression, Plan
from answerpath.core.plan.kinds import NUMBERS, KindError, Kinds, Stage
from answerpath.core.plan.paths import EdgeToDates, EdgeToRows, Path, print_path, say_path
from answerpath.core.plan.spelling import print_name, print_term, say_terms
from answerpath.core.terms import Kind, Term

Sign = Literal["+", "-", "*", "/"]
Function = Literal["count", "sum", "average", "median", "minimum", "maximum"]

SIGN_WORDS = {"+": "plus", "-": "minus", "*": "times", "/": "divided by"}
FUNCTION_WORDS = {
    "count": "number of",
    "sum": "total",
    "average": "average",
    "median": "median",
    "minimum": "lowest",
    "maximum": "highest",
}
DATE_WORDS = {"lowest": "earliest", "highest": "latest"}
_NOT_UNITS = frozenset({"and", "or", "in", "is", "as", "where", "between", "contains", "starts", "ends"})
AFTER_A_NUMBER = _NOT_UNITS | {"ascending", "descending"}
"""Words that are no unit when they follow a number, unless they are quoted."""


@dataclass(frozen=True, slots=True)
class Column(Expression):
    """What `path` leads to from a member. The empty path is the member, or a group's key.

    With `of`, only the nodes in that plan's set count.
    """

    path: Path
    of: Plan | None = None

    def text(self) -> str:
        return print_path(self.path) + (f" in {self.of.text()}" if self.of else "")

    def words(self) -> str:
        return say_path(self.path) + (f" to {self.of.words()}" if self.of else "")

    def kinds(self, stage: Stage) -> Kinds:
        if self.of:
            self.of.check(stage.signature)
        return stage.signature.leads_to(self.path[-1]) if self.path else stage.members

    def is_dated(self) -> bool:
        return bool(self.path) and isinstance(self.path[-1], EdgeToDates)


@dataclass(frozen=True, slots=True)
class Constant(Expression):
    """A value. A number may have a unit, as it was written."""

    term: Term
    unit: str = ""

    def text(self) -> str:
        if self.term.kind is Kind.ENTITY:
            return f"(from({print_term(self.term)}))"
        unit = f'"{self.unit}"' if self.unit in AFTER_A_NUMBER else self.unit and print_name(self.unit)
        return f"{print_term(self.term)} {unit}".rstrip()

    def words(self) -> str:
        return f"{say_terms([self.term])} {self.unit}".rstrip()

    def kinds(self, stage: Stage) -> Kinds:
        if self.unit:
            stage.signature.dimension(self.unit)
        return Kinds.of(self.term.kind, unit=self.unit)

    def is_dated(self) -> bool:
        return self.term.kind is Kind.DATE


_HUNDRED = Constant(Term("100", Kind.NUMBER))


@dataclass(frozen=True, slots=True)
class Subplan(Expression):
    """The one value that another plan gives. It is missing if there is none, and an error if several."""

    plan: Plan

    def text(self) -> str:
        return f"({self.plan.text()})"

    def words(self) -> str:
        return self.plan.words()

    def kinds(self, stage: Stage) -> Kinds:
        return self.plan.check(stage.signature).single(self.text()).members


@dataclass(frozen=True, slots=True)
class Arithmetic(Expression):
    """Missing if either side is, or a divisor is zero. A date less a date is a time, which a date can add."""

    sign: Sign
    left: Expression
    right: Expression

    def text(self) -> str:
        left, right = self.bracketed(self.left.text(), self.right.text())
        if self.sign == "/" and right.startswith(("^", "self")):  # which would go on with a path
            right = f"({right})"
        return f"{left} {self.sign} {right}"

    def words(self) -> str:
        return f" {SIGN_WORDS[self.sign]} ".join(self.bracketed(self.left.words(), self.right.words()))

    def bracketed(self, left: str, right: str) -> tuple[str, str]:
        """Its two sides as they are written, each in brackets if it needs them."""
        return (
            f"({left})" if self._groups(self.left) else left,
            f"({right})" if self._groups(self.right, right=True) else right,
        )

    def kinds(self, stage: Stage) -> Kinds:
        allowed = (Kind.NUMBER, Kind.DATE) if self.sign in "+-" else (Kind.NUMBER,)
        left, right = (side.kinds(stage).require(self.sign, side.text(), *allowed) for side in self._sides())
        named = (self.left.text(), left), (self.right.text(), right)
        if self.sign in "*/":
            self._check_percentages(stage)
            units = ["" if stage.is_share(side) else side.unit for side in (left, right)]
            return Kinds.of(Kind.NUMBER, unit="" if units[1] else units[0])
        if left.may_be(Kind.DATE) and right.may_be(Kind.DATE) and self.sign == "-":
            return Kinds(left.kinds | {Kind.NUMBER}) if right.may_be(Kind.NUMBER) else NUMBERS
        if not left.may_be(Kind.NUMBER) and not right.may_be(Kind.NUMBER):
            raise KindError(f"cannot add two dates, {named[0][0]} and {named[1][0]}")
        if left.may_be(Kind.DATE) or right.may_be(Kind.DATE):
            if (unit := left.unit or right.unit) and stage.signature.dimension(unit) != "time":
                raise KindError(f"a date moves by a time, such as 30 days, not by {unit}")
            return Kinds.of(Kind.NUMBER, Kind.DATE)
        stage.alike("add" if self.sign == "+" else "subtract", *named)
        return Kinds.of(Kind.NUMBER, unit=left.unit or right.unit)

    def is_dated(self) -> bool:
        return self.left.is_dated() != self.right.is_dated()

    def _check_percentages(self, stage: Stage) -> None:
        """Refuse `price * discount / 100`, which would divide by 100 twice."""
        if self.sign != "/" or self.right != _HUNDRED:
            return
        for part in self.left.walk():
            if isinstance(part, Arithmetic) and part.sign == "*":
                for side, other in (part._sides(), part._sides()[::-1]):
                    if not isinstance(other, Constant) and stage.is_share(side.kinds(stage)):
                        raise KindError(
                            f"{side.text()} is a percentage, so it already counts as hundredths; "
                            "leave out / 100"
                        )

    def _sides(self) -> tuple[Expression, Expression]:
        return self.left, self.right

    def _groups(self, side: Expression, right: bool = False) -> bool:
        """Whether a side needs brackets."""
        if not isinstance(side, Arithmetic):
            return isinstance(side, Condition)
        outer, inner = (sign in "*/" for sign in (self.sign, side.sign))
        return inner < outer or (right and inner == outer)


@dataclass(frozen=True, slots=True)
class Aggregation(Expression):
    """One value from all that a member reaches, or that the members of a group reach.

    Each member counts each fact that it reaches once, so equal values are different facts. `count` counts
    the nodes that each member reaches, or with no `value` the members. With `distinct`, equal values count
    once in all. Only what meets the condition `where` counts. Over nothing, a count and a sum are 0, and the
    others are missing.
    """

    function: Function
    value: Expression | None = None
    where: Condition | None = None
    distinct: bool = False

    def text(self) -> str:
        value = self.value.argument() if self.value else "self" if self.where else ""
        value = re.sub(r"^(distinct|where)\b(?![.-])", r'"\1"', value)  # a relation of such a name
        where = f" where {self.where.text()}" if self.where else ""
        return f"{self.function}({'distinct ' * self.distinct}{value}{where})"

    def words(self) -> str:
        value, function = self.value or Column(()), FUNCTION_WORDS[self.function]
        where = f" (where {self.where.words()})" if self.where else ""
        if self.function == "count" and value == Column(()):
            return f"count{where}"
        function = DATE_WORDS.get(function, function) if value.is_dated() else function
        words = f"({value.words()})" if isinstance(value, Arithmetic) else value.words()
        if self.function != "count" and isinstance(value, Column) and _is_possessive(value.path):
            function += " of the"
        return f"{function} {'different ' * self.distinct}{words}{where}"

    def is_dated(self) -> bool:
        return self.function != "count" and self.value is not None and self.value.is_dated()

    def kinds(self, stage: Stage) -> Kinds:
        inner, value = stage.within or stage, self.value or Column(())
        if self.where:
            self.where.check(inner)
        kinds = value.kinds(inner)
        if self.function == "count":
            return NUMBERS
        if self.function in ("minimum", "maximum"):
            return kinds
        allowed = (Kind.NUMBER, Kind.DATE) if self.function == "median" else (Kind.NUMBER,)
        return kinds.require(self.function, "the set" if value == Column(()) else value.text(), *allowed)


def _is_possessive(path: Path) -> bool:
    return len(path) > 1 and isinstance(path[0], EdgeToRows)


def tally(path: Path, of: Plan | None = None) -> Aggregation:
    """How many nodes a path leads to."""
    return Aggregation("count", Column(path, of))
