"""Conditions. A comparison with a missing value is false, and `not` keeps whatever its condition does not.

Where a path leads to several nodes, one that passes is enough. Conditions joined by `and` that go through
the same related node are about one such node.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal

from answerpath.core.plan.base import Condition, Expression, Operator, Plan, Start, Step
from answerpath.core.plan.expressions import Column, Constant, Subplan, tally
from answerpath.core.plan.kinds import KindError, Kinds, Stage
from answerpath.core.plan.paths import Path, print_path, say_path
from answerpath.core.plan.spelling import listed, print_term, quote, say_terms
from answerpath.core.terms import Kind, Term

Comparison = Literal["<", "<=", "=", "!=", ">=", ">"]

_COMPARISONS = {
    "<": "less than",
    "<=": "at most",
    "=": "exactly",
    "!=": "other than",
    ">=": "at least",
    ">": "more than",
}
_DATE_COMPARISONS = {"<": "earlier than", "<=": "no later than", ">=": "no earlier than", ">": "later than"}
_MEASURED, _NAMED = (Kind.NUMBER, Kind.DATE), (Kind.ENTITY, Kind.TEXT)


_OPPOSITES: dict[Comparison, Comparison] = {"<=": ">", ">=": "<", "!=": "="}


def _compares(operator: Comparison, value: str, dated: bool, negate: bool = False) -> str:
    if negate and operator in _OPPOSITES:  # "is not at most" is hard to follow
        return f"is missing or {_compares(_OPPOSITES[operator], value, dated).removeprefix('is ')}"
    comparison = (dated and _DATE_COMPARISONS.get(operator)) or _COMPARISONS[operator]
    return f"is {'not ' * negate}{value if operator == '=' else f'{comparison} {value}'}"


def _check_comparable(stage: Stage, operator: str, left: tuple[str, Kinds], right: tuple[str, Kinds]) -> None:
    """Each side is its text and its kinds. Any two nodes can be the same or not."""
    ordered = any(left[1].may_be(*scale) and right[1].may_be(*scale) for scale in (_MEASURED, _NAMED))
    if not ordered and operator not in ("=", "!="):
        raise KindError(
            f"cannot compare {left[0]}, which holds {left[1].words()}, with {right[0]} ({right[1].words()})"
        )
    stage.alike("compare", left, right)


def _bound(value: Expression) -> str:
    """The right side of a comparison, where a name alone in quotes is a value and not a relation."""
    if isinstance(value, Constant) and value.term.kind is Kind.ENTITY:
        return print_term(value.term)
    text = value.argument()
    lone = isinstance(value, Column) and len(value.path) == 1
    return f"self/{text}" if lone and (text.startswith('"') or text in ("true", "false")) else text


@dataclass(frozen=True, slots=True)
class Among(Operator):
    """Test: the node is in another plan's set."""

    plan: Plan


@dataclass(frozen=True, slots=True)
class Compare(Operator):
    """Test: the value stands in this relation to `value`, or to any value in another plan's result.

    Numbers compare with numbers and dates with dates. A date known to a coarser precision, or a whole number
    read as a year, compares at that precision: 1995-12-15 is `= 1995` and is not `> 1995`.
    """

    operator: Comparison
    value: Term | Plan


@dataclass(frozen=True, slots=True)
class Contains(Operator):
    """Test: a text value, or an entity's name, holds this text, whatever its case."""

    text: str


@dataclass(frozen=True, slots=True)
class Tally(Operator):
    """Test on all that a path leads to: their number, which may be zero, stands in this relation to `count`.

    With `of`, only the nodes in that plan's set are counted.
    """

    operator: Comparison
    count: int
    of: Plan | None = None


Test = Among | Compare | Contains | Tally


