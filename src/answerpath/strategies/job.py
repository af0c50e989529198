"""One question on its way through the strategies that use a language model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from answerpath.core.answer import Answer
from answerpath.core.errors import InputError
from answerpath.core.graph import Graph
from answerpath.core.model_settings import ModelRole, ModelSettings
from answerpath.core.settings import Settings
from answerpath.core.strategy_settings import StrategySettings
from answerpath.grounding.deciders import Decider
from answerpath.models.client import Client
from answerpath.store.catalog import Source

if TYPE_CHECKING:
    from answerpath.core.passages import Hit
    from answerpath.documents.search import Searcher
    from answerpath.planner.graphs.linking.link import Mention
    from answerpath.strategies.local import LocalStrategy
    from answerpath.strategies.originals import Originals

TRUSTED = 0.4
"""A local answer this likely stands when a model only says that it is unsure."""

_NAMED = 0.0  # a mention's log-odds, above which it is taken for a name


class Data(Protocol):
    """The sources that a question may use, and the engines over them."""

    sources: tuple[Source, ...]
    settings: Settings
    has_facts: bool
    has_documents: bool

    @property
    def graph(self) -> Graph: ...
    @property
    def local(self) -> LocalStrategy: ...
    @property
    def searcher(self) -> Searcher: ...
    @property
    def originals(self) -> Originals: ...
    def search(self, question: str, k: int, mode: str) -> list[Hit]: ...


@dataclass(frozen=True)
class Job:
    question: str
    data: Data
    client: Client
    models: ModelSettings
    budget: StrategySettings
    strategy: str
    entities: Sequence[str] = ()
    evidence: int | None = None
    min_confidence: float | None = None

    def chat(self, role: ModelRole) -> str:
        if model := self.models.for_role(role):
            return model
        raise InputError(f"the strategy {self.strategy} needs a language model; give --model PROVIDER:NAME")

    def decider(self, *, for_reader: bool = False) -> Decider:
        """A walk that only feeds a reader is led by the local planner, unless a decider was named."""
        unnamed = for_reader and self.budget.decider == "auto"
        model = self.models.decide if unnamed else self.models.for_role("decide")
        return Decider(self.client, model, self.budget.decider)

    def refusal(self, reason: str, plan: str | None = None) -> Answer:
        return Answer(
            question=self.question, status="no_answer", reason=reason, plan=plan, strategy=self.strategy
        )

    @cached_property
    def mentions(self) -> list[Mention]:
        """What the question may name, the likeliest first, without the namesakes of the entities chosen."""
        kept = []
        for mention in self.data.local.planner.linker.mentions(self.question):
            pairs = list(zip(mention.matches, mention.priors, strict=True))
            pairs = [(match, prior) for match, prior in pairs if match.term.key in self.entities] or pairs
            matches, priors = zip(*pairs, strict=True)
            kept.append(replace(mention, matches=matches, priors=priors))
        return kept

    @cached_property
    def names(self) -> list[Mention]:
        """The likeliest reading: mentions that do not overlap. The first may be doubtful."""
        chosen: list[Mention] = []
        for mention in self.mentions:
            free = all(mention.end <= other.start or other.end <= mention.start for other in chosen)
            if free and (mention.score > _NAMED or not chosen):
                chosen.append(mention)
        return chosen

    @cached_property
    def planned(self) -> Answer:
        """The local planner's answer."""
        nodes = {match.term.key for mention in self.mentions for match in mention.matches}
        entities = [key for key in self.entities if key in nodes or not self.data.has_documents]
        return self.data.local.ask(self.question, entities=entities, evidence=self.evidence)

    def unless_planned(self, refusal: Answer) -> Answer:
        """A model's doubt does not undo a path that the planner found."""
        usable = self.data.has_facts and self.budget.planner
        trusted = usable and self.planned.answers and self.planned.confidence >= TRUSTED
        return self.planned if trusted else refusal
