"""Where drafts have got to in the graph, explored in as few calls as possible."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from answerpath.core.graph import Frontier
from answerpath.core.plan import Edge, Nodes, Plan
from answerpath.core.records import Role
from answerpath.planner.candidates import REFUSALS, Refusal
from answerpath.planner.graphs.search.drafts import Draft
from answerpath.planner.graphs.search.moves import Op
from answerpath.planner.graphs.search.options import Options

_PEER_EDGES = 4


@dataclass(frozen=True, eq=False)
class Place:
    """A set as menus see it. `peers` are edges that lead to it and to others of its sort."""

    edges: Mapping[Edge, float]
    types: Mapping[str, float]
    peers: Sequence[Edge]
    named: bool = False  # it is a name's entity, so its own label may be asked for


class Places:
    """For one question."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._frontiers: dict[Plan, Frontier] = {}
        self._places: dict[Plan, Place] = {}
        self._refused: dict[Plan, Refusal] = {}
        self._expected: list[Plan] = []

    def expect(self, plans: Iterable[Plan]) -> None:
        """Have these explored along with the next plan that needs a call, which saves a remote graph round
        trips.
        """
        self._expected += plans

    def frontier(self, plan: Plan) -> Frontier:
        found = self._frontiers.get(plan)
        if found is None:
            if refusal := self._refused.get(plan):
                raise refusal
            plans = [p for p in dict.fromkeys([plan, *self._expected]) if p not in self._frontiers]
            try:
                frontiers = self._options.graph.explore(plans)
            except REFUSALS as error:  # kept, so that a slow plan uses up its time only once
                self._refused[plan] = error
                raise
            self._frontiers.update(zip(plans, frontiers, strict=True))
            self._expected, found = [], frontiers[0]
        return found

    def of(self, draft: Draft) -> Place | None:
        """An empty set keeps the edges of its sort, so that a draft can go on to a zero or a no."""
        plan = draft.plan
        if plan is None:
            return None
        if (place := self._places.get(plan)) is None:
            frontier, options = self.frontier(plan), self._options
            followed = [move.option.path[-1] for move in draft.moves if move.op == Op.FOLLOW and move.option]
            edges = frontier.edges
            if not frontier.size and draft.moves[-1].op not in (Op.FOLLOW, Op.ENTITY) and plan.steps:
                edges = self.frontier(Plan(plan.start, plan.steps[:-1])).edges
            plain = [
                edge.reversed()
                for edge in edges
                if options.role(edge) == Role.PLAIN and not edge.qualifier
                if edge.relation not in options.schema.entailed
            ]
            if followed and not edges:
                edges = options.profile(followed[-1]).onward
            named = isinstance(plan.start, Nodes) and not followed
            place = self._places[plan] = Place(
                edges, frontier.types, followed[-1:] or plain[:_PEER_EDGES], named
            )
        return place
