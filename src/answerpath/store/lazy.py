"""A sequence whose items are made when they are asked for."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import TypeVar, overload

from answerpath.store.index.arrays import Ints

T = TypeVar("T")
_FEW, _AT_ONCE = 64, 16_384


class LazySequence(Sequence[T]):
    """`make` of each number. Slices are lists, and it equals any sequence with the same items.

    `make_all`, if given, makes many items at once.
    """

    __slots__ = ("_make", "_make_all", "_numbers")

    def __init__(
        self,
        numbers: range | Ints,
        make: Callable[[int], T],
        make_all: Callable[[Ints], list[T]] | None = None,
    ) -> None:
        self._numbers, self._make, self._make_all = numbers, make, make_all

    def __len__(self) -> int:
        return len(self._numbers)

    @overload
    def __getitem__(self, position: int) -> T: ...

    @overload
    def __getitem__(self, position: slice) -> list[T]: ...

    def __getitem__(self, position: int | slice) -> T | list[T]:
        if isinstance(position, slice):
            return list(LazySequence(self._numbers[position], self._make, self._make_all))
        return self._make(int(self._numbers[position]))

    def __iter__(self) -> Iterator[T]:
        numbers = self._numbers
        if isinstance(numbers, range):
            return map(self._make, numbers)
        if self._make_all is None or len(numbers) < _FEW:
            return map(self._make, numbers.tolist())
        pieces = (numbers[start : start + _AT_ONCE] for start in range(0, len(numbers), _AT_ONCE))
        return chain.from_iterable(map(self._make_all, pieces))

    def __reduce__(self) -> tuple[type[list[T]], tuple[list[T]]]:
        """A copy is a plain list: the index behind the items cannot go with it."""
        return list, (list(self),)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and len(self) == len(other) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))
