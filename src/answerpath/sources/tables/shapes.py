"""Decide what a grid holds: triples, edges, documents or a table of things. The header counts first."""

import re
from dataclasses import dataclass

from answerpath.language.dates import read_date
from answerpath.language.numbers import read_numeral
from answerpath.sources.reading import Reading, shown
from answerpath.sources.tables.grid import Grid
from answerpath.sources.tables.values import is_value
from answerpath.sources.vocabulary import (
    PEOPLE_WORDS,
    TRAIT_WORDS,
    holds_quantities,
    key_stem,
    refers_by_role,
    relation_for,
    words,
)

INSIDE = "inside the records"
EXPORT_HEADER = ("subject", "relation", "object", "kind", "role", "datatype", "language", "qualifiers")
_ENDS = [
    ends.replace("_", " ").split("/")
    for group in (
        "subject/object subj/obj sub/obj s/o head/tail h/t source/target src/dst src/tgt src/dest",
        "source/destination entity1/entity2 entity_1/entity_2 e1/e2 node1/node2 node_1/node_2",
        "entity/value subject/value from/to start/end",
    )
    for ends in group.split()
]
_GRAPHS = ("nodes", "relationships", "gremlin")
_END_NOISE = ("id", "name", "entity", "node")
_RELATIONS = tuple(
    name.replace("_", " ")
    for group in (
        "relation predicate relationship rel pred relation_type relationship_type rel_type relation_name",
        "relation_id edge edge_type edge_label property attribute verb p r",
    )
    for name in group.split()
)
_WEAK_RELATIONS = ("type", "label", "link", "interaction", "kind")
_HEADER_WORDS = frozenset(["id", "name", "title", "key", "code", "sku", "label", "description", "date"])
_DIMENSIONS = frozenset(
    ["day", "weekday", "week", "month", "quarter", "season", "period", "product", "item", "store", "branch"]
)
_TEXT_COLUMNS = ("text", "content", "contents", "body", "passage", "page content", "document", "paragraph")
_ABOUT_TEXT = frozenset(["id", "doc id", "document id", "title", "url", "source"])
_NEO4J_MARK = re.compile(r":([\w ]+)(?:[(（].*[)）])?(?:{.*}|:\w+)?$")
_PHRASE = re.compile(r"(?:is|has|was)[ _].*|.*[ _](?:of|in|by|to|at|on|for|with)", re.IGNORECASE)
_LONG_TEXT = 80  # mean characters in a column of documents
_RELATION_LIKE = re.compile(r"[a-z/:<][^A-Z]*|[a-z]\S*|[A-Z]+(?:_[A-Z]+)+|P\d+")
_VERB_LIKE = re.compile(
    r"\S*[_:/.]\S+|[a-z]+[A-Z]\w*|(?:is|has|was) .*|.* (?:of|in|by|to|at|on|for|with)|.*(?:ed|s)"
)


@dataclass(frozen=True, slots=True)
class Shape:
    """`columns` are subject, relation and object; an edge's two ends; or the documents' text."""

    name: str  # one of options.SHAPES, of `_GRAPHS`, or export
    columns: tuple[int, ...] = ()
    why: str = "by its header"


def decide(grid: Grid, reading: Reading) -> Shape:
    """The grid's shape. Afterwards it is settled whether the grid has a header."""
    options = reading.options
    if grid.named is None and options.header_row is not None:
        grid.named = False
        if options.header_row:
            grid.take_header()
    if grid.named is None and (_by_header(grid.sample[0], grid) or _has_header(grid, reading)):
        grid.take_header()
    grid.named = bool(grid.named)
    found = _by_header(grid.header, grid) if grid.named else None
    if options.columns:
        columns = tuple(grid.find(name, "--columns", reading) for name in options.columns)
        return Shape("triples" if len(columns) == 3 else "edges", columns, "as asked")
    if options.text_column:
        return Shape("documents", (grid.find(options.text_column, "--text-column", reading),), "as asked")
    if found and found.name in _GRAPHS and not (options.read_as or options.id_column):
        return found  # --name-column picks a property of its nodes
    if wanted := _asked(reading):
        return found if found and found.name == wanted else _as_asked(wanted, grid, reading)
    return found or _by_content(grid, reading)


def _asked(reading: Reading) -> str | None:
    options = reading.options
    return options.read_as or ("table" if options.id_column or options.name_column else None)


def _as_asked(wanted: str, grid: Grid, reading: Reading) -> Shape:
    if wanted == "documents":
        longest = max(range(len(grid.header)), key=lambda column: sum(map(len, grid.cells(column))))
        return Shape(wanted, (longest,), "as asked")
    needed = {"triples": 3, "edges": 2, "table": 0}[wanted]
    if len(grid.header) < needed:
        message = f"{wanted} need {needed} columns, but there are {len(grid.header)}; check --delimiter"
        raise reading.error(message, locator=grid.locator)
    return Shape(wanted, tuple(range(needed)), "as asked")


