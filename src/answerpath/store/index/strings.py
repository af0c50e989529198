"""Arrays of byte strings, between Arrow and NumPy, and the dictionaries that number them."""

import zlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from answerpath.core.columns import to_arrow
from answerpath.store.index.arrays import NOTHING, ArrayWriter, Flags, Ints, joined

_PARTS, _THREADS = 16, 4
_STRINGS_AT_ONCE = 1 << 16


def binary_array(strings: Sequence[bytes]) -> pa.Array:
    """As `pa.array`, which would import pandas to ask whether its argument is a series."""
    starts = np.zeros(len(strings) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, strings), np.int64, len(strings)), out=starts[1:])
    return from_parts(b"".join(strings), starts)


def from_parts(content: bytes | NDArray[np.uint8], starts: Ints) -> pa.Array:
    buffers = [None, pa.py_buffer(starts.astype(np.int64, copy=False)), pa.py_buffer(content)]
    return pa.Array.from_buffers(pa.large_binary(), len(starts) - 1, buffers)


def to_parts(strings: pa.Array) -> tuple[NDArray[np.uint8], Ints]:
    """The bytes of a large binary array, and where each string starts in them."""
    if not len(strings):
        return np.empty(0, np.uint8), np.zeros(1, np.int64)
    _, offsets, content = strings.buffers()
    starts = np.frombuffer(offsets, np.int64)[strings.offset : strings.offset + len(strings) + 1]
    return np.frombuffer(content, np.uint8)[starts[0] : starts[-1]], starts - starts[0] if starts[
        0
    ] else starts


def to_numbers(column: pa.Array) -> Ints:
    """A column of signed integers, with -1 for a null."""
    if not len(column):
        return NOTHING
    items = slice(column.offset, column.offset + len(column))
    numbers = np.frombuffer(column.buffers()[1], f"i{column.type.byte_width}", items.stop)[items]
    if not column.null_count:
        return numbers
    valid = np.unpackbits(np.frombuffer(column.buffers()[0], np.uint8), bitorder="little")
    return np.where(valid[items], numbers, -1)


def matching(strings: pa.Array, pattern: str) -> Flags:
    return to_numbers(pc.match_substring_regex(strings, pattern).cast(pa.int8())) > 0


def checksums(strings: pa.Array) -> Ints:
    hashes = np.empty(len(strings), np.uint32)
    for start in range(0, len(strings), _STRINGS_AT_ONCE):
        some = strings.slice(start, _STRINGS_AT_ONCE).to_pylist()
        hashes[start : start + len(some)] = np.fromiter(map(zlib.crc32, some), np.uint32, len(some))
    return hashes


def write_strings(out: ArrayWriter, name: str, strings: pa.Array) -> None:
    """As `arrays.Strings` reads them."""
    content, starts = to_parts(strings)
    out.put(name, content)
    out.put(f"{name}_starts", starts.astype(np.int32) if len(content) < 2**31 else starts)


class Dictionary:
    """Numbers strings in the order in which they first come."""

    def __init__(self) -> None:
        self.strings = binary_array([])

    def encode(self, columns: Sequence[pa.Array]) -> Ints:
        """The number of each string in the columns, end to end; -1 for a null."""
        numbers, self.strings = _numbered(self.strings, columns)
        return numbers

    def encode_in_parts(self, columns: Sequence[pa.Array]) -> Ints:
        """As `encode`, for very many distinct strings with no nulls, which are numbered in another order.

        Each part's hash table fits the processor's cache, and the parts share the cores.
        """
        known, parts = self.strings, [_parts_of(column) for column in columns]
        known_parts, every_part = _parts_of(known), np.concatenate(parts)

        def number(part: int) -> tuple[Ints, Ints, Ints, pa.Array]:
            old = np.flatnonzero(known_parts == part).astype(np.int32)
            own = [c.take(to_arrow(np.flatnonzero(p == part))) for c, p in zip(columns, parts, strict=True)]
            numbers, strings = _numbered(known.take(to_arrow(old)), own)
            return np.flatnonzero(every_part == part), numbers, old, strings.slice(len(old))

        result, pieces, count = np.empty(len(every_part), np.int32), [known], len(known)
        with ThreadPoolExecutor(min(pa.cpu_count(), _THREADS)) as pool:
            for positions, numbers, old, new in pool.map(number, range(_PARTS)):
                renumbered = np.append(old, np.arange(count, count + len(new), dtype=np.int32))
                result[positions] = renumbered[numbers]
                pieces.append(new)
                count += len(new)
        self.strings = pa.concat_arrays(pieces)
        return result


def _numbered(known: pa.Array, columns: Sequence[pa.Array]) -> tuple[Ints, pa.Array]:
    encoded = pc.dictionary_encode(pa.chunked_array([known, *columns], pa.large_binary()))
    chunks = encoded.slice(len(known)).chunks
    numbers = [to_numbers(chunk.indices) for chunk in chunks if len(chunk)]
    return joined(numbers), encoded.chunks[-1].dictionary if numbers else known


def _parts_of(strings: pa.Array) -> Ints:
    """From the last two bytes, where even ids with a long common prefix differ."""
    content, starts = to_parts(strings)
    if not len(content):
        return np.zeros(len(strings), np.uint8)
    ends = starts[1:]
    last, before = (content.take(ends - back, mode="clip") for back in (1, 2))
    parts: Ints = (last + before * np.uint8(11)) % np.uint8(_PARTS)
    parts[np.diff(starts) < 2] = 0
    return parts
