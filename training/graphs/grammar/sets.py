"""Descriptions of sets: a noun with its conditions, nested to any depth."""

from __future__ import annotations

from dataclasses import dataclass, field

from answerpath.planner.graphs.search.moves import Op, Sort
from answerpath.planner.words import NAME
from training.graphs.grammar import filters
from training.graphs.grammar.english import NoWording, Text, chance, pick, plural, say, weighted
from training.graphs.grammar.phrases import (
    Condition,
    Move,
    Phrase,
    by_role,
    name,
    noun,
    related,
    role,
    sharing,
)
from training.graphs.grammar.rankings import Ranking, ranking
from training.graphs.worlds import Class, Side

_IDLE_ADJECTIVES = (
    "(main|current|primary|actual|exact|listed|known|different|various|original|official|individual)"
)


@dataclass
class Description:
    """A set. The first of `moves` start it; `owner` is the move that its head noun belongs to."""

    kind: Class
    moves: list[Move]
    owner: Move
    conditions: list[Condition] = field(default_factory=list)
    side: Side | None = None  # the edge that led to it, whose nouns can name it
    known: Phrase | None = None  # where that edge led from, if `the X of` can say so
    head: str = ""  # a fixed head: a slot, or a role
    other: bool = False  # it says `other`
    ranking: Ranking | None = None

    def add(self, condition: Condition) -> None:
        self.moves += condition.moves
        self.conditions.append(condition)

    def rank(self, ranking: Ranking) -> None:
        self.moves.append(ranking.move)
        self.ranking = ranking

    def words(self, many: bool, without: Condition | None = None) -> Text:
        """All but the determiner, and but one condition, which the question will state."""
        before: Text = say(self.owner, _IDLE_ADJECTIVES) if chance(0.02) else []
        after: Text = []
        conditions = [condition for condition in self.conditions if condition is not without]
        if chance(0.4):
            conditions.reverse()
        rank = self.ranking
        adjective = rank and rank.condition is not without and rank.adjective and chance(0.7)
        if rank and rank.condition is not without and not adjective:
            conditions.append(rank.condition)
        for condition in conditions:
            if condition.before and chance(0.6):
                before += condition.before()
            else:
                words = condition.following(self.kind, many)
                after += (
                    say(condition.moves[-1], "(and|and|but|,)") + words if after and chance(0.3) else words
                )
        if rank:
            before = rank.number + (rank.adjective if adjective else []) + before
            if adjective and isinstance(side := rank.move.gold, Side) and side.nouns and chance(0.1):
                after += say(rank.move, "(by|in|in terms of) {n}", n=role(side, False))
        return say(
            self.owner, "other" * self.other + " {b} {h} {a}", b=before, h=self.head_words(many), a=after
        )

    def head_words(self, many: bool) -> str:
        if self.head:
            return plural(self.head) if many and self.head != NAME else self.head
        if self.side and self.side.nouns and (chance(0.25) or not self.kind.nouns):
            return role(self.side, many)
        self.owner.names_class = True
        return noun(self.kind, many)

    def number(self) -> bool:
        """Whether to speak of it in the plural."""
        if self.ranking:
            return bool(self.ranking.number)
        return chance(0.8 if not self.side or self.side.many else 0.25)

    def phrase(self, many: bool | None = None) -> Phrase:
        many = self.number() if many is None else many
        rank, side = self.ranking, self.side
        if self.known and side and side.nouns and not (rank and not rank.adjective) and chance(0.75):
            adjective = (
                rank.number + rank.adjective if rank else say(self.owner, _IDLE_ADJECTIVES) * chance(0.03)
            )
            phrase = by_role(
                side, self.known, self.owner, many, say(self.owner, "other") * self.other + adjective
            )
            for condition in self.conditions[1:]:
                phrase.text, phrase.open = phrase.text + condition.following(self.kind, many), True
            phrase.moves = self.moves
            return phrase
        if (
            self.known
            and side
            and self.known.is_name
            and not rank
            and len(self.conditions) == 1
            and chance(0.08)
        ):
            if not filters.is_only_way(side):
                raise NoWording
            return Phrase(
                say(self.owner, "{x} 's {n}", x=self.known.text, n=noun(self.kind, many)),
                self.moves,
                self.kind,
                many,
            )
        determiner = (
            "the"
            if rank
            else "(the|the|the|||all|all the|some|any)"
            if many
            else "(the|the|the|the|the|a|every)"
        )
        return Phrase(
            say(self.owner, determiner + " {w}", w=self.words(many)), self.moves, self.kind, many, open=True
        )