def _by_header(header: list[str], grid: Grid) -> Shape | None:
    if tuple(header[: len(EXPORT_HEADER)]) == EXPORT_HEADER:
        return Shape("export")
    if not {"~id", "~label", "~from", "~to"}.isdisjoint(map(str.lower, header)):
        return Shape("gremlin")
    if {"_id:id", "_labels:label"} <= set(header) or ":LABEL" in header:
        return Shape("nodes")
    marks = {relation_for(found[1]).upper() for cell in header if (found := _NEO4J_MARK.search(cell))}
    if {"START_ID", "END_ID"} <= marks or {"_start", "_end", "_type"} <= set(header):
        return Shape("relationships")
    if ("ID" in marks and ("LABEL" in marks or any(":ID" in cell for cell in header))) or {
        "_id",
        "_labels",
    } <= set(header):
        return Shape("nodes")
    names = [words(cell) for cell in header]
    if ends := _ends(names):
        weak = [
            word for word in _WEAK_RELATIONS if word in names and _names_relations(grid, names.index(word))
        ]
        relation = next((names.index(word) for word in (*_RELATIONS, *weak) if word in names), None)
        of_things = not {"name", "title"}.isdisjoint(names) or ("id" in names and "target" not in names)
        if relation is not None and (names[relation] in _RELATIONS or not of_things):
            return Shape("triples", (ends[0], relation, ends[1]))
        amounts = all(map(is_value, grid.cells(ends[1])[1:])) and not names[ends[1]].startswith(
            ("t", "d", "n")
        )
        if not of_things and not amounts and min(ends) == 0 and set(names).isdisjoint(_TEXT_COLUMNS):
            return Shape("edges", ends)
    if len(names) == 3 and names[1] in _RELATIONS[:3] and "name" not in names:
        return Shape("triples", (0, 1, 2))
    for column in (names.index(word) for word in _TEXT_COLUMNS if word in names):
        cells = grid.cells(column)
        beside = {name for at, name in enumerate(names) if at != column and any(grid.cells(at))}
        bare = names[column] == "text" and (beside <= _ABOUT_TEXT or {"id", "title"} <= beside)
        if bare or (
            sum(map(len, cells)) > _LONG_TEXT * len(cells)
            and (names[column] == "text" or "name" not in names)
        ):
            return Shape("documents", (column,))
    return None


def _ends(names: list[str]) -> tuple[int, int] | None:
    bare = [" ".join(word for word in name.split() if word not in _END_NOISE) for name in names]
    for candidates in (names, bare):
        for start, end in _ENDS:
            if start in candidates and end in candidates:
                return candidates.index(start), candidates.index(end)
    if set(names) & set(_RELATIONS[:5]):
        starts = [names.index(start) for start, _ in _ENDS if start in names]
        ends = [names.index(end) for _, end in _ENDS if end in names]
        if starts and ends:
            return starts[0], ends[0]
    return None


def ends_at_nodes(header: str) -> bool:
    """Whether an object column is headed as in a list of edges, where a number is a node."""
    return not {"object", "obj", "o", "value"} & set(words(header).split())


def _names_relations(grid: Grid, column: int) -> bool:
    """Gephi's `Type` column only says whether an edge is directed."""
    cells = {cell.lower() for cell in grid.cells(column)[grid.named is None :]}
    return not cells <= {"directed", "undirected"}


def _share(pattern: re.Pattern[str], cells: list[str]) -> float:
    return sum(pattern.fullmatch(cell) is not None for cell in cells) / max(len(cells), 1)


