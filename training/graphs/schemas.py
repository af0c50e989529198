"""A world as some graph might store it, and the choices that such a graph would offer at each move."""

from __future__ import annotations

from dataclasses import dataclass, replace

from answerpath.planner.graphs.search.lexicon import NO_PHRASE, Lexicon, Phrase
from answerpath.planner.graphs.search.moves import ITSELF, MAX_ONWARD_WORDS, Description, Op, Sort
from answerpath.planner.words import FUNCTION_WORDS, stem
from training.graphs.grammar.chains import QUALIFIERS
from training.graphs.grammar.english import Text, chance, pick, rng, weighted
from training.graphs.grammar.filters import PROPERTIES
from training.graphs.grammar.phrases import Move
from training.graphs.worlds import Class, Side, World

MAX_CHOICES = 14
_ON_SCALES = (Op.COMPARE, Op.RIVAL, Op.TOP, Op.AGGREGATE)
_ON_SETS = (Op.TALLY, Op.TOP_COUNT)
_NARROWING = (Op.FOLLOW, Op.HAS, Op.TALLY, Op.TOP_COUNT)
_VAGUE = ["value", "amount", "entity", "record", "item", "detail", "node", "data", "link", "target"]


@dataclass(frozen=True)
class Offer:
    """A choice, and the stored edge behind it as a lexicon entry's identity and a direction."""

    description: Description
    edge: tuple[int, bool] | None = None


