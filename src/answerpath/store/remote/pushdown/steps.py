"""As many of a plan's steps as a server can take, in the form in which it takes them."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace

from answerpath.core.plan import (
    Among,
    And,
    Best,
    Compare,
    Expression,
    Filter,
    Follow,
    OfType,
    Plan,
    Step,
    Tally,
    Top,
    Unite,
    Where,
)
from answerpath.core.plan.paths import is_typed
from answerpath.store.query.execute import Executor
from answerpath.store.query.rows.evaluate import shared_hop
from answerpath.store.query.sets import last_move
from answerpath.store.remote.abilities import reads_zones
from answerpath.store.remote.formulas import Rows
from answerpath.store.remote.pushdown import operands
from answerpath.store.remote.pushdown.compiler import UNBOUND, Compiler, as_frame, relations_in, routes_of
from answerpath.store.remote.pushdown.operands import NotCompiledError, require
from answerpath.store.remote.pushdown.shapes import Shapes
from answerpath.store.remote.requests import Holds, Ranked
from answerpath.store.remote.survey import Survey


class Pushdown:
    """`is_small` and `is_entities` are about the set of a plan that the server takes."""

    def __init__(
        self,
        executor: Executor,
        shapes: Shapes,
        survey: Survey,
        is_small: Callable[[Plan], bool],
        is_entities: Callable[[Plan], bool],
    ) -> None:
        self._executor, self._shapes, self._survey = executor, shapes, survey
        self._is_small, self._is_entities = is_small, is_entities

    def longest(self, plan: Plan) -> Plan:
        """The server's plan for the first steps, one for one.

        Compiling scans the relations that a step reads, so a small set that leads no further is fetched.
        """
        done, move = Plan(plan.start), last_move(plan.steps)
        with suppress(NotCompiledError):
            for place, step in enumerate(plan.steps):
                if self._needs_compiling(step):
                    require(place < move or not self._is_small(done))
                done = done.then(self.step(done, step))
        return done

    def whole(self, plan: Plan) -> Plan:
        """The server's plan for an inner plan's set."""
        if plan.end is not None:
            return plan
        done = Plan(plan.start)
        for step in plan.steps:
            done = done.then(self.step(done, step))
        return done

    def step(self, before: Plan, step: Step) -> Step:
        require(not reads_zones(step, self._survey))
        if self._needs_compiling(step):
            return self._compiled(before, step)
        match step:
            case Unite(other):
                return Unite(self.whole(other))
            case Where(test=Among(other)):
                return replace(step, test=Among(self.whole(other)))
            case Where(test=Tally(of=Plan() as other) as test):
                return replace(step, test=replace(test, of=self.whole(other)))
            case Top(of=Plan() as other):
                return replace(step, of=self.whole(other))
        require(isinstance(step, Follow | OfType | Where | Top))
        return step

    def loosely(self, before: Plan, step: Step) -> Plan:
        """A set that holds all that a filter keeps: that of the conditions which compile."""
        parts = (
            step.condition.conditions if isinstance(step, Filter) and isinstance(step.condition, And) else ()
        )
        while shared := shared_hop(parts, as_frame(UNBOUND)):
            parts = tuple(part for part in parts if part not in shared[1])
        for part in parts:
            with suppress(NotCompiledError):
                before = before.then(self.step(before, part if isinstance(part, Where) else Filter(part)))
        return before

    def compiler(self, members: Plan, expressions: Iterable[Expression]) -> Compiler:
        require(self._is_entities(members))
        self._shapes.fetch(r for r in relations_in(expressions) if r in self._survey.facts)
        return Compiler(self._executor, self._shapes, self._survey)

    def _needs_compiling(self, step: Step) -> bool:
        if isinstance(step, Where) and isinstance(step.test, Compare):
            return is_typed(step.path) or self._executor.needs_expressions(step)
        return isinstance(step, Filter | Best) or (isinstance(step, Where | Top) and is_typed(step.path))

    def _compiled(self, before: Plan, step: Step) -> Step:
        if isinstance(step, Filter | Where):
            condition = step.condition if isinstance(step, Filter) else step
            return Holds((), rows=Rows((), self.compiler(before, [condition]).holds(condition)))
        best = step.general() if isinstance(step, Top) else step
        assert isinstance(best, Best)
        compiler = self.compiler(before, [best.key])
        joins, bound = compiler.joined(routes_of(best.key), UNBOUND)
        key = compiler.operand(best.key, bound)
        return Ranked((), best.lowest, best.k, rows=Rows(tuple(joins), key.known), score=operands.score(key))
