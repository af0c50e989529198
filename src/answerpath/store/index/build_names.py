"""Writing a segment's names: the labels to show, and every name by which a node can be found."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.core.columns import to_arrow
from answerpath.core.records import Role
from answerpath.core.terms import Kind
from answerpath.language.names import fold, is_iri, label_rank, name_from_id, split_humps
from answerpath.runtime.progress import report
from answerpath.store.index import arrays
from answerpath.store.index.arrays import ArrayWriter, Flags, Ints
from answerpath.store.index.encode import Facts
from answerpath.store.index.name_keys import LONGEST_NAME, FoldedNames
from answerpath.store.index.node_keys import NodeKeys, SerialKeys
from answerpath.store.index.segment import NameOrigin
from answerpath.store.index.serials import best_first
from answerpath.store.index.series import SeriesWriter, as_index, is_rising, repeated
from answerpath.store.index.strings import binary_array, from_parts, matching, to_parts, write_strings
from answerpath.store.index.values import VALUE_MARK

LONGEST_VALUE_BYTES = 120
"""A longer text value is prose, not a name."""

_NAMES_AT_ONCE = 1 << 14
_BYTES_AT_ONCE = 1 << 16  # so that the sums of their hashes stay in the processor's cache
BEST_KEPT = 256  # of a serial's names; a lookup that wants more ranks them all


class _Stated(NamedTuple):
    """Facts that name their subjects. A rank is that of the name's language."""

    rows: Ints
    subjects: Ints
    objects: Ints
    ranks: Ints


class NameFacts:
    """Gathers what names are made from."""

    def __init__(self, nodes: int, languages: list[str], qualifier_values: Ints, one_source: bool) -> None:
        self.degrees = np.zeros(nodes, np.int32)  # the facts that hold each node, and do not name anything
        self.subjects = np.zeros(nodes, np.bool_)  # at least those of such other facts
        self.qualifier_values, self.one_source = qualifier_values, one_source
        self._ranks = np.array([*map(label_rank, languages), 0], np.int8)
        self._stated: dict[Role, list[_Stated]] = {Role.LABEL: [], Role.ALIAS: []}

    def add_degrees(self, facts: Facts, chosen: Flags) -> None:
        for side in ("subject", "object") if len(facts) else ():
            self.degrees += np.bincount(facts.fields[side][chosen], minlength=len(self.degrees))

    def add_names(self, facts: Facts, positions: Ints, role: Role) -> None:
        subjects = facts.fields["subject"].take(positions)
        self.subjects[subjects] = True
        if role in self._stated:
            ranks = self._ranks[facts.fields.get("language", repeated(-1, len(facts)))[positions]]
            rows = facts.rows_at(positions).astype(np.int32, copy=False)
            self._stated[role].append(_Stated(rows, subjects, facts.fields["object"].take(positions), ranks))

    def stated(self, role: Role) -> _Stated:
        """In the order of their rows."""
        stated = _Stated(*map(np.concatenate, zip(*self._stated.pop(role), strict=True)))
        return stated if is_rising(stated.rows) else _some(stated, stated.rows.argsort(kind="stable"))


def _some(stated: _Stated, chosen: Ints | slice) -> _Stated:
    return _Stated(*(part[chosen] for part in stated))


def write_names(
    out: ArrayWriter, series: SeriesWriter, known: NodeKeys, facts: NameFacts
) -> list[dict[str, Any]]:
    """Return the details of the serials."""
    keys, degrees = known.strings, facts.degrees
    labels, aliases = facts.stated(Role.LABEL), facts.stated(Role.ALIAS)
    _write_labels(out, labels, len(keys))
    used = (degrees > 0) | facts.subjects
    used[facts.qualifier_values] = True
    # A label can be hidden while its node is not only if they may come from different sources.
    always_labelled = np.zeros(len(keys), np.bool_)
    always_labelled[labels.subjects] = facts.one_source
    stated = _Stated(*map(np.concatenate, zip(labels, aliases, strict=True))) if len(aliases.rows) else labels

    serials = []
    if known.serials:
        out.put("degrees", degrees)
        stated, by_serial = _by_serial(stated, known)
        for serial, (own, places) in zip(known.serials, by_serial, strict=True):
            for name, *members in _serial_names(serial, own, places, used, always_labelled):
                serials += _write_serial(series, fold(name), serial.width, degrees, *members)
            used[as_index(serial.nodes)] = False

    pieces = [*_stated_names(keys, stated), *_own_names(keys, known.kinds, used, always_labelled)]
    nodes = np.concatenate([np.empty(0, np.int32), *(piece[0] for piece in pieces)], dtype=np.int32)
    origins = np.concatenate([np.empty(0, np.int32), *(piece[1] for piece in pieces)], dtype=np.int32)
    texts = pa.concat_arrays([binary_array([]), *(piece[2] for piece in pieces)])
    del pieces
    lengths = np.diff(to_parts(texts)[1])
    usable = np.flatnonzero((lengths > 1) & (lengths <= LONGEST_NAME + 1))
    # The best connected come first, so that a lookup can stop early.
    order = usable[arrays.low(arrays.sorted_with_positions(degrees.max() - degrees[nodes[usable]]))]
    out.put("name_nodes", nodes[order])
    out.put("name_origins", origins[order])
    _write_tables(out, texts.take(to_arrow(order)))
    return serials


