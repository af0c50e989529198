"""From a table as it is printed to one header over rows of things, or to the reason why it stays text."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby

from answerpath.language.units import CURRENCY, unit_of_heading
from answerpath.sources.documents.facts.cells import is_figure, kind_of, plain_column, plain_heading
from answerpath.sources.documents.facts.totals import total_rows
from answerpath.sources.documents.tables import Table
from answerpath.sources.reading import shown
from answerpath.sources.tables.totals.labels import PLAIN_TOTAL
from answerpath.sources.tables.values import is_value
from answerpath.sources.vocabulary import holds_codes, key_stem, words

GROUP = "group"  # the column made of the labels that stand across a table, between its rows
_DEEPEST_HEADER = 4
_LONGEST_HEADING = 100
_PROSE = 300  # mean characters in the cells of a table that only sets paragraphs side by side
_SPARSE = 0.3  # of the cells, which must be filled
_YEAR = re.compile(r"(?:19|20)\d\d")
_SIGN = re.compile(rf"\(?(?:{CURRENCY})?\(?|%?\)?%?")  # which accounts set in a cell of its own
_OF_ONE_THING = frozenset({"value", "values", "details", "detail", "data", "answer", "specification"})
_TRAITS = frozenset({"", "feature", "features", "specification", "specifications", "property", "attribute"})


class NotData(Exception):
    """The table stays text. With no message, nothing is lost by that: it lays out a page or a form."""


@dataclass(frozen=True, slots=True)
class Records:
    """`places` holds each row's index in the printed table or, if that was `turned`, each column's."""

    header: list[str]
    rows: list[list[str]]
    places: list[int]
    title: str = ""  # from a row across its top
    turned: bool = False


def records_of(table: Table, notes: Collection[str] = ()) -> Records:
    """Raises `NotData`."""
    if table.doubt:
        raise NotData(table.doubt)
    width = max(map(len, table.rows), default=0)
    cells = [[" ".join(cell.split()) for cell in row] + [""] * (width - len(row)) for row in table.rows]
    used = [at for at, row in enumerate(cells) if any(row)]
    title = ""
    while used and _is_across(table, cells, used[0], lone=len(used) > 2 and all(cells[used[1]][1:])):
        title = title or next(filter(None, cells[used[0]]))
        del used[0]
    _check_holds_data([cells[at] for at in used])
    depth = _header_depth(table, cells, used)
    top, below = [cells[at] for at in used[:depth]], used[depth:]
    header = [plain_heading(" ".join(dict.fromkeys(filter(None, words)))) for words in zip(*top, strict=True)]
    body = list(_grouped(table, cells, [at for at in below if cells[at] not in top]))
    if not body:
        raise NotData
    rows = [_unspread(table, _counted_once(table, cells, at, header), at) for at, _ in body]
    header, columns = _one_column_each(header, list(zip(*rows, strict=True)))
    rows = list(map(list, zip(*(plain_column(column, notes) for column in columns), strict=True)))
    records = Records(header, rows, [at for at, _ in body], title)
    if len(header) < 2 or (len(header) == 2 and header[1].lower() in _OF_ONE_THING):
        raise NotData
    if _lies_sideways(records):
        return _turned(records, used[0])
    if sum(bool(cell) for row in rows for cell in row) < _SPARSE * len(rows) * len(header):
        raise NotData("most of its cells are blank")
    if not all(header[1:]):
        raise NotData(f"its column {header.index('', 1) + 1} has no heading")
    if any(group for _, group in body):
        rows = [[*row, plain_heading(group)] for row, (_, group) in zip(rows, body, strict=True)]
        records = replace(records, header=[*header, GROUP], rows=rows)
    return _with_dates(_without_totals(records, len(header)))


def _is_across(table: Table, cells: list[list[str]], at: int, *, lone: bool = False) -> bool:
    """Whether a row is one label across the table. With `lone`, a first cell with none beside it counts."""
    row = cells[at]
    if len(row) < 2 or len(set(filter(None, row))) != 1 or not row[0]:
        return False
    return (all(row) and ((at, 1) in table.merged or not is_value(row[0]))) or (lone and not row[-1])


def _check_holds_data(rows: list[list[str]]) -> None:
    filled = [cell for row in rows for cell in row if cell]
    if len(rows) < 2 or max(len(set(filter(None, row))) for row in rows) < 2:
        raise NotData
    labels = sum(row[0].endswith(":") for row in rows)
    if sum(map(len, filled)) > _PROSE * len(filled) or (rows[0][0].endswith(":") and 2 * labels > len(rows)):
        raise NotData


def _header_depth(table: Table, cells: list[list[str]], used: list[int]) -> int:
    rows = [cells[at] for at in used]
    marked = sum(at < (table.header_rows or 0) for at in used)
    if not marked or marked == len(rows):
        _check_first_row(table, rows)
        marked = 1
    depth = marked
    while depth < min(_DEEPEST_HEADER, len(rows) - 1):
        above, row = rows[depth - 1], rows[depth]
        # A heading over several columns has their own headings under it.
        split = any(above[at] == above[at - 1] != "" and row[at] != row[at - 1] for at in range(1, len(row)))
        figures = [cell for cell in row[1:] if is_figure(cell) and not _YEAR.fullmatch(cell)]
        if not split or figures or (row[0] not in ("", above[0]) and above[0] not in ("", above[1])):
            break
        depth += 1
    return depth


def _check_first_row(table: Table, rows: list[list[str]]) -> None:
    """Where the file marks no header, the first row must look like one."""
    first, width = rows[0], max(sum(bool(cell) for cell, _ in groupby(row)) for row in rows)
    columns = [[row[at] for row in rows if row[at] and row != first] for at in range(len(first))]
    years = sum(bool(_YEAR.fullmatch(cell)) for cell in first) > 1
    is_data = any(
        len(cell) > _LONGEST_HEADING
        or (is_figure(cell) and not (years and _YEAR.fullmatch(cell)))
        or (cell in column[1:] and first not in rows[1:])
        for cell, column in zip(first, columns, strict=True)
    )
    if width <= 2:  # most often the properties of one thing, which the text gives as well
        kinds = set(map(kind_of, columns[-1])) - {""}
        if is_data or table.header_rows == 0 or len(kinds) != 1 or "text" in kinds or len(rows) < 3:
            raise NotData
    elif is_data:
        raise NotData("its first row is not a header")
    only_links = len(rows) < 3 and not any(map(is_figure, rows[-1]))  # to the pages before and after, say
    if only_links or (table.header_rows == 0 and not all(map(is_figure, rows[-1][1:]))):
        raise NotData


def _grouped(table: Table, cells: list[list[str]], body: list[int]) -> Iterator[tuple[int, str]]:
    """The rows of things, each with the label that it stands under. Labels with no rows are notes."""
    lone = [at for at in body if _is_across(table, cells, at, lone=True)]
    in_sections = len(cells[0]) > 2 and len(lone) > 1 and lone[0] == body[0] and lone[1] != body[1]
    group = ""
    for at in body:
        if _is_across(table, cells, at, lone=in_sections):
            group = cells[at][0].rstrip(":")
        else:
            yield at, group


def _counted_once(table: Table, cells: list[list[str]], at: int, header: list[str]) -> list[str]:
    """A cell merged downwards holds for each of its rows, but an amount is not counted again."""
    return [
        ""
        if column
        and (at, column) in table.merged
        and cell == cells[at - 1][column]
        and _is_amount(cell, header[column])
        else cell
        for column, cell in enumerate(cells[at])
    ]


def _is_amount(cell: str, heading: str) -> bool:
    is_code = re.match(r"0\d", cell) or holds_codes(heading) or key_stem(heading) is not None
    return kind_of(plain_heading(cell)).startswith("number") and not (
        is_code or "%" in cell or _YEAR.fullmatch(cell)
    )


def _unspread(table: Table, row: list[str], at: int) -> list[str]:
    """A name that runs into the next columns is not their value."""
    reach = next((column for column in range(1, len(row)) if (at, column) not in table.merged), len(row))
    return [cell if not 0 < column < reach or cell != row[0] else "" for column, cell in enumerate(row)]


def _one_column_each(
    header: list[str], columns: Sequence[Sequence[str]]
) -> tuple[list[str], list[Sequence[str]]]:
    """Without spacing columns, and with those under one heading joined: `$` beside `1,200`."""
    pairs = [(name, cells) for name, cells in zip(header, columns, strict=True) if name or any(cells)]
    for at in range(1, len(pairs)):
        if not pairs[at][0] and all(cell in ("", ")", "%", ")%", "%)") for cell in pairs[at][1]):
            pairs[at] = pairs[at - 1][0], pairs[at][1]
    names: list[str] = []
    joined: list[Sequence[str]] = []
    for name, group in groupby(pairs, key=lambda pair: pair[0]):
        parts = [cells for _, cells in group]
        names.append(name)
        joined.append(parts[0] if len(parts) == 1 else [_join(name, row) for row in zip(*parts, strict=True)])
    return names, joined


def _join(heading: str, cells: Sequence[str]) -> str:
    parts = list(dict.fromkeys(filter(None, cells)))
    values = [part for part in parts if not _SIGN.fullmatch(part)]
    if len(values) > 1 and all(map(is_figure, values)):
        raise NotData(f"several figures in a row stand under {shown(heading) if heading else 'no heading'}")
    return (" " if len(values) > 1 else "").join(parts)


def _lies_sideways(records: Records) -> bool:
    """Whether each column is a thing and each row a property, as where products are compared."""
    labels = [row[0] for row in records.rows]
    if len(records.header) < 3 or len(labels) < 2 or len(set(labels) - {""}) < len(labels):
        return False
    if not all(records.header[1:]) or any(map(unit_of_heading, records.header)) or any(map(is_value, labels)):
        return False
    kinds = [list(map(kind_of, row[1:])) for row in records.rows]
    bare = {kind for row in kinds[1:] for kind in row} <= {"", "number "}  # accounts have a sign only on top
    if any(map(PLAIN_TOTAL.fullmatch, labels)) or (bare and all(map(is_value, records.header[1:]))):
        return False

    def mixed(lines: Sequence[Sequence[str]]) -> float:
        return sum(len(set(line) - {""}) > 1 for line in lines) / len(lines)

    across, down = mixed(kinds), mixed(list(zip(*kinds, strict=True)))
    units = {
        unit.symbol for label in labels if label.endswith((")", "]")) and (unit := unit_of_heading(label))
    }
    plainly = down == 1 and (across == 0 or (across <= 0.5 and records.header[0].lower() in _TRAITS))
    return plainly or (len(units) > 1 and across <= down)


def _turned(records: Records, top: int) -> Records:
    corner = "name" if records.header[0].lower() in _TRAITS else records.header[0]
    corner = "year" if all(map(_YEAR.fullmatch, records.header[1:])) else corner
    header, *rows = map(list, zip([corner, *records.header[1:]], *records.rows, strict=True))
    return Records(header, rows, [top, *records.places], records.title, turned=True)


def _with_dates(records: Records) -> Records:
    """A statement of account prints a date only beside the first of that day's entries."""
    is_statement = any("balance" in words(heading).split() for heading in records.header[1:])
    if not is_statement or {kind_of(row[0]) for row in records.rows} != {"", "date"}:
        return records
    rows = accumulate(records.rows, lambda above, row: [row[0] or above[0], *row[1:]])
    return replace(records, rows=list(rows))


def _without_totals(records: Records, width: int) -> Records:
    """A total that is not the sum of its rows shows that they were misread, or that some are missing."""
    totals, wrong = total_rows(records.rows, width)
    if wrong:
        raise NotData(f"its row {shown(wrong)} is not the sum of those above it")
    kept = [at for at in range(len(records.rows)) if at not in totals]
    if not kept:
        raise NotData
    return replace(
        records, rows=[records.rows[at] for at in kept], places=[records.places[at] for at in kept]
    )