@dataclass(frozen=True, slots=True)
class Where(Step, Condition):
    """`path` leads to something that passes `test` (to anything, with no test), or with `negate` does not.

    As a step it keeps such members. With an empty path and `Among`, that is intersection or difference.
    """

    path: Path
    test: Test | None = None
    negate: bool = False

    @property
    def other(self) -> Plan | None:
        """The plan whose set this intersects with, or takes away."""
        return self.test.plan if not self.path and isinstance(self.test, Among) else None

    def text(self) -> str:
        if self.test is None and self.negate:
            return f"{print_path(self.path)} is missing"
        return self._written(lambda plan: f"({plan.text()})")

    def argument(self) -> str:
        bare = self.test is None and not self.negate  # which would be read as a column
        return f"({self.text()}{' is not missing' * bare})"

    def statement(self) -> str:
        if self.other:
            return f"{'except' if self.negate else 'intersect'}({self.other.text()})"
        return f"where({self._written(Plan.text)})"

    def _written(self, inner: Callable[[Plan], str]) -> str:
        text = print_path(self.path)
        match self.test:
            case Among(plan):
                text += f" in {inner(plan)}"
            case Compare(operator, value):
                text += f" {operator} {print_term(value) if isinstance(value, Term) else inner(value)}"
            case Contains(part):
                text += f" contains {quote(part)}"
            case Tally(operator, count, of):
                text = f"{tally(self.path, of).text()} {operator} {count}"
        return "not " * self.negate + text

    def words(self) -> str:
        subject, dated, negate = say_path(self.path), Column(self.path).is_dated(), self.negate
        match self.test:
            case Among(plan):
                return f"{subject} {_compares('=', plan.words(), False, negate)}"
            case Compare(operator, Term() as value):
                dated = dated or value.kind is Kind.DATE
                return f"{subject} {_compares(operator, say_terms([value]), dated, negate)}"
            case Compare(operator, Plan() as plan):
                return f"{subject} {_compares(operator, plan.words(), dated, negate)}"
            case Contains(part):
                matches = Matches("contains", Column(self.path), part)
                return matches.denial() if negate else matches.words()
            case Tally(operator, count, of):
                return f"{tally(self.path, of).words()} {_compares(operator, str(count), False, negate)}"
        return f"{subject} is {'missing' if negate else 'known'}"

    def denial(self) -> str:
        return replace(self, negate=not self.negate).words()

    def instruction(self, start: Start) -> str:
        those = f"those whose {replace(self, negate=False).words()}"
        if self.other:
            those = f"those in {self.other.words()}"
        elif isinstance(test := self.test, Tally):
            those = f"those with {_COMPARISONS[test.operator]} {test.count} of "
            those += Column(self.path, test.of).words()
        elif test is None:
            those = f"those that have {say_path(self.path)}" if self.path else "them all"
        return f"{'leave out' if self.negate else 'keep'} {those}"

    def check(self, stage: Stage) -> None:
        left = print_path(self.path), Column(self.path).kinds(stage)
        match self.test:
            case Among(plan) if self.other and stage.form == "rows":
                check_width(stage, plan)
            case Among(plan) | Tally(of=Plan() as plan):
                plan.check(stage.signature)
            case Compare(operator, Term() as value):
                _check_comparable(stage, operator, left, (print_term(value), Kinds.of(value.kind)))
            case Compare(operator, Plan() as plan):
                right = f"({plan.text()})", plan.check(stage.signature).members
                _check_comparable(stage, operator, left, right)

    def after(self, stage: Stage) -> Stage:
        self.check(stage)
        return stage

    def takes_rows(self) -> bool:
        return self.other is not None


def check_width(stage: Stage, plan: Plan) -> Stage:
    """What another plan gives, if its rows can be combined with those of a stage."""
    other = plan.check(stage.signature)
    if stage.form == "rows" and other.width != stage.width:
        raise KindError(f"rows of {stage.width} columns cannot be combined with rows of {other.width}")
    return other


@dataclass(frozen=True, slots=True)
class Compared(Condition):
    """One expression against another. Numbers and dates compare as in `Compare`, and names by the alphabet.

    A number with no unit is taken to be in that of the other side.
    """

    operator: Comparison
    left: Expression
    right: Expression

    def text(self) -> str:
        return f"{self.left.argument()} {self.operator} {_bound(self.right)}"

    def words(self, negate: bool = False) -> str:
        dated = self.left.is_dated() or self.right.is_dated()
        return f"{self.left.words()} {_compares(self.operator, self.right.words(), dated, negate)}"

    def denial(self) -> str:
        return self.words(negate=True)

    def check(self, stage: Stage) -> None:
        left, right = ((side.text(), side.kinds(stage)) for side in (self.left, self.right))
        _check_comparable(stage, self.operator, left, right)
        if all(isinstance(side, Column) and side.path for side in (self.left, self.right)):
            for link, number in ((left, right), (right, left)):
                if link[1].kinds == {Kind.ENTITY} and number[1].kinds == {Kind.NUMBER}:
                    raise KindError(
                        f"{link[0]} leads to entities and {number[0]} holds numbers, so they are never "
                        f"equal; compare a column of the entity, as in {link[0]}/id"
                    )


