"""The forms that Gremlin's loader, Neo4j's import tool, GraphML and RDF document."""

import json

import pytest
import rdflib

from answerpath import InputError

VERTICES = "~id,~label,code:String,title:String,draught:Double,tags:String[],open:Bool,built:Date,"
VERTICES += r"""geo\:zone:String(single)
1,port;depot,KSK,Kesk Harbour,12.5,oil;fish\;frozen,true,1988-03-01,1.10
2,port,ORL,Total,8,,false,,2.20
"""
EDGES = (
    "~id,~from,~to,~label,~fromLabels,miles:Int,tariff:String\n1,1,2,ferry,port,40,1.50\n2,2,1,,port,41,\n"
)


def test_gremlin_files_are_a_property_graph(ws, write, answers):
    added = ws.add(write("routes.csv", EDGES), write("ports.csv", VERTICES))
    assert not any(one.warnings for one in added)
    assert answers("all(port) | where(draught > 10) | type(depot) | follow(ferry)") == ["Total"]
    assert answers('from("Total") | follow(routes@miles)') == ["41"]
    assert answers('from("KSK") | follow(ferry@tariff)') == ["1.50"]
    assert answers('from("Kesk Harbour") | follow(tags)') == ["fish;frozen", "oil"]
    assert answers('all(port) | where(open = true and year(built) = 1988) | follow("geo:zone")') == ["1.10"]


@pytest.mark.parametrize(
    ("content", "message"), [("~id,~from\n1,2\n", "~to"), ("~id,~from,~to\n1,2,\n", "empty")]
)
def test_a_gremlin_edge_needs_both_ends(read, content, message):
    with pytest.raises(InputError, match=message):
        read("edges.csv", content)


NODES = [{"id": 1, "code": "BIO-1", "title": "Cells"}, {"id": 2, "code": "BIO-2", "title": "Genes"}]
COURSES = {
    "neo4j": {
        "n.csv": ":ID,code,title\n1,BIO-1,Cells\n2,BIO-2,Genes\n",
        "e.csv": ":START_ID,:END_ID,:TYPE\n2,1,needs\n",
    },
    "gremlin": {
        "n.csv": "~id,code,title\n1,BIO-1,Cells\n2,BIO-2,Genes\n",
        "e.csv": "~from,~to,~label\n2,1,needs\n",
    },
    "node-link": {
        "g.json": json.dumps({"nodes": NODES, "links": [{"source": 2, "target": 1, "label": "needs"}]})
    },
}


@pytest.mark.parametrize("form", COURSES)
@pytest.mark.parametrize(("column", "shown"), [(None, "Cells"), ("code", "BIO-1")])
def test_a_node_is_found_by_its_code_and_by_its_title(ws, write, answers, form, column, shown):
    ws.add([write(*file) for file in COURSES[form].items()], name_column=column)
    assert answers('from("Genes") | follow(needs)') == answers('from("BIO-2") | follow(needs)') == [shown]
    assert answers('from("Genes") | follow(code)') == ["BIO-2"]


def test_each_type_of_node_is_named_by_what_it_has(read):
    content = """:ID,:LABEL,name,title,firstName,lastName,code,desc
    a,Staff,Ann,Cook,,,,
    b,Guest,,,Bo,Ek,,
    c,Room,,,,,R-1,Blue room
    d,Bill,,,,,EUR,
    e,Bill,,,,,EUR,
    """
    result = read("all.csv", content)
    assert result.objects("name") == ["text Ann", "text Bo Ek", "text R-1"]
    assert result.objects("alias") == ["text Blue room"]
    assert "none of its nodes" in read("all.csv", content, name_column="nick").warnings


def test_a_property_may_name_a_node_of_another_type(ws, write, answers):
    ws.add(write("n.csv", "~id,~label,code,country,area:Int\n1,airport,KSK,DK,\n2,country,DK,,385\n"))
    assert answers('from("KSK") | follow(country/area)') == ["385"]


