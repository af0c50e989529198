"""Each interface says how the question was understood."""

import asyncio

import httpx2 as httpx
from mcp import Client

from answerpath.interfaces.http.app import create_app
from answerpath.interfaces.mcp import create_server
from answerpath.interfaces.notebook import answer_html

QUESTION = "Who directed Heat?"
SENTENCE = "Start at Heat, then follow “directed by”."


def test_in_the_library_the_terminal_and_a_notebook(workspace, cli):
    answer = workspace.ask(QUESTION)
    assert answer.understood == workspace.ask(QUESTION, min_confidence=1).understood == SENTENCE
    assert workspace.query(answer.plan).understood is None
    assert SENTENCE in answer_html(answer)
    assert f"understood  {SENTENCE}\n" in cli("ask", QUESTION, "--db", workspace.folder).out
    assert cli("ask", QUESTION, "--db", workspace.folder, "--json").json[0]["understood"] == SENTENCE


def test_over_http_and_mcp(workspace, serve):
    async def call():
        async with Client(create_server(workspace)) as client:
            return await client.call_tool("ask", {"question": QUESTION})

    assert asyncio.run(call()).structured_content["understood"] == SENTENCE
    with httpx.Client(base_url=serve(create_app(workspace)), timeout=60) as client:
        assert client.post("/v1/ask", json={"question": QUESTION}).json()["understood"] == SENTENCE
        schemas = client.get("/openapi.json").json()["components"]["schemas"]
    assert "understood" in schemas["Answer"]["properties"]
