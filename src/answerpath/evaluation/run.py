"""Scoring a way of answering on a question set."""

from collections.abc import Callable, Iterable, Sequence
from os import PathLike

from answerpath.core.answer import Answer
from answerpath.core.errors import AnswerpathError
from answerpath.core.progress import Progress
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
    search: Callable[[str], Sequence[str]],
    scoring: Scoring | None = None,
    by: Sequence[str] | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Score `answers`, which run beside `questions`. `search` gives the documents that a question finds."""
    by = grouping(questions, by)  # a mistyped field is refused before the work, not after it
    results = []
    for question, answer in zip(questions, answers, strict=True):
        found: Sequence[str] | None = None
        if question.support:
            try:
                found = search(question.question)
            except AnswerpathError:  # the answer has failed too, and is counted as an error
                if answer.status != "error":
                    raise
                found = []
        results.append(score(question, answer, scoring, found))
        if progress:
            progress(len(results), len(questions))
    return summarise(results, by)
