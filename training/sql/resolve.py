"""SQL text as plain data in which every name is resolved, as SQLite would resolve it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, reduce

import sqlglot
from sqlglot import exp

from training.sql.schema import Database, Link, spelt

AGGREGATES = ("count", "count_distinct", "sum", "average", "min", "max")
MIRRORED = {"eq": "eq", "ne": "ne", "gt": "lt", "ge": "le", "lt": "gt", "le": "ge"}
_BINARY: dict[type, str] = {
    **{exp.EQ: "eq", exp.NEQ: "ne", exp.GT: "gt", exp.GTE: "ge", exp.LT: "lt", exp.LTE: "le"},
    **{exp.And: "and", exp.Or: "or", exp.Like: "like"},
    **{exp.Add: "plus", exp.Sub: "minus", exp.Mul: "times", exp.Div: "divide"},
}
_UNARY: dict[type, str] = {exp.Sum: "sum", exp.Avg: "average", exp.Min: "min", exp.Max: "max", exp.Not: "not"}


class SqlError(ValueError):
    """The SQL is wrong, or uses something that is not converted."""


@dataclass(frozen=True, slots=True)
class Source:
    """A table in FROM, whatever its alias; `copy` counts its earlier uses there. A subquery has no name."""

    table: str
    copy: int = 0
    query: Query | None = None


@dataclass(frozen=True, slots=True)
class Column:
    """The name `*` is every column. A subquery's columns are named by their place: `0`, `1`."""

    source: Source
    name: str


@dataclass(frozen=True, slots=True)
class Literal:
    value: str | int | float


@dataclass(frozen=True, slots=True)
class Call:
    """An operator, named as in sketches. `count(*)` has no arguments."""

    name: str
    arguments: tuple[Term, ...] = ()


@dataclass(frozen=True, slots=True)
class Join:
    """Columns of two sources that are equal. With `to_one`, those of `parent` are a key."""

    child: Source
    columns: tuple[str, ...]
    parent: Source
    targets: tuple[str, ...]
    link: Link | None
    to_one: bool


@dataclass(frozen=True, slots=True)
class Select:
    """`joins` form a forest; an equality that would close a loop is left in `where`."""

    sources: tuple[Source, ...]
    joins: tuple[Join, ...]
    shown: tuple[Term, ...]
    distinct: bool
    where: tuple[Term, ...]
    group: tuple[Term, ...]
    having: tuple[Term, ...]
    order: tuple[tuple[Term, bool], ...]  # true for descending
    limit: int | None

    def walk(self, start: Source) -> Iterator[tuple[Source, Join, Source]]:
        """Each join that the start reaches, nearest first, between its near and its far source."""
        reached = [start]
        for near in reached:
            for join in self.joins:
                far = join.parent if join.child == near else join.child
                if near in (join.child, join.parent) and far not in reached:
                    reached.append(far)
                    yield near, join, far

    def fan_outs(self, start: Source) -> int:
        return sum(not (join.to_one and join.child == near) for near, join, _ in self.walk(start))

    @property
    def many_side(self) -> Source:
        """The source whose rows come nearest to being the rows of the join."""
        return min(reversed(self.sources), key=self.fan_outs)


@dataclass(frozen=True, slots=True)
class Compound:
    operator: str  # union, intersect or except
    left: Query
    right: Query


Query = Select | Compound
Term = Column | Literal | Call | Query


def terms_in(term: Term) -> Iterator[Term]:
    """A term and all within it, but not within a subquery."""
    yield term
    for inner in term.arguments if isinstance(term, Call) else ():
        yield from terms_in(inner)


def aggregates_in(*terms: Term) -> list[Call]:
    return [it for term in terms for it in terms_in(term) if isinstance(it, Call) and it.name in AGGREGATES]


def operands(term: Term, name: str) -> list[Term]:
    """The terms that a run of `and` or of `or` joins."""
    if isinstance(term, Call) and term.name == name:
        return [it for inner in term.arguments for it in operands(inner, name)]
    return [term]


