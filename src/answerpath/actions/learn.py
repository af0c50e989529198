"""Keeping a workspace's examples, and what the planner learned from them."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING

from answerpath.actions.ask.options import check_question
from answerpath.actions.ask.scope import LESSONS, existing
from answerpath.core.errors import InputError
from answerpath.core.examples import Example, LearnReport
from answerpath.core.progress import Progress
from answerpath.core.settings import Settings
from answerpath.evaluation.questions import as_questions, load_questions
from answerpath.language.matching import match_answers
from answerpath.models.encoder import Encoder
from answerpath.runtime.budget import limited
from answerpath.store.folder import Store
from answerpath.store.snapshot import Snapshot

if TYPE_CHECKING:
    from answerpath.strategies.local import LocalStrategy

_CHECKED = 500  # of the user's examples, that a fit with a model's must not do worse on


def read_examples(given: str | PathLike[str] | Iterable[object]) -> list[Example]:
    """Examples from a question file, or from `Example`s and mappings with `question` and `answers`."""
    if isinstance(given, str | PathLike):
        questions = load_questions(given, same_ids=True)
    else:
        records = (asdict(item) if isinstance(item, Example) else item for item in given)
        questions = as_questions(records, same_ids=True)
    examples = [
        Example(one.question, one.answers, plan if isinstance(plan := one.fields.get("plan"), str) else None)
        for one in questions
    ]
    for number, example in enumerate(examples, 1):
        try:
            check_question(example.question)
        except InputError as error:
            raise InputError(f"example {number}: {error}") from None
    return examples


def keep(store: Store, examples: Sequence[Example]) -> None:
    """Store examples for the next `learn`."""
    existing(store)
    with store.write() as writer:
        writer.add_examples(examples)


def learn(store: Store, settings: Settings, new: Sequence[Example], progress: Progress | None) -> LearnReport:
    """Fit the planner to the stored examples and these, then store both in one write.

    The fit holds no lock, so it starts again if another writer changed the examples meanwhile.
    """
    while True:
        snapshot = existing(store)
        stored = snapshot.examples()
        examples = list({example.question: example for example in (*stored, *new)}.values())
        if not examples:
            raise InputError('there are no examples; give a file of JSON Lines with "question" and "answers"')
        lessons, report = _fit(store, snapshot, settings, examples, progress)
        with store.write() as writer:
            if writer.snapshot.examples() == stored:
                writer.add_examples(new)
                writer.set_state(LESSONS, lessons)
                return report


def refit(store: Store, settings: Settings) -> None:
    """Learn from the stored examples again, unless the planner would do worse on the user's own than now."""
    snapshot = existing(store)
    examples = snapshot.examples()
    lessons, _ = _fit(store, snapshot, settings, examples, None, guard=False)
    score = partial(_score_on_own, store, snapshot, settings, examples)
    if score(lessons) >= score(snapshot.state(LESSONS)):
        with store.write() as writer:
            if set(examples) <= set(writer.snapshot.examples()):  # none was forgotten meanwhile
                writer.set_state(LESSONS, lessons)


def forget(
    store: Store, settings: Settings, questions: Sequence[str] | None, progress: Progress | None
) -> int:
    """Drop these examples, or all, and unlearn them. Returns how many there were."""
    snapshot = existing(store)
    if questions is None:
        with store.write() as writer:
            writer.set_state(LESSONS, None)
            return writer.remove_examples()
    stored = snapshot.examples()
    if unknown := set(questions) - {example.question for example in stored}:
        raise InputError(f"no example asks {min(unknown)!r}; `answerpath learn --list` shows them")
    kept = [example for example in stored if example.question not in questions]
    refit = kept and snapshot.has_facts and snapshot.state_id(LESSONS)
    lessons = _fit(store, snapshot, settings, kept, progress)[0] if refit else None
    with store.write() as writer:
        writer.set_state(LESSONS, lessons)
        return writer.remove_examples(questions)


def _fit(
    store: Store,
    snapshot: Snapshot,
    settings: Settings,
    examples: Sequence[Example],
    progress: Progress | None,
    guard: bool = True,
) -> tuple[bytes, LearnReport]:
    """With `guard`, a model's examples are left out if they make the planner worse on the user's own."""
    from answerpath.planner.graphs.learning.learn import lessons_from

    if not snapshot.has_facts:
        raise InputError("learning adapts the planner to a graph, and this workspace holds no facts")
    engine = _engine(store, snapshot, settings)
    with limited(settings.limits):
        scorer = partial(_scores, engine) if engine.has_tables else None
        lessons, report = lessons_from(
            engine.planner, examples, progress or (lambda done, total: None), scorer
        )
        by_question = {one.question: one for one in examples}
        unexplained = [asked for asked in report.unexplained if not engine.explains(by_question[asked])]
        report = replace(report, unexplained=unexplained)
    fitted = lessons.to_bytes(), report
    own = [example for example in examples if example.origin == "user"]
    if not guard or len(own) in (0, len(examples)):
        return fitted
    score = partial(_score_on_own, store, snapshot, settings, own)
    return max(fitted, _fit(store, snapshot, settings, own, progress), key=lambda one: score(one[0]))


def _engine(store: Store, snapshot: Snapshot, settings: Settings) -> "LocalStrategy":
    """The engine that answers, untaught."""
    from answerpath.strategies.local import LocalStrategy

    readings = {source.name: source.reading for source in snapshot.sources if source.rows}
    cache = store.cache.within(LESSONS)
    return LocalStrategy(
        snapshot.graph(), Encoder.load(), readings, vocabulary=settings.vocabulary, cache=cache
    )


def _scores(
    untaught: "LocalStrategy", lessons: bytes | None, taught: Sequence[Example], asked: Sequence[Example]
) -> list[float]:
    engine = untaught.taught(lessons, taught)
    answers = ((engine.ask(one.question, evidence=0), one) for one in asked)
    return [match_answers(answer.answers, answer.ids, one.answers).f1 for answer, one in answers]


def _score_on_own(
    store: Store, snapshot: Snapshot, settings: Settings, examples: Sequence[Example], lessons: bytes | None
) -> float:
    """The planner's total F1 on the user's examples, or on an even sample of many."""
    own = [example for example in examples if example.origin == "user"]
    with limited(settings.limits):
        return sum(_scores(_engine(store, snapshot, settings), lessons, (), own[:: len(own) // _CHECKED + 1]))
