"""Connected workspaces, as a user meets them: real servers, some behind a proxy that misbehaves."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

import pytest
import urllib3

from answerpath import InputError, StoreError, Workspace
from answerpath.core.plan import Column, Contains, Edge, Filter, Follow, Having, Matches, Nodes, Plan, Where
from answerpath.core.terms import Term
from answerpath.store import Store
from answerpath.store.remote import connection
from answerpath.store.remote import graph as remote_graph
from answerpath.store.remote.bolt import driver as bolt_module
from tests.store.building import Statement, number, text
from tests.store.remote import loading, servers

FILMS = """
@prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:heat a :Film ; rdfs:label "Heat"@en, "Hitze"@de ; :p57 :mann ; :year 1995 ; :award [ :prize "Golden Reel" ] .
:ali a :Film ; rdfs:label "Ali"@en ; :p57 :mann ; :year 2001 .
:up a :Film ; rdfs:label "Up"@en ; :p57 :docter ; :year 2009 .
:mann rdfs:label "Michael Mann" . :docter rdfs:label "Pete Docter" . :p57 rdfs:label "director" .
"""
QUESTION = "Who is the director of Heat?"
AWKWARD = ['say "hi"', "back\\", "\\u0022", "a`b", "two\nlines", "} #", "$p0", "it's"]


@pytest.fixture
def films_url(oxigraph):
    return loading.put_rdf(oxigraph, "urn:films", FILMS.encode())


@pytest.fixture
def workspace(tmp_path):
    with Workspace(tmp_path / "db") as opened:
        yield opened


@contextmanager
def proxy(url):
    """Passes queries on. Set `statuses` to fail the next ones, `cap` to cut results, `delay` to be slow."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            server.authorization = self.headers["Authorization"]
            time.sleep(server.delay)
            if server.statuses:
                return self.send_error(server.statuses.pop(0))
            query = parse_qs(body)["query"][0]
            query = query if server.pages else query.rpartition(" OFFSET ")[0] or query
            headers = {"Content-Type": "application/sparql-query", "Accept": self.headers["Accept"]}
            results = urllib3.request("POST", url, body=query.encode(), headers=headers).json()
            del results["results"]["bindings"][server.cap :]
            self.send_response(200)
            self.end_headers()
            return self.wfile.write(json.dumps(results).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.statuses, server.cap, server.delay, server.pages = [], 10**6, 0, True
        server.url = f"http://127.0.0.1:{server.server_port}/query"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_the_commands_work_as_on_a_local_graph(cli, films_url, tmp_path):
    db = "--db", str(tmp_path / "db")
    assert cli("connect", films_url, "--graph", "urn:films", *db).status == 0
    info = cli("info", "--json", *db).json[0]
    assert (info["facts"], [kind["name"] for kind in info["types"]]) == (18, ["Film"])
    answer = cli("ask", QUESTION, "--json", *db).json[0]
    (fact,) = answer["evidence"][0]["facts"]
    assert (fact["subject"], fact["relation"], fact["object"]) == ("Heat", "director", "Michael Mann")
    assert (answer["ids"], fact["source"]) == (["http://example.org/mann"], info["sources"][0]["name"])
    examples = tmp_path / "examples.jsonl"
    examples.write_text(json.dumps({"question": "Who helmed Up?", "answers": ["Pete Docter"]}))
    assert cli("learn", str(examples), *db).status == cli("eval", str(examples), *db).status == 0
    assert cli("ask", "Who helmed Ali?", "--json", *db).json[0]["answers"] == ["Michael Mann"]
    assert cli("remove", films_url, *db).status == 0
    assert cli("info", "--json", *db).json[0]["facts"] == 0


def test_a_path_through_a_blank_node_is_proved(workspace, films_url):
    workspace.connect(films_url, graphs="urn:films")
    answer = workspace.query('from("Hitze") | follow(award) | follow(prize)')
    first, second = answer.evidence[0].facts
    assert (answer.answers, first.object_id) == (["Golden Reel"], second.subject_id)


def test_answers_are_live_and_names_are_refreshed_on_request(workspace, oxigraph, films_url):
    workspace.connect(films_url, graphs="urn:films")
    plan = 'from("Michael Mann") | follow(^director)'
    assert sorted(workspace.query(plan).answers) == ["Ali", "Heat"]
    loading.put_rdf(oxigraph, "urn:films", (FILMS + ':t rdfs:label "Thief" ; :p57 :mann .').encode())
    assert sorted(workspace.query(plan).answers) == ["Ali", "Heat", "Thief"]
    assert workspace.query('from("Thief") | follow(director)').answers == []
    assert workspace.connect().status == "replaced"
    assert workspace.query('from("Thief") | follow(director)').answers == ["Michael Mann"]


def test_names_can_stay_on_the_server(workspace, films_url, bolt):
    rows = [("h", "title", text("Heat")), ("m", "name", text("Michael Mann")), ("h", "director", Term("m"))]
    loading.put_properties(bolt, [Statement(*row) for row in rows])
    for url, graphs in ((films_url, "urn:films"), (bolt, None)):
        workspace.connect(url, graphs=graphs, names="server")
        assert not any(
            b"Michael" in path.read_bytes() for path in (workspace.folder / "data").glob("*.arrow")
        )
        assert workspace.ask(QUESTION.lower()).answers == ["Michael Mann"]


@pytest.mark.parametrize("server", ["oxigraph", "bolt"])
def test_text_stays_text(workspace, server, request, monkeypatch):
    monkeypatch.setattr(bolt_module, "PAGE_ROWS", 3)
    monkeypatch.setattr(remote_graph, "SMALL", 1)
    statements = [Statement(f"n{at}", "note", text(note)) for at, note in enumerate(AWKWARD)]
    url = request.getfixturevalue(server)
    if server == "bolt":
        ids = loading.put_properties(url, [*statements, Statement("n0", "odd ` key", number(1))])
        workspace.connect(url)
    else:
        _, content, ids = loading.as_triples(statements)
        workspace.connect(loading.put_rdf(url, "urn:notes", content), graphs="urn:notes")
    graph, note = Store(workspace.folder).snapshot().graph(), Edge(ids.get("note", "note"))
    for at, awkward in enumerate(AWKWARD):
        plans = [
            Plan(Nodes((text(awkward),)), (Follow((note.reversed(),)),)),
            Plan(Having(note), (Where((note,), Contains(awkward)),)),
            Plan(Nodes((Term(awkward),)), (Follow((Edge(awkward),)),)),
            Plan(Having(note), (Filter(Matches("ends with", Column((note,)), awkward)),)),
        ]
        own = [Term(ids[f"n{at}"])]
        assert [result.terms for result in graph.run(plans)] == [own, own, [], own]
    assert [len(matches) for matches in graph.lookup(["say hi", "two lines", "its"])] == [1, 1, 1]


def test_results_cut_short_in_silence_are_read_whole_or_are_an_error(workspace, films_url):
    with proxy(films_url) as server:
        server.cap = 2
        assert workspace.connect(server.url, graphs="urn:films").facts == 18
        assert sorted(workspace.query("all(Film)").answers) == ["Ali", "Heat", "Up"]
        server.pages = False
        answer = workspace.query("all(Film)")
    assert (answer.status, answer.answers) == ("error", [])
    assert "cut a result short" in answer.reason


def test_a_passing_failure_is_retried_and_a_lasting_one_is_an_error(workspace, films_url):
    with proxy(films_url) as server:
        workspace.connect(server.url, graphs="urn:films")
        server.statuses = [503, 429]
        assert workspace.ask(QUESTION).answers == ["Michael Mann"]
        server.statuses = [500]
        assert "HTTP 500" in workspace.ask(QUESTION).reason
    answer = workspace.ask(QUESTION)
    assert (answer.status, "Cannot reach" in answer.reason) == ("error", True)


def test_a_slow_or_absent_server_leaves_no_workspace(workspace, films_url):
    with proxy(films_url) as server, pytest.raises(StoreError, match="longer --timeout"):  # noqa: PT012
        server.delay = 0.3
        workspace.connect(server.url, timeout=0.05)
    with pytest.raises(StoreError, match="Cannot reach"):
        workspace.connect(f"bolt://127.0.0.1:{servers.free_port()}")
    assert not workspace.folder.exists()


def test_credentials_are_sent_and_never_stored(workspace, films_url, bolt, monkeypatch):
    with proxy(films_url) as server:
        monkeypatch.setenv(connection.TOKEN, "made-up-token")
        workspace.connect(server.url, graphs="urn:films")
        assert server.authorization == "Bearer made-up-token"
        server.statuses = [401]
        assert connection.TOKEN in workspace.query("all(Film)").reason
    assert not any(b"made-up" in path.read_bytes() for path in workspace.folder.rglob("*") if path.is_file())
    monkeypatch.delenv(connection.TOKEN)
    monkeypatch.setenv(connection.PASSWORD, "mistyped")
    with pytest.raises(StoreError, match="refused access"):
        workspace.connect(bolt)


def test_bad_addresses_and_mixed_graphs_are_refused(workspace, films_url):
    for url, message in (
        (None, "not connected"),
        ("films.csv", "SPARQL endpoint"),
        (films_url.replace("://", "://me:word@"), "credentials"),
        (films_url, "Choose named graphs .*urn:"),
    ):
        with pytest.raises(InputError, match=message):
            workspace.connect(url)
    workspace.connect(films_url, graphs="urn:films")
    with pytest.raises(InputError, match="cannot hold both"):
        workspace.add([("a", "r", "b")], name="own")
    with pytest.raises(InputError, match="stay on that server"):
        workspace.export(workspace.folder / "out.csv")
    assert workspace.info().facts == 18


def test_a_document_with_a_table_stands_beside_a_connection(workspace, films_url, tmp_path):
    file = tmp_path / "parts.md"
    file.write_text("| Part | Cost |\n|---|---|\n| Pin | 3 |\n| Nut | 4 |")
    workspace.connect(films_url, graphs="urn:films")
    workspace.add(file)
    assert workspace.ask("What is the cost of Nut?").answers == ["4"]