@lru_cache(maxsize=64)  # a query comes with several wordings
def resolve(sql: str, database: Database) -> Query:
    try:
        return _query(sqlglot.parse_one(sql, read="sqlite"), database)
    except sqlglot.errors.SqlglotError as error:
        raise SqlError(f"not SQL: {error}") from error


def _query(node: exp.Expr, database: Database) -> Query:
    if isinstance(node, exp.Subquery):
        return _query(node.this, database)
    if isinstance(node, exp.Select) and node.args.get("from_") and not node.args.get("offset"):
        return _Scope(node, database).select()
    if isinstance(node, exp.SetOperation) and node.args.get("distinct") and not node.args.get("limit"):
        return Compound(node.key, _query(node.this, database), _query(node.expression, database))
    raise SqlError(f"unsupported query: {node.sql()}")


class _Scope:
    def __init__(self, node: exp.Select, database: Database) -> None:
        self.node, self.database = node, database
        self.aliases: dict[Source, str] = {}
        self.headings: dict[Source, tuple[str, ...]] = {}
        self.ons: list[exp.Expr] = []
        self.add(node.args["from_"].this)
        for join in node.args.get("joins") or []:
            if join.side or join.method or join.args.get("using"):
                raise SqlError(f"unsupported join: {join.sql()}")
            self.add(join.this)
            if (on := join.args.get("on")) and not isinstance(on, exp.Boolean):
                self.ons.append(on)

    def add(self, node: exp.Expr) -> None:
        if isinstance(node, exp.Subquery):
            source = Source("", len(self.aliases), _query(node, self.database))
            self.headings[source] = tuple(it.alias_or_name for it in node.selects)
            if self.headings[source] == ("*",) and isinstance(source.query, Select):
                stars = (it.source.table for it in source.query.shown if isinstance(it, Column))
                self.headings[source] = tuple(
                    it for table in stars for it in self.database.columns.get(table, ())
                )
            elif "*" in self.headings[source]:
                self.headings[source] = ()  # the places of its columns are not known
        elif table := spelt(node.name, tuple(self.database.columns)):
            source = Source(table, sum(it.table == table for it in self.aliases))
            self.headings[source] = self.database.columns[table]
        else:
            raise SqlError(f"no such table: {node.name}")
        self.aliases[source] = node.alias_or_name.lower()

    def select(self) -> Select:
        args = self.node.args
        shown = tuple(it for node in self.node.expressions for it in self.shown(node))

        def listed(clause: str) -> list[exp.Expr]:
            return args[clause].expressions if args.get(clause) else []

        def conditions(clause: str, *more: exp.Expr) -> list[Term]:
            nodes = [*more, args[clause].this] if args.get(clause) else more
            return [it for node in nodes for it in operands(self.term(node), "and")]

        def key(node: exp.Expr) -> Term:
            return shown[int(node.name) - 1] if node.is_int else self.term(node)

        joins, where = _join_tree(conditions("where", *self.ons), self.database)
        return Select(
            sources=tuple(self.aliases),
            joins=joins,
            shown=shown,
            distinct=bool(args.get("distinct")),
            where=where,
            group=tuple(map(key, listed("group"))),
            having=tuple(conditions("having")),
            order=tuple((key(it.this), bool(it.args.get("desc"))) for it in listed("order")),
            limit=int(args["limit"].expression.name) if args.get("limit") else None,
        )

    def shown(self, node: exp.Expr) -> list[Term]:
        if not isinstance(node, exp.Star | exp.Column) or not node.is_star:
            return [self.term(node)]
        return [
            Column(it, "*") for it, alias in self.aliases.items() if node.text("table").lower() in ("", alias)
        ]

    def column(self, node: exp.Column) -> Term:
        for source, alias in self.aliases.items():
            if node.table.lower() in ("", alias) and (name := spelt(node.name, self.headings[source])):
                return Column(source, name if source.table else str(self.headings[source].index(name)))
        if not node.table:
            for shown in self.node.expressions:
                if (
                    shown.alias.lower() == node.name.lower() != ""
                    and node.find_ancestor(exp.Alias) is not shown
                ):
                    return self.term(shown)
            if node.this.quoted:  # SQLite reads a quoted name that names nothing as a string
                return Literal(node.name)
        raise SqlError(f"no such column here: {node.sql()}")

    def term(self, node: exp.Expr) -> Term:
        if isinstance(node, exp.Paren | exp.Alias):
            return self.term(node.this)
        if isinstance(node, exp.Column):
            return self.column(node)
        if node.is_string:
            return Literal(node.name)
        if node.is_number:
            return Literal(int(node.to_py()) if node.is_int else float(node.to_py()))
        if isinstance(node, exp.Query):
            return _query(node, self.database)
        call = self.call(node)
        return Call("not", (call,)) if node.args.get("negate") else call

    def call(self, node: exp.Expr) -> Call:
        def of(name: str, *arguments: exp.Expr) -> Call:
            return Call(name, tuple(map(self.term, arguments)))

        if type(node) in _BINARY:
            call = of(_BINARY[type(node)], node.this, node.expression)
            if call.name in MIRRORED and isinstance(call.arguments[0], Literal | Select):
                return Call(MIRRORED[call.name], call.arguments[::-1])
            return call
        if isinstance(node, exp.Min | exp.Max) and isinstance(node.this, exp.Distinct):
            return of(node.key, *node.this.expressions)
        if type(node) in _UNARY and not node.expressions:
            return of(_UNARY[type(node)], node.this)
        if isinstance(node, exp.Count):
            if isinstance(node.this, exp.Distinct):
                return of("count_distinct", *node.this.expressions)
            return of("count") if node.this is None or node.this.is_star else of("count", node.this)
        if isinstance(node, exp.Between):
            return of("between", node.this, node.args["low"], node.args["high"])
        if isinstance(node, exp.In) and node.args.get("query"):
            return of("in", node.this, node.args["query"])
        if isinstance(node, exp.In) and node.expressions:
            equalities = [of("eq", node.this, it) for it in node.expressions]
            return reduce(lambda left, right: Call("or", (left, right)), equalities)
        if isinstance(node, exp.Is) and isinstance(node.expression, exp.Null):
            return of("missing", node.this)
        raise SqlError(f"unsupported expression: {node.sql()}")


