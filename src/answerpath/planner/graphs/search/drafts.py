"""Drafts: plans part way built, and what each move does to one."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import cast

import numpy as np
from numpy.typing import NDArray

from answerpath.core import plan as p
from answerpath.core.plan import Edge, Path, Plan
from answerpath.core.terms import Kind, Term
from answerpath.planner.graphs.linking.link import LIST
from answerpath.planner.graphs.linking.readings import Reading
from answerpath.planner.graphs.search.lessons import Decision
from answerpath.planner.graphs.search.lexicon import Matcher
from answerpath.planner.graphs.search.moves import Description, Op, Sort
from answerpath.planner.graphs.search.options import Option, Options

Mask = NDArray[np.bool_]
Trail = tuple[tuple[Decision, int], ...]
"""The decisions that led to a draft, each with the alternative taken. Kept where there are lessons."""
_TRUE = Term("true", Kind.BOOLEAN)
_SAME_KIND = 0.5  # the share of an edge's sources that are of a kind
_OF_TARGETS = (Op.TALLY, Op.TOP_COUNT, Op.HAS, Op.COLUMN)


@dataclass(frozen=True, slots=True, eq=False)
class Move:
    """`slot` is the word that it points at, `span` the words that it uses up, and `terms` the nodes of its
    name.
    """

    op: Op
    slot: int
    span: Mask
    option: Option | None = None
    mode: str = ""
    terms: tuple[Term, ...] = ()
    lacked: bool = False  # the set has no such edge
    doubt: float = 0.0  # the log-odds that nothing fits, against this option
    rivals: tuple[Description, ...] = ()  # the likeliest of the choices that it had
    before: Plan | None = None  # the plan that it was added to
    order: float = 0.0  # what the order of the words counted against its direction
    likeness: tuple[float, float] = (1.0, 1.0)  # see `best_likeness`


@dataclass(frozen=True, slots=True, eq=False)
class Draft:
    """`plan` is None until it has a start. `score` is a log-probability, the reading's included."""

    reading: Reading
    matcher: Matcher
    covered: Mask
    score: float
    plan: Plan | None = None
    sort: Sort = Sort.ANYTHING
    moves: tuple[Move, ...] = ()
    columns: tuple[p.Expression, ...] = ()
    penalty: float = 0.0  # the part of a finished draft's score that no decision accounts for
    trail: Trail = ()

    @property
    def last_path(self) -> Path:
        return next(
            (move.option.path for move in reversed(self.moves) if move.option and move.option.path), ()
        )

    @property
    def hops(self) -> int:
        return sum(move.op == Op.FOLLOW for move in self.moves)

    def unused(self, slots: Iterable[int]) -> list[int]:
        return [at for at in slots if not self.covered[at]]


def nodes(*terms: Term) -> Plan:
    return Plan(p.Nodes(terms))


def advance(draft: Draft, move: Move, options: Options) -> Draft:
    """The draft after a move."""
    plan, sort, columns, option = draft.plan, draft.sort, draft.columns, move.option
    defined = [term for at, term in draft.reading.terms.items() if move.span[at]]
    if move.op == Op.ENTITY and option:
        plan, sort = nodes(*move.terms), option.description.sort
    elif option is None:
        plan = _without_option(cast(Plan, plan), move, columns, options)
    else:
        if plan is None:
            plan, sort = _start(move, option, options), Sort.ENTITY
            if move.op not in (Op.FOLLOW, Op.KIND) and len(defined) == 1:
                plan = _within(plan, defined.pop())
        elif (
            isinstance(plan.start, p.Having) and [one.op for one in draft.moves] == [Op.KIND] and option.path
        ):
            plan = _widened(plan, plan.start.edge, option.path[0], options)
        targets = (
            defined.pop()
            if defined and move.op in _OF_TARGETS
            else Plan(p.Instances(option.type))
            if option.type
            else None
        )
        if move.op == Op.COLUMN:
            columns += ((p.tally if move.mode == "count" else p.Column)(option.path, targets),)
        elif move.op == Op.FOLLOW:
            plan, sort = _follow(plan, move, option, draft.plan is None), option.description.sort
        elif move.op != Op.KIND or draft.plan is not None:
            unit = options.unit(option.path[-1]) if move.op == Op.COMPARE else ""
            plan = _refine(plan, move, option, draft, targets, unit)
    for term in defined:
        plan = _within(plan, term)
    return replace(
        draft,
        covered=draft.covered | move.span,
        plan=plan,
        sort=sort,
        moves=(*draft.moves, move),
        columns=columns,
    )


def _widened(plan: Plan, mark: Edge, edge: Edge, options: Options) -> Plan:
    """With no types, a kind is what has the edge `mark`. Things of that kind may have only `edge`."""
    share = options.profile(Edge(edge.relation, not edge.inverse)).onward.get(mark, 0)
    return plan.then(p.Unite(Plan(p.Having(edge)))) if _SAME_KIND <= share < 1 else plan


def _within(plan: Plan, term: Plan) -> Plan:
    if term.start == plan.start and not plan.steps:
        return Plan(term.start, term.steps, plan.end)
    return replace(plan, steps=(*plan.steps, p.Where((), p.Among(term))))


def _start(move: Move, option: Option, options: Options) -> Plan:
    if option.start:
        return Plan(option.start)
    counts_none = move.mode in ("not", "<", "<=", "=", "lowest") and move.op in (
        Op.HAS,
        Op.TALLY,
        Op.TOP_COUNT,
    )
    return Plan(options.peers(option.path[0]) if counts_none else p.Having(option.path[0]))


