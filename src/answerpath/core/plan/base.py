"""A plan, and the sorts of operator that it is made of."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, ClassVar, Self

from answerpath.core.plan.kinds import TRUTHS, KindError, Kinds, Signature, Stage


class Operator:
    """A part of a plan. Each is a frozen dataclass, so the parts within it can be found from its fields."""

    __slots__ = ()

    def parts(self) -> Iterator[Operator]:
        """The operators that this one holds directly."""
        for field in fields(self):  # type: ignore[arg-type]
            value = getattr(self, field.name)
            items = value if isinstance(value, tuple) else (value,)
            yield from (item for item in items if isinstance(item, Operator))

    def walk(self) -> Iterator[Operator]:
        """This operator and all within it, those of inner plans included."""
        yield self
        for part in self.parts():
            yield from part.walk()

    def rewritten(self, rewrite: Callable[[Any], Any]) -> Self:
        """With each operator, edge and term that it holds directly passed through `rewrite`."""

        def each(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(each, value))
            return rewrite(value) if is_dataclass(value) else value

        changes = {field.name: each(getattr(self, field.name)) for field in fields(self)}  # type: ignore[arg-type]
        return replace(self, **changes)  # type: ignore[type-var]


class Expression(Operator, ABC):
    """What each member has, or what can be worked out from that."""

    __slots__ = ()

    @abstractmethod
    def text(self) -> str: ...

    @abstractmethod
    def words(self) -> str:
        """A noun phrase. Ids must already have been replaced by names."""

    @abstractmethod
    def kinds(self, stage: Stage) -> Kinds:
        """What it gives for the members of a stage. Raises `KindError`."""

    def argument(self) -> str:
        """Its text as a column, a key or an argument."""
        return self.text()

    def is_dated(self) -> bool:
        """Whether its words should be those for a date."""
        return False


class Condition(Expression):
    """True or false of each member. Its words are a clause that follows "those whose"."""

    __slots__ = ()

    @abstractmethod
    def check(self, stage: Stage) -> None: ...

    @abstractmethod
    def denial(self) -> str:
        """The words for its not holding."""

    def kinds(self, stage: Stage) -> Kinds:
        self.check(stage)
        return TRUTHS

    def argument(self) -> str:
        return f"({self.text()})"


class _Stated(Operator, ABC):
    """What stands between two bars."""

    __slots__ = ()

    @abstractmethod
    def statement(self) -> str: ...

    @abstractmethod
    def instruction(self, start: Start) -> str:
        """What it does in plain words, in a plan that has this start."""

    @abstractmethod
    def after(self, stage: Stage) -> Stage:
        """What it makes of a stage. Raises `KindError`."""

    def takes_rows(self) -> bool:
        """Whether it may follow `table`."""
        return False


class Start(_Stated):
    __slots__ = ()

    @abstractmethod
    def words(self, conjunction: str = "and") -> str: ...

    def instruction(self, start: Start) -> str:
        return f"start at {self.words()}"


class Step(_Stated):
    __slots__ = ()


class End(_Stated):
    __slots__ = ()
    ALONE: ClassVar[str] = ""
    """The word under which it may be a whole plan, with no start."""


@dataclass(frozen=True, slots=True)
class Plan(Operator):
    """A start, steps, and an optional end. With no end the result is the set itself."""

    start: Start
    steps: tuple[Step, ...] = ()
    end: End | None = None

    def then(self, step: Step) -> Plan:
        return Plan(self.start, (*self.steps, step))

    def ending(self, end: End) -> Plan:
        return Plan(self.start, self.steps, end)

    def text(self) -> str:
        if self.end and self._is_alone():
            return self.end.ALONE + "(" + self.end.statement().partition("(")[2]
        return " | ".join(part.statement() for part in self._stated())

    def instructions(self) -> list[str]:
        """One clause for the start, each step and the end. Ids must already have been replaced by names."""
        return [part.instruction(self.start) for part in self._stated()[self._is_alone() :]]

    def words(self) -> str:
        """As a noun phrase within another plan's words."""
        if not self.steps and self.end is None:
            return self.start.words("or")
        return f"({', then '.join(self.instructions())})"

    def check(self, signature: Signature) -> Stage:
        """What the plan gives. Raises `KindError` if it asks of values what their kind does not allow."""
        stage = Stage(signature)
        for part in self._stated():
            if stage.form == "rows" and not part.takes_rows():
                raise KindError(f"{part.statement()} cannot follow table(...); put it before")
            stage = part.after(stage)
        return stage

    def _stated(self) -> list[_Stated]:
        return [self.start, *self.steps, *([self.end] if self.end else [])]

    def _is_alone(self) -> bool:
        if not (self.end and self.end.ALONE) or self.steps:
            return False
        return self.start.statement() == "from()" and self.end.statement().startswith("summary(")
