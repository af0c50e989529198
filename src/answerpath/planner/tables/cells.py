"""Finding the values of one column that some words stand for, and telling what its text cells hold."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from answerpath.core.plan import Among, Follow, Nodes, OfType, Plan, Slice, Where
from answerpath.core.terms import Kind, Term
from answerpath.language.dates import ENGLISH_MONTHS
from answerpath.language.names import fold, spaced
from answerpath.language.numbers import read_seconds
from answerpath.models.encoder import Encoder
from answerpath.planner.graphs.linking.variants import places, singulars
from answerpath.planner.network.schema import ColumnInfo
from answerpath.planner.tables.mentions import How, ValueFinder

# How well words fit a value that they do not spell.
VARIANT, PART, SLIP, SHORT, SEVERAL, MEANING = 0.9, 0.8, 0.75, 0.7, 0.6, 0.5

_FEW = 30  # values, for an initial or a like meaning to pick one
_OUTCOMES = 6  # first words, for them to be outcomes: won, lost, drawn
_ALIKE, _CLEARLY = 0.55, 0.08  # the least cosine of the nearest value, and its lead over the next
_LOOKED_UP, _SAMPLE = 200, 200
_MOST = 0.7  # of a column's cells
_SEXES = {"f": "female", "m": "male"}
_MONTH = re.compile(rf"\b(?:{'|'.join(f'{m[:3]}(?:{m[3:]})?' for m in ENGLISH_MONTHS)})\b", re.IGNORECASE)
_NUMBERED = re.compile(r"[^\w]*(?:[A-Za-z]{1,3}\W{1,2}|T)?\d(?!\d*:\d)")
_DATED = re.compile(r"(?<![\d.,])(?:1\d|20)\d\d(?![\d,])|\d\d?/\d\d?/\d\d\b")

_fold = lru_cache(100_000)(fold)


class Found(NamedTuple):
    values: Mapping[Term, str]
    fit: float


class Cells:
    def __init__(self, finder: ValueFinder, encoder: Encoder) -> None:
        self._finder, self._catalog, self._encoder = finder, finder.catalog, encoder

    def spelt(self, column: ColumnInfo, text: str) -> Found | None:
        """The values that the words spell, in any case or number, with or without the column's own name."""
        phrase = fold(text)
        headings = fold(f"the a an {spaced(column.name)} {spaced(self._catalog.names()[column.item.table])}")
        spare = {form for word in headings.split() for form in (word, f"{word}s", *singulars(word))}
        bare = " ".join(word for word in fold(re.sub(r"['’]s\b", "", text)).split() if word not in spare)
        code = re.sub(r"(?<=[A-Z\d])s$", "", text)  # `P1s`, `TVs`
        forms = {fold(form) for one in (phrase, bare, fold(code)) if one for form in self._finder.forms(one)}
        values = self._candidates(column, [phrase, *sorted(forms)], loose=False)
        joined = {form.replace(" ", "") for form in forms}
        alias = fold(self._finder.aliases.get(phrase, phrase))
        tests: list[tuple[Callable[[str], bool], float]] = [
            (lambda name: name.strip().casefold() == text.casefold(), 1.0),
            (lambda name: bool(phrase) and _fold(name) == alias, 1.0),
            (lambda name: _fold(name).replace(" ", "") in joined, VARIANT),
            (lambda name: len(values) <= 10 * _FEW and not forms.isdisjoint(places(_fold(name))), VARIANT),
        ]
        return next((Found(found, fit) for test, fit in tests if (found := _those(values, test))), None)

    def guessed(self, column: ColumnInfo, text: str) -> Found | None:
        """The values that the words are a part of, a slip from, short or long for, or the nearest to."""
        if not (phrase := fold(text)):
            return None
        forms = self._finder.forms(phrase)
        values = self._candidates(column, forms, loose=True)
        values = {term: name for term, name in values.items() if term.kind in (Kind.ENTITY, Kind.TEXT)}
        few, words = len(values) <= _FEW, set(phrase.split())
        tests: list[tuple[Callable[[str], bool], float]] = [
            (lambda name: any(f" {form} " in f" {_fold(name)} " for form in forms), PART),
            (lambda name: len(words) > 1 and words <= set(_fold(name).split()), PART),
            (lambda name: _is_slip(phrase, _fold(name)), SLIP),
            (lambda name: _is_short(_fold(name), phrase, few) or _is_short(phrase, _fold(name), few), SHORT),
            (lambda name: any(_is_slip(phrase, word) for word in _fold(name).split()), SEVERAL),
        ]
        for place, (test, fit) in enumerate(tests):
            if place == 1 and (led := self.leading(column, text)):
                return led
            if found := _those(values, test):
                return Found(found, fit if len(set(map(_fold, found.values()))) == 1 else min(fit, SEVERAL))
        whole = few and self._catalog.values(column) is not None
        return self._nearest(values, text) if whole and not (column.is_name or column.is_key) else None

    def entities(self, table: str, text: str, guess: bool) -> Found | None:
        """Those of a graph's type that go by the words, if it has no column of names."""
        graph, phrase = self._catalog.graph, fold(text)
        if not phrase or any(column.is_name for column in self._catalog.table(table).columns):
            return None
        ways: list[tuple[How, float]] = [("part", PART), ("near", SLIP)] if guess else [("exact", 1.0)]
        for how, fit in ways:
            matches = (match for some in graph.lookup(self._finder.forms(phrase), how) for match in some)
            terms = {m.term for m in matches if how != "near" or _is_slip(phrase, _fold(m.matched))}
            if terms and (found := self._run(Plan(Nodes(tuple(sorted(terms))), (OfType(table),)))):
                return Found(found, fit if len(found) == 1 or not guess else SEVERAL)
        return None

    def leading(self, column: ColumnInfo, text: str) -> Found | None:
        """Where the cells start with one of a few words, those whose word has this stem or initial."""
        word, values = fold(text), self._catalog.values(column) or {}
        leads = {term: next(iter(_fold(name).split()), "") for term, name in values.items()}
        words = {lead for lead in leads.values() if lead.isalpha()}
        if not word.isalpha() or column.is_name or not 0 < len(words) <= _OUTCOMES:
            return None
        alike = {lead for lead in words if _stem(lead) == _stem(word)} or words & {word[0]}
        found = {term: values[term] for term, lead in leads.items() if lead in alike}
        return Found(found, SHORT) if found and text[1:].islower() else None

    def near(self, column: ColumnInfo, text: str) -> list[str]:
        """A few values to suggest."""
        from rapidfuzz.process import extract

        names = sorted(set(self._candidates(column, [fold(text)], loose=True).values()))
        return [name for name, _, _ in extract(text, names, processor=fold, limit=3, score_cutoff=70)]

    def sample(self, column: ColumnInfo) -> Mapping[Term, str]:
        """All of a column's values, or if they are many those of its first rows."""
        if (values := self._catalog.values(column)) is not None:
            return values
        steps = (Where((column.edge,)), Slice("first", _SAMPLE), Follow((column.edge,)))
        return self._run(Plan(self._catalog.holders(column), steps))

    def hold_numbers(self, column: ColumnInfo) -> bool:
        """Whether text cells mostly start with one: `12 km`, `3rd`, `$5 (est.)`, `No. 4`."""
        return self._mostly(column, lambda name: bool(_NUMBERED.match(name)) and not _MONTH.search(name))

    def hold_times(self, column: ColumnInfo) -> bool:
        return self._mostly(column, lambda name: read_seconds(name) is not None)

    def hold_dates(self, column: ColumnInfo) -> bool:
        return self._mostly(column, lambda name: bool(_DATED.search(name) or _MONTH.search(name)))

    def _mostly(self, column: ColumnInfo, test: Callable[[str], bool]) -> bool:
        names = list(self.sample(column).values())[:_SAMPLE]
        return bool(names) and sum(map(test, names)) >= _MOST * len(names)

    def _candidates(self, column: ColumnInfo, phrases: list[str], loose: bool) -> Mapping[Term, str]:
        if (values := self._catalog.values(column)) is not None:
            return values
        graph = self._catalog.graph
        found = graph.lookup(phrases, "part" if loose else "exact", _LOOKED_UP)
        found += graph.lookup(phrases[:1], "near", _LOOKED_UP) if loose else []
        terms = {term for some in found for m in some for term in (m.term, Term(m.matched, Kind.TEXT))}
        among = Where((), Among(Plan(Nodes(tuple(sorted(terms))))))
        return self._run(Plan(self._catalog.holders(column), (Follow((column.edge,)), among)))

    def _run(self, plan: Plan) -> dict[Term, str]:
        (result,) = self._catalog.graph.run([plan], 0)
        return dict(zip(result.terms, result.names, strict=True))

    def _nearest(self, values: Mapping[Term, str], text: str) -> Found | None:
        """Names and numbers are alike in meaning and yet different, so only ordinary words are tried."""
        names = sorted(set(map(_fold, values.values())))
        if len(names) < 2 or not text.islower() or any(map(str.isdigit, text)):
            return None
        spelt_out = [_SEXES.get(name, name) for name in names] if set(_SEXES) <= set(names) else names
        vectors = self._encoder.embed([text, *spelt_out])
        (best, name), (second, _), *_ = sorted(
            zip(vectors[1:] @ vectors[0], names, strict=True), reverse=True
        )
        if best < _ALIKE or best - second < _CLEARLY:
            return None
        return Found(_those(values, lambda other: _fold(other) == name), MEANING)


