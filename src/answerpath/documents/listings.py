"""The lists that passages hold: tables, list items, and names in a row within a sentence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from answerpath.core.answer import Quote
from answerpath.documents.analysis import Analysed
from answerpath.documents.search import Searcher
from answerpath.documents.tables import cells, is_rule
from answerpath.documents.values import quantity
from answerpath.store.passages.split import ITEM, blocks, is_row

_CAPITAL = r"(?:(?:St|Ste|Mt|Ft|Dr|[A-Z])\.|[^\W\d_a-z][\w'’&-]*)"
_NAME = rf"{_CAPITAL}(?: (?:(?:of|de|la|van|von|du|the) )*(?:{_CAPITAL}|\d+\b))*"
_MEMBER = re.compile(rf"(?:\bthe )?({_NAME})(?: \([^()]*\))?")
_SERIES = re.compile(
    rf"{_MEMBER.pattern}(?:(?:[,;] {_MEMBER.pattern})*[,;]? and {_MEMBER.pattern}"
    rf"|(?:[,;] {_MEMBER.pattern}){{2,}})"
)
_AFTER_NAME = re.compile(
    r"\s*[(:;]|\s[-–—]\s|,\s(?![A-Z]\w*$)|\s(?:is|was|has|had|with)\s|(?<=\w{3})\.(?:\s|$)"
)
_MARKUP = re.compile(r"[*`\[]|\]\([^()]*\)|\]")
_LEADING_DATE = re.compile(r"\d{4}\S*\s*(?:[:–—-]\s+)")


@dataclass(frozen=True, slots=True)
class Entry:
    """One member of a list. `cells` are a table row's; of any other entry, the words after its name."""

    name: str
    cells: tuple[str, ...]
    quote: Quote


@dataclass(frozen=True, slots=True)
class Listing:
    """`setting` is what says which list this is: its title, headings and the sentence before it."""

    setting: str
    columns: tuple[str, ...]
    entries: tuple[Entry, ...]
    introduction: Quote | None = None
    inline: bool = False
    key: int = 0  # the column that names the entries


def listings(searcher: Searcher, passage: Analysed) -> Iterator[Listing]:
    """The lists that stand in a passage, each whole even where it runs on into other passages."""
    run = _whole_run(searcher, passage)
    lines = [part.passage.quote(*block) for part in run for block in blocks(part.text)]
    place = f"{passage.passage.title}. {run[0].passage.locator or ''}"
    before: Quote | None = None
    for kind, group in groupby(lines, key=lambda line: _kind(line.quote)):
        quotes = list(group)
        setting = f"{place}. {before.quote[-300:] if before else ''}"
        if kind == "row":
            yield from _tables(setting, quotes, before)
        elif kind == "item":
            yield Listing(setting, (), tuple(filter(None, map(_item, quotes))), before)
        before = quotes[-1] if kind == "text" else None
    for start, end in passage.sentences:
        sentence = " ".join(passage.text[start:end].split())
        for row in _SERIES.finditer(sentence) if not is_row(sentence) else ():
            quote = passage.passage.quote(start, end)
            members = [Entry(m[1], (m[0][m.end(1) - m.start() :],), quote) for m in _MEMBER.finditer(row[0])]
            rest = f"{sentence[: row.start()]} {sentence[row.end() :]}"
            yield Listing(f"{place}. {rest}", (), tuple(members), inline=True)


def series(text: str) -> list[str]:
    """The names of "Tarn, Dorra and Elstow"; none if the text is anything else."""
    return [member[1] for member in _MEMBER.finditer(text)] if _SERIES.fullmatch(text) else []


def _kind(line: str) -> str:
    return "row" if is_row(line) else "item" if ITEM.match(line) else "text"


def _whole_run(searcher: Searcher, passage: Analysed) -> list[Analysed]:
    def continues(earlier: Analysed, later: Analysed) -> bool:
        kind = _kind(later.text.partition("\n")[0])
        ending = earlier.text.rpartition("\n")[2]
        return kind != "text" and (kind == _kind(ending) or ending.endswith(":"))

    following, analysed, run = searcher.corpus.following, searcher.analysed, [passage]
    while (row := following(run[0].row, -1)) is not None and continues(analysed(row), run[0]):
        run.insert(0, analysed(row))
    while (row := following(run[-1].row)) is not None and continues(run[-1], analysed(row)):
        run.append(analysed(row))
    return run


def _item(quote: Quote) -> Entry | None:
    text = " ".join(_MARKUP.sub("", ITEM.sub("", quote.quote, count=1)).split())
    start = date.end() if (date := _LEADING_DATE.match(text)) else 0
    after = _AFTER_NAME.search(text, start + 1)
    # "Edda Norvik, treasurer" is a name and a remark, but "Press start, then wait" is all one.
    is_remark = after and (after[0].strip() in "(:-–—" or re.fullmatch(_NAME, text[start : after.start()]))
    end = after.start() if after and is_remark else len(text.removesuffix("."))
    return Entry(text[start:end], (f"{text[:start]} {text[end:]}",), quote) if text[start:end] else None


def _tables(setting: str, rows: list[Quote], before: Quote | None) -> Iterator[Listing]:
    """One listing for each column that holds names, since any of them may be what is asked for."""
    header, *body = [row for row in rows if not is_rule(row.quote)] or rows
    columns = tuple(cell.text for cell in cells(header.quote))
    body = [row for row in body if row.quote != header.quote]
    table = [(tuple(cell.text for cell in cells(row.quote)), row) for row in body]
    table = [(row + ("",) * (len(columns) - len(row)), quote) for row, quote in table]
    for index in range(len(columns)):
        values = [row[index] for row, _ in table]
        if 2 * sum(value[:1].isalpha() or quantity(value) is None for value in values) > len(values):
            entries = tuple(Entry(row[index], row, quote) for row, quote in table if row[index])
            yield Listing(setting, columns, entries, before, key=index)
