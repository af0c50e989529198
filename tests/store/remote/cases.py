"""The same statements on a server and in the local store."""

import re
from collections import Counter, defaultdict
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

import pytest

from answerpath import Workspace
from answerpath.core.graph import Graph
from answerpath.core.terms import Kind, Term
from answerpath.store import Store
from answerpath.store.index.values import date_key, measure
from tests.store.building import Statement, stored, text
from tests.store.remote import loading
from tests.store.remote.loading import renamed


@dataclass
class Case:
    statements: list
    remote: Graph
    local: Graph
    ids: dict  # the server's id for each of ours

    def there(self, item):
        return renamed(item, self.ids)

    def run(self, plan, evidence):
        (result,) = self.remote.run([self.there(plan)], evidence)
        return replace(result, terms=self.back(tuple(result.terms)))

    def back(self, item):
        ours = self._ours
        return ours.get(item, item) if isinstance(item, str) else renamed(item, ours)

    def stated(self, fact):
        """The statements that a cited fact may be."""
        relation = {"subClassOf": "subtype", "is_a": "type"}.get(fact.relation, fact.relation)
        cited = (
            self.back(fact.subject_id),
            relation,
            _in_utc(self.back(fact.object_id or fact.object)),
            fact.qualifiers,
        )
        return [
            one
            for one in self._by_subject.get(cited[0], ())
            if cited
            == (one.subject, one.relation, _in_utc(one.object.key), {k: v.key for k, v in one.qualifiers})
        ]

    @contextmanager
    def watched(self, after_each=lambda: None):
        """The terms that the server sends within this block."""
        received, ask = set(), self.remote.server.ask

        def watching(*arguments):
            reply = ask(*arguments)
            cells = (cell for rows in reply.rows.values() for row in rows for cell in row)
            received.update(cell for cell in cells if isinstance(cell, Term))
            if reply.rows:
                after_each()
            return reply

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(self.remote.server, "ask", watching)
            yield received

    @cached_property
    def _ours(self):
        return {theirs: key for key, theirs in self.ids.items()}

    @cached_property
    def _by_subject(self):
        found = defaultdict(list)
        for one in self.statements:
            found[one.subject].append(one)
        return found


def _in_utc(key):
    """ArcadeDB keeps a time's moment and not its zone."""
    return date_key(*measure(key, Kind.DATE)) if re.match(r"[-\d]{10}T", key) else key


def connected(request, server, statements, folder):
    """`server` names a fixture. A Bolt server holds one graph, so this ends any earlier case on it."""
    url, graph = request.getfixturevalue(server), None
    if server == "bolt":  # an id there is the server's own, so every entity gets a name
        statements = loading.as_properties(statements)
        ends = [one.object.key for one in statements if not one.object.kind and one.relation != "type"]
        named = {one.subject for one in statements if one.relation == "label"}
        unnamed = sorted({*ends, *(one.subject for one in statements)} - named)
        statements += [Statement(key, "label", text(key)) for key in unnamed]
        ids = loading.put_properties(url, statements) | {"type": "is_a"}
    else:
        statements, content, ids = loading.as_triples(statements)
        paths = ("/sparql-graph-crud", "/sparql") if server == "virtuoso" else ("/store", "/query")
        url = loading.put_rdf(url, graph := f"urn:case:{folder.name}", content, paths)
    Workspace(folder / "remote").connect(url, graphs=graph)
    local = stored(folder / "local", a=statements).snapshot().graph()
    return Case(statements, Store(folder / "remote").snapshot().graph(), local, ids)


def check(case, plan, evidence):
    """The same result, whose proofs are of stated facts."""
    (expected,), result = case.local.run([plan], evidence), case.run(plan, evidence)
    said = plan.text()
    assert Counter(map(tuple, result.rows)) == Counter(map(tuple, expected.rows)), said
    assert sorted(zip(result.terms, result.names, strict=True)) == sorted(
        zip(expected.terms, expected.names, strict=True)
    ), said
    assert (len(result.columns), result.unit) == (len(expected.columns), expected.unit), said
    assert [one.answer for one in result.evidence] == list(result.names[:evidence]), said
    cited, usual = ({fact for one in it.evidence for fact in one.facts} for it in (result, expected))
    assert all(map(case.stated, cited)), said
    assert bool(cited) == bool(usual), said
    return result, expected