def _follow(plan: Plan, move: Move, option: Option, first: bool) -> Plan:
    path = option.path
    if first and len(path) == 1:
        plan = Plan(p.Having(path[0].reversed()))
    elif path[0].qualifier and (other := _other_end(plan, path[0])):
        plan = other
    else:
        named = isinstance(plan.start, p.Nodes)
        # Through a node that joins two of a kind, such as a marriage, the walk would come back to its start.
        others = named and (move.mode == "others" or (len(path) > 1 and not plan.steps))
        plan = plan.then(
            p.Follow(path, others and option.description.sort == Sort.ENTITY, move.mode == "repeat")
        )
    return plan.then(p.OfType(option.type)) if option.type else plan


def _other_end(plan: Plan, edge: Edge) -> Plan | None:
    """Follow to a property of the very facts that the plan's last step tested or walked."""
    match plan.steps[-1:]:
        case [p.Where((tested,), p.Among(Plan(p.Nodes(terms), ())), False)] if tested == Edge(
            edge.relation, edge.inverse
        ):
            return Plan(plan.start, (*plan.steps[:-1], p.Follow((edge,), to=terms)))
        case [p.Follow((walked,))] if walked == Edge(edge.relation, not edge.inverse):
            return Plan(
                plan.start,
                (*plan.steps[:-1], p.Follow((Edge(walked.relation, walked.inverse, edge.qualifier),))),
            )
    return None


def _linked(move: Move, draft: Draft) -> list[tuple[Term, ...]]:
    """The sets that a member must each be related to.

    A list is two slots. Where one was taken before and this move links the other, all its names are meant.
    """
    names = draft.reading.names
    for first, last in pairwise(sorted(names)):
        other = last if move.slot == first else first
        if (
            names[first].how == LIST
            and move.slot in (first, last)
            and draft.covered[other]
            and move.mode != "not"
        ):
            return [*((match.term,) for match in names[first].matches), *[move.terms] * (move.slot == last)]
    return [move.terms]


def _refine(plan: Plan, move: Move, option: Option, draft: Draft, targets: Plan | None, unit: str) -> Plan:
    path, negate, value = option.path, move.mode == "not", draft.reading.values.get(move.slot)
    operator = cast(p.Comparison, move.mode)
    whole = int(float(value.value.key)) if value and value.value.kind == Kind.NUMBER else 1
    match move.op:
        case Op.KIND:
            return plan.then(p.OfType(option.type or ""))
        case Op.LINK:
            for terms in _linked(move, draft):
                plan = plan.then(p.Where(path, p.Among(nodes(*terms)), negate))
            return plan
        case Op.HAS if option.description.sort == Sort.BOOLEAN:
            return plan.then(p.Where(path, p.Compare("=", _TRUE), negate))
        case Op.HAS:
            return plan.then(p.Where(path, p.Among(targets) if targets else None, negate))
        case Op.COMPARE if value and value.last and operator == "=":
            return plan.then(p.Where(path, p.Compare(">=", value.value))).then(
                p.Where(path, p.Compare("<=", value.last))
            )
        case Op.COMPARE if (
            value and value.unit and value.unit != unit and option.description.sort == Sort.NUMBER
        ):
            return plan.then(
                p.Filter(p.Compared(operator, p.Column(path), p.Constant(value.value, value.unit)))
            )
        case Op.COMPARE if value:
            bound = value.last if value.last and operator in (">", "<=") else value.value
            return plan.then(p.Where(path, p.Compare(operator, bound)))
        case Op.COMPARE:
            average = Plan(p.Having(path[0]), (), p.Aggregate("average", path))
            return plan.then(p.Where(path, p.Compare(operator, average)))
        case Op.RIVAL:
            rival = nodes(*move.terms)
            plan = plan.then(p.Where(path, p.Compare(operator, rival.then(p.Follow(path)))))
            return plan.then(p.Where((), p.Among(rival), True)) if "=" in operator else plan
        case Op.TALLY:
            return plan.then(p.Where(path, p.Tally(operator, max(whole, 0), targets)))
        case Op.CONTAINS if value:
            return plan.then(p.Where(path, p.Contains(value.value.key), negate))
        case Op.TOP | Op.TOP_COUNT:
            by_count = move.op == Op.TOP_COUNT
            return plan.then(
                p.Top(path, move.mode == "lowest", max(whole, 1), by_count, targets if by_count else None)
            )
    return plan.ending(p.Aggregate(move.mode, path))  # type: ignore[arg-type]


def _without_option(plan: Plan, move: Move, columns: tuple[p.Expression, ...], options: Options) -> Plan:
    match move.op, plan:
        case Op.ALSO, Plan(p.Nodes(terms), ()):
            return nodes(*terms, *move.terms)
        case Op.ALSO, Plan(start, (*steps, p.Where(path, p.Among(Plan(p.Nodes(terms))), negate))):
            return Plan(start, (*steps, p.Where(path, p.Among(nodes(*terms, *move.terms)), negate)))
        case Op.COUNT, _:
            return plan.ending(p.Count())
        case Op.EXISTS, Plan(p.Nodes((term,)), (p.Where((edge,), p.Among(Plan(p.Nodes((other,)))), False),)):
            # A "no" shows the facts that hold instead, and these are the more telling at the end with fewer.
            there, back = options.profile(edge), options.profile(edge.reversed())
            if back.facts * there.sources < there.facts * back.sources or (
                back.facts * there.sources == there.facts * back.sources and edge.inverse
            ):
                plan = nodes(other).then(p.Where((edge.reversed(),), p.Among(nodes(term))))
            return plan.ending(p.Exists())
        case Op.EXISTS, _:
            return plan.ending(p.Exists())
    if len(columns) == 1:
        columns = (p.Column(()), *columns)
    return plan.ending(p.Table(columns)) if columns else plan
