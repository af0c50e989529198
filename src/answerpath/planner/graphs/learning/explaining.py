"""Finding the drafts that give an example's known answers."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field

from answerpath.core.errors import InputError
from answerpath.core.examples import Example
from answerpath.core.graph import Result
from answerpath.core.plan import Edge, Plan
from answerpath.language.matching import Gold
from answerpath.planner.candidates import relations_in, try_plans
from answerpath.planner.graphs.planner import GraphPlanner, agreement
from answerpath.planner.graphs.search.drafts import Draft, nodes
from answerpath.planner.graphs.search.lessons import Lessons
from answerpath.planner.graphs.search.proposer import Proposer
from answerpath.planner.graphs.search.scoring import Judge
from answerpath.planner.graphs.search.search import Effort, Search
from answerpath.planner.plan_names import read_plan

GOOD_ENOUGH = 0.6
"""The F1 at which a plan explains an example. Known answers are often not quite complete."""

# In nats: other explanations this close to the best are kept, since the best may be right by chance.
_MARGIN = 4.0
_KEPT = 5
_SAMPLED_ANSWERS = 3


@dataclass(eq=False)
class Case:
    """An example, and the best explanations found so far. `near` holds plans that gave too much."""

    example: Example
    gold: Gold
    drafts: list[Draft] = field(default_factory=list)
    f1: float = 0.0
    was_known: bool = False  # before any lesson, it was answered so, and surely
    near: list[Draft] = field(default_factory=list)
    scored: dict[Plan, tuple[float, float]] = field(default_factory=dict)  # F1 and recall


def explain(planner: GraphPlanner, case: Case, lessons: Lessons | None, effort: Effort) -> None:
    """Search, trying first the edges that lead to the known answers.

    Where the example has a plan, only drafts with just its relations explain it: others agree by chance.
    """
    meant = None
    with suppress(InputError):
        meant = relations_in(read_plan(case.example.plan, planner.graph)) if case.example.plan else None
    search = Search(
        planner.options,
        Proposer.load(),
        Judge(lessons, record=True),
        favoured=_edges_into(planner, case.example),
    )
    found: list[tuple[float, Draft]] = []
    case.near = []
    for draft in search.drafts(planner.read(case.example.question, lessons).readings, effort):
        assert draft.plan is not None
        if meant is not None and relations_in(draft.plan) != meant:
            continue
        if draft.plan not in case.scored:
            case.scored[draft.plan] = _score(planner, case, draft.plan)
        f1, recall = case.scored[draft.plan]
        if f1 >= GOOD_ENOUGH:
            found.append((f1, draft))
            search.raise_floor(draft.score - _MARGIN * (1 if f1 == 1 else 2))
        if recall == 1 and f1 < 1 and len(case.near) < _KEPT:
            case.near.append(draft)
    found.sort(key=lambda pair: -pair[1].score)
    best = max((f1 for f1, _ in found), default=0.0)
    if best >= case.f1:
        case.f1, case.drafts = best, [draft for f1, draft in found if f1 == best][:_KEPT]


def _score(planner: GraphPlanner, case: Case, plan: Plan) -> tuple[float, float]:
    (result,) = try_plans(planner.graph, [plan])
    if not isinstance(result, Result):
        return 0.0, 0.0
    if len(result.terms) > 50 * (len(case.gold) + 1):  # too many to be worth naming
        return 0.0, 0.0
    matched = agreement(case.gold, result)
    return matched.f1, matched.recall


def _edges_into(planner: GraphPlanner, example: Example) -> frozenset[Edge]:
    """The edges that lead to each of the first few answers that the graph has a name for."""
    found = planner.graph.lookup(
        [answer.rpartition(" (")[0] or answer for answer in example.answers[:_SAMPLED_ANSWERS]], limit=3
    )
    frontiers = planner.graph.explore(
        [nodes(*(match.term for match in matches)) for matches in found if matches]
    )
    arrivals = [{edge.reversed() for edge in frontier.edges} for frontier in frontiers]
    return frozenset(set.intersection(*arrivals)) if arrivals else frozenset()
