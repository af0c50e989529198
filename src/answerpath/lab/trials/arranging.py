"""The order of a context's facts, their division into hops, and whether they lead to the answer."""

import hashlib
from collections.abc import Collection, Sequence

from answerpath.grounding.statements import Statement
from answerpath.lab.design import Order
from answerpath.lab.questions.subgraphs import Item
from answerpath.lab.trials.contexts import nodes_of
from answerpath.language.matching import answer_key


def ordered(facts: Sequence[Statement], order: Order, item: Item, seed: int) -> list[Statement]:
    """All start from one shuffle, so that only `chain-first` tells the chain from the rest by its place."""

    def lot(*parts: str) -> bytes:
        return hashlib.blake2b(repr((seed, item.id, parts)).encode(), digest_size=8).digest()

    facts = sorted(facts, key=lambda f: lot(f.subject_id, f.relation_id, f.object_id or f.object))
    match order:
        case "entity":
            return sorted(facts, key=lambda fact: lot(fact.subject_id))
        case "chain-first":
            places = {fact: place for place, fact in enumerate(item.chain)}
            return sorted(facts, key=lambda fact: places.get(fact, len(places)))
        case "breadth-first":
            return [fact for layer in _layers(facts, item.topics) for fact in layer]
        case "alphabetical":
            return sorted(
                facts, key=lambda f: (f.subject.casefold(), f.relation.casefold(), f.object.casefold())
            )
    return facts


def by_hop(facts: Sequence[Statement], item: Item) -> list[list[Statement]]:
    """The facts of each hop of the chain, in the order given. Any others are shown with the last hop."""
    hops: dict[Statement, set[int]] = {}
    for walk in item.walks:
        for hop, layer in enumerate(_layers(walk, item.topics)):
            for fact in layer:
                hops.setdefault(fact, set()).add(hop)
    last = max(map(max, hops.values()), default=0)
    return [[fact for fact in facts if hop in hops.get(fact, {last})] for hop in range(last + 1)]


def _layers(facts: Sequence[Statement], starts: Collection[str]) -> list[list[Statement]]:
    """By distance from the starts. What cannot be reached comes last."""
    reached, waiting, layers = set(starts), list(facts), []
    while waiting:
        near = {f for f in waiting if f.subject_id in reached or (f.object_id or f.object) in reached}
        layers.append([fact for fact in waiting if fact in near or not near])
        reached |= nodes_of(near)
        waiting = [fact for fact in waiting if near and fact not in near]
    return layers


def is_reachable(facts: Sequence[Statement], item: Item) -> bool:
    """Whether the gold query, run on these facts, gives every answer."""
    shown = set(facts)
    chained = item.shape == "chain" and all(item.answers)
    return item.whole and all(
        shown.issuperset(walk) or (chained and _another_way(walk, facts, item)) for walk in item.walks
    )


def _another_way(walk: Sequence[Statement], facts: Sequence[Statement], item: Item) -> bool:
    """Whether the same relations lead from the same start to the same answer through other nodes."""
    at = next(iter(nodes_of(walk[:1]) & item.topics.keys()), "")
    reached = {at}
    for step in walk:
        pairs = [(f.subject_id, f.object_id or f.object) for f in facts if f.relation_id == step.relation_id]
        if step.subject_id == at:
            at, reached = step.object_id or step.object, {end for start, end in pairs if start in reached}
        else:
            at, reached = step.subject_id, {start for start, end in pairs if end in reached}
    return at in reached


def is_present(facts: Sequence[Statement], item: Item) -> bool:
    """Whether every answer is named somewhere, on a path from the question or not."""
    names = {answer_key(name) for fact in facts for name in (fact.subject, fact.object)}
    return all(not names.isdisjoint(map(answer_key, aliases)) for aliases in item.gold)
