"""Results with rows."""

from collections.abc import Callable
from itertools import product

import numpy as np

from answerpath.core.answer import EVIDENCE_LIMIT, Evidence
from answerpath.core.graph import Result
from answerpath.core.plan import Column, Follow, Instances, OfType, Plan, Table
from answerpath.core.terms import Kind, Term
from answerpath.store.index.arrays import Ints
from answerpath.store.query import walks
from answerpath.store.query.evidence import Prover, Rows
from answerpath.store.query.execute import Executor

_Cell = tuple[Term, str]


def tabulate(
    executor: Executor, plan: Plan, table: Table, evidence: int | None, cite: Callable[[str, Rows], Evidence]
) -> Result:
    """An answer's evidence is that of the rows ending in it: the member's proof and the way to each cell."""
    members = executor.reached(plan.start, plan.steps).ordered
    columns = [_cells(executor, members, column) for column in table.columns]
    rows: list[list[str | None]] = []
    owners: dict[_Cell, list[int]] = {}
    for member, cells in enumerate(zip(*columns, strict=True)):
        names: list[list[str | None]] = [[name for _, name in values] or [None] for values in cells]
        rows.extend(map(list, product(*names)))
        for answer in cells[-1]:
            owners.setdefault(answer, []).append(member)
    limit = None if evidence is None else EVIDENCE_LIMIT
    shown = {answer: owners[answer][:limit] for answer in list(owners)[:evidence]}
    needed = sorted({member for some in shown.values() for member in some})
    prover, nodes = Prover(executor, limit), members[np.array(needed, np.intp)]
    parts = [prover.of_members(Plan(plan.start, plan.steps), nodes)]
    *leading, last = table.columns
    parts += [
        prover.counted(nodes, column.path, column.of) for column in (table.columns if last.count else leading)
    ]
    common = {member: [row for part in parts for row in part[place]] for place, member in enumerate(needed)}
    found = [] if last.count else prover.paths(nodes, last.path, None)
    ways = {
        (member, executor.nodes.term(end)): way
        for member, ends in zip(needed, found, strict=False)
        for way, end in ends
    }
    proofs = [
        cite(name, [row for member in some for row in (*common[member], *ways.get((member, term), ()))])
        for (term, name), some in shown.items()
    ]
    headings = [_heading(executor, plan, column) for column in table.columns]
    return Result([term for term, _ in owners], [name for _, name in owners], headings, rows, proofs)


def _cells(executor: Executor, members: Ints, column: Column) -> list[list[_Cell]]:
    among = executor.among(column.of)
    if column.count:
        counts = walks.tally(executor.adjacency, members, column.path, among).tolist()
        return [[(Term(str(count), Kind.NUMBER), str(count))] for count in counts]
    cells: list[list[_Cell]] = [[] for _ in members]
    for origins, ends in walks.pairs(executor.adjacency, members, column.path, among):
        for origin, end in zip(origins.tolist(), ends.tolist(), strict=True):
            cells[origin].append(executor.nodes.named(end))
    return cells


def _heading(executor: Executor, plan: Plan, column: Column) -> str:
    nodes = executor.nodes
    if column.path:
        edge = column.path[-1]
        name = edge.qualifier or nodes.relation_name(edge.relation)
        name = f"{name} (inverse)" if edge.inverse and not edge.qualifier else name
        return f"count of {name}" if column.count else name
    for part in (*reversed(plan.steps), plan.start):
        if isinstance(part, Follow):
            break
        if isinstance(part, OfType | Instances):
            node = nodes.find(Term(part.type))
            return part.type if node is None else nodes.name(node)
    return "item"
