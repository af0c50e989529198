import asyncio
import json
import os
import subprocess
import sys

import httpx2 as httpx
from mcp import Client, StdioServerParameters

from answerpath.interfaces.http.access import Access
from answerpath.interfaces.mcp import RESULT_CHARACTERS, create_server, http_app

READERS = ["ask", "query", "search", "neighbours", "schema", "read_passage"]


def converse(server, *calls):
    """The names of the server's tools, then the result of each call."""

    async def talk():
        async with Client(server) as client:
            tools = [tool.name for tool in (await client.list_tools()).tools]
            return tools, *[await client.call_tool(name, arguments) for name, arguments in calls]

    return asyncio.run(talk())


def test_a_client_asks_over_standard_io(films):
    arguments = ["-m", "answerpath", "mcp", "--db", str(films)]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    tools, result = converse(server, ("ask", {"question": "Who directed Heat?"}))
    assert (tools, result.structured_content["answers"]) == (READERS, ["Michael Mann"])
    assert json.loads(result.content[0].text) == result.structured_content


def test_every_reading_tool_works_over_http(serve, workspace, tmp_path):
    (tmp_path / "mill.md").write_text("Mill Oru grinds rye. " * 500)
    workspace.add(tmp_path / "mill.md", name="mill")
    address = serve(http_app(create_server(workspace), Access()))
    _, query, search, neighbours, schema, wrong = converse(
        f"{address}/mcp",
        ("query", {"plan": "all(Film) | count"}),
        ("search", {"question": "What does Mill Oru grind?", "k": 1}),
        ("neighbours", {"entity": "Heat", "limit": 2}),
        ("schema", {}),
        ("query", {"plan": 'from("Heat") | follow(directd_by)'}),
    )
    (hit,) = search.structured_content["hits"]
    _, passage = converse(f"{address}/mcp", ("read_passage", {"source": "mill", "document": hit["document"]}))
    assert query.structured_content["answers"] == ["32"]
    assert neighbours.structured_content["truncated"] == ["facts: only the first 2"]
    assert {"name": "Film", "size": 32} in schema.structured_content["types"]
    assert passage.structured_content["truncated"] == ["text: call again with start=8000"]
    assert (wrong.is_error, "did you mean directed_by" in wrong.content[0].text) == (True, True)
    foreign = httpx.post(
        f"{address}/mcp", json={}, headers={"Origin": "http://other.example"}, trust_env=False
    )
    assert foreign.status_code == 403


def test_a_large_result_is_cut_and_says_so(workspace):
    workspace.add([(f"Crate {n}", "stored_in", "Bay2") for n in range(20_000)], name="crates")
    _, result = converse(create_server(workspace), ("query", {"plan": 'from("Bay2") | follow(^stored_in)'}))
    data = result.structured_content
    assert len(result.content[0].text) < 1.05 * RESULT_CHARACTERS
    assert f"answers: {len(data['ids'])} of 20000" in data["truncated"]


def test_examples_are_stored_only_by_a_writable_server(workspace):
    call = ("add_example", {"question": "Who made Heat?", "answers": ["Michael Mann"]})
    assert converse(create_server(workspace), call)[1].is_error
    assert workspace.examples() == []
    converse(create_server(workspace, writable=True), call)
    assert [example.answers for example in workspace.examples()] == [("Michael Mann",)]


def test_verbose_logs_stay_off_standard_output(films):
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "query", "arguments": {"plan": "all(Castle)"}}},
    ]
    command = [sys.executable, "-m", "answerpath", "mcp", "--verbose", "--db", films]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as server:
        server.stdin.write("".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages))
        server.stdin.flush()
        replies = [json.loads(server.stdout.readline()) for _ in range(2)]
        rest, log = server.communicate(timeout=30)
    assert ([reply["id"] for reply in replies], rest) == ([1, 2], "")
    assert "mcp." in log
