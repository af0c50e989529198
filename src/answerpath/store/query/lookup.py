"""Finding nodes by name. Hashes propose entries of the name index, and the names themselves confirm them."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

import numpy as np

from answerpath.core.graph import Match
from answerpath.language.names import fold, name_from_id
from answerpath.store.index.arrays import Ints, distinct, hash_runs, locate, low, spans
from answerpath.store.index.name_keys import LONGEST_NAME, FoldedNames, third_salt
from answerpath.store.index.segment import NameOrigin, Segment
from answerpath.store.query.adjacency import Adjacency, Window
from answerpath.store.query.memo import Memo
from answerpath.store.query.nodes import NodeTable

TWO_SLIPS_FROM = 9  # letters
_SPARE = 100
"""Entries go by their degree in a whole segment. Where that is not the true one, weigh this many more."""
_CROWD = 2000
"""With more candidates than this for two slips, first see whether one slip gives enough."""
_MATCHES_KEPT = 50_000

_Found = tuple[int, int]  # slips, and an entry


class Lookup:
    def __init__(self, adjacency: Adjacency, nodes: NodeTable) -> None:
        self._adjacency, self._nodes = adjacency, nodes
        self._windows = adjacency.windows
        self._spare = 0 if len(self._windows) == 1 and self._windows[0].whole else _SPARE
        self._matches: Memo[tuple[int, int], Match] = Memo(_MATCHES_KEPT)

    def find(
        self, phrases: Sequence[str], how: Literal["exact", "part", "near"], limit: int
    ) -> list[list[Match]]:
        folded = [fold(phrase) for phrase in phrases]
        names = [name for name in dict.fromkeys(folded) if 0 < len(name) <= LONGEST_NAME]
        found: dict[str, list[tuple[int, Match]]] = {}
        for window in self._windows if names and limit > 0 else ():
            segment = window.segment
            if how == "near":
                proposals = _near(segment, names, limit + self._spare)
            else:
                proposals = _exact(segment, names) if how == "exact" else _part(segment, names)
            for name, entries in (
                _with_serials(segment, names, how, proposals) if segment.serials else proposals
            ):
                found.setdefault(name, []).extend(self._confirmed(window, entries, limit + self._spare))
        return [_best(found[name], limit) if name in found else [] for name in folded]

    def _confirmed(
        self, window: Window, entries: Iterable[_Found], wanted: int
    ) -> Iterator[tuple[int, Match]]:
        seen = set()
        for slips, entry in entries:
            key = (window.segment.row_start, entry)
            match = self._matches.get(key) or self._match(window, entry)
            if match:
                yield slips, self._matches.keep(key, match)
                seen.add(match.term)
                if len(seen) >= wanted:
                    return

    def _match(self, window: Window, entry: int) -> Match | None:
        """None if the allowed sources do not give the node this name."""
        segment, nodes = window.segment, self._nodes
        own, origin = segment.entry(entry)
        node = segment.shared_node(own)
        if not (window.shows(origin) if origin >= 0 else window.whole or self._adjacency.holds(node)):
            return None
        term, name = nodes.named(node)
        degree = self._adjacency.degree(node)
        if origin >= 0:
            stated = nodes.term(segment.shared_node(segment.object_of(origin)))
            return Match(term, name, stated.key if stated.kind else name_from_id(stated.key), degree)
        if origin == NameOrigin.KEY:
            return Match(term, name, term.key, degree) if degree or not term.kind else None
        return None if nodes.label(node) else Match(term, name, name, degree)


def _best(found: list[tuple[int, Match]], limit: int) -> list[Match]:
    found.sort(key=lambda item: (item[0], -item[1].degree, item[1].term, item[1].matched != item[1].name))
    best: dict[object, Match] = {}
    for _, match in found:
        best.setdefault(match.term, match)
    return list(best.values())[:limit]


def _slips(name: str) -> int:
    return 2 if len(name) - name.count(" ") >= TWO_SLIPS_FROM else 1


def _with_serials(
    segment: Segment, names: list[str], how: str, proposals: Iterable[tuple[str, Iterable[_Found]]]
) -> Iterator[tuple[str, Iterable[_Found]]]:
    """The proposals with the serial names among them, in the order that they would have as plain entries."""

    def rank(found: _Found) -> tuple[int, ...]:
        node, origin = segment.entry(found[1])
        place = (0, origin) if origin >= 0 else (1 if segment.items["kinds"][node] else 1 - origin, node)
        return found[0], -segment.items["degrees"][node], *place

    streams: dict[str, list[Iterable[_Found]]] = {}
    for name in names:
        for serial in segment.serials:
            if how == "near":
                found = serial.near(name, _slips(name))
            else:
                entries = serial.exact(name) if how == "exact" else serial.part(name)
                found = None if entries is None else ((0, entry) for entry in entries)
            if found:
                streams.setdefault(name, []).append(found)
    for name, plain in proposals:
        yield name, heapq.merge(plain, *streams.pop(name), key=rank) if name in streams else plain
    for name, some in streams.items():
        yield name, heapq.merge(*some, key=rank)


def _exact(segment: Segment, names: list[str]) -> Iterator[tuple[str, Iterable[_Found]]]:
    table = segment.arrays["whole_table"]
    starts, ends = hash_runs(table, FoldedNames.of(names).whole())
    for position in (starts < ends).nonzero()[0].tolist():
        line = names[position].encode() + b"\n"
        entries = low(table[starts[position] : ends[position]]).data
        yield names[position], ((0, entry) for entry in entries if segment.names.raw(entry) == line)


def _part(segment: Segment, names: list[str]) -> Iterator[tuple[str, Iterable[_Found]]]:
    table = segment.arrays["word_table"]
    hashes, owners = FoldedNames.of(names).words()
    runs: list[list[tuple[int, int]]] = [[] for _ in names]
    for owner, start, end in zip(
        owners.tolist(), *(run.tolist() for run in hash_runs(table, hashes)), strict=True
    ):
        runs[owner].append((end - start, start))
    for name, words in zip(names, runs, strict=True):
        (size, start), *others = sorted(words)
        if not size:
            continue
        entries = low(table[start : start + size])
        for size, start in others:
            run = table[start : start + size]
            entries = entries[
                locate(run, (run[0] >> np.uint64(32) << np.uint64(32)) | entries.astype(np.uint64))[1]
            ]
        padded = f" {name} ".encode()
        yield (
            name,
            ((0, entry) for entry in entries.data if padded in b" %b " % segment.names.raw(entry)[:-1]),
        )


def _near(segment: Segment, names: list[str], wanted: int) -> Iterator[tuple[str, Iterable[_Found]]]:
    for name, letters in zip(names, FoldedNames.of(names).letter_sets(), strict=True):
        slips = _slips(name)
        starts, lengths = _near_runs(segment, name, slips)
        found: list[_Found] = []
        if slips == 2 and lengths.sum() > _CROWD:
            found = _within(segment, name, letters, 1, *_near_runs(segment, name, 1))
        if len(found) < wanted and lengths.any():
            found = _within(segment, name, letters, slips, starts, lengths)
        yield name, found


def _near_runs(segment: Segment, name: str, slips: int) -> tuple[Ints, Ints]:
    """The runs of the table of thirds that hold every name within so many slips."""
    pieces: list[tuple[str, int, int]] = []  # text, the length of the name sought, and which third of it
    for length in range(max(1, len(name) - slips), len(name) + slips + 1):
        first, second = length // 3, length * 2 // 3
        last = max(0, len(name) - (length - second))
        pieces += (name[:first], length, 0), (name[last:], length, 2)
        shifts = range(max(-first, -slips), slips + 1)
        pieces += ((name[first + shift : second + shift], length, 1) for shift in shifts)
        # Two letters swapped across a cut spoil two thirds with one slip, so try them swapped back.
        if first:
            pieces.append((name[: first - 1] + name[first : first + 1], length, 0))
        if last:
            pieces.append((name[last - 1] + name[last + 1 :], length, 2))
    texts, sought, thirds = zip(*dict.fromkeys(pieces), strict=True)
    folded, which = FoldedNames.of(texts), np.array(thirds)
    hashes = folded.hashes(folded.starts, folded.ends, third_salt(np.array(sought), which))
    starts, ends = hash_runs(segment.arrays["third_table"], hashes)
    lengths = ends - starts
    if slips == 1:  # two thirds are untouched, so the commonest need not be read
        lengths[which == np.bincount(which, lengths).argmax()] = 0
    return starts, lengths


def _within(
    segment: Segment, name: str, letters: np.uint64, slips: int, starts: Ints, lengths: Ints
) -> list[_Found]:
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extract

    arrays = segment.arrays
    entries = low(arrays["third_table"].take(spans(starts, lengths)))
    sets = arrays["letter_sets"].take(entries)
    entries = distinct(
        entries[np.maximum(np.bitwise_count(sets & ~letters), np.bitwise_count(letters & ~sets)) <= slips]
    )
    if not len(entries):
        return []
    starts = arrays["names_starts"].take(entries)
    lines = arrays["names"].take(spans(starts, arrays["names_starts"].take(entries + 1) - starts))
    texts = lines.tobytes().decode().split("\n")[:-1]
    close = extract(name, texts, scorer=OSA.distance, score_cutoff=slips, limit=None)
    return sorted((int(distance), int(entries[position])) for _, distance, position in close)
