"""How much of what the questions need is there at all: the most that any way of answering could score."""

import re
from collections.abc import Iterable, Sequence
from statistics import fmean

from answerpath.core.graph import Graph
from answerpath.core.records import Document
from answerpath.core.terms import Kind, Term
from answerpath.evaluation.questions import Question
from answerpath.evaluation.text_scores import parts_found
from answerpath.language.dates import read_date
from answerpath.language.names import fold
from answerpath.language.numbers import read_numeral

_FACTS_READ = 1000  # of one node


def graph_holds(graph: Graph, questions: Sequence[Question]) -> dict[str, float | None]:
    """The share of answers that are a node or value, and of gold chains whose every link is a fact.

    Yes-or-no questions are left out. Chains come from 2Wiki's `evidences` or MuSiQue's decomposition.
    """
    named = [q for q in questions if q.answers and fold(q.answers[0]) not in ("yes", "no")]
    answers = [any(_nodes(graph, answer) for answer in question.answers) for question in named]
    chains = [all(_joined(graph, *link) for link in links) for q in questions if (links := _links(q))]
    return {"answers": fmean(answers) if answers else None, "chains": fmean(chains) if chains else None}


def ceiling(documents: Iterable[Document], questions: Sequence[Question]) -> float:
    """FanOutQA's loose accuracy for a reply that held every page."""
    text = "\n".join(f"{document.title}\n{document.text}" for document in documents)
    return fmean(parts_found(text, question.parts or question.answers) for question in questions)


def _links(question: Question) -> list[tuple[str, str]]:
    """For each hop, words that name where it starts, and where it ends."""
    fields = question.fields
    if isinstance(triples := fields.get("evidences"), list):
        return [(str(it[0]), str(it[2])) for it in triples if isinstance(it, list) and len(it) == 3]
    steps = fields.get("question_decomposition") or fields.get("decomposition")
    if not isinstance(steps, list) or not all(
        isinstance(s, dict) and isinstance(s.get("answer"), str) for s in steps
    ):
        return []
    earlier = {f"#{number}": step["answer"] for number, step in enumerate(steps, 1)}
    return [
        (re.sub(r"#\d+", lambda it: earlier.get(it[0], ""), str(s.get("question"))), s["answer"])
        for s in steps
    ]


def _nodes(graph: Graph, name: str) -> list[Term]:
    dated, numeral = read_date(name), read_numeral(name)
    values = [Term(key, Kind.DATE) for key in (dated[:2] if dated else ()) if isinstance(key, str)]
    values += [Term(numeral.point, Kind.NUMBER)] if numeral and numeral.point else []
    held = [term for term, facts in zip(values, graph.facts(values, 1), strict=True) if facts]
    return [match.term for match in graph.lookup([name])[0]] + held


def _joined(graph: Graph, start: str, end: str) -> bool:
    words = f" {fold(start)} "
    return any(
        f" {fold(name)} " in words and fold(name) != fold(end)
        for facts in graph.facts(_nodes(graph, end), _FACTS_READ)
        for fact in facts
        for name in (fact.subject, fact.object)
    )
