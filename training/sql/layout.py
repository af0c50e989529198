"""Where a database's rows and cells are, once its file has been added to a workspace."""

from dataclasses import replace
from typing import Any

from answerpath import Workspace
from answerpath.core.plan import (
    Arithmetic,
    Call,
    Column,
    Constant,
    Count,
    Edge,
    Expression,
    Instances,
    Path,
    Plan,
    Where,
)
from answerpath.core.terms import Kind, Term
from training.sql.resolve import Join, SqlError

NULL = Arithmetic("/", Constant(Term("0", Kind.NUMBER)), Constant(Term("0", Kind.NUMBER)))
"""Plans have no word for a value that is missing."""


class Layout:
    """Read from the account of the workspace's one source. Tables and columns go by their names in SQL."""

    def __init__(self, workspace: Workspace) -> None:
        info = workspace.info()
        (source,) = info.sources
        self._relations = {relation.id for relation in info.relations}
        parts = [part for part in source.reading["parts"] if part["shape"] == "rows"]
        self._workspace = workspace
        self._types: dict[str, str] = {part["locator"]: part["type"] for part in parts}
        self._parts: dict[str, dict[str, Any]] = {part["type"]: part for part in parts}
        self._found: dict[Plan, bool] = {}
        self._keys = {type_: [*part["references"]] for type_, part in self._parts.items()}
        self._guessed: set[tuple[str, str]] = set()
        for link in source.reading.get("links", ()):
            table, column, parent = link["table"], link["column"], link["to"]
            heading = self._parts[parent]["id" if link["by"] == "key" else "name"]
            if heading in self._parts[parent]["headings"].values():
                keys = [self._relation(parent, heading)]
                self._keys[table].append(
                    {"relation": column, "columns": [column], "to": parent, "keys": keys}
                )
                self._guessed.add((table, column))

    def type(self, table: str) -> str:
        if table not in self._types:
            raise SqlError(f"a table with no rows: {table}")
        return self._types[table]

    def cell(self, row: Path, table: str, column: str) -> Expression:
        """A value of the row at a path's end. That of a foreign key is found in the parent."""
        holders = self._holders(table, column)
        path = tuple(Edge(relation) for _, relation in holders)
        if holders[0][1] not in self._relations:  # every cell is NULL
            return NULL
        # Where a link was guessed, a key that matches no row stays a value.
        if holders[0] in self._guessed and self._any(table, Where(path[:1]), Where(path, negate=True)):
            return Call("either", (Column(row + path), Column(row + path[:1])))
        return Column(row + path)

    def kind(self, table: str, column: str) -> str:
        """`number`, `date` or `text`."""
        type_, relation = self._holders(table, column)[-1]
        return str(self._parts[type_]["values"][relation])

    def has_gaps(self, table: str, column: str) -> bool:
        _, relation = self._holders(table, column)[0]
        return relation not in self._relations or self._any(table, Where((Edge(relation),), negate=True))

    def across(self, join: Join, to_parent: bool) -> Path:
        """From a row on one side of a join to its partners: by a declared key, else through equal values."""
        child, parent = self.type(join.child.table), self.type(join.parent.table)
        columns = [self._relation(child, it) for it in join.columns]
        targets = [self._relation(parent, it) for it in join.targets]
        for key in self._keys[child]:
            if (key["columns"], key["to"], key["keys"]) == (columns, parent, targets):
                return (Edge(key["relation"], not to_parent, type=parent if to_parent else child),)
        ends = [
            self._holders(join.child.table, join.columns[0]),
            self._holders(join.parent.table, join.targets[0]),
        ]
        near, far = ends if to_parent else ends[::-1]
        while near[1:] and far[1:] and near[-1] == far[-1]:  # two keys to one row meet at that row
            near, far = near[:-1], far[:-1]
        back = [Edge(relation, inverse=True) for _, relation in reversed(far)]
        return (*(Edge(relation) for _, relation in near), *back[:-1], replace(back[-1], type=far[0][0]))

    def _any(self, table: str, *conditions: Where) -> bool:
        if (plan := Plan(Instances(self.type(table)), conditions, Count())) not in self._found:
            self._found[plan] = self._workspace.query(plan.text(), evidence=0).answers[0] != "0"
        return self._found[plan]

    def _relation(self, type_: str, column: str) -> str:
        headings: dict[str, str] = self._parts[type_]["headings"]
        return next(relation for relation, heading in headings.items() if heading == column)

    def _holders(self, table: str, column: str) -> list[tuple[str, str]]:
        """The types and relations on the way from a row to a cell's value."""
        holders = [(self.type(table), self._relation(self.type(table), column))]
        while True:
            type_, relation = holders[-1]
            key = next((it for it in self._keys[type_] if it["relation"] == relation), None)
            if key is None:
                return holders
            holders.append((key["to"], key["keys"][0]))
