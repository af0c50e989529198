"""The headings of a result's columns, as a person would write them."""

from collections.abc import Sequence
from dataclasses import replace

from answerpath.core.plan import (
    Aggregate,
    Aggregation,
    Arithmetic,
    Call,
    Column,
    Connection,
    Constant,
    Convert,
    Count,
    Edge,
    End,
    Expression,
    Follow,
    Instances,
    OfType,
    Path,
    Plan,
    Subplan,
    Summary,
    Table,
    Where,
)
from answerpath.core.plan.expressions import DATE_WORDS, FUNCTION_WORDS
from answerpath.core.plan.forms import with_keys
from answerpath.core.plan.functions import FUNCTIONS
from answerpath.core.plan.paths import EdgeToDates
from answerpath.core.terms import Kind, Term
from answerpath.language.names import plural, spaced
from answerpath.language.units import unit_of_heading
from answerpath.store.index.arrays import Ints
from answerpath.store.query.sets import SetExecutor, last_move

_SAMPLE, _STARTS = 100, 5
_SIGNS = {"*": "×", "/": "/", "+": "+", "-": "−"}


def headings(executor: SetExecutor, plan: Plan, columns: Sequence[Expression]) -> list[str]:
    """A relation or a type on its own keeps the name that its source gave it, which programs look for."""
    plan = with_keys(plan)
    ending = next((part for part in (*plan.steps, plan.end) if isinstance(part, Table | Summary)), None)
    columns, given = (ending.columns, ending.headings) if ending else (columns, ())
    given, naming = given or ("",) * len(columns), _Naming(executor, plan)
    own = [heading or naming.heading(column) for heading, column in zip(given, columns, strict=True)]
    return [
        naming.words(column, whole=True)
        if own.count(heading) > 1 and not stated and _is_long(column)
        else heading
        for heading, column, stated in zip(own, columns, given, strict=True)
    ]


def _is_long(column: Expression) -> bool:
    return any(isinstance(part, Column) and len(part.path) > 1 for part in column.walk())


