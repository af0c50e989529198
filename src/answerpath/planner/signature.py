"""The kinds and units of a graph's relations, for checking a plan before it runs."""

from answerpath.core.graph import Graph
from answerpath.core.plan import Edge
from answerpath.core.plan.kinds import ANY, ENTITIES, KindError, Kinds
from answerpath.core.plan.spelling import quote
from answerpath.core.terms import Kind
from answerpath.language.units import read_unit, unit_of_heading

_UNIT = "unit"


class GraphSignature:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._relations = graph, graph.schema().relations

    def leads_to(self, edge: Edge) -> Kinds:
        if edge.relation not in self._relations:
            return ANY
        if (edge.inverse or edge.type) and not edge.qualifier:
            return ENTITIES
        kinds = self._graph.profiles([edge.untyped()])[0].kinds or ANY.kinds
        return Kinds(kinds, self.unit(edge) if Kind.NUMBER in kinds else "")

    def unit(self, edge: Edge) -> str:
        """The one unit of an edge's numbers, if they have one."""
        relation = self._relations[edge.relation]
        if _UNIT in relation.qualifiers and not edge.qualifier:
            stated = self._stated(relation.id)
            return stated[0] if len(stated) == 1 else ""
        unit = unit_of_heading(edge.qualifier or relation.name)
        return unit.symbol if unit else ""

    def dimension(self, unit: str) -> str:
        if known := read_unit(unit):
            return known.dimension
        relations = (key for key, relation in self._relations.items() if _UNIT in relation.qualifiers)
        if not any(unit in self._stated(relation) for relation in relations):
            raise KindError(f"{quote(unit)} is not a unit that is known, such as kg, km, hours, % or EUR")
        return unit

    def _stated(self, relation: str) -> tuple[str, ...]:
        return self._graph.profiles([Edge(relation, qualifier=_UNIT)])[0].examples
