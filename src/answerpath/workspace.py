"""The entry point. It wires the layers together and holds no logic of its own.

Each method imports what only it needs, so that a process which asks one question starts quickly.
"""

from __future__ import annotations

import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any, BinaryIO, Literal, Self

from answerpath.actions.ask.asker import Asker
from answerpath.actions.ask.options import AskOptions, Names, as_names
from answerpath.actions.ask.scope import existing
from answerpath.actions.download import download
from answerpath.core.answer import EVIDENCE_LIMIT, Answer
from answerpath.core.examples import Example, LearnReport
from answerpath.core.progress import Progress
from answerpath.core.settings import Settings, SettingsFile
from answerpath.models.fetch import cache_folder
from answerpath.store.folder import Store

if TYPE_CHECKING:
    from answerpath.actions.browse import Excerpt
    from answerpath.actions.change import Added
    from answerpath.actions.extract.run import Extraction
    from answerpath.actions.info import Info
    from answerpath.core.passages import Hit
    from answerpath.core.terms import Fact
    from answerpath.evaluation.questions import Question
    from answerpath.evaluation.report import Evaluation
    from answerpath.evaluation.scoring import Scoring

DEFAULT_FOLDER = ".answerpath"

File = str | os.PathLike[str]


class Workspace:
    """A folder of sources to ask questions of. It is created by the first `add`.

    The folder is `folder`, else `ANSWERPATH_DB`, else `./.answerpath`. Every call sees the latest whole write
    of any process. Calls are synchronous, and any number of threads may read at once.
    `cluster` is a Dask scheduler's address, or `local`, for batch work to run on.
    """

    def __init__(
        self, folder: File | None = None, *, settings: Settings | None = None, cluster: str | None = None
    ) -> None:
        self._cluster = None
        if cluster is not None:
            from answerpath.runtime.cluster import Cluster

            self._cluster = Cluster(cluster)
        self._store = Store(folder or os.environ.get("ANSWERPATH_DB") or DEFAULT_FOLDER)
        self._settings: Callable[[], Settings] = (
            SettingsFile(self._store.folder) if settings is None else lambda: settings
        )
        self._asker = Asker(self._store, self._settings, self._cluster)
        self._delete: Callable[[], object] | None = None

    @classmethod
    def temporary(cls, settings: Settings | None = None, *, cluster: str | None = None) -> Self:
        """A new workspace that is deleted when it is closed."""
        workspace = cls(tempfile.mkdtemp(prefix="answerpath-"), settings=settings, cluster=cluster)
        workspace._delete = weakref.finalize(workspace, shutil.rmtree, workspace.folder, ignore_errors=True)
        workspace._asker.replies = cache_folder()  # what was paid for outlives the workspace
        return workspace

    @property
    def folder(self) -> Path:
        return self._store.folder

    @property
    def settings(self) -> Settings:
        """Those given, else those now in the folder's `answerpath.toml`."""
        return self._settings()

    def add(self, *inputs: object, **options: Any) -> list[Added]:
        """Import files and folders, in one write. Adding a source again replaces it.

        Graphs, data frames and lists of records are taken too, with `name=`. The options are those of the
        command: `dry_run=True`, `read_as="table"`, `skip_bad_rows=True` and so on.
        """
        from answerpath.actions.add import add

        return add(self._store, *inputs, cluster=self._cluster, **options)

    def extract(
        self,
        sources: Names | None = None,
        *,
        model: str | None = None,
        normalise: bool | Mapping[str, str] = False,
        skip_bad_rows: bool = False,
        dry_run: bool = False,
        progress: Progress | None = None,
    ) -> Extraction:
        """Have a language model make facts of the documents. They belong to the documents' own sources.

        `normalise` maps the relations onto general ones, or onto these, each with how it reads.
        `skip_bad_rows` leaves out passages that get no usable reply. `dry_run` only estimates the cost.
        """
        from answerpath.actions.extract.normalising import GENERAL
        from answerpath.actions.extract.run import Extractor

        settings, snapshot = self.settings, existing(self._store)
        extractor = Extractor(
            snapshot,
            None if sources is None else as_names(sources),
            self._asker.client(settings.models),
            settings.models.choosing({"default": model} if model else {}),
            settings.strategies.decider,
            GENERAL if normalise is True else dict(normalise or {}),
        )
        if dry_run:
            return extractor.estimate()
        return extractor.run(self._store, skip_bad_rows, progress, self._cluster)

    def connect(
        self,
        url: str | None = None,
        *,
        graphs: Names | None = None,
        names: Literal["auto", "local", "server"] | None = None,
        timeout: float | None = None,
        waiting: Callable[[], None] | None = None,
    ) -> Added:
        """Use a SPARQL endpoint or a Bolt server as the graph. With no `url`, refresh the schema and names.

        `graphs` are named graphs, or a Bolt server's database. `names` says where names are looked up.
        `timeout` is the seconds allowed for a query. `remove` disconnects.
        """
        from answerpath.actions.connect import connect

        chosen = None if graphs is None else as_names(graphs)
        return connect(self._store, url, chosen, names, timeout, waiting)

    def remove(self, *sources: File, waiting: Callable[[], None] | None = None) -> list[str]:
        """Drop sources, by name or path, with all that only they state. Returns their names."""
        from answerpath.actions.remove import remove

        return remove(self._store, *as_names(sources), waiting=waiting)

    def export(
        self, target: File | BinaryIO, *, format: str | None = None, sources: Names | None = None
    ) -> int:
        """Write the facts as `format="csv"` or `"turtle"`, perhaps of some `sources`. Returns how many."""
        from answerpath.actions.export import export

        chosen = None if sources is None else as_names(sources)
        return export(existing(self._store), target, format=format, sources=chosen)

    def info(self) -> Info:
        """The sources, counts, relations and types. All are empty before the first `add`."""
        from answerpath.actions.info import summarise

        return summarise(self._store.snapshot())

    def ask(
        self,
        question: str,
        *,
        sources: Names | None = None,
        entities: Names = (),
        evidence: int | None = EVIDENCE_LIMIT,
        explain: bool = False,
        min_confidence: float | None = None,
        model: str | None = None,
        strategy: str = "auto",
        remember: bool = False,
        cancel: Event | None = None,
    ) -> Answer:
        """Answer a question. Bad input raises `InputError`; any other failure has status `error`.

        `sources` limits what may be used. `entities` are ids that pick among namesakes. `evidence` is
        how many answers get it, or None for all. `explain` adds the rival plans. An answer whose confidence
        is below `min_confidence` is not given. `model` is a language model, as PROVIDER:NAME, and `strategy`
        says how to use it. `remember` keeps a plan that the model wrote, for the local planner to learn from.
        Setting `cancel`, from any thread, ends the work with status `error`.
        """
        options = AskOptions(as_names(entities), evidence, explain, min_confidence, model, strategy)
        if not remember:
            return self._asker.ask(question, sources, options, cancel)
        from answerpath.actions.remember import check_sources, keep_plans

        check_sources(sources)
        answer = self._asker.ask(question, sources, options, cancel)
        keep_plans(self._asker, [answer])
        return answer

    def ask_many(
        self,
        questions: Iterable[object],
        *,
        sources: Names | None = None,
        entities: Names = (),
        evidence: int | None = EVIDENCE_LIMIT,
        explain: bool = False,
        min_confidence: float | None = None,
        model: str | None = None,
        strategy: str = "auto",
        remember: bool = False,
        workers: int | None = None,
    ) -> Iterator[Answer]:
        """Answer texts, or mappings with `id` and `question`, in order. The other arguments are as for `ask`.

        A large batch runs in `workers` processes, by default one for each core. A question that cannot be
        asked gets an answer with status `error`, and the rest go on.
        """
        from answerpath.actions.ask import batches
        from answerpath.evaluation.questions import as_batch

        options = AskOptions(as_names(entities), evidence, explain, min_confidence, model, strategy)
        if remember:
            from answerpath.actions.remember import ask_and_keep_plans, check_sources

            check_sources(sources)
            return ask_and_keep_plans(self._asker, as_batch(questions), options)
        return batches.ask_many(self._asker, as_batch(questions), sources, options, workers)

    def query(
        self,
        plan: str,
        *,
        sources: Names | None = None,
        evidence: int | None = EVIDENCE_LIMIT,
        cancel: Event | None = None,
    ) -> Answer:
        """Run a plan as written, such as `from("Heat") | follow(directed_by)`. The rest is as for `ask`."""
        return self._asker.query(plan, sources, evidence, cancel)

    def search(
        self,
        question: str,
        k: int = 5,
        *,
        sources: Names | None = None,
        mode: str = "full",
        progress: Progress | None = None,
    ) -> list[Hit]:
        """The `k` passages that bear most on a question, best first."""
        return self._asker.search(question, k, sources, mode, progress)

    def describe(self, plan: str) -> list[str]:
        """A plan's steps in plain words."""
        from answerpath.planner.plan_names import describe_plan, read_plan

        graph = self._asker.scope().graph
        return describe_plan(read_plan(plan, graph), graph)

    def neighbours(self, entity: str, *, sources: Names | None = None, limit: int = 50) -> list[Fact]:
        """Facts that hold an entity, given by id or by name."""
        from answerpath.actions import browse

        return browse.neighbours(self._asker.scope(sources), entity, limit)

    def rows(self, source: str, first: int, last: int, locator: str | None = None) -> list[Fact]:
        """The first 200 facts that a source states on a range of lines, perhaps of one sheet."""
        from answerpath.actions import browse

        return browse.rows(self._asker.scope(source), first, last, locator)

    def read_passage(self, source: str, document: str, start: int = 0, end: int | None = None) -> Excerpt:
        """A range of a document's characters, as quotes and hits count them."""
        from answerpath.actions import browse

        return browse.passage(self._asker.scope(source), document, start, end)

    def suggestions(self) -> list[str]:
        """A few questions that the graph can answer."""
        from answerpath.actions import browse

        return browse.suggestions(self._asker.scope())

    def learn(
        self, examples: File | Iterable[object] | None = None, *, progress: Progress | None = None
    ) -> LearnReport:
        """Store examples, and fit the planner to all that are stored.

        `examples` is a question file, or `Example`s, or mappings with `question` and `answers`.
        """
        from answerpath.actions import learn

        new = [] if examples is None else learn.read_examples(examples)
        return learn.learn(self._store, self.settings, new, progress)

    def add_examples(self, examples: File | Iterable[object]) -> None:
        """Store examples for the next `learn`. One replaces any earlier example with the same question."""
        from answerpath.actions import learn

        learn.keep(self._store, learn.read_examples(examples))

    def examples(self) -> list[Example]:
        """The stored examples."""
        return list(self._store.snapshot().examples())

    def forget(self, questions: Names | None = None, *, progress: Progress | None = None) -> int:
        """Drop the examples with these questions, or all, and unlearn them. Returns how many there were."""
        from answerpath.actions import learn

        chosen = None if questions is None else as_names(questions)
        return learn.forget(self._store, self.settings, chosen, progress)

    def eval(
        self,
        questions: File | Iterable[object],
        *,
        sample: int | None = None,
        seed: int = 0,
        by: Names | None = None,
        scoring: Scoring | None = None,
        k: int = 5,
        progress: Progress | None = None,
        **options: Any,
    ) -> Evaluation:
        """Score the answers to a question file, or to mappings with `question` and `answers`.

        `sample` takes that many, evenly across types. `by` names fields to break the scores down by.
        Recall is of the first `k` passages. Other options are those of `ask_many`, but for `remember`. A
        model's cached replies are counted at what they first took.
        """
        from answerpath.evaluation.run import chosen_questions, evaluate

        chosen = chosen_questions(questions, sample, seed)
        answers = self._answers_to_score(chosen, **{"evidence": 0, **options})
        fields = None if by is None else as_names(by)

        def search(question: str) -> list[str]:
            return [hit.passage.document for hit in self.search(question, k, sources=options.get("sources"))]

        return evaluate(chosen, answers, search=search, scoring=scoring, by=fields, progress=progress)

    def _answers_to_score(
        self,
        questions: Sequence[Question],
        *,
        sources: Names | None = None,
        entities: Names = (),
        workers: int | None = None,
        **options: Any,
    ) -> Iterator[Answer]:
        from answerpath.actions.ask import batches

        how = AskOptions(as_names(entities), count_cached=True, **options)
        return batches.ask_with_checkpoint(self._asker, questions, sources, how, workers)

    @staticmethod
    def download() -> Path:
        """Fetch every model that is not here yet, and return their folder."""
        return download()

    def close(self) -> None:
        """Let go of the workspace's files. A later call opens them again."""
        self._asker.release()
        if self._cluster:
            self._cluster.close()
        self._store.close()
        if self._delete:
            self._delete()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Workspace({str(self.folder)!r})"
