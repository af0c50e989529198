"""Finding that a word stands for a threshold: that "heavy parcel" means a weight over some number."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from answerpath.core.graph import Result
from answerpath.core.plan import Column, Compare, Edge, Having, Instances, Plan, Table, Where
from answerpath.core.terms import Kind, Term, number_key
from answerpath.planner.candidates import try_plans
from answerpath.planner.graphs.learning.explaining import Case
from answerpath.planner.graphs.linking.readings import Reading
from answerpath.planner.graphs.planner import GraphPlanner
from answerpath.planner.graphs.search.moves import Sort
from answerpath.planner.plan_names import show_plan
from answerpath.planner.words import FUNCTION_WORDS, OPERATOR_WORDS, stem

_LEAST_SUPPORT = 3  # examples that one threshold must explain
_MOST_EXPLAINED_WITHOUT = 0.5  # a phrase is no condition if more of its examples than this need none

_Bound = tuple[
    str | None, Edge, bool
]  # a type, a number that its members have, and whether those kept are high


def find_terms(planner: GraphPlanner, cases: Sequence[Case]) -> dict[str, str]:
    """Phrases of a word and a noun, each with the plan that it stands for."""
    uses: dict[tuple[str, ...], list[Case]] = defaultdict(list)
    spellings: dict[tuple[str, ...], str] = {}
    for case in cases:
        for draft in (case.near or case.drafts)[:1]:
            for words in _pairs(draft.reading):
                key = tuple(map(stem, words))
                uses[key].append(case)
                spellings[key] = min(" ".join(words), spellings.get(key, "~" * 99), key=len)
    terms = {}
    for key, using in uses.items():
        open_cases = [case for case in using if case.f1 < 1 and case.near]
        if len(open_cases) < _LEAST_SUPPORT or sum(
            case.f1 == 1 for case in using
        ) > _MOST_EXPLAINED_WITHOUT * len(using):
            continue
        gaps: dict[_Bound, list[tuple[float, float]]] = defaultdict(list)
        for case in open_cases:
            for bound, gap in dict(_gaps(planner, case)).items():
                gaps[bound].append(gap)
        found = [(*_most_agreed(found), bound) for bound, found in gaps.items()]
        support, value, (type_, edge, high) = max(
            found, key=lambda entry: entry[0], default=(0, 0.0, (None, Edge(""), True))
        )
        if support >= max(_LEAST_SUPPORT, len(open_cases) / 2):
            test = Where((edge,), Compare(">" if high else "<", Term(number_key(value), Kind.NUMBER)))
            terms[spellings[key]] = show_plan(
                Plan(Instances(type_) if type_ else Having(edge), (test,)), planner.graph
            )
    return terms


def _pairs(reading: Reading) -> Iterator[tuple[str, str]]:
    for first, second in zip(reading.words[1:], reading.words[2:], strict=False):
        if all(
            word not in FUNCTION_WORDS and word not in OPERATOR_WORDS and word[0] != "<"
            for word in (first, second)
        ):
            yield first, second


def _gaps(planner: GraphPlanner, case: Case) -> Iterator[tuple[_Bound, tuple[float, float]]]:
    """For each number that parts the known answers from the rest of a plan's: the gap in which the threshold
    lies.
    """
    graph, options = planner.graph, planner.options
    for plan in dict.fromkeys(draft.plan for draft in case.near if draft.plan and draft.plan.end is None):
        (frontier,) = graph.explore([plan])
        edges = [
            edge
            for edge, share in frontier.edges.items()
            if share > 0.5 and options.sort(edge) == Sort.NUMBER
        ]
        tables = try_plans(graph, [replace(plan, end=Table((Column(()), Column((edge,))))) for edge in edges])
        for edge, table in zip(edges, tables, strict=True):
            sides: dict[bool, list[float]] = {True: [], False: []}
            for name, value in table.rows if isinstance(table, Result) else ():
                if name and value and value.replace(".", "", 1).removeprefix("-").isdigit():
                    sides[case.gold.match([name]).any_hit].append(float(value))
            kept, dropped = sides[True], sides[False]
            if kept and dropped and min(kept) > max(dropped):
                yield (options.main_type(frontier.types), edge, True), (max(dropped), min(kept))
            elif kept and dropped and max(kept) < min(dropped):
                yield (options.main_type(frontier.types), edge, False), (max(kept), min(dropped))


def _most_agreed(gaps: list[tuple[float, float]]) -> tuple[int, float]:
    """How many gaps share a point, and the roundest number that they share."""
    shared = max(([gap for gap in gaps if gap[0] <= low < gap[1]] for low, _ in gaps), key=len)
    low, high = max(gap[0] for gap in shared), min(gap[1] for gap in shared)
    for digits in range(-15, 10):
        if low < (middle := round((low + high) / 2, digits)) < high:
            return len(shared), middle
    return len(shared), (low + high) / 2
