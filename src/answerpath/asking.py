"""Asking: which data may be used, which strategy answers, and what a failure becomes."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from answerpath.core.answer import EVIDENCE_LIMIT, Answer, Usage
from answerpath.core.errors import AnswerpathError, InputError, StoreError
from answerpath.core.graph import Graph
from answerpath.core.model_settings import ModelRole, ModelSettings
from answerpath.core.settings import Settings, check_confidence, read_strategy
from answerpath.core.spans import EXTRACTION
from answerpath.models.encoder import ENCODER, Encoder
from answerpath.models.fetch import fetch, models_folder
from answerpath.store.folder import Store
from answerpath.store.snapshot import Snapshot

if TYPE_CHECKING:
    from answerpath.core.cluster import Cluster
    from answerpath.core.passages import Hit, Passage
    from answerpath.evaluation.questions import Question
    from answerpath.models.client import Client
    from answerpath.store.passages.corpus import Floats
    from answerpath.strategies.crossing import CrossingStrategy
    from answerpath.strategies.job import Job
    from answerpath.strategies.local import LocalStrategy
    from answerpath.strategies.originals import Originals
    from answerpath.strategies.reading import ReadingStrategy
    from answerpath.text.embeddings import EndpointSearch
    from answerpath.text.search import Searcher

QUESTION_LENGTH = 2000  # characters
LESSONS = "planner"  # the name in the store of what `learn` found, and of the planner's cache
_SCOPES_KEPT = 8
_WORTH_WORKERS = 100  # questions: a smaller batch is over before a worker has loaded its models
_WORTH_READERS = 10  # the same for documents, which take far longer to answer from


@dataclass(frozen=True, slots=True)
class AskOptions:
    """How to answer. Each field is the argument of `Workspace.ask` with the same name."""

    entities: tuple[str, ...] = ()
    evidence: int | None = EVIDENCE_LIMIT
    explain: bool = False
    min_confidence: float | None = None
    model: str | None = None
    strategy: str = "auto"
    count_cached: bool = False  # for `eval`: usage is what the answer would take with no cache

    def __post_init__(self) -> None:
        check_confidence(self.min_confidence)
        check_evidence(self.evidence)


class Scope:
    """What a question may use: one state of the workspace, some or all of its sources, and its settings.

    It builds each engine when first needed and keeps it. Safe to share between threads.
    """

    def __init__(
        self,
        store: Store,
        snapshot: Snapshot,
        names: Sequence[str] | None,
        settings: Settings,
        client: Callable[[ModelSettings], Client],
    ) -> None:
        self.client = partial(client, settings.models)
        self.snapshot = snapshot
        self.sources = snapshot.select(names)
        self.settings = settings
        self.has_facts = any(source.rows for source in self.sources)
        self.has_documents = any(source.documents for source in self.sources)
        self.cache = store.cache
        self._embedded = False
        self._extracted = any(EXTRACTION in source.reading for source in self.sources)

    @cached_property
    def graph(self) -> Graph:
        return self.snapshot.graph(self.sources)

    @cached_property
    def local(self) -> LocalStrategy:
        from answerpath.strategies.local import LocalStrategy

        return LocalStrategy(
            self.graph,
            Encoder.load(),
            lessons=self.snapshot.state(LESSONS),
            vocabulary=self.settings.vocabulary,
            cache=self.cache.within(LESSONS),
        )

    @cached_property
    def searcher(self) -> Searcher:
        from answerpath.store.passages.corpus import open_corpus
        from answerpath.text.search import Searcher

        return Searcher(open_corpus(self.snapshot, [source.key for source in self.sources]), Encoder.load())

    @cached_property
    def reading(self) -> ReadingStrategy:
        from answerpath.models.reader import Reader
        from answerpath.strategies.reading import ReadingStrategy

        return ReadingStrategy(self.searcher, Reader.load())

    @cached_property
    def offline(self) -> LocalStrategy | ReadingStrategy | CrossingStrategy:
        """The strategy that needs no language model: for facts, for documents, or for both."""
        if not (self.has_facts and self.has_documents):
            return self.local if self.has_facts else self.reading
        from answerpath.strategies.crossing import CrossingStrategy

        return CrossingStrategy(self.local, self.graph, self.reading)

    @cached_property
    def originals(self) -> Originals:
        from answerpath.strategies.originals import Originals

        return Originals(self.snapshot, self.sources)

    @cached_property
    def _endpoint(self) -> EndpointSearch | None:
        from answerpath.text.embeddings import EndpointSearch

        model = self.settings.models.embed
        return EndpointSearch(self.searcher.corpus, self.client(), model) if model else None

    def search(
        self, question: str, k: int, mode: str, progress: Callable[[int, int], None] | None = None
    ) -> list[Hit]:
        if mode == "vectors" and k > 0 and self._endpoint:
            return self._endpoint.search(question, k, progress)
        return self.searcher.search(question, k, mode, progress)

    def embed_on(self, cluster: Cluster, progress: Callable[[int, int], None] | None) -> None:
        """Have the built-in encoder's vectors made and stored, for a search to find."""
        from answerpath.models.spreading import embed_on

        def embed(passages: Iterable[Passage], _: int) -> Floats:
            return embed_on(cluster, [f"{it.title}\n{it.header}\n{it.text}" for it in passages], progress)

        if not (self._embedded or self._endpoint) and self.searcher.corpus.size:
            self.searcher.corpus.vectors(self.searcher.encoder.name, embed)
            self._embedded = True

    def job(self, question: str, options: AskOptions, client: Client | None = None) -> Job | None:
        """The work of a strategy beyond the local engine, or None if that engine answers alone."""
        name, budget = read_strategy(options.strategy, self.settings.strategies)
        models = self.settings.models
        if options.model is not None:
            models = models.choosing({"default": options.model})
        alone = name == "auto" and not (models.for_role("escalate") or models.decide)
        if name == "local" or alone or not (self.has_facts or self.has_documents):
            return None
        from answerpath.strategies.cascade import check_strategy
        from answerpath.strategies.job import Job

        client = (client or self.client()).with_own_ledger()
        chosen = options.entities, options.evidence, self._threshold(options)
        job = Job(question, self, client, models, budget, name, *chosen)
        check_strategy(job)
        return job

    def answer(self, question: str, options: AskOptions, client: Client | None = None) -> Answer:
        """Choose a strategy and run it. `client` is that of a batch."""
        started = time.perf_counter()
        offline = partial(self._answer_offline, question, options)
        if job := self.job(question, options, client):
            from answerpath.strategies.cascade import answer_job

            answer = guarded(question, partial(answer_job, job, offline), job.strategy)
            usage = job.client.ledger.usage(time.perf_counter() - started, cached=options.count_cached)
            answer = replace(answer, usage=usage)
        else:
            answer = offline()
        return self.originals.quoted(answer) if self._extracted else answer

    def _answer_offline(self, question: str, options: AskOptions) -> Answer:
        if not self.has_facts and not self.has_documents:
            reason = "There are no facts or documents to answer from. Add some with `answerpath add`."
            return Answer(question=question, status="no_answer", reason=reason)
        return self.offline.ask(
            question,
            entities=options.entities,
            evidence=options.evidence,
            explain=options.explain,
            min_confidence=self._threshold(options),
        )

    def _threshold(self, options: AskOptions) -> float | None:
        return self.settings.min_confidence if options.min_confidence is None else options.min_confidence


