"""Many questions at once, in threads, processes or a cluster, and with a checkpoint."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from answerpath.actions.ask.asker import Asker, open_scope
from answerpath.actions.ask.failures import error_answer, guarded
from answerpath.actions.ask.options import AskOptions, Names, check_question
from answerpath.actions.ask.scope import LESSONS, Scope
from answerpath.actions.ask.strategy import answer_in, choose_job
from answerpath.actions.download import download
from answerpath.core.answer import Answer
from answerpath.core.errors import AnswerpathError, InputError, StoreError
from answerpath.core.model_settings import ModelRole
from answerpath.core.settings import Settings
from answerpath.core.version import __version__
from answerpath.evaluation.checkpoints import checkpoint_path, resumed
from answerpath.evaluation.questions import Question
from answerpath.runtime.workers import map_in_order, map_in_threads, usable_cores
from answerpath.store.folder import Store

if TYPE_CHECKING:
    from answerpath.models.client import Client

_WORTH_WORKERS = 100  # questions: a smaller batch is over before a worker has loaded its models
_WORTH_READERS = 10  # the same for documents, which take far longer to answer from


def ask_many(
    asker: Asker,
    questions: Sequence[Question],
    sources: Names | None,
    options: AskOptions,
    workers: int | None = None,
) -> Iterator[Answer]:
    """Answers in order, all from one state of the workspace. A bad question gets an `error` answer."""
    if workers is not None and workers < 1:
        raise InputError(f"workers must be at least 1, not {workers}")
    try:
        scope = asker.scope(sources)
        job = choose_job(scope, "", options)
        if questions:  # once, and not by each worker or for each question
            reads = scope.has_documents and (not job or job.strategy == "auto")
            download(encoder=scope.has_facts, reader=reads)
    except InputError:
        raise
    except AnswerpathError as error:
        reason = str(error)
        return (replace(error_answer(q.question, reason), id=q.id) for q in questions)
    bare = [Question(q.id, q.question, problem=q.problem) for q in questions]  # all that a worker needs
    keys = [source.key for source in scope.sources]
    rebuild = partial(_rebuild, asker.store.folder, _state(scope), keys, scope.settings, options)
    calls_models = job and (job.strategy != "walk" or job.decider().model)
    if asker.cluster and calls_models:
        from answerpath.models.on_cluster import map_calls_on

        return map_calls_on(asker.cluster, rebuild, bare, scope.client())
    if asker.cluster:
        return asker.cluster.map(rebuild, bare)
    if calls_models:  # threads, which share the limits
        work = partial(_answer_item, scope, options, client=scope.client().for_run())
        return map_in_threads(work, bare, workers or scope.settings.models.concurrency)
    worth_workers = _WORTH_READERS if scope.has_documents else _WORTH_WORKERS
    workers = workers or (usable_cores() if len(questions) >= worth_workers else 1)
    return map_in_order(partial(_answer_item, scope, options), bare, rebuild, min(workers, len(bare)))


def ask_with_checkpoint(
    asker: Asker,
    questions: Sequence[Question],
    sources: Names | None,
    options: AskOptions,
    workers: int | None = None,
) -> Iterator[Answer]:
    """As `ask_many`. Answers that may use a model are kept, until anything that they rest on changes."""
    ask = partial(ask_many, asker, sources=sources, options=options, workers=workers)
    scope = asker.scope(sources)
    if not (job := choose_job(scope, "", options)) or options.evidence != 0 or options.explain:
        return ask(questions)
    used = filter(None, (*map(job.models.for_role, get_args(ModelRole)), job.models.embed))
    data = [source.id for source in scope.sources], scope.snapshot.state_id(LESSONS)
    basis = __version__, data, scope.settings, options, list(map(job.client.identity, used))
    return resumed(checkpoint_path(asker.store.folder, job.strategy, basis), questions, ask)


def _answer_item(scope: Scope, options: AskOptions, item: Question, client: Client | None = None) -> Answer:
    try:
        if item.problem:
            raise InputError(item.problem)
        check_question(item.question)
        answer = guarded(item.question, partial(answer_in, scope, item.question, options, client))
    except InputError as error:
        answer = error_answer(item.question, str(error))
    return replace(answer, id=item.id)


def _state(scope: Scope) -> tuple[str, str | None]:
    return scope.snapshot.data_id, scope.snapshot.state_id(LESSONS)


def _rebuild(
    folder: Path,
    state: tuple[str, str | None],
    sources: Sequence[str],
    settings: Settings,
    options: AskOptions,
) -> Callable[..., Answer]:
    """A batch's work, in a worker process. The worker stands down if the workspace has changed since."""
    if not Store(folder).exists:
        raise StoreError(f"A worker cannot see {folder}. Workers must share the workspace, at the same path.")
    scope = open_scope(folder, settings, sources)
    if _state(scope) != state:
        raise StoreError(f"The workspace {folder} changed before a worker began. Run the batch again.")
    return partial(_answer_item, scope, options)
