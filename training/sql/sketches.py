"""SQL and its question as a sketch: the target that the network for tables is trained on.

One intent has one sketch, the shortest that says it, however the SQL was written.
"""

import re
from dataclasses import replace
from functools import cache

from answerpath.planner.network.sketch import (
    Item,
    Node,
    Part,
    Sketch,
    SketchError,
    in_order,
)
from answerpath.sources.vocabulary import relation_for
from training.sql.drafts import Draft, Edges, is_aggregated, joined, node, tables_in
from training.sql.mentions import Wording
from training.sql.resolve import (
    AGGREGATES,
    MIRRORED,
    Call,
    Column,
    Compound,
    Literal,
    Query,
    Select,
    Source,
    SqlError,
    Term,
    aggregates_in,
    operands,
    resolve,
)
from training.sql.schema import Database, Link

_ASKS_DISTINCT = re.compile(r"\b(?:distinct|different|unique|duplicat|repetition)", re.IGNORECASE)
_FLAGS = dict.fromkeys(("1", "y", "yes", "t", "true"), "yes") | dict.fromkeys(
    ("0", "n", "no", "f", "false"), "no"
)
_OPPOSITES = {"missing": "known", "known": "missing", "yes": "no", "no": "yes", "eq": "ne", "ne": "eq"}
# Of a count, "more than 2" is "at least 3".
_NEIGHBOURS = {"gt": ("ge", 1), "ge": ("gt", -1), "lt": ("le", -1), "le": ("lt", 1)}


def sketch_of(sql: str, question: str, database: Database) -> Sketch:
    """Raises SketchError if no sketch says what the SQL does, or the question does not state its values."""
    try:
        query = resolve(sql, database)
    except SqlError as error:
        raise SketchError(str(error)) from error
    return _Question(question, database).sketch(query, outermost=True)


class _Question(Wording):
    """Makes the sketches of a query and its subqueries."""

    def __init__(self, text: str, database: Database) -> None:
        super().__init__(text)
        self.database = database

    def sketch(self, query: Query, outermost: bool = False) -> Sketch:
        draft = self.draft(query)
        clauses = [node("show", it) for it in draft.shown]
        if outermost and isinstance(query, Select) and query.distinct and _ASKS_DISTINCT.search(self.text):
            clauses += [] if is_aggregated(*draft.shown) else [node("distinct")]
        clauses += [node("with", Item(it)) for it in draft.unnamed()]
        clauses += [node("where", it) for it in sorted(dict.fromkeys(draft.where), key=self.place)]
        return in_order((*clauses, *draft.sieves, *draft.rest))

    def draft(self, query: Query) -> Draft:
        if isinstance(query, Compound):
            return self.compound(query)
        if (inner := query.sources[0].query) is None:
            return _Select(query, self).draft()
        if query.shown == (Call("count"),) and len(query.sources) == 1 and not (query.where or query.group):
            draft = self.draft(inner)
            merged = isinstance(inner, Compound) and all(it.operator != inner.operator for it in draft.sieves)
            if merged and len(draft.shown) == 1 and isinstance(draft.shown[0], Item):
                return replace(draft, shown=[self.count_distinct(draft.shown[0])])
        raise SketchError("a subquery in FROM")

    def compound(self, query: Compound) -> Draft:
        left, right = self.draft(query.left), self.draft(query.right)
        if left.shown == right.shown and left.plain and right.plain and not right.sieves:
            if query.operator == "except" and (clause := right.exclusion()):
                return replace(left, sieves=[*left.sieves, clause])
            if query.operator == "intersect" and not (left.where and right.where):
                return replace(left, tables=left.tables | right.tables, where=left.where + right.where)
            first, second = sorted((left, right), key=lambda it: self.own_place(it, left, right))
            if query.operator == "intersect" and set(second.unnamed()) <= set(first.unnamed()):
                also = node("also", self.both(second.where))
                return replace(first, sieves=[*left.sieves, also])
            alike = left.unnamed() == right.unnamed() and not left.sieves
            if query.operator == "union" and left.where and right.where and alike:
                either = self.either([self.both(left.where), self.both(right.where)])
                return replace(left, tables=left.tables & right.tables, where=[either])
        return replace(left, sieves=[*left.sieves, node(query.operator, self.sketch(query.right))])

    def own_place(self, draft: Draft, left: Draft, right: Draft) -> int:
        """Where the question has the first of the draft's conditions that the two sides do not share."""
        return min(
            (self.place(it) for it in draft.where if it not in left.where or it not in right.where), default=0
        )

    def row(self, value: Part) -> Part | None:
        """The row that the value is the key of."""
        match value:
            case Item() if value in _keys(self.database):
                return Item(value.table)
            case Node("via", (link, inner)) if row := self.row(inner):
                return node("via", link, row)
        return None

    def count_distinct(self, value: Part) -> Node:
        return node("count", row) if (row := self.row(value)) else node("count_distinct", value)