def _has_header(grid: Grid, reading: Reading) -> bool:
    first, rows = grid.sample[0], [row for row in grid.sample[1:] if any(row) and row != grid.sample[0]]
    columns = [[row[at] for row in rows if row[at]] for at in range(len(first))]
    asked = _asked(reading)
    if any(not name.isdecimal() for name in reading.options.columns) or reading.options.text_column:
        return True
    if len(first) > 2 and first[1] in columns[1] and asked != "table":
        return False
    outer = [cell for at, cell in enumerate(first) if at != 1 or len(first) != 3]
    if any(words(cell) in _HEADER_WORDS or words(cell).endswith((" id", " name")) for cell in outer):
        return True
    if sum(cell in cells for cell, cells in zip(first, columns, strict=True)) * 2 >= len(first):
        return False
    values = [cell for cell in first if is_value(cell)]
    if values:
        if len(values) > 1 and all(re.fullmatch(r"(19|20)\d\d", cell) for cell in values):
            return True
        under = [
            cell for top, cells in zip(first, columns, strict=True) if top in values for cell in cells[:20]
        ]
        return bool(under) and all(map(read_date, values)) and all(map(read_numeral, under))
    if _width(grid) != 3 or asked == "table":
        return asked != "triples"
    if not rows:
        return False
    if first[0] in columns[0] + columns[2] or first[2] in columns[0] + columns[2]:
        return False
    if _share(_PHRASE, [first[1], *columns[1]]) >= 0.5 and _PHRASE.fullmatch(first[1]):
        return False
    amounts = [len(cells) > 2 and all(map(is_value, cells)) for cells in columns]
    if amounts[1] or (amounts[2] and all(len(set(cells)) == len(cells) for cells in columns[:2])):
        return True  # a word above a column of numbers
    lower = [cell.islower() for cell in first]
    if sum(map(_is_heading, first)) > 1 + (lower[1] != lower[0]):
        return True
    if len(columns[2]) > 1 and all(map(is_value, columns[2])) and lower[0] == lower[1]:
        return True  # no other row has a word for its object, or this relation
    if all(lower) and any(cells and not any(map(str.islower, cells)) for cells in columns[:2]):
        return True
    if not lower[0] and _RELATION_LIKE.fullmatch(first[1]):
        return False  # a header's names are in one style
    if _share(_RELATION_LIKE, columns[1]) > 0.8 and not _RELATION_LIKE.fullmatch(first[1]):
        return True
    return asked != "triples" and _triple_signs(grid.sample) < 2


def _is_heading(cell: str) -> bool:
    name = words(cell)
    return name in TRAIT_WORDS | PEOPLE_WORDS | _DIMENSIONS or holds_quantities(name) or refers_by_role(name)


def _width(grid: Grid) -> int:
    """The number of columns, leaving out empty ones at the end."""
    return max((at + 1 for at in range(len(grid.header)) if grid.cells(at)), default=0)


def _triple_signs(rows: list[list[str]]) -> int:
    """How many signs there are, of five, that the second column names relations."""
    subjects, relations, objects = ([row[at] for row in rows if row[at]] for at in range(3))
    return sum(
        (
            len(relations) >= 2 * len(set(relations)),
            _share(_RELATION_LIKE, relations) > 0.8,
            _share(_VERB_LIKE, relations) >= 0.5 and _share(_RELATION_LIKE, relations) >= 0.5,
            len(set(subjects)) < len(subjects),
            not set(subjects).isdisjoint(objects),
        )
    )


def _by_content(grid: Grid, reading: Reading) -> Shape:
    where = f"{grid.locator}: " if grid.locator else ""
    width = _width(grid)
    relations = grid.cells(1) if width > 2 else []
    possible = bool(relations) and not all(map(is_value, relations))
    signs = _triple_signs(grid.sample) if possible else 0
    few = possible and len(relations) >= 2 * len(set(relations))
    if grid.named:
        things = any(words(name) in _HEADER_WORDS or key_stem(name) == "" for name in grid.header[:2])
        headings = [words(name) for name in grid.header[1:3]]
        familiar = width == 3 and (headings[0] in TRAIT_WORDS | _DIMENSIONS or holds_quantities(headings[1]))
        if width == 3 and headings[0] not in (*_RELATIONS, *_WEAK_RELATIONS):
            familiar |= all(map(is_value, grid.cells(2)))
        verbs = _share(_VERB_LIKE, [cell.lower() for cell in relations]) >= 0.5
        said = verbs and headings[0] in (*_RELATIONS, *_WEAK_RELATIONS[2:4]) if width == 3 else False
        triples = (
            width == 3
            and not (things or familiar)
            and (said or (few and signs + verbs >= 3) or (verbs and signs >= 3))
        )
        close = width == 3 and (triples or (signs >= 3 if things else few or (signs >= 1 and not familiar)))
    else:
        signs += _share(_PHRASE, relations) >= 0.5
        triples = possible and (signs >= 3 if width > 3 else signs >= 1 or len(relations) == 1)
        close = triples and (width > 3 or _share(_RELATION_LIKE, relations) < 0.5)
    if triples:
        if close:
            reading.warn(
                f"{where}read as triples, with relations such as {shown(relations[0])}; "
                "if each row is a thing, use --read-as table"
            )
        return Shape("triples", (0, 1, 2), "by its content")
    if not grid.named:
        reading.warn(
            f"{where}no header was found, so the columns are called column_1, column_2 and so on; "
            "if the first row is one, use --header-row 1"
        )
    elif close:
        reading.warn(
            f"{where}read as a table with the columns {', '.join(grid.header)}; "
            "if each row is subject, relation and object, use --read-as triples"
        )
    return Shape("table", why="by its content")
