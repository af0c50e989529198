"""Terms and values in SPARQL. All text from a user or a server enters a query through `iri` or `string`."""

import re
from collections.abc import Iterable
from decimal import Decimal

from answerpath.core.rdf import RDF, UNIT_TYPES, XSD, kind_of
from answerpath.core.terms import Kind, Term
from answerpath.store.remote.survey import Survey

NOTHING = "<urn:answerpath:nothing>"
_IRI = re.compile(r'[A-Za-z][A-Za-z0-9+.-]*:(?:[^\x00-\x20<>"{}|^`\\%\x7f-\x9f]|%[0-9A-Fa-f]{2})*')
_LANGUAGE = re.compile(r"[A-Za-z]+(?:-[A-Za-z0-9]+)*")
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t", "\0": " "})
_DATE_TYPES = {0: ("gYear",), 1: ("gYearMonth",), 2: ("date",)}  # by the hyphens after the year
_MOST_LANGUAGES = 8


def is_writable(identifier: str) -> bool:
    return _IRI.fullmatch(identifier) is not None


def iri(identifier: str) -> str:
    """What cannot be written as an IRI is in no graph."""
    return f"<{identifier}>" if is_writable(identifier) else NOTHING


def string(text: str) -> str:
    # Servers may expand \u escapes before they parse, even one that follows a backslash.
    escaped = text.translate(_ESCAPES).replace("\\u", "\\\\u0075").replace("\\U", "\\\\u0055")
    return f'"{escaped}"'


def spellings(term: Term, survey: Survey) -> list[str]:
    """The ways in which this graph may write a term. A value's key has lost its datatype and language."""
    if term.kind == Kind.ENTITY:
        return [iri(term.key)]
    datatypes = [datatype for datatype in survey.datatypes if kind_of(datatype) == term.kind]
    texts, plain = [term.key], []
    if term.kind == Kind.TEXT:
        languages = [language for language in survey.languages if _LANGUAGE.fullmatch(language)]
        if len(languages) > _MOST_LANGUAGES:
            languages = [language for language in languages if language.split("-")[0] in ("en", "mul")]
        plain = [string(term.key) + tag for tag in ("", *(f"@{language}" for language in languages))]
        datatypes = [one for one in datatypes if one not in (XSD + "string", RDF + "langString")]
    elif term.kind == Kind.DATE:
        wanted = (
            ("dateTime", "dateTimeStamp") if "T" in term.key else _DATE_TYPES.get(term.key[1:].count("-"), ())
        )
        datatypes = [datatype for datatype in datatypes if datatype.removeprefix(XSD) in wanted]
        texts.append(term.key + "Z")
    elif term.kind == Kind.NUMBER:
        fractional = [one for one in datatypes if not re.search("(?i)integer$|int$|long$|short$|byte$", one)]
        if "." in term.key:
            datatypes = fractional
        else:
            plain = [f"{string(term.key + '.0')}^^{iri(datatype)}" for datatype in fractional]
    return plain + [f"{string(text)}^^{iri(datatype)}" for datatype in datatypes for text in texts]


def listed(variable: str, spelt: Iterable[str]) -> str:
    return f"VALUES {variable} {{ {' '.join(dict.fromkeys(spelt)) or NOTHING} }}"


def bare_name(variable: str) -> str:
    """The name of an entity that has no label."""
    return f'COALESCE(REPLACE(REPLACE(STR({variable}), "^.*[/#:]", ""), "_|%20", " "), "")'


class SparqlValue:
    """A `comparisons.Value`."""

    either, both, unequal, negation = " || ", " && ", "!=", "!"

    def __init__(self, variable: str, survey: Survey) -> None:
        self._variable, self._survey = variable, survey
        self.never = f"STRLEN(STR({variable})) < 0"  # Virtuoso fails on a filter that it can see is false
        self._dates = [iri(datatype) for datatype in survey.datatypes if kind_of(datatype) == Kind.DATE]
        self.number, self.is_number = variable, f"isNumeric({variable})"
        if any(datatype.startswith(UNIT_TYPES) for datatype in survey.datatypes):
            self.number = f"IF({self.is_number}, {variable}, <{XSD}double>(STR({variable})))"
            unit = f"isLiteral({variable}) && STRSTARTS(STR(DATATYPE({variable})), {string(UNIT_TYPES)})"
            self.is_number = f"({self.is_number} || ({unit}))"
        self.year = f'<{XSD}integer>(REPLACE(STR({variable}), "^[+]?(-?[0-9]+).*$", "$1"))'
        zoneless = f'REPLACE(STR({variable}), "([.][0-9]+)?(Z|[-+][0-9][0-9]:[0-9][0-9])$|[.][0-9]+$", "")'
        self._rest = f'REPLACE({zoneless}, "^[-+]?[0-9]+(.*)$", "$1")'

    def if_number(self, test: str, whole: bool = False) -> str:
        if whole:
            test = f"{self.number} = FLOOR({self.number}) && {test}"
        return f"IF({self.is_number}, {test}, false)"

    def if_date(self, test: str) -> str:
        return f"IF({self._is_date()}, {test}, false)" if self._dates else self.never

    def rest(self, operator: str, bound: str) -> str:
        own = self._rest
        return f"SUBSTR({own}, 1, {len(bound)}) {operator} SUBSTR({string(bound)}, 1, STRLEN({own}))"

    def literal(self, number: Decimal) -> str:
        return format(number, "f")

    def same(self, term: Term) -> str:
        if term.kind == Kind.TEXT:  # in any language
            return f"{self.is_text()} && STR({self._variable}) = {string(term.key)}"
        return " || ".join(
            f"sameTerm({self._variable}, {one})" for one in spellings(term, self._survey) or [NOTHING]
        )

    def has_key(self) -> str:
        return f"({self.is_number} || {self._is_date()})" if self._dates else self.is_number

    def key(self) -> str:
        """A number, or a date as its year with the other digits for a fraction."""
        if not self._dates:
            return self.number
        fraction = f'<{XSD}decimal>(CONCAT("0.", REPLACE({self._rest}, "[^0-9]", ""), "0"))'
        return f"IF({self.is_number}, {self.number}, {self.year} + {fraction})"

    def kind(self) -> str:
        kind = f"IF({self.is_text()}, {Kind.TEXT:d}, {Kind.BOOLEAN:d})"
        kind = f"IF({self._is_date()}, {Kind.DATE:d}, {kind})" if self._dates else kind
        kind = f"IF({self.is_number}, {Kind.NUMBER:d}, {kind})"
        return f"IF(isLiteral({self._variable}), {kind}, {Kind.ENTITY:d})"

    def is_text(self) -> str:
        others = [iri(datatype) for datatype in self._survey.datatypes if kind_of(datatype) != Kind.TEXT]
        return f"isLiteral({self._variable}) && !({self._typed(others or [NOTHING])})"

    def _is_date(self) -> str:
        return f"(isLiteral({self._variable}) && {self._typed(self._dates)})"

    def _typed(self, datatypes: list[str]) -> str:
        return f'LANG({self._variable}) = "" && DATATYPE({self._variable}) IN ({", ".join(datatypes)})'
