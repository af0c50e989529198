"""Property graphs: nodes and edges that each have properties, as in GraphML, NetworkX and node-link JSON."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.sources.batches import batch
from answerpath.sources.formats.graphs.nodes import keeping_text, node_facts, would_change
from answerpath.sources.reading import Reading
from answerpath.sources.tables.grid import LIST_MARK, Chunk, Grid, cell_text, filled, tidy
from answerpath.sources.tables.triples import qualifiers_of
from answerpath.sources.vocabulary import relation_for, words

_TYPE_WORDS = ("labels", "label v", "type", "node type", "entity type")
_RELATION_WORDS = "relation,predicate,relationship,label,label e,type,rel,edge type,name,key".split(",")  # noqa: SIM905
_EDGE_LISTS = ("edges", "links", "relationships")
_UNNAMED_RELATION = "linked_to"
COUNTED = re.compile(r"n?\d+(?:::n\d+)*")  # the ids that every file gives its nodes


class NodeRecord(NamedTuple):
    id: str
    properties: Mapping[Any, object]
    line: int | None = None


class EdgeRecord(NamedTuple):
    start: str
    end: str
    properties: Mapping[Any, object]
    directed: bool = True
    line: int | None = None


def _columns(items: Sequence[NodeRecord] | Sequence[EdgeRecord]) -> dict[str, pa.Array]:
    names = dict.fromkeys(name for item in items for name in item.properties)
    cells = {str(name): [cell_text(item.properties.get(name)) for item in items] for name in names}
    return {name: tidy(pa.array(column, pa.string())) for name, column in cells.items() if any(column)}


def _lines(items: Sequence[NodeRecord] | Sequence[EdgeRecord]) -> np.ndarray | None:
    return None if items[0].line is None else np.array([item.line for item in items])


def _take(columns: dict[str, pa.Array], wanted: Sequence[str]) -> pa.Array | None:
    name = next((name for word in wanted for name in columns if words(name) == word), None)
    return None if name is None else columns.pop(name)


def read_network(
    nodes: Sequence[NodeRecord],
    edges: Sequence[EdgeRecord],
    reading: Reading,
    strings: Collection[tuple[str, str]] = (),
) -> Iterator[pa.RecordBatch]:
    """An undirected edge is stated both ways. `strings` has each property that is declared one, after "node"
    or "edge". Some programs declare all to be, so numbers among them are read unless that would respell them.
    """
    scope = f"{relation_for(reading.stem)}:"

    def of(kind: str, columns: Mapping[str, pa.Array]) -> Reading:
        declared = (name for name in columns if (kind, name) in strings)
        return keeping_text(
            reading, [n for n in declared if would_change(n, columns[n], reading, typed_too=False)]
        )

    def ids(written: Sequence[str]) -> pa.Array:
        return pa.array([scope + id if COUNTED.fullmatch(id) else id for id in written], pa.string())

    if nodes:
        columns, own = _columns(nodes), ids([node.id for node in nodes])
        types = _take(columns, _TYPE_WORDS)
        if types is None and any(words(name) in ("name", "title") for name in columns):
            labels = next((cells for name, cells in columns.items() if words(name) == "label"), None)
            if labels is not None and len(labels.unique()) < len(labels):
                types = _take(columns, ["label"])
        types = pa.repeat(reading.options.type or "", len(nodes)) if types is None else types
        types = pc.if_else(pc.starts_with(types, ":"), pc.replace_substring(types, ":", LIST_MARK), types)
        grid = Grid(reading.stem, [], iter(()), decimal="point")
        rows = Chunk([own], _lines(nodes))
        yield from node_facts(grid, rows, own, types, columns, of("node", columns), scope=scope)
    back = [e._replace(start=e.end, end=e.start) for e in edges if not e.directed and e.start != e.end]
    edges = [*edges, *back]
    if edges:
        columns = _columns(edges)
        if "key" in columns and pc.all(pc.utf8_is_digit(columns["key"])).as_py():
            del columns["key"]  # how a multigraph numbers its parallel edges
        relations = _take(columns, _RELATION_WORDS)
        relations = pa.repeat("", len(edges)) if relations is None else relations
        properties = [(relation_for(name), cells) for name, cells in columns.items() if filled(cells).any()]
        reading.part("relationships", qualifiers=[name for name, _ in properties])
        yield batch(
            ids([edge.start for edge in edges]),
            relation=pc.if_else(pc.equal(relations, ""), _UNNAMED_RELATION, relations),
            object=ids([edge.end for edge in edges]),
            line=_lines(edges),
            qualifiers=qualifiers_of(properties, of("edge", columns), "point"),
        )


def _edge_list(value: dict[str, Any]) -> list[Any] | None:
    return next((value[name] for name in _EDGE_LISTS if isinstance(value.get(name), list)), None)


def is_node_link(value: object) -> bool:
    if not isinstance(value, dict) or not isinstance(value.get("nodes"), list):
        return False
    edges = _edge_list(value)
    return edges is not None and all(isinstance(item, dict) for item in (*edges, *value["nodes"]))


def is_apoc(record: object) -> bool:
    """Whether a record is a node or a relationship as Neo4j's `apoc.export.json` writes them."""
    if not isinstance(record, dict) or "id" not in record:
        return False
    if record.get("type") == "relationship":
        return all(isinstance(record.get(end), dict) and "id" in record[end] for end in ("start", "end"))
    return record.get("type") == "node" and record.keys() <= {"type", "id", "labels", "properties"}