def _those(values: Mapping[Term, str], test: Callable[[str], bool]) -> dict[Term, str]:
    return {term: name for term, name in values.items() if test(name)}


def _stem(word: str) -> str:
    """The consonants of a word less its ending, which forms share: wins, won and winner; loss and lost."""
    root = re.sub(r"(?<=..)(?:ings?|ers?|e[sd]|s|(?<=s)t|(?<=w)n)$", "", word)
    return re.sub(r"(.)\1+", r"\1", root[:1] + re.sub("[aeiou]", "", root[1:]))


def _is_slip(phrase: str, name: str) -> bool:
    """A slip never changes a number: Pump5 is not Pump4."""
    from rapidfuzz.distance import OSA

    slips = (len(phrase) >= 5 or (len(phrase) == 4 and phrase[0] == name[:1])) + (len(phrase) >= 9)
    close = OSA.distance(phrase, name, score_cutoff=slips) <= slips
    return close and re.sub(r"\D", "", phrase) == re.sub(r"\D", "", name)


def _is_short(short: str, long: str, few: bool) -> bool:
    """`NY` for New York and `Asst Prof` for assistant professor; among few values, `F` for female too."""
    parts, words = short.split(), long.split()
    if not parts or len(short) >= len(long) or any(map(str.isdigit, short + long)):
        return False
    if len(words) > 1 and "".join(parts) in _initials(words):
        return True
    if len(parts) != len(words) or not (few or len(parts) > 1):
        return False
    return all(
        re.match(".*".join(part) if len(part) <= 4 else part, word)
        for part, word in zip(parts, words, strict=True)
    )


def _initials(words: list[str]) -> Iterator[str]:
    yield "".join(word[0] for word in words)
    yield "".join(word[0] for word in words if word not in ("of", "and", "the"))
