"""What plans mean, said independently in SPARQL and run by pyoxigraph, a query for each step.

It handles what `random_graphs` makes: years have four digits, and no path leads to both numbers and dates.
"""

from itertools import product

import pyoxigraph as ox

from answerpath.core.plan import (
    Aggregate,
    Aggregation,
    Among,
    Compare,
    Contains,
    Count,
    Exists,
    Follow,
    Having,
    Instances,
    Nodes,
    OfType,
    Table,
    Tally,
    Top,
    Unite,
)
from answerpath.core.terms import Kind, Term, number_key

XSD = "http://www.w3.org/2001/XMLSchema#"
DATATYPES = {
    Kind.TEXT: XSD + "string",
    Kind.NUMBER: XSD + "decimal",
    Kind.DATE: "x:date",
    Kind.BOOLEAN: XSD + "boolean",
}
KINDS = {datatype: kind for kind, datatype in DATATYPES.items()} | {XSD + "integer": Kind.NUMBER}
FUNCTIONS = {"sum": "SUM", "average": "AVG", "minimum": "MIN", "maximum": "MAX"}
IS_OF_TYPE = "<r:type>/<r:subtype>*"
# Dates as numbers, with zeros for what is unknown.
KEY = f"""BIND(IF(isNumeric(?v), ?v, IF(DATATYPE(?v) = <x:date>,
    <{XSD}integer>(SUBSTR(CONCAT(REPLACE(STR(?v), "-", ""), "0000"), 1, 8)), 1/0)) AS ?key)
    FILTER(BOUND(?key))"""


class Reference:
    """With `open_world`, a plan may start at a node that no statement holds."""

    def __init__(self, statements, *, open_world=False):
        self._store = ox.Store()
        self._nodes = None if open_world else set()
        for position, statement in enumerate(statements):
            subject, end, relation = (
                _node(Term(statement.subject)),
                _node(statement.object),
                statement.relation,
            )
            fact = ox.NamedNode(f"fact:{position}")
            triples = [(subject, f"r:{relation}", end)]
            if statement.qualifiers:
                triples += [(fact, f"s:{relation}", subject), (fact, f"o:{relation}", end)]
                triples += [(fact, f"q:{name}", _node(value)) for name, value in statement.qualifiers]
            self._store.extend(ox.Quad(s, ox.NamedNode(p), o) for s, p, o in triples)
            if not open_world:
                self._nodes |= {
                    Term(statement.subject),
                    statement.object,
                    *dict(statement.qualifiers).values(),
                }

    def answers(self, plan):
        """The plan's result, as a set of terms."""
        members = self.members(plan)
        inside = _values("?x", members)
        match plan.end:
            case None:
                return members
            case Count():
                return self._column(f"SELECT (COUNT(DISTINCT ?x) AS ?n) {{ {inside} }}") or {_count(0)}
            case Exists():
                return {Term("true" if self._store.query(f"ASK {{ {inside} }}") else "false", Kind.BOOLEAN)}
            case Aggregate("sum" | "average" as function, path):
                pairs = f"{{ SELECT DISTINCT ?x ?v {{ {inside} {_walk(path)} FILTER(isNumeric(?v)) }} }}"
                if not self._store.query(f"ASK {{ {pairs} }}"):
                    return {_count(0)} if function == "sum" else set()
                return self._column(f"SELECT ({FUNCTIONS[function]}(?v) AS ?n) {{ {pairs} }}")
            case Aggregate(function, path):
                order = "?key" if function == "minimum" else "DESC(?key)"
                return self._column(f"SELECT ?v {{ {inside} {_walk(path)} {KEY} }} ORDER BY {order} LIMIT 1")
            case Table():
                return {row[-1] for row in self.rows(plan)} - {None}

    def rows(self, plan):
        """A table's rows, as tuples of terms."""
        members = self.members(plan)
        columns = []
        for column in plan.end.columns:
            cells = {member: [] for member in members}
            counted = isinstance(column, Aggregation)
            column = column.value if counted else column
            if counted:
                cells = {
                    member: [_count(n)] for member, n in self._counts(members, column.path, column.of).items()
                }
            else:
                for member, value in self._select(
                    f"SELECT DISTINCT ?x ?v {{ {self._pairs(members, column.path, column.of)} }}"
                ):
                    cells[member].append(value)
            columns.append(cells)
        return [row for member in members for row in product(*(cells[member] or [None] for cells in columns))]

    def members(self, plan):
        match plan.start:
            case Nodes(terms):
                members = set(terms) if self._nodes is None else self._nodes & set(terms)
            case Instances(type_id):
                members = self._column(f"SELECT ?x {{ ?x {IS_OF_TYPE} <e:{type_id}> }}")
            case Having(edge):
                members = self._column(f"SELECT ?x {{ {_walk((edge,))} }}")
        for step in plan.steps:
            members = self._step(members, step)
            if isinstance(step, Follow) and step.others and isinstance(plan.start, Nodes):
                members -= set(plan.start.terms)
        return members

    def ranks(self, members, step):
        """The key by which a ranking orders each member."""
        if step.by_count:
            return self._counts(members, step.path, step.of)
        best = "MIN" if step.lowest else "MAX"
        pairs = self._pairs(members, step.path, None)
        query = f"SELECT ?x ({best}(?key) AS ?n) {{ {pairs} {KEY} }} GROUP BY ?x"
        return {member: float(key.key) for member, key in self._select(query)}

    def name(self, term):
        labels = self._column(f"SELECT ?v {{ {_node(term)} <r:label> ?v }}") if not term.kind else ()
        return next(iter(labels), term).key

    def _step(self, members, step):
        inside = _values("?x", members)
        match step:
            case Follow((edge,), to=to) if to:
                here, there = ("o", "s") if edge.inverse else ("s", "o")
                ends = f"<{here}:{edge.relation}> ?x ; <{there}:{edge.relation}> ?end"
                fact = f"?f {ends} ; <q:{edge.qualifier}> ?v"
                return self._column(f"SELECT ?v {{ {inside} {_values('?end', to)} {fact} }}")
            case Follow(path, repeat=repeat):
                return self._column(f"SELECT ?v {{ {inside} ?x ({_path(path)}){'+' * repeat} ?v }}")
            case OfType(type_id):
                return self._column(f"SELECT ?x {{ {inside} ?x {IS_OF_TYPE} <e:{type_id}> }}")
            case Unite(other):
                return members | self.answers(other)
            case Top():
                ranks = self.ranks(members, step)
                keys = " ".join(f"({_node(member)} {key})" for member, key in ranks.items())
                better = f"FILTER(?o {'<' if step.lowest else '>'} ?k)"
                rivals = f"VALUES (?x ?k) {{ {keys} }} OPTIONAL {{ VALUES (?y ?o) {{ {keys} }} {better} }}"
                return self._column(f"SELECT ?x {{ {rivals} }} GROUP BY ?x HAVING(COUNT(?y) < {step.k})")
        if isinstance(step.test, Tally):
            counts = self._counts(members, step.path, step.test.of)
            table = " ".join(f"({_node(member)} {count})" for member, count in counts.items())
            pattern = f"VALUES (?x ?n) {{ {table} }} FILTER(?n {step.test.operator} {step.test.count})"
        else:
            pattern = f"{inside} {_walk(step.path)} {self._test(step.test)}"
        passed = self._column(f"SELECT ?x {{ {pattern} }}")
        return members - passed if step.negate else passed

    def _test(self, test):
        match test:
            case Among(plan):
                return _values("?v", self.answers(plan))
            case Contains(wanted):
                name = 'IF(isIRI(?v), COALESCE(?label, STRAFTER(STR(?v), "e:")), STR(?v))'
                return f"""OPTIONAL {{ ?v <r:label> ?label }}
                    FILTER(isIRI(?v) || DATATYPE(?v) = <{XSD}string>)
                    FILTER(CONTAINS(LCASE({name}), LCASE("{wanted}")))"""
            case Compare(operator, value):
                bounds = [value] if isinstance(value, Term) else self.answers(value)
                return (
                    f"FILTER({' || '.join(['false', *(_comparison(operator, bound) for bound in bounds)])})"
                )
        return ""

    def _pairs(self, members, path, of):
        return f"{_values('?x', members)} {_walk(path)} {_values('?v', self.answers(of)) if of else ''}"

    def _counts(self, members, path, of):
        query = f"SELECT ?x (COUNT(DISTINCT ?v) AS ?n) {{ {self._pairs(members, path, of)} }} GROUP BY ?x"
        return dict.fromkeys(members, 0) | {member: int(count.key) for member, count in self._select(query)}

    def _select(self, query):
        return [tuple(map(_term, solution)) for solution in self._store.query(query)]

    def _column(self, query):
        return {row[0] for row in self._select(query)}


