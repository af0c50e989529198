"""One query as a plan: the table that it starts at, its filters, groups and order, and what it gives."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from answerpath.core.plan import (
    Aggregation,
    And,
    Call,
    Column,
    Condition,
    Distinct,
    Each,
    Exists,
    Expression,
    Filter,
    Group,
    Having,
    Instances,
    Missing,
    Nodes,
    Not,
    OfType,
    Or,
    Order,
    Path,
    Plan,
    Shift,
    Slice,
    SortKey,
    Step,
    Table,
    Where,
    forms,
)
from answerpath.core.plan.conditions import all_of, negation
from answerpath.language.numbers import read_count
from answerpath.planner.network.schema import TableInfo
from answerpath.planner.network.sketch import Item, Node, Part, SketchError, Words
from answerpath.planner.tables.cells import SHORT
from answerpath.planner.tables.joins import Join, Joins
from answerpath.planner.tables.operands import Operand, Unresolved
from answerpath.planner.tables.query import (
    AGGREGATES,
    SIEVES,
    Query,
    aggregates_in,
    counted,
    identifies,
    item_of,
    node,
    own_parts,
    row_of,
    tables_in,
)
from answerpath.planner.tables.scope import Context, Scope, paths_in, seen_from

_REPEATS_HARMLESS = ("min", "max", "count_distinct")


class Select:
    """With `as_values`, names stay values and columns keep their order, for another query to use."""

    def __init__(self, context: Context, query: Query, as_values: bool) -> None:
        self._context, self._query, self._as_values = context, query, as_values
        self._catalog = context.resolver.catalog
        self._joined = [clause.arguments[0] for clause in query.all("with")]
        named = tables_in(*query.shown, *query.keys, *query.sorts, *query.having, *query.where, *self._joined)
        self._named = named or tables_in(*query.all(*SIEVES))
        self._joins = Joins(self._catalog, self._named)
        self._after: list[Step] = []  # what follows a table

    def plan(self) -> tuple[Plan, Operand]:
        """The plan, and what its answers are."""
        query = self._query
        if not self._named or (
            not query.keys and len(self._counted(query.aggregates)) > 1 and not query.plain
        ):
            return self._calculation()
        scope = Scope(self._context, self._joins, self._root())
        scope.filters = [scope.condition(condition) for condition in query.where]
        for table in self._joined:
            scope.value(table)
        keys = [scope.value(key).expression for key in query.keys]
        plain = [scope.value(part).expression for part in query.plain]
        plain += [scope.value(s.arguments[0]).expression for s in query.sorts if not aggregates_in(s)]
        needed = dict(scope.required)
        shown = [] if query.is_of_groups else [self._shown(scope, part) for part in self._arranged()]
        having = [forms.keeping(scope.condition(condition)) for condition in query.having]
        order = list(self._order(scope))
        filters = scope.filters
        if self._is_best_of_each():
            best = _best_of_each(scope, keys[0], scope.measure(query.sorts[0].arguments[0]), query.sorts[0])
            steps = [*self._filters(scope, filters, plain), *self._sieves(scope), best]
            rows = self._rows(scope.root, steps)
            columns = [*(key for key in keys if key not in plain), *(one.expression for one in shown)]
            return self._ended(scope, rows, columns, []), shown[-1]
        if self._keeps_empty():
            tallied = scope.fans(*(scope.value(a).expression for a in query.aggregates))
            filters = [one for one in filters if not tallied & scope.fans(one)]
            scope.required = {
                way: used for way, used in needed.items() if not scope.fans(Column(_path(way))) & tallied
            }
        steps = [*self._filters(scope, filters, [*keys, *plain]), *self._sieves(scope)]
        steps += [
            Shift("next" if c.operator == "next" else "previous") for c in query.all("next", "previous")
        ]
        if query.all("next", "previous") and filters:  # what came after Rome is not a second row of Rome
            steps.append(forms.keeping(negation(all_of(filters))))
        is_of_edges = bool(self._catalog.edge_of(scope.root))
        grouped = bool(keys) and (keys != [Column(())] or is_of_edges)
        if grouped and len(keys) == 1 and query.all("highest", "lowest") and self._may_lack(query.keys[0]):
            steps.append(forms.keeping(negation(forms.missing(keys[0]))))  # a blank is no winner
        if having and not keys:
            raise SketchError("a condition on an aggregate needs something to group by")
        rows = self._rows(scope.root, [*steps, *[Group(tuple(keys))] * grouped, *having, *order])
        if query.is_of_groups:
            shown = [self._of_groups(scope, part, grouped) for part in query.shown]
        if not shown:
            return rows.ending(Exists()), Operand(Column(()), "truth")
        return self._ended(scope, rows, [one.expression for one in shown], keys if grouped else []), shown[-1]

    def _rows(self, table: str, steps: list[Step]) -> Plan:
        if edge := self._catalog.edge_of(table):
            each = Each((edge,))
            return Plan(Having(edge), (each, *(step for step in steps if step != each)))
        return Plan(Instances(table), tuple(steps))

    def _may_lack(self, key: Part) -> bool:
        items = [part for part in own_parts(key) if isinstance(part, Item) and part.column]
        return not all(self._catalog.column(item).is_full for item in items)

    def _counted(self, aggregates: Sequence[Node]) -> list[str]:
        """The tables whose rows must each count once."""
        inner = [one for aggregate in aggregates for one in _innermost(aggregate) if tables_in(one)]
        exact = [one for one in inner if not (isinstance(one, Node) and one.operator in _REPEATS_HARMLESS)]
        if not exact:
            return [self._joins.many_side(tables_in(*inner))] if inner else []
        return list(dict.fromkeys(self._joins.many_side(tables_in(one)) for one in exact))

    def _is_best_of_each(self) -> bool:
        query = self._query
        ranked = [sort.operator for sort in query.sorts] in (["highest"], ["lowest"])
        is_cut = any(_count(clause) > 1 for clause in query.all("first", "last", "nth"))
        if ranked and query.keys and query.shown and not query.aggregates and (is_cut or len(query.keys) > 1):
            raise SketchError("no plan ranks rows within groups, but for the best of each by one key")
        return ranked and bool(query.keys and query.shown) and not query.aggregates

    def _keeps_empty(self) -> bool:
        """Whether a group that has none of what is counted must stay: it may pass, or has other figures."""
        query = self._query
        if not query.keys:
            return False
        tests = [
            part for part in own_parts(*query.having) if isinstance(part, Node) and len(part.arguments) > 1
        ]
        return (len(self._counted(query.aggregates)) > 1 and not query.is_of_groups) or any(
            map(_wants_few, tests)
        )

    def _root(self) -> str:
        query = self._query
        if query.keys and (self._keeps_empty() or len(self._counted(query.aggregates)) > 1):
            return self._joins.many_side(tables_in(*query.keys) or self._named)
        wanted = self._counted(query.aggregates) or tables_in(*query.shown, *query.keys, *query.sorts)
        if query.all("first", "last", "nth", "next", "previous") and not (query.sorts or query.aggregates):
            wanted = self._named  # the order is that of the rows which the conditions pick
        return self._joins.many_side(wanted or self._named[:1])

    def _calculation(self) -> tuple[Plan, Operand]:
        """One row of figures, each from rows of its own."""
        query = self._query
        rest = tuple(clause for clause in query.clauses if clause.operator != "show")

        def apart(part: Part) -> Part:
            if isinstance(part, Node) and part.operator in AGGREGATES and tables_in(part):
                return node("query", (node("show", part), *rest))
            return Node(part.operator, tuple(map(apart, part.arguments))) if isinstance(part, Node) else part

        if query.having or not query.shown or (query.where and not self._named):
            raise SketchError("the conditions are about no table")
        scope = Scope(self._context, Joins(self._catalog, [""]), "")
        shown = [scope.value(apart(part)) for part in query.shown]
        return Plan(Nodes(()), (), forms.summary(tuple(one.expression for one in shown))), shown[-1]

    def _arranged(self) -> list[Part]:
        """What names a row comes first, and figures last, where the answers are."""

        def place(part: Part) -> int:
            item = item_of(part)
            naming = item and (not item.column or (c := self._catalog.column(item)).is_name or c.is_key)
            return 0 if naming else 2 if aggregates_in(part) else 1

        shown = list(self._query.shown)
        return shown if self._as_values else sorted(shown, key=place)

    def _shown(self, scope: Scope, part: Part) -> Operand:
        """A row's name is shown as the row, so that the answer is an entity."""
        operand, query = scope.value(part), self._query
        column = operand.column
        is_row = isinstance(part, Item) and not (part.column or self._as_values)
        if is_row and operand.table and (label := _label(self._catalog.table(operand.table))):
            return scope.value(label)
        if column and column.is_key and column.target and not self._as_values:
            return self._context.resolver.keyed(operand)
        if not (column and column.is_name and operand.row is not None and item_of(part)) or self._as_values:
            return operand
        alone = sum(c.is_name for c in self._catalog.table(column.item.table).columns) == 1
        by_value = part in query.keys or (query.all("distinct") and not column.is_unique)
        if not alone or by_value or not (column.many or (column.is_full and len(query.shown) == 1)):
            return operand
        return Operand(Column(operand.row), "link", table=column.item.table)

    def _of_groups(self, scope: Scope, part: Part, grouped: bool) -> Operand:
        if grouped and isinstance(part, Node) and part.operator.startswith("count"):
            return Operand(Aggregation("count"), "number")
        return scope.value(part)

    def _filters(self, scope: Scope, conditions: list[Condition], used: list[Expression]) -> Iterator[Step]:
        """Conditions that go through a link to several rows stand together, to be about one of those."""
        shared = scope.fans(*used) & scope.fans(*conditions)
        each = [
            path for path in sorted(shared) if not any(_extends(other, path) for other in shared - {path})
        ]
        implied = [*each, *(path for condition in conditions for path in _affirmed(condition))]
        partners: list[Condition] = []
        for way, is_used in sorted(scope.required.items(), key=lambda pair: -len(pair[0])):
            path, last = _path(way), way[-1] if way else None
            if way and not path:
                yield OfType(way[-1].target)
            elif last and last.link and last.link.dangles and is_used:
                if not any(_extends(other, path) and other != path for other in implied):
                    partners.append(Where((*path[:-1], replace(path[-1], type=last.target))))
            elif any(not (join.link and join.link.is_full) for join in way):
                partners += [] if any(_extends(other, path) for other in implied) else [Where(path)]
                implied.append(path)
        conditions = [*conditions, *partners]
        yield from (forms.keeping(one) for one in conditions if not scope.fans(one))
        yield from map(Each, each)
        if together := [one for one in conditions if scope.fans(one)]:
            yield forms.keeping(all_of(together))

    def _sieves(self, scope: Scope) -> Iterator[Step]:
        for clause in self._query.all(*SIEVES):
            subject, negate = self._subject(clause), clause.operator != "also"
            test = Node("with" if clause.operator == "without" else "where", clause.arguments)
            other, _ = self._context.subquery((*(node("show", part) for part in subject), test))
            if len(subject) > 1:
                self._after.append(_combined(other, negate))
                continue
            value = scope.value(subject[0]).expression
            conditions = [s.condition if isinstance(s, Filter) else s for s in other.steps]
            own = [condition for condition in conditions if isinstance(condition, Condition)]
            is_own = value == Column(()) and isinstance(other.start, Instances)
            if is_own and not other.end and own and len(own) == len(conditions):
                condition = all_of(own)
            else:
                condition = forms.within(value, other)
            yield forms.keeping(negation(condition) if negate else condition)

    def _subject(self, sieve: Node) -> list[Part]:
        """What `also`, `never` and `without` keep or leave out: a row, or else the values that are shown."""
        query = self._query
        inner = [counted(aggregate) for aggregate in aggregates_in(*query.shown)]
        parts = query.plain or [a.arguments[0] if isinstance(a, Node) and a.arguments else a for a in inner]
        rows = [row for row in map(row_of, parts) if row] or [Item(self._named[0])]
        for row in rows:
            if identifies(parts, row, self._catalog, unique=True):
                return [row]
        by_value = query.plain or any(isinstance(a, Node) and a.operator == "count_distinct" for a in inner)
        elsewhere = not set(tables_in(sieve)) & set(tables_in(*parts))
        if not by_value or (query.aggregates and len(parts) > 1) or (elsewhere and sieve.operator != "also"):
            return rows[:1]
        return [part for part in self._arranged() if part in parts] or parts

    def _order(self, scope: Scope) -> Iterator[Step]:
        query = self._query
        sorts = [sort for sort in query.sorts if query.keys or not aggregates_in(sort)]
        slices = [
            Slice("first" if c.operator == "first" else "last" if c.operator == "last" else "nth", _count(c))
            for c in query.all("first", "last", "nth")
        ]
        operands = [self._sort_key(scope, sort.arguments[0]) for sort in sorts]
        keys = [
            SortKey(operand.expression, sort.operator in ("highest", "descending"))
            for sort, operand in zip(sorts, operands, strict=True)
        ]
        if any(sort.operator in ("highest", "lowest") for sort in sorts):
            slices = slices or [Slice("first")]
            if len(keys) == len(slices) == 1 and slices[0].part == "first" and operands[0].kind != "text":
                yield forms.best(keys[0].value, not keys[0].descending, slices[0].n)
                return
        yield from [Order(tuple(keys))] if keys else []
        yield from slices

    def _sort_key(self, scope: Scope, part: Part) -> Operand:
        """Dates that were left as text have no order but that of their rows."""
        operand = scope.value(part)
        if operand.kind == "link":
            ranked = scope.measure(part)
            return ranked if ranked.kind == "number" and operand.column else replace(operand, kind="text")
        ranked, column = scope.measure(part), operand.column
        own = ranked.kind == "text" and operand.row == ()
        if own and column and not column.is_name and self._context.resolver.cells.hold_dates(column):
            self._context.doubts.append(SHORT)
            return Operand(Call("position"), "number")
        return replace(ranked, kind="text") if ranked.kind == "truth" else ranked

    def _ended(self, scope: Scope, rows: Plan, columns: list[Expression], keys: list[Expression]) -> Plan:
        query = self._query
        if query.is_of_groups or (query.aggregates and not query.keys):
            return rows.ending(forms.summary(tuple(columns)))
        after = [*self._after, *[Distinct()] * (bool(query.all("distinct")) and len(columns) > 1)]
        is_joined = any(isinstance(step, Each) for step in rows.steps)
        is_listed = bool(query.all("ascending", "descending", "first", "last")) and not self._as_values
        is_listed &= not any(_count(clause) == 1 for clause in query.all("first", "last"))
        if len(columns) == 1 and columns == keys:
            return rows
        column = columns[0] if len(columns) == 1 and not (keys or is_joined) else None
        if isinstance(column, Column) and not (column.path and is_listed):
            return Plan(rows.start, (*rows.steps, *forms.following(column.path)))
        if len(columns) == 1 and query.all("distinct"):
            after.append(Distinct())
        table = Table(tuple(columns))
        return Plan(rows.start, (*rows.steps, table, *after)) if after else rows.ending(table)


