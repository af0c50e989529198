"""Asking a store's latest state."""

from __future__ import annotations

import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from answerpath.actions.ask.failures import guarded
from answerpath.actions.ask.options import AskOptions, Names, as_names, check_evidence, check_question
from answerpath.actions.ask.scope import Scope, existing
from answerpath.actions.ask.strategy import answer_in
from answerpath.core.answer import Answer
from answerpath.core.model_settings import ModelSettings
from answerpath.core.progress import Progress
from answerpath.core.settings import Settings
from answerpath.runtime.budget import limited
from answerpath.store.folder import Store

if TYPE_CHECKING:
    from answerpath.core.passages import Hit
    from answerpath.models.client import Client
    from answerpath.runtime.cluster import Cluster

_SCOPES_KEPT = 8


class Asker:
    """Answers from a store's latest state, whichever process wrote it. Safe to share between threads."""

    def __init__(
        self, store: Store, settings: Callable[[], Settings], cluster: Cluster | None = None
    ) -> None:
        self.cluster = cluster
        self.store = store
        self._settings = settings
        self._scopes: dict[tuple[str, ...] | None, Scope] = {}
        self._lock = threading.Lock()
        self.replies = store.folder  # the folder of the cache of models' replies
        self._client: Client | None = None

    def client(self, settings: ModelSettings) -> Client:
        """One client, and so one rate limit and one spending cap, for as long as these settings stand."""
        from answerpath.models.client import Client
        from answerpath.models.reply_cache import REPLIES_FILE

        with self._lock:
            if self._client is None or self._client.settings != settings:
                self._client = Client(settings, self.replies / REPLIES_FILE)
            return self._client

    def scope(self, sources: Names | None = None) -> Scope:
        """The same object until the workspace or its settings change."""
        names = None if sources is None else as_names(sources)
        with self._lock:
            snapshot, settings = existing(self.store), self._settings()
            self._scopes = {
                key: scope
                for key, scope in list(self._scopes.items())[-_SCOPES_KEPT:]
                if scope.snapshot is snapshot and scope.settings is settings
            }
            if names not in self._scopes:
                self._scopes[names] = Scope(self.store, snapshot, names, settings, self.client)
            return self._scopes[names]

    def release(self) -> None:
        """Let go of the engines and the files that they hold."""
        self._scopes = {}

    def ask(
        self, question: str, sources: Names | None, options: AskOptions, cancel: threading.Event | None = None
    ) -> Answer:
        """Bad input raises `InputError`. Any other failure is an answer with status `error`."""
        check_question(question)
        return guarded(question, lambda: answer_in(self.scope(sources), question, options, cancel=cancel))

    def query(
        self, plan: str, sources: Names | None, evidence: int | None, cancel: threading.Event | None
    ) -> Answer:
        """Run a plan as written. Failures are as for `ask`."""
        from answerpath.strategies.query import run_written

        def attempt() -> Answer:
            scope = self.scope(sources)
            with limited(scope.settings.limits, cancel):
                return run_written(plan, scope.graph, evidence)

        check_evidence(evidence)
        return guarded(plan, attempt, "query")

    def search(
        self, question: str, k: int, sources: Names | None, mode: str, progress: Progress | None
    ) -> list[Hit]:
        check_question(question)
        scope = self.scope(sources)
        return scope.search(question, k, mode, progress, self.cluster) if scope.has_documents else []


def open_scope(folder: Path, settings: Settings, sources: Names | None = None) -> Scope:
    """A workspace's latest state, for work that does not go through its `Workspace`."""
    return Asker(Store(folder), lambda: settings).scope(sources)
