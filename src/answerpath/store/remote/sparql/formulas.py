"""Formulas in SPARQL 1.1. A variable that is bound to no node holds `NOTHING`."""

from collections.abc import Callable
from typing import ClassVar

from answerpath.core.rdf import XSD
from answerpath.store.remote.formulas import Formula, Join, Rows, Writer
from answerpath.store.remote.sparql.terms import NOTHING, SparqlValue, bare_name, string
from answerpath.store.remote.sparql.triples import any_of, triple, typed
from answerpath.store.remote.survey import Survey


class SparqlWriter(Writer):
    TEMPLATES: ClassVar = {
        "true": "true",
        "false": "false",
        "null": NOTHING,
        "and": " && ",
        "or": " || ",
        "not": "(!({}))",
        "known": "COALESCE({}, false)",
        "present": f"(!sameTerm({{}}, {NOTHING}))",
        "if": "IF({}, {}, {})",
        "float": f"<{XSD}double>(STR({{}}))",
        "string": "STR({})",
        "parse": f"<{XSD}double>({{}})",
        "round": "ROUND({})",
        "absolute": "ABS({})",
        "floor": "FLOOR({})",
        "ceiling": "CEIL({})",
        "length": "STRLEN({})",
        "concatenate": "CONCAT({}, {})",
        "slice": "SUBSTR({}, {} + 1, {})",
        "cut to": "SUBSTR({}, 1, STRLEN({}))",
        "lower": "LCASE({})",
        "replace": "REPLACE({}, {}, {})",
        "matches": "REGEX({}, {})",
        "starts with": "STRSTARTS({}, {})",
        "ends with": "STRENDS({}, {})",
        "contains": "CONTAINS({}, {})",
    }

    def __init__(self, member: str, new_variable: Callable[[], str], survey: Survey) -> None:
        super().__init__(member, new_variable)
        self._survey = survey

    def rows(self, rows: Rows) -> str:
        patterns = []
        for join in rows.joins:
            end = self.write(join.end)
            if join.optional:  # an unbound variable would join with everything
                found = self._new_variable()
                patterns.append(f"OPTIONAL {{ {self._hop(join, found)} }}")
                patterns.append(f"BIND(COALESCE({found}, {NOTHING}) AS {end})")
            else:
                patterns.append(self._hop(join, end))
        return f"{' '.join(patterns)} FILTER({self.write(rows.test)})"

    def constant(self, value: str | float) -> str:
        return string(value) if isinstance(value, str) else f"({value:.17e})"

    def value(self, variable: Formula) -> SparqlValue:
        return SparqlValue(self.write(variable), self._survey)

    def kind(self, variable: Formula) -> str:
        return self.value(variable).kind()

    def some(self, join: Join, test: Formula) -> str:
        return f"EXISTS {{ {self._hop(join, self.write(join.end))} FILTER({self.write(test)}) }}"

    def named(self, node: str, test: Callable[[str], str]) -> str:
        if not self._survey.naming:
            return test(bare_name(node))
        label = self._new_variable()
        stated = f"{node} {any_of(self._survey.naming)} {label}"
        passes = f"EXISTS {{ {stated} FILTER({test(f'STR({label})')}) }}"
        return f"IF(EXISTS {{ {stated} }}, {passes}, {test(bare_name(node))})"

    def _hop(self, join: Join, end: str) -> str:
        pattern = triple(self.write(join.start), join.edge, end, self._survey)
        if join.edge.type:
            pattern += " " + typed(end, join.edge.type, self._new_variable(), self._survey)
        return pattern
