"""Plans as people read and write them: with a graph's names in place of its ids."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from itertools import compress
from typing import Any

from answerpath.core.errors import InputError
from answerpath.core.graph import Graph, Relation, Type
from answerpath.core.plan import (
    Among,
    Between,
    Column,
    Compare,
    Compared,
    Comparison,
    Condition,
    Constant,
    Edge,
    Expression,
    Filter,
    Follow,
    Having,
    Instances,
    Nodes,
    OfType,
    Operator,
    Path,
    Plan,
    Unite,
    Where,
    forms,
)
from answerpath.core.plan.conditions import negation
from answerpath.core.plan.kinds import Stage
from answerpath.core.plan.paths import EdgeToDates
from answerpath.core.plan.spelling import print_name, quote
from answerpath.core.plan.text import parse_plan, print_plan
from answerpath.core.plan.tokens import is_date
from answerpath.core.plan.values_text import Doubts
from answerpath.core.terms import Kind, Term, number_key
from answerpath.language.names import fold, local_name, name_from_id, spaced
from answerpath.planner.signature import GraphSignature

_SUGGESTIONS = 5

_Named = Mapping[str, Relation] | Mapping[str, Type]


def show_plan(plan: Plan, graph: Graph) -> str:
    """The plan as text, with each name that `read_plan` would resolve to the same thing, else the id."""
    names = _names_of(plan, graph)
    nodes = _Nodes(graph, (name for term, name in names.items() if Term(name) != term))

    def term(term: Term, wanted: Kind) -> Term:
        name = names.get(term)
        if name is None or Term(name) == term:
            return term
        return Term(name) if nodes.meanings(name, wanted) == [term] else term

    def name(identifier: str, known: _Named) -> str:
        shown = known[identifier].name if identifier in known else identifier
        return shown if _ids(shown, known) == [identifier] else identifier

    schema = graph.schema()
    naming = _Rewriting(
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

    def edge(edge: Edge) -> Edge:
        relation = schema.relations[_one_id(edge.relation, schema.relations, "relation")]
        if not edge.qualifier or edge.qualifier in relation.qualifiers:
            return replace(edge, relation=relation.id)
        properties = {name: Relation(name, name) for name in relation.qualifiers}
        what = f"property of {print_name(relation.name)}"
        return replace(edge, relation=relation.id, qualifier=_one_id(edge.qualifier, properties, what))

    types = {**{empty.id: empty for empty in schema.empty_types}, **schema.types}
    plan = _Rewriting(graph, edge=edge, type=lambda name: _one_id(name, types, "type")).plan(
        parse_plan(text, _GraphDoubts(graph))
    )
    nodes = _Nodes(graph, (term.key for term in _terms_of(plan, graph) if term.kind is Kind.ENTITY))
    plan = _Rewriting(graph, nodes.resolve, reading=True).plan(plan)
    plan.check(GraphSignature(graph))
    return plan


def describe_plan(plan: Plan, graph: Graph) -> list[str]:
    """The plan's steps in plain words, for people who do not read plans."""
    names = _names_of(plan, graph)
    schema = graph.schema()

    def words(identifier: str, known: _Named) -> str:
        name = known[identifier].name if identifier in known else local_name(identifier)
        return spaced(name)

    def edge(edge: Edge) -> Edge:
        dated = GraphSignature(graph).leads_to(edge).kinds == {Kind.DATE}
        relation = words(edge.relation, schema.relations)
        return (EdgeToDates if dated else Edge)(relation, edge.inverse, edge.qualifier)

    naming = _Rewriting(
        graph,
        lambda term, _: Term(names.get(term) or name_from_id(term.key), term.kind),
        edge,
        lambda type_: words(type_, schema.types),
    )
    return [clause[0].upper() + clause[1:] for clause in naming.plan(forms.with_keys(plan)).instructions()]


def _ids(name: str, known: _Named) -> list[str]:
    """The relations or types that a name means: those that it matches most strictly."""
    if name in known:
        return [name]
    if exact := [key for key, item in known.items() if item.name == name]:
        return exact
    if by_iri := [key for key in known if local_name(key) == name]:
        return by_iri
    loose = _loosely(name)
    return [key for key, item in known.items() if loose and loose == _loosely(item.name)] or [
        key for key, item in known.items() if loose and loose in map(_loosely, item.aliases)
    ]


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
    near = get_close_matches(fold(name), names, _SUGGESTIONS)
    near += [other for other in names if fold(name) in other and other not in near]
    if near:
        hint = f"did you mean {', '.join(print_name(names[n]) for n in near[:_SUGGESTIONS])}?"
    elif names:
        some = [print_name(name) for name in list(names.values())[: 2 * _SUGGESTIONS]]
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

    _Rewriting(graph, collect).plan(plan)
    return [term for term in terms if term.kind in (Kind.ENTITY, Kind.TEXT)]


