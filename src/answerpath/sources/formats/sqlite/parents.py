"""Finding the rows that a foreign key refers to."""

import re
import sqlite3
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.core.terms import number_key
from answerpath.sources.formats.sqlite.cells import NULL, Cells, Column, stored
from answerpath.sources.formats.sqlite.schema import Reference

_BETWEEN = "\0\x1f"
_NUMERAL = re.compile(r"[-+]?[0-9]{1,30}(\.[0-9]{0,30})?")


class Parents:
    """The rows of a table by their key. As in SQLite, the parent's columns say how cells are compared."""

    def __init__(self, db: sqlite3.Connection, key: Reference, columns: Sequence[Column]) -> None:
        caseless = db.execute(
            "SELECT part.name FROM pragma_index_list(?) AS list, pragma_index_xinfo(list.name) AS part "
            "WHERE list.[unique] AND part.key AND upper(part.coll) = 'NOCASE'",
            [key.parent.name],
        ).fetchall()
        self._caseless = [(key.parent.headings[at],) in caseless for at in key.keys]
        self._numeric = [columns[at].numbers for at in key.keys]
        self._first: dict[str, int] = {}
        self._others: dict[int, list[int]] = {}  # by the first row that has a key
        start = 0
        for values in key.parent.scan(db, key.keys):
            rows, keys = self._keys(list(map(stored, values)))
            for row, text in zip((rows + start).tolist(), keys, strict=True):
                if (first := self._first.setdefault(text, row)) != row:
                    self._others.setdefault(first, []).append(row)
            start += len(values[0])

    def find(self, columns: Sequence[Cells]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows that have a parent, once for each; those parents; and the rows whose key matches none."""
        rows, keys = self._keys(columns)
        parents = np.fromiter((self._first.get(key, -1) for key in keys), np.int64, len(keys))
        dangling, rows, parents = rows[parents < 0], rows[parents >= 0], parents[parents >= 0]
        if self._others and len(rows):
            groups = [[first, *self._others.get(first, ())] for first in parents.tolist()]
            rows, parents = rows.repeat(list(map(len, groups))), np.concatenate(groups)
        return rows, parents, dangling

    def _keys(self, columns: Sequence[Cells]) -> tuple[np.ndarray, list[str]]:
        """The rows with no NULL in their key, and those keys."""
        rows = np.flatnonzero(np.logical_and.reduce([cells.kinds != NULL for cells in columns]))
        parts = []
        for cells, caseless, numeric in zip(columns, self._caseless, self._numeric, strict=True):
            texts = cells.texts.take(rows)
            if numeric and pc.any(pc.match_substring_regex(texts, r"^\+|^-?0[0-9]|\.([0-9]*0)?$")).as_py():
                texts = pa.array([number_key(t) if _NUMERAL.fullmatch(t) else t for t in texts.to_pylist()])
            parts.append(pc.ascii_lower(texts) if caseless else texts)
        return rows, pc.binary_join_element_wise(*parts, _BETWEEN).to_pylist()
