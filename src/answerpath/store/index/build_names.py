"""Writing a segment's names: the labels to show, and every name by which a node can be found."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.core.terms import Kind
from answerpath.language.names import fold, is_iri, label_rank, name_from_id, split_humps
from answerpath.store.index import arrays
from answerpath.store.index.arrays import ArrayWriter, Flags, Ints
from answerpath.store.index.encode import binary_array, from_parts, to_arrow, to_parts
from answerpath.store.index.name_keys import LONGEST_NAME, FoldedNames
from answerpath.store.index.segment import NameOrigin
from answerpath.store.index.values import VALUE_MARK

LONGEST_VALUE_BYTES = 120
"""A longer text value is prose, not a name."""

_NAMES_AT_ONCE = 1 << 14


@dataclass(frozen=True)
class NameFacts:
    """What names are made from. `labels` and `aliases` are rows; `plain` marks those that name nothing."""

    columns: Mapping[str, Ints]
    languages: list[str]
    labels: Ints
    aliases: Ints
    plain: Flags
    qualifier_values: Ints
    one_source: bool


def write_names(out: ArrayWriter, keys: pa.Array, kinds: Ints, facts: NameFacts) -> None:
    subjects, objects = facts.columns["subject"], facts.columns["object"]
    _write_labels(out, facts, len(keys))
    degrees = np.bincount(subjects[facts.plain], minlength=len(keys))
    degrees += np.bincount(objects[facts.plain], minlength=len(keys))
    used = degrees > 0
    used[subjects] = used[facts.qualifier_values] = True
    # A label can be hidden while its node is not only if they may come from different sources.
    always_labelled = np.zeros(len(keys), np.bool_)
    always_labelled[subjects[facts.labels]] = facts.one_source

    pieces = [*_stated_names(keys, facts), *_own_names(keys, kinds, used, always_labelled)]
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
_Piece = tuple[Ints, Ints, pa.Array]  # nodes, where their names come from, and the folded names


def _write_labels(out: ArrayWriter, facts: NameFacts, nodes: int) -> None:
    rows = facts.labels
    if not len(rows):
        return
    by_language = np.array([*map(label_rank, facts.languages), 0], np.int8)
    ranks = by_language[facts.columns["language"][rows]] if facts.languages else np.zeros(len(rows), np.int8)
    subjects = facts.columns["subject"][rows]
    order = np.lexsort((ranks, subjects))
    out.put("label_starts", arrays.starts_of(np.bincount(subjects, minlength=nodes)))
    out.put("label_rows", rows[order].astype(np.int32))
    out.put("label_ranks", ranks[order])


def _in_pieces(numbers: Ints) -> Iterator[Ints]:
    return (numbers[start : start + _NAMES_AT_ONCE] for start in range(0, len(numbers), _NAMES_AT_ONCE))


def _matching(names: pa.Array, pattern: str) -> Flags:
    flags: Flags = np.from_dlpack(pc.match_substring_regex(names, pattern).cast(pa.uint8())).astype(np.bool_)
    return flags


def _stated_names(keys: pa.Array, facts: NameFacts) -> Iterator[_Piece]:
    for rows in _in_pieces(np.concatenate([facts.labels, facts.aliases])):
        texts = keys.take(to_arrow(facts.columns["object"][rows])).to_pylist()
        names = [
            text[2:] if text.startswith(VALUE_MARK) else name_from_id(text.decode()).encode()
            for text in texts
        ]
        yield facts.columns["subject"][rows], rows, fold_all(binary_array(names))


def _own_names(keys: pa.Array, kinds: Ints, used: Flags, always_labelled: Flags) -> Iterator[_Piece]:
    def piece(nodes: Ints, naming: NameOrigin, names: pa.Array) -> _Piece:
        return nodes, np.full(len(nodes), naming), fold_all(names)

    short = np.diff(to_parts(keys)[1]) <= LONGEST_VALUE_BYTES + 2
    for nodes in _in_pieces(np.flatnonzero(used & short & (kinds == Kind.TEXT))):
        yield piece(nodes, NameOrigin.KEY, pc.binary_replace_slice(keys.take(to_arrow(nodes)), 0, 2, b""))
    for nodes in _in_pieces(np.flatnonzero(used & (kinds == Kind.ENTITY))):
        ids = keys.take(to_arrow(nodes))
        # Only ids with a colon or a hump need a closer look, one at a time.
        doubtful = np.flatnonzero(_matching(ids, ":|[a-z][A-Z]|[A-Z][A-Z][a-z][a-z]"))
        bare = np.ones(len(nodes), np.bool_)
        derived: dict[NameOrigin, dict[int, bytes]] = {NameOrigin.FROM_IRI: {}, NameOrigin.HUMPS: {}}
        for position, raw in zip(doubtful.tolist(), ids.take(to_arrow(doubtful)).to_pylist(), strict=True):
            key, node = raw.decode(), nodes[position]
            blank, iri = key.startswith("_:"), is_iri(key)
            bare[position] = not (blank or iri)
            if not (blank or always_labelled[node]):
                name = name_from_id(key)
                if iri:
                    derived[NameOrigin.FROM_IRI][node] = name.encode()
                if (split := split_humps(name)) != name:
                    derived[NameOrigin.HUMPS][node] = split.encode()
        yield piece(nodes[bare], NameOrigin.KEY, ids.take(to_arrow(np.flatnonzero(bare))))
        for naming, names in derived.items():
            yield piece(np.array(list(names), np.int32), naming, binary_array(list(names.values())))


def _write_tables(out: ArrayWriter, texts: pa.Array) -> None:
    content, starts = to_parts(texts)
    out.put("names", content)
    out.put("names_starts", starts)
    tables: dict[str, list[Ints]] = {"whole_table": [], "word_table": [], "third_table": []}
    letter_sets = np.empty(len(texts), np.uint64)
    for entries in _in_pieces(np.arange(len(texts))):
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
