"""Finding the facts that satisfy a query's patterns, through the narrow interface of any graph."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from answerpath.core.graph import Graph
from answerpath.core.plan import Edge, Follow, Having, Nodes, Plan
from answerpath.core.terms import Term
from answerpath.lab.questions import patterns
from answerpath.lab.questions.patterns import Pattern, PatternEnd, Route
from answerpath.sources.vocabulary import NAMING_ROLES

Link = tuple[Term, str, Term]
"""A fact by ids: subject, relation, object."""

Proof = tuple[Link, ...]
Solution = tuple[Mapping[str, Term], Proof]

MOST_STEPS = 50_000  # candidates tried for one question


class TooMuchWork(Exception):
    """A query joins more than can be searched."""


def link_of(node: Term, edge: Edge, end: Term) -> Link:
    return (end, edge.relation, node) if edge.inverse else (node, edge.relation, end)


class Solver:
    """Keeps what it has looked up, so it is for one state of one graph."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.relations = graph.schema().relations
        self.steps = 0
        self.ends = cache(self._ends)
        self.edges = cache(self._edges)
        self._walks = cache(self._walk)

    def _ends(self, node: Term, edge: Edge) -> Sequence[Term]:
        return self.graph.run([Plan(Nodes((node,)), (Follow((edge,)),))], evidence=0)[0].terms

    def _edges(self, node: Term) -> list[Edge]:
        return self.edges_from(Plan(Nodes((node,))))

    def edges_from(self, plan: Plan) -> list[Edge]:
        """The edges that lead on from a plan's set, but for those that only name or describe."""
        edges = self.graph.explore([plan])[0].edges
        return sorted(
            e for e in edges if not e.qualifier and self.relations[e.relation].role not in NAMING_ROLES
        )

    def solutions(self, branch: Sequence[Pattern], bound: Mapping[str, Term]) -> Iterator[Solution]:
        """Each way to satisfy the patterns. The one with the fewest candidates is always joined next."""
        if not branch:
            yield bound, ()
            return
        due = [pattern for pattern in branch if not pattern.optional] or branch
        options = [(found, p) for p in due if (found := self._matches(p, bound)) is not None]
        matches, pattern = min(options, key=lambda o: o[0][0]) if options else (self._scan(due[0]), due[0])
        rest = [other for other in branch if other is not pattern]
        if pattern.optional and not (options and matches[0]):
            yield from self.solutions(rest if options else (), bound)
            return
        for subject, end, walk in matches[1]:
            self._count(1)
            if pattern.subject != pattern.object or subject == end:
                ends = ((pattern.subject, subject), (pattern.object, end))
                more = {name: value for name, value in ends if isinstance(name, str)}
                for whole, links in self.solutions(rest, {**bound, **more}):
                    yield whole, walk + links

    def _count(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MOST_STEPS:
            raise TooMuchWork

    def _matches(
        self, pattern: Pattern, bound: Mapping[str, Term]
    ) -> tuple[int, Iterator[tuple[Term, Term, Proof]]] | None:
        """How many ways a pattern can hold, and those ways; None while neither of its ends is known."""
        subject, end = _value(pattern.subject, bound), _value(pattern.object, bound)
        route = pattern.route
        if subject and end:
            if isinstance(route, Edge) and len(self.ends(subject, route)) > len(
                self.ends(end, route.reversed())
            ):
                walk = self._walks(end, route.reversed()).get(subject)
            else:
                walk = self._walks(subject, route).get(end)
            return (0, iter(())) if walk is None else (1, iter([(subject, end, walk)]))
        if (start := subject or end) is None:
            return None
        onward = route if subject else patterns.backwards(route)

        def ways() -> Iterator[tuple[Term, Term, Proof]]:
            for far, walk in self._walks(start, onward).items():
                yield (start, far, walk) if subject else (far, start, walk)

        # Only a single edge can be sized without walking it. Any other route waits for its other end.
        return len(self.ends(start, onward)) if isinstance(onward, Edge) else MOST_STEPS, ways()

    def _scan(self, pattern: Pattern) -> tuple[int, Iterator[tuple[Term, Term, Proof]]]:
        if not isinstance(edge := pattern.route, Edge):
            raise TooMuchWork
        heads = self.graph.run([Plan(Having(edge))], evidence=0)[0].terms
        return len(heads), ((h, end, walk) for h in heads for end, walk in self._walks(h, edge).items())

    def _walk(self, node: Term, route: Route) -> dict[Term, Proof]:
        """Where a route leads, each with a shortest way there."""
        found: dict[Term, Proof] = {}
        match route:
            case Edge():
                return {end: (link_of(node, route, end),) for end in self.ends(node, route)}
            case patterns.AnyEdge(inverse, but):
                edges = (e for e in self.edges(node) if e.inverse == inverse and e.relation not in but)
                return self._walks(node, patterns.AlternativePath(tuple(edges)))
            case patterns.AlternativePath(routes):
                for option in routes:
                    found = self._walks(node, option) | found
            case patterns.SequencePath(routes):
                found = {node: ()}
                for step in routes:
                    found = self._onward(found, step)
            case patterns.Repeat(step, zero, more):
                fresh: dict[Term, Proof] = {node: ()}
                found = dict(fresh) if zero else {}
                while fresh := {n: walk for n, walk in self._onward(fresh, step).items() if n not in found}:
                    found |= fresh
                    if not more:
                        break
        return found

    def _onward(self, reached: Mapping[Term, Proof], route: Route) -> dict[Term, Proof]:
        self._count(len(reached))
        onward: dict[Term, Proof] = {}
        for node, walk in reached.items():
            for end, more in self._walks(node, route).items():
                onward.setdefault(end, walk + more)
        return onward


def _value(node: PatternEnd, bound: Mapping[str, Term]) -> Term | None:
    return node if isinstance(node, Term) else bound.get(node)
