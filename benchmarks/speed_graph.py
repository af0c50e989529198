"""The seeded graph of the speed benchmark, and the walks that are timed on it."""

from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

RELATIONS = ["member", "supplies", "owns", "advises", "funds", "audits", "insures", "employs"]
NODES, EDGES, HUBS, HUB_DEGREE = 200_000, 1_400_000, 10, 20_000
_SYLLABLES = [first + second for first, second in product("bdfgklmnprstvz", "aeiou")]


@dataclass(frozen=True)
class Generated:
    """Nodes are numbered from 0, the hubs first. A hub's neighbours hang on relation 0."""

    names: pa.Array
    subjects: np.ndarray
    relations: np.ndarray
    objects: np.ndarray

    def table(self) -> pa.Table:
        columns = (
            self.names.take(self.subjects),
            pa.array(RELATIONS).take(self.relations),
            self.names.take(self.objects),
        )
        return pa.table(columns, names=["subject", "relation", "object"])

    def write(self, path: Path, edges: int | None = None) -> None:
        options = pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none")
        pyarrow.csv.write_csv(self.table().slice(0, edges), path, options)


def generate(scale: float = 1, seed: int = 0) -> Generated:
    """A larger graph has more hubs, a smaller one smaller hubs. The rows are in random order."""
    random = np.random.default_rng(seed)
    nodes, hubs, degree = int(NODES * scale), int(HUBS * max(scale, 1)), int(HUB_DEGREE * min(scale, 1))
    plain = int(EDGES * scale) - hubs * degree
    subjects = np.concatenate([np.arange(hubs).repeat(degree), random.integers(nodes, size=plain)])
    relations = np.concatenate([np.zeros(hubs * degree, int), random.integers(len(RELATIONS), size=plain)])
    neighbours = [random.choice(nodes, degree, replace=False) for _ in range(hubs)]
    objects = np.concatenate([*neighbours, random.integers(nodes, size=plain)])
    order = random.permutation(len(subjects))
    words = ["".join(parts).title() for parts in product(_SYLLABLES, repeat=3)]
    pairs = random.choice(len(words) ** 2, nodes, replace=False).tolist()
    names = pa.array([f"{words[pair // len(words)]} {words[pair % len(words)]}" for pair in pairs])
    return Generated(names, subjects[order], relations[order], objects[order])


def walks(count: int) -> list[tuple[int, tuple[int, int, int]]]:
    """Hubs with three relations to follow. No two are alike, so no engine can answer from a cache."""
    ways = list(product(range(1, len(RELATIONS)), repeat=2))
    return [(turn % HUBS, (0, *ways[turn % len(ways)])) for turn in range(count)]