class _Naming:
    def __init__(self, executor: SetExecutor, plan: Plan) -> None:
        self._executor, self._nodes = executor, executor.nodes
        place = next((at for at, step in enumerate(plan.steps) if isinstance(step, Table)), len(plan.steps))
        self._plan = Plan(plan.start, plan.steps[:place])
        shown = (part for part in (*plan.steps, plan.end) if isinstance(part, Table | Summary))
        paths = (part.path for table in shown for part in table.walk() if isinstance(part, Column))
        self._ways_back = {path[0] for path in paths if path and path[0].inverse and not path[0].qualifier}

    def heading(self, column: Expression) -> str:
        return self._name(column.path) if isinstance(column, Column) else self.words(column)

    def words(self, expression: Expression, whole: bool = False) -> str:
        """With `whole`, a path is told by its last two edges, to tell it from another that ends alike."""
        match expression:
            case Column(path):
                ends = [path[:-1], path] if whole and len(path) > 1 else [path]
                return " ".join([*map(_plainly, map(self._name, ends[:-1])), spaced(self._name(path))])
            case Constant():
                return expression.words()
            case Arithmetic(sign, left, right):
                sides = expression.bracketed(self.words(left, whole), self.words(right, whole))
                return f" {_SIGNS[sign]} ".join(sides)
            case Aggregation():
                return self._aggregate(expression, whole)
            case Call("round" | "either", (value, *_)):
                return self.words(value, whole)
            case Call(function, arguments):
                return FUNCTIONS[function].words.format(*(self._operand(one, whole) for one in arguments))
            case Convert(value, unit):
                return f"{self._operand(value, whole)} in {unit}"
            case Subplan(plan):
                return _Naming(self._executor, plan).result(plan.end)
        return self._named(expression).words().replace("“", "").replace("”", "")

    def result(self, end: End | None) -> str:
        match end.general() if isinstance(end, Aggregate) else end:
            case Count():
                return f"overall {self.words(Aggregation('count'))}"
            case Summary(columns):
                return f"overall {self.words(columns[-1])}"
            case Table(columns):
                return self.words(columns[-1])
            case None:
                return self.words(Column(()))
        return "distance" if isinstance(end, Connection) else "any"

    def _operand(self, expression: Expression, whole: bool) -> str:
        words = self.words(expression, whole)
        return f"({words})" if isinstance(expression, Arithmetic) else words

    def _aggregate(self, aggregation: Aggregation, whole: bool) -> str:
        value, start = aggregation.value or Column(()), FUNCTION_WORDS[aggregation.function]
        words = self._operand(value, whole)
        if start in DATE_WORDS and isinstance(value, Column) and self._is_dated(value.path):
            start = DATE_WORDS[start]
        if aggregation.function == "count":
            is_noun = isinstance(value, Column) and not unit_of_heading(words)
            words = plural(_plainly(words)) if is_noun else f"values of {words}"
        if words.lower().split()[:1] != [start]:
            words = f"{start} {'different ' * aggregation.distinct}{words}"
        words += self._way(value)
        return f"{words} where {self.words(aggregation.where)}" if aggregation.where else words

    def _way(self, value: Expression) -> str:
        """Which link it goes back along, if the result also takes another to the same table."""
        taken = {part.path[0] for part in value.walk() if isinstance(part, Column) and part.path}
        for way in sorted(taken & self._ways_back):
            if any(self._name((other,)) == self._name((way,)) for other in self._ways_back - {way}):
                return f" as {_plainly(self._nodes.relation_name(way.relation))}"
        return ""

    def _named(self, part: Expression) -> Expression:
        def rewrite(item: object) -> object:
            if isinstance(item, Column | Where) and item.path:
                edge = (EdgeToDates if self._is_dated(item.path) else Edge)(_plainly(self._name(item.path)))
                return replace(replace(item, path=()).rewritten(rewrite), path=(edge,))
            if isinstance(item, Edge):
                return replace(item, relation=spaced(self._nodes.relation_name(item.relation)), type="")
            if isinstance(item, Term):
                node = self._nodes.find(item)
                return item if node is None else Term(self._nodes.name(node), item.kind)
            return item.rewritten(rewrite)  # type: ignore[attr-defined]

        return rewrite(part)  # type: ignore[return-value]

    def _name(self, path: Path) -> str:
        """A path that ends backwards is named for the type that it reaches."""
        if not path:
            return self._members()
        edge = path[-1]
        name = edge.qualifier or self._nodes.relation_name(edge.relation)
        if edge.qualifier or not edge.inverse:
            return name
        counts = {edge.type: 1} if edge.type else self._executor.classes.counts(self._sample(path))
        return self._type(max(counts, key=counts.__getitem__)) if counts else f"{spaced(name)} item"

    def _is_dated(self, path: Path) -> bool:
        kinds = self._nodes.column(self._sample(path), "kinds")
        return bool(len(kinds) and (kinds == Kind.DATE).all())

    def _sample(self, path: Path) -> Ints:
        """Some of what a path leads to from the members, or where an edge leads nowhere, from anything."""
        adjacency, steps = self._executor.adjacency, self._plan.steps
        nodes = _some(self._executor.examples(Plan(self._plan.start, steps[: last_move(steps)])))
        for edge in map(Edge.untyped, path):
            starts = nodes[adjacency.fan(nodes, edge) > 0]
            starts = starts if len(starts) else _some(adjacency.heads_in_two(edge)[0])
            nodes = _some(adjacency.step(starts[:_STARTS], edge))
        return nodes

    def _members(self) -> str:
        for place, step in reversed(list(enumerate(self._plan.steps))):
            if isinstance(step, Follow) and step.path:
                return _Naming(self._executor, Plan(self._plan.start, self._plan.steps[:place]))._name(
                    step.path
                )
            if isinstance(step, OfType):
                return self._type(step.type)
        if isinstance(self._plan.start, Instances):
            return self._type(self._plan.start.type)
        counts = self._executor.classes.counts(self._sample(()))
        return self._type(next(iter(counts))) if len(counts) == 1 else "item"

    def _type(self, type_id: str) -> str:
        node = self._nodes.find(Term(type_id))
        return type_id if node is None else self._nodes.name(node)


def _some(nodes: Ints) -> Ints:
    return nodes[:: len(nodes) // _SAMPLE + 1].copy()


def _plainly(name: str) -> str:
    """A column of keys stands for what they identify: `customer_id` for a customer."""
    return spaced(name).removesuffix(" id")
