"""Looking around a workspace: a node's neighbours, the row behind a fact, and the text around a quote."""

import json
from dataclasses import dataclass
from itertools import islice
from typing import Any

from answerpath.actions.ask.scope import Scope
from answerpath.core.errors import InputError
from answerpath.core.plan import Nodes, Plan
from answerpath.core.terms import Fact, Kind, Term
from answerpath.language.names import name_from_id
from answerpath.runtime.budget import limited

_ROW_FACTS = 200
_SUGGESTIONS, _SUGGESTIONS_TRIED = 6, 16
_SURE = 0.7  # the confidence that a question needs to be suggested


class NotFoundError(InputError):
    """The workspace holds no such thing."""


@dataclass(frozen=True, slots=True)
class Excerpt:
    """Part of a document of `length` characters: `text == document[start:end]`."""

    source: str
    document: str
    title: str
    text: str
    start: int
    end: int
    length: int


def neighbours(scope: Scope, entity: str, limit: int) -> list[Fact]:
    """Facts that hold the entity with this id, or else with this name, spread over its relations."""
    if limit < 1:
        raise InputError(f"the limit must be at least 1, not {limit}")
    if scope.has_facts:
        if facts := scope.graph.facts([Term(entity)], limit)[0]:
            return facts
        named = list(dict.fromkeys(match.term for match in scope.graph.lookup([entity])[0]))
        if len(named) > 1:
            raise InputError(
                f"several nodes are called {entity!r}; use one of: {', '.join(t.key for t in named)}"
            )
        if named:
            return scope.graph.facts(named, limit)[0]
    raise NotFoundError(f"the graph has nothing called {entity!r}")


def suggestions(scope: Scope) -> list[str]:
    """Questions made from the schema. Each is tried, and kept only if it is answered with confidence."""
    from answerpath.planner.suggestions import suggest_questions

    def answerable(question: str) -> bool:
        with limited(scope.settings.limits):
            return bool(scope.local.ask(question, evidence=0, min_confidence=_SURE).answers)

    wordings = suggest_questions(scope.graph)[:_SUGGESTIONS_TRIED] if scope.has_facts else []
    return list(islice(filter(answerable, wordings), _SUGGESTIONS))


def rows(scope: Scope, first: int, last: int, locator: str | None) -> list[Fact]:
    """What the scope's one source states on these lines, as it was read. The file itself is not opened."""
    import pyarrow.compute as pc

    (source,) = scope.sources
    wanted = (pc.field("line") >= first) & (pc.field("line") <= last)
    if locator is not None:
        wanted &= pc.field("locator") == locator
    found: list[dict[str, Any]] = []
    for batch in scope.snapshot.read_facts(source):
        found += batch.filter(wanted).slice(0, _ROW_FACTS - len(found)).to_pylist()
    if not found:
        return []
    ends = [(Term(row["subject"]), Term(row["object"], Kind(row["kind"]))) for row in found]
    qualifiers = [
        {name: Term(key, Kind(kind)) for name, (key, kind) in json.loads(row["qualifiers"] or "{}").items()}
        for row in found
    ]
    terms = {term for some in (*ends, *map(dict.values, qualifiers)) for term in some}
    (held,) = scope.graph.run([Plan(Nodes(tuple(terms)))], evidence=0)
    names, relations = dict(zip(held.terms, held.names, strict=True)), scope.graph.schema().relations
    facts = [
        Fact(
            names.get(subject, subject.key),
            relations[row["relation"]].name
            if row["relation"] in relations
            else name_from_id(row["relation"]),
            names.get(target, target.key),
            subject.key,
            target.key if target.kind is Kind.ENTITY else None,
            {name: names.get(term, term.key) for name, term in stated.items()},
            source=source.name,
            line=row["line"],
            locator=row["locator"],
        )
        for row, (subject, target), stated in zip(found, ends, qualifiers, strict=True)
    ]
    return sorted(facts, key=lambda fact: fact.line or 0)


def passage(scope: Scope, document: str, start: int, end: int | None) -> Excerpt:
    """Characters `start` to `end` of a document of the scope's one source."""
    if start < 0 or (end is not None and end < start):
        raise InputError("start must be at least 0, and end at least start")
    (source,) = scope.sources
    for stored in scope.snapshot.read_documents(source):
        if stored.id == document:
            text, start = stored.text[start:end], min(start, len(stored.text))
            return Excerpt(
                source.name, document, stored.title, text, start, start + len(text), len(stored.text)
            )
    raise NotFoundError(f"{source.name} has no document {document!r}")
