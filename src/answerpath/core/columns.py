"""Batches of facts that hold one column of a table without spelling each cell out.

Any column of a batch but `kind` may be *coded*: an Arrow dictionary array, whose values may repeat or go
unused. A batch with a coded subject and a `constant` relation is a table's column, and the store keeps it
as a column. Those of one table should share one array of subjects.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pyarrow as pa
    from numpy.typing import NDArray


class CodedFacts(ABC):
    """Stored facts. They are plain when iterated, and as they are kept when asked for by `coded_batches`."""

    @abstractmethod
    def coded(self) -> Iterator[pa.RecordBatch]: ...

    @abstractmethod
    def __iter__(self) -> Iterator[pa.RecordBatch]: ...


def coded_batches(facts: Iterable[pa.RecordBatch]) -> Iterable[pa.RecordBatch]:
    return facts.coded() if isinstance(facts, CodedFacts) else facts


def to_arrow(numbers: NDArray[Any]) -> pa.Array:
    """As `pa.array`, which would import pandas to ask whether its argument is a series."""
    import numpy as np
    import pyarrow as pa

    buffers = [None, pa.py_buffer(np.ascontiguousarray(numbers))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(numbers.dtype), len(numbers), buffers)


def coded(codes: pa.Array, values: pa.Array) -> pa.DictionaryArray:
    """`values.take(codes)`, with nothing copied."""
    import pyarrow as pa

    return pa.DictionaryArray.from_arrays(codes, values, safe=False)


def constant(value: pa.Array, rows: int) -> pa.DictionaryArray:
    """The one item of an array, so many times."""
    import pyarrow as pa

    return coded(pa.Array.from_buffers(pa.int8(), rows, [None, pa.py_buffer(bytes(rows))]), value)


def is_coded(column: pa.Array) -> bool:
    return hasattr(column, "dictionary")


def is_constant(column: pa.Array) -> bool:
    return is_coded(column) and len(column.dictionary) == 1 and not column.null_count


def is_table_column(batch: pa.RecordBatch) -> bool:
    return is_coded(batch["subject"]) and is_constant(batch["relation"])


def plain(column: pa.Array) -> pa.Array:
    if not is_coded(column):
        return column
    return column.dictionary if _takes_each_in_turn(column) else column.dictionary_decode()


def _takes_each_in_turn(column: pa.DictionaryArray) -> bool:
    if len(column) != len(column.dictionary) or column.null_count:
        return False
    codes = column.indices.to_numpy()
    return bool((codes[1:] > codes[:-1]).all())


def distinct(column: pa.Array) -> pa.Array:
    """A column's values, each once. A coded one hashes only those of its dictionary."""
    return (column.dictionary.take(column.indices.unique()) if is_coded(column) else column).unique()


def plain_batch(batch: pa.RecordBatch) -> pa.RecordBatch:
    columns = batch.columns
    if not any(map(is_coded, columns)):
        return batch
    return batch.from_arrays(list(map(plain, columns)), batch.schema.names)


def address(array: pa.Array) -> Hashable:
    """Equal for arrays that are the same memory, for as long as one of them is kept."""
    return array.type, array.offset, len(array), *(part.address if part else 0 for part in array.buffers())
