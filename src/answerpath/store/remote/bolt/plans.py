"""Plans as Cypher. Each set is collected once, by a subquery, into lists that later subqueries import.

A property graph has nodes and values, which no one pattern can walk from. So a set is in parts, each of nodes
or of values, and the survey says which edges lead out of which.
"""

from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

from answerpath.core.plan import (
    Among,
    Compare,
    Contains,
    Edge,
    Follow,
    Having,
    Instances,
    Nodes,
    OfType,
    Path,
    Plan,
    Tally,
    Top,
    Unite,
    Where,
)
from answerpath.core.terms import Kind, Term
from answerpath.store.remote.bolt.formulas import CypherWriter
from answerpath.store.remote.bolt.terms import CypherValue, Parameters, name_of, quoted, to_value, values_of
from answerpath.store.remote.comparisons import comparison
from answerpath.store.remote.requests import First, Holds, Ranked, Resolve
from answerpath.store.remote.survey import Survey

NODES = frozenset({Kind.ENTITY})
VALUES = frozenset(Kind) - NODES


class Part(NamedTuple):
    """A list's variable, and the kinds that its items may have."""

    items: str
    kinds: frozenset[Kind]

    @property
    def of_nodes(self) -> bool:
        return self.kinds == NODES


class Traversal(NamedTuple):
    """Clauses, the variable in which they end, and the kinds that it may have."""

    clauses: str
    end: str
    kinds: frozenset[Kind]


