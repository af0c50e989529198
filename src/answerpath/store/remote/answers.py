"""What to ask a server for a plan's answers or a set's frontier, and how to read its reply."""

from collections import Counter

from answerpath.core.graph import Frontier
from answerpath.core.plan import Count, Edge, Exists, Follow, Plan, Top, Unite
from answerpath.core.records import Role
from answerpath.core.terms import Kind, Term
from answerpath.store.remote.requests import (
    Edges,
    Kinds,
    Members,
    Ranks,
    Request,
    ResultSets,
    Types,
    first,
)
from answerpath.store.remote.survey import Survey


def answers_request(plan: Plan) -> Request:
    """The plan has no end, or ends with `Count` or `Exists`."""
    whole = Plan(plan.start, plan.steps)
    match plan.end:
        case Count():
            return Kinds(whole)
        case Exists():
            return Kinds(first(whole, 1))
    for step in reversed(plan.steps):
        if isinstance(step, Top):
            return Ranks(whole, step)
        if isinstance(step, Follow | Unite):
            break
    return Members(whole)


def read_answers(plan: Plan, reply: ResultSets) -> list[Term]:
    request = answers_request(plan)
    rows = reply.rows[request]
    if isinstance(request, Kinds):
        return [of_size(plan, sum(count for _, count in rows))]
    if isinstance(request, Ranks):
        rows = sorted(sorted(rows), key=lambda row: row[1], reverse=not request.top.lowest)
        return list(dict.fromkeys(term for term, _ in rows))
    return sorted({term for (term,) in rows})


def of_size(plan: Plan, size: int) -> Term:
    """The answer of a plan that ends by counting, or by asking whether there is any."""
    if isinstance(plan.end, Count):
        return Term(str(size), Kind.NUMBER)
    return Term("true" if size else "false", Kind.BOOLEAN)


def frontier_requests(plan: Plan, survey: Survey) -> list[Request]:
    return [Kinds(plan), Edges(plan), *[Types(plan)] * bool(survey.with_role(Role.TYPE))]


def read_frontier(plan: Plan, reply: ResultSets, survey: Survey) -> Frontier:
    """Relations and types newer than the survey are left out: planners look them up in the schema."""
    kinds: Counter[Kind] = Counter()
    for kind, count in reply.rows[Kinds(plan)]:
        kinds[kind or Kind.ENTITY] += count
    if not (size := kinds.total()):
        return Frontier(0, {}, {})
    edges: Counter[Edge] = Counter()
    for edge, count in reply.rows[Edges(plan)]:
        if edge.relation in survey.facts and edge.qualifier in (
            "",
            *survey.qualifiers.get(edge.relation, ()),
        ):
            edges[edge] += count
    types = survey.count_types(reply.rows.get(Types(plan), ()))
    return Frontier(
        size,
        {edge: count / size for edge, count in sorted(edges.items()) if count},
        {key: count / size for key, count in sorted(types.items()) if key in survey.sizes},
        max(sorted(kinds), key=kinds.__getitem__),
    )
