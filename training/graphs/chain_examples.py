"""Questions about graphs for the planner's network, each under a schema that is drawn anew."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from zlib import crc32

from answerpath.planner.graphs.chains import ChainInput, ChainMove
from answerpath.planner.graphs.search.lexicon import NO_PHRASE, Phrase
from answerpath.planner.graphs.search.moves import (
    ARGUMENTS,
    ENDS,
    GROUNDED,
    ITSELF,
    NOTHING,
    Description,
    Op,
    Sort,
)
from answerpath.planner.network.decoding import Action
from answerpath.planner.network.inputs import Input
from answerpath.planner.words import FUNCTION_WORDS, NAME, OPENING, SLOTS, stem, words_of
from training.graphs import written
from training.graphs.grammar.english import Text, chance, pick, rng, weighted
from training.graphs.grammar.frames import Question
from training.graphs.grammar.phrases import Move
from training.graphs.grammar.questions import question
from training.graphs.grammar.sets import Writer
from training.graphs.schemas import Offer, Schema
from training.graphs.worlds import Class, Side, World, property_entries, property_world, written_worlds

_WRITTEN, _REAL, _GRAMMAR, _ONE_HOP, _PROPERTIES = 0.32, 0.14, 0.2, 0.28, 0.06  # shares of the questions
_WITHHELD, _WITHHELD_FLAG, _UNKNOWN_NAME = 0.12, 0.4, 0.02
_HELD_OUT = 20  # one lexicon in so many
_LONGEST = 22  # words of a generated question
_RIVALS = (2, 3, 4, 5, 6)


class _Labels:
    """Phrases as words alone: this network makes its own vectors."""

    @staticmethod
    @cache
    def phrase(label: str) -> Phrase:
        words = words_of(label)
        keys = tuple(word for word in words if word not in FUNCTION_WORDS) or words
        return replace(NO_PHRASE, words=words, keys=keys) if words else NO_PHRASE

    @staticmethod
    def examples(names: tuple[str, ...]) -> Phrase:
        return replace(NO_PHRASE, first=words_of(names[0])) if names else NO_PHRASE


class _Schema(Schema):
    def _class(self, kind: Class) -> tuple[Phrase, Phrase]:
        """With no types, each edge has its own example of what it leads to."""
        label, examples = super()._class(kind)
        other = kind.names and examples is not NO_PHRASE and chance(0.4)
        return label, _Labels.examples((pick(kind.names),)) if other else examples

    def _beyond(self, side: Side) -> Phrase:
        return NO_PHRASE


class ChainExamples:
    def __init__(self, data: Path) -> None:
        worlds = written_worlds(data)
        held_out = {
            name for name in worlds if crc32(name.encode()) % _HELD_OUT == 0 and "wikidata" not in name
        }
        asked = [
            (name, world, one) for name, world in worlds.items() for one in written.questions(name, world)
        ]
        self._written = [(world, one) for name, world, one in asked if name not in held_out]
        self.held_out = [(world, one) for name, world, one in asked if name in held_out]
        self._worlds = [world for name, world in worlds.items() if name not in held_out]
        self._real = [(len(s.real_asks) ** 0.5, (w, s)) for w in self._worlds for s in w.sides if s.real_asks]
        self._entries = property_entries(data)
        self._classes = [kind for world in self._worlds for kind in world.classes]
        self._sides = [s for world in self._worlds for s in world.sides if s.source.sort == Sort.ENTITY]

    def draw(self, seed: str) -> tuple[Input, list[Action]]:
        rng.seed(seed)
        draws = (_WRITTEN, self._one_written), (_REAL, self._one_real), (_GRAMMAR, self._one_generated)
        return self.shown(
            *weighted([*draws, (_ONE_HOP, self._one_hop), (_PROPERTIES, self._one_of_properties)])()
        )

    def _one_written(self) -> tuple[World, Question]:
        return pick(self._written)

    def _one_real(self) -> tuple[World, Question]:
        world, side = weighted(self._real)
        start, follow = (
            Move(Op.ENTITY, side.source, after=side.source),
            Move(Op.FOLLOW, side, after=side.target),
        )
        before, _, after = pick(side.real_asks).partition("{}")
        text = [
            *((w, None) for w in words_of(before)),
            (NAME, start),
            *((w, None) for w in words_of(f"x{after}")[1:]),
        ]
        return world, (text, [start, follow])

    def _one_generated(self) -> tuple[World, Question]:
        return _generated(pick(self._worlds), _LONGEST)

    def _one_hop(self) -> tuple[World, Question]:
        """These teach which words go with which labels. Wikidata's worlds have the commonest subjects."""
        world = weighted(self._real)[0] if chance(0.35) else pick(self._worlds)
        while True:
            _, (text, moves) = _generated(world, _LONGEST // 2)
            if [move.op for move in moves] == [Op.ENTITY, Op.FOLLOW]:
                return world, (text, moves)

    def _one_of_properties(self) -> tuple[World, Question]:
        return _generated(property_world(self._entries, self._classes), _LONGEST // 2)

    def shown(self, world: World, asked: Question) -> tuple[Input, list[Action]]:
        text, moves = _with_unknown_name(*asked, pick(self._classes)) if chance(_UNKNOWN_NAME) else asked
        schema = _Schema(world, _Labels, self._sides)  # type: ignore[arg-type]
        schema.typed |= any(move.op == Op.KIND for move in moves[1:])
        for move in moves:
            schema.echo([(word, move) for word, _ in text], [move])
        words = [OPENING, *(word for word, _ in text)]
        stems = {stem(word) for word in words if word not in FUNCTION_WORDS}
        named = [kind for kind in world.classes if stems.issuperset(map(stem, words_of(kind.nouns[0])))]
        gone = _withheld(moves)
        chain: list[ChainMove] = []
        at: Class | None = None
        edge = None
        for move in moves if moves[-1].op in (*ENDS, Op.UNKNOWN) else [*moves, Move(Op.STOP)]:
            slots = (
                n
                for n, (w, owner) in enumerate(text, 1)
                if owner is move and w in SLOTS and w in ARGUMENTS[move.op]
            )
            link = ChainMove(move.op, next(slots, 0), mode=move.mode)
            if move.op >= GROUNDED:
                right, rivals = schema.choices(_answerable(move, world), at, named)
                rivals = _hardest(rivals, right, edge, stems, gone)
                lacks = move.gold == written.LACKING or (gone is not None and _identity(move) == gone)
                offered = [offer.description for offer in (rivals if lacks else [right, *rivals])]
                link = link._replace(choice=NOTHING if lacks else right.description, offered=offered)
                edge = right.edge
            chain.append(link)
            if move.op >= GROUNDED and link.choice is NOTHING:
                break
            at = move.after or at
        # The search also goes a move too far, or starts elsewhere, and the network sees those choices too.
        ahead = [schema.offer(side) for side in schema._sides(at if chance(0.8) else None, Op.FOLLOW)]
        extra = [
            offer.description
            for offer in _hardest(ahead, Offer(ITSELF), edge, stems, gone)[: pick((0, 2, 3, 4))]
        ]
        kinds = {link.slot: link.offered for link in chain if link.op == Op.ENTITY}
        shown = ChainInput(words, [*(one for link in chain for one in link.offered), *extra], kinds)
        return shown.given, list(shown.actions(chain))


def _generated(world: World, longest: int) -> tuple[World, Question]:
    while len((asked := question(Writer(world.classes, chance(0.6))))[0]) > longest:
        pass
    return world, asked


def _with_unknown_name(text: Text, moves: list[Move], kind: Class) -> Question:
    """A name that the graph lacks stays in the question as words."""
    places = [at for at, (word, owner) in enumerate(text) if word == NAME and owner in moves]
    if not places:
        return text, moves
    at = pick(places)
    words = [(word, None) for word in words_of(pick(kind.names))]
    return text[:at] + words + text[at + 1 :], [*moves[: moves.index(text[at][1])], Move(Op.UNKNOWN)]


def _identity(move: Move) -> object:
    return id(move.gold.entry) if isinstance(move.gold, Side) else move.gold


def _withheld(moves: Sequence[Move]) -> object:
    """The relation or flag to take out of the schema, if any."""
    if any(isinstance(move.gold, str) for move in moves):
        flag = next(move.gold for move in moves if isinstance(move.gold, str))
        return flag if chance(_WITHHELD_FLAG) else None
    sides = [move for move in moves if isinstance(move.gold, Side)]
    return _identity(pick([sides[-1], *sides])) if sides and chance(_WITHHELD) else None


def _answerable(move: Move, world: World) -> Move:
    """A move that has the same rivals as this one, which may ask for what the world lacks."""
    if move.gold != written.LACKING:
        return move
    return replace(move, gold=pick(world.classes) if move.op == Op.KIND else written.LACKING)


def _hardest(
    rivals: Sequence[Offer], right: Offer, last: tuple[int, bool] | None, stems: set[str], gone: object
) -> list[Offer]:
    """A few, as the search keeps: those like the question, like the right one, or like the last edge."""

    def pull(offer: Offer) -> float:
        description: Description = offer.description
        said = not stems.isdisjoint(map(stem, (*description.label.keys, *description.target.keys)))
        alike = (
            description.sort == right.description.sort
            and description.target.words == right.description.target.words
        )
        twin = offer.edge and any(edge and edge[0] == offer.edge[0] for edge in (last, right.edge))
        return 1.2 * said + 0.5 * alike + 0.8 * bool(twin) + rng.random()

    kept = [offer for offer in rivals if not offer.edge or offer.edge[0] != gone]
    return sorted(kept, key=pull, reverse=True)[: pick(_RIVALS)]
