"""Keeping the index in step with the sources.

The segments form a stack, large ones first, and each knows the node numbers of those below it. A write
replaces only the top: new sources make a segment, which absorbs those under it that are not much larger. The
facts of a dropped source stay in a large segment, hidden, until they are a good part of it.
"""

import math
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from answerpath.language.names import fold, name_from_id, split_humps
from answerpath.runtime.progress import report
from answerpath.store.catalog import INDEX, Catalog, SegmentEntry, Source
from answerpath.store.data import read_coded_facts
from answerpath.store.files import flush, is_intact, new_id, seal
from answerpath.store.index.segment import Segment

if TYPE_CHECKING:
    from answerpath.store.index.encode import FactEncoder

LAYOUT = 2
_STILL_READ = (1,)  # earlier layouts
SMALL_ROWS = 20_000  # a segment this small is rebuilt by any write that reaches it
SOURCE_ROWS = 200  # opening one more source costs a build about as much as these
GROWTH = 4  # a segment is absorbed by one that is at least a quarter of its size
DEAD_SHARE = 0.25
# A larger source is cut into several segments, which bounds the memory that a build needs.
SEGMENT_ROWS = 16_000_000
SEGMENT_TEXT_BYTES = 192 << 20


def index_version() -> str:
    """Differs when the layout or the rules for names do, so that an index made under others is rebuilt."""
    probe = "http://example.org/a#L'Été_d’ØresundHTMLPage-2%2C & ß½ 東京 कि"
    rules = fold(split_humps(name_from_id(probe.replace(" ", "_")))) + fold("".join(map(chr, range(128))))
    return f"{LAYOUT}-{zlib.crc32(rules.encode()):08x}"


def is_current(folder: Path, catalog: Catalog) -> bool:
    """Whether the index is sound, and covers every source whose data is."""
    sound = _sound_segments(folder, catalog.segments)
    return sound == len(catalog.segments) and not _readable(folder, _missing(catalog, catalog.segments))


def open_segments(folder: Path, entries: Sequence[SegmentEntry]) -> list[Segment]:
    segments: list[Segment] = []
    for entry in entries:
        segments.append(Segment(folder / entry.file.name, segments[-1] if segments else None))
    return segments


def update_index(folder: Path, catalog: Catalog, target: Path) -> tuple[Catalog, list[Segment]]:
    """Write the segments that are needed under `target`. Sources with damaged data are left out."""
    entries = list(catalog.segments[: _segments_to_keep(folder, catalog)])
    segments = open_segments(folder, entries)
    sources = _readable(folder, _missing(catalog, entries))
    for encoder, contents in _encoded(folder, sources):
        from answerpath.store.index.build import write_segment

        name = f"{INDEX}/{new_id()}.segment"
        write_segment(target / name, encoder, contents, segments)
        rows = {source.id: count for source, count in contents}
        entries.append(SegmentEntry(seal(target, name), index_version(), rows))
        flush(target / name)
        flush(target / INDEX)
        segments.append(Segment(target / name, segments[-1] if segments else None))
    return replace(catalog, segments=tuple(entries)), segments


def _sound_segments(folder: Path, entries: Sequence[SegmentEntry]) -> int:
    """How many segments, from the bottom, can be trusted."""
    version = index_version()
    versions = {version, *(f"{layout}-{version.partition('-')[2]}" for layout in _STILL_READ)}
    return len(list(takewhile(lambda it: it.version in versions and is_intact(folder, it.file), entries)))


def _segments_to_keep(folder: Path, catalog: Catalog) -> int:
    entries, live = catalog.segments, {source.id for source in catalog.sources}
    keep = _sound_segments(folder, entries)
    for position, entry in enumerate(entries[:keep]):
        total = sum(entry.rows.values())
        dead = sum(rows for source, rows in entry.rows.items() if source not in live)
        if dead and (_work(entry) <= SMALL_ROWS or dead >= DEAD_SHARE * total):
            keep = position
            break
    while keep:
        below = entries[keep - 1]
        above = entries[keep].rows if keep < len(entries) else ()
        cut_in_two = bool(live.intersection(below.rows, above))
        pending = sum(source.rows for source in _missing(catalog, entries[:keep]))
        size = sum(below.rows.values())
        small = _work(below) <= SMALL_ROWS or size <= GROWTH * pending
        absorbed = pending and small and size + pending <= SEGMENT_ROWS
        if not (cut_in_two or absorbed):
            break
        keep -= 1
    return keep


def _work(entry: SegmentEntry) -> int:
    return sum(entry.rows.values()) + SOURCE_ROWS * len(entry.rows)


def _missing(catalog: Catalog, entries: Sequence[SegmentEntry]) -> list[Source]:
    indexed = {source for entry in entries for source in entry.rows}
    return [source for source in catalog.sources if source.rows and source.id not in indexed]


def _readable(folder: Path, sources: Sequence[Source]) -> list[Source]:
    return [
        source for source in sources if source.fact_file and is_intact(folder, source.fact_file, math.inf)
    ]


def _encoded(
    folder: Path, sources: Sequence[Source]
) -> Iterator[tuple["FactEncoder", list[tuple[Source, int]]]]:
    """The rows of each new segment, and how many of them each source gave."""
    if not sources:
        return
    from answerpath.store.index.encode import FactEncoder

    encoder = FactEncoder()
    rows: Counter[Source] = Counter()
    done, total = 0, sum(source.rows for source in sources)
    for source in sources:
        for batch in read_coded_facts(folder, source, checked=True):
            if encoder.load >= SEGMENT_ROWS or encoder.text_bytes >= SEGMENT_TEXT_BYTES:
                yield encoder, list(rows.items())
                encoder, rows = FactEncoder(), Counter()
            report("gathering facts", done, total)
            encoder.add(batch)
            done += batch.num_rows
            rows[source] += batch.num_rows
    yield encoder, list(rows.items())
