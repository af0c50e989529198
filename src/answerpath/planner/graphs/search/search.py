"""Best-first search for plans: grow drafts by the moves that the graph offers, the likeliest first."""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count

import numpy as np

from answerpath.core.graph import Frontier
from answerpath.core.plan import Edge
from answerpath.core.terms import Term
from answerpath.planner.candidates import REFUSALS, Refusal
from answerpath.planner.graphs.linking.link import LIST, Mention
from answerpath.planner.graphs.linking.readings import Reading
from answerpath.planner.graphs.search import clues
from answerpath.planner.graphs.search.drafts import Draft, Mask, Move, Trail, advance, nodes
from answerpath.planner.graphs.search.lessons import Question
from answerpath.planner.graphs.search.menus import NO_OPTION, Menu
from answerpath.planner.graphs.search.moves import ENDS, GROUNDED, MODES, Op, best_likeness
from answerpath.planner.graphs.search.options import Option, Options
from answerpath.planner.graphs.search.places import Places
from answerpath.planner.graphs.search.proposer import Proposer
from answerpath.planner.graphs.search.scoring import TWIN, Choices, Judge, Scorer
from answerpath.runtime.budget import check_time

MAX_HOPS, _MAX_MOVES = 4, 9
_FLOOR = -22.0  # drafts less likely than this are dropped
_CHOICES, _RIVALS = 6, 5  # kept for each move; shown to the network beside the one taken
_RARE_SPAN = -2.5  # a span less likely than this is tried only to explain an example
_LEAD = 2.0  # how much sooner a favoured edge is tried

# Added to a draft's log-probability, for what the network cannot see.
_EMPTY = {Op.STOP: -2.0, Op.AGGREGATE: -3.0, Op.COUNT: -1.0}
_EMPTY_ON_THE_WAY, _NOTHING_TO_RANK = -1.5, -2.5
_UNUSED_VALUE, _UNUSED_TERM, _BLANK_ANSWER, _NO_STEP, _IDLE_MOVE = -4.0, -4.0, -4.0, -4.0, -2.0
# Added to a choice's logit.
_NOTHING_FITS, _ALL_NAMESAKES = 0.0, -4.0
_CLOSE_NAMESAKE = -1.5  # in a condition, a name stands for each namesake with at least this prior

_OF_SEVERAL = (Op.TOP, Op.TOP_COUNT, Op.COUNT, Op.AGGREGATE)
_Namesakes = list[tuple[Term, float]]


@dataclass(frozen=True, slots=True)
class Effort:
    """Search stops `margin` below the best plan found, or after `calls` runs of the network."""

    margin: float = 5.0
    chains: int = 12  # that the network weighs
    calls: int = 50
    plans: int = 8  # that are run, to see which of them agree


@dataclass(frozen=True, slots=True, eq=False)
class DeadEnd:
    """A draft that could not go on: the words in `span` asked for something that the graph does not offer."""

    draft: Draft
    op: Op
    span: Mask
    score: float


@dataclass(frozen=True, slots=True)
class _Step:
    """A move being decided: its draft, its operation and argument, and the score and decisions so far."""

    draft: Draft
    op: Op
    slot: int
    score: float
    trail: Trail


