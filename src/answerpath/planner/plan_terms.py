"""The entities and values of a plan: what each means beside the path that it is compared with."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any

from answerpath.core.errors import InputError
from answerpath.core.graph import Graph
from answerpath.core.plan import (
    Among,
    Between,
    Column,
    Compare,
    Compared,
    Condition,
    Constant,
    Contains,
    Edge,
    Expression,
    Filter,
    Follow,
    Group,
    Instances,
    Matches,
    Nodes,
    OfType,
    Operator,
    Path,
    Plan,
    Unite,
    Where,
    forms,
)
from answerpath.core.plan.conditions import any_of, negation
from answerpath.core.plan.kinds import Stage
from answerpath.core.plan.spelling import quote
from answerpath.core.plan.tokens import is_date
from answerpath.core.terms import Kind, Term, number_key
from answerpath.planner.signature import GraphSignature

SUGGESTIONS = 5
_MOST_CHAINED_KEYS = 4  # a key may itself be a link to a third table
_ZERO = Term("0", Kind.NUMBER)
_TRUTHS = {
    Term("true", Kind.BOOLEAN): Term("1", Kind.NUMBER),
    Term("false", Kind.BOOLEAN): _ZERO,
}
_FLAGS = _TRUTHS | {number: truth for truth, number in _TRUTHS.items()}


def holds_names(path: Path, graph: Graph) -> bool:
    """Whether a path leads only to names, so that a number beside it is one: `order_id = 1003`."""
    return bool(path) and not GraphSignature(graph).leads_to(path[-1]).may_be(Kind.NUMBER, Kind.DATE)


def held(graph: Graph, terms: Sequence[Term]) -> dict[Term, str]:
    """Those of the terms that the graph holds, with their names."""
    if not terms:
        return {}
    (result,) = graph.run([Plan(Nodes(tuple(terms)))], evidence=0)
    return dict(zip(result.terms, result.names, strict=True))


class Meanings:
    """What each of some quoted strings could mean, found in one batch."""

    def __init__(self, graph: Graph, strings: Iterable[str]) -> None:
        self._graph = graph
        self._strings = list(dict.fromkeys(strings))
        self._held = held(graph, [Term(s, kind) for s in self._strings for kind in (Kind.ENTITY, Kind.TEXT)])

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
        names = list(dict.fromkeys(quote(match.name) for match in near))[:SUGGESTIONS]
        hint = f"; did you mean {', '.join(names)}?" if names else ""
        raise InputError(f"the graph has nothing called {quote(string)}{hint}")


@dataclass(frozen=True)
class Rewriting:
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
    key: Path = ()  # what `self` is, among groups

    def plan(self, plan: Plan) -> Plan:
        start, steps = self._part(plan.start), []
        members = Plan(start if self.reading else plan.start)
        key: Path = ()
        for given in plan.steps:
            step = replace(self, members=members, key=key)._step(given)
            match step:
                case Group((Column(path, None),)):
                    key = path
                case Group() | Follow() | Unite():
                    key = ()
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
                if isinstance(value, Column) and isinstance(low, Constant) and low.term.kind is Kind.NUMBER:
                    value = replace(value, path=self._to_number(value.path))
                return Between(self._part(value), self._bound(low, value), self._bound(high, value))
            case Constant(Term(kind=kind) as value) if kind is Kind.TEXT:
                return replace(part, term=self.term(value, kind)) if self.term and self.reading else part
        return part.rewritten(self._part)

    def _bound(self, bound: Expression, other: Expression) -> Expression:
        """What an expression is compared with. A name that is ordered, or is no node's, is just text."""
        match other, bound:
            case Column(path), Constant(Term(key, Kind.NUMBER), "") if self._is_numbered(path):
                return Constant(Term(key, Kind.TEXT))
        if not (self.term and isinstance(bound, Constant) and bound.term.kind is Kind.ENTITY):
            return self._part(bound)  # type: ignore[no-any-return]
        if not self.reading:
            return Constant(self.term(bound.term, Kind.ENTITY))
        kinds = other.kinds(Stage(GraphSignature(self.graph)))
        wanted = next((kind for kind in (Kind.DATE, Kind.NUMBER) if kinds.may_be(kind)), Kind.TEXT)
        return Constant(self.term(bound.term, wanted))

    def _where(self, step: Where) -> Condition:
        if self.reading:
            step = self._as_held(step)
        test, path = step.test, tuple(map(self._part, step.path))
        match test:
            case Among(Plan(Nodes(terms), (), None)) if self.reading and path and terms:
                one_of = self._one_of(path, terms)
                return negation(one_of) if step.negate else one_of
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
            case Compare("=" | "!=" as operator, Term(key, Kind.NUMBER)) if self.reading and holds_names(
                path, self.graph
            ):
                if not (keyed := self._reached(path, key)):
                    by_name = Compared(operator, Column(path), Constant(Term(key, Kind.TEXT)))
                    return negation(by_name) if step.negate else by_name
                test = Among(Plan(Nodes((keyed,)))) if operator == "=" else Compare(operator, keyed)
            case Contains(part) if (kinds := self._kinds(path)) and kinds.isdisjoint(
                (Kind.ENTITY, Kind.TEXT)
            ):
                as_shown = Matches("contains", Column(path), part)
                return negation(as_shown) if step.negate else as_shown
            case Compare(_, Term()):
                pass
            case Operator():
                test = test.rewritten(self._part)
        return Where(path, test, step.negate)

    def _kinds(self, path: Path) -> frozenset[Kind]:
        """What a path leads to, if a plan is being read."""
        return GraphSignature(self.graph).leads_to(path[-1]).kinds if self.reading and path else frozenset()

    def _is_numbered(self, path: Path) -> bool:
        """Whether a path leads to keys that are text but look like whole numbers: `order_id > 1003`."""
        if self._kinds(path) != {Kind.TEXT}:
            return False
        return all(map(str.isdecimal, self.graph.profiles([path[-1].untyped()])[0].examples))

    def _as_held(self, step: Where) -> Where:
        """A test of numbers or truth values, put in the terms in which the graph holds them."""
        match step.test:
            case Compare(_, Term(kind=Kind.NUMBER)):
                numbers = True
            case Among(Plan(Nodes(terms), (), None)) if step.path:
                numbers = {term.kind for term in terms} == {Kind.NUMBER}
            case Among(other) if step.path and self._target(step.path) is Kind.ENTITY:
                numbers = other.check(GraphSignature(self.graph)).members.kinds == {Kind.NUMBER}
            case _:
                numbers = False
        if numbers:
            is_named = self.key and self._target(self.key) in (Kind.ENTITY, Kind.TEXT)
            step = replace(step, path=self._to_number(step.path or (self.key if is_named else ())))
        match step.test:
            case Compare("<" | "<=" | ">=" | ">" as operator, Term(key, Kind.NUMBER)):
                if self._is_numbered(step.path):
                    return replace(step, test=Compare(operator, Term(key, Kind.TEXT)))
            case Compare("=" | "!=" as operator, Term() as value) if flag := _FLAGS.get(value):
                if self._kinds(step.path) == {flag.kind}:  # SQLite stores true as 1
                    return replace(step, test=Compare(operator, flag))
        return step

    def _to_number(self, path: Path) -> Path:
        """A link goes on to the key of the row that it reaches, where that key is a number."""
        schema, longer = self.graph.schema(), path
        while Kind.ENTITY in self._kinds(longer) and self._target(longer) is Kind.ENTITY:
            edge = longer[-1]
            if edge.inverse or edge.qualifier or len(longer) - len(path) >= _MOST_CHAINED_KEYS:
                return path
            onward = self.graph.profiles([edge.untyped()])[0].onward
            keys = schema.keys.get(edge.relation) or (edge.relation, "id")
            held_by_rows = (Edge(key) for key in keys if Edge(key) in onward)
            if not (key := next((k for k in held_by_rows if self._may_be_key(k, edge)), None)):
                return path
            longer = (*longer, key)
        is_keyed = longer != path and Kind.NUMBER in self._kinds(longer)
        return longer if is_keyed and not self._reaches_numbers(path) else path

    def _reaches_numbers(self, path: Path) -> bool:
        """Whether the path itself leads from some member to a number, which is then what is meant."""
        if Kind.NUMBER not in self._kinds(path) or not self.members:
            return False
        ends = Plan(self.members.start, (*self.members.steps, *forms.following(path)))
        signs = (Where((), Compare(">=", _ZERO)), Where((), Compare("<", _ZERO)))
        return any(reached.size for reached in self.graph.explore(list(map(ends.then, signs))))

    def _may_be_key(self, key: Edge, link: Edge) -> bool:
        return link.relation in self.graph.schema().keys or Kind.NUMBER in self._kinds((key,))

    def _one_of(self, path: Path, terms: tuple[Term, ...]) -> Condition:
        """`PATH in from(...)`, where each value means what it would after `=`."""
        equals = [self._where(Where(path, Compare("=", term))) for term in terms]
        values: list[Term] = []
        for equal in equals:
            match equal:
                case Where(_, Among(Plan(Nodes(named)))):
                    values += named
                case Where(_, Compare(_, Term() as value)) | Compared(_, _, Constant(value)):
                    values.append(value)
        if self._kinds(path) == {Kind.DATE} and any(len(value.key) < len("yyyy-mm-dd") for value in values):
            return any_of(equals)  # a year or a month takes in its days
        return Where(path, Among(Plan(Nodes(tuple(values)))))

    def _target(self, path: Path) -> Kind:
        """The kind of node that a path usually leads to. Of a shared heading, the members decide."""
        if not path or path[-1].relation not in self.graph.schema().relations:
            return Kind.TEXT if path and self.reading else Kind.ENTITY
        if path[-1].type and not path[-1].qualifier:
            return Kind.ENTITY
        (profile,) = self.graph.profiles([path[-1].untyped()])
        if self.members and Kind.ENTITY in profile.kinds and profile.kinds & {Kind.TEXT, Kind.NUMBER}:
            ends = Plan(self.members.start, (*self.members.steps, *forms.following(path)))
            if (frontier := self.graph.explore([ends])[0]).size:
                return frontier.kind
        return profile.kind

    def _reached(self, path: Path, string: str) -> Term | None:
        """The one entity at a path's end that has this name, or else this key: `customer_id = 2`."""
        if not path or path[-1].qualifier or self._target(path) is not Kind.ENTITY:
            return None
        is_end = Where((path[-1].reversed(),))
        named = Meanings(self.graph, [string]).meanings(string, Kind.ENTITY)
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
