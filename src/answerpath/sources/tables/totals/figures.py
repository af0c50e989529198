"""Cells as amounts, to see whether rows add up."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from answerpath.language.numbers import read_numeral
from answerpath.sources.batches import flags
from answerpath.sources.tables.durations import seconds_in
from answerpath.sources.tables.values import MEASURE

_ROUNDING = 1e-3
MOST_ROUNDED = 1e-2  # of a total, that rounding its parts may explain


def last_place(cells: list[str]) -> float:
    """The worth of the last digit that these figures show."""
    places = (len(found[1]) for cell in cells if (found := re.search(r"[.,](\d{1,2})(?!\d)", cell)))
    return float(10.0 ** -max(places, default=0))


def amounts_in(cells: pa.Array, decimal: str | None) -> np.ndarray:
    plain = flags(
        pc.match_substring_regex(cells, r"^-?\d{1,15}$" if decimal == "comma" else r"^-?\d{1,15}(\.\d+)?$")
    )
    amounts = np.zeros(len(cells))
    amounts[plain] = cells.filter(pa.array(plain)).cast(pa.float64()).to_numpy()
    others = cells.filter(pa.array(~plain)).dictionary_encode()
    read = np.array([amount_in(cell, decimal) for cell in others.dictionary.to_pylist()])
    amounts[~plain] = read[others.indices.to_numpy()]
    return amounts


def amount_in(cell: str, decimal: str | None) -> float:
    if (seconds := seconds_in(cell, 3600)) is not None:
        return float(seconds)
    both = amount_of(cell)
    return both[decimal == "comma"] if both else 0.0


def amount_of(cell: str) -> tuple[float, float] | None:
    """Its value if the decimal mark is a point, and if it is a comma."""
    measure = MEASURE.fullmatch(cell)
    numeral = read_numeral(cell) or (measure and read_numeral(measure["amount"]))
    if not numeral:
        return None
    return float(numeral.point or numeral.comma or 0), float(numeral.comma or numeral.point or 0)


def slack(total: ArrayLike, step: ArrayLike, rows: ArrayLike, most: float = MOST_ROUNDED) -> np.ndarray:
    """By how much figures that are shown rounded to `step` may miss their sum."""
    size = np.abs(total)
    return np.asarray(_ROUNDING * size + np.minimum(np.multiply(step, np.sqrt(rows)), most * size))
