"""Generated questions as arrays: each move is one lesson in what to do next, and one in what to choose."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from answerpath.graph import moves as inputs
from answerpath.graph.lexicon import Lexicon, Matcher
from answerpath.graph.moves import ARGUMENTS, ENDS, GROUNDED, MODES, NOTHING, Op, Sketch, Sort
from answerpath.graph.words import FUNCTION_WORDS, NAME, OPENING, SLOTS
from training.planner.english import chance, pick, rng
from training.planner.phrases import Move
from training.planner.questions import question
from training.planner.schemas import Offer, Schema
from training.planner.sets import Writer
from training.planner.worlds import Class, Side, property_entries, property_world, written_worlds

Arrays = dict[str, list]
PROPERTY_WORLDS = 0.2  # the share of schemas drawn from Wikidata's properties
MISSING_GOLD = 0.07  # how often the right choice is withheld, to teach that nothing fits
_LIVE_SCHEMAS, _QUESTIONS_A_SCHEMA = 80, 25


class Sampler:
    def __init__(self, data: Path, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.worlds = written_worlds(data)
        self.worlds += [world for world in self.worlds if any(side.real_asks for side in world.sides)]
        self._entries = property_entries(data)
        self._classes = [kind for world in self.worlds for kind in world.classes]
        self._sides = [
            side for world in self.worlds for side in world.sides if side.source.sort == Sort.ENTITY
        ]
        self._reduced: WeakKeyDictionary[Sketch, NDArray[np.float32]] = WeakKeyDictionary()

    def schema(self) -> Schema:
        world = property_world(self._entries, self._classes) if chance(PROPERTY_WORLDS) else pick(self.worlds)
        return Schema(world, self.lexicon, self._sides)

    def batches(
        self, size: int, table: Mapping[str, int], basis: NDArray[np.float32]
    ) -> Iterator[dict[str, NDArray]]:
        """Endless batches of questions of one length, so that nothing is padded."""
        live = [self.schema() for _ in range(_LIVE_SCHEMAS)]
        waiting: dict[int, Arrays] = defaultdict(lambda: defaultdict(list))
        while True:
            if chance(1 / _QUESTIONS_A_SCHEMA):
                live[rng.randrange(len(live))] = self.schema()
            schema = pick(live)
            text, moves = question(Writer(schema.world.classes, schema.typed))
            text = [(OPENING, None), *text]
            batch = waiting[len(text)]
            self._add(batch, schema, text, moves, table, basis)
            if len(batch["ids"]) >= (size if len(text) < 20 else size // 2):
                del waiting[len(text)]
                yield {
                    key: np.concatenate(rows) if key.startswith("row_") else np.array(rows)
                    for key, rows in batch.items()
                }

    def _add(
        self,
        batch: Arrays,
        schema: Schema,
        text: list,
        moves: list[Move],
        table: Mapping[str, int],
        basis: NDArray,
    ) -> None:
        words = [word for word, _ in text]
        matcher = Matcher(self.lexicon, words)
        question = len(batch["ids"])
        batch["ids"].append([table.get(word, 0) for word in words])
        batch["vectors"].append(matcher.vectors)
        batch["shapes"].append(matcher.shapes)
        named = [
            kind for kind in schema.world.classes if any(word.startswith(kind.nouns[0]) for word in words)
        ]
        slips = np.array(
            [0 if word in (*SLOTS, OPENING) else 0.08 if word in FUNCTION_WORDS else 0.015 for word in words]
        )
        covered = last = np.zeros(len(words), bool)
        at: Class | None = None
        previous: Move | None = None
        edge: tuple[int, bool] | None = None
        names = words.count(NAME)
        for move in moves if moves[-1].op in (*ENDS, Op.UNKNOWN) else [*moves, Move(Op.STOP)]:
            withheld = (
                move.op > GROUNDED
                and move.gold is not None
                and chance(0.4 if isinstance(move.gold, str) else MISSING_GOLD)
            )
            ahead = schema.ahead(at, move.gold if withheld and isinstance(move.gold, Side) else None)
            if at and not withheld and isinstance(move.gold, Side):
                ahead.append(schema.offer(move.gold).sketch)
            hints = inputs.hints(matcher, ahead, inputs.phrase_rows(matcher, ahead))
            slot = next(
                (
                    i
                    for i, (word, owner) in enumerate(text)
                    if owner is move and word in SLOTS and word in ARGUMENTS[move.op]
                ),
                0,
            )
            span = np.array([owner is move for _, owner in text])
            step = len(batch["op"])
            batch["question"].append(question)
            batch["marks"].append(
                np.concatenate([covered[:, None], last[:, None], hints], axis=1, dtype=np.float32)
            )
            batch["state"].append(
                inputs.state_flags(
                    at.sort if at else Sort.ANYTHING, previous and previous.op, schema.typed, names
                )
            )
            batch["allowed"].append(inputs.allowed(words, covered, at is not None))
            batch["op"].append(int(move.op))
            batch["slot"].append(slot)
            if move.op >= GROUNDED:
                right, rivals = schema.choices(move, at, named)
                offers = (
                    ([] if move.op == Op.ENTITY else [Offer(NOTHING)])
                    + rivals
                    + ([] if withheld else [right])
                )
                self._add_choices(batch, matcher, offers, edge, basis)
                batch["grounded"].append(step)
                batch["gold"].append(0 if withheld else len(offers) - 1)
                batch["mode"].append(-1 if withheld else MODES[move.op].index(move.mode))
                batch["span"].append(span)
                edge = right.edge if move.op != Op.ENTITY else edge
            last = (
                span ^ (np.random.random(len(words)) < slips) & ~covered
                if move.op >= GROUNDED
                else np.arange(len(words)) == (slot or -1)
            )
            covered, at, previous = covered | last, move.after or at, move
            names -= words[slot] == NAME

    def _add_choices(
        self,
        batch: Arrays,
        matcher: Matcher,
        offers: list[Offer],
        edge: tuple[int, bool] | None,
        basis: NDArray,
    ) -> None:
        sketches = [offer.sketch for offer in offers]
        likeness, recall = inputs.likeness(matcher, inputs.phrase_rows(matcher, sketches))
        reverse = edge and (edge[0], not edge[1])
        ties = np.array(
            [
                (edge is not None and offer.edge == edge, edge is not None and offer.edge == reverse)
                for offer in offers
            ],
            np.float32,
        )
        for sketch in sketches:
            if sketch not in self._reduced:
                self._reduced[sketch] = np.concatenate([(sketch.vectors @ basis).ravel(), sketch.flags])
        batch["row_likeness"].append(likeness)
        batch["row_extras"].append(np.concatenate([recall, ties], axis=1))
        batch["row_sketch"].append(np.array([self._reduced[sketch] for sketch in sketches]))
        batch["row_step"].append(np.full(len(offers), len(batch["grounded"])))
        batch["row_place"].append(np.arange(len(offers)))
