"""Terms and values in Cypher. Values are always parameters, and names of the schema are always quoted."""

from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from math import isfinite

from answerpath.core.rdf import XSD, literal_value
from answerpath.core.terms import Kind, Term, number_key
from answerpath.store.remote.survey import Property, Survey

_LARGEST_INTEGER = 2**63 - 1


class Parameters(dict[str, object]):
    def add(self, value: object) -> str:
        self[name := f"p{len(self)}"] = value
        return f"${name}"


def quoted(name: str) -> str:
    # Neo4j expands \u escapes before it looks for the closing mark.
    return "`" + name.replace("\\u", "\\u005Cu").replace("`", "``") + "`"


def values_of(node: str, held: Property) -> str:
    """What to unwind for a property's values. The property with no key stands for a node's labels."""
    return f"{node}.{quoted(held.key)}" if held.key else f"labels({node})"


def name_of(node: str, survey: Survey) -> str:
    names = [f"toStringOrNull({values_of(node, survey.properties[key])})" for key in survey.naming]
    return f"coalesce({', '.join([*names, f'elementId({node})'])})"


def to_value(term: Term) -> object:
    if term.kind == Kind.NUMBER:
        whole = "." not in term.key and abs(Decimal(term.key)) <= _LARGEST_INTEGER
        return int(term.key) if whole else float(term.key)
    if term.kind == Kind.DATE:
        with suppress(ValueError):
            return (datetime if "T" in term.key else date).fromisoformat(term.key)
    return term.key == "true" if term.kind == Kind.BOOLEAN else term.key


def to_term(value: object) -> Term:
    """Times of day, durations and points become text."""
    if isinstance(value, bool):
        return Term(str(value).lower(), Kind.BOOLEAN)
    if isinstance(value, int | float) and isfinite(value):
        return Term(number_key(value), Kind.NUMBER)
    if hasattr(value, "iso_format"):
        key, kind = literal_value(value.iso_format(), XSD + "dateTime")
        return Term(key, Kind(kind))
    return Term(str(value), Kind.TEXT)


class CypherValue:
    """A `comparisons.Value`. A test that mixes types gives null, which is how types are told apart."""

    either, both, unequal, negation, never = " OR ", " AND ", "<>", "NOT ", "false"

    def __init__(self, variable: str, parameters: Parameters, *, is_node: bool = False) -> None:
        self._parameters, self._node = parameters, variable if is_node else None
        self.number = variable = "null" if is_node else variable
        self._text = f"toStringOrNull({variable})"
        self.is_number = f"({variable} < 0 OR {variable} >= 0)"
        self._is_date = f"({self._text} <> {variable} AND {self._text} =~ '[0-9]{{4}}-[0-9]{{2}}-.*')"
        self.year = f"toInteger(left({self._text}, 4))"
        self._rest = f"substring({self._text}, 4, 15)"

    def if_number(self, test: str, whole: bool = False) -> str:
        if whole:
            test = f"{self.number} = floor({self.number}) AND {test}"
        return f"CASE WHEN {self.is_number} THEN {test} ELSE false END"

    def if_date(self, test: str) -> str:
        return f"CASE WHEN {self._is_date} THEN {test} ELSE false END"

    def rest(self, operator: str, bound: str) -> str:
        other = f"left({self._parameters.add(bound)}, size({self._rest}))"
        return f"left({self._rest}, {len(bound)}) {operator} {other}"

    def literal(self, number: Decimal) -> str:
        return self._parameters.add(to_value(Term(number_key(number), Kind.NUMBER)))

    def same(self, term: Term) -> str:
        if bool(self._node) == bool(term.kind):
            return "false"
        own = f"elementId({self._node})" if self._node else self.number
        return f"{own} = {self._parameters.add(to_value(term))}"

    def text(self) -> str:
        """The value if it is text, else null."""
        return f"CASE WHEN {self._text} = {self.number} THEN {self._text} END"

    def key(self) -> str:
        """A number, or a date as its year with the other digits for a fraction; else null."""
        digits = f"replace(replace(replace({self._rest}, '-', ''), ':', ''), 'T', '')"
        dated = f"toFloat(left({self._text}, 4) + '.' + left({digits}, 10))"
        return f"CASE WHEN {self.is_number} THEN {self.number} WHEN {self._is_date} THEN {dated} END"

    def kind(self) -> str:
        return (
            f"CASE WHEN {self.is_number} THEN {Kind.NUMBER:d} WHEN {self._is_date} THEN {Kind.DATE:d} "
            f"WHEN {self.number} IN [true, false] THEN {Kind.BOOLEAN:d} ELSE {Kind.TEXT:d} END"
        )
