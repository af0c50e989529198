"""A sketch's clauses by their jobs, with what it leaves unsaid filled in: its groups and its subject."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from answerpath.planner.network.sketch import CONDITIONS, Item, Node, Part, Sketch, SketchError, Words
from answerpath.planner.tables.catalog import Catalog

AGGREGATES = ("count", "count_distinct", "sum", "average", "median", "min", "max", "only", "percent")
SORTS = ("highest", "lowest", "ascending", "descending")
SIEVES = ("also", "never", "without")
SET_OPERATIONS = ("intersect", "except", "union")
_COMPARISONS = ("eq", "ne", "gt", "ge", "lt", "le")


def node(operator: str, *arguments: Part) -> Node:
    return Node(operator, arguments)


def own_parts(*parts: Part) -> Iterator[Part]:
    """The parts and all within them, but for subqueries."""
    for part in parts:
        yield part
        if isinstance(part, Node):
            yield from own_parts(*part.arguments)


def tables_in(*parts: Part) -> list[str]:
    """The tables to join. What lies beyond a `via` is reached by its link."""
    tables: list[str] = []
    for part in parts:
        if isinstance(part, Item):
            tables.append(part.table)
        elif isinstance(part, Node):
            tables += tables_in(*part.arguments[: 1 if part.operator == "via" else None])
    return list(dict.fromkeys(tables))


def aggregates_in(*parts: Part) -> list[Node]:
    """The outermost ones."""
    found: list[Node] = []
    for part in parts:
        if isinstance(part, Node):
            found += [part] if part.operator in AGGREGATES else aggregates_in(*part.arguments)
    return found


def counted(aggregate: Part) -> Part:
    """What an aggregate ranges over, less any condition."""
    while isinstance(aggregate, Node) and aggregate.operator in ("only", "percent"):
        aggregate = aggregate.arguments[0]
    return aggregate


def item_of(part: Part) -> Item | None:
    """The column or row that a part is, by whatever way."""
    while isinstance(part, Node) and part.operator == "via":
        part = part.arguments[1]
    return part if isinstance(part, Item) else None


def bare_columns(*parts: Part) -> Iterator[Part]:
    """The columns that the parts read outside any aggregate."""
    for part in parts:
        if (item := item_of(part)) and item.column:
            yield part
        elif isinstance(part, Node) and part.operator not in AGGREGATES:
            yield from bare_columns(*part.arguments)


def row_of(part: Part) -> Part | None:
    """The row that a column is of."""
    if isinstance(part, Node) and part.operator == "via":
        inner = row_of(part.arguments[1])
        return inner and node("via", part.arguments[0], inner)
    return Item(part.table) if isinstance(part, Item) else None


@dataclass(frozen=True, slots=True)
class Query:
    """`where` holds of rows, `having` of groups. With aggregates and no `keys`, all rows are one group."""

    clauses: Sketch
    shown: tuple[Part, ...]
    where: tuple[Node, ...]
    having: tuple[Node, ...]
    sorts: tuple[Node, ...]
    keys: tuple[Part, ...]

    def all(self, *operators: str) -> list[Node]:
        return [clause for clause in self.clauses if clause.operator in operators]

    @property
    def aggregates(self) -> list[Node]:
        return aggregates_in(*self.shown, *self.having, *self.sorts)

    @property
    def plain(self) -> list[Part]:
        return [part for part in self.shown if not aggregates_in(part) and tables_in(part)]

    @property
    def is_of_groups(self) -> bool:
        """Whether it gives one row about the groups: how many there are, or the average of their totals."""
        if (
            not self.keys
            or self.plain
            or any(bare_columns(*self.shown))
            or not (own := aggregates_in(*self.shown))
        ):
            return False
        nested = any(aggregates_in(*a.arguments) for a in own if a.operator not in ("only", "percent"))
        return nested or not self.all("group") or all(_counts_keys(a, self.keys) for a in own)


def _with_extreme(shown: list[Part], groups: list[Part], catalog: Catalog) -> tuple[list[Part], list[Node]]:
    """`show max(x); show name` asks for the row that has the maximum, in each group if there are any."""
    match aggregates_in(*shown):
        case [Node("min" | "max" as operator, (value,)) as extreme] if extreme in shown and item_of(value):
            others = [part for part in shown if part != extreme]
            own = [part for part in others if part not in groups and row_of(part) not in groups]
            alone = shown[0] == extreme and identifies(others, row_of(value), catalog, unique=True)
            item = item_of(value)
            is_text = item and item.column and catalog.column(item).kind == "text"
            if is_text and not (others or groups):  # as it is written, `3:34:14` or `11th`, not as a number
                return [value], [node("highest" if operator == "max" else "lowest", value)]
            if (own and len(groups) == 1 and item_of(groups[0])) or (alone and not groups):
                return [*others, value], [node("highest" if operator == "max" else "lowest", value)]
    return shown, []


def _counts_keys(aggregate: Node, keys: Sequence[Part]) -> bool:
    return aggregate.operator.startswith("count") and aggregate.arguments == tuple(keys)


def read_query(sketch: Sketch, catalog: Catalog) -> Query:
    def arguments(operator: str) -> list[Part]:
        return [clause.arguments[0] for clause in sketch if clause.operator == operator]

    shown = [one for part in arguments("show") for one in _spread(part, catalog)]
    if bool(shown) == any(clause.operator == "exists" for clause in sketch):
        raise SketchError("a sketch must either show something or ask whether it exists")
    if not shown and not (arguments("where") or arguments("with")):
        raise SketchError("it does not say what should exist")
    groups, sorts = arguments("group"), [clause for clause in sketch if clause.operator in SORTS]
    conditions = [one for part in arguments("where") for one in conjuncts(part)]
    conditions = [_against_all(condition, groups) for condition in conditions]
    where, having = ([c for c in conditions if bool(aggregates_in(c)) == wanted] for wanted in (False, True))
    groups = [_as_row(key, catalog) for key in groups]
    if not (sorts or having):
        shown, sorts = _with_extreme(shown, groups, catalog)
    query = Query(sketch, tuple(dict.fromkeys(shown)), tuple(where), tuple(having), tuple(sorts), ())
    keys = groups or _default_keys(query, catalog)
    return Query(sketch, query.shown, query.where, query.having, query.sorts, tuple(dict.fromkeys(keys)))


def conjuncts(condition: Part) -> Iterator[Node]:
    if not (isinstance(condition, Node) and condition.operator in CONDITIONS):
        raise SketchError("a value stands where a condition must")
    if condition.operator == "and":
        for part in condition.arguments:
            yield from conjuncts(part)
    else:
        yield condition


def identifies(parts: Sequence[Part], row: Part | None, catalog: Catalog, unique: bool = False) -> bool:
    """Whether the parts hold a row, its key or its whole name. With `unique`, no two rows may share that."""
    if row is None or (table := item_of(row)) is None:
        return False
    own, columns = (
        {item_of(part) for part in parts if row_of(part) == row},
        catalog.table(table.table).columns,
    )
    names = [column for column in columns if column.is_name]
    named = bool(names) and all(column.item in own for column in names)
    is_shared = len(names) == 1 and not names[0].is_unique
    if named and is_shared:  # namesakes are different things only if other rows refer to them
        named = not unique and any(link.item.table != table.table for link in catalog.links_to(table.table))
    return named or table in own or any(column.is_key and column.item in own for column in columns)


def _spread(part: Part, catalog: Catalog) -> list[Part]:
    match part:
        case Node("all", (Item(table),)):
            return [
                column.item for column in catalog.table(table).columns if not (column.many and column.target)
            ]
        case Node("via", (link, inner)):
            return [node("via", link, one) for one in _spread(inner, catalog)]
    return [part]


def _against_all(condition: Node, groups: Sequence[Part]) -> Node:
    """In `gt(price, average(price))` the average is of all rows."""
    sides = condition.arguments
    bare = [side for side in sides if tables_in(side) and not aggregates_in(side) and side not in groups]
    if condition.operator not in _COMPARISONS or not bare or not aggregates_in(*sides):
        return condition
    if tables_in(*bare) != tables_in(*aggregates_in(*sides)):
        return condition
    return Node(
        condition.operator, tuple(s if s in bare else node("query", (node("show", s),)) for s in sides)
    )


def _as_row(key: Part, catalog: Catalog) -> Part:
    item = item_of(key)
    return (item and item.column and catalog.column(item).is_key and row_of(key)) or key


def _default_keys(query: Query, catalog: Catalog) -> list[Part]:
    if not query.aggregates:
        return []
    over = {row_of(p) or Item(t) for a in query.aggregates for p in _ranges(a) for t in tables_in(p)}
    if not query.plain and (bare := [row for part in bare_columns(*query.shown) if (row := row_of(part))]):
        return bare  # `the target less the sum of the gifts`
    if not query.plain:  # `how many customers have more than three orders`
        own = (
            tables_in(*map(counted, aggregates_in(*query.shown))) if query.shown else tables_in(*query.where)
        )
        tested = tables_in(*map(counted, aggregates_in(*query.having, *query.sorts)))
        return [Item(own[0])] if own and tested and own[0] not in tested else []
    rows = [row for row in map(row_of, query.plain) if over - {row} and identifies(query.plain, row, catalog)]
    plain = (row if (row := row_of(part)) and row in rows else part for part in query.plain)
    return [part for part in plain if not isinstance(part, Words)]


def _ranges(aggregate: Node) -> tuple[Part, ...]:
    inner = counted(aggregate)
    return inner.arguments if isinstance(inner, Node) and inner.operator in AGGREGATES else (inner,)


def aligned(catalog: Catalog, left: Part, right: Part) -> tuple[Part, Part]:
    """Two values or queries in like terms, where one is a link or a row and the other a key or a name."""
    sides = [_shown_by(left), _shown_by(right)]
    items = [item_of(side) for side in sides]
    columns = [catalog.column(item) if item and item.column else None for item in items]
    tables = [c.target if c else item.table if item else "" for item, c in zip(items, columns, strict=True)]
    for ours, theirs in ((0, 1), (1, 0)):
        other, item = columns[theirs], items[theirs]
        if not tables[ours] or tables[ours] == tables[theirs] or not item:
            continue
        if other and other.is_key and other.item.table == tables[ours]:
            sides[theirs], tables[theirs] = row_of(sides[theirs]) or sides[theirs], tables[ours]
            continue
        own = catalog.table(tables[ours]).columns
        alike = [c for c in own if other and c.edge == other.edge] + [c for c in own if c.is_key or c.is_name]
        if alike:
            wanted = min(alike, key=lambda c: (not other or c.edge != other.edge, not c.is_key)).item
            sides[ours] = _column_of(sides[ours], wanted)
    if {column and column.kind for column in columns} == {"text", "number"}:  # a file's keys are text
        sides = [node("number", side) for side in sides]
    return _showing(left, sides[0]), _showing(right, sides[1])


def _column_of(part: Part, column: Item) -> Part:
    """A column of the row that a part is, or that it leads to."""
    if isinstance(part, Node):
        return node("via", part.arguments[0], _column_of(part.arguments[1], column))
    return node("via", part, column) if isinstance(part, Item) and part.column else column


def _shown_by(part: Part) -> Part:
    if isinstance(part, Node) and part.operator == "query" and isinstance(sketch := part.arguments[0], tuple):
        return next((clause.arguments[0] for clause in sketch if clause.operator == "show"), part)
    return part


def _showing(part: Part, value: Part) -> Part:
    if not (isinstance(part, Node) and part.operator == "query" and isinstance(part.arguments[0], tuple)):
        return value
    old = node("show", _shown_by(part))
    return node("query", tuple(node("show", value) if one == old else one for one in part.arguments[0]))
