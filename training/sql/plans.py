"""SQL as a plan that gives the same rows, on a workspace to which the database's file was added.

They differ where SQL leaves the result open or plans define it otherwise: LIMIT cuts no tie, a column that is
neither grouped nor aggregated gives all its values, a sum of nothing is 0, an empty text is missing, and
numbers and dates that are stored as text compare as numbers and dates.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from answerpath.core import plan as p
from answerpath.core.plan.conditions import Comparison, all_of, any_of
from answerpath.core.plan.expressions import Function, Sign
from answerpath.core.terms import Kind, number_key
from answerpath.core.terms import Term as Value
from answerpath.language.dates import read_date
from training.sql.layout import NULL, Layout
from training.sql.resolve import (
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
    resolve,
)
from training.sql.schema import Database

_COMPARISONS: dict[str, Comparison] = {"eq": "=", "ne": "!=", "gt": ">", "ge": ">=", "lt": "<", "le": "<="}
_OPPOSITES = {
    "eq": "ne",
    "ne": "eq",
    "gt": "le",
    "ge": "lt",
    "lt": "ge",
    "le": "gt",
    "and": "or",
    "or": "and",
}
_SIGNS: dict[str, Sign] = {"plus": "+", "minus": "-", "times": "*"}
_FUNCTIONS: dict[str, Function] = {"sum": "sum", "average": "average", "min": "minimum", "max": "maximum"}
_FUNCTIONS |= {"count": "count", "count_distinct": "count"}
_NUMERAL = re.compile(r"[-+]?\d+(?:\.\d+)?")


def plan_of(sql: str, database: Database, layout: Layout) -> str:
    """The plan's text. Raises SqlError if no plan says what the SQL does."""
    return _plan(resolve(sql, database), database, layout).text()


def _plan(query: Query, database: Database, layout: Layout) -> p.Plan:
    if isinstance(query, Compound):
        left, right = (_rows(_plan(it, database, layout)) for it in (query.left, query.right))
        if query.operator == "union":
            return left.then(p.Unite(right))
        return left.then(p.Where((), p.Among(right), negate=query.operator == "except"))
    inner = query.sources[0].query
    if (
        inner
        and query.shown == (Call("count"),)
        and len(query.sources) == 1
        and not (query.where or query.group)
    ):
        if isinstance(inner, Select) and inner.group and not inner.distinct:
            inner = replace(inner, shown=inner.group)  # other columns may give a group several rows
        return _rows(_plan(inner, database, layout)).ending(p.Count())
    return _Select(query, database, layout).plan()


def _rows(plan: p.Plan) -> p.Plan:
    """The plan with its table as a step, so that more can follow."""
    if isinstance(plan.end, p.Summary):
        return p.Plan(plan.start, (*plan.steps, p.Group((_number(1),)), p.Table(plan.end.columns)))
    if isinstance(plan.end, p.Table):
        return p.Plan(plan.start, (*plan.steps, plan.end))
    return plan


def _number(value: float | str) -> p.Constant:
    return p.Constant(Value(number_key(value), Kind.NUMBER))


