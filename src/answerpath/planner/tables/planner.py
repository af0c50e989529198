"""From a question about tables to its likeliest plans. Those that give one result pool their chance."""

from __future__ import annotations

import math
import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from answerpath.core.errors import LimitError
from answerpath.core.graph import Result
from answerpath.core.plan.kinds import KindError
from answerpath.core.settings import Vocabulary
from answerpath.language.names import spaced
from answerpath.models.encoder import Encoder
from answerpath.planner.tables import ranking
from answerpath.planner.tables.catalog import Catalog
from answerpath.planner.tables.compile import Compiled, compile_sketch
from answerpath.planner.tables.inputs import Input, input_for
from answerpath.planner.tables.mentions import ValueFinder
from answerpath.planner.tables.network import Network, Scored
from answerpath.planner.tables.relevance import Relevance
from answerpath.planner.tables.schema import TableInfo, ValueMention
from answerpath.planner.tables.sketch import SketchError

BEAM = 6
_COMPARED_ROWS = 200  # results of one size that agree on this many are taken to be the same


class Candidate(NamedTuple):
    scored: Scored
    compiled: Compiled
    result: Result
    features: Mapping[str, float]


@dataclass(eq=False)
class Outcome:
    """A result, the sketches that give it, their total chance, and the plan of the likeliest."""

    result: Result
    compiled: Compiled
    sketches: list[Scored] = field(default_factory=list)
    probability: float = 0.0


@dataclass(eq=False)
class Planning:
    """All that was found for one question, the likeliest first. `failures` gave no result."""

    given: Input
    mentions: Sequence[ValueMention]
    candidates: list[Candidate] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)
    failures: list[tuple[Scored, Exception]] = field(default_factory=list)

    def rank(self, weights: ranking.Weights) -> None:
        """Share the candidates' total chance among them anew, and pool those that give one result."""
        scores = [
            sum(weights.get(name, 0) * x for name, x in one.features.items()) for one in self.candidates
        ]
        shares = [math.exp(score - max(scores)) for score in scores]
        total = sum(math.exp(one.scored.score) for one in self.candidates)
        outcomes: dict[Hashable, Outcome] = {}
        for share, one in sorted(zip(shares, self.candidates, strict=True), key=lambda pair: -pair[0]):
            outcome = outcomes.setdefault(_identity(one.result), Outcome(one.result, one.compiled))
            outcome.sketches.append(one.scored)
            outcome.probability += total * share / sum(shares)
        self.outcomes = sorted(outcomes.values(), key=lambda outcome: -outcome.probability)

    def failed(self, *kinds: type[Exception]) -> float:
        return sum(math.exp(scored.score) for scored, error in self.failures if isinstance(error, kinds))


class TablePlanner:
    """For one state of one graph. Thread-safe. A `network` is given only to fit its small models."""

    def __init__(
        self,
        catalog: Catalog,
        encoder: Encoder,
        vocabulary: Vocabulary | None = None,
        network: Network | None = None,
    ) -> None:
        self.catalog, self.graph, self._encoder, self._network = catalog, catalog.graph, encoder, network
        self.finder = ValueFinder(self.graph, catalog, vocabulary)
        self._relevance = Relevance(catalog, encoder)
        self._vocabulary = vocabulary or Vocabulary()

    def plan(self, question: str, width: int = BEAM) -> Planning:
        question = self._in_schema_words(question)
        mentions = self.finder.mentions(question)
        return self.plan_over(question, self._relevance.tables(question, mentions), mentions, width)

    def plan_over(
        self, question: str, tables: Sequence[TableInfo], mentions: Sequence[ValueMention], width: int = BEAM
    ) -> Planning:
        """With just these tables and columns to choose from."""
        network = self._network or Network.load(self._encoder)
        planning = Planning(input_for(question, tables, mentions), mentions)
        if not (tables and planning.given.spans and network.can_read(planning.given)):
            return planning
        for scored in network.sketches(planning.given, width):
            try:
                compiled = compile_sketch(scored.sketch, self.catalog, self.finder, encoder=self._encoder)
                (result,) = self.graph.run([compiled.plan], 0)
            except (SketchError, KindError, LimitError) as error:
                planning.failures.append((scored, error))
            else:
                features = ranking.features(planning.given, scored, compiled, result)
                planning.candidates.append(Candidate(scored, compiled, result, features))
        planning.rank(ranking.UNFITTED if self._network else ranking.shipped()["rank"])
        return planning

    def _in_schema_words(self, question: str) -> str:
        """With the names of relations and types in place of the user's own words for them."""
        for pattern, name in self._synonyms.items():
            question = re.sub(pattern, name.replace("\\", r"\\"), question)
        return question

    @cached_property
    def _synonyms(self) -> Mapping[str, str]:
        words = {**self._vocabulary.types, **self._vocabulary.relations}
        longest_first = sorted(words, key=len, reverse=True)
        return {rf"(?i)(?<!\w){re.escape(word)}s?(?!\w)": spaced(words[word]) for word in longest_first}


def _identity(result: Result) -> Hashable:
    """The same for results that differ only in the order of rows or columns, or in repeated rows."""
    if len(result.columns) < 2:
        return 1, len(result.names), frozenset(result.names[:_COMPARED_ROWS])
    rows = frozenset(frozenset(row) for row in result.rows[:_COMPARED_ROWS])
    return len(result.columns), len(result.rows) * (len(result.rows) > _COMPARED_ROWS), rows
