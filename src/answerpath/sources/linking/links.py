"""Keeping the links between sources up to date.

Links are always worked out from the sources as they were read, so they depend on which sources there are, and
never on the order in which those came or went. A stored sketch of each table says which others a change can
concern. Only those are read, and only a source whose links change is written again.
"""

import hashlib
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from answerpath.core.records import SourceData
from answerpath.core.terms import Kind
from answerpath.sources.linking.linker import Linker
from answerpath.sources.linking.loading import is_small, load_graph, load_tables
from answerpath.sources.linking.neighbours import Neighbours, Place, pack, partners, unpack
from answerpath.sources.linking.relabel import as_read, linked
from answerpath.sources.linking.resolving import Resolver
from answerpath.sources.linking.sketches import Sketch, sketch_of, sketch_of_large_graph
from answerpath.sources.linking.targets import GRAPHS, TABLES, Target


class Relinking:
    """One change to the sources. `readings` are by source key, and `changed` are the keys just written.

    `stored` is the last change's `sketches`. Without it every source is read, to the same end.
    """

    def __init__(
        self,
        readings: Mapping[str, Mapping[str, Any]],
        read: Callable[[str], SourceData],
        changed: Collection[str],
        stored: bytes | None,
    ) -> None:
        self._readings, self._read = readings, read
        self._places = [
            Place(key, at, readings[key].get("fingerprint") or "")
            for key in sorted(readings)
            for at, part in enumerate(readings[key].get("parts", ()))
            if part["shape"] in (*TABLES, *GRAPHS)
        ]
        self._loaded: dict[Place, Target | None] = {}  # None for a graph too large to hold whole
        self._earlier = unpack(stored)
        self._new = [p for p in self._places if p.source in changed or p not in self._earlier]
        self._sketches: dict[Place, Sketch] = {}
        if len(self._places) > 1:
            self._load_small(self._new)
            self._sketches = self._earlier | {place: self._sketch(place) for place in self._new}
            self._sketches = {place: self._sketches[place] for place in self._places}
        self.sketches = pack(self._sketches) if self._sketches else None

    def sources(self) -> Iterator[SourceData]:
        """The sources whose links are out of date, each with its new ones."""
        places, resolver = self._places, Resolver(self._readings)
        numbers = {place: at for at, place in enumerate(dict.fromkeys([*places, *self._earlier]))}
        now, before = (
            Neighbours([numbers[place] for place in sketches], list(sketches.values()))
            for sketches in (self._sketches, self._earlier)
        )
        outdated = now.outdated(before, [numbers[place] for place in self._new])
        keys = {place.source for place, at in numbers.items() if at in outdated} & self._readings.keys()
        due = [at for at, place in enumerate(places) if place.source in keys]
        targets = self._load(sorted(now.context(due)))
        self._separate_databases(targets.values())
        kin, near = (
            {targets[at]: [targets[other] for other in partners(pairs, at)] for at in chosen}
            for pairs, chosen in ((now.kin, list(targets)), (now.near, due))
        )
        Linker(kin, resolver).run(near, {targets[at] for at in now.disputed & targets.keys()})
        for key in [key for key in self._readings if key in keys]:
            if resolver.changes[key].digest() != self._readings[key].get("linked"):
                yield linked(self._read(key), resolver.changes[key])

    def _part(self, place: Place) -> Any:
        return self._readings[place.source]["parts"][place.part]

    def _load_small(self, places: Sequence[Place]) -> None:
        for key, group in groupby((p for p in places if p not in self._loaded), lambda place: place.source):
            read, own = partial(self._read, key), {place.part: place for place in group}
            tables = [at for at, place in own.items() if self._part(place)["shape"] in TABLES]
            found = load_tables(read, tables) if tables else {}
            if len(found) < len(own) and is_small(read()):
                found |= {at: load_graph(read(), self._part(own[at]), None) for at in own.keys() - tables}
            self._loaded.update({place: found.get(at) for at, place in own.items()})

    def _sketch(self, place: Place) -> Sketch:
        if target := self._loaded[place]:
            return sketch_of(target, self._readings[place.source].get("options", {}).get("link", {}))
        return sketch_of_large_graph(self._part(place)["shape"])

    def _load(self, numbers: list[int]) -> dict[int, Target]:
        """Of a large graph, only the entities that go by a name which some table holds."""
        self._load_small([self._places[at] for at in numbers])
        found = {at: self._loaded[self._places[at]] for at in numbers}
        tables = [target for target in found.values() if target and target.is_table]
        wanted = pa.array([], pa.string())
        if None in found.values():
            names = [column.texts.folded for table in tables for column in table.columns.values()]
            names += [table.name_texts for table in tables]
            wanted = pa.chunked_array([some.array for some in names], pa.string()).unique()

        def graph(place: Place) -> Target:
            if not tables:
                return Target(place.source, "", self._part(place))
            return load_graph(self._read(place.source), self._part(place), wanted)

        return {at: target or graph(self._places[at]) for at, target in found.items()}

    def _separate_databases(self, targets: Collection[Target]) -> None:
        """Two files of one name would give their rows the same ids."""
        stored = [table for table in targets if table.in_database]
        parts = map(self._part, self._places if stored else ())
        sharing = Counter(part["scope"] for part in parts if part["shape"] == "rows")
        for key, own in groupby(stored, lambda table: table.source):
            if any(sharing[part.get("scope")] > 1 for part in self._readings[key]["parts"]):
                mark, renamed = hashlib.sha256(key.encode(errors="replace")).hexdigest()[:6], {}
                for facts in map(as_read, self._read(key).facts):
                    # Every row and stand-in has a name.
                    ids = facts["subject"].filter(pc.not_equal(facts["kind"], int(Kind.ENTITY))).unique()
                    renamed.update({id: f"{mark}.{id}" for id in ids.to_pylist()})
                for table in own:
                    table.renamed = renamed
