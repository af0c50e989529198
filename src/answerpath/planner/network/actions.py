"""A sketch as the sequence of choices that writes it: each an operator, or a pointer to a place in the input.

Every choice fills a slot, and a slot allows only some choices, so each finished sequence is a sketch.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from answerpath.planner.network.inputs import Input, Role
from answerpath.planner.network.sketch import (
    CLAUSES,
    SLOTS,
    Item,
    Node,
    Part,
    Sketch,
    SketchError,
    Words,
    in_order,
    operators_for,
)

CHAIN_OPERATORS, CHAIN_SLOTS = 40, 56
"""Room, after those of sketches, for the choices and slots that write a chain of moves over a graph."""
OPERATORS = ("end", *SLOTS, *[""] * CHAIN_OPERATORS)
"""A choice below `len(OPERATORS)` is that operator. One from there up points at that much less as a place."""
END = 0
_NUMBERS = {operator: number for number, operator in enumerate(OPERATORS)}

_SLOTS = [("", 0, "query"), ("", 0, "last word")]
_SLOTS += [(operator, place, slot) for operator, slots in SLOTS.items() for place, slot in enumerate(slots)]
SLOT_COUNT = len(_SLOTS) + CHAIN_SLOTS
ROOT, LAST_WORD = 0, 1
_WITHIN = {operator: [n for n, slot in enumerate(_SLOTS) if slot[0] == operator] for operator in SLOTS}
_COLUMNS = (Role.TEXT, Role.NUMBER, Role.DATE, Role.TRUTH, Role.LINK)
_POINTS_AT = {
    "value": (Role.WORD, Role.TABLE, *_COLUMNS),
    "table": (Role.TABLE,),
    "link": (Role.LINK,),
    "words": (Role.WORD,),
    "number": (Role.WORD,),
    "last word": (Role.WORD,),
}

ALLOWED_OPERATORS = np.zeros((SLOT_COUNT, len(OPERATORS)), np.bool_)
ALLOWED_ROLES = np.zeros((SLOT_COUNT, len(Role)), np.bool_)
for _number, (_operator, _, _slot) in enumerate(_SLOTS):
    ALLOWED_OPERATORS[_number, [_NUMBERS[name] for name in operators_for(_slot)]] = True  # type: ignore[arg-type]
    ALLOWED_OPERATORS[_number, END] = _slot == "query"
    ALLOWED_ROLES[_number, list(_POINTS_AT.get(_slot, ()))] = True
    ALLOWED_ROLES[_number, Role.QUESTION] = _operator == "lacking"  # no words in particular

Stack = tuple[int, ...]
"""The slots still to be filled, the next one last."""
START: Stack = (ROOT,)


def allowed(slot: int, given: Input, previous: int) -> NDArray[np.bool_]:
    places = ALLOWED_ROLES[slot, given.features[:, 0]]
    if slot == LAST_WORD:
        places[: previous - len(OPERATORS)] = False
    return np.concatenate([ALLOWED_OPERATORS[slot], places])


def after(stack: Stack, choice: int, given: Input) -> Stack:
    *rest, slot = stack
    if choice >= len(OPERATORS):
        begins_words = given.features[choice - len(OPERATORS), 0] == Role.WORD and slot != LAST_WORD
        return (*rest, LAST_WORD) if begins_words else tuple(rest)
    operator = OPERATORS[choice]
    return (*(stack if operator in CLAUSES else rest), *reversed(_WITHIN.get(operator, ())))


def choices_of(sketch: Sketch, given: Input) -> tuple[list[int], list[int]]:
    """The choices that write a sketch, and the slot of each. Raises `SketchError` if there are none."""
    choices, slots, stack = list(_choices(sketch, given, set())), [], START
    for place, choice in enumerate(choices):
        slots.append(stack[-1])
        if not allowed(stack[-1], given, choices[place - 1])[choice]:
            raise SketchError(f"{_SLOTS[stack[-1]]} cannot take choice {choice}")
        stack = after(stack, choice, given)
    return choices, slots


def _choices(part: Part, given: Input, used: set[int]) -> Iterator[int]:
    match part:
        case Node(operator, arguments):
            yield _NUMBERS[operator]
            for argument in arguments:
                yield from _choices(argument, given, used)
        case Item():
            if part not in given.items:
                raise SketchError(f"there is no {part}")
            yield len(OPERATORS) + given.first_item + given.items.index(part)
        case Words(""):
            yield len(OPERATORS)
        case Words(text):
            first, last = _places(text, given, used)
            yield from (len(OPERATORS) + 1 + first, len(OPERATORS) + 1 + last)
        case _:
            for clause in part:
                yield from _choices(clause, given, used)
            yield END


def _places(text: str, given: Input, used: set[int]) -> tuple[int, int]:
    """The first and last word of some text: where it stands as whole words, and was not pointed at before."""
    question, text = given.question.lower(), text.lower().strip()
    starts, ends = ({span[side]: at for at, span in enumerate(given.spans)} for side in (0, 1))
    found = [
        (at, ends[start + len(text)])
        for start, at in starts.items()
        if question.startswith(text, start) and start + len(text) in ends
    ]
    if not found and (start := question.find(text)) >= 0:
        inside = [
            at for at, span in enumerate(given.spans) if span[0] < start + len(text) and span[1] > start
        ]
        found = [(inside[0], inside[-1])] if inside else []
    if not found:
        raise SketchError(f"the question does not hold {text!r}")
    first, last = next((pair for pair in found if pair[0] not in used), found[0])
    used.add(first)
    return first, last


def sketch_of(choices: Sequence[int], given: Input) -> Sketch:
    """What a finished sequence of choices wrote."""
    rest = iter(choices)

    def query() -> Sketch:
        return in_order(tuple(node(choice) for choice in iter(rest.__next__, END)))

    def node(choice: int) -> Node:
        operator = OPERATORS[choice]
        return Node(
            operator, tuple(query() if slot == "query" else part(next(rest)) for slot in SLOTS[operator])
        )

    def part(choice: int) -> Part:
        if (place := choice - len(OPERATORS)) < 0:
            return node(choice)
        if place >= given.first_item:
            return given.items[place - given.first_item]
        if not place:
            return Words("")
        last = next(rest) - len(OPERATORS)
        return Words(given.question[given.spans[place - 1][0] : given.spans[last - 1][1]])

    return query()
