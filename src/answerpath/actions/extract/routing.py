"""Deciding, for each mention, whether it is a node that exists or a new one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

from answerpath.actions.extract.statements import EntityMention
from answerpath.core.graph import Graph
from answerpath.core.terms import Kind, Term
from answerpath.grounding.deciders import Choice, Decider
from answerpath.grounding.prose import one_line
from answerpath.language.names import fold
from answerpath.models.calls import UnusableReply
from answerpath.planner.graphs.diagnose import describe

SURE = 0.7  # a less likely choice is escalated
_CANDIDATES = 8
# Priors, against a new node's. They decide when no model does.
_NEW, _SAME_NAME, _OTHER_TYPE, _PART_HERE, _PART_ELSEWHERE = 1.0, 9.0, 0.8, 2.0, 0.3


@dataclass(eq=False, slots=True)
class Entity:
    """`about` tells it from its namesakes. `documents` are the sources and ids of those that mention it."""

    id: str
    name: str
    type: str = ""
    about: str = ""
    documents: set[tuple[str, str]] = field(default_factory=set)


class Router:
    """Routes passage after passage, so the same replies always give the same graph.

    `existing` is the graph of the workspace's other sources. `counts` says how the mentions were settled.
    """

    def __init__(self, existing: Graph | None, decider: Decider, stronger: Decider | None) -> None:
        self._existing, self._decider, self._stronger = existing, decider, stronger
        self.nodes: dict[str, Entity] = {}
        self.counts: Counter[str] = Counter()
        self._by_name: dict[str, dict[Entity, None]] = defaultdict(dict)
        self._by_last_word: dict[str, dict[Entity, None]] = defaultdict(dict)
        self._looked_up: set[str] = set()

    def route(self, mentions: Sequence[EntityMention]) -> list[Entity]:
        """The node of each of one passage's mentions."""
        self._look_up([name for mention in mentions for name in (mention.name, *mention.aliases)])
        candidates = [self._candidates(mention) for mention in mentions]
        chosen = [_evident(mention, found) for mention, found in zip(mentions, candidates, strict=True)]
        doubtful = [place for place, found in enumerate(candidates) if found and not chosen[place]]
        choices = [_choice(mentions[place], candidates[place]) for place in doubtful]
        for place, chances in zip(doubtful, self._decide(choices), strict=True):
            chosen[place] = [*candidates[place], None][chances.index(max(chances))]
        return [self._join(mention, node) for mention, node in zip(mentions, chosen, strict=True)]

    def named(self, name: str) -> Entity | None:
        """The one node that goes by this name."""
        found = self._by_name.get(fold(name), {})
        return next(iter(found)) if len(found) == 1 else None

    def _decide(self, choices: Sequence[Choice]) -> list[list[float]]:
        self.counts["decided"] += len(choices)
        chances = self._try(self._decider, choices)
        unsure = [place for place, found in enumerate(chances) if not found or max(found) < SURE]
        if self._stronger and unsure:
            self.counts["escalated"] += len(unsure)
            again = self._try(self._stronger, [choices[at] for at in unsure])
            for place, found in zip(unsure, again, strict=True):
                chances[place] = found or chances[place]
        self.counts["by name"] += chances.count(None)
        return [found or list(choice.prior) for found, choice in zip(chances, choices, strict=True)]

    @staticmethod
    def _try(decider: Decider, choices: Sequence[Choice]) -> list[list[float] | None]:
        try:
            return [*decider.decide(choices)]
        except UnusableReply:
            return [None] * len(choices)

    def _candidates(self, mention: EntityMention) -> dict[Entity, float]:
        found = {
            node: _SAME_NAME if _fits(mention, node) else _OTHER_TYPE
            for name in (mention.name, *mention.aliases)
            for node in self._by_name.get(fold(name), ())
        }
        words = fold(mention.name).split()
        for node in self._by_last_word.get(words[-1], ()) if words and not mention.name.islower() else ():
            others, here = set(fold(node.name).split()), _place(mention) in node.documents
            part = others < set(words) or set(words) < others  # "Nolan" and "Christopher Nolan"
            if part and _fits(mention, node) and (here or (mention.type and node.type)):
                found.setdefault(node, _PART_HERE if here and len(words) == 1 else _PART_ELSEWHERE)
        return dict(sorted(found.items(), key=lambda item: -item[1])[:_CANDIDATES])

    def _join(self, mention: EntityMention, node: Entity | None) -> Entity:
        if node is None:
            ids = (mention.name if number == 1 else f"{mention.name} ({number})" for number in count(1))
            free = next(key for key in ids if key not in self.nodes and not self._taken(key))
            node = Entity(free, mention.name)
        node.type, node.about = node.type or mention.type, node.about or mention.summary
        node.documents.add(_place(mention))
        self._index(node, (mention.name, *mention.aliases))
        return node

    def _taken(self, identifier: str) -> bool:
        return bool(self._existing and self._existing.facts([Term(identifier)], 1)[0])

    def _index(self, node: Entity, names: Sequence[str]) -> None:
        self.nodes[node.id] = node
        for name in names:
            self._by_name[fold(name) or name][node] = None
        for word in fold(node.name).split()[-1:]:
            self._by_last_word[word][node] = None

    def _look_up(self, names: Sequence[str]) -> None:
        fresh = [name for name in dict.fromkeys(names) if name not in self._looked_up]
        if not (self._existing and fresh):
            return
        self._looked_up.update(fresh)
        for name, matches in zip(fresh, self._existing.lookup(fresh, limit=_CANDIDATES), strict=True):
            entities = [match for match in matches if match.term.kind is Kind.ENTITY]
            described = describe(self._existing, [match.term for match in entities]) if entities else []
            for match, about in zip(entities, described, strict=True):
                key = match.term.key
                self._index(self.nodes.get(key) or Entity(key, match.name, about=about), [name])


def _place(mention: EntityMention) -> tuple[str, str]:
    return mention.span.source, mention.span.document


def _fits(mention: EntityMention, node: Entity) -> bool:
    return not mention.type or not node.type or fold(mention.type) == fold(node.type)


def _evident(mention: EntityMention, candidates: dict[Entity, float]) -> Entity | None:
    """The one node of that name and type, if it is from the same document or nothing tells the two apart."""
    alike = [node for node, prior in candidates.items() if prior == _SAME_NAME]
    if len(here := [node for node in alike if _place(mention) in node.documents]) == 1:
        return here[0]
    same = len(alike) == 1 and (not mention.summary or alike[0].about in ("", mention.summary))
    return alike[0] if same else None


def _choice(mention: EntityMention, candidates: dict[Entity, float]) -> Choice:
    situation = (
        f"A document says: {one_line(mention.span.quote)}\n"
        f"It mentions: {_described(mention.name, mention.type, mention.summary)}"
    )
    options = [_described(node.name, node.type, node.about) for node in candidates]
    question = "Which known entity is the very same one, and not just a namesake?"
    return Choice(situation, question, [*options, "None: it is a new entity"], [*candidates.values(), _NEW])


def _described(name: str, kind: str, about: str) -> str:
    return name + (f" ({kind})" if kind else "") + (f": {about}" if about else "")