def _by_serial(stated: _Stated, known: NodeKeys) -> tuple[_Stated, list[tuple[_Stated, Ints]]]:
    """The facts whose name is in no serial, and for each serial its own, with their places in it."""
    starts = arrays.starts_of(np.array([len(serial.nodes) for serial in known.serials]))
    members = np.full(len(known.kinds), -1, np.int32)  # counted through all the serials
    for serial, start in zip(known.serials, starts, strict=False):
        members[as_index(serial.nodes)] = np.arange(start, start + len(serial.nodes), dtype=np.int32)
    places = members.take(stated.objects)
    if (places[1:] < places[:-1]).any():
        order = arrays.low(arrays.sorted_with_positions(places + 1))
        stated, places = _some(stated, order), places[order]
    cuts = places.searchsorted(starts)
    parts = [slice(*ends) for ends in pairwise(cuts)]
    by_serial = [
        (_some(stated, part), places[part] - start) for part, start in zip(parts, starts, strict=False)
    ]
    return _some(stated, slice(cuts[0])), by_serial


def _serial_names(
    serial: SerialKeys, stated: _Stated, places: Ints, used: Flags, always_labelled: Flags
) -> Iterator[tuple[str, Ints, Ints, Ints]]:
    """Each name of the key whose number is 0, with the numbers, nodes and origins of all such names."""
    key, index = serial.stem + b"0" * serial.width, as_index(serial.nodes)
    yield _stated_name(key).decode(), serial.numbers.take(places), stated.subjects, stated.rows
    if not key.startswith(VALUE_MARK):
        names = _names_of_id(key.decode())
    else:
        names = {NameOrigin.KEY: key[2:].decode()} if len(key) <= LONGEST_VALUE_BYTES + 2 else {}
    for origin, name in names.items():
        chosen = used[index] if origin == NameOrigin.KEY else used[index] & ~always_labelled[index]
        yield name, serial.numbers[chosen], serial.nodes[chosen], repeated(origin, int(chosen.sum()))


def _write_serial(
    series: SeriesWriter, name: str, width: int, degrees: Ints, numbers: Ints, nodes: Ints, origins: Ints
) -> list[dict[str, Any]]:
    if not len(numbers) or len(name.encode()) > LONGEST_NAME:
        return []
    if (numbers[1:] < numbers[:-1]).any():
        order = (
            arrays.low(arrays.sorted_with_positions(numbers)) if numbers.itemsize == 4 else numbers.argsort()
        )
        numbers, nodes, origins = numbers[order], nodes[order], origins[order]
    own = degrees.take(nodes)
    # Only those that may be among the best are ranked: the others have a lower degree, or come later.
    ranks = arrays.pack(own.max() - own, origins if origins[0] >= 0 else nodes)
    kept = min(BEST_KEPT, len(ranks))
    best = np.flatnonzero(ranks <= np.partition(ranks, kept - 1)[kept - 1])
    parts = {
        "nodes": nodes,
        "origins": origins,
        "best": best_first(best, nodes[best], origins[best], degrees),
    }
    stored = {part: series.put(values, once=True) for part, values in parts.items()}
    stored["numbers"] = series.put(numbers, searched=True, once=True)
    return [{"stem": name[:-width], "width": width, **stored}]


def fold_all(names: pa.Array) -> pa.Array:
    """`fold` of each name, with a line end after it. ASCII names are folded together, as bytes."""
    content, starts = to_parts(names)
    lines = np.insert(_ASCII_FOLDING[content], starts[1:], _END)
    lines = lines[lines != _DROPPED]
    follows_word = np.concatenate([[False], lines[:-1] > _SPACE])
    lines = lines[(lines != _SPACE) | follows_word]
    lines = lines[(lines != _SPACE) | (np.roll(lines, -1) != _END)]
    folded = from_parts(lines, np.concatenate([[0], np.flatnonzero(lines == _END) + 1]))
    others = np.unique(starts.searchsorted(np.flatnonzero(content > 127), "right") - 1)
    if not len(others):
        return folded
    slow = [fold(name.decode()).encode() + b"\n" for name in names.take(to_arrow(others)).to_pylist()]
    positions = np.arange(len(names))
    positions[others] = len(names) + np.arange(len(others))
    return pa.concat_arrays([folded, binary_array(slow)]).take(to_arrow(positions))


def _ascii_folding() -> Ints:
    """What `fold` makes of each ASCII character inside a word."""
    folded = [fold(f"a{chr(code)}a")[1:-1] for code in range(128)]
    return np.array([ord(text) if text else _DROPPED for text in folded] + [_DROPPED] * 128, np.uint8)


