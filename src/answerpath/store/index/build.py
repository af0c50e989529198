"""Writing a segment: its nodes, its facts, and the adjacency that `segment.Segment` describes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from answerpath.core.records import Role
from answerpath.runtime.progress import report
from answerpath.store.catalog import Source
from answerpath.store.index import arrays
from answerpath.store.index.arrays import NOTHING, ArrayWriter, Flags, Ints
from answerpath.store.index.build_columns import ColumnWriter, loose_blocks
from answerpath.store.index.build_names import NameFacts, write_names
from answerpath.store.index.build_nodes import write_nodes
from answerpath.store.index.encode import NOTES, FactEncoder, Facts, Qualifiers
from answerpath.store.index.segment import MENTIONS, NAMING_ROLES, Segment
from answerpath.store.index.series import SeriesWriter, is_rising, repeated, step_of
from answerpath.store.index.strings import checksums, write_strings

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_ROLES = list(Role)
_NAMING = np.array([role in NAMING_ROLES for role in _ROLES])


def write_segment(
    path: Path, encoder: FactEncoder, sources: Sequence[tuple[Source, int]], earlier: Sequence[Segment]
) -> None:
    """`sources` are those whose rows the encoder holds, in order, each with its number of rows."""
    report("indexing values", 0, encoder.rows)
    nodes = encoder.finish()
    loose, columns = encoder.loose, encoder.columns
    relations, languages = (
        [text.decode() for text in encoder.dictionaries[name].strings.to_pylist()]
        for name in ("relation", "language")
    )
    source_starts = arrays.starts_of(np.array([rows for _, rows in sources]))
    owners = (source_starts.searchsorted([column.start for column in columns], "right") - 1).tolist()
    with path.open("wb") as file:
        out = ArrayWriter(file)
        series = SeriesWriter(out)
        out.put("source_starts", source_starts)
        write_nodes(out, nodes, earlier)
        for name in NOTES:
            write_strings(out, name, encoder.dictionaries[name].strings)
        _add_variants(encoder)
        for name, numbers in loose.fields.items():
            out.put(f"fact_{name}", numbers)
        loose.fields.pop("line", None)
        _mark_repeats([loose, *_may_repeat(loose, columns, owners, source_starts)], source_starts)

        report("indexing facts", 0, encoder.rows)
        naming = NameFacts(len(nodes.kinds), languages, encoder.qualifiers.values, len(sources) == 1)
        kept = np.ones(len(loose), np.bool_) if loose.kept is None else loose.kept
        lanes = _Lanes(loose, kept, relations, encoder.qualifiers)
        counts = _write_adjacency(out, lanes, len(nodes.kinds), source_starts)
        roles = _roles(loose, relations, [source for source, _ in sources], source_starts)
        naming.add_degrees(loose, kept & ~_NAMING[roles])
        for role in (Role.LABEL, Role.ALIAS):
            naming.add_names(loose, np.flatnonzero(kept & (roles == _ROLES.index(role))), role)

        numbered = {lane: number for number, lane in enumerate(lanes.names)}
        del lanes, roles, kept
        writer, done = ColumnWriter(series, len(nodes.kinds), numbered, counts), len(loose)
        for column, owner in zip(columns, owners, strict=True):
            report("indexing facts", done, encoder.rows)
            relation = relations[column.fields["relation"][0]]
            role = sources[owner][0].roles.get(relation, Role.PLAIN)
            writer.put(
                column, owner, relation, encoder.qualifiers, None if role in NAMING_ROLES else naming.degrees
            )
            if role in NAMING_ROLES:
                positions = np.arange(len(column), dtype=np.int32)
                naming.add_names(column, positions if column.kept is None else positions[column.kept], role)
            done += len(column)
        writer.finish(out)
        naming.subjects[loose.fields["subject"]] = True
        out.finish(
            {
                "sources": [source.id for source, _ in sources],
                "lanes": list(numbered),
                "counts": [sorted(by_source.items()) for by_source in counts],
                "blocks": sorted(writer.blocks + loose_blocks(loose, columns), key=lambda it: it["start"]),
                "ways": writer.ways,
                "serials": write_names(out, series, nodes, naming),
            }
        )


def _add_variants(encoder: FactEncoder) -> None:
    """A hash of each row's language and qualifiers, which make it a different fact. 0 for neither."""
    for name in ("language", "qualifiers"):
        hashes = np.append(checksums(encoder.dictionaries[name].strings), np.uint32(0))
        for fields in (facts.fields for facts in (encoder.loose, *encoder.columns) if name in facts.fields):
            texts = fields[name]
            own = repeated(hashes[texts[0]], len(texts), np.uint32) if step_of(texts) == 0 else hashes[texts]
            fields["variant"] = fields["variant"] ^ own if "variant" in fields else own


