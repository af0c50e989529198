"""From a question about tables to its likeliest plans. Those that give one result pool their chance."""

from __future__ import annotations

import math
import re
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, cast

from answerpath.core.graph import Result
from answerpath.core.plan import Edge, Plan
from answerpath.core.settings import Vocabulary
from answerpath.language.names import local_name, plural, spaced
from answerpath.language.units import read_unit
from answerpath.models.encoder import Encoder
from answerpath.planner import logistic
from answerpath.planner.candidates import REFUSALS, Refusal, try_plans
from answerpath.planner.network.decoding import Network, Scored, shipped
from answerpath.planner.network.inputs import Input, input_for
from answerpath.planner.network.schema import ColumnInfo, TableInfo, ValueMention
from answerpath.planner.network.sketch import Item, Node, Part, Sketch, SketchError, Words
from answerpath.planner.tables import ranking
from answerpath.planner.tables.catalog import OWN_NAME, Catalog
from answerpath.planner.tables.compile import Compiled, compile_sketch
from answerpath.planner.tables.mentions import ValueFinder
from answerpath.planner.tables.relevance import Relevance
from answerpath.planner.tables.untyped import WithTypes
from answerpath.planner.words import FUNCTION_WORDS

BEAM, WIDE_BEAM = 6, 12  # the wider is for rivals, and for finding what an example teaches
_COMPARISONS = frozenset({"eq", "ne", "gt", "ge", "lt", "le", "between"})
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

    def rank(self, weights: logistic.Weights) -> None:
        """Share the candidates' total chance among them anew, and pool those that give one result."""
        shares = logistic.shares([one.features for one in self.candidates], weights)
        total = sum(math.exp(one.scored.score) for one in self.candidates)
        outcomes: dict[Hashable, Outcome] = {}
        for share, one in sorted(zip(shares, self.candidates, strict=True), key=lambda pair: -pair[0]):
            outcome = outcomes.setdefault(_identity(one.result), Outcome(one.result, one.compiled))
            outcome.sketches.append(one.scored)
            outcome.probability += total * share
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
        question = self.in_schema_words(question)
        mentions = self.finder.mentions(question)
        tables = self._relevance.tables(question, mentions)
        return self.plan_over(
            question, [*map(_named, tables)] if self.catalog.is_graph else tables, mentions, width
        )

    def plan_over(
        self, question: str, tables: Sequence[TableInfo], mentions: Sequence[ValueMention], width: int = BEAM
    ) -> Planning:
        """With just these tables and columns to choose from."""
        network = self._network or Network.load(self._encoder)
        planning = Planning(input_for(question, tables, mentions), mentions)
        has_words = any(map(str.isalnum, planning.given.words))
        if not (tables and has_words and network.can_read(planning.given)):
            return planning
        results: dict[Plan, Result | Refusal] = {}  # several sketches often compile to one plan
        for written in network.sketches(planning.given, width):
            try:
                scored, compiled = self._compiled(written, question)
            except (SketchError, *REFUSALS) as error:
                planning.failures.append((written, error.with_traceback(None)))
                continue
            if isinstance(self.graph, WithTypes):
                compiled = self._for_untyped(compiled, self.graph)
            if compiled.plan not in results:
                (results[compiled.plan],) = try_plans(self.graph, [compiled.plan])
            if isinstance(result := results[compiled.plan], Result):
                features = ranking.features(planning.given, scored, compiled, result)
                planning.candidates.append(Candidate(scored, compiled, result, features))
            else:
                planning.failures.append((scored, result))
        planning.rank(ranking.UNFITTED if self._network else shipped("tables.rank"))
        return planning

    def _compiled(self, scored: Scored, question: str) -> tuple[Scored, Compiled]:
        """A number keeps the unit that follows it in the question, if its column allows."""

        def compiled(sketch: Sketch) -> Compiled:
            return compile_sketch(
                cast(Sketch, _as_rows(sketch)), self.catalog, self.finder, encoder=self._encoder
            )

        if (sketch := tuple(_with_units(clause, question) for clause in scored.sketch)) != scored.sketch:
            with suppress(SketchError):
                return scored._replace(sketch=sketch), compiled(sketch)
        return scored, compiled(scored.sketch)

    @staticmethod
    def _for_untyped(compiled: Compiled, graph: WithTypes) -> Compiled:
        premises = tuple(one._replace(plan=graph.plain(one.plan)) for one in compiled.premises)
        return replace(compiled, plan=graph.plain(compiled.plan), premises=premises)

    def in_schema_words(self, question: str) -> str:
        """With the names of relations and types in place of the user's own words for them, but in a value."""
        words = "|".join(map(re.escape, sorted(self._synonyms, key=len, reverse=True)))
        if not (words and (pattern := re.compile(rf"(?i)(?<!\w)(?:{words})(?!\w)")).search(question)):
            return question
        values = [(one.start, one.end) for one in self.finder.mentions(question) if one.how == "exact"]

        def name(found: re.Match[str]) -> str:
            within = any(
                a <= found.start() and found.end() <= b and (a, b) != found.span() for a, b in values
            )
            return found[0] if within else self._synonyms.get(found[0].lower(), found[0])

        return pattern.sub(name, question)

    @cached_property
    def _synonyms(self) -> Mapping[str, str]:
        """By word in lower case, singular and plural."""
        schema = self.graph.schema()
        found: dict[str, str] = {}
        for words, known in (
            (self._vocabulary.types, schema.types),
            (self._vocabulary.relations, schema.relations),
        ):
            for word, meant in words.items():
                name = spaced(known[meant].name if meant in known else local_name(meant))
                found |= {plural(word.lower()): plural(name), word.lower(): name}
        return found


def _named(table: TableInfo) -> TableInfo:
    if any(column.is_name for column in table.columns):
        return table
    own = ColumnInfo(Item(table.id, OWN_NAME), "name", Edge(""), "text", is_name=True)
    return replace(table, columns=(own, *table.columns))


def _as_rows(part: Part) -> Part:
    """An entity stands for its own name."""
    match part:
        case Item(table, column) if column == OWN_NAME:
            return Item(table)
        case Node(operator, arguments):
            return Node(operator, tuple(map(_as_rows, arguments)))
        case tuple():
            return tuple(cast(Node, _as_rows(clause)) for clause in part)
    return part


def _with_units(node: Node, question: str) -> Node:
    def each(part: Part) -> Part:
        if isinstance(part, Words) and node.operator in _COMPARISONS and part.text[-1:].isdigit():
            found = list(re.finditer(rf"(?<![\w.,]){re.escape(part.text)}(?![.,]?\d) ?([^\W\d_]*)", question))
            if len(found) == 1 and (word := found[0][1]).lower() not in FUNCTION_WORDS and read_unit(word):
                return Words(found[0][0])
        if isinstance(part, tuple):
            return tuple(_with_units(clause, question) for clause in part)
        return _with_units(part, question) if isinstance(part, Node) else part

    return Node(node.operator, tuple(map(each, node.arguments)))


def _identity(result: Result) -> Hashable:
    """The same for results that differ only in the order of rows or columns, or in repeated rows."""
    if len(result.columns) < 2:
        return 1, len(result.names), frozenset(result.names[:_COMPARED_ROWS])
    rows = frozenset(frozenset(row) for row in result.rows[:_COMPARED_ROWS])
    return len(result.columns), len(result.rows) * (len(result.rows) > _COMPARED_ROWS), rows
