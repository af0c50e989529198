"""Which tables can matter to which, from their sketches alone. So a change costs only the tables near it."""

from __future__ import annotations

import io
import json
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from answerpath.sources.linking.sketches import EVERYTHING, Sketch

VERSION = 1  # of the sketches and of the rules. Under another, every link is worked out again.
CROWD = 32  # tables. What more of them offer, as they do the key 1, points to none.


class Place(NamedTuple):
    """A table or graph: its source's key, its position among that source's parts, and the source's mark."""

    source: str
    part: int
    mark: str


def pack(sketches: Mapping[Place, Sketch]) -> bytes:
    file = io.BytesIO()
    file.write(json.dumps([VERSION, list(sketches)]).encode() + b"\n")
    for lists in zip(*sketches.values(), strict=True):
        np.save(file, np.array(list(map(len, lists)), np.uint32))
        np.save(file, np.concatenate(lists))
    return file.getvalue()


def unpack(stored: bytes | None) -> dict[Place, Sketch]:
    file = io.BytesIO(stored or b"[0, []]")
    version, places = json.loads(file.readline())
    if version != VERSION or not places:
        return {}
    fields = []
    for _ in Sketch._fields:
        ends, hashes = np.load(file).cumsum().tolist(), np.load(file)
        fields.append([hashes[start:end] for start, end in zip([0, *ends], ends, strict=False)])
    return {Place(*place): Sketch(*lists) for place, *lists in zip(places, *fields, strict=True)}


class Neighbours:
    """Tables go by number. A pair of them is one number, with the one that depends in the high half."""

    def __init__(self, numbers: Sequence[int], sketches: Sequence[Sketch]) -> None:
        self._numbers = np.array(numbers, np.int64)
        hashes, holders = self._flat([sketch.offers for sketch in sketches])
        ordered = np.sort(hashes.astype(np.uint64) << np.uint64(32) | holders.astype(np.uint64))
        self._hashes, self._holders = _high(ordered), _low(ordered)
        self.kin = self._pairs([sketch.needs for sketch in sketches])
        self.near = _distinct(np.concatenate([self.kin, self._pairs([sketch.wants for sketch in sketches])]))
        self.disputed = self._disputed([sketch.claims for sketch in sketches])

    def _flat(self, lists: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        hashes = np.concatenate(lists) if lists else np.zeros(0, np.uint64)
        return hashes, self._numbers.repeat(list(map(len, lists)))

    def _pairs(self, lists: Sequence[np.ndarray]) -> np.ndarray:
        hashes, seekers = self._flat(lists)
        starts = self._hashes.searchsorted(hashes, "left")
        counts = self._hashes.searchsorted(hashes, "right") - starts
        counts[counts > CROWD] = 0
        found = np.arange(counts.sum()) + (starts - counts.cumsum() + counts).repeat(counts)
        pairs = [seekers.repeat(counts) << 32 | self._holders[found]]
        for these, those in (
            (seekers[hashes == EVERYTHING], self._numbers),
            (_distinct(seekers), self._holders[self._hashes == EVERYTHING]),
        ):
            pairs.append((these[:, None] << 32 | those).ravel())
        every = _distinct(np.concatenate(pairs))
        return every.compress(_high(every) != _low(every))

    def _disputed(self, lists: Sequence[np.ndarray]) -> set[int]:
        """The tables that share ids with a crowd, which does not agree on what most of them are called."""
        claims, holders = self._flat(lists)
        _, ids, holding = np.unique(_high(claims), return_inverse=True, return_counts=True)
        names = np.unique(_high(_distinct(claims)), return_counts=True)[1]
        crowded = holding[ids] > CROWD
        votes = np.bincount(holders[crowded], np.where(names[ids[crowded]] > 1, 1, -1))
        return set(np.flatnonzero(votes > 0).tolist())

    def outdated(self, before: Neighbours, changed: Collection[int]) -> set[int]:
        """The tables whose links may differ from what they were."""
        moved = {*changed, *(self.disputed ^ before.disputed), *_changers(self.kin, before.kin)}
        moved = _closure(moved, _low(self.kin), _high(self.kin))
        depending = _high(self.near)[np.isin(_low(self.near), list(moved))].tolist()
        return {*moved, *depending, *_changers(self.near, before.near)}

    def context(self, tables: Collection[int]) -> set[int]:
        """These, the tables near them, and all that the ids of those depend on."""
        near = _low(self.near)[np.isin(_high(self.near), list(tables))].tolist()
        return _closure({*tables, *near}, _high(self.kin), _low(self.kin))


def partners(pairs: np.ndarray, table: int) -> list[int]:
    start, end = pairs.searchsorted([table << 32, table + 1 << 32])
    return list(_low(pairs[start:end]).tolist())


def _changers(now: np.ndarray, before: np.ndarray) -> list[int]:
    return list(_high(np.setxor1d(now, before, assume_unique=True)).tolist())


def _closure(start: set[int], origins: np.ndarray, ends: np.ndarray) -> set[int]:
    reached, new = set(start), start
    while new := set(ends[np.isin(origins, list(new))].tolist()) - reached:
        reached |= new
    return reached


def _distinct(numbers: np.ndarray) -> np.ndarray:
    numbers = np.sort(numbers)
    return numbers.compress(np.append(True, numbers[1:] != numbers[:-1])[: len(numbers)])


def _high(pairs: np.ndarray) -> np.ndarray:
    return np.asarray(pairs >> pairs.dtype.type(32), np.int64)


def _low(pairs: np.ndarray) -> np.ndarray:
    return np.asarray(pairs & pairs.dtype.type(0xFFFFFFFF), np.int64)
