"""Expressions and conditions about entities, as formulas. Paths are bound as `query.rows` binds them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count
from typing import Any, cast

import numpy as np

from answerpath.core.plan import (
    Among,
    And,
    Arithmetic,
    Between,
    Call,
    Column,
    Compare,
    Compared,
    Condition,
    Constant,
    Contains,
    Expression,
    Matches,
    Missing,
    Nodes,
    Not,
    Or,
    Plan,
    Subplan,
    Where,
)
from answerpath.core.plan.conditions import all_of
from answerpath.core.terms import Kind, Term
from answerpath.store.query.execute import Executor
from answerpath.store.query.rows.evaluate import condition_routes, free_routes, shared_hop
from answerpath.store.query.rows.frames import Frame, Route, route_of
from answerpath.store.query.rows.units import unit_named
from answerpath.store.remote.abilities import reads_zones
from answerpath.store.remote.formulas import FALSE, MEMBER, TRUE, Formula, Join, call, either, every, negated
from answerpath.store.remote.pushdown import operands
from answerpath.store.remote.pushdown.operands import NotCompiledError, Operand, require
from answerpath.store.remote.pushdown.shapes import Shape, Shapes
from answerpath.store.remote.survey import Survey

Bound = Mapping[Route, Formula | None]
"""The variable of each route that is bound. None is for one that is known to lead nowhere."""

UNBOUND: Bound = {(): MEMBER}
_ENTITIES = Shape(Kind.ENTITY, 0, 0, False)
_MOST_LISTED = 200  # members of another plan that a formula spells out


def as_frame(bound: Bound) -> Frame:
    """For the evaluator's own account of which paths are shared, which reads only what is bound."""
    return Frame(Plan(Nodes(())), 0, cast("Any", bound))


def routes_of(expression: Expression) -> list[Route]:
    return list(free_routes(expression, as_frame(UNBOUND)))


