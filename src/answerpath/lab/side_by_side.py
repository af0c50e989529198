"""Several strategies scored on the same questions, with paired differences."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from answerpath.actions.ask.asker import open_scope
from answerpath.actions.ask.scope import Scope
from answerpath.core.errors import InputError
from answerpath.core.records import Document
from answerpath.core.spans import EXTRACTION
from answerpath.evaluation.holdings import ceiling, graph_holds
from answerpath.evaluation.paired import Difference, paired_difference
from answerpath.evaluation.presets import Preset
from answerpath.evaluation.questions import Question
from answerpath.evaluation.report import Evaluation
from answerpath.evaluation.samples import write_documents
from answerpath.workspace import Workspace

Evaluate = Callable[[str, str], Evaluation]
"""Scores one system, given its name and its strategy."""


@dataclass(frozen=True, slots=True)
class Comparison:
    """`ingestion` and `graph` describe an extracted graph. `ceiling` is for questions scored by parts."""

    systems: Mapping[str, Evaluation]
    ingestion: Mapping[str, float | None] = field(default_factory=dict)
    graph: Mapping[str, float | None] = field(default_factory=dict)
    ceiling: float | None = None

    @property
    def measure(self) -> str:
        """The score on which systems are compared."""
        first = next(iter(self.systems.values()))
        return "loose" if all("loose" in result.scores for result in first.results) else "f1"

    def differences(self, name: str) -> list[float]:
        """For each question, this system's score less the first system's."""
        measure, first = self.measure, next(iter(self.systems.values()))
        pairs = zip(self.systems[name].results, first.results, strict=True)
        return [ours.scores[measure] - theirs.scores[measure] for ours, theirs in pairs]

    def difference(self, name: str) -> Difference:
        return paired_difference(self.differences(name))

    def record(self, name: str) -> tuple[int, int, int]:
        """On how many questions this system is better than the first, level with it, and worse."""
        gaps = self.differences(name)
        return sum(gap > 0 for gap in gaps), gaps.count(0), sum(gap < 0 for gap in gaps)

    def cost_per_1000(self, name: str) -> float | None:
        scored = self.systems[name]
        return None if scored.cost_usd is None else 1000 * scored.cost_usd / scored.questions

    def to_dict(self) -> dict[str, Any]:
        systems = {}
        for name, evaluation in self.systems.items():
            record = dict(zip(("better", "level", "worse"), self.record(name), strict=True))
            difference = {"score": self.measure, **asdict(self.difference(name)), **record}
            beside = {"cost_per_1000": self.cost_per_1000(name), "difference": difference}
            systems[name] = evaluation.to_dict() | beside
        return {"systems": systems, "ingestion": self.ingestion, "graph": self.graph, "ceiling": self.ceiling}


def compare(
    workspace: Workspace,
    questions: Sequence[Question],
    strategies: Sequence[str],
    evaluate: Evaluate,
    sources: Sequence[str] | None = None,
) -> Comparison:
    for strategy in strategies:  # a mistyped one is refused before the others are paid for
        workspace.ask_many([], strategy=strategy, sources=sources)
    scored = {strategy: evaluate(strategy, strategy) for strategy in dict.fromkeys(strategies)}
    return _described(workspace, questions, scored, sources)


def _described(
    workspace: Workspace,
    questions: Sequence[Question],
    scored: Mapping[str, Evaluation],
    sources: Sequence[str] | None = None,
) -> Comparison:
    """The scores, with what is known of the data that they were reached on."""
    scope = open_scope(workspace.folder, workspace.settings, sources)
    by_parts = all(question.parts for question in questions) and scope.snapshot.documents
    most = ceiling(_documents(scope), questions) if by_parts else None
    accounts = [source.reading[EXTRACTION] for source in scope.sources if EXTRACTION in source.reading]
    if not accounts:
        return Comparison(scored, ceiling=most)
    costs = [account["cost_usd"] for account in accounts]
    ingestion = {
        "model_calls": round(sum(account["model_calls"] for account in accounts)),
        "cost_usd": None if None in costs else sum(costs),
    }
    return Comparison(scored, ingestion, graph_holds(scope.graph, questions), most)


def run_preset(
    workspace: Workspace,
    questions: Sequence[Question],
    preset: Preset,
    evaluate: Evaluate,
    extract: Callable[[bool], object],
) -> Comparison:
    """Changes the workspace, which must be a temporary one. `extract` is told whether to normalise."""
    if not (documents := _documents(open_scope(workspace.folder, workspace.settings))):
        raise InputError("a preset compares ways of reading documents, and there are none")
    if preset.page_characters:
        cut = (replace(document, text=document.text[: preset.page_characters]) for document in documents)
        pages = write_documents(cut, workspace.folder / "pages.jsonl")
        workspace.remove(*(source.name for source in workspace.info().sources))
        workspace.add(pages, read_as="documents")
    extract(False)
    scored = {name: evaluate(name, strategy) for name, strategy in preset.systems.items()}
    if preset.normalised:
        extract(True)
        scored |= {name: evaluate(name, strategy) for name, strategy in preset.normalised.items()}
    return _described(workspace, questions, scored)


def _documents(scope: Scope) -> list[Document]:
    return [document for source in scope.sources for document in scope.snapshot.read_documents(source)]
