"""Signs that a question, or a plan for it, is beyond what a sketch or a chain can say."""

from collections.abc import Iterator

from answerpath.core import plan as p
from answerpath.core.plan import Edge, Follow, Plan
from answerpath.core.records import Role
from answerpath.core.terms import Kind
from answerpath.planner.network.inputs import Match
from answerpath.planner.network.sketch import Item, Node, Part, Words, parts_of
from answerpath.planner.tables.catalog import Catalog
from answerpath.planner.tables.planner import Planning

_OF_ONE_ROW = frozenset({"show", "where", "eq", "via", "all"})
_OF_CHAINS = (
    *(Plan, p.Nodes, p.Instances, p.Having, Follow, p.OfType, p.Top, p.Unite, p.Count, p.Exists, p.Aggregate),
    *(p.Where, p.Among, p.Compare, p.Contains, p.Tally, p.Table, p.Column),
)
_ROUNDING = 1e-6


def speaks_of_tables(planning: Planning) -> bool:
    """Whether the question holds a table's value, or a word of a heading or of a table's name."""
    named = bool((planning.given.matches == Match.NAME).any())
    return named or any(mention.how == "exact" for mention in planning.mentions)


def picks_a_namesake(planning: Planning, catalog: Catalog) -> bool:
    """Whether the best sketch wants one row, by a name that several rows have."""
    parts = _best_parts(planning)
    is_look_up = {part.operator for part in parts if isinstance(part, Node)} <= _OF_ONE_ROW
    for part in parts:
        match part:
            case Node("eq", (Item(table, column) as item, Words(name))) if column:
                uses = sum(isinstance(other, Item) and other.table == table for other in parts)
                if catalog.column(item).is_name and (is_look_up or (uses == 1 and catalog.key(table))):
                    (found,) = catalog.graph.lookup([name])
                    if sum(match.term.kind is Kind.ENTITY for match in found) > 1:
                        return True
    return False


def may_repeat(planning: Planning, catalog: Catalog) -> bool:
    """Whether a link from a table to itself, as from staff to their managers, is in view."""
    for item in (item for item in planning.given.items if item.column):
        if catalog.edge_of(item.table):
            first, second, *_ = catalog.table(item.table).columns
            if first.target == second.target:
                return True
        elif catalog.column(item).target == item.table:
            return True
    return False


def follows_own_link(plan: Plan, catalog: Catalog) -> bool:
    """Whether a plan goes along a link from a table to itself."""
    edges = [edge for part in plan.walk() for edge in getattr(part, "path", ())]
    return any(
        column.target == table and column.edge.relation == edge.relation
        for edge, tables in zip(edges, catalog.owners(e.relation for e in edges), strict=True)
        for table in tables
        for column in catalog.table(table).columns
    )


def drops_own_link(planning: Planning, catalog: Catalog) -> bool:
    """Whether the question names a link from a table to itself that the best sketch leaves out."""
    given, used = planning.given, _best_parts(planning)
    return any(
        item.column
        and item not in used
        and catalog.column(item).target == item.table
        and (given.matches[:, at] == Match.NAME).any()
        for at, item in enumerate(given.items)
    )


def is_beyond_chains(plan: Plan) -> bool:
    """Whether it groups, orders, or works something out."""
    return any(not isinstance(part, _OF_CHAINS) for part in plan.walk())


def repeats(plan: Plan) -> bool:
    return any(isinstance(part, Follow) and part.repeat for part in plan.walk())


def leaves_tables(plan: Plan, catalog: Catalog) -> bool:
    """Whether a plan uses a relation or a type that no table has, or a fact about what is no table's row."""
    parts, relations, tables = list(plan.walk()), catalog.graph.schema().relations, catalog.names()
    edges: list[Edge] = [edge for part in parts for edge in getattr(part, "path", ())]
    edges += [edge for part in parts if (edge := getattr(part, "edge", None))]
    plain = [edge.relation for edge in edges if relations[edge.relation].role is Role.PLAIN]
    types = {type_ for part in parts if (type_ := getattr(part, "type", ""))}
    if not all(catalog.owners(plain)) or not types <= tables.keys():
        return True
    subjects = list(_subjects(plan))
    return any(
        found.size and sum(found.types.get(table, 0) for table in tables) < 1 - _ROUNDING
        for found in (catalog.graph.explore(subjects) if subjects else ())
    )


def _subjects(plan: Plan) -> Iterator[Plan]:
    """The sets that the facts of a plan's first hops are about."""
    for place, step in enumerate(plan.steps):
        if not (isinstance(step, Follow) and step.path):
            return
        if not step.path[0].inverse:
            yield Plan(plan.start, plan.steps[:place])
        if step.path[-1].inverse:
            yield Plan(plan.start, plan.steps[: place + 1])


def _best_parts(planning: Planning) -> list[Part]:
    return list(parts_of(planning.outcomes[0].sketches[0].sketch)) if planning.outcomes else []
