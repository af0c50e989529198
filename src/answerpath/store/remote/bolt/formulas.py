"""Formulas in Cypher, about members that are nodes. What an edge leads to from a node is a list."""

from collections.abc import Callable
from typing import ClassVar

from answerpath.store.remote.bolt.terms import CypherValue, Parameters, name_of, quoted, values_of
from answerpath.store.remote.formulas import MEMBER, Formula, Join, Rows, Writer
from answerpath.store.remote.survey import Survey


class CypherWriter(Writer):
    TEMPLATES: ClassVar = {
        "true": "true",
        "false": "false",
        "null": "null",
        "and": " AND ",
        "or": " OR ",
        "not": "(NOT {})",
        "known": "coalesce({}, false)",
        "present": "({} IS NOT NULL)",
        "if": "(CASE WHEN {} THEN {} ELSE {} END)",
        "float": "toFloat({})",
        "string": "toString({})",
        "parse": "toFloat({})",
        "round": "toFloat(round({}))",
        "absolute": "abs({})",
        "floor": "toFloat(floor({}))",
        "ceiling": "toFloat(ceil({}))",
        "length": "size({})",
        "concatenate": "({} + {})",
        "slice": "substring({}, {}, {})",
        "cut to": "left({}, coalesce(size({}), 0))",
        "lower": "toLower({})",
        "replace": "replace({}, {}, {})",
        "matches": "({} =~ {})",
        "starts with": "({} STARTS WITH {})",
        "ends with": "({} ENDS WITH {})",
        "contains": "({} CONTAINS {})",
    }

    def __init__(self, new_variable: Callable[[], str], survey: Survey, parameters: Parameters) -> None:
        super().__init__("x", new_variable)
        self._survey, self._parameters = survey, parameters
        self._nodes = {MEMBER}
        self._optional: set[Formula] = set()

    def rows(self, rows: Rows) -> str:
        clauses = []
        for join in rows.joins:
            ends = self._ends(join)
            if join.optional:
                self._optional.add(join.end)
                ends = f"CASE WHEN size({ends}) = 0 THEN [null] ELSE {ends} END"
            clauses.append(f"UNWIND {ends} AS {self.write(join.end)}")
        return f"{' '.join(clauses)} WITH * WHERE {self.write(rows.test)}"

    def constant(self, value: str | float) -> str:
        return self._parameters.add(value if isinstance(value, str) else float(value))

    def literal(self, variable: Formula) -> str:
        return "null" if variable in self._nodes else self.write(variable)

    def value(self, variable: Formula) -> CypherValue:
        return CypherValue(self.write(variable), self._parameters, is_node=variable in self._nodes)

    def kind(self, variable: Formula) -> str:
        return "0" if variable in self._nodes else f"({self.value(variable).kind()})"

    def some(self, join: Join, test: Formula) -> str:
        ends = self._ends(join)
        return f"(size([{self.write(join.end)} IN {ends} WHERE {self.write(test)}]) > 0)"

    def named(self, node: str, test: Callable[[str], str]) -> str:
        return test(name_of(node, self._survey))

    def _ends(self, join: Join) -> str:
        start, edge = self.write(join.start), join.edge
        if held := self._survey.properties.get(edge.relation):
            ends = f"([] + coalesce({values_of(start, held)}, []))"
        else:
            self._nodes.add(join.end)
            end, link = self._new_variable(), f"-[:{quoted(edge.relation)}]-"
            label = f":{quoted(edge.type)}" if edge.type else ""
            ends = f"[({start}){f'<{link}' if edge.inverse else f'{link}>'}({end}{label}) | {end}]"
        return (
            f"(CASE WHEN {start} IS NULL THEN [] ELSE {ends} END)" if join.start in self._optional else ends
        )