def read_apoc(records: Iterable[tuple[int, Any]], reading: Reading) -> Iterator[pa.RecordBatch]:
    """`records` come with their lines. An export of relationships alone describes the nodes at their ends."""
    nodes: dict[str, NodeRecord] = {}
    edges = []

    def node(record: dict[str, Any], line: int) -> str:
        id = cell_text(record["id"])
        if id not in nodes or record.get("type") == "node":
            nodes[id] = NodeRecord(id, {**properties(record), "labels": record.get("labels")}, line)
        return id

    def properties(record: dict[str, Any]) -> dict[str, Any]:
        return found if isinstance(found := record.get("properties"), dict) else {}

    for line, record in records:
        if not is_apoc(record):
            reading.bad_row("expected a node or a relationship", line)
        elif record["type"] == "node":
            node(record, line)
        else:
            ends = node(record["start"], line), node(record["end"], line)
            own = {**properties(record), "relation": record.get("label")}
            edges.append(EdgeRecord(*ends, own, line=line))
    return read_network(list(nodes.values()), edges, reading)


def read_node_link(value: dict[str, Any], reading: Reading) -> Iterator[pa.RecordBatch]:
    """The JSON that NetworkX, D3 and Cytoscape write. Edges are directed unless it says that they are not."""

    def flat(item: dict[str, Any]) -> dict[str, Any]:
        wrappers = ("data", "properties", "attributes")
        inner = [item.pop(name) for name in wrappers if isinstance(item.get(name), dict)]
        return {name: cell for fields in (item, *inner) for name, cell in fields.items()}

    def pop(item: dict[str, Any], *names: str) -> str:
        return next((cell_text(item.pop(name)) for name in names if name in item), "")

    listed = list(map(flat, _edge_list(value) or ()))
    by_position = all(type(edge.get("source")) is int for edge in listed)
    nodes, edges = [], []
    for position, node in enumerate(map(flat, value["nodes"])):
        id = pop(node, "id", "key") or ("" if by_position else cell_text(node.get("name")))
        nodes.append(NodeRecord(id or str(position), node))
    for position, edge in enumerate(listed, 1):
        start, end = pop(edge, "source", "from", "start"), pop(edge, "target", "to", "end")
        if start and end:
            edges.append(EdgeRecord(start, end, edge, value.get("directed") is not False))
        else:
            reading.bad_row(f"edge {position} has no source or no target", None)
    return read_network(nodes, edges, reading)
