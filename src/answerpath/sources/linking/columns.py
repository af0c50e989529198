"""Which table a column refers to: by its heading if that names one, and else only by values beyond chance."""

import shlex
from collections.abc import Callable, Sequence
from itertools import combinations

import pyarrow.compute as pc

from answerpath.sources.linking import chance
from answerpath.sources.linking.chance import MOST, NEARLY_ALL, covers
from answerpath.sources.linking.headings import (
    Fit,
    can_play,
    has_own_codes,
    is_singular_thing,
    key_of,
    may_hold_keys,
    points_elsewhere,
)
from answerpath.sources.linking.targets import Column, Pairs, Target
from answerpath.sources.reading import shown
from answerpath.sources.tables.identity import NAME_PARTS
from answerpath.sources.vocabulary import key_stem, refers_by_role, refers_to_own_kind, relation_for, words

_SHOWN = 3  # tables in a hint
_FEWEST_UNNAMED = 5  # distinct cells of a database's column, where no heading says which table they are of
_SHORTEST_UNNAMED = 3  # mean characters in such a cell: grades and initials match by chance
_UNCOMMON_DIGITS = 4  # few amounts happen to fall among keys of this length


class Chooser:
    """Chooses for one column of `owner`, among the tables and graphs `near` it."""

    def __init__(
        self, owner: Target, column: Column, near: Sequence[Target], warn: Callable[[str], None]
    ) -> None:
        self._owner, self._column, self._heading, self._warn = owner, column, column.heading, warn
        self._near, self._tables = near, [other for other in near if other.is_table]

    def targets(self) -> list[Target]:
        """The likeliest first."""
        owner, heading = self._owner, self._heading
        inside = (t for t in self._tables if t.source == owner.source and t.is_inner and t.title == heading)
        if found := list(inside):
            return found
        if not self._column or words(heading) in NAME_PARTS:  # Jordan Lee's first name is not the country
            return []
        if owner.in_database and (heading == owner.part.get("key") or heading in self._name_columns()):
            return self.parents()
        if (called := self.called()) is not None:
            return called
        if not self._column.words:
            found = [] if heading in owner.other_keys else self.by_numbers()
        else:
            found = self._by_stored_text() if owner.in_database else self._by_text()
        return found or self.unmatched()

    def unmatched(self) -> list[Target]:
        """The tables that the heading names although they have none of its keys, which is worth a warning."""
        if (
            self._owner.in_database
            or key_stem(self._heading) is None
            or self._heading in self._owner.other_keys
        ):
            return []
        named = [table for table in self._tables if table.fit(self._heading) > Fit.PART]
        return [table for table in named if not table.matches(self._column)]

    def parents(self) -> list[Target]:
        """For the column that identifies the owner's own rows: the table of which they are also rows."""
        owner, column = self._owner, self._column
        own = owner.fit(self._heading)
        # Two tables may have one heading for their own ids, so it must name the other better than this.
        if (called := self.called(above=max(own, Fit.KEY if owner.in_database else Fit.SHARED))) is not None:
            return [table for table in called if table.matches(column) >= MOST * len(column)]
        if column.words or owner.in_database:
            return []
        larger = [t for t in self._covering() if t.has_labels and len(t.key_texts) > len(column)]
        if len(sure := [t for t in larger if chance.numbers_agree(t, column)]) == 1:
            return self._taken(sure)
        if len(larger) == 1 and not chance.are_consecutive(column):  # as its own count would be
            long = min(map(len, column.numbers.items)) >= _UNCOMMON_DIGITS - 1
            self._hint(larger if long or (not owner.has_labels and self._uses_most(larger[0])) else [])
        return []

    def called(self, above: Fit = Fit.SHARED) -> list[Target] | None:
        """The tables that the heading names best, of those that have its cells. None if there are none."""
        owner, heading = self._owner, self._heading
        own = [(way.fit(heading), way.has_labels) for way in owner.ways if way.by == heading]
        ranked: dict[tuple[bool, Fit, bool], list[Target]] = {}
        for table in (*self._tables, owner):
            ways = [way for way in table.ways if way.fit(heading) > above and self._bears_out(way)]
            if not ways or (table is owner and (own or above > Fit.SHARED or self._names_itself())):
                continue
            way = max(ways, key=lambda way: (_is_headed(way, heading), way.matches(self._column)))
            if not own or (way.fit(heading), way.has_labels) > own[0]:
                beside = owner.in_database and table.source == owner.source
                ranked.setdefault((beside, way.fit(heading), way.has_labels), []).append(way)
        if not ranked:
            return None
        best = ranked[max(ranked)]
        if self._disagree(best):
            most = max(table.matches(self._column) for table in best)
            best = [table for table in best if table.matches(self._column) == most]
        if self._disagree(best) and (owner.in_database or not self._column.words):
            self._hint(best)
            return []
        return self._taken(best) if max(ranked)[1] == Fit.LOOSE else best

    def _names_itself(self) -> bool:
        """`employee_no` in `employees` is a second code. `parent_employee_no` is another row's."""
        owner, stem = self._owner, key_of(self._heading) or words(self._heading)
        if len(owner.part.get("nouns", ())) > 1 and self._column.words:
            return False  # nodes of several types: an airport's `country` is another of them
        return (
            owner.fit(self._heading) != Fit.PART
            or stem in owner.noun
            or self._heading == owner.part.get("key")
        )

    def _bears_out(self, table: Target) -> bool:
        column, fit = self._column, table.fit(self._heading)
        plain = key_of(self._heading) is None and not column.texts
        if plain and not is_singular_thing(self._heading):
            return False
        if plain and self._owner.in_database and key_of(table.called.key) not in (None, "", table.noun):
            return False  # `population` is not the key of `populations`, unless that has no other
        if fit == Fit.LOOSE and (column.words or has_own_codes(self._heading)):
            return False
        share = table.matches(column) / len(column)
        if fit == Fit.LOOSE or self._owner.in_database:
            return share >= NEARLY_ALL
        if plain or table.by != "key" or (fit == Fit.PART and not column.words):
            return share >= MOST
        return share > 0

    def _disagree(self, tables: Sequence[Target]) -> bool:
        """Whether a cell is the key of different rows. Among namesakes, the nearest file will decide."""
        cells = self._column.numbers if not self._column.words else self._column.texts
        return any(
            one.by_key(cell) != other.by_key(cell)
            for one, other in combinations(tables, 2)
            if one.title != other.title or self._owner.in_database
            for cell in (cells & one.key_texts) & (cells & other.key_texts)
        )

    def by_numbers(self) -> list[Target]:
        owner, column, heading = self._owner, self._column, self._heading
        if not may_hold_keys(heading):
            return []
        covering, by_role = self._covering(), refers_by_role(heading)
        people = [table for table in covering if by_role and table.holds_people]
        playing = [table for table in people if can_play(table.called, heading)]
        if refers_to_own_kind(heading) and owner.is_table and covers(owner, column):
            of_people = words(heading).split()[0] not in ("parent", "successor", "predecessor")
            # Someone at the top has no manager, whereas every shop has one.
            if owner.holds_people or not of_people or (column.has_gaps and not playing):
                return [owner]
            covering = [*covering, owner]
        if len(playing) == 1 and not owner.in_database:
            return self._taken(playing)
        itself = [w for w in owner.ways if len(column) < len(w.key_texts) and covers(w, column)][:1]
        if len(sure := [t for t in dict.fromkeys(covering + itself) if chance.numbers_agree(t, column)]) == 1:
            return self._taken(sure)
        if not (by_role or key_of(heading) is not None or points_elsewhere(heading)):
            covering = [table for table in covering if self._is_likely(table)]
            covering = covering if len(covering) <= _SHOWN else []
        if len(people or covering) == 1 or not owner.in_database:
            self._hint(sure or people or covering)
        return []

    def _covering(self) -> list[Target]:
        """The tables whose keys hold the numbers, those with the fewest others first."""
        ways = ([w for w in t.ways if w.is_primary and covers(w, self._column)] for t in self._tables)
        return sorted((some[0] for some in ways if some), key=lambda table: len(table.key_texts))

    def _uses_most(self, table: Target) -> bool:
        return len(self._column) >= max(2, MOST * len(table.key_texts))

    def _is_likely(self, table: Target) -> bool:
        """With nothing in the heading: the numbers use most of its keys, or are too long to be counts."""
        others = [name for name in (self._owner.part.get("id"), *self._owner.columns) if name]
        if min(map(len, self._column.numbers.items)) >= _UNCOMMON_DIGITS:
            return not chance.are_years(self._column)
        own = words(self._owner.title).split()
        in_name = not {table.noun, words(table.title)}.isdisjoint(own)  # as `people` is in `debate_people`
        return not any(map(table.is_called, others)) and (in_name or self._uses_most(table))

    def _by_text(self) -> list[Target]:
        owner, column, heading = self._owner, self._column, self._heading
        if heading in owner.other_keys:
            return []
        if refers_to_own_kind(heading) and owner.matches(column):
            return [owner]
        found = {}
        for table in (*self._tables, owner, *(graph for graph in self._near if not graph.is_table)):
            ways = [way for way in table.ways if chance.codes_agree(way, column)]
            if not ways and chance.names_agree(table, column):
                ways = [table.through("name", Pairs())]
            for way in ways[:1]:
                if table is not owner or way.matches(column) >= MOST * len(column):
                    found[way] = way.matches(column)
        if not found and not has_own_codes(heading) and len(column) > 1:
            self._hint([table for table in self._tables if table.is_primary and covers(table, column)])
        ranked = sorted(found, key=lambda table: (not table.is_table, -found[table]))
        return sorted(ranked, key=lambda table: not (refers_by_role(heading) and table.holds_people))

    def _by_stored_text(self) -> list[Target]:
        """A database that declares its keys mostly means the rest to be values."""
        owner, column = self._owner, self._column
        if key_of(self._heading) and refers_to_own_kind(self._heading) and covers(owner, column):
            return [owner]
        if column.numbers or not column.texts or has_own_codes(self._heading):
            return []
        found = [t for t in self._near if covers(t, column, by_name=t.source != owner.source)]
        length = pc.mean(pc.utf8_length(column.texts.array)).as_py()
        if len(found) == 1 and len(column) >= _FEWEST_UNNAMED and length >= _SHORTEST_UNNAMED:
            return found
        if len(column) > 1 and length > 1:
            self._hint([table for table in found if table.is_table and covers(table, column)])
        return []

    def _name_columns(self) -> list[str]:
        return [relation_for(heading) for heading in (self._owner.part["name"] or "").split(" + ")]

    def _taken(self, tables: list[Target]) -> list[Target]:
        self._warn(
            f"{shown(self._column_name())} was taken for keys of {tables[0].title}; "
            "--link names another table, and --keep-text none"
        )
        return tables

    def _hint(self, tables: Sequence[Target]) -> None:
        if tables:
            name = self._column_name()
            titles = " or ".join(dict.fromkeys(table.title for table in tables[:_SHOWN]))
            option = shlex.quote(f"{name}={tables[0].title}")
            self._warn(
                f"{shown(name)} was not linked, but may hold keys of {titles}; if so, use --link {option}"
            )

    def _column_name(self) -> str:
        return f"{self._owner.title}." * self._owner.in_database + relation_for(self._heading)


def _is_headed(table: Target, heading: str) -> bool:
    return words(table.called.key).replace(" ", "") == words(heading).replace(" ", "")


def are_tied(targets: Sequence[Target], column: Column) -> bool:
    """Whether nothing says which of the two likeliest tables a column refers to."""
    if len(targets) < 2 or targets[0].is_called(column.heading) or refers_to_own_kind(column.heading):
        return False
    one, other = targets[:2]
    alike = other.is_table and one.holds_people == other.holds_people
    return alike and one.title != other.title and one.matches(column) == other.matches(column)
