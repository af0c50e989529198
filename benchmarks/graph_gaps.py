"""Unanswerable questions: real ones, asked without the relation or the entity that they need."""

import random
from collections.abc import Iterator, Sequence

from answerpath import Workspace
from answerpath.core.plan import Follow, Nodes, Plan, Top, Where
from answerpath.core.terms import Kind
from answerpath.planner.plan_names import read_plan
from answerpath.store import Store
from benchmarks.graph_sets import agreement, without

GROUPS = 6  # of relations or entities, each removed from one copy of the graph


def gaps(whole: Workspace, questions: Sequence[dict]) -> Iterator[tuple[str, Workspace, list[dict]]]:
    """What was removed (`relation` or `entity`), a copy without it, and the questions that needed it.

    A question needs its gold path's last relation and its topic. One with no gold path needs what its plan on
    the whole graph used, if that plan was right. One that the copy still answers rightly, say by an inverse
    relation, is not unanswerable and is left out.
    """
    graph = Store(whole.folder).snapshot().graph()
    by_name = {relation.name: id_ for id_, relation in graph.schema().relations.items()}
    needs: dict[str, list[tuple[dict, list[str]]]] = {"relation": [], "entity": []}
    for question in questions:
        if question.get("path") and question.get("topic"):
            relations = [by_name.get(question["path"][-1].lstrip("^"), "")]
            entities = [match.term.key for match in graph.lookup(question["topic"][:1])[0]]
        elif (
            (answer := whole.ask(question["question"], evidence=0)).answers
            and answer.plan
            and agreement(question, answer).exact
        ):
            relations, entities = _used(read_plan(answer.plan, graph))
        else:
            continue
        needs["relation"] += [(question, relations)] if relations else []
        needs["entity"] += [(question, entities)] if entities else []
    for what, needed in needs.items():
        firsts = sorted({ids[0] for _, ids in needed})
        random.Random(0).shuffle(firsts)
        for group in range(GROUPS):
            chosen = [(question, ids) for question, ids in needed if ids[0] in firsts[group::GROUPS]]
            if gone := {id_ for _, ids in chosen for id_ in ids}:
                with (
                    without(whole, relations=gone)
                    if what == "relation"
                    else without(whole, entities=gone) as copy
                ):
                    yield what, copy, [question for question, _ in chosen if not _still_right(copy, question)]


def _still_right(copy: Workspace, question: dict) -> bool:
    answer = copy.ask(question["question"], evidence=0, min_confidence=0)
    return answer.status == "answered" and agreement(question, answer).exact


def _used(plan: Plan) -> tuple[list[str], list[str]]:
    """The last relation that a plan follows or tests, and the entities that it starts from."""
    paths = [step.path for step in plan.steps if isinstance(step, Follow | Where | Top) and step.path]
    terms = plan.start.terms if isinstance(plan.start, Nodes) else ()
    return [path[0].relation for path in paths[-1:]], [term.key for term in terms if term.kind == Kind.ENTITY]
