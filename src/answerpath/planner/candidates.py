"""Running plans that nobody has read, of which some may be refused."""

from collections.abc import Sequence

from answerpath.core.errors import LimitError
from answerpath.core.graph import Graph, Result
from answerpath.core.plan import Plan
from answerpath.core.plan.kinds import KindError

REFUSALS = (KindError, LimitError)
"""What is wrong with one plan. Any other error, and cancelling, concerns the whole question."""
Refusal = KindError | LimitError


def try_plans(graph: Graph, plans: Sequence[Plan]) -> list[Result | Refusal]:
    """Each plan's result, without evidence, or why it has none. A server gets one batch if all goes well."""
    try:
        return list(graph.run(plans, evidence=0)) if plans else []
    except REFUSALS as error:
        if len(plans) == 1:
            return [error.with_traceback(None)]  # whose frames would keep the run's arrays alive
    return [result for plan in plans for result in try_plans(graph, [plan])]


def relations_in(plan: Plan) -> set[str]:
    return {edge.relation for part in plan.walk() for edge in getattr(part, "path", ())}
