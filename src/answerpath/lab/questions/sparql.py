"""Gold SPARQL as triple patterns, by way of rdflib's parser and algebra."""

import re
from dataclasses import replace
from itertools import count
from typing import Any

from answerpath.core.errors import InputError
from answerpath.core.plan import Edge
from answerpath.core.rdf import XSD, literal_value
from answerpath.core.terms import Kind, Term
from answerpath.lab.questions import patterns
from answerpath.lab.questions.patterns import Form, GoldQuery, Pattern, PatternEnd, Route
from answerpath.runtime.extras import needed

_WIKIDATA = "http://www.wikidata.org/"
# Public endpoints declare these themselves, so benchmark queries often do not.
PREFIXES = {
    "wd": f"{_WIKIDATA}entity/",
    "wdt": f"{_WIKIDATA}prop/direct/",
    "p": f"{_WIKIDATA}prop/",
    "ps": f"{_WIKIDATA}prop/statement/",
    "psv": f"{_WIKIDATA}prop/statement/value/",
    "psn": f"{_WIKIDATA}prop/statement/value-normalized/",
    "pq": f"{_WIKIDATA}prop/qualifier/",
    "pqv": f"{_WIKIDATA}prop/qualifier/value/",
    "wikibase": "http://wikiba.se/ontology#",
    "bd": "http://www.bigdata.com/rdf#",
    "dbo": "http://dbpedia.org/ontology/",
    "dbp": "http://dbpedia.org/property/",
    "dbr": "http://dbpedia.org/resource/",
    "schema": "http://schema.org/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
}
# SPARQL allows space before a path's `*`, `+` or `?`, and around `^^`; rdflib does not. Strings, IRIs and
# comments are matched first, and kept.
_NEEDLESS_SPACE = re.compile(
    r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|<[^<>\s]*>|#.*)"""
    r"|\s+(?=\*|\+(?![\d.])|\?(?!\w)|\^\^|@)|(?<=\^\^)\s+"
)
_MOST_BRANCHES = 64
_TRANSPARENT = ("Distinct", "Reduced", "ToMultiSet", "Project", "Graph")

_Branches = list[tuple[Pattern, ...]]


