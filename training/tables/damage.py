"""Each time an example is shown it is changed: other tables, untidy headings, slips, or a column withheld."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

from answerpath.planner.network.inputs import WORD, Match, name_matches, name_words
from answerpath.planner.network.schema import ColumnInfo, TableInfo
from answerpath.planner.network.sketch import Item, Node, Part, Words, parts_of
from training.tables.examples import Example

WITHHELD = 0.12
_WHOLE_TABLE = 0.2  # of those
_AS_CSV, _ABBREVIATED, _LOWER_CASE, _SLIP, _VALUES_UNKNOWN = 0.3, 0.12, 0.2, 0.06, 0.08
_RENAMED, _LOOK_ALIKE, _NEAR_IN_ITS_PLACE = 0.35, 0.12, 0.35
_ITEMS = (12, 16, 20, 20, 24, 28, 32, 40, 64)  # how many to show, if the question's own are fewer


def damaged(example: Example, random: Random) -> Example:
    changes = [(_AS_CSV, _as_csv), (_ABBREVIATED, _abbreviated), (_LOWER_CASE, _lower_case), (_SLIP, _slip)]
    changes[:0] = [(_LOOK_ALIKE, _with_look_alike), (_RENAMED, _renamed)]
    example = _narrowed(example, random)
    if random.random() < WITHHELD:
        example = withheld(example, random) or example
    if random.random() < _VALUES_UNKNOWN:
        example = replace(example, mentions=())
    for share, change in changes:
        example = change(example, random) if random.random() < share else example
    return example


@cache
def _headings() -> dict[tuple[str, ...], tuple[list[str], list[str]]]:
    """Model-written, by a heading's words: others for the same column, and some for a near one."""
    lines = Path(__file__).with_name("headings.tsv").read_text("utf-8").splitlines()
    fields = ([*line.split("\t"), "", ""] for line in lines)
    return {
        name_words(name): tuple([*filter(None, some.split("|"))] for some in rest[:2])
        for name, *rest in fields
    }


def _other_name(name: str, random: Random, near: bool = False) -> str | None:
    others = _headings().get(name_words(name), ([], []))[near]
    return random.choice(others) if others else None


def _renamed(example: Example, random: Random) -> Example:
    """So that the question's words are not the schema's. Columns of one name keep one name."""
    wanted, names = needed(example), {}

    def name(old: str, is_needed: bool) -> str:
        new = random.random() < (0.7 if is_needed else 0.3) and _other_name(old, random)
        return names.setdefault(old, new or old)

    example = _with_columns(example, lambda c: replace(c, name=name(c.name, c.item in wanted)))
    tables = (replace(t, name=name(t.name, random.random() < 0.5)) for t in example.tables)
    return replace(example, tables=tuple(tables))


def _near_column(column: ColumnInfo, random: Random) -> ColumnInfo | None:
    name = _other_name(column.name, random, near=True)
    return (
        replace(column, name=name, item=Item(column.item.table, f"~{name}"), is_name=False) if name else None
    )


def _with_look_alike(example: Example, random: Random) -> Example:
    wanted, tables = needed(example), []
    for table in example.tables:
        near = (_near_column(c, random) for c in table.columns if c.item in wanted and not c.target)
        tables.append(replace(table, columns=(*table.columns, *[*filter(None, near)][:1])))
    return replace(example, tables=tuple(tables))


def needed(example: Example) -> set[Item]:
    return {part for part in parts_of(example.sketch) if isinstance(part, Item)}


def _with_columns(example: Example, change: Callable[[ColumnInfo], ColumnInfo | None]) -> Example:
    tables = (replace(t, columns=tuple(filter(None, map(change, t.columns)))) for t in example.tables)
    return replace(example, tables=tuple(tables))


def _named_words(example: Example, name: str) -> list[tuple[int, int]]:
    """The spans of the question's words that match a name, the best only."""
    spans = [found.span() for found in WORD.finditer(example.question)]
    matches = name_matches([example.question[a:b].lower() for a, b in spans], name_words(name))
    return [span for span, match in zip(spans, matches, strict=True) if Match.NONE < match == max(matches)]


