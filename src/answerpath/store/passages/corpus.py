"""The passages of a workspace, or of some of its sources, as one index."""

from __future__ import annotations

import math
import zlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from answerpath.core.passages import Passage
from answerpath.store.catalog import Source
from answerpath.store.passages.segment import VERSION, B, PassageSegment, Rows, write_segment
from answerpath.store.snapshot import Snapshot

Floats = NDArray[np.float32]
Derive = Callable[[str, str, Callable[[Path], None]], Path]
"""Finds the folder with this name and key that belongs to a segment, building it if need be."""

_BUCKETS = 16
_LARGE = 100  # documents


@dataclass(frozen=True, slots=True)
class Shard:
    """A segment, with the name of each of its sources, or None for one that may not be used."""

    segment: PassageSegment
    names: Sequence[str | None]
    derive: Derive


def open_corpus(snapshot: Snapshot, sources: Sequence[str] | None = None) -> Corpus:
    """The snapshot's passages, limited to these sources. Segments that do not exist yet are built."""
    allowed = {source.key for source in snapshot.select(sources)}
    parts = []
    for group in _groups([source for source in snapshot.sources if source.documents]):
        names = [source.name if source.key in allowed else None for source in group]
        if any(names):
            derive = partial(snapshot.derived, sources=group)
            build = partial(write_segment, sources=(snapshot.read_documents(source) for source in group))
            parts.append(Shard(PassageSegment(derive("passages", VERSION, build)), names, derive))
    return Corpus(parts)


def _groups(sources: Sequence[Source]) -> list[list[Source]]:
    """Few enough segments to search quickly, such that changing one source rebuilds only its own."""
    ordered = sorted(sources, key=lambda source: (-source.documents, source.key))
    alone = [s for s in ordered[:_BUCKETS] if s.documents >= _LARGE or len(ordered) <= _BUCKETS]
    buckets = defaultdict(list)
    for source in ordered[len(alone) :]:
        buckets[zlib.crc32(source.key.encode("utf-8", "replace")) % _BUCKETS].append(source)
    return [[source] for source in alone] + list(buckets.values())


def _idf(holders: int, total: int) -> float:
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5))


class Corpus:
    """Passages by row number. Those of sources that may not be used are in no result and no statistic."""

    def __init__(self, parts: Sequence[Shard]) -> None:
        self._parts = [part for part in parts if len(part.segment)]
        self._firsts = [0, *accumulate(len(part.segment) for part in self._parts)]
        masks = [np.array([name is not None for name in p.names])[p.segment.owners] for p in self._parts]
        self._masks = [None if mask.all() else mask for mask in masks]
        self.rows = self._firsts[-1]
        """Row numbers are below this."""
        self.size = sum(int(mask.sum()) for mask in masks)
        """How many passages may be used."""
        self._whole = len(self._parts) == 1 and self.size == self.rows
        total = sum(float(p.segment.lengths[mask].sum()) for p, mask in zip(self._parts, masks, strict=True))
        self._stretch = [_stretch(part.segment.lengths, total / max(self.size, 1)) for part in self._parts]

    def passage(self, row: int) -> Passage:
        place = bisect_right(self._firsts, row) - 1
        part, local = self._parts[place], row - self._firsts[place]
        return part.segment.passage(local, part.names[part.segment.owners[local]] or "")

    def following(self, row: int, step: int = 1) -> int | None:
        """The row of the next passage (or with `step` -1 the one before) in the same document."""
        if not 0 <= row + step < self.rows:
            return None
        here, there = self.passage(row), self.passage(row + step)
        return row + step if (here.source, here.document) == (there.source, there.document) else None

    def idf(self, holders: int) -> float:
        """BM25's weight for a term or name that so many passages hold."""
        return _idf(holders, self.size)

    def weights(self, terms: Collection[int]) -> dict[int, tuple[Rows, Floats]]:
        """For each term that occurs, its passages and its BM25 weight in each.

        A segment's weights rest on its own lengths and counts. They are moved to those of the whole corpus
        here, so that scores do not depend on how documents were spread over files.
        """
        if self._whole:
            return self._gather("terms", terms)

        def saturation(place: int, rows: Rows, weights: Floats) -> Floats:
            idf = _idf(len(rows), len(self._parts[place].segment))
            return np.asarray(1 / (1 + (idf / weights - 1) * self._stretch[place][rows]), np.float32)

        found = self._gather("terms", terms, saturation)
        return {term: (rows, values * self.idf(len(rows))) for term, (rows, values) in found.items()}

    def about(self, names: Collection[int]) -> dict[int, tuple[Rows, NDArray[np.int8]]]:
        """For each name key, the passages whose subject it names, and the `Naming` of each."""
        return self._gather("about", names)

    def mentioning(self, names: Collection[int]) -> dict[int, Rows]:
        """For each name key, the passages that mention it."""
        return {key: rows for key, (rows, _) in self._gather("named", names).items()}

    def vectors(self, encoder: str, embed: Callable[[Iterable[Passage], int], Floats]) -> Floats:
        """A vector for each row, zero if it may not be used. Made once for each encoder, and kept on disk."""
        matrices = []
        for part, mask in zip(self._parts, self._masks, strict=True):

            def build(folder: Path, segment: PassageSegment = part.segment) -> None:
                passages = (segment.passage(row, "") for row in range(len(segment)))
                np.save(folder / "vectors.npy", embed(passages, len(segment)).astype(np.float16))

            matrix = np.load(part.derive("vectors", f"{VERSION} {encoder}", build) / "vectors.npy")
            matrices.append(matrix if mask is None else matrix * mask[:, None])
        return np.concatenate(matrices, dtype=np.float32)

    def _gather(
        self, name: str, keys: Collection[int], adjust: Callable[[int, Rows, Any], Any] | None = None
    ) -> dict[int, tuple[Rows, Any]]:
        wanted = np.fromiter(dict.fromkeys(keys), np.uint64)
        if self._whole:
            postings = self._parts[0].segment.postings[name]
            return {key: (rows, values) for key, rows, values in postings.find(wanted)}
        all_rows, all_values = defaultdict(list), defaultdict(list)
        for place, (part, mask) in enumerate(zip(self._parts, self._masks, strict=True)):
            for key, rows, values in part.segment.postings[name].find(wanted):
                values = adjust(place, rows, values) if adjust else values
                if mask is not None:
                    rows, values = rows[mask[rows]], values[mask[rows]]
                if len(rows):
                    all_rows[key].append(rows + self._firsts[place])
                    all_values[key].append(values)
        return {key: (np.concatenate(all_rows[key]), np.concatenate(all_values[key])) for key in all_rows}


def _stretch(lengths: Floats, average: float) -> Floats:
    """How each passage's length penalty changes when the average length is this, not its segment's."""
    own = max(float(lengths.mean()), 1e-9)
    return np.asarray((1 - B + B * lengths / max(average, 1e-9)) / (1 - B + B * lengths / own), np.float32)
