"""The headings of a result's columns, as a person would write them."""

from collections.abc import Sequence

from answerpath.core.plan import (
    Aggregation,
    Arithmetic,
    Call,
    Column,
    Condition,
    Constant,
    Convert,
    Edge,
    Expression,
    Follow,
    Instances,
    OfType,
    Path,
    Plan,
    Subplan,
    Summary,
    Table,
)
from answerpath.core.plan.expressions import FUNCTION_WORDS
from answerpath.core.plan.functions import FUNCTIONS
from answerpath.core.terms import Term
from answerpath.language.names import plural, spaced
from answerpath.store.index.arrays import NOTHING
from answerpath.store.query.sets import SetExecutor

_SAMPLE = 100
_SIGNS = {"*": "×", "/": "/", "+": "+", "-": "−"}


def headings(executor: SetExecutor, plan: Plan, columns: Sequence[Expression]) -> list[str]:
    """A relation or a type on its own keeps the name that its source gave it, which programs look for."""
    ending = next((part for part in (*plan.steps, plan.end) if isinstance(part, Table | Summary)), None)
    given = (ending and ending.headings) or ("",) * len(columns)
    naming = _Naming(executor, plan)
    own = [heading or naming.heading(column) for heading, column in zip(given, columns, strict=True)]
    return [
        naming.words(column, whole=True) if own.count(heading) > 1 and not stated else heading
        for heading, column, stated in zip(own, columns, given, strict=True)
    ]


class _Naming:
    def __init__(self, executor: SetExecutor, plan: Plan) -> None:
        self._executor, self._nodes, self._plan = executor, executor.nodes, plan

    def heading(self, column: Expression) -> str:
        if isinstance(column, Column):
            return self._name(column.path[-1]) if column.path else self._members()
        return self.words(column)

    def words(self, expression: Expression, whole: bool = False) -> str:
        """With `whole`, a path is told by its last two edges, to tell it from another that ends alike."""
        match expression:
            case Column(path):
                return self._path(path, whole)
            case Constant():
                return expression.words()
            case Arithmetic(sign, left, right):
                sides = (
                    f"({self.words(side, whole)})"
                    if isinstance(side, Arithmetic)
                    else self.words(side, whole)
                    for side in (left, right)
                )
                return f" {_SIGNS[sign]} ".join(sides)
            case Aggregation(function, value, where, distinct):
                words, start = self.words(value or Column(()), whole), FUNCTION_WORDS[function]
                words = plural(words) if function == "count" else words
                words = words if words.split()[:1] == [start] else f"{start} {'different ' * distinct}{words}"
                return f"{words} where {self.words(where)}" if where else words
            case Call("round" | "floor" | "ceiling" | "either", (value, *_)):
                return self.words(value, whole)
            case Call(function, arguments):
                return FUNCTIONS[function].words.format(*(self.words(one, whole) for one in arguments))
            case Convert(value, unit):
                return f"{self.words(value, whole)} in {unit}"
            case Subplan(plan) if plan.end and hasattr(plan.end, "general"):
                return f"overall {_Naming(self._executor, plan).words(plan.end.general().columns[0])}"
            case Condition():
                return self._named(expression).words().replace("“", "").replace("”", "")
        return "value"

    def _named(self, part: Expression) -> Expression:
        def rewrite(item: object) -> object:
            if isinstance(item, Edge):
                return Edge(spaced(self._name(item)))
            if isinstance(item, Term):
                node = self._nodes.find(item)
                return item if node is None else Term(self._nodes.name(node), item.kind)
            return item.rewritten(rewrite)  # type: ignore[attr-defined]

        return part.rewritten(rewrite)

    def _path(self, path: Path, whole: bool) -> str:
        names = [self._name(edge) for edge in path[-2 if whole else -1 :]]
        return " ".join(map(spaced, names or [self._members()]))

    def _name(self, edge: Edge) -> str:
        """An edge that goes backwards is named for the type that it reaches."""
        name = edge.qualifier or self._nodes.relation_name(edge.relation)
        if edge.qualifier or not edge.inverse:
            return name
        if edge.type:
            return self._type(edge.type)
        subjects = self._executor.adjacency.heads_in_two(Edge(edge.relation))[0]
        counts = self._executor.classes.counts(
            subjects[:: len(subjects) // _SAMPLE + 1] if len(subjects) else NOTHING
        )
        return self._type(max(counts, key=counts.__getitem__)) if counts else f"{spaced(name)} item"

    def _members(self) -> str:
        for part in (*reversed(self._plan.steps), self._plan.start):
            if isinstance(part, Follow) and part.path:
                return self._name(part.path[-1])
            if isinstance(part, OfType | Instances):
                return self._type(part.type)
        return "item"

    def _type(self, type_id: str) -> str:
        node = self._nodes.find(Term(type_id))
        return type_id if node is None else self._nodes.name(node)
