"""Each question's subgraph: the chain that proves its answer, and true facts from around it."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from more_itertools import map_reduce, roundrobin

from answerpath.core.graph import Graph
from answerpath.core.plan import Edge
from answerpath.core.progress import Progress
from answerpath.core.records import Role
from answerpath.core.terms import Fact, Kind, Term
from answerpath.evaluation.questions import Question
from answerpath.grounding.statements import Statement
from answerpath.lab.questions.gold import LeftOut, Linking, Locator
from answerpath.lab.questions.solving import Link, Proof, Solver, link_of

BUDGET = 50  # facts
_RINGS = 2  # how far from the chain a neighbouring fact may lie
_MOST_ALIASES = 20
_FEWEST_DONORS = 10

Retrieval = Callable[[str, int], Sequence[Fact]]
"""Up to so many facts for a question, found with no knowledge of its answer."""


@dataclass(frozen=True, slots=True)
class Item:
    """A question with its subgraph."""

    id: str | int
    question: str
    source: str
    gold: tuple[tuple[str, ...], ...]  # for each answer, its name and then its aliases
    answers: tuple[Term | None, ...]  # the node that each is; none for a count or a yes or no
    topics: dict[str, tuple[str, ...]]  # by id: the name and aliases of each node that the query starts from
    origin: str
    hops: int
    predicates: int
    shape: str
    walks: tuple[tuple[Statement, ...], ...]  # those that fit the budget
    whole: bool  # they prove every answer
    neighbours: tuple[Statement, ...]  # the nearest first
    retrieved: tuple[Statement, ...] = ()

    @property
    def chain(self) -> list[Statement]:
        return list(dict.fromkeys(chain.from_iterable(self.walks)))

    def subgraph(self, size: int) -> list[Statement]:
        facts = self.chain
        return [*facts, *self.neighbours[: max(0, size - len(facts))]]


@dataclass(frozen=True, slots=True)
class Subgraphs:
    items: list[Item]
    spare: list[Item]  # beyond the limit: they only lend their facts
    left_out: Counter[str]  # by reason


class SubgraphBuilder:
    """`budget` bounds the chain. `largest` is the most facts that any arm will show."""

    def __init__(
        self,
        graph: Graph,
        link: Linking,
        *,
        budget: int = BUDGET,
        largest: int = BUDGET,
        seed: int = 0,
        retrieve: Retrieval | None = None,
    ) -> None:
        self._solver = Solver(graph)
        self._locator = Locator(self._solver, link)
        self._budget, self._largest, self._seed, self._retrieve = budget, largest, seed, retrieve
        relations = self._solver.relations.values()
        self._alias_edges = [Edge(r.id) for r in relations if r.role in (Role.LABEL, Role.ALIAS)]
        self._relation_ids = {r.name: r.id for r in sorted(relations, key=lambda r: r.facts)}

    def build(
        self,
        questions: Sequence[Question],
        limit: int | None = None,
        progress: Progress | None = None,
    ) -> Subgraphs:
        """With a `limit`, a seeded sample of the usable questions: evenly by file, source and hops.

        A larger limit only adds questions.
        """
        items: list[Item] = []
        left_out: Counter[str] = Counter()
        if limit is not None and limit < len(questions):
            shuffled = random.Random(self._seed).sample(questions, len(questions))
            questions = _in_turn(shuffled, ("file", "source", "hops"))
        wanted = min(limit or len(questions), len(questions))
        for question in questions:
            try:
                items.append(self.item(question))
            except LeftOut as reason:
                left_out.update([str(reason)] if len(items) < wanted else [])
            if progress:
                progress(min(len(items), wanted), wanted)
            if len(items) == max(wanted, _FEWEST_DONORS):
                break
        return Subgraphs(items[:wanted], items[wanted:], left_out)

    def item(self, question: Question) -> Item:
        if not question.question.strip():
            raise LeftOut("it has no wording")
        located = self._locator.locate(question)
        walks = self._fitting(located.walks)
        if located.walks and not walks:
            raise LeftOut("its shortest proof is longer than the budget")
        links = dict.fromkeys(chain.from_iterable(walks))
        named, answers = self._locator.names(located.query.anchors), dict(located.answers)
        anchors = list(named)
        near = self._neighbours(anchors, links, random.Random(f"{self._seed} {question.question}"))
        statements = self._statements([*links, *islice(near, max(0, self._largest - len(links)))])
        retrieved = self._retrieve(question.question, self._largest) if self._retrieve else ()
        return Item(
            question.id,
            question.question,
            str(question.fields.get("source", "")),
            tuple(self._gold(question, name, term) for name, term in answers.items()),
            tuple(answers.values()),
            {term.key: self._aliases(name, term) for term, name in named.items()},
            located.origin,
            located.query.hops,
            located.query.predicates,
            located.query.shape,
            tuple(tuple(statements[link] for link in _from(anchors, walk)) for walk in walks),
            located.whole and len(walks) == len(located.walks),
            tuple(statement for link, statement in statements.items() if link not in links),
            tuple(dict.fromkeys(map(self._of_fact, retrieved))),
        )

    def _fitting(self, walks: Iterable[Proof]) -> list[Proof]:
        """Whole walks only: half a path proves nothing."""
        kept, links = [], set[Link]()
        for walk in walks:
            if len(links | set(walk)) <= self._budget:
                kept.append(walk)
                links.update(walk)
        return kept

    def _neighbours(
        self, anchors: list[Term], links: Iterable[Link], chance: random.Random
    ) -> Iterator[Link]:
        """Ring by ring. Each node and relation has a turn before any has two, so no hub fills the budget."""
        seen = dict.fromkeys(links)
        ring = list(dict.fromkeys([*anchors, *_ends(seen)]))
        visited = set(ring)
        for _ in range(_RINGS):
            around = [self._around(node, chance) for node in ring if node.kind == Kind.ENTITY]
            for link in roundrobin(*around):
                if link not in seen:
                    seen[link] = None
                    yield link
            ring = [node for node in dict.fromkeys(_ends(seen)) if node not in visited]
            visited.update(ring)

    def _around(self, node: Term, chance: random.Random) -> Iterator[Link]:
        def along(edge: Edge) -> Iterator[Link]:
            ends = self._solver.ends(node, edge)
            for place in chance.sample(range(len(ends)), min(len(ends), self._largest)):
                yield link_of(node, edge, ends[place])

        edges = self._solver.edges(node)
        yield from roundrobin(*[along(edge) for edge in chance.sample(edges, len(edges))])

    def _statements(self, links: Sequence[Link]) -> dict[Link, Statement]:
        names = self._locator.names(list(dict.fromkeys(_ends(links))))
        return {
            (subject, relation, end): Statement(
                names[subject],
                self._solver.relations[relation].name,
                names[end],
                subject.key,
                end.key if end.kind == Kind.ENTITY else None,
                relation_id=relation,
                kind=end.kind,
            )
            for subject, relation, end in links
        }

    def _of_fact(self, fact: Fact) -> Statement:
        kind = Kind.ENTITY
        if fact.object_id is None:
            held = self._locator.names([Term(fact.object, k) for k in Kind if k != Kind.ENTITY])
            kind = max((term.kind for term in held), default=Kind.TEXT)
        ends = (fact.subject, fact.relation, fact.object, fact.subject_id, fact.object_id)
        return Statement(*ends, relation_id=self._relation_ids.get(fact.relation, fact.relation), kind=kind)

    def _gold(self, question: Question, name: str, term: Term | None) -> tuple[str, ...]:
        """An answer also goes by what the question's field `aliases` lists for it."""
        given = question.fields.get("aliases")
        more = given.get(name, []) if isinstance(given, dict) else []
        return (*self._aliases(name, term), *map(str, more if isinstance(more, list) else [more]))

    def _aliases(self, name: str, term: Term | None) -> tuple[str, ...]:
        names = [name]
        if term and term.kind == Kind.ENTITY:
            names += self._locator.names([term]).values()
            for edge in self._alias_edges:
                names += [alias.key for alias in self._solver.ends(term, edge)[:_MOST_ALIASES]]
        return tuple(dict.fromkeys(names))


def _ends(links: Iterable[Link]) -> Iterator[Term]:
    return (node for subject, _, end in links for node in (subject, end))


def _from(anchors: Iterable[Term], walk: Proof) -> list[Link]:
    """A walk's links in the order in which a reader would follow them."""
    reached, waiting, ordered = set(anchors), list(dict.fromkeys(walk)), []
    while waiting:
        ready = [link for link in waiting if link[0] in reached or link[2] in reached] or waiting[:1]
        reached.update(_ends(ready))
        ordered += ready
        waiting = [link for link in waiting if link not in ready]
    return ordered


def _in_turn(questions: Sequence[Question], fields: Sequence[str]) -> Sequence[Question]:
    """One of each value of the first field in turn; within a value, the same by the next field."""
    if not fields:
        return questions
    groups = map_reduce(questions, lambda question: str(question.fields.get(fields[0])))
    return list(roundrobin(*(_in_turn(group, fields[1:]) for group in groups.values())))
