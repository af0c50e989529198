"""How a question was understood, in one plain sentence."""

from collections.abc import Iterable, Mapping, Sequence

from answerpath.core.plan.spelling import listed
from answerpath.language.names import plural, spaced
from answerpath.planner.graphs.linking.variants import singulars
from answerpath.planner.network.schema import ColumnInfo
from answerpath.planner.network.sketch import Item, Node, Part, Sketch, Words
from answerpath.planner.tables.catalog import Catalog
from answerpath.planner.tables.operands import Resolved
from answerpath.planner.tables.query import Query, aggregates_in, item_of, node, read_query, tables_in

_VALUES = {
    "sum": "sum of {}", "average": "average {}", "median": "median {}",
    "min": "lowest {}", "max": "highest {}",
    "count_distinct": "number of different values of {}", "only": "{} where {}",
    "percent": "percentage of the {} where {}", "plus": "{} plus {}", "minus": "{} minus {}",
    "times": "{} times {}", "divide": "{} divided by {}", "gap": "difference between {} and {}",
    "age": "years since {}", "convert": "{} in {}", "whether": "whether {}", "today": "today", "zero": "0",
    "one": "1", "all": "every column of {}",
    **{part: f"{part} of {{}}" for part in ("year", "quarter", "month", "week", "day", "hour")},
    "weekday": "weekday (1 is Monday) of {}",
    "contains": "{} contains {}", "starts": "{} starts with {}", "ends": "{} ends with {}",
    "missing": "{} is missing", "known": "{} is known", "in": "{} is among {}",
    "not": "it is not so that {}", "and": "{} and {}", "or": "{} or {}",
}  # fmt: skip
_SIGNS = {"eq": "=", "ne": "!=", "gt": ">", "ge": ">=", "lt": "<", "le": "<="}
_MIRRORED = {"gt": "lt", "ge": "le", "lt": "gt", "le": "ge"}
_AMOUNTS = {"=": "", "!=": "not ", ">": "more than ", ">=": "at least ", "<": "less than ", "<=": "at most "}
_TIMES = _AMOUNTS | {">": "after ", ">=": "no earlier than ", "<": "before ", "<=": "no later than "}
_CLAUSES = {
    "also": "that also have a row where {}", "never": "leaving out those with any row where {}",
    "without": "leaving out those with any {}",
    "next": "taking the row after", "previous": "taking the row before",
    "ascending": "sorted by {}", "descending": "sorted by {}, highest first",
    "first": "keeping the first {}", "last": "keeping the last {}", "nth": "keeping those in place {}",
    "intersect": "that are also among {}", "except": "except {}", "union": "together with {}",
}  # fmt: skip