class Search:
    """For one question.

    `entities` picks among namesakes. `favoured` edges are tried sooner but score the same.
    """

    def __init__(
        self,
        options: Options,
        network: Proposer,
        judge: Judge,
        entities: Sequence[str] = (),
        favoured: frozenset[Edge] = frozenset(),
    ) -> None:
        self._options, self._network, self._judge = options, network, judge
        self._entities, self._favoured = frozenset(entities), favoured
        self._places = Places(options)
        self._scorers: dict[Reading, Scorer] = {}
        self._heap: list[tuple[float, int, Callable[[], Draft | None]]] = []
        self._order = count()
        self._least = _FLOOR
        self._calls = 0
        self.dead_ends: list[DeadEnd] = []
        self.refused: list[tuple[float, Refusal]] = []  # drafts that could not be run, by probability

    def drafts(self, readings: Sequence[Reading], effort: Effort) -> Iterator[Draft]:
        """Finished drafts, the likeliest first but for penalties. `raise_floor` ends the search sooner."""
        self._places.expect(nodes(term) for m in readings[0].names.values() for term, _ in self._namesakes(m))
        logits = np.array([reading.score for reading in readings], np.float32)
        scores = self._judge.decide(
            Question.READING, logits, lambda: ([*map(clues.reading_keys, readings)], {"": 1.0})
        )
        for at, reading in enumerate(readings):
            self._push(
                scores.values[at], partial(self._start, reading, scores.values[at], scores.trail((), at))
            )
        calls = effort.calls * 3  # until there is something to show
        while self._heap and -self._heap[0][0] > self._least and self._calls < calls:
            check_time()
            cost, _, work = heapq.heappop(self._heap)
            try:
                finished = work()
            except REFUSALS as error:
                self.refused.append((math.exp(-cost), error.with_traceback(None)))
                continue
            if finished:
                calls = min(calls, max(effort.calls, self._calls + effort.calls // 3))
                yield finished

    def raise_floor(self, score: float) -> None:
        self._least = max(self._least, score)

    def _push(self, priority: float, work: Callable[[], Draft | None]) -> None:
        if priority > self._least:
            heapq.heappush(self._heap, (-priority, next(self._order), work))

    def _lead(self, path: Sequence[Edge]) -> float:
        return _LEAD if path and path[-1] in self._favoured else 0.0

    def _scorer(self, reading: Reading) -> Scorer:
        if reading not in self._scorers:
            self._scorers[reading] = Scorer(reading, self._options, self._network, self._judge)
        return self._scorers[reading]

    def _namesakes(self, mention: Mention) -> _Namesakes:
        if mention.how == LIST:
            return [(match.term, 0.0) for match in mention.matches]
        every = [(match.term, prior) for match, prior in zip(mention.matches, mention.priors, strict=True)]
        return [(term, 0.0) for term, _ in every if term.key in self._entities] or every

    def _frontiers(self, namesakes: _Namesakes) -> list[Frontier]:
        self._places.expect(nodes(term) for term, _ in namesakes)
        return [self._places.frontier(nodes(term)) for term, _ in namesakes]

    def _start(self, reading: Reading, score: float, trail: Trail) -> None:
        nothing = np.zeros(len(reading.words), bool)
        self._expand(Draft(reading, self._scorer(reading).matcher, nothing, score, trail=trail))

    def _expand(self, draft: Draft) -> None:
        """Queue each operation that could come next."""
        self._calls += 1
        ops, slots, scores = self._scorer(draft.reading).operations(draft, self._places.of(draft))
        base, lead = draft.score, self._lead(draft.last_path)
        if draft.plan and draft.moves[-1].op == Op.FOLLOW and not draft.moves[-1].lacked:
            base += _EMPTY_ON_THE_WAY * (not self._places.frontier(draft.plan).size)
        single = _is_single(draft)
        for at, value in enumerate(scores.values):
            if base + value + lead <= self._least:
                continue
            op = Op(ops[at])
            if op == Op.UNKNOWN:
                self.dead_ends.append(DeadEnd(draft, op, ~draft.covered, base + value))
            elif _may(draft, op):
                value += _NOTHING_TO_RANK * (single and op in _OF_SEVERAL)
                step = _Step(draft, op, slots[at], base + value, scores.trail(draft.trail, at))
                self._push(
                    step.score + lead, partial(self._ground if op >= GROUNDED else self._take_plain, step)
                )

    def _take_plain(self, step: _Step) -> Draft | None:
        """An operation that needs no choice."""
        draft, terms = step.draft, []
        if step.op == Op.ALSO:  # of namesakes, the one most like the name before
            like = self._places.frontier(nodes(draft.moves[-1].terms[0])).edges.keys()
            namesakes = self._namesakes(draft.reading.names[step.slot])
            fits = [
                prior + 2 * len(like & f.edges.keys())
                for (_, prior), f in zip(namesakes, self._frontiers(namesakes), strict=True)
            ]
            is_list = draft.reading.names[step.slot].how == LIST
            terms = [term for term, _ in namesakes] if is_list else [namesakes[fits.index(max(fits))][0]]
        return self._take(
            step,
            Move(step.op, step.slot, np.arange(len(draft.covered)) == (step.slot or -1), terms=tuple(terms)),
        )

    def _ground(self, step: _Step) -> None:
        """Queue the likeliest choices for an operation."""
        self._calls += 1
        draft, op = step.draft, step.op
        scorer, place = self._scorer(draft.reading), self._places.of(draft)
        namesakes = (
            self._namesakes(draft.reading.names[step.slot]) if step.slot in draft.reading.names else []
        )
        frontiers = self._frontiers(namesakes)
        listed = (
            tuple(term for term, _ in namesakes)
            if namesakes and draft.reading.names[step.slot].how == LIST
            else ()
        )
        if op == Op.ENTITY and listed:
            menu, starts = [(self._options.entity(frontiers[0]), 0.0)], [listed]
        elif op == Op.ENTITY:
            menu, starts = self._starts(namesakes, frontiers)
        else:
            menu = [(NO_OPTION, _NOTHING_FITS), *scorer.menus.of(op, place, frontiers)]
        choices = scorer.choices(draft, place, op, step.slot, menu)
        values = choices.scores.values
        unmet = scorer.span(draft, step.slot, choices.spans[0])
        if op > Op.KIND or (op == Op.KIND and (unmet & scorer.matcher.content).any()):
            self.dead_ends.append(DeadEnd(draft, op, unmet, step.score + values[0]))
        ranks = sorted(range(op != Op.ENTITY, len(menu)), key=lambda at: -values[at])
        favoured = [at for at in ranks[_CHOICES:] if self._lead(menu[at][0].path)] if self._favoured else []
        rivals = tuple(menu[at][0].description for at in ranks[:_RIVALS] if values[at] > TWIN / 2)
        for at in ranks[:_CHOICES] + favoured[:_CHOICES]:
            option = menu[at][0]
            if (priority := step.score + values[at] + self._lead(option.path)) > self._least:
                terms = (
                    starts[at] if op == Op.ENTITY else listed or _argument(op, option, namesakes, frontiers)
                )
                lacked = bool(place and option.path and option.path[0] not in place.edges)
                move = Move(
                    op,
                    step.slot,
                    draft.covered,
                    option,
                    "",
                    terms,
                    lacked,
                    values[0] - values[at] if op != Op.ENTITY else _FLOOR,
                    rivals,
                    draft.plan,
                    float(choices.order[at]),
                )
                chosen = replace(
                    step, score=step.score + values[at], trail=choices.scores.trail(step.trail, at)
                )
                self._push(priority, partial(self._settle, chosen, move, choices, at))

    def _settle(self, step: _Step, move: Move, choices: Choices, at: int) -> None:
        """Queue a choice in each of its likely modes, with each likely span."""
        draft, op, option = step.draft, step.op, move.option
        assert option is not None
        scorer, lead = self._scorer(draft.reading), self._lead(option.path)
        modes = scorer.modes(draft, op, option, choices.modes[at], choices.clues)
        spans, by_span = scorer.spans(draft, op, step.slot, option, choices.spans[at])
        for which, span in enumerate(spans):
            score = step.score + by_span.values[which]
            if score + lead <= self._least or (
                by_span.values[which] < _RARE_SPAN and which and not self._judge.record
            ):
                continue
            score += _IDLE_MOVE * (op not in (Op.FOLLOW, Op.KIND) and not span.any())
            for number, mode in enumerate(MODES[op]):
                if (total := score + modes.values[number]) + lead > self._least:
                    settled = _Step(
                        draft, op, step.slot, total, modes.trail(by_span.trail(step.trail, which), number)
                    )
                    self._push(total + lead, partial(self._take, settled, move, span, mode))

    def _take(self, step: _Step, move: Move, span: Mask | None = None, mode: str = "") -> Draft | None:
        draft = step.draft
        if span is not None and move.option:
            likeness = best_likeness(draft.matcher, move.option.description, span)
            move = replace(move, span=span, mode=mode, likeness=likeness)
        after = replace(advance(draft, move, self._options), score=step.score, trail=step.trail)
        if move.op not in ENDS:
            self._expand(after)
            return None
        penalty = self._penalty(draft, move.op)
        return replace(after, score=step.score + penalty, penalty=penalty)

    def _penalty(self, draft: Draft, end: Op) -> float:
        """What counts against ending a draft here."""
        reading = draft.reading
        penalty = _UNUSED_VALUE * len(draft.unused(reading.values)) + _UNUSED_TERM * len(
            draft.unused(reading.terms)
        )
        if draft.plan and not self._places.frontier(draft.plan).size:
            penalty += _EMPTY.get(end, 0.0) * (0.5 if any(move.lacked for move in draft.moves) else 1)
        if end == Op.STOP and not draft.columns:
            followed = [move.option for move in draft.moves if move.op == Op.FOLLOW and move.option]
            penalty += _BLANK_ANSWER * bool(followed and self._options.is_compound(followed[-1].path[-1]))
            penalty += _NO_STEP * all(move.op in (Op.ENTITY, Op.ALSO, Op.LINK) for move in draft.moves)
        return penalty

    def _starts(
        self, namesakes: _Namesakes, frontiers: list[Frontier]
    ) -> tuple[Menu, list[tuple[Term, ...]]]:
        """Each namesake; and, where examples can teach it, all those of one type together."""
        menu = [
            (self._options.entity(frontier), prior)
            for (_, prior), frontier in zip(namesakes, frontiers, strict=True)
        ]
        terms: list[tuple[Term, ...]] = [(term,) for term, _ in namesakes]
        for option in dict.fromkeys(option for option, _ in menu) if self._judge.learns else ():
            alike = tuple(
                term for (term, _), (other, _) in zip(namesakes, menu, strict=False) if other is option
            )
            if len(alike) > 1 and option.type:
                menu.append((replace(option, type=f"every {option.type}"), _ALL_NAMESAKES))
                terms.append(alike)
        return menu, terms


def _is_single(draft: Draft) -> bool:
    """Whether a draft can only have reached one thing, so that ranking or counting it makes little sense."""
    moves = draft.moves
    follows = all(
        move.op == Op.FOLLOW and move.option and not move.option.description.many and move.mode != "repeat"
        for move in moves[1:]
    )
    return bool(moves) and moves[0].op == Op.ENTITY and len(moves[0].terms) == 1 and follows


def _may(draft: Draft, op: Op) -> bool:
    """A plan ends only once it has used every name, and nothing but columns follows a column."""
    if op in ENDS:
        return not draft.unused(draft.reading.names) and (op == Op.STOP or not draft.columns)
    if op == Op.ALSO:
        return draft.moves[-1].op in (Op.ENTITY, Op.ALSO, Op.LINK)
    if len(draft.moves) >= _MAX_MOVES or (draft.columns and op != Op.COLUMN):
        return False
    return op != Op.FOLLOW or draft.hops < MAX_HOPS


def _argument(op: Op, option: Option, namesakes: _Namesakes, frontiers: list[Frontier]) -> tuple[Term, ...]:
    """The nodes that a name stands for in a condition: the likeliest of those that have the edge."""
    if not namesakes:
        return ()
    edge = None if not option.path else option.path[0] if op == Op.RIVAL else option.path[-1].reversed()
    able = [
        pair for pair, frontier in zip(namesakes, frontiers, strict=True) if edge in frontier.edges
    ] or namesakes
    close = tuple(term for term, prior in able if prior - able[0][1] >= _CLOSE_NAMESAKE)
    return close[:1] if op == Op.RIVAL else close