@dataclass(frozen=True, slots=True)
class Between(Condition):
    """Both bounds are included."""

    value: Expression
    low: Expression
    high: Expression

    def sides(self) -> tuple[Compared, Compared]:
        return Compared(">=", self.value, self.low), Compared("<=", self.value, self.high)

    def text(self) -> str:
        return f"{self.value.argument()} between {_bound(self.low)} and {_bound(self.high)}"

    def words(self) -> str:
        return f"{self.value.words()} is from {self.low.words()} to {self.high.words()}"

    def denial(self) -> str:
        return f"{self.value.words()} is not from {self.low.words()} to {self.high.words()}"

    def check(self, stage: Stage) -> None:
        for side in self.sides():
            side.check(stage)


@dataclass(frozen=True, slots=True)
class Within(Condition):
    """An expression's value is one of another plan's answers."""

    value: Expression
    plan: Plan

    def text(self) -> str:
        return f"{self.value.argument()} in ({self.plan.text()})"

    def words(self) -> str:
        return f"{self.value.words()} is {self.plan.words()}"

    def denial(self) -> str:
        return f"{self.value.words()} is not {self.plan.words()}"

    def check(self, stage: Stage) -> None:
        Compared("=", self.value, Subplan(self.plan)).check(stage)


@dataclass(frozen=True, slots=True)
class Matches(Condition):
    """A value as it is shown holds this text, whatever its case."""

    how: Literal["starts with", "ends with", "contains"]
    value: Expression
    part: str

    def text(self) -> str:
        return f"{self.value.argument()} {self.how} {quote(self.part)}"

    def words(self) -> str:
        return f"{self._subject()} {self.how} “{self.part}”"

    def denial(self) -> str:
        verb, *rest = self.how.split()
        return " ".join([self._subject(), "does not", verb.removesuffix("s"), *rest, f"“{self.part}”"])

    def _subject(self) -> str:
        return "name" if self.value == Column(()) else self.value.words()

    def check(self, stage: Stage) -> None:
        self.value.kinds(stage)


@dataclass(frozen=True, slots=True)
class Missing(Condition):
    """An expression has no value. For a path, this is `Where` with no test."""

    value: Expression

    def text(self) -> str:
        return f"{self.value.argument()} is missing"

    def words(self) -> str:
        return f"{self.value.words()} is missing"

    def denial(self) -> str:
        return f"{self.value.words()} is known"

    def check(self, stage: Stage) -> None:
        self.value.kinds(stage)


@dataclass(frozen=True, slots=True)
class Not(Condition):
    condition: Condition

    def text(self) -> str:
        return f"not ({self.condition.text()})"

    def words(self) -> str:
        return self.condition.denial()

    def denial(self) -> str:
        return self.condition.words()

    def check(self, stage: Stage) -> None:
        self.condition.check(stage)


@dataclass(frozen=True, slots=True)
class _Joined(Condition):
    conditions: tuple[Condition, ...]

    def text(self) -> str:
        texts = (part.argument() if isinstance(part, _Joined) else part.text() for part in self.conditions)
        return f" {self._word()} ".join(texts)

    def words(self) -> str:
        return self._clauses([part.words() for part in self.conditions], self._word())

    def denial(self) -> str:
        word = "and" if self._word() == "or" else "or"
        return self._clauses([part.denial() for part in self.conditions], word)

    def _clauses(self, clauses: list[str], word: str) -> str:
        inner = (part.condition if isinstance(part, Not) else part for part in self.conditions)
        pairs = zip(clauses, inner, strict=True)
        return listed([f"({clause})" if isinstance(c, _Joined) else clause for clause, c in pairs], word)

    def check(self, stage: Stage) -> None:
        for condition in self.conditions:
            condition.check(stage)

    def _word(self) -> str:
        return type(self).__name__.lower()


@dataclass(frozen=True, slots=True)
class And(_Joined):
    """Every condition holds."""


@dataclass(frozen=True, slots=True)
class Or(_Joined):
    """Some condition holds."""


def all_of(conditions: Iterable[Condition]) -> Condition:
    parts = tuple(part for c in conditions for part in (c.conditions if isinstance(c, And) else (c,)))
    return parts[0] if len(parts) == 1 else And(parts)


def any_of(conditions: Iterable[Condition]) -> Condition:
    parts = tuple(part for c in conditions for part in (c.conditions if isinstance(c, Or) else (c,)))
    return parts[0] if len(parts) == 1 else Or(parts)


def negation(condition: Condition) -> Condition:
    if isinstance(condition, Where):
        return replace(condition, negate=not condition.negate)
    return condition.condition if isinstance(condition, Not) else Not(condition)
