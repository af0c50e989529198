"""Plans as people read and write them: with a graph's names in place of its ids."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from difflib import get_close_matches
from itertools import takewhile

from answerpath.core.errors import InputError
from answerpath.core.graph import Graph, Relation, Type
from answerpath.core.plan import (
    Aggregation,
    Among,
    Arithmetic,
    Best,
    Column,
    Compared,
    Comparison,
    Edge,
    Expression,
    Filter,
    Follow,
    Group,
    Having,
    Nodes,
    Order,
    Path,
    Plan,
    Table,
    Where,
    forms,
)
from answerpath.core.plan.kinds import KindError
from answerpath.core.plan.paths import EdgeToDates, EdgeToRows
from answerpath.core.plan.spelling import print_name, quote
from answerpath.core.plan.text import parse_plan, print_plan
from answerpath.core.plan.values_text import Doubts
from answerpath.core.terms import Kind, Term
from answerpath.language.names import fold, is_iri, local_name, name_from_id, plural, spaced
from answerpath.planner.plan_terms import SUGGESTIONS, Meanings, Rewriting, held, holds_names
from answerpath.planner.signature import GraphSignature
from answerpath.sources.vocabulary import singular

_BRACKETED = re.compile(r"[(\[][^()\[\]]+[)\]]$")  # the unit in `weight (kg)`

_Named = Mapping[str, Relation] | Mapping[str, Type]


def show_plan(plan: Plan, graph: Graph) -> str:
    """The plan as text, with each name that `read_plan` would resolve to the same thing, else the id."""
    return _shown(plan, graph, _names_of(plan, graph))


def present_plan(plan: Plan, graph: Graph) -> tuple[str, str]:
    """As `show_plan`, and its steps as one sentence. That asks nothing more of the graph."""
    names, relations = _names_of(plan, graph), graph.schema().relations
    steps = _steps(plan, graph, names, lambda e: Edge(_words(e.relation, relations), e.inverse, e.qualifier))
    sentence = ", then ".join(steps)
    return _shown(plan, graph, names), f"{sentence[0].upper()}{sentence[1:]}."


def _shown(plan: Plan, graph: Graph, names: Mapping[Term, str]) -> str:
    nodes = Meanings(graph, (name for term, name in names.items() if Term(name) != term))

    def term(term: Term, wanted: Kind) -> Term:
        name = names.get(term)
        if name is None or Term(name) == term:
            return term
        return Term(name) if nodes.meanings(name, wanted) == [term] else term

    def name(identifier: str, known: _Named) -> str:
        shown = known[identifier].name if identifier in known else identifier
        return shown if _ids(shown, known) == [identifier] else identifier

    schema = graph.schema()
    naming = Rewriting(
        graph,
        term,
        lambda edge: replace(edge, relation=name(edge.relation, schema.relations)),
        lambda type_: name(type_, schema.types),
    )
    return print_plan(naming.plan(plan))


def read_plan(text: str, graph: Graph) -> Plan:
    """Parse a plan that gives entities, relations and types by id or by name.

    A name that the graph lacks, or gives to several things, is an `InputError` that says what to write.
    So is a plan that asks of some values what their kind does not allow.
    """
    schema = graph.schema()
    relations = _relations(graph)

    def edge(edge: Edge) -> Edge:
        empty = not _ids(edge.relation, schema.relations) or edge.relation in relations
        relation = relations[_one_id(edge.relation, relations if empty else schema.relations, "relation")]
        if not edge.qualifier or edge.qualifier in relation.qualifiers:
            return replace(edge, relation=relation.id)
        properties = {name: Relation(name, name) for name in relation.qualifiers}
        what = f"property of {print_name(relation.name)}"
        return replace(edge, relation=relation.id, qualifier=_one_id(edge.qualifier, properties, what))

    types = {**{empty.id: empty for empty in schema.empty_types}, **schema.types}
    plan = Rewriting(graph, edge=edge, type=lambda name: _one_id(name, types, "type")).plan(
        parse_plan(text, _GraphDoubts(graph))
    )
    nodes = Meanings(graph, (term.key for term in _terms_of(plan, graph) if term.kind is Kind.ENTITY))
    plan = Rewriting(graph, nodes.resolve, reading=True).plan(plan)
    try:
        plan.check(GraphSignature(graph))
        _check_aggregates(plan, graph)
    except KindError as error:
        raise KindError(_with_names(str(error), schema.relations)) from None
    return plan


def _relations(graph: Graph) -> dict[str, Relation]:
    """With the columns that hold no value."""
    schema = graph.schema()
    return {**schema.relations, **{name: Relation(name, name) for name in schema.empty_relations}}


def _with_names(message: str, relations: Mapping[str, Relation]) -> str:
    for key, relation in relations.items():
        if key != relation.name and is_iri(key):
            message = message.replace(quote(key), print_name(relation.name))
    return message


def _check_aggregates(plan: Plan, graph: Graph) -> None:
    """Refuse `price > average(price)` where each member has one price, which is then its own average."""
    for inner in (part for part in plan.walk() if isinstance(part, Plan)):
        for step in takewhile(lambda step: not isinstance(step, Group), (*inner.steps, inner.end)):
            for part in step.walk() if isinstance(step, Filter | Table | Best | Order) else ():
                match part:
                    case Compared(_, Column() as own, Aggregation() as all_) | Arithmetic(
                        _, Column() as own, Aggregation() as all_
                    ) if all_.value == own and all_.function != "count" and _is_single(own.path, graph):
                        raise KindError(
                            f"{all_.text()} is of each member's own {own.text()}; for that of a whole set, "
                            f"write a plan: ({inner.start.statement()} | {all_.text()})"
                        )


def _is_single(path: Path, graph: Graph) -> bool:
    """Whether the path leads from any node to at most one."""
    if not path or any(edge.inverse or edge.relation not in graph.schema().relations for edge in path):
        return False
    return all(profile.facts == profile.sources for profile in graph.profiles([e.untyped() for e in path]))


def describe_plan(plan: Plan, graph: Graph) -> list[str]:
    """The plan's steps in plain words, for people who do not read plans."""
    steps = _steps(plan, graph, _names_of(plan, graph), lambda edge: _said(edge, graph))
    return [clause[0].upper() + clause[1:] for clause in steps]