class Schema:
    """One way to label a world. Real graphs differ in all that is drawn here."""

    def __init__(self, world: World, lexicon: Lexicon, strangers: list[Side]) -> None:
        self.world, self.lexicon = world, lexicon
        self.typed, self.anonymous = chance(0.5), chance(0.15)
        self._style = weighted([(5, "plain"), (1.5, "has"), (1.2, "dotted"), (1, "verbs"), (0.8, "keys")])
        self._strangers = rng.sample(strangers, 12)
        self._absent = {id(side.entry) for side in world.sides if chance(0.08)}
        self._labels: dict[int, tuple[bool, Phrase, Phrase]] = {}
        self._echoing = pick((0.1, 0.4, 0.7))
        self._classes: dict[Class, tuple[Phrase, Phrase]] = {}
        self._offers: dict[Side, Offer] = {}

    def _class(self, kind: Class) -> tuple[Phrase, Phrase]:
        if kind not in self._classes:
            label = (
                self.lexicon.phrase(kind.nouns[0] if chance(0.7) else pick(kind.nouns))
                if kind.nouns and self.typed
                else NO_PHRASE
            )
            names = () if self.anonymous else tuple(kind.names[pick((0, 2)) :][:4])
            self._classes[kind] = label, self.lexicon.examples(names)
        return self._classes[kind]

    def _label(self, side: Side) -> tuple[bool, Phrase, Phrase]:
        """Whether the relation is stored in the lexicon's direction, its label, and its context."""
        if id(side.entry) not in self._labels:
            stored = side if side.forward else side.back
            if stored.back.labels and stored.target.sort == Sort.ENTITY and chance(0.3):
                stored = stored.back
            label, context = self._wording(stored), ""
            if self._style == "dotted" and stored.source.nouns:
                context = pick(stored.source.nouns) + " " + pick(("", pick(self.world.classes).nouns[0]))
            if chance(0.3 if self._style == "dotted" else 0.05):  # through a compound node
                inner = pick([*_VAGUE, *stored.target.nouns, *stored.labels])
                label, context = (
                    (label, f"{context} {inner}") if chance(0.6) else (inner, f"{context} {label}")
                )
            self._labels[id(side.entry)] = (
                stored.forward,
                self.lexicon.phrase(label),
                self.lexicon.phrase(context),
            )
        return self._labels[id(side.entry)]

    def echo(self, text: Text, moves: list[Move]) -> None:
        """People often use a schema's own words: now and then, relabel a relation to fit."""
        for move in moves:
            side = move.gold
            if isinstance(side, Side) and side.labels + side.back.labels and chance(self._echoing):
                said = {stem(word) for word, owner in text if owner is move and word not in FUNCTION_WORDS}
                for _ in range(4):
                    if not said.isdisjoint(map(stem, self._label(side)[1].keys)):
                        break
                    del self._labels[id(side.entry)]
                    self._offers = {
                        s: o
                        for s, o in self._offers.items()
                        if s.entry is not side.entry and s.target not in (side.source, side.target)
                    }

    @property
    def words(self) -> Phrase:
        """The words of the whole schema.

        It may hold those of a withheld relation, as other classes' labels might.
        """
        labels = (
            key
            for side in self.world.sides[::2]
            if id(side.entry) not in self._absent
            for key in self._label(side)[1].keys
        )
        return self.lexicon.bag(
            [*labels, *(key for kind in self.world.classes for key in self._class(kind)[0].keys)], 400
        )

    def _beyond(self, side: Side) -> Phrase:
        sides = [s for s in side.target.sides if s is not side.back and id(s.entry) not in self._absent]
        return self.lexicon.bag((key for s in sides for key in self._label(s)[1].keys), MAX_ONWARD_WORDS)

    def _wording(self, side: Side) -> str:
        label = pick(side.labels)
        verbs = [
            verb.form(pick(("VBZ", "VBZ", "VBD"))) if not verb.is_be else verb.rest for verb in side.verbs
        ]
        verbs += [verb.passive().rest for verb in side.back.verbs if verb.has_passive]
        if verbs and chance(0.7 if self._style == "verbs" else 0.1):
            label = pick(verbs)
            return f"{label} {side.target.nouns[0]}" if side.target.nouns and chance(0.1) else label
        if self._style == "keys" and side.target.nouns and chance(0.6):
            alone = sum(other.target is side.target for other in side.source.sides) == 1
            return f"{side.target.nouns[0] if alone else label} {pick(('id', 'name', '', 'ref'))}"
        if self._style == "has" and (side.nouns or side.back.nouns):
            return f"has {pick(side.nouns)}" if side.nouns else f"is {pick(side.back.nouns)} of"
        if chance(0.03):
            return " ".join(word[: pick((3, 4))] for word in label.split())
        label = pick(side.nouns) if side.nouns and chance(0.15) else label
        return (
            f"{label} {pick(('value', 'score', 'total', 'num'))}" if side.is_scale and chance(0.08) else label
        )

    def offer(self, side: Side) -> Offer:
        if side not in self._offers:
            forward, label, context = self._label(side)
            inverse = forward != side.forward
            description = Description(
                side.target.sort,
                label,
                context,
                *self._class(side.target),
                *self._class(side.source),
                self._beyond(side),
                inverse,
                many=side.many != chance(0.15),
                many_back=side.back.many != chance(0.15),
            )
            self._offers[side] = Offer(description, (id(side.entry), side.forward))
        return self._offers[side]

    def _pair(self, first: Side, second: Side) -> Offer:
        near, far = self.offer(first).description, self.offer(second).description
        return Offer(
            replace(
                far, context=near.label, source=near.source, source_examples=near.source_examples, edges=2
            )
        )

    def kind(self, kind: Class) -> Offer:
        label, examples = self._class(kind)
        return Offer(Description(kind.sort, label, NO_PHRASE, label, examples, edges=0))

    def _flag(self, word: str) -> Offer:
        return Offer(
            Description(
                Sort.BOOLEAN, self.lexicon.phrase(f"is {word}" if chance(0.5) else word), many_back=True
            )
        )

    def _sides(self, at: Class | None, op: Op) -> list[Side]:
        sides = [
            side for side in (at.sides if at else self.world.sides) if id(side.entry) not in self._absent
        ]
        if at is None:
            sides = [side for side in sides if side.source.sort == Sort.ENTITY]
        if at is None or at.sort == Sort.ENTITY:
            sides += self._strangers[: pick((0, 0, 2, 4, 8))]
        if op in _ON_SCALES:
            return [side for side in sides if side.is_scale]
        if op == Op.CONTAINS:
            return [side for side in sides if side.target.sort == Sort.TEXT]
        return [side for side in sides if side.target.sort == Sort.ENTITY] if op in _ON_SETS else sides

    def ahead(self, at: Class | None, without: Side | None) -> list[Description]:
        """What the planner sees of a set before it picks an operation."""
        if at is None:
            return [self.kind(kind).description for kind in self.world.classes] if self.typed else []
        return [
            self.offer(side).description
            for side in self._sides(at, Op.FOLLOW)
            if not without or side.entry is not without.entry
        ]

    def choices(self, move: Move, at: Class | None, named: list[Class]) -> tuple[Offer, list[Offer]]:
        """The right choice and its rivals. `named` are the classes that the question has a word for."""
        gold = move.gold
        if isinstance(gold, Class):
            others = [kind for kind in self.world.classes if kind is not gold]
            count = pick((0, 0, 1, 2)) if move.op == Op.ENTITY else MAX_CHOICES
            return self.kind(gold), [self.kind(kind) for kind in rng.sample(others, min(count, len(others)))]
        side = gold if isinstance(gold, Side) else gold[0] if isinstance(gold, tuple) else None
        sides = [
            other
            for other in self._sides(at, move.op)
            if not isinstance(gold, Side) or not _same(other, gold)
        ]
        rng.shuffle(sides)
        if move.op == Op.LINK:
            target = gold[1].target if isinstance(gold, tuple) else side.target if side else at
            sides = [other for other in sides if other.target is target or chance(0.15)]
        if at is None and side:
            sides.sort(key=lambda other: other.source is not side.source and other.entry is not side.entry)
        rivals = [self.offer(other) for other in sides[:MAX_CHOICES]]
        if move.op == Op.HAS:
            rivals += [self._flag(word) for word in rng.sample(PROPERTIES, pick((0, 1, 2))) if word != gold]
        if gold is None:
            return Offer(ITSELF), rivals
        if move.op in (Op.LINK, Op.CONTAINS, Op.COLUMN) and (
            move.op != Op.LINK or (side and side.source is side.target) or chance(0.1)
        ):
            rivals.append(Offer(ITSELF))
        if isinstance(gold, str):
            return self._flag(gold), rivals
        if isinstance(gold, tuple):
            others = [
                other
                for other in (QUALIFIERS if gold[1] in QUALIFIERS else gold[0].target.sides)
                if other is not gold[1]
            ]
            return self._pair(*gold), rivals + [
                self._pair(gold[0], other) for other in rng.sample(others, min(2, len(others)))
            ]
        right = self.offer(gold)
        rivals += self._decoys(move, gold, at)
        if self.typed and move.op in _NARROWING and gold.target.sort == Sort.ENTITY:
            return self._narrowed(move, right, gold.target, rivals, named)
        return right, rivals

    def _decoys(self, move: Move, gold: Side, at: Class | None) -> list[Offer]:
        """Rivals with the right label: the edge backwards, and the edge at the end of a detour."""
        right, decoys = self.offer(gold), []
        if (gold.target.sort != Sort.ENTITY and move.op in _ON_SCALES) or gold.source.sort != Sort.ENTITY:
            return []
        if gold.source is not gold.target and gold.target.sort == Sort.ENTITY and chance(0.33):
            back = self.offer(gold.back)
            description = right.description
            flipped = replace(
                description,
                inverse=not description.inverse,
                many=description.many_back,
                many_back=description.many,
            )
            decoys.append(Offer(flipped, back.edge) if chance(0.5) else back)
        if at and move.op == Op.LINK and chance(0.4):
            first = pick(at.sides)
            seconds = [
                side for side in first.target.sides if side.target is gold.target and side is not first.back
            ]
            if first.target.sort == Sort.ENTITY:
                decoys.append(self._pair(first, pick(seconds or first.target.sides) if chance(0.7) else gold))
        return decoys

    def _narrowed(
        self, move: Move, right: Offer, target: Class, rivals: list[Offer], named: list[Class]
    ) -> tuple[Offer, list[Offer]]:
        """An edge that leads to several classes is also offered narrowed to those that are named."""

        def towards(offer: Offer, kind: Class, narrowed: bool) -> Offer:
            label, examples = self._class(kind)
            return Offer(
                replace(offer.description, target=label, target_examples=examples, narrowed=narrowed),
                offer.edge,
            )

        edges = [offer for offer in rivals if offer.edge and offer.description.sort == Sort.ENTITY]
        for kind in named:
            if kind is not target and chance(0.3):
                rivals.append(towards(right, kind, True))
            if edges and chance(0.2):
                rivals.append(towards(pick(edges), kind, True))
        if move.names_class and chance(0.35):
            return towards(right, target, True), [*rivals, towards(right, pick(self.world.classes), False)]
        return right, rivals


def _same(side: Side, gold: Side) -> bool:
    """Whether a rival would be as right as the gold side."""
    if side.entry is gold.entry:
        return side.forward == gold.forward or bool(gold.entry.get("symmetric"))
    return side.source is not gold.source and not set(side.labels + side.back.labels).isdisjoint(
        gold.labels + gold.back.labels + gold.nouns
    )