def _comparison(operator, bound):
    is_date = "DATATYPE(?v) = <x:date>"
    if bound.kind == Kind.NUMBER:
        as_number = f"(isNumeric(?v) && ?v {operator} {bound.key})"
        year = f"<{XSD}integer>(SUBSTR(STR(?v), 1, 4))"
        return (
            as_number if "." in bound.key else f"{as_number} || ({is_date} && {year} {operator} {bound.key})"
        )
    if bound.kind == Kind.DATE:
        cut = f'SUBSTR(STR(?v), 1, {len(bound.key)}) {operator} SUBSTR("{bound.key}", 1, STRLEN(STR(?v)))'
        return f"({is_date} && {cut}) || (isNumeric(?v) && ?v = FLOOR(?v) && ?v {operator} {bound.key[:4]})"
    same = f"sameTerm(?v, {_node(bound)})"
    return {"=": same, "!=": f"!{same}"}.get(operator, "false")


def _count(count):
    return Term(str(count), Kind.NUMBER)


def _node(term):
    if term.kind == Kind.ENTITY:
        return ox.NamedNode(f"e:{term.key}")
    return ox.Literal(term.key, datatype=ox.NamedNode(DATATYPES[term.kind]))


def _term(node):
    if isinstance(node, ox.NamedNode):
        return Term(node.value.removeprefix("e:"))
    kind = KINDS[node.datatype.value]
    return Term(number_key(node.value) if kind == Kind.NUMBER else node.value, kind)


def _values(variable, terms):
    return f"VALUES {variable} {{ {' '.join(str(_node(term)) for term in terms)} }}"


def _path(path):
    return "/".join(
        f"^<{'o' if edge.inverse else 's'}:{edge.relation}>/<q:{edge.qualifier}>"
        if edge.qualifier
        else f"{'^' * edge.inverse}<r:{edge.relation}>"
        for edge in path
    )


def _walk(path):
    return f"?x {_path(path)} ?v ." if path else "BIND(?x AS ?v)"


def comparable(plan, terms):
    """A result as a set, with an average rounded: engines keep different numbers of digits."""
    if isinstance(plan.end, Aggregate) and plan.end.function == "average":
        return {round(float(term.key), 9) for term in terms}
    return set(terms)
