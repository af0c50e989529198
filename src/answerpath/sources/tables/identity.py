"""Which columns of a table say what each row is, and the id and name that each row gets."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.sources.batches import flags, holds, unique
from answerpath.sources.options import DEFAULTS
from answerpath.sources.reading import Reading, shown
from answerpath.sources.tables.grid import LIST_MARK, Grid, filled
from answerpath.sources.tables.values import is_value
from answerpath.sources.vocabulary import (
    EVENT_WORDS,
    HANDLE_WORDS,
    ID_WORDS,
    NAME_WORDS,
    PEOPLE_WORDS,
    TRAIT_WORDS,
    holds_quantities,
    key_stem,
    refers_by_role,
    singular,
    words,
)

_NAME_PARTS = (
    ("first name", "firstname", "given name", "forename", "first", "name first", "vorname", "prenom"),
    ("last name", "lastname", "family name", "surname", "last", "name last", "nachname", "nom"),
)
NAME_PARTS = frozenset(word for part in _NAME_PARTS for word in part)
_DISTINCT = 0.9  # of a column's cells, for it to identify the rows although some repeat
_LONGEST_NAME = 120


@dataclass(frozen=True, slots=True)
class Identity:
    """`name` is one column, or a first and a last name. With neither an id nor a name, rows are numbered."""

    id: int | None
    name: tuple[int, ...]


def scoped(ids: pa.Array, scope: str) -> pa.Array:
    """Every table numbers its rows from 1, so an id of digits alone is made particular to its table."""
    digits = without_point_zero(ids)
    numeric, own = pc.utf8_is_decimal(digits), pc.binary_replace_slice(digits, 0, 0, f"{scope}:")
    return own if numeric.false_count == 0 else pc.if_else(numeric, own, ids)


def without_point_zero(ids: pa.Array) -> pa.Array:
    """`7` for `7.0`, as a data frame writes the keys of a column with a gap."""
    return pc.replace_substring_regex(ids, r"^(\d+)\.0$", r"\1") if holds(ids, ".0") else ids


def choose(grid: Grid, columns: list[pa.Array], type: str, reading: Reading) -> Identity:
    options = DEFAULTS if grid.inner else reading.options
    names = [words(name) for name in grid.header]
    nouns = {singular(words(type)), singular(words(type).rpartition(" ")[2])}
    used = [at for at in range(len(names)) if grid.cells(at)]
    stems = {at: stem for at in used if (stem := key_stem(grid.header[at])) is not None}
    distinct = {at: _distinct_share(columns[at]) for at in {*stems, *used[:2]}}

    own = [at for at, stem in stems.items() if not stem or singular(stem) in nouns]
    own.sort(key=lambda at: (names[at].split()[-1] not in ID_WORDS, -distinct[at]))
    ids = [at for at in own if distinct[at] >= _DISTINCT or names[at] == "id" or grid.inner]
    ids += [at for at in used[:1] if at in stems and distinct[at] == 1]
    if any(name in (*NAME_WORDS, *nouns, *NAME_PARTS) or "name" in name.split() for name in names):
        handles = [at for at in used if names[at] in HANDLE_WORDS and names[at] not in nouns]
        ids += [at for at in handles if len(columns[at].unique()) == len(columns[at])]
    id_at = grid.chosen(options.id_column, "--id-column", reading, ids)
    nouns.update(singular(stem) for at, stem in stems.items() if at == id_at and stem)

    if options.name_column is not None:
        name_at = grid.chosen(options.name_column, "--name-column", reading, [])
        return Identity(id_at, () if name_at is None else (name_at,))
    free = {names[at]: at for at in reversed(used) if at != id_at}
    parts = tuple(free[word] for part in _NAME_PARTS for word in [w for w in part if w in free][:1])
    if len(parts) == 2 and not {"name", "full name"} & free.keys():
        return Identity(id_at, parts)
    of_noun = [
        f"{noun}{gap}{word}" for noun in sorted(nouns) for word in ("name", "title") for gap in (" ", "")
    ]
    guesses = [
        free[word] for word in (*NAME_WORDS[:3], *of_noun, *sorted(nouns), *NAME_WORDS[3:]) if word in free
    ]
    guesses = [at for at in guesses if not _holds_amounts(grid, at, columns[at])]
    if id_at is None and used and (used[0] in stems or names[used[0]] in words(type).split()):
        # In `has_skill`, the `skill` beside someone's key is what they have, and names no row.
        guesses = [
            at
            for at in guesses
            if at == used[0] or names[at] not in nouns or _distinct_share(columns[at]) >= _DISTINCT
        ]
    # "Title" after a person's name is their job, and "company name" after an id is the row's own name.
    first = [at for at in used if at != id_at][:1]
    named = [at for at in first if names[at].endswith(" name") and _distinct_share(columns[at]) >= _DISTINCT]
    if id_at is None and first and _holds_names(grid, first[0]) and first[0] not in stems:
        alone = distinct[first[0]] == 1 or _repeats_are_lists(grid, first[0])
        person = not PEOPLE_WORDS.isdisjoint([names[first[0]], *nouns])
        if alone and all(
            names[at] == "title" and (person or _distinct_share(columns[at]) < _DISTINCT) for at in guesses
        ):
            named = first
    if (
        id_at is not None
        and first
        and not guesses
        and first[0] not in stems
        and nouns.isdisjoint(EVENT_WORDS)
    ):
        # The column after the id names the row, unless it describes it or refers to someone.
        heading = names[first[0]]
        other = heading in {*TRAIT_WORDS, *PEOPLE_WORDS, *map(words, options.link)} or refers_by_role(heading)
        if not other and _distinct_share(columns[first[0]]) == 1 and _holds_names(grid, first[0]):
            named = first
    guesses = [at for at in guesses if names[at] != "title"] + named + guesses
    return Identity(id_at, tuple(guesses[:1]))


def _distinct_share(cells: pa.Array) -> float:
    used = filled(cells)
    return len(unique(cells if used.all() else cells.filter(used))) / max(int(used.sum()), 1)


def _holds_names(grid: Grid, column: int) -> bool:
    cells = grid.cells(column)
    return sum(is_value(cell) or len(cell) > _LONGEST_NAME for cell in cells) * 2 < len(cells)


def _holds_amounts(grid: Grid, column: int, cells: pa.Array) -> bool:
    """Whether a column is a measurement, although its heading could be a name's: `salary` in `salaries`."""
    heading = words(grid.header[column])
    if _holds_names(grid, column) or heading.endswith(("name", "title")):
        return False
    counted = all(map(str.isdigit, grid.cells(column))) and _distinct_share(cells) == 1
    return not counted or (column > 0 and (holds_quantities(heading) or heading not in NAME_WORDS))


