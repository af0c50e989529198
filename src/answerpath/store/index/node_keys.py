"""The keys of a segment's nodes, as `term_bytes` gives them: their kinds, their hashes and their serials."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.core.columns import to_arrow
from answerpath.core.terms import Kind
from answerpath.store.index import arrays
from answerpath.store.index.arrays import Flags, Ints
from answerpath.store.index.series import as_index
from answerpath.store.index.strings import checksums, to_numbers, to_parts
from answerpath.store.index.values import VALUE_MARK

SERIAL_KEYS = 4096  # fewer keys with one stem and width are treated like any others
_WIDEST = 18  # digits, in 64 bits
_GROUP = 4  # digits that are hashed at once


@dataclass(frozen=True)
class SerialKeys:
    """Ids or texts that are one stem followed by a number of `width` digits."""

    stem: bytes
    width: int
    nodes: Ints
    numbers: Ints

    def renumbered(self, nodes: Ints, kept: Flags) -> "SerialKeys":
        index = as_index(self.nodes)
        return replace(self, nodes=nodes[index][kept[index]], numbers=self.numbers[kept[index]])


@dataclass(frozen=True)
class NodeKeys:
    """`table` has each key's CRC-32 packed with its node, in order."""

    strings: pa.Array
    kinds: Ints
    serials: list[SerialKeys]
    table: Ints

    @classmethod
    def of(cls, keys: pa.Array) -> "NodeKeys":
        content, starts = to_parts(keys)
        first, second = _bytes_at(content, starts[:-1]), _bytes_at(content[1:], starts[:-1])
        kinds = (second * ((first == VALUE_MARK[0]) & (starts[1:] > starts[:-1]))).view(np.int8)
        serials = _serials(keys, kinds)
        return cls(keys, kinds, serials, arrays.sorted_with_positions(_hashes(keys, serials)))

    def merged(self) -> tuple["NodeKeys", Ints]:
        """With each key once, and what each node has become. Only keys with one hash need be compared."""
        count, nodes = len(self.kinds), arrays.low(self.table)
        alike = np.flatnonzero(~arrays.firsts(arrays.high(self.table)))
        suspects = arrays.distinct(np.append(nodes[alike - 1], nodes[alike]), count)
        codes = to_numbers(self.strings.take(to_arrow(suspects)).dictionary_encode().indices)
        is_first = arrays.firsts(np.maximum.accumulate(codes))  # codes count up as new strings come
        if is_first.all():
            return self, np.arange(count, dtype=np.int32)
        kept = np.ones(count, np.bool_)
        kept[suspects] = is_first
        numbers = kept.cumsum(dtype=np.int32) - 1
        numbers[suspects] = numbers[suspects[is_first]][codes]
        stays = np.ones(count, np.bool_)
        stays[alike] = kept[nodes[alike]]
        table = self.table[stays]
        arrays.low(table)[:] = numbers.take(arrays.low(table))
        serials = [serial.renumbered(numbers, kept) for serial in self.serials]
        mask = to_arrow(kept.view(np.int8)).cast(pa.bool_())
        return NodeKeys(self.strings.filter(mask), self.kinds[kept], serials, table), numbers


def _bytes_at(content: Ints, positions: Ints) -> Ints:
    return content.take(positions, mode="clip") if len(content) else np.zeros(len(positions), np.uint8)


def as_grid(keys: pa.Array) -> Ints:
    """The bytes of keys that have one length, a row for each."""
    return to_parts(keys)[0].reshape(len(keys), -1)


def numbers_in(digits: Ints) -> Ints:
    """The number that each row of digits spells."""
    width = digits.shape[1]
    numbers: Ints = np.zeros(len(digits), np.int32 if width < 9 else np.int64)
    for place in range(width):
        numbers *= 10
        numbers += digits[:, place]
    numbers -= ord("0") * int("1" * width)
    return numbers


def _serials(keys: pa.Array, kinds: Ints) -> list[SerialKeys]:
    content, starts = to_parts(keys)
    last = _bytes_at(content, starts[1:] - 1)
    candidates = (last - np.uint8(ord("0")) < 10) & (kinds <= Kind.TEXT)
    if np.count_nonzero(candidates) < SERIAL_KEYS:
        return []
    stems = pc.ascii_rtrim(keys.view(pa.large_string()), "0123456789").view(pa.large_binary())
    lengths = np.diff(starts)
    # Such keys mostly come in runs of one stem and length, so only the first of each run is looked at.
    changes = arrays.firsts(lengths)
    changes[1:] |= to_numbers(pc.not_equal(stems[1:], stems[:-1]).cast(pa.int8())).view(np.bool_)
    runs = np.flatnonzero(changes)
    sizes = np.diff(runs, append=len(keys))
    runs, sizes = runs[candidates[runs]], sizes[candidates[runs]]
    encoded = stems.take(to_arrow(runs)).dictionary_encode()
    codes = to_numbers(encoded.indices)
    common = np.flatnonzero((np.bincount(codes, sizes) >= SERIAL_KEYS)[codes])
    groups = arrays.pack(codes[common], lengths[runs[common]])
    order = groups.argsort(kind="stable")
    serials = []
    for own in np.split(common[order], np.flatnonzero(arrays.firsts(groups[order])))[1:]:
        stem, first = encoded.dictionary[codes[own[0]]].as_py(), runs[own[0]]
        width = int(lengths[first]) - len(stem)
        # In an IRI, the digits of `%20` are no part of the number.
        if sizes[own].sum() < SERIAL_KEYS or not 0 < width <= _WIDEST or b"%" in stem[-2:]:
            continue
        nodes = arrays.spans(runs[own], sizes[own]).astype(np.int32)
        some = keys.slice(first, len(nodes)) if len(own) == 1 else keys.take(to_arrow(nodes))
        serials.append(SerialKeys(stem, width, nodes, numbers_in(as_grid(some)[:, len(stem) :])))
    return serials


def _hashes(keys: pa.Array, serials: Sequence[SerialKeys]) -> Ints:
    """Each key's CRC-32. A CRC is linear, so each group of digits changes it whatever stands before."""
    if not serials:
        return checksums(keys)
    hashes, others = np.empty(len(keys), np.uint32), np.ones(len(keys), np.bool_)
    for serial in serials:
        own = np.full(len(serial.nodes), zlib.crc32(serial.stem + b"0" * serial.width), np.uint32)
        rest, nodes = serial.numbers, as_index(serial.nodes)
        for place in range(0, serial.width, _GROUP):
            before = rest // 10**_GROUP
            own ^= _changes_to_crc(place).take(rest - before * 10**_GROUP)
            rest = before
        hashes[nodes], others[nodes] = own, False
    hashes[others] = checksums(keys.take(to_arrow(np.flatnonzero(others))))
    return hashes


@cache
def _changes_to_crc(place: int) -> Ints:
    """By number: what its digits change in a CRC, in place of zeros, when `place` more digits follow."""
    changes = np.zeros(1, np.uint32)
    for after in reversed(range(place, place + _GROUP)):
        by_digit = np.array([zlib.crc32(b"%d" % digit + bytes(after)) for digit in range(10)], np.uint32)
        changes = np.bitwise_xor.outer(changes, by_digit ^ by_digit[0]).ravel()
    return changes
