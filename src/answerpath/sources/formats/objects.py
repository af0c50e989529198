"""Python objects as sources: NetworkX and rdflib graphs, data frames, Arrow tables, and lists of records.

They are known by what they can do, so none of those libraries is imported.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pyarrow as pa

from answerpath.core.errors import InputError
from answerpath.core.records import SourceData
from answerpath.sources.formats.arrow import arrow_grids
from answerpath.sources.formats.graphs.networks import EdgeRecord, NodeRecord, read_network
from answerpath.sources.formats.grids import read_grids
from answerpath.sources.formats.json_records import grids_of
from answerpath.sources.options import ReadOptions
from answerpath.sources.reading import Reading
from answerpath.sources.tables.grid import cell_text


def read_object(data: Any, options: ReadOptions) -> SourceData:
    if not options.name:
        raise InputError(
            f'a {type(data).__name__} needs a name to be cited and removed by: add(data, name="films")'
        )
    reading = Reading(options.name, options.name, options.name, options)
    reading.account.update(format=type(data).__name__, options=options.given())
    return reading.finish(_facts(data, reading))


def _facts(data: Any, reading: Reading) -> Iterator[pa.RecordBatch]:
    if hasattr(data, "is_multigraph"):
        return _networkx(data, reading)
    if hasattr(data, "triples") and hasattr(data, "serialize"):
        from answerpath.sources.formats.graphs.rdf import read_rdf

        syntax = "nquads" if data.context_aware else "nt"
        return read_rdf([data.serialize(format=syntax, encoding="utf-8")], "nquads", reading, lines=False)
    if hasattr(data, "iloc") and hasattr(data, "columns"):
        return read_grids(arrow_grids(_pandas(data), reading), reading)
    if hasattr(data, "__arrow_c_stream__"):
        return read_grids(arrow_grids(iter(pa.RecordBatchReader.from_stream(data)), reading), reading)
    if isinstance(data, Iterable) and not isinstance(data, bytes | Mapping) and not hasattr(data, "read"):
        return read_grids(grids_of(data, reading.stem, reading), reading)
    raise InputError(
        f"a {type(data).__name__} cannot be added; give a path, a graph, a data frame or a list of records"
    )


def _networkx(graph: Any, reading: Reading) -> Iterator[pa.RecordBatch]:
    def id(node: object) -> str:
        return str(node) if isinstance(node, tuple) else cell_text(node)

    nodes = [NodeRecord(id(node), properties) for node, properties in graph.nodes(data=True)]
    if graph.is_multigraph():
        keyed = graph.edges(keys=True, data=True)
        found = [(start, end, {"key": key, **data}) for start, end, key, data in keyed]
    else:
        found = graph.edges(data=True)
    edges = [EdgeRecord(id(start), id(end), data, graph.is_directed()) for start, end, data in found]
    return read_network(nodes, edges, reading)


def _pandas(frame: Any) -> Iterator[pa.RecordBatch]:
    """Column by column, because Arrow refuses a column of mixed types. A named index is a column."""
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    elif frame.index.inferred_type == "string":
        frame = frame.reset_index(names="id" if "name" in frame.columns else "name", allow_duplicates=True)
    columns = []
    for _, column in frame.items():
        # Arrow would keep only a period's ordinal, and take an interval apart.
        spans = str(column.dtype).startswith(("period", "interval", "category"))
        try:
            columns.append(_written(column) if spans else pa.array(column))
        except (pa.ArrowException, OverflowError):
            columns.append(_written(column))
    levels = (name if isinstance(name, tuple) else (name,) for name in frame.columns)
    yield from pa.table(columns, names=[" ".join(map(str, name)).strip() for name in levels]).to_batches()


def _written(column: Any) -> pa.Array:
    cells = zip(column, column.isna(), strict=True)
    return pa.array(["" if absent else cell_text(value) for value, absent in cells], pa.string())