def _join_tree(conditions: list[Term], database: Database) -> tuple[tuple[Join, ...], tuple[Term, ...]]:
    """The joins among the conditions, declared ones first, and the conditions that are left."""
    pairs: dict[frozenset[Source], list[tuple[Column, Column]]] = defaultdict(list)
    where = []
    for condition in conditions:
        match condition:
            case Call("eq", (Column() as one, Column() as other)) if one.source != other.source:
                pairs[frozenset((one.source, other.source))].append((one, other))
            case _:
                where.append(condition)
    joins = []
    trees: dict[Source, frozenset[Source]] = {}
    for join, equalities in sorted(
        ((_join(it, database), it) for it in pairs.values()),
        key=lambda it: (not it[0].link, not it[0].to_one),
    ):
        used = []
        if join.parent not in trees.get(join.child, ()):
            tree = frozenset(it for end in (join.child, join.parent) for it in trees.get(end, [end]))
            trees |= dict.fromkeys(tree, tree)
            joins.append(join)
            used = _equalities(join)
        where += [Call("eq", it) for it in equalities if set(it) not in used]
    return tuple(joins), tuple(where)


def _equalities(join: Join) -> list[set[Column]]:
    pairs = zip(join.columns, join.targets, strict=True)
    return [{Column(join.child, own), Column(join.parent, theirs)} for own, theirs in pairs]


def _join(equalities: list[tuple[Column, Column]], database: Database) -> Join:
    """A declared key among the equalities between two sources, else the first of them."""
    stated = [set(it) for it in equalities]
    ways = [equalities[0], equalities[0][::-1]]
    for link in database.links:
        for child, parent in ways:
            join = Join(child.source, link.columns, parent.source, link.targets, link, True)
            ends = (child.source.table, parent.source.table)
            if ends == (link.table, link.parent) and all(it in stated for it in _equalities(join)):
                return join
    child, parent = max(ways, key=lambda way: database.is_key(way[1].source.table, way[1].name))
    join = Join(child.source, (child.name,), parent.source, (parent.name,), None, False)
    return replace(join, to_one=database.is_key(parent.source.table, parent.name))
