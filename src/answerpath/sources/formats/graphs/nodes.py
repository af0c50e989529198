"""The nodes of a property graph as facts: what each is called, its types and its properties."""

import copy
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from answerpath.core.records import Role
from answerpath.core.terms import Kind
from answerpath.sources.reading import Reading, shown
from answerpath.sources.tables.entities import NO_LANGUAGE, RowFacts
from answerpath.sources.tables.grid import LIST_MARK, Chunk, Grid, filled
from answerpath.sources.tables.values import type_cells, without_units
from answerpath.sources.vocabulary import HANDLE_WORDS, NAME_WORDS, relation_for, role_of, singular, words

_ALIAS = "alias"
_CODES = ("code", *sorted(HANDLE_WORDS), "screen name", "user name", "sku", "email")
_CAPTIONS = ("caption", "desc")
_PERSONS = (("first name", "last name"), ("firstname", "lastname"), ("given name", "family name"))
_LONGEST_CAPTION = 80
_DISTINCT = 0.9  # of a property's values within each type, for it to tell nodes apart
Properties = dict[str, pa.Array]


def keeping_text(reading: Reading, names: Iterable[str]) -> Reading:
    """The same reading, as if `--keep-text` named these too."""
    other = copy.copy(reading)
    other.options = replace(reading.options, keep_text=(*reading.options.keep_text, *names))
    return other


def would_change(name: str, cells: pa.Array, reading: Reading, *, typed_too: bool = True) -> bool:
    """Whether a string property would be split, or read as values, if it were a table's column.

    Without `typed_too`, values that are shown just as they were written do not count.
    """
    items = pc.split_pattern(cells.filter(pa.array(filled(cells))), LIST_MARK).flatten().unique()
    marks = r"[;|]|^[\[{]" + "|," * (singular(name) != name)
    if typed_too and relation_for(name) in map(relation_for, reading.options.split):
        return False
    if typed_too and (pc.any(pc.match_substring_regex(items, marks)).as_py() or without_units(items, name)):
        return True
    typed = type_cells(items, name, Reading("", reading.name, reading.stem, reading.options), "point")
    if typed is None or typed_too or typed.kind != Kind.NUMBER:
        return typed is not None and typed_too
    written = pc.replace_substring_regex(items, r"\.0$", "")  # as Python prints a whole float
    return bool(
        pc.any(
            pc.and_(pc.not_equal(typed.keys, written), pc.match_substring_regex(items, r"^[\d.]+$"))
        ).as_py()
    )


def node_facts(
    grid: Grid,
    rows: Chunk,
    ids: pa.Array,
    types: pa.Array,
    properties: Properties,
    reading: Reading,
    *,
    key: str | None = None,
    scope: str = "",
    numbers: Collection[str] = (),
) -> Iterator[pa.RecordBatch]:
    """`key` is the property that holds the id as written, and `scope` what was put before that in `ids`."""
    written_types = (name for cell in types.unique().to_pylist() for name in cell.split(LIST_MARK))
    nouns = sorted({singular(words(name)) for name in written_types} - {""})
    part = reading.part(
        "nodes", grid.locator, type=relation_for(grid.name), id=key, scope=scope, nouns=nouns[:50]
    )
    writer = RowFacts(grid, rows, ids, part, reading)
    naming = _Naming(properties, types, nouns, reading)
    part["name"] = " or ".join(naming.used) or None
    yield writer.names(naming.names)
    for cells in naming.aliases:
        reading.roles[_ALIAS] = Role.ALIAS
        yield writer.texts(_ALIAS, cells)
    written = pc.replace_substring(ids, scope, "", max_replacements=1) if scope else ids
    by_id = pc.and_(pc.equal(naming.names, ""), pc.not_equal(written, ids))
    yield writer.names(pc.if_else(by_id, written, ""), NO_LANGUAGE)
    yield writer.types(types)
    for name, cells in (properties | naming.left).items():
        if name not in numbers and (name == key or name in naming.handles):
            yield writer.texts(relation_for(name), cells)
        else:
            yield from writer.column(relation_for(name), cells, numbers=name in numbers)