_DROPPED, _END, _SPACE = 0, ord("\n"), ord(" ")
_ASCII_FOLDING = _ascii_folding()
_DOUBTFUL = "^(_|urn|tag|mailto|did):|://|[a-z][A-Z]|[A-Z][A-Z][a-z][a-z]"
_Piece = tuple[Ints, Ints, pa.Array]  # nodes, where their names come from, and the folded names


def _write_labels(out: ArrayWriter, labels: _Stated, nodes: int) -> None:
    if not len(labels.rows):
        return
    if not is_rising(labels.subjects):
        labels = _some(labels, np.lexsort((labels.ranks, labels.subjects)))
    out.put("label_starts", arrays.starts_of(np.bincount(labels.subjects, minlength=nodes)))
    out.put("label_rows", labels.rows)
    out.put("label_ranks", labels.ranks)


def _in_pieces(numbers: Ints) -> Iterator[Ints]:
    return (numbers[start : start + _NAMES_AT_ONCE] for start in range(0, len(numbers), _NAMES_AT_ONCE))


def _stated_name(key: bytes) -> bytes:
    return key[2:] if key.startswith(VALUE_MARK) else name_from_id(key.decode()).encode()


def _stated_names(keys: pa.Array, stated: _Stated) -> Iterator[_Piece]:
    for some in _in_pieces(np.arange(len(stated.rows))):
        names = list(map(_stated_name, keys.take(to_arrow(stated.objects[some])).to_pylist()))
        yield stated.subjects[some], stated.rows[some], fold_all(binary_array(names))


def _names_of_id(key: str) -> dict[NameOrigin, str]:
    if key.startswith("_:"):
        return {}
    name = name_from_id(key)
    names = {NameOrigin.FROM_IRI if is_iri(key) else NameOrigin.KEY: name}
    if (split := split_humps(name)) != name:
        names[NameOrigin.HUMPS] = split
    return names


def _own_names(keys: pa.Array, kinds: Ints, used: Flags, always_labelled: Flags) -> Iterator[_Piece]:
    def piece(nodes: Ints, naming: NameOrigin, names: pa.Array) -> _Piece:
        return nodes, np.full(len(nodes), naming), fold_all(names)

    short = np.diff(to_parts(keys)[1]) <= LONGEST_VALUE_BYTES + 2
    for nodes in _in_pieces(np.flatnonzero(used & short & (kinds == Kind.TEXT))):
        yield piece(nodes, NameOrigin.KEY, pc.binary_replace_slice(keys.take(to_arrow(nodes)), 0, 2, b""))
    for nodes in _in_pieces(np.flatnonzero(used & (kinds == Kind.ENTITY))):
        ids = keys.take(to_arrow(nodes))
        # Only blank nodes, IRIs and ids with a hump need a closer look, one at a time.
        doubtful = np.flatnonzero(matching(ids, _DOUBTFUL))
        bare = np.ones(len(nodes), np.bool_)
        derived: dict[NameOrigin, dict[int, bytes]] = {NameOrigin.FROM_IRI: {}, NameOrigin.HUMPS: {}}
        for position, raw in zip(doubtful.tolist(), ids.take(to_arrow(doubtful)).to_pylist(), strict=True):
            key, node = raw.decode(), nodes[position]
            if always_labelled[node]:
                bare[position] = not (key.startswith("_:") or is_iri(key))
                continue
            names = _names_of_id(key)
            bare[position] = names.pop(NameOrigin.KEY, None) is not None
            for origin, name in names.items():
                derived[origin][node] = name.encode()
        yield piece(nodes[bare], NameOrigin.KEY, ids.take(to_arrow(np.flatnonzero(bare))))
        for naming, by_node in derived.items():
            yield piece(np.array(list(by_node), np.int32), naming, binary_array(list(by_node.values())))


def _write_tables(out: ArrayWriter, texts: pa.Array) -> None:
    content, starts = to_parts(texts)
    write_strings(out, "names", texts)
    tables: dict[str, list[Ints]] = {"whole_table": [], "word_table": [], "third_table": []}
    letter_sets = np.empty(len(texts), np.uint64)
    cuts = starts.searchsorted(np.arange(0, starts[-1], _BYTES_AT_ONCE - LONGEST_NAME - 2))
    for entries in filter(len, np.split(np.arange(len(texts)), cuts)):
        report("indexing names", entries[0], len(texts))
        names = FoldedNames(content[starts[entries[0]] : starts[entries[-1] + 1]].tobytes().decode())
        words, owners = names.words()
        tables["whole_table"].append(arrays.pack(names.whole(), entries))
        tables["word_table"].append(arrays.pack(words, entries[owners]))
        tables["third_table"].extend(arrays.pack(hashes, entries) for hashes in names.thirds())
        letter_sets[entries] = names.letter_sets()
    out.put("letter_sets", letter_sets)
    for name, pieces in tables.items():
        table = np.concatenate([np.empty(0, np.uint64), *pieces])
        pieces.clear()
        table.sort()
        out.put(name, table)