def _label(table: TableInfo) -> Item | None:
    """What to show in place of `rooms row 3`: a first column that tells the rows apart, or text after it."""
    if any(column.is_name or column.is_key for column in table.columns):
        return None
    first = takewhile(lambda c: c.is_unique and c.is_full and c.kind in ("text", "number"), table.columns[:2])
    return next((c.item for place, c in reversed([*enumerate(first)]) if c.kind == "text" or not place), None)


def _best_of_each(scope: Scope, key: Expression, value: Operand, sort: Node) -> Step:
    """A row's fellows are reached through the key that they share."""
    if not isinstance(key, Column) or not key.path or any(edge.qualifier for edge in key.path):
        raise SketchError("the best of each group needs a column to group by")
    *back, last = (edge.reversed() for edge in reversed(key.path))
    fellows = (*key.path, *back, replace(last, type=scope.root))
    where = seen_from(fellows, all_of(scope.filters)) if scope.filters else None
    top = Aggregation(
        "maximum" if sort.operator == "highest" else "minimum", seen_from(fellows, value.expression), where
    )
    return forms.keeping(forms.compared("=", value.expression, top))


def _innermost(aggregate: Part) -> list[Part]:
    own = counted(aggregate)
    within = aggregates_in(*own.arguments) if isinstance(own, Node) else []
    return [one for inner in within for one in _innermost(inner)] or [own]


