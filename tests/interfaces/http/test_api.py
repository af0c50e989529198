import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from pathlib import Path

import httpx2 as httpx
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.strategies import one_of

from answerpath import InputError, Workspace
from answerpath.interfaces.http.access import BODY_BYTES, Access
from answerpath.interfaces.http.app import create_app

PLAN = {"plan": 'from("Heat") | follow(directed_by)'}
DEPOTS = b"subject,relation,object\nVexa,supplies,Depot7\n"


@pytest.fixture
def connect(serve, workspace):
    clients = []

    def start(access=None, **options):
        address = serve(create_app(workspace, access, **options))
        clients.append(httpx.Client(base_url=f"{address}/v1", trust_env=False, timeout=60))
        return clients[-1]

    yield start
    for client in clients:
        client.close()


def test_the_answer_is_the_library_s(connect, workspace):
    served = connect().post("/ask", json={"id": "q1", "question": "Who directed Heat?"}).json()
    own = workspace.ask("Who directed Heat?").to_dict()
    assert served == {**own, "id": "q1", "usage": served["usage"]}
    assert served["answers"] == ["Michael Mann"]


def test_a_file_is_previewed_imported_replaced_and_removed(connect):
    client = connect()

    def suppliers():
        return client.post("/query", json={"plan": 'from("Depot7") | follow(^supplies)'})

    preview = client.put("/sources/depots.csv?dry_run=true", content=DEPOTS).json()
    assert (preview["facts"], "triples" in " ".join(preview["reading"]), suppliers().status_code) == (
        1,
        True,
        400,
    )
    client.put("/sources/depots.csv", content=DEPOTS)
    assert (
        client.put("/sources/depots.csv", content=DEPOTS.replace(b"Vexa", b"Arbo")).json()["status"]
        == "replaced"
    )
    assert suppliers().json()["answers"] == ["Arbo"]
    assert client.delete("/sources/depots.csv").json() == {"removed": ["depots.csv"]}
    assert [source["name"] for source in client.get("/sources").json()["sources"]] == ["films.csv"]


def test_a_database_can_be_uploaded(connect):
    client = connect()
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript("CREATE TABLE mills(name, tonnes); INSERT INTO mills VALUES ('Oru', 4), ('Oru', 4)")
        assert "format: sqlite" in client.put("/sources/mills.db", content=db.serialize()).json()["reading"]
    assert client.post("/query", json={"plan": "all(mills) | sum(tonnes)"}).json()["answers"] == ["8"]


def test_an_upload_takes_the_options_for_sheets(connect):
    client, book = connect(), Path(__file__).parents[2] / "sources/formats/workbooks/saved/office.ods"
    options = dict.fromkeys(("skip_hidden", "exact_numbers", "keep_totals"), True)
    client.put("/sources/office.ods", content=book.read_bytes(), params=options)
    plans = ("all(parts) | count", 'from("Ash") | follow(rate)')
    assert [client.post("/query", json={"plan": plan}).json()["answers"] for plan in plans] == [
        ["3"],
        ["2.675"],
    ]


def test_an_uploaded_document_goes_by_its_name_and_its_hits_can_be_read(connect):
    client = connect()
    client.put("/sources/mill.md", content="Café notes 🌾\n\nMill Oru grinds rye.\n".encode())
    hit = client.post("/search", json={"question": "What does Mill Oru grind?"}).json()["hits"][0]
    assert (hit["source"], hit["document"]) == ("mill.md", "mill.md")
    place = {key: hit[key] for key in ("source", "document", "start", "end")}
    assert client.get("/passage", params=place).json()["text"] == hit["quote"]


def test_another_writer_s_change_shows_without_a_restart(connect, workspace):
    client = connect()
    assert client.get("/neighbours?entity=Depot7").status_code == 404
    Workspace(workspace.folder).add([("Vexa", "supplies", "Depot7")], name="depots")
    assert client.get("/neighbours?entity=Depot7").json()["facts"][0]["subject"] == "Vexa"
    assert client.get("/neighbours?entity=Depot7&sources=films.csv").status_code == 404