def _narrowed(example: Example, random: Random) -> Example:
    """Fewer items cost less. Those that the question seems to name stay longest: they are the hard ones."""
    wanted, room = needed(example), random.choice(_ITEMS)
    own = {item.table for item in wanted}
    tempting = {mention.item for mention in example.mentions}
    if sum(1 + len(table.columns) for table in example.tables) <= room:
        return example

    def interest(table: TableInfo) -> float:
        linked = sum(c.target in own for c in table.columns) + any(
            c.target == table.id for t in example.tables if t.id in own for c in t.columns
        )
        named = bool(_named_words(example, table.name)) + any(item.table == table.id for item in tempting)
        return 100 * (table.id in own) + linked + 2 * named + 2 * random.random()

    tables, size = [], 0
    for table in sorted(example.tables, key=interest, reverse=True):
        if table.id in own or size + 3 <= room:
            most = max(6, room // 2) if table.id in own else min(7, room - size)
            if len(table.columns) > most:
                weights = {
                    c: 100 * (c.item in wanted)
                    + (c.item in tempting or c.is_name or c.is_key or c.target in own)
                    + bool(_named_words(example, c.name))
                    + random.random()
                    for c in table.columns
                }
                best = sorted(weights.values(), reverse=True)[most]
                table = replace(table, columns=tuple(c for c, w in weights.items() if w > best or w >= 100))
            tables.append(table)
            size += 1 + len(table.columns)
    return replace(example, tables=tuple(tables))


def withheld(example: Example, random: Random) -> Example | None:
    """Without a column or a table that the question needs, and with `lacking` in its place.

    It goes before any match is worked out, and so do the columns of the same name, which may hold the same.
    """
    wanted = needed(example)
    if any(
        isinstance(part, Node) and part.operator in ("via", "lacking") for part in parts_of(example.sketch)
    ):
        return None
    named = [t for t in example.tables if t.id in {i.table for i in wanted} and _named_words(example, t.name)]
    if named and len(example.tables) > 1 and random.random() < _WHOLE_TABLE:
        table = random.choice(named)
        gone = {Item(table.id): table.name} | {c.item: c.name for c in table.columns}
        gone = {item: name if _named_words(example, name) else table.name for item, name in gone.items()}
        example = replace(example, tables=tuple(t for t in example.tables if t is not table))
        example = _with_columns(example, lambda c: None if c.target == table.id else c)
    else:
        columns = [
            column
            for table in example.tables
            for column in table.columns
            if column.item in wanted
            and not (column.is_key or column.target)
            and not (column.is_name and not _named_words(example, column.name))  # the row would do as well
        ]
        if not columns:
            return None
        column = random.choice(columns)
        words = name_words(column.name)
        gone = {c.item: c.name for t in example.tables for c in t.columns if name_words(c.name) == words}
        near = _near_column(column, random) if random.random() < _NEAR_IN_ITS_PLACE else None
        example = _with_columns(example, lambda c: near if c is column else None if c.item in gone else c)

    def rewritten(part: Part) -> Part:
        if isinstance(part, Item) and part in gone:
            start, end = next(iter(spans := _named_words(example, gone[part])), (0, 0))
            for first, last in spans[1:]:
                end = last if first <= end + 1 else end
            return Node("lacking", (Words(example.question[start:end]),))
        if isinstance(part, Node):
            return Node(part.operator, tuple(map(rewritten, part.arguments)))
        return tuple(map(rewritten, part)) if isinstance(part, tuple) else part

    return replace(example, sketch=rewritten(example.sketch))


def _as_csv(example: Example, random: Random) -> Example:
    """As in a CSV file: a key is text, a link may not be found, and the name's heading may be just `name`."""
    wanted = needed(example)
    alone = {t.id for t in example.tables if sum(c.is_name for c in t.columns) == 1}

    def change(column: ColumnInfo) -> ColumnInfo:
        if column.is_name and column.item.table in alone and random.random() < 0.3:
            return replace(column, name="name")
        if column.target and column.item not in wanted and random.random() < 0.15:
            return replace(column, kind="number", target="")
        return replace(column, kind="text") if column.is_key and not column.target else column

    return _with_columns(example, change)


def _abbreviated(example: Example, random: Random) -> Example:
    def short(word: str) -> str:
        if len(word) < 6 or random.random() < 0.5:
            return word
        return (
            word[: random.choice((3, 4))]
            if random.random() < 0.6
            else word[0] + re.sub("[aeiou]", "", word[1:])[:3]
        )

    return _with_columns(example, lambda c: replace(c, name="_".join(map(short, name_words(c.name)))))


def _lower_case(example: Example, random: Random) -> Example:
    """Offsets stay as they are."""
    bare = re.sub(r"""["?]|(?<!\w)'|'(?!\w)|\.\s*$""", " ", example.question).lower()
    said = (part.text.lower() for part in parts_of(example.sketch) if isinstance(part, Words))
    fits = len(bare) <= len(example.question) and all(text in bare for text in said)
    return replace(example, question=bare) if fits else example


def _slip(example: Example, random: Random) -> Example:
    question = example.question
    said = " ".join(part.text for part in parts_of(example.sketch) if isinstance(part, Words))
    words = [word for word in re.finditer(r"[a-z]{6,}", question) if word[0] not in said.lower()]
    if not words:
        return example
    word = random.choice(words)
    at = random.randrange(word.start() + 2, word.end() - 1)
    return replace(example, question=question[:at] + question[at + 1] + question[at] + question[at + 2 :])
