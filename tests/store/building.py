"""Sources for tests, made without reading a file."""

import json
from dataclasses import dataclass

import pyarrow as pa

from answerpath.core.plan import Edge, Follow, Nodes, Plan
from answerpath.core.records import FACT_COLUMNS, Role, SourceData
from answerpath.core.terms import Kind, Term, number_key
from answerpath.store import Store

ROLES = {
    "label": Role.LABEL,
    "alias": Role.ALIAS,
    "about": Role.DESCRIPTION,
    "type": Role.TYPE,
    "subtype": Role.SUBTYPE,
}


@dataclass(frozen=True)
class Statement:
    subject: str
    relation: str
    object: Term
    qualifiers: tuple[tuple[str, Term], ...] = ()
    language: str | None = None


def text(value):
    return Term(value, Kind.TEXT)


def number(value):
    return Term(number_key(value), Kind.NUMBER)


def date(value):
    return Term(value, Kind.DATE)


def source(name, rows, documents=()):
    """`rows` are statements, or tuples whose object may be an entity's id. The first is on line 1."""
    statements = [row if isinstance(row, Statement) else _statement(*row) for row in rows]
    records = [
        {
            "subject": statement.subject,
            "relation": statement.relation,
            "object": statement.object.key,
            "kind": int(statement.object.kind),
            "line": line,
            "language": statement.language,
            "qualifiers": json.dumps({key: [term.key, term.kind] for key, term in statement.qualifiers})
            if statement.qualifiers
            else None,
        }
        for line, statement in enumerate(statements, 1)
    ]
    batch = pa.RecordBatch.from_pylist(records, pa.schema(FACT_COLUMNS.items()))
    return SourceData(name, name, [batch], documents, dict(ROLES))


def stored(folder, **sources):
    """A store with each source put in a write of its own."""
    store = Store(folder)
    for name, rows in sources.items():
        with store.write() as writer:
            writer.put(source(name, rows))
    return store


def chain(start, *relations):
    """A plan that follows relations from an entity; `~` walks one backwards."""
    steps = (Follow((Edge(relation.lstrip("~"), relation.startswith("~")),)) for relation in relations)
    return Plan(Nodes((Term(start),)), tuple(steps))


def answers(graph, plan):
    return sorted(graph.run([plan])[0].names)


def _statement(subject, relation, end, *rest):
    return Statement(subject, relation, Term(end) if isinstance(end, str) else end, *rest)
