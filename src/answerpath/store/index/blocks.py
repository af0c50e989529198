"""The facts of a segment, in blocks of rows. A table's column is a block with adjacency of its own."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from answerpath.store.index.arrays import Ints
from answerpath.store.index.series import Series

FIELDS = ("subject", "relation", "object", "line", "locator", "language", "qualifiers", "variant")


class Block:
    """Some rows. A field that none of them has is left out; -1 stands for any other null."""

    def __init__(self, start: int, fields: Mapping[str, Series]) -> None:
        self.start, self.size, self.fields = start, fields["subject"].size, fields
        self.items = {name: series.items for name, series in fields.items()}

    @classmethod
    def of(cls, details: Mapping[str, Any], arrays: Mapping[str, Ints]) -> "Block":
        if "fields" in details:
            return cls(details["start"], {k: Series.of(v, arrays) for k, v in details["fields"].items()})
        first, size = details["loose"]
        stored = {name: arrays[f"fact_{name}"] for name in FIELDS if f"fact_{name}" in arrays}
        fields = {name: Series(size, stored=array[first : first + size]) for name, array in stored.items()}
        return cls(details["start"], fields)


class Way:
    """One edge through one column. A *position* counts the column's facts:

    heads[group], in order        starts[group] -> order[...], the positions of the head's facts
    targets[position]             row_start + position, the fact's row
    """

    def __init__(self, details: Mapping[str, Any], arrays: Mapping[str, Ints]) -> None:
        self.edge: int = details["edge"]
        self.source: int = details["source"]
        self.row_start: int = details["start"]
        self.heads, self.starts, self.order, self.targets = (
            Series.of(details[name], arrays) for name in ("heads", "starts", "order", "targets")
        )

    @cached_property
    def every_head(self) -> Ints:
        return self.heads.whole()

    def size_at(self, head: int) -> int:
        if self.starts.is_count:
            return 1
        group = self.heads.position(head)
        size: int = self.starts.items[group + 1] - self.starts.items[group]
        return size
