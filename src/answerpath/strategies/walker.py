"""Walking a graph hop by hop. Each hop is a choice among the edges or neighbours that are really there."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from answerpath.core.graph import Match, Result
from answerpath.core.plan import Among, Edge, Follow, Nodes, Plan, Where
from answerpath.core.records import Role
from answerpath.core.terms import Kind, Term
from answerpath.grounding.deciders import Choice, Decider, shortlist
from answerpath.grounding.prose import one_line, relation_words
from answerpath.planner.candidates import try_plans
from answerpath.planner.graphs.diagnose import describe
from answerpath.planner.graphs.linking.link import Mention
from answerpath.store.passages.words import terms
from answerpath.strategies.job import Job

_NAMES_SHOWN = 5
_NAME_LENGTH = 80
_NEIGHBOURS = 500  # of one edge, that are ranked for an entity hop
_LINK_OPTIONS = 12
_UNLIKELY = 0.01  # a second start less likely than this is left out
_SHARED_WORD = 3.0  # how much likelier an option is for each word that it shares with the question
_OTHERS = re.compile(r"\b(?:other|else|also|same|shares?d?|co-?\w+ed|besides|apart from)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Walk:
    """A walk so far. `story` tells it to the decider, and `chance` is the product of its choices."""

    plan: Plan
    story: tuple[str, ...]
    chance: float
    stopped: bool = False

    @property
    def hops(self) -> int:
        return len(self.story) - 1


class Walker:
    def __init__(self, job: Job, decider: Decider) -> None:
        self._job, self._decider = job, decider
        self._graph = job.data.graph
        self._relations = self._graph.schema().relations
        self._words = set(terms(job.question))
        self._situation = f"Question: {one_line(job.question)}"

    def starts(self, most: int) -> list[tuple[Match, float]]:
        """Up to `most` nodes that the question names in different places, each with its chance."""
        found = [
            (mention, match, math.exp(min(mention.score + prior, 50)))
            for mention in self._job.mentions
            for match, prior in zip(mention.matches, mention.priors, strict=True)
        ]
        best: dict[Term, tuple[Mention, Match, float]] = {}
        for option in sorted(found, key=lambda option: -option[2]):
            best.setdefault(option[1].term, option)
        options = list(best.values())[:_LINK_OPTIONS]
        chances = [weight / sum(option[2] for option in options) for _, _, weight in options]
        if len(options) > 1 and self._job.budget.link == "choice" and self._decider.model:
            about = describe(self._graph, [match.term for _, match, _ in options])
            texts = [f"{match.name} ({text})" for (_, match, _), text in zip(options, about, strict=True)]
            asked = "Which of these does the question name, so that a search should start from it?"
            choice = Choice(self._situation, asked, [*texts, "None of these"], [*chances, 0])
            *chances, none = self._decider.decide([choice])[0]
            if none > max(chances):
                return []
        taken: list[Mention] = []
        starts: list[tuple[Match, float]] = []
        for (mention, match, _), chance in sorted(zip(options, chances, strict=True), key=lambda it: -it[1]):
            free = all(mention.end <= other.start or other.end <= mention.start for other in taken)
            if free and (not taken or mention.score > 0 or chance > _UNLIKELY):
                taken.append(mention)
                starts.append((match, chance))
        return starts[:most]

    def walks(self, start: Match, chance: float, beam: int) -> list[Walk]:
        """The likeliest walks from a node, best first. One with no hop means that nothing there helps."""
        situation = self._situation + self._type_hint()
        walks = [Walk(Plan(Nodes((start.term,))), (f"Start at {_short(start.name)}.",), chance)]
        for _ in range(self._job.budget.depth):
            moves = [self._moves(walk) for walk in walks if not walk.stopped]
            done = [walk for walk in walks if walk.stopped] + [m[0][0] for m in moves if len(m) == 1]
            moves = [options for options in moves if len(options) > 1]
            choices = [
                Choice(
                    "\n".join([situation, *options[-1][0].story]),
                    "What is the next step towards the answer?",
                    [text for _, text, _ in options],
                    [prior for _, _, prior in options],
                )
                for options in moves
            ]
            for options, chances in zip(moves, self._decider.decide(choices) if choices else (), strict=True):
                done += [
                    Walk(walk.plan, walk.story, walk.chance * step, walk.stopped)
                    for (walk, _, _), step in zip(options, chances, strict=True)
                    if step > 0
                ]
            walks = sorted(done, key=lambda walk: -walk.chance)[:beam]
            if all(walk.stopped for walk in walks):
                break
        return walks

    def _type_hint(self) -> str:
        types = sorted(self._graph.schema().types.values(), key=lambda it: it.id)
        if not (self._job.budget.type_hint and self._decider.model and types):
            return ""
        names = [it.name for it in types]
        prior = [math.log(2 + it.size) * self._closeness(it.name) ** 2 for it in types]
        asked = "What type of thing is the answer?"
        choice = Choice(self._situation, asked, [*names, "Something else, or a value"], [*prior, 0])
        chances = self._decider.decide([choice])[0]
        best = chances.index(max(chances))
        return f"\nThe answer is likely of type {_short(names[best])}." if best < len(names) else ""

    def _moves(self, walk: Walk) -> list[tuple[Walk, str, float]]:
        """Each way on, with its wording and its prior. The last is to stop."""
        (frontier,) = self._graph.explore([walk.plan])
        edges = sorted(edge for edge in frontier.edges if self._relations[edge.relation].role is Role.PLAIN)
        priors = self._job.data.local.rank_edges(self._job.question, walk.plan, edges) if edges else [1.0]
        kept = shortlist(priors, self._decider.limit)[:-1]
        others = walk.hops > 0 and bool(_OTHERS.search(self._job.question))
        plans = [walk.plan.then(Follow((edges[place],), others=others)) for place in kept]
        moves = []
        for place, plan, result in zip(kept, plans, try_plans(self._graph, plans), strict=True):
            if not isinstance(result, Result):
                if priors[place] == max(priors):  # any other way would answer another question
                    raise result
                continue
            hop = self._wording(edges[place])
            for narrowed, reached, share in self._targets(plan, result):
                text = f"{hop}: {reached}"
                moves.append((Walk(narrowed, (*walk.story, text), walk.chance), text, priors[place] * share))
        stop = "STOP: what has been reached is the answer" if walk.hops else "STOP: none of these can help"
        return [*moves, (Walk(walk.plan, walk.story, walk.chance, stopped=True), stop, priors[-1])]

    def _targets(self, plan: Plan, result: Result) -> Sequence[tuple[Plan, str, float]]:
        """A relation hop takes all of an edge's targets at once; an entity hop takes one."""
        size = len(result.terms)
        if size > 1 and self._job.budget.hops == "entity":
            pairs = list(zip(result.terms[:_NEIGHBOURS], result.names[:_NEIGHBOURS], strict=True))
            weights = [self._closeness(name) if term.kind is Kind.ENTITY else 1.0 for term, name in pairs]
            whole = sum(weights)
            return [
                (plan.then(Where((), Among(Plan(Nodes((term,)))))), _short(name), weight / whole)
                for (term, name), weight in zip(pairs, weights, strict=True)
            ]
        more = f" and {size - _NAMES_SHOWN} more" if size > _NAMES_SHOWN else ""
        return [(plan, "; ".join(map(_short, result.names[:_NAMES_SHOWN])) + more, 1.0)] if size else []

    def _wording(self, edge: Edge) -> str:
        words = relation_words(self._relations[edge.relation].name)
        part = f"the {relation_words(edge.qualifier)} of " if edge.qualifier else ""
        return f'Follow {part}"{words}"' + (" backwards" if edge.inverse else "")

    def _closeness(self, name: str) -> float:
        return _SHARED_WORD ** min(len(self._words & set(terms(name))), 3)


def _short(name: str) -> str:
    return one_line(name)[:_NAME_LENGTH]