def test_several_id_columns_make_one_id(ws, write, answers):
    ws.add(
        write("bays.csv", "site:ID(Bay){label:Bay},slot:ID(Bay),name\nN,1,Oak\nN,2,Elm\nS,1,Ash\n"),
        write("next.csv", ":START_ID(Bay),:END_ID(Bay):int\nN2,S1\n"),
        write("far.csv", ":START_ID(Bay),:START_ID(Bay),:END_ID(Bay),:END_ID(Bay)\nN,1,S,1\n"),
    )
    assert answers('from("Ash") | follow(^next)') == ["Elm"]
    assert answers('from("Ash") | follow(^far/slot)') == ["1"]
    assert answers('all(Bay) | where(site = "N")') == ["Elm", "Oak"]
    with pytest.raises(InputError, match="run together"):
        ws.add(write("bays.csv", ":ID,:ID,name\n1,23,Oak\n12,3,Elm\n"))


@pytest.mark.parametrize(
    ("heading", "cell", "facts"),
    [
        ("release:string", "1.10", {("release", "text 1.10")}),
        ("motto:string", "veni; vidi", {("motto", "text veni; vidi")}),
        ("load:string", "5 kg", {("load", "text 5 kg")}),
        ("town:string", "Kesk", {("town", "Kesk")}),
        ("sizes:string[]", "1.10;1.20", {("sizes", "text 1.10"), ("sizes", "text 1.20")}),
        ("zip:int", "4817", {("zip", 4817)}),
        ("miles:int", "1.400", {("miles", "text 1.400")}),
        ("built:date", "32203", {("built", "text 32203")}),
        ("ok:boolean", "yes", {("ok", False)}),
        ("dc:creator", "Ann", {("dc:creator", "Ann")}),
        ("rank:IGNORE", "7", set()),
        (":+LABEL", "Cook", {("is_a", "Cook")}),
        (
            "at:point{crs:WGS-84}",
            '"{latitude:5.5, longitude:-1}"',
            {("at_latitude", 5.5), ("at_longitude", -1)},
        ),
        ("seen:datetime{timezone:+02:00}", "2020-01-05T10:30", {("seen", "date 2020-01-05T10:30:00+02:00")}),
        ("seen:DateTime", "2020-07-05T10:30[Europe/Oslo]", {("seen", "date 2020-07-05T10:30:00+02:00")}),
    ],
)
def test_a_neo4j_heading_says_what_its_cells_are(read, heading, cell, facts):
    result = read("a.csv", f":ID{{label:Person}},{heading}\np,{cell}\n")
    assert {fact[1:] for fact in result.facts} == {("is_a", "Person"), *facts}


def test_nodes_need_no_id_and_an_id_may_be_a_number(read):
    assert len({fact[0] for fact in read("a.csv", "name,:LABEL\nAnn,Cook\nAnn,Cook\n").facts}) == 2
    assert read("a.csv", "no:ID{id-type:long},name\n7,Ann\n").objects("no") == [7]


def test_a_row_that_deletes_is_not_read_as_a_fact(read):
    content = ":ACTION,uid:ID(label:Cook),name\nCREATE,a,Ann\nD,b,Bo\n"
    with pytest.raises(InputError, match="removes"):
        read("a.csv", content)
    assert ("a", "is_a", "Cook") in (facts := read("a.csv", content, skip_bad_rows=True).facts)
    assert {fact[0] for fact in facts} == {"a"}


def test_apoc_with_types_and_a_property_that_nodes_and_edges_share(ws, write, answers):
    header = "_id:id,_labels:label,name,age:long,_start:id,_end:id,_type:label,name\n"
    ws.add(write("all.csv", header + "0,:Cook,Ann,31,,,,\n1,:Inn,Bell,,,,,\n,,,,0,1,AT,nights\n"))
    assert answers('from("Bell") | follow(^AT)') == ["Ann"]
    assert answers("all(Cook) | follow(AT@name)") == ["nights"]


@pytest.mark.parametrize(
    ("header", "rows"), [("inns-header", "inns-part1"), ("x.header.nodes.Inn", "x.nodes.Inn")]
)
def test_a_header_file_may_be_named_with_its_rows(ws, write, answers, header, rows):
    added = ws.add(write(f"{header}.csv", ":ID,name,:LABEL\n"), write(f"{rows}.csv", "1,Bell,Inn\n"))
    assert answers("all(Inn)") == ["Bell"]
    assert not any(one.warnings for one in added)


def graphml(body, keys=""):
    return f'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{keys}{body}</graphml>'


