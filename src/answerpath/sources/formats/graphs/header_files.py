"""Neo4j's import tool takes a header from a file of its own: `movies_header.csv` beside `movies.csv`."""

import re
from pathlib import Path

from answerpath.core.errors import InputError
from answerpath.sources import decoding
from answerpath.sources.formats.delimited import read_delimited
from answerpath.sources.reading import Reading
from answerpath.sources.tables.grid import Grid

_PART = re.compile(r"[-_]?part[-_]?\d+$")
_APOC = re.compile(r"(.*?)\.((?:nodes|relationships)\..*)")
_NEO4J = re.compile(r":(?:START_)?ID\b")
_LARGEST = 1 << 16  # bytes


def with_header_file(grid: Grid, path: Path, reading: Reading) -> Grid:
    """The grid under the header that lies beside its file, if there is one and the grid has none."""
    if reading.options.header_row is not None or _NEO4J.search(",".join(grid.sample[0])):
        return grid
    stem = _PART.sub("", decoding.plain_name(path).stem)
    names = [f"{stem}{gap}{word}.csv" for gap in "_-." for word in ("header", "headers")]
    if apoc := _APOC.fullmatch(stem):
        names.append(f"{apoc[1]}.header.{apoc[2]}.csv")
    for beside in (path.parent / name for name in names):
        header = _header(beside, reading)
        if len(header) == len(grid.header) and _NEO4J.search(",".join(header)):
            grid.name, grid.header, grid.named = stem, header, True
            reading.account["header"] = beside.name
            break
    return grid


def _header(path: Path, reading: Reading) -> list[str]:
    try:
        if not path.is_file() or path.stat().st_size > _LARGEST:
            return []
        apart = Reading(str(path), path.name, path.stem, reading.options)
        grid = next(read_delimited([path.read_bytes()], apart), None)
    except (OSError, InputError):
        return []
    return grid.sample[0] if grid and len(grid.sample) == 1 else []
