"""A plan's answers, names and evidence, put together."""

from functools import partial
from itertools import chain

import numpy as np

from answerpath.core.answer import EVIDENCE_LIMIT, Evidence
from answerpath.core.graph import Result
from answerpath.core.plan import Aggregate, Connection, Count, Exists, Plan, Summary, Table
from answerpath.core.terms import Term
from answerpath.runtime.budget import check_memory, check_rows, check_time, one_run
from answerpath.store.lazy import LazySequence
from answerpath.store.query.connections import shortest_path
from answerpath.store.query.evidence import Rows, chained
from answerpath.store.query.execute import Executor
from answerpath.store.query.headings import headings
from answerpath.store.query.row_evidence import RowProver
from answerpath.store.query.rows.tables import Block
from answerpath.store.query.today import as_of_today

_ROW_BYTES, _CELL_BYTES = 100, 40
_FACT_BYTES = 400
_YES_NO = {"true": "yes", "false": "no"}


def result_of(
    executor: Executor, plan: Plan, evidence: int | None, prover: RowProver | None = None
) -> Result:
    plan = as_of_today(plan)
    prover = prover or RowProver(executor, None if evidence is None else EVIDENCE_LIMIT)
    with one_run():
        match plan.end:
            case Connection(length=False) as end:
                return _connection(executor, plan, end, evidence)
            case Count() | Exists() | Aggregate() | Connection() | Summary((_,), ()):
                return _value(executor, plan, prover, evidence)
            case None if not executor.has_rows(plan):
                return _set(executor, plan, prover, evidence)
        return _table(executor, plan, prover, evidence)


def _set(executor: Executor, plan: Plan, prover: RowProver, evidence: int | None) -> Result:
    nodes, members = executor.nodes, executor.reached(plan.start, plan.steps).ordered
    shown = members[:evidence]
    proofs = prover.of_members(plan, shown) if len(shown) else ()
    check_memory(len(set(chain.from_iterable(proofs))) * _FACT_BYTES)
    return Result(
        LazySequence(members, nodes.term, nodes.terms),
        LazySequence(members, nodes.name, nodes.names),
        evidence=list(map(partial(_cite, executor), map(nodes.name, shown.tolist()), proofs)),
    )


def _value(executor: Executor, plan: Plan, prover: RowProver, evidence: int | None) -> Result:
    values = executor.answers(plan)
    terms, names = values.named(np.arange(len(values)), executor.nodes)
    shown = [_YES_NO.get(name, name) if isinstance(plan.end, Exists) else name for name in names if name]
    proofs = [_cite(executor, name, prover.of_value(plan)) for name in shown[:evidence]]
    unit = values.units[0 if values.unit_codes is None or not shown else values.unit_codes[0]]
    return Result(
        [term for term in terms if term], shown, evidence=proofs, unit=unit.symbol if unit and shown else None
    )


def _connection(executor: Executor, plan: Plan, end: Connection, evidence: int | None) -> Result:
    """The answers are the nodes along the path. Each has the facts as far as itself."""
    nodes = executor.nodes
    if (path := shortest_path(executor, plan, end)) is None:
        return Result([], [])
    check_rows(len(path.rows))
    names, facts = nodes.names(path.nodes), list(map(nodes.fact, path.rows))
    proofs = [
        _cite(executor, name, path.rows[: max(place, 1)]) for place, name in enumerate(names[:evidence])
    ]
    rows = [[fact.subject, fact.relation, fact.object] for fact in facts]
    return Result(nodes.terms(path.nodes), names, ["subject", "relation", "object"], rows, proofs)


def _table(executor: Executor, plan: Plan, prover: RowProver, evidence: int | None) -> Result:
    """An answer's evidence is that of the rows that end in it. One column that is no table gives no rows."""
    blocks = executor.blocks(plan)
    check_rows(size := sum(block.frame.size for block in blocks))
    check_memory(size * (_ROW_BYTES + len(blocks[0].cells) * _CELL_BYTES))
    rows: list[list[str | None]] = []
    answers: dict[Term, str] = {}
    owners: dict[Term, list[int]] = {}
    most = None if evidence is None else EVIDENCE_LIMIT
    for block in blocks:
        check_time()
        *leading, (terms, names) = (cells.named(executor.nodes) for cells in block.cells)
        answers |= {term: name for term, name in zip(terms, names, strict=True) if term and name is not None}
        owners |= {term: [] for term in list(answers)[len(owners) : evidence]}
        check_time()
        for row, term in enumerate(terms if owners else (), len(rows)):
            if term in owners and (most is None or len(owners[term]) < most):
                owners[term].append(row)
        rows += map(list, zip(*(column for _, column in leading), names, strict=True))
    proofs = _proofs(blocks, prover, sorted(row for some in owners.values() for row in some))
    check_memory(len(set(chain.from_iterable(proofs.values()))) * _FACT_BYTES)
    cited = [
        _cite(executor, answers[term], chained(map(proofs.__getitem__, some)))
        for term, some in owners.items()
    ]
    first = blocks[0]
    unit = first.cells[-1].values.unit
    tabled = len(first.columns) > 1 or any(
        isinstance(part, Table | Summary) for part in (*plan.steps, plan.end)
    )
    columns = headings(executor, plan, first.columns) if tabled else []
    return Result(
        list(answers), list(answers.values()), columns, rows * tabled, cited, unit.symbol if unit else None
    )


def _proofs(blocks: list[Block], prover: RowProver, rows: list[int]) -> dict[int, Rows]:
    """By a row's place among those of all the blocks."""
    proofs: dict[int, Rows] = {}
    first, wanted = 0, np.array(rows, np.intp)
    for block in blocks:
        if len(own := wanted[(wanted >= first) & (wanted < first + block.frame.size)]):
            proofs |= zip(own.tolist(), prover.of_block(block.take(own - first)), strict=True)
        first += block.frame.size
    return proofs


def _cite(executor: Executor, answer: str, rows: Rows) -> Evidence:
    different = executor.adjacency.cited(rows)
    check_memory(len(different) * _FACT_BYTES)
    return Evidence(answer, list(map(executor.nodes.fact, different)))
