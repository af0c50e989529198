"""Writing a segment's nodes: their keys, the table that finds them, and their magnitudes."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.core.columns import to_arrow
from answerpath.core.terms import Kind
from answerpath.store.index import arrays
from answerpath.store.index.arrays import ArrayWriter, Floats, Ints
from answerpath.store.index.segment import Segment
from answerpath.store.index.strings import (
    checksums,
    from_parts,
    matching,
    to_numbers,
    to_parts,
    write_strings,
)
from answerpath.store.index.values import VALUE_MARK, YEAR, measure

SERIAL_KEYS = 4096  # fewer keys with one stem and width are treated like any others
_WIDEST = 18  # digits, in 64 bits
_DATES_AT_ONCE = 1 << 16
_GROUP = 4  # digits that are hashed at once
# By length with the mark: where the year, the month and so on start and end in a day, and in a time of day.
_DATE_PARTS = {12: ((2, 6), (7, 9), (10, 12)), 21: ((2, 6), (7, 9), (10, 12), (13, 15), (16, 18), (19, 21))}
_USUAL_DATE = r"^..\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d)?$"


@dataclass(frozen=True)
class SerialKeys:
    """Ids or texts that are one stem followed by a number of `width` digits."""

    stem: bytes
    width: int
    nodes: Ints
    numbers: Ints


@dataclass(frozen=True)
class Nodes:
    keys: pa.Array
    kinds: Ints
    serials: list[SerialKeys]


def write_nodes(out: ArrayWriter, keys: pa.Array, earlier: Sequence[Segment]) -> Nodes:
    write_strings(out, "keys", keys)
    content, starts = to_parts(keys)
    first, second = (_bytes_at(content, starts[:-1] + at) for at in (0, 1))
    kinds = np.where((first == VALUE_MARK[0]) & (np.diff(starts) >= 2), second, 0).astype(np.int8)
    out.put("kinds", kinds)
    _write_magnitudes(out, keys, kinds)
    serials = _serials(keys, kinds)
    hashes = _hashes(keys, serials)
    out.put("key_table", arrays.sorted_with_positions(hashes))
    if earlier:
        _write_shared(out, keys, hashes, earlier)
    return Nodes(keys, kinds, serials)


def _bytes_at(content: Ints, positions: Ints) -> Ints:
    return content.take(positions, mode="clip") if len(content) else np.zeros(len(positions), np.uint8)


def _write_magnitudes(out: ArrayWriter, keys: pa.Array, kinds: Ints) -> None:
    dates, numbers = np.flatnonzero(kinds == Kind.DATE), np.flatnonzero(kinds == Kind.NUMBER)
    magnitudes, precisions = np.full(len(keys), np.nan), np.zeros(len(keys), np.int8)
    measured = _measure_usual_dates(keys, dates, magnitudes, precisions) if len(dates) else dates
    try:
        if len(numbers):
            digits = pc.binary_replace_slice(keys.take(to_arrow(numbers)), 0, 2, b"")
            magnitudes[numbers] = np.from_dlpack(digits.cast(pa.large_string()).cast(pa.float64()))
    except pa.ArrowInvalid:
        measured = np.append(measured, numbers)
    for start in range(0, len(measured), _DATES_AT_ONCE):
        nodes = measured[start : start + _DATES_AT_ONCE]
        measures = [measure(key[2:].decode(), key[1]) for key in keys.take(to_arrow(nodes)).to_pylist()]
        magnitudes[nodes], precisions[nodes] = zip(*measures, strict=True)
    out.put("magnitudes", magnitudes)
    out.put("precisions", precisions)


def _measure_usual_dates(keys: pa.Array, dates: Ints, magnitudes: Floats, precisions: Ints) -> Ints:
    """As `measure`, for days and for times with no zone. Return the other dates."""
    content, starts = to_parts(keys)
    usual = matching(keys.take(to_arrow(dates)), _USUAL_DATE)
    for length, parts in _DATE_PARTS.items():
        nodes = dates[usual & (starts[dates + 1] - starts[dates] == length)]
        magnitudes[nodes] = sum(
            _number_at(content, starts[nodes] + start, end - start) * (YEAR / 100**place)
            for place, (start, end) in enumerate(parts)
        )
        precisions[nodes] = len(parts) - 1
    return dates[~usual]


def _number_at(content: Ints, starts: Ints, width: int) -> Ints:
    dtype = np.int32 if width < 9 else np.int64
    numbers = np.zeros(len(starts), dtype)
    for place in range(width):
        numbers *= 10
        numbers += content[place:].take(starts)
    numbers -= ord("0") * int("1" * width)
    return numbers


def _serials(keys: pa.Array, kinds: Ints) -> list[SerialKeys]:
    content, starts = to_parts(keys)
    last = _bytes_at(content, starts[1:] - 1)
    candidates = (last - np.uint8(ord("0")) < 10) & (kinds <= Kind.TEXT)
    if np.count_nonzero(candidates) < SERIAL_KEYS:
        return []
    stems = pc.ascii_rtrim(keys.view(pa.large_string()), "0123456789").view(pa.large_binary())
    widths = np.diff(starts - to_parts(stems)[1]).astype(np.int32)
    # Such keys mostly come in runs, so only the first of each run has its stem hashed.
    runs = np.flatnonzero(np.append(True, to_numbers(pc.not_equal(stems[1:], stems[:-1]).cast(pa.int8()))))
    encoded = stems.take(to_arrow(runs)).dictionary_encode()
    codes = to_numbers(encoded.indices).repeat(np.diff(runs, append=len(keys)))
    common = np.bincount(codes) >= SERIAL_KEYS
    nodes = np.flatnonzero(candidates & common[codes] & (widths > 0) & (widths <= _WIDEST)).astype(np.int32)
    groups = (common.cumsum(dtype=np.int32)[codes] * (_WIDEST + 1) + widths)[nodes]
    if (groups[1:] < groups[:-1]).any():
        ordered = arrays.pack(groups, nodes)
        ordered.sort()
        groups, nodes = arrays.high(ordered), arrays.low(ordered).copy()
    serials = []
    for members in np.split(nodes, np.flatnonzero(arrays.firsts(groups))[1:]):
        if len(members) >= SERIAL_KEYS:
            stem, width = encoded.dictionary[codes[members[0]]].as_py(), int(widths[members[0]])
            if b"%" not in stem[-2:]:  # in an IRI, the digits of `%20` are no part of the number
                numbers = _number_at(content[len(stem) :], starts[members], width)
                serials.append(SerialKeys(stem, width, members, numbers))
    return serials


def _hashes(keys: pa.Array, serials: Sequence[SerialKeys]) -> Ints:
    """Each key's CRC-32. A CRC is linear, so each group of digits changes it whatever stands before."""
    if not serials:
        return checksums(keys)
    hashes, others = np.empty(len(keys), np.uint32), np.ones(len(keys), np.bool_)
    for serial in serials:
        own = np.full(len(serial.nodes), zlib.crc32(serial.stem + b"0" * serial.width), np.uint32)
        rest = serial.numbers
        for place in range(0, serial.width, _GROUP):
            before = rest // 10**_GROUP
            own ^= _changes_to_crc(place).take(rest - before * 10**_GROUP)
            rest = before
        hashes[serial.nodes], others[serial.nodes] = own, False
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


def _write_shared(out: ArrayWriter, keys: pa.Array, hashes: Ints, earlier: Sequence[Segment]) -> None:
    shared = np.arange(len(keys), dtype=np.int32) + np.int32(earlier[-1].node_end)
    for segment in earlier:
        nodes, others = segment.same_hash(hashes)
        equal = pc.equal(keys.take(to_arrow(nodes)), from_parts(*segment.keys.gathered(others)))
        same = to_numbers(equal.cast(pa.int8())) > 0
        shared[nodes[same]] = segment.shared_nodes(others[same])
    order = arrays.sorted_with_positions(shared)
    out.put("shared", shared)
    out.put("shared_sorted", arrays.high(order))
    out.put("shared_order", arrays.low(order))