def _names_of(plan: Plan, graph: Graph) -> dict[Term, str]:
    return _held(graph, _terms_of(plan, graph))


def _held(graph: Graph, terms: Sequence[Term]) -> dict[Term, str]:
    """Those of the terms that the graph holds, with their names."""
    if not terms:
        return {}
    (result,) = graph.run([Plan(Nodes(tuple(terms)))], evidence=0)
    return dict(zip(result.terms, result.names, strict=True))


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
        nodes = Plan(Nodes(tuple(_Nodes(self._graph, [word]).meanings(word, Kind.ENTITY))))
        if left.path and (edge := self._known(left.path[-1])):
            nodes = Plan(Having(edge), (Follow((edge,)), Where((), Among(nodes))))
        return not self._graph.explore([nodes])[0].size

    def _known(self, edge: Edge) -> Edge | None:
        ids = _ids(edge.relation, self._relations)
        return Edge(ids[0], edge.inverse, edge.qualifier) if len(ids) == 1 else None


class _Nodes:
    """What each of some quoted strings could mean, found in one batch."""

    def __init__(self, graph: Graph, strings: Iterable[str]) -> None:
        self._graph = graph
        self._strings = list(dict.fromkeys(strings))
        self._held = _held(graph, [Term(s, kind) for s in self._strings for kind in (Kind.ENTITY, Kind.TEXT)])

    @cached_property
    def _matches(self) -> dict[str, list[tuple[Term, str]]]:
        found = zip(self._strings, self._graph.lookup(self._strings), strict=True)
        return {string: [(match.term, match.name) for match in matches] for string, matches in found}

    def meanings(self, string: str, wanted: Kind) -> list[Term]:
        """The nodes that a string names most strictly. Entities come before texts unless text is wanted."""
        kinds = (Kind.TEXT, Kind.ENTITY) if wanted is Kind.TEXT else (Kind.ENTITY, Kind.TEXT)
        for kind in kinds:
            if Term(string, kind) in self._held:
                return [Term(string, kind)]
            named = {term: name for term, name in self._matches[string] if term.kind is kind}
            if named:
                return [term for term, name in named.items() if name == string] or list(named)
        return []

    def resolve(self, term: Term, wanted: Kind) -> Term:
        if term.kind is not Kind.ENTITY:
            return term
        string = term.key
        if wanted is Kind.DATE and is_date(string):
            return Term(string, Kind.DATE)
        if wanted is Kind.NUMBER and string.removeprefix("-").replace(".", "", 1).isdecimal():
            return Term(number_key(string), Kind.NUMBER)
        meanings = self.meanings(string, wanted)
        if len(meanings) == 1:
            return meanings[0]
        if meanings:
            choices = ", ".join(quote(meaning.key) for meaning in meanings)
            raise InputError(f"more than one node is called {quote(string)}; write one of: {choices}")
        if wanted is Kind.TEXT:
            return Term(string, Kind.TEXT)
        near = self._graph.lookup([string], "near")[0] + self._graph.lookup([string], "part")[0]
        names = list(dict.fromkeys(quote(match.name) for match in near))[:_SUGGESTIONS]
        hint = f"; did you mean {', '.join(names)}?" if names else ""
        raise InputError(f"the graph has nothing called {quote(string)}{hint}")


