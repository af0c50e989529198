"""RDF, property graphs and Python objects, and export."""

import csv
import gzip
import io
import json

import networkx as nx
import pandas as pd
import pyarrow as pa
import pytest
import rdflib

from answerpath import InputError, Workspace
from answerpath.core.records import Role

TURTLE = """@prefix : <http://e.org/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:munich <http://www.w3.org/2000/01/rdf-schema#label> "München"@de, "Munich"@en ;
    :population 1500000 ;
    :area "310.70"^^xsd:decimal ;
    :chartered "1175-06-14"^^xsd:date ;
    :capital true ;
    a :City
.
"""
SYNTAXES = {"ttl": "turtle", "nt": "nt", "nq": "nt", "trig": "trig", "rdf": "xml", "jsonld": "json-ld"}


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("suffix", SYNTAXES)
@pytest.mark.parametrize(
    "pack", [bytes, gzip.compress, b"\xef\xbb\xbf".__add__], ids=["plain", "gzip", "bom"]
)
def test_every_rdf_syntax_gives_the_same_typed_facts(read, suffix, pack):
    content = rdflib.Graph().parse(data=TURTLE).serialize(format=SYNTAXES[suffix], encoding="utf-8")
    result = read(f"a.{suffix}", pack(content))
    values = {"text München", "text Munich", 1500000, 310.7, "date 1175-06-14", True, "http://e.org/City"}
    assert {value for _, _, value in result.facts} == values
    assert {row.get("language") for row in result.rows} == {"de", "en", None}
    assert set(result.roles.values()) == {Role.LABEL, Role.TYPE}


def test_turtle_facts_cite_their_own_lines(read):
    assert [row["line"] for row in read("a.ttl", TURTLE).rows] == [3, 3, 4, 5, 6, 7, 8]


def test_quoted_triples_and_marks_in_strings_are_not_taken_for_nesting(read):
    content = '<u:a> <u:says> <<( <u:b> <u:c> <u:d> )>> .\n<u:a> <u:code> "cout << x" .\n' * 200
    assert set(read("a.nt", content).objects("u:code")) == {"text cout << x"}


def test_blank_nodes_of_two_files_stay_apart(read):
    one, other = (read(name, "_:b <http://e.org/p> 1 .\n").rows[0]["subject"] for name in ("a.ttl", "b.ttl"))
    assert one != other


def test_a_remote_context_is_not_fetched(read):
    with pytest.raises(InputError, match="never fetched"):
        read("a.jsonld", '{"@context": "http://127.0.0.1:9/context", "name": "Ann"}')
    known = read("a.json", '{"@context": "https://schema.org", "@id": "http://e.org/a", "name": "Ann"}')
    assert known.facts == {("http://e.org/a", "http://schema.org/name", "text Ann")}


def network():
    graph = nx.MultiDiGraph()
    graph.add_node(0, name="Ann", type="Person", age=31)
    graph.add_node(1, name="Acme", type="Company")
    graph.add_edge(0, 1, label="WORKS_AT", since=2019)
    return graph


NEO4J = {
    "people.csv": ":ID(Person),name,age:int,:LABEL\n1,Ann,31,Person;Cook\n",
    "companies.csv": "companyId:ID(Company),name,:LABEL\n1,Acme,Company\n",
    "jobs.csv": ":START_ID(Person),since:int,:END_ID(Company),:TYPE\n1,2019,1,WORKS_AT\n",
}
APOC = """_id,_labels,name,age,_start,_end,_type,since
0,:Person,Ann,31,,,,
1,:Company,Acme,,,,,
,,,,0,1,WORKS_AT,2019
"""
FORMS = {
    "neo4j": NEO4J,
    "apoc": {"all.csv": APOC},
    "graphml": {"a.graphml": "\n".join(nx.generate_graphml(network()))},
    "node-link": {"a.json": json.dumps(nx.node_link_data(network(), edges="links"))},
    "networkx": None,
}


@pytest.mark.parametrize("form", FORMS)
def test_a_property_graph_keeps_its_types_and_the_properties_of_its_edges(ws, write, answers, form):
    for name, content in (FORMS[form] or {}).items():
        ws.add(write(name, content))
    if not FORMS[form]:
        ws.add(network(), name="staff")
    assert answers("all(Person) | where(age > 30) | follow(WORKS_AT) | type(Company)") == ["Acme"]
    assert answers('from("Ann") | follow(WORKS_AT@since)') == ["2019"]


def test_an_undirected_edge_holds_both_ways(read):
    content = "\n".join(nx.generate_graphml(nx.Graph([("Ann", "Bo")])))
    assert read("a.graphml", content).facts == {("Ann", "linked_to", "Bo"), ("Bo", "linked_to", "Ann")}


RECORDS = [{"name": "Munich", "population": 1500000}, {"name": "Tarn", "population": None}]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    "make",
    [
        lambda: RECORDS,
        lambda: pd.DataFrame(RECORDS),
        lambda: pd.DataFrame(RECORDS).set_index("name"),
        lambda: pd.DataFrame({"name": ["Munich", 7], "population": [1500000, None]}),
        lambda: pa.Table.from_pylist(RECORDS),
        lambda: [("Munich", "population", 1500000)],
        lambda: rdflib.Graph().parse(data=TURTLE),
    ],
)
def test_python_objects_are_sources(ws, answers, make):
    with pytest.raises(InputError, match="needs a name"):
        ws.add(make())
    ws.add(make(), name="cities")
    assert answers('from("Munich") | follow(population)') == ["1500000"]
    assert ws.remove("cities") == ["cities"]


@pytest.fixture
def mixed(ws, write):
    table = 'id,name,balance,code,note\n1,=SUM(A1),-5,007,"two\nlines"\n2,\'Tis,2.5,010,@cmd\n'
    ws.add(write("a.ttl", TURTLE), write("accounts.csv", table), *(write(*item) for item in NEO4J.items()))
    return ws


def as_csv(workspace):
    stream = io.BytesIO()
    workspace.export(stream)
    return list(csv.DictReader(io.StringIO(stream.getvalue().decode())))


@pytest.mark.parametrize("name", ["out.csv", "out.ttl", "out.ttl.gz"])
def test_an_export_reads_back_as_the_same_facts(mixed, tmp_path, name):
    assert mixed.export(tmp_path / name) == mixed.info().facts
    with Workspace(tmp_path / "copy") as copy:
        assert not copy.add(tmp_path / name)[0].warnings
        before, after = (
            sorted(tuple({**row, "datatype": ""}.values()) for row in as_csv(w)) for w in (mixed, copy)
        )
        assert after == before
        assert list(copy.query('from("accounts:1")').answers) == ["=SUM(A1)"]


def test_exported_csv_has_no_live_formula(mixed):
    cells = [cell for row in as_csv(mixed) for cell in row.values()]
    assert [cell for cell in cells if cell.startswith(("=", "@", "+", "-"))] == ["-5"]


def test_exported_turtle_is_the_graph_that_was_read(mixed, tmp_path):
    mixed.export(tmp_path / "out.ttl", sources=["a.ttl"])
    graphs = rdflib.Graph().parse(tmp_path / "out.ttl"), rdflib.Graph().parse(data=TURTLE)
    after, before = ({(s, p, o.toPython()) for s, p, o in graph} for graph in graphs)
    assert after == before