@dataclass
class Writer:
    """Draws descriptions from one graph. `typed` says whether the graph declares its classes."""

    classes: list[Class]
    typed: bool
    plain: bool = False  # chains only

    def any_class(self) -> Class:
        return weighted([(len(kind.sides), kind) for kind in self.classes])

    def start(self) -> Phrase:
        """Where a chain begins: most often a name."""
        kind = self.any_class()
        if not self.plain and chance(0.3):
            return self.unanchored(kind, refined=True).phrase()
        if chance(0.03):
            texts = [side.target for side in kind.sides if side.target.sort == Sort.TEXT]
            kind = pick(texts) if texts else kind
        phrase = name(kind, several=0 if self.plain else 0.06)
        if kind.sort == Sort.ENTITY and len(phrase.moves) == 1 and chance(0.04):
            side = filters.link_of(kind)
            move = Move(Op.LINK, side)
            if not side.many and side.target.nature in ("place", "group"):
                phrase.text += say(move, "(in|in|,|||from|of|at) {x}", x=NAME)
                phrase.moves.append(move)
        return phrase

    def chain(self, hops: int) -> Phrase:
        """A phrase that is about `hops` edges from its start."""
        phrase = self.start()
        while hops > 0:
            description = self.onward(phrase, entities=True, share=hops > 1 and chance(0.25))
            hops -= sum(move.op == Op.FOLLOW for move in description.moves[len(phrase.moves) :])
            if chance(0.03):
                self.by_another_role(description)
            if not self.plain and chance(0.2):
                self.refine(description)
            phrase = description.phrase()
        return phrase

    def unsaid(self, known: Phrase) -> Phrase:
        """The same words, for what is one hop on: a country, say, standing for its cities."""
        side = filters.link_of(known.kind)
        if (
            side.target.sort != Sort.ENTITY
            or side.source is side.target
            or (side.many and side.back.many and chance(0.6))
        ):
            raise NoWording
        return Phrase(
            known.text,
            [*known.moves, Move(Op.FOLLOW, side, after=side.target)],
            side.target,
            known.many,
            known.open,
        )

    def beyond_reach(self, kind: Class, middle: Class) -> Side:
        """A side of `middle` that cannot be mistaken for one of `kind`."""
        side = pick(middle.sides)
        words = {*side.nouns, *side.labels}
        if side.target is kind or any(
            s.target is side.target or words & {*s.nouns, *s.labels} for s in kind.sides
        ):
            raise NoWording
        return side

    def by_another_role(self, description: Description) -> None:
        """Name the set by a role that only some of its class have: `which directors were born in Kyoto`."""
        sides = [s for s in description.kind.sides if s.back.nouns and s.target.sort == Sort.ENTITY]
        sides = [s for s in sides if description.side and s.entry is not description.side.entry]
        if sides and not description.head:
            side = pick(sides)
            description.owner, description.head, description.known = (
                Move(Op.HAS, side),
                role(side.back, False),
                None,
            )
            description.moves.append(description.owner)

    def next_side(self, known: Phrase, entities: bool) -> Side:
        last = known.last_side
        if last and chance(0.13):
            return last.back
        if last and last.source is last.target and chance(0.3):
            return last
        sides = [side for side in known.kind.sides if not entities or side.target.sort == Sort.ENTITY]
        return weighted([(2.5 if side.source is side.target else 1, side) for side in sides])

    def onward(
        self, known: Phrase, entities: bool = False, share: bool = False, side: Side | None = None
    ) -> Description:
        """One hop further, or two that lead back to the same sort of thing."""
        side = side or self.next_side(known, entities and not share)
        if share:
            if (side.is_scale and chance(0.7)) or known.kind.sort != Sort.ENTITY:
                raise NoWording
            condition = sharing(side, known)
            return Description(
                side.source,
                [*condition.moves],
                condition.moves[-1],
                [condition],
                side.back,
                other=chance(0.3),
            )
        move = Move(Op.FOLLOW, side, after=side.target)
        first = known.moves[0]
        returns = first.op == Op.ENTITY and first.gold is side.target and not known.is_name
        word = (
            pick(("other", "other", "also"))
            if chance(0.35 if returns and side.back is known.last_side else 0.1 * returns)
            else ""
        )
        move.mode = "others" if word else ""
        also = "also" * (word == "also")
        if side.entry.get("transitive") and chance(0.3):
            move.mode, word = "repeat", ""
            if side.all_nouns and chance(0.6):
                side = _with_nouns(side, side.all_nouns)
                return Description(
                    side.target,
                    [*known.moves, move],
                    move,
                    [_of(known, move)],
                    side,
                    known,
                    head=pick(side.nouns),
                )
            also = pick(
                (
                    "directly or indirectly",
                    "ultimately",
                    "anywhere",
                    "transitively",
                    "at any level",
                    "eventually",
                    "recursively",
                )
            )
        condition = related(side, known, move, also=also)
        return Description(
            side.target,
            [*condition.moves],
            move,
            [condition],
            side,
            None if also else known,
            other=word == "other",
        )

    def unanchored(self, kind: Class, refined: bool) -> Description:
        """All of a class, or all that fill a role, with no name to start from."""
        roles = [side.back for side in kind.sides if side.back.nouns and side.target.sort == Sort.ENTITY]
        move = Move(Op.KIND, kind, after=kind)
        description = Description(kind, [move], move)
        if roles and chance(0.15):
            move.op, move.gold = Op.FOLLOW, pick(roles)
            description.head = role(move.gold, False)
        if refined:
            self.refine(description, anchored=False)
            if move.op == Op.KIND and description.moves[1].op != Op.LINK and (not self.typed or chance(0.1)):
                description.moves = description.moves[1:]
                description.owner = description.moves[0]
                description.owner.after = kind
        return description

    def refine(self, description: Description, anchored: bool = True) -> None:
        """Add filters, or a ranking, or both."""
        kind = description.kind
        ranked = chance(0.35 if anchored else 0.5)
        for _ in range(weighted([(3 * ranked, 0), (1.5, 1), (0.3, 2)])):
            condition = filters.any_filter(kind)
            if not anchored and condition.moves[0].op == Op.LINK and not condition.moves[0].mode:
                raise NoWording  # that name would be the start
            description.add(condition)
        if ranked:
            description.rank(ranking(kind))

    def categorised(self, description: Description) -> None:
        """Name the set by an entity that stands for a category: `which violinists`."""
        sides = [side for side in description.kind.sides if side.target.nature == "kind"]
        if sides and description.moves[0].op == Op.ENTITY:
            description.owner, description.head, description.known = Move(Op.LINK, pick(sides)), NAME, None
            description.moves.append(description.owner)


def _with_nouns(side: Side, nouns: list[str]) -> Side:
    twin = Side(side.source, side.target, side.labels, nouns, [], [], [], [], True, side.forward, side.entry)
    twin.back = side.back
    return twin


def _of(known: Phrase, move: Move) -> Condition:
    return Condition(
        [move], lambda _: say(move, "are of {x}", x=known.text), lambda _: say(move, "of {x}", x=known.text)
    )
