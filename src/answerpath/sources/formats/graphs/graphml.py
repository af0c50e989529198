"""GraphML, as NetworkX, Gephi, yEd, TinkerPop and Neo4j write it."""

from collections.abc import Iterator
from xml.parsers import expat

import pyarrow as pa

from answerpath.sources.formats.graphs.networks import COUNTED, EdgeRecord, NodeRecord, read_network
from answerpath.sources.formats.markup import checked_xml
from answerpath.sources.reading import Reading


def read_graphml(data: bytes, reading: Reading) -> Iterator[pa.RecordBatch]:
    graph = _Graph(reading)
    graph.parser.Parse(checked_xml(data, reading), True)
    return read_network(graph.nodes, graph.edges, reading, graph.strings)


class _Graph:
    """Gathers nodes and edges as the parser meets them. Nested graphs are read as part of the whole."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.nodes: list[NodeRecord] = []
        self.edges: list[EdgeRecord] = []
        self.parser = expat.ParserCreate("utf-8")
        self.parser.StartElementHandler, self.parser.EndElementHandler = self._enter, self._leave
        self._text: list[str] = []
        self.parser.CharacterDataHandler = self._text.append
        self._names: dict[str, str] = {}  # by key; empty for a key that only holds drawing
        self._defaults: dict[str, dict[str, object]] = {"node": {}, "edge": {}}
        # For each open element: its attributes, and the properties that data inside it belongs to.
        self._open: list[tuple[dict[str, str], dict[str, object]]] = [({}, {})]
        self._directed: list[bool] = []  # each open graph's default
        self.strings: set[tuple[str, str]] = set()
        self._truths: set[str] = set()  # keys
        self._graphs = self._settled_nodes = self._settled_edges = 0
        self._ids: set[str] = set()  # of the nodes of earlier graphs

    def _enter(self, tag: str, attributes: dict[str, str]) -> None:
        tag, line, properties = tag.rpartition(":")[2], self.parser.CurrentLineNumber, self._open[-1][1]
        self._text.clear()
        if tag == "key":
            key = attributes.get("id", "")
            self._names[key] = "" if "yfiles.type" in attributes else attributes.get("attr.name", key)
            if attributes.get("attr.type") == "string":
                kinds = (kind for kind in self._defaults if attributes.get("for", "all") in (kind, "all"))
                self.strings.update((kind, self._names[key]) for kind in kinds)
            elif attributes.get("attr.type") == "boolean":
                self._truths.add(key)
        elif tag == "graph":
            outer = "directed" if all(self._directed[-1:]) else "undirected"
            self._directed.append(attributes.get("edgedefault", outer) != "undirected")
            properties = {}
        elif tag == "port":
            properties = {}
        elif tag == "locator":
            self.reading.warn("a graph that is kept in another file was not read; add that file too")
        elif tag in ("node", "edge"):
            own = ((name, attributes[name]) for name in ("label", "labels") if name in attributes)
            properties = self._defaults[tag] | dict(own)
            ends = [attributes.get(name, "") for name in (("id",) if tag == "node" else ("source", "target"))]
            if not all(ends):
                lacks = "id" if tag == "node" else "source or no target"
                self.reading.bad_row(f"the {tag} has no {lacks}", line)
            elif tag == "node":
                self.nodes.append(NodeRecord(ends[0], properties, line))
            else:
                directed = attributes.get("directed", str(all(self._directed[-1:]))).lower() in ("true", "1")
                self.edges.append(EdgeRecord(ends[0], ends[1], properties, directed, line))
        elif tag == "hyperedge":
            properties = {}
            self.reading.warn("hyperedges were left out; write each as a node with edges")
        self._open.append((attributes, properties))

    def _leave(self, tag: str) -> None:
        tag, text = tag.rpartition(":")[2], "".join(self._text).strip()
        attributes, properties = self._open.pop()
        self._text.clear()
        if attributes.get("key", self._open[-1][0].get("id") if tag == "default" else None) in self._truths:
            text = {"1": "true", "0": "false"}.get(text, text)
        if tag == "graph":
            self._directed.pop()
            if not self._directed:
                self._settle()
        elif tag == "desc" and text:
            properties.setdefault("description", text)
        elif tag == "data" and (name := self._names.get(key := attributes.get("key", ""), key)):
            properties[name] = text
        elif tag in ("NodeLabel", "EdgeLabel") and text:
            properties.setdefault("label", text)
        elif tag == "default" and (name := self._names.get(self._open[-1][0].get("id", ""), "")):
            for kind, defaults in self._defaults.items():
                if self._open[-1][0].get("for", "all") in (kind, "all"):
                    defaults[name] = text

    def _settle(self) -> None:
        """A file may hold several graphs, and an id such as `n0` is unique only within its own."""
        self._graphs += 1
        nodes, edges = self.nodes[self._settled_nodes :], self.edges[self._settled_edges :]
        if own := {
            node.id: f"{self.reading.stem}:{self._graphs}:{node.id}" for node in nodes if node.id in self._ids
        }:
            self.nodes[self._settled_nodes :] = [
                node._replace(id=own.get(node.id, node.id)) for node in nodes
            ]
            self.edges[self._settled_edges :] = [
                edge._replace(start=own.get(edge.start, edge.start), end=own.get(edge.end, edge.end))
                for edge in edges
            ]
        self._ids.update(node.id for node in nodes if COUNTED.fullmatch(node.id))
        self._settled_nodes, self._settled_edges = len(self.nodes), len(self.edges)
