"""Serial names, such as `order 10001`, `order 10002` and so on: one stem, and numbers of one width.

Many thousands of these need no text and no hashes. A name is found by its number, and one with slips in it by
trying the numbers that the slips could hide. Each name is an *entry* of its segment, like any other.
"""

from collections.abc import Iterator, Mapping
from string import digits
from typing import Any

import numpy as np

from answerpath.store.index.arrays import Ints, spans
from answerpath.store.index.series import Series

_NO_DIGITS = str.maketrans("", "", digits)


class Serial:
    """The names of one stem and width, by number. Each method gives entries, the best connected first."""

    def __init__(self, details: Mapping[str, Any], arrays: Mapping[str, Ints], first_entry: int) -> None:
        self.stem: str = details["stem"]
        self.width: int = details["width"]
        self.first_entry = first_entry
        self.numbers, self.nodes, self.origins, self._best = (
            Series.of(details[name], arrays) for name in ("numbers", "nodes", "origins", "best")
        )
        self._degrees = arrays["degrees"]
        self._words = f" {self.stem}"

    def exact(self, name: str) -> Iterator[int] | None:
        if len(name) == len(self.stem) + self.width and name.startswith(self.stem):
            return self._numbered(name[len(self.stem) :])
        return None

    def part(self, phrase: str) -> Iterator[int] | None:
        """Those that hold these words, in a row."""
        if f" {phrase} " in self._words:
            return self._all()
        if len(phrase) >= self.width and self._words.endswith(f" {phrase[: -self.width]}"):
            return self._numbered(phrase[-self.width :])
        return None

    def near(self, name: str, slips: int) -> Iterator[tuple[int, int]] | None:
        """Each with its number of slips, the fewest first."""
        possible = abs(len(name) - len(self.stem) - self.width) <= slips
        if possible and len(name) - len(name.translate(_NO_DIGITS)) >= self.width - slips:
            return (found for exactly in range(slips + 1) for found in self._at_distance(name, exactly))
        return None

    def _numbered(self, text: str) -> Iterator[int] | None:
        if not (text.isascii() and text.isdigit()):
            return None
        return self._ranked(np.arange(self.numbers.position(int(text)), self.numbers.position(int(text) + 1)))

    def _ranked(self, members: Ints) -> Iterator[int]:
        ranked = best_first(members, self.nodes.take(members), self.origins.take(members), self._degrees)
        entries: list[int] = (ranked + self.first_entry).tolist()
        return iter(entries)

    def _all(self) -> Iterator[int]:
        yield from (self._best.whole() + self.first_entry).tolist()
        for turn, entry in enumerate(self._ranked(np.arange(self.numbers.size))):
            if turn >= self._best.size:
                yield entry

    def _at_distance(self, name: str, slips: int) -> Iterator[tuple[int, int]]:
        from rapidfuzz.distance import OSA

        stem, tried = self.stem, set()
        for cut in range(max(0, len(stem) - slips), min(len(name), len(stem) + slips) + 1):
            head, tail = name[:cut], name[cut:]
            tried |= _within(tail, slips - OSA.distance(head, stem), self.width)
            if head and tail:  # one slip may swap the last letter of the stem with the first digit
                left = slips - 1 - OSA.distance(head[:-1] + tail[0], stem)
                tried |= _within(head[-1] + tail[1:], left, self.width)
        if not (texts := list(tried)):
            return iter(())
        numbers = np.array(list(map(int, texts)), np.int64)
        held, starts = self.numbers.locate(numbers)
        close = [OSA.distance(name, stem + texts[at]) == slips for at in held.tolist()]
        ends = np.array([self.numbers.position(number + 1) for number in numbers[held[close]].tolist()], int)
        return ((slips, entry) for entry in self._ranked(spans(starts[close], ends - starts[close])))


def best_first(members: Ints, nodes: Ints, origins: Ints, degrees: Ints) -> Ints:
    """In the order of a segment's other names: by degree, and then by the naming fact or else the node."""
    return members[np.lexsort((nodes, origins, -degrees[nodes]))]


def _within(text: str, slips: int, width: int) -> set[str]:
    """Every number of this width that so many slips can make of a text."""
    if abs(len(text) - width) > slips or (wrong := len(text.translate(_NO_DIGITS))) > slips:
        return set()
    found = set() if wrong or len(text) != width else {text}
    if not slips:
        return found
    cuts = [(text[:at], text[at:]) for at in range(len(text) + 1)]
    edits: set[str] = set()
    if abs(len(text) - width) < slips:
        edits.update(left + digit + right[1:] for left, right in cuts[:-1] for digit in digits)
        edits.update(left + right[1] + right[0] + right[2:] for left, right in cuts[:-2])
    if abs(len(text) + 1 - width) < slips:
        edits.update(left + digit + right for left, right in cuts for digit in digits)
    if abs(len(text) - 1 - width) < slips:
        edits.update(left + right[1:] for left, right in cuts[:-1])
    if slips == 1:
        return found | ({edit for edit in edits if edit.isascii() and edit.isdigit()} if wrong else edits)
    return found.union(*(_within(edit, slips - 1, width) for edit in edits))
