"""Model-written questions about the lexicons' worlds, as people type them, each with its moves.

    python -m training.graphs.written [lexicon ...]    # prints the faults, if any

A line of `written/LEXICON.txt` is `question => move; move`. In the question, `{class}` stands for the name of
a thing of that class, and `{number}`, `{time}` and `{text}` for values. A move is `operation[:slot] [mode]
[choice]`. Slots count the braces from 1. A choice is a class, `self`, a relation by its first label (`^`
walks it backwards, `class.` says whose it is, `/` joins two), or `?` for what the world lacks. That, or the
operation `unknown`, ends the line.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from answerpath.planner.graphs.search.moves import ARGUMENTS, GROUNDED, MODES, Op
from answerpath.planner.words import NAME, OPENING, SLOTS, plain, tokens
from training.graphs.grammar.english import Text
from training.graphs.grammar.frames import Question
from training.graphs.grammar.phrases import Gold, Move
from training.graphs.worlds import Class, Side, World, lexicon_worlds

FOLDER = Path(__file__).with_suffix("")
LACKING = "?"
_ON_SCALES = (Op.COMPARE, Op.RIVAL, Op.TOP, Op.AGGREGATE)


def questions(name: str, world: World, faults: list[str] | None = None) -> Iterator[Question]:
    path = FOLDER / f"{name}.txt"
    for line in filter(str.strip, path.read_text("utf-8").splitlines()) if path.exists() else ():
        try:
            yield _read(line, world)
        except ValueError as error:
            if faults is None:
                raise
            faults.append(f"{name}: {line}\n    {error}")


def _read(line: str, world: World) -> Question:
    typed, written = line.split(" => ")
    pieces, classes = re.split(r"\{(\w+)\}", typed), {kind.key: kind for kind in world.classes}
    slots = [NAME if key in classes else f"<{key}>" for key in pieces[1::2]]
    if set(slots) - {*SLOTS}:
        raise ValueError(f"the classes are {', '.join(classes)}")
    moves: list[Move] = []
    owners: dict[int, Move] = {}
    at: Class | None = None
    for head, *rest in map(str.split, written.split(";")):
        operation, _, number = head.partition(":")
        if operation.upper() not in Op.__members__:
            raise ValueError(f"there is no operation {operation}")
        op, slot = Op[operation.upper()], int(number or 0)
        if slot > len(slots) or slot in owners or (slots[slot - 1] if slot else OPENING) not in ARGUMENTS[op]:
            raise ValueError(f"{operation} takes an unused slot of: {' '.join(ARGUMENTS[op])}")
        mode = rest.pop(0) if rest and rest[0] in MODES[op] and len(rest) > 1 else ""
        if mode not in MODES[op]:
            raise ValueError(f"{operation} takes a mode of: {' '.join(MODES[op])}")
        if (op == Op.ENTITY and at) or (not at and op in (Op.LINK, Op.COUNT, Op.EXISTS, Op.ALSO, Op.COLUMN)):
            raise ValueError(f"{operation} cannot stand there")
        choice = pieces[2 * slot - 1] if op == Op.ENTITY else " ".join(rest)
        move = Move(op, _gold(op, choice, at, classes, world) if op >= GROUNDED else None, mode)
        sides = [
            s for s in (move.gold if isinstance(move.gold, tuple) else [move.gold]) if isinstance(s, Side)
        ]
        if sides and op in _ON_SCALES and not sides[-1].is_scale:
            raise ValueError(f"{operation} needs numbers or dates")
        if sides and op == Op.LINK and sides[-1].target.key != pieces[2 * slot - 1]:
            raise ValueError(f"{choice} does not lead to a {pieces[2 * slot - 1]}")
        if isinstance(move.gold, Class):
            move.after = move.gold
        elif sides and (op == Op.FOLLOW or not at):
            move.after = sides[-1].target if op == Op.FOLLOW else sides[0].source
        at = move.after or at
        moves.append(move)
        owners |= {slot: move} if slot else {}
        if move.gold == LACKING or op == Op.UNKNOWN:
            break
    else:
        if len(owners) < len(slots):
            raise ValueError("a slot is not used")
    text: Text = []
    for number, piece in enumerate(pieces[::2], 1):
        text += [(word, None) for token in tokens(f"x{piece}" if piece[:1] in "'’" else piece)
                 for word in plain(token.text)][piece[:1] in "'’" :]  # fmt: skip
        text += [(slots[number - 1], owners.get(number))] if number <= len(slots) else []
    return text, moves


def _gold(op: Op, choice: str, at: Class | None, classes: dict[str, Class], world: World) -> Gold:
    if choice == LACKING:
        return LACKING
    if op in (Op.ENTITY, Op.KIND):
        if choice not in classes:
            raise ValueError(f"the classes are {', '.join(classes)}")
        return classes[choice]
    if choice == "self" and op in (Op.LINK, Op.CONTAINS, Op.COLUMN):
        return None
    owner, _, path = choice.rpartition(".")
    sides, at = [], at or classes.get(owner)
    for label in path.split("/"):
        among = at.sides if at else world.sides
        found = [side for side in among if _label(side) == label.strip()]
        if len(found) != 1:
            has = ", ".join(map(_label, among))
            raise ValueError(
                f"{len(found)} relations fit {label!r}; {at.key if at else 'the world'} has {has}"
            )
        sides, at = [*sides, found[0]], found[0].target
    return sides[0] if len(sides) == 1 else (sides[0], sides[1])


def _label(side: Side) -> str:
    """Several relations that lead into a class may have one label: the second is `^label 2`."""
    if side.forward:
        return side.labels[0]
    alike = [s for s in side.source.sides if not s.forward and s.back.labels[0] == side.back.labels[0]]
    return f"^{side.back.labels[0]} {alike.index(side) + 1}".removesuffix(" 1")


def main() -> int:
    faults: list[str] = []
    worlds = lexicon_worlds()
    for name in sys.argv[1:] or worlds:
        print(f"{name}: {len(list(questions(name, worlds[name], faults)))} questions")
    print(*faults, sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
