"""From a question about tables to its likeliest plans. Those that give one result pool their chance."""

from __future__ import annotations

import math
import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from answerpath.core.errors import LimitError
from answerpath.core.graph import Result
from answerpath.core.plan.kinds import KindError
from answerpath.core.settings import Vocabulary
from answerpath.language.names import spaced
from answerpath.models.encoder import Encoder
from answerpath.planner.tables.catalog import Catalog
from answerpath.planner.tables.compile import Compiled, compile_sketch
from answerpath.planner.tables.inputs import Input, input_for
from answerpath.planner.tables.mentions import ValueFinder
from answerpath.planner.tables.network import Network, Scored
from answerpath.planner.tables.relevance import Relevance
from answerpath.planner.tables.schema import TableInfo, ValueMention
from answerpath.planner.tables.sketch import SketchError

BEAM = 5
_NEGLIGIBLE = 0.01  # of the best result's chance: a sketch less likely is not run
_EMPTY = 0.25  # people seldom ask for what has no rows, so a plan that gives none is less likely meant
_COMPARED_ROWS = 200  # results of one size that agree on this many are taken to be the same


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
    outcomes: list[Outcome] = field(default_factory=list)
    failures: list[tuple[Scored, Exception]] = field(default_factory=list)

    def failed(self, *kinds: type[Exception]) -> float:
        return sum(math.exp(scored.score) for scored, error in self.failures if isinstance(error, kinds))


def is_empty(result: Result) -> bool:
    return (
        not any(cell is not None for row in result.rows[:_COMPARED_ROWS] for cell in row) and not result.terms
    )


class TablePlanner:
    """For one state of one graph. Thread-safe."""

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
        outcomes: dict[Hashable, Outcome] = {}
        for scored in network.sketches(planning.given, width):
            best = max((outcome.probability for outcome in outcomes.values()), default=0)
            if width == BEAM and math.exp(scored.score) < _NEGLIGIBLE * best:
                break
            try:
                compiled = compile_sketch(scored.sketch, self.catalog, self.finder, encoder=self._encoder)
                (result,) = self.graph.run([compiled.plan], 0)
            except (SketchError, KindError, LimitError) as error:
                planning.failures.append((scored, error))
                continue
            outcome = outcomes.setdefault(_identity(result), Outcome(result, compiled))
            outcome.sketches.append(scored)
            outcome.probability += math.exp(scored.score) * compiled.fit * (_EMPTY if is_empty(result) else 1)
        planning.outcomes = sorted(outcomes.values(), key=lambda outcome: -outcome.probability)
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
