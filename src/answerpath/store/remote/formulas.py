"""Formulas: expressions in a form that belongs to no query language, and how a language writes them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, NamedTuple

from answerpath.core.plan import Edge
from answerpath.store.remote.comparisons import Value, comparison

_WIDEST = 8  # parts of one `and` or `or`: servers parse by recursion


@dataclass(frozen=True, slots=True)
class Formula:
    """An operation on formulas, texts and floats. A test is true or false, and never unknown."""

    name: str
    parts: tuple[Any, ...] = ()


def call(name: str, *parts: Any) -> Formula:
    return Formula(name, parts)


MEMBER = call("variable", 0)
TRUE, FALSE = call("true"), call("false")


def every(tests: Iterable[Formula]) -> Formula:
    return _joined("and", list(tests), TRUE, FALSE)


def either(tests: Iterable[Formula]) -> Formula:
    return _joined("or", list(tests), FALSE, TRUE)


def negated(test: Formula) -> Formula:
    return {TRUE: FALSE, FALSE: TRUE}.get(test) or call("not", test)


def _joined(name: str, tests: list[Formula], neutral: Formula, deciding: Formula) -> Formula:
    if deciding in tests:
        return deciding
    tests = [test for test in dict.fromkeys(tests) if test != neutral]
    while len(tests) > 1:
        tests = [call(name, *tests[at : at + _WIDEST]) for at in range(0, len(tests), _WIDEST)]
    return tests[0] if tests else neutral


class Join(NamedTuple):
    """Bind `end` to each node that an edge leads to from `start`, or if `optional` to none."""

    start: Formula
    edge: Edge
    end: Formula
    optional: bool = False


class Rows(NamedTuple):
    """The ways to bind each member's joins that pass a test."""

    joins: tuple[Join, ...] = ()
    test: Formula = TRUE


class Writer(ABC):
    """Writes formulas about the members in one variable. Text enters a query only through `constant`."""

    TEMPLATES: ClassVar[Mapping[str, str]]

    def __init__(self, member: str, new_variable: Callable[[], str]) -> None:
        self._variables, self._new_variable = {MEMBER: member}, new_variable

    def write(self, formula: Formula | str | float) -> str:
        if not isinstance(formula, Formula):
            return self.constant(formula)
        match formula.name, formula.parts:
            case "variable", _:
                if formula not in self._variables:
                    self._variables[formula] = self._new_variable()
                return self._variables[formula]
            case "some", (join, test):
                return self.some(join, test)
            case "named", (node, name, test):
                return self.named(self.write(node), partial(self._written_with, test, name))
            case "passes", (node, operator, bounds):
                test = comparison(self.value(node), operator, bounds)
                return self.TEMPLATES["known"].format(test)
            case "kind", (node,):
                return self.kind(node)
            case "float" | "string" as name, (node,):
                return self.TEMPLATES[name].format(self.literal(node))
            case "and" | "or" as name, tests:
                return f"({self.TEMPLATES[name].join(map(self.write, tests))})"
            case "slice", (text, start, length):
                return self.TEMPLATES["slice"].format(self.write(text), int(start), int(length))
            case "<" | "<=" | "=" | ">=" | ">" | "+" | "-" | "*" | "/" as sign, (left, right):
                return f"({self.write(left)} {sign} {self.write(right)})"
        return self.TEMPLATES[formula.name].format(*map(self.write, formula.parts))

    def literal(self, variable: Formula) -> str:
        """A variable, where only a value can stand."""
        return self.write(variable)

    @abstractmethod
    def rows(self, rows: Rows) -> str:
        """What follows the clauses that bind the member."""

    @abstractmethod
    def constant(self, value: str | float) -> str: ...

    @abstractmethod
    def value(self, variable: Formula) -> Value: ...

    @abstractmethod
    def kind(self, variable: Formula) -> str:
        """The number of its `Kind`."""

    @abstractmethod
    def some(self, join: Join, test: Formula) -> str:
        """Whether some way to bind a join passes a test."""

    @abstractmethod
    def named(self, node: str, test: Callable[[str], str]) -> str:
        """Whether an entity's name passes a test, which is written for a given expression."""

    def _written_with(self, formula: Formula, variable: Formula, expression: str) -> str:
        self._variables[variable] = expression
        return self.write(formula)