class Asker:
    """Answers from a store's latest state, whichever process wrote it. Safe to share between threads."""

    def __init__(
        self, store: Store, settings: Callable[[], Settings], cluster: Cluster | None = None
    ) -> None:
        self._cluster = cluster
        self._store = store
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

    def scope(self, sources: str | Sequence[str] | None = None) -> Scope:
        """The same object until the workspace or its settings change."""
        names = None if sources is None else as_names(sources)
        with self._lock:
            snapshot, settings = existing(self._store), self._settings()
            self._scopes = {
                key: scope
                for key, scope in list(self._scopes.items())[-_SCOPES_KEPT:]
                if scope.snapshot is snapshot and scope.settings is settings
            }
            if names not in self._scopes:
                self._scopes[names] = Scope(self._store, snapshot, names, settings, self.client)
            return self._scopes[names]

    def release(self) -> None:
        """Let go of the engines and the files that they hold."""
        self._scopes = {}

    def ask(self, question: str, sources: str | Sequence[str] | None, options: AskOptions) -> Answer:
        """Bad input raises `InputError`. Any other failure is an answer with status `error`."""
        check_question(question)
        return guarded(question, lambda: self.scope(sources).answer(question, options))

    def search(self, question: str, k: int, sources: str | Sequence[str] | None, **options: Any) -> list[Hit]:
        check_question(question)
        scope = self.scope(sources)
        if self._cluster and scope.has_documents and options["mode"] == "vectors":
            scope.embed_on(self._cluster, options["progress"])
        return scope.search(question, k, **options) if scope.has_documents else []

    def ask_many(
        self,
        questions: Sequence[Question],
        sources: str | Sequence[str] | None,
        options: AskOptions,
        workers: int | None = None,
    ) -> Iterator[Answer]:
        """Answers in order, all from one state of the workspace. A bad question gets an `error` answer."""
        from answerpath.core.workers import map_in_order, map_in_threads, usable_cores

        if workers is not None and workers < 1:
            raise InputError(f"workers must be at least 1, not {workers}")
        try:
            scope = self.scope(sources)
            job = scope.job("", options)
            if questions:  # once, and not by each worker or for each question
                reads = scope.has_documents and (not job or job.strategy == "auto")
                download(encoder=scope.has_facts, reader=reads)
        except InputError:
            raise
        except AnswerpathError as error:
            reason = str(error)
            return (replace(_error(q.question, reason), id=q.id) for q in questions)
        bare = [(q.id, q.question, q.problem) for q in questions]
        keys = [source.key for source in scope.sources]
        rebuild = partial(_rebuild, self._store.folder, _state(scope), keys, scope.settings, options)
        calls_models = job and (job.strategy != "walk" or job.decider().model)
        if self._cluster and calls_models:
            from answerpath.models.spreading import map_calls_on

            return map_calls_on(self._cluster, rebuild, bare, scope.client())
        if self._cluster:
            return self._cluster.map(rebuild, bare)
        if calls_models:  # threads, which share the limits
            work = partial(_answer_item, scope, options, client=scope.client().for_run())
            return map_in_threads(work, bare, workers or scope.settings.models.concurrency)
        worth_workers = _WORTH_READERS if scope.has_documents else _WORTH_WORKERS
        workers = workers or (usable_cores() if len(questions) >= worth_workers else 1)
        return map_in_order(partial(_answer_item, scope, options), bare, rebuild, min(workers, len(bare)))

    def ask_with_checkpoint(
        self,
        questions: Sequence[Question],
        sources: str | Sequence[str] | None,
        options: AskOptions,
        workers: int | None = None,
    ) -> Iterator[Answer]:
        """As `ask_many`. Answers that may use a model are kept, until anything that they rest on changes."""
        from answerpath.core.version import __version__
        from answerpath.evaluation.checkpoints import checkpoint_path, resumed

        ask = partial(self.ask_many, sources=sources, options=options, workers=workers)
        scope = self.scope(sources)
        if not (job := scope.job("", options)) or options.evidence != 0 or options.explain:
            return ask(questions)
        used = filter(None, (*map(job.models.for_role, get_args(ModelRole)), job.models.embed))
        data = [source.id for source in scope.sources], scope.snapshot.state_id(LESSONS)
        basis = __version__, data, scope.settings, options, list(map(job.client.identity, used))
        return resumed(checkpoint_path(self._store.folder, job.strategy, basis), questions, ask)