@pytest.mark.parametrize(
    ("method", "path", "request_", "status", "problem"),
    [
        ("POST", "/ask", {"json": {"query": "Who?"}}, 422, "question: Field required"),
        ("POST", "/ask", {"json": {"question": "a" * 2001}}, 400, "limit is 2,000"),
        ("POST", "/query", {"json": {"plan": "from("}}, 400, "expected"),
        ("POST", "/ask", {"content": b" " * (BODY_BYTES + 1)}, 413, "1 MB"),
        ("PUT", "/sources/a.csv", {"content": [b"a,r,b\n" * 200_000] * 2}, 413, "2 MB"),
        ("PUT", "/sources/a.csv", {"content": DEPOTS + b"c,r\n"}, 400, "a.csv, line 3"),
        ("PUT", "/sources/folder%5Ca.csv", {"content": DEPOTS}, 400, "no folder"),
        ("DELETE", "/sources/absent.csv", {}, 404, "no source"),
        ("GET", "/nowhere", {}, 404, "Not Found"),
    ],
    ids=range(9),
)
def test_errors_are_json_with_the_right_status(connect, workspace, method, path, request_, status, problem):
    reply = connect(Access(upload_megabytes=2)).request(method, path, **request_)
    assert (reply.status_code, len(workspace.info().sources)) == (status, 1)
    assert problem in reply.json()["error"]


def test_a_failure_is_an_error_answer_with_status_500(connect, workspace):
    (workspace.folder / "catalog.jsonl").write_text("oops")
    reply = connect().post("/query", json=PLAN)
    assert (reply.status_code, reply.json()["status"]) == (500, "error")


def test_other_sites_are_refused(connect):
    client = connect(Access(names=("kb.example",)))
    own = f"http://{client.base_url.netloc.decode()}"
    expected = [
        ({"Origin": own}, 200),
        ({"Host": "localhost:9"}, 200),
        ({"Host": "kb.example", "Origin": "https://kb.example"}, 200),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:9"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "other.example", "Origin": "http://other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
    ]
    assert [(h, client.post("/query", json=PLAN, headers=h).status_code) for h, _ in expected] == expected


def test_a_token_guards_all_data(connect):
    client = connect(Access(token="sesame"))
    statuses = [
        client.get("/sources", headers={"Authorization": value}).status_code
        for value in ("", "Bearer sesam", "Basic sesame", "Bearer sesame")
    ]
    assert (statuses, client.get("/health").status_code) == ([401, 401, 401, 200], 200)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "kb.example"])
def test_an_address_beyond_loopback_needs_a_token(host):
    with pytest.raises(InputError, match="ANSWERPATH_TOKEN"):
        Access(host=host)


def test_a_read_only_server_changes_nothing(connect):
    client = connect(Access(read_only=True))
    replies = [
        client.put("/sources/depots.csv", content=DEPOTS),
        client.delete("/sources/films.csv"),
        client.post("/examples", json={"question": "Who?", "answers": []}),
        client.post("/learn"),
        client.post("/query", json=PLAN),
    ]
    assert [reply.status_code for reply in replies] == [403, 403, 403, 403, 200]


def test_slow_questions_fill_only_their_own_queue(connect, workspace, monkeypatch):
    release, query = threading.Event(), workspace.query
    monkeypatch.setattr(
        workspace, "query", lambda *args, **options: release.wait(30) and query(*args, **options)
    )
    client = connect(queue=1)
    with ThreadPoolExecutor(12) as pool:
        calls = [pool.submit(client.post, "/query", json=PLAN) for _ in range(12)]
        first = next(as_completed(calls)).result()
        looked = client.get("/neighbours?entity=Heat").status_code
        release.set()
    assert (first.status_code, first.headers["Retry-After"], looked) == (429, "1", 200)
    assert {call.result().status_code for call in calls} == {200, 429}


def test_a_slow_question_does_not_hold_up_a_quick_one(connect, workspace, monkeypatch):
    begun, release = threading.Event(), threading.Event()

    def search(*_, **__):
        begun.set()
        release.wait(30)
        return []

    monkeypatch.setattr(workspace, "search", search)
    client = connect()
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(client.post, "/search", json={"question": "Who?"})
        begun.wait(30)
        assert (client.post("/query", json=PLAN).status_code, slow.done()) == (200, False)
        release.set()


def test_generated_requests_get_no_server_error_and_only_documented_replies(serve, workspace):
    schema = schemathesis.openapi.from_url(f"{serve(create_app(workspace))}/openapi.json")
    checks = schemathesis.checks.CHECKS.get_by_names(
        ["not_a_server_error", "status_code_conformance", "response_schema_conformance"]
    )
    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) >= 15
    for operation in operations:
        if operation.path == "/v1/learn":  # it takes no input, and would learn from the generated examples
            continue
        modes = [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]

        @given(case=one_of(modes))
        @settings(
            max_examples=20,
            derandomize=True,
            deadline=None,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        def check(case):
            case.call_and_validate(checks=checks)

        check()


def test_json_sent_as_a_form_is_told_the_header_that_it_needs(connect):
    form = {"content-type": "application/x-www-form-urlencoded"}
    reply = connect().post("/ask", content='{"question": "Who directed Heat?"}', headers=form)
    assert (reply.status_code, "Content-Type: application/json" in reply.json()["error"]) == (422, True)
