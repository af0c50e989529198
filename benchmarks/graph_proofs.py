"""Checking evidence against a graph's own file, read here without the product's readers."""

import csv
import gzip
import io
from collections import defaultdict
from pathlib import Path

import networkx
import pyoxigraph

from answerpath import Answer, Fact
from answerpath.core.plan import Nodes
from answerpath.core.plan.text import parse_plan
from answerpath.language.matching import answer_key

_RDF = {".nt": pyoxigraph.RdfFormat.N_TRIPLES, ".ttl": pyoxigraph.RdfFormat.TURTLE}
_DELIMITERS = {".csv": ",", ".tsv": "\t", ".txt": "|"}
_BLANK = "_:"


class Proofs:
    def __init__(self, file: Path) -> None:
        data = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
        suffix = file.suffixes[0]
        self._lines: list[list[str]] = []
        self._objects: dict[str, set[str]] = defaultdict(set)
        if suffix in _RDF:
            for quad in pyoxigraph.parse(data, _RDF[suffix], lenient=True):
                subject, object_ = (
                    _BLANK if isinstance(n, pyoxigraph.BlankNode) else n.value
                    for n in (quad.subject, quad.object)
                )
                self._objects[subject] |= {object_, answer_key(object_)}
        else:
            quoting = csv.QUOTE_MINIMAL if suffix == ".csv" else csv.QUOTE_NONE
            self._lines = list(
                csv.reader(io.StringIO(data.decode()), delimiter=_DELIMITERS[suffix], quoting=quoting)
            )

    def is_stated(self, fact: Fact) -> bool:
        """A delimited file must state it on the line given. An RDF file must join its two ends."""
        if self._lines:
            stated = self._lines[fact.line - 1] if fact.line else []
            return [*map(answer_key, stated)] == [
                *map(answer_key, (fact.subject_id, fact.relation, fact.object_id or fact.object))
            ]
        subject, object_ = (
            _BLANK if end.startswith(_BLANK) else end
            for end in (fact.subject_id, fact.object_id or answer_key(fact.object))
        )
        return object_ in self._objects[subject]

    def hold(self, answer: Answer) -> bool:
        """Every fact is in the file; and a set reached from names has, for each answer, a path from one of
        them.
        """
        if not all(self.is_stated(fact) for evidence in answer.evidence for fact in evidence.facts):
            return False
        plan = parse_plan(answer.plan or "")
        if plan.end or not isinstance(plan.start, Nodes) or not plan.steps:
            return True
        starts = {term.key for term in plan.start.terms}
        for evidence, id_ in zip(answer.evidence, answer.ids, strict=False):
            walked = networkx.Graph(
                (fact.subject_id, fact.object_id or fact.object) for fact in evidence.facts
            )
            names = {fact.subject_id: fact.subject for fact in evidence.facts}
            names |= {fact.object_id: fact.object for fact in evidence.facts if fact.object_id}
            end = id_ or evidence.answer
            reached = networkx.node_connected_component(walked, end) if end in walked else set()
            if not any(node in starts or names.get(node) in starts for node in reached):
                return False
        return len(answer.evidence) == min(len(answer.answers), 50)
