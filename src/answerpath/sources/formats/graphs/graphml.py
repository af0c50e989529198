"""GraphML, as NetworkX, Gephi, yEd, TinkerPop and Neo4j write it."""

from collections.abc import Iterator
from xml.parsers import expat

import pyarrow as pa

from answerpath.sources.formats.graphs.networks import EdgeRecord, NodeRecord, read_network
from answerpath.sources.formats.markup import checked_xml
from answerpath.sources.reading import Reading


def read_graphml(data: bytes, reading: Reading) -> Iterator[pa.RecordBatch]:
    graph = _Graph(reading)
    graph.parser.Parse(checked_xml(data, reading), True)
    return read_network(graph.nodes, graph.edges, reading)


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
        self._directed = True

    def _enter(self, tag: str, attributes: dict[str, str]) -> None:
        tag, line, properties = tag.rpartition(":")[2], self.parser.CurrentLineNumber, self._open[-1][1]
        self._text.clear()
        if tag == "key":
            key = attributes.get("id", "")
            self._names[key] = "" if "yfiles.type" in attributes else attributes.get("attr.name", key)
        elif tag == "graph":
            self._directed, properties = attributes.get("edgedefault") != "undirected", {}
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
                directed = attributes.get("directed", str(self._directed)).lower() in ("true", "1")
                self.edges.append(EdgeRecord(ends[0], ends[1], properties, directed, line))
        elif tag == "hyperedge":
            properties = {}
            self.reading.warn("hyperedges were left out; write each as a node with edges")
        self._open.append((attributes, properties))

    def _leave(self, tag: str) -> None:
        tag, text = tag.rpartition(":")[2], "".join(self._text).strip()
        attributes, properties = self._open.pop()
        self._text.clear()
        if tag == "data" and (name := self._names.get(key := attributes.get("key", ""), key)):
            properties[name] = text
        elif tag in ("NodeLabel", "EdgeLabel") and text:
            properties.setdefault("label", text)
        elif tag == "default" and (name := self._names.get(self._open[-1][0].get("id", ""), "")):
            for kind, defaults in self._defaults.items():
                if self._open[-1][0].get("for", "all") in (kind, "all"):
                    defaults[name] = text
