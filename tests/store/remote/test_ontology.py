"""An ontology on a SPARQL server entails what it does in a file."""

import json
from dataclasses import replace

import pytest

from answerpath import InputError, Workspace
from answerpath.core.plan import Column, Edge, Having, Plan, Table
from answerpath.store import Store
from answerpath.store.cache import Cache
from answerpath.store.remote import graph as remote_graph
from answerpath.store.remote.profiles import Profiles
from answerpath.store.remote.survey import Survey
from tests.store.remote import loading

FAMILY = """
@prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
:mother rdfs:subPropertyOf :parent . :parent rdfs:subPropertyOf :relative . :child owl:inverseOf :parent .
:spouse a owl:SymmetricProperty ; rdfs:subPropertyOf :relative . :wage owl:equivalentProperty :pay .
:job rdfs:subPropertyOf <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> .
:Baker rdfs:subClassOf :Cook . :Cook rdfs:subClassOf :Person .
:ann a :Person ; :spouse :bo ; :pay 10 ; :home [ :town "Oslo" ; :rooms 3 ] .
:bo a :Cook ; :wage 10 ; :pay 10 ; :child :cy ;
    :home [ :town "Oslo" ; :rooms 4 ], [ :town "Rome" ; :rooms 1 ] .
:cy :job :Baker ; :mother :ann ; :parent :bo ; :wage 2.5 .
:di a :Person ; :mother :cy .
"""
PLANS = """
from("ann") | follow(child)
from("bo") | follow(spouse)
from("di") | follow(relative, repeat)
from("di") | follow(parent/parent) | count
all(Cook)
having(subClassOf) | where(subClassOf = "Person")
all(Person) | sum(pay)
all(Person) | highest(count(relative))
all(Person) | where(pay * 2 > 5 and child/pay < 3)
all(Person) | group(parent) | table(self, count())
all(Person) | table(self, home/town, home/rooms)
all(Person) | follow(home) | median(rooms)
from("di") | connection("ann", via(parent), directed)
""".strip().splitlines()


@pytest.fixture(scope="module")
def both(oxigraph, tmp_path_factory):
    folder = tmp_path_factory.mktemp("family")
    (folder / "family.ttl").write_text(FAMILY)
    with Workspace(folder / "local") as local, Workspace(folder / "remote") as remote:
        local.add(folder / "family.ttl")
        remote.connect(loading.put_rdf(oxigraph, "urn:family", FAMILY.encode()), graphs="urn:family")
        yield local, remote


def cited(answer):
    facts = (fact for one in answer.evidence for fact in one.facts)
    return {(f.subject, f.relation, f.object) for f in facts if "_:" not in f"{f.subject_id}{f.object_id}"}


@pytest.mark.parametrize("small", [1, 200])
@pytest.mark.parametrize("plan", PLANS)
def test_answers_and_declarations_agree(both, plan, small, monkeypatch):
    monkeypatch.setattr(remote_graph, "SMALL", small)
    ours, theirs = (workspace.query(plan) for workspace in both)
    assert ours.answers
    assert sorted(theirs.answers) == sorted(ours.answers)
    assert sorted(map(str, theirs.rows)) == sorted(map(str, ours.rows))
    assert cited(theirs) == cited(ours)


def test_schema_frontiers_and_facts_agree(both):
    ours, theirs = graphs = [Store(workspace.folder).snapshot().graph() for workspace in both]
    sizes = [{key: it.facts for key, it in graph.schema().relations.items()} for graph in graphs]
    assert len({graph.schema().entailed for graph in graphs}) == 1
    assert sizes[1] == sizes[0]
    plan = Plan(Having(Edge(loading.BASE + "relative")))
    assert theirs.explore([plan]) == ours.explore([plan])
    terms = list(ours.run([plan])[0].terms)
    assert list(map(len, theirs.facts(terms))) == list(map(len, ours.facts(terms)))
    assert both[1].info().facts == both[0].info().facts


def test_a_survey_and_a_profile_of_the_last_release_still_load(both):
    graph = Store(both[1].folder).snapshot().graph()
    survey, edge = graph._survey, Edge(loading.BASE + "pay")
    earlier = {key: value for key, value in json.loads(survey.to_json()).items() if key != "entailments"}
    assert Survey.from_json(json.dumps(earlier)) == replace(survey, entailments={})
    cache, key = Cache(both[1].folder).within("profiles"), json.dumps([edge.relation, False, ""])
    (profile,) = Profiles(survey, graph._ask, cache).of([edge])
    cache.put(key, json.dumps(json.loads(cache.get(key))[:5]).encode())
    assert Profiles(survey, graph._ask, cache).of([edge]) == [profile]
    assert len(profile.kinds) == 1


def test_blank_nodes_whose_ids_change_between_queries_are_refused(both, monkeypatch):
    graph = Store(both[1].folder).snapshot().graph()
    post = graph.server._endpoint._post

    def relabelling(query):
        rows = post(query)
        for cell in (cell for row in rows for cell in row.values() if cell["type"] == "bnode"):
            cell["value"] += f"-{graph.server.round_trips}"
        return rows

    monkeypatch.setattr(graph.server._endpoint, "_post", relabelling)
    home, town = (Edge(loading.BASE + name) for name in ("home", "town"))
    with pytest.raises(InputError, match="blank nodes"):
        graph.run([Plan(Having(home), (), Table((Column((home, town)),)))])