class Program:
    """The subqueries of one query."""

    def __init__(self, survey: Survey, resolve: Resolve) -> None:
        self.survey, self._resolve = survey, resolve
        self.parameters = Parameters()
        self.clauses: list[str] = []
        self._sets: dict[Plan, list[Part]] = {}
        self._numbers = count()

    def collect(self, imports: Iterable[Part], body: str, item: str) -> str:
        """Add a subquery, and return the variable of the list that it makes."""
        made, names = self._variable("s"), ", ".join(dict.fromkeys(part.items for part in imports))
        self.clauses.append(
            f"CALL {{ {f'WITH {names} ' * bool(names)}{body} RETURN collect({item}) AS {made} }}"
        )
        return made

    def distinct(self, imports: Iterable[Part], body: str, item: str, kinds: frozenset[Kind]) -> Part:
        if Kind.DATE not in kinds:
            return Part(self.collect(imports, body, f"DISTINCT {item}"), kinds)
        return Part(self.collect(imports, f"{body} {_alike(item)}", "head(alike)"), kinds)

    def writer(self) -> CypherWriter:
        return CypherWriter(lambda: self._variable("f"), self.survey, self.parameters)

    def members(self, plan: Plan) -> list[Part]:
        """At most one part of nodes and one of values."""
        if plan.end is not None:
            return self.members(Plan(Nodes(tuple(self._resolve(plan)))))
        if plan not in self._sets:
            self._sets[plan] = self._step(plan) if plan.steps else self._start(plan)
        return self._sets[plan]

    def walk(self, part: Part, path: Path, *, unwound: bool = False) -> Traversal | None:
        """From each member `x` of a part, along a path. None if the path cannot lead out of such members."""
        walk = Traversal("" if unwound else f"UNWIND {part.items} AS x", "x", part.kinds)
        for at, edge in enumerate(path):
            if (
                not (at or unwound or part.of_nodes)
                and edge.inverse
                and edge.relation in self.survey.properties
            ):
                # One pass over the holders serves every value.
                hop = self.hop("x", part.kinds, edge, part.items)
                walk = walk._replace(clauses="")
            else:
                hop = self.hop(walk.end, walk.kinds, edge)
            if hop is None:
                return None
            walk = hop._replace(clauses=f"{walk.clauses} {hop.clauses}")
        return walk

    def hop(self, x: str, kinds: frozenset[Kind], edge: Edge, among: str = "") -> Traversal | None:
        """With `among`, a list of values, the hop binds `x` itself. Its relationship is `r` + end."""
        y, held = self._variable("y"), self.survey.properties.get(edge.relation)
        if held is None:
            if kinds != NODES or edge.relation not in self.survey.facts:
                return None
            pattern = f"[r{y}:{quoted(edge.relation)}]"
            match = f"MATCH ({x}){f'<-{pattern}-' if edge.inverse else f'-{pattern}->'}"
            if edge.qualifier:
                return Traversal(f"{match}(o{y}) UNWIND r{y}.{quoted(edge.qualifier)} AS {y}", y, VALUES)
            return Traversal(f"{match}({y})", y, NODES)
        own = frozenset(map(Kind, held.kinds))
        if edge.qualifier or not kinds & (own if edge.inverse else NODES):
            return None
        if not edge.inverse:
            return Traversal(f"UNWIND {values_of(x, held)} AS {y}", y, own)
        value, holder = x if among else f"v{y}", f":{quoted(held.holder)}" if held.holder else ""
        scan = f"MATCH ({y}{holder}) UNWIND {values_of(y, held)} AS {value}"
        if among and own == {Kind.TEXT}:  # names are many, and ArcadeDB's IN reads the whole list each time
            both = (
                f"WITH {among} UNWIND {among} AS {x} RETURN {x}, null AS {y} UNION ALL {scan} RETURN {x}, {y}"
            )
            met = f"WITH {x}, collect({y}) AS holders, count(*) AS n WHERE n > size(holders)"
            joined = f"WITH {among} CALL {{ {both} }} {met} UNWIND holders AS {y} RETURN {x}, {y}"
            return Traversal(f"CALL {{ {joined} }}", y, NODES)
        return Traversal(f"{scan} WITH * WHERE {value} {f'IN {among}' if among else f'= {x}'}", y, NODES)

    def within(self, walk: Traversal | None, plan: Plan | None) -> tuple[Traversal | None, list[Part]]:
        """The walk, ending only in a plan's set, and the parts that it must import for that."""
        if walk is None or plan is None:
            return walk, []
        for part in self.members(plan):
            if part.kinds & walk.kinds:
                return walk._replace(clauses=f"{walk.clauses} WITH * WHERE {walk.end} IN {part.items}"), [
                    part
                ]
        return None, []

    def ranks(self, part: Part, top: Top) -> tuple[list[Part], str] | None:
        """The imports and the clauses that bind each member `x` that has a key, and the `key`."""
        if isinstance(top, Ranked):
            writer = self.writer()
            rows = f"UNWIND {part.items} AS x {writer.rows(top.rows)}"
            best = f"{'min' if top.lowest else 'max'}({writer.write(top.score)})"
            return ([part], f"{rows} WITH x, {best} AS key WHERE key IS NOT NULL") if part.of_nodes else None
        if top.by_count:
            walk, needs = self.within(self.walk(part, top.path, unwound=part.of_nodes), top.of)
            if walk is None:
                return [part], f"UNWIND {part.items} AS x WITH x, 0 AS key"
            if not part.of_nodes:  # all values in one pass over their holders, and not a pass for each
                body = f"{walk.clauses} WITH x, count(DISTINCT {walk.end}) AS key"
                found = Part(self.collect([part, *needs], body, "{x: x, key: key}"), VALUES)
                every = f"UNWIND [v IN {part.items} | {{x: v, key: 0}}] + {found.items} AS p"
                summed = f"{_alike('p.x')}, sum(p.key) AS key WITH head(alike) AS x, key"
                return [part, found], f"{every} {summed}"
            imports = ", ".join(["x", *(other.items for other in needs)])
            counted = f"CALL {{ WITH {imports} {walk.clauses} RETURN count(DISTINCT {walk.end}) AS key }}"
            return [part, *needs], f"UNWIND {part.items} AS x {counted} WITH x, key"
        walk = self.walk(part, top.path)
        if walk is None or walk.kinds == NODES:
            return None
        best = f"{'min' if top.lowest else 'max'}({CypherValue(walk.end, self.parameters).key()})"
        return [part], f"{walk.clauses} WITH x, {best} AS key WHERE key IS NOT NULL"

    def _start(self, plan: Plan) -> list[Part]:
        match plan.start:
            case First(plan=whole, count=most):
                return [self._where_true(part, "true", f"[0..{most:d}]") for part in self.members(whole)]
            case Nodes(terms):
                return self._listed(terms)
            case Instances(type_id):
                known = type_id in self.survey.sizes
                return [Part(self.collect([], f"MATCH (x:{quoted(type_id)})", "x"), NODES)] if known else []
            case Having(edge):
                held = self.survey.properties.get(edge.relation)
                hop = self.hop("x", NODES, Edge(edge.relation, edge.inverse and not held, edge.qualifier))
                if hop is None:
                    return []
                holder = f":{quoted(held.holder)}" if held and held.holder else ""
                body = f"MATCH (x{holder}) {hop.clauses}" if held else hop.clauses
                item, kinds = (hop.end, hop.kinds) if held and edge.inverse else ("x", NODES)
                return [self.distinct([], body, item, kinds)]
        raise TypeError(plan.start)

    def _listed(self, terms: Sequence[Term]) -> list[Part]:
        parts = []
        if ids := list(dict.fromkeys(term.key for term in terms if not term.kind)):
            body = f"UNWIND {self.parameters.add(ids)} AS i MATCH (x) WHERE elementId(x) = i"
            parts.append(Part(self.collect([], body, "x"), NODES))
        if values := [term for term in terms if term.kind]:
            body = f"UNWIND {self.parameters.add(list(map(to_value, values)))} AS x"
            parts.append(Part(self.collect([], body, "DISTINCT x"), frozenset(term.kind for term in values)))
        return parts

    def _step(self, plan: Plan) -> list[Part]:
        before, step = Plan(plan.start, plan.steps[:-1]), plan.steps[-1]
        match step:
            case Follow(others=True) if isinstance(plan.start, Nodes):
                every = before.then(Follow(step.path, False, step.repeat, step.to))
                return self.members(every.then(Where((), Among(Plan(plan.start)), negate=True)))
            case Follow(repeat=True):
                return self._listed(self._closure(before, step.path))
            case Follow(path) if len(path) > 1:  # a set after each edge, so that two hubs never multiply
                return self.members(before.then(Follow(path[:-1])).then(Follow(path[-1:])))
            case Follow():
                return self._merged(
                    [new for part in self.members(before) for new in self._follow(part, step)]
                )
            case OfType(type_id):
                test = f"{self.parameters.add(type_id)} IN labels(x)"
                return [self._where_true(part, test) for part in self.members(before) if part.of_nodes]
            case Unite(other):
                return self._merged([*self.members(before), *self.members(other)])
            case Where():
                return [kept for part in self.members(before) for kept in self._where(part, step)]
            case Top():
                return self._top(self.members(before), step)
        raise TypeError(step)

    def _closure(self, before: Plan, path: Path) -> list[Term]:
        """A level for each query. A pattern of any length lists every trail, which cycles make endless."""
        seen: dict[Term, None] = {}
        while new := [term for term in self._resolve(before.then(Follow(path))) if term not in seen]:
            seen.update(dict.fromkeys(new))
            before = Plan(Nodes(tuple(new)))
        return list(seen)

    def _follow(self, part: Part, step: Follow) -> list[Part]:
        walk, needs = self.walk(part, step.path), list[Part]()
        if walk and step.to and step.path and step.path[0].qualifier:
            other, needs = self.within(Traversal(walk.clauses, f"o{walk.end}", NODES), Plan(Nodes(step.to)))
            walk = other and walk._replace(clauses=other.clauses)
        if walk is None:
            return []
        return [self.distinct([part, *needs], walk.clauses, walk.end, walk.kinds)]

    def _where(self, part: Part, step: Where) -> list[Part]:
        passing = self._passing(part, step)
        if not step.negate:
            return [passing] if passing else []
        if passing is None:
            return [part]
        body = f"UNWIND {part.items} AS x WITH * WHERE NOT x IN {passing.items}"
        return [Part(self.collect([part, passing], body, "x"), part.kinds)]

    def _passing(self, part: Part, step: Where) -> Part | None:
        test = step.test
        if isinstance(step, Holds):
            body = f"UNWIND {part.items} AS x {self.writer().rows(step.rows)}"
            return self.distinct([part], body, "x", NODES) if part.of_nodes else None
        if isinstance(test, Tally):
            ranks = self.ranks(part, Top(step.path, by_count=True, of=test.of))
            assert ranks is not None
            body = f"{ranks[1]} WHERE key {test.operator.replace('!=', '<>')} {test.count:d}"
            return Part(self.collect(ranks[0], body, "x"), part.kinds)
        walk, needs = self.within(self.walk(part, step.path), test.plan if isinstance(test, Among) else None)
        if walk is None:
            return None
        body, value = walk.clauses, CypherValue(walk.end, self.parameters, is_node=walk.kinds == NODES)
        if isinstance(test, Compare):
            bounds = [test.value] if isinstance(test.value, Term) else self._resolve(test.value)
            body += f" WITH * WHERE {comparison(value, test.operator, bounds)}"
        elif isinstance(test, Contains):
            name = name_of(walk.end, self.survey) if walk.kinds == NODES else value.text()
            body += f" WITH * WHERE toLower({name}) CONTAINS {self.parameters.add(test.text.lower())}"
        return self.distinct([part, *needs], body, "x", part.kinds)

    def _top(self, parts: list[Part], top: Top) -> list[Part]:
        ranked = [
            Part(self.collect(ranks[0], ranks[1], "{x: x, key: key}"), part.kinds)
            for part in parts
            if (ranks := self.ranks(part, top))
        ]
        if not ranked or top.k < 1:
            return []
        order, sign = ("ASC", "<=") if top.lowest else ("DESC", ">=")
        keys = f"UNWIND {' + '.join(part.items for part in ranked)} AS p WITH p.key AS key"
        best = Part(self.collect(ranked, f"{keys} ORDER BY key {order} LIMIT {top.k:d}", "key"), VALUES)
        kept = f"AS p WITH * WHERE p.key {sign} last({best.items})"
        return [
            Part(self.collect([one, best], f"UNWIND {one.items} {kept}", "p.x"), one.kinds) for one in ranked
        ]

    def _where_true(self, part: Part, test: str, cut: str = "") -> Part:
        body = f"UNWIND {part.items}{cut} AS x WITH * WHERE {test}"
        return Part(self.collect([part], body, "x"), part.kinds)

    def _merged(self, parts: list[Part]) -> list[Part]:
        merged = []
        for of_nodes in (True, False):
            alike = [part for part in parts if part.of_nodes == of_nodes]
            if len(alike) > 1:
                body = f"UNWIND {' + '.join(part.items for part in alike)} AS x"
                kinds = frozenset(kind for part in alike for kind in part.kinds)
                alike = [self.distinct(alike, body, "x", kinds)]
            merged += alike
        return merged

    def _variable(self, prefix: str) -> str:
        return f"{prefix}{next(self._numbers)}"


def _alike(value: str) -> str:
    """Group equal values by their text: ArcadeDB takes a date in a list and the same date alone for two."""
    return f"WITH toString({value}) AS t, toString({value}) = {value} AS k, collect({value}) AS alike"
