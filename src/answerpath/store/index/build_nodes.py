"""Writing a segment's nodes: their keys, the table that finds them, and their magnitudes."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.core.columns import to_arrow
from answerpath.core.terms import Kind
from answerpath.store.index import arrays
from answerpath.store.index.arrays import ArrayWriter, Floats, Ints
from answerpath.store.index.node_keys import NodeKeys, as_grid, numbers_in
from answerpath.store.index.segment import Segment
from answerpath.store.index.strings import (
    from_parts,
    matching,
    to_numbers,
    to_parts,
    write_strings,
)
from answerpath.store.index.values import YEAR, measure

_DATES_AT_ONCE = 1 << 16
# By length with the mark: where the year, the month and so on start and end in a day, and in a time of day.
_DATE_PARTS = {12: ((2, 6), (7, 9), (10, 12)), 21: ((2, 6), (7, 9), (10, 12), (13, 15), (16, 18), (19, 21))}
_USUAL_DATE = r"^..\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d)?$"


def write_nodes(out: ArrayWriter, keys: NodeKeys, earlier: Sequence[Segment]) -> None:
    write_strings(out, "keys", keys.strings)
    out.put("kinds", keys.kinds)
    out.put("key_table", keys.table)
    _write_magnitudes(out, keys.strings, keys.kinds)
    if earlier:
        _write_shared(out, keys, earlier)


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
    starts = to_parts(keys)[1]
    usual = matching(keys.take(to_arrow(dates)), _USUAL_DATE)
    for length, parts in _DATE_PARTS.items():
        nodes = dates[usual & (starts[dates + 1] - starts[dates] == length)]
        if len(nodes):
            grid = as_grid(keys.take(to_arrow(nodes)))
            numbers = (numbers_in(grid[:, start:end]) for start, end in parts)
            magnitudes[nodes] = sum(part * (YEAR / 100**place) for place, part in enumerate(numbers))
            precisions[nodes] = len(parts) - 1
    return dates[~usual]


def _write_shared(out: ArrayWriter, known: NodeKeys, earlier: Sequence[Segment]) -> None:
    keys = known.strings
    shared = np.arange(len(keys), dtype=np.int32) + np.int32(earlier[-1].node_end)
    for segment in earlier:
        positions, others = segment.same_hash(arrays.high(known.table).view(np.uint32))
        nodes = arrays.low(known.table)[positions]
        equal = pc.equal(keys.take(to_arrow(nodes)), from_parts(*segment.keys.gathered(others)))
        same = to_numbers(equal.cast(pa.int8())) > 0
        shared[nodes[same]] = segment.shared_nodes(others[same])
    order = arrays.sorted_with_positions(shared)
    out.put("shared", shared)
    out.put("shared_sorted", arrays.high(order))
    out.put("shared_order", arrays.low(order))
