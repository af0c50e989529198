"""A table's sketch: hashes of what it can be found by, and of what it looks for in others."""

import os
import zlib
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from answerpath.sources.linking.headings import marks, marks_sought, may_hold_keys, shorts, shorts_sought
from answerpath.sources.linking.resolving import asked_nouns
from answerpath.sources.linking.targets import Column, Target, Texts, name_key
from answerpath.sources.vocabulary import refers_by_role

EVERYTHING = 0  # the one hash of a list that would be too long
_LONGEST = 100_000
_PROBES = 8  # numbers of a column. A table is of interest only if it holds nearly all of them.
_STORED_PROBES = 64  # the same for a database's text
NODE_NOUNS = ("node", "vertice", "vertex", "entity")
_PEOPLE = "people"
_NONE, _NO_CLAIMS = np.zeros(0, np.uint32), np.zeros(0, np.uint64)


class Sketch(NamedTuple):
    """Sorted hashes. Another table matters to this one only if it offers what this one wants or needs."""

    offers: np.ndarray
    wants: np.ndarray  # for its cells to link
    needs: np.ndarray  # for its own rows' ids to be settled
    claims: np.ndarray  # a row's id in the high half, and its name in the low


def sketch_of(target: Target, asked: Mapping[str, str]) -> Sketch:
    """`asked` is the source's `--link`."""
    own = [mark for title in asked.values() for noun in asked_nouns(title) for mark in _noun(noun)]
    sought = [mark for column in target.columns.values() for mark in _sought(column)]
    cells = [some for column in target.columns.values() for some in _probes(target, column)]
    if not target.is_table:
        needs = (
            [*own, *sought, *(mark for noun in NODE_NOUNS for mark in _noun(noun))] if target.columns else []
        )
        return Sketch(
            _hashes(target, [], [target.name_texts]), _NONE, _hashes(target, needs, cells), _NO_CLAIMS
        )
    offered = [mark for way in target.ways for mark in marks(way.called)] + [_PEOPLE] * target.holds_people
    offered += shorts(target.called)
    offers = [target.name_texts, *(way.key_texts for way in target.ways)]
    needed: list[Texts] = []
    claims = _NO_CLAIMS
    if target.in_database:
        offered.append(scope := f"scope {target.part['scope']}")
        sought, own = [*sought, *own], [scope]
    elif target.has_keys and target.has_labels:
        ids = target.labelled.ids.unique()
        needed.append(Texts(pc.binary_join_element_wise("\0", ids, "")))
        offers += needed
        if len(ids) <= _LONGEST:
            pairs = (
                _hash(f"\0{name_key(id)}") << 32 | _hash(name_key(name)) for id, name in target.labels.items()
            )
            claims = np.fromiter(pairs, np.uint64)
    if not target.in_database and (target.is_inner or not target.has_keys):
        needed = [*needed, target.name_texts]
    if key := target.part.get("id") if not target.in_database else None:
        (sought if target.has_labels else own).extend([*marks_sought(key), *shorts_sought(key)])
        cells.append(_largest(target.key_texts, _PROBES))
    sides = ((offered, offers), (sought, cells), (own, needed))
    found, wanted, settled = (_hashes(target, words, texts) for words, texts in sides)
    return Sketch(found, wanted, settled, claims)


def sketch_of_large_graph(shape: str) -> Sketch:
    everything = np.array([EVERYTHING], np.uint32)
    return Sketch(everything, _NONE, everything if shape in ("triples", "edges") else _NONE, _NO_CLAIMS)


def _noun(noun: str) -> list[str]:
    return [f"noun {noun.replace(' ', '')}"]


def _sought(column: Column) -> list[str]:
    heading = column.heading
    return (
        [*marks_sought(heading), *shorts_sought(heading), *[_PEOPLE] * refers_by_role(heading)]
        if column
        else []
    )


def _probes(owner: Target, column: Column) -> list[Texts]:
    texts = _largest(column.texts, _STORED_PROBES) if owner.in_database else column.texts
    if not owner.is_table:  # an edge's end is `film:7` until it is linked
        ends = pc.replace_substring_regex(texts.array, r"^[^:]*:(\d+)$", r"\1")
        return [texts, _largest(Texts(ends), _PROBES), _largest(column.numbers, _PROBES)]
    return [texts, _largest(column.numbers, _PROBES)] if may_hold_keys(column.heading) else [texts]


def _largest(texts: Texts, count: int) -> Texts:
    if len(texts) <= count:
        return texts
    return Texts(texts.array.take(pc.top_k_unstable(texts.array, count)))


def _hash(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace")) or 1


def _hashes(target: Target, words: Iterable[str], cells: list[Texts]) -> np.ndarray:
    """A mark is hashed for the workspace, the folder and the file: it may be rare in only one of them."""
    if sum(map(len, cells)) > _LONGEST:
        return np.array([EVERYTHING], np.uint32)
    places = [_hash(f"\1{place}") for place in ("", os.path.dirname(target.source) + "/", target.source)]
    hashes = {
        zlib.crc32(mark.encode(errors="replace"), place) or 1
        for mark in set(words)
        for place in (places[:1] if mark.startswith("short") else places)
    }
    hashes.update(_hash(name_key(cell)) for some in cells for cell in some.items)
    return np.array(sorted(hashes), np.uint32)
