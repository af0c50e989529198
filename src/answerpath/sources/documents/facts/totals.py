"""The rows of a printed table that add up others. They are its checksum too."""

import re
from collections import defaultdict
from collections.abc import Sequence

from answerpath.sources.documents.facts.cells import kind_of
from answerpath.sources.tables.totals.figures import amount_of, slack
from answerpath.sources.tables.totals.labels import CARRIED, DUE, PLAIN_TOTAL

_NAMED_TOTAL = re.compile(r"(?i)(?:sub-? ?)?total,? .*|.* (?:sub)?total:?")  # or a film called Total Recall
_NET = re.compile(r"(?i)(?:(?:net|gross)(?: amount)?|netto|brutto):?")
_PAYMENTS = 3  # rows that may stand between a bill's total and what is left to pay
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
                if abs(stated[mark] - value) <= slack(stated[mark], 10.0**-places, self._rows, _MOST_ROUNDED):
                    return True
        return False


def total_rows(rows: Sequence[Sequence[str]], width: int) -> tuple[set[int], str]:
    """Their indexes, and the label of one that adds up no rows, if any. Cells from `width` on name groups."""
    patterns = PLAIN_TOTAL, _NAMED_TOTAL, DUE, CARRIED, _NET
    if not any(pattern.fullmatch(cell) for row in rows for cell in row[:width] for pattern in patterns):
        return set(), ""
    amounts = [list(map(amount_of, row[:width])) for row in rows]
    totals: set[int] = set()
    closed = 0  # the last row that is a plain total
    sums: dict[tuple[str, ...], _Sums] = defaultdict(_Sums)
    for others in amounts[1:]:
        sums["below",].add(others)
    for at, row in enumerate(rows):
        spans = [("all",), ("since the last total",), ("name", row[0]), ("group", *row[width:])]
        texts = [cell for cell in row[:width] if kind_of(cell) == "text"]
        label = next((cell for cell in texts[:2] if PLAIN_TOTAL.fullmatch(cell)), "")
        lone = texts[0] if len(set(texts)) == 1 else ""
        if at and CARRIED.fullmatch(lone):  # in the first row it is an opening balance
            totals.add(at)
            continue
        if closed and at - closed <= _PAYMENTS + 1 and DUE.fullmatch(lone):
            totals.update(range(closed, at + 1))
            continue
        maybe = any(pattern.fullmatch(lone) for pattern in (DUE, CARRIED, _NET))
        if label or _NAMED_TOTAL.fullmatch(lone) or maybe:
            below = [] if maybe else [("below",)]
            adds_up = any(sums[span].agree_with(amounts[at]) for span in (spans if at else below))
            if adds_up or (label and not any(amounts[at])):
                totals.add(at)
                closed = at if label and not label.lower().startswith("sub") else 0
                sums.pop(spans[1], None)
                continue
            is_last = at == len(rows) - 1
            if maybe:  # pay after deductions is no sum
                if is_last and totals and DUE.fullmatch(lone):
                    return totals, lone
            elif len(texts) == 1 and (label or is_last or texts[0].split()[-1].islower()):
                return totals, texts[0]
        for span in spans:
            sums[span].add(amounts[at])
    return totals, ""
