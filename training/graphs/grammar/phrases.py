"""Noun phrases, and the conditions that they are built from, each with the moves that work it out."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from answerpath.planner.graphs.search.moves import Op, Sort
from answerpath.planner.words import NAME
from training.graphs.grammar.english import NoWording, Text, Verb, chance, pick, plural, say, weighted
from training.graphs.worlds import Class, Side

Gold = Side | tuple[Side, Side] | Class | str | None
"""What a move should choose: a side, two in a row, a class, a property's label, or the node itself."""


@dataclass(eq=False)
class Move:
    op: Op
    gold: Gold = None
    mode: str = ""
    after: Class | None = None  # what the set holds afterwards, if the move changes that
    names_class: bool = False  # its words name the class that its edge leads to


@dataclass
class Phrase:
    """A noun phrase. `moves` work out the set that it names."""

    text: Text
    moves: list[Move]
    kind: Class
    many: bool = False
    open: bool = False  # it ends in a clause or preposition, so `'s` cannot follow it

    @property
    def is_name(self) -> bool:
        return all(move.op in (Op.ENTITY, Op.ALSO) for move in self.moves)

    @property
    def last_side(self) -> Side | None:
        gold = self.moves[-1].gold if self.moves and self.moves[-1].op == Op.FOLLOW else None
        return gold if isinstance(gold, Side) else None


@dataclass
class Condition:
    """Something true of a noun, in each place where English can say it.

    Each function takes the noun's number.
    """

    moves: list[Move]
    predicate: Callable[[bool], Text]  # `orbits Vega`
    after: Callable[[bool], Text] | None = None  # `orbiting Vega`; a relative clause will always do
    before: Callable[[], Text] | None = None  # `the Vega planets`
    fronted: Callable[[bool], tuple[str, Text]] | None = None
    """`does Io go around`, after `which planet`. Given True, it hands back its preposition apart."""

    def following(self, kind: Class, many: bool) -> Text:
        if self.after and chance(0.7):
            try:
                return self.after(many)
            except NoWording:
                pass
        pronoun = "(who|who|that)" if kind.nature == "person" else "(that|that|which)"
        return say(self.moves[-1], pronoun + " {rest}", rest=self.predicate(many))


def noun(kind: Class, many: bool) -> str:
    if not kind.nouns:
        raise NoWording
    word = kind.nouns[0] if chance(0.5) else pick(kind.nouns)
    return plural(word) if many else word


def role(side: Side, many: bool) -> str:
    """A noun for the side's target by its relation to the source."""
    if not side.nouns:
        return ""
    word = pick(side.nouns)
    if side.is_scale and chance(0.1):
        word += " " + pick(("value", "level", "figure", "score", "attribute", "field", "amount", "parameter"))
    return plural(word) if many else word


def name_text(move: Move, kind: Class) -> Text:
    if kind.nouns and chance(0.2):
        form = "(the {n} {x}|the {n} {x}|{n} {x}|the {x} {n}|{x} {n}|(the|a) {n} (called|named) {x})"
        form = "the {n} of {x}" if kind.nature == "place" and chance(0.25) else form
        return say(move, form, n=noun(kind, False), x=NAME)
    if kind.nature == "person" and chance(0.06):
        return say(
            move, "(mr|ms|mrs|dr|prof|sir|president|king|queen|our colleague|judge|captain) {x}", x=NAME
        )
    return say(move, "(the|the|the|the|the|our|my) {x}" if chance(0.1) else "{x}", x=NAME)


def name(kind: Class, move: Move | None = None, several: float = 0.03) -> Phrase:
    """A name, or now and then `A or B`. It starts the plan, unless it is the argument of `move`."""
    move = move or Move(Op.ENTITY, kind, after=kind)
    text, moves = name_text(move, kind), [move]
    while chance(several) and len(moves) < 3:
        moves.append(Move(Op.ALSO))
        joint = "(or|or|or|and)" if move.op == Op.ENTITY else "or"
        text = say(moves[-1], "either") + text if len(moves) == 2 and chance(0.2) else text
        text = text + say(moves[-1], joint + " {x}", x=NAME)
        several = 0.15
    return Phrase(text, moves, kind, many=len(moves) > 1)


def verbs_from(side: Side, passive: bool = True) -> list[Verb]:
    """Verbs whose subject is the side's source."""
    verbs = side.verbs * 2 + [Verb("be", prep) for prep in side.preps]
    if passive:
        verbs += [verb.passive() for verb in side.back.verbs if verb.has_passive]
    if side.entry.get("symmetric") and not side.forward:
        verbs += side.back.verbs
    return verbs