def _may_repeat(
    loose: Facts, columns: Sequence[Facts], owners: list[int], source_starts: Ints
) -> list[Facts]:
    """The columns that have a subject twice, or whose source has other facts of the same relation."""
    places = [
        (owner, int(column.fields["relation"][0])) for column, owner in zip(columns, owners, strict=True)
    ]
    stated, cuts = Counter(places), loose.before(source_starts)
    for owner in set(owners):
        relations = arrays.distinct(loose.fields["relation"][cuts[owner] : cuts[owner + 1]])
        stated.update((owner, relation) for relation in relations.tolist())

    def has_twice(subjects: Ints) -> bool:
        return not is_rising(subjects) and len(arrays.distinct(subjects, subjects.max() + 1)) < len(subjects)

    return [
        column
        for column, place in zip(columns, places, strict=True)
        if stated[place] > 1 or has_twice(column.fields["subject"])
    ]


def _mark_repeats(every: Sequence[Facts], source_starts: Ints) -> None:
    """Set `kept` where some rows say again what an earlier row of the same source said."""
    hashes = [arrays.pack(facts.fields["subject"], facts.fields["object"]) for facts in every]
    for own, facts in zip(hashes, every, strict=True):
        own *= _MIXER
        np.add(own, facts.fields["relation"], out=own, dtype=np.uint64, casting="unsafe")
    ordered = np.concatenate(hashes)
    ordered.sort()
    twice = ordered[1:][ordered[1:] == ordered[:-1]]
    del ordered
    if not len(twice):
        return
    # A coarse filter first: a binary search for every row would cost more than the sort.
    marks = np.zeros(1 << 22, np.bool_)
    marks[arrays.high(twice).view(np.uint32) >> 10] = True
    suspects = []
    for own, facts in zip(hashes, every, strict=True):
        positions = np.flatnonzero(marks[arrays.high(own).view(np.uint32) >> 10])
        suspects.append((facts, positions[arrays.locate(twice, own[positions])[1]]))
    rows = np.concatenate([facts.rows_at(positions) for facts, positions in suspects])
    parts = [
        np.concatenate([facts.fields.get(name, repeated(0, len(facts)))[at] for facts, at in suspects])
        for name in ("subject", "relation", "object", "variant")
    ]
    parts.append(source_starts.searchsorted(rows, "right"))
    order = np.lexsort([rows, *parts])
    first = np.empty(len(rows), np.bool_)
    first[order] = np.any([arrays.firsts(part[order]) for part in parts], axis=0)
    cuts = np.cumsum([len(positions) for _, positions in suspects])
    for (facts, positions), own in zip(suspects, np.split(first, cuts[:-1]), strict=True):
        if not own.all():
            facts.kept = np.ones(len(facts), np.bool_)
            facts.kept[positions] = own


def _roles(loose: Facts, relations: list[str], sources: Sequence[Source], source_starts: Ints) -> Ints:
    """Each loose fact's role, as its own source gave it."""
    positions = {relation: position for position, relation in enumerate(relations)}
    numbers, cuts = loose.fields["relation"], loose.before(source_starts)
    roles = np.full(len(numbers), _ROLES.index(Role.PLAIN), np.int8)
    for source, start, end in zip(sources, cuts[:-1], cuts[1:], strict=True):
        if source.roles:
            table = np.full(len(relations), _ROLES.index(Role.PLAIN), np.int8)
            for relation in source.roles.keys() & positions.keys():
                table[positions[relation]] = _ROLES.index(source.roles[relation])
            roles[start:end] = table[numbers[start:end]]
    return roles


