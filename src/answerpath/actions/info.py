"""What a workspace holds."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from answerpath.actions.ask.scope import LESSONS
from answerpath.core.graph import Relation, Type
from answerpath.store.snapshot import Snapshot


@dataclass(frozen=True, slots=True)
class SourceInfo:
    """`key` is the source's resolved path, or the name it was given. `reading` is how it was read."""

    name: str
    key: str
    facts: int
    documents: int
    added: str
    reading: Mapping[str, Any]
    warnings: Sequence[str]


@dataclass(frozen=True, slots=True)
class Info:
    """A fact that several sources state counts once in `facts`. Relations and types come commonest first."""

    folder: str
    facts: int
    documents: int
    sources: Sequence[SourceInfo]
    relations: Sequence[Relation]
    types: Sequence[Type]
    examples: int
    learned: bool

    def to_dict(self) -> dict[str, Any]:
        """The summary as JSON data."""
        return asdict(self)


def summarise(snapshot: Snapshot) -> Info:
    schema = snapshot.graph().schema() if snapshot.has_facts else None
    return Info(
        folder=str(snapshot.folder),
        facts=snapshot.facts,
        documents=snapshot.documents,
        sources=[
            SourceInfo(s.name, s.key, s.facts, s.documents, s.added, s.reading, s.warnings)
            for s in snapshot.sources
        ],
        relations=sorted(schema.relations.values(), key=lambda r: (-r.facts, r.name)) if schema else [],
        types=sorted(schema.types.values(), key=lambda t: (-t.size, t.name)) if schema else [],
        examples=len(snapshot.examples()),
        learned=snapshot.state_id(LESSONS) is not None,
    )