class UnusableQuery(InputError):
    """`reason` is the same for all queries with this kind of fault, so that they can be counted."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(f"{reason}: {detail}" if detail else reason)
        self.reason = reason


def analyse(text: str) -> GoldQuery:
    """The patterns of a SELECT or ASK query. Nothing is run, and no service is called."""
    parser, algebra = _rdflib("plugins.sparql.parser"), _rdflib("plugins.sparql.algebra")
    try:
        tree = parser.parseQuery(_NEEDLESS_SPACE.sub(lambda found: found[1] or "", text))
        _expand_names(tree, algebra)
        top = algebra.translateQuery(tree).algebra
    except Exception as error:  # rdflib raises bare exceptions as well as its parser's
        raise UnusableQuery("its SPARQL is not valid", str(error)[:200]) from error
    if top.name not in ("SelectQuery", "AskQuery"):
        raise UnusableQuery("its SPARQL is neither SELECT nor ASK")
    reader = _Reader()
    branches = tuple(branch for branch in reader.branches(top.p) if branch)
    if not branches:
        raise UnusableQuery("its SPARQL has no triple pattern")
    if top.name == "AskQuery":
        return GoldQuery(branches, None, "ask", reader.exact)
    variables = {end for branch in branches for p in branch for end in (p.subject, p.object)}
    asked = [reader.origin(str(variable)) for variable in top.PV]
    if "projection" not in tree[1]:  # SELECT *, whose variables rdflib lists in no fixed order
        asked.sort()
    target, form = next((found for found in asked if found[0] in variables), (None, "computed"))
    return GoldQuery(branches, target, form, reader.exact and form != "computed")


def _rdflib(module: str) -> Any:
    return needed(f"rdflib.{module}", "lab")


def _expand_names(tree: Any, algebra: Any) -> None:
    """Write prefixed names out. rdflib forgets a prefix when a second one names the same namespace."""
    terms, namespace = _rdflib("term"), _rdflib("namespace")
    known = {name.lower(): str(getattr(namespace, name)) for name in ("RDF", "RDFS", "XSD", "OWL")} | PREFIXES
    known |= {line.prefix or "": str(line.iri) for line in tree[0] if line.name == "PrefixDecl"}

    def expand(part: Any) -> Any:
        if getattr(part, "name", None) != "pname":
            return None
        if (prefix := part.prefix or "") not in known:
            raise ValueError(f"the prefix {prefix}: is not declared")
        return terms.URIRef(known[prefix] + (part.localname or "").replace("\\", ""))

    tree[1] = algebra.traverse(tree[1], visitPost=expand)


class _Reader:
    def __init__(self) -> None:
        self.exact = True
        self._derived: dict[str, tuple[str | None, Form]] = {}
        self._fresh = count()
        self._terms, self._paths = _rdflib("term"), _rdflib("paths")

    def origin(self, variable: str) -> tuple[str | None, Form]:
        """The pattern variable that a projected one comes from, and how."""
        form: Form = "select"
        name: str | None = variable
        for _ in self._derived:
            if name in self._derived:
                name, how = self._derived[name]
                form = form if how == "select" else how if form == "select" else "computed"
        return name, form

    def branches(self, part: Any) -> _Branches:
        match part.name:
            case "BGP":
                return [tuple(pattern for triple in part.triples for pattern in self._patterns(*triple))]
            case "Union":
                return self._few(self.branches(part.p1) + self.branches(part.p2))
            case "Join":
                return self._join(part.p1, part.p2)
            case "LeftJoin":
                extra = [replace(p, optional=True) for branch in self.branches(part.p2) for p in branch]
                self.exact &= part.expr.name == "TrueFilter" if hasattr(part.expr, "name") else False
                return [(*branch, *extra) for branch in self.branches(part.p1)]
            case "Minus":
                self.exact = False
                return self.branches(part.p1)
            case "ServiceGraphPattern":  # Wikidata's label service adds names and removes nothing
                self.exact &= str(part.term) == PREFIXES["wikibase"] + "label"
                return [()]
            case "Extend":
                plain = isinstance(part.expr, self._terms.Variable)
                self._derived[str(part.var)] = (str(part.expr), "select") if plain else (None, "computed")
                return self._with_tests(part)
            case "Filter":
                self.exact = False
                return self._with_tests(part)
            case "AggregateJoin":
                for aggregate in part.A:
                    of = str(aggregate.vars) if isinstance(aggregate.vars, self._terms.Variable) else None
                    forms: dict[str, Form] = {"Aggregate_Count": "count", "Aggregate_Sample": "select"}
                    self._derived[str(aggregate.res)] = of, forms.get(aggregate.name, "computed")
                    self.exact &= bool(aggregate.distinct)
            case "Group":
                self.exact &= not part.expr
            case name if name not in _TRANSPARENT:
                self.exact = False
        return self.branches(part.p) if hasattr(part.p, "name") else [()]

    def _with_tests(self, part: Any) -> _Branches:
        """The facts that an EXISTS or NOT EXISTS looks for bear on the answer too, where they hold."""
        algebra, tested = _rdflib("plugins.sparql.algebra"), list[Pattern]()

        def visit(expression: Any) -> Any:
            if getattr(expression, "name", None) not in ("Builtin_EXISTS", "Builtin_NOTEXISTS"):
                return None
            graph = expression.graph
            if graph.name == "GroupGraphPatternSub":
                graph = algebra.translateGroupGraphPattern(graph)
            tested.extend(replace(p, optional=True) for branch in self.branches(graph) for p in branch)
            self.exact = False
            return expression

        algebra.traverse(part.expr, visitPre=visit)
        return [(*branch, *tested) for branch in self.branches(part.p)]

    def _join(self, left: Any, right: Any) -> _Branches:
        for values, other in ((left, right), (right, left)):
            if values.name == "ToMultiSet" and getattr(values.p, "name", None) == "values":
                branches = self.branches(other)
                return self._few([self._bound(b, row) for row in values.p.res for b in branches])
        seconds = self.branches(right)
        return self._few([first + second for first in self.branches(left) for second in seconds])

    def _bound(self, branch: tuple[Pattern, ...], row: dict[Any, Any]) -> tuple[Pattern, ...]:
        given = {str(k): self._node(v) for k, v in row.items() if isinstance(v, self._terms.Identifier)}
        values: dict[PatternEnd, PatternEnd] = dict(given.items())
        self.exact &= given.keys() <= {end for p in branch for end in (p.subject, p.object)}
        return tuple(
            replace(p, subject=values.get(p.subject, p.subject), object=values.get(p.object, p.object))
            for p in branch
        )

    @staticmethod
    def _few(branches: _Branches) -> _Branches:
        if len(branches) > _MOST_BRANCHES:
            raise UnusableQuery(f"its SPARQL has more than {_MOST_BRANCHES} alternatives")
        return branches

    def _patterns(self, subject: Any, predicate: Any, end: Any) -> list[Pattern]:
        """A sequence of properties is one pattern for each, so that it counts as that many hops."""
        route = self._route(predicate)
        routes = route.routes if isinstance(route, patterns.SequencePath) else (route,)
        nodes = [self._node(subject), *(f"/{next(self._fresh)}" for _ in routes[1:]), self._node(end)]
        return [Pattern(nodes[at], step, nodes[at + 1]) for at, step in enumerate(routes)]

    def _route(self, path: Any) -> Route:
        paths = self._paths
        if isinstance(path, paths.InvPath):
            return patterns.backwards(self._route(path.arg))
        if isinstance(path, paths.SequencePath):
            return patterns.SequencePath(tuple(map(self._route, path.args)))
        if isinstance(path, paths.AlternativePath):
            return patterns.AlternativePath(tuple(map(self._route, path.args)))
        if isinstance(path, paths.MulPath):
            return patterns.Repeat(self._route(path.path), path.zero, path.more)
        if isinstance(path, self._terms.URIRef):
            return Edge(str(path))
        self.exact = False  # a variable or a negated set
        return patterns.AnyEdge(but=frozenset(map(str, getattr(path, "args", ()))))

    def _node(self, node: Any) -> PatternEnd:
        if isinstance(node, self._terms.Literal):
            key, kind = literal_value(str(node), str(node.datatype or XSD + "string"))
            return Term(key, Kind(kind))
        return Term(str(node)) if isinstance(node, self._terms.URIRef) else str(node)
