"""Best-first search for plans: grow drafts by the moves that the graph offers, as the network scores them."""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import cast

import numpy as np

from answerpath.core.graph import Frontier
from answerpath.core.plan import Edge, Nodes, Plan
from answerpath.core.records import Role
from answerpath.core.terms import Term
from answerpath.graph import clues, moves
from answerpath.graph.drafts import Draft, Mask, Move, advance, nodes
from answerpath.graph.lessons import Decision, Lessons, Question
from answerpath.graph.lexicon import Matcher
from answerpath.graph.link import Mention
from answerpath.graph.menus import Menu, Menus, Place
from answerpath.graph.moves import ENDS, GROUNDED, MODES, NOTHING, Op
from answerpath.graph.network import Network, log_softmax
from answerpath.graph.options import Option, Options
from answerpath.graph.readings import Reading
from answerpath.graph.words import SLOTS
from answerpath.models.encoder import Floats

MAX_HOPS, _MAX_MOVES = 4, 9
_FLOOR = -22.0  # drafts less likely than this are dropped
_CHILDREN = 6  # choices kept for each move

# Added to a draft's log-probability, for what the network cannot see.
_EMPTY = {Op.STOP: -2.0, Op.AGGREGATE: -3.0, Op.COUNT: -1.0}
_EMPTY_ON_THE_WAY = -1.5
_UNUSED_VALUE, _UNUSED_TERM, _BLANK_ANSWER, _NO_STEP, _IDLE_MOVE = -4.0, -4.0, -4.0, -4.0, -2.0
_ALL_NAMESAKES = -4.0
_CLOSE_NAMESAKE = -1.5  # in a condition, a name stands for each namesake with at least this prior

_NOTHING = Option(NOTHING)


@dataclass(frozen=True, slots=True)
class Effort:
    """Search stops `margin` below the best plan found, or after `calls` runs of the network."""

    margin: float = 3.5
    calls: int = 70


@dataclass(frozen=True, slots=True, eq=False)
class DeadEnd:
    """A draft that could not go on: the words in `span` asked for something that the graph does not offer."""

    draft: Draft
    op: Op
    span: Mask
    score: float


class _Context:
    """What is worked out once for a reading."""

    def __init__(self, reading: Reading, options: Options, network: Network) -> None:
        self.matcher = Matcher(options.lexicon, reading.words)
        self.words = network.read(self.matcher)
        self.menus = Menus(options, self.matcher)
        self.wording = clues.Wording(reading)
        self.slots = np.array([at == 0 or word in SLOTS for at, word in enumerate(reading.words)])