class _Select:
    def __init__(self, select: Select, database: Database, layout: Layout) -> None:
        self.select, self.database, self.layout = select, database, layout
        self.root = select.many_side
        self.inner: _Select | None = None
        self.paths: dict[Source, p.Path] = {self.root: ()}
        if any(it.query for it in select.sources):
            self.inner = self.subquery()
        for near, join, far in select.walk(self.root):
            self.paths[far] = self.paths[near] + layout.across(join, far == join.parent)
        if len(self.paths) < len(select.sources):
            raise SqlError("a cross join: no equality joins the tables")
        if len(set(self.paths.values())) < len(self.paths):
            raise SqlError("two rows by one path")
        self.shown = [it for term in select.shown for it in self.expanded(term)]

    def subquery(self) -> "_Select":
        """A subquery in FROM lends its members, so it must have one for each of its rows."""
        select, query = self.select, self.root.query
        if len(select.sources) > 1 or not isinstance(query, Select) or query.distinct:
            raise SqlError("a subquery in FROM: joined, distinct, or an operation on sets")
        if (query.group or aggregates_in(*query.shown)) and (select.group or aggregates_in(*select.shown)):
            raise SqlError("an aggregate of groups")
        return _Select(query, self.database, self.layout)

    def expanded(self, term: Term) -> list[Term]:
        if not isinstance(term, Column) or term.name != "*":
            return [term]
        names = (
            map(str, range(len(self.inner.shown))) if self.inner else self.database.columns[term.source.table]
        )
        return [Column(term.source, name) for name in names]

    def plan(self) -> p.Plan:
        select, plan = self.select, self.members()
        table = p.Table(tuple(map(self.value, self.shown)))
        if aggregates_in(*self.shown) and not select.group:
            if not any(isinstance(it, Column) for it in self.shown):
                return plan.ending(p.Summary(table.columns))
            plan = plan.then(p.Group((_number(1),)))
        if extreme := self.extreme():
            value = self.value(extreme.arguments[0])
            if isinstance(value, p.Column):
                plan = plan.then(p.Each(value.path)).then(
                    p.Filter(p.Compared("=", value, self.value(extreme)))
                )
        return plan.then(table).then(p.Distinct()) if select.distinct else plan.ending(table)

    def extreme(self) -> Call | None:
        """Beside just one min or max, SQLite takes ungrouped columns from the row that has that value."""
        extremes = {it for it in aggregates_in(*self.shown) if it.name in ("min", "max")}
        ungrouped = [it for it in self.shown if isinstance(it, Column) and it not in self.select.group]
        return extremes.pop() if ungrouped and len(extremes) == 1 else None

    def members(self) -> p.Plan:
        """The rows or groups, in order, before their columns are chosen."""
        plan = self.inner.members() if self.inner else p.Plan(p.Instances(self.layout.type(self.root.table)))
        return replace(plan, steps=(*plan.steps, *self.steps()))

    def steps(self) -> Iterator[p.Step]:
        select, paths = self.select, self.paths.values()
        for path in paths:
            if path and not any(other[: len(path)] == path != other for other in paths):
                yield p.Each(path)
        if select.where:
            yield p.Filter(all_of(map(self.condition, select.where)))
        if select.group:
            yield p.Group(tuple(dict.fromkeys(map(self.value, select.group))))
        elif aggregates_in(*self.shown):
            return
        elif select.distinct and select.limit:
            yield p.Group(tuple(dict.fromkeys(map(self.value, self.shown))))
        if select.having:
            yield p.Filter(all_of(map(self.condition, select.having)))
        if select.order:
            yield p.Order(tuple(key for item in select.order for key in self.sort_keys(*item)))
        if select.limit is not None:
            if select.limit < 1:
                raise SqlError("a limit of no rows")
            yield p.Slice("first", select.limit)

    def sort_keys(self, term: Term, descending: bool) -> Iterator[p.SortKey]:
        """In SQLite NULL is less than any value, while a plan puts what is missing last."""
        value = self.value(term)
        if not descending and self.may_be_null(term):
            yield p.SortKey(p.Missing(value), descending=True)
        yield p.SortKey(value, descending)

    def may_be_null(self, term: Term) -> bool:
        match term:
            case Column(source, name):
                if self.inner:
                    return self.inner.may_be_null(self.inner.shown[int(name)])
                return self.layout.has_gaps(source.table, name)
            case Call(name, arguments):
                return not name.startswith("count") and any(map(self.may_be_null, arguments))
            case Select():
                listed = _Select(term, self.database, self.layout)
                return listed.may_be_null(listed.shown[0])
            case Compound(_, left, right):
                return self.may_be_null(left) or self.may_be_null(right)
        return False

    def kind(self, term: Term) -> str:
        match term:
            case Column(source, name):
                return (
                    self.inner.kind(self.inner.shown[int(name)])
                    if self.inner
                    else self.layout.kind(source.table, name)
                )
            case Call("min" | "max", (inner,)):
                return self.kind(inner)
        return "number"

    def value(self, term: Term, beside: Term | None = None) -> p.Expression:
        """A literal takes the kind of what it is `beside`, as SQLite's affinity makes it."""
        match term:
            case Column(source, name):
                if self.inner:
                    return self.inner.value(self.inner.shown[int(name)])
                return self.layout.cell(self.paths[source], source.table, name)
            case Literal(value):
                return _constant(
                    value, self.kind(beside) if beside else "text" if isinstance(value, str) else "number"
                )
            case Call("count", ()):
                return p.Aggregation("count")
            case Call("sum" | "average" as name, (inner,)) if self.kind(inner) != "number":
                return p.Aggregation(_FUNCTIONS[name], self.number(inner), self.known(inner))
            case Call(name, (inner,)) if name in _FUNCTIONS:
                return p.Aggregation(_FUNCTIONS[name], self.value(inner), distinct=name == "count_distinct")
            case Call(name, (left, right)) if name in _SIGNS:
                return p.Arithmetic(_SIGNS[name], self.number(left), self.number(right))
            case Call("divide"):
                raise SqlError("a division, which SQLite rounds for whole numbers")
            case Select() | Compound():
                return p.Subplan(self.first_row(term))
        return self.condition(term)

    def number(self, term: Term) -> p.Expression:
        """SQLite reads the number that a text starts with, which in a date is the year, or else 0."""
        value = self.value(term)
        if self.kind(term) == "text":
            return p.Call("either", (p.Call("number", (value,)), _number(0)))
        return p.Call("year", (value,)) if self.kind(term) == "date" else value

    def known(self, term: Term) -> p.Condition:
        return p.Not(p.Missing(self.value(term)))

    def first_row(self, query: Query) -> p.Plan:
        """Of a subquery that stands for one value, SQLite reads only the first row."""
        if isinstance(query, Select) and (query.group or not aggregates_in(*query.shown)):
            query = replace(query, limit=1, distinct=False)
        return _plan(query, self.database, self.layout)

    def condition(self, term: Term, affirmed: bool = True) -> p.Condition:
        """That the term is true, or if not `affirmed` that it is false. With a NULL it may be neither."""
        match term:
            case Call("not", (inner,)):
                return self.condition(inner, not affirmed)
            case Call("and" | "or" as name, arguments):
                joined = all_of if (name == "and") == affirmed else any_of
                return joined(self.condition(it, affirmed) for it in arguments)
            case Call("between", (value, low, high)):
                return self.condition(
                    Call("and", (Call("ge", (value, low)), Call("le", (value, high)))), affirmed
                )
            case Call("missing", (value,)):
                return p.Missing(self.value(value)) if affirmed else self.known(value)
            case Call("eq" | "ne" as name, (value, Literal(""))):
                return self.condition(Call("missing", (value,)), affirmed == (name == "eq"))
            case Call(name, (left, right)) if name in _COMPARISONS:
                return self.comparison(_COMPARISONS[name if affirmed else _OPPOSITES[name]], left, right)
            case Call("like", (value, Literal(pattern))):
                like = _like(self.value(value), str(pattern))
                return like if affirmed else all_of([p.Not(like), *self.guard(value)])
            case Call("in", (value, Select() | Compound() as query)):
                return self.membership(value, query, affirmed)
        raise SqlError("a value in place of a condition")

    def comparison(self, operator: Comparison, left: Term, right: Term) -> p.Condition:
        value, bound = self.value(left), self.value(right, beside=left)
        is_text = isinstance(bound, p.Constant) and bound.term.kind is Kind.TEXT
        if (
            operator == "!=" and is_text and self.kind(left) != "text"
        ):  # in a plan, no number differs from a text
            return all_of([p.Not(p.Compared("=", value, bound)), *self.guard(left)])
        return p.Compared(operator, value, bound)

    def guard(self, term: Term) -> list[p.Condition]:
        return [self.known(term)] if self.may_be_null(term) else []

    def membership(self, term: Term, query: Query, affirmed: bool) -> p.Condition:
        plan = _plan(query, self.database, self.layout)
        within = p.Within(self.value(term), plan)
        if affirmed:
            return within
        conditions: list[p.Condition] = [p.Not(within)]
        if self.may_be_null(term):  # even NULL is outside an empty set
            size = p.Subplan(_rows(plan).ending(p.Count()))
            conditions.append(any_of([self.known(term), p.Compared("=", size, _number(0))]))
        if self.may_be_null(query):  # nothing is surely outside a set that holds NULL
            null = p.Plan(plan.start, (p.Slice("first"), p.Table((NULL,))))
            nulls = _rows(plan).then(p.Where((), p.Among(null))).ending(p.Count())
            conditions.append(p.Compared("=", p.Subplan(nulls), _number(0)))
        return all_of(conditions)


def _constant(value: str | float, kind: str) -> p.Constant:
    text = str(value).strip()
    if kind != "text" and _NUMERAL.fullmatch(text):
        return _number(text)
    if kind == "date" and (date := read_date(text)):
        return p.Constant(Value((date.mdy or date.dmy or "").removesuffix("T00:00:00"), Kind.DATE))
    return p.Constant(Value(text, Kind.TEXT))


def _like(value: p.Expression, pattern: str) -> p.Condition:
    part = pattern.strip("%")
    if "%" in part or "_" in part:
        raise SqlError("a wildcard inside a pattern")
    if pattern.startswith("%"):
        return p.Matches("contains" if pattern.endswith("%") else "ends with", value, part)
    starts = p.Matches("starts with", value, part)
    if pattern.endswith("%"):
        return starts
    return all_of([starts, p.Compared("=", p.Call("length", (value,)), _number(len(part)))])
