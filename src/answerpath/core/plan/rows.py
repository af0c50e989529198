"""The steps that work on expressions: filters, groups, order, and tables."""

from dataclasses import dataclass, replace
from typing import Literal

from answerpath.core.plan.base import Condition, End, Expression, Operator, Start, Step
from answerpath.core.plan.expressions import DATE_WORDS, Column
from answerpath.core.plan.kinds import Stage
from answerpath.core.plan.paths import Path, print_path, say_path
from answerpath.core.plan.spelling import listed, quote
from answerpath.core.terms import Kind


def print_columns(columns: tuple[Expression, ...], headings: tuple[str, ...]) -> str:
    named = (f" as {quote(heading)}" if heading else "" for heading in headings or ("",) * len(columns))
    return ", ".join(column.argument() + name for column, name in zip(columns, named, strict=True))


def say_columns(columns: tuple[Expression, ...]) -> str:
    return listed(
        [
            f"whether {c.words()}" if isinstance(c, Condition) else "name" if c == Column(()) else c.words()
            for c in columns
        ]
    )


@dataclass(frozen=True, slots=True)
class Filter(Step):
    """Keep the members that meet a condition."""

    condition: Condition

    def statement(self) -> str:
        return f"where({self.condition.text()})"

    def instruction(self, start: Start) -> str:
        return f"keep those whose {self.condition.words()}"

    def after(self, stage: Stage) -> Stage:
        self.condition.check(stage)
        return stage


@dataclass(frozen=True, slots=True)
class Each(Step):
    """Take each member once for each node that `path` leads to, as a join does. One with none is dropped.

    Until the next `Follow`, every path that starts this way goes through that node.
    """

    path: Path

    def statement(self) -> str:
        return f"each({print_path(self.path)})"

    def instruction(self, start: Start) -> str:
        return f"take each once for each of its {say_path(self.path)}"

    def after(self, stage: Stage) -> Stage:
        return stage


@dataclass(frozen=True, slots=True)
class Group(Step):
    """Replace the members by groups of those with equal keys. Those with no key make a group too.

    A member with several keys is in several groups. Aggregates then range over a group's members.
    """

    keys: tuple[Expression, ...]

    def statement(self) -> str:
        return f"group({print_columns(self.keys, ())})"

    def instruction(self, start: Start) -> str:
        return f"group them by {say_columns(self.keys)}"

    def after(self, stage: Stage) -> Stage:
        kinds = [key.kinds(stage) for key in self.keys]
        return Stage(stage.signature, kinds[-1], "groups", len(kinds), stage)


@dataclass(frozen=True, slots=True)
class Best(Step):
    """Keep the `k` members with the highest (or `lowest`) key, best first, and any that tie with the last.

    A member's key is its best number or date. Those with none are dropped.
    """

    key: Expression
    lowest: bool = False
    k: int = 1

    def statement(self) -> str:
        return f"{self._word()}({self.key.argument()}{'' if self.k == 1 else f', {self.k}'})"

    def instruction(self, start: Start) -> str:
        best = DATE_WORDS[self._word()] if self.key.is_dated() else self._word()
        return f"keep the {'one' if self.k == 1 else self.k} with the {best} {self.key.words()}"

    def after(self, stage: Stage) -> Stage:
        holder = "the set" if self.key == Column(()) else self.key.text()
        self.key.kinds(stage).require(self._word(), holder, Kind.NUMBER, Kind.DATE)
        return stage

    def _word(self) -> str:
        return "lowest" if self.lowest else "highest"


@dataclass(frozen=True, slots=True)
class SortKey(Operator):
    value: Expression
    descending: bool = False


@dataclass(frozen=True, slots=True)
class Order(Step):
    """Sort by each key in turn: numbers and dates by size, then names by the alphabet, then what is missing.

    A member with several values goes by the one that comes first. Members whose keys are all equal tie.
    """

    keys: tuple[SortKey, ...]

    def statement(self) -> str:
        return f"order({', '.join(k.value.argument() + ' descending' * k.descending for k in self.keys)})"

    def instruction(self, start: Start) -> str:
        keys = (
            say_columns((key.value,))
            + f", {'latest' if key.value.is_dated() else 'highest'} first" * key.descending
            for key in self.keys
        )
        return f"sort them by {', then by '.join(keys)}"

    def after(self, stage: Stage) -> Stage:
        for key in self.keys:
            key.value.kinds(stage)
        return stage


@dataclass(frozen=True, slots=True)
class Slice(Step):
    """Keep a part of the order, or with no order of the source's. No tie is cut.

    `first` and `last` keep `n` members and any that tie with them, and `skip` keeps what `first` does not.
    `nth` keeps those with the nth different key.
    """

    part: Literal["first", "last", "skip", "nth"]
    n: int = 1

    def statement(self) -> str:
        return self.part if self.n == 1 and self.part in ("first", "last") else f"{self.part}({self.n})"

    def instruction(self, start: Start) -> str:
        if self.part == "nth":
            return f"keep those in place {self.n}"
        part = "leave out the first" if self.part == "skip" else f"keep the {self.part}"
        return part if self.n == 1 else f"{part} {self.n}"

    def after(self, stage: Stage) -> Stage:
        return stage


@dataclass(frozen=True, slots=True)
class Shift(Step):
    """Replace each row by the one after it in its table, or the one before."""

    to: Literal["next", "previous"]

    def statement(self) -> str:
        return self.to

    def instruction(self, start: Start) -> str:
        return f"go to the {self.to} row"

    def after(self, stage: Stage) -> Stage:
        return stage.single(self.to)


@dataclass(frozen=True, slots=True)
class Table(Step, End):
    """Rows: for each member, one for each different combination of its columns' values.

    Columns that start along the same path stay on one related node. A column with no value is None, and the
    last holds the answers. `headings` is empty, or has one for each column, which may be empty. A table is
    a step only where set operations, `Distinct`, `Count` or `Exists` follow it.
    """

    columns: tuple[Expression, ...]
    headings: tuple[str, ...] = ()

    def statement(self) -> str:
        return f"table({print_columns(self.columns, self.headings)})"

    def instruction(self, start: Start) -> str:
        verb = "say" if isinstance(self.columns[0], Condition) else "give its"
        return f"for each, {verb} {say_columns(self.columns)}"

    def after(self, stage: Stage) -> Stage:
        kinds = [column.kinds(stage) for column in self.columns]
        return replace(stage.of(kinds[-1]), form="rows", width=len(kinds))


@dataclass(frozen=True, slots=True)
class Distinct(Step):
    """Keep the first of equal rows."""

    def statement(self) -> str:
        return "distinct"

    def instruction(self, start: Start) -> str:
        return "leave out repeats"

    def after(self, stage: Stage) -> Stage:
        return stage

    def takes_rows(self) -> bool:
        return True