class Narrator:
    """A column is said with its table, unless that is the one which the query is about."""

    def __init__(self, catalog: Catalog, resolved: Mapping[Node, Resolved]) -> None:
        self._catalog, self._resolved = catalog, resolved

    def sentence(self, sketch: Sketch, matched: Iterable[Sequence[ColumnInfo]] = ()) -> str:
        """`matched` are the pairs of columns that were joined by their values, with no link to say so."""
        phrase = self.phrase(sketch)
        if pairs := sorted(" to ".join(self._say(c.item, "") for c in pair) for pair in matched if pair):
            phrase += f", matching {listed(pairs)}"
        return f"{phrase[:1].upper()}{phrase[1:]}."

    def phrase(self, sketch: Sketch) -> str:
        query = read_query(sketch, self._catalog)
        tables = tables_in(*aggregates_in(*query.shown), *query.shown, *query.where, *query.all("with"))
        home = tables[0] if tables else ""
        pieces = [self._head(query, home)]
        pieces += [f"that have {self._say(clause.arguments[0], '')}" for clause in query.all("with")]
        if conditions := [self._say(condition, home) for condition in (*query.where, *query.having)]:
            pieces.append(f"where {listed(conditions)}")
        for clause in (*query.all("also", "never", "without", "next", "previous"), *query.sorts):
            said = [self._say(part, home) for part in clause.arguments]
            ranked = (
                f"{'ranked from' if query.all('first', 'last', 'nth') else 'with'} the {clause.operator} {{}}"
            )
            pieces.append(_CLAUSES.get(clause.operator, ranked).format(*said))
        for clause in query.all("first", "last", "nth", "intersect", "except", "union"):
            pieces.append(_CLAUSES[clause.operator].format(self._say(clause.arguments[0], home)))
        return ", ".join(pieces)

    def _head(self, query: Query, home: str) -> str:
        if not query.shown:
            return f"whether there are any {self._table(home)}" if home else "whether there is a case"
        figures = [part for part in query.shown if aggregates_in(part)]
        shown = figures if query.keys and figures else query.shown
        head = listed([self._say(part, home) for part in shown])
        head = f"result of {head}" if head.startswith("(") else head
        head = (
            head
            if head.startswith(("whether", "the "))
            else f"the {'different ' * bool(query.all('distinct'))}{head}"
        )
        if home and not any(part in (Item(home), node("count", Item(home))) for part in shown):
            head += f" {'in' if query.aggregates or head.startswith('whether') else 'of'} {self._table(home)}"
        keys = [self._one(key, home) for key in query.keys]
        if keys and (figures or query.all("group")):
            head += f" for each {listed(keys)}"
        return head

    def _one(self, key: Part, home: str) -> str:
        said, item = self._say(key, home), item_of(key)
        return _singular(said) if item and not item.column else said

    def _table(self, table: str) -> str:
        return plural(spaced(self._catalog.names()[table]))

    def _say(self, part: Part, home: str) -> str:
        match part:
            case tuple():
                return f"({self.phrase(part)})"
            case Words(text):
                return text
            case Item(table, ""):
                return self._table(table)
            case Item(table):
                heading, owner = spaced(self._catalog.column(part).name), _singular(self._table(table))
                return heading if table == home or heading.startswith(owner) else f"{owner}'s {heading}"
            case Node("via", (Item() as link, inner)):
                item, way = item_of(inner), self._say(link, home).removesuffix(" id")
                own = self._say(inner, self._catalog.column(link).target)
                return way if item == inner and item and not item.column else f"{way}'s {own}"
            case Node("query", (inner,)):
                return self._say(inner, home)
            case Node("count", (inner,)):
                is_column = (item := item_of(inner)) and item.column
                return f"number of {'values of ' * bool(is_column)}{self._say(inner, home)}"
            case Node("between", (value, low, high)):
                ends = (
                    self._resolved.get(node(sign, value, end)) for sign, end in (("ge", low), ("le", high))
                )
                said = [
                    f.said if f else self._say(end, home) for f, end in zip(ends, (low, high), strict=True)
                ]
                return f"{self._say(value, home)} is from {said[0]} to {said[1]}"
            case Node("eq", (Item(table, "") as row, Words() as name)) if table == home:
                return "it " + self._comparison("eq", row, name, home).removeprefix(f"{self._table(home)} ")
            case Node(operator, (left, right)) if operator in _SIGNS:
                return self._comparison(operator, left, right, home)
            case Node(operator, (value, *_)) if found := self._resolved.get(part):
                return _VALUES.get(operator, "{} is {}").format(self._say(value, home), found.said)
        assert isinstance(part, Node)
        return _VALUES[part.operator].format(*(self._say(inner, home) for inner in part.arguments))

    def _comparison(self, operator: str, left: Part, right: Part, home: str) -> str:
        if isinstance(left, Words):
            operator, left, right = _MIRRORED.get(operator, operator), right, left
        found = self._resolved.get(node(operator, left, right))
        item = item_of(left)
        dated = item and item.column and self._catalog.column(item).kind == "date"
        sign = (_TIMES if dated else _AMOUNTS)[found.sign if found else _SIGNS[operator]]
        return f"{self._say(left, home)} is {sign}{found.said if found else self._say(right, home)}"


def _singular(noun: str) -> str:
    """The form whose plural is the noun, by the regular rules."""
    forms = [form for form in singulars(noun) if noun in (plural(form), f"{form}s")]
    return forms[-1 if noun.endswith(("ies", "sses", "ches", "shes", "xes")) else 0] if forms else noun
