"""The nodes of a graph, and the facts between them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from enum import IntEnum

LARGEST_EXPONENT = 400  # a larger or smaller number stays text


class Kind(IntEnum):
    """What a node is. The numbers are stored on disk."""

    ENTITY = 0
    TEXT = 1
    NUMBER = 2
    DATE = 3
    BOOLEAN = 4


@dataclass(frozen=True, slots=True, order=True)
class Term:
    """A node: an entity or a value. Equal values are one node, so facts can be walked back from them.

    `key` is an entity's id or IRI (`_:…` for a blank node), or a value's canonical text: `number_key` for
    a number, ISO 8601 to the precision known for a date (`1995`, `1995-12`, `1995-12-15`,
    `1995-12-15T20:30:00`, with `zone_key` after a time that has a zone), and `true` or `false`.
    """

    key: str
    kind: Kind = Kind.ENTITY


def number_key(number: int | float | Decimal | str) -> str:
    """Write a number with no exponent, sign on zero or trailing zeros: `1.50` and `15e-1` give `1.5`."""
    text = format(Decimal(str(number)), "f")
    if "." in text:
        text = text.rstrip("0").rstrip(".")
    return "0" if text == "-0" else text


def zone_key(zone: str) -> str:
    """Write a time's zone as `Z` or `+09:00`, from `UTC`, `+00:00`, `+09` or `+0900`. None stays empty."""
    digits = zone[1:].replace(":", "").ljust(4, "0")
    return (
        "Z"
        if zone in ("Z", "UTC") or (zone and digits == "0000")
        else zone and f"{zone[0]}{digits[:2]}:{digits[2:]}"
    )


@dataclass(frozen=True, slots=True)
class Fact:
    """One statement, in its stored direction, with the place that states it."""

    subject: str
    relation: str
    object: str
    subject_id: str
    object_id: str | None  # None for a value
    qualifiers: Mapping[str, str] = field(default_factory=dict, hash=False)
    source: str = ""
    line: int | None = None
    locator: str | None = None
