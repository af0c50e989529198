"""One answer scored against what is known."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from answerpath.core.answer import Answer
from answerpath.evaluation.questions import Question
from answerpath.evaluation.text_scores import exact_match, parts_found, token_f1
from answerpath.language.matching import answer_key, match_answers
from answerpath.language.names import is_iri

Scoring = Literal["set", "text", "parts"]
"""The gold answers are a set to give whole, other ways to write one answer, or parts to mention."""


@dataclass(frozen=True, slots=True)
class Scored:
    """A question, its answer, and scores from 0 to 1, among them always `f1` and `exact`."""

    question: Question
    answer: Answer
    scores: Mapping[str, float]

    def to_dict(self) -> dict[str, Any]:
        """The answer without its evidence, the gold answers and the scores, as JSON data."""
        answer = self.answer.to_dict()
        del answer["evidence"]
        return {**answer, "id": self.question.id, "gold": list(self.question.answers), **self.scores}


def score(
    question: Question, answer: Answer, scoring: Scoring | None = None, retrieved: Sequence[str] | None = None
) -> Scored:
    """Score an answer, by default in the way that the question's own fields call for.

    `retrieved` are the documents that a search for the question found. Giving no answer is right where the
    gold is empty. An error, or a request to choose among namesakes, never is.
    """
    scoring = scoring or ("parts" if question.parts else "set" if question.support is None else "text")
    scores: dict[str, float]
    if scoring == "set":
        agreement = match_answers(answer.answers, answer.ids, question.answers, question.answer_ids)
        scores = {"f1": agreement.f1, "exact": agreement.exact, "hits_at_1": agreement.hit}
        if question.rows:
            scores["row_f1"] = _row_f1(question, answer)
    elif scoring == "text":
        said = ", ".join(answer.answers)
        scores = {"f1": token_f1(said, question.answers), "exact": exact_match(said, question.answers)}
    else:
        said = " | ".join([*answer.answers, *(cell for row in answer.rows for cell in row if cell)])
        loose = parts_found(said, question.parts or question.answers)
        f1 = match_answers(answer.answers, answer.ids, question.answers).f1
        scores = {"f1": f1, "exact": loose == 1, "loose": loose, "strict": loose == 1}
    failed = answer.status in ("error", "ambiguous")
    scores = {name: 0.0 if failed else float(value) for name, value in scores.items()}
    if retrieved is not None and question.support:
        recall = len(set(question.support) & set(retrieved)) / len(set(question.support))
        scores |= {"recall": recall, "all_support": float(recall == 1)}
    return Scored(question, answer, scores)


def _row_f1(question: Question, answer: Answer) -> float:
    """Rows match if they have the same cells, in any order. An IRI stands for its name, if known."""
    names = {id: name for id, name in zip(question.answer_ids, question.answers, strict=False) if id}
    for fact in (fact for evidence in answer.evidence for fact in evidence.facts):
        names.setdefault(fact.subject_id, fact.subject)
        names.setdefault(fact.object_id or fact.object, fact.object)

    def cells(row: Sequence[str | None]) -> frozenset[str]:
        return frozenset(answer_key(names.get(c, c) if is_iri(c) else c) for c in row if c)

    gold, given = set(map(cells, question.rows)), set(map(cells, answer.rows))
    return 2 * len(gold & given) / (len(gold) + len(given))
