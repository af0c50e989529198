"""Choosing the strategy that answers a question, and running it."""

from __future__ import annotations

import time
from dataclasses import replace
from functools import partial
from threading import Event
from typing import TYPE_CHECKING

from answerpath.actions.ask.failures import guarded
from answerpath.actions.ask.options import AskOptions
from answerpath.actions.ask.scope import Scope
from answerpath.core.answer import Answer
from answerpath.core.settings import read_strategy
from answerpath.runtime.budget import check_time, limited

if TYPE_CHECKING:
    from answerpath.models.client import Client
    from answerpath.strategies.job import Job

_FOR_FACTS = ("walk", "write", "read-facts")


def choose_job(scope: Scope, question: str, options: AskOptions, client: Client | None = None) -> Job | None:
    """The work of a strategy beyond the local engine, or None if that engine answers alone."""
    name, budget = read_strategy(options.strategy, scope.settings.strategies)
    models = scope.settings.models
    if options.model is not None:
        models = models.choosing({"default": options.model})
    alone = name == "auto" and not (models.for_role("escalate") or models.decide)
    if name == "local" or alone or not (scope.has_facts or scope.has_documents):
        return None
    from answerpath.strategies.cascade import check_strategy
    from answerpath.strategies.job import Job

    client = (client or scope.client()).with_own_ledger()
    chosen = options.entities, options.evidence, _threshold(scope, options)
    data = scope if name in _FOR_FACTS else scope.without_tables  # a model reads a table in its passage
    job = Job(question, data, client, models, budget, name, *chosen)
    check_strategy(job)
    return job


def answer_in(
    scope: Scope,
    question: str,
    options: AskOptions,
    client: Client | None = None,
    cancel: Event | None = None,
) -> Answer:
    """Choose a strategy and run it, within the limits of the settings. `client` is that of a batch."""
    with limited(scope.settings.limits, cancel):
        check_time()
        answer = _answer(scope, question, options, client)
        check_time()  # a reader or a model does not look whether it was cancelled
    return answer


def _answer(scope: Scope, question: str, options: AskOptions, client: Client | None) -> Answer:
    started = time.perf_counter()
    offline = partial(_answer_offline, scope, question, options)
    if job := choose_job(scope, question, options, client):
        from answerpath.strategies.cascade import answer_job

        answer = guarded(question, partial(answer_job, job, offline), job.strategy)
        usage = job.client.ledger.usage(time.perf_counter() - started, cached=options.count_cached)
        answer = replace(answer, usage=usage)
    else:
        answer = offline()
    return scope.originals.quoted(answer) if scope.has_extracted else answer


def _answer_offline(scope: Scope, question: str, options: AskOptions) -> Answer:
    if not scope.has_facts and not scope.has_documents:
        reason = "There are no facts or documents to answer from. Add some with `answerpath add`."
        return Answer(question=question, status="no_answer", reason=reason)
    return scope.answering.ask(
        question,
        entities=options.entities,
        evidence=options.evidence,
        explain=options.explain,
        min_confidence=_threshold(scope, options),
    )


def _threshold(scope: Scope, options: AskOptions) -> float | None:
    return scope.settings.min_confidence if options.min_confidence is None else options.min_confidence
