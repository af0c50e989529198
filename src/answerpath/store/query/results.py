"""A plan's answers, names and evidence, put together."""

from functools import partial

from answerpath.core.answer import EVIDENCE_LIMIT, Evidence
from answerpath.core.graph import Result
from answerpath.core.plan import Exists, Plan, Table
from answerpath.store.lazy import LazySequence
from answerpath.store.query.evidence import Prover, Rows
from answerpath.store.query.execute import Executor
from answerpath.store.query.nodes import NodeTable
from answerpath.store.query.table import tabulate


def result_of(executor: Executor, plan: Plan, evidence: int | None) -> Result:
    nodes, cite = executor.nodes, partial(_cite, executor.nodes)
    if isinstance(plan.end, Table):
        return tabulate(executor, plan, plan.end, evidence, cite)
    prover = Prover(executor, None if evidence is None else EVIDENCE_LIMIT)
    if plan.end is not None:
        terms = executor.terms(plan)
        yes_or_no = isinstance(plan.end, Exists)
        names = [("yes" if term.key == "true" else "no") if yes_or_no else term.key for term in terms]
        return Result(terms, names, evidence=[cite(name, prover.of_value(plan)) for name in names[:evidence]])
    members = executor.reached(plan.start, plan.steps).ordered
    shown = members[:evidence]
    proofs = map(cite, map(nodes.name, shown.tolist()), prover.of_members(plan, shown) if len(shown) else ())
    return Result(
        LazySequence(members, nodes.term, nodes.terms),
        LazySequence(members, nodes.name, nodes.names),
        evidence=list(proofs),
    )


def _cite(nodes: NodeTable, answer: str, rows: Rows) -> Evidence:
    return Evidence(answer, list(map(nodes.fact, dict.fromkeys(rows))))
