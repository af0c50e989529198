"""What an expression may give, as far as is known before a plan runs."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal, Protocol

from answerpath.core.errors import InputError
from answerpath.core.plan.paths import Edge
from answerpath.core.plan.spelling import listed
from answerpath.core.terms import Kind

_NOUNS = {
    Kind.ENTITY: "names",
    Kind.TEXT: "text",
    Kind.NUMBER: "numbers",
    Kind.DATE: "dates",
    Kind.BOOLEAN: "truth values",
}


class KindError(InputError):
    """A plan asks something of values that their kind or unit does not allow."""


@dataclass(frozen=True, slots=True)
class Kinds:
    """The kinds that values may have, and the unit of their numbers if they have just one."""

    kinds: frozenset[Kind]
    unit: str = ""

    @classmethod
    def of(cls, *kinds: Kind, unit: str = "") -> Kinds:
        return cls(frozenset(kinds), unit)

    def may_be(self, *kinds: Kind) -> bool:
        return not self.kinds.isdisjoint(kinds)

    def words(self) -> str:
        return listed([_NOUNS[kind] for kind in sorted(self.kinds)])

    def require(self, user: str, holder: str, *kinds: Kind) -> Kinds:
        """Those of `kinds` that the values may have. `user` is an operator, and `holder` its operand."""
        if not self.may_be(*kinds):
            wanted = listed([_NOUNS[kind] for kind in kinds], "or")
            raise KindError(f"{user} needs {wanted}, but {holder} holds {self.words()}")
        return Kinds(self.kinds.intersection(kinds), self.unit)


ANY = Kinds.of(*Kind)
ENTITIES, TEXTS, NUMBERS, DATES, TRUTHS = map(Kinds.of, Kind)


class Signature(Protocol):
    """What a check must know of a graph and of units."""

    def leads_to(self, edge: Edge) -> Kinds: ...

    def dimension(self, unit: str) -> str:
        """Raises `KindError` for a unit that is not known."""


@dataclass(frozen=True, slots=True)
class Stage:
    """What a plan has reached at some step. For rows, `members` is of the last column.

    `within` is what each group was made of.
    """

    signature: Signature
    members: Kinds = ANY
    form: Literal["nodes", "groups", "rows"] = "nodes"
    width: int = 1
    within: Stage | None = None

    def of(self, members: Kinds) -> Stage:
        return Stage(self.signature, members)

    def single(self, user: str) -> Stage:
        """The stage, if each member is one node or value."""
        if self.width > 1:
            raise KindError(
                f"{user} needs one value for each member, but these {self.form} have {self.width}"
            )
        return replace(self, form="nodes", within=None)

    def is_share(self, kinds: Kinds) -> bool:
        return bool(kinds.unit) and self.signature.dimension(kinds.unit) == "share"

    def alike(self, verb: str, left: tuple[str, Kinds], right: tuple[str, Kinds]) -> None:
        """Refuse units of different dimensions. Each side is its text and its kinds."""
        units = left[1].unit, right[1].unit
        if all(units) and len(set(map(self.signature.dimension, units))) > 1:
            raise unlike_units(verb, (left[0], units[0]), (right[0], units[1]))


def unlike_units(verb: str, left: tuple[str, str], right: tuple[str, str]) -> KindError:
    """Each side is its text and its unit."""
    return KindError(
        f"cannot {verb} {left[0]} (in {left[1]}) and {right[0]} (in {right[1]}): no fixed rate converts "
        "one unit to the other"
    )
