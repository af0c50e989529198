"""A SPARQL 1.1 endpoint as a `Server`."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

from answerpath.core.errors import InputError
from answerpath.core.plan import Edge, Plan
from answerpath.core.rdf import OWN_ROLE, XSD, kind_of, literal_value
from answerpath.core.records import Role
from answerpath.core.terms import Kind, Term
from answerpath.language.names import split_humps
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
from answerpath.store.remote.sparql.endpoint import Endpoint, Row
from answerpath.store.remote.sparql.plans import Patterns
from answerpath.store.remote.sparql.terms import NOTHING, SparqlValue, iri, listed, spellings, string
from answerpath.store.remote.sparql.triples import triple, type_predicate
from answerpath.store.remote.survey import ZONED, Survey

_GRAPHS_LISTED = 10


class SparqlServer:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._endpoint = Endpoint(connection)

    @property
    def round_trips(self) -> int:
        return self._endpoint.round_trips

    def survey(self, roles: Callable[[str], Role], naming: Callable[[str], int | None]) -> Survey:
        timed = f"isLiteral(?o) && DATATYPE(?o) IN (<{XSD}dateTime>, <{XSD}dateTimeStamp>)"
        branches = [
            "SELECT ?a (COUNT(*) AS ?n) { ?s ?a ?o } GROUP BY ?a",
            "SELECT DISTINCT (DATATYPE(?o) AS ?a) { ?s ?p ?o FILTER(isLiteral(?o)) }",
            "SELECT DISTINCT (LANG(?o) AS ?a) { ?s ?p ?o FILTER(isLiteral(?o)) }",
            f"?a <{OWN_ROLE}> ?n",
            f"SELECT DISTINCT ?a {{ ?s ?a ?o FILTER({timed} && REGEX(STR(?o), {string(ZONED)})) }}",
        ]
        found: list[dict[str, str]] = [{} for _ in branches]
        for at, row in self._endpoint.select("?a ?n", branches):
            if _text(row, "a"):
                found[at][_text(row, "a")] = _text(row, "n")
        counts, datatypes, languages, exported, zoned = found
        facts = {relation: int(count) for relation, count in counts.items() if relation != OWN_ROLE}
        if not facts:
            raise self._emptiness()
        known = {key: exported[key] if exported.get(key) in tuple(Role) else roles(key) for key in facts}
        own = {relation: str(role) for relation, role in known.items() if role != Role.PLAIN}
        labels = [relation for relation, role in own.items() if role == Role.LABEL]
        return Survey(
            facts, own, labels, datatypes=sorted(datatypes), languages=sorted(languages), zoned=sorted(zoned)
        )

    def ask(self, survey: Survey, requests: Sequence[Request], resolve: Resolve) -> ResultSets:
        reply, patterns = ResultSets({request: [] for request in requests}), Patterns(survey, resolve)
        asked, found = list(reply.rows), list(reply.rows.values())  # by place: a long request is slow to hash
        branches = [_branch(request, patterns, survey) for request in asked]
        width = max((request.width for request in asked if isinstance(request, Totals)), default=0)
        labelled = [("a", "la"), ("b", "lb"), *((f"c{at}", f"l{at}") for at in range(width))]
        variables = " ".join(["?n", *(f"?{node} ?{label}" for node, label in labelled)])
        for at, row in self._endpoint.select(variables, branches) if asked else ():
            for node, label in labelled:
                if label in row:
                    reply.label(_term(row[node]), _text(row, label), row[label].get("xml:lang", ""))
            if read := _read(asked[at], row):
                found[at].append(read)
        for request in asked:
            if isinstance(request, Triples) and request.edge.relation in survey.entailments:
                by_ends = {row[:2]: row for row in sorted(reply.rows[request], reverse=True)}
                reply.rows[request] = list(by_ends.values())  # each fact by its first way
        return reply

    def names(self, survey: Survey, texts: Sequence[str] | None = None) -> Iterator[Named]:
        naming = survey.with_role(Role.LABEL, Role.ALIAS)
        stating = ", ".join(map(iri, survey.with_role(Role.LABEL, Role.ALIAS, Role.DESCRIPTION))) or NOTHING
        chosen = ""
        if texts is not None:
            spelt = [one for text in texts for one in spellings(Term(text, Kind.TEXT), survey)]
            named = [f"{{ {listed('?t', spelt)} ?a {iri(relation)} ?t }}" for relation in naming]
            named.append(f"{{ {listed('?a', spelt)} }}")
            chosen = f"{{ SELECT DISTINCT ?a {{ {' UNION '.join(named)} }} }}"
        nameable = (
            f"isIRI(?a) || ({SparqlValue('?a', survey).is_text()} && STRLEN(STR(?a)) <= {LONGEST_VALUE})"
        )
        held = f"{{ {chosen} ?a ?p ?o }} UNION {{ {chosen} ?o ?p ?a }} FILTER(?p NOT IN ({stating}))"
        branches = [
            f"{{ SELECT ?a (COUNT(*) AS ?n) {{ {held} }} GROUP BY ?a }} FILTER({nameable})",
            *(f"{chosen} ?a {iri(relation)} ?n FILTER(isIRI(?a) && isLiteral(?n))" for relation in naming),
        ]
        degrees: Counter[Term] = Counter()
        stated: dict[Term, list[str]] = {}
        shown = ResultSets({})
        for at, row in self._endpoint.select("?a ?n", branches):
            term, text = _term(row["a"]), _text(row, "n")
            degrees[term] += 0 if at else int(text)
            if at:
                stated.setdefault(term, []).append(text)
                if naming[at - 1] in survey.naming:
                    shown.label(term, text, row["n"].get("xml:lang", ""))
        for term, degree in degrees.items():
            name = shown.name(term)
            bare = () if term.kind or term in shown.labels else (split_humps(name),)
            yield Named(term, name, list(dict.fromkeys([name, *stated.get(term, ()), *bare])), degree)

    def _emptiness(self) -> InputError:
        url, graphs = self._connection.url, self._connection.graphs
        if graphs:
            return InputError(f"{url} holds no facts in {', '.join(graphs)}; check the graph's IRI")
        some = f"SELECT DISTINCT ?a {{ GRAPH ?a {{ ?s ?p ?o }} }} LIMIT {_GRAPHS_LISTED}"
        named = ", ".join(_text(row, "a") for _, row in self._endpoint.select("?a", [some]))
        advice = f" in its default graph. Choose named graphs with --graph, such as: {named}" if named else ""
        return InputError(f"{url} holds no facts{advice}")


def _branch(request: Request, patterns: Patterns, survey: Survey) -> str:
    """A request as a pattern: nodes in ?a and ?b, their labels in ?la and ?lb, and a number in ?n."""
    plan, x, y = request.plan, patterns.variable(), patterns.variable()
    match request:
        case Members():
            return f"{patterns.members(plan, '?a')} {patterns.labelled('?a', '?la')}"
        case Kinds():
            sort = (
                f'IF(isLiteral({x}), COALESCE(STR(DATATYPE({x})), "text"), IF(isBlank({x}), "blank", "iri"))'
            )
            return (
                f"SELECT ?a (COUNT(*) AS ?n) {{ {patterns.members(plan, x)} BIND({sort} AS ?a) }} GROUP BY ?a"
            )
        case Edges():
            return _edges(plan, patterns, survey)
        case Types():
            typed = f"{x} {type_predicate(survey)} {y} FILTER(isIRI({y}))"
            joined = f'(GROUP_CONCAT(STR({y}); separator=" ") AS ?a)'
            each = f"SELECT {x} {joined} {{ {patterns.members(plan, x, held=False)} {typed} }} GROUP BY {x}"
            return f"SELECT ?a (COUNT(*) AS ?n) {{ {{ {each} }} }} GROUP BY ?a"
        case Triples(edge=edge, into=into, limit=limit):
            pattern = f"{patterns.members(plan, '?a', held=False)} {_by_way(edge, survey)}"
            if into:
                pattern += " " + patterns.members(into, "?b", held=False)
            some = "" if limit is None else f"ORDER BY ?b LIMIT {limit:d}"
            labels = f"{patterns.labelled('?a', '?la')} {patterns.labelled('?b', '?lb')}"
            return f"{{ SELECT ?a ?b ?n {{ {pattern} }} {some} }} {labels}"
        case Size(edge=edge):
            facts = f"{patterns.members(plan, x, held=False)} {triple(x, edge, y, survey)}"
            return f"SELECT (COUNT(*) AS ?a) {{ {{ SELECT DISTINCT {x} {y} {{ {facts} }} }} }}"
        case Ranks(top=top):
            return f"{patterns.ranks(plan, top, '?a', '?n')} {patterns.labelled('?a', '?la')}"
        case Totals():
            return _totals(request, patterns)


def _by_way(edge: Edge, survey: Survey) -> str:
    """The facts from ?a to ?b. If any may be entailed, ?n is the way by which each is."""
    if edge.relation not in survey.entailments:
        return triple("?a", edge, "?b", survey)
    stated = (
        f"?b {iri(way.relation)} ?a" if way.inverse != edge.inverse else f"?a {iri(way.relation)} ?b"
        for way in survey.ways(edge.relation)
    )
    return " UNION ".join(f"{{ {fact} BIND({at} AS ?n) }}" for at, fact in enumerate(stated))


def _edges(plan: Plan, patterns: Patterns, survey: Survey) -> str:
    """A relation that has entailed facts is counted apart, through a table of its ways."""
    x, y, stated = (patterns.variable() for _ in range(3))
    members, count = patterns.members(plan, x, held=False), f"(COUNT(DISTINCT {x}) AS ?n)"
    apart = f"FILTER(?a NOT IN ({', '.join(map(iri, survey.entailments))}))" if survey.entailments else ""
    branches = [
        f'{{ {{ SELECT ?a {count} {{ {members} {fact} }} GROUP BY ?a }} {apart} BIND("{way}" AS ?b) }}'
        for way, fact in (("out", f"{x} ?a {y}"), ("in", f"{y} ?a {x}"))
    ]
    for inverse, fact in ((False, f"{x} {stated} {y}"), (True, f"{y} {stated} {x}")) if apart else ():
        table = " ".join(
            f'({iri(way.relation)} {iri(relation)} "{"in" if way.inverse != inverse else "out"}")'
            for relation in survey.entailments
            for way in survey.ways(relation)
        )
        branches.append(f"{{ {members} {fact} VALUES ({stated} ?a ?b) {{ {table} }} }}")
    entailed = f"{{ SELECT ?a ?b {count} {{ {' UNION '.join(branches[2:])} }} GROUP BY ?a ?b }}"
    return " UNION ".join([*branches[:2], *[entailed] * bool(apart)])


def _totals(request: Totals, patterns: Patterns) -> str:
    """The keys and then the totals are in ?c0, ?c1 and so on, and the keys' labels in ?l0, ?l1."""
    writer = patterns.writer(x := patterns.variable())
    pattern = f"{patterns.members(request.plan, x)} {writer.rows(request.rows)}"
    keys = [f"?c{at}" for at in range(len(request.keys))]
    named = {f: patterns.variable() for f in (*request.identity, *(value for _, value in request.totals))}
    columns = [*zip(request.keys, keys, strict=True), *named.items()]
    bound = " ".join(f"BIND({writer.write(formula)} AS {name})" for formula, name in columns)
    rows = f"SELECT DISTINCT {' '.join(name for _, name in columns)} {{ {{ {pattern} }} {bound} }}"
    totals = ["COUNT(*)", *(f"{function.upper()}({named[value]})" for function, value in request.totals)]
    shown = [*keys, *(f"({total} AS ?c{at})" for at, total in enumerate(totals, len(keys)))]
    grouping = f"GROUP BY {' '.join(keys)}" if keys else ""
    labels = " ".join(patterns.labelled(key, f"?l{at}") for at, key in enumerate(keys))
    return f"{{ SELECT {' '.join(shown)} {{ {{ {rows} }} }} {grouping} }} {labels}"


