"""An aggregate by group as a request, and the reply as values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from answerpath.core.plan import Aggregation, Column, Expression, Plan
from answerpath.core.rdf import XSD, literal_value
from answerpath.core.terms import Kind, Term, number_key
from answerpath.store.query.rows.evaluate import condition_routes
from answerpath.store.query.rows.values import EXACT
from answerpath.store.remote.formulas import MEMBER, TRUE, Formula, Rows, call, every, negated
from answerpath.store.remote.pushdown import operands
from answerpath.store.remote.pushdown.compiler import UNBOUND, Compiler, as_frame, routes_of
from answerpath.store.remote.pushdown.operands import Operand, require
from answerpath.store.remote.requests import ResultSets, Totals

Key = tuple[Term | None, ...]
_FUNCTIONS: dict[str, Literal["sum", "min", "max"]] = {
    "sum": "sum",
    "average": "sum",
    "minimum": "min",
    "maximum": "max",
}
_FLOAT_DIGITS = 15  # a long sum of floats makes up the rest


@dataclass(frozen=True)
class Compiled:
    function: str
    request: Totals
    keys: Sequence[Operand]
    value: Operand

    def read(self, reply: ResultSets) -> dict[Key, Term]:
        """The value of each group that has one."""
        found, width = {}, len(self.keys)
        for row in set(reply.rows[self.request]):
            key = tuple(term and _term(term, how) for term, how in zip(row, self.keys, strict=False))
            require(key not in found)  # the server told two spellings of a key apart
            if count := int(row[width].key):
                found[key] = row[width] if self.function == "count" else self._total(row[-1], count)
        return found

    def in_group(self, key: Key) -> Formula:
        """A test that the rows of a group pass. Those of a date's finer groups pass it too."""
        return every(map(is_term, self.keys, key))

    def _total(self, total: Term, count: int) -> Term:
        places = self.value.places
        if self.function in ("minimum", "maximum"):
            return _term(total, self.value)
        divisor = count if self.function == "average" else 1
        if places is None:
            return Term(number_key(f"{float(total.key) / divisor:.{_FLOAT_DIGITS}g}"), Kind.NUMBER)
        require(self.value.largest * count < EXACT)
        return Term(number_key(float(total.key) / (divisor * 10.0**places)), Kind.NUMBER)


def is_term(value: Operand, term: Term | None) -> Formula:
    return negated(value.known) if term is None else operands.compared(value, "=", operands.of_term(term))


def compile_aggregate(
    compiler: Compiler, members: Plan, keys: Sequence[Expression], aggregation: Aggregation
) -> Compiled:
    """Each member counts each fact once, or for `count` each value. Keys may be missing."""
    function, expression = aggregation.function, aggregation.value or Column(())
    require(function == "count" or function in _FUNCTIONS)
    joins, bound = compiler.joined((r for key in keys for r in routes_of(key)), UNBOUND, optional=True)
    more, bound = compiler.joined(routes := routes_of(expression), bound)
    value, by = compiler.operand(expression, bound), [compiler.operand(key, bound) for key in keys]
    require(all(isinstance(one.formula, Formula) for one in (value, *by)))
    assert isinstance(value.formula, Formula)
    if aggregation.where:
        # The evaluator keeps one way to each node, which matters to a condition on a node along the way.
        others = [route for route, _ in condition_routes(aggregation.where, as_frame(bound))]
        require(not any(len(route) > 2 and route[:1] == other[:1] for route in routes for other in others))
    test = every([value.known, compiler.holds(aggregation.where, bound) if aggregation.where else TRUE])
    identity = [value.formula] if aggregation.distinct else [MEMBER, value.formula]
    if function != "count":
        require(value.kind is Kind.NUMBER or (value.kind is Kind.DATE and _FUNCTIONS[function] != "sum"))
    if function in ("sum", "average") and not aggregation.distinct:
        for route in filter(None, routes):
            column = compiler.operand(Column(tuple(hop.edge for hop in route)), bound)
            identity += [one for one in (bound[route[:-1]], column.formula) if isinstance(one, Formula)]
    request = Totals(members, Rows((*joins, *more), test), tuple(map(_or_null, by)), tuple(identity))
    if function != "count":
        request = replace(request, totals=((_FUNCTIONS[function], value.formula),))
    return Compiled(function, request, by, value)


def _or_null(value: Operand) -> Formula:
    assert isinstance(value.formula, Formula)
    if value.kind is Kind.ENTITY or value.known == TRUE:
        return value.formula
    return call("if", value.known, value.formula, call("null"))


def _term(term: Term, value: Operand) -> Term:
    """What a formula gave, as the value that it stands for."""
    if value.kind is Kind.NUMBER:
        return Term(number_key(Decimal(term.key).scaleb(-(value.places or 0))), Kind.NUMBER)
    require(value.kind or not term.key.startswith("_:"))
    return Term(
        literal_value(term.key, XSD + "boolean")[0] if value.kind is Kind.BOOLEAN else term.key, value.kind
    )