def _repeats_are_lists(grid: Grid, column: int) -> bool:
    """Whether rows that share this cell are one thing, written once for each item of a list."""
    groups = defaultdict(list)
    for row in grid.sample:
        groups[row[column]].append(row)
    varying = {at for rows in groups.values() for row in rows for at, c in enumerate(row) if c != rows[0][at]}
    rare = len(groups) >= _DISTINCT * len(grid.sample)
    return rare or (len(varying) < 2 and all(_holds_names(grid, at) for at in varying))


def row_ids(
    grid: Grid, columns: list[pa.Array], identity: Identity, type: str, reading: Reading
) -> tuple[pa.Array, pa.Array]:
    """Each row's id, and its name or "". Rows with one id are one thing."""
    names, *others = [columns[at] for at in identity.name] or [pa.repeat("", len(columns[0]))]
    for part in others:
        names = pc.binary_join_element_wise(names, part, pc.if_else(filled(names) & filled(part), " ", ""))
    if holds(names, LIST_MARK):
        names = pc.replace_substring(names, LIST_MARK, ", ")
    if identity.id is None:
        ids = scoped(names, type)
        if identity.name and len(unique(ids)) < len(ids):
            ids = pa.array(_tell_apart(grid, columns, identity, ids.to_pylist(), reading), pa.string())
    else:
        cells, given = columns[identity.id], filled(columns[identity.id])
        ids = scoped(cells if given.all() else pc.if_else(given, cells, names), type)
        if len(unique(cells)) < len(cells):
            _warn_of_shared_ids(grid, columns, identity.id, names, reading)
    if (unknown := ~filled(ids)).any():
        numbers = pa.array(np.arange(1, len(ids) + 1)).cast(pa.string())
        ids = pc.if_else(
            unknown, pc.binary_replace_slice(numbers, 0, 0, f"{reading.blank_prefix}{type}-"), ids
        )
        names = pc.if_else(unknown, pc.binary_replace_slice(numbers, 0, 0, f"{type} row "), names)
    return ids, names


