"""What each of a document's tables is called, as a type of thing and as a place to cite."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from answerpath.sources.documents.facts.cells import note_marks, plain_heading
from answerpath.sources.documents.facts.grids import NotData, Records, records_of
from answerpath.sources.documents.tables import LABEL, Content, Table
from answerpath.sources.vocabulary import relation_for

_LABEL = re.compile(LABEL)
_NUMBERED = re.compile(r"^\d{1,2}(?:\.\d+)*[.)]? ")
_PERIOD = re.compile(
    r"(?:\b(?:in|for|of) )?\b((?:(?:Q[1-4]|January|February|March|April|May|June|July|August|September|"
    r"October|November|December) )?(?:19|20)\d\d|Q[1-4])\b"
)
_LONGEST_NAME = 8  # words


@dataclass(slots=True)
class Found:
    table: Table
    records: Records
    label: str  # "Table 2", or "Pumps, table 1"
    name: str
    period: str = ""

    def locator(self, row: int | None = None) -> str:
        page = f"page {self.table.pages[row or 0]}, " if self.table.pages else ""
        return page + self.label + ("" if row is None else f", row {row + 1}")

    @property
    def type(self) -> str:
        """Named as the table is, and shared only with tables of that name that have the same columns."""
        columns = "\0".join(map(relation_for, self.records.header)).encode(errors="replace")
        return f"urn:table:{hashlib.sha256(columns).hexdigest()[:8]}:{'_'.join(self.name.lower().split())}"


def readable_tables(content: Content, warnings: list[str]) -> list[Found]:
    notes = note_marks(content.document.text)
    counts: Counter[object] = Counter()
    found = []
    for table in content.tables:
        counts[place := table.pages[0] if table.pages else table.heading] += 1
        label = f"{table.heading}, " * bool(table.heading and not table.pages) + f"table {counts[place]}"
        if numbered := _LABEL.match(table.caption):
            label = numbered[0]
        try:
            records = records_of(table, notes)
        except NotData as reason:
            if reason.args:
                where = f"page {table.pages[0]}, {label}" if table.pages else label
                warnings.append(f"{where} stays text, and cannot be totalled or filtered: {reason}")
            continue
        titles = (table.caption, records.title, table.heading, content.document.title)
        found.append(Found(table, records, label, next(filter(None, map(_as_name, titles)), "table")))
    _name_apart(found)
    return found


def _as_name(title: str) -> str:
    label = _LABEL.match(title)
    title = title[label.end() :] if label else _NUMBERED.sub("", title)
    return " ".join(re.findall(r"[^\W_]+(?:['’-][^\W_]+)*", plain_heading(title))[:_LONGEST_NAME])


def _name_apart(found: Sequence[Found]) -> None:
    """Tables with one header and one name are one table, as are those whose names differ by a period."""
    periods: dict[tuple[str, ...], list[tuple[Found, str]]] = {}
    for one in found:
        if period := _PERIOD.search(one.name):
            rest = " ".join(one.name.replace(period[0], " ", 1).split()) or one.records.header[0] or "table"
            periods.setdefault((rest, *one.records.header), []).append((one, period[1]))
    for (name, *_), series in periods.items():
        for one, when in series if len({when for _, when in series}) > 1 else ():
            one.name, one.period = name, when
    seen: dict[tuple[str, ...], list[set[str]]] = {}
    for one in found:  # one that lists the same things again says something else of them
        earlier = seen.setdefault((one.name, one.period, *one.records.header), [set()])
        names = {row[0] for row in one.records.rows}
        if not earlier[-1].isdisjoint(names):
            earlier.append(set())
        earlier[-1] |= names
        one.name += f" {len(earlier)}" * (len(earlier) > 1)