def _read(request: Request, row: Row) -> tuple[Any, ...] | None:
    """None for the one row that some servers make of no groups."""
    if isinstance(request, Totals):
        cells = [row.get(f"c{at}") for at in range(request.width)]
        terms = tuple(_term(cell) if cell and f"<{cell['value']}>" != NOTHING else None for cell in cells)
        return terms if cells[len(request.keys)] else None
    if "a" not in row:
        return None
    text, number = _text(row, "a"), _text(row, "n")
    match request:
        case Members():
            return (_term(row["a"]),)
        case Kinds():
            return {"blank": None, "iri": Kind.ENTITY}.get(text, kind_of(text)), int(number)
        case Edges():
            return Edge(text, _text(row, "b") == "in"), int(number)
        case Types():
            return text.split(), int(number)
        case Triples():
            return _term(row["a"]), _term(row["b"]), (), int(number or 0)
        case Size():
            return (int(text),)
        case Ranks():
            return _term(row["a"]), Decimal(number or "NaN")


def _text(row: Row, variable: str) -> str:
    return row[variable]["value"] if variable in row else ""


def _term(binding: Mapping[str, str]) -> Term:
    if binding["type"] in ("uri", "bnode"):
        return Term("_:" * (binding["type"] == "bnode") + binding["value"])
    key, kind = literal_value(str(binding["value"]), binding.get("datatype", ""))
    return Term(key, Kind(kind))