def _figure_columns(grid: Grid) -> set[int]:
    return {
        at
        for at, heading in enumerate(grid.header)
        if key_stem(heading) is None and grid.cells(at) and not _holds_names(grid, at)
    }


def _warn_of_shared_ids(
    grid: Grid, columns: list[pa.Array], id_at: int, names: pa.Array, reading: Reading
) -> None:
    """Rows with one id may list several values. If they are the lines of an order, its amounts collapse."""
    cells = columns[id_at]
    firsts, given = pc.index_in(cells, cells), filled(cells)

    def differing(column: pa.Array) -> np.ndarray:
        return np.asarray(given & flags(pc.not_equal(column.take(firsts), column)))

    if (clashes := differing(names)).any():
        reading.warn(
            f"rows with different names share the id {shown(cells[clashes.argmax()].as_py())} and "
            "were read as one thing; correct the ids, or choose another --id-column"
        )
        return
    if grid.inner or reading.options.id_column or not _figure_columns(grid) - {id_at}:
        return
    if (clashes := np.logical_or.reduce(list(map(differing, columns)))).any():
        reading.warn(
            f"rows that differ share the id {shown(cells[clashes.argmax()].as_py())} and were read as one "
            'thing, so counts and sums may fall short; --id-column "" keeps each row apart'
        )


def _tell_apart(
    grid: Grid, columns: list[pa.Array], identity: Identity, ids: list[str], reading: Reading
) -> list[str]:
    """With no id column, rows that share a name are namesakes, unless they only list several values."""
    repeated = {id for id, count in Counter(ids).items() if id and count > 1}
    if not repeated:
        return ids
    rows = [row for row, id in enumerate(ids) if id in repeated]
    variants: dict[str, dict[tuple[str, ...], int]] = defaultdict(dict)
    numbers = {}
    for row, cells in zip(rows, zip(*(c.take(rows).to_pylist() for c in columns), strict=True), strict=True):
        numbers[row] = variants[ids[row]].setdefault(cells, len(variants[ids[row]]) + 1)
    differing = [list(found) for found in variants.values() if len(found) > 1]
    varying = {
        at
        for found in differing
        for at, cells in enumerate(zip(*found, strict=True))
        if len(set(cells) - {""}) > 1
    }
    header = grid.header[identity.name[0]]
    few_others = len(columns) - len(identity.name) - len(varying) < 2
    if not varying or (len(varying) == 1 and not (few_others and words(header) in NAME_WORDS)):
        figures = _figure_columns(grid).difference(identity.name)
        if figures and varying <= figures and not grid.inner:  # two payments to one shop, perhaps
            reading.warn(
                f"rows that share a name, such as {shown(ids[rows[0]])}, were read as one thing, so counts "
                'and sums may fall short; --name-column "" keeps each row apart'
            )
        return ids
    example = next(id for id, found in variants.items() if len(found) > 1)
    reading.warn(
        f"rows that share a name, such as {shown(example)}, were read as different things; if each "
        f"name is one thing, use --id-column {shown(header)}"
    )
    for row, number in numbers.items():
        if len(variants[ids[row]]) > 1:
            ids[row] = f"{ids[row]} ({number})"
    return ids