@pytest.mark.parametrize(("outer", "inner"), [("directed", "undirected"), ("undirected", "directed")])
def test_each_graph_has_its_own_default_direction(read, outer, inner):
    content = graphml(
        f'<graph edgedefault="{outer}"><node id="a"><graph edgedefault="{inner}">'
        '<node id="x"/><node id="y"/><edge source="x" target="y"/></graph></node>'
        '<node id="b"/><edge source="a" target="b"/></graph>'
    )
    edges = {start + end for start, _, end in read("a.graphml", content).facts}
    assert edges == {"ab", "xy", "ba" if outer == "undirected" else "yx"}


def test_graphml_data_belongs_to_its_own_element_and_keeps_its_type(read):
    keys = "".join(
        f'<key id="{name}" for="all" attr.name="{name}" attr.type="{type}"/>'
        for name, type in (
            ("release", "string"),
            ("length", "string"),
            ("lit", "boolean"),
            ("side", "string"),
        )
    )
    data = '<data key="release">1.10</data><data key="length">40.0</data><data key="lit">1</data>'
    port = '<port name="p"><data key="side">N</data></port>'
    body = f'<graph><node id="a"><desc>A pier</desc>{data}{port}</node></graph>'
    found = {relation: value for _, relation, value in read("a.graphml", graphml(body, keys)).facts}
    assert found == {"description": "text A pier", "release": "text 1.10", "length": 40, "lit": True}


def test_two_graphs_in_a_file_may_count_their_nodes_alike(ws, write, answers):
    graph = (
        '<graph edgedefault="directed"><node id="n0"><data key="name">{}</data></node>'
        '<node id="n1"><data key="name">{}</data></node><edge source="n0" target="n1"/></graph>'
    )
    ws.add(write("a.graphml", graphml(graph.format("Ann", "Bo") + graph.format("Cy", "Di"))))
    assert answers('from("Cy") | follow(linked_to)') == ["Di"]
    assert answers('from("Bo") | follow(^linked_to)') == ["Ann"]


PREFIXES = "@prefix : <http://e.org/> . @prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .\n"
CREW = ":Ada :age 3 . :Mo :age 4 . :Zed :age 5 . :raft :crew {} ; :cargo () ; :maker [ :town :Kesk ] ."


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    ("suffix", "syntax", "members"),
    [
        ("ttl", "turtle", "( :Mo :Zed :Ada )"),
        ("nt", "nt", "( :Mo :Zed :Ada )"),
        ("jsonld", "json-ld", "( :Mo :Zed :Ada )"),
        ("rdf", "xml", "[ a rdf:Seq ; rdf:_10 :Ada ; rdf:_1 :Mo ; rdf:_2 :Zed ]"),
    ],
)
def test_the_members_of_a_list_are_the_answer_in_order(ws, write, answers, suffix, syntax, members):
    graph = rdflib.Graph().parse(data=PREFIXES + CREW.format(members))
    [added] = ws.add(write(f"a.{suffix}", graph.serialize(format=syntax)))
    assert added.facts == 8
    assert list(ws.query('from("raft") | follow(crew)').answers) == ["Mo", "Zed", "Ada"]
    assert answers('from("raft") | follow(crew) | nth(2)') == ["Zed"]
    assert answers('from("raft") | follow(crew@position, to("Ada"))') == ["3"]
    assert answers('from("raft") | follow(maker/town)') == ["Kesk"]


def test_a_member_cites_its_own_line_and_may_be_a_list(read):
    rows = read("a.ttl", PREFIXES + ":a :grid (\n 7\n ( 8 9 )\n) .").rows
    assert [(row["object"], row["line"]) for row in rows if row["kind"]] == [("7", 3), ("8", 4), ("9", 4)]
    assert [row["subject"] for row in rows[2:]] == [rows[1]["object"]] * 2


@pytest.mark.parametrize("rest", ["; rdf:rest _:l", "", ", 2 ; rdf:rest rdf:nil"])
def test_a_list_that_is_not_well_formed_is_kept_as_written(read, rest):
    content = PREFIXES + f":a :has _:l . _:l rdf:first 1 {rest} ."
    assert len(read("a.ttl", content).facts) == len(rdflib.Graph().parse(data=content))


def test_a_declared_number_may_have_an_exponent_with_no_sign(read):
    found = read("stars.csv", "~id,~label,mass:Double\na,star,-3e2\nb,star,1.5E3\nc,star,1.0E-4\n")
    assert found.objects("mass") == [-300, 1500, 0.0001]
