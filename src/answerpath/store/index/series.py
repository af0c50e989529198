"""Whole numbers in the least room: none for a count or one number repeated, little for a narrow spread."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from answerpath.store.index.arrays import ArrayWriter, Flags, Ints, locate

Recipe = Sequence[Any]
"""A series as JSON data: its size, its first or least number, its step, and the name of its array or None."""

_NARROW = (np.uint8, np.uint16)
_WIDE = np.iinfo(np.int32)


def step_of(numbers: Ints) -> int | None:
    """0 if the numbers are all the same, and 1 if they count upwards."""
    if not len(numbers):
        return None
    spread = int(numbers[-1]) - int(numbers[0])
    if not spread and (not numbers.strides[0] or (numbers == numbers[0]).all()):
        return 0
    return 1 if spread == len(numbers) - 1 and is_rising(numbers) else None


def as_index(positions: Ints) -> Ints | slice:
    """A slice, which is far quicker, where the positions are a run or all the same."""
    return positions if step_of(positions) is None else slice(int(positions[0]), int(positions[-1]) + 1)


def is_rising(numbers: Ints) -> bool:
    return bool((numbers[1:] > numbers[:-1]).all())


def repeated(number: int, size: int, dtype: Any = np.int32) -> Ints:
    """An array of one number, which takes no memory."""
    return np.broadcast_to(np.array(number, dtype), size)


class SeriesWriter:
    """An array that is given twice is written once."""

    def __init__(self, out: ArrayWriter) -> None:
        self._out = out
        self._written: dict[int, tuple[Ints, Recipe, bool]] = {}
        self._count = 0

    def put(self, numbers: Ints, *, searched: bool = False, once: bool = False) -> Recipe:
        """Only a series that is to be `searched` can `locate`. One that comes `once` is not held on to."""
        known = self._written.get(id(numbers))
        if known and (known[2] or not searched):
            return known[1]
        recipe = self._put(numbers, searched)
        if not once:
            self._written[id(numbers)] = numbers, recipe, searched
        return recipe

    def _put(self, numbers: Ints, searched: bool) -> Recipe:
        if (step := step_of(numbers)) is not None or not len(numbers):
            return len(numbers), int(numbers[0]) if len(numbers) else 0, step or 0, None
        least, most = int(numbers.min()), int(numbers.max())
        narrow = None if searched else next((it for it in _NARROW if most - least <= np.iinfo(it).max), None)
        name = f"series_{self._count}"
        self._count += 1
        if narrow:
            self._out.put(name, (numbers - least).astype(narrow))
            return len(numbers), least, 0, name
        self._out.put(name, numbers.astype(np.int32 if most <= _WIDE.max else np.int64, copy=False))
        return len(numbers), 0, 0, name


class Series:
    """Item `i` is `first + step * i`, or else `first + stored[i]`. Arrays come out in 32 bits if they fit."""

    __slots__ = ("_dtype", "_first", "_step", "_stored", "items", "size")

    def __init__(self, size: int, first: int = 0, step: int = 0, stored: Ints | None = None) -> None:
        self.size, self._first, self._step, self._stored = size, first, step, stored
        self._dtype = np.int32 if first + max(size, 1 << 16) <= _WIDE.max else np.int64
        self.items: Any = self  # the quickest way to one item
        if stored is not None and not first:
            self.items = stored.data
        elif stored is None and step:
            self.items = range(first, first + size)

    @classmethod
    def of(cls, recipe: Recipe, arrays: Mapping[str, Ints]) -> Series:
        size, first, step, name = recipe
        return cls(size, first, step, arrays[name] if name else None)

    def __getitem__(self, position: int) -> int:
        if self._stored is None:
            return self._first + self._step * position
        return self._first + int(self._stored[position])

    @property
    def is_count(self) -> bool:
        """Whether each item is its own position."""
        return self._stored is None and self._step == 1 and not self._first

    def take(self, positions: Ints) -> Ints:
        if self._stored is not None:
            taken = self._stored.take(positions)
            return (
                np.add(taken, self._first, dtype=self._dtype) if self._first or taken.itemsize < 4 else taken
            )
        if self._step:
            return np.add(positions, self._first, dtype=self._dtype, casting="unsafe")
        return np.full(len(positions), self._first, self._dtype)

    def whole(self) -> Ints:
        if self._stored is not None and self._stored.itemsize >= 4:
            return self._stored
        return self.take(np.arange(self.size, dtype=np.int32))

    def locate(self, items: Ints) -> tuple[Ints, Ints]:
        """In a series that never falls: which of the items it holds, and where each first is."""
        if self._stored is not None:
            positions, found = locate(self._stored, items.astype(self._stored.dtype, copy=False))
            if items.itemsize > self._stored.itemsize:
                found &= items <= _WIDE.max
            kept = found.nonzero()[0]
            return kept, positions.take(kept)
        inside: Flags = (items >= self._first) & (items < self._first + (self.size if self._step else 1))
        kept = inside.nonzero()[0]
        return kept, np.subtract(items.take(kept), self._first, dtype=np.intp)

    def position(self, item: int) -> int:
        """In a series that never falls: how many items are less than this one."""
        if self._stored is not None:
            return bisect_left(self.items, item)
        if self._step:
            return min(max(item - self._first, 0), self.size)
        return self.size if item > self._first else 0
