"""A question's words as a condition on what they are compared with."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Literal

from answerpath.core.plan import Call, Column, Comparison, Condition, Constant, Matches, Nodes, Plan, forms
from answerpath.core.plan.conditions import all_of, any_of, negation
from answerpath.core.plan.spelling import listed
from answerpath.core.terms import Kind, Term
from answerpath.language.dates import find_dates
from answerpath.language.names import fold
from answerpath.language.periods import Period, Season, read_period
from answerpath.models.encoder import Encoder
from answerpath.planner.graphs.linking.variants import singulars
from answerpath.planner.network.schema import ColumnInfo
from answerpath.planner.tables.amounts import amount_for, number
from answerpath.planner.tables.bounds import against, days_of_year, during, ranged, readings, seconds_for
from answerpath.planner.tables.cells import MEANING, PART, VARIANT, Cells, Found
from answerpath.planner.tables.mentions import ValueFinder
from answerpath.planner.tables.operands import Operand, Resolved, Unresolved, cell_of

_YES, _NO = frozenset({"yes", "y", "true", "t", "1"}), frozenset({"no", "n", "false", "f", "0"})
_SEPARATOR = re.compile(r"(\s*(?:,(?!\d{3}\b)|;)\s*(?:(?:and|or|nor)\s+)?|\s+(?:and|or|nor|&)\s+)", re.I)
SECONDS = "seconds"
_LONGEST_NAME = 4  # pieces between separators
_MONTH_DAY = re.compile(r"[a-z]+\.? \d\d?(?:st|nd|rd|th)?|\d\d?(?:st|nd|rd|th)? (?:of )?[a-z]+", re.I)
_LEADS: dict[str, Comparison] = {"since": ">=", "after": ">", "before": "<", "until": "<=", "by": "<="}


class Resolver:
    def __init__(self, finder: ValueFinder, today: date, encoder: Encoder) -> None:
        self.catalog, self.today, self.cells = finder.catalog, today, Cells(finder, encoder)
        self.asks_whether = False  # then a value that no row has gives a no, unless it is to name a row

    def compare(self, sign: Comparison, operand: Operand, words: str) -> Resolved:
        """Raises `Unresolved`."""
        text = unquoted(words)
        if sign not in ("=", "!="):
            found = self._measured(sign, self.keyed(operand), text) or self._alphabetical(sign, operand, text)
            if found is None:
                raise self._unresolved(operand, text)
            return found
        items = self._items(operand, text)
        said = listed([item.said for item in items], "or" if sign == "=" else "and")
        fit, among = min(item.fit for item in items), [item.among for item in items if item.among]
        condition = any_of(item.condition for item in items)
        if len(among) == len(items) and len({one for one, _ in among}) == 1:
            operand, terms = among[0][0], tuple(dict.fromkeys(term for _, some in among for term in some))
            if sign == "!=" and not (operand.column and operand.column.many):
                others = (forms.compared("!=", operand.expression, Constant(term)) for term in terms)
                return Resolved(all_of(others), fit, said, sign)
            condition = _one_of(operand, terms)
        if sign == "=":
            return Resolved(condition, fit, said, items[0].sign)
        known = negation(forms.missing(operand.expression))
        return Resolved(all_of([known, negation(condition)]), fit, said, sign)

    def flag(self, operand: Operand, wanted: bool) -> Resolved:
        said = "yes" if wanted else "no"
        values = self.cells.sample(operand.column) if operand.column else {}
        if operand.kind == "number":
            return Resolved(forms.compared("!=" if wanted else "=", operand.expression, number(0)), 1, said)
        if operand.kind == "truth" and len(values) != 1:
            return _equal(operand, Found({Term(str(wanted).lower(), Kind.BOOLEAN): said}, 1))
        yes, no = ({t: name for t, name in values.items() if fold(name) in some} for some in (_YES, _NO))
        if own := yes if wanted else no:
            return _equal(operand, Found(own, 1))
        if other := no if wanted else yes:  # a column that is left blank for the rest
            return Resolved(negation(_one_of(operand, tuple(other))), VARIANT, said)
        absent = forms.missing(operand.expression)
        return Resolved(negation(absent) if wanted else absent, MEANING, "known" if wanted else "missing")

    def holding(
        self, how: Literal["contains", "starts with", "ends with"], of: Operand, words: str
    ) -> Resolved:
        part = unquoted(words).strip("%")
        values = self.catalog.values(of.column) if of.column and of.kind != "link" else None
        names = [name.casefold() for name in (values or {}).values()]
        if of.kind == "date" and not any(part.casefold() in name for name in names):
            return self.compare("=", of, part)
        spellings = (one for one in (part, *singulars(part)) if any(one.casefold() in name for name in names))
        spelt = next(spellings, None)
        if not spelt and of.column and names and (found := self.cells.leading(of.column, part)):
            return _equal(of, found)
        part = spelt or part
        plain = how == "contains" and of.kind in ("text", "link")
        condition = forms.contains(of.expression, part) if plain else Matches(how, of.expression, part)
        return Resolved(condition, 1, f"“{part}”")

    def keyed(self, operand: Operand) -> Operand:
        """A link as the key that it stands for."""
        seen = set()
        while operand.table not in seen and isinstance(operand.expression, Column) and operand.table:
            seen.add(operand.table)
            if key := self.catalog.key(operand.table):
                operand = cell_of(operand.expression.path, key)
        return operand

    def numeric(self, operand: Operand) -> Operand:
        """Text cells as the numbers in them, if they mostly have one. Times are seconds."""
        if operand.kind == "text" and operand.column and self.cells.hold_times(operand.column):
            seconds = Call(SECONDS, (operand.expression,))
            return Operand(seconds, "number", column=operand.column, part=SECONDS)
        if operand.kind == "text" and operand.column and self.cells.hold_numbers(operand.column):
            return Operand(Call("number", (operand.expression,)), "number", column=operand.column)
        return operand

    def _items(self, operand: Operand, text: str) -> list[Resolved]:
        """The whole if it is one value, else each of a list, in which a name may hold `and` or a comma."""
        if found := self._one(operand, text, guess=False):
            return [found]
        pieces, items, at = _SEPARATOR.split(text), [], 0
        while at < len(pieces):
            ends = range(min(at + 2 * _LONGEST_NAME - 1, len(pieces)), at, -2)
            runs = ((end, self._one(operand, unquoted("".join(pieces[at:end])), guess=False)) for end in ends)
            end, found = next((run for run in runs if run[1]), (at + 1, None))
            if not found and len(pieces) > 1 and (whole := self._one(operand, text, guess=True)):
                return [whole]
            piece = unquoted(pieces[at])
            items.append(found or self._one(operand, piece, guess=True) or self._absent(operand, piece))
            at = end + 1
        return items

    def _absent(self, operand: Operand, text: str) -> Resolved:
        column = operand.column
        if not (self.asks_whether and column and operand.kind == "text") or column.is_name or column.is_key:
            raise self._unresolved(operand, text)
        return _equal(operand, Found({Term(text, Kind.TEXT): text}, MEANING))

    def _one(self, operand: Operand, text: str, guess: bool) -> Resolved | None:
        if not guess and operand.kind in ("number", "date") and (found := self._measured("=", operand, text)):
            return found
        if operand.kind == "truth" and fold(text) in _YES | _NO | {fold(operand.heading)}:
            return self.flag(operand, fold(text) not in _NO)
        if (
            operand.table
            and self.catalog.is_graph
            and (named := self.cells.entities(operand.table, text, guess))
        ):
            return _equal(operand, named)
        choices = list(self._choices(operand))
        for choice, column in choices:
            if column.kind in ("number", "date") and choice is not operand:
                if (
                    not guess
                    and re.fullmatch(r"[\d.-]+", text)
                    and (found := self._measured("=", choice, text))
                ):
                    return found
            elif cells := (self.cells.guessed if guess else self.cells.spelt)(column, text):
                return _equal(choice, cells)
            elif not guess and (found := self._full_name(choice, column, text)):
                return found
        if guess or operand.kind == "date" or not operand.column:
            return None
        if fold(text) in _YES | _NO and (found := self.flag(operand, fold(text) in _YES)).fit > MEANING:
            return found
        return self._measured("=", self.keyed(operand), text) if operand.kind != "number" else None

    def _choices(self, operand: Operand) -> Iterator[tuple[Operand, ColumnInfo]]:
        """Where to look: a row goes by its name, then by its key."""
        if operand.table and isinstance(operand.expression, Column):
            names = [column for column in self.catalog.table(operand.table).columns if column.is_name]
            for choice in (*(cell_of(operand.expression.path, name) for name in names), self.keyed(operand)):
                if choice.column and choice is not operand:
                    yield choice, choice.column
        if operand.column:
            yield operand, operand.column

    def _full_name(self, operand: Operand, column: ColumnInfo, text: str) -> Resolved | None:
        """`Ann Lee`, where one column has first names and another last names."""
        words = re.sub(r"['’]s$", "", text).split()
        columns = self.catalog.table(column.item.table).columns
        parts = [c for c in columns if c.kind == "text" and (c.is_name or "name" in c.name.lower())]
        if operand.row is None or column not in parts or not 1 < len(words) <= _LONGEST_NAME:
            return None
        halves = [(" ".join(words[:cut]), " ".join(words[cut:])) for cut in range(1, len(words))]
        for ours, theirs in (*halves, *(pair[::-1] for pair in halves)):
            if own := self.cells.spelt(column, ours):
                for other in parts:
                    if other != column and (rest := self.cells.spelt(other, theirs)):
                        both = _equal(operand, own), _equal(cell_of(operand.row, other), rest)
                        said = f"{both[0].said} and {cell_of((), other).heading} is {both[1].said}"
                        return Resolved(all_of(one.condition for one in both), min(own.fit, rest.fit), said)
        return None

    def _measured(self, sign: Comparison, operand: Operand, text: str) -> Resolved | None:
        """Against a number, a date or a period."""
        lead, _, rest = text.partition(" ")
        if lead.lower() in _LEADS:
            sign, text = _LEADS[lead.lower()], rest
        period, column = read_period(text, self.today), operand.column
        if operand.whole and period:
            return self._measured(sign, operand.whole, text)
        if operand.kind == "date":
            moment = next((key for *_, key in find_dates(text) if "T" in key), None)
            if moment:
                return against(sign, operand, Constant(Term(moment, Kind.DATE)))
            return during(sign, operand, period) if period else None
        is_text = operand.kind in ("text", "link")
        dated = is_text and column and period and self.cells.hold_dates(column)
        if column and dated and isinstance(period, Period) and not re.search(r"\d{4}", text):
            days = days_of_year(sign, self.catalog.values(column) or {}, period)
            if days is not None and _MONTH_DAY.fullmatch(text):
                return Resolved(_one_of(operand, days), VARIANT, text, sign)
        if column and period and dated and (found := self._written_dates(sign, operand, column, period)):
            return found
        if column and (timed := self.numeric(operand)).part == SECONDS:
            bound = seconds_for(text, self.cells.sample(column).values())
            return None if bound is None else against(sign, timed, number(bound), text)
        if isinstance(period, Season):
            named = period.part in fold(operand.heading) and operand.kind == "number"
            return ranged(sign, operand, number(period.first), number(period.last), text) if named else None
        if (operand := self.numeric(operand)).kind != "number":
            return None
        if period and not text.isdigit():
            first, last = period.keys()
            return ranged(sign, operand, number(int(first)), number(int(last))) if first.isdigit() else None
        cells = list(self.cells.sample(column).values())[:100] if column and not text.isdigit() else []
        if is_text and sign == "=" and not re.fullmatch(r"\W*\d[\d.,]*\s?\S*|[a-z]+", text):
            return None
        amount = amount_for(operand, text, cells)
        return against(sign, operand, amount) if amount else None

    def _written_dates(
        self, sign: Comparison, operand: Operand, column: ColumnInfo, period: Period | Season
    ) -> Resolved | None:
        """Text cells that hold a date among other words, or in a spelling that was left unread."""
        said = during(sign, operand, period).said
        first, last = period.keys() if isinstance(period, Period) else ("", "")
        is_year = sign == "=" and first == last and first.isdigit()
        if is_year and any(first in name for name in self.cells.sample(column).values()):
            return Resolved(forms.contains(operand.expression, first), VARIANT, said)
        if (values := self.catalog.values(column)) is None:
            return None
        verdicts = {term: set(readings(sign, name, period)) for term, name in values.items()}
        if not any(verdicts.values()) or any(len(both) > 1 for both in verdicts.values()):
            return None
        terms = tuple(term for term, passes in verdicts.items() if passes == {True})
        return Resolved(_one_of(operand, terms), PART, said, sign)

    def _alphabetical(self, sign: Comparison, operand: Operand, text: str) -> Resolved | None:
        if operand.kind != "text" or not operand.column:
            return None
        if len(text) > 1 and not (self.cells.spelt(operand.column, text) or re.fullmatch(r"[\d:]+", text)):
            return None
        condition = forms.compared(sign, operand.expression, Constant(Term(text, Kind.TEXT)))
        return Resolved(condition, PART, f"“{text}”", sign)

    def _unresolved(self, operand: Operand, text: str) -> Unresolved:
        if operand.kind in ("number", "date"):
            reason = f"“{text}” cannot be read as one {operand.kind} for {operand.heading}."
            return Unresolved(text, operand.heading, reason=reason)
        near = [name for _, column in self._choices(operand) for name in self.cells.near(column, text)]
        return Unresolved(text, operand.heading, list(dict.fromkeys(near))[:3])


def unquoted(words: str) -> str:
    found = re.fullmatch(r"""["'“‘`]+([^"“”]*?)["'”’`]+""", words := words.strip())
    return found[1].strip() if found and not re.search(r"['’]\W.* ['‘]", found[1]) else words


def _one_of(operand: Operand, terms: Sequence[Term]) -> Condition:
    if len(terms) == 1:
        return forms.compared("=", operand.expression, Constant(terms[0]))
    return forms.within(operand.expression, Plan(Nodes(tuple(terms))))


def _equal(operand: Operand, found: Found) -> Resolved:
    terms = tuple(found.values)
    return Resolved(_one_of(operand, terms), found.fit, _names(found.values), among=(operand, terms))


def _names(values: Mapping[Term, str], most: int = 5) -> str:
    names = [*dict.fromkeys(name if t.kind is Kind.BOOLEAN else f"“{name}”" for t, name in values.items())]
    return listed(names if len(names) <= most + 1 else [*names[:most], f"{len(names) - most} others"], "or")