class Search:
    """One question. With `record`, drafts keep their decisions, for learning.

    `entities` picks among namesakes. `favoured` edges are tried sooner, though they score no higher.
    """

    def __init__(
        self,
        options: Options,
        network: Network,
        lessons: Lessons | None,
        *,
        entities: Sequence[str] = (),
        record: bool = False,
        favoured: frozenset[Edge] = frozenset(),
    ) -> None:
        self._options, self._network, self._lessons = options, network, lessons
        self._entities, self._record, self._favoured = frozenset(entities), record, favoured
        self._heap: list[tuple[float, int, Callable[[], Draft | None]]] = []
        self._order = count()
        self._contexts: dict[Reading, _Context] = {}
        self._frontiers: dict[Plan, Frontier] = {}
        self._wanted: list[Plan] = []
        self._places: dict[tuple[Reading, Plan], Place] = {}
        self._least = _FLOOR
        self.calls = 0
        self.dead_ends: list[DeadEnd] = []

    def drafts(self, readings: Sequence[Reading], effort: Effort) -> Iterator[Draft]:
        """Finished drafts, roughly the likeliest first. `raise_floor` ends the search sooner."""
        self._wanted = [
            nodes(term)
            for reading in readings[:3]
            for m in reading.names.values()
            for term, _ in self._namesakes(m)
        ]
        logits = np.array([reading.score for reading in readings], np.float32)
        scores, decision = self._decide(
            Question.READING, logits, lambda: ([*map(clues.reading_keys, readings)], {"": 1.0})
        )
        for at, reading in enumerate(readings):
            draft = Draft(
                reading,
                np.zeros(len(reading.words), bool),
                float(scores[at]),
                decisions=_noted((), decision, at),
            )
            self._push(draft.score, partial(self._expand, draft))
        while self._heap and -self._heap[0][0] > self._least and self.calls < effort.calls:
            if finished := heapq.heappop(self._heap)[2]():
                yield finished

    def raise_floor(self, score: float) -> None:
        self._least = max(self._least, score)

    def frontier(self, plan: Plan) -> Frontier:
        """What a plan reaches. Others that will soon be wanted go in the same call, to save round trips."""
        if plan not in self._frontiers:
            plans = [p for p in dict.fromkeys([plan, *self._wanted]) if p not in self._frontiers]
            self._frontiers.update(zip(plans, self._options.graph.explore(plans), strict=True))
            self._wanted = []
        return self._frontiers[plan]

    def walk(
        self, reading: Reading, slot: int, start: Plan, walked: Sequence[Edge], edges: Sequence[Edge]
    ) -> list[float]:
        """After walking these edges from the name at `slot`: the probability of each of `edges`, and last of
        stopping.
        """
        draft = Draft(reading, np.zeros(len(reading.words), bool), 0.0)
        context = self._context(reading)
        menu: Menu = [(self._options.entity(self.frontier(start)), 0.0)]
        terms = cast(Nodes, start.start).terms
        for op, edge in ((Op.ENTITY, None), *((Op.FOLLOW, edge) for edge in walked)):
            menu = [(option, 0.0) for option in self._options.plain(edge)] if edge else menu
            span = (self._choose(draft, op, slot, menu)[2][0] > 0) & ~(draft.covered | context.slots)
            span[slot] = slot > 0
            draft, slot = advance(draft, Move(op, slot, span, menu[0][0], terms=terms), 0.0, self._options), 0
        going = float(np.exp(self._propose(draft, context, self._place(draft))[0][0, Op.FOLLOW]))
        self._options.prepare(edges)
        menu = [(self._options.along(edge)[0], 0.0) for edge in edges]
        chances = np.exp(self._choose(draft, Op.FOLLOW, 0, menu)[0]).tolist() if menu else []
        return [*(going * chance for chance in chances), 1 - going]

    def _push(self, priority: float, work: Callable[[], Draft | None]) -> None:
        if priority > self._least:
            heapq.heappush(self._heap, (-priority, next(self._order), work))

    def _decide(
        self,
        about: Question,
        logits: Floats,
        describe: Callable[[], tuple[Sequence[tuple[str, ...]], clues.Clues]],
    ) -> tuple[Floats, Decision | None]:
        if not self._lessons and not self._record:
            return log_softmax(logits), None
        decision = Decision(about, logits, *describe())
        scores = self._lessons.log_probabilities(decision) if self._lessons else log_softmax(logits)
        return scores, decision if self._record else None

    def _context(self, reading: Reading) -> _Context:
        if reading not in self._contexts:
            self._contexts[reading] = _Context(reading, self._options, self._network)
        return self._contexts[reading]

    def _namesakes(self, mention: Mention) -> list[tuple[Term, float]]:
        every = [(match.term, prior) for match, prior in zip(mention.matches, mention.priors, strict=True)]
        return [(term, 0.0) for term, _ in every if term.key in self._entities] or every

    def _place(self, draft: Draft) -> Place | None:
        if draft.plan is None:
            return None
        if (draft.reading, draft.plan) not in self._places:
            frontier, options = self.frontier(draft.plan), self._options
            followed = [move.option.path[-1] for move in draft.moves if move.op == Op.FOLLOW and move.option]
            edges = frontier.edges
            if not frontier.size and draft.moves[-1].op not in (Op.FOLLOW, Op.ENTITY) and draft.plan.steps:
                edges = self.frontier(Plan(draft.plan.start, draft.plan.steps[:-1])).edges
            plain = [
                edge.reversed() for edge in edges if options.role(edge) == Role.PLAIN and not edge.qualifier
            ]
            if followed and not edges:
                edges = options.profile(followed[-1]).onward
            named = isinstance(draft.plan.start, Nodes) and not followed
            self._places[draft.reading, draft.plan] = Place(
                edges, frontier.types, followed[-1:] or plain[:4], named
            )
        return self._places[draft.reading, draft.plan]

    def _inputs(self, draft: Draft) -> tuple[Floats, Floats]:
        marks = np.zeros((len(draft.covered), 3), np.float32)
        marks[:, 0] = draft.covered
        if draft.moves:
            marks[:, 1] = draft.moves[-1].span
        last = draft.moves[-1].op if draft.moves else None
        return marks, moves.state_flags(
            draft.sort, last, self._options.typed, len(draft.unused(draft.reading.names))
        )

    def _propose(self, draft: Draft, context: _Context, place: Place | None) -> tuple[Floats, Mask]:
        self.calls += 1
        ahead = [option.sketch for option, _ in context.menus.ahead(place)]
        marks, state = self._inputs(draft)
        hints = moves.hints(context.matcher, ahead, moves.phrase_rows(context.matcher, ahead))
        allowed = moves.allowed(draft.reading.words, draft.covered, place is not None)
        return self._network.propose(
            context.words, np.concatenate([marks[:, :2], hints], axis=1), state, allowed
        ), allowed

    def _expand(self, draft: Draft) -> None:
        context, place = self._context(draft.reading), self._place(draft)
        if (
            draft.plan
            and not self.frontier(draft.plan).size
            and draft.moves[-1].op == Op.FOLLOW
            and not draft.moves[-1].lacked
        ):
            draft = replace(draft, score=draft.score + _EMPTY_ON_THE_WAY)
        proposed, allowed = self._propose(draft, context, place)
        slots, ops = (axis.tolist() for axis in np.nonzero(allowed))
        scores, decision = self._decide(
            Question.OPERATION,
            proposed[allowed],
            lambda: (clues.operation_keys(ops, slots), context.wording.state(draft)),
        )
        for at in np.flatnonzero(scores + draft.score > self._least).tolist():
            op, score = Op(ops[at]), draft.score + float(scores[at])
            if op == Op.UNKNOWN:
                self.dead_ends.append(DeadEnd(draft, op, ~draft.covered, score))
            elif self._may(draft, op):
                work = self._ground if op >= GROUNDED else self._plain_move
                self._push(
                    score + self._lead(draft),
                    partial(work, draft, op, slots[at], score, _noted(draft.decisions, decision, at)),
                )

    def _lead(self, draft: Draft) -> float:
        return 2.0 if draft.last_path and draft.last_path[-1] in self._favoured else 0.0

    @staticmethod
    def _may(draft: Draft, op: Op) -> bool:
        if op in ENDS:
            return not draft.unused(draft.reading.names) and (op == Op.STOP or not draft.columns)
        if op == Op.ALSO:
            return draft.moves[-1].op in (Op.ENTITY, Op.ALSO, Op.LINK) and not draft.columns
        return (
            len(draft.moves) < _MAX_MOVES
            and (op == Op.COLUMN or not draft.columns)
            and (op != Op.FOLLOW or draft.hops < MAX_HOPS)
        )

    def _plain_move(
        self, draft: Draft, op: Op, slot: int, score: float, decisions: tuple[tuple[Decision, int], ...]
    ) -> None:
        span, terms = np.arange(len(draft.covered)) == (slot or -1), cast(tuple[Term, ...], ())
        if op == Op.ALSO:  # of namesakes, the one most like the name before
            like = self.frontier(nodes(draft.moves[-1].terms[0])).edges.keys()
            namesakes = self._namesakes(draft.reading.names[slot])
            terms = (
                max(
                    namesakes,
                    key=lambda pair: pair[1] + 2 * len(like & self.frontier(nodes(pair[0])).edges.keys()),
                )[0],
            )
        self._take(draft, Move(op, slot, span, terms=terms), score, decisions)

    def _take(
        self, draft: Draft, move: Move, score: float, decisions: tuple[tuple[Decision, int], ...]
    ) -> None:
        after = replace(advance(draft, move, score, self._options), decisions=decisions)
        if move.op in ENDS:
            flaws = self._flaws(draft, move.op)
            after = replace(after, score=score + flaws, flaws=flaws)
            self._push(after.score + self._lead(draft), lambda: after)
        else:
            self._expand(after)

    def _flaws(self, draft: Draft, end: Op) -> float:
        """What counts against ending a draft here."""
        if draft.plan is None:
            return 0.0
        flaws = _UNUSED_VALUE * len(draft.unused(draft.reading.values)) + _UNUSED_TERM * len(
            draft.unused(draft.reading.terms)
        )
        followed = [move.option for move in draft.moves if move.op == Op.FOLLOW and move.option]
        if not self.frontier(draft.plan).size:
            flaws += _EMPTY.get(end, 0.0) * (0.5 if any(move.lacked for move in draft.moves) else 1)
        if end == Op.STOP and not draft.columns:
            flaws += _BLANK_ANSWER * bool(followed and self._options.is_compound(followed[-1].path[-1]))
            flaws += _NO_STEP * all(move.op in (Op.ENTITY, Op.ALSO, Op.LINK) for move in draft.moves)
        return flaws

    def _ground(
        self, draft: Draft, op: Op, slot: int, score: float, decisions: tuple[tuple[Decision, int], ...]
    ) -> None:
        context, place = self._context(draft.reading), self._place(draft)
        namesakes = self._namesakes(draft.reading.names[slot]) if slot in draft.reading.names else []
        self._wanted += [nodes(term) for term, _ in namesakes]
        frontiers = [self.frontier(nodes(term)) for term, _ in namesakes]
        if op == Op.ENTITY:
            menu, arguments = self._entities_menu(namesakes, frontiers)
        else:
            menu = [(_NOTHING, 0.0), *context.menus.of(op, place, frontiers)]
        chances, modes, spans, decision, context_clues = self._choose(draft, op, slot, menu)
        free = ~(draft.covered | context.slots)
        pointed = np.arange(len(free)) == (slot or -1)
        if op != Op.ENTITY:
            self.dead_ends.append(
                DeadEnd(draft, op, (spans[0] > 0) & free | pointed, score + float(chances[0]))
            )
        ranks = np.argsort(-chances, kind="stable").tolist()
        favoured = [
            at
            for at in ranks[_CHILDREN:]
            if self._favoured and menu[at][0].path[-1:] and menu[at][0].path[-1] in self._favoured
        ]
        for at in ranks[:_CHILDREN] + favoured[:_CHILDREN]:
            option, chosen = menu[at][0], score + float(chances[at])
            lead = 2.0 if option.path and option.path[-1] in self._favoured else 0.0
            if option is _NOTHING or chosen + lead <= self._least:
                continue
            span = (spans[at] > 0) & free | pointed
            chosen += _IDLE_MOVE * (op not in (Op.FOLLOW, Op.KIND) and not span.any())
            terms = arguments[at] if op == Op.ENTITY else _arguments(op, option, namesakes, frontiers)
            lacked = bool(place and option.path and option.path[0] not in place.edges)
            doubt = float(chances[0] - chances[at]) if op != Op.ENTITY else _FLOOR
            likeness = (
                moves.best_likeness(context.matcher, option.sketch, span & free) if op != Op.ENTITY else 1.0
            )
            keys = partial(_mode_clues, op, context_clues, option, draft)
            mode_scores, mode_decision = (
                self._decide(Question.MODE, modes[at], keys) if len(MODES[op]) > 1 else (modes[at], None)
            )
            for which, mode in enumerate(MODES[op]):
                total = chosen + float(mode_scores[which])
                if total + lead > self._least and (
                    op != Op.AGGREGATE or not draft.unused(draft.reading.names)
                ):
                    move = Move(
                        op, slot, span, option, mode, terms, lacked, float(chances[at]), doubt, likeness
                    )
                    self._push(
                        total + lead,
                        partial(
                            self._take,
                            draft,
                            move,
                            total,
                            _noted(_noted(decisions, decision, at), mode_decision, which),
                        ),
                    )

    def _entities_menu(
        self, namesakes: list[tuple[Term, float]], frontiers: list[Frontier]
    ) -> tuple[Menu, list[tuple[Term, ...]]]:
        """Each namesake, and all of those that are of one type together."""
        menu = [
            (self._options.entity(frontier), prior)
            for (_, prior), frontier in zip(namesakes, frontiers, strict=True)
        ]
        terms: list[tuple[Term, ...]] = [(term,) for term, _ in namesakes]
        for option in dict.fromkeys(option for option, _ in menu):
            alike = tuple(
                term for (term, _), (other, _) in zip(namesakes, menu, strict=False) if other is option
            )
            if len(alike) > 1 and option.type and (self._lessons or self._record):
                menu.append((replace(option, type=f"every {option.type}"), _ALL_NAMESAKES))
                terms.append(alike)
        return menu, terms

    def _choose(
        self, draft: Draft, op: Op, slot: int, menu: Menu
    ) -> tuple[Floats, Floats, Floats, Decision | None, clues.Clues]:
        """For each option: its log-probability, its modes' logits and its words' logits."""
        self.calls += 1
        context = self._context(draft.reading)
        if fresh := [option for option, _ in menu if option.described is None]:
            for option, described in zip(
                fresh, self._network.describe([o.sketch for o in fresh]), strict=True
            ):
                option.described = described
        likeness, recall = moves.likeness(
            context.matcher, moves.phrase_rows(context.matcher, [o.sketch for o, _ in menu])
        )
        last = draft.last_path or None
        back = last and tuple(edge.reversed() for edge in reversed(last))
        ties = np.array([(option.path == last, option.path == back) for option, _ in menu], np.float32)
        marks, state = self._inputs(draft)
        marks[slot, 2] = 1
        described = np.array([option.described for option, _ in menu])
        logits, modes, spans = self._network.ground(
            context.words, marks, state, op, described, likeness, np.concatenate([recall, ties], axis=1)
        )
        logits = _merge_twins(
            menu, logits + np.array([option.prior + prior for option, prior in menu], np.float32)
        )
        found: clues.Clues = {}
        if self._lessons or self._record:
            likely = np.exp(log_softmax(logits)) @ (1 / (1 + np.exp(-spans.clip(-20, 20)))) * ~draft.covered
            found = context.wording.move(draft, likely.tolist())
        chances, decision = self._decide(
            Question.CHOICE, logits, lambda: (clues.choice_keys(op, menu), found)
        )
        return chances, modes, spans, decision, found


