"""A graph that fetches its facts when they are asked for, many nodes' at a time, within the run's budget."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from answerpath.core.errors import InputError
from answerpath.core.plan import Edge, Follow, Having, Nodes, Path, Plan
from answerpath.core.terms import Kind, Term
from answerpath.runtime.budget import check_memory, current_limits
from answerpath.store.index.arrays import NOTHING, Flags, Ints
from answerpath.store.query.adjacency import Hops
from answerpath.store.query.classes import Classes
from answerpath.store.remote.facts import FactNodes, Facts, statement
from answerpath.store.remote.requests import (
    Edges,
    Kinds,
    Members,
    Ranks,
    Request,
    ResultSets,
    Size,
    Triples,
    first,
)
from answerpath.store.remote.survey import Survey

Ask = Callable[[Sequence[Request]], ResultSets]

_ROW_BYTES = 1_000  # a row as it is parsed, and then as it is kept
_NAMED_AT_ONCE = 5_000
_SAMPLE = 100  # subjects that tell which type a heading is named for


def is_blank(term: Term) -> bool:
    return not term.kind and term.key.startswith("_:")


class FetchedFacts(Facts):
    """For one run, in which nothing is asked twice. A set of up to `small` members comes with its size."""

    def __init__(self, survey: Survey, ask: Ask, small: int) -> None:
        super().__init__(survey)
        self.small, self._ask = small, ask
        self.reply = ResultSets({})
        self.labelled: set[Term] = set()  # those that have come with any labels that they have
        self.absent: set[Term] = set()
        self._most_rows = current_limits().memory_mb * 1_000_000 // _ROW_BYTES
        self.node_count = 2 * self._most_rows  # a walk marks nodes that are yet to come
        self._rows_held = 0
        self._asked: dict[Edge, set[int]] = {}
        self._origins: dict[Term, Members | Ranks | Triples] = {}  # of blank nodes

    def ask(self, requests: Sequence[Request], again: Sequence[Request] = ()) -> ResultSets:
        """`again` are the requests that gave the blank nodes which these start from."""
        if new := [request for request in requests if request not in self.reply.rows]:
            reply = self._ask([*new, *again])
            if any(set(reply.rows[request]) != set(self.reply.rows[request]) for request in again):
                raise InputError(
                    "this plan reads blank nodes in several queries, and the server did not keep their ids"
                )
            for request in dict.fromkeys(new):
                self._keep(request, reply.rows[request])
            self.reply.labels |= reply.labels
        return self.reply

    def peek(self, plans: Iterable[Plan]) -> None:
        self.ask([request for plan in plans for request in (Kinds(plan), Members(first(plan, self.small)))])

    def kinds(self, plan: Plan) -> Counter[Kind]:
        self.peek([plan])
        counts: Counter[Kind] = Counter()
        for kind, count in self.reply.rows[Kinds(plan)]:
            counts[kind or Kind.ENTITY] += count
        return +counts

    def is_small(self, plan: Plan) -> bool:
        return self.kinds(plan).total() <= self.small

    def some(self, plan: Plan, count: int | None) -> Ints:
        """So many of a plan's members, or all."""
        size = self.kinds(plan).total()
        wanted = size if count is None else min(size, count)
        request = Members(first(plan, self.small if wanted <= self.small else count))
        if request not in self.reply.rows:
            self.make_room(wanted)
        return self.numbered(term for (term,) in self.ask([request]).rows[request])[:count]

    def make_room(self, rows: int) -> None:
        check_memory((self._rows_held + rows) * _ROW_BYTES)

    def fetch(self, wanted: Iterable[tuple[Ints, Edge]]) -> None:
        """Have here every fact along each edge from its nodes."""
        batches: list[tuple[list[Request], list[Request]]] = [([], [])]
        for nodes, qualified in wanted:
            edge = Edge(qualified.relation, qualified.inverse)
            asked = self._asked.setdefault(edge, set())
            new = sorted(set(nodes.tolist()) - asked) if edge.relation in self.survey.facts else []
            for at in range(0, len(new), _NAMED_AT_ONCE):
                if at:
                    batches.append(([], []))
                plans, origins = self.plans_for(new[at : at + _NAMED_AT_ONCE])
                batches[-1][0].extend(Triples(plan, edge) for plan in plans)
                batches[-1][1].extend(origins)
            asked.update(new)
        triples = [request for batch, _ in batches for request in batch if isinstance(request, Triples)]
        most = sum(self.survey.facts[edge.relation] for edge in {request.edge for request in triples})
        if self._rows_held + most > self._most_rows:  # count first, so that a refusal is quick
            size = 0
            for batch, _ in batches:
                sizes = [Size(one.plan, one.edge) for one in batch if isinstance(one, Triples)]
                size += sum(count for one in sizes for (count,) in self.ask(sizes).rows[one])
                self.make_room(size)
        for batch, again in batches:
            self.ask(batch, again)

    def fetch_paths(self, nodes: Ints, paths: Iterable[Path]) -> None:
        """With one query for each step of the longest."""
        ways = [(nodes, path) for path in paths if path]
        while ways:
            self.fetch((nodes, path[0]) for nodes, path in ways)
            ways = [(self.step(nodes, path[0].untyped()), path[1:]) for nodes, path in ways if path[1:]]

    def plans_for(self, nodes: Sequence[int]) -> tuple[list[Plan], list[Request]]:
        """Plans whose sets hold these nodes, and the requests that gave the blank ones.

        A query cannot name a blank node, so it goes there again by the way that it first came.
        """
        terms = [self.terms[node] for node in nodes]
        found = (self._origins[term] for term in terms if term in self._origins)
        origins = list({id(request): request for request in found}.values())  # a long one is slow to hash
        plans = [o.plan.then(Follow((o.edge,))) if isinstance(o, Triples) else o.plan for o in origins]
        named = tuple(term for term in terms if not is_blank(term))
        return [*[Plan(Nodes(named))] * bool(named), *plans], list(origins)

    def hops(self, nodes: Ints, edge: Edge) -> Hops:
        self.fetch([(nodes, edge)])
        return super().hops(nodes, edge)

    def heads_in_two(self, edge: Edge) -> tuple[Ints, Ints]:
        """A sample, which is all that a heading needs."""
        request = Members(first(Plan(Having(edge)), _SAMPLE))
        return self.numbered(term for (term,) in self.ask([request]).rows[request]), NOTHING

    def edge_counts(self, nodes: Ints) -> dict[Edge, int]:
        counts: Counter[Edge] = Counter()
        for at in range(0, len(nodes), _NAMED_AT_ONCE):
            requests = list(map(Edges, self.plans_for(nodes[at : at + _NAMED_AT_ONCE].tolist())[0]))
            for request in requests:
                counts.update(dict(self.ask(requests).rows[request]))
        return dict(+counts)

    def _keep(self, request: Request, rows: list[tuple[Term, ...]]) -> None:
        self.make_room(len(rows))
        self.reply.rows[request] = rows
        self._rows_held += len(rows)
        if isinstance(request, Members | Ranks | Triples):
            ends = [row[isinstance(request, Triples)] for row in rows]
            self.labelled.update(ends, (row[0] for row in rows))
            for term in filter(is_blank, ends):
                self._origins.setdefault(term, request)
        if isinstance(request, Triples):
            self.add(statement(request.edge, row) for row in rows)


