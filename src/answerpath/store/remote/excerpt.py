"""What one query brought back for a plan on sets, for the local store's prover to read."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from answerpath.core.plan import Plan, Start, Step
from answerpath.core.terms import Term
from answerpath.store.index.arrays import NOTHING
from answerpath.store.query.classes import Classes
from answerpath.store.query.execute import Executor
from answerpath.store.query.rows.values import Values
from answerpath.store.query.sets import Reached
from answerpath.store.remote.facts import FactNodes, Facts, Statement
from answerpath.store.remote.requests import ResultSets
from answerpath.store.remote.survey import Survey


class Fragment(Executor):
    """It runs no step. `results` are the server's answers to plans, in order, or those that matter."""

    def __init__(
        self,
        results: Mapping[Plan, Sequence[Term]],
        statements: Iterable[Statement],
        reply: ResultSets,
        survey: Survey,
        source: str,
    ) -> None:
        self.facts, statements = Facts(survey), list(statements)
        ends = (term for stated in statements for term in (stated.subject, stated.object))
        self.facts.numbered([*ends, *(term for terms in results.values() for term in terms)])
        self.facts.add(statements)
        nodes = FactNodes(self.facts, reply, survey, source)
        super().__init__(self.facts, nodes, Classes(self.facts, nodes))
        self._results, self.labels = results, reply.labels

    def reached(self, start: Start, steps: tuple[Step, ...]) -> Reached:
        if not (terms := self._results.get(Plan(start, steps))):
            return Reached(NOTHING)
        ordered = np.array(list(map(self.nodes.find, terms)), np.int32)
        return Reached(np.sort(ordered), ordered)

    def terms(self, plan: Plan) -> list[Term]:
        return list(self._results.get(plan, ()))

    def answers(self, plan: Plan) -> Values:
        return Values.of_terms(self.terms(plan), self.nodes)
