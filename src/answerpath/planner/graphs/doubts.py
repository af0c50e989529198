"""What a chain is seen to assume or leave out. Such an answer is given, but never as a sure one."""

from collections.abc import Iterator

from answerpath.core.graph import Graph
from answerpath.language.units import leading_unit
from answerpath.planner.graphs.planner import Outcome
from answerpath.planner.graphs.search.drafts import Draft
from answerpath.planner.graphs.search.moves import Op
from answerpath.planner.signature import GraphSignature

_CLOSE_NAMESAKE = -0.7  # in log-prior


def doubts(graph: Graph, outcome: Outcome) -> Iterator[str]:
    draft = outcome.drafts[0]
    words, moves = draft.reading.words, draft.moves
    if _assumes_unit(graph, draft):
        yield "the graph gives no unit for an amount that has one"
    if _wants_other_unit(graph, draft):
        yield "the answer is not in the unit asked for"
    joined = any(move.op == Op.ALSO and words[move.slot - 1] == "and" for move in moves)
    if joined and moves[-1].op == Op.EXISTS and outcome.result.names[0] == "yes":
        yield "yes holds for one of the names, and perhaps not for all"
    if "not" in words and not any(move.mode in ("not", "<", "<=", ">", ">=", "lowest") for move in moves):
        yield "nothing is negated"
    for move in (move for move in moves if move.op in (Op.RIVAL, Op.ALSO) and len(move.terms) == 1):
        mention = draft.reading.names[move.slot]
        if sum(prior > _CLOSE_NAMESAKE for prior in mention.priors) > 1:
            yield "one of several namesakes was taken"


def _assumes_unit(graph: Graph, draft: Draft) -> bool:
    for move in draft.moves:
        if move.op == Op.COMPARE and move.option and (value := draft.reading.values.get(move.slot)):
            edge = move.option.path[-1]
            is_stated = "unit" in graph.schema().relations[edge.relation].qualifiers
            if value.unit and not (is_stated or GraphSignature(graph).unit(edge)):
                return True
    return False


def _wants_other_unit(graph: Graph, draft: Draft) -> bool:
    given = [
        move.option.path for move in draft.moves[-2:] if move.op in (Op.FOLLOW, Op.AGGREGATE) and move.option
    ]
    words, own = draft.reading.words, GraphSignature(graph).unit(given[-1][-1]) if given else ""
    named = (
        leading_unit(" ".join(words[at + 1 :])) for at, word in enumerate(words) if word in ("in", "many")
    )
    return bool(own) and any(unit and unit.symbol != own for unit in named)