def related(side: Side, known: Phrase, move: Move, negate: bool = False, also: str = "") -> Condition:
    """The condition of being what `side` leads to from `known`.

    `also` is an adverb to put before the verb.
    """
    own, theirs, x = verbs_from(side.back), verbs_from(side), known.text
    past = chance(0.4)
    plain = not negate and not also
    if not (own or theirs or side.nouns or side.back.nouns):
        raise NoWording

    def predicate(many: bool) -> Text:
        verb = pick(own) if own else Verb("be", "")
        is_ = Verb("be", "").finite(many, past and chance(0.5), negate)
        has = Verb("have", "").finite(many, False, negate)
        form = weighted(
            [
                (bool(own) * 6, "{v} {also} {r} {x}" if verb.is_be and not negate else "{also} {whole} {x}"),
                (bool(side.nouns) * 0.8, "{is} {also} (the|a|) {n} of {x}"),
                (
                    bool(side.nouns) * 0.4,
                    "{is} {also} (listed|named|known|credited|recorded|given|serving|acting) as "
                    "(the|a|) {n} (of|for|on|in) {x}",
                ),
                (
                    bool(side.back.nouns) * 0.3,
                    "{is} {also} (in|of|under) the {x} {m}" if known.is_name else "{has} {x} for {m}",
                ),
                (
                    is_only_way(side) * 0.4,
                    "{is} {also} (there|||) (in|at|on|from|with|associated with|linked to|related "
                    "to|connected to|found in) {x}",
                ),
                (bool(side.nouns) * (not known.open) * 0.3, "{is} {also} {x} 's {n}"),
                (bool(side.back.nouns) * 1.0, "{also} {has} ({x} as (its|their|a|the|) {m}|(the|) {m} {x})"),
                (is_only_way(side) * side.back.many * 1.2, "{also} {has} {x}"),
                (bool(theirs) * (not own) * 0.2, "{is} {also} what {x} {their}"),
            ]
        )
        their = pick(theirs).finite(known.many, past) if theirs else ""
        return say(
            move,
            form,
            v=Verb("be", "").finite(many, past),
            r=verb.rest,
            whole=verb.finite(many, past, negate),
            x=x,
            also=also,
            n=role(side, many),
            m=role(side.back, False),
            has=has,
            their=their,
            **{"is": is_},
        )

    def after(many: bool) -> Text:
        their = pick(theirs) if theirs else Verb("be", "")
        no = "not" if negate else ""
        where = side.target.nature == "place" and their.preposition in ("in", "at", "on")
        form = weighted(
            [
                (bool(own) * 5, "{no} {also} {reduced} {x}"),
                (bool(theirs) * 2.5, "(that|which|) {x} {also} {their}"),
                (bool(their.preposition) * 0.7, "{prep} which {x} {also} {bare}"),
                (where * 1.5, "where {x} {also} {bare}"),
                (bool(side.back.nouns) * 1.0, "whose {m} {is} {no} {also} {x}"),
                (bool(side.back.nouns) * plain * 0.8, "with ((the|) {m} {x}|{x} as (its|their|the|) {m})"),
                (
                    bool(side.back.nouns) * plain * 0.3,
                    "(in|of|for) the {m} {x}" if known.is_name else "with {x} as {m}",
                ),
                (bool(side.back.nouns) * plain * 0.2, "(that|which|) {x} is (the|a) {m} of"),
                (plain * is_only_way(side) * 1.5, "(of|of|in|for|from|at|on|with|by) {x}"),
            ]
        )
        return say(
            move,
            form,
            x=x,
            no=no,
            also=also,
            reduced=pick(own).reduced() if own else "",
            m=role(side.back, known.many),
            their=their.finite(known.many, past, negate),
            bare=their.bare().finite(known.many, past, negate),
            prep=their.preposition,
            **{"is": "are" if known.many else "is"},
        )

    def fronted(apart: bool) -> tuple[str, Text]:
        no = "not" * negate
        if side.back.nouns and chance(0.15 if theirs else 1):
            text = say(move, "is {x} {no} (the|a) {m}", x=x, no=no, m=role(side.back, False))
            return ("of", text) if apart else ("", text + say(move, "(of|of|for)"))
        verb = pick(theirs)
        apart = (apart and verb.preposition != "" and verb.bare() != Verb("be", "")) or (
            apart and verb.preposition in ("in", "at")
        )
        auxiliary, rest = (verb.bare() if apart else verb).split(known.many, past)
        text = say(move, "{aux} {x} {no} {also} {rest}", aux=auxiliary, x=x, no=no, also=also, rest=rest)
        return verb.preposition if apart else "", text

    def before() -> Text:
        if participles and not negate and (not modifies or chance(0.2)):  # `the Webb-detected planets`
            return x + say(move, "{v}", v=pick(participles))
        return say(known.moves[0], "non {x}" if negate else "{x}", x=NAME)

    bare = len(known.moves) == 1 and (NAME, known.moves[0]) in x
    participles = [verb.form("VBN").split()[0] for verb in side.verbs if verb.has_passive]
    modifies = bare and (
        (side.entry.get("modifier") and not side.forward) or (is_only_way(side) and chance(0.15))
    )
    goes_before = modifies or (bare and participles and not negate and chance(0.12))
    moves = known.moves if move in known.moves else [*known.moves, move]
    return Condition(
        moves,
        predicate,
        after,
        before if goes_before and not also else None,
        fronted if theirs or side.back.nouns else None,
    )


