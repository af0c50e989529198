"""Facts with all that a formal notation needs, and what a notation makes of them."""

import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field

from answerpath.core.terms import Fact, Kind
from answerpath.language.names import local_name

_CODE = re.compile(r"[A-Za-z]{1,4}_?\d+")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Statement(Fact):
    """A fact, its relation's id and its object's kind."""

    relation_id: str = ""
    kind: Kind = Kind.ENTITY


@dataclass(frozen=True, slots=True)
class Written:
    """Facts in a format. `notation` gives the name for each token of it that a reply may cite."""

    text: str
    notation: Mapping[str, str] = field(default_factory=dict)


def bare_id(relation_id: str) -> str:
    """An id that says nothing of the relation: its own if that is a code such as P57, else a new code."""
    if _CODE.fullmatch(local_name(relation_id)):
        return relation_id
    return f"R{zlib.crc32(relation_id.encode(errors='replace')) % 1_000_000}"


def printable(text: str) -> str:
    """One line, with nothing that XML cannot hold."""
    return " ".join(_UNPRINTABLE.sub(" ", text).split())
