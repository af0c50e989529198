"""The hashes under which folded names are filed: whole, by each word, and by each third.

Two slips leave one third of a name untouched, give or take two places, so near names are found by their
thirds without a scan. All the hashes come from one running sum over the text.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from answerpath.store.index.arrays import Ints

LONGEST_NAME = 300
"""Longer labels and ids are shown, but do not link."""

_BASE = 0x9E3779B97F4A7C15
_MIXER = np.uint64(0xD6E8FEB86659FD93)
_HALF = np.uint64(32)
_SPACE, _END = ord(" "), ord("\n")


class FoldedNames:
    """Some folded names as one array of code points, with a line end after each."""

    def __init__(self, lines: str) -> None:
        self.letters = np.frombuffer(lines.encode("utf-32-le"), "<u4")
        self.ends = np.flatnonzero(self.letters == _END)
        self.starts = np.concatenate([[0], self.ends[:-1] + 1])
        powers, self._inverses = _powers(len(self.letters).bit_length())
        self._sums = np.zeros(len(self.letters) + 1, np.uint64)
        np.cumsum(self.letters * powers[: len(self.letters)], out=self._sums[1:])

    @classmethod
    def of(cls, names: Sequence[str]) -> "FoldedNames":
        return cls("\n".join(names) + "\n")

    def hashes(self, starts: Ints, ends: Ints, salts: Ints | None = None) -> Ints:
        """A 32-bit hash of each stretch of the text, which does not depend on where it lies."""
        values = (self._sums[ends] - self._sums[starts]) * self._inverses[starts]
        if salts is not None:
            values += salts.astype(np.uint64) << _HALF
        values ^= values >> _HALF
        values *= _MIXER
        hashes: Ints = (values >> _HALF).astype(np.uint32)
        return hashes

    def whole(self) -> Ints:
        return self.hashes(self.starts, self.ends)

    def words(self) -> tuple[Ints, Ints]:
        """Each word's hash, and which name it is in."""
        ends = np.flatnonzero(self.letters <= _SPACE)
        starts = np.concatenate([[0], ends[:-1] + 1])
        opens_name = self.letters[starts - 1] == _END
        return self.hashes(starts, ends), opens_name.cumsum() - 1

    def thirds(self) -> list[Ints]:
        """For each third, its hash in each name."""
        lengths = self.ends - self.starts
        cuts = [self.starts + lengths * third // 3 for third in range(4)]
        return [self.hashes(cuts[third], cuts[third + 1], third_salt(lengths, third)) for third in range(3)]

    def letter_sets(self) -> Ints:
        """A bit for each letter that a name holds. One slip changes at most two bits."""
        bits = self.letters - self.letters // 61 * 61  # `%` takes several times as long
        return np.bitwise_or.reduceat(np.uint64(1) << bits.astype(np.uint64), self.starts)


def third_salt(lengths: Ints, thirds: Ints | int) -> Ints:
    salts: Ints = lengths * 3 + thirds
    return salts


def _powers(bits: int) -> tuple[Ints, Ints]:
    return _kept_powers(1 << max(bits, 14)) if bits <= 16 else _make_powers(1 << bits)


def _make_powers(count: int) -> tuple[Ints, Ints]:
    """Powers of the base and of its inverse, modulo 2**64."""
    powers = np.full(count, _BASE, np.uint64).cumprod()
    return powers, np.full(count, pow(_BASE, -1, 1 << 64), np.uint64).cumprod()


_kept_powers = cache(_make_powers)
