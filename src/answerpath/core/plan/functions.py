"""Functions of values: rounding, parts of dates, today, a row's position, and changes of unit."""

from dataclasses import dataclass
from typing import NamedTuple

from answerpath.core.plan.base import Expression
from answerpath.core.plan.kinds import ANY, DATES, NUMBERS, TEXTS, Kinds, Stage
from answerpath.core.plan.spelling import quote
from answerpath.core.terms import Kind


class Definition(NamedTuple):
    """The last `optional` arguments may be left out. With no `gives`, it gives what its first does."""

    words: str
    takes: tuple[Kinds, ...] = ()
    gives: Kinds | None = NUMBERS
    optional: int = 0


_YEARS = Kinds.of(Kind.NUMBER, Kind.DATE)  # a whole number may be a year
_WRITTEN = Kinds.of(Kind.ENTITY, Kind.TEXT, Kind.NUMBER)

FUNCTIONS = {
    "today": Definition("today", gives=DATES),
    "position": Definition("position"),
    "round": Definition("rounded {}", (NUMBERS, NUMBERS), None, optional=1),
    "floor": Definition("{} rounded down", (NUMBERS,), None),
    "ceiling": Definition("{} rounded up", (NUMBERS,), None),
    "absolute": Definition("size of {}", (NUMBERS,), None),
    "year": Definition("year of {}", (_YEARS,)),
    **{
        part: Definition(f"{part} of {{}}", (DATES,))
        for part in ("quarter", "month", "week", "day", "weekday", "hour", "minute")
    },
    **{
        f"calendar_{part}": Definition(f"{part} of {{}}", (DATES,), DATES)
        for part in ("month", "week", "day")
    },
    "calendar_quarter": Definition("quarter of {}", (DATES,), TEXTS),
    "years_between": Definition("whole years from {} to {}", (_YEARS, _YEARS)),
    "months_between": Definition("whole months from {} to {}", (DATES, DATES)),
    "length": Definition("length of {}", (ANY,)),
    "number": Definition("number in {}", (_WRITTEN,)),
    "seconds": Definition("seconds in {}", (_WRITTEN,)),
    "either": Definition("{} or else {}", (ANY, ANY), ANY),
}


@dataclass(frozen=True, slots=True)
class Call(Expression):
    """One of `FUNCTIONS`. A part that a date is not known to is missing."""

    function: str
    arguments: tuple[Expression, ...] = ()

    def text(self) -> str:
        written = self.arguments[: len(FUNCTIONS[self.function].takes)]  # a run adds its day to `today`
        return f"{self.function}({', '.join(argument.argument() for argument in written)})"

    def words(self) -> str:
        words = [argument.words() for argument in self.arguments]
        if self.function == "round" and len(words) == 2:
            return f"{words[0]} to {words[1]} decimal place{'s' * (words[1] != '1')}"
        return FUNCTIONS[self.function].words.format(*words)

    def kinds(self, stage: Stage) -> Kinds:
        definition = FUNCTIONS[self.function]
        given = [
            argument.kinds(stage).require(self.function, argument.text(), *sorted(wanted.kinds))
            for argument, wanted in zip(self.arguments, definition.takes, strict=False)
        ]
        if self.function == "either":
            stage.alike(
                "choose between", *((a.text(), k) for a, k in zip(self.arguments, given, strict=True))
            )
            return Kinds(
                given[0].kinds | given[1].kinds, given[0].unit if len({k.unit for k in given}) == 1 else ""
            )
        return definition.gives or given[0]

    def is_dated(self) -> bool:
        gives = FUNCTIONS[self.function].gives
        return gives == DATES or (gives == ANY and self.arguments[0].is_dated())


@dataclass(frozen=True, slots=True)
class Convert(Expression):
    """A number in another unit of its dimension."""

    value: Expression
    unit: str

    def text(self) -> str:
        return f"convert({self.value.argument()}, {quote(self.unit)})"

    def words(self) -> str:
        return f"{self.value.words()} in {self.unit}"

    def kinds(self, stage: Stage) -> Kinds:
        given, wanted = self.value.kinds(stage), Kinds.of(Kind.NUMBER, unit=self.unit)
        stage.signature.dimension(self.unit)
        given.require("convert", self.value.text(), Kind.NUMBER)
        stage.alike("convert between", (self.value.text(), given), ("the unit asked for", wanted))
        return wanted
