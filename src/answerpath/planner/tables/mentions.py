"""Which runs of a question's words are values of which columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from answerpath.core.graph import Graph, Match
from answerpath.core.plan import Edge, Follow, Having, Nodes, Plan
from answerpath.core.records import Role
from answerpath.core.settings import Vocabulary
from answerpath.core.terms import Kind, Term, number_key
from answerpath.language.dates import find_dates
from answerpath.language.names import fold, spaced
from answerpath.language.numbers import find_numbers
from answerpath.planner.graphs.linking.variants import places, singulars
from answerpath.planner.network.schema import ValueMention
from answerpath.planner.network.sketch import Item
from answerpath.planner.tables.catalog import OWN_NAME, Catalog
from answerpath.planner.words import FUNCTION_WORDS, OPERATOR_WORDS

How = Literal["exact", "part", "near"]

_WORD = re.compile(r"[^\W_]+(?:['’](?!s\b)[^\W_]+)*|(?<=\w)['’]s\b")
_QUOTED = re.compile(r"""(?<!\w)["'“‘`]+([^"“”`]{1,200}?)["'”’`]+(?!\w)""")
_ORDINARY = FUNCTION_WORDS | OPERATOR_WORDS
_LONGEST, _LONGEST_LOOSE = 10, 4  # words
_MATCHES, _MOST_LOOSE = 8, 16
_SHORTEST_SLIP = 5  # letters
_SMALL = 10  # a whole number below this is in too many columns to say anything
_PROPERTY_VALUES = 5000  # an edge's property cannot be walked back, so up to this many values are kept
_TERMS_KEPT = 100_000


class _Span(NamedTuple):
    start: int
    end: int
    phrase: str


class ValueFinder:
    """Safe to share between threads."""

    def __init__(self, graph: Graph, catalog: Catalog, vocabulary: Vocabulary | None = None) -> None:
        self.graph, self.catalog = graph, catalog
        self.aliases = {fold(word): name for word, name in (vocabulary or Vocabulary()).entities.items()}
        self._places: dict[Term, tuple[tuple[Item, ...], tuple[str, ...]]] = {}

    def mentions(self, question: str) -> list[ValueMention]:
        """In the question's order. They may overlap."""
        words = [_Span(*word.span(), fold(word[0])) for word in _WORD.finditer(question)]
        quoted = [_Span(*found.span(1), fold(found[1])) for found in _QUOTED.finditer(question)]
        spans = [*quoted, *_runs(question, words, _LONGEST)]
        forms = [span._replace(phrase=form) for span in spans for form in self.forms(span.phrase)]
        found = [*self._look_up(question, forms, "exact"), *self._constants(question)]
        loose = [
            span
            for span in dict.fromkeys([*quoted, *_runs(question, words, _LONGEST_LOOSE)])
            if self._is_loose(span, span in quoted)
            and not any(m.start <= span.start and span.end <= m.end for m in found)
        ]
        loose.sort(key=lambda s: (s not in quoted, not question[s.start].isupper(), s.phrase.count(" ")))
        found += self._look_up(question, loose[:_MOST_LOOSE], "part")
        slips = [
            span
            for span in loose[:_MOST_LOOSE]
            if len(span.phrase) >= _SHORTEST_SLIP
            and not any(m.start <= span.start and span.end <= m.end for m in found)
        ]
        found += self._look_up(question, slips, "near")
        best: dict[tuple[int, int, Item], ValueMention] = {}
        for mention in found:
            best.setdefault((mention.start, mention.end, mention.item), mention)
        return sorted(best.values(), key=lambda m: (m.start, m.end, m.item.table, m.item.column))

    def forms(self, phrase: str) -> list[str]:
        """A folded phrase, and what else it may stand for."""
        forms = [phrase]
        if phrase.count(" ") < _LONGEST_LOOSE and phrase[-1:].isalpha():
            forms += [*singulars(phrase), *places(phrase), *[f"{phrase}s"] * (len(phrase) > 3)]
        return list(dict.fromkeys(self.aliases.get(form, form) for form in forms))

    def _is_loose(self, span: _Span, quoted: bool) -> bool:
        """Whether words that name nothing whole may be a part of a name, or a slip."""
        words = span.phrase.split()
        if quoted or not words:
            return bool(words)
        known = _ORDINARY | self._schema_words
        ends = {form for word in (words[0], words[-1]) for form in (word, *singulars(word))}
        return len(span.phrase) > 2 and not span.phrase.isdigit() and known.isdisjoint(ends)

    @cached_property
    def _schema_words(self) -> frozenset[str]:
        names = [*self.catalog.names().values(), *(r.name for r in self.graph.schema().relations.values())]
        words = {word for name in names for word in fold(spaced(name)).split()}
        return frozenset(form for word in words for form in (word, *singulars(word)))

    def _look_up(self, question: str, spans: Sequence[_Span], how: How) -> Iterator[ValueMention]:
        results = self.graph.lookup([span.phrase for span in spans], how, _MATCHES) if spans else []
        pairs = [
            (span, match)
            for span, matches in zip(spans, results, strict=True)
            for match in matches
            if _is_meant(question, span, match, how)
        ]
        places_of = self._locate(match.term for _, match in pairs)
        for span, match in pairs:
            items, tables = places_of[match.term]
            own = [item for table in tables for item in self._naming(table, match)]
            called = fold(match.matched) == fold(match.name)
            yield from (ValueMention(span.start, span.end, item, how) for item in (*own, *items * called))

    def _constants(self, question: str) -> Iterator[ValueMention]:
        terms = [(start, end, Term(key, Kind.DATE)) for start, end, key in find_dates(question)]
        terms += [
            (number.start, number.end, Term(number_key(number.value), Kind.NUMBER))
            for number in find_numbers(question)
            if number.alone and not (number.value == int(number.value) and 0 <= number.value < _SMALL)
        ]
        places_of = self._locate(term for _, _, term in terms)
        for start, end, term in terms:
            yield from (ValueMention(start, end, item, "exact") for item in places_of[term][0])

    def _naming(self, table: str, match: Match) -> list[Item]:
        """The columns that give a row the name that matched."""
        columns, relations = self.catalog.table(table).columns, self.graph.schema().relations
        if match.matched != match.name:
            return [c.item for c in columns if relations[c.edge.relation].role is Role.ALIAS]
        return [c.item for c in columns if c.is_name] or [Item(table, OWN_NAME)] * self.catalog.is_graph

    def _locate(self, terms: Iterable[Term]) -> dict[Term, tuple[tuple[Item, ...], tuple[str, ...]]]:
        """The columns that hold each term, and the tables that it is a row of."""
        known = {term: self._places.get(term) for term in terms}
        new = [term for term, found in known.items() if found is None]
        frontiers = self.graph.explore([Plan(Nodes((term,))) for term in new]) if new else []
        held = [
            (term, edge)
            for term, frontier in zip(new, frontiers, strict=True)
            for edge in frontier.edges
            if edge.inverse and not edge.qualifier
        ]
        owners = dict(zip(held, self.catalog.owners(edge.relation for _, edge in held), strict=True))
        shared = [pair for pair, tables in owners.items() if len(tables) > 1]
        plans = [Plan(Nodes((term,)), (Follow((edge,)),)) for term, edge in shared]
        for pair, rows in zip(shared, self.graph.explore(plans) if plans else [], strict=True):
            owners[pair] = tuple(table for table in owners[pair] if table in rows.types)
        if len(self._places) > _TERMS_KEPT:
            self._places = {}
        for term, frontier in zip(new, frontiers, strict=True):
            tables = tuple(table for table in frontier.types if table in self.catalog.names())
            items = [
                column.item
                for edge in frontier.edges
                for table in owners.get((term, edge), ())
                for column in self.catalog.table(table).columns
                if column.edge == edge.reversed() and column.target not in tables
            ]
            known[term] = self._places[term] = (*items, *self._properties.get(term, ())), tables
        return {term: found for term, found in known.items() if found}

    @cached_property
    def _properties(self) -> dict[Term, list[Item]]:
        """The columns that are properties of edges, by their values."""
        relations = self.graph.schema().relations.values()
        edges = [Edge(r.id, qualifier=name) for r in relations for name in r.qualifiers if name != "unit"]
        profiles = self.graph.profiles(edges) if edges else []
        edges = [edge for edge, p in zip(edges, profiles, strict=True) if p.targets <= _PROPERTY_VALUES]
        results = self.graph.run([Plan(Having(e), (Follow((e,)),)) for e in edges], 0) if edges else []
        items: dict[Term, list[Item]] = {}
        owners = self.catalog.owners(edge.relation for edge in edges)
        for edge, result, tables in zip(edges, results, owners, strict=True):
            own = [c.item for table in tables for c in self.catalog.table(table).columns if c.edge == edge]
            for term in result.terms:
                items.setdefault(term, []).extend(own)
        return items


def _runs(question: str, words: Sequence[_Span], longest: int) -> Iterator[_Span]:
    """Function words alone are a value only where capitals mark them: `US`, `grade A`."""
    for first, word in enumerate(words):
        if question[word.start] in "'’":
            continue
        for last in range(first, min(first + longest, len(words))):
            text = question[word.start : words[last].end]
            marked = first > 0 and text[0].isupper() and text != "I"
            if marked or not all(one.phrase in FUNCTION_WORDS for one in words[first : last + 1]):
                yield _Span(word.start, words[last].end, fold(text))


def _is_meant(question: str, span: _Span, match: Match, how: How) -> bool:
    """A part is of a name, not of a sentence, unless it is quoted. A slip never changes a number."""
    name = fold(match.matched)
    if how == "near":
        return re.sub(r"\D", "", name) == re.sub(r"\D", "", span.phrase) and name[:1] == span.phrase[:1]
    if how == "part":
        return name.count(" ") <= span.phrase.count(" ") + 4 or question[span.start - 1] in "\"'“‘"
    return not (span.phrase.isdigit() and int(span.phrase[:9]) < _SMALL)
