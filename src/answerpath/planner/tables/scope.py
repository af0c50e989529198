"""A sketch's values and conditions as a plan's expressions, seen from the rows of one table."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar, cast

from answerpath.core.plan import (
    Aggregation,
    Arithmetic,
    Between,
    Call,
    Column,
    Compare,
    Compared,
    Comparison,
    Condition,
    Constant,
    Expression,
    Path,
    Plan,
    Subplan,
    Table,
    Where,
    forms,
)
from answerpath.core.plan.conditions import all_of, any_of, negation
from answerpath.core.plan.expressions import Function, Sign
from answerpath.core.terms import Kind, Term
from answerpath.language.periods import Period, read_period
from answerpath.language.units import read_unit
from answerpath.planner.network.schema import ColumnInfo
from answerpath.planner.network.sketch import Item, Node, Part, Sketch, SketchError, Words
from answerpath.planner.tables.amounts import converted, number, written
from answerpath.planner.tables.cells import SEVERAL
from answerpath.planner.tables.joins import Join, Joins, along, backwards, by_reference, onward
from answerpath.planner.tables.operands import Operand, Resolved, Unresolved, cell_of
from answerpath.planner.tables.query import (
    AGGREGATES,
    aggregates_in,
    aligned,
    item_of,
    node,
    tables_in,
)
from answerpath.planner.tables.references import references
from answerpath.planner.tables.values import SECONDS, Resolver, unquoted

SIGNS: dict[str, Comparison] = {"eq": "=", "ne": "!=", "gt": ">", "ge": ">=", "lt": "<", "le": "<="}
_MIRRORED = {"gt": "lt", "ge": "le", "lt": "gt", "le": "ge"}
_ARITHMETIC: dict[str, Sign] = {"plus": "+", "minus": "-", "gap": "-", "times": "*", "divide": "/"}
FUNCTIONS: dict[str, Function] = {"sum": "sum", "average": "average", "median": "median"}
FUNCTIONS |= {"min": "minimum", "max": "maximum", "count": "count", "count_distinct": "count"}
_MATCHES: dict[str, Literal["contains", "starts with", "ends with"]]
_MATCHES = {"contains": "contains", "starts": "starts with", "ends": "ends with"}
_E = TypeVar("_E", bound=Expression)
_CALENDAR = ("quarter", "month", "week", "day")


@dataclass(slots=True)
class Context:
    """What all the queries of one sketch share. `resolved` has each condition on words."""

    resolver: Resolver
    subquery: Callable[[Sketch], tuple[Plan, Operand]]
    aggregated: Callable[[str, Sketch], tuple[Plan, Operand]]
    resolved: dict[Node, Resolved] = field(default_factory=dict)
    joins: set[Join] = field(default_factory=set)
    doubts: list[float] = field(default_factory=list)  # the fit of each guess that is not about words


class Scope:
    """`required` and `fanning` grow as parts are read: the joins taken, and the paths that give several."""

    def __init__(self, context: Context, joins: Joins, root: str) -> None:
        self._context, self._resolver, self._catalog = context, context.resolver, context.resolver.catalog
        self._ways = joins.ways(root)
        self._within: list[Condition] = []
        self.root = root
        self.required: dict[tuple[Join, ...], bool] = {}  # whether more than the row's key is used
        self.fanning: set[Path] = set()
        self.filters: list[Condition] = []  # an aggregate takes in only what meets those that go its way

    def value(self, part: Part) -> Operand:
        match part:
            case Item() | Node("via") if item_of(part):
                return self._cell(part)
            case Words(text):
                return self._constant(text)
            case Node("via", (link, Node(operator, arguments))):
                return self.value(Node(operator, tuple(_through(link, one) for one in arguments)))
            case Node("only" | "percent" as operator, (value, condition)):
                return self._restricted(value, condition, operator == "percent")
            case Node(operator, (value,)) if operator in AGGREGATES:
                return self._aggregate(operator, value)
            case Node(operator, (left, right)) if operator in _ARITHMETIC:
                return self._arithmetic(operator, left, right)
            case Node("number", (value,)):  # not of a sketch's own: `aligned` adds it
                return self.measure(value)
            case Node("convert", (value, Words(text))):
                return converted(self.measure(value), unquoted(text))
            case Node("whether", (condition,)):
                return Operand(self.condition(condition), "truth")
            case Node("query", (tuple() as sketch,)):
                plan, last = self._context.subquery(sketch)
                return replace(last, expression=Subplan(plan), row=None, part="", whole=None)
            case Node("zero" | "one" as operator):
                return Operand(number(int(operator == "one")), "number")
            case Node("today"):
                return Operand(Constant(Term(self._resolver.today.isoformat(), Kind.DATE)), "date")
            case Node("age", (value,)):
                ends = self._dated(value).expression, self.value(node("today")).expression
                return Operand(Call("years_between", ends), "number", part="age")
            case Node("year" | "quarter" | "month" | "week" | "day" | "weekday" | "hour" as name, (value,)):
                return self._part(name, value)
        raise SketchError("a condition or a query stands where a value must")

    def measure(self, part: Part) -> Operand:
        """A value that is to be added up or ranked."""
        return self._resolver.numeric(self._resolver.keyed(self.value(part)))

    def condition(self, part: Part) -> Condition:
        match part:
            case Node("and" | "or" as operator, parts):
                before = dict(self.required)
                joined = (all_of if operator == "and" else any_of)([self.condition(one) for one in parts])
                self.required = before if operator == "or" else self.required
                return joined
            case Node("not", (inner,)):
                return negation(self.condition(inner))
            case Node("missing" | "known" as operator, (value,)):
                absent = forms.missing(self.value(value).expression)
                return absent if operator == "missing" else negation(absent)
            case Node("yes" | "no" as operator, (value,)):
                return self._noted(part, self._resolver.flag(self.value(value), operator == "yes"))
            case Node(operator, (value, Words(text))) if operator in _MATCHES:
                return self._noted(part, self._resolver.holding(_MATCHES[operator], self.value(value), text))
            case Node("in", (value, tuple() as sketch)):
                ours, theirs = map(self.value, aligned(self._catalog, value, node("query", sketch)))
                assert isinstance(theirs.expression, Subplan)
                return forms.within(ours.expression, theirs.expression.plan)
            case Node("between", (value, low, high)):
                return self._between(value, low, high)
            case Node(operator, (left, right)) if operator in SIGNS:
                return self._comparison(operator, left, right)
        raise SketchError("a value stands where a condition must")

    def fans(self, *expressions: Expression) -> set[Path]:
        """The starts of their paths that may give several nodes."""
        paths = (path for expression in expressions for path in paths_in(expression))
        return {path[:end] for path in paths for end in range(1, len(path) + 1)} & self.fanning

    def way_to(self, table: str) -> tuple[Join, ...]:
        return self._ways[table]

    def _cell(self, part: Part) -> Operand:
        way = self._ways[tables_in(part)[0]]
        while isinstance(part, Node):
            link, part = part.arguments
            way = self._via(way, link, tables_in(part)[0])
        assert isinstance(part, Item)
        path: Path = ()
        for join in way:
            path += join.path
            self.fanning |= {path} if join.fans_out else set()
            self._context.joins.add(join)
        own = self._catalog.column(part) if part.column else None
        self.required[way] = self.required.get(way, False) or not (own is None or own.is_key)
        if self._catalog.edge_of(part.table):
            return self._of_edge(path, own, part.table)
        if own is None:
            return Operand(Column(path), "link", table=part.table)
        self._check_apart(own)
        cell = cell_of(path, own)
        if way and way[-1].path == (backwards(own),):  # the link that led here, or a property of its fact
            back = (replace(path[-1], qualifier=own.edge.qualifier),) if own.edge.qualifier else ()
            return replace(cell, expression=Column(path[:-1] + back), row=None)
        self.fanning |= {(*path, replace(own.edge, qualifier=""))} if own.many else set()
        return cell

    def _check_apart(self, column: ColumnInfo) -> None:
        """Tables with one key are the same rows, so their figures under one heading cannot be told apart."""
        if not (column.many and column.kind in ("number", "date")) or column.edge.qualifier:
            return
        table = self._catalog.table(column.item.table)
        for twin in map(self._catalog.table, table.twins):
            if any(other.edge == column.edge for other in twin.columns):
                reason = (
                    f"The rows of {table.name} are also in {twin.name}, and have several values of "
                    f"{column.name} between them. Give each file's column a heading of its own."
                )
                raise Unresolved(column.name, column.name, reason=reason)

    def _via(self, way: tuple[Join, ...], link: Part, table: str) -> tuple[Join, ...]:
        """The way on from a link's table, along it, to the table of what is wanted."""
        if not (isinstance(link, Item) and link.column):
            raise SketchError("via needs a link")
        column = self._catalog.column(link)
        if column.target:
            join = along(column, self._catalog)
        elif found := [r for r in references(self._catalog, link.table, table) if r.column == column]:
            join = replace(by_reference(found[0]), fit=1)
        else:
            raise SketchError("via needs a link")
        came = bool(way) and not join.end and way[-1].path == join.back
        way = way[:-1] if came else onward(way, join)
        return way + Joins(self._catalog, [join.target, table]).ways(join.target)[table]

    def _of_edge(self, path: Path, column: ColumnInfo | None, table: str) -> Operand:
        """A cell of the link table's row that the path ends along. A full column stands for the row."""
        if column is None:
            full = [c for c in self._catalog.table(table).columns if c.edge.qualifier and c.is_full]
            return self._of_edge(path, full[0], table) if full else Operand(Column(path), "text")
        if column.edge.qualifier:
            path = (*path[:-1], replace(path[-1], qualifier=column.edge.qualifier))
        elif column.edge.inverse != path[-1].inverse:
            path = path[:-1]
        return replace(cell_of((), column), expression=Column(path), row=None)

    def _constant(self, words: str) -> Operand:
        text = unquoted(words)
        period = read_period(text, self._resolver.today)
        if isinstance(period, Period) and not text.isdigit() and len(keys := set(period.keys())) == 1:
            return Operand(Constant(Term(keys.pop(), Kind.DATE)), "date")
        if (found := written(text)) is None:
            raise Unresolved(text, "number", reason=f"“{text}” cannot be read as one number or date.")
        value, unit, rest = found
        if unit is None or unit.dimension not in ("time", "length", "mass", "share"):
            return Operand(number(value), "number")
        if unit.dimension == "share":
            return Operand(number(value / 100), "number")
        return Operand(number(value, rest if read_unit(rest) else unit.symbol), "number", unit.symbol)

    def _aggregate(self, operator: str, part: Part) -> Operand:
        if isinstance(part, Node) and part.operator == "query":
            return self._of_query(operator, part)
        function = FUNCTIONS[operator]
        if function in ("sum", "average") and isinstance(part, Item) and not part.column:
            raise SketchError(f"the rows of {part.table} are not numbers")
        over = self.value(part) if function == "count" else self.measure(part)
        is_row = over.expression == Column(()) and not self._catalog.edge_of(self.root)
        distinct = operator == "count_distinct" and not is_row
        own = self.fans(over.expression) if not aggregates_in(part) else set()
        where = [*(one for one in self.filters if own & self.fans(one)), *self._within]
        value = None if is_row and function == "count" else over.expression
        expression = Aggregation(function, value, all_of(where) if where else None, distinct)
        if function == "count":
            return Operand(expression, "number", part="count")
        return Operand(expression, over.kind, over.unit, over.column, part=over.part * (over.part == SECONDS))

    def _of_query(self, operator: str, query: Node) -> Operand:
        """An aggregate of the rows that a subquery gives."""
        (sketch,) = query.arguments
        assert isinstance(sketch, tuple)
        plan, last = self._context.aggregated(operator, sketch)
        return Operand(Subplan(plan), "number" if operator.startswith("count") else last.kind, last.unit)

    def _restricted(self, part: Part, condition: Part, as_percent: bool) -> Operand:
        if not aggregates_in(part):
            kind = self.measure(part).kind
            part = node(
                "sum" if kind == "number" else "count" if as_percent or kind == "link" else "max", part
            )
        before = dict(self.required)
        self._within.append(self.condition(condition))
        self.required = before
        some = self.value(part)
        self._within.pop()
        if not as_percent:
            return some
        share = Arithmetic("/", Arithmetic("*", number(100), some.expression), self.value(part).expression)
        return Operand(share, "number", "%", part="percentage")

    def _arithmetic(self, operator: str, first: Part, second: Part) -> Operand:
        left, right = self.measure(first), self.measure(second)
        sign = _ARITHMETIC[operator]
        if sign == "*" and tables_in(first) and tables_in(second):
            left, right = _timeless(left), _timeless(right)
        expression: Expression = Arithmetic(sign, left.expression, right.expression)
        expression = Call("absolute", (expression,)) if operator == "gap" else expression
        if "date" in (left.kind, right.kind):
            both = left.kind == right.kind
            return Operand(expression, "number", "days") if both else Operand(expression, "date")
        unit = (left.unit or right.unit) if sign in "+-" else "" if right.unit else left.unit
        return Operand(expression, "number", unit, part="" if unit else f"{left.heading} {right.heading}")

    def _dated(self, part: Part) -> Operand:
        operand = self.measure(part)
        if operand.kind in ("date", "number"):
            return operand
        raise SketchError(f"{operand.heading} holds no dates")

    def _part(self, name: str, part: Part) -> Operand:
        whole = self.value(part)
        if whole.kind != "date" and (name == "year" or name in whole.heading):
            return replace(self.measure(part), whole=whole if whole.kind == "text" else None)
        if name in _CALENDAR:
            kind: Literal["text", "date"] = "text" if name == "quarter" else "date"
            return Operand(Call(f"calendar_{name}", (whole.expression,)), kind, part=name, whole=whole)
        return Operand(Call(name, (whole.expression,)), "number", part=name, whole=whole)

    def _comparison(self, operator: str, left: Part, right: Part) -> Condition:
        if not tables_in(left) and (tables_in(right) or isinstance(left, Words)):
            operator, left, right = _MIRRORED.get(operator, operator), right, left
        if isinstance(right, Node) and right.operator in ("zero", "one"):
            right = Words(str(int(right.operator == "one")))
        if isinstance(right, Words):
            operand = self.value(left)
            if operand.part in _CALENDAR and operand.whole:
                operand = replace(
                    operand, expression=Call(operand.part, (operand.whole.expression,)), kind="number"
                )
            found = self._resolver.compare(SIGNS[operator], operand, right.text)
            return self._noted(node(operator, left, right), found)
        ours, theirs = map(self.value, aligned(self._catalog, left, right))
        if operator not in ("eq", "ne"):
            ours, theirs = (self._resolver.numeric(self._resolver.keyed(side)) for side in (ours, theirs))
        if operator != "eq" and isinstance(theirs.expression, Subplan):
            return self._against_each(operator, ours, theirs.expression.plan)
        return forms.compared(SIGNS[operator], ours.expression, theirs.expression)

    def _against_each(self, operator: str, ours: Operand, plan: Plan) -> Condition:
        """`Older than Ann`, where two are called that, is older than both. It is not sure to be meant."""
        figures = plan.end.columns if isinstance(plan.end, Table) else (Column(()),) * (not plan.end)
        if figures and len(set(self._catalog.graph.run([plan], 0)[0].terms)) > 1:
            if operator == "ne":
                known = negation(forms.missing(ours.expression))
                return all_of([known, negation(forms.within(ours.expression, plan))])
            self._context.doubts.append(SEVERAL)
            extreme = Aggregation("maximum" if operator in ("gt", "ge") else "minimum", figures[-1])
            plan = plan.ending(forms.summary((extreme,)))
        return forms.compared(SIGNS[operator], ours.expression, Subplan(plan))

    def _between(self, value: Part, low: Part, high: Part) -> Condition:
        sides = [self._comparison("ge", value, low), self._comparison("le", value, high)]
        match [_bound(side) for side in sides]:
            case [(left, Constant(first) as one), (right, Constant(last) as other)] if left == right:
                backward = first.kind is last.kind is Kind.NUMBER and float(first.key) > float(last.key)
                return Between(left, *((other, one) if backward and one.unit == other.unit else (one, other)))
        return all_of(sides)

    def _noted(self, condition: Node, found: Resolved) -> Condition:
        self._context.resolved[condition] = found
        return found.condition


def _timeless(operand: Operand) -> Operand:
    """Hours times another column, which is a rate, are no longer hours."""
    unit = read_unit(operand.unit)
    return (
        Operand(Call("number", (operand.expression,)), "number")
        if unit and unit.dimension == "time"
        else operand
    )


def _through(link: Part, part: Part) -> Part:
    return node("via", link, part) if tables_in(part) else part


def _bound(condition: Condition) -> tuple[Expression, Expression] | None:
    match condition:
        case Where(path, Compare(_, Term() as term), False):
            return Column(path), Constant(term)
        case Compared(_, left, right):
            return left, right
    return None


def seen_from(start: Path, expression: _E) -> _E:
    """The same of the row that a path leads to."""
    if isinstance(expression, Column | Where):
        return cast(_E, replace(expression, path=(*start, *expression.path)))
    return expression.rewritten(lambda part: seen_from(start, part) if isinstance(part, Expression) else part)


def paths_in(expression: Expression) -> Iterator[Path]:
    """The paths that it walks from a member, with an edge in place of any property of that edge."""
    if isinstance(expression, Column | Where):
        yield tuple(replace(edge, qualifier="") for edge in expression.path)
    for part in expression.parts():
        if isinstance(part, Expression):
            yield from paths_in(part)
