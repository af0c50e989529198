"""RDF's lists and containers, read as what they stand for: a fact for each member, with its position."""

import json
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from answerpath.core.rdf import RDF
from answerpath.core.records import POSITION
from answerpath.core.terms import Kind
from answerpath.sources.batches import Row, qualifiers_json

_FIRST, _REST, _NIL, _TYPE = (RDF + name for name in ("first", "rest", "nil", "type"))
_CLASSES = {RDF + name for name in ("List", "Seq", "Bag", "Alt")}
_NUMBERED = re.compile(re.escape(RDF) + r"_([1-9]\d{0,8})")
_MEMBER = "http://www.w3.org/2000/01/rdf-schema#member"
_REPEATS = 20  # times that a file's lists may be spelt out, on average, where many things share them
_FEW = 100_000  # members that may always be


def with_lists_spelt_out(rows: Iterable[Row], blank_prefix: str) -> Iterator[Row]:
    """Only the file's end shows whether a blank node is a list, so facts that lead to one wait on disk."""
    lists = _Lists()
    with tempfile.TemporaryFile("w+", encoding="ascii") as waiting:
        for row in rows:
            subject, relation, object, kind = row[:4]
            if relation.startswith(RDF) and subject.startswith(blank_prefix) and lists.take(row):
                continue
            if kind == Kind.ENTITY and object.startswith(blank_prefix):
                waiting.write(json.dumps(row) + "\n")
            elif object != _NIL or kind != Kind.ENTITY or relation == _REST:  # an empty list has no member
                yield row
        waiting.seek(0)
        for line in waiting:
            yield from lists.spelt_out(Row(*json.loads(line)))
    yield from lists.unused()


class _Lists:
    def __init__(self) -> None:
        self._cells: dict[str, list[Row]] = defaultdict(list)  # by blank node, the facts that make it one
        self._spelt: set[str] = set()
        self._kept: set[str] = set()  # those that some fact still leads to
        self._steps = _FEW

    def take(self, row: Row) -> bool:
        _, relation, object = row[:3]
        if not (
            relation in (_FIRST, _REST)
            or (relation == _TYPE and object in _CLASSES)
            or _NUMBERED.fullmatch(relation)
        ):
            return False
        if row[0] not in self._cells or _NUMBERED.fullmatch(relation):
            self._steps += _REPEATS
        self._cells[row[0]].append(Row(*row))
        return True

    def spelt_out(self, fact: Row) -> Iterator[Row]:
        """A list within a list stays a node, which has its own members."""
        for row in (facts := [fact]):
            found = self._members(row.object) if row.object in self._cells and not row.qualifiers else None
            if found is None:
                self._kept.update({row.object} & self._cells.keys())
                yield from [row] if row is fact else []
            for position, member in enumerate(found or (), 1):
                place = qualifiers_json({POSITION: (str(position), int(Kind.NUMBER))})
                yield member._replace(subject=row.subject, relation=row.relation, qualifiers=place)
                if (
                    member.kind == Kind.ENTITY
                    and member.object in self._cells
                    and member.object not in self._spelt
                ):
                    facts.append(Row(member.object, _MEMBER, member.object))

    def _members(self, head: str) -> list[Row] | None:
        """None unless it is well formed."""
        if self._steps < 0:
            return None
        members, cells, node = [], {head}, head
        numbered = {int(n[1]): row for row in self._cells[head] if (n := _NUMBERED.fullmatch(row.relation))}
        while not numbered and node != _NIL:
            own = {row[1:4]: row for row in self._cells.get(node, ())}.values()
            firsts, rests = ([row for row in own if row.relation == name] for name in (_FIRST, _REST))
            self._steps -= 1
            if len(firsts) != 1 or len(rests) != 1 or rests[0].object in cells or self._steps < 0:
                return None
            members.append(firsts[0])
            cells.add(node := rests[0].object)
        self._spelt |= cells
        self._steps -= len(numbered)
        return members or [numbered[number] for number in sorted(numbered)]

    def unused(self) -> Iterator[Row]:
        """As they were written, the lists that nothing has, or that are not well formed."""
        kept = {node for node in self._cells if node not in self._spelt or node in self._kept}
        for node in (queue := list(kept)):
            onward = {row.object for row in self._cells[node]} & self._cells.keys()
            queue += onward - kept
            kept |= onward
        return chain.from_iterable(rows for node, rows in self._cells.items() if node in kept)