def is_only_way(side: Side) -> bool:
    """Whether the class at its end is enough to tell a side from the others of its source."""
    return side.target.sort == Sort.ENTITY and sum(s.target is side.target for s in side.source.sides) == 1


def by_role(side: Side, known: Phrase, move: Move, many: bool, adjective: Text) -> Phrase:
    """`the host star of Io's planet`."""
    form = weighted(
        [
            (5, "(the|the|the|the|the|the|a|) {a} {n} of {x}"),
            (0.7, "the {a} {n} (for|for|in|on) {x}"),
            ((not known.open) * 4, "{x} 's {a} {n}"),
            ((not known.open) * (0.9 if known.is_name else 0.2), "(the|) {x} {a} {n}"),
        ]
    )
    text = say(move, form, x=known.text, a=adjective, n=role(side, many))
    return Phrase(text, [*known.moves, move], side.target, many, open=not form.endswith("{n}"))


def sharing(side: Side, known: Phrase) -> Condition:
    """The condition of having what `side` leads to in common with `known`."""
    there = Move(Op.FOLLOW, side, after=side.target)
    back = Move(Op.FOLLOW, side.back, "others", after=side.source)
    verbs, past = verbs_from(side), chance(0.4)

    def shared(many: bool) -> Text:
        word = role(side, many) if side.nouns and chance(0.8) else noun(side.target, many)
        return say(there, "{n}", n=word)

    def clause(many: bool, reduced: bool) -> Text:
        verb = pick(verbs) if verbs else Verb("be", "")
        share = Verb(pick(("share", "share", "have")), "")
        named = bool(side.nouns or is_only_way(side))
        form = weighted(
            [
                (named * 2, "{share} the same {n} (as|as|as|with|of) {x}"),
                (
                    named * (share.head == "share") * 5,
                    "{share} (a {n}|{ns}|(the|its|their) {n}|(any|some) {ns}) with {x}",
                ),
                (named * 0.4, "{have} (a {n}|{ns}) in common with {x}"),
                (named * reduced * 1.5, "with the same {n} as {x}"),
                (bool(verbs) * 3, "{verb} the same {n} (as|as|as|with|of) {x}"),
                (
                    bool(verbs and side.target.nouns) * 1.2,
                    "{verb} {kinds} (with|together with|alongside|along with) {x}",
                ),
                (
                    bool(verbs) * (side.source.nature == "person") * 0.8,
                    "{bare} (with|together with|alongside) {x}",
                ),
                (
                    bool(verbs and not verb.is_be) * (side.source.nature == "person") * 0.5,
                    "co {bare} ({kinds}|) with {x}",
                ),
            ]
        )

        def spoken(verb: Verb) -> str:
            return verb.reduced() if reduced else verb.finite(many, past)

        kinds = noun(side.target, True) if side.target.nouns else ""
        alone = "{kinds}" not in form or "co " in form
        return say(
            back,
            form,
            x=known.text,
            n=shared(False),
            ns=shared(True),
            share=spoken(share),
            have=spoken(Verb("have", "")),
            verb=say(there, "{v}", v=spoken(verb)) if not alone or not side.nouns else spoken(verb),
            bare=say(there, "{v}", v=spoken(verb.bare())),
            kinds=say(there, "{k}", k=kinds),
        )

    def after(many: bool) -> Text:
        if side.nouns and side.back.verbs and chance(0.35):
            verb = pick(side.back.verbs).finite(False, past)
            return say(
                back,
                "whose {n} also {v}",
                n=say(there, "{n}", n=role(side, chance(0.5))),
                v=say(there, "{v} {x}", v=verb, x=known.text),
            )
        return clause(many, True)

    def fronted(apart: bool) -> tuple[str, Text]:
        if not verbs or chance(0.3):
            return "", say(
                back, "(does|did) {x} share (a {n}|{ns}) with", x=known.text, n=shared(False), ns=shared(True)
            )
        verb, kinds = pick(verbs), noun(side.target, True) * chance(0.4)
        auxiliary, rest = (verb if kinds else verb.bare()).split(known.many, past)
        what = say(there, "{v} {k}", v=rest, k=kinds)
        ending = "(together|||)" if apart else "(with|with|together with|alongside)"
        co = "co" * (not verb.is_be and chance(0.25))
        return "with" * apart, say(
            back, "{aux} {x} {co} {what} " + ending, aux=auxiliary, x=known.text, co=co, what=what
        )

    return Condition([*known.moves, there, back], lambda many: clause(many, False), after, None, fronted)
