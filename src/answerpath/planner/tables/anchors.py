"""Starting a plan at the rows that a question names, so that its evidence is the path from them."""

from answerpath.core.plan import Among, Compare, Instances, Nodes, Path, Plan, Where
from answerpath.core.terms import Term
from answerpath.planner.tables.catalog import Catalog

_MOST_ROWS = 20


def anchored(plan: Plan, catalog: Catalog) -> Plan:
    """`all(ships) | where(name = "Tern")` as `from("Tern")`; `port/name = …` as `port = …`."""
    start, steps = plan.start, list(plan.steps)
    if not isinstance(start, Instances):
        return plan
    for place, step in enumerate(plan.steps):
        if not isinstance(step, Where):
            break
        if step.negate or not (rows := _named_rows(start.type, step, catalog)):
            continue
        steps[place] = Where(step.path[:-1], Among(Plan(Nodes(rows))))
    own = next(
        (a for a, b in zip(steps, plan.steps, strict=True) if a != b and isinstance(a, Where) and a.other),
        None,
    )
    if own and own.other:
        steps.remove(own)
        start = own.other.start
    return Plan(start, tuple(steps), plan.end)


def _named_rows(table: str, step: Where, catalog: Catalog) -> tuple[Term, ...]:
    """The rows whose name a test is of, if they are few."""
    match step.test:
        case Compare("=", Term()) | Among(Plan(Nodes(), (), None)) if step.path:
            owner = _reached(table, step.path[:-1], catalog)
        case _:
            return ()
    names = [column.edge for column in catalog.table(owner).columns if column.is_name] if owner else []
    if names != [step.path[-1]]:
        return ()
    (rows,) = catalog.graph.run([Plan(Instances(owner), (Where(step.path[-1:], step.test),))], 0)
    return tuple(rows.terms) if len(rows.terms) <= _MOST_ROWS else ()


def _reached(table: str, path: Path, catalog: Catalog) -> str:
    """The table that links lead to from this one, or "" if the path does not keep to links going forwards."""
    for edge in path:
        columns = catalog.table(table).columns
        if not (table := next((c.target for c in columns if c.edge == edge), "")):
            return ""
    return table
