"""Which facts the proofs of a plan's answers may rest on, so that one query can fetch them.

It goes back through the steps as `query.evidence` will. A focus is a plan for the members that need a proof.
Each earlier set is narrowed to what leads to those, so a large set that the plan passed through stays remote.
"""

from collections.abc import Callable

from answerpath.core.plan import (
    Among,
    Compare,
    Contains,
    Edge,
    Exists,
    Follow,
    Having,
    Instances,
    Nodes,
    OfType,
    Path,
    Plan,
    Step,
    Tally,
    Top,
    Unite,
    Where,
)
from answerpath.core.records import Role
from answerpath.core.terms import Term
from answerpath.store.query.evidence import INSTEAD_SHOWN, path_instead, reverse
from answerpath.store.remote.answers import answers_request
from answerpath.store.remote.requests import Members, Request, Triples, first
from answerpath.store.remote.survey import Survey


class Needs:
    """`members` is how many members a count shows. `is_small` says whether a set is cheap to fetch whole."""

    def __init__(
        self,
        survey: Survey,
        members: int | None,
        sizes: Callable[[list[Plan]], list[int]],
        is_small: Callable[[Plan], bool],
    ) -> None:
        self._survey, self._members, self._sizes, self._is_small = survey, members, sizes, is_small
        self.sets: list[tuple[Plan, Members]] = []  # a plan, and a request for some of its members
        self.facts: list[Triples] = []
        self.values: list[Plan] = []  # plans with an end, whose answers must be known

    def requests(self) -> list[Request]:
        return [*map(answers_request, self.values), *(request for _, request in self.sets), *self.facts]

    def of_value(self, plan: Plan) -> None:
        whole, end = Plan(plan.start, plan.steps), plan.end
        self.values.append(plan)
        if not self._sizes([whole])[0]:
            return self._of_emptiness(whole)
        focus = first(whole, 1 if isinstance(end, Exists) else self._members)
        return self.of_members(whole, focus)

    def of_members(self, plan: Plan, focus: Plan) -> None:
        for position in reversed(range(len(plan.steps))):
            step, before = plan.steps[position], Plan(plan.start, plan.steps[:position])
            self.sets.append((before.then(step), Members(focus)))
            if isinstance(step, Follow):
                focus = self._back_through(step, before, focus)
            elif isinstance(step, Unite):
                self._of_other(step.plan, focus)
                focus = self._narrowed(before, (), focus)
            else:
                if isinstance(step, Top) and isinstance(plan.start, Nodes) and not position:
                    focus = before  # the losers' values are shown too
                self._of_condition(step, focus)
        self.sets.append((Plan(plan.start), Members(focus)))
        if isinstance(plan.start, Instances):
            self._of_type(focus, plan.start.type)
        elif isinstance(plan.start, Having):
            self._along(focus, (plan.start.edge,))

    def _back_through(self, step: Follow, before: Plan, focus: Plan) -> Plan:
        if step.repeat:
            self._along(before.then(Unite(before.then(Follow(step.path, repeat=True)))), step.path)
            return before
        narrowed = self._narrowed(before, step.path, focus)
        self._along(narrowed, step.path, focus)
        return narrowed

    def _narrowed(self, plan: Plan, path: Path, focus: Plan) -> Plan:
        return plan if self._is_small(plan) else plan.then(Where(path, Among(focus)))

    def _of_other(self, plan: Plan, ends: Plan) -> None:
        """Another plan, as far as its members are among these ends."""
        if plan.end is None:
            self.of_members(plan, self._narrowed(plan, (), ends))
        else:
            self.of_value(plan)

    def _of_condition(self, step: Step, focus: Plan) -> None:
        if isinstance(step, OfType):
            self._of_type(focus, step.type)
        if not isinstance(step, Where | Top):
            return
        ends = self._along(focus, step.path)
        match step if isinstance(step, Top) else step.test:
            case Top(of=Plan() as other) | Tally(of=Plan() as other) | Among(other):
                self._of_other(other, ends)
            case Compare(value=Plan(end=None) as bounds):
                self.of_members(bounds, bounds)
            case Compare(value=Plan() as bounds):
                self.of_value(bounds)
            case Contains():
                self.facts += [Triples(ends, Edge(relation)) for relation in self._survey.naming]
        if isinstance(step, Where) and step.negate and not step.path:
            self._along(focus, path_instead(step))

    def _of_type(self, focus: Plan, type_id: str) -> None:
        self.facts += [Triples(focus, Edge(relation)) for relation in self._survey.with_role(Role.TYPE)]
        kinds = Plan(Nodes(tuple(map(Term, self._survey.below(type_id)))))
        self.facts += [Triples(kinds, Edge(relation)) for relation in self._survey.with_role(Role.SUBTYPE)]

    def _of_emptiness(self, plan: Plan) -> None:
        steps = plan.steps
        prefixes = [Plan(plan.start, steps[:position]) for position in range(len(steps))]
        held = [prefix for prefix, size in zip(prefixes, self._sizes(prefixes), strict=True) if size]
        if held:
            focus, step = first(held[-1], INSTEAD_SHOWN), steps[len(held[-1].steps)]
            self.of_members(held[-1], focus)
            self._of_condition(Where(step.path, step.test, True) if isinstance(step, Where) else step, focus)
        match steps[-1] if steps else None:
            case Where(path, Among(Plan(end=None) as other), False):
                earlier = steps[-2] if len(steps) > 1 else None
                self.of_members(other, focus := first(other, INSTEAD_SHOWN))
                self._along(focus, reverse(path or (earlier.path if isinstance(earlier, Follow) else ())))

    def _along(self, plan: Plan, path: Path, into: Plan | None = None) -> Plan:
        """Want the facts on a path from a set. Returns the plan for where it ends."""
        for at, edge in enumerate(path, 1):
            aimed = at == len(path) and not edge.qualifier
            self.facts.append(Triples(plan, Edge(edge.relation, edge.inverse), into if aimed else None))
            plan = plan.then(Follow((edge,)))
        return plan
