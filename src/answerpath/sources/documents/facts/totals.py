"""The rows of a printed table that add up others. They are its checksum too."""

import re
from collections import defaultdict
from collections.abc import Sequence
from math import isclose, sqrt

from answerpath.sources.documents.facts.cells import amount_of, kind_of

TOTAL = re.compile(r"(?i)(?:(?:grand |sub-? ?)?totals?|summe|gesamt)(?: \(.*\))?:?")
_NAMED_TOTAL = re.compile(r"(?i)(?:sub-? ?)?total,? .*|.* (?:sub)?total:?")  # or a film called Total Recall
_ROUNDING = 1e-3
_MOST_ROUNDED = 0.02  # of a total, that rounding its parts may explain

Amounts = Sequence[tuple[float, float] | None]


class _Sums:
    """Of some rows, by column and by decimal mark."""

    def __init__(self) -> None:
        self._sums: dict[tuple[int, int], float] = defaultdict(float)
        self._rows = 0

    def add(self, amounts: Amounts) -> None:
        self._rows += 1
        for column, amount in enumerate(amounts):
            for mark, value in enumerate(amount or ()):
                self._sums[column, mark] += value

    def agree_with(self, total: Amounts) -> bool:
        """Whether any of its figures is the sum. The others may be means or shares."""
        for (column, mark), value in self._sums.items():
            if stated := total[column]:
                # Each printed figure may have been rounded, to the places that the total shows.
                places = len(f"{stated[mark]:f}".rstrip("0").partition(".")[2])
                slack = min(10.0**-places * sqrt(self._rows), abs(stated[mark]) * _MOST_ROUNDED)
                if isclose(stated[mark], value, rel_tol=_ROUNDING, abs_tol=slack):
                    return True
        return False


def total_rows(rows: Sequence[Sequence[str]], width: int) -> tuple[set[int], str]:
    """Their indexes, and the label of one that adds up no rows, if any. Cells from `width` on name groups."""
    if not any(TOTAL.fullmatch(cell) or _NAMED_TOTAL.fullmatch(cell) for row in rows for cell in row[:width]):
        return set(), ""
    amounts = [list(map(amount_of, row[:width])) for row in rows]
    totals: set[int] = set()
    sums: dict[tuple[str, ...], _Sums] = defaultdict(_Sums)
    for others in amounts[1:]:
        sums["below",].add(others)
    for at, row in enumerate(rows):
        spans = [("all",), ("since the last total",), ("name", row[0]), ("group", *row[width:])]
        texts = [cell for cell in row[:width] if kind_of(cell) == "text"]
        label = next((cell for cell in texts[:2] if TOTAL.fullmatch(cell)), "")
        if label or (len(set(texts)) == 1 and _NAMED_TOTAL.fullmatch(texts[0])):
            adds_up = any(sums[span].agree_with(amounts[at]) for span in (spans if at else [("below",)]))
            if adds_up or (label and not any(amounts[at])):
                totals.add(at)
                sums.pop(spans[1], None)
                continue
            if len(texts) == 1 and (label or at == len(rows) - 1 or texts[0].split()[-1].islower()):
                return totals, texts[0]
        for span in spans:
            sums[span].add(amounts[at])
    return totals, ""
