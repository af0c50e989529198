"""A SPARQL 1.1 endpoint as a `Server`."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

from answerpath.core.errors import InputError
from answerpath.core.plan import Edge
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
    Total,
    Triples,
    Types,
)
from answerpath.store.remote.sparql.endpoint import Endpoint, Row
from answerpath.store.remote.sparql.plans import Patterns, triple
from answerpath.store.remote.sparql.terms import NOTHING, SparqlValue, iri, listed, spellings
from answerpath.store.remote.survey import Survey

_GRAPHS_LISTED = 10


class SparqlServer:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._endpoint = Endpoint(connection)

    @property
    def round_trips(self) -> int:
        return self._endpoint.round_trips

    def survey(self, roles: Callable[[str], Role], naming: Callable[[str], int | None]) -> Survey:
        branches = [
            "SELECT ?a (COUNT(*) AS ?n) { ?s ?a ?o } GROUP BY ?a",
            "SELECT DISTINCT (DATATYPE(?o) AS ?a) { ?s ?p ?o FILTER(isLiteral(?o)) }",
            "SELECT DISTINCT (LANG(?o) AS ?a) { ?s ?p ?o FILTER(isLiteral(?o)) }",
            f"?a <{OWN_ROLE}> ?n",
        ]
        found: list[dict[str, str]] = [{} for _ in branches]
        for at, row in self._endpoint.select("?a ?n", branches):
            if _text(row, "a"):
                found[at][_text(row, "a")] = _text(row, "n")
        counts, datatypes, languages, exported = found
        facts = {relation: int(count) for relation, count in counts.items() if relation != OWN_ROLE}
        if not facts:
            raise self._emptiness()
        known = {key: exported[key] if exported.get(key) in tuple(Role) else roles(key) for key in facts}
        own = {relation: str(role) for relation, role in known.items() if role != Role.PLAIN}
        labels = [relation for relation, role in own.items() if role == Role.LABEL]
        return Survey(facts, own, labels, datatypes=sorted(datatypes), languages=sorted(languages))

    def ask(self, survey: Survey, requests: Sequence[Request], resolve: Resolve) -> ResultSets:
        reply, patterns = ResultSets({request: [] for request in requests}), Patterns(survey, resolve)
        asked = list(reply.rows)
        branches = [_branch(request, patterns, survey) for request in asked]
        for at, row in self._endpoint.select("?a ?b ?n ?la ?lb", branches) if asked else ():
            for node, label in (("a", "la"), ("b", "lb")):
                if label in row:
                    reply.label(_term(row[node]), _text(row, label), row[label].get("xml:lang", ""))
            if read := _read(asked[at], row):
                reply.rows[asked[at]].append(read)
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
            counted = f"SELECT ?a (COUNT(DISTINCT {x}) AS ?n) {{ {patterns.members(plan, x, held=False)}"
            return " UNION ".join(
                f'{{ {{ {counted} {fact} }} GROUP BY ?a }} BIND("{way}" AS ?b) }}'
                for way, fact in (("out", f"{x} ?a {y}"), ("in", f"{y} ?a {x}"))
            )
        case Types():
            typed = f"{x} {patterns.any_of(survey.with_role(Role.TYPE))} {y} FILTER(isIRI({y}))"
            joined = f'(GROUP_CONCAT(STR({y}); separator=" ") AS ?a)'
            each = f"SELECT {x} {joined} {{ {patterns.members(plan, x, held=False)} {typed} }} GROUP BY {x}"
            return f"SELECT ?a (COUNT(*) AS ?n) {{ {{ {each} }} }} GROUP BY ?a"
        case Triples(edge=edge, into=into, limit=limit):
            pattern = f"{patterns.members(plan, '?a', held=False)} {triple('?a', edge, '?b')}"
            if into:
                pattern += " " + patterns.members(into, "?b", held=False)
            some = "" if limit is None else f"ORDER BY ?b LIMIT {limit:d}"
            labels = f"{patterns.labelled('?a', '?la')} {patterns.labelled('?b', '?lb')}"
            return f"{{ SELECT ?a ?b {{ {pattern} }} {some} }} {labels}"
        case Ranks(top=top):
            return f"{patterns.ranks(plan, top, '?a', '?n')} {patterns.labelled('?a', '?la')}"
        case Total(path=path):
            pattern, end = patterns.pairs(plan, path, x)
            value = SparqlValue(end, survey)
            pairs = f"SELECT DISTINCT {x} {end if path else ''} {{ {pattern} FILTER({value.is_number}) }}"
            return f"SELECT (SUM({value.number}) AS ?a) (COUNT(*) AS ?n) {{ {{ {pairs} }} }}"


def _read(request: Request, row: Row) -> tuple[Any, ...] | None:
    """None for the one row that some servers make of no groups."""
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
            return _term(row["a"]), _term(row["b"]), ()
        case Ranks():
            return _term(row["a"]), Decimal(number or "NaN")
        case Total():
            exact = row["a"].get("datatype") not in (XSD + "double", XSD + "float")
            return Decimal(text) if exact else float(text), int(number)


def _text(row: Row, variable: str) -> str:
    return row[variable]["value"] if variable in row else ""


def _term(binding: Mapping[str, str]) -> Term:
    if binding["type"] in ("uri", "bnode"):
        return Term("_:" * (binding["type"] == "bnode") + binding["value"])
    key, kind = literal_value(str(binding["value"]), binding.get("datatype", ""))
    return Term(key, Kind(kind))
