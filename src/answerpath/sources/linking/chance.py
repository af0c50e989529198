"""Whether cells are found in a table too often for chance, where no heading says that they should be."""

import math
from collections.abc import Collection

import numpy as np

from answerpath.sources.linking.headings import has_own_codes, is_prose, is_trait
from answerpath.sources.linking.targets import Column, Target
from answerpath.sources.vocabulary import refers_by_role

MOST = 0.5  # of a column's distinct cells
NEARLY_ALL = 0.9
_SOME = 0.1  # of the names in a column or in a table, whichever has fewer
_TWO_LETTERS = 0.75  # half the codes of American states are also those of countries
_FEWEST = 3  # distinct cells
_ODDS = 1e-5  # that numbers which have nothing to do with a table are all among its keys
_LONGEST_NUMBER = 18  # digits
_YEARS = range(1800, 2101)


def covers(table: Target, column: Column, *, by_name: bool = False) -> bool:
    return len(column) > 0 and table.matches(column, by_name=by_name) >= NEARLY_ALL * len(column)


def numbers_agree(table: Target, column: Column) -> bool:
    """Keys that count upwards hold any number near them, wherever they start. Scattered ones do not."""
    gaps = table.key_texts.gaps
    if not len(gaps) or 2 * np.count_nonzero(gaps == 1) > len(gaps):
        return False
    if (found := len(column.numbers & table.key_texts)) < _FEWEST or are_years(column):
        return False
    step = int(np.gcd.reduce(gaps))  # 10, 20, 40 leave out one, and not twenty-seven
    unit = 5 if np.mean(gaps % 5 == 0) >= MOST else 1  # people choose round numbers
    spread = float(np.quantile(gaps, 0.25, method="lower")) / max(step, unit)
    return spread > 1 and found * math.log(spread) >= -math.log(_ODDS)


def are_consecutive(column: Column) -> bool:
    numbers = [
        int(cell) for cell in column.numbers.items if cell.isdecimal() and len(cell) <= _LONGEST_NUMBER
    ]
    return not numbers or max(numbers) - min(numbers) < len(numbers)


def are_years(column: Column) -> bool:
    return all(len(cell) == 4 and cell.isdecimal() and int(cell) in _YEARS for cell in column.numbers.items)


def are_coincidence(column: Column, codes: Collection[str]) -> bool:
    """Whether cells that equal a table's keys mean something else: the postcode E1 is not employee E1."""
    share, longest = len(codes) / len(column), max(map(len, codes))
    if has_own_codes(column.heading) or longest == 1:
        return True
    if longest > 2:
        return False
    if is_trait(column.heading):
        return share < NEARLY_ALL or len(codes) < _FEWEST
    return share < (_TWO_LETTERS if all(map(str.isalpha, codes)) else MOST)


def codes_agree(table: Target, column: Column) -> bool:
    codes = column.words & table.key_texts
    if not codes or are_coincidence(column, codes):
        return False
    return len(codes) >= _SOME * min(len(column), len(table.key_texts)) and 2 * len(column.words) >= len(
        column
    )


def names_agree(table: Target, column: Column) -> bool:
    names = column.texts.folded & table.name_texts if table.name_texts else frozenset()
    if not table.is_table or not names:
        return bool(names)
    # A table that has a `state` for each row does not list states.
    if is_prose(column.heading) or (is_trait(column.heading) and column.heading in table.columns):
        return False
    if all(name.isdigit() or len(name) == 1 for name in names):
        return False
    fewer = min(len(column), len(table.name_texts))
    alone = len(names) == 1 and " " not in min(names) and not refers_by_role(column.heading)
    return len(names) >= (MOST if alone else _SOME) * fewer