def _mode_clues(
    op: Op, found: clues.Clues, option: Option, draft: Draft
) -> tuple[list[tuple[str, ...]], clues.Clues]:
    return clues.mode_keys(op), clues.Wording.mode(found, option, draft)


def _noted(
    decisions: tuple[tuple[Decision, int], ...], decision: Decision | None, chosen: int
) -> tuple[tuple[Decision, int], ...]:
    return (*decisions, (decision, chosen)) if decision else decisions


def _merge_twins(menu: Menu, logits: Floats) -> Floats:
    """An edge offered under several names counts once, under the best."""
    best: dict[object, int] = {}
    values = logits.tolist()
    for at, (option, _) in enumerate(menu):
        if option.path and (other := best.setdefault((option.path, option.type), at)) != at:
            winner, loser = (at, other) if values[at] > values[other] else (other, at)
            best[option.path, option.type], logits[loser] = winner, -math.inf
    return np.maximum(logits, -60)


def _arguments(
    op: Op, option: Option, namesakes: list[tuple[Term, float]], frontiers: list[Frontier]
) -> tuple[Term, ...]:
    """The nodes that a name stands for in a condition: the likeliest of those that have the edge."""
    if not namesakes:
        return ()
    edge = None if not option.path else option.path[0] if op == Op.RIVAL else option.path[-1].reversed()
    able = [
        pair
        for pair, frontier in zip(namesakes, frontiers, strict=True)
        if edge is None or edge in frontier.edges
    ] or namesakes
    close = tuple(term for term, prior in able if prior - able[0][1] >= _CLOSE_NAMESAKE)
    return close[:1] if op == Op.RIVAL else close