@dataclass(frozen=True)
class _Rewriting:
    """Replaces every term, edge and type of a plan. `term` also gets the kind that its place calls for.

    People write `where(genre = "Crime")` for a test that a plan holds as `Among`. When `reading`, the first
    becomes the second; otherwise the second becomes the first, where it would read back.
    """

    graph: Graph
    term: Callable[[Term, Kind], Term] | None = None
    edge: Callable[[Edge], Edge] = lambda edge: edge
    type: Callable[[str], str] = lambda type_: type_
    reading: bool = False
    members: Plan | None = None  # by id: those that the part at hand is about, and perhaps more

    def plan(self, plan: Plan) -> Plan:
        start, steps = self._part(plan.start), []
        members = Plan(start if self.reading else plan.start)
        for given in plan.steps:
            step = replace(self, members=members)._step(given)
            steps.append(forms.keeping(step.condition) if isinstance(step, Filter) else step)
            if isinstance(step, Follow | OfType | Unite):
                members = members.then(step if self.reading else given)
        return Plan(start, tuple(steps), plan.end and replace(self, members=members)._part(plan.end))

    def _step(self, step: Any) -> Any:
        return Filter(self._where(step)) if isinstance(step, Where) else self._part(step)

    def _part(self, part: Any) -> Any:
        match part:
            case Plan():
                return self.plan(part)
            case Term():
                return self.term(part, Kind.ENTITY) if self.term else part
            case Edge():
                return replace(self.edge(part), type=part.type and self.type(part.type))
            case Instances(type_) | OfType(type_):
                return replace(part, type=self.type(type_))
            case Where():
                return self._where(part)
            case Compared(_, left, right):
                return replace(part, left=self._part(left), right=self._bound(right, left))
            case Between(value, low, high):
                return Between(self._part(value), self._bound(low, value), self._bound(high, value))
            case Constant(Term(kind=kind) as value) if kind is Kind.TEXT:
                return replace(part, term=self.term(value, kind)) if self.term and self.reading else part
        return part.rewritten(self._part)

    def _bound(self, bound: Expression, other: Expression) -> Expression:
        """What an expression is compared with. A name that is ordered, or is no node's, is just text."""
        if not (self.term and isinstance(bound, Constant) and bound.term.kind is Kind.ENTITY):
            return self._part(bound)  # type: ignore[no-any-return]
        if not self.reading:
            return Constant(self.term(bound.term, Kind.ENTITY))
        kinds = other.kinds(Stage(GraphSignature(self.graph)))
        wanted = next((kind for kind in (Kind.DATE, Kind.NUMBER) if kinds.may_be(kind)), Kind.TEXT)
        return Constant(self.term(bound.term, wanted))

    def _where(self, step: Where) -> Condition:
        test, path = step.test, tuple(map(self._part, step.path))
        match test:
            case Among(Plan(Nodes((Term(kind=Kind.ENTITY) as entity,)), (), None)) if (
                self.term and not self.reading and step.path and self._target(step.path) is Kind.ENTITY
            ):
                test = Compare("=", self._part(entity))
            case Compare(operator, Term(kind=Kind.ENTITY | Kind.TEXT) as value) if self.term:
                wanted, ordered = self._target(step.path), self.reading and operator not in ("=", "!=")
                if ordered and wanted in (Kind.ENTITY, Kind.TEXT):
                    by_name = Compared(operator, Column(path), Constant(Term(value.key, Kind.TEXT)))
                    return negation(by_name) if step.negate else by_name
                is_name = self.reading and not ordered and value.kind is Kind.ENTITY
                value = (is_name and self._reached(path, value.key)) or self.term(value, wanted)
                named = self.reading and value.kind is Kind.ENTITY and operator == "="
                test = Among(Plan(Nodes((value,)))) if named else Compare(operator, value)
            case Compare("=" | "!=" as operator, Term(key, Kind.NUMBER)) if self.reading and self._is_code(
                path
            ):
                if not (keyed := self._reached(path, key)):
                    by_name = Compared(operator, Column(path), Constant(Term(key, Kind.TEXT)))
                    return negation(by_name) if step.negate else by_name
                test = Among(Plan(Nodes((keyed,)))) if operator == "=" else Compare(operator, keyed)
            case Compare(_, Term()):
                pass
            case Operator():
                test = test.rewritten(self._part)
        return Where(path, test, step.negate)

    def _is_code(self, path: Path) -> bool:
        """Whether a path leads only to names, so that a number beside it is one: `order_id = 1003`."""
        return bool(path) and not GraphSignature(self.graph).leads_to(path[-1]).may_be(Kind.NUMBER, Kind.DATE)

    def _target(self, path: Path) -> Kind:
        """The kind of node that a path usually leads to. Of a shared heading, the members decide."""
        if not path or path[-1].relation not in self.graph.schema().relations:
            return Kind.ENTITY
        if path[-1].type and not path[-1].qualifier:
            return Kind.ENTITY
        (profile,) = self.graph.profiles([path[-1].untyped()])
        if self.members and profile.kinds >= {Kind.ENTITY, Kind.TEXT}:
            ends = Plan(self.members.start, (*self.members.steps, *forms.following(path)))
            if (frontier := self.graph.explore([ends])[0]).size:
                return frontier.kind
        return profile.kind

    def _reached(self, path: Path, string: str) -> Term | None:
        """The one entity at a path's end that has this name, or else this key: `customer_id = 2`."""
        if not path or path[-1].qualifier or self._target(path) is not Kind.ENTITY:
            return None
        is_end = Where((path[-1].reversed(),))
        named = _Nodes(self.graph, [string]).meanings(string, Kind.ENTITY)
        entities = tuple(term for term in named if term.kind is Kind.ENTITY)
        (keys,) = self.graph.explore([key := Plan(Nodes((Term(string, Kind.TEXT),)))])
        columns = [edge for edge in keys.edges if edge.inverse and not edge.qualifier]
        own = [edge for edge in columns if edge.relation == path[-1].relation]
        distinct = (p.sources == p.targets for p in self.graph.profiles(columns))
        keyed = [key.then(Follow((edge,))) for edge in own or compress(columns, distinct)]
        for choices in ([Plan(Nodes(entities))], keyed):
            found = self.graph.run([plan.then(is_end) for plan in choices], evidence=0)
            if terms := {term for result in found for term in result.terms[:2]}:
                return terms.pop() if len(terms) == 1 else None
        return None
