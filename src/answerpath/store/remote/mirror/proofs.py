"""Proofs on a server's graph, which leave the large sets that a plan passed through on the server."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from answerpath.core.plan import Aggregate, Count, Exists, Plan
from answerpath.core.terms import Term
from answerpath.store.index.arrays import Ints
from answerpath.store.query.evidence import INSTEAD_SHOWN, Rows, chained
from answerpath.store.query.execute import by_facts
from answerpath.store.query.row_evidence import RowProver
from answerpath.store.remote.abilities import is_on_sets
from answerpath.store.remote.excerpt import Fragment
from answerpath.store.remote.mirror.execute import Mirror
from answerpath.store.remote.mirror.fetching import is_blank


class MirrorProver(RowProver):
    """`excerpt` fetches, in one query, what proves some entities to be in the set of a plan on sets."""

    def __init__(
        self, mirror: Mirror, members: int | None, excerpt: Callable[[Plan, Sequence[Term]], Fragment]
    ) -> None:
        super().__init__(mirror, members)
        self._mirror, self._excerpt = mirror, excerpt
        self._proofs: dict[tuple[Plan, Term], Rows] = {}

    def of_members(self, plan: Plan, nodes: Ints) -> list[Rows]:
        facts, terms = self._mirror.facts, self._mirror.nodes.terms(nodes)
        if plan.end or not is_on_sets(plan, facts.survey) or any(t.kind or is_blank(t) for t in terms):
            return super().of_members(plan, nodes)
        if new := sorted({term for term in terms if (plan, term) not in self._proofs}):
            fragment = self._excerpt(plan, new)
            facts.reply.labels |= fragment.labels
            proofs = RowProver(fragment, self._members).of_members(plan, fragment.facts.numbered(new))
            for term, proof in zip(new, proofs, strict=True):
                self._proofs[plan, term] = [facts.row(fragment.facts.statements[row]) for row in proof]
        return [list(self._proofs[plan, term]) for term in terms]

    def of_value(self, plan: Plan) -> Rows:
        mirror, members = self._mirror, Plan(plan.start, plan.steps)
        if isinstance(plan.end, Count | Exists) and mirror.on_server(members):
            nodes = mirror.some(members, 1 if isinstance(plan.end, Exists) else self._members)
            return chained(self.of_members(members, nodes)) if len(nodes) else self._of_emptiness(members)
        if isinstance(plan.end, Aggregate):
            there = mirror.on_server(by_facts(plan)[0])
            if there and not mirror.facts.is_small(there):  # as a summary, which reads only a sample
                plan = replace(plan, end=plan.end.general())
        return super().of_value(plan)

    def _before_rows(self, plan: Plan) -> int:
        """The first steps are proved apart, as far as they are on sets."""
        survey = self._mirror.facts.survey
        on_sets = next((at for at, step in enumerate(plan.steps) if not is_on_sets(step, survey)), 0)
        return max(on_sets, super()._before_rows(plan))

    def _of_emptiness(self, plan: Plan) -> Rows:
        mirror = self._mirror
        for place in reversed(range(len(plan.steps))):
            before = Plan(plan.start, plan.steps[:place])
            if len(nodes := mirror.some(before, INSTEAD_SHOWN)):
                if not (there := mirror.on_server(before)) or mirror.facts.is_small(there):
                    break
                failures = self._of_failure(before, plan.steps[place], nodes)
                return chained(map(list.__add__, self.of_members(before, nodes), failures))
        return super()._of_emptiness(plan)
