"""A property graph as a `Server`. Relationships and properties are both relations, and labels are types."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import partial
from typing import Any

from answerpath.core.errors import InputError
from answerpath.core.plan import Edge
from answerpath.core.records import Role
from answerpath.core.terms import Kind, Term
from answerpath.store.remote.bolt.driver import Sessions
from answerpath.store.remote.bolt.plans import NODES, VALUES, Part, Program
from answerpath.store.remote.bolt.terms import CypherValue, Parameters, name_of, quoted, to_term, values_of
from answerpath.store.remote.connection import Connection
from answerpath.store.remote.requests import (
    LONGEST_VALUE,
    Edges,
    Kinds,
    Members,
    Named,
    Ranks,
    Request,
    Resolve,
    ResultSets,
    Size,
    Totals,
    Triples,
    Types,
)
from answerpath.store.remote.survey import ZONED, Property, Survey

IS_A = "is_a"
_Rows = Iterator[tuple[str, Callable[..., tuple[Any, ...]]]]  # a list's variable, and how to read an item


class BoltServer:
    def __init__(self, connection: Connection) -> None:
        self._url = connection.url
        self._sessions = Sessions(connection)

    @property
    def round_trips(self) -> int:
        return self._sessions.round_trips

    def survey(self, roles: Callable[[str], Role], naming: Callable[[str], int | None]) -> Survey:
        pages = self._sessions.pages
        facts: Counter[str] = Counter()
        qualifiers: dict[str, list[str]] = {}
        for relation, keys, count in pages("MATCH ()-[r]->() WITH type(r) AS a, keys(r) AS b, count(*) AS c"):
            facts[relation] += count
            qualifiers[relation] = sorted({*qualifiers.get(relation, ()), *keys})
        shapes = list(pages("MATCH (x) WITH labels(x) AS a, keys(x) AS b, count(*) AS c"))
        kind = CypherValue("y", Parameters()).kind()
        values = pages(f"MATCH (x) UNWIND keys(x) AS a UNWIND x[a] AS y WITH a, {kind} AS b, count(*) AS c")
        labelled = sum(len(labels) * count for labels, _, count in shapes)
        properties: dict[str, Property] = {}
        ids: dict[str, str] = {}
        for key, kind, count in [*values, *[("", int(Kind.TEXT), labelled)] * bool(labelled)]:
            if key not in ids:
                ids[key] = key or IS_A
                while ids[key] in facts:
                    ids[key] += " (property)" if key else " (label)"
                shared = [set(labels) for labels, keys, _ in shapes if key in keys]
                properties[ids[key]] = Property(
                    key, min(set.intersection(*shared or [set()]), default=""), []
                )
            properties[ids[key]].kinds.append(kind)
            facts[ids[key]] += count
        if not facts:
            raise InputError(f"{self._url} holds no facts. Is it the right database? Name one with --graph")
        ranks = {key: rank for key in ids if key and (rank := naming(key)) is not None}
        best = [
            min((key for key in keys if key in ranks), key=ranks.__getitem__, default="")
            for _, keys, _ in shapes
        ]
        own = {ids[key]: Role.TYPE if not key else _property_role(roles(key)) for key in ids}
        for key in ranks:  # a title names a film, but is a plain fact about a person who has a name
            always = all(name == key for name, (_, keys, _) in zip(best, shapes, strict=True) if key in keys)
            own[ids[key]] = Role.LABEL if always else Role.PLAIN
        kept = {key: str(role) for key, role in own.items() if role != Role.PLAIN}
        names = [ids[key] for key in sorted(set(best) - {""}, key=lambda key: (ranks[key], key))]
        zoned = [ids[key] for key in self._zoned("(x)") if key in ids]
        zoned += self._zoned("()-[x]->()") if any(qualifiers.values()) else []
        return Survey(dict(facts), kept, names, qualifiers, properties, zoned=zoned)

    def _zoned(self, holder: str) -> list[str]:
        """The keys of nodes, or of relationships, that hold a time in a zone other than UTC."""
        kind = CypherValue("y", Parameters()).kind()
        dates = f"MATCH {holder} UNWIND keys(x) AS a UNWIND x[a] AS y WITH a, y WHERE {kind} = {Kind.DATE:d}"
        keys = f"{dates} AND toString(y) =~ $zoned WITH a, 0 AS b, count(*) AS c"
        return [key for key, _, _ in self._sessions.pages(keys, zoned=ZONED)]

    def ask(self, survey: Survey, requests: Sequence[Request], resolve: Resolve) -> ResultSets:
        reply, program = ResultSets({request: [] for request in requests}), Program(survey, resolve)
        lists = [
            (request, *rows)
            for request in reply.rows
            for part in program.members(request.plan)
            for rows in _rows(request, part, program, reply)
        ]
        if lists:
            query = f"{' '.join(program.clauses)} RETURN {', '.join(items for _, items, _ in lists)}"
            found = self._sessions.row(query, program.parameters)
            for (request, _, read), items in zip(lists, found, strict=True):
                reply.rows[request] += [read(*item) for item in items]
        return reply

    def names(self, survey: Survey, texts: Sequence[str] | None = None) -> Iterator[Named]:
        pages, held = partial(self._sessions.pages, texts=texts), survey.properties
        stating = survey.with_role(Role.LABEL, Role.ALIAS, Role.DESCRIPTION)
        naming = [
            held[key] for key in dict.fromkeys([*survey.naming, *survey.with_role(Role.LABEL, Role.ALIAS)])
        ]
        plain = [one for key, one in held.items() if key not in stating and one.key]
        starts = ["MATCH (x)"]
        if texts is not None:
            starts = [f"{_holders(one)} WHERE {values_of('x', one)} IN $texts" for one in naming]
        others = ", ".join(
            values_of("x", one) for one in naming if survey.roles.get(one.key) in (Role.LABEL, Role.ALIAS)
        )
        for start in starts:
            degree = "size([(x)--() | 1]) + size(labels(x)) + size([k IN keys(x) WHERE NOT k IN $stating])"
            known_as = f"[{name_of('x', survey)}, {others or 'null'}]"
            body = f"{start} WITH elementId(x) AS a, {known_as} AS b, {degree} AS c"
            for key, (name, *stated), degree in pages(body, stating=[held[key].key for key in stating]):
                flat = [text for one in stated for text in (one if isinstance(one, list) else [one]) if text]
                if name != key:
                    yield Named(Term(key), name, list(dict.fromkeys([name, *map(str, flat)])), degree)
        degrees: Counter[str] = Counter()
        for one in plain:
            if Kind.TEXT in one.kinds:
                text = CypherValue("y", Parameters()).text()
                chosen = f"size(a) <= {LONGEST_VALUE}" if texts is None else "a IN $texts"
                values = f"{_holders(one)} UNWIND {values_of('x', one)} AS y WITH {text} AS a WHERE {chosen}"
                degrees.update({a: c for a, _, c in pages(f"{values} WITH a, 0 AS b, count(*) AS c")})
        yield from (Named(Term(text, Kind.TEXT), text, [text], degree) for text, degree in degrees.items())


def _holders(held: Property) -> str:
    return f"MATCH (x:{quoted(held.holder)})" if held.holder else "MATCH (x)"


def _rows(request: Request, part: Part, program: Program, reply: ResultSets) -> _Rows:
    survey, each = program.survey, f"UNWIND {part.items} AS x"

    def shown(variable: str, kinds: frozenset[Kind]) -> str:
        return (
            f"elementId({variable}), {name_of(variable, survey)}" if kinds == NODES else f"{variable}, null"
        )

    def term(key: Any, name: str | None) -> Term:
        if name is None:
            return to_term(key)
        reply.label(Term(key), name)
        return Term(key)

    member = shown("x", part.kinds)
    match request:
        case Members():
            yield program.collect([part], each, f"[{member}]"), lambda *x: (term(*x),)
        case Kinds():
            kind = "0" if part.of_nodes else CypherValue("x", program.parameters).kind()
            body = f"{each} WITH {kind} AS a, count(*) AS n"
            yield program.collect([part], body, "[a, n]"), lambda kind, count: (Kind(kind), count)
        case Edges():
            yield from _edges(part, program)
        case Types() if part.of_nodes:
            yield (
                program.collect([part], f"{each} WITH labels(x) AS a, count(*) AS n", "[a, n]"),
                lambda *x: x,
            )
        case Triples(edge=edge, into=into, limit=limit):
            walk, needs = program.within(program.walk(part, (edge,)), into)
            if walk:
                stated = f"properties(r{walk.end})" if survey.qualifiers.get(edge.relation) else "null"
                body = walk.clauses + ("" if limit is None else f" WITH * LIMIT {limit:d}")
                yield (
                    program.collect(
                        [part, *needs], body, f"[{member}, {shown(walk.end, walk.kinds)}, {stated}]"
                    ),
                    lambda *x: (term(*x[:2]), term(*x[2:4]), _qualifiers(x[4] or {})),
                )
        case Size(edge=edge):
            if walk := program.walk(part, (edge,)):
                yield program.collect([part], f"{walk.clauses} WITH count(*) AS n", "[n]"), lambda *x: x
        case Ranks(top=top):
            if ranks := program.ranks(part, top):
                yield program.collect(*ranks, f"[{member}, key]"), lambda *x: (term(*x[:2]), Decimal(x[2]))
        case Totals() if part.of_nodes:
            body, names = _totals(request, program)
            entities = [at for at, key in enumerate(request.keys) if key.name == "variable"]
            cells = (shown(name, NODES if at in entities else VALUES) for at, name in enumerate(names))
            yield (
                program.collect([part], f"{each} {body}", f"[{', '.join(cells)}]"),
                lambda *x: tuple(
                    None if x[at] is None else term(*x[at : at + 2]) for at in range(0, len(x), 2)
                ),
            )


def _totals(request: Totals, program: Program) -> tuple[str, list[str]]:
    """The clauses, and the variables of the keys and the totals."""
    writer = program.writer()
    rows = writer.rows(request.rows)
    formulas = dict.fromkeys([*request.keys, *request.identity, *(value for _, value in request.totals)])
    named = {formula: f"c{at}" for at, formula in enumerate(formulas)}
    columns = ", ".join(f"{writer.write(formula)} AS {name}" for formula, name in named.items())
    cells = [*map(named.__getitem__, request.keys), "count(*)"]
    cells += [f"{function}({named[value]})" for function, value in request.totals]
    totals = {f"t{at}": cell for at, cell in enumerate(cells)}
    shown = ", ".join(f"{cell} AS {name}" for name, cell in totals.items())
    return f"{rows} WITH DISTINCT {columns} WITH {shown}", list(totals)


def _edges(part: Part, program: Program) -> _Rows:
    properties, each = program.survey.properties, f"UNWIND {part.items} AS x"
    if not part.of_nodes:
        for relation in properties:
            if walk := program.walk(part, (edge := Edge(relation, True),)):
                body = f"{walk.clauses} WITH count(DISTINCT x) AS n"
                yield program.collect([part], body, "[n]"), partial(lambda edge, count: (edge, count), edge)
        return
    for inverse, pattern in ((False, "(x)-[r]->()"), (True, "(x)<-[r]-()")):
        lanes = (
            f"{each} MATCH {pattern} UNWIND [''] + keys(r) AS q WITH type(r) AS a, q, count(DISTINCT x) AS n"
        )
        yield (
            program.collect([part], lanes, f"[a, {str(inverse).lower()}, q, n]"),
            lambda *x: (Edge(*x[:3]), x[3]),
        )
    ids = {held.key: relation for relation, held in properties.items()}
    labelled = "CASE WHEN size(labels(x)) > 0 THEN [''] ELSE [] END"
    keys = f"{each} UNWIND keys(x) + {labelled} AS a WITH a, count(*) AS n"
    yield program.collect([part], keys, "[a, n]"), lambda key, count: (Edge(ids.get(key) or key), count)


def _qualifiers(stated: Mapping[str, object]) -> tuple[tuple[str, Term], ...]:
    lists = {name: value if isinstance(value, list) else [value] for name, value in sorted(stated.items())}
    return tuple((name, to_term(value)) for name, values in lists.items() for value in values)


def _property_role(role: Role) -> Role:
    """Only labels are types, whatever a property is called."""
    return Role.PLAIN if role in (Role.TYPE, Role.SUBTYPE) else role
