"""Writing a segment: its nodes, its facts, and the adjacency that `segment.Segment` describes."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.core.records import Role
from answerpath.core.terms import Kind
from answerpath.store.catalog import Source
from answerpath.store.index import arrays
from answerpath.store.index.arrays import NOTHING, ArrayWriter, Flags, Ints
from answerpath.store.index.build_names import NameFacts, write_names
from answerpath.store.index.encode import NOTES, FactEncoder, Qualifiers, to_arrow, to_parts
from answerpath.store.index.segment import MENTIONS, NAMING_ROLES, Segment
from answerpath.store.index.values import VALUE_MARK, measure

_STRINGS_AT_ONCE = 1 << 16
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_ROLES = list(Role)


def write_segment(
    path: Path, encoder: FactEncoder, sources: Sequence[tuple[Source, int]], earlier: Sequence[Segment]
) -> None:
    """`sources` are those whose rows the encoder holds, in order, each with its number of rows."""
    columns = encoder.finish()
    qualifiers = encoder.qualifiers(columns["qualifiers"]) if "qualifiers" in columns else None
    relations = [name.decode() for name in encoder.dictionaries["relation"].strings.to_pylist()]
    source_starts = arrays.starts_of(np.array([rows for _, rows in sources]))
    with path.open("wb") as file:
        out = ArrayWriter(file)
        out.put("source_starts", source_starts)
        kinds = _write_nodes(out, encoder.nodes.strings, earlier)
        for name, column in columns.items():
            out.put(f"fact_{name}", column)
        columns.pop("line", None)
        for name in NOTES:
            _write_strings(out, name, encoder.dictionaries[name].strings)
        if (variants := _variants(encoder, columns)) is not None:
            out.put("fact_variant", variants)
        kept = ~_repeats(columns, variants, source_starts)
        roles = _roles(columns["relation"], relations, [source for source, _ in sources], source_starts)
        naming = np.isin(np.arange(len(_ROLES)), [_ROLES.index(role) for role in NAMING_ROLES])[roles]
        lanes = _Lanes(columns, kept, relations, qualifiers)
        counts = _write_adjacency(out, lanes, len(kinds), source_starts)
        languages = [language.decode() for language in encoder.dictionaries["language"].strings.to_pylist()]
        labels, aliases = (
            np.flatnonzero(kept & (roles == _ROLES.index(role))) for role in (Role.LABEL, Role.ALIAS)
        )
        values = qualifiers.values if qualifiers else NOTHING
        facts = NameFacts(columns, languages, labels, aliases, kept & ~naming, values, len(sources) == 1)
        write_names(out, encoder.nodes.strings, kinds, facts)
        out.finish({"sources": [source.id for source, _ in sources], "lanes": lanes.names, "counts": counts})


def _write_strings(out: ArrayWriter, name: str, strings: pa.Array) -> None:
    content, starts = to_parts(strings)
    out.put(name, content)
    out.put(f"{name}_starts", starts)


def _checksums(strings: pa.Array) -> Ints:
    hashes = np.empty(len(strings), np.uint32)
    for start in range(0, len(strings), _STRINGS_AT_ONCE):
        some = strings.slice(start, _STRINGS_AT_ONCE).to_pylist()
        hashes[start : start + len(some)] = np.fromiter(map(zlib.crc32, some), np.uint32, len(some))
    return hashes


def _write_nodes(out: ArrayWriter, keys: pa.Array, earlier: Sequence[Segment]) -> Ints:
    """Return each node's kind."""
    _write_strings(out, "keys", keys)
    content, starts = to_parts(keys)
    long_enough = np.flatnonzero(np.diff(starts) >= 2)
    values = long_enough[content[starts[long_enough]] == VALUE_MARK[0]]
    kinds = np.zeros(len(keys), np.int8)
    kinds[values] = content[starts[values] + 1]
    out.put("kinds", kinds)

    measured, numbers = np.flatnonzero(kinds == Kind.DATE), np.flatnonzero(kinds == Kind.NUMBER)
    magnitudes, precisions = np.full(len(keys), np.nan), np.zeros(len(keys), np.int8)
    try:
        if len(numbers):
            digits = pc.binary_replace_slice(keys.take(to_arrow(numbers)), 0, 2, b"")
            magnitudes[numbers] = np.from_dlpack(digits.cast(pa.large_string()).cast(pa.float64()))
    except pa.ArrowInvalid:
        measured = np.append(measured, numbers)
    for start in range(0, len(measured), _STRINGS_AT_ONCE):
        nodes = measured[start : start + _STRINGS_AT_ONCE]
        measures = [measure(key[2:].decode(), key[1]) for key in keys.take(to_arrow(nodes)).to_pylist()]
        magnitudes[nodes], precisions[nodes] = zip(*measures, strict=True)
    out.put("magnitudes", magnitudes)
    out.put("precisions", precisions)

    hashes = _checksums(keys)
    out.put("key_table", arrays.sorted_with_positions(hashes))
    if earlier:
        shared = np.arange(len(keys), dtype=np.int32) + np.int32(earlier[-1].node_end)
        for segment in earlier:
            for node, other in segment.same_hash(hashes):
                if content[starts[node] : starts[node + 1]].tobytes() == segment.keys.raw(other):
                    shared[node] = segment.shared_node(other)
        order = arrays.sorted_with_positions(shared)
        out.put("shared", shared)
        out.put("shared_sorted", arrays.high(order))
        out.put("shared_order", arrays.low(order))
    return kinds