class Compiler:
    """For one step or request. `executor` runs inner plans."""

    def __init__(self, executor: Executor, shapes: Shapes, survey: Survey) -> None:
        self._executor, self._shapes, self._survey = executor, shapes, survey
        self._numbers = count(1)
        self._optional: set[Formula] = set()

    def joined(
        self, routes: Iterable[Route], bound: Bound, optional: bool = False
    ) -> tuple[list[Join], Bound]:
        """The joins that bind routes, sharing what they start with."""
        joins, bound = [], dict(bound)
        for route in routes:
            for part in (route[:end] for end in range(1, len(route) + 1)):
                if part in bound:
                    continue
                edge, start = part[-1].edge, bound[part[:-1]]
                require(not (edge.qualifier or part[-1].among) and self.shape(part[:-1]).kind is Kind.ENTITY)
                if edge.inverse or edge.type:
                    require(self._shapes.of(edge.relation).kind is Kind.ENTITY)
                bound[part] = None
                if start is not None:
                    bound[part] = end = call("variable", next(self._numbers))
                    joins.append(Join(start, edge, end, optional))
                    self._optional |= {end} if optional else set()
        return joins, bound

    def shape(self, route: Route) -> Shape:
        edge = route[-1].edge if route else None
        return _ENTITIES if edge is None or edge.inverse else self._shapes.of(edge.relation)

    def operand(self, expression: Expression, bound: Bound) -> Operand:
        """Its routes must be bound, each to a variable."""
        match expression:
            case Column(path, None):
                variable = bound[route := route_of(path)]
                assert variable is not None
                unit = self._executor.heading_unit(path[-1]) if path else None
                return operands.of_variable(variable, self.shape(route), self._present(variable), unit)
            case Constant(term, unit_name):
                return operands.of_term(term, unit_named(unit_name) if unit_name else None)
            case Subplan(plan):
                values = self._executor.answers(plan)
                terms = values.named(np.arange(len(values))[:2], self._executor.nodes)[0]
                if len(terms) == 1 and terms[0] and values.unit_codes is None:
                    return operands.of_term(terms[0], values.unit)
            case Arithmetic(sign, left, right):
                return operands.calculated(sign, self.operand(left, bound), self.operand(right, bound))
            case Call("today", (day,)):
                return self.operand(day, bound)
            case Call(function, (argument,)):
                return operands.called(function, self.operand(argument, bound))
        raise NotCompiledError

    def holds(self, condition: Condition, bound: Bound = UNBOUND) -> Formula:
        match condition:
            case Not(inner):
                return negated(self.holds(inner, bound))
            case Or(parts):
                return either([self.holds(part, bound) for part in parts])
            case And(parts):
                return self._all_hold(parts, bound)
            case Where(negate=True):
                return negated(self.holds(Where(condition.path, condition.test), bound))
            case Where() if self._executor.needs_expressions(condition):
                return self.holds(self._executor.on_expressions(condition), bound)
        routes = [route for route, _ in condition_routes(condition, as_frame(bound))]
        test = self._some(routes, bound, lambda inner: self._passes(condition, inner))
        return negated(test) if isinstance(condition, Missing) else test

    def _all_hold(self, parts: Sequence[Condition], bound: Bound) -> Formula:
        if not (shared := shared_hop(parts, as_frame(bound))):
            return every([self.holds(part, bound) for part in parts])
        hop, together = shared[0], all_of(shared[1])
        some = self._some([hop], bound, lambda inner: self.holds(together, inner))
        none = every(
            [negated(self._some([hop], bound, lambda _: TRUE)), self.holds(together, {**bound, hop: None})]
        )
        return every([either([some, none]), self._all_hold([p for p in parts if p not in shared[1]], bound)])

    def _some(self, routes: Sequence[Route], bound: Bound, test: Callable[[Bound], Formula]) -> Formula:
        joins, inner = self.joined(routes, bound)
        formula = FALSE if any(inner[route] is None for route in routes) else test(inner)
        for join in reversed(joins):
            formula = formula if formula == FALSE else call("some", join, formula)
        return formula

    def _passes(self, condition: Condition, bound: Bound) -> Formula:
        match condition:
            case Where():
                return self._node_passes(condition, bound)
            case Compared(operator, left, right):
                return operands.compared(self.operand(left, bound), operator, self.operand(right, bound))
            case Between():
                return every([self._passes(side, bound) for side in condition.sides()])
            case Matches(how, value, part):
                return self._matches(how, self.operand(value, bound), part)
            case Missing(Column(path, None)):
                return self._node_passes(Where(path), bound)
            case Missing(value):
                return self.operand(value, bound).known
        raise NotCompiledError

    def _node_passes(self, where: Where, bound: Bound) -> Formula:
        variable = bound[route_of(where.path)]
        assert variable is not None
        require(not reads_zones(where, self._survey))
        match where.test:
            case Compare(operator, Term() as term):
                test = call("passes", variable, operator, (term,))
            case Compare(operator, Plan() as plan):
                test = call("passes", variable, operator, self._listed(plan, *Kind))
            case Among(plan):
                test = call("passes", variable, "=", self._listed(plan, Kind.ENTITY, Kind.TEXT))
            case Contains(part):
                test = self._matches("contains", self.operand(Column(where.path), bound), part)
            case _:
                test = TRUE
        return every([self._present(variable), test])

    def _matches(self, how: str, value: Operand, part: str) -> Formula:
        if value.kind is Kind.TEXT:
            return every([value.known, operands.matching(how, value.formula, part)])
        require(value.kind is Kind.ENTITY and isinstance(value.formula, Formula))
        require(all(self._shapes.of(relation).is_single for relation in self._survey.naming))
        name = call("variable", next(self._numbers))
        return every([value.known, call("named", value.formula, name, operands.matching(how, name, part))])

    def _listed(self, plan: Plan, *kinds: Kind) -> tuple[Term, ...]:
        require(plan.end or self._executor.size(plan) <= _MOST_LISTED)
        terms = tuple(self._executor.terms(plan))
        require(all(term.kind in kinds and not term.key.startswith("_:") for term in terms))
        return terms

    def _present(self, variable: Formula) -> Formula:
        return call("present", variable) if variable in self._optional else TRUE


def relations_in(expressions: Iterable[Expression]) -> list[str]:
    paths = (part.path for one in expressions for part in one.walk() if isinstance(part, Column | Where))
    return list(dict.fromkeys(edge.relation for path in paths for edge in path))
