"""Scoring the decisions of one reading: the network's logits, then any lessons."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from answerpath.models.encoder import Floats
from answerpath.planner.graphs.linking.readings import Reading
from answerpath.planner.graphs.search import clues, moves
from answerpath.planner.graphs.search.drafts import Draft, Mask, Trail
from answerpath.planner.graphs.search.lessons import Decision, Lessons, Question
from answerpath.planner.graphs.search.lexicon import Matcher
from answerpath.planner.graphs.search.menus import Menu, Menus
from answerpath.planner.graphs.search.moves import Op
from answerpath.planner.graphs.search.options import Option, Options
from answerpath.planner.graphs.search.places import Place
from answerpath.planner.graphs.search.proposer import Proposer, log_softmax
from answerpath.planner.graphs.search.voice import higher_age, wrong_way
from answerpath.planner.words import SLOTS

_SUREST_WORD = 6.0  # nats: the most that it costs to move one word into or out of a move's own
_SUREST_MODE = 3.0
TWIN = -60.0  # the logit of an edge under any name but its best


@dataclass(frozen=True, slots=True)
class Scores:
    """A log-probability for each alternative, and the decision if lessons bear on it."""

    values: list[float]
    decision: Decision | None

    def trail(self, before: Trail, chosen: int) -> Trail:
        return (*before, (self.decision, chosen)) if self.decision else before


@dataclass(frozen=True, slots=True)
class Judge:
    """Turns logits into scores. With `record`, it also tries what only an example could teach."""

    lessons: Lessons | None = None
    record: bool = False

    @property
    def learns(self) -> bool:
        return self.record or self.lessons is not None

    def decide(
        self,
        about: Question,
        logits: Floats,
        describe: Callable[[], tuple[Sequence[tuple[str, ...]], clues.Clues]],
    ) -> Scores:
        if len(logits) == 1:
            return Scores([0.0], None)
        decision = Decision(about, logits, *describe()) if self.learns else None
        values = (
            self.lessons.log_probabilities(decision) if self.lessons and decision else log_softmax(logits)
        )
        return Scores(values.tolist(), decision)


@dataclass(frozen=True, slots=True)
class Choices:
    """For each option of a menu: its score, and the logits of its modes and of each word being its own."""

    scores: Scores
    modes: Floats
    spans: Floats
    clues: clues.Clues
    order: Floats  # what the order of the words counted against each


class Scorer:
    def __init__(self, reading: Reading, options: Options, network: Proposer, judge: Judge) -> None:
        self._options, self._network, self._judge = options, network, judge
        self.matcher = Matcher(options.lexicon, reading.words, options.words)
        self.menus = Menus(options, self.matcher)
        self._words = network.read(self.matcher)
        self._wording = clues.Wording(reading)
        self._plain = np.array([at > 0 and word not in SLOTS for at, word in enumerate(reading.words)])
        self._hints: dict[Place | None, Floats] = {}

    def _inputs(self, draft: Draft, place: Place | None) -> tuple[Floats, Floats]:
        """For each word: whether it is used up, whether by the last move, its hints, and room for the
        argument.
        """
        if place not in self._hints:
            ahead = [option.description for option, _ in self.menus.ahead(place)]
            self._hints[place] = moves.hints(self.matcher, ahead, moves.phrase_rows(self.matcher, ahead))
        marks = np.zeros((len(draft.covered), moves.HINTS + 3), np.float32)
        marks[:, 0], marks[:, 2:-1] = draft.covered, self._hints[place]
        if draft.moves:
            marks[:, 1] = draft.moves[-1].span
        last = draft.moves[-1].op if draft.moves else None
        return marks, moves.state_flags(
            draft.sort, last, self._options.typed, len(draft.unused(draft.reading.names))
        )

    def operations(self, draft: Draft, place: Place | None) -> tuple[list[int], list[int], Scores]:
        """Each operation that can come next, the word that it points at, and its score."""
        marks, state = self._inputs(draft, place)
        allowed = moves.allowed(draft.reading.words, draft.covered, place is not None)
        logits = self._network.propose(self._words, marks[:, :-1], state)[allowed]
        slots, ops = (axis.tolist() for axis in np.nonzero(allowed))
        scores = self._judge.decide(
            Question.OPERATION, logits, lambda: (clues.operation_keys(ops, slots), self._wording.state(draft))
        )
        return ops, slots, scores

    def choices(self, draft: Draft, place: Place | None, op: Op, slot: int, menu: Menu) -> Choices:
        if fresh := [option for option, _ in menu if option.described is None]:
            for option, described in zip(
                fresh, self._network.describe([o.description for o in fresh]), strict=True
            ):
                option.described = described
        likeness, recall = moves.likeness(
            self.matcher, moves.phrase_rows(self.matcher, [o.description for o, _ in menu])
        )
        last = draft.last_path or None
        back = last and tuple(edge.reversed() for edge in reversed(last))
        ties = np.array([(option.path == last, option.path == back) for option, _ in menu], np.float32)
        marks, state = self._inputs(draft, place)
        marks[slot, -1] = 1
        described = np.array([option.described for option, _ in menu])
        extras = np.concatenate([recall, ties], axis=1)
        logits, modes, spans = self._network.ground(
            self._words, marks, state, op, described, likeness, extras
        )
        order = wrong_way(self._options.lexicon, self.matcher, draft, op, slot, menu)
        logits = _best_of_twins(
            menu, logits + order + np.array([option.prior + prior for option, prior in menu], np.float32)
        )
        found: clues.Clues = {}
        if self._judge.learns:
            likely = np.exp(log_softmax(logits)) @ (1 / (1 + np.exp(-spans.clip(-20, 20)))) * ~draft.covered
            found = self._wording.move(draft, likely.tolist())
        return Choices(
            self._judge.decide(Question.CHOICE, logits, lambda: (clues.choice_keys(op, menu), found)),
            modes,
            spans,
            found,
            order,
        )

    def modes(self, draft: Draft, op: Op, option: Option, logits: Floats, found: clues.Clues) -> Scores:
        if (
            op == Op.FOLLOW and self._judge.learns
        ):  # whether to leave out the start is a custom, not in the words
            logits = np.array([logits[0], max(logits[1], logits[0] - _SUREST_MODE), logits[2]], np.float32)
        if (up := higher_age(draft.reading.words, option)) is not None:
            wrong = ("<", "<=", "lowest", "minimum") if up else (">", ">=", "highest", "maximum")
            logits = np.where([mode in wrong for mode in moves.MODES[op]], np.float32(TWIN), logits)
        return self._judge.decide(
            Question.MODE, logits, lambda: (clues.mode_keys(op), self._wording.mode(found, option, draft))
        )

    def span(self, draft: Draft, slot: int, logits: Floats) -> Mask:
        """The words that a move most likely uses up."""
        span: Mask = (logits > 0) & self._plain & ~draft.covered
        span[slot] = slot > 0
        return span

    def spans(
        self, draft: Draft, op: Op, slot: int, option: Option, logits: Floats
    ) -> tuple[list[Mask], Scores]:
        """That span, and each that differs from it in one word that carries meaning."""
        likeliest = self.span(draft, slot, logits)
        doubtful = np.flatnonzero(self.matcher.content & ~draft.covered)
        spans = np.tile(likeliest, (len(doubtful) + 1, 1))
        spans[np.arange(1, len(spans)), doubtful] ^= True
        costs = np.concatenate([[0], np.minimum(abs(logits[doubtful]), _SUREST_WORD)], dtype=np.float32)
        return list(spans), self._judge.decide(
            Question.SPAN, -costs, lambda: self._wording.spans(spans, op, option, draft)
        )


def _best_of_twins(menu: Menu, logits: Floats) -> Floats:
    """An edge offered under several names counts once, under the best."""
    best: dict[object, int] = {}
    values = logits.tolist()
    for at, (option, _) in enumerate(menu):
        if option.path and (other := best.setdefault((option.path, option.type), at)) != at:
            winner, loser = (at, other) if values[at] > values[other] else (other, at)
            best[option.path, option.type], logits[loser] = winner, TWIN
    return logits