def _variants(encoder: FactEncoder, columns: Mapping[str, Ints]) -> Ints | None:
    """A hash of each row's language and qualifiers, which make it a different fact. 0 for neither."""
    variants = None
    for name in ("language", "qualifiers"):
        if name in columns:
            hashes = np.append(_checksums(encoder.dictionaries[name].strings), np.uint32(0))[columns[name]]
            variants = hashes if variants is None else variants ^ hashes
    return variants


def _repeats(columns: Mapping[str, Ints], variants: Ints | None, source_starts: Ints) -> Flags:
    """The rows that say again what an earlier row of the same source said."""
    hashes = arrays.pack(columns["subject"], columns["object"])
    hashes *= _MIXER
    np.add(hashes, columns["relation"], out=hashes, dtype=np.uint64, casting="unsafe")
    ordered = np.sort(hashes)
    twice = ordered[1:][ordered[1:] == ordered[:-1]]
    del ordered
    repeats = np.zeros(len(hashes), np.bool_)
    if len(twice):
        # A coarse filter first: a binary search for every row would cost more than the sort.
        marks = np.zeros(1 << 22, np.bool_)
        marks[arrays.high(twice).view(np.uint32) >> 10] = True
        rows = np.flatnonzero(marks[arrays.high(hashes).view(np.uint32) >> 10])
        rows = rows[arrays.locate(twice, hashes[rows])[1]]
        parts = [columns[name][rows] for name in ("subject", "relation", "object")]
        parts.append(source_starts.searchsorted(rows, "right"))
        if variants is not None:
            parts.append(variants[rows])
        order = np.lexsort(parts)
        repeats[rows[order]] = ~np.any([arrays.firsts(part[order]) for part in parts], axis=0)
    return repeats


def _roles(numbers: Ints, relations: list[str], sources: Sequence[Source], source_starts: Ints) -> Ints:
    """Each row's role, as its own source gave it."""
    positions = {relation: position for position, relation in enumerate(relations)}
    roles = np.full(len(numbers), _ROLES.index(Role.PLAIN), np.int8)
    for source, start, end in zip(sources, source_starts[:-1], source_starts[1:], strict=True):
        if source.roles:
            table = np.full(len(relations), _ROLES.index(Role.PLAIN), np.int8)
            for relation in source.roles.keys() & positions.keys():
                table[positions[relation]] = _ROLES.index(source.roles[relation])
            roles[start:end] = table[numbers[start:end]]
    return roles


