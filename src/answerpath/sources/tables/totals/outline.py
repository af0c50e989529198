"""Rows of accounts that are not called totals: Staff above Wages and Pensions, and Gross profit.

Any three figures may add up by chance. So a row is left out only if its indentation or a second column
agrees. If that is only likely, it is kept, with a warning.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.sources.reading import Reading, shown
from answerpath.sources.tables.grid import Chunk, Grid, filled
from answerpath.sources.tables.totals.figures import amount_in, amounts_in, last_place, slack
from answerpath.sources.tables.totals.labels import is_total_label
from answerpath.sources.tables.values import decimal_mark, is_value
from answerpath.sources.vocabulary import holds_codes, key_stem, relation_for, words

_ACCOUNTS = re.compile(
    r"(?i)\b(?:budgets?|actuals?|forecast|profit|p ?& ?l|pnl|revenues?|turnover|income|expenses|"
    r"expenditure|costs|overheads|wages|salaries|assets|liabilities)\b"
)
_RESULT = re.compile(
    r"(?i)(?:(?P<plainly>(?:gross|net|operating|trading|pre-?tax) (?:profit|loss|income|earnings|result|"
    r"surplus|deficit)|(?:profit|loss|income|earnings|surplus)\S* (?:before|after|for the) .*|ebit(?:da)?)|"
    r"(?:gross|operating) margin|net(?: sales| revenues?| assets| cash flow| pay)?|profit|loss|surplus|"
    r"deficit)(?: ?[/(].*| (?:before|after|for the) .*)?:?"
)
_ROWS, _INDENTED_ROWS = 300, 20_000  # a longer table is a list of records
_PARTS = 30  # rows under a parent that are not indented
_PROBE, _COLUMNS = 10, 40
# How many such rows chance may be expected to give in the table, for one to be left out, or warned of.
_SURE, _LIKELY = 1e-5, 1e-3
_SURE_IN_ACCOUNTS, _LIKELY_IN_ACCOUNTS = 0.05, 2.0
_ALIKE = 0.02  # columns whose proportions differ by less say the same, as a price and its tax do


@dataclass(slots=True)
class Outline:
    labels: list[str] = field(default_factory=list)
    amounts: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))
    steps: np.ndarray = field(default_factory=lambda: np.zeros(0))  # the worth of each column's last digit
    groups: dict[int, int] = field(default_factory=dict)  # each parent, and the row after its last part
    likely: list[int] = field(default_factory=list)
    in_accounts: bool = False
    beside: bool = False  # parents are named in the first column, and their parts in the second


def find_outline(grid: Grid, rows: Chunk, keep: np.ndarray, reading: Reading) -> Outline:
    if reading.options.keep_totals or not 2 < len(rows) <= _INDENTED_ROWS or len(rows.columns) < 2:
        return Outline()
    probes = [list(filter(None, cells[:_PROBE].to_pylist())) for cells in rows.columns[:_COLUMNS]]
    named = [at for at in (0, 1) if 2 * sum(map(is_value, probes[at])) < len(probes[at])]
    if not named:
        return Outline()
    depths = grid.indents.get(named[0], np.zeros(len(rows), int))
    beside = len(named) == 2 and not depths.any() and (under := _under(rows, keep)).any()
    depths = under.astype(int) if beside else depths
    if len(rows) > _ROWS and not depths.any():
        return Outline()
    summed = [at for at in range(named[0] + 1, len(probes)) if _adds(grid.header[at], probes[at])]
    if not summed:
        return Outline()
    columns = [amounts_in(rows.columns[at], grid.decimal or decimal_mark(probes[at])) for at in summed]
    labels = rows.columns[named[0]].to_pylist()
    steps = np.array([last_place(probes[at]) for at in summed])
    outline = Outline(labels, np.array(columns).T * keep[:, None], steps, beside=bool(beside))
    totals = np.array(list(map(is_total_label, labels)))
    if beside:
        totals |= np.array(list(map(is_total_label, rows.columns[1].to_pylist())))
    outline.in_accounts = bool(
        _ACCOUNTS.search(" ".join([words(grid.name), grid.title, *grid.header, *labels]))
    )
    repeated = beside and (under & filled(rows.columns[0])).any()
    _by_depth(outline, np.flatnonzero(keep & ~totals).tolist(), depths, repeated=bool(repeated))
    if not outline.groups and len(rows) <= _ROWS:
        _by_figures(outline, totals)
    return outline


def drop_results(grid: Grid, keep: np.ndarray, outline: Outline, reading: Reading) -> None:
    """Take profits out of `keep`, which has no totals or parents by now, and say what became of the rows."""
    left_out, likely = list(outline.groups), [row for row in outline.likely if keep[row]]
    for row, sure in list(_results(outline, keep)):
        (left_out if sure else likely).append(row)
    keep[left_out] = False
    if left_out:
        reading.warn(
            f"{grid.place}rows that are sums or differences of others were left out: {len(left_out):,}, "
            f"such as {shown(outline.labels[min(left_out)])}; --keep-totals reads them"
        )
    if likely := sorted({row for row in likely if keep[row]}):
        reading.warn(
            f"{grid.place}rows that may be sums or differences of others were kept: {len(likely):,}, such "
            f"as {shown(outline.labels[likely[0]])}; if they are, the sum of a column counts some twice"
        )


def with_parents(grid: Grid, rows: Chunk, outline: Outline) -> Chunk:
    """The rows, each with the names of its parents, in a column for each level."""
    levels: list[list[str]] = []
    for parent, end in sorted(outline.groups.items()):
        if (level := next((names for names in levels if not names[parent]), None)) is None:
            levels.append(level := [""] * len(rows))
        level[parent:end] = [outline.labels[parent].rstrip(":")] * (end - parent)
    columns = list(rows.columns)
    for names in (pa.array(level, pa.string()) for level in levels):
        if outline.beside:
            columns[0] = pc.if_else(filled(columns[0]), columns[0], names)
            continue
        taken = set(map(relation_for, grid.header))
        free = ("section", *(f"section {number}" for number in range(2, len(taken) + 3)))
        grid.header = [*grid.header, next(name for name in free if relation_for(name) not in taken)]
        columns.append(names)
    return Chunk(columns, rows.lines)


def _adds(heading: str, cells: list[str]) -> bool:
    if holds_codes(heading) or key_stem(heading) is not None or words(heading) in ("year", "note", "notes"):
        return False
    return 2 * sum(bool(amount_in(cell, None)) and "%" not in cell for cell in cells) >= max(len(cells), 1)


def _under(rows: Chunk, keep: np.ndarray) -> np.ndarray:
    """The rows that are named in the second column, under one that has only the first."""
    under, parent = np.zeros(len(rows), bool), ""
    parts = filled(rows.columns[1])
    for row, name in enumerate(rows.columns[0].to_pylist() if (keep & ~parts).any() else ()):
        under[row] = parts[row] and parent != "" and name in ("", parent)
        if keep[row] and not under[row]:
            parent = "" if parts[row] else name
    return under


def _by_depth(outline: Outline, rows: list[int], depths: np.ndarray, *, repeated: bool) -> None:
    """Most parents must add up: under a manager, too, the names are indented.

    Where the parts are not indented, but have their parent's name `repeated`, one parent proves nothing.
    """
    below: list[tuple[int, int, np.ndarray]] = []  # rows with no parent yet: depth, end and amounts
    proven: dict[int, int] = {}
    lone: dict[int, int] = {}  # parents of one part, which prove nothing by themselves
    others = []
    for row in reversed(rows if depths.any() else []):
        parts = []
        while below and below[-1][0] > depths[row]:
            parts.append(below.pop())
        own, end = outline.amounts[row], parts[-1][1] if parts else row + 1
        total = np.sum([amounts for _, _, amounts in parts], axis=0) if parts else own
        if parts and own.any() and total.any():
            agrees = abs(total - own) <= slack(own, outline.steps, len(parts)) * (len(parts) > 1)
            if 2 * (agrees & (own != 0)).sum() >= np.count_nonzero(own):
                (proven if len(parts) > 1 else lone)[row] = end
            else:
                # One space before one name is more often a slip.
                meant = outline.in_accounts or len(parts) > 1 or depths[end - 1] - depths[row] > 1
                others.append((row, bool(meant and not repeated and (abs(total) <= abs(own)).all())))
        below.append((depths[row], end, own if own.any() else total))
    outline.likely = [row for row, within in others if within or len(proven) > len(others)]  # "of which"
    if len(proven) > max(len(others), repeated):
        outline.groups = proven | lone
    else:
        outline.likely += [*proven, *(lone if proven or outline.in_accounts else ())]


def _by_figures(outline: Outline, totals: np.ndarray) -> None:
    """With no indentation, every figure of a parent is the sum of the next rows, to the digit."""
    sure, likely = (_SURE_IN_ACCOUNTS, _LIKELY_IN_ACCOUNTS) if outline.in_accounts else (_SURE, _LIKELY)
    amounts = outline.amounts.copy()
    amounts[totals] = np.nan  # no run of parts crosses a total
    grains = np.gcd.reduce(np.round(outline.amounts.clip(-1e15, 1e15) * 100).astype(np.int64)) / 100
    for row in reversed(range(len(amounts) - 2)):
        own, under = outline.amounts[row], amounts[row + 1 : row + 1 + _PARTS]
        ends = np.flatnonzero((abs(under.cumsum(axis=0) - own) <= 1e-9 * abs(own)).all(axis=1))
        if not len(ends) or totals[row] or not own.any() or not outline.labels[row]:
            continue
        parts = under[: ends[0] + 1]
        # Revenue is the sum of its costs and the profit, but they are not its parts.
        names = outline.labels[row : row + 1 + len(parts)]
        if parts.any(axis=1).sum() < 2 or any(map(_RESULT.fullmatch, names)):
            continue
        odds = np.minimum(np.maximum(grains, 0.01) / np.maximum(abs(own), 0.01), 1)
        twice = min((odds[one] * odds[other] for one, other in _unlike(own, parts)), default=np.inf)
        if twice * (len(amounts) - 2) <= sure:
            outline.groups[row], amounts[row] = row + 1 + len(parts), 0
        elif min(twice, odds.min()) * (len(amounts) - 2) <= likely:
            outline.likely.append(row)


def _unlike(own: np.ndarray, parts: np.ndarray) -> Iterator[tuple[int, int]]:
    """The pairs of columns of which neither is a multiple of the other."""
    for one, other in combinations(np.flatnonzero(own).tolist(), 2):
        if not np.allclose(parts[:, one] / own[one], parts[:, other] / own[other], _ALIKE, 0):
            yield one, other


def _results(outline: Outline, keep: np.ndarray) -> Iterator[tuple[int, bool]]:
    """Rows called profits, and whether two columns show each to be the last one, plus and less the rest."""
    amounts, last = outline.amounts, -1
    for row, label in enumerate(outline.labels):
        if not (keep[row] and (called := _RESULT.fullmatch(label)) and (own := amounts[row]).any()):
            continue
        since = amounts[last + 1 : row][keep[last + 1 : row]]
        earlier = amounts[last] if last >= 0 else np.zeros_like(own)
        first = np.vstack([np.zeros_like(own), since.cumsum(axis=0)])
        net = 2 * first - first[-1]  # the first few rows, less the others
        tried = np.vstack([earlier + net, earlier - net, net])
        terms = since.any(axis=1).sum() + (last >= 0)
        agrees = terms > 1 and (abs(tried - own) <= slack(own, outline.steps, terms)).all(axis=1).any()
        if agrees or (called["plainly"] and terms > 1):
            yield (
                row,
                bool(agrees and np.count_nonzero(own) > 1 and (called["plainly"] or outline.in_accounts)),
            )
            last = row
