"""Turning cells into the ids that they stand for, and keeping each source's account of that."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import PurePath
from typing import Any

from answerpath.sources.linking.columns import Chooser
from answerpath.sources.linking.relabel import Changes
from answerpath.sources.linking.targets import Column, Target
from answerpath.sources.reading import shown
from answerpath.sources.vocabulary import key_stem, relation_for, singular, words


def asked_nouns(title: str) -> list[str]:
    """What `--link` may mean by `customers`, `customers.csv`, `customers.email` or `shop.customers`."""
    return [singular(words(name)) for name in (title.rpartition(".")[0], title) if name]


class Resolver:
    def __init__(self, readings: Mapping[str, Mapping[str, Any]]) -> None:
        self._readings = readings
        self.changes: dict[str, Changes] = defaultdict(Changes)

    def warn(self, owner: Target, message: str) -> None:
        if message not in self.changes[owner.source].warnings:
            self.changes[owner.source].warnings.append(message)

    def chooser(self, owner: Target, column: Column, near: Sequence[Target]) -> Chooser:
        return Chooser(owner, column, near, partial(self.warn, owner))

    def asked(self, owner: Target, column: Column, near: Sequence[Target]) -> list[Target]:
        """The tables that `--link` gives a column, each by the key that holds most of its cells."""
        names = relation_for(column.heading), relation_for(f"{owner.title}.{column.heading}")
        for name, title in self._readings[owner.source].get("options", {}).get("link", {}).items():
            if relation_for(name) not in names:
                continue
            nouns = set(asked_nouns(title))
            tables = [
                table for table in (*near, owner) if table.is_table and nouns & {table.noun, *table.series}
            ]
            found = [_way(table, title, column) for table in tables]
            if not found:
                self.warn(owner, f"--link names the table {shown(title)}, which is not in the workspace")
            elif column and not any(table.matches(column) for table in found):
                self.warn(owner, f"--link: no cell of {shown(name)} is a key or a name in {found[0].title}")
            return found
        return []

    def resolve(
        self, owner: Target, column: Column, targets: Sequence[Target], *, pooled: bool = False
    ) -> dict[str, str]:
        """The id for each cell that names exactly one entity, in the first target that knows it."""
        if not targets:
            return {}
        changes, header, ids = self.changes[owner.source], column.heading, {}
        # Two exports with the same name and the same ids: a cell means the one that lies beside it.
        first = targets[0].title
        if sum(target.title == first for target in targets) > 1:
            targets = sorted(targets, key=lambda t: -_nearness(owner, t) * (t.title == first))
        # No part of one table comes before another.
        pooled = pooled or all(target.series and target.series == targets[0].series for target in targets)
        links: set[tuple[str, str]] = set()
        unclear: list[str] = []
        dangling: list[str] = []
        for cell, is_name in column.cells().items():
            found: dict[str, tuple[Target, str | None]] = {}
            for target in targets:
                if id := target.by_key(cell):
                    found.setdefault(id, (target, None))
                elif is_name:
                    found.update({id: (target, label) for id, label in target.by_name(cell).items()})
                if found and not pooled:
                    break
            if len(found) != 1:
                (unclear if found else dangling).append(cell)
                continue
            [(id, (target, label))] = found.items()
            links.add((target.title, target.by if label is None else "name"))
            ids[cell] = id
            apart = target.source != owner.source and not (owner.in_database or target.in_database)
            if label is not None and id != cell and apart and header != owner.part.get("name"):
                changes.labels[id] = label
        place = {"table": owner.title} if owner.in_database else {}
        changes.links.extend({**place, "column": header, "to": to, "by": by} for to, by in sorted(links))
        if unclear:
            self.warn(
                owner,
                f"in {shown(header)}, names that several things share were not linked ({_counted(unclear)}); "
                "write the id of the one that is meant",
            )
        if dangling and key_stem(header) is not None and any(target.is_called(header) for target in targets):
            self.warn(owner, f"in {shown(header)}, some keys match no row of {first} ({_counted(dangling)})")
        return ids


def _way(table: Target, title: str, column: Column) -> Target:
    relation = relation_for(title.rpartition(".")[2])
    if "." in title and relation in (*table.part.get("relations", ()), *table.part["values"]):
        pairs = table.fetch(relation)
        if relation != table.part.get("key") and len(pairs.cells.unique()) == len(pairs.cells):
            return table.through(relation, pairs)
    return max(table.ways, key=lambda way: way.matches(column))


def _nearness(one: Target, other: Target) -> int:
    return len(set(PurePath(one.source).parents) & set(PurePath(other.source).parents))


def _counted(cells: list[str]) -> str:
    return shown(min(cells)) + (f" and {len(cells) - 1:,} more" if len(cells) > 1 else "")
