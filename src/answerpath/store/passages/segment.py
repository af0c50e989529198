"""One immutable, memory-mapped part of the passage index, covering the documents of some sources."""

import json
from array import array
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from answerpath.core.passages import Passage
from answerpath.core.records import Document
from answerpath.store.passages.mentions import mentions, subjects
from answerpath.store.passages.split import split
from answerpath.store.passages.words import terms

VERSION = "2"
K1, B = 1.5, 0.75
"""BM25's saturation and length normalisation."""

Rows = NDArray[np.int32]
_POSTING_PARTS = ("keys", "starts", "rows", "values")


def indexed_terms(passage: Passage) -> list[int]:
    """A passage is found by its own words, and by its title, headings and table header."""
    locator = passage.locator or ""
    headings = "" if locator.startswith("page ") else locator
    return terms(f"{passage.title}\n{headings}\n{passage.header}\n{passage.text}")


def write_segment(folder: Path, sources: Iterable[Iterable[Document]]) -> None:
    """Index the documents of each source, into an empty folder."""
    offsets, owners = array("q", [0]), array("i")
    vocabulary: dict[int, int] = {}
    tokens: list[list[int]] = []
    about, named = _Pairs(), _Pairs()
    with open(folder / "passages.jsonl", "wb") as file:
        for owner, documents in enumerate(sources):
            for document in documents:
                passages = split(document, "")
                for p in passages:
                    record = [p.document, p.title, p.text, p.start, p.end, p.locator, p.header]
                    offsets.append(offsets[-1] + file.write(json.dumps(record).encode() + b"\n"))
                    ids = [vocabulary.setdefault(term, len(vocabulary)) for term in indexed_terms(p)]
                    about.add(len(tokens), subjects(p, passages[0]))
                    named.add(len(tokens), dict.fromkeys(mentions(p.text), 1))
                    tokens.append(ids)
                    owners.append(owner)
    np.save(folder / "offsets.npy", np.asarray(offsets))
    np.save(folder / "owners.npy", np.asarray(owners))
    np.save(folder / "lengths.npy", np.array([len(ids) for ids in tokens], np.float32))
    _write_postings(folder, "terms", *_weigh(tokens, vocabulary))
    for name, pairs in (("about", about), ("named", named)):
        _write_postings(folder, name, *map(np.asarray, (pairs.keys, pairs.rows, pairs.values)))


class _Pairs:
    def __init__(self) -> None:
        self.keys, self.rows, self.values = array("Q"), array("i"), array("b")

    def add(self, row: int, found: dict[int, Any]) -> None:
        self.keys.extend(found)
        self.values.extend(found.values())
        self.rows.extend([row] * len(found))


def _weigh(tokens: list[list[int]], vocabulary: dict[int, int]) -> tuple[NDArray[Any], ...]:
    """The term, passage and BM25 weight of every posting."""
    if not vocabulary:
        return np.zeros(0, np.uint64), np.zeros(0, np.int32), np.zeros(0, np.float32)
    import bm25s

    engine = bm25s.BM25(k1=K1, b=B, method="lucene")
    matrix = engine.build_index_from_ids(list(vocabulary.values()), tokens, show_progress=False)
    keys = np.repeat(np.fromiter(vocabulary, np.uint64), np.diff(matrix["indptr"]))
    return keys, matrix["indices"].astype(np.int32), matrix["data"]


def _write_postings(folder: Path, name: str, keys: NDArray[Any], rows: Rows, values: NDArray[Any]) -> None:
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    arrays = (distinct, np.append(starts, len(keys)), rows[order], values[order])
    for part, content in zip(_POSTING_PARTS, arrays, strict=True):
        np.save(folder / f"{name}-{part}.npy", content)


def _load(path: Path) -> NDArray[Any]:
    """Small arrays are read outright, as each mapping holds a file open."""
    return np.asarray(np.load(path, mmap_mode="r" if path.stat().st_size > 1 << 20 else None))


class Postings:
    """For each key, the passages that have it and a value for each."""

    def __init__(self, folder: Path, name: str) -> None:
        self._keys, self._starts, self._rows, self._values = (
            _load(folder / f"{name}-{part}.npy") for part in _POSTING_PARTS
        )

    def find(self, keys: NDArray[np.uint64]) -> Iterator[tuple[int, Rows, NDArray[Any]]]:
        """Each of the keys that is here, with its rows and values."""
        if not len(self._keys):
            return
        places = np.minimum(self._keys.searchsorted(keys), len(self._keys) - 1)
        found = self._keys[places] == keys
        places = places[found]
        bounds = zip(self._starts[places].tolist(), self._starts[places + 1].tolist(), strict=True)
        for key, (start, end) in zip(keys[found].tolist(), bounds, strict=True):
            yield key, self._rows[start:end], self._values[start:end]


class PassageSegment:
    """A written segment. `owners` gives each passage's source, as its place in the list that was indexed."""

    def __init__(self, folder: Path) -> None:
        self.owners: Rows = _load(folder / "owners.npy")
        self.lengths: NDArray[np.float32] = _load(folder / "lengths.npy")
        self.postings = {name: Postings(folder, name) for name in ("terms", "about", "named")}
        self._offsets = _load(folder / "offsets.npy")
        path = folder / "passages.jsonl"
        self._records = np.memmap(path, np.uint8, "r") if len(self.owners) else np.zeros(0, np.uint8)

    def __len__(self) -> int:
        return len(self.owners)

    def passage(self, row: int, source: str) -> Passage:
        record = self._records.data[self._offsets[row] : self._offsets[row + 1]]
        return Passage(source, *json.loads(bytes(record)))
