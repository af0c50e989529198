"""The facts that an arm shows for a question."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from more_itertools import roundrobin, unique_everseen

from answerpath.core.terms import Kind
from answerpath.grounding.statements import Statement
from answerpath.lab.design import Arm
from answerpath.lab.questions.gold import LeftOut
from answerpath.lab.questions.subgraphs import Item

_MANY = 50  # donors
_DONORS_TRIED = 200


@dataclass(frozen=True, slots=True)
class ArmContext:
    facts: list[Statement]
    planted: str | None = None  # the false answer that conflicting facts give


def nodes_of(facts: Iterable[Statement]) -> set[str]:
    return {node for fact in facts for node in (fact.subject_id, fact.object_id or fact.object)}


class Contexts:
    """Each question's donors are fixed by the seed, and are the same in every arm and study.

    With `constant`, a question has no more slots in any arm than other questions' facts could fill, so that
    noise never changes its size.
    """

    def __init__(self, items: Sequence[Item], budget: int, seed: int, constant: bool) -> None:
        self._ring = random.Random(seed).sample(items, len(items))
        self._places = {item.id: place for place, item in enumerate(self._ring)}
        self._subgraphs = {item.id: item.subgraph(budget) for item in items}
        self._nodes = {key: nodes_of(facts) for key, facts in self._subgraphs.items()}
        self._budget, self._seed, self._constant = budget, seed, constant

    def of(self, item: Item, arm: Arm) -> ArmContext:
        """Raises `LeftOut` if the arm cannot be built for this question."""
        path = item.chain
        size = len(path) if arm.size == "chain" else arm.size or self._budget
        if arm.context == "none":
            return ArmContext([])
        if arm.context == "retrieved":
            return ArmContext(list(item.retrieved[:size]))
        if size < len(path):
            raise LeftOut(f"its chain has more than {size} facts")
        if not size:
            raise LeftOut("its query reaches no answer, so it has no chain")
        if arm.context == "wrong":
            wrong = list(islice(self._foreign(item, arm), len(item.subgraph(size))))
            if not wrong:
                raise LeftOut("no other question has unrelated facts to give it")
            return ArmContext(wrong)
        slots = self._slots(item, arm, size - len(path))
        chance = random.Random(f"{self._seed} {item.id}")
        lost = chance.sample(path, len(path))[: _rounded((1 - arm.recall) * len(path), chance)]
        kept = [fact for fact in path if fact not in lost]
        if lost:  # their slots go to further facts, so that recall does not change the size
            spare = chain(item.neighbours, self._foreign(item, arm))
            slots += islice((fact for fact in unique_everseen(spare) if fact not in slots), len(lost))
        if arm.conflict == "none":
            return ArmContext([*kept, *slots])
        planted, false = self._false(item, kept)
        if arm.conflict == "replaced":
            replaced = (false.get(fact, fact) for fact in kept)
            return ArmContext(list(unique_everseen([*replaced, *slots])), planted)
        added = list(unique_everseen(false.values()))
        return ArmContext([*kept, *added, *slots[: max(0, len(slots) - len(added))]], planted)

    def _slots(self, item: Item, arm: Arm, count: int) -> list[Statement]:
        own = list(item.neighbours[:count])
        if arm.size is not None and len(own) < count:  # a named size is reached with other questions' facts
            own = list(islice(unique_everseen(chain(own, self._foreign(item, arm))), count))
        if not self._constant:
            return own
        foreign = list(islice(self._foreign(item, arm), 2 * len(own)))
        if own and not foreign:
            raise LeftOut("no other question has unrelated facts to give it")
        own = own[: len(foreign)]
        shuffled = random.Random(f"{self._seed} {item.id} noise").sample(own, len(own))
        kept, shown = set(shuffled[int(arm.noise * len(own) + 0.5) :]), set(own)
        noise = sorted((fact for fact in foreign if fact not in kept), key=shown.__contains__)
        return [*(fact for fact in own if fact in kept), *noise[: len(own) - len(kept)]]

    def _donors(self, item: Item) -> Iterator[Item]:
        """The questions after this one in the ring: first those that share no node with its chain."""
        own, place, related = self._own(item), self._places[item.id], []
        for step in range(1, min(len(self._ring), _DONORS_TRIED)):
            donor = self._ring[(place + step) % len(self._ring)]
            if own.isdisjoint(self._nodes[donor.id]):
                yield donor
            else:
                related.append(donor)
        yield from related

    def _foreign(self, item: Item, arm: Arm) -> Iterator[Statement]:
        """Donors' facts that touch neither the question's chain nor its answers."""
        donors = self._donors(item)
        facts: Iterable[Statement] = (f for d in donors for f in (*d.chain, *d.neighbours))
        if arm.donors == "many":
            turns = roundrobin(*((*d.chain, *d.neighbours) for d in list(islice(donors, _MANY))))
            facts = chain(turns, facts)
        own = self._own(item)
        return unique_everseen(fact for fact in facts if own.isdisjoint(nodes_of([fact])))

    @staticmethod
    def _own(item: Item) -> set[str]:
        return nodes_of(item.chain) | item.topics.keys() | {term.key for term in item.answers if term}

    def _false(self, item: Item, path: Sequence[Statement]) -> tuple[str, dict[Statement, Statement]]:
        """The chain's last facts with a false answer: where possible, a node of the same relation."""
        answers = {term.key for term in item.answers if term}
        last = [
            walk[-1] for walk in item.walks if walk and walk[-1] in path and answers & nodes_of(walk[-1:])
        ]
        if not last:
            raise LeftOut("its answer is not a node that a false fact could replace")
        model, own = last[0], self._own(item)
        at_end = (model.object_id or model.object) in answers
        others = (f for d in self._donors(item) for f in self._subgraphs[d.id])
        ends = [
            (f.relation_id != model.relation_id, *end)
            for f in chain(others, item.neighbours)
            for end in [(f.object, f.object_id, f.kind) if at_end else (f.subject, f.subject_id, Kind.ENTITY)]
            if (end[1] or end[0]) not in own and end[2] == (model.kind if at_end else Kind.ENTITY)
        ]
        if not ends:
            raise LeftOut("no other node could stand as a false answer")
        _, name, key, kind = min(ends, key=lambda end: end[0])
        return name, {
            fact: replace(fact, object=name, object_id=key, kind=kind)
            if (fact.object_id or fact.object) in answers
            else replace(fact, subject=name, subject_id=key or name)
            for fact in last
        }


def _rounded(number: float, chance: random.Random) -> int:
    """Up or down at random, so that a share is right on average even for chains of one fact."""
    return int(number + chance.random())
