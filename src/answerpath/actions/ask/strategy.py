"""Choosing the strategy that answers a question, and running it."""

from __future__ import annotations

import time
from dataclasses import replace
from functools import cached_property, partial
from threading import Event
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from answerpath.actions.ask.failures import guarded
from answerpath.actions.ask.options import AskOptions
from answerpath.actions.ask.scope import Scope
from answerpath.core.answer import Answer
from answerpath.core.records import REMOTE, only_document_tables
from answerpath.core.settings import read_strategy
from answerpath.runtime.budget import check_time, limited
from answerpath.sources.account import document_tables

if TYPE_CHECKING:
    from answerpath.core.graph import Graph
    from answerpath.models.client import Client
    from answerpath.strategies.crossing import TablesOrText
    from answerpath.strategies.job import Job

_FOR_FACTS = ("walk", "write", "read-facts")


class _TablesAsText(Scope):
    """A scope as it would be if the tables in its documents gave no facts."""

    def __init__(self, whole: Scope) -> None:
        vars(self).update(
            item for item in list(vars(whole).items()) if not hasattr(Scope, item[0])
        )  # no engine
        self.sources = tuple(
            replace(source, rows=0) if only_document_tables(source.reading) else source
            for source in whole.sources
        )
        self.has_facts = any(source.rows for source in self.sources)
        self.beside_tables: TablesOrText | None = None

    @cached_property
    def graph(self) -> Graph:
        return self.snapshot.graph(source for source in self.sources if source.rows)


_AS_TEXT: WeakKeyDictionary[Scope, _TablesAsText | None] = WeakKeyDictionary()


def _as_text(scope: Scope) -> _TablesAsText | None:
    """None if no document has tables. It lasts, with its engines, as long as the scope does."""
    if scope not in _AS_TEXT:
        has_tables = any(document_tables(source.reading) for source in scope.sources)
        _AS_TEXT[scope] = _TablesAsText(scope) if has_tables else None
    return _AS_TEXT[scope]


def _with_tables(scope: Scope, text: _TablesAsText) -> TablesOrText:
    from answerpath.strategies.crossing import TablesOrText

    if text.beside_tables is None:
        readings = {source.name: source.reading for source in scope.sources}
        text.beside_tables = TablesOrText(scope.local, text.offline, readings)
    return text.beside_tables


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
    data = scope if name in _FOR_FACTS else _as_text(scope) or scope  # a model reads a table in its passage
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
    text = _as_text(scope)
    # Beside a server's graph, no plan can run on the workspace's own facts.
    plans = text and not any(REMOTE in source.reading for source in scope.sources)
    engine = _with_tables(scope, text) if text and plans else (text or scope).offline
    return engine.ask(
        question,
        entities=options.entities,
        evidence=options.evidence,
        explain=options.explain,
        min_confidence=_threshold(scope, options),
    )


def _threshold(scope: Scope, options: AskOptions) -> float | None:
    return scope.settings.min_confidence if options.min_confidence is None else options.min_confidence
