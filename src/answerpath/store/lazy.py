"""A sequence whose items are made when they are asked for."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar, overload

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")


class LazySequence(Sequence[T]):
    """`make` of each number. Slices are lists, and it equals any sequence with the same items."""

    __slots__ = ("_make", "_numbers")

    def __init__(self, numbers: range | NDArray[np.integer], make: Callable[[int], T]) -> None:
        self._numbers = numbers
        self._make = make

    def __len__(self) -> int:
        return len(self._numbers)

    @overload
    def __getitem__(self, position: int) -> T: ...

    @overload
    def __getitem__(self, position: slice) -> list[T]: ...

    def __getitem__(self, position: int | slice) -> T | list[T]:
        if isinstance(position, slice):
            return list(LazySequence(self._numbers[position], self._make))
        return self._make(int(self._numbers[position]))

    def __iter__(self) -> Iterator[T]:
        numbers = self._numbers
        return map(self._make, numbers if isinstance(numbers, range) else numbers.tolist())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and len(self) == len(other) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))