def _steps(plan: Plan, graph: Graph, names: Mapping[Term, str], say: Callable[[Edge], Edge]) -> list[str]:
    types = graph.schema().types
    naming = Rewriting(
        graph,
        lambda term, _: Term(names.get(term) or name_from_id(term.key), term.kind),
        say,
        lambda type_: singular(_words(type_, types)),
    )
    return naming.plan(forms.with_keys(plan)).instructions()


def _words(identifier: str, known: _Named) -> str:
    return spaced(known[identifier].name if identifier in known else local_name(identifier))


def _said(edge: Edge, graph: Graph) -> Edge:
    """A link between tables is told by what it reaches: `customer_id` is a customer, or backwards orders."""
    schema, kinds = graph.schema(), GraphSignature(graph).leads_to(edge).kinds
    words = _words(edge.relation, schema.relations)
    if edge.relation in schema.relations and not edge.qualifier:
        noun = words.removesuffix(" id")
        forwards, backwards = graph.profiles([Edge(edge.relation), Edge(edge.relation, True)])
        parent = next((key for key in forwards.types if singular(_words(key, schema.types)) == noun), None)
        if not edge.inverse and Kind.ENTITY in forwards.kinds and (parent or noun != words):
            return EdgeToRows(noun)
        # A key has the same heading in its own table, where it leads to no row.
        keyed = parent if forwards.kinds != {Kind.ENTITY} else None
        reached = [edge.type] if edge.type else [key for key in backwards.types if key != keyed]
        if edge.inverse and len(reached) == 1 and Kind.ENTITY in forwards.kinds:
            rows = plural(_words(reached[0], schema.types))
            return EdgeToRows(rows if parent else f"{rows} (by “{words}”)")
    return (EdgeToDates if kinds == {Kind.DATE} else Edge)(words, edge.inverse, edge.qualifier)