def _item(table: str, column: str = "") -> Item:
    return Item(relation_for(table), column and relation_for(column))


@cache
def _keys(database: Database) -> set[Item]:
    columns = ((table, it) for table, names in database.columns.items() for it in names)
    return {_item(*it) for it in columns if database.is_key(*it)}


def _edge(one: str, other: str) -> frozenset[str]:
    return frozenset((relation_for(one), relation_for(other)))


@cache
def _edges(database: Database) -> Edges:
    return frozenset(_edge(it.table, it.parent) for it in database.links)


class _Select:
    def __init__(self, select: Select, question: _Question) -> None:
        self.select, self.question, self.database = select, question, question.database
        self.root = select.many_side
        self.vias: dict[Source, tuple[Link, ...]] = {self.root: ()}
        for near, join, far in select.walk(self.root):
            self.vias[far] = self.vias[near]
            if join.link and self.is_ambiguous(join.link):
                self.vias[join.parent] = (*self.vias[near], join.link)
        if len(self.vias) < len(select.sources) or not all(it.table for it in select.sources):
            raise SketchError("a table that is not joined")
        if len({(source.table, via) for source, via in self.vias.items()}) < len(self.vias):
            raise SketchError("two rows of one table")

    def is_ambiguous(self, link: Link) -> bool:
        """Whether a link that the SQL does not take also joins the parent to a table of the query."""
        joins = self.select.joins
        taken = {
            (it.table, names) for j in joins for it, names in ((j.child, j.columns), (j.parent, j.targets))
        }
        tables = {it.table for it in self.select.sources}
        for other in self.database.links:
            ends = {other.table, other.parent}
            if other != link and link.parent in ends:
                twin = ends == {link.table, link.parent}
                if twin or (
                    len(ends) == 2
                    and ends - {link.parent} <= tables
                    and (other.table, other.columns) not in taken
                ):
                    return len(link.columns) == 1
        return len(link.columns) == 1 and link.table == link.parent

    def draft(self) -> Draft:
        select = self.select
        # Every row has its parent, so a join to one says nothing unless the parent is named or leads on.
        tables = {
            self.root,
            *(it.child for it in select.joins),
            *(it.parent for it in select.joins if not it.to_one),
        }
        draft = Draft(
            shown=[self.value(it) for it in select.shown],
            tables={relation_for(it.table) for it in tables if not self.vias[it]},
            edges=_edges(self.database) | {_edge(it.child.table, it.parent.table) for it in select.joins},
            parents={relation_for(it.parent.table) for it in select.joins if not self.vias[it.parent]},
        )
        nested = [it for it in select.where if isinstance(it, Call) and it.name in ("in", "not", "eq")]
        nested = [it for it in nested if not isinstance(it.arguments[-1], Literal | Column)]
        draft.where = [self.condition(it) for it in (*select.where, *select.having) if it not in nested]
        draft.where = [it for it in draft.where if it.arguments != (it.arguments[0],) * 2]  # a loop of keys
        for condition in nested:
            if not self.absorb(condition, draft):
                draft.where.append(self.condition(condition))
        draft.rest += self.groups(draft.shown) + self.order()
        match aggregates_in(*select.shown) if select.shown[1:] and not (select.group or draft.rest) else []:
            case [Call("min" | "max" as name, (term,)) as extreme] if extreme in select.shown:
                # SQLite takes the other columns from the row that has the extreme.
                value = self.value(term)
                draft.shown[select.shown.index(extreme)] = value
                draft.rest.append(node("highest" if name == "max" else "lowest", value))
        return draft

    def absorb(self, condition: Call, draft: Draft) -> bool:
        """Says a condition on a subquery by the draft's own clauses, if they can."""
        match condition:
            case Call("not", (Call("in", (Column() as column, Select() | Compound() as query)),)):
                inner = self.related(column, query, draft)
                if clause := inner and inner.exclusion():
                    draft.sieves.append(clause)
                return bool(clause)
            case Call("in", (Column() as column, Select() | Compound() as query)):
                inner = self.related(column, query, draft)
                if not inner or any(it.operator not in ("also", "never", "without") for it in inner.sieves):
                    return False
                if (tables_in(*inner.where) & tables_in(*draft.where)) - tables_in(*inner.shown):
                    draft.sieves.append(node("also", joined("and", inner.where)))
                else:
                    draft.where += inner.where
                    draft.tables |= inner.tables
                    draft.edges |= inner.edges
                draft.sieves += inner.sieves
                return True
            case Call("eq", (term, Select(shown=(Call("min" | "max" as extreme),), group=()) as query)):
                inner, value = self.question.draft(query), self.value(term)
                alone = not (self.select.order or self.select.group or draft.sieves or inner.sieves)
                same_rows = alone and draft.plain and set(inner.where) == set(draft.where)
                if same_rows and inner.shown == [node(extreme, value)]:
                    draft.rest.append(node("highest" if extreme == "max" else "lowest", value))
                    return True
        return False

    def related(self, column: Column, query: Query, draft: Draft) -> Draft | None:
        """The subquery's draft, if it lists rows that the column stands for, or the values shown."""
        inner, value = self.question.draft(query), self.value(column)
        if not inner.plain or not isinstance(value, Item) or not isinstance(listed := inner.shown[0], Item):
            return None
        if listed == value:
            return inner if self.question.row(value) or draft.shown == [value] else None
        edge = frozenset((value.table, listed.table))
        if (
            self.question.row(value)
            and len(edge) == 2
            and edge not in inner.edges
            and not self.question.row(listed)
        ):
            return replace(inner, shown=[value], edges=inner.edges | {edge})  # a key that is not declared
        return None

    def groups(self, shown: list[Part]) -> list[Node]:
        select = self.select
        aggregates = aggregates_in(*select.shown, *select.having, *(it for it, _ in select.order))
        keys = list(dict.fromkeys(map(self.value, select.group)))
        plain = {it for it in shown if not is_aggregated(it)}
        if not aggregates or set(keys) == plain:
            return []
        rows = [self.question.row(it) for it in keys]
        if set(keys) < plain and (any(rows) or not any(it.name in ("min", "max") for it in aggregates)):
            return []
        if len(rows) == 1 and {_owner(it) for it in plain} == {rows[0]} != {None}:
            return []
        return [node("group", row or key) for row, key in zip(rows, keys, strict=True)]

    def order(self) -> list[Node]:
        limit = self.select.limit
        names = ("ascending", "descending") if limit is None else ("lowest", "highest")
        clauses = [node(names[descending], self.value(term)) for term, descending in self.select.order]
        if limit is not None and (limit != 1 or not clauses):
            clauses.append(node("first", self.question.literal(limit)))
        return clauses

    def through(self, links: tuple[Link, ...], value: Part) -> Part:
        for link in reversed(links):
            value = node("via", _item(link.table, link.columns[0]), value)
        return value

    def column(self, column: Column) -> Part:
        """A foreign key is its parent's key, unless it is a parent's key itself."""
        source, name = column.source, column.name
        targets = {(it.parent, *it.targets) for it in self.database.links}
        for join in self.select.joins:
            if (
                join.to_one
                and (join.child, join.columns) == (source, (name,))
                and (source.table, name) not in targets
            ):
                return self.column(Column(join.parent, join.targets[0]))
        table, links = source.table, self.vias[source]
        if (link := self.database.link_from(table, name)) and (table, name) not in targets:
            table, name = link.parent, link.targets[0]
            links += (link,) if self.is_ambiguous(link) else ()
        return self.through(links, node("all", _item(table)) if name == "*" else _item(table, name))

    def value(self, term: Term) -> Part:
        match term:
            case Column():
                return self.column(term)
            case Literal(value):
                return self.question.literal(value)
            case Call("count", arguments) if not arguments or self.question.row(self.value(arguments[0])):
                return node("count", self.through(self.vias[self.root], _item(self.root.table)))
            case Call("count_distinct", (counted,)):
                return self.question.count_distinct(self.value(counted))
            case Call(name, arguments) if name in (*AGGREGATES, "plus", "minus", "times", "divide"):
                return node(name, *map(self.value, arguments))
            case Select() | Compound():
                return node("query", self.question.sketch(term))
        raise SketchError("a condition in place of a value")

    def condition(self, term: Term) -> Node:
        match term:
            case Call("and"):
                return self.question.both([self.condition(it) for it in operands(term, "and")])
            case Call("or"):
                return self.question.either([self.condition(it) for it in operands(term, "or")])
            case Call("not", (inner,)):
                return _negated(self.condition(inner))
            case Call("in", (value, Select() | Compound() as query)):
                return node("in", self.value(value), self.question.sketch(query))
            case Call("like", (value, Literal(pattern))):
                return self.like(self.value(value), str(pattern))
            case Call(name, (value, Literal(literal))) if name in MIRRORED:
                return self.comparison(name, self.value(value), literal)
            case Call(name, arguments) if name in (*MIRRORED, "between", "missing"):
                return node(name, *map(self.value, arguments))
        raise SketchError("a value in place of a condition")

    def like(self, value: Part, pattern: str) -> Node:
        operator = (("eq", "starts"), ("ends", "contains"))[pattern.startswith("%")][pattern.endswith("%")]
        if not (words := self.question.find(pattern.strip("%"))):
            raise SketchError(f"the question does not state {pattern!r}")
        return node(operator, value, words)

    def comparison(self, name: str, value: Part, literal: str | int | float) -> Node:
        spelling, find = str(literal).lower(), self.question.find
        if name in ("eq", "ne"):
            is_flag = spelling in _FLAGS and not is_aggregated(value) and not self.question.row(value)
            if spelling in ("null", "") or (is_flag and not find(literal)):
                condition = node(_FLAGS.get(spelling, "missing"), value)
                return condition if name == "eq" else _negated(condition)
        elif isinstance(value, Node) and value.operator.startswith("count") and isinstance(literal, int):
            other, step = _NEIGHBOURS[name]
            if not find(literal) and (find(literal + step) or literal > 1):
                name, literal = other, literal + step
        return node(name, value, self.question.literal(literal))


def _negated(condition: Node) -> Node:
    if condition.operator in _OPPOSITES:
        return Node(_OPPOSITES[condition.operator], condition.arguments)
    return node("not", condition)


def _owner(value: Part) -> Part | None:
    """The row that a column is of."""
    match value:
        case Item(table) | Node("all", (Item(table),)):
            return Item(table)
        case Node("via", (link, inner)) if owner := _owner(inner):
            return node("via", link, owner)
    return None