class _Lanes:
    """The loose facts by lane: one for each relation, one for each of its qualifiers, and `MENTIONS`."""

    def __init__(self, loose: Facts, kept: Flags, relations: list[str], properties: Qualifiers) -> None:
        columns, self._rows_at = loose.fields, loose.rows_at
        self._subjects, self._objects = columns["subject"], columns["object"]
        self.names = [(relation, "") for relation in relations]
        order = arrays.low(arrays.sorted_with_positions(columns["relation"]))
        order = order[kept[order]]
        cuts = np.bincount(columns["relation"][kept], minlength=len(relations)).cumsum()
        self._plain = np.split(order, cuts[:-1])
        self._qualified: list[tuple[Ints, Ints]] = []
        self._mentions = (NOTHING, NOTHING)
        if "qualifiers" in columns and (qualifiers := properties.of(columns["qualifiers"])).owners.size:
            stated = kept[qualifiers.owners]
            rows, values = self._mentions = qualifiers.owners[stated], qualifiers.values[stated]
            lanes = arrays.pack(columns["relation"][rows], qualifiers.name_numbers[stated])
            order = lanes.argsort(kind="stable")
            for members in np.split(order, np.flatnonzero(arrays.firsts(lanes[order])))[1:]:
                relation, name = divmod(int(lanes[members[0]]), 1 << 32)
                if qualifiers.names[name]:
                    self.names.append((relations[relation], qualifiers.names[name]))
                    self._qualified.append((rows[members], values[members]))
            self.names.append(MENTIONS)
        two_way = int(kept.sum()) + sum(len(rows) for rows, _ in self._qualified)
        self.size = 2 * two_way + len(self._mentions[0])

    def edges(self) -> Iterator[tuple[Ints, Ints, Ints]]:
        """The rows, heads and targets of each lane, forwards and then backwards."""
        for facts in self._plain:
            rows, subjects, objects = self._rows_at(facts), self._subjects[facts], self._objects[facts]
            yield rows, subjects, objects
            yield rows, objects, subjects
        for facts, values in self._qualified:
            yield self._rows_at(facts), self._subjects[facts], values
            yield self._rows_at(facts), self._objects[facts], values
        if MENTIONS in self.names[-1:]:
            facts, values = self._mentions
            yield self._rows_at(facts), values, self._subjects[facts]
            yield NOTHING, NOTHING, NOTHING


def _write_adjacency(out: ArrayWriter, lanes: _Lanes, nodes: int, source_starts: Ints) -> list[Counter[int]]:
    """Return, for each lane, the sources that have facts in it and how many."""
    all_targets, all_rows, all_heads = (np.empty(lanes.size, np.int32) for _ in range(3))
    group_starts = np.empty(lanes.size + 1, np.int32 if lanes.size < 2**31 else np.int64)
    edge_starts, counts = [0], []
    filled = 0
    for edge, (rows, heads, targets) in enumerate(lanes.edges()):
        if edge % 2 == 0:
            by_source = np.diff(rows.searchsorted(source_starts))
            counts.append(Counter({at: int(by_source[at]) for at in np.flatnonzero(by_source).tolist()}))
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
    out.put("node_starts", arrays.starts_of(np.bincount(arrays.high(ordered), minlength=nodes)))
    node_groups = arrays.low(ordered).copy()
    del ordered
    out.put("node_groups", node_groups)
    edges = np.arange(len(edge_starts) - 1, dtype=np.uint16 if len(edge_starts) <= 2**16 else np.int32)
    out.put("node_edges", edges.repeat(np.diff(edge_starts))[node_groups])
    return counts
