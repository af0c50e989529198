"""Putting statements on a server, and seeing the graph there under the statements' own ids."""

from collections import defaultdict
from dataclasses import fields, is_dataclass, replace
from datetime import date, datetime

import neo4j
import pyoxigraph as ox
import urllib3

from answerpath.core.plan import Edge, Instances, OfType
from answerpath.core.rdf import RDF, XSD
from answerpath.core.terms import Kind, Term
from answerpath.store.remote.bolt.terms import quoted
from tests.store.remote.servers import PASSWORD, USER

BASE = "http://example.org/"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
_PREDICATES = {"label": RDFS + "label", "type": RDF + "type", "subtype": RDFS + "subClassOf"}


def put_rdf(server, graph, content, paths=("/store", "/query")):
    """Replace a named graph with N-Triples or Turtle. Returns the address for queries."""
    url, headers = f"{server}{paths[0]}?graph={graph}", {"Content-Type": "text/turtle"}
    response = urllib3.request("PUT", url, body=content, headers=headers, timeout=300)
    assert response.status < 300, response.data
    return server + paths[1]


def as_triples(statements):
    """The statements as RDF can hold them, as N-Triples, and the server's id for each of theirs."""
    held = [replace(one, qualifiers=()) for one in statements]
    ids = dict(_PREDICATES)
    for one in held:
        for key in (one.subject, one.relation, *[one.object.key] * (not one.object.kind)):
            ids.setdefault(key, BASE + key)
    lines = (f"<{ids[one.subject]}> <{ids[one.relation]}> {_node(one.object)} .\n" for one in held)
    return held, "".join(lines).encode(), ids


def _node(term):
    datatype = {
        Kind.TEXT: "string",
        Kind.NUMBER: "decimal" if "." in term.key else "integer",
        Kind.DATE: {4: "gYear", 7: "gYearMonth", 10: "date"}.get(len(term.key), "dateTime"),
        Kind.BOOLEAN: "boolean",
    }.get(term.kind)
    return (
        ox.Literal(term.key, datatype=ox.NamedNode(XSD + datatype))
        if datatype
        else ox.NamedNode(BASE + term.key)
    )


def as_properties(statements):
    """The statements as a property graph holds them: whole dates, no subtypes, no entity as a qualifier."""

    def whole(term):
        return (
            Term((term.key + "-01-01")[:10], Kind.DATE)
            if term.kind == Kind.DATE and "T" not in term.key
            else term
        )

    return [
        replace(
            one,
            object=whole(one.object),
            qualifiers=tuple((name, whole(value)) for name, value in one.qualifiers if value.kind),
        )
        for one in statements
        if one.relation != "subtype"
    ]


def put_properties(url, statements):
    """Replace the database's content. Returns the server's id for each entity."""
    labels, properties, links = defaultdict(set), defaultdict(lambda: defaultdict(list)), defaultdict(list)
    for one in dict.fromkeys(statements):
        labels[one.subject] |= {one.object.key} if one.relation == "type" else set()
        if one.object.kind:
            properties[one.subject][one.relation].append(_value(one.object))
        elif one.relation != "type":
            labels[one.object.key] |= set()
            links[one.relation].append(
                (one.subject, one.object.key, {k: _value(v) for k, v in one.qualifiers})
            )
    groups, ids = defaultdict(list), {}
    for key, kinds in labels.items():
        own = {name: values[0] if len(values) == 1 else values for name, values in properties[key].items()}
        groups["".join(f":{quoted(kind)}" for kind in sorted(kinds))].append([key, own])
    with neo4j.GraphDatabase.driver(url, auth=(USER, PASSWORD), telemetry_disabled=True) as driver:
        driver.execute_query("MATCH (x) DETACH DELETE x")
        for kinds, rows in groups.items():
            create = (
                f"UNWIND $rows AS row CREATE (x{kinds}) SET x = row[1] RETURN collect([row[0], elementId(x)])"
            )
            ids.update(driver.execute_query(create, rows=rows).records[0][0])
        for relation, rows in links.items():
            ends = "MATCH (a) WHERE elementId(a) = row[0] MATCH (b) WHERE elementId(b) = row[1]"
            create = f"UNWIND $rows AS row {ends} CREATE (a)-[r:{quoted(relation)}]->(b) SET r = row[2]"
            for start in range(0, len(rows), 5000):
                some = [[ids[a], ids[b], stated] for a, b, stated in rows[start : start + 5000]]
                driver.execute_query(create, rows=some)
    return ids


def _value(term):
    if term.kind == Kind.DATE and "T" in term.key:
        return datetime.fromisoformat(term.key)
    read = {Kind.NUMBER: float if "." in term.key else int, Kind.DATE: date.fromisoformat, Kind.TEXT: str}
    return term.key == "true" if term.kind == Kind.BOOLEAN else read[term.kind](term.key)


def renamed(item, ids):
    """A plan, or any part of one, with other ids."""
    match item:
        case Term(key, Kind.ENTITY):
            return Term(ids.get(key, key))
        case Edge(relation):
            return replace(item, relation=ids.get(relation, relation), type=ids.get(item.type, item.type))
        case Instances(key) | OfType(key):
            return type(item)(ids.get(key, key))
        case tuple():
            return tuple(renamed(part, ids) for part in item)
    if is_dataclass(item):
        return type(item)(*(renamed(getattr(item, field.name), ids) for field in fields(item)))
    return item