class _Naming:
    """Nodes of different types are named by different properties: each takes the first that it has.

    A code beside a name, or a title beside a code, is one more name to find the node by.
    """

    def __init__(
        self, properties: Mapping[str, pa.Array], types: pa.Array, nouns: list[str], reading: Reading
    ) -> None:
        self._properties, self._types = properties, types
        self.names = pa.repeat("", len(types))
        self.used: list[str] = []
        self.left: Properties = {}  # of the properties that became `name`, what did not
        self.aliases: list[pa.Array] = []
        self.handles: set[str] = set()  # properties that stay text, so that only the node goes by each
        asked = reading.options.name_column
        if asked == "":
            return
        chosen = self._headed([words(asked)]) if asked else []
        if asked and not chosen:
            reading.warn(f"--name-column names {shown(asked)}, which none of its nodes has")
        own = [f"{noun} {word}" for word in ("name", "title") for noun in nouns]
        usual = self._headed([*NAME_WORDS[:4], *own])
        titles = [name for name in self._headed(NAME_WORDS[4:]) if name not in usual]
        codes = self._headed([*_CODES, *(f"{noun} code" for noun in nouns)])
        captions = [name for name in self._headed(_CAPTIONS) if _is_short(properties[name])]
        for name in chosen:
            self._name_by(name, keep=name in codes)
        # Beside a person's name, a title is their job.
        spare = {name: properties[name] for name in usual if chosen}
        for name in self._headed(NAME_WORDS[:4]):
            self._name_by(name)
        spare |= {name: self._only(properties[name], self._lacking(usual)) for name in (*titles, *captions)}
        for name in self._headed([*NAME_WORDS[4:], *own]):
            self._name_by(name)
        for parts in map(self._headed, _PERSONS):
            if len(parts) == 2:
                whole = pc.binary_join_element_wise(*(properties[part] for part in parts), " ")
                self._take(" + ".join(parts), pc.utf8_trim_whitespace(whole))
        for name in (*codes, *captions):
            self._take(name, self._telling(properties[name]))
        for name, cells in (spare | {name: properties[name] for name in codes}).items():
            telling = self._telling(cells)
            self.handles.update([name] if filled(telling).any() and role_of(name) == Role.PLAIN else [])
            others = self._only(telling, pc.not_equal(cells, self.names))
            self.aliases += [others] if filled(others).any() else []

    def _headed(self, wanted: Iterable[str]) -> list[str]:
        return list(
            dict.fromkeys(name for word in wanted for name in self._properties if words(name) == word)
        )

    def _lacking(self, names: Iterable[str]) -> pa.Array:
        lacking = pa.repeat(True, len(self._types))
        for name in names:
            lacking = pc.and_(lacking, pc.equal(self._properties[name], ""))
        return lacking

    @staticmethod
    def _only(cells: pa.Array, where: pa.Array) -> pa.Array:
        return pc.if_else(where, cells, "")

    def _name_by(self, name: str, *, keep: bool = False) -> None:
        cells = self.left.get(name, self._properties[name])
        taken = self._take(name, cells)
        if not keep:
            self.left[name] = self._only(cells, pc.invert(taken))

    def _take(self, title: str, cells: pa.Array) -> pa.Array:
        taken = pc.and_(pc.equal(self.names, ""), pc.not_equal(cells, ""))
        self.names = pc.if_else(taken, pc.replace_substring(cells, LIST_MARK, ", "), self.names)
        self.used += [title] if pc.any(taken).as_py() else []
        return taken

    def _telling(self, cells: pa.Array) -> pa.Array:
        """The cells of those types whose nodes they tell apart. A bare number or a list names nothing."""
        cells = self._only(cells, pc.invert(pc.match_substring_regex(cells, rf"^[\d.]+$|{LIST_MARK}")))
        table = pa.table({"type": self._types, "cell": cells}).filter(pc.not_equal(cells, ""))
        counts = table.group_by("type", use_threads=False).aggregate(
            [("cell", "count"), ("cell", "count_distinct")]
        )
        telling = pc.greater_equal(
            counts["cell_count_distinct"], pc.multiply(counts["cell_count"], _DISTINCT)
        )
        return self._only(cells, pc.is_in(self._types, counts["type"].filter(telling).combine_chunks()))


def _is_short(cells: pa.Array) -> bool:
    lengths = pc.utf8_length(cells).to_numpy()
    return bool(lengths.sum() <= _LONGEST_CAPTION * (lengths > 0).sum())
