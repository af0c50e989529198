"""A file of named arrays that is mapped, not read, and the array operations that the index is made of."""

import json
import mmap
import struct
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[Any]
"""Whole numbers. Nodes are always int32: `searchsorted` would copy a whole table to match another type."""
Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]

NOTHING: Ints = np.empty(0, np.int32)
_ALIGNMENT = 64
_DENSE = 4  # marking beats sorting once a quarter of the range may be present
_FOOTER = struct.Struct("<Q")  # where the table of contents starts


class ArrayWriter:
    """Writes each array as it is given, so that the builder can let go of it."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._pieces: dict[str, tuple[str, int, int]] = {}

    def put(self, name: str, array: NDArray[Any]) -> None:
        self._file.write(bytes(-self._file.tell() % _ALIGNMENT))
        self._pieces[name] = (array.dtype.str, len(array), self._file.tell())
        self._file.write(np.ascontiguousarray(array).data)

    def finish(self, details: dict[str, Any]) -> None:
        start = self._file.tell()
        self._file.write(json.dumps({"arrays": self._pieces, "details": details}).encode())
        self._file.write(_FOOTER.pack(start))


def map_arrays(path: Path) -> tuple[dict[str, NDArray[Any]], dict[str, Any]]:
    """The arrays, and the details written with them. They outlive the file's name."""
    with path.open("rb") as file:
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    (start,) = _FOOTER.unpack(content[-_FOOTER.size :])
    contents = json.loads(content[start : -_FOOTER.size])
    arrays = {name: np.frombuffer(content, *piece) for name, piece in contents["arrays"].items()}
    return arrays, contents["details"]


class Strings:
    """Byte strings laid end to end, stored as the arrays `name` and `name_starts`."""

    def __init__(self, arrays: dict[str, NDArray[Any]], name: str) -> None:
        self._bytes = arrays[name].data
        self._starts = arrays[f"{name}_starts"].data
        self._arrays = arrays[name], arrays[f"{name}_starts"]

    def raw(self, position: int) -> bytes:
        return self._bytes[self._starts[position] : self._starts[position + 1]].tobytes()

    def text(self, position: int, skip: int = 0) -> str:
        return str(self._bytes[self._starts[position] + skip : self._starts[position + 1]], "utf-8")

    def gathered(self, positions: Ints, skips: Ints | int = 0) -> tuple[NDArray[np.uint8], Ints]:
        """The bytes of these strings end to end, and where each starts in them."""
        content, every_start = self._arrays
        starts = every_start.take(positions) + skips
        lengths = every_start.take(positions + 1) - starts
        return content.take(spans(starts, lengths)), starts_of(lengths)

    def texts(self, positions: Ints, skips: Ints) -> list[str]:
        content, starts = self.gathered(positions, skips)
        gathered = content.tobytes()
        return [gathered[start:end].decode() for start, end in pairwise(starts.tolist())]


def spans(starts: Ints, lengths: Ints) -> Ints:
    """Each `range(start, start + length)`, end to end."""
    if not len(starts):
        return NOTHING
    ends = lengths.cumsum()
    positions: Ints = (starts - ends + lengths).repeat(lengths)
    positions += np.arange(len(positions))
    return positions


def firsts(ordered: NDArray[Any]) -> Flags:
    """Where each run of equal items begins."""
    flags = np.empty(len(ordered), np.bool_)
    flags[:1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=flags[1:])
    return flags


def joined(parts: Sequence[Ints]) -> Ints:
    return parts[0] if len(parts) == 1 else np.concatenate(parts) if parts else NOTHING


def distinct(items: Ints, below: int = 0) -> Ints:
    """Sorted, with no repeats. Several times faster than `np.unique`, and more so if a bound is known."""
    if len(items) < 2:
        return items
    if 0 < below < _DENSE * len(items):
        marks = np.zeros(below, np.bool_)
        marks[items] = True
        return marks.nonzero()[0].astype(items.dtype)
    ordered = items.copy()
    ordered.sort()
    return ordered[firsts(ordered)]


def locate(ordered: Ints, items: Ints) -> tuple[Ints, Flags]:
    """Where each item is in a sorted array, and whether it is there at all."""
    positions = ordered.searchsorted(items)
    if not len(ordered):
        return positions, np.zeros(len(items), np.bool_)
    return positions, ordered.take(positions, mode="clip") == items


def pack(high: Ints, low: Ints) -> Ints:
    """Pairs of 32-bit numbers as 64-bit ones. Sorting these is much faster than an indirect sort."""
    packed = high.astype(np.uint64)
    packed <<= np.uint64(32)
    np.bitwise_or(packed, low, out=packed, dtype=np.uint64, casting="unsafe")
    return packed


def high(packed: Ints) -> Ints:
    return packed.view(np.int32)[int(np.little_endian) :: 2]


def low(packed: Ints) -> Ints:
    return packed.view(np.int32)[1 - int(np.little_endian) :: 2]


def sorted_with_positions(items: Ints) -> Ints:
    """Each item packed with its position, in order: a stable sort and its permutation in one array."""
    packed = pack(items, np.arange(len(items), dtype=np.int32))
    packed.sort()
    return packed


def starts_of(lengths: Ints) -> Ints:
    """Where each run of these lengths starts, and where the last ends."""
    starts = np.zeros(len(lengths) + 1, np.int32 if lengths.sum() < 2**31 else np.int64)
    starts[1:] = lengths
    np.cumsum(starts, out=starts, dtype=starts.dtype)
    return starts


def hash_runs(table: Ints, hashes: Ints) -> tuple[Ints, Ints]:
    """Where each 32-bit hash starts and ends in a table from `sorted_with_positions`."""
    lowest = hashes.astype(np.uint64) << np.uint64(32)
    return table.searchsorted(lowest), table.searchsorted(lowest | np.uint64(0xFFFFFFFF))
