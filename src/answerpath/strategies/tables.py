"""The offline engine for tables: plan, run, and say how the question was understood and how sure that is."""

from dataclasses import replace
from functools import partial
from itertools import takewhile

from answerpath.core.answer import Answer, Rival
from answerpath.core.errors import LimitError
from answerpath.core.graph import Graph
from answerpath.core.plan import Aggregate, Filter, Follow, Instances, Nodes, Plan, Where
from answerpath.language.names import spaced
from answerpath.language.phrases import first_few
from answerpath.planner.logistic import chance
from answerpath.planner.network.decoding import shipped
from answerpath.planner.network.inputs import Input, Role
from answerpath.planner.network.sketch import Item, Node, parts_of
from answerpath.planner.plan_names import show_plan
from answerpath.planner.tables import confidence
from answerpath.planner.tables.compile import Lacking, Unresolved
from answerpath.planner.tables.planner import Outcome, Planning
from answerpath.planner.tables.ranking import is_empty, passed_over
from answerpath.strategies.query import answer_from, at_least

SURE = 0.8
_FIGURES = (Role.NUMBER, Role.DATE)
_RIVALS, _RIVAL_ANSWERS, _LISTED = 5, 5, 12
_LONGEST_ECHO = 100  # characters
_UNRESOLVED = 0.75  # of the chance: a value that the data lacks is not dropped for a far less likely reading


def answer_of(
    question: str, planning: Planning, graph: Graph, evidence: int | None, min_confidence: float | None
) -> Answer:
    """With a `min_confidence` of zero, the best plan is given however poorly it fits.

    If the likeliest plan went past a limit, no other is given in its place: that raises `LimitError`.
    """
    refusal = partial(Answer, question=question, status="no_answer")
    best = planning.outcomes[0] if planning.outcomes else None
    if planning.failed(LimitError) > (best.probability if best else 0):
        raise next(error for _, error in planning.failures if isinstance(error, LimitError))
    if best is None:
        return refusal(reason=_why_not(planning))
    features = confidence.features(planning)
    unanswerable = chance(features, shipped("tables.unanswerable"))
    refused = unanswerable > shipped("refuse above")["tables"] or features["unresolved share"] > _UNRESOLVED
    if refused and min_confidence != 0:
        return refusal(reason=_why_not(planning))
    sure = chance(features, shipped("tables.right"))
    sure = round(min(sure, 1 - unanswerable) if refused else sure, 4)
    if missing := _missing_row(best, planning.given, graph) or _missing_fact(best, graph):
        plan, sentence = show_plan(best.compiled.plan, graph), best.compiled.sentence
        return refusal(reason=missing, plan=plan, understood=sentence)
    return at_least(answered(question, best, graph, evidence, sure), min_confidence)


def answered(question: str, outcome: Outcome, graph: Graph, evidence: int | None, sure: float) -> Answer:
    answer = answer_from(question, outcome.compiled.plan, graph, evidence, confidence=sure, strategy="local")
    return replace(answer, understood=outcome.compiled.sentence)


def rivals_of(planning: Planning, answer: Answer, graph: Graph) -> list[Rival]:
    plans = ((show_plan(one.compiled.plan, graph), one) for one in planning.outcomes)
    return [
        Rival(
            plan,
            round(outcome.probability, 4),
            list(outcome.result.names[:_RIVAL_ANSWERS]),
            answer.reason or f"it reads the question as: {outcome.compiled.sentence}",
        )
        for plan, outcome in plans
        if answer.status != "answered" or plan != answer.plan
    ][:_RIVALS]


def _missing_fact(outcome: Outcome, graph: Graph) -> str | None:
    """A "no" does not stand on a fact that is missing, and an empty cell is not an empty set."""
    result, compiled = outcome.result, outcome.compiled
    if compiled.premises and (list(result.names[:1]) == ["no"] or is_empty(result)):
        found = graph.run([premise.plan for premise in compiled.premises], 0)
        absent = [
            premise.words for premise, given in zip(compiled.premises, found, strict=True) if is_empty(given)
        ]
        if absent:
            return f"The data does not give {absent[0]}."
    plan = compiled.plan
    if isinstance(plan.end, Aggregate) and list(result.names) == ["0"]:  # as a sum of nothing is
        (result,) = graph.run([replace(plan, end=replace(plan.end, function="maximum"))], 0)
    if not is_empty(result):
        return None
    if plan.end is not None and not result.columns:
        return "No row has a value to work that out from."
    follows = plan.end is None and plan.steps and isinstance(plan.steps[-1], Follow)
    if result.rows or (follows and graph.explore([replace(plan, steps=plan.steps[:-1])])[0].size):
        return "The rows that were asked about have no value there."
    return None


def _missing_row(outcome: Outcome, given: Input, graph: Graph) -> str | None:
    """A figure that is asked of rows which are not there is neither zero nor an empty set."""
    sketch, plan = outcome.sketches[0].sketch, outcome.compiled.plan
    if not (is_empty(outcome.result) or list(outcome.result.names) == ["0"]):
        return None
    operators = {part.operator for part in parts_of(sketch) if isinstance(part, Node)}
    figures = {
        item for at, item in enumerate(given.items) if given.features[given.first_item + at, 0] in _FIGURES
    }
    shown = [clause.arguments[0] for clause in sketch if clause.operator == "show"]
    is_look_up = operators <= {"show", "where", "eq"} and figures.issuperset(shown)
    is_sum = all(isinstance(part, Node) and part.operator == "sum" for part in shown)
    filters = tuple(takewhile(lambda step: isinstance(step, Where | Filter), plan.steps))
    if shown and (is_look_up or is_sum) and isinstance(plan.start, Instances | Nodes):
        return (
            None if graph.explore([Plan(plan.start, filters)])[0].size else "No row meets those conditions."
        )
    return None


def _why_not(planning: Planning) -> str:
    """What the data lacks, by the likeliest sketch that says, else what the best one passes over."""
    given = planning.given
    if not (planning.outcomes or planning.failures):
        return "The question is too long to read, or has no words. Ask for one thing at a time."
    telling = [
        (scored, error) for scored, error in planning.failures if isinstance(error, Lacking | Unresolved)
    ]
    sketch, error = (telling[0][0].sketch, telling[0][1]) if telling else (None, None)
    if isinstance(error, Unresolved):
        return str(error)
    if not (sketch or planning.outcomes):
        return f"No plan fits the question: {planning.failures[0][1]}."
    sketch = sketch or planning.outcomes[0].sketches[0].sketch
    words = error.words if isinstance(error, Lacking) else ""
    words = words or " ".join(word for word, _ in passed_over(given, sketch))
    tables = [part.table for part in parts_of(sketch) if isinstance(part, Item)]
    names = [
        " ".join(text)
        for item, text in zip(given.items, given.texts, strict=True)
        if item.table in tables[:1] and item.column
    ]
    others = [spaced(item.table) for item in given.items if not item.column]
    has = f"The table {spaced(tables[0])} has" if names else "Its tables are"
    asked = f"“{words[:_LONGEST_ECHO]}”" if words else "what is asked for"
    return f"Nothing in the data fits {asked}. {has} {first_few(names or others, _LISTED)}."
