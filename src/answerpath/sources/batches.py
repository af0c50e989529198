"""Build the batches of facts that the store takes."""

import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.core.records import FACT_COLUMNS
from answerpath.core.terms import Kind

BATCH_ROWS = 65_536
_FEW_CELLS = 1000


class Row(NamedTuple):
    """One fact, for readers that go row by row."""

    subject: str
    relation: str
    object: str
    kind: int = Kind.ENTITY
    line: int | None = None
    locator: str | None = None
    datatype: str | None = None
    language: str | None = None
    qualifiers: str | None = None


def batch(subject: pa.Array, **columns: Any) -> pa.RecordBatch:
    """Facts from columns. A plain string or number stands for a whole column, and None for none."""
    arrays = {"subject": subject}
    for name, column in columns.items():
        type_ = pa.type_for_alias(FACT_COLUMNS[name])
        if isinstance(column, str | int):
            arrays[name] = pa.repeat(pa.scalar(column, type_), len(subject))
        elif isinstance(column, np.ndarray | list | tuple):
            arrays[name] = pa.array(column, type_)
        elif column is not None:
            arrays[name] = column
    return pa.RecordBatch.from_arrays(list(arrays.values()), list(arrays))


def from_rows(rows: Iterable[tuple[Any, ...]]) -> Iterator[pa.RecordBatch]:
    """Batches from tuples in the order of `Row`."""
    rows = iter(rows)
    while some := list(islice(rows, BATCH_ROWS)):
        subjects, *others = zip(*some, strict=True)
        columns = zip(Row._fields[1:], others, strict=False)
        used = {name: column for name, column in columns if column.count(None) < len(column)}
        yield batch(pa.array(subjects, pa.string()), **used)


def qualifiers_json(qualifiers: Mapping[str, tuple[str, int]]) -> str | None:
    return json.dumps(qualifiers, ensure_ascii=False, sort_keys=True) if qualifiers else None


def text_bytes(cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Without copying, the buffer of some strings and where each starts in it, then where the last ends."""
    _, offsets, content = cells.buffers()
    starts = np.frombuffer(offsets, np.int32)[cells.offset : cells.offset + len(cells) + 1]
    return np.frombuffer(content or b"", np.uint8), starts


def first_bytes(cells: pa.Array) -> np.ndarray:
    """The first byte of each string. None may be empty."""
    content, starts = text_bytes(cells)
    return np.asarray(content.take(starts[:-1]))


def flags(mask: pa.Array) -> np.ndarray:
    """An Arrow mask as a NumPy one, with null as false."""
    return np.asarray((mask.fill_null(False) if mask.null_count else mask).to_numpy(zero_copy_only=False))


def holds(cells: pa.Array, text: str) -> bool:
    """Whether any of the strings has this text in it."""
    if not len(cells):
        return False
    content, starts = text_bytes(cells)
    if not (content[starts[0] : starts[-1]] == text.encode()[0]).any():
        return False
    return bool(pc.any(pc.match_substring(cells, text)).as_py())


def unique(cells: pa.Array) -> pa.Array:
    """Ids mostly come in rising order, the shorter first, and then need no hashing."""
    if len(cells) > _FEW_CELLS:
        steps = np.diff(text_bytes(cells)[1], 2)
        if steps.min() >= 0 and (flags(pc.less(cells[:-1], cells[1:])) | (steps > 0)).all():
            return cells
    return cells.unique()
