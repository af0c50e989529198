"""`--remember`: keeping the plans that a model wrote, so that the local planner learns to do without it."""

from collections.abc import Iterator, Sequence

from answerpath.actions import learn
from answerpath.actions.ask.asker import Asker
from answerpath.actions.ask.batches import ask_many
from answerpath.actions.ask.options import AskOptions
from answerpath.core.answer import Answer
from answerpath.core.errors import InputError
from answerpath.core.examples import Example
from answerpath.evaluation.questions import Question

_UNFITTED = "unfitted"  # the name in the store of how many examples came since the last fit
_GROWTH = 0.25  # a fit reads every example, so it waits until they have grown by this share
_ROUND = 25  # questions of a batch between chances to learn


def check_sources(sources: object) -> None:
    if sources is not None:
        raise InputError("--remember teaches the whole workspace, so it cannot be limited with --source")


def keep_plans(asker: Asker, answers: Sequence[Answer]) -> None:
    """Store each written plan that gave a result as a model's example, and refit if enough are new."""
    examples = [
        Example(answer.question, tuple(answer.answers), answer.plan, "model")
        for answer in answers
        if answer.strategy == "write" and answer.answers
    ]
    if not examples:
        return
    with asker.store.write() as writer:
        stored = {example.question: example for example in writer.snapshot.examples()}
        new = {
            e for e in examples if (old := stored.get(e.question)) != e and not (old and old.origin == "user")
        }
        if not new:
            return
        unfitted = int(writer.snapshot.state(_UNFITTED) or 0) + len(new)
        due = unfitted >= _GROWTH * (len(stored) + len(new) - unfitted)
        writer.add_examples(example for example in examples if example in new)
        writer.set_state(_UNFITTED, None if due else str(unfitted).encode())
    if due:
        learn.refit(asker.store, asker.scope().settings)


def ask_and_keep_plans(asker: Asker, questions: Sequence[Question], options: AskOptions) -> Iterator[Answer]:
    """A batch in rounds, so that later questions gain from the earlier ones."""
    for first in range(0, len(questions), _ROUND):
        answers = list(ask_many(asker, questions[first : first + _ROUND], None, options))
        keep_plans(asker, answers)
        yield from answers