_Item = tuple[str | int, str, str | None]


def _answer_item(scope: Scope, options: AskOptions, item: _Item, client: Client | None = None) -> Answer:
    identifier, question, problem = item
    try:
        if problem:
            raise InputError(problem)
        check_question(question)
        answer = guarded(question, partial(scope.answer, question, options, client))
    except InputError as error:
        answer = _error(question, str(error))
    return replace(answer, id=identifier)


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
    store = Store(folder)
    if not store.exists:
        raise StoreError(f"A worker cannot see {folder}. Workers must share the workspace, at the same path.")
    scope = Asker(store, lambda: settings).scope(sources)
    if _state(scope) != state:
        raise StoreError(f"The workspace {folder} changed before a worker began. Run the batch again.")
    return partial(_answer_item, scope, options)


def guarded(question: str, attempt: Callable[[], Answer], strategy: str = "local") -> Answer:
    """The answer, or one with status `error` that names what failed. Only bad input is raised."""
    started = time.perf_counter()
    try:
        return attempt()
    except InputError:
        raise
    except (AnswerpathError, OSError) as error:
        reason = str(error)
    except Exception as error:
        if os.environ.get("ANSWERPATH_DEBUG"):
            raise
        reason = (
            f"{type(error).__name__}: {error}. This is a fault in answerpath. "
            "Set ANSWERPATH_DEBUG=1 to see where it arose."
        )
    return replace(_error(question, reason), strategy=strategy, usage=Usage(time.perf_counter() - started))


def _error(question: str, reason: str) -> Answer:
    return Answer(question=question, status="error", reason=reason)


def existing(store: Store) -> Snapshot:
    """The latest state, or an error if nothing was ever added: that is most often a mistyped folder."""
    snapshot = store.snapshot()
    if not snapshot.version:
        raise InputError(
            f"there is no workspace at {store.folder}. Make one with `answerpath add FILE`, name another "
            "with --db, or ask a file directly with --from FILE"
        )
    return snapshot


def as_names(names: str | Sequence[str | os.PathLike[str]]) -> tuple[str, ...]:
    return tuple(map(str, [names] if isinstance(names, str | os.PathLike) else names))


def check_question(question: str) -> None:
    if not isinstance(question, str):
        raise InputError(f"a question must be text, not {type(question).__name__}")
    if not question.strip():
        raise InputError("the question is empty")
    if len(question) > QUESTION_LENGTH:
        raise InputError(
            f"the question has {len(question):,} characters, and the limit is {QUESTION_LENGTH:,}; shorten it"
        )
    try:
        question.encode()
    except UnicodeEncodeError:
        raise InputError("the question holds bytes that are not text; send it as UTF-8") from None


def check_evidence(evidence: int | None) -> None:
    if evidence is not None and (type(evidence) is not int or evidence < 0):
        raise InputError(f"evidence must be a whole number from 0 up, or None for all, not {evidence!r}")


def download(*, encoder: bool = True, reader: bool = True) -> Path:
    """Fetch the models that are not here yet. Returns their folder."""
    if encoder:
        fetch(ENCODER)
    if reader:
        from answerpath.models.reader import Reader

        Reader.load().model.prepare()
    return models_folder()
