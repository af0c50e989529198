"""A sketch as a plan, with the joins that the schema supplies and the values that the data does."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import partial, reduce
from math import prod
from typing import NamedTuple

from answerpath.core.plan import (
    Aggregation,
    Among,
    Column,
    Count,
    Distinct,
    Plan,
    Table,
    Unite,
    Where,
    forms,
)
from answerpath.core.plan.kinds import KindError
from answerpath.models.encoder import Encoder
from answerpath.planner.network.sketch import Item, Node, Part, Sketch, SketchError, Words, parts_of
from answerpath.planner.tables.anchors import anchored
from answerpath.planner.tables.catalog import Catalog
from answerpath.planner.tables.joins import Joins
from answerpath.planner.tables.mentions import ValueFinder
from answerpath.planner.tables.operands import Lacking, Operand, Unresolved
from answerpath.planner.tables.query import (
    SET_OPERATIONS,
    Query,
    aggregates_in,
    aligned,
    bare_columns,
    conjuncts,
    node,
    own_parts,
    read_query,
    tables_in,
)
from answerpath.planner.tables.scope import FUNCTIONS, Context
from answerpath.planner.tables.selection import Select
from answerpath.planner.tables.sentence import Narrator
from answerpath.planner.tables.values import Resolver

__all__ = ["Compiled", "Lacking", "Premise", "Unresolved", "compile_sketch"]


class Premise(NamedTuple):
    """If `plan` gives nothing, the data lacks the fact that `words` describes."""

    plan: Plan
    words: str


@dataclass(frozen=True, slots=True)
class Compiled:
    """`fit` is how well the question's words match the values that they were taken for, from 0 to 1.

    A doubtful join lowers it too. A plan's "no" stands only if each of the `premises` gives something.
    """

    plan: Plan
    fit: float
    sentence: str
    premises: tuple[Premise, ...] = ()


def compile_sketch(
    sketch: Sketch,
    catalog: Catalog,
    finder: ValueFinder,
    *,
    today: date | None = None,
    encoder: Encoder | None = None,
) -> Compiled:
    """Raises `SketchError`, of which `Lacking` and `Unresolved` have a message for whoever asked."""
    for part in parts_of(sketch):
        match part:
            case Node("lacking", (Words(words),)):
                raise Lacking(words)
            case Item(table, column):
                catalog.column(part) if column else catalog.table(table)
    compiler = _Compiler(Resolver(finder, today or date.today(), encoder or Encoder.load()))
    try:
        plan, premises = compiler.whole(sketch)
        plan.check(catalog.signature)
    except KindError as error:
        raise SketchError(str(error)) from error
    fit = prod(found.fit for found in compiler.context.resolved.values())
    joins = compiler.context.joins
    fit *= min((join.fit for join in joins), default=1) * min(compiler.context.doubts, default=1)
    return Compiled(
        anchored(plan, catalog),
        fit,
        compiler.narrator.sentence(sketch, {join.on for join in joins}),
        premises,
    )


class _Compiler:
    def __init__(self, resolver: Resolver) -> None:
        self._catalog = resolver.catalog
        self.context = Context(resolver, self._inner, self._aggregated)
        self.narrator = Narrator(self._catalog, self.context.resolved)

    def whole(self, sketch: Sketch) -> tuple[Plan, tuple[Premise, ...]]:
        query = read_query(sketch, self._catalog)
        asked = [part for part in query.shown if isinstance(part, Node) and part.operator == "whether"]
        self.context.resolver.asks_whether = len(asked) == len(query.shown)
        match query.shown:
            case () if len(sketch) == len(query.where) + 1 and not tables_in(*sketch):
                return self.whole((node("show", node("whether", reduce(partial(node, "and"), query.where))),))
            case ():
                named = [condition for condition in query.where if self._names_a_row(condition)]
                tests = [condition for condition in query.where if condition not in named[:1]]
                return self._plan(sketch)[0], (*self._known(named[:1], tests), *self._given(*query.where))
            case (Node("whether", (test,)),) if not (query.keys or aggregates_in(test)) and tables_in(test):
                return self._whether(query, test)
            case (Node("whether", (test,)),):
                return self._plan(sketch)[0], tuple(self._given(test))
        return self._plan(sketch)[0], ()

    def _whether(self, query: Query, test: Part) -> tuple[Plan, tuple[Premise, ...]]:
        """Yes or no if it is asked of one row or about other tables, else a row for each."""
        rest = tuple(clause for clause in query.clauses if clause.operator != "show")
        if not rest:
            return self.whole((node("exists"), node("where", test)))
        row = Item(tables_in(*query.where, *query.sorts, test)[0])
        rows, _ = self._plan((node("show", row), *rest))
        if self._catalog.graph.explore([rows])[0].size > 1 and tables_in(test) == [row.table]:
            return self._plan((node("show", row), *query.clauses))[0], ()
        picked = node("in", row, (node("show", row), *rest))
        named = list(query.where) if all(clause.operator == "where" for clause in rest) else [picked]
        plan, _ = self._plan((node("exists"), *(node("where", one) for one in (*named, test))))
        premise = Premise(rows, self.narrator.phrase((node("show", row), *rest)))
        return plan, (premise, *self._known(named, list(conjuncts(test))), *self._given(test))

    def _names_a_row(self, condition: Node) -> bool:
        match condition:
            case Node("eq", (Item(_, column) as item, Words())) if column:
                return self._catalog.column(item).is_name or self._catalog.column(item).is_key
        return False

    def _known(self, named: list[Node], tests: list[Node]) -> Iterator[Premise]:
        """The named row must have each fact that is tested. Having no related rows at all is a plain no."""
        if not (tables := tables_in(*named)):
            return
        ways = Joins(self._catalog, tables_in(*named, *tests)).ways(tables[0])
        tests = [test for test in tests if test.operator not in ("missing", "known", "not", "or")]
        for value in dict.fromkeys(part for test in tests for part in bare_columns(test)):
            if not any(join.fans_out and not join.link for join in ways[tables_in(value)[0]]):
                sketch = (node("show", value), *(node("where", one) for one in named))
                yield Premise(self._plan(sketch)[0], self.narrator.phrase(sketch))

    def _given(self, *tests: Part) -> Iterator[Premise]:
        """Each subquery that is compared must give a value. A total is 0 even of no rows, so it needs one."""
        for part in own_parts(*tests):
            if (
                isinstance(part, Node)
                and part.operator == "query"
                and isinstance(sketch := part.arguments[0], tuple)
            ):
                match sketch:
                    case (Node("show", (Node("sum", (value,)),)), *rest) if not aggregates_in(*rest):
                        sketch = (node("show", value), *rest)
                yield Premise(self._inner(sketch)[0], self.narrator.phrase(sketch))

    def _inner(self, sketch: Sketch) -> tuple[Plan, Operand]:
        return self._plan(sketch, as_values=True)

    def _aggregated(self, operator: str, sketch: Sketch) -> tuple[Plan, Operand]:
        """An aggregate of the rows that a query gives."""
        plan, last = self._inner(sketch)
        table = plan.end if isinstance(plan.end, Table) else None
        if plan.end and not table:
            raise SketchError("an aggregate of a query needs rows, and this one gives a single figure")
        if operator.startswith("count"):
            steps = (*plan.steps, *([table] if table else []), *[Distinct()] * (operator != "count"))
            return Plan(plan.start, steps, Count()), last
        value = table.columns[-1] if table else Column(())
        return plan.ending(forms.summary((Aggregation(FUNCTIONS[operator], value),))), last

    def _plan(self, sketch: Sketch, as_values: bool = False) -> tuple[Plan, Operand]:
        operations = [clause for clause in sketch if clause.operator in SET_OPERATIONS]
        own = tuple(clause for clause in sketch if clause not in operations)
        if not operations:
            return Select(self.context, read_query(own, self._catalog), as_values).plan()
        others = []
        for operation in operations:
            pair = aligned(self._catalog, node("query", own), node("query", *operation.arguments))
            own, other = (_sketch_in(part) for part in pair)
            others.append(self._inner(other)[0])
        plan, last = self._inner(own)
        if plan.end and not isinstance(plan.end, Table):
            raise SketchError(f"{operations[0].operator} needs rows, and this query gives a single figure")
        steps = [*plan.steps, *([plan.end] if isinstance(plan.end, Table) else [])]
        for operation, second in zip(operations, others, strict=True):
            is_union = operation.operator == "union"
            steps.append(
                Unite(second) if is_union else Where((), Among(second), operation.operator == "except")
            )
        return Plan(plan.start, tuple(steps)), last


def _sketch_in(query: Part) -> Sketch:
    assert isinstance(query, Node)
    assert isinstance(query.arguments[0], tuple)
    return query.arguments[0]
