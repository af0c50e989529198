"""What plans mean, said independently in SPARQL and run by pyoxigraph, a query for each step.

Expressions are worked out a row at a time: a row maps each route that is bound to its fact and its node.
Connections come from networkx.

It handles what `random_graphs` makes: years have four digits, and no path leads to both numbers and dates.
"""

from functools import cache
from itertools import groupby

import networkx as nx
import pyoxigraph as ox

from answerpath.core.plan import (
    Aggregate,
    Aggregation,
    Among,
    And,
    Arithmetic,
    Best,
    Between,
    Column,
    Compare,
    Compared,
    Connection,
    Constant,
    Contains,
    Count,
    Edge,
    Exists,
    Filter,
    Follow,
    Group,
    Having,
    Instances,
    Missing,
    Nodes,
    Not,
    OfType,
    Or,
    Order,
    Slice,
    SortKey,
    Summary,
    Tally,
    Top,
    Unite,
    Where,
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
_NONE = None, None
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
        self._statements = list(dict.fromkeys(statements))
        self._select = cache(self._select)
        for position, statement in enumerate(self._statements):
            subject, end, relation = (
                _node(Term(statement.subject)),
                _node(statement.object),
                statement.relation,
            )
            fact = ox.NamedNode(f"fact:{position}")
            triples = [(subject, f"r:{relation}", end)]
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
        """The plan's result, as a set of terms. Of a connection, only the length is known."""
        match plan.end:
            case None:
                return self.members(plan)
            case Count():
                return {_count(len(self.ordered(plan)))}
            case Exists():
                return {Term("true" if self.ordered(plan) else "false", Kind.BOOLEAN)}
            case Connection():
                return self._distance(plan)
        return {row[-1] for row in self.rows(plan)} - {None}

    def rows(self, plan):
        """The rows of a table or a summary, as tuples of terms."""
        items = [item for item, _ in self.ordered(plan)]
        if isinstance(plan.end, Aggregate | Summary):
            summary = plan.end.general() if isinstance(plan.end, Aggregate) else plan.end
            return [tuple(self._value({"members": items}, column) for column in summary.columns)]
        return [row for item in items for row in self._tuples(item, plan.end.columns, table=True)]

    def members(self, plan):
        return {item[()][1] for item, _ in self.ordered(plan)} - {None}

    def ordered(self, plan):
        """The members or groups, each as a row with its sort key if it has one."""
        match plan.start:
            case Nodes(terms):
                members = set(terms) if self._nodes is None else self._nodes & set(terms)
            case Instances(type_id):
                members = self._column(f"SELECT ?x {{ ?x {IS_OF_TYPE} <e:{type_id}> }}")
            case Having(edge):
                members = self._column(f"SELECT ?x {{ {_walk((edge,))} }}")
        items = [({(): (None, member)}, None) for member in members]
        for step in plan.steps:
            if isinstance(step, Filter | Group | Best | Order | Slice):
                items = self._on_rows(items, step)
                continue
            members = self._step({item[()][1] for item, _ in items} - {None}, step)
            if isinstance(step, Follow) and step.others and isinstance(plan.start, Nodes):
                members -= set(plan.start.terms)
            if isinstance(step, Follow | Unite):
                items = [({(): (None, member)}, None) for member in members]
            else:
                items = [(item, key) for item, key in items if item[()][1] in members]
        return items

    def graph(self, connection):
        """The ways that a connection may go."""
        graph = nx.DiGraph()
        for one in self._statements:
            plain = one.relation not in ("type", "subtype", "label") and one.object.kind == Kind.ENTITY
            for edge in connection.via or [Edge(one.relation)] * plain:
                if edge.relation == one.relation:
                    ends = (Term(one.subject), one.object)[:: -1 if edge.inverse else 1]
                    graph.add_edges_from([ends] if connection.directed else [ends, ends[::-1]])
        return graph

    def _distance(self, plan):
        graph, starts = self.graph(plan.end), self.members(plan)
        graph.add_nodes_from(starts)
        lengths = nx.multi_source_dijkstra_path_length(graph, starts) if starts else {}
        found = [lengths[end] for end in self.answers(plan.end.to) if end in lengths]
        return {_count(min(found))} if found else set()

    def _on_rows(self, items, step):
        match step:
            case Filter(condition):
                return [(item, key) for item, key in items if self._holds(item, condition)]
            case Group(keys):
                groups = {}
                for item, _ in items:
                    for row in self._bound(item, [r[:n] for r in _routes(*keys) for n in range(len(r) + 1)]):
                        values = tuple(self._value(row, key) for key in keys)
                        groups.setdefault(values, []).append(row)
                return [
                    ({(): (None, values[-1]), "members": rows, **dict(zip(keys, values, strict=True))}, None)
                    for values, rows in groups.items()
                ]
            case Best(key, lowest, k):
                ranked = self._on_rows(items, Order((SortKey(key, not lowest),)))
                return self._on_rows([pair for pair in ranked if pair[1][0][0] == 0], Slice("first", k))
            case Order(keys):
                keyed = [(item, tuple(self._sort_key(item, key) for key in keys)) for item, _ in items]
                return sorted(keyed, key=lambda pair: pair[1])
        keys = [key for _, key in items]
        places = [key for key, _ in groupby(keys)]
        kept = {"last": keys[-step.n :], "nth": places[step.n - 1 : step.n]}.get(step.part, keys[: step.n])
        return [(item, key) for item, key in items if (key in kept) != (step.part == "skip")]

    def _sort_key(self, item, key):
        values = [value for (value,) in self._tuples(item, (key.value,)) if value]
        return min((self._place(value, key.descending) for value in values), default=(2,))

    def _place(self, value, descending):
        """Numbers and dates come before names, in either direction."""
        sign = -1 if descending else 1
        for key in self._column(f"SELECT ?key {{ {_values('?v', [value])} {KEY} }}"):
            return 0, sign * float(key.key)
        name = self.name(value)
        return 1, *(tuple(sign * ord(c) for c in text + "\0") for text in (name.casefold(), name))

    def _tuples(self, item, columns, *, table=False):
        rows = self._bound(item, _routes(*(c for c in columns if c not in item)))
        shown = {"shown": _routes(*(c for c in columns if isinstance(c, Column)))} if table else {}
        return list(
            dict.fromkeys(tuple(self._value(row | shown, column) for column in columns) for row in rows)
        )

    def _bound(self, row, routes, others=()):
        """A left join for each stretch between the places where routes part."""
        rows = [row]
        for stop in sorted({_common(a, b) for a in routes for b in (*routes, *others)}, key=len):
            rows = [longer for row in rows for longer in self._along(row, stop) or [row | {stop: _NONE}]]
        return rows

    def _along(self, row, route):
        if route in row:
            return [row] if row[route][1] else []
        return [
            before | {route: (fact, end)}
            for before in self._along(row, route[:-1])
            for fact, end in self._hop(*before[route[:-1]], *route[-1])
        ]

    def _hop(self, fact, node, edge, of):
        here, there = ("o", "s") if edge.inverse else ("s", "o")
        pattern = f"?f <{here}:{edge.relation}> {_node(node)} ; <{there}:{edge.relation}> ?v"
        if edge.qualifier:
            pattern = f"VALUES ?f {{ <{fact.key}> }} ?f <q:{edge.qualifier}> ?v"
        among = _values("?v", self.answers(of)) if of else ""
        return self._select(f"SELECT ?f ?v {{ {pattern} {among} }}")

    def _value(self, row, expression):
        if expression in row:
            return row[expression]
        match expression:
            case Column((), of) if of:
                return row[()][1] if row[()][1] in self.answers(of) else None
            case Column(path, of):
                return row[_route(path, of)][1]
            case Constant(term):
                return term
            case Arithmetic(sign, left, right):
                sides = self._value(row, left), self._value(row, right)
                if not all(sides):
                    return None
                left, right = map(_node, sides)
                exact = f"{left} {sign} {right}"
                if sign in "*/":  # pyoxigraph takes a decimal zero on either side for an overflow
                    zero = "0" if sign == "*" else f"0 / CEIL(ABS({right}))"
                    exact = f"IF({left} = 0 || {right} = 0, {zero}, {exact})"
                return self._select(f"SELECT ({exact} AS ?v) {{}}")[0][0]
        return self._aggregate(row, expression)

    def _aggregate(self, row, aggregation):
        function, value, where = aggregation.function, aggregation.value or Column(()), aggregation.where
        routes, taken = _routes(value), {}
        # In a table, an aggregate goes on from a related node that a column shows.
        passed = [s for s in row.get("shown", ()) if any(s == r[: len(s)] != r for r in routes)]
        own = {s[:end]: row[s[:end]] for s in [(), *passed] for end in range(len(s) + 1) if s[:end] in row}
        for member in row.get("members", [own]):
            for one in self._bound(member, routes, [route for route, _ in _about(where)]):
                if (term := self._value(one, value)) and (not where or self._holds(one, where)):
                    facts = () if function == "count" else tuple(one[route][0] for route in routes)
                    taken[term if aggregation.distinct else (member[()], facts, term)] = term
        terms = list(taken.values())
        if function == "count" or (function == "sum" and not terms):
            return _count(len(terms))
        if function in ("minimum", "maximum"):
            return min(terms, key=lambda term: self._place(term, function == "maximum"), default=None)
        if function == "median":
            terms.sort(key=lambda term: float(term.key))
            terms = terms[(len(terms) - 1) // 2 : len(terms) // 2 + 1]
        query = f"SELECT ({'SUM' if function == 'sum' else 'AVG'}(?v) AS ?n) {{ {_values('?v', terms)} }}"
        return self._select(query)[0][0] if terms else None

    def _holds(self, row, condition):
        match condition:
            case Not(inner):
                return not self._holds(row, inner)
            case Or(parts):
                return any(self._holds(row, part) for part in parts)
            case And(parts):
                if hop := _shared(row, parts):
                    return any(self._holds(one, condition) for one in self._bound(row, [hop]))
                return all(self._holds(row, part) for part in parts)
            case Where(path, Tally(operator, count, of), negate):
                counted = Compared(operator, Aggregation("count", Column(path, of)), Constant(_count(count)))
                return self._holds(row, counted) != negate
            case Where(path, test, negate):
                ends = [end for (end,) in self._tuples(row, (Column(path),)) if end]
                return (
                    bool(self._select(f"SELECT ?v {{ {_values('?v', ends)} {self._test(test)} }}")) != negate
                )
            case Missing(value):
                return self._tuples(row, (value,)) == [(None,)]
            case Between(value, low, high):
                return any(
                    self._compares(term, ">=", least) and self._compares(term, "<=", most)
                    for term, least, most in self._tuples(row, (value, low, high))
                )
        pairs = self._tuples(row, (condition.left, condition.right))
        return any(self._compares(left, condition.operator, right) for left, right in pairs)

    def _compares(self, left, operator, right):
        if not (left and right):
            return False
        return bool(
            self._select(f"SELECT ?v {{ {_values('?v', [left])} FILTER({_comparison(operator, right)}) }}")
        )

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


def _route(path, of=None):
    """A property is reached by way of its fact."""
    edges = [
        part
        for edge in path
        for part in [Edge(edge.relation, edge.inverse), edge][: 1 + bool(edge.qualifier)]
    ]
    return tuple((edge, of if place == len(edges) else None) for place, edge in enumerate(edges, 1))


def _routes(*expressions):
    routes = []
    for expression in expressions:
        if isinstance(expression, Column):
            routes.append(_route(expression.path, expression.of))
        elif isinstance(expression, Arithmetic):
            routes += _routes(expression.left, expression.right)
    return routes


def _about(condition):
    """A condition's routes, and whether it asks for each to lead somewhere."""
    match condition:
        case None | Where(_, Tally()):
            return []
        case And(parts) | Or(parts):
            return [pair for part in parts for pair in _about(part)]
        case Not(inner):
            return [(route, False) for route, _ in _about(inner)]
        case Where(path, _, negate):
            return [(_route(path), not negate)]
    return [(route, not isinstance(condition, Missing)) for route in _routes(*condition.parts())]


def _shared(row, parts):
    """A hop out of what is bound that several conditions take, one affirms, and one goes on from."""
    uses = [(place, *pair) for place, part in enumerate(parts) for pair in _about(part)]
    for hop in (route[:end] for _, route, _ in uses for end in range(1, len(route) + 1)):
        if hop not in row and hop[:-1] in row:
            places, routes, affirmed = zip(*(use for use in uses if use[1][: len(hop)] == hop), strict=True)
            if len(set(places)) > 1 and any(affirmed) and max(map(len, routes)) > len(hop):
                return hop
    return None


def _common(route, other):
    return route if route == other[: len(route)] else _common(route[:-1], other)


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
    if node is None:
        return None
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
    """A result as a set, with fractions rounded: engines keep different numbers of digits."""
    return set(terms) if plan.end is None else set(map(rounded, terms))


def rounded(term):
    return round(float(term.key), 9) if term and term.kind == Kind.NUMBER else term
