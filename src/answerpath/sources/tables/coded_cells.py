"""A column as its distinct values and a code for each cell, so that no value is worked on twice."""

import unicodedata
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.sources.batches import flags, holds
from answerpath.sources.reading import Reading, shown
from answerpath.sources.tables.cell_lists import items_of
from answerpath.sources.tables.grid import filled

_SHORTEST_RESPELT = 4  # in a shorter word, such as mW and MW, case may matter
_FEW_SPELLINGS = 200
_NOT_SIMPLY_SPELT = r"[^ -~]|  |^ | \.?$"  # more than its case and a full stop may set it apart


@dataclass(frozen=True, slots=True)
class Cells:
    """Each cell's row, and the position of its value. The values are in the order of their first use."""

    rows: np.ndarray
    codes: np.ndarray
    values: pa.Array

    @classmethod
    def of(cls, column: pa.Array, rows: np.ndarray | None = None) -> "Cells":
        encoded = column.dictionary_encode()
        rows = np.arange(len(column), dtype=np.int32) if rows is None else rows
        return cls(rows, encoded.indices.to_numpy(), encoded.dictionary)

    def counts(self) -> np.ndarray:
        """How many cells have each value."""
        return np.bincount(self.codes, minlength=len(self.values))

    def rewritten(self, values: pa.Array) -> "Cells":
        """With these in place of its values. Some of them may be equal."""
        encoded = values.dictionary_encode()
        return Cells(self.rows, encoded.indices.to_numpy()[self.codes], encoded.dictionary)

    def where(self, wanted: np.ndarray) -> "Cells":
        """The cells whose value is wanted."""
        if wanted.all():
            return self
        kept = np.flatnonzero(wanted.take(self.codes))
        renumbered = wanted.cumsum(dtype=np.int32) - 1
        return Cells(self.rows.take(kept), renumbered.take(self.codes.take(kept)), self.values.filter(wanted))

    def split(self, separator: str) -> "Cells":
        """A cell for each item of a list, and none that is empty."""
        if not holds(self.values, separator):
            return self.where(filled(self.values))
        cells, items = items_of(self.values.take(self.codes), separator)
        return Cells.of(items, self.rows[cells])


def one_spelling(relation: str, values: pa.Array, counts: np.ndarray, reading: Reading) -> pa.Array:
    """`Tools`, `TOOLS` and `tools.` in one column are one thing, spelt as it most often is."""
    alike = np.arange(len(values)) if len(values) <= _FEW_SPELLINGS else _with_a_likeness(values)
    written: list[str] = values.take(alike).to_pylist()
    spellings = list(written)
    usual: dict[str, str] = {}
    odd = [text.isupper() or text.endswith(".") or not text.isascii() for text in written]
    for at in np.lexsort((np.array(odd), -counts[alike])).tolist():
        plain = _plain(written[at])
        if len(plain) >= _SHORTEST_RESPELT and plain.replace(" ", "").isalpha():
            spellings[at] = usual.setdefault(plain, written[at])
    changed = next((pair for pair in zip(written, spellings, strict=True) if pair[0] != pair[1]), None)
    if not changed:
        return values
    reading.warn(
        f"in {shown(relation)}, spellings such as {shown(changed[0])} and {shown(changed[1])} "
        "were read as one; --keep-text keeps them apart"
    )
    mask = np.zeros(len(values), bool)
    mask[alike] = True
    return pc.replace_with_mask(values, pa.array(mask), pa.array(spellings, pa.string()))


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().removesuffix(".").split())


def _with_a_likeness(values: pa.Array) -> np.ndarray:
    """The positions of at least those values that are another's but for their spelling."""
    keys, hard = pc.ascii_lower(values), pc.match_substring_regex(values, _NOT_SIMPLY_SPELT)
    if flags(hard).any():
        keys = pc.replace_with_mask(keys, hard, pa.array(map(_plain, values.filter(hard).to_pylist())))
    codes = pc.ascii_rtrim(keys, ".").dictionary_encode().indices.to_numpy()
    return np.flatnonzero(np.bincount(codes)[codes] > 1)
