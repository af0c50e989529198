"""An expression with what is known of its values, and the ways in which a question's words can fail it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from answerpath.core.plan import Column, Comparison, Condition, Expression, Path
from answerpath.core.plan.spelling import listed
from answerpath.core.terms import Term
from answerpath.language.names import fold, spaced
from answerpath.language.units import Unit, read_unit
from answerpath.planner.network.schema import ColumnInfo, ColumnKind
from answerpath.planner.network.sketch import SketchError


@dataclass(frozen=True, slots=True)
class Operand:
    expression: Expression
    kind: ColumnKind
    unit: str = ""
    column: ColumnInfo | None = None  # that its values come from
    row: Path | None = None  # the way to the row that has them, if they are that row's own cells
    table: str = ""  # whose rows it gives, if it is a link
    part: str = ""  # `month` and the like, if it is that part of `whole`
    whole: Operand | None = None

    @property
    def heading(self) -> str:
        return spaced(self.column.name if self.column else self.part or self.table or "value")


def cell_of(row: Path, column: ColumnInfo) -> Operand:
    return Operand(Column((*row, column.edge)), column.kind, column.unit, column, row, column.target)


def units_told(heading: str) -> list[Unit]:
    """The units that a heading mentions anywhere, for where the question has one of their dimension."""
    words = fold(heading).split()
    spellings = ["".join(words), *(word for word in words if len(word) > 2), *["years"] * ("age" in words)]
    spellings += [form for word in words[1:][-1:] for form in (f"°{word}", word)]
    return list(dict.fromkeys(filter(None, map(read_unit, spellings))))


class Resolved(NamedTuple):
    """`said` is what the words were taken for, and `sign` how that is compared: `since` changes it."""

    condition: Condition
    fit: float
    said: str
    sign: Comparison = "="
    among: tuple[Operand, tuple[Term, ...]] | None = None  # if that is all that the condition tests


class Unresolved(SketchError):
    """Some words are no value of what they are compared with. `near` are values that are like them."""

    def __init__(self, words: str, column: str, near: Sequence[str] = (), reason: str = "") -> None:
        hint = f" Did you mean {listed([f'“{name}”' for name in near], 'or')}?" if near else ""
        super().__init__((reason or f"No {column} is “{words}”.") + hint)
        self.words, self.column, self.near = words, column, tuple(near)


class Lacking(SketchError):
    """The question asks for something that no column holds."""

    def __init__(self, words: str) -> None:
        super().__init__(f"The data holds nothing about “{words}”.")
        self.words = words
