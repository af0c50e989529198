"""Links between sources: a cell that holds another table's key, or an entity's name, becomes that entity."""

import re
from collections.abc import Collection, Mapping, Sequence

from answerpath.sources.account import JOINS
from answerpath.sources.linking.chance import are_coincidence, covers
from answerpath.sources.linking.columns import are_tied
from answerpath.sources.linking.merging import Merger, key_column
from answerpath.sources.linking.resolving import Resolver
from answerpath.sources.linking.sketches import NODE_NOUNS
from answerpath.sources.linking.targets import Column, Target
from answerpath.sources.vocabulary import key_stem

_WHOLE = re.compile(r"^(\d+)\.0$")  # a data frame with a gap writes its keys as decimals


class Linker:
    """`kin` has every table that takes part, with those that its ids may depend on."""

    def __init__(self, kin: Mapping[Target, Sequence[Target]], resolver: Resolver) -> None:
        self._kin, self._resolver, self._merger = kin, resolver, Merger(kin, resolver)

    def run(self, near: Mapping[Target, Sequence[Target]], disputed: Collection[Target]) -> None:
        """Fill the resolver's changes for the tables in `near`, which gives those that each may refer to."""
        self._merger.run(disputed)
        for graph, others in self._kin.items():
            if not graph.is_table and (tables := [other for other in others if other.is_table]):
                self._link_ends(graph, tables)
        for table, others in near.items():
            if not table.is_table:
                continue
            ids, locator = self._resolver.changes[table.source].ids, table.part["locator"]
            for side in ("subject", "object") if table.in_database else ("subject",):
                ids[locator, side, None] = table.renamed
            if table.part["shape"] == "table" and table.has_keys and table not in self._merger.merged:
                ids[locator, "object", table.part["key"]] = self._link_key(table, others)
            for relation, column in table.columns.items():
                ids[locator, "object", relation] = self._link_cells(table, column, others)

    def _link_key(self, table: Target, near: Sequence[Target]) -> dict[str, str]:
        """Rows that stay apart from those of the table whose keys they have lead to them."""
        if not near:
            return {}
        column, others = key_column(table), [t for t in near if t not in self._merger.merged]
        parents = (
            self._resolver.asked(table, column, near)
            or self._resolver.chooser(table, column, others).parents()
        )
        parents = [
            parent
            for parent in parents
            if any(
                parent.by_key(key) not in (None, table.by_key(key))
                for key in table.key_texts & parent.key_texts
            )
        ]
        return self._resolver.resolve(table, column, parents)

    def _link_cells(self, table: Target, column: Column, near: Sequence[Target]) -> dict[str, str]:
        asked = self._resolver.asked(table, column, near)
        targets = asked or self._resolver.chooser(table, column, near).targets()
        ids = self._resolver.resolve(table, column, targets, pooled=not asked and are_tied(targets, column))
        if table.in_database:
            return ids
        # Text is its own id, so a code that only happens to be a row's id would be that row.
        for other in (*near, table):
            codes = column.words & other.key_texts
            named = any(target.part is other.part and target.by == "key" for target in targets)
            if codes and not named and not other.fit(column.heading) and are_coincidence(column, codes):
                for code in sorted(codes):
                    if code not in ids and other.by_key(code) == code:
                        ids[code] = f"{column.heading}:{code}"
                        self._resolver.changes[table.source].labels[ids[code]] = code
        return {cell: id for cell, id in ids.items() if id != cell}

    def _link_ends(self, graph: Target, tables: Sequence[Target]) -> None:
        """The bare names and numbers in triples and edge lists, where they stand for rows."""
        shared = None
        for side, end in graph.columns.items():
            scope = f"{key_stem(end.heading)}:"
            keys = {cell: _WHOLE.sub(r"\1", cell.removeprefix(scope)) for cell in end.cells()}
            column = Column.of(end.heading, {key: not key.isdigit() for key in keys.values()})
            chooser = self._resolver.chooser(graph, column, tables)
            targets = self._resolver.asked(graph, column, tables) or (chooser.called() if column else None)
            if targets is None and graph.part.get("why") == JOINS and not column.words:
                targets = chooser.by_numbers() or chooser.unmatched()
            if targets is None:
                shared = self._bare_ends(graph, tables) if shared is None else shared
                ids = {cell: shared[cell] for cell in keys if cell in shared}
            else:
                found = self._resolver.resolve(graph, column, targets)
                ids = {cell: found[key] for cell, key in keys.items() if key in found}
            ids = {cell: id for cell, id in ids.items() if cell != id}
            graph.renamed.update(ids)
            self._resolver.changes[graph.source].ids[graph.part["locator"], side, None] = ids

    def _bare_ends(self, graph: Target, tables: Sequence[Target]) -> dict[str, str]:
        cells = {cell: is_name for end in graph.columns.values() for cell, is_name in end.cells().items()}
        names = Column.of("names", {cell: True for cell in cells if cells[cell]})
        numbers = Column.of("numbers", {cell: False for cell in cells if not cells[cell]})
        covering = [table for table in tables if table.is_primary and covers(table, numbers)]
        covering = [table for table in covering if table.noun in NODE_NOUNS] or covering
        # With no heading to say which table is meant, a name must be unique among them all.
        ids = self._resolver.resolve(graph, names, tables, pooled=True)
        return ids | (self._resolver.resolve(graph, numbers, covering) if len(covering) == 1 else {})
