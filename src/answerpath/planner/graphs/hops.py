"""The planner as a decider for a walk that is led from outside, one hop at a time."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from answerpath.core.plan import Edge, Follow, Nodes, Plan
from answerpath.planner.graphs.planner import GraphPlanner
from answerpath.planner.graphs.search.drafts import Draft, Move, advance
from answerpath.planner.graphs.search.lessons import Lessons
from answerpath.planner.graphs.search.menus import Menu
from answerpath.planner.graphs.search.moves import Op
from answerpath.planner.graphs.search.places import Places
from answerpath.planner.graphs.search.proposer import Proposer
from answerpath.planner.graphs.search.scoring import Judge, Scorer


def next_hop(
    planner: GraphPlanner, question: str, plan: Plan, edges: Sequence[Edge], lessons: Lessons | None
) -> list[float]:
    """For a chain from named nodes: the chance that each edge comes next, and last that none does."""
    options, places = planner.options, Places(planner.options)
    terms = plan.start.terms if isinstance(plan.start, Nodes) else ()
    planning = planner.read(question, lessons)
    readings = planning.readings
    named = (
        (r, at)
        for r in readings
        for at, mention in r.names.items()
        if any(m.term in terms for m in mention.matches)
    )
    reading, slot = next(named, (readings[0], 0))
    scorer = Scorer(reading, options, Proposer.load(), Judge(planning.lessons))

    def replay(draft: Draft, op: Op, slot: int, menu: Menu) -> Draft:
        logits = scorer.choices(draft, places.of(draft), op, slot, menu).spans[0]
        return advance(
            draft, Move(op, slot, scorer.span(draft, slot, logits), menu[0][0], terms=terms), options
        )

    draft = Draft(reading, scorer.matcher, np.zeros(len(reading.words), bool), 0.0)
    draft = replay(draft, Op.ENTITY, slot, [(options.entity(places.frontier(Plan(plan.start))), 0.0)])
    for edge in (edge for step in plan.steps if isinstance(step, Follow) for edge in step.path):
        draft = replay(draft, Op.FOLLOW, 0, [(options.plain(edge)[0], 0.0)])
    if not edges:
        return [1.0]
    ops, _, scores = scorer.operations(draft, places.of(draft))
    going = min(math.exp(scores.values[ops.index(Op.FOLLOW)]), 1.0)
    options.prepare(edges)
    menu = [(options.along(edge)[0], 0.0) for edge in edges]
    chances = scorer.choices(draft, places.of(draft), Op.FOLLOW, 0, menu).scores.values
    return [*(going * math.exp(value) for value in chances), 1 - going]