class _Lanes:
    """The facts by lane: one for each relation, one for each of its qualifiers, and `MENTIONS`."""

    def __init__(
        self, columns: Mapping[str, Ints], kept: Flags, relations: list[str], qualifiers: Qualifiers | None
    ) -> None:
        self._subjects, self._objects = columns["subject"], columns["object"]
        self.names = [(relation, "") for relation in relations]
        order = arrays.low(arrays.sorted_with_positions(columns["relation"]))
        order = order[kept[order]]
        cuts = np.bincount(columns["relation"][kept], minlength=len(relations)).cumsum()
        self._plain = np.split(order, cuts[:-1])
        self._qualified: list[tuple[Ints, Ints]] = []
        self._mentions = (NOTHING, NOTHING)
        if qualifiers and len(qualifiers.rows):
            stated = kept[qualifiers.rows]
            rows, values = self._mentions = qualifiers.rows[stated], qualifiers.values[stated]
            lanes = arrays.pack(columns["relation"][rows], qualifiers.name_numbers[stated])
            order = lanes.argsort(kind="stable")
            for members in np.split(order, np.flatnonzero(arrays.firsts(lanes[order]))[1:]):
                relation, name = divmod(int(lanes[members[0]]), 1 << 32)
                if qualifiers.names[name]:
                    self.names.append((relations[relation], qualifiers.names[name]))
                    self._qualified.append((rows[members], values[members]))
            self.names.append(MENTIONS)
        two_way = int(kept.sum()) + sum(len(rows) for rows, _ in self._qualified)
        self.size = 2 * two_way + len(self._mentions[0])

    def edges(self) -> Iterator[tuple[Ints, Ints, Ints]]:
        """The rows, heads and targets of each lane, forwards and then backwards."""
        for rows in self._plain:
            subjects, objects = self._subjects[rows], self._objects[rows]
            yield rows, subjects, objects
            yield rows, objects, subjects
        for rows, values in self._qualified:
            yield rows, self._subjects[rows], values
            yield rows, self._objects[rows], values
        rows, values = self._mentions
        if len(rows):
            yield rows, values, self._subjects[rows]
            yield NOTHING, NOTHING, NOTHING


def _write_adjacency(
    out: ArrayWriter, lanes: _Lanes, nodes: int, source_starts: Ints
) -> list[list[list[int]]]:
    """Return, for each lane, the sources that have facts in it and how many."""
    all_targets, all_rows, all_heads = (np.empty(lanes.size, np.int32) for _ in range(3))
    group_starts = np.empty(lanes.size + 1, np.int32 if lanes.size < 2**31 else np.int64)
    edge_starts, counts = [0], []
    filled = 0
    for edge, (rows, heads, targets) in enumerate(lanes.edges()):
        if edge % 2 == 0:
            by_source = np.diff(rows.searchsorted(source_starts))
            counts.append([[source, int(by_source[source])] for source in np.flatnonzero(by_source).tolist()])
        ordered = arrays.sorted_with_positions(heads)
        order, heads = arrays.low(ordered).astype(np.intp), arrays.high(ordered)
        all_targets[filled : filled + len(rows)] = targets[order]
        all_rows[filled : filled + len(rows)] = rows[order]
        starts = np.flatnonzero(arrays.firsts(heads))
        groups = slice(edge_starts[-1], edge_starts[-1] + len(starts))
        all_heads[groups], group_starts[groups] = heads[starts], starts + filled
        edge_starts.append(groups.stop)
        filled += len(rows)
    out.put("targets", all_targets)
    out.put("rows", all_rows)
    del all_targets, all_rows
    total = edge_starts[-1]
    group_starts[total] = filled
    out.put("group_starts", group_starts[: total + 1])
    del group_starts
    out.put("edge_starts", np.array(edge_starts, np.int64))
    out.put("heads", all_heads[:total])
    ordered = arrays.sorted_with_positions(all_heads[:total])
    del all_heads
    out.put("node_starts", ordered.searchsorted(np.arange(nodes + 1, dtype=np.uint64) << np.uint64(32)))
    node_groups = arrays.low(ordered).copy()
    del ordered
    out.put("node_groups", node_groups)
    edges = np.arange(len(edge_starts) - 1, dtype=np.uint16 if len(edge_starts) <= 2**16 else np.int32)
    out.put("node_edges", edges.repeat(np.diff(edge_starts))[node_groups])
    return counts
