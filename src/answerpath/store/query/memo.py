"""Remembering recent results within a fixed budget."""

from collections.abc import Hashable
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Memo(Generic[K, V]):
    """Two generations: when the young one has used the budget, the old one goes.

    It needs no lock, because the worst that a race can do is forget an entry or miscount a weight.
    """

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._used = 0
        self._young: dict[K, V] = {}
        self._old: dict[K, V] = {}

    def get(self, key: K) -> V | None:
        value = self._young.get(key)
        return self._old.get(key) if value is None and self._old else value

    def clear(self) -> None:
        self._old, self._young, self._used = {}, {}, 0

    def keep(self, key: K, value: V, weight: int = 1) -> V:
        if self._used + weight > self._budget:
            self._old, self._young, self._used = self._young, {}, 0
        self._used += weight
        self._young[key] = value
        return value
