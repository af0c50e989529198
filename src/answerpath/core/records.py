"""What a reader hands to the store: one source, as streams of Arrow record batches."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from answerpath.core.spans import EXTRACTION

if TYPE_CHECKING:
    import pyarrow as pa


class Role(StrEnum):
    """What a relation says about its subject. Names and types are facts like any other, with a role."""

    PLAIN = "plain"
    LABEL = "label"  # a name to show; an English or untagged one is preferred
    ALIAS = "alias"  # another name to link by
    DESCRIPTION = "description"
    TYPE = "type"
    SUBTYPE = "subtype"


REMOTE = "remote"
"""The key in `SourceData.reading` of a connection to a server. Its rows are not the graph's facts."""

IN_DOCUMENT = "document table"
"""In `SourceData.reading`, the shape of a table in a document. Its rows are never linked to other sources."""

POSITION = "position"
"""The property of an edge that gives its object's place in a list, counted from 1."""

FACT_COLUMNS = {
    "subject": "string",  # an entity's id
    "relation": "string",  # a relation's id
    "object": "string",  # `Term.key`
    "kind": "int8",  # the object's `Kind`
    "line": "int64",
    "locator": "string",
    "datatype": "string",  # an RDF datatype's IRI
    "language": "string",
    "qualifiers": "string",  # a JSON object from name to [`Term.key`, `Kind`]
}
"""A batch has the first three. A missing `kind` column means ENTITY; the others may be missing or null.

A reader may give the columns of a long table coded, as `core.columns` says.
"""


def only_document_tables(reading: Mapping[str, Any]) -> bool:
    """Whether all of a source's facts are cells of tables that its text holds too."""
    return EXTRACTION not in reading and any(p["shape"] == IN_DOCUMENT for p in reading.get("parts", ()))


@dataclass(frozen=True, slots=True)
class Document:
    """A text, whole. `marks` are (offset, locator) for each page or heading, in order."""

    id: str
    text: str
    title: str = ""
    marks: tuple[tuple[int, str], ...] = ()


@dataclass(slots=True)
class SourceData:
    """One source. Its streams are read once, facts first, and may raise `InputError` part way.

    A reader may fill `roles`, `reading` and `warnings` as it goes: the store looks at them only after the
    streams end. An entity with no LABEL is named by `names.name_from_id`. Blank node ids (`_:…`) are already
    unique to the source.
    """

    key: str  # identity: the resolved path, or the name that the user gave
    name: str  # the short name to show
    facts: Iterable[pa.RecordBatch] = ()
    documents: Iterable[Document] = ()
    roles: dict[str, Role] = field(default_factory=dict)  # by relation id; PLAIN if absent
    reading: dict[str, Any] = field(default_factory=dict)  # how it was read, as JSON data; stored with it
    warnings: list[str] = field(default_factory=list)