def _ids(name: str, known: _Named) -> list[str]:
    """The relations or types that a name means: those that it matches most strictly."""
    if name in known:
        return [name]
    if exact := [key for key, item in known.items() if item.name == name]:
        return exact
    if by_iri := [key for key in known if local_name(key) == name]:
        return by_iri
    loose = _loosely(name)
    if not loose:
        return []
    return (
        [key for key, item in known.items() if loose == _loosely(item.name)]
        or [key for key, item in known.items() if loose in map(_loosely, item.aliases)]
        or [key for key, item in known.items() if loose == _loosely(_BRACKETED.sub("", item.name))]
    )


def _loosely(name: str) -> str:
    return fold(name).replace(" ", "")


def _one_id(name: str, known: _Named, what: str) -> str:
    ids = _ids(name, known)
    if len(ids) == 1:
        return ids[0]
    if ids:
        choices = ", ".join(map(print_name, ids))
        raise InputError(f"more than one {what} is called {quote(name)}; write one of: {choices}")
    names = {fold(item.name): item.name for item in known.values()}
    near = get_close_matches(fold(name), names, SUGGESTIONS)
    near += [other for other in names if fold(name) in other and other not in near]
    if near:
        hint = f"did you mean {', '.join(print_name(names[n]) for n in near[:SUGGESTIONS])}?"
    elif names:
        some = [print_name(name) for name in list(names.values())[: 2 * SUGGESTIONS]]
        hint = f"it has {', '.join(some)}{' and more' if len(some) < len(names) else ''}"
    else:
        hint = "it has none"
    if "-" in name and all(_ids(part, known) or part.isdigit() for part in name.split("-")):
        hint = "to subtract, put spaces around the minus sign"
    raise InputError(f"the graph has no {what} called {quote(name)}; {hint}")


def _terms_of(plan: Plan, graph: Graph) -> list[Term]:
    """The entities and texts that a plan holds. Other values need no name."""
    terms: dict[Term, None] = {}

    def collect(term: Term, _: Kind) -> Term:
        terms[term] = None
        return term

    Rewriting(graph, collect).plan(plan)
    return [term for term in terms if term.kind in (Kind.ENTITY, Kind.TEXT)]


def _names_of(plan: Plan, graph: Graph) -> dict[Term, str]:
    return held(graph, _terms_of(plan, graph))


class _GraphDoubts(Doubts):
    """Each doubtful spelling is read in the way that can give a result on this graph."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._relations = graph, graph.schema().relations

    def divides(self, before: Edge, spaced: bool) -> bool:
        if not (edge := self._known(before)):
            return spaced
        kinds = GraphSignature(self._graph).leads_to(edge)
        return kinds.may_be(Kind.NUMBER) and (spaced or not kinds.may_be(Kind.ENTITY))

    def is_relation(self, word: str, left: Expression, operator: Comparison) -> bool:
        if not _ids(word, self._relations):
            return False
        if operator not in ("=", "!=") or not isinstance(left, Column):
            return True
        nodes = Plan(Nodes(tuple(Meanings(self._graph, [word]).meanings(word, Kind.ENTITY))))
        if left.path and (edge := self._known(left.path[-1])):
            nodes = Plan(Having(edge), (Follow((edge,)), Where((), Among(nodes))))
        return not self._graph.explore([nodes])[0].size

    def holds_codes(self, left: Expression) -> bool:
        edge = self._known(left.path[-1]) if isinstance(left, Column) and left.path else None
        return edge is not None and holds_names((edge,), self._graph)

    def _known(self, edge: Edge) -> Edge | None:
        ids = _ids(edge.relation, self._relations)
        return Edge(ids[0], edge.inverse, edge.qualifier) if len(ids) == 1 else None