def _combined(other: Plan, negate: bool) -> Step:
    step = forms.within(Column(()), other)
    assert isinstance(step, Where)
    return replace(step, negate=negate)


def _path(way: Sequence[Join]) -> Path:
    return tuple(edge for join in way for edge in join.path)


def _extends(path: Path, start: Path) -> bool:
    return path[: len(start)] == start


def _affirmed(condition: Condition) -> Iterator[Path]:
    """The paths that must lead somewhere for a condition to hold."""
    if isinstance(condition, And):
        for part in condition.conditions:
            yield from _affirmed(part)
    elif isinstance(condition, Or):
        yield from set.intersection(*(set(_affirmed(part)) for part in condition.conditions))
    elif not (isinstance(condition, Not | Missing) or (isinstance(condition, Where) and condition.negate)):
        yield from paths_in(condition)


def _wants_few(test: Node) -> bool:
    """Whether a condition holds of a count or a total of nothing."""
    value, bound, *_ = test.arguments
    inner = counted(value)
    if not (isinstance(inner, Node) and inner.operator in ("count", "count_distinct", "sum")):
        return False
    is_zero = bound == node("zero") or (isinstance(bound, Words) and read_count(bound.text) == 0)
    return test.operator in ("lt", "le") or (test.operator in ("eq", "between") and is_zero)


def _count(clause: Node) -> int:
    if not isinstance(words := clause.arguments[0], Words):
        return 1
    if not (count := read_count(words.text)):
        raise Unresolved(
            words.text, "number of rows", reason=f"“{words.text}” cannot be read as a number of rows."
        )
    return count