class FetchedNodes(FactNodes):
    def __init__(self, facts: FetchedFacts, source: str) -> None:
        super().__init__(facts, facts.reply, facts.survey, source)
        self._fetched = facts

    def find(self, term: Term) -> int | None:
        """A term is taken to be there until it is known not to be. If it is not, it has no facts."""
        return None if term in self._fetched.absent else self._fetched.number(term)

    def named(self, node: int) -> tuple[Term, str]:
        term, facts = self.term(node), self._fetched
        if not (term.kind or term in facts.labelled):
            if known := facts.survey.schema.types.get(term.key):
                return term, known.name
            facts.ask([Members(Plan(Nodes((term,))))])
        return super().named(node)


class FetchedClasses(Classes):
    """Types are known only as far as their facts have come, so the hierarchy is worked out anew each time."""

    def are(self, nodes: Ints, type_id: str) -> Flags:
        return self._covering(nodes).are(nodes, type_id)

    def counts(self, nodes: Ints) -> dict[str, int]:
        return self._covering(nodes).counts(nodes)

    def proofs(self, nodes: Ints, type_id: str) -> list[list[int]]:
        return self._covering(nodes).proofs(nodes, type_id)

    def _covering(self, nodes: Ints) -> Classes:
        self.declarations(nodes)
        return Classes(self._adjacency, self._nodes)
