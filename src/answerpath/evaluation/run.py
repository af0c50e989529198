"""Scoring a way of answering on a question set."""

from collections.abc import Callable, Iterable, Sequence
from os import PathLike

from answerpath.core.answer import Answer
from answerpath.evaluation.questions import Question, as_questions, load_questions
from answerpath.evaluation.report import Evaluation, grouping, summarise
from answerpath.evaluation.samples import stratified_sample
from answerpath.evaluation.scoring import Scoring, score


def chosen_questions(
    given: str | PathLike[str] | Iterable[object], sample: int | None = None, seed: int = 0
) -> list[Question]:
    """The questions of a file or of records, or a sample of them."""
    questions = load_questions(given) if isinstance(given, str | PathLike) else as_questions(given)
    return questions if sample is None else stratified_sample(questions, sample, seed)


def evaluate(
    questions: Sequence[Question],
    answers: Iterable[Answer],
    *,
    search: Callable[[str], Sequence[str]] | None = None,
    scoring: Scoring | None = None,
    by: Sequence[str] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Evaluation:
    """Score `answers`, which run beside `questions`. `search` gives the documents that a question finds."""
    by = grouping(questions, by)  # a mistyped field is refused before the work, not after it
    results = []
    for question, answer in zip(questions, answers, strict=True):
        found = None
        if search and question.support:
            found = search(question.question) if question.question.strip() else []
        results.append(score(question, answer, scoring, found))
        if progress:
            progress(len(results), len(questions))
    return summarise(results, by)
