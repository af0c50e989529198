"""Generated questions as arrays: each move is one lesson in what to do next, and one in what to choose."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from answerpath.planner.graphs.search import moves as inputs
from answerpath.planner.graphs.search.lexicon import Lexicon, Matcher, Vectors
from answerpath.planner.graphs.search.moves import (
    ARGUMENTS,
    ENDS,
    GROUNDED,
    MODES,
    NOTHING,
    Description,
    Op,
    Sort,
)
from answerpath.planner.words import FUNCTION_WORDS, NAME, OPENING, SLOTS
from training.graphs.grammar.english import chance, pick, rng, weighted
from training.graphs.grammar.phrases import Move
from training.graphs.grammar.questions import question
from training.graphs.grammar.sets import Writer
from training.graphs.proposer.sense import fit_sense
from training.graphs.schemas import Offer, Schema
from training.graphs.worlds import Class, Side, World, property_entries, property_world, written_worlds

Arrays = dict[str, list]
FOLDS = 4
PROPERTY_WORLDS = 0.15  # the share of schemas drawn from Wikidata's properties
MISSING_GOLD = 0.08  # how often the right choice is withheld, to teach that nothing fits
_LIVE_SCHEMAS, _QUESTIONS_A_SCHEMA = 80, 25


def _others(items: list, fold: int) -> list:
    return [item for at, item in enumerate(items) if at % FOLDS != fold]


def _worth(world: World) -> float:
    """More for real wordings, and for relations within one class, where only the words can tell the
    direction.
    """
    within = sum(side.source is side.target for side in world.sides) / len(world.sides)
    return (1 + 1.5 * any(side.real_asks for side in world.sides)) * (1 + 4 * within)


class Sampler:
    """Draws schemas and questions.

    The shipped senses are fitted on every world. A question is matched with senses fitted without its own
    world, so that the network learns to trust them only as far as they hold on a graph that they have never
    seen.
    """

    def __init__(self, data: Path, vectors: Vectors) -> None:
        worlds, entries = list(written_worlds(data).values()), property_entries(data)
        self._worlds = [worlds[fold::FOLDS] for fold in range(FOLDS)]
        self._entries = [entries[fold::FOLDS] for fold in range(FOLDS)]
        self.sense = fit_sense(vectors, worlds, entries)
        self.lexicons = [
            Lexicon(vectors, fit_sense(vectors, _others(worlds, fold), _others(entries, fold)))
            for fold in range(FOLDS)
        ]
        self._classes = [kind for world in worlds for kind in world.classes]
        self._sides = [side for world in worlds for side in world.sides if side.source.sort == Sort.ENTITY]
        self._reduced: WeakKeyDictionary[Description, NDArray[np.float32]] = WeakKeyDictionary()

    def schema(self) -> Schema:
        fold = rng.randrange(FOLDS)
        if chance(PROPERTY_WORLDS):
            world = property_world(self._entries[fold], self._classes)
        else:
            world = weighted([(_worth(world), world) for world in self._worlds[fold]])
        return Schema(world, self.lexicons[fold], self._sides)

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
        schema.echo(text, moves)
        matcher = Matcher(schema.lexicon, words, schema.words)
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
                ahead.append(schema.offer(move.gold).description)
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
        descriptions = [offer.description for offer in offers]
        likeness, recall = inputs.likeness(matcher, inputs.phrase_rows(matcher, descriptions))
        reverse = edge and (edge[0], not edge[1])
        ties = np.array(
            [
                (edge is not None and offer.edge == edge, edge is not None and offer.edge == reverse)
                for offer in offers
            ],
            np.float32,
        )
        for description in descriptions:
            if description not in self._reduced:
                self._reduced[description] = np.concatenate(
                    [(description.vectors @ basis).ravel(), description.flags]
                )
        batch["row_likeness"].append(likeness)
        batch["row_extras"].append(np.concatenate([recall, ties], axis=1))
        batch["row_sketch"].append(np.array([self._reduced[description] for description in descriptions]))
        batch["row_step"].append(np.full(len(offers), len(batch["grounded"])))
        batch["row_place"].append(np.arange(len(offers)))
