"""Which sets a planner is likely to ask about next. Small ones go with a query that is being sent anyway."""

from collections.abc import Callable, Iterator

from answerpath.core.graph import Frontier, Profile, Schema
from answerpath.core.plan import Edge, Follow, Plan
from answerpath.core.records import Role

_MOST_MEMBERS = 60  # that a guessed set is expected to have
_COMMON = 0.5  # the share of a set's members that an edge must lead out of


def next_plans(
    plan: Plan,
    schema: Schema,
    frontier: Callable[[Plan], Frontier | None],
    profile: Callable[[Edge], Profile | None],
) -> Iterator[Plan]:
    """One step beyond a walk, then the other ways to take its last step. Only what is known is consulted."""

    def size(members: float, edge: Edge) -> float:
        relation = schema.relations.get(edge.relation)
        known = profile(edge) if relation and relation.role == Role.PLAIN else None
        return members * known.facts / known.sources if known and known.sources else float("inf")

    before, last = Plan(plan.start, plan.steps[:-1]), plan.steps[-1] if plan.steps else None
    if not (isinstance(last, Follow) and last.path and (reached := frontier(before))):
        return
    if taken := profile(last.path[-1]):
        members = size(reached.size, last.path[-1])
        for edge, share in taken.onward.items():
            if share >= _COMMON and size(members, edge) <= _MOST_MEMBERS:
                yield plan.then(Follow((edge,), others=edge == last.path[-1].reversed()))
    for edge, share in reached.edges.items():
        if share >= _COMMON and size(reached.size, edge) <= _MOST_MEMBERS:
            yield before.then(Follow((edge,)))
